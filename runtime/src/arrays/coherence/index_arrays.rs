//! The range of an index array's values, which says how far the subscripts that come from it can go.

use super::region::{Coherence, Storage};
use super::section::{Cover, Section, View};
use crate::arrays::coherence::Arrays;
use crate::arrays::sets::elements::Elements;
use crate::arrays::storage::memory::Cursor;
use crate::interface::codes::{Mode, NO_VALUES};
use crate::pe::collective;

const REMEMBERED: usize = 64;

/// All that a range depends on, and the range.
pub(super) type Known = (Vec<i64>, [i64; 2]);

/// The least and the greatest in a section of integers. Zero stands for "none" in old code, and is
/// left out unless it `counts`. All PEs get the same answer, which is kept until the array is written.
pub fn value_range(
    cx: &Arrays,
    start: Storage,
    shape: &[i64],
    ranges: &[i64],
    section: &[i64],
    counts: bool,
) -> [i64; 2] {
    if cx.count() == 1 {
        return NO_VALUES;
    }
    // Storage that the runtime does not look after may hold anything.
    let Some(view) = View::find(cx, start, shape) else { return [NO_VALUES[1], NO_VALUES[0]] };
    let key =
        [&[view.region.id, view.region.version.get(), view.origin, counts.into()], shape, ranges, section]
            .concat();
    let known = cx.value_ranges.borrow().iter().find(|each| each.0 == key).map(|each| each.1);
    known.unwrap_or_else(|| {
        let range = find(cx, &Section::new(view, section, Mode::MAY_DEPEND), ranges, counts);
        let known = &mut *cx.value_ranges.borrow_mut();
        known.truncate(REMEMBERED - 1);
        known.push_front((key, range));
        range
    })
}

fn find(cx: &Arrays, section: &Section, ranges: &[i64], zero_counts: bool) -> [i64; 2] {
    let (region, Cover { elements: all, out_of_bounds, .. }) =
        (&section.view.region, section.cover_over(ranges));
    // Other members of a `COMMON` block may hold anything, and change without this array's version.
    if out_of_bounds.is_some() {
        return [NO_VALUES[1], NO_VALUES[0]];
    }
    let is_everywhere = region.is_everywhere(&all);
    let held = match &region.coherence {
        _ if is_everywhere => all,
        Coherence::Home(_) => region.layout().share(&all, cx.me()),
        Coherence::Directory(directory) => {
            let runs = all.to_runs(&region.extents);
            Elements::Runs(runs.minus(&directory.borrow().now.lacked_by(cx.me(), &runs)))
        }
    };
    let places = [&region.places([&held])];
    let (mut cursor, mut buffer, mut range) = (Cursor::new(&places), [0; 4096], NO_VALUES);
    for done in (0..places[0].bytes()).step_by(buffer.len()) {
        let part = &mut buffer[..(places[0].bytes() - done).min(4096)];
        cursor.read(part);
        range = match section.view.element {
            1 => widened(range, part, i8::from_ne_bytes, zero_counts),
            2 => widened(range, part, i16::from_ne_bytes, zero_counts),
            4 => widened(range, part, i32::from_ne_bytes, zero_counts),
            _ => widened(range, part, i64::from_ne_bytes, zero_counts),
        };
    }
    if !is_everywhere {
        let mut bytes = range.map(i64::to_ne_bytes);
        collective::all_reduce(cx, cx.grid().everyone(), bytes.as_flattened_mut(), &mut |into, from| {
            let range = widened(NO_VALUES, &[&*into, from].concat(), i64::from_ne_bytes, true);
            into.copy_from_slice(range.map(i64::to_ne_bytes).as_flattened());
        });
        range = bytes.map(i64::from_ne_bytes);
    }
    range
}

/// A range that also holds the integers in some bytes, short of those that no subscript can be.
fn widened<const N: usize, T: Into<i64>>(
    range: [i64; 2],
    bytes: &[u8],
    value: fn([u8; N]) -> T,
    zero_counts: bool,
) -> [i64; 2] {
    let values = bytes.as_chunks().0.iter().map(|&each| value(each).into());
    let counts = |&each: &i64| NO_VALUES[1] < each && each < NO_VALUES[0] && (zero_counts || each != 0);
    values.filter(counts).fold(range, |[lo, hi], each| [lo.min(each), hi.max(each)])
}
