//! Storage that lives for the whole run: `SAVE`, `DATA`, `COMMON` and `EQUIVALENCE`.
//!
//! A PE is a process with one thread, and these types count on it: like the Fortran that it came
//! from, a routine that has static storage must not be called from two threads.

use std::cell::{Cell, UnsafeCell};
use std::ops::{Deref, DerefMut};

use super::{Element, Shared};
use crate::program::current;

/// A static variable of one routine, which borrows it on entry.
#[repr(C)]
pub struct Saved<T> {
    value: UnsafeCell<T>,
    lent: Cell<bool>,
}

// SAFETY: a PE has one thread.
unsafe impl<T> Sync for Saved<T> {}

impl<T> Saved<T> {
    pub const fn new(value: T) -> Self {
        Saved { value: UnsafeCell::new(value), lent: Cell::new(false) }
    }

    #[inline(always)]
    #[track_caller]
    pub fn borrow(&'static self) -> Lent<T> {
        assert!(!self.lent.replace(true), "a routine that is not recursive has been entered twice");
        Lent(self)
    }
}

/// The one borrow of a [`Saved`] variable.
pub struct Lent<T: 'static>(&'static Saved<T>);

impl<T> Deref for Lent<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: no other `Lent` exists while the flag is set.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Lent<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as in `deref`.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Lent<T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.lent.set(false);
    }
}

/// A module's variable, which any number of routines may have in hand at once.
#[repr(C, align(16))]
pub struct Global<T>(UnsafeCell<T>);

// SAFETY: a PE has one thread.
unsafe impl<T> Sync for Global<T> {}

impl<T: Elements> Global<T> {
    pub const fn new(value: T) -> Self {
        Global(UnsafeCell::new(value))
    }

    /// Structs of so many bytes, with the value that an [`Area`] would have.
    pub const fn with_data<const BYTES: usize>(data: &[Data]) -> Self {
        assert!(BYTES == size_of::<T>());
        // SAFETY: any bytes are elements.
        Global::new(unsafe { Area::<BYTES>::new(data).0.get().cast::<T>().read_unaligned() })
    }

    #[inline(always)]
    pub fn share(&'static self) -> Shared<'static, T::One> {
        // SAFETY: the bytes are initialised and static, and only `Shared` values ever reach them.
        unsafe { Shared::<u8>::over(self.0.get().cast(), size_of::<T>()) }.cast()
    }
}

/// An element, or an array of them.
///
/// # Safety
/// It must be that.
pub unsafe trait Elements {
    type One: Element;
}

// SAFETY: it is one.
unsafe impl<T: Element> Elements for T {
    type One = T;
}

// SAFETY: it is an array.
unsafe impl<T: Element, const N: usize> Elements for [T; N] {
    type One = T;
}

/// Static bytes that any number of variables lie over. They are aligned as an `A` is.
#[repr(C)]
pub struct Area<const BYTES: usize, A = u128>(UnsafeCell<[u8; BYTES]>, [A; 0]);

// SAFETY: a PE has one thread.
unsafe impl<const BYTES: usize, A> Sync for Area<BYTES, A> {}

/// A `COMMON` block that is defined here for other objects, whose vector code counts on its alignment.
#[repr(C, align(64))]
pub struct Aligned<T>(pub T);

impl<T> Deref for Aligned<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// Part of a `DATA` statement: at a byte offset, so many copies of a value's bytes.
pub struct Data<'a>(pub usize, pub usize, pub &'a [u8]);

impl<const BYTES: usize, A> Area<BYTES, A> {
    /// Zeros, overlaid with each piece of data in turn.
    pub const fn new(mut data: &[Data]) -> Self {
        let mut bytes = [0; BYTES];
        while let [Data(offset, count, value), rest @ ..] = data {
            let run = bytes.split_at_mut(*offset).1.split_at_mut(*count * value.len()).0;
            let mut filled = if *count == 0 { 0 } else { value.len() };
            run.split_at_mut(filled).0.copy_from_slice(value.split_at(filled).0);
            // Doubling keeps a long run within the compiler's patience.
            while filled < run.len() {
                let (done, left) = run.split_at_mut(filled);
                let more = if left.len() < filled { left.len() } else { filled };
                left.split_at_mut(more).0.copy_from_slice(done.split_at(more).0);
                filled += more;
            }
            data = rest;
        }
        Area(UnsafeCell::new(bytes), [])
    }

    /// The variable at a byte offset. An array there may run on to the end of the area.
    #[inline(always)]
    pub fn at<T: Element>(&'static self, offset: isize) -> Shared<'static, T> {
        // SAFETY: the bytes are initialised and static, and only `Shared` values ever reach them.
        unsafe { Shared::<u8>::over(self.0.get().cast(), BYTES) }.skip(offset).cast()
    }

    /// The same, in a `COMMON` block that another object may declare larger.
    #[inline(always)]
    pub fn linked_at<T: Element>(&'static self, offset: isize) -> Shared<'static, T> {
        // SAFETY: as in `at`. The linker gives the block the most bytes that any object asks for.
        unsafe { Shared::<u8>::foreign(self.0.get().cast()) }.skip(offset).cast()
    }
}

/// An [`Area`] of zeros that may not fit in memory. It is mapped when it is first needed.
pub struct Mapped {
    start: Cell<*mut u8>,
    bytes: usize,
    /// The size of all such areas, and the error if they do not fit.
    all: (usize, &'static str),
}

// SAFETY: a PE has one thread.
unsafe impl Sync for Mapped {}

impl Mapped {
    pub const fn new(bytes: usize, total: usize, complaint: &'static str) -> Self {
        Mapped { start: Cell::new(std::ptr::null_mut()), bytes, all: (total, complaint) }
    }

    /// As [`Area::at`].
    #[inline(always)]
    pub fn at<T: Element>(&'static self, offset: isize) -> Shared<'static, T> {
        if self.start.get().is_null() {
            self.start.set(crate::variables::map_static(
                current(),
                self.bytes,
                self.all.0,
                self.all.1.as_bytes(),
            ));
        }
        // SAFETY: the bytes are initialised and stay mapped, and only `Shared` values ever reach them.
        unsafe { Shared::<u8>::over(self.start.get(), self.bytes) }.skip(offset).cast()
    }
}

/// Declares an [`Area`] or a [`Saved`] array of zeros as a common symbol of the linker.
///
/// A `COMMON` block then merges with that of a Fortran or C object. And a large array costs nothing
/// until it is touched, whereas `rustc` builds an ordinary static's every byte in memory.
#[macro_export]
macro_rules! zeroed {
    ($visibility:vis static $name:ident: $type:ty = $symbol:literal) => {
        unsafe extern "C" {
            #[link_name = $symbol]
            $visibility safe static $name: $type;
        }
        // Large ones go beyond the 2 GB that the code and its other data must share on x86-64.
        #[cfg(target_arch = "x86_64")]
        ::std::arch::global_asm!(
            ".if {bytes} >> 26",
            concat!(".pushsection .lbss,\"awl\",@nobits\n.weak \"", $symbol, "\"\n.balign 64"),
            concat!("\"", $symbol, "\": .zero {bytes}\n.popsection"),
            ".else",
            concat!(".comm \"", $symbol, "\",{bytes},{alignment}"),
            ".endif",
            bytes = const size_of::<$type>(),
            // No more than gfortran gives a module's variable, whose definition the linker may take.
            alignment = const match size_of::<$type>() {
                32.. => 32,
                0 | 16.. => 16,
                small => 1 << small.trailing_zeros(),
            },
        );
        #[cfg(not(target_arch = "x86_64"))]
        ::std::arch::global_asm!(concat!(".comm \"", $symbol, "\",{},64"), const size_of::<$type>());
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_data_overlays_earlier() {
        static AREA: Area<24> = Area::new(&[Data(4, 5, &7_i32.to_ne_bytes()), Data(8, 1, &[0; 4])]);
        assert_eq!([0, 4, 8, 12, 20].map(|offset| AREA.at::<i32>(offset).get()), [0, 7, 0, 7, 7]);
    }

    #[test]
    fn a_saved_variable_keeps_its_value() {
        static CALLS: Saved<i32> = Saved::new(1);
        *CALLS.borrow() += 1;
        assert_eq!(*CALLS.borrow(), 2);
    }
}
