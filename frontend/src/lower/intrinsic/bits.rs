//! The intrinsics on the bits of integers.

use super::*;
use BinaryOp::{And, Ge, Gt, Le, Lt, Ne, Or, Sub, Xor};
use Intrinsic::{ShiftLeft, ShiftRight, ShiftRightSigned};

pub const TABLE: &[Entry<Value>] = &[
    ("iand and", "i j", |this, args| bitwise(this, args, And)),
    ("ior or", "i j", |this, args| bitwise(this, args, Or)),
    ("ieor xor", "i j", |this, args| bitwise(this, args, Xor)),
    ("not", "i", |this, args| Ok(Value::Number(fold::not(this.integer(args.at(0))?)))),
    ("lshift shiftl", "i shift", |this, args| {
        Ok(Value::Number(fold::apply(ShiftLeft, operands::<2>(this, args)?)))
    }),
    ("shiftr", "i shift", |this, args| {
        Ok(Value::Number(fold::apply(ShiftRight, operands::<2>(this, args)?)))
    }),
    ("rshift shifta", "i shift", |this, args| {
        Ok(Value::Number(fold::apply(ShiftRightSigned, operands::<2>(this, args)?)))
    }),
    ("ishft", "i shift", |this, args| {
        let [value, count] = operands(this, args)?.map(|operand| this.reusable(operand));
        let leftwards = fold::binary(Ge, count.clone(), fold::zero(count.ty));
        let left = fold::apply(ShiftLeft, [value.clone(), count.clone()]);
        Ok(Value::Number(fold::select(
            leftwards,
            left,
            fold::apply(ShiftRight, [value, fold::negate(count)]),
        )))
    }),
    ("ishftc", "i shift size?", |this, args| {
        let (value, shift) = (this.integer(args.at(0))?, this.integer(args.at(1))?);
        let ty = value.ty;
        let size = args.get(2).map_or(Ok(width(ty)), |size| this.integer(size))?;
        if let (Some(_), Some(shift), Some(size @ 1..=64)) = (value.as_int(), shift.as_int(), size.as_int()) {
            let [left, size] = [shift.rem_euclid(size), size].map(|count| Expr::int(ty, count));
            let right = fold::binary(Sub, size.clone(), left.clone());
            let up =
                fold::apply(ShiftLeft, [field(value.clone(), fold::zero(ty), right.clone()), left.clone()]);
            let kept = fold::binary(And, value.clone(), fold::not(low_bits(size)));
            return Ok(Value::Number(fold::binary(
                Or,
                kept,
                fold::binary(Or, up, field(value, right, left)),
            )));
        }
        let args = [by_value(value, Type::LONG), by_value(shift, Type::INT), by_value(size, Type::INT)];
        Ok(Value::Number(pure_call(&library::ISHFTC, args).to(ty)))
    }),
    ("ibits", "i pos len", |this, args| {
        let [value, position, length] = operands(this, args)?;
        Ok(Value::Number(field(value, position, length)))
    }),
    ("btest", "i pos", |this, args| {
        let [value, position] = operands(this, args)?;
        let zero = fold::zero(value.ty);
        this.logical_result(fold::binary(Ne, fold::binary(And, value, bit(position)), zero))
    }),
    ("ibset", "i pos", |this, args| {
        let [value, position] = operands(this, args)?;
        Ok(Value::Number(fold::binary(Or, value, bit(position))))
    }),
    ("ibclr", "i pos", |this, args| {
        let [value, position] = operands(this, args)?;
        Ok(Value::Number(fold::binary(And, value, fold::not(bit(position)))))
    }),
    ("bge", "i j", |this, args| unsigned_order(this, args, Ge)),
    ("bgt", "i j", |this, args| unsigned_order(this, args, Gt)),
    ("ble", "i j", |this, args| unsigned_order(this, args, Le)),
    ("blt", "i j", |this, args| unsigned_order(this, args, Lt)),
    ("merge_bits", "i j mask", |this, args| {
        let [i, j] = this.pair(args, Type::is_int, "an integer")?;
        let mask = this.integer(args.at(2))?;
        let mask = this.reusable(fold::convert(mask, i.ty));
        Ok(Value::Number(fold::binary(
            Or,
            fold::binary(And, i, mask.clone()),
            fold::binary(And, j, fold::not(mask)),
        )))
    }),
    ("dshiftl dshiftr", "i j shift", |this, args| {
        let [high, low] = this.pair(args, Type::is_int, "an integer")?;
        let shift = this.integer(args.at(2))?;
        let shift = this.reusable(fold::convert(shift, high.ty));
        let rest = fold::binary(Sub, fold::convert(width(high.ty), high.ty), shift.clone());
        let (left, right) = if args.name == "dshiftl" { (shift, rest) } else { (rest, shift) };
        Ok(Value::Number(fold::binary(
            Or,
            fold::apply(ShiftLeft, [high, left]),
            fold::apply(ShiftRight, [low, right]),
        )))
    }),
    ("maskl maskr", "i kind?", |this, args| {
        let (count, ty) = (this.integer(args.at(0))?, this.kinded(this.default_int(), args.get(1))?);
        let away = if args.name == "maskl" { ShiftRight } else { ShiftLeft };
        Ok(Value::Number(fold::not(fold::apply(away, [Expr::int(ty, -1), fold::convert(count, ty)]))))
    }),
    ("popcnt", "i", |this, args| counted(this, args, &library::POPCNT)),
    ("poppar", "i", |this, args| {
        let count = counted(this, args, &library::POPCNT)?.number(None, args.span)?;
        let one = Expr::int(count.ty, 1);
        Ok(Value::Number(fold::binary(And, count, one)))
    }),
    ("leadz", "i", |this, args| counted(this, args, &library::LEADZ)),
    ("trailz", "i", |this, args| counted(this, args, &library::TRAILZ)),
];

pub const SUBROUTINES: &[Entry<()>] = &[("mvbits", "from frompos len to topos", |this, args| {
    let [from, position, length, to, target] = operands(this, args)?.map(|operand| this.reusable(operand));
    let moved = fold::apply(ShiftLeft, [field(from, position, length.clone()), target.clone()]);
    let kept = fold::binary(And, to, fold::not(fold::apply(ShiftLeft, [low_bits(length), target])));
    this.store(args.at(3), fold::binary(Or, kept, moved))
})];

fn bitwise<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, op: BinaryOp) -> Lowered<Value> {
    let [i, j] = this.pair(args, |ty| ty.is_int() || value::is_logical(ty), "an integer")?;
    Ok(Value::Number(fold::binary(op, i, j)))
}

/// An integer widened with zeros.
fn unsigned(value: Expr, ty: Type) -> Expr {
    let own_bits = low_bits(fold::convert(width(value.ty), ty));
    if value.ty == ty { value } else { fold::binary(And, fold::convert(value, ty), own_bits) }
}

fn unsigned_order<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, op: BinaryOp) -> Lowered<Value> {
    let (i, j) = (args.at(0), args.at(1));
    let pair = expr::numbers([(this.value(i)?, i.span), (this.value(j)?, j.span)])?;
    if let Some((operand, written)) = pair.iter().zip([i, j]).find(|(operand, _)| !operand.ty.is_int()) {
        return value::mismatch(written.span, operand.ty, "an integer");
    }
    let ty = pair[0].ty.max(pair[1].ty);
    // With their top bits turned over, unsigned numbers are in the order of signed ones.
    let top = fold::int(ty, 1 << (8 * ty.bytes() - 1));
    let [i, j] = pair.map(|operand| fold::binary(Xor, unsigned(operand, ty), top.clone()));
    this.logical_result(fold::binary(op, i, j))
}

/// The integer arguments, all of the first one's kind.
fn operands<'a, const N: usize>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<[Expr; N]> {
    let mut operands = [(); N].map(|()| Expr::long(0));
    for position in 0..N {
        let value = this.integer(args.at(position))?;
        operands[position] = if position == 0 { value } else { fold::convert(value, operands[0].ty) };
    }
    Ok(operands)
}

fn width(ty: Type) -> Expr {
    Expr::int(Type::INT, 8 * ty.bytes() as i64)
}

fn bit(position: Expr) -> Expr {
    fold::apply(ShiftLeft, [Expr::int(position.ty, 1), position])
}

fn low_bits(count: Expr) -> Expr {
    fold::not(fold::apply(ShiftLeft, [Expr::int(count.ty, -1), count]))
}

fn field(value: Expr, position: Expr, length: Expr) -> Expr {
    fold::binary(And, fold::apply(ShiftRight, [value, position]), low_bits(length))
}

fn counted<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, function: &'static RuntimeFn) -> Lowered<Value> {
    let value = this.integer(args.at(0))?;
    if let Some(known) = unsigned(value.clone(), Type::LONG).as_int() {
        let width = 8 * value.ty.bytes() as u32;
        let count = match function.name {
            "popcnt" => known.count_ones(),
            "leadz" => known.leading_zeros() - (64 - width),
            _ => known.trailing_zeros().min(width),
        };
        return this.integer_result(Expr::long(count.into()), None);
    }
    let bits = Arg::Value(width(value.ty));
    this.integer_result(pure_call(function, [by_value(value, Type::LONG), bits]), None)
}
