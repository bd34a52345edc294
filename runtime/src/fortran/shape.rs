//! Bounds and subscripts, written as `(1..=n, 0..)` and `(i, j)`.

use std::ops::{RangeFrom, RangeInclusive};

use super::Integer;

/// The bounds of one dimension. An open range is Fortran's `*`.
pub trait Extent {
    fn ends(self) -> (isize, isize);
}

impl<T: Integer> Extent for RangeInclusive<T> {
    #[inline(always)]
    fn ends(self) -> (isize, isize) {
        (self.start().index(), self.end().index())
    }
}

impl<T: Integer> Extent for RangeFrom<T> {
    #[inline(always)]
    fn ends(self) -> (isize, isize) {
        (self.start.index(), isize::MAX)
    }
}

/// One [`Extent`], or a tuple of `N`.
pub trait Bounds<const N: usize> {
    fn each(self) -> [(isize, isize); N];
}

impl<E: Extent> Bounds<1> for E {
    #[inline(always)]
    fn each(self) -> [(isize, isize); 1] {
        [self.ends()]
    }
}

impl Bounds<0> for () {
    fn each(self) -> [(isize, isize); 0] {
        []
    }
}

/// One integer, or a tuple of `N`, of any kinds.
pub trait Subscripts<const N: usize> {
    fn each(self) -> [isize; N];

    /// The element's position in column-major order.
    fn position(self, bounds: &[(isize, isize); N]) -> isize;

    /// The same, in a form whose steps through a loop LLVM can follow.
    ///
    /// # Safety
    /// Working it out must not overflow, as it cannot for subscripts within their bounds.
    unsafe fn trusted_position(self, bounds: &[(isize, isize); N]) -> isize;
}

impl Subscripts<0> for () {
    fn each(self) -> [isize; 0] {
        []
    }

    fn position(self, _: &[(isize, isize); 0]) -> isize {
        0
    }

    unsafe fn trusted_position(self, _: &[(isize, isize); 0]) -> isize {
        0
    }
}

impl<I: Integer> Subscripts<1> for I {
    #[inline(always)]
    fn each(self) -> [isize; 1] {
        [self.index()]
    }

    #[inline(always)]
    fn position(self, bounds: &[(isize, isize); 1]) -> isize {
        self.index().wrapping_sub(bounds[0].0)
    }

    #[inline(always)]
    unsafe fn trusted_position(self, bounds: &[(isize, isize); 1]) -> isize {
        // SAFETY: the caller's promise.
        unsafe { self.index().unchecked_sub(bounds[0].0) }
    }
}

/// One subscript or all of them, counted from 1 whatever the lower bounds.
pub struct Nth<S>(pub S);

/// What picks an element of an allocatable, a pointer or an assumed-shape dummy.
pub trait Choice<const N: usize> {
    /// Each subscript, and whether it counts from 1.
    fn chosen(self) -> [(isize, bool); N];
}

impl Choice<0> for () {
    #[inline(always)]
    fn chosen(self) -> [(isize, bool); 0] {
        []
    }
}

impl<I: Integer> Choice<1> for I {
    #[inline(always)]
    fn chosen(self) -> [(isize, bool); 1] {
        [(self.index(), false)]
    }
}

impl<S: Subscripts<N>, const N: usize> Choice<N> for Nth<S> {
    #[inline(always)]
    fn chosen(self) -> [(isize, bool); N] {
        self.0.each().map(|subscript| (subscript, true))
    }
}

/// The number of subscript values in a dimension.
#[inline(always)]
pub(super) fn length((lower, upper): (isize, isize)) -> isize {
    upper.wrapping_sub(lower).wrapping_add(1).max(0)
}

macro_rules! ranks {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:tt $($later:tt)*) => {
        ranks!(@one $next; $($done)* $next);
        ranks!([$($done)* $next] $($later)*);
    };
    (@one ($_name:ident $last:tt); $(($name:ident $dim:tt))*) => {
        impl<$($name: Extent),*> Bounds<{ $last + 1 }> for ($($name),*) {
            #[inline(always)]
            fn each(self) -> [(isize, isize); $last + 1] {
                [$(self.$dim.ends()),*]
            }
        }

        impl<$($name: Choice<1>),*> Choice<{ $last + 1 }> for ($($name),*) {
            #[inline(always)]
            fn chosen(self) -> [(isize, bool); $last + 1] {
                [$(self.$dim.chosen()[0]),*]
            }
        }

        impl<$($name: Integer),*> Subscripts<{ $last + 1 }> for ($($name),*) {
            #[inline(always)]
            fn each(self) -> [isize; $last + 1] {
                [$(self.$dim.index()),*]
            }

            #[inline(always)]
            fn position(self, bounds: &[(isize, isize); $last + 1]) -> isize {
                let (position, stride) = (0_isize, 1_isize);
                $(
                    let step = self.$dim.index().wrapping_sub(bounds[$dim].0).wrapping_mul(stride);
                    let (position, stride) = (position.wrapping_add(step), stride.wrapping_mul(length(bounds[$dim])));
                )*
                (position, stride).0
            }

            #[inline(always)]
            unsafe fn trusted_position(self, bounds: &[(isize, isize); $last + 1]) -> isize {
                let (position, stride) = (0_isize, 1_isize);
                $(
                    // SAFETY: the caller's promise.
                    let position = unsafe {
                        position.unchecked_add(self.$dim.index().unchecked_sub(bounds[$dim].0).unchecked_mul(stride))
                    };
                    let stride = stride.wrapping_mul(length(bounds[$dim]));
                )*
                (position, stride).0
            }
        }
    };
}

ranks!([(A 0)] (B 1) (C 2) (D 3) (E 4) (F 5) (G 6) (H 7) (I 8) (J 9) (K 10) (L 11) (M 12) (N 13) (O 14));
