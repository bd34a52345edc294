//! What compiled code says that it is about to read or write: one place, or all that an inner loop touches.

use crate::interface::codes::stream;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    pub address: usize,
    pub bytes: usize,
    pub writes: bool,
}

/// A reference that moves on by `stride` bytes in each trip of a loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stream {
    pub first: Touch,
    pub stride: i64,
    pub trips: i64,
}

/// A loop's references, in the order of one trip.
#[derive(Clone, Copy)]
pub struct Streams<'a> {
    trips: i64,
    all: &'a [[i64; 4]],
}

/// A block of elements of an array. Compiled code gives the array's address, the size of an element and a rank, and then for each
/// dimension the least and the greatest distance from the lower bound, and the stride in elements.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub base: usize,
    element: i64,
    /// `None` for any element.
    dims: Option<&'a [[i64; 3]]>,
}

impl<'a> Block<'a> {
    /// A rank of -1 stands for any element.
    #[inline]
    pub fn all(mut words: &'a [i64]) -> impl Iterator<Item = Block<'a>> {
        std::iter::from_fn(move || {
            let &[base, element, rank] = words.split_off(..3)?.first_chunk()?;
            let dims = words.split_off(..3 * rank.max(0) as usize)?.as_chunks().0;
            Some(Block { base: base as usize, element, dims: (rank >= 0).then_some(dims) })
        })
    }

    pub fn is_empty(self) -> bool {
        self.dims.is_some_and(|dims| dims.iter().any(|dim| dim[0] > dim[1]))
    }

    pub fn is_open(self) -> bool {
        self.dims.is_none()
    }

    /// From its lowest byte to its highest, if it has limits and those are addresses.
    #[inline]
    pub fn hull(self) -> Option<Touch> {
        let end = |side: usize| {
            let steps = self.dims?.iter().try_fold(side as i64, |sum, dim| {
                sum.checked_add(dim[side].checked_mul(Some(dim[2]).filter(|&stride| stride > 0)?)?)
            });
            self.base.checked_add_signed(steps?.checked_mul(self.element)? as isize)
        };
        let address = end(0)?;
        Some(Touch { address, bytes: end(1)?.checked_sub(address)?, writes: false })
    }

    /// Whether a test holds for each of its planes, as a stream of columns. It does not if it has no sensible limits.
    #[inline(always)]
    pub fn all_planes(self, test: &mut impl FnMut(Stream) -> bool) -> bool {
        let plane = |[first, last, _]: [i64; 3], [from, to, stride]: [i64; 3]| {
            let is_sensible = [first, last, from, to, stride, self.element]
                .iter()
                .all(|word| word.unsigned_abs() < 1 << 27);
            is_sensible.then(|| Stream {
                first: Touch::new(
                    self.base,
                    (first + from * stride).wrapping_mul(self.element),
                    (last - first + 1) * self.element,
                    false,
                ),
                stride: stride * self.element,
                trips: to - from + 1,
            })
        };
        match self.dims {
            Some([]) => plane([0; 3], [0; 3]).is_some_and(test),
            Some(&[rows]) => plane(rows, [0; 3]).is_some_and(test),
            Some(&[rows, columns]) => plane(rows, columns).is_some_and(test),
            Some([rest @ .., last]) => self.all_in_turn(rest, *last, test),
            None => false,
        }
    }

    #[inline(never)]
    fn all_in_turn(
        self,
        rest: &[[i64; 3]],
        [first, last, stride]: [i64; 3],
        mut test: &mut dyn FnMut(Stream) -> bool,
    ) -> bool {
        let part = |at: i64| {
            let bytes = at.checked_mul(stride)?.checked_mul(self.element)?;
            Some(Block {
                base: self.base.checked_add_signed(bytes as isize)?,
                dims: Some(rest),
                element: self.element,
            })
        };
        stride > 0 && (first..=last).all(|at| part(at).is_some_and(|part| part.all_planes(&mut test)))
    }
}

impl Touch {
    #[inline(always)]
    pub fn new(start: usize, offset: i64, bytes: i64, writes: bool) -> Touch {
        Touch { address: start.wrapping_add(offset as usize), bytes: bytes.max(0) as usize, writes }
    }
}

impl Stream {
    #[inline]
    pub fn in_trip(self, trip: i64) -> Touch {
        let address = self.first.address.wrapping_add(trip.wrapping_mul(self.stride) as usize);
        Touch { address, ..self.first }
    }

    /// From the lowest byte that it touches to the highest.
    #[inline]
    pub fn hull(self) -> Touch {
        let [first, last] = [self.first.address, self.in_trip(self.trips - 1).address];
        Touch {
            address: first.min(last),
            bytes: first.abs_diff(last).saturating_add(self.first.bytes),
            ..self.first
        }
    }

    /// Whether it touches all of its hull.
    #[inline]
    pub fn is_dense(self) -> bool {
        self.trips == 1 || self.stride.unsigned_abs() <= self.first.bytes as u64
    }

    /// How many trips of this read come before it finds only what a write has left in the same loop. `None` if the two
    /// meet in no such simple way.
    #[inline]
    fn trips_ahead_of(self, write: Stream, is_after: bool) -> Option<i64> {
        let (own, other) = (self.hull(), write.hull());
        if own.address.wrapping_sub(other.address) >= other.bytes
            && other.address.wrapping_sub(own.address) >= own.bytes
        {
            return Some(self.trips);
        }
        let (gap, size) =
            (write.first.address.wrapping_sub(self.first.address) as i64, self.first.bytes as i64);
        if (self.stride, self.first.bytes) != (write.stride, write.first.bytes) {
            return None;
        }
        if gap == 0 {
            return Some(if is_after { 0 } else { self.trips });
        }
        if gap.checked_rem(size)? != 0 || self.stride % size != 0 {
            return None;
        }
        let lag = gap.checked_div(self.stride)?;
        Some(if lag > 0 && lag * self.stride == gap { lag.min(self.trips) } else { self.trips })
    }
}

impl<'a> Streams<'a> {
    pub fn new(trips: i64, words: &'a [i64]) -> Streams<'a> {
        Streams { trips, all: if trips > 0 { words.as_chunks().0 } else { &[] } }
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Stream> + 'a {
        self.all.iter().map(move |&[address, bytes, stride, kind]| Stream {
            first: Touch::new(0, address, bytes, kind == stream::WRITES),
            stride,
            trips: self.trips,
        })
    }

    /// The reads, without the trips in which the compiler knows that they follow a write.
    #[inline(always)]
    pub fn uncovered_reads(self) -> impl Iterator<Item = Stream> + 'a {
        let part = move |&[address, bytes, stride, kind]: &[i64; 4]| {
            let trips =
                if kind == stream::READS { self.trips } else { self.trips.min(kind - stream::FOLLOWS) };
            (trips > 0).then(|| Stream { first: Touch::new(0, address, bytes, false), stride, trips })
        };
        self.all.iter().filter_map(part)
    }

    /// All of them, trip by trip.
    pub fn touches(self) -> impl Iterator<Item = Touch> + 'a {
        (0..self.trips).flat_map(move |trip| self.iter().map(move |stream| stream.in_trip(trip)))
    }

    /// The part of the read at a position that the loop's own writes do not come before, if that is its first trips.
    #[inline]
    pub fn exposed(self, position: usize, read: Stream) -> Option<Stream> {
        let mut writes = self.iter().enumerate().filter(|(_, stream)| stream.first.writes);
        let trips = writes.try_fold(read.trips, |least, (at, write)| {
            Some(least.min(read.trips_ahead_of(write, at < position)?))
        })?;
        Some(Stream { trips, ..read })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_exposed_part_of_a_read_is_what_trip_by_trip_finds() {
        let streams = (0..6).flat_map(|start| [-8, -4, 0, 4, 8].map(|stride| [400 + 4 * start, 4, stride]));
        let (all, mut settled): (Vec<_>, _) = (streams.collect(), 0);
        for (a, b, reads) in all.iter().flat_map(|a| all.iter().flat_map(move |b| [(a, b, 0), (a, b, 1)])) {
            let words = [&a[..], &[reads as i64], &b[..], &[1 - reads as i64]].concat();
            let streams = Streams::new(4, &words);
            let (mut written, mut exposed) = (BTreeSet::new(), BTreeSet::new());
            for touch in streams.touches() {
                if touch.writes {
                    written.insert(touch.address);
                } else if !written.contains(&touch.address) {
                    exposed.insert(touch.address);
                }
            }
            if let Some(part) = streams.exposed(reads, streams.iter().nth(reads).unwrap()) {
                let found: BTreeSet<_> = (0..part.trips).map(|trip| part.in_trip(trip).address).collect();
                assert_eq!(found, exposed, "{words:?}");
                settled += 1;
            }
        }
        assert!(settled >= 2 * 5 * 6 * 6);
    }
}
