//! Ordered sums on PEs that are threads, with little room for terms.

use super::{Course, Step, Sums};
use crate::interface::codes::op;
use crate::pe::testing::on_grid;

const COUNT: i64 = 3000;
const ROOM: usize = 600;

fn term(index: i64) -> f32 {
    1.0 / (1 + index % 97) as f32 * if index % 3 == 0 { -1e4 } else { 1.0 }
}

/// Each PE's total, and the most bytes that it held. PE 1 leaves at the iteration `leaves`.
fn sum_on_three(is_split: bool, leaves: Option<i64>) -> Vec<(f32, usize)> {
    on_grid("3", move |pe| {
        let course = Course {
            team: pe.team(3),
            stretches: is_split.then(|| vec![0, 1, 2]),
            is_innermost: true,
            is_in_order: true,
            may_pause: true,
            is_batch: false,
            stamp_length: 1,
        };
        let (mut sums, spare) = (Sums::new(course, [4].into_iter(), Vec::new()), &mut Vec::new());
        (sums.room, sums.most_room) = (ROOM / 4, ROOM);
        sums.open(&pe, spare);
        sums.total(0, 0).copy_from_slice(&0.5_f32.to_ne_bytes());
        let runner = |index: i64| if is_split { 3 * index / COUNT } else { index % 3 } as usize;
        let leaves = leaves.filter(|_| pe.me() == 1);
        let mut most = 0;
        for index in (0..leaves.unwrap_or(COUNT)).filter(|&index| runner(index) == pe.me()) {
            sums.set_time(&[index]);
            let step = Step(op::SUM + op::KIND * op::REAL + op::BYTES * 4);
            sums.add_to_scalar(&pe, 0, step, &term(index).to_ne_bytes(), None);
            most = most.max(sums.clock.held);
        }
        sums.close(&pe, leaves.is_some(), spare);
        (f32::from_ne_bytes(sums.total(0, 0).try_into().unwrap()), most)
    })
}

#[test]
fn rounds_give_the_serial_bits_in_bounded_memory() {
    let serial = (0..COUNT).map(term).fold(0.5, |total, term| total + term);
    for is_split in [true, false] {
        for (total, held) in sum_on_three(is_split, None) {
            assert_eq!(total.to_bits(), serial.to_bits());
            assert!((1..=ROOM).contains(&held), "{held}");
        }
    }
}

#[test]
fn totals_take_turns_where_long_stretches_alternate() {
    const LENGTH: i64 = 6000;
    const STRETCHES: i64 = 40;
    // The second scalar has no terms in some stretches.
    let scalars = |stretch: i64| 0..if stretch % 5 == 1 { 1 } else { 2 };
    let terms =
        |stretch: i64, scalar: usize| (0..LENGTH).map(move |at| term(stretch * LENGTH + at + scalar as i64));
    let totals = on_grid("3", move |pe| {
        let course = Course {
            team: pe.team(3),
            stretches: None,
            is_innermost: true,
            is_in_order: true,
            may_pause: true,
            is_batch: false,
            stamp_length: 1,
        };
        let (mut sums, spare) = (Sums::new(course, [4, 4].into_iter(), Vec::new()), &mut Vec::new());
        (sums.room, sums.most_room) = (100_000, 100_000);
        sums.open(&pe, spare);
        (0..2).for_each(|scalar| sums.total(scalar, 0).fill(0));
        for stretch in (pe.me() as i64..STRETCHES).step_by(3) {
            sums.set_time(&[stretch]);
            for scalar in scalars(stretch) {
                let bytes = Vec::from_iter(terms(stretch, scalar).flat_map(f32::to_ne_bytes));
                sums.add_to_scalar(
                    &pe,
                    scalar,
                    Step(op::SUM + op::KIND * op::REAL + op::BYTES * 4),
                    &bytes,
                    None,
                );
            }
        }
        sums.close(&pe, false, spare);
        [0, 1].map(|scalar| f32::from_ne_bytes(sums.total(scalar, 0).try_into().unwrap()))
    });
    let serial = [0, 1].map(|scalar| {
        let stretches = (0..STRETCHES).filter(|&stretch| scalars(stretch).contains(&scalar));
        stretches.flat_map(|stretch| terms(stretch, scalar)).fold(0.0, |total, term| total + term)
    });
    assert_eq!(totals, [serial; 3]);
}

#[test]
fn a_pe_that_cannot_pause_spills_its_terms() {
    for is_split in [true, false] {
        let results = on_grid("3", move |pe| {
            let course = Course {
                team: pe.team(3),
                stretches: is_split.then(|| vec![0, 1, 2]),
                is_innermost: true,
                is_in_order: false,
                may_pause: false,
                is_batch: false,
                stamp_length: 1,
            };
            let (mut sums, spare) = (Sums::new(course, [4].into_iter(), Vec::new()), &mut Vec::new());
            (sums.room, sums.most_room, sums.unpaused_room) = (ROOM, ROOM, 8 * ROOM);
            sums.open(&pe, spare);
            sums.total(0, 0).copy_from_slice(&0.5_f32.to_ne_bytes());
            let runner = |row: i64| if is_split { 30 * row / COUNT } else { row % 3 } as usize;
            let mut most = 0;
            // As in a pipeline, each strip comes back to all the rows.
            for (column, row) in (0..10).flat_map(|column| (0..COUNT / 10).map(move |row| (column, row))) {
                if runner(row) == pe.me() {
                    sums.set_time(&[row]);
                    let step = Step(op::SUM + op::KIND * op::REAL + op::BYTES * 4);
                    sums.add_to_scalar(&pe, 0, step, &term(10 * row + column).to_ne_bytes(), None);
                    most = most.max(sums.clock.held);
                }
            }
            sums.close(&pe, false, spare);
            (f32::from_ne_bytes(sums.total(0, 0).try_into().unwrap()), most <= 8 * ROOM)
        });
        assert_eq!(results, [((0..COUNT).map(term).fold(0.5, |total, term| total + term), true); 3]);
    }
}

#[test]
fn nobody_waits_for_a_pe_that_has_left() {
    for is_split in [true, false] {
        assert!(sum_on_three(is_split, Some(COUNT / 2)).iter().all(|&(_, held)| held <= ROOM));
    }
}
