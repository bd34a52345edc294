//! The runtime's functions, as the IR calls them. They are made from the table in [`oxyc_interface`].

mod items;
mod routines;

pub use items::*;
pub use oxyc_interface::codes::{
    self, HANDLE_ALL, HANDLE_END, HANDLE_EOR, HANDLE_ERR, INTERNAL_UNIT, MOST_DEFINED,
};
pub use oxyc_interface::{degrees, erfc_scaled, ucs4};
pub use routines::*;

use crate::{Effect, Intent, Param, RuntimeFn, Type};

#[rustfmt::skip]
macro_rules! value_type {
    (i8) => { Type::Int(1) };
    (i16) => { Type::Int(2) };
    (i32) => { Type::Int(4) };
    (i64) => { Type::Int(8) };
    (f32) => { Type::Real(4) };
    (f64) => { Type::Real(8) };
    (F80) => { Type::Real(10) };
    (F128) => { Type::Real(16) };
    (Logical1) => { Type::Logical(1) };
    (Logical2) => { Type::Logical(2) };
    (Logical4) => { Type::Logical(4) };
    (Logical8) => { Type::Logical(8) };
}

#[rustfmt::skip]
macro_rules! param {
    (Words $count:ident) => { Param::Words };
    ($intent:ident $length:ident) => { Param::Text(Intent::$intent) };
    (In) => { Param::Address(Intent::In) };
    (Out) => { Param::Address(Intent::Out) };
    (InOut) => { Param::Address(Intent::InOut) };
    ($value:ident) => { Param::Value(value_type!($value)) };
}

/// Declares a static [`RuntimeFn`] for each row, and `FUNCTIONS`, the list of them.
macro_rules! signatures {
    ($(
        $(#[$doc:meta])*
        $item:ident: $effect:ident fn $symbol:ident($($param:ident: $kind:ident $([$length:ident])?),*) $(-> $result:ident)? = $body:expr;
    )*) => {
        $(
            $(#[$doc])*
            #[doc = concat!("\n\n`", stringify!($symbol($($param),*)), "`")]
            pub static $item: RuntimeFn = RuntimeFn {
                name: stringify!($symbol).split_at("oxy_".len()).1,
                params: &[$(param!($kind $($length)?)),*],
                names: &[$(stringify!($param)),*],
                result: signatures!(@result $($result)?),
                effect: Effect::$effect,
            };
        )*
        pub(super) static FUNCTIONS: &[&RuntimeFn] = &[$(&$item),*];
    };
    (@result) => { None };
    (@result $result:ident) => { Some(value_type!($result)) };
}

/// Whether a function is part of a statement of input or output.
pub fn is_transfer(function: &RuntimeFn) -> bool {
    io::FUNCTIONS.contains(&function)
}

macro_rules! subjects {
    ($($visibility:vis $subject:ident: $rows:ident),*) => {
        $($visibility mod $subject {
            use super::*;
            oxyc_interface::$rows!(signatures);
        })*

        /// Every function of the runtime.
        pub fn all() -> impl Iterator<Item = &'static RuntimeFn> {
            [$($subject::FUNCTIONS),*].into_iter().flatten().copied()
        }
    };
}

subjects! {
    compute: compute_functions, guards: guards_functions, io: io_functions, system: system_functions,
    trace: trace_functions, pub spmd: spmd_functions,
    pub stages: stages_functions
}

pub use compute::*;
pub use guards::*;
pub use io::*;
pub use system::*;
pub use trace::*;
