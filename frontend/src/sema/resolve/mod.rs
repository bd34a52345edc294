//! The resolver, which reads a file's syntax and makes a [`File`](super::File) of it. Each module adds its methods
//! for one part of the language.

mod actuals;
mod allocation;
mod arguments;
mod array_construct;
mod array_intrinsic;
mod binding;
mod call;
mod class;
mod component;
mod constant;
mod constant_array;
mod construct;
mod constructor;
mod convert;
mod data;
mod declaration;
mod derived;
mod designator;
mod directive;
mod expression;
mod extent;
mod failure;
mod generic;
mod host;
mod inquiry;
mod interface;
mod intrinsic;
mod io;
mod module;
mod names;
mod occurrences;
mod pointer;
mod resolver;
mod scoped;
mod shape;
mod statement;
mod statement_function;
mod storage;
mod structure;
mod unit;
mod written;

pub use directive::axis_twice;
pub use resolver::Purpose;
pub use shape::call_in_specification;
pub use unit::resolve;
