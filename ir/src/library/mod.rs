//! The runtime functions that Fortran's own statements and intrinsics are lowered to.
//!
//! A parameter called `at` is a literal `file:line`, for the messages of run-time errors.

/// Declares a static [`RuntimeFn`] for each signature, and `FUNCTIONS`, the list of them.
macro_rules! functions {
    ($($(#[$doc:meta])* $item:ident: $effect:ident fn $name:ident($($param:ident: $kind:expr),*) $(-> $result:ident)?;)*) => {
        $(
            $(#[$doc])*
            #[doc = concat!("\n\n`", stringify!($name($($param),*)), "`")]
            pub static $item: RuntimeFn = RuntimeFn {
                name: stringify!($name),
                params: &[$($kind),*],
                names: &[$(stringify!($param)),*],
                result: functions!(@result $($result)?),
                effect: Effect::$effect,
            };
        )*
        pub(super) static FUNCTIONS: &[&RuntimeFn] = &[$(&$item),*];
    };
    (@result) => { None };
    (@result $result:ident) => { Some($result) };
}

mod compute;
mod guards;
mod io;
mod system;

pub use compute::*;
pub use guards::*;
pub use io::*;
pub use system::*;

use super::{Effect, Intent, Param, RuntimeFn, Type};

const INT: Type = Type::INT;
const LONG: Type = Type::LONG;
const BOOL: Type = Type::BOOL;
const REAL: Type = Type::Real(4);
const DOUBLE: Type = Type::Real(8);
const TEXT: Param = Param::Text(Intent::In);

/// If a call transfers consecutive elements of an array: how many it skips, and how many it takes.
pub fn stretch<'a>(function: &RuntimeFn, args: &'a [super::Arg]) -> Option<[&'a super::Expr; 2]> {
    let [.., super::Arg::Value(skip), super::Arg::Value(count)] = args else { return None };
    [&WRITE_ARRAY, &READ_ARRAY, &WRITE_TEXT_ARRAY, &READ_TEXT_ARRAY]
        .contains(&function)
        .then_some([skip, count])
}

/// Every function of the library.
pub fn all() -> impl Iterator<Item = &'static RuntimeFn> {
    [compute::FUNCTIONS, guards::FUNCTIONS, io::FUNCTIONS, system::FUNCTIONS].into_iter().flatten().copied()
}
