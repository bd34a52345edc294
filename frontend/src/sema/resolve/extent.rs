//! The shapes of array expressions, as far as declarations give them, and whether they conform.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{BinaryOp, Side, Type};

use super::failure::Checked;
use super::resolver::Resolver;
use crate::builder::Operation;
use crate::intrinsic;
use crate::sema::expr::{Argument, Entries, Expr, ExprKind, IndexRange, Subscript};

fn described(rank: usize) -> String {
    if rank == 0 { "is a scalar".to_owned() } else { format!("has rank {rank}") }
}

impl Resolver<'_> {
    /// As a `LONG`. It fails for the last dimension of an assumed size.
    pub fn extent_of(&mut self, array: &Expr, dim: usize) -> Checked<Expr> {
        if let Some(whole) = array.as_whole() {
            return self.extent(whole.symbol, dim, array.span);
        }
        Ok(match self.constant_extent(array, dim) {
            Some(extent) => Expr::int(Type::LONG, extent, array.span),
            None => Expr::scalar(Type::LONG, ExprKind::Extent(array.clone().into(), dim), array.span),
        })
    }

    /// The number of elements, as a `LONG`.
    pub fn element_count(&mut self, value: &Expr) -> Checked<Expr> {
        (0..value.rank).try_fold(Expr::int(Type::LONG, 1, value.span), |count, dim| {
            let extent = self.extent_of(value, dim)?;
            Ok(self.binary(BinaryOp::Mul, count, extent))
        })
    }

    /// What `LBOUND` or `UBOUND` gives, as a `LONG`. Only a whole array that is not empty has bounds of its own.
    pub fn bound_of(&mut self, array: &Expr, dim: usize, side: Side) -> Checked<Expr> {
        let span = array.span;
        let long = |value| Expr::int(Type::LONG, value, span);
        let whole = array.designator().filter(|whole| whole.has_own_bounds());
        let lower = match (&array.kind, whole.filter(|_| matches!(array.kind, ExprKind::Designator(_)))) {
            (ExprKind::ConstantArray(constant), _) => long(constant.dims[dim].0),
            (_, Some(whole)) if whole.parent.is_some() && self.symbols[whole.symbol].attributes.described => {
                Expr::scalar(Type::LONG, ExprKind::Lower(array.clone().into(), dim), span)
            }
            (_, Some(whole)) => self.bound(whole.symbol, dim, Side::Lower, span)?,
            _ => long(1),
        };
        let extent = match (self.extent_of(array, dim), side) {
            (Err(_), Side::Lower) => return Ok(lower),
            (extent, _) => extent?,
        };
        if lower.as_int() == Some(1) {
            return Ok(if side == Side::Lower { lower } else { extent });
        }
        let has_elements = self.binary(BinaryOp::Gt, extent.clone(), long(0));
        let [own, usual] = match side {
            Side::Lower => [lower, long(1)],
            Side::Upper => {
                let next = self.binary(BinaryOp::Add, lower, extent);
                [self.binary(BinaryOp::Sub, next, long(1)), long(0)]
            }
        };
        let args = [own, usual, has_elements].map(|value| Some(Argument::Value(value)));
        let merge = intrinsic::function("merge").expect("`MERGE` is an intrinsic");
        Ok(self.folded(Expr::scalar(Type::LONG, ExprKind::Intrinsic(merge, args.into()), span)))
    }

    pub fn constant_extent(&self, array: &Expr, dim: usize) -> Option<i64> {
        let of_operand = |operand: &Expr| (operand.rank > 0).then(|| self.constant_extent(operand, dim))?;
        match &array.kind {
            ExprKind::ConstantArray(constant) => Some(constant.dims[dim].1),
            ExprKind::Constructor(items, _) => self.constant_count(items),
            ExprKind::Designator(each)
                if let Some(records) = each.parent.as_ref().filter(|parent| parent.rank > 0) =>
            {
                self.constant_extent(records, dim)
            }
            ExprKind::Designator(whole) if whole.subscripts.is_empty() => {
                self.var(whole.symbol).dims.get(dim)?.extent()?.try_into().ok()
            }
            ExprKind::Designator(section) => self.section_extent(&section.subscripts, dim, |own| {
                let declared = &self.var(section.symbol).dims[own];
                [declared.lower.as_int(), declared.upper.as_ref().and_then(Expr::as_int)]
            }),
            ExprKind::Part(_, subscripts) => self.section_extent(subscripts, dim, |_| [None; 2]),
            ExprKind::Operation(Operation::Length, _) => None,
            ExprKind::Operation(_, operands) => operands.iter().find_map(of_operand),
            ExprKind::Intrinsic(function, args) => {
                let value = |position: usize| match args.get(position)? {
                    Some(Argument::Value(value)) => Some(value),
                    _ => None,
                };
                match function.name {
                    _ if function.is_elemental => (0..args.len()).filter_map(value).find_map(of_operand),
                    "cshift" | "eoshift" => of_operand(value(0)?),
                    "transpose" => self.constant_extent(value(0)?, 1 - dim),
                    "reshape" if let ExprKind::ConstantArray(shape) = &value(1)?.kind => {
                        shape.values[dim].clone().number().as_int()
                    }
                    "maxloc" | "minloc" | "findloc"
                        if value(intrinsic::position_of(function.dummies, "dim")?).is_none() =>
                    {
                        Some(value(0)?.rank as i64)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// `bounds` gives those of a dimension of the whole array.
    fn section_extent(
        &self,
        subscripts: &[Subscript],
        dim: usize,
        bounds: impl Fn(usize) -> [Option<i64>; 2],
    ) -> Option<i64> {
        match subscripts.iter().enumerate().filter(|(_, subscript)| subscript.rank() > 0).nth(dim)? {
            (_, Subscript::Index(vector)) => self.constant_extent(vector, 0),
            (own, Subscript::Triplet(parts)) => {
                let [lower, upper] = bounds(own);
                let part = |position: usize, usual| parts[position].as_ref().map_or(usual, Expr::as_int);
                trips([part(0, lower), part(1, upper), part(2, Some(1))])
            }
        }
    }

    fn constant_count(&self, items: &[Entries]) -> Option<i64> {
        items.iter().try_fold(0i64, |count, item| {
            count.checked_add(match item {
                Entries::Value(value) => (0..value.rank)
                    .try_fold(1i64, |size, dim| size.checked_mul(self.constant_extent(value, dim)?))?,
                Entries::ImpliedDo(range, inner) => {
                    let IndexRange { bounds, .. } = &**range;
                    trips(bounds.each_ref().map(Expr::as_int))?.checked_mul(self.constant_count(inner)?)?
                }
            })
        })
    }

    /// Those that are arrays must have one rank, and one extent in each dimension where that is known.
    pub fn check_conform<'e>(&self, operands: impl IntoIterator<Item = &'e Expr>) -> Checked<()> {
        let mut arrays = operands.into_iter().filter(|operand| operand.rank > 0);
        let Some(first) = arrays.next() else { return Ok(()) };
        arrays.try_for_each(|other| {
            self.check_ranks(first, other)?;
            (0..first.rank).try_for_each(|dim| self.check_extents((first, dim), (other, dim)))
        })
    }

    fn check_ranks(&self, first: &Expr, other: &Expr) -> Checked<()> {
        if first.rank == other.rank {
            return Ok(());
        }
        let error =
            Diagnostic::error(other.span, format!("the ranks differ: this {}", described(other.rank)));
        let error = error.with_label(first.span, format!("this {}", described(first.rank)));
        Err(error.with_help("take an element or a section, or use `RESHAPE` or `SPREAD`").into())
    }

    /// Each array comes with one of its dimensions.
    pub fn check_extents(&self, (first, a): (&Expr, usize), (other, b): (&Expr, usize)) -> Checked<()> {
        match self.constant_extent(first, a).zip(self.constant_extent(other, b)) {
            Some((wanted, own)) if wanted != own => {
                let message = format!("the shapes differ: dimension {} of this has extent {own}", b + 1);
                let label = format!("dimension {} of this has extent {wanted}", a + 1);
                let error = Diagnostic::error(other.span, message).with_label(first.span, label);
                Err(error.with_help("take sections of the same extent").into())
            }
            _ => Ok(()),
        }
    }

    pub fn check_assignable(&self, target: &Expr, value: &Expr) -> Checked<()> {
        if value.rank > 0 {
            self.check_ranks(target, value)?;
        }
        self.check_conform([target, value])
    }
}

fn trips([first, last, step]: [Option<i64>; 3]) -> Option<i64> {
    Some(last?.checked_sub(first?)?.checked_add(step?)?.checked_div(step?)?.max(0))
}
