//! The intrinsics that choose a kind.

use oxyc_ir::BinaryOp::{And, Eq, Le, Or};
use oxyc_ir::{Expr, Type, fold};

use super::character::code_of;
use super::operands::Operands;
use super::signature::FunctionEntry;
use super::signature::Gives::Integer;
use super::signature::Takes::{Number, String};
use crate::builder::{Builder, Value, trimmed_length};
use crate::types::{INTEGER, REAL_MODELS};

pub const TABLE: &[FunctionEntry] = &[
    ("selected_int_kind", "r", &[Number(INTEGER)], Integer, |code, args| {
        let range = wanted(code, args, 0);
        first(
            [(2, 1), (4, 2), (9, 4), (18, 8), (38, 16)].map(|(most, kind)| (is_within(&range, most), kind)),
            -1,
        )
    }),
    ("selected_real_kind", "p? r? radix?", &[Number(INTEGER)], Integer, real_kind),
    ("selected_char_kind", "name", &[String], Integer, |code, args| {
        first(
            [("ascii", 1), ("default", 1), ("iso_10646", 4)]
                .map(|(name, kind)| (is_named(code, args, name), kind)),
            -1,
        )
    }),
];

fn wanted(code: &mut Builder, args: &Operands, position: usize) -> Expr {
    code.reusable(fold::convert(args.number_or(position, Expr::long(0)), Type::LONG))
}

fn is_within(wanted: &Expr, most: i64) -> Expr {
    fold::binary(Le, wanted.clone(), Expr::long(most))
}

/// The first number whose condition holds.
fn first(
    cases: impl IntoIterator<Item = (Expr, i64), IntoIter: DoubleEndedIterator>,
    otherwise: i64,
) -> Value {
    let step = |rest, (holds, number)| fold::select(holds, Expr::long(number), rest);
    cases.into_iter().rfold(Expr::long(otherwise), step).into()
}

fn real_kind(code: &mut Builder, args: &Operands) -> Value {
    let [precision, range, radix] = [0, 1, 2].map(|position| wanted(code, args, position));
    let is_binary = if args.has(2) { fold::binary(Eq, radix, Expr::long(2)) } else { Expr::bool(true) };
    let fits = REAL_MODELS.iter().map(|model| {
        (
            fold::binary(And, is_within(&precision, model.precision), is_within(&range, model.range)),
            model.kind.into(),
        )
    });
    let [.., widest] = &REAL_MODELS;
    let lacks = [(is_within(&range, widest.range), -1), (is_within(&precision, widest.precision), -2)];
    first([(fold::not(is_binary), -5)].into_iter().chain(fits).chain(lacks), -3)
}

/// In either case.
fn is_named(code: &mut Builder, args: &Operands, name: &str) -> Expr {
    let length = Expr::long(name.len() as i64);
    let has_length =
        fold::binary(Eq, fold::convert(trimmed_length(args.text(0)), Type::LONG), length.clone());
    let text = code.resized(args.text(0), length);
    (1..).zip(name.bytes()).fold(has_length, |so_far, (position, letter)| {
        let own = code_of(code.slice(text.clone(), Expr::long(position), Expr::long(position)));
        let [small, capital] = [letter, letter.to_ascii_uppercase()]
            .map(|each| fold::binary(Eq, own.clone(), Expr::int(own.ty, each.into())));
        fold::binary(And, so_far, fold::binary(Or, small, capital))
    })
}
