//! The functions that transfer the items of input and output.

use super::*;
use crate::{Arg, Expr};

/// How a type is named to the runtime: 100 for integer, 200 real, 300 complex, 400 logical and
/// 500 character, plus the kind.
pub fn type_code(ty: Type) -> i64 {
    match ty {
        Type::Int(kind) => 100 + i64::from(kind),
        Type::Real(kind) => 200 + i64::from(kind),
        Type::Complex(kind) => 300 + i64::from(kind),
        Type::Logical(kind) => 400 + i64::from(kind),
        Type::Char => 501,
        Type::Record(_) => unreachable!("a record is transferred component by component"),
    }
}

/// The function that writes one item of a type. A complex value is passed as its two parts.
pub fn write_item(ty: Type) -> &'static RuntimeFn {
    item_functions(ty).0
}

/// The function that reads one item of a type.
pub fn read_item(ty: Type) -> &'static RuntimeFn {
    item_functions(ty).1
}

fn item_functions(ty: Type) -> (&'static RuntimeFn, &'static RuntimeFn) {
    match ty {
        Type::Int(1) => (&WRITE_INT1, &READ_INT1),
        Type::Int(2) => (&WRITE_INT2, &READ_INT2),
        Type::Int(4) => (&WRITE_INT4, &READ_INT4),
        Type::Int(_) => (&WRITE_INT8, &READ_INT8),
        Type::Logical(1) => (&WRITE_LOGICAL1, &READ_LOGICAL1),
        Type::Logical(2) => (&WRITE_LOGICAL2, &READ_LOGICAL2),
        Type::Logical(4) => (&WRITE_LOGICAL4, &READ_LOGICAL4),
        Type::Logical(_) => (&WRITE_LOGICAL8, &READ_LOGICAL8),
        Type::Real(4) => (&WRITE_REAL4, &READ_REAL4),
        Type::Real(10) => (&WRITE_REAL10, &READ_REAL10),
        Type::Real(16) => (&WRITE_REAL16, &READ_REAL16),
        Type::Complex(10) => (&WRITE_COMPLEX10, &READ_COMPLEX10),
        Type::Complex(16) => (&WRITE_COMPLEX16, &READ_COMPLEX16),
        Type::Real(_) => (&WRITE_REAL8, &READ_REAL8),
        Type::Complex(4) => (&WRITE_COMPLEX4, &READ_COMPLEX4),
        Type::Complex(_) => (&WRITE_COMPLEX8, &READ_COMPLEX8),
        Type::Char => (&WRITE_TEXT, &READ_TEXT),
        Type::Record(_) => unreachable!("a record is transferred component by component"),
    }
}

/// If a call transfers consecutive elements of an array: how many it skips, and how many it takes.
pub fn stretch<'a>(function: &RuntimeFn, args: &'a [Arg]) -> Option<[&'a Expr; 2]> {
    let [.., Arg::Value(skip), Arg::Value(count)] = args else { return None };
    [&WRITE_ARRAY, &READ_ARRAY, &WRITE_TEXT_ARRAY, &READ_TEXT_ARRAY]
        .contains(&function)
        .then_some([skip, count])
}
