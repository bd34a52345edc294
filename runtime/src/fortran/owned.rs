//! Allocatables, which own their storage as a `Box` does, and what else is done with the values that hold them.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::dope::{Dope, OWNING, OWNS, forwarded};
use super::{Bounds, Choice, Element, Integer, Shared, Subscripts, Text};

pub type Allocatable<T, const RANK: usize> = Owned<T, RANK, 1, OWNS, 0>;
pub type AllocatableScalar<T> = Owned<T, 0, 0, OWNS, 0>;
/// `CHARACTER(:), ALLOCATABLE`.
pub type DeferredText = Owned<u8, 0, 0, OWNS, 1>;
pub type DeferredTexts<const RANK: usize> = Owned<u8, RANK, 1, OWNING, 1>;
pub type AllocatableClass<T> = Owned<T, 0, 0, OWNS, 2>;
pub type AllocatableClassArray<T, const RANK: usize> = Owned<T, RANK, 1, OWNING, 2>;

/// A [`Dope`] whose storage is freed when it is dropped, and copied when it is cloned. So is all that its elements
/// own. Neither calls a final procedure.
#[repr(transparent)]
pub struct Owned<T: Element, const RANK: usize, const ARRAY: usize, const KIND: u8, const MORE: usize>(
    Dope<T, RANK, ARRAY, KIND, MORE>,
);

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Owned<T, R, A, K, M> {
    /// One with no storage.
    pub const fn new() -> Self {
        Owned(Dope::new())
    }

    forwarded!();

    /// Its elements, for a pointer or a dummy to lead to.
    #[inline(always)]
    pub fn all(&self) -> Dope<T, R, A, K, M> {
        self.0
    }

    /// Gives up its storage, as in `MOVE_ALLOC`.
    #[inline]
    pub fn take(&mut self) -> Self {
        let taken = Owned(self.0);
        self.nullify();
        taken
    }

    /// Fortran's assignment, which keeps storage and bounds that fit the value, since a pointer may lead there.
    pub fn assign(&mut self, mut value: Self) {
        if self.0.absorb(&value.0) {
            value.release();
        } else {
            *self = value;
        }
    }
}

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Drop for Owned<T, R, A, K, M> {
    #[inline]
    fn drop(&mut self) {
        self.free_elements();
        self.release();
    }
}

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Clone for Owned<T, R, A, K, M> {
    fn clone(&self) -> Self {
        let mut copy = self.0;
        copy.duplicate();
        Owned(copy)
    }
}

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Default
    for Owned<T, R, A, K, M>
{
    fn default() -> Self {
        Self::new()
    }
}

// SAFETY: it is a dope.
unsafe impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Element
    for Owned<T, R, A, K, M>
{
}

impl<T: Element, S: Choice<R>, const R: usize, const K: u8, const M: usize> Index<S>
    for Owned<T, R, 1, K, M>
{
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, subscripts: S) -> &T {
        &self.0[subscripts]
    }
}

impl<T: Element, S: Choice<R>, const R: usize, const K: u8, const M: usize> IndexMut<S>
    for Owned<T, R, 1, K, M>
{
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, subscripts: S) -> &mut T {
        &mut self.0[subscripts]
    }
}

impl<T: Element, const K: u8, const M: usize> Deref for Owned<T, 0, 0, K, M> {
    type Target = T;

    #[inline(always)]
    #[track_caller]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Element, const K: u8, const M: usize> DerefMut for Owned<T, 0, 0, K, M> {
    #[inline(always)]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// For an allocatable, or a struct that has some.
///
/// Where a statement is no plain clone or move, it works on aliases. It is the program's promise that of all the
/// aliases of some storage, only one is freed.
pub trait Owner: Element {
    /// Leaves its allocatables with no storage.
    #[inline]
    fn free(&mut self) {
        // SAFETY: an allocatable that has been dropped is one with no storage, and no other element is dropped.
        unsafe { std::ptr::drop_in_place(self) }
    }

    /// Gives up its value.
    #[inline]
    fn take(&mut self) -> Self {
        std::mem::take(self)
    }

    /// A copy of its bits, which leads to the same storage.
    #[inline]
    fn alias(&self) -> ManuallyDrop<Self> {
        // SAFETY: the copy is not dropped.
        ManuallyDrop::new(unsafe { std::ptr::read(self) })
    }

    /// Assigns, and frees nothing.
    #[inline]
    fn overwrite(&mut self, alias: ManuallyDrop<Self>) {
        std::mem::forget(std::mem::replace(self, ManuallyDrop::into_inner(alias)));
    }

    /// Gives an alias storage of its own.
    #[inline]
    fn deepen(&mut self) {
        self.overwrite(ManuallyDrop::new(self.clone()));
    }
}

impl<T: Element> Owner for T {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fortran::{Nth, Section};

    #[test]
    fn a_section_counts_from_one_where_its_target_has_other_bounds() {
        let mut matrix = Allocatable::<f64, 2>::new();
        matrix.allocate((0..=2, -1..=1), "matrix");
        matrix[(2, 0)] = 5.0;
        let mut all = Section::<f64, 2>::new();
        all.point_at(matrix.all());
        assert_eq!((all[(3, 2)], all.size(2), all.word(1)), (5.0, 3, matrix.word(1)));
        let mut row = Section::<f64, 1>::new();
        row.point(matrix.address_of((2, 1)), 8, -3, 1..=3);
        assert_eq!(matrix[Nth((3, 2))], 5.0);
        assert_eq!([row[1], row[2], row[3]], [0.0, 5.0, 0.0]);
    }

    #[test]
    #[should_panic(expected = "outside its storage")]
    fn an_element_past_an_allocatable_is_refused() {
        let mut list = Allocatable::<i32, 1>::new();
        list.allocate(1..=3, "list");
        list[4] = 1;
    }

    #[test]
    fn a_clone_is_deep_and_an_assignment_keeps_storage_that_fits() {
        let mut rows = Allocatable::<AllocatableScalar<i32>, 1>::new();
        rows.allocate(0..=1, "rows");
        rows[1].allocate((), "row");
        *rows[1] = 7;
        let mut other = Allocatable::new();
        other.allocate(5..=6, "other");
        let base = other.base();
        other.assign(rows.clone());
        *rows[1] = 8;
        assert_eq!((other.base(), other[5].is_allocated(), *other[6]), (base, false, 7));
    }
}
