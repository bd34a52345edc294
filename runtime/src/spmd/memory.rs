//! The program's own memory: lists of places in it, and copies to and from them.

use super::elements::{Elements, for_each_line};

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
                        let whole = line.len() / len;
                        add(origin + line.lo(), len, whole, period);
                        add(origin + line.lo() + whole * period, line.len() % len, 1, 0);
                    }
                    _ => line.runs().for_each(|(start, end)| add(origin + start, end - start, 1, 0)),
                })
            }
        }
    }

    fn push(&mut self, new: Stripe) {
        self.bytes += new.len * new.count;
        let gap = |last: &Stripe| new.start.addr().wrapping_sub(last.start.addr());
        match self.stripes.last_mut().filter(|last| new.count == 1 && new.start > last.start) {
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
        self.stripes
            .iter()
            .flat_map(|s| (0..s.count).map(|run| (s.start.wrapping_add(run * s.stride), s.len)))
    }
}

/// Copies to or from places, a part at a time.
pub struct Cursor<'a> {
    places: &'a [&'a Places],
    stripes: &'a [Stripe],
    /// What is left of the current stripe, and how much of its first run is done.
    current: Stripe,
    done: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(places: &'a [&'a Places]) -> Self {
        let current = Stripe { start: std::ptr::null_mut(), len: 0, count: 0, stride: 0 };
        Cursor { places, stripes: &[], current, done: 0 }
    }

    pub fn read(&mut self, into: &mut [u8]) {
        let buffer = into.as_mut_ptr();
        // SAFETY: `Storage::new` vouches for the place, and `advance` stays within the buffer.
        self.advance(into.len(), |place, at, len| unsafe { copy(place, buffer.add(at), len) });
    }

    pub fn write(&mut self, from: &[u8]) {
        // SAFETY: as in `read`.
        self.advance(from.len(), |place, at, len| unsafe { copy(from.as_ptr().add(at), place, len) });
    }

    /// Passes each next run to `copy`, with its position among the next `total` bytes and its length.
    #[inline]
    fn advance(&mut self, total: usize, copy: impl Fn(*mut u8, usize, usize)) {
        let mut at = 0;
        while at < total {
            while self.current.count == 0 {
                match self.stripes.split_off_first() {
                    Some(stripe) => self.current = *stripe,
                    None => self.stripes = &self.places.split_off_first().expect("the lengths agree").stripes,
                }
            }
            let stripe = &mut self.current;
            let len = (stripe.len - self.done).min(total - at);
            copy(stripe.start.wrapping_add(self.done), at, len);
            at += len;
            self.done += len;
            if self.done == stripe.len {
                (stripe.start, stripe.count, self.done) =
                    (stripe.start.wrapping_add(stripe.stride), stripe.count - 1, 0);
            }
        }
    }
}

/// Single elements are common, and a call of `memcpy` for each would be most of their cost.
#[inline(always)]
unsafe fn copy(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: the caller gives two separate ranges of `len` bytes.
    unsafe {
        match len {
            4 => std::ptr::copy_nonoverlapping(from, to, 4),
            8 => std::ptr::copy_nonoverlapping(from, to, 8),
            16 => std::ptr::copy_nonoverlapping(from, to, 16),
            _ => std::ptr::copy_nonoverlapping(from, to, len),
        }
    }
}

/// Gives back the whole pages in a range of an array, whose contents are lost.
pub fn release(start: *mut u8, len: usize) {
    if len >= 4096 {
        // SAFETY: the caller's range lies in an array, and holds only copies that are given up.
        unsafe { crate::sys::release_pages(start, len) };
    }
}
