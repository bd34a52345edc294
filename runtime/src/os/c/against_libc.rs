//! Compares our declarations of functions with `libc`'s. Ours may take a reference where that has a pointer.

use std::ffi::c_int;

#[derive(Debug, PartialEq)]
pub enum Passed {
    Nothing,
    /// Its bytes, and whether it is signed.
    Integer(usize, bool),
    /// The bytes that it points to, of which an opaque type has one, and whether they may be written.
    Address(usize, bool),
    Function,
}

pub trait Parameter {
    const PASSED: Passed;
}

macro_rules! parameters {
    ($([$($generic:tt)*] $type:ty => $passed:expr;)*) => {$(
        impl<$($generic)*> Parameter for $type {
            const PASSED: Passed = $passed;
        }
    )*};
}

const fn address<T>(is_written: bool) -> Passed {
    Passed::Address(if size_of::<T>() == 0 { 1 } else { size_of::<T>() }, is_written)
}

type Handler = extern "C" fn();
/// The name by which stable Rust knows `!`.
type Never = <fn() -> ! as Returns>::Result;

pub trait Returns {
    type Result;
}

impl<R> Returns for fn() -> R {
    type Result = R;
}

parameters! {
    [] () => Passed::Nothing;
    [] i32 => Passed::Integer(4, true);
    [] u32 => Passed::Integer(4, false);
    [] i64 => Passed::Integer(8, true);
    [] u64 => Passed::Integer(8, false);
    [] isize => Passed::Integer(8, true);
    [] usize => Passed::Integer(8, false);
    [] Handler => Passed::Function;
    [] Never => Passed::Nothing;
    [T] *const T => address::<T>(false);
    [T] *mut T => address::<T>(true);
    [T] &T => address::<T>(false);
    [T] &mut T => address::<T>(true);
    [T] Option<&T> => address::<T>(false);
    [T] Option<&mut T> => address::<T>(true);
}

/// Requires that the two functions of this name take and give the same. The parameters' names only count them.
macro_rules! compare {
    ($name:ident($($param:ident)*)) => {{
        use against_libc::{Parameter, Passed};
        #[allow(non_camel_case_types)]
        fn signature<$($param: Parameter,)* R: Parameter>(_: unsafe extern "C" fn($($param),*) -> R) -> Vec<Passed> {
            vec![$($param::PASSED,)* R::PASSED]
        }
        assert_eq!(signature($name), signature(libc::$name), stringify!($name));
    }};
}

pub(super) use compare;

// Two functions have a type in common only if their signatures are the same.
const _: [unsafe extern "C" fn(c_int, ...) -> c_int; 2] = [super::prctl, libc::prctl];
const _: [unsafe extern "C" fn(c_int, c_int, ...) -> c_int; 2] = [super::fcntl, libc::fcntl];
const _: [unsafe extern "C" fn(i64, ...) -> i64; 2] = [super::syscall, libc::syscall];
