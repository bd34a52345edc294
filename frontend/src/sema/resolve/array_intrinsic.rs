//! The ranks that the intrinsic functions take and give.

use oxyc_ir::limits::RANK;
use oxyc_ir::source::Span;

use super::actuals::Actuals;
use super::failure::{Checked, fail, mismatch};
use super::resolver::Resolver;
use super::written::keyword;
use crate::intrinsic::{Function, position_of};
use crate::sema::expr::{Argument, Expr};
use crate::syntax::ast;
use crate::types::{self, is_logical};

pub fn require_array(value: Expr) -> Checked<Expr> {
    check_array(&value).map(|()| value)
}

fn check_array(value: &Expr) -> Checked<()> {
    if value.rank > 0 {
        return Ok(());
    }
    fail(value.span, "this is a scalar, but an array is needed", "check the declarations of its names")
}

fn check_rank(value: &Expr, ranks: &[usize]) -> Checked<()> {
    if ranks.contains(&value.rank) {
        return Ok(());
    }
    let mut wanted: Vec<_> = ranks.iter().map(usize::to_string).collect();
    wanted.dedup();
    let message = format!("this has rank {}, but rank {} is needed", value.rank, wanted.join(" or "));
    fail(value.span, message, "take a section, or use `RESHAPE`")
}

/// The dimension, from 0, that `DIM=` names, if that is constant.
pub fn known_dimension(dim: &Expr, rank: usize) -> Checked<Option<usize>> {
    match dim.as_int() {
        Some(known) if !(1..=rank as i64).contains(&known) => fail(
            dim.span,
            format!("the array has no dimension {known}"),
            format!("give one from 1 to {rank}"),
        ),
        known => Ok(known.map(|known| known as usize - 1)),
    }
}

impl<'a> Resolver<'a> {
    /// A reduction's mask may stand in the place of its `DIM`.
    pub fn function_actuals(
        &mut self,
        function: &Function,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Actuals<'a>> {
        if let Some(dim) =
            position_of(function.dummies, "dim").filter(|_| function.dummies.contains("dim? mask?"))
            && let Some((None, given)) = list.get(dim).map(keyword)
            && is_logical(self.operand(given)?.ty)
        {
            let mut actuals =
                Actuals::new(function.name, &function.dummies.replace("dim? ", ""), list, span)?;
            actuals.list.insert(dim, None);
            return Ok(actuals);
        }
        let dummies = if function.dummies == "y x?" && list.len() == 1 { "x" } else { function.dummies };
        Actuals::new(function.name, dummies, list, span)
    }

    /// Checks the ranks of the arguments too.
    pub fn result_rank(&self, function: &Function, args: &[Option<Argument>], span: Span) -> Checked<usize> {
        let given = |position: usize| match args.get(position)? {
            Some(Argument::Value(value)) => Some(value),
            _ => None,
        };
        if !function.takes_arrays() {
            let values = (0..args.len()).filter_map(given).filter(|_| function.is_elemental);
            return self
                .check_conform(values.clone())
                .map(|()| values.map(|value| value.rank).max().unwrap_or(0));
        }
        let named = |dummy| given(position_of(function.dummies, dummy)?);
        let (array, second) = (given(0).expect("it is required"), || given(1).expect("it is required"));
        if !matches!(function.name, "spread" | "transfer") {
            check_array(array)?;
        }
        let rank = array.rank + usize::from(function.name == "spread");
        named("dim").map(|dim| known_dimension(dim, rank)).transpose()?;
        let ranked = |dummy, ranks: &[usize]| named(dummy).map_or(Ok(()), |value| check_rank(value, ranks));
        match function.name {
            "transfer" => Ok(usize::from(second().rank > 0 || named("size").is_some())),
            "spread" if rank > RANK => {
                fail(span, format!("an array has 1 to {RANK} dimensions"), "use a loop")
            }
            "spread" => Ok(rank),
            "transpose" => check_rank(array, &[2]).map(|()| 2),
            "cshift" | "eoshift" => {
                ranked("shift", &[0, rank - 1]).and(ranked("boundary", &[0, rank - 1])).map(|()| rank)
            }
            "pack" => self.check_conform([array, second()]).and(ranked("vector", &[1])).map(|()| 1),
            "unpack" => {
                check_rank(array, &[1]).and(check_array(second()))?;
                self.check_conform(named("mask").into_iter().chain(named("field"))).map(|()| second().rank)
            }
            "reshape" => {
                ranked("shape", &[1])
                    .and(ranked("order", &[1]))
                    .and(named("pad").map_or(Ok(()), check_array))?;
                self.check_conform(named("shape").into_iter().chain(named("order")))?;
                match self.constant_extent(second(), 0).map(|size| size as usize) {
                    Some(rank @ 1..=RANK) => Ok(rank),
                    _ => fail(
                        second().span,
                        format!("a shape has a constant size, from 1 to {RANK}"),
                        "list its extents",
                    ),
                }
            }
            "dot_product" | "matmul" => self.product_rank(function, array, second()),
            _ => {
                self.check_conform([array].into_iter().chain(named("mask")))?;
                Ok(if named("dim").is_some() {
                    rank - 1
                } else {
                    usize::from(function.name.ends_with("loc"))
                })
            }
        }
    }

    fn product_rank(&self, function: &Function, a: &Expr, b: &Expr) -> Checked<usize> {
        let [first, second]: [&[usize]; 2] = match (function.name, a.rank) {
            ("dot_product", _) => [&[1], &[1]],
            (_, 1) => [&[1], &[2]],
            _ => [&[1, 2], &[1, 2]],
        };
        check_rank(a, first).and(check_rank(b, second))?;
        self.check_extents((a, a.rank - 1), (b, 0))?;
        match types::common(a.ty, b.ty) {
            None => mismatch(b.span, b.ty, "the type of the first argument"),
            Some(_) => Ok(a.rank + b.rank - 2),
        }
    }
}
