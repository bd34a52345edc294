//! The intrinsics that ask about a type, and do not evaluate their argument.

use super::*;

pub const TABLE: &[Entry<Value>] = &[
    ("kind", "x", |this, args| property(this, args, |ty| Some(value::kind(ty).into()))),
    ("bit_size", "i", |this, args| {
        limit(this, args, |ty| ty.is_int().then(|| Expr::int(ty, 8 * ty.bytes() as i64)))
    }),
    ("radix", "x", |this, args| property(this, args, |_| Some(2))),
    ("digits", "x", |this, args| {
        property(this, args, |ty| of_real(ty, 24, 53).or(ty.is_int().then_some(8 * ty.bytes() as i64 - 1)))
    }),
    ("minexponent", "x", |this, args| property(this, args, |ty| of_real(ty, -125, -1021))),
    ("maxexponent", "x", |this, args| property(this, args, |ty| of_real(ty, 128, 1024))),
    ("precision", "x", |this, args| property(this, args, |ty| of_real(ty, 6, 15))),
    ("range", "x", |this, args| property(this, args, decimal_range)),
    ("epsilon", "x", |this, args| limit(this, args, |ty| real(ty, f32::EPSILON, f64::EPSILON))),
    ("tiny", "x", |this, args| limit(this, args, |ty| real(ty, f32::MIN_POSITIVE, f64::MIN_POSITIVE))),
    ("huge", "x", |this, args| limit(this, args, huge)),
    ("selected_int_kind", "r", |this, args| {
        let range = this.constant_int(args.at(0))?;
        let kind = [1, 2, 4, 8].into_iter().find(|&kind| decimal_range(Type::Int(kind)) >= Some(range));
        this.integer_result(Expr::long(kind.map_or(if range <= 38 { 16 } else { -1 }, i64::from)), None)
    }),
    ("selected_char_kind", "name", |this, args| {
        let Text::Literal(name) = this.constant(args.at(0))?.text(args.span)? else {
            return Err(Failure(None));
        };
        let kind = match name.to_ascii_lowercase().trim_ascii_end() {
            b"ascii" | b"default" => 1,
            b"iso_10646" => 4,
            _ => -1,
        };
        this.integer_result(Expr::long(kind), None)
    }),
    ("rank", "a", |this, args| {
        let subject = args.at(0);
        let (_, rank) = this.capture(|this| match subject.as_name().map(|name| this.symbol(name)) {
            Some(id) => Ok(this.symbols[id].dims.map_or(0, <[_]>::len)),
            None if this.is_section(subject) => this.elements(subject).map(|elements| elements.rank()),
            None => this.value(subject).map(|_| 0),
        });
        this.integer_result(Expr::long(rank? as i64), None)
    }),
    ("selected_real_kind", "p? r? radix?", |this, args| {
        let mut wanted = |position| args.get(position).map_or(Ok(0), |least| this.constant_int(least));
        let kind = match (wanted(0)?, wanted(1)?) {
            _ if !matches!(wanted(2)?, 0 | 2) => -5,
            (..=6, ..=37) => 4,
            (..=15, ..=307) => 8,
            // A declaration with one of gfortran's wider kinds is an error, which a narrower answer would hide.
            (..=18, ..=4931) => 10,
            (..=33, ..=4931) => 16,
            (34.., ..=4931) => -1,
            (..=33, _) => -2,
            _ => -3,
        };
        this.integer_result(Expr::long(kind), None)
    }),
];

fn of_real<T>(ty: Type, single: T, double: T) -> Option<T> {
    match ty {
        Type::Real(4) | Type::Complex(4) => Some(single),
        Type::Real(_) | Type::Complex(_) => Some(double),
        _ => None,
    }
}

fn real(ty: Type, single: f32, double: f64) -> Option<Expr> {
    of_real(ty, single.into(), double).filter(|_| value::is_real(ty)).map(|value| fold::real(ty, value))
}

pub fn huge(ty: Type) -> Option<Expr> {
    if ty.is_int() {
        Some(Expr::int(ty, i64::MAX >> (64 - 8 * ty.bytes())))
    } else {
        real(ty, f32::MAX, f64::MAX)
    }
}

fn decimal_range(ty: Type) -> Option<i64> {
    of_real(ty, 37, 307).or_else(|| Some(huge(ty)?.as_int()?.ilog10().into()))
}

/// Asks a question about the type of the first argument.
fn ask<'a, T>(this: &mut Lowerer<'a>, args: &Actuals<'a>, question: fn(Type) -> Option<T>) -> Lowered<T> {
    let subject = args.at(0);
    let (_, ty) =
        this.capture(|this| match this.reference(subject)?.as_ref().and_then(expr::Reference::place) {
            Some(place) => Ok(this.unit.vars[place.var].ty),
            None => this.value(subject).map(|value| value.ty().unwrap_or(Type::INT)),
        });
    let ty = ty?;
    question(ty)
        .map_or_else(|| value::mismatch(subject.span, ty, &format!("another type for `{}`", args.name)), Ok)
}

fn property<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    question: fn(Type) -> Option<i64>,
) -> Lowered<Value> {
    let answer = ask(this, args, question)?;
    this.integer_result(Expr::long(answer), None)
}

fn limit<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    question: fn(Type) -> Option<Expr>,
) -> Lowered<Value> {
    ask(this, args, question).map(Value::Number)
}
