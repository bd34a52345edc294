//! The intrinsics on strings.

use oxyc_ir::library::*;
use oxyc_ir::{Arg, BinaryOp, Expr, ExprKind, Intrinsic, RuntimeFn, StmtKind, Text, Type, fold};

use super::operands::Operands;
use super::signature::FunctionEntry;
use super::signature::Gives::{self, Integer, Logical};
use super::signature::Takes::{self, Kind, Number, String};
use crate::builder::{Builder, Value, by_value, compare, pure_call, trimmed_length};
use crate::types::{INTEGER, LOGICAL};

const TEXT: Gives = Gives::Is(Type::Char);
const SEARCH: &[Takes] = &[String, String, Number(LOGICAL), Kind];

/// A longer result of `REPEAT` is made at run time.
const LONGEST_REPEATED: i64 = 4096;

pub const TABLE: &[FunctionEntry] = &[
    ("len_trim lnblnk", "string kind?", &[String, Kind], Integer, |_, args| {
        trimmed_length(args.text(0)).into()
    }),
    ("ichar iachar", "c kind?", &[String, Kind], Integer, |_, args| code_of(args.text(0)).into()),
    ("char achar", "i kind?", &[Number(INTEGER), Kind], TEXT, |code, args| {
        if let Some(number) = args.number(0).as_int() {
            return Text::Literal(vec![number as u8]).into();
        }
        let character = code.buffer(Expr::long(1), None);
        code.runtime(&TEXT_CHAR, [Arg::Text(character.clone()), by_value(args.number(0), Type::INT)]);
        character.into()
    }),
    ("index", "string substring back? kind?", SEARCH, Integer, |_, args| search(args, &TEXT_INDEX)),
    ("scan", "string set back? kind?", SEARCH, Integer, |_, args| search(args, &TEXT_SCAN)),
    ("verify", "string set back? kind?", SEARCH, Integer, |_, args| search(args, &TEXT_VERIFY)),
    ("lge", "string_a string_b", &[String], Logical, |_, args| order(args, BinaryOp::Ge)),
    ("lgt", "string_a string_b", &[String], Logical, |_, args| order(args, BinaryOp::Gt)),
    ("lle", "string_a string_b", &[String], Logical, |_, args| order(args, BinaryOp::Le)),
    ("llt", "string_a string_b", &[String], Logical, |_, args| order(args, BinaryOp::Lt)),
    ("adjustl", "string", &[String], TEXT, |code, args| adjusted(code, args, &TEXT_ADJUSTL)),
    ("adjustr", "string", &[String], TEXT, |code, args| adjusted(code, args, &TEXT_ADJUSTR)),
];

/// Those that are not elemental.
pub const OF_SCALARS: &[FunctionEntry] = &[
    ("trim", "string", &[String], TEXT, |code, args| code.trimmed(args.text(0)).into()),
    ("repeat", "string ncopies", &[String, Number(INTEGER)], TEXT, |code, args| {
        let text = args.text(0);
        let count = code.keep("copies", fold::at_least_zero(fold::convert(args.number(1), Type::LONG)));
        let length = fold::binary(BinaryOp::Mul, code.text_length(&text), count.clone());
        if let (Text::Literal(bytes), Some(length @ 0..=LONGEST_REPEATED)) = (&text, length.as_int()) {
            return Text::Literal(bytes.iter().copied().cycle().take(length as usize).collect()).into();
        }
        let result = code.buffer(length, None);
        code.runtime(&TEXT_REPEAT, [Arg::Text(result.clone()), Arg::Text(text), Arg::Value(count)]);
        result.into()
    }),
];

/// That of the first character.
pub fn code_of(text: Text) -> Expr {
    match text {
        Text::Literal(bytes) if !bytes.is_empty() => Expr::int(Type::INT, bytes[0].into()),
        text => pure_call(&TEXT_ICHAR, [Arg::Text(text)]),
    }
}

fn search(args: &Operands, function: &'static RuntimeFn) -> Value {
    let (text, sought) = (args.text(0), args.text(1));
    if let (Text::Literal(text), Text::Literal(part), "index", false) =
        (&text, &sought, args.name, args.has(2))
    {
        let found = (0..=text.len()).position(|start| text[start..].starts_with(part));
        return Expr::long(found.map_or(0, |start| start as i64 + 1)).into();
    }
    let back = by_value(args.number_or(2, Expr::bool(false)), Type::BOOL);
    pure_call(function, [Arg::Text(text), Arg::Text(sought), back]).into()
}

fn order(args: &Operands, op: BinaryOp) -> Value {
    compare(op, args.text(0), args.text(1)).into()
}

/// `MAX` or `MIN`. The result is as long as the longest.
pub fn extreme(code: &mut Builder, args: &Operands, which: Intrinsic) -> Value {
    let beats = if which == Intrinsic::Max { BinaryOp::Gt } else { BinaryOp::Lt };
    let mut best = args.text(0);
    for other in
        (1..args.list.len()).filter(|&position| args.has(position)).map(|position| args.text(position))
    {
        let length = fold::apply(Intrinsic::Max, [code.text_length(&best), code.text_length(&other)]);
        let wins = compare(beats, other.clone(), best.clone());
        if let ExprKind::Const(_) = wins.kind {
            best = code.resized(if wins == Expr::bool(true) { other } else { best }, length);
            continue;
        }
        let chosen =
            code.buffer(length, code.longest(&best).zip(code.longest(&other)).map(|(a, b)| a.max(b)));
        let [then, otherwise] =
            [other, best].map(|text| code.capture(|code| code.assign_text(chosen.clone(), text)));
        code.emit(StmtKind::If(wins, then, otherwise));
        best = chosen;
    }
    best.into()
}

fn adjusted(code: &mut Builder, args: &Operands, function: &'static RuntimeFn) -> Value {
    let text = args.text(0);
    let result = code.buffer(code.text_length(&text), code.longest(&text));
    code.runtime(function, [Arg::Text(result.clone()), Arg::Text(text)]);
    result.into()
}
