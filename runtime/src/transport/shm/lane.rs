//! A queue in shared memory, with any number of senders and one receiver.
//!
//! Each piece takes a slot of one cache line, which holds a short piece itself and otherwise stands
//! for the next stretch of a ring of bytes. A short message thus moves a single line between cores.

use super::MAX_PES;
use crate::transport::Piece;
use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

const LINE: usize = 64;
const INLINE: usize = 48;

/// Keeps a value clear of its neighbours' cache lines, which processors fetch in pairs.
#[repr(C, align(128))]
pub struct Apart<T>(pub T);

/// How many slots and bytes have ever passed a point of the queue. Both counts wrap.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    slots: u32,
    bytes: u32,
}

impl Cursor {
    fn pack(self) -> u64 {
        u64::from(self.slots) << 32 | u64::from(self.bytes)
    }

    fn unpack(word: u64) -> Cursor {
        Cursor { slots: (word >> 32) as u32, bytes: word as u32 }
    }
}

#[repr(C)]
struct Header {
    /// The end of what senders have claimed, and what they last saw of `consumed`. Going by the
    /// latter leaves the receiver's cache line alone until the lane seems full.
    senders: Apart<(AtomicU64, AtomicU64)>,
    consumed: Apart<AtomicU64>,
    /// The number of bits set in `blocked`.
    blocked_count: Apart<AtomicU32>,
    /// The senders that sleep until there is room.
    blocked: [AtomicU64; MAX_PES / 64],
}

#[repr(C, align(64))]
struct Slot {
    /// One more than the slot's count, once it is filled.
    stamp: AtomicU32,
    contents: UnsafeCell<Label>,
    inline: UnsafeCell<[u8; INLINE]>,
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Label {
    from: u16,
    len: u16,
    total: u64,
}

/// The capacity of a lane: powers of two.
#[derive(Clone, Copy)]
pub struct Capacity {
    pub slots: u32,
    pub bytes: u32,
}

impl Capacity {
    /// The memory that a lane takes: a multiple of 128.
    pub fn footprint(self) -> usize {
        size_of::<Header>() + self.slots as usize * size_of::<Slot>() + self.bytes as usize
    }

    /// Small enough that the receiver empties one piece while the sender fills the next.
    pub fn piece_size(self) -> usize {
        (self.bytes as usize / 4).min(32 << 10)
    }
}

#[derive(Clone, Copy)]
pub struct Lane {
    header: &'static Header,
    slots: &'static [Slot],
    ring: *mut u8,
    capacity: Capacity,
}

impl Lane {
    /// # Safety
    /// `base` must be aligned to 128 and start `capacity.footprint()` bytes that were zero at first,
    /// are never unmapped and serve as this lane alone. Only one process may receive from it.
    #[inline]
    pub unsafe fn at(base: *mut u8, capacity: Capacity) -> Lane {
        // SAFETY: the three parts fill the footprint, and zeros are valid for each.
        unsafe {
            let slots = base.add(size_of::<Header>()).cast::<Slot>();
            Lane {
                header: &*base.cast(),
                slots: std::slice::from_raw_parts(slots, capacity.slots as usize),
                ring: slots.add(capacity.slots as usize).cast(),
                capacity,
            }
        }
    }

    /// Where in the ring a piece goes that is queued at `cursor`, and the cursor after it.
    #[inline]
    fn place(&self, cursor: Cursor, len: usize) -> (usize, Cursor) {
        let size = if len <= INLINE { 0 } else { len.next_multiple_of(LINE) as u32 };
        let offset = cursor.bytes & (self.capacity.bytes - 1);
        let (offset, skipped) =
            if offset + size > self.capacity.bytes { (0, self.capacity.bytes - offset) } else { (offset, 0) };
        let after =
            Cursor { slots: cursor.slots.wrapping_add(1), bytes: cursor.bytes.wrapping_add(skipped + size) };
        (offset as usize, after)
    }

    #[inline]
    fn slot(&self, cursor: Cursor) -> &'static Slot {
        &self.slots[(cursor.slots & (self.capacity.slots - 1)) as usize]
    }

    #[inline]
    fn payload(&self, slot: &Slot, offset: usize, len: usize) -> *mut [u8] {
        let start = if len <= INLINE { slot.inline.get().cast() } else { self.ring.wrapping_add(offset) };
        std::ptr::slice_from_raw_parts_mut(start, len)
    }

    #[inline]
    fn fits(&self, end: Cursor, consumed: u64) -> bool {
        let consumed = Cursor::unpack(consumed);
        end.slots.wrapping_sub(consumed.slots) <= self.capacity.slots
            && end.bytes.wrapping_sub(consumed.bytes) <= self.capacity.bytes
    }

    /// Claims room for a piece, or gives `None` if the lane is full.
    #[inline]
    pub fn claim(&self, len: usize) -> Option<Cursor> {
        assert!(len <= self.capacity.piece_size());
        let (claimed, seen_consumed) = &self.header.senders.0;
        loop {
            let start = claimed.load(Relaxed);
            let (_, end) = self.place(Cursor::unpack(start), len);
            if !self.fits(end, seen_consumed.load(Acquire)) {
                let consumed = self.header.consumed.0.load(SeqCst);
                seen_consumed.store(consumed, Release);
                // The receiver may have passed a `start` that other senders have made stale.
                if !self.fits(end, consumed) && claimed.load(Relaxed) == start {
                    return None;
                }
            } else if claimed.compare_exchange(start, end.pack(), SeqCst, Relaxed).is_ok() {
                return Some(Cursor::unpack(start));
            }
        }
    }

    /// Fills the room that `claim(len)` gave, and hands it to the receiver.
    #[inline]
    pub fn post(&self, at: Cursor, from: usize, total: usize, len: usize, fill: &mut dyn FnMut(&mut [u8])) {
        let slot = self.slot(at);
        // SAFETY: the claim makes the slot and its stretch of the ring this sender's until the stamp.
        unsafe {
            fill(&mut *self.payload(slot, self.place(at, len).0, len));
            slot.contents.get().write(Label { from: from as u16, len: len as u16, total: total as u64 });
        }
        slot.stamp.store(at.slots.wrapping_add(1), SeqCst);
    }

    /// Shows the oldest piece and its sender to `take`, then frees its room. Gives the sender.
    #[inline]
    pub fn consume(&self, take: impl FnOnce(usize, Piece<'_>)) -> Option<usize> {
        let at = Cursor::unpack(self.header.consumed.0.load(Relaxed));
        let slot = self.slot(at);
        if slot.stamp.load(SeqCst) != at.slots.wrapping_add(1) {
            return None;
        }
        // SAFETY: the stamp makes the slot the receiver's until `consumed` moves past it.
        let Label { from, len, total } = unsafe { slot.contents.get().read() };
        let (offset, after) = self.place(at, len.into());
        // SAFETY: so is the slot's stretch of the ring.
        let bytes = unsafe { &*self.payload(slot, offset, len.into()) };
        take(from.into(), Piece { total: total as usize, bytes });
        self.header.consumed.0.store(after.pack(), SeqCst);
        Some(from.into())
    }

    pub fn has_claims_after(&self, claim: Cursor) -> bool {
        Cursor::unpack(self.header.senders.0.0.load(SeqCst)).slots != claim.slots.wrapping_add(1)
    }

    #[inline]
    pub fn has_blocked_senders(&self) -> bool {
        self.header.blocked_count.0.load(SeqCst) != 0
    }

    /// Notes whether a sender is waiting for room. True if that is a change.
    pub fn set_blocked(&self, pe: usize, blocked: bool) -> bool {
        let (word, bit) = (&self.header.blocked[pe / 64], 1 << (pe % 64));
        // The count rises first and falls last, so it is never zero while a bit is set.
        if blocked {
            self.header.blocked_count.0.fetch_add(1, SeqCst);
        }
        let was = if blocked { word.fetch_or(bit, SeqCst) } else { word.fetch_and(!bit, SeqCst) } & bit != 0;
        if was {
            self.header.blocked_count.0.fetch_sub(1, SeqCst);
        }
        was != blocked
    }

    /// Takes the lowest-numbered sender off the list of those waiting for room.
    pub fn unblock_one(&self) -> Option<usize> {
        self.header.blocked.iter().enumerate().find_map(|(index, word)| {
            loop {
                let bits = word.load(SeqCst);
                let pe = index * 64 + bits.trailing_zeros() as usize;
                if bits == 0 || self.set_blocked(pe, false) {
                    return (bits != 0).then_some(pe);
                }
            }
        })
    }
}
