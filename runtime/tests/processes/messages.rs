//! Point-to-point messages: order, contents, freedom from deadlock, and memory.

use crate::launch::{Scenario, figures, stats, succeeds};
use oxyc_runtime::pe::{collective, comm};
use oxyc_runtime::program::current as pe;

pub const SCENARIOS: &[Scenario] = &[
    ("random-traffic", random_traffic),
    ("ring-of-long-sends", ring_of_long_sends),
    ("send-past-a-waiter", send_past_a_waiter),
    ("long-gather", long_gather),
    ("slow-pipeline", slow_pipeline),
    ("long-exchange", long_exchange),
    ("past-2-gib", || if pe().me() == 0 { send_blank(1, 2100 * MIB) } else { recv_blank(0, 2100 * MIB) }),
    ("counted", counted),
];

const MIB: usize = 1 << 20;

/// Sends `len` bytes, writing only the first of each piece.
fn send_blank(to: usize, len: usize) {
    comm::send_with(pe(), to, len, &mut |piece| piece[..1].fill(pe().me() as u8));
}

fn recv_blank(from: usize, len: usize) {
    comm::recv_with(pe(), from, len, &mut |piece| assert_eq!(piece[0], from as u8));
}

/// All PEs draw the same list of messages. Each sends its part of a batch before it receives any.
fn random_traffic() {
    let mut state = 1u64;
    let mut draw = |below: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % below
    };
    let pattern: Vec<u8> = (0..400_000).map(|_| draw(256) as u8).collect();
    for _ in 0..60 {
        let batch: Vec<_> = (0..draw(400))
            .map(|_| {
                let longest = [2, 60, 60, 300, 5000, 40_000, 300_000][draw(7)];
                let receivers = [1, pe().count()][draw(2)];
                (draw(pe().count()), draw(receivers), &pattern[draw(1000)..][..draw(longest)])
            })
            .collect();
        for &(_, to, bytes) in batch.iter().filter(|(from, ..)| *from == pe().me()) {
            comm::send(pe(), to, bytes);
        }
        for &(from, _, bytes) in batch.iter().filter(|(_, to, _)| *to == pe().me()) {
            assert!(comm::recv(pe(), from) == bytes);
        }
    }
}

#[test]
fn messages_arrive_whole_and_in_order() {
    for pes in ["1", "2", "3", "12", "20", "130"] {
        succeeds("random-traffic", pes);
    }
}

fn ring_of_long_sends() {
    send_blank((pe().me() + 1) % pe().count(), 24 * MIB);
    recv_blank((pe().me() + pe().count() - 1) % pe().count(), 24 * MIB);
}

/// PE 1 waits for PE 2, which waits for PE 0, which first sends more than PE 1 likes to store.
fn send_past_a_waiter() {
    match pe().me() {
        0 => [(1, 24 * MIB), (2, 1)].into_iter().for_each(|(to, len)| send_blank(to, len)),
        1 => [(2, 1), (0, 24 * MIB)].into_iter().for_each(|(from, len)| recv_blank(from, len)),
        _ => {
            recv_blank(0, 1);
            send_blank(1, 1);
        }
    }
}

#[test]
fn long_sends_do_not_deadlock() {
    succeeds("ring-of-long-sends", "2");
    succeeds("ring-of-long-sends", "5");
    succeeds("send-past-a-waiter", "3");
}

fn long_gather() {
    if pe().me() == 0 {
        (1..pe().count()).rev().for_each(|from| recv_blank(from, 1024 * MIB / pe().count()));
    } else {
        send_blank(0, 1024 * MIB / pe().count());
    }
}

/// PE 1 relays from PE 0, which could run ahead without end, to PE 2, which starts late.
fn slow_pipeline() {
    if pe().me() == 2 {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    for _ in 0..200 {
        if pe().me() > 0 {
            recv_blank(pe().me() - 1, MIB);
        }
        if pe().me() < 2 {
            send_blank(pe().me() + 1, MIB);
        }
    }
}

fn long_exchange() {
    let (me, count) = (pe().me(), pe().count());
    let len = |pe: usize| 100 * MIB + pe * 70_001;
    let (to, from) = ((me + 1) % count, (me + count - 1) % count);
    let mut received = 0;
    comm::exchange_with(pe(), to, len(me), &mut |piece| piece[0] = me as u8, from, len(from), &mut |piece| {
        assert!(piece[0] == from as u8 && received % 16 == 0);
        received += piece.len();
    });
    assert_eq!(received, len(from));
}

#[test]
fn a_pe_does_not_store_what_it_need_not() {
    for (scenario, pes) in
        [("long-gather", "4"), ("long-gather", "130"), ("slow-pipeline", "3"), ("long-exchange", "3")]
    {
        let peaks = figures(&stats(scenario, pes), "peak_memory_bytes");
        assert!(peaks.iter().all(|&peak| peak > 0 && peak < 40 << 20), "{scenario}: {peaks:?}");
    }
}

fn counted() {
    let everyone = pe().grid().everyone();
    pe().stats.add_shared_iterations(10 + pe().me() as u64);
    pe().stats.handler_ran();
    (0..3).for_each(|_| pe().stats.schedule_reused());
    collective::broadcast(pe(), everyone, 2, &mut [0; 100]);
    collective::barrier(pe(), everyone);
    comm::send(pe(), pe().me(), &[0; 9]);
    collective::all_to_all(pe(), everyone, if pe().me() == 1 { vec![(4, vec![0; 7])] } else { vec![] });
}

#[test]
fn statistics_count_the_programs_transfers() {
    let stats = stats("counted", "6");
    for (key, expected) in [
        ("grid", &[2, 3][..]),
        ("messages", &[6]),
        ("bytes", &[507]),
        ("symbol_handler_runs", &[1]),
        ("schedule_reuses", &[3]),
        ("shared_iterations", &[10, 11, 12, 13, 14, 15]),
    ] {
        assert_eq!(figures(&stats, key), expected, "{key}");
    }
}
