//! `REAL*10`: the extended precision of the x87, worked out by its instructions.

use std::arch::asm;
use std::cmp::Ordering;
use std::mem::{MaybeUninit, transmute};

use super::{F128, unpacked};

/// Laid out and passed as C's `long double`. C returns one on the x87 stack: see [`from_x87`].
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct F80(Misaligned);

/// A field that is not aligned makes an argument go in memory.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Misaligned(u16, u64, [u16; 3]);

/// Takes the value that a C function has just returned: a real of kind 10, or a complex one.
///
/// # Safety
/// Such a function must have been called right before, declared to return nothing.
#[inline(always)]
pub unsafe fn from_x87<T: Copy>() -> T {
    let mut value = MaybeUninit::<T>::zeroed();
    for part in 0..size_of::<T>() / 16 {
        // SAFETY: the stack has the parts, and each has room in the value.
        unsafe {
            asm!("fstp tbyte ptr [{}]", in(reg) value.as_mut_ptr().cast::<F80>().add(part), options(nostack))
        };
    }
    // SAFETY: all its bytes are set.
    unsafe { value.assume_init() }
}

/// Returns such a value to C.
///
/// # Safety
/// It must be the last act of a function that C declares to return the value.
#[inline(always)]
pub unsafe fn to_x87<T: Copy>(value: T) {
    for part in (0..size_of::<T>() / 16).rev() {
        // SAFETY: the part lies in the value, and the caller takes it off the stack.
        unsafe {
            asm!("fld tbyte ptr [{}]", in(reg) (&raw const value).cast::<F80>().add(part), options(nostack, readonly))
        };
    }
}

/// As `c_function`, for one that returns its value on the x87 stack.
macro_rules! x87_function {
    ($symbol:expr, $($name:ident: $ty:ty = $value:expr),* => $result:ty) => {{
        c_function!($symbol, $($name: $ty = $value),* => ());
        // SAFETY: it has just returned.
        unsafe { $crate::wide::from_x87::<$result>() }
    }};
}

/// Runs instructions that read their operands through registers, store a value at `{result}`, and leave the stack empty.
macro_rules! x87 {
    ($($instruction:literal),*; $($name:ident = $operand:expr),* => $result:ty) => {{
        let mut result = <$result>::default();
        // SAFETY: the addresses are those of live values of the sizes that the instructions name.
        unsafe {
            asm!(
                $($instruction,)* $($name = in(reg) &$operand,)* result = in(reg) &mut result,
                out("st(0)") _, out("st(1)") _, out("st(2)") _, out("st(3)") _,
                out("st(4)") _, out("st(5)") _, out("st(6)") _, out("st(7)") _, options(nostack)
            );
        }
        result
    }};
}

wide_real!(F80, "l", "strtold", x87_function);

impl F80 {
    const BITS: u32 = 80;

    pub const fn new(value: f64) -> Self {
        let (sign, exponent, digits) = unpacked(value);
        F80::from_bits(sign << 79 | exponent << 64 | digits)
    }

    #[inline(always)]
    pub const fn from_bits(bits: u128) -> Self {
        // SAFETY: its fields are integers that fill 16 bytes.
        unsafe { transmute::<u128, F80>(bits) }
    }

    #[inline(always)]
    pub const fn to_bits(self) -> u128 {
        // SAFETY: as in `from_bits`.
        (unsafe { transmute::<F80, u128>(self) }) & u128::MAX >> 48
    }

    #[inline(always)]
    pub fn to_f32(self) -> f32 {
        x87!("fld tbyte ptr [{x}]", "fstp dword ptr [{result}]"; x = self => f32)
    }

    #[inline(always)]
    pub fn to_f64(self) -> f64 {
        x87!("fld tbyte ptr [{x}]", "fstp qword ptr [{result}]"; x = self => f64)
    }

    pub fn to_i128(self) -> i128 {
        F128::from(self).to_i128()
    }
}

impl F128 {
    pub fn to_f80(self) -> F80 {
        x87_function!("__trunctfxf2", x: F128 = self => F80)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $instruction:literal),*) => {$(
        impl std::ops::$trait for F80 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                x87!(
                    "fld tbyte ptr [{b}]", "fld tbyte ptr [{a}]", $instruction, "fstp tbyte ptr [{result}]", "fstp st(0)";
                    a = self, b = other => F80
                )
            }
        }
    )*};
}

operators!(Add add "fadd st, st(1)", Sub sub "fsub st, st(1)", Mul mul "fmul st, st(1)", Div div "fdiv st, st(1)");

impl PartialOrd for F80 {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        const LESS: u16 = 1 << 8;
        const EQUAL: u16 = 1 << 14;
        let status = x87!(
            "fld tbyte ptr [{b}]", "fld tbyte ptr [{a}]", "fucompp", "fnstsw word ptr [{result}]";
            a = *self, b = *other => u16
        );
        match status & (LESS | EQUAL) {
            0 => Some(Ordering::Greater),
            LESS => Some(Ordering::Less),
            EQUAL => Some(Ordering::Equal),
            _ => None,
        }
    }
}

impl From<f64> for F80 {
    #[inline(always)]
    fn from(value: f64) -> Self {
        x87!("fld qword ptr [{x}]", "fstp tbyte ptr [{result}]"; x = value => F80)
    }
}

impl From<i64> for F80 {
    #[inline(always)]
    fn from(value: i64) -> Self {
        x87!("fild qword ptr [{x}]", "fstp tbyte ptr [{result}]"; x = value => F80)
    }
}

impl From<i128> for F80 {
    fn from(value: i128) -> Self {
        x87_function!("__floattixf", value: i128 = value => F80)
    }
}

impl From<F80> for F128 {
    fn from(value: F80) -> Self {
        c_function!("__extendxftf2", x: F80 = value => F128)
    }
}
