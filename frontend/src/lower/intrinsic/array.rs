//! The intrinsics that make one number of an array or a section.

use super::section::Elements;
use super::*;
use BinaryOp::*;

pub const TABLE: &[Entry<Value>] = &[
    ("maxval", "array dim?", |this, args| extreme_value(this, args, true)),
    ("minval", "array dim?", |this, args| extreme_value(this, args, false)),
    ("maxloc", "array dim?", |this, args| extreme_position(this, args, true)),
    ("minloc", "array dim?", |this, args| extreme_position(this, args, false)),
    ("sum", "array dim?", |this, args| accumulate(this, args, Add, 0)),
    ("product", "array dim?", |this, args| accumulate(this, args, Mul, 1)),
    ("dot_product", "vector_a vector_b", dot_product),
    ("size", "array dim?", |this, args| {
        let size = match args.get(1) {
            Some(_) => dimension(this, args).and_then(|(var, dim)| this.extent(var, dim, args.span))?,
            None => whole_array(this, args).and_then(|array| this.element_count(&array))?,
        };
        this.integer_result(size, None)
    }),
    ("lbound", "array dim", |this, args| bound(this, args, Side::Lower)),
    ("ubound", "array dim", |this, args| bound(this, args, Side::Upper)),
];

fn whole_array<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Place> {
    match this.reference(args.at(0))?.as_ref().and_then(expr::Reference::place) {
        Some(place) if this.is_whole_array(place) => Ok(place.clone()),
        _ => fail(
            args.at(0).span,
            format!("`{}` takes the name of an array", args.name),
            "if it is your own function, declare it `EXTERNAL`",
        ),
    }
}

fn dimension<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<(VarId, usize)> {
    let (var, dim) = (whole_array(this, args)?.var, this.constant_int(args.at(1))?);
    let rank = this.unit.vars[var].dims.len();
    if !(1..=rank as i64).contains(&dim) {
        return fail(
            args.at(1).span,
            format!("the array has no dimension {dim}"),
            format!("give one from 1 to {rank}"),
        );
    }
    Ok((var, dim as usize - 1))
}

fn bound<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, side: Side) -> Lowered<Value> {
    let (var, dim) = dimension(this, args)?;
    this.integer_result(this.bound(var, dim, side, args.span)?, None)
}

/// The elements and their type. A result that would be an array is refused.
fn operand<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    along_one: bool,
    fits: fn(Type) -> bool,
) -> Lowered<(Elements, Type)> {
    let elements = this.elements(args.at(0))?;
    let dim = args.get(1).map(|dim| this.constant_int(dim)).transpose()?;
    let ty = this.unit.vars[elements.first.var].ty;
    if ((along_one || dim.is_some()) && elements.rank() > 1) || dim.is_some_and(|dim| dim != 1) {
        return array_syntax(args.span);
    }
    if fits(ty) { Ok((elements, ty)) } else { value::mismatch(args.at(0).span, ty, "an array of numbers") }
}

fn accumulate<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, op: BinaryOp, start: i64) -> Lowered<Value> {
    let (elements, ty) = operand(this, args, false, |ty| !matches!(ty, Type::Char | Type::Logical(_)))?;
    let total = this.unit.new_temporary(args.name, ty);
    this.set(total, fold::convert(Expr::long(start), ty));
    this.for_each(elements, |this, element| {
        this.set(total, Expr::binary(op, this.unit.load(total), Expr::load(ty, element)));
        Ok(())
    })?;
    Ok(Value::Number(this.unit.load(total)))
}

fn dot_product<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>) -> Lowered<Value> {
    let index = this.unit.new_temporary("index", Type::LONG);
    let mut vector = |written: &'a ast::Expr| {
        let elements = this.elements(written)?;
        let ty = this.unit.vars[elements.first.var].ty;
        if elements.rank() != 1 || matches!(ty, Type::Char | Type::Logical(_)) {
            return fail(
                written.span,
                "this is not a vector of numbers",
                "give an array or section of rank 1",
            );
        }
        let (count, element) = elements.along(this.unit.load(index));
        Ok((count, Expr::load(ty, element)))
    };
    let ((count, a), (_, b)) = (vector(args.at(0))?, vector(args.at(1))?);
    let ty = value::common_type(a.ty, b.ty).ok_or(Failure(None))?;
    let a = if value::is_complex(a.ty) { fold::apply(Intrinsic::Conj, [a]) } else { a };
    let total = this.unit.new_temporary(args.name, ty);
    this.set(total, fold::zero(ty));
    let sum = Expr::binary(Add, this.unit.load(total), Expr::binary(Mul, a.to(ty), b.to(ty)));
    let (body, ()) = this.capture(|this| this.set(total, sum));
    let (start, end, step) = (Expr::long(0), fold::binary(Sub, count, Expr::long(1)), Expr::long(1));
    this.emit(StmtKind::Do(Do { var: index, start, end, step, body, directive: None }.into()));
    Ok(Value::Number(this.unit.load(total)))
}

/// Gives the extreme value, its first position or 0 if all are NaN, and the number of elements.
fn search<'a>(
    this: &mut Lowerer<'a>,
    args: &Actuals<'a>,
    along_one: bool,
    largest: bool,
) -> Lowered<[Expr; 3]> {
    let (elements, ty) = operand(this, args, along_one, |ty| ty.is_int() || value::is_real(ty))?;
    let best = this.unit.new_temporary(args.name, ty);
    let [position, count] = ["position", "count"].map(|name| this.unit.new_temporary(name, Type::LONG));
    let huge = inquiry::huge(ty).ok_or(Failure(None))?;
    this.set(
        best,
        if !largest {
            huge
        } else if ty.is_int() {
            fold::not(huge)
        } else {
            fold::negate(huge)
        },
    );
    this.set(position, Expr::long(0));
    this.set(count, Expr::long(0));
    this.for_each(elements, |this, element| {
        let element = Expr::load(ty, element);
        this.set(count, Expr::binary(Add, this.unit.load(count), Expr::long(1)));
        let is_first = Expr::binary(
            And,
            is_zero(this.unit.load(position)),
            Expr::binary(Eq, element.clone(), element.clone()),
        );
        let is_better = Expr::binary(if largest { Gt } else { Lt }, element.clone(), this.unit.load(best));
        let (take, ()) = this.capture(|this| {
            this.set(best, element);
            this.set(position, this.unit.load(count));
        });
        this.emit(StmtKind::If(Expr::binary(Or, is_better, is_first), take, Vec::new()));
        Ok(())
    })?;
    Ok([best, position, count].map(|var| this.unit.load(var)))
}

fn is_zero(count: Expr) -> Expr {
    Expr::binary(Eq, count, Expr::long(0))
}

fn extreme_value<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, largest: bool) -> Lowered<Value> {
    let [best, position, count] = search(this, args, false, largest)?;
    let all_nan = Expr::binary(And, is_zero(position), fold::not(is_zero(count)));
    Ok(Value::Number(if best.ty.is_int() {
        best
    } else {
        Expr::select(all_nan, fold::real(best.ty, f64::NAN), best)
    }))
}

fn extreme_position<'a>(this: &mut Lowerer<'a>, args: &Actuals<'a>, largest: bool) -> Lowered<Value> {
    let [_, position, count] = search(this, args, true, largest)?;
    let first = fold::apply(Intrinsic::Min, [count, Expr::long(1)]);
    this.integer_result(fold::apply(Intrinsic::Max, [position, first]), None)
}
