//! The running `MAX` of reals, in which emitted Rust and the merging of the PEs' parts must agree.

/// With a NaN it gives one, and -0 is less than 0. The least is the negated greatest of the negated.
pub trait Greatest {
    fn greatest_of(a: Self, b: Self) -> Self;
}

macro_rules! greatest {
    ($($type:ty),*) => {$(
        impl Greatest for $type {
            #[inline(always)]
            fn greatest_of(a: Self, b: Self) -> Self {
                match () {
                    () if a == b => Self::from_bits(a.to_bits() & b.to_bits()),
                    () if a.is_nan() => a,
                    () => if a > b { a } else { b },
                }
            }
        }
    )*};
}

greatest!(f32, f64);
