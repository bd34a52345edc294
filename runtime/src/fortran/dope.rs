//! Pointers and assumed-shape dummies, and what allocatables have in common with them. Each is laid out as gfortran's
//! descriptor, so that code from gfortran may take it.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use super::shape::length;
use super::shared::outside;
use super::{Bounds, Choice, Element, Integer, Shared, Subscripts, Text};
use crate::intrinsics::allocation::{self, Asker};
use crate::program::current;

/// Its elements lie one after another.
const PACKED: u8 = 1;
/// Its subscripts start at 1, whatever bounds it holds.
const FROM_ONE: u8 = 2;
/// It has all of its storage to itself.
pub(super) const OWNING: u8 = 4;
/// Both, so an element outside its storage is a run-time error.
pub(super) const OWNS: u8 = PACKED | OWNING;

/// `MORE`, where the type varies.
const POLYMORPHIC: usize = 2;
/// The words of a type's table that hold the addresses of its routines, or 0.
const INITIALISE: usize = 2;
const DEEPEN: usize = 3;
const DESTROY: usize = 4;
/// The rank that the last of those is given if it is to call no final procedure.
const ONLY_FREED: i64 = -1;

pub type Pointer<T, const RANK: usize> = Dope<T, RANK, 1, 0>;
pub type ContiguousPointer<T, const RANK: usize> = Dope<T, RANK, 1, PACKED>;
pub type ScalarPointer<T> = Dope<T, 0, 0, PACKED>;
/// An assumed-shape dummy.
pub type Section<T, const RANK: usize> = Dope<T, RANK, 1, FROM_ONE>;
pub type ContiguousSection<T, const RANK: usize> = Dope<T, RANK, 1, { PACKED | FROM_ONE }>;

/// `CHARACTER(:), POINTER`.
pub type TextPointer = Dope<u8, 0, 0, PACKED, 1>;
pub type TextsPointer<const RANK: usize> = Dope<u8, RANK, 1, 0, 1>;
/// A polymorphic dummy or pointer.
pub type Class<T> = Dope<T, 0, 0, PACKED, POLYMORPHIC>;
pub type ClassArray<T, const RANK: usize> = Dope<T, RANK, 1, 0, POLYMORPHIC>;

/// Says where some elements lie. It is indexed as `a[i]` or `a[(i, j)]`, and a scalar is dereferenced. `ARRAY` is 1 if
/// it has dimensions, and else 0. `MORE` words follow the descriptor: the size of an element, and the table of its type.
///
/// As in Fortran, it is the program's promise that a pointer's target is still there.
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

impl<T, const R: usize, const A: usize, const K: u8, const M: usize> Copy for Dope<T, R, A, K, M> {}

impl<T, const R: usize, const A: usize, const K: u8, const M: usize> Clone for Dope<T, R, A, K, M> {
    fn clone(&self) -> Self {
        *self
    }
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

    fn words(&mut self) -> &mut [i64] {
        // SAFETY: that is what it is made of.
        unsafe { std::slice::from_raw_parts_mut(std::ptr::from_mut(self).cast(), size_of::<Self>() / 8) }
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
        let (subscripts, strides, mut position) = (subscripts.chosen(), self.steps().1, 0_i64);
        for (dim, dimension) in self.dimensions.iter().enumerate() {
            let (subscript, is_nth) = subscripts[dim];
            let first = if is_nth || K & FROM_ONE != 0 { 1 } else { dimension.lower };
            let steps = (subscript as i64).wrapping_sub(first);
            position = position.wrapping_add(steps.wrapping_mul(strides[dim]));
        }
        position
    }

    #[inline(always)]
    fn address_at(&self, position: i64) -> i64 {
        self.base.wrapping_add(position.wrapping_mul(self.steps().0))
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

    /// How many elements it has, which is none if it has no storage.
    fn count(&self) -> usize {
        (1..=R).fold(usize::from(self.base != 0), |count, dim| count.wrapping_mul(self.size(dim) as usize))
    }

    /// Of all its elements.
    fn bytes(&self) -> usize {
        self.count() * self.more.first().map_or(Self::BYTES, |&length| length.max(0)) as usize
    }

    fn first(&self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.base as usize)
    }

    /// Calls a routine of its dynamic type.
    fn tend(self, routine: usize, rank: i64) {
        type Routine = unsafe extern "C" fn(*mut u8, i64, i64, *const i64);
        if self.base == 0 {
            return;
        }
        let extents: [i64; R] = std::array::from_fn(|dim| self.size(dim + 1));
        let table = std::ptr::with_exposed_provenance::<Option<Routine>>(self.table() as usize);
        // SAFETY: what has storage has a table. C lets a routine ignore the arguments after its own.
        unsafe {
            if let Some(routine) = *table.add(routine) {
                routine(self.first().cast(), self.count() as i64, rank, extents.as_ptr());
            }
        }
    }

    fn make_storage(
        &mut self,
        element_bytes: i64,
        bounds: [(isize, isize); R],
        asker: Asker,
        what: &str,
    ) -> i32 {
        let bounds = bounds.map(|(lower, upper)| [lower as i64, upper as i64]);
        let (dope, ty) = (std::ptr::from_mut(self).cast(), [element_bytes, Self::CLASS]);
        // SAFETY: it is a descriptor of that rank.
        unsafe { allocation::allocate(current(), dope, ty, bounds.as_flattened(), asker, what.as_bytes()) }
    }

    fn free_storage(&mut self, has_stat: bool, what: &str) -> i32 {
        // SAFETY: it is the program's promise that the storage was allocated, and is not used again.
        unsafe {
            allocation::deallocate(current(), std::ptr::from_mut(self).cast(), has_stat, what.as_bytes())
        }
    }

    /// A pointer's target has been seen to, and may not be contiguous.
    fn free_if_owned(&mut self) {
        if K & OWNING != 0 {
            self.free_elements();
        }
    }

    /// Gives it a copy of its storage, and of all that its elements own.
    pub(super) fn duplicate(&mut self) {
        if self.base != 0 {
            let mut copy = ScalarPointer::<u8>::new();
            copy.make_storage(self.bytes() as i64, [], Asker::Assignment, "a copy of an allocatable");
            // SAFETY: both have that many bytes.
            unsafe { copy.first().copy_from_nonoverlapping(self.first().cast(), self.bytes()) };
            self.base = copy.base;
            self.deepen_elements();
        }
    }

    /// Moves the elements of another into its own storage, if they fit. Says whether they did.
    pub(super) fn absorb(&mut self, other: &Self) -> bool {
        let is_alike =
            (1..=R).all(|dim| self.size(dim) == other.size(dim)) && self.more.first() == other.more.first();
        let fits = self.base != 0 && is_alike;
        if fits {
            self.free_elements();
            // SAFETY: both have that many bytes.
            unsafe { self.first().cast::<u8>().copy_from(other.first().cast(), other.bytes()) };
            self.more = other.more;
        }
        fits
    }

    fn describe(&mut self, base: i64, element_bytes: i64, span: i64, dimensions: [Dimension; R]) {
        let offset =
            dimensions.iter().fold(0_i64, |sum, each| sum.wrapping_sub(each.lower.wrapping_mul(each.stride)));
        let header = [Header { offset, element_bytes, class: Self::CLASS, span }; A];
        *self = Dope { base, header, dimensions, ..*self };
    }
}

/// Defines methods of a dope, and `forwarded!`, which writes the same for a type that has one as its only field.
macro_rules! methods {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident $([$($generic:tt)*])? (&$([$mutable:tt])? $this:ident $(, $param:ident: $ty:ty)*) $(-> $result:ty)? $body:block
    )*) => {
        /// Dimensions count from 1.
        impl<T: Element, const R: usize, const A: usize, const K: u8, const M: usize> Dope<T, R, A, K, M> {$(
            $(#[$attribute])*
            #[inline(always)]
            pub fn $name $(<$($generic)*>)? (&$($mutable)? $this $(, $param: $ty)*) $(-> $result)? $body
        )*}

        macro_rules! forwarded {
            () => {$(
                $(#[$attribute])*
                #[inline(always)]
                pub fn $name $(<$($generic)*>)? (&$($mutable)? $this $(, $param: $ty)*) $(-> $result)? {
                    $this.0.$name($($param),*)
                }
            )*};
        }
        pub(super) use forwarded;
    };
}

methods! {
    fn is_allocated(&self) -> bool {
        self.base != 0
    }

    fn is_associated(&self) -> bool {
        self.base != 0
    }

    /// The address of its first element.
    fn base(&self) -> i64 {
        self.base
    }

    fn lower(&self, dimension: usize) -> i64 {
        self.dimensions[dimension - 1].lower
    }

    fn upper(&self, dimension: usize) -> i64 {
        self.dimensions[dimension - 1].upper
    }

    fn size(&self, dimension: usize) -> i64 {
        length((self.lower(dimension).index(), self.upper(dimension).index())) as i64
    }

    /// In spans.
    fn stride(&self, dimension: usize) -> i64 {
        self.dimensions[dimension - 1].stride
    }

    /// The element's size, or for one component of each element of an array, the size of those.
    fn span(&self) -> i64 {
        self.header[0].span
    }

    /// Of an element whose size varies, in bytes.
    fn length(&self) -> i64 {
        self.more[0]
    }

    /// The address of the table of its dynamic type.
    fn table(&self) -> i64 {
        self.more[1]
    }

    /// A word of the descriptor, counted from 0.
    fn word(&self, number: impl Integer) -> i64 {
        { *self }.words()[number.index() as usize]
    }

    fn address_of(&self, subscripts: impl Choice<R>) -> i64 {
        self.address_at(self.position(subscripts))
    }

    /// The position of an element, as an argument.
    fn at(&self, subscripts: impl Choice<R>) -> Shared<'static, T> {
        // SAFETY: it is the program's promise.
        unsafe { Shared::at_address(self.address_of(subscripts)) }.cast()
    }

    /// An element that is a string of deferred or constant length.
    fn text(&self, subscripts: impl Choice<R>) -> Text<'static> {
        Text::new(self.at(subscripts).cast(), self.more.first().map_or(Self::BYTES, |&length| length))
    }

    /// Gives it zeroed storage. A failure ends the program, with a message that starts with `what`.
    fn allocate(&[mut] self, bounds: impl Bounds<R>, what: &str) {
        self.make_storage(Self::BYTES, bounds.each(), Asker::Statement { has_stat: false }, what);
    }

    /// Gives the value of `STAT`.
    fn try_allocate(&[mut] self, bounds: impl Bounds<R>) -> i32 {
        self.make_storage(Self::BYTES, bounds.each(), Asker::Statement { has_stat: true }, "")
    }

    /// The same as `allocate`, for elements whose size varies.
    fn allocate_sized(&[mut] self, bytes: impl Integer, bounds: impl Bounds<R>, what: &str) {
        self.make_storage(bytes.wide(), bounds.each(), Asker::Statement { has_stat: false }, what);
        self.more.first_mut().into_iter().for_each(|length| *length = bytes.wide());
    }

    /// Gives it these bounds for an assignment, unless it has their shape. Its elements own nothing.
    fn fit(&[mut] self, bounds: impl Bounds<R>, what: &str) {
        let bounds = bounds.each();
        if self.base == 0 || (1..=R).any(|dim| self.size(dim) != length(bounds[dim - 1]) as i64) {
            self.release();
            self.make_storage(Self::BYTES, bounds, Asker::Statement { has_stat: false }, what);
        }
    }

    /// Frees its storage, and what its elements own.
    fn deallocate(&[mut] self, what: &str) {
        self.free_if_owned();
        self.free_storage(false, what);
    }

    fn try_deallocate(&[mut] self) -> i32 {
        self.free_if_owned();
        self.free_storage(true, "")
    }

    /// Frees its storage if it has any, but nothing that its elements own.
    fn release(&[mut] self) {
        if self.base != 0 {
            self.free_storage(true, "");
        }
    }

    /// Gives its elements the default values of their dynamic type.
    fn initialise(&[mut] self) {
        self.tend(INITIALISE, 0);
    }

    /// Calls the final procedures of that type, and frees what its elements own.
    fn finalise(&[mut] self) {
        self.tend(DESTROY, R as i64);
    }

    /// Frees what its elements own. They lie one after another.
    fn free_elements(&[mut] self) {
        if M == POLYMORPHIC {
            self.tend(DESTROY, ONLY_FREED);
        } else if std::mem::needs_drop::<T>() && self.base != 0 {
            // SAFETY: there are that many. An allocatable that has been dropped is one with no storage.
            unsafe { std::ptr::slice_from_raw_parts_mut(self.first(), self.count()).drop_in_place() }
        }
    }

    /// Gives elements that were copied bit by bit their own copies of what they lead to.
    fn deepen_elements(&[mut] self) {
        if M == POLYMORPHIC {
            self.tend(DEEPEN, 0);
        } else if std::mem::needs_drop::<T>() {
            for element in (0..self.count()).map(|position| self.first().wrapping_add(position)) {
                // SAFETY: there are that many.
                unsafe { element.write((*element).clone()) }
            }
        }
    }

    /// Leaves it with no storage, and frees none.
    fn nullify(&[mut] self) {
        self.base = 0;
    }

    /// The same, and it has no length and no type.
    fn reset(&[mut] self) {
        (self.base, self.more) = (0, [0; M]);
    }

    fn set_base(&[mut] self, address: impl Integer) {
        self.base = address.wide();
    }

    fn set_length(&[mut] self, bytes: impl Integer) {
        self.more[0] = bytes.wide();
    }

    fn set_table(&[mut] self, address: impl Integer) {
        self.more[1] = address.wide();
    }

    fn set_word(&[mut] self, number: impl Integer, value: impl Integer) {
        self.words()[number.index() as usize] = value.wide();
    }

    /// Makes it describe the elements from an address on.
    fn point(&[mut] self, base: impl Integer, span: impl Integer, strides: impl Subscripts<R>, bounds: impl Bounds<R>) {
        self.point_sized(Self::BYTES, base, span, strides, bounds);
    }

    /// The same, for elements whose size varies.
    fn point_sized(&[mut] self, bytes: impl Integer, base: impl Integer, span: impl Integer, strides: impl Subscripts<R>, bounds: impl Bounds<R>) {
        let (strides, bounds) = (strides.each(), bounds.each());
        let dimension = |dim: usize| Dimension {
            stride: strides[dim] as i64,
            lower: bounds[dim].0 as i64,
            upper: bounds[dim].1 as i64,
        };
        self.describe(base.wide(), bytes.wide(), span.wide(), std::array::from_fn(dimension));
    }

    /// Makes it describe the elements that another does.
    fn point_at[const OTHER: u8, const MORE: usize](&[mut] self, target: Dope<T, R, A, OTHER, MORE>) {
        let (span, strides) = target.steps();
        let dimension = |dim: usize| Dimension { stride: strides[dim], ..target.dimensions[dim] };
        self.describe(target.base, Self::BYTES, span, std::array::from_fn(dimension));
    }

    /// Makes a polymorphic scalar lead to an object of some size, whose type has that table.
    fn point_to(&[mut] self, base: impl Integer, bytes: impl Integer, table: impl Integer) {
        (self.base, self.more[0], self.more[1]) = (base.wide(), bytes.wide(), table.wide());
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
