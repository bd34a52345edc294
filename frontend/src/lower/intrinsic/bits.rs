//! The intrinsics on the bits of integers.

use super::*;
use BinaryOp::{And, Ge, Ne, Or, Xor};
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
    let bits = Arg::Value(width(value.ty));
    this.integer_result(pure_call(function, [by_value(value, Type::LONG), bits]), None)
}
