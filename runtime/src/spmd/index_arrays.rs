//! The range of an index array's values, which says how far the subscripts that come from it can go.

use std::collections::VecDeque;

use super::codes::{NO_VALUES, mode};
use super::elements::Elements;
use super::memory::Cursor;
use super::region::{Coherence, Storage};
use super::section::{Section, View};
use crate::{collective, pe, per_pe};

const REMEMBERED: usize = 64;

per_pe!(static KNOWN: VecDeque<(Vec<i64>, [i64; 2])> = VecDeque::new());

/// The least and the greatest in a section of integers. Zero and below stand for "none" in old code, and are left
/// out. All PEs get the same answer, which is kept until the array is written.
pub fn value_range(start: Storage, shape: &[i64], ranges: &[i64], section: &[i64]) -> [i64; 2] {
    let Some(view) = View::find(start, shape).filter(|_| pe::count() > 1) else { return NO_VALUES };
    let key = [&[view.region.id, view.region.version.get(), view.origin], shape, ranges, section].concat();
    KNOWN.with(|known| known.iter().find(|each| each.0 == key).map(|each| each.1)).unwrap_or_else(|| {
        let range = find(&Section::new(view, section, mode::DOUBTFUL), ranges);
        KNOWN.with(|known| {
            known.truncate(REMEMBERED - 1);
            known.push_front((key, range));
        });
        range
    })
}

fn find(section: &Section, ranges: &[i64]) -> [i64; 2] {
    let (region, all) = (&section.view.region, section.extent_over(ranges).elements);
    let is_everywhere = region.is_everywhere(&all);
    let held = match &region.coherence {
        _ if is_everywhere => all,
        Coherence::Home(_) => region.layout().share(&all, pe::me()),
        Coherence::Directory(directory) => {
            let runs = all.to_runs(&region.extents);
            Elements::Runs(runs.minus(&directory.borrow().now.lacked_by(pe::me(), &runs)))
        }
    };
    let places = [&region.places([&held])];
    let (mut cursor, mut buffer, mut range) = (Cursor::new(&places), [0; 4096], NO_VALUES);
    for done in (0..places[0].bytes()).step_by(buffer.len()) {
        let part = &mut buffer[..(places[0].bytes() - done).min(4096)];
        cursor.read(part);
        range = match section.view.element {
            1 => widened(range, part, i8::from_ne_bytes),
            2 => widened(range, part, i16::from_ne_bytes),
            4 => widened(range, part, i32::from_ne_bytes),
            _ => widened(range, part, i64::from_ne_bytes),
        };
    }
    if !is_everywhere {
        let mut bytes = range.map(i64::to_ne_bytes);
        collective::all_reduce(pe::grid().everyone(), bytes.as_flattened_mut(), &mut |into, from| {
            let range = widened(widened(NO_VALUES, into, i64::from_ne_bytes), from, i64::from_ne_bytes);
            into.copy_from_slice(range.map(i64::to_ne_bytes).as_flattened());
        });
        range = bytes.map(i64::from_ne_bytes);
    }
    range
}

/// A range that also holds the positive integers in some bytes, short of those that no subscript can be.
fn widened<const N: usize, T: Into<i64>>(range: [i64; 2], bytes: &[u8], value: fn([u8; N]) -> T) -> [i64; 2] {
    let values = bytes.as_chunks().0.iter().map(|&each| value(each).into());
    values
        .filter(|each| (1..NO_VALUES[0]).contains(each))
        .fold(range, |[lo, hi], each| [lo.min(each), hi.max(each)])
}
