//! Shared loops on several PEs, called as compiled code calls them.

use std::cell::Cell;

use super::coherence::region::{self, Storage};
use super::coherence::replicated;
use super::schedules::nest::{self, Run, error_exit};
use super::schedules::{Nests, handler, merge};
use crate::interface::codes::{MULTICOPY, Mode, NestFlags, SINGLECOPY, op};
use crate::pe::collective;
use crate::pe::testing::{on_grid, try_on_grid};

const N: i64 = 40;
const SHAPE: &[i64] = &[8, 1, N];
/// `SPLIT` over the ring of all PEs, and also the axes of all PEs.
const RING: i64 = 3;

/// `INTEGER*8 A(N)`.
#[derive(Clone, Copy)]
struct Vector(&'static [Cell<i64>]);

/// The subscript `I + shift`, in the outer loop.
fn subscript(shift: i64) -> [i64; 6] {
    [1, 0, 1, shift, 1, 0]
}

fn indices(run: Run) -> impl Iterator<Item = i64> {
    (run.first..=run.last).step_by(run.step as usize)
}

impl Vector {
    /// Only its owners hold an element's value.
    fn new(cx: &Nests, class: i64, value: impl Fn(i64) -> i64) -> Vector {
        let vector = Vector(vec![Cell::new(0); N as usize].leak());
        region::register(cx, vector.storage(8), class, &[N, RING, 0]);
        vector.begin_loop(cx, NestFlags::empty(), [1, N]);
        nest::access(cx, vector.storage(1), Mode::WRITE | Mode::ENTIRE, SHAPE, &subscript(0));
        nest::start(cx);
        execute(cx, |i| vector.at(i).set(value(i)));
        nest::end(cx);
        vector
    }

    fn storage(self, element: i64) -> Storage {
        // SAFETY: the cells are leaked.
        unsafe { Storage::new(self.0.as_ptr().cast_mut().cast(), element) }
    }

    fn at(self, index: i64) -> &'static Cell<i64> {
        &self.0[index as usize - 1]
    }

    /// Begins a loop whose iteration `I` runs where element `I` is.
    fn begin_loop(self, cx: &Nests, flags: NestFlags, [first, last]: [i64; 2]) {
        nest::begin(cx, 1, flags, RING, &[first, last, 1]);
        nest::place(cx, 0, self.storage(1), SHAPE, &[RING, 0, 1, 0]);
    }

    /// What replicated code reads.
    fn values(self, cx: &Nests) -> Vec<i64> {
        replicated::need_section(cx, self.storage(1), Mode::READ, SHAPE, &[1, N, 1], &subscript(0));
        self.0.iter().map(Cell::get).collect()
    }
}

fn execute(cx: &Nests, body: impl FnMut(i64)) {
    std::iter::from_fn(|| nest::next(cx)).flat_map(indices).for_each(body);
}

#[test]
fn a_stencil_fetches_one_element_from_each_neighbour_once() {
    for class in [SINGLECOPY, MULTICOPY] {
        let sent = on_grid("4", |pe| {
            let cx = &Nests::new(pe);
            let (a, b) = (Vector::new(cx, class, |i| i * i), Vector::new(cx, class, |_| 2));
            for _sweep in 0..3 {
                b.begin_loop(cx, NestFlags::empty(), [2, N - 1]);
                for shift in -1..=1 {
                    nest::access(cx, a.storage(1), Mode::READ, SHAPE, &subscript(shift));
                }
                nest::access(cx, b.storage(1), Mode::WRITE | Mode::ENTIRE, SHAPE, &subscript(0));
                nest::start(cx);
                execute(cx, |i| b.at(i).set(a.at(i - 1).get() - 2 * a.at(i).get() + a.at(i + 1).get()));
                nest::end(cx);
            }
            let sent = cx.stats.messages_and_bytes();
            assert_eq!(b.values(cx), [2; N as usize]);
            sent
        });
        // The ring runs through PEs 0, 1, 3 and 2.
        assert_eq!(sent, [[1, 8], [2, 16], [1, 8], [2, 16]]);
    }
}

#[test]
fn a_recurrence_runs_as_a_pipeline() {
    on_grid("3", |pe| {
        let cx = &Nests::new(pe);
        let a = Vector::new(cx, SINGLECOPY, |_| 1);
        a.begin_loop(cx, NestFlags::IN_ORDER, [2, N]);
        nest::access(cx, a.storage(1), Mode::READ | Mode::CARRIED, SHAPE, &subscript(-1));
        nest::access(cx, a.storage(1), Mode::WRITE | Mode::ENTIRE | Mode::CARRIED, SHAPE, &subscript(0));
        nest::start(cx);
        execute(cx, |i| a.at(i).set(a.at(i - 1).get() + 1));
        nest::end(cx);
        assert_eq!(a.values(cx), Vec::from_iter(1..=N));
    });
}

#[test]
fn an_irregular_loop_reuses_its_schedule_and_merges_its_sum() {
    let scattered = |i: i64| 7 * i % N + 1;
    on_grid("2x3", |pe| {
        let cx = &Nests::new(pe);
        let a = Vector::new(cx, SINGLECOPY, |i| i);
        for is_first in [true, false] {
            a.begin_loop(cx, NestFlags::HAS_HANDLER, [1, N]);
            nest::access(cx, a.storage(1), Mode::READ | Mode::INSPECTED, SHAPE, &[1, 0, -1]);
            nest::start(cx);
            assert_eq!(handler::is_stale(cx), is_first);
            for i in std::iter::from_fn(|| is_first.then(|| handler::next(cx))?).flat_map(indices) {
                handler::begin_iteration(cx, i);
                handler::touch(cx, 0, a.at(scattered(i)).as_ptr().addr(), 8, Mode::READ);
            }
            let mut sum = 0;
            execute(cx, |i| sum += i * a.at(scattered(i)).get());
            merge::offer(cx, op::SUM + op::BYTES * 8, &sum.to_ne_bytes(), &[]);
            nest::end(cx);
            let serial: i64 = (1..=N).map(|i| i * scattered(i)).sum();
            merge::take(cx, |bytes| assert_eq!(bytes, serial.to_ne_bytes()));
        }
    });
}

/// Starts a loop with an error exit, and gives this PE's first iteration.
fn start_speculating(cx: &Nests) -> i64 {
    Vector::new(cx, SINGLECOPY, |_| 0).begin_loop(
        cx,
        NestFlags::HAS_ERROR_EXIT | NestFlags::MAY_BREAK_OFF,
        [1, N],
    );
    nest::start(cx);
    let first = nest::next(cx).unwrap().first;
    error_exit::note_iteration(cx, &[first]);
    first
}

#[test]
fn the_earliest_error_exit_wins_over_a_later_one_and_a_fault() {
    let ends = try_on_grid("3", |pe| {
        let cx = &Nests::new(pe);
        start_speculating(cx);
        if cx.me() == 0 {
            error_exit::note_fault(cx)
        } else {
            error_exit::reached(cx)
        }
        cx.soloist.get()
    });
    let serves = || Err("serves PE 1".to_owned());
    assert_eq!(ends, [serves(), Ok(Some(1)), serves()]);
}

#[test]
fn a_long_iteration_hears_of_an_exit_when_it_ends_and_a_stuck_one_from_the_timer() {
    let ends = try_on_grid("3", |pe| {
        let cx = &Nests::new(pe);
        let first = start_speculating(cx);
        if cx.me() == 0 {
            // The alarm that `reached` raises, but known to be there before the others go on.
            crate::pe::comm::raise_alarm(cx, [1, first, 0, 0]);
        }
        collective::barrier(cx, cx.team(3));
        if cx.me() == 0 {
            return error_exit::reached(cx);
        }
        assert_eq!([(); 5].map(|()| error_exit::note_tick(cx)), [false, false, false, false, true]);
        if cx.me() == 1 { error_exit::note_iteration(cx, &[first + 1]) } else { error_exit::poll(cx) }
    });
    assert_eq!(ends, [Ok(()), Err("serves PE 0".to_owned()), Err("serves PE 0".to_owned())]);
}

#[test]
fn a_speculative_pipeline_is_undone_on_every_pe_if_one_gives_up() {
    for (class, fails_at) in [(SINGLECOPY, 20), (MULTICOPY, 20), (MULTICOPY, 0)] {
        on_grid("3", |pe| {
            let cx = &Nests::new(pe);
            let a = Vector::new(cx, class, |_| 1);
            a.values(cx);
            a.begin_loop(cx, NestFlags::IN_ORDER | NestFlags::SPECULATIVE, [2, N]);
            nest::access(cx, a.storage(1), Mode::READ | Mode::CARRIED, SHAPE, &subscript(-1));
            nest::access(cx, a.storage(1), Mode::WRITE | Mode::ENTIRE | Mode::CARRIED, SHAPE, &subscript(0));
            nest::start(cx);
            let iterations = std::iter::from_fn(|| nest::next(cx)).flat_map(indices);
            iterations
                .take_while(|&i| !(i == fails_at && nest::give_up(cx)))
                .for_each(|i| a.at(i).set(a.at(i - 1).get() + 1));
            assert_eq!(nest::commit(cx), fails_at == 0);
            if fails_at == 0 {
                nest::end(cx);
            }
            assert!(!nest::give_up(cx), "no nest is running");
            assert_eq!(a.values(cx), Vec::from_iter((1..=N).map(|i| if fails_at == 0 { i } else { 1 })));
        });
    }
}
