//! Allocatables, pointers and assumed-shape dummies. Each is laid out as gfortran's descriptor, so that code from
//! gfortran may take it.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::shape::length;
use super::shared::outside;
use super::{Bounds, Element, Integer, Shared, Subscripts, Text};
use crate::intrinsics::allocation;
use crate::program::current;

/// Its elements lie one after another.
const PACKED: u8 = 1;
/// Its subscripts start at 1, whatever bounds it holds.
const FROM_ONE: u8 = 2;
/// It has all of its storage to itself, so an element outside that is a run-time error.
const OWNS: u8 = PACKED | 4;

pub type Allocatable<T, const RANK: usize> = Dope<T, RANK, 1, OWNS>;
pub type AllocatableScalar<T> = Dope<T, 0, 0, OWNS>;
pub type Pointer<T, const RANK: usize> = Dope<T, RANK, 1, 0>;
pub type ContiguousPointer<T, const RANK: usize> = Dope<T, RANK, 1, PACKED>;
pub type ScalarPointer<T> = Dope<T, 0, 0, PACKED>;
/// An assumed-shape dummy.
pub type Section<T, const RANK: usize> = Dope<T, RANK, 1, FROM_ONE>;
pub type ContiguousSection<T, const RANK: usize> = Dope<T, RANK, 1, { PACKED | FROM_ONE }>;

/// `CHARACTER(:)`.
pub type DeferredText = Dope<u8, 0, 0, PACKED, 1>;
pub type DeferredTexts<const RANK: usize> = Dope<u8, RANK, 1, 0, 1>;
pub type Class<T> = Dope<T, 0, 0, PACKED, 2>;
pub type ClassArray<T, const RANK: usize> = Dope<T, RANK, 1, 0, 2>;

/// Subscripts that count from 1, whatever the lower bounds.
pub struct Nth<S>(pub S);

/// What picks an element.
pub trait Choice<const RANK: usize> {
    /// The subscripts, and whether they count from 1.
    fn chosen(self) -> ([isize; RANK], bool);
}

impl<S: Subscripts<R>, const R: usize> Choice<R> for S {
    #[inline(always)]
    fn chosen(self) -> ([isize; R], bool) {
        (self.each(), false)
    }
}

impl<S: Subscripts<R>, const R: usize> Choice<R> for Nth<S> {
    #[inline(always)]
    fn chosen(self) -> ([isize; R], bool) {
        (self.0.each(), true)
    }
}

/// Says where some elements lie. It is indexed as `a[i]` or `a[(i, j)]`, and a scalar is dereferenced. `ARRAY` is 1 if
/// it has dimensions, and else 0. `MORE` words follow the descriptor: the size of an element, and the table of its type.
///
/// As in Fortran, it is the program's promise that a pointer's target is still there.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dope<T, const RANK: usize, const ARRAY: usize, const KIND: u8, const MORE: usize = 0> {
    base: i64,
    header: [Header; ARRAY],
    dimensions: [Dimension; RANK],
    more: [i64; MORE],
    element: PhantomData<T>,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Header {
    offset: i64,
    element_bytes: i64,
    class: i64,
    span: i64,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Dimension {
    stride: i64,
    lower: i64,
    upper: i64,
}

// SAFETY: it is made of 64-bit integers.
unsafe impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Element
    for Dope<T, R, A, K, M>
{
}

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Default
    for Dope<T, R, A, K, M>
{
    fn default() -> Self {
        Self::new()
    }
}

/// Dimensions count from 1.
impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Dope<T, R, A, K, M> {
    const CLASS: i64 = T::CLASS << 40 | (R as i64) << 32;
    const BYTES: i64 = size_of::<T>() as i64;

    /// One with no storage.
    pub const fn new() -> Self {
        Dope {
            base: 0,
            header: [Header { offset: 0, element_bytes: 0, class: 0, span: 0 }; A],
            dimensions: [Dimension { stride: 0, lower: 0, upper: 0 }; R],
            more: [0; M],
            element: PhantomData,
        }
    }

    pub fn is_allocated(&self) -> bool {
        self.base != 0
    }

    pub fn is_associated(&self) -> bool {
        self.base != 0
    }

    /// That of its first element.
    pub fn base(&self) -> i64 {
        self.base
    }

    pub fn lower(&self, dimension: usize) -> i64 {
        self.dimensions[dimension - 1].lower
    }

    pub fn upper(&self, dimension: usize) -> i64 {
        self.dimensions[dimension - 1].upper
    }

    pub fn size(&self, dimension: usize) -> i64 {
        length((self.lower(dimension).index(), self.upper(dimension).index())) as i64
    }

    /// In spans.
    pub fn stride(&self, dimension: usize) -> i64 {
        self.dimensions[dimension - 1].stride
    }

    /// The element's size, or for one component of each element of an array, the size of those.
    pub fn span(&self) -> i64 {
        self.header[0].span
    }

    /// Of an element whose size varies, in bytes.
    pub fn length(&self) -> i64 {
        self.more[0]
    }

    /// The address of the table of its dynamic type.
    pub fn table(&self) -> i64 {
        self.more[1]
    }

    fn words(&mut self) -> &mut [i64] {
        // SAFETY: that is what it is made of.
        unsafe { std::slice::from_raw_parts_mut(std::ptr::from_mut(self).cast(), size_of::<Self>() / 8) }
    }

    /// A word of the descriptor, counted from 0.
    pub fn word(&self, number: impl Integer) -> i64 {
        { *self }.words()[number.index() as usize]
    }

    /// A packed one need not hold its span or its first stride.
    #[inline(always)]
    fn steps(&self) -> (i64, [i64; R]) {
        let stride = |dim: usize| if K & PACKED != 0 && dim == 0 { 1 } else { self.dimensions[dim].stride };
        (if K & PACKED != 0 { Self::BYTES } else { self.span() }, std::array::from_fn(stride))
    }

    /// The spans from the first element to another.
    #[inline(always)]
    fn position(&self, subscripts: impl Choice<R>) -> i64 {
        let ((subscripts, is_nth), strides, mut position) = (subscripts.chosen(), self.steps().1, 0_i64);
        for (dim, dimension) in self.dimensions.iter().enumerate() {
            let first = if is_nth || K & FROM_ONE != 0 { 1 } else { dimension.lower };
            let steps = (subscripts[dim] as i64).wrapping_sub(first);
            position = position.wrapping_add(steps.wrapping_mul(strides[dim]));
        }
        position
    }

    #[inline(always)]
    fn address_at(&self, position: i64) -> i64 {
        self.base.wrapping_add(position.wrapping_mul(self.steps().0))
    }

    #[inline(always)]
    pub fn address_of(&self, subscripts: impl Choice<R>) -> i64 {
        self.address_at(self.position(subscripts))
    }

    /// The position of an element, as an argument.
    #[inline(always)]
    pub fn at(&self, subscripts: impl Choice<R>) -> Shared<'static, T> {
        // SAFETY: it is the program's promise.
        unsafe { Shared::at_address(self.address_of(subscripts)) }.cast()
    }

    /// One that is about to be read or written.
    #[inline(always)]
    #[track_caller]
    fn element(&self, subscripts: impl Choice<R>) -> *mut T {
        let position = self.position(subscripts);
        let count = self.steps().1.last().map_or(1, |stride| stride.wrapping_mul(self.size(R)));
        if K == OWNS && (self.base == 0 || position as u64 >= count as u64) {
            outside();
        }
        std::ptr::with_exposed_provenance_mut(self.address_at(position) as usize)
    }

    fn make_storage(
        &mut self,
        element_bytes: i64,
        bounds: [(isize, isize); R],
        has_stat: bool,
        what: &str,
    ) -> i32 {
        let bounds = bounds.map(|(lower, upper)| [lower as i64, upper as i64]);
        let (dope, ty) = (std::ptr::from_mut(self).cast(), [element_bytes, Self::CLASS]);
        let asker = allocation::Asker::Statement { has_stat };
        // SAFETY: it is a descriptor of that rank.
        unsafe { allocation::allocate(current(), dope, ty, bounds.as_flattened(), asker, what.as_bytes()) }
    }

    fn free_storage(&mut self, has_stat: bool, what: &str) -> i32 {
        // SAFETY: it is the program's promise that the storage was allocated, and is not used again.
        unsafe {
            allocation::deallocate(current(), std::ptr::from_mut(self).cast(), has_stat, what.as_bytes())
        }
    }

    fn describe(&mut self, base: i64, span: i64, dimensions: [Dimension; R]) {
        let offset =
            dimensions.iter().fold(0_i64, |sum, each| sum.wrapping_sub(each.lower.wrapping_mul(each.stride)));
        let header = [Header { offset, element_bytes: Self::BYTES, class: Self::CLASS, span }; A];
        *self = Dope { base, header, dimensions, ..*self };
    }
}

/// Defines the methods that change a dope, for one in shared storage too.
macro_rules! changes {
    ($(
        $(#[$doc:meta])*
        fn $name:ident $([$($generic:tt)*])? ($this:ident $(, $param:ident: $ty:ty)*) $(-> $result:ty)? $body:block
    )*) => {
        impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Dope<T, R, A, K, M> {$(
            $(#[$doc])*
            #[inline]
            pub fn $name $(<$($generic)*>)? (&mut $this $(, $param: $ty)*) $(-> $result)? $body
        )*}

        impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Shared<'_, Dope<T, R, A, K, M>> {$(
            #[inline]
            pub fn $name $(<$($generic)*>)? (self $(, $param: $ty)*) $(-> $result)? {
                self.change(|dope| dope.$name($($param),*))
            }
        )*}
    };
}

changes! {
    /// Gives it zeroed storage. A failure ends the program, with a message that starts with `what`.
    fn allocate(self, bounds: impl Bounds<R>, what: &str) {
        self.make_storage(Self::BYTES, bounds.each(), false, what);
    }

    /// Gives the value of `STAT`.
    fn try_allocate(self, bounds: impl Bounds<R>) -> i32 {
        self.make_storage(Self::BYTES, bounds.each(), true, "")
    }

    /// The same, for a scalar whose size varies.
    fn allocate_bytes(self, bytes: impl Integer, what: &str) {
        self.make_storage(bytes.wide(), [(1, 0); R], false, what);
    }

    fn deallocate(self, what: &str) {
        self.free_storage(false, what);
    }

    fn try_deallocate(self) -> i32 {
        self.free_storage(true, "")
    }

    /// Frees its storage, if it has any.
    fn release(self) {
        self.free_storage(true, "");
    }

    /// Leaves it with no storage, and frees none.
    fn nullify(self) {
        self.base = 0;
    }

    fn set_base(self, address: impl Integer) {
        self.base = address.wide();
    }

    fn set_length(self, bytes: impl Integer) {
        self.more[0] = bytes.wide();
    }

    fn set_table(self, address: impl Integer) {
        self.more[1] = address.wide();
    }

    fn set_word(self, number: impl Integer, value: impl Integer) {
        self.words()[number.index() as usize] = value.wide();
    }

    /// Makes it describe the elements from an address on.
    fn point(self, base: impl Integer, span: impl Integer, strides: impl Subscripts<R>, bounds: impl Bounds<R>) {
        let (strides, bounds) = (strides.each(), bounds.each());
        let dimension = |dim: usize| Dimension {
            stride: strides[dim] as i64,
            lower: bounds[dim].0 as i64,
            upper: bounds[dim].1 as i64,
        };
        self.describe(base.wide(), span.wide(), std::array::from_fn(dimension));
    }

    /// Makes it describe the elements that another does.
    fn point_at[const OTHER: u8, const MORE: usize](self, target: Dope<T, R, A, OTHER, MORE>) {
        let (span, strides) = target.steps();
        let dimension = |dim: usize| Dimension { stride: strides[dim], ..target.dimensions[dim] };
        self.describe(target.base, span, std::array::from_fn(dimension));
    }
}

impl<T: Element, S: Choice<R>, const R: usize, const K: u8, const M: usize> Index<S> for Dope<T, R, 1, K, M> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, subscripts: S) -> &T {
        // SAFETY: it is checked, or else the program's promise. Emitted code keeps no such reference.
        unsafe { &*self.element(subscripts) }
    }
}

impl<T: Element, S: Choice<R>, const R: usize, const K: u8, const M: usize> IndexMut<S>
    for Dope<T, R, 1, K, M>
{
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, subscripts: S) -> &mut T {
        // SAFETY: as for `index`.
        unsafe { &mut *self.element(subscripts) }
    }
}

impl<T: Element, const K: u8, const M: usize> Deref for Dope<T, 0, 0, K, M> {
    type Target = T;

    #[inline(always)]
    #[track_caller]
    fn deref(&self) -> &T {
        // SAFETY: as for `index`.
        unsafe { &*self.element(()) }
    }
}

impl<T: Element, const K: u8, const M: usize> DerefMut for Dope<T, 0, 0, K, M> {
    #[inline(always)]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `index`.
        unsafe { &mut *self.element(()) }
    }
}

impl DeferredText {
    pub fn text(&self) -> Text<'static> {
        Text::new(self.at(()), self.length())
    }
}

/// A local allocatable, whose storage goes with it.
pub struct Owned<T: Element, const R: usize, const A: usize, const K: u8, const M: usize>(
    Dope<T, R, A, K, M>,
);

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Owned<T, R, A, K, M> {
    pub fn new(allocatable: Dope<T, R, A, K, M>) -> Self {
        Owned(allocatable)
    }
}

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Drop for Owned<T, R, A, K, M> {
    fn drop(&mut self) {
        self.0.release();
    }
}

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Deref for Owned<T, R, A, K, M> {
    type Target = Dope<T, R, A, K, M>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> DerefMut
    for Owned<T, R, A, K, M>
{
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_counts_from_one_where_its_target_has_other_bounds() {
        let mut matrix = Owned::new(Allocatable::<f64, 2>::new());
        matrix.allocate((0..=2, -1..=1), "matrix");
        matrix[(2, 0)] = 5.0;
        let mut all = Section::<f64, 2>::new();
        all.point_at(*matrix);
        assert_eq!((all[(3, 2)], all.size(2), all.word(1)), (5.0, 3, matrix.word(1)));
        let mut row = Section::<f64, 1>::new();
        row.point(matrix.address_of((2, 1)), 8, -3, 1..=3);
        assert_eq!(matrix[Nth((3, 2))], 5.0);
        assert_eq!([row[1], row[2], row[3]], [0.0, 5.0, 0.0]);
    }

    #[test]
    #[should_panic(expected = "outside its storage")]
    fn an_element_past_an_allocatable_is_refused() {
        let mut list = Owned::new(Allocatable::<i32, 1>::new());
        list.allocate(1..=3, "list");
        list[4] = 1;
    }
}
