//! Storage that has several names at once, perhaps of different types.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::{Element, Integer};
use crate::program::current;

/// One element of shared storage: a `Cell` that need not be aligned, as `EQUIVALENCE` may leave it.
#[repr(C, packed)]
pub struct Slot<T>(UnsafeCell<T>);

impl<T: Element + Copy> Slot<T> {
    #[inline(always)]
    pub fn get(&self) -> T {
        // SAFETY: the slot is live, every bit pattern is a `T`, and no reference to the value exists.
        unsafe { self.address().read_unaligned() }
    }

    #[inline(always)]
    pub fn set(&self, value: T) {
        // SAFETY: as in `get`. The `UnsafeCell` allows the write, and the slot is not `Sync`.
        unsafe { self.address().write_unaligned(value) }
    }
}

/// A struct, or an allocatable or a pointer, is used where it lies. It is aligned, and emitted code keeps no reference
/// to it past one step of a statement.
impl<T: Element> Deref for Slot<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: see above.
        unsafe { &*self.address() }
    }
}

impl<T: Element> DerefMut for Slot<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { &mut *self.address() }
    }
}

impl<T> Slot<T> {
    #[inline(always)]
    pub(super) fn address(&self) -> *mut T {
        std::ptr::from_ref(self).cast::<T>().cast_mut()
    }
}

/// Where a component of the record `R` lies. It is a `T`, or an array of them.
pub struct Component<R, T> {
    offset: isize,
    /// Of a string.
    pub(super) length: i64,
    types: PhantomData<(R, T)>,
}

impl<R, T> Component<R, T> {
    pub const fn at(offset: isize) -> Self {
        Component::string(offset, 0)
    }

    pub const fn string(offset: isize, length: i64) -> Self {
        Component { offset, length, types: PhantomData }
    }
}

/// A position in shared storage: a scalar, or the start of an array. Copies may overlap freely.
///
/// It knows how far the storage reaches, so it may point outside it until it is read or written.
pub struct Shared<'a, T> {
    base: *mut u8,
    bytes: usize,
    offset: isize,
    lent: PhantomData<&'a [Cell<T>]>,
}

impl<T> Copy for Shared<'_, T> {}

impl<T> Clone for Shared<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// As for a [`Slot`].
impl<T: Element> Deref for Shared<'_, T> {
    type Target = T;

    #[inline(always)]
    #[track_caller]
    fn deref(&self) -> &T {
        self.slot(0)
    }
}

impl<T: Element> DerefMut for Shared<'_, T> {
    #[inline(always)]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for a `Slot`.
        unsafe { &mut *self.slot(0).address() }
    }
}

impl<'a, T: Element> Shared<'a, T> {
    /// # Safety
    /// For `'a`, the bytes must be initialised and writable, and touched by this thread alone and
    /// through raw pointers alone.
    #[inline(always)]
    pub(super) unsafe fn over(base: *mut u8, bytes: usize) -> Self {
        Shared { base, bytes, offset: 0, lent: PhantomData }
    }

    /// An argument from code in another language, whose size nobody knows.
    ///
    /// # Safety
    /// Every element that is used must be initialised storage that only raw pointers touch for `'a`.
    #[inline(always)]
    pub unsafe fn foreign(address: *mut u8) -> Self {
        // SAFETY: the caller answers for the part that is used.
        unsafe { Shared::over(address, isize::MAX as usize) }
    }

    /// The same position, from which a program that works with addresses may reach any other storage.
    ///
    /// # Safety
    /// As for [`Shared::foreign`].
    pub unsafe fn anywhere(self) -> Self {
        const REACH: usize = 1 << 60;
        // The optimiser must not see which storage the address came from.
        let start = std::hint::black_box(self.pointer().expose_provenance().wrapping_sub(REACH));
        Shared {
            base: std::ptr::with_exposed_provenance_mut(start),
            bytes: 2 * REACH,
            offset: REACH as isize,
            ..self
        }
    }

    /// The same position, read as another type.
    #[inline(always)]
    pub fn cast<U: Element>(self) -> Shared<'a, U> {
        Shared { base: self.base, bytes: self.bytes, offset: self.offset, lent: PhantomData }
    }

    #[inline(always)]
    #[track_caller]
    pub fn get(self) -> T
    where
        T: Copy,
    {
        self.slot(0).get()
    }

    #[inline(always)]
    #[track_caller]
    pub fn set(self, value: T)
    where
        T: Copy,
    {
        self.slot(0).set(value);
    }

    /// A component of the record that is here.
    #[inline(always)]
    pub fn part<U: Element>(self, component: Component<T, U>) -> Shared<'a, U> {
        self.cast::<u8>().skip(component.offset).cast()
    }

    /// The position `count` elements further on.
    #[inline(always)]
    pub(super) fn skip(self, count: isize) -> Self {
        Shared { offset: self.offset.wrapping_add(count.wrapping_mul(size_of::<T>() as isize)), ..self }
    }

    #[inline(always)]
    pub(super) fn pointer(self) -> *mut u8 {
        self.base.wrapping_offset(self.offset)
    }

    /// The number of bytes from here to the end of the storage, or 0 from outside it.
    #[inline(always)]
    pub(super) fn room(self) -> usize {
        self.bytes.saturating_sub(self.offset as usize)
    }

    #[inline(always)]
    #[track_caller]
    pub(super) fn slot(self, index: isize) -> &'a Slot<T> {
        // Counted in elements rather than bytes, a loop's checks have a trip count that LLVM can find.
        let size = size_of::<T>();
        let whole_elements = self.bytes.saturating_sub(self.offset.rem_euclid(size as isize) as usize) / size;
        if self.offset.div_euclid(size as isize).wrapping_add(index) as usize >= whole_elements {
            outside();
        }
        // SAFETY: the element lies inside the storage.
        unsafe { self.skip(index).slot_unchecked(0) }
    }

    /// # Safety
    /// The element must lie inside the storage, and so must this position.
    #[inline(always)]
    pub(super) unsafe fn slot_unchecked(self, index: isize) -> &'a Slot<T> {
        // SAFETY: the storage is lent for `'a` to cells like this one, which need no alignment.
        unsafe { &*self.pointer().cast::<Slot<T>>().offset(index) }
    }
}

impl Shared<'_, u8> {
    /// The storage at an address that the program holds as a number.
    ///
    /// # Safety
    /// As for [`Shared::foreign`].
    pub unsafe fn at_address(address: i64) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Shared::foreign(std::ptr::with_exposed_provenance_mut(address as usize)) }
    }
}

/// An argument that the caller left out: no storage at all.
impl<T: Element> Default for Shared<'_, T> {
    fn default() -> Self {
        // SAFETY: there are no bytes.
        unsafe { Shared::over(std::ptr::null_mut(), 0) }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub(super) fn outside() -> ! {
    panic!("a subscript, substring or argument reaches outside its storage; oxyc --check names it")
}

/// Lends a variable, array or slice as shared storage.
pub trait Share<T> {
    fn share(&mut self) -> Shared<'_, T>;
}

impl<T: Element> Share<T> for [T] {
    #[inline(always)]
    fn share(&mut self) -> Shared<'_, T> {
        let bytes = size_of_val(self);
        // SAFETY: the result holds the only borrow, and any bytes written leave valid elements.
        unsafe { Shared::over(self.as_mut_ptr().cast(), bytes) }
    }
}

impl<T: Element> Share<T> for T {
    #[inline(always)]
    fn share(&mut self) -> Shared<'_, T> {
        std::slice::from_mut(self).share()
    }
}

/// The shared storage of one automatic variable.
#[derive(Default)]
pub struct Heap {
    /// Outgrown blocks stay until the routine returns, since something may still point into them.
    blocks: RefCell<Vec<Vec<u128>>>,
}

impl Heap {
    /// Zeroed storage for `count` elements, which takes the place of what was allocated before.
    /// `what` names the variable if it does not fit in memory.
    pub fn allocate<T: Element>(&self, count: impl Integer, what: &str) -> Shared<'_, T> {
        crate::variables::require(current(), count.wide(), size_of::<T>(), what);
        let bytes = (count.index().max(0) as usize).saturating_mul(size_of::<T>());
        let words = bytes.div_ceil(size_of::<u128>());
        let mut blocks = self.blocks.borrow_mut();
        let base = match blocks.last_mut() {
            Some(block) if block.len() >= words => {
                // SAFETY: the block has that many words. `as_mut_ptr` leaves older pointers valid.
                unsafe { block.as_mut_ptr().write_bytes(0, words) };
                block.as_mut_ptr()
            }
            outgrown => {
                let doubled = outgrown.map_or(0, |block| 2 * block.len());
                let mut block = vec![0; words.max(doubled)];
                let base = block.as_mut_ptr();
                blocks.push(block);
                base
            }
        };
        // SAFETY: the block lives as long as `self`, and no reference to its words is ever made.
        unsafe { Shared::over(base.cast(), bytes) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misaligned_double_overlays_three_integers_in_part() {
        let mut words = [7_i32; 3];
        let double = words.share().skip(1).cast::<f64>();
        double.set(f64::from_bits(0x0000_0002_0000_0002));
        assert_eq!(words, [7, 2, 2]);
    }

    #[test]
    fn a_position_outside_the_storage_reaches_back_in() {
        let mut words = [1, 2, 3];
        assert_eq!(words.share().skip(5).slot(-3).get(), 3);
        assert_eq!(words.share().skip(-2).slot(2).get(), 1);
    }

    #[test]
    #[should_panic(expected = "outside its storage")]
    fn an_element_that_straddles_the_end_is_refused() {
        [0_i32; 3].share().skip(2).cast::<f64>().get();
    }

    #[test]
    fn reallocated_storage_is_zeroed() {
        let heap = Heap::default();
        heap.allocate::<i32>(4, "a").slot(1).set(9);
        assert_eq!(heap.allocate::<i32>(2, "a").slot(1).get(), 0);
        assert_eq!(heap.allocate::<i32>(100, "a").slot(99).get(), 0);
    }
}
