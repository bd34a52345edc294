//! The one table of the functions that the IR can call. The compiler makes its signatures from it, and the
//! runtime its entry points.
//!
//! ```text
//! WRITE_LIST: Output fn oxy_write_list(unit: i32, at: In[n]) = calls::write_list(io(), unit, view(at, n));
//! ```
//!
//! A row has the compiler's name for the function, its effect, its C signature and its body. The compiler skips
//! the body, whose names are those of the runtime's `abi::table`.
//!
//! | parameter | what is passed |
//! |---|---|
//! | `i8` to `i64`, `f32`, `f64`, `F80`, `F128`, `Logical1` to `Logical8` | a value. No result is an `F80` |
//! | `In`, `Out`, `InOut` | an address |
//! | the same with `[n]` | a text: its address, and then its length as `n` |
//! | `Words[n]` | a list of 64-bit integers: its address, and then their count as `n`. The body gets a slice |
//!
//! A parameter called `at` is a literal `file:line`, for the messages of run-time errors.
//!
//! Each file is a macro that hands its rows to the macro that it is given.

#[macro_use]
#[rustfmt::skip]
mod compute;
#[macro_use]
#[rustfmt::skip]
mod guards;
#[macro_use]
#[rustfmt::skip]
mod io;
#[macro_use]
#[rustfmt::skip]
mod spmd;
#[macro_use]
#[rustfmt::skip]
mod stages;
#[macro_use]
#[rustfmt::skip]
mod system;
#[macro_use]
#[rustfmt::skip]
mod trace;
