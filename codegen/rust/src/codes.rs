//! The numbers that describe shared loops to the runtime, spelt with named constants.

use oxyc_ir::library::codes::{self, Mode, NestFlags, op};

type Named = (&'static str, i64);

macro_rules! named {
    ($module:ident: $($name:ident),*) => {
        &[$((stringify!($name), $module::$name)),*]
    };
}

const CLASSES: &[Named] = named!(codes: LOCAL, SINGLECOPY, MULTICOPY, WORK_ARRAY);
const AXES: &[Named] = &[("ROWWISE", 1), ("COLWISE", 2), ("BOTH_AXES", 3)];
const ACTIONS: &[Named] =
    named!(op: SUM, PRODUCT, MAX, MIN, AND, OR, LATEST, FIRST_MAX, LAST_MAX, FIRST_MIN, LAST_MIN, FOLLOW);
const TYPES: &[Named] = &[
    ("OF_I32", op::KIND * op::INTEGER + op::BYTES * 4),
    ("OF_I64", op::KIND * op::INTEGER + op::BYTES * 8),
    ("OF_F32", op::KIND * op::REAL + op::BYTES * 4),
    ("OF_F64", op::KIND * op::REAL + op::BYTES * 8),
];

/// The constants whose bits lie in the value of a parameter of this name, and the bits that remain.
pub fn spell(parameter: &str, value: i64) -> (Vec<Named>, i64) {
    let equal = |table: &[Named], value: i64| table.iter().copied().find(|named| named.1 == value);
    let bits = |table: &[Named]| table.iter().copied().filter(|named| value & named.1 == named.1).collect();
    let names: Vec<Named> = match parameter {
        "class" => equal(CLASSES, value).into_iter().collect(),
        "axes" => equal(AXES, value).into_iter().collect(),
        "mode" => bits(Mode::NAMES),
        "flags" => bits(NestFlags::NAMES),
        "operator" => {
            let action = value & (op::KIND - 1);
            equal(ACTIONS, action).into_iter().chain(equal(TYPES, value - action)).collect()
        }
        _ => Vec::new(),
    };
    let rest = names.iter().fold(value, |rest, named| rest & !named.1);
    (names, rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_without_a_name_remain() {
        let value = (Mode::READ | Mode::ACCUMULATE).bits() | (3 * Mode::OPERATOR);
        assert_eq!(spell("mode", value), (vec![("READ", 1), ("ACCUMULATE", 8)], 3 * Mode::OPERATOR));
        assert_eq!(spell("bytes", 8), (Vec::new(), 8));
    }
}
