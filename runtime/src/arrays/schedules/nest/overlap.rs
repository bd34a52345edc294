//! Compares what the PEs have read and written of an array, as bitmaps.

use std::ops::Range;

use crate::grid::Team;
use crate::pe::{Pe, collective};

pub struct Overlap {
    /// Whether this PE has read what another has written.
    pub is_starved: bool,
    /// The bits that several PEs have written, each word with its position. It is the same on all.
    pub contested: Vec<(usize, u64)>,
}

/// Combines the PEs' lists, `N` words at a time.
pub fn combine<const N: usize>(
    pe: &Pe,
    team: Team,
    own: &mut [[u64; N]],
    join: impl Fn([u64; N], [u64; N]) -> [u64; N],
) {
    let read = |bytes: &[u8]| std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
    let write =
        |words: [u64; N], bytes: &mut [u8]| bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
    if own.is_empty() {
        return;
    }
    let mut bytes = vec![0; 8 * N * own.len()];
    own.iter().zip(bytes.chunks_exact_mut(8 * N)).for_each(|(&words, bytes)| write(words, bytes));
    collective::all_reduce(pe, team, &mut bytes, &mut |into, from| {
        for (into, from) in into.chunks_exact_mut(8 * N).zip(from.chunks_exact(8 * N)) {
            write(join(read(into), read(from)), into);
        }
    });
    own.iter_mut().zip(bytes.chunks_exact(8 * N)).for_each(|(words, bytes)| *words = read(bytes));
}

/// Whether it is so on any PE.
pub fn on_any(pe: &Pe, team: Team, is_so: bool) -> bool {
    let mut any = [u8::from(is_so)];
    collective::all_reduce(pe, team, &mut any, &mut |into, from| into[0] |= from[0]);
    any[0] != 0
}

/// `word` gives the bits that this PE has read and those that it has written, which lie within `written`.
pub fn compare(pe: &Pe, team: Team, written: Range<usize>, word: impl Fn(usize) -> [u64; 2]) -> Overlap {
    let mut ends =
        [if written.is_empty() { [u64::MAX, 0] } else { [written.start as u64, written.end as u64] }];
    combine(pe, team, &mut ends, |a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let span = ends[0][0] as usize..ends[0][1] as usize;
    let mut counts: Vec<[u64; 2]> = span.clone().map(|at| [word(at)[1], 0]).collect();
    combine(pe, team, &mut counts, |[once, twice], other| {
        [once | other[0], twice | other[1] | once & other[0]]
    });
    let is_starved = span.clone().zip(&counts).any(|(at, [once, twice])| {
        let [reads, writes] = word(at);
        reads & (twice | once & !writes) != 0
    });
    let contested = span.zip(counts).map(|(at, [_, twice])| (at, twice)).filter(|word| word.1 != 0);
    Overlap { is_starved, contested: contested.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pe::testing::on_grid;

    #[test]
    fn a_pe_learns_what_others_have_written() {
        let found =
            on_grid("3", |pe| {
                let own = [[0b0001, 0b0011], [0b1000, 0b0110], [0b0100, 0]][pe.me()];
                let overlap = compare(&pe, pe.team(3), 5..5 + usize::from(own[1] != 0), |at| {
                    if at == 5 { own } else { [0; 2] }
                });
                (overlap.is_starved, overlap.contested)
            });
        assert_eq!(found, [false, false, true].map(|is_starved| (is_starved, vec![(5, 0b0010)])));
    }
}
