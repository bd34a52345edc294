//! The program's own memory: lists of places in it, and copies to and from them.

use crate::arrays::sets::elements::{Elements, for_each_line};
use crate::arrays::sets::runs::Runs;

/// The `stride` of runs whose distances from the start, in units of their length, are listed.
const LISTED: usize = usize::MAX;

/// `count` runs of `len` bytes, `stride` bytes apart.
#[derive(Clone, Copy, Debug)]
struct Stripe {
    start: *mut u8,
    len: usize,
    count: usize,
    stride: usize,
}

/// Places in the arrays of the program, in the order in which messages hold their bytes.
#[derive(Clone, Debug, Default)]
pub struct Places {
    stripes: Vec<Stripe>,
    /// For all the [`LISTED`] stripes, in their order.
    list: Vec<u32>,
    bytes: usize,
}

/// An array that the program has handed over.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    base: *mut u8,
    pub element: i64,
}

impl Storage {
    /// # Safety
    /// Whenever places in it are copied, they lie in an array that starts at `base`, and the
    /// program holds no reference to them.
    pub unsafe fn new(base: *mut u8, element: i64) -> Storage {
        Storage { base, element }
    }

    pub fn address(&self) -> usize {
        self.base.addr()
    }

    pub fn at(&self, offset: i64) -> *mut u8 {
        self.base.wrapping_offset((offset * self.element) as isize)
    }

    /// The storage that starts some elements further on, which must be part of the same variable or block.
    pub fn skip(self, elements: i64) -> Storage {
        Storage { base: self.at(elements), ..self }
    }

    /// Adds a copy of some bytes, counted from its start, to a list.
    pub fn copy_out(&self, bytes: std::ops::Range<usize>, list: &mut Vec<u8>) {
        // SAFETY: the promise made to `new`.
        list.extend_from_slice(unsafe {
            std::slice::from_raw_parts(self.base.add(bytes.start), bytes.len())
        });
    }

    /// Overwrites the bytes from an offset on.
    pub fn copy_in(&self, offset: usize, bytes: &[u8]) {
        // SAFETY: the promise made to `new`.
        unsafe { self.base.add(offset).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }

    /// The same storage, counted in bytes.
    pub fn bytewise(self) -> Storage {
        Storage { element: 1, ..self }
    }
}

impl Places {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn add(&mut self, storage: Storage, extents: &[i64], set: &Elements) {
        if let Elements::Runs(runs) = set
            && self.add_as_list(storage, runs)
        {
            return;
        }
        let size = storage.element as usize;
        let mut add = |start: i64, len: i64, count: i64, stride: i64| {
            let (len, count, stride) = (len as usize * size, count as usize, stride as usize * size);
            self.push(Stripe { start: storage.at(start), len, count, stride });
        };
        match set {
            Elements::Runs(runs) => runs.iter().for_each(|(start, end)| add(start, end - start, 1, 0)),
            Elements::Block(dims) => {
                for_each_line(dims, extents, &mut |origin, line| match line.simple_pattern() {
                    Some((len, period)) if period > 1 => {
                        let full = line.len() / len;
                        add(origin + line.lo(), len, full, period);
                        add(origin + line.lo() + full * period, line.len() % len, 1, 0);
                    }
                    _ => line.runs().for_each(|(start, end)| add(origin + start, end - start, 1, 0)),
                })
            }
        }
    }

    /// Many short runs are copied faster from a list, where no branch depends on their lengths.
    fn add_as_list(&mut self, storage: Storage, runs: &Runs) -> bool {
        let (size, all) = (storage.element, runs.as_slice());
        let [(origin, _), .., (_, end)] = *all else { return false };
        let ends =
            all.iter().fold(16, |bits, run| bits | ((run.0 - origin) * size) | ((run.1 - origin) * size));
        let len = 1 << ends.trailing_zeros();
        let unit = |offset: i64| ((offset - origin) * size / len) as u32;
        let count = runs.len() * size / len;
        let pays = all.len() >= 32 && len >= 4 && count <= 8 * all.len() as i64;
        if !pays || (end - origin) * size / len > i64::from(u32::MAX) {
            return false;
        }
        self.list.extend(all.iter().flat_map(|run| unit(run.0)..unit(run.1)));
        self.stripes.push(Stripe {
            start: storage.at(origin),
            len: len as usize,
            count: count as usize,
            stride: LISTED,
        });
        self.bytes += (count * len) as usize;
        true
    }

    fn push(&mut self, new: Stripe) {
        self.bytes += new.len * new.count;
        let gap = |last: &Stripe| new.start.addr().wrapping_sub(last.start.addr());
        match self
            .stripes
            .last_mut()
            .filter(|last| new.count == 1 && last.stride != LISTED && new.start > last.start)
        {
            _ if new.len * new.count == 0 => {}
            Some(last) if last.count == 1 && gap(last) == last.len => last.len += new.len,
            Some(last) if last.count == 1 && last.len == new.len => {
                (last.count, last.stride) = (2, gap(last))
            }
            Some(last) if last.len == new.len && gap(last) == last.count * last.stride => last.count += 1,
            _ => self.stripes.push(new),
        }
    }

    pub fn read(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.bytes];
        Cursor::new(&[self]).read(&mut bytes);
        bytes
    }

    pub fn write(&self, bytes: &[u8]) {
        Cursor::new(&[self]).write(bytes);
    }

    /// Lends the bytes to `change`, and stores what it leaves.
    pub fn update(&self, change: impl FnOnce(&mut [u8])) {
        if let [Stripe { start, len, count: 1, .. }] = self.stripes[..] {
            // SAFETY: `Storage::new` vouches for the places, and for there being no other reference.
            return change(unsafe { std::slice::from_raw_parts_mut(start, len) });
        }
        let mut bytes = self.read();
        change(&mut bytes);
        self.write(&bytes);
    }

    /// The starts and lengths of its runs of bytes.
    pub fn runs(&self) -> impl Iterator<Item = (*mut u8, usize)> {
        let mut list = &self.list[..];
        self.stripes.iter().flat_map(move |stripe| {
            let own = list;
            list = &list[stripe.listed()..];
            (0..stripe.count).map(move |run| (stripe.run(run, own), stripe.len))
        })
    }
}

impl Stripe {
    fn listed(&self) -> usize {
        if self.stride == LISTED { self.count } else { 0 }
    }

    #[inline(always)]
    fn run(&self, number: usize, list: &[u32]) -> *mut u8 {
        let offset =
            if self.stride == LISTED { list[number] as usize * self.len } else { number * self.stride };
        self.start.wrapping_add(offset)
    }
}

/// Copies to or from places, a part at a time.
pub struct Cursor<'a> {
    places: &'a [&'a Places],
    stripes: &'a [Stripe],
    list: &'a [u32],
    /// The current stripe, the number of its next run, and how much of that is done.
    current: Stripe,
    run: usize,
    done: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(places: &'a [&'a Places]) -> Self {
        let current = Stripe { start: std::ptr::null_mut(), len: 0, count: 0, stride: 0 };
        Cursor { places, stripes: &[], list: &[], current, run: 0, done: 0 }
    }

    pub fn read(&mut self, into: &mut [u8]) {
        let buffer = into.as_mut_ptr();
        // SAFETY: `Storage::new` vouches for the place, and `advance` stays within the buffer.
        self.advance(into.len(), |place, at, len| unsafe {
            std::ptr::copy_nonoverlapping(place, buffer.add(at), len)
        });
    }

    pub fn write(&mut self, from: &[u8]) {
        // SAFETY: as in `read`.
        self.advance(from.len(), |place, at, len| unsafe {
            std::ptr::copy_nonoverlapping(from.as_ptr().add(at), place, len)
        });
    }

    /// Passes each next run to `copy`, with its position among the next `total` bytes and its length.
    #[inline]
    fn advance(&mut self, total: usize, copy: impl Fn(*mut u8, usize, usize)) {
        let mut at = 0;
        while at < total {
            while self.run == self.current.count {
                (self.list, self.run, self.current.count) = (&self.list[self.current.listed()..], 0, 0);
                match self.stripes.split_off_first() {
                    Some(stripe) => self.current = *stripe,
                    None => {
                        let places = self.places.split_off_first().expect("the lengths agree");
                        (self.stripes, self.list) = (&places.stripes, &places.list);
                    }
                }
            }
            let (stripe, list, first) = (self.current, self.list, self.run);
            let full = if self.done == 0 { ((total - at) / stripe.len).min(stripe.count - first) } else { 0 };
            if full == 0 {
                let len = (stripe.len - self.done).min(total - at);
                copy(stripe.run(first, list).wrapping_add(self.done), at, len);
                (at, self.done) = (at + len, (self.done + len) % stripe.len);
                self.run += usize::from(self.done == 0);
                continue;
            }
            // Single elements are common, and a call of `memcpy` for each would be most of their cost.
            macro_rules! copy_whole_runs {
                ($len:expr) => {
                    (0..full).for_each(|run| copy(stripe.run(first + run, list), at + run * $len, $len))
                };
            }
            match stripe.len {
                4 => copy_whole_runs!(4),
                8 => copy_whole_runs!(8),
                16 => copy_whole_runs!(16),
                len => copy_whole_runs!(len),
            }
            (at, self.run) = (at + full * stripe.len, first + full);
        }
    }
}

/// Gives back the whole pages in a range of an array, whose contents are lost.
pub fn release(start: *mut u8, len: usize) {
    if len >= 4096 {
        // SAFETY: the caller's range lies in an array, and holds only copies that are given up.
        unsafe { crate::os::release_pages(start, len) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_stripes_are_copied_in_pieces_of_any_length() {
        let mut array: Vec<u64> = (0..4000).collect();
        let scattered =
            Runs::from_sorted((0..50).map(|run| (run * run + 2 * run, run * run + 2 * run + 1 + run % 2)));
        let sets = [scattered.clone(), Runs::from_sorted([(3000, 3003), (3010, 3013)]), scattered];
        let wanted: Vec<u8> = sets
            .iter()
            .flat_map(Runs::iter)
            .flat_map(|run| run.0..run.1)
            .flat_map(i64::to_ne_bytes)
            .collect();
        let mut places = Places::default();
        // SAFETY: the array outlives the places, and is not otherwise used.
        let storage = unsafe { Storage::new(array.as_mut_ptr().cast(), 8) };
        sets.into_iter().for_each(|runs| places.add(storage, &[4000], &Elements::Runs(runs)));
        assert_eq!((places.list.len(), places.runs().map(|run| run.1).sum::<usize>()), (150, wanted.len()));
        for piece in [1, 5, 8, 100, 10_000] {
            let (mut bytes, twice) = (vec![0; 2 * wanted.len()], [&places; 2]);
            let mut cursor = Cursor::new(&twice);
            bytes.chunks_mut(piece).for_each(|part| cursor.read(part));
            assert_eq!(bytes, wanted.repeat(2));
        }
    }
}
