//! Distributed arrays that `ALLOCATE` makes, and what compiled code asks about storage that it knows only by address.

use std::collections::VecDeque;

use super::Arrays;
use super::region::{self, Storage};
use crate::interface::codes::PER_BLOCK_LENGTH;
use crate::pe::collective;

const REMEMBERED: usize = 16;
/// Bounds that differ by no more than this, and by no more than an eighth of the extent, differ by a halo.
const WIDEST_HALO: i64 = 8;

/// The distributions of recent `SPLIT` dimensions, each with the bounds that it was cut over.
pub(super) type Cuts = VecDeque<(i64, [i64; 2])>;

/// Takes charge of a new array. `bounds` has the lower and the upper one of each dimension.
pub fn register(cx: &Arrays, storage: Storage, class: i64, bounds: &[[i64; 2]], distributions: &[i64]) {
    let dims = bounds.iter().zip(distributions);
    let words: Vec<i64> =
        dims.clone().flat_map(|([lower, upper], &code)| [upper - lower + 1, code, 0]).collect();
    let ranges: Vec<_> = dims.map(|(&own, &code)| cut_over(cx, code, own).map(|end| end - own[0])).collect();
    region::register_over(cx, storage, class, &words, &|dim| ranges[dim]);
}

/// The bounds to cut a dimension over. Arrays whose bounds differ by a halo are cut at the same places.
fn cut_over(cx: &Arrays, code: i64, own: [i64; 2]) -> [i64; 2] {
    if code == 0 || code >= PER_BLOCK_LENGTH {
        return own;
    }
    let (cuts, halo) = (&mut *cx.cuts.borrow_mut(), WIDEST_HALO.min((own[1] - own[0] + 1) / 8));
    let is_near =
        |cut: &(i64, [i64; 2])| cut.0 == code && (0..2).all(|end| (cut.1[end] - own[end]).abs() <= halo);
    let cut = cuts.iter().position(is_near).and_then(|at| cuts.remove(at)).unwrap_or((code, own));
    cuts.truncate(REMEMBERED - 1);
    cuts.push_front(cut);
    cut.1
}

/// The number of the array that an address lies in, which is the same on every PE, or 0.
pub fn array_at(cx: &Arrays, address: usize) -> i64 {
    region::find(cx, address).map_or(0, |region| region.id)
}

/// Whether a test holds on every PE, and some pointers lead to the same elements there. One that dangles need not.
pub fn agree(cx: &Arrays, holds: bool, pointers: &[i64]) -> bool {
    let place = |&address: &i64| match region::find(cx, address as usize) {
        Some(region) => [region.id, address - region.storage.address() as i64],
        None => [0, 0],
    };
    let words = pointers.iter().flat_map(place).flat_map(i64::to_ne_bytes);
    let mut bytes: Vec<u8> = std::iter::once(u8::from(holds)).chain(words).collect();
    collective::all_reduce(cx, cx.grid().everyone(), &mut bytes, &mut |into, from| {
        into[0] &= u8::from(*into == *from)
    });
    bytes[0] != 0
}
