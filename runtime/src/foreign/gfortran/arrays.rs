//! gfortran's array descriptors, and its names for types.

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Element {
    pub bytes: usize,
    version: i32,
    pub rank: i8,
    class: i8,
    attribute: i16,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Dimension {
    /// In elements.
    stride: isize,
    lower: isize,
    upper: isize,
}

/// It is followed by a [`Dimension`] for each of the array's.
#[repr(C)]
pub struct Descriptor {
    start: *mut u8,
    offset: isize,
    element: Element,
    span: isize,
}

/// The hundreds of our own type codes.
pub const INTEGER: i32 = 100;
pub const REAL: i32 = 200;
pub const COMPLEX: i32 = 300;
pub const LOGICAL: i32 = 400;
pub const CHARACTER: i32 = 500;

impl Element {
    /// `None` for a derived type.
    pub fn class(self) -> Option<i32> {
        match self.class {
            1 => Some(INTEGER),
            2 => Some(LOGICAL),
            3 => Some(REAL),
            4 => Some(COMPLEX),
            6 => Some(CHARACTER),
            _ => None,
        }
    }
}

impl Descriptor {
    pub fn element(&self) -> Element {
        self.element
    }

    /// # Safety
    /// The address must be that of a whole descriptor, of an array of `T`.
    pub unsafe fn for_each<T>(this: *const Descriptor, mut visit: impl FnMut(&mut T)) {
        // SAFETY: the caller's promise.
        unsafe {
            Descriptor::for_each_run(this, &mut |start, count| {
                std::slice::from_raw_parts_mut(start.cast(), count).iter_mut().for_each(&mut visit)
            })
        }
    }

    /// Shows `visit` the start of each run of adjacent elements, and their number, in Fortran's order.
    ///
    /// # Safety
    /// The address must be that of a whole descriptor.
    pub unsafe fn for_each_run(this: *const Descriptor, visit: &mut dyn FnMut(*mut u8, usize)) {
        fn walk(
            start: *mut u8,
            size: isize,
            count: usize,
            dims: &[Dimension],
            visit: &mut dyn FnMut(*mut u8, usize),
        ) {
            let Some((last, inner)) = dims.split_last() else { return visit(start, count) };
            for index in 0..=last.upper - last.lower {
                walk(start.wrapping_offset(index * last.stride * size), size, count, inner, visit);
            }
        }
        // SAFETY: the caller's promise.
        let (head, mut dims) = unsafe {
            (
                &*this,
                std::slice::from_raw_parts(this.add(1).cast::<Dimension>(), (*this).element.rank as usize),
            )
        };
        let mut count = 1;
        while let [first, rest @ ..] = dims
            && first.stride == count
        {
            (count, dims) = (count * (first.upper - first.lower + 1).max(0), rest);
        }
        if count > 0 {
            walk(head.start, head.element.bytes as isize, count as usize, dims, visit);
        }
    }
}
