//! Collectives, on teams of every shape.

use crate::launch::{Scenario, figures, stats, succeeds};
use oxyc_runtime::pe::collective;
use oxyc_runtime::program::current as pe;

pub const SCENARIOS: &[Scenario] = &[("collectives", collectives), ("bracketing", bracketing)];

fn collectives() {
    let me = pe().me();
    for team in [0, 1, 2, 3].map(|axes| pe().grid().team(me, axes)) {
        for root in team.members().step_by(team.len().div_ceil(4)) {
            let expected = vec![root as u8; if pe().count() < 100 { root * 9001 } else { 70 }];
            let mut bytes = if me == root { expected.clone() } else { vec![99] };
            collective::broadcast_vec(pe(), team, root, &mut bytes);
            assert!(bytes == expected);
            let mut word = me.to_le_bytes();
            collective::broadcast(pe(), team, root, &mut word);
            assert_eq!(usize::from_le_bytes(word), root);
        }

        // The first and last rank of a run of PEs: joining is defined only for neighbouring runs.
        let rank = team.rank(me).unwrap() as u16;
        let mut run = [rank.to_le_bytes(); 2];
        collective::all_reduce(pe(), team, run.as_flattened_mut(), &mut |low, high| {
            assert_eq!(u16::from_le_bytes([low[2], low[3]]) + 1, u16::from_le_bytes([high[0], high[1]]));
            low[2..].copy_from_slice(&high[2..]);
        });
        assert_eq!(run.map(u16::from_le_bytes), [0, team.len() as u16 - 1]);

        collective::barrier(pe(), team);

        let receivers = |from: usize| [from * 7, from / 3, from / 3].map(|n| team.member(n % team.len()));
        let letter = |from: usize, index: usize| vec![from as u8; index];
        let outgoing = receivers(me).into_iter().enumerate().map(|(index, to)| (to, letter(me, index)));
        let expected = team.members().flat_map(|from| {
            let to_me = receivers(from).into_iter().enumerate().filter(|&(_, to)| to == me);
            to_me.map(move |(index, _)| (from, letter(from, index)))
        });
        assert_eq!(collective::all_to_all(pe(), team, outgoing.collect()), expected.collect::<Vec<_>>());
    }
}

#[test]
fn collectives_work_on_every_team() {
    for pes in ["1", "2", "3x1", "2x2", "1x5", "2x3", "7x3", "4x8"] {
        succeeds("collectives", pes);
    }
}

#[test]
fn a_thousand_pes_need_little_memory() {
    let peaks = figures(&stats("collectives", "1024"), "peak_memory_bytes");
    assert_eq!(peaks.len(), 1024);
    assert!(peaks.iter().all(|&peak| peak < 16 << 20), "{:?}", peaks.iter().max());
}

/// Prints the order in which a reduction combines its values.
fn bracketing() {
    let mut text = [b' '; 100];
    text[0] = b'a' + pe().me() as u8;
    collective::all_reduce(pe(), pe().grid().everyone(), &mut text, &mut |low, high| {
        let joined = [b"(", low.trim_ascii(), high.trim_ascii(), b")"].concat();
        low[..joined.len()].copy_from_slice(&joined);
    });
    println!("{}", String::from_utf8_lossy(text.trim_ascii()));
}

#[test]
fn every_pe_gets_the_same_fixed_order_of_combination() {
    assert_eq!(succeeds("bracketing", "7"), "(((ab)(cd))((ef)g))\n".repeat(7));
}
