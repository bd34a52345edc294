//! Arbitrary sets of offsets, as sorted runs, and the bitmaps in which they are collected.

use std::borrow::Borrow;

/// Half-open runs in rising order, none touching another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Runs(Vec<(i64, i64)>);

impl Runs {
    pub fn one(start: i64, end: i64) -> Runs {
        Runs::from_sorted([(start, end)])
    }

    /// From runs in the order of their starts.
    pub fn from_sorted(runs: impl IntoIterator<Item = (i64, i64)>) -> Runs {
        let mut all = Runs::default();
        runs.into_iter().for_each(|(start, end)| all.push(start, end));
        all
    }

    pub fn from_unsorted(mut runs: Vec<(i64, i64)>) -> Runs {
        runs.sort();
        Runs::from_sorted(runs)
    }

    /// From words of a bitmap, each with its position, in rising order.
    pub fn from_words(words: impl Iterator<Item = (usize, u64)>) -> Runs {
        let mut runs = Runs::default();
        for (word, mut bits) in words {
            while bits != 0 {
                let first = bits.trailing_zeros();
                let end = first + (bits >> first).trailing_ones();
                runs.push(word as i64 * 64 + i64::from(first), word as i64 * 64 + i64::from(end));
                bits &= u64::MAX.checked_shl(end).unwrap_or(0);
            }
        }
        runs
    }

    /// Adds a run that starts no earlier than the last one.
    #[inline]
    pub fn push(&mut self, start: i64, end: i64) {
        match self.0.last_mut() {
            _ if start >= end => {}
            Some(last) if start <= last.1 => last.1 = last.1.max(end),
            _ => self.0.push((start, end)),
        }
    }

    pub fn as_slice(&self) -> &[(i64, i64)] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = (i64, i64)> {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> i64 {
        self.iter().map(|(start, end)| end - start).sum()
    }

    /// Whether it has an offset from `start` up to `end`.
    pub fn meets(&self, (start, end): (i64, i64)) -> bool {
        let runs = self.as_slice();
        runs.get(runs.partition_point(|run| run.1 <= start)).is_some_and(|run| run.0 < end)
    }

    pub fn covers(&self, start: i64, end: i64) -> bool {
        let from = self.0.partition_point(|run| run.1 <= start);
        overlapping(&mut &self.0[from..], start, end).next() == Some((start, end))
    }

    /// Tests ranges with rising starts as [`Runs::covers`] does, and takes up each search where the last one ended.
    pub fn rising_covers(&self) -> impl FnMut(i64, i64) -> bool {
        let mut rest = self.as_slice();
        move |start, end| overlapping(&mut rest, start, end).next() == Some((start, end))
    }

    pub fn union(&self, other: &Runs) -> Runs {
        let (mut all, mut rest) =
            (Runs(Vec::with_capacity(self.0.len().max(other.0.len()))), other.as_slice());
        for (start, end) in self.iter() {
            while let Some(&(from, to)) = rest.first().filter(|run| run.0 < start) {
                all.push(from, to);
                rest = &rest[1..];
            }
            all.push(start, end);
        }
        rest.iter().for_each(|&(start, end)| all.push(start, end));
        all
    }

    pub fn union_of(sets: &[impl Borrow<Runs>]) -> Runs {
        match sets {
            [] => Runs::default(),
            [only] => only.borrow().clone(),
            [a, b] => a.borrow().union(b.borrow()),
            _ => {
                let (first, second) = sets.split_at(sets.len() / 2);
                Runs::union_of(first).union(&Runs::union_of(second))
            }
        }
    }

    pub fn intersect(&self, other: &Runs) -> Runs {
        let (few, many) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        let (mut both, mut rest) = (Vec::new(), many.as_slice());
        few.iter().for_each(|(start, end)| both.extend(overlapping(&mut rest, start, end)));
        Runs(both)
    }

    pub fn minus(&self, other: &Runs) -> Runs {
        let (mut left, mut rest) = (Runs::default(), other.as_slice());
        for (mut start, end) in self.iter() {
            for hole in overlapping(&mut rest, start, end) {
                left.push(start, hole.0);
                start = hole.1;
            }
            left.push(start, end);
        }
        left
    }

    pub fn scaled(&self, factor: i64) -> Runs {
        Runs(self.iter().map(|(start, end)| (start * factor, end * factor)).collect())
    }

    pub fn encode(&self, out: &mut Vec<u8>) {
        put(out, self.0.len() as i64);
        let mut at = 0;
        for (start, end) in self.iter() {
            put(out, start - at);
            put(out, end - start);
            at = end;
        }
    }

    pub fn decode(bytes: &mut &[u8]) -> Runs {
        let mut at = 0;
        let count = take(bytes);
        let run = |_| {
            let start = at + take(bytes);
            at = start + take(bytes);
            (start, at)
        };
        Runs((0..count).map(run).collect())
    }
}

/// The parts of some runs that lie in a range. It drops those before the range, in steps that double, so that a
/// walk along two sets costs the lesser of a merge and a search for each run.
#[inline]
fn overlapping<'a>(
    runs: &mut &'a [(i64, i64)],
    start: i64,
    end: i64,
) -> impl Iterator<Item = (i64, i64)> + use<'a> {
    let mut step = 1;
    while step > 0 {
        match runs.get(step - 1) {
            Some(run) if run.1 <= start => (*runs, step) = (&runs[step..], 2 * step),
            _ => step /= 2,
        }
    }
    runs.iter().take_while(move |run| run.0 < end).map(move |run| (run.0.max(start), run.1.min(end)))
}

/// Appends a number that is not negative, seven bits to a byte.
pub fn put(out: &mut Vec<u8>, value: i64) {
    let mut value = value as u64;
    while value >= 128 {
        out.push(value as u8 | 128);
        value >>= 7;
    }
    out.push(value as u8);
}

pub fn take(bytes: &mut &[u8]) -> i64 {
    let (mut value, mut shift) = (0, 0);
    loop {
        let byte = *bytes.split_off_first().expect("a message between PEs is complete");
        value |= i64::from(byte & 127) << shift;
        shift += 7;
        if byte < 128 {
            return value;
        }
    }
}

/// A set of offsets that grows to fit.
#[derive(Default)]
pub struct Bitmap(Vec<u64>);

impl Bitmap {
    pub fn with_room(count: usize) -> Bitmap {
        Bitmap(vec![0; count.div_ceil(64)])
    }

    pub fn add(&mut self, other: &Bitmap) {
        let used = other.0.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        self.0.resize(self.0.len().max(used), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    #[inline]
    pub fn insert(&mut self, start: usize, end: usize) {
        if self.0.len() * 64 < end {
            self.0.resize(end.div_ceil(64), 0);
        }
        if end == start + 1 {
            self.0[start / 64] |= 1 << (start % 64);
        } else {
            words(start, end).for_each(|(word, mask)| self.0[word] |= mask);
        }
    }

    /// Adds an offset, unless the set would have to grow.
    #[inline(always)]
    pub fn insert_if_room(&mut self, offset: usize) -> bool {
        self.0.get_mut(offset / 64).map(|word| *word |= 1 << (offset % 64)).is_some()
    }

    #[inline(always)]
    pub fn contains(&self, offset: usize) -> bool {
        self.0.get(offset / 64).is_some_and(|word| word >> (offset % 64) & 1 != 0)
    }

    /// The first offset from `start` on that is not in the set, looking about `most` ahead.
    pub fn end_of_run(&self, start: usize, most: usize) -> usize {
        let mut end = start;
        while let Some(word) = self.0.get(end / 64).filter(|_| end < start + most) {
            let (ones, left) = ((word >> (end % 64)).trailing_ones() as usize, 64 - end % 64);
            end += ones;
            if ones < left {
                break;
            }
        }
        end
    }

    #[inline]
    pub fn covers(&self, start: usize, end: usize) -> bool {
        words(start, end).all(|(word, mask)| self.0.get(word).is_some_and(|bits| bits & mask == mask))
    }

    /// Sixty-four offsets to a word, from the lowest bit.
    pub fn as_words(&self) -> &[u64] {
        &self.0
    }

    pub fn to_runs(&self) -> Runs {
        Runs::from_words(self.0.iter().copied().enumerate())
    }
}

/// The words of a bitmap that hold some offsets, each with their bits.
#[inline]
fn words(start: usize, end: usize) -> impl Iterator<Item = (usize, u64)> {
    (start / 64..end.div_ceil(64)).map(move |word| {
        let (from, to) = (start.saturating_sub(word * 64), (end - word * 64).min(64));
        (word, (u64::MAX << from) & (u64::MAX >> (64 - to)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operations_agree_with_masks_of_bits() {
        let runs = |mask: u64| Bitmap(vec![mask]).to_runs();
        let masks = (1..60_u64).map(|seed| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let masks: Vec<u64> =
            masks.flat_map(|mask| [mask, mask & mask << 1 & mask << 2, mask >> (mask % 64)]).collect();
        for (&a, &b) in masks.iter().flat_map(|a| masks.iter().map(move |b| (a, b))) {
            let (x, y) = (runs(a), runs(b));
            assert_eq!([x.union(&y), x.intersect(&y), x.minus(&y)], [a | b, a & b, a & !b].map(runs));
            let mut covers = x.rising_covers();
            assert!(y.iter().all(|(start, end)| covers(start, end) == x.covers(start, end)));
        }
    }

    #[test]
    fn sets_combine_and_survive_a_message() {
        let mut bits = Bitmap::default();
        [(3, 4), (60, 130), (4, 6), (191, 192)].into_iter().for_each(|(start, end)| bits.insert(start, end));
        let runs = bits.to_runs();
        assert_eq!(runs.as_slice(), [(3, 6), (60, 130), (191, 192)]);
        assert!(bits.covers(61, 130) && !bits.covers(61, 131));
        assert_eq!([2, 4, 61, 191].map(|start| bits.end_of_run(start, 512)), [2, 6, 130, 192]);
        assert_eq!(runs.minus(&Runs::one(5, 100)).as_slice(), [(3, 5), (100, 130), (191, 192)]);
        assert_eq!(runs.intersect(&Runs::one(5, 100)).as_slice(), [(5, 6), (60, 100)]);
        assert_eq!(runs.union(&Runs::one(6, 60)).as_slice(), [(3, 130), (191, 192)]);
        let mut bytes = Vec::new();
        runs.encode(&mut bytes);
        assert_eq!(Runs::decode(&mut bytes.as_slice()), runs);
    }
}
