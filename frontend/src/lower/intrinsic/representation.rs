//! The intrinsics that look into how a value is stored.

use super::value::{is_real, kind};
use super::*;
use BinaryOp::{Eq, Mul, Sub};

pub const TABLE: &[Entry<Value>] = &[
    ("exponent", "x", |this, args| {
        let x = operand(this, args)?;
        this.integer_result(exponent(&x), None)
    }),
    ("fraction", "x", |this, args| Ok(Value::Number(with_exponent(operand(this, args)?, int(0))))),
    ("set_exponent", "x i", |this, args| {
        Ok(Value::Number(with_exponent(operand(this, args)?, this.integer(args.at(1))?)))
    }),
    ("scale", "x i", |this, args| Ok(Value::Number(scale(operand(this, args)?, this.integer(args.at(1))?)))),
    ("rrspacing", "x", |this, args| {
        let x = operand(this, args)?;
        Ok(Value::Number(with_exponent(fold::apply(Intrinsic::Abs, [x.clone()]), digits(&x))))
    }),
    ("spacing", "x", |this, args| {
        let x = operand(this, args)?;
        let tiny =
            fold::real(x.ty, if kind(x.ty) == 4 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE });
        let step = scale(fold::real(x.ty, 1.0), fold::binary(Sub, exponent(&x), digits(&x)));
        let step = fold::apply(Intrinsic::Max, [step, tiny.clone()]);
        let spacing = fold::select(fold::binary(Eq, x.clone(), fold::zero(x.ty)), tiny, step);
        Ok(Value::Number(if_finite(x, spacing)))
    }),
    ("nearest", "x s", |this, args| {
        let (x, direction) = (operand(this, args)?, this.number_of(args.at(1), is_real, "a real")?);
        let ty = x.ty;
        let args = [by_value(x, Type::Real(8)), by_value(direction, Type::Real(8)), int_arg(kind(ty).into())];
        Ok(Value::Number(pure_call(&library::NEAREST, args).to(ty)))
    }),
    ("sizeof", "x", |this, args| {
        let (_, size) = this.capture(|this| match this.reference(args.at(0))? {
            Some(expr::Reference::Number(place)) => {
                let element = Expr::long(this.unit.vars[place.var].ty.bytes() as i64);
                Ok(fold::binary(Mul, this.element_count(&place)?, element))
            }
            Some(expr::Reference::Text(text)) => {
                let count = text.place().map_or(Ok(Expr::long(1)), |place| this.element_count(place))?;
                Ok(fold::binary(Mul, count, this.text_length(&text)))
            }
            None => this.value(args.at(0)).map(|value| size_of(this, &value)),
        });
        size.map(Value::Number)
    }),
    ("storage_size", "a kind?", |this, args| {
        let (_, element) = this.capture(|this| match this.reference(args.at(0))? {
            Some(expr::Reference::Number(place)) => {
                Ok(Expr::long(this.unit.vars[place.var].ty.bytes() as i64))
            }
            Some(expr::Reference::Text(text)) => Ok(this.text_length(&text)),
            None => this.value(args.at(0)).map(|value| size_of(this, &value)),
        });
        this.integer_result(fold::binary(Mul, element?, Expr::long(8)), args.get(1))
    }),
    ("transfer", "source mold", transfer),
];

fn operand<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Expr> {
    let x = this.number_of(args.at(0), is_real, "a real")?;
    Ok(this.reusable(x))
}

fn int(value: i64) -> Expr {
    Expr::int(Type::INT, value)
}

fn digits(x: &Expr) -> Expr {
    int(if kind(x.ty) == 4 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }.into())
}

fn exponent(x: &Expr) -> Expr {
    pure_call(&library::EXPONENT, [by_value(x.clone(), Type::Real(8))])
}

fn scale(x: Expr, power: Expr) -> Expr {
    let ty = x.ty;
    pure_call(&library::SCALE, [by_value(x, Type::Real(8)), by_value(power, Type::INT)]).to(ty)
}

fn with_exponent(x: Expr, wanted: Expr) -> Expr {
    let power = fold::binary(Sub, fold::convert(wanted, Type::INT), exponent(&x));
    if_finite(x.clone(), scale(x, power))
}

/// A value that means something for a finite `x` only, and is a NaN otherwise.
fn if_finite(x: Expr, value: Expr) -> Expr {
    let (largest, nan) = (inquiry::huge(x.ty).expect("it is a real"), fold::real(x.ty, f64::NAN));
    fold::select(fold::binary(BinaryOp::Le, fold::apply(Intrinsic::Abs, [x]), largest), value, nan)
}

fn size_of(this: &Lowerer, value: &Value) -> Expr {
    match value {
        Value::Text(text) => this.text_length(text),
        Value::Hollerith(bytes) => Expr::long(bytes.len() as i64),
        other => Expr::long(other.ty().unwrap_or(Type::INT).bytes() as i64),
    }
}

/// Of scalars. What the source is too short to fill is left as zeros or blanks.
fn transfer<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Value> {
    let (source, mold) = (this.value(args.at(0))?, this.value(args.at(1))?);
    let bytes = fold::apply(Intrinsic::Min, [size_of(this, &source), size_of(this, &mold)]);
    let source = match (source, &mold) {
        (constant @ (Value::Text(Text::Literal(_)) | Value::Hollerith(_)), Value::Number(mold)) => {
            return constant.coerce(mold.ty, args.span).map(Value::Number);
        }
        (text @ (Value::Text(_) | Value::Hollerith(_)), _) => {
            let copy = Place::of(this.text_temporary("source", size_of(this, &text)));
            this.assign_text(Text::Place(copy.clone()), text.text(args.span)?);
            Arg::Ref(copy)
        }
        (number, _) => Arg::Temp(number.number(None, args.span)?),
    };
    let (result, value) = match mold {
        Value::Text(mold) => {
            let result = Place::of(this.text_temporary("transfer", this.text_length(&mold)));
            this.assign_text(Text::Place(result.clone()), Text::Literal(Vec::new()));
            (result.clone(), Value::Text(Text::Place(result)))
        }
        mold => {
            let ty = mold.number(None, args.at(1).span)?.ty;
            let result = this.unit.new_temporary("transfer", ty);
            this.set(result, fold::zero(ty));
            (Place::of(result), Value::Number(this.unit.load(result)))
        }
    };
    this.runtime(&library::TRANSFER, [Arg::Ref(result), source, Arg::Value(bytes)]);
    Ok(value)
}
