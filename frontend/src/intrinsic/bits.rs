//! The intrinsics on the bits of integers.

use oxyc_ir::BinaryOp::{self, And, Ge, Gt, Le, Lt, Ne, Or, Sub, Xor};
use oxyc_ir::Intrinsic::{ShiftLeft, ShiftRight, ShiftRightSigned};
use oxyc_ir::{Arg, Expr, RuntimeFn, Type, fold, library};

use super::operands::Operands;
use super::signature::Gives::{First, Integer, Logical};
use super::signature::Takes::{self, Kind, Number, Pair, Unconverted, Updated};
use super::signature::{FunctionEntry, SubroutineEntry};
use crate::builder::{Builder, Value, by_value, pure_call};
use crate::types::{Category, INTEGER, is_logical};

const INT: Takes = Number(INTEGER);
const INTS: Takes = Pair(INTEGER);
const BITS: Takes = Pair(Category { fits: |ty| ty.is_int() || is_logical(ty), ..INTEGER });

pub const TABLE: &[FunctionEntry] = &[
    ("iand and", "i j", &[BITS], First, |_, args| bitwise(args, And)),
    ("ior or", "i j", &[BITS], First, |_, args| bitwise(args, Or)),
    ("ieor xor", "i j", &[BITS], First, |_, args| bitwise(args, Xor)),
    ("not", "i", &[INT], First, |_, args| fold::not(args.number(0)).into()),
    ("lshift shiftl", "i shift", &[INT], First, |_, args| fold::apply(ShiftLeft, alike::<2>(args)).into()),
    ("shiftr", "i shift", &[INT], First, |_, args| fold::apply(ShiftRight, alike::<2>(args)).into()),
    ("rshift shifta", "i shift", &[INT], First, |_, args| {
        fold::apply(ShiftRightSigned, alike::<2>(args)).into()
    }),
    ("ishft", "i shift", &[INT], First, |code, args| {
        let [value, count] = alike(args).map(|operand| code.reusable(operand));
        let leftwards = fold::binary(Ge, count.clone(), fold::zero(count.ty));
        let left = fold::apply(ShiftLeft, [value.clone(), count.clone()]);
        fold::select(leftwards, left, fold::apply(ShiftRight, [value, fold::negate(count)])).into()
    }),
    ("ishftc", "i shift size?", &[INT], First, rotate),
    ("ibits", "i pos len", &[INT], First, |_, args| {
        let [value, position, length] = alike(args);
        field(value, position, length).into()
    }),
    ("btest", "i pos", &[INT], Logical, |_, args| {
        let [value, position] = alike(args);
        let zero = fold::zero(value.ty);
        fold::binary(Ne, fold::binary(And, value, bit(position)), zero).into()
    }),
    ("ibset", "i pos", &[INT], First, |_, args| {
        let [value, position] = alike(args);
        fold::binary(Or, value, bit(position)).into()
    }),
    ("ibclr", "i pos", &[INT], First, |_, args| {
        let [value, position] = alike(args);
        fold::binary(And, value, fold::not(bit(position))).into()
    }),
    ("bge", "i j", &[Unconverted(INTEGER)], Logical, |_, args| unsigned_order(args, Ge)),
    ("bgt", "i j", &[Unconverted(INTEGER)], Logical, |_, args| unsigned_order(args, Gt)),
    ("ble", "i j", &[Unconverted(INTEGER)], Logical, |_, args| unsigned_order(args, Le)),
    ("blt", "i j", &[Unconverted(INTEGER)], Logical, |_, args| unsigned_order(args, Lt)),
    ("merge_bits", "i j mask", &[INTS, INTS, INT], First, |code, args| {
        let [i, j, mask] = alike(args);
        let mask = code.reusable(mask);
        fold::binary(Or, fold::binary(And, i, mask.clone()), fold::binary(And, j, fold::not(mask))).into()
    }),
    ("dshiftl dshiftr", "i j shift", &[INTS, INTS, INT], First, |code, args| {
        let [high, low, shift] = alike(args);
        let shift = code.reusable(shift);
        let rest = fold::binary(Sub, fold::convert(width(high.ty), high.ty), shift.clone());
        let (left, right) = if args.name == "dshiftl" { (shift, rest) } else { (rest, shift) };
        fold::binary(Or, fold::apply(ShiftLeft, [high, left]), fold::apply(ShiftRight, [low, right])).into()
    }),
    ("maskl maskr", "i kind?", &[INT, Kind], Integer, |code, args| {
        let (count, full) =
            (code.reusable(fold::convert(args.number(0), args.ty)), fold::convert(width(args.ty), args.ty));
        let ones = |position| fold::negate(bit(position));
        let [edge, there, elsewhere] = match args.name {
            "maskl" => {
                [fold::zero(args.ty), fold::zero(args.ty), ones(fold::binary(Sub, full, count.clone()))]
            }
            _ => [full, Expr::int(args.ty, -1), fold::not(ones(count.clone()))],
        };
        fold::select(fold::binary(BinaryOp::Eq, count, edge), there, elsewhere).into()
    }),
    ("popcnt", "i", &[INT], Integer, |_, args| counted(args, &library::POPCNT).into()),
    ("poppar", "i", &[INT], Integer, |_, args| {
        fold::binary(And, counted(args, &library::POPCNT), Expr::int(args.ty, 1)).into()
    }),
    ("leadz", "i", &[INT], Integer, |_, args| counted(args, &library::LEADZ).into()),
    ("trailz", "i", &[INT], Integer, |_, args| counted(args, &library::TRAILZ).into()),
];

pub const SUBROUTINES: &[SubroutineEntry] =
    &[("mvbits", "from frompos len to topos", &[INT, INT, INT, Updated(INTEGER), INT], move_bits)];

fn move_bits(code: &mut Builder, args: &Operands) {
    let ty = args.number(0).ty;
    let before = code.read(args.variable(3)).number();
    let [from, position, length, to, target] =
        [args.number(0), args.number(1), args.number(2), before, args.number(4)]
            .map(|operand| code.reusable(fold::convert(operand, ty)));
    let moved = fold::apply(ShiftLeft, [field(from, position, length.clone()), target.clone()]);
    let kept = fold::binary(And, to, fold::not(fold::apply(ShiftLeft, [low_bits(length), target])));
    args.store(code, 3, fold::binary(Or, kept, moved));
}

fn rotate(_: &mut Builder, args: &Operands) -> Value {
    let ([value, shift], ty) = (args.numbers(), args.ty);
    let size = args.number_or(2, width(ty));
    if let (Some(_), Some(shift), Some(size @ 1..=64)) = (value.as_int(), shift.as_int(), size.as_int()) {
        let [left, size] = [shift.rem_euclid(size), size].map(|count| Expr::int(ty, count));
        let right = fold::binary(Sub, size.clone(), left.clone());
        let up = fold::apply(ShiftLeft, [field(value.clone(), fold::zero(ty), right.clone()), left.clone()]);
        let kept = fold::binary(And, value.clone(), fold::not(low_bits(size)));
        return fold::binary(Or, kept, fold::binary(Or, up, field(value, right, left))).into();
    }
    let passed = [by_value(value, Type::LONG), by_value(shift, Type::INT), by_value(size, Type::INT)];
    pure_call(&library::ISHFTC, passed).into()
}

fn bitwise(args: &Operands, op: BinaryOp) -> Value {
    fold::binary(op, args.number(0), args.number(1)).into()
}

/// An integer widened with zeros.
fn unsigned(value: Expr, ty: Type) -> Expr {
    let own_bits = low_bits(fold::convert(width(value.ty), ty));
    if value.ty == ty { value } else { fold::binary(And, fold::convert(value, ty), own_bits) }
}

fn unsigned_order(args: &Operands, op: BinaryOp) -> Value {
    let pair = args.numbers::<2>();
    let ty = pair[0].ty.max(pair[1].ty);
    // With their top bits turned over, unsigned numbers are in the order of signed ones.
    let top = fold::int(ty, 1 << (8 * ty.bytes() - 1));
    let [i, j] = pair.map(|operand| fold::binary(Xor, unsigned(operand, ty), top.clone()));
    fold::binary(op, i, j).into()
}

/// The arguments, all of the first one's kind.
fn alike<const N: usize>(args: &Operands) -> [Expr; N] {
    let operands = args.numbers::<N>();
    let ty = operands[0].ty;
    operands.map(|operand| fold::convert(operand, ty))
}

fn width(ty: Type) -> Expr {
    Expr::int(Type::INT, 8 * ty.bytes() as i64)
}

/// As in gfortran, a position outside the integer wraps round.
fn bit(position: Expr) -> Expr {
    let last = Expr::int(position.ty, 8 * position.ty.bytes() as i64 - 1);
    let position = fold::binary(And, position, last);
    fold::apply(ShiftLeft, [Expr::int(position.ty, 1), position])
}

fn low_bits(count: Expr) -> Expr {
    fold::not(fold::apply(ShiftLeft, [Expr::int(count.ty, -1), count]))
}

fn field(value: Expr, position: Expr, length: Expr) -> Expr {
    fold::binary(And, fold::apply(ShiftRight, [value, position]), low_bits(length))
}

fn counted(args: &Operands, function: &'static RuntimeFn) -> Expr {
    let value = args.number(0);
    if let Some(known) = unsigned(value.clone(), Type::LONG).as_int() {
        let width = 8 * value.ty.bytes() as u32;
        let count = match function.name {
            "popcnt" => known.count_ones(),
            "leadz" => known.leading_zeros() - (64 - width),
            _ => known.trailing_zeros().min(width),
        };
        return Expr::int(args.ty, count.into());
    }
    let bits = Arg::Value(width(value.ty));
    pure_call(function, [by_value(value, Type::LONG), bits]).to(args.ty)
}
