//! Character variables.

use super::shared::outside;
use super::{Component, Element, Integer, Share, Shared};

/// A character variable, array element or substring. Texts may overlap.
#[derive(Clone, Copy, Default)]
pub struct Text<'a> {
    start: Shared<'a, u8>,
    len: isize,
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub fn new(start: Shared<'a, u8>, len: impl Integer) -> Self {
        Text { start, len: len.index().max(0) }
    }

    #[inline(always)]
    pub fn of(bytes: &'a mut [u8]) -> Self {
        let len = bytes.len() as i64;
        Text::new(bytes.share(), len)
    }

    /// A number or Hollerith constant passed where characters are expected: the rest of its storage.
    #[inline]
    pub fn over(start: Shared<'a, impl Element>) -> Self {
        Text::new(start.cast(), start.room() as i64)
    }

    /// `LEN`.
    #[inline(always)]
    pub fn length(self) -> i64 {
        self.len as i64
    }

    /// The same start with the length that a dummy argument declares.
    #[inline(always)]
    pub fn with_length(self, len: impl Integer) -> Self {
        Text::new(self.start, len)
    }

    /// The substring `(first:last)`.
    #[inline(always)]
    pub fn part(self, first: impl Integer, last: impl Integer) -> Self {
        let skipped = first.index().wrapping_sub(1);
        Text::new(self.start.skip(skipped), last.index().wrapping_sub(skipped) as i64)
    }

    #[inline(always)]
    pub fn start(self) -> Shared<'a, u8> {
        self.start
    }

    /// The text of this length that is `count` lengths further on.
    #[inline(always)]
    pub(super) fn skip(self, count: isize) -> Self {
        Text { start: self.start.skip(count.wrapping_mul(self.len)), ..self }
    }
}

impl<'a, R: Element> Shared<'a, R> {
    /// A string in the record that is here.
    #[inline(always)]
    pub fn string(self, component: Component<R, i8>) -> Text<'a> {
        let length = component.length;
        Text::new(self.part(component).cast(), length)
    }
}

/// A string of constant length, as the element of an allocatable or a pointer.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Chars<const LENGTH: usize>(pub [u8; LENGTH]);

impl<const N: usize> Default for Chars<N> {
    fn default() -> Self {
        Chars([b' '; N])
    }
}

// SAFETY: it is made of bytes.
unsafe impl<const N: usize> Element for Chars<N> {
    const CLASS: i64 = u8::CLASS;
}

/// A character constant as an argument, copied so that the callee may write to it.
#[macro_export]
macro_rules! chars {
    ($bytes:literal) => {
        $crate::fortran::Text::of(&mut { *$bytes })
    };
}

/// What the runtime can read as characters.
pub trait Characters {
    /// The address and the length.
    fn extent(&self) -> (*mut u8, i64);
}

impl Characters for Text<'_> {
    #[inline(always)]
    #[track_caller]
    fn extent(&self) -> (*mut u8, i64) {
        if self.len as usize > self.start.room() {
            outside();
        }
        if self.len == 0 { (std::ptr::dangling_mut(), 0) } else { (self.start.pointer(), self.length()) }
    }
}

impl Characters for &str {
    #[inline(always)]
    fn extent(&self) -> (*mut u8, i64) {
        (self.as_ptr().cast_mut(), self.len() as i64)
    }
}

impl<const N: usize> Characters for &[u8; N] {
    #[inline(always)]
    fn extent(&self) -> (*mut u8, i64) {
        (self.as_ptr().cast_mut(), N as i64)
    }
}
