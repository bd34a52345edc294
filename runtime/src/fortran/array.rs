//! Fortran's arrays: column-major, with any bounds, over a slice or over shared storage.

use std::ops::{Deref, Index, IndexMut};

use super::shape::length;
use super::shared::outside;
use super::{Bounds, Element, Heap, Lent, Share, Shared, Slot, Subscripts, Text};
use crate::interface::codes::UNKNOWN;
use crate::program::current;
use crate::variables;

/// An array of rank `N` over the storage `S`, indexed as `a[i]` or `a[(i, j)]`.
///
/// Old code runs from one column into the next, so a subscript is not held to its own bounds. The
/// element must lie inside the storage. If `CHECKED`, one that does not is a run-time error. If not,
/// it is undefined behaviour, as in Fortran: choosing `false` is a promise that there is none.
#[derive(Clone, Copy)]
pub struct Array<S, const N: usize, const CHECKED: bool> {
    storage: S,
    bounds: [(isize, isize); N],
}

impl<S, const N: usize, const CHECKED: bool> Array<S, N, CHECKED> {
    #[inline(always)]
    pub fn new(storage: S, bounds: impl Bounds<N>) -> Self {
        Array { storage, bounds: bounds.each() }
    }

    /// An array whose storage is made to fit its number of elements.
    #[inline(always)]
    pub fn allocate(bounds: impl Bounds<N>, storage: impl FnOnce(i64) -> S) -> Self {
        let bounds = bounds.each();
        let count = bounds.iter().fold(1_i64, |count, &ends| count.saturating_mul(length(ends) as i64));
        Array { storage: storage(count), bounds }
    }

    /// Of an element that is about to be read or written.
    #[inline(always)]
    fn position(&self, subscripts: impl Subscripts<N>) -> isize {
        // SAFETY: it is promised by the choice of `CHECKED`.
        if CHECKED {
            subscripts.position(&self.bounds)
        } else {
            unsafe { subscripts.trusted_position(&self.bounds) }
        }
    }

    /// `LBOUND`, with dimensions counted from 1.
    #[inline(always)]
    pub fn lower(&self, dimension: usize) -> i64 {
        self.bounds[dimension - 1].0 as i64
    }

    /// `UBOUND`, with dimensions counted from 1.
    #[inline(always)]
    pub fn upper(&self, dimension: usize) -> i64 {
        self.bounds[dimension - 1].1 as i64
    }
}

/// An array that has no storage yet.
impl<S: Default, const N: usize, const CHECKED: bool> Default for Array<S, N, CHECKED> {
    fn default() -> Self {
        Array { storage: S::default(), bounds: [(1, 0); N] }
    }
}

impl<T: Element, const N: usize, const CHECKED: bool> Array<Vec<T>, N, CHECKED> {
    /// An automatic array. `what` names it if it does not fit in memory.
    #[inline]
    pub fn zeroed(bounds: impl Bounds<N>, what: &str) -> Self {
        Array::allocate(bounds, |count| {
            variables::require(current(), count, size_of::<T>(), what);
            vec![T::default(); count as usize]
        })
    }
}

/// Reading, and with `mut` writing, for storage that derefs to a slice.
macro_rules! over_slice {
    ([$($generics:tt)*] $storage:ty) => {
        impl<T: Element, const N: usize, const CHECKED: bool, $($generics)*> Array<$storage, N, CHECKED> {
            #[inline(always)]
            pub fn whole(&self) -> &[T] {
                &self.storage[..]
            }

            /// The elements from this one on, as an argument. There are none outside the array.
            #[inline(always)]
            pub fn at(&self, subscripts: impl Subscripts<N>) -> &[T] {
                let whole = self.whole();
                &whole[whole.len().min(subscripts.position(&self.bounds) as usize)..]
            }
        }

        impl<T: Element, I: Subscripts<N>, const N: usize, const CHECKED: bool, $($generics)*> Index<I>
            for Array<$storage, N, CHECKED>
        {
            type Output = T;

            #[inline(always)]
            fn index(&self, subscripts: I) -> &T {
                let (whole, position) = (self.whole(), self.position(subscripts) as usize);
                if CHECKED && position >= whole.len() {
                    outside();
                }
                // SAFETY: it is checked, or promised by the choice of `CHECKED`.
                unsafe { &*whole.as_ptr().add(position) }
            }
        }
    };
    (mut [$($generics:tt)*] $storage:ty) => {
        over_slice!([$($generics)*] $storage);

        impl<T: Element, const N: usize, const CHECKED: bool, $($generics)*> Array<$storage, N, CHECKED> {
            #[inline(always)]
            pub fn whole_mut(&mut self) -> &mut [T] {
                &mut self.storage[..]
            }

            /// The elements from this one on, as an argument. There are none outside the array.
            #[inline(always)]
            pub fn at_mut(&mut self, subscripts: impl Subscripts<N>) -> &mut [T] {
                let start = self.whole().len().min(subscripts.position(&self.bounds) as usize);
                &mut self.whole_mut()[start..]
            }

            /// The position of an element, as an argument from which the callee may reach back.
            #[inline(always)]
            pub fn share_at(&mut self, subscripts: impl Subscripts<N>) -> Shared<'_, T> {
                let position = subscripts.position(&self.bounds);
                self.whole_mut().share().skip(position)
            }
        }

        impl<T: Element, I: Subscripts<N>, const N: usize, const CHECKED: bool, $($generics)*> IndexMut<I>
            for Array<$storage, N, CHECKED>
        {
            #[inline(always)]
            fn index_mut(&mut self, subscripts: I) -> &mut T {
                let position = self.position(subscripts) as usize;
                let whole = self.whole_mut();
                if CHECKED && position >= whole.len() {
                    outside();
                }
                // SAFETY: it is checked, or promised by the choice of `CHECKED`.
                unsafe { &mut *whole.as_mut_ptr().add(position) }
            }
        }
    };
}

over_slice!([] & [T]);
over_slice!(mut [] &mut [T]);
over_slice!(mut [] Vec<T>);
over_slice!(mut [const COUNT: usize] [T; COUNT]);
over_slice!(mut [const COUNT: usize] Lent<[T; COUNT]>);

impl<'a, T: Element, const N: usize, const CHECKED: bool> Array<Shared<'a, T>, N, CHECKED> {
    /// An automatic array that is shared. `what` names it if it does not fit in memory.
    #[inline]
    pub fn on(heap: &'a Heap, bounds: impl Bounds<N>, what: &str) -> Self {
        Array::allocate(bounds, |count| heap.allocate(count, what))
    }

    #[inline(always)]
    pub fn whole(&self) -> Shared<'a, T> {
        self.storage
    }

    /// Borrows its elements, as far as the storage goes or up to the next of `starts`.
    ///
    /// # Safety
    /// While the borrow lasts, nothing else may touch those elements.
    #[inline(always)]
    pub unsafe fn alone(&self, starts: &[*mut u8]) -> &'a mut [Slot<T>] {
        let start = self.storage.pointer();
        let gaps = starts.iter().filter(|&&other| other > start).map(|other| other.addr() - start.addr());
        let bytes = gaps.fold(self.storage.room(), usize::min);
        // SAFETY: they lie in the storage and need no alignment, and the caller answers for the rest.
        unsafe { std::slice::from_raw_parts_mut(start.cast(), bytes / size_of::<T>()) }
    }

    /// The same array, reached through what [`alone`](Self::alone) has borrowed.
    #[inline(always)]
    pub fn over<'b>(&self, elements: &'b mut [Slot<T>]) -> Array<Shared<'b, T>, N, CHECKED> {
        // SAFETY: the result holds the only borrow of them.
        let storage = unsafe { Shared::over(elements.as_mut_ptr().cast(), size_of_val(elements)) };
        Array { storage, bounds: self.bounds }
    }

    /// What the runtime knows it by: the size of an element, then each lower bound and extent.
    #[inline]
    pub fn shape(&self) -> Shape<N> {
        let extent = |ends: (isize, isize)| if ends.1 == isize::MAX { UNKNOWN } else { length(ends) as i64 };
        Shape { element: size_of::<T>() as i64, dims: self.bounds.map(|ends| [ends.0 as i64, extent(ends)]) }
    }

    /// The position of an element, as an argument.
    #[inline(always)]
    pub fn at(&self, subscripts: impl Subscripts<N>) -> Shared<'a, T> {
        self.storage.skip(subscripts.position(&self.bounds))
    }
}

impl<T: Element, I: Subscripts<N>, const N: usize, const CHECKED: bool> Index<I>
    for Array<Shared<'_, T>, N, CHECKED>
{
    type Output = Slot<T>;

    #[inline(always)]
    fn index(&self, subscripts: I) -> &Slot<T> {
        let position = self.position(subscripts);
        if CHECKED {
            self.storage.slot(position)
        } else {
            // SAFETY: it is promised by the choice of `CHECKED`.
            unsafe { self.storage.slot_unchecked(position) }
        }
    }
}

/// For the structs in it.
impl<T: Element, I: Subscripts<N>, const N: usize, const CHECKED: bool> IndexMut<I>
    for Array<Shared<'_, T>, N, CHECKED>
{
    #[inline(always)]
    fn index_mut(&mut self, subscripts: I) -> &mut Slot<T> {
        // SAFETY: emitted code keeps no such reference past one step of a statement.
        unsafe { &mut *Slot::address(Index::index(&*self, subscripts)).cast() }
    }
}

/// Reads as a list of numbers.
#[repr(C)]
pub struct Shape<const N: usize> {
    element: i64,
    dims: [[i64; 2]; N],
}

impl<const N: usize> Deref for Shape<N> {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        // SAFETY: the fields are that many integers, with nothing between them.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).cast(), 1 + 2 * N) }
    }
}

/// A character array, whose storage is its first element.
impl<'a, const N: usize, const CHECKED: bool> Array<Text<'a>, N, CHECKED> {
    #[inline(always)]
    pub fn whole(&self) -> Text<'a> {
        self.storage
    }

    #[inline(always)]
    pub fn at(&self, subscripts: impl Subscripts<N>) -> Text<'a> {
        self.storage.skip(subscripts.position(&self.bounds))
    }
}

#[cfg(test)]
mod tests {
    use crate::fortran::Share;

    type Array<S, const N: usize> = super::Array<S, N, true>;

    #[test]
    fn columns_come_first_and_bounds_may_start_anywhere() {
        let a = Array::new([1, 2, 3, 4, 5, 6], (0..=2, -1_i64..));
        assert_eq!([a[(0, -1)], a[(2, -1)], a[(1_i8, 0_i64)]], [1, 3, 5]);
        assert_eq!(a.at((2, 0)), [6]);
        assert_eq!(a.at((0, 7)), []);
    }

    #[test]
    fn shared_arrays_overlap() {
        let mut storage = [0.0; 4];
        let a = Array::new(storage.share(), 1..=4);
        let b = Array::new(a.at(2), 1..);
        b[1].set(2.5);
        assert_eq!(a[2].get(), 2.5);
    }

    #[test]
    #[should_panic(expected = "outside its storage")]
    fn an_element_past_the_storage_is_refused() {
        Array::new([0; 3], 1..)[4] = 1;
    }
}
