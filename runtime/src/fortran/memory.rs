//! Storage that the program reaches by its address: what is allocated, pointed to or passed with a descriptor.

use std::marker::PhantomData;
use std::ops::Index;

use super::{Element, Integer, Shared, Slot, Text};

/// All of memory, as an array of `T` whose subscript is an address.
#[derive(Clone, Copy)]
pub struct Memory<T>(PhantomData<T>);

impl<T> Memory<T> {
    /// # Safety
    /// As for [`Shared::foreign`], of each address that it is given.
    #[inline(always)]
    pub unsafe fn new() -> Self {
        Memory(PhantomData)
    }
}

impl<T: Element> Memory<T> {
    /// The position of an element, as an argument.
    #[inline(always)]
    pub fn at(&self, address: impl Integer) -> Shared<'static, T> {
        // SAFETY: it was promised to `new`.
        unsafe { Shared::at_address(address.wide()) }.cast()
    }
}

impl Memory<Text<'_>> {
    /// The character at an address, which a substring may run on from.
    #[inline(always)]
    pub fn at(self, address: impl Integer) -> Text<'static> {
        // SAFETY: it was promised to `new`.
        Text::new(unsafe { Shared::at_address(address.wide()) }, 1)
    }
}

impl<T: Element, I: Integer> Index<I> for Memory<T> {
    type Output = Slot<T>;

    #[inline(always)]
    fn index(&self, address: I) -> &Slot<T> {
        // SAFETY: it was promised to `new`.
        unsafe { self.at(address).slot_unchecked(0) }
    }
}
