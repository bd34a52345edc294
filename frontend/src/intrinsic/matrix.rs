//! `MATMUL`.

use oxyc_ir::{Expr, ExprKind, fold};

use super::operands::Operands;
use super::reduction::ring;
use super::signature::{ArrayEntry, Gives, Takes};
use crate::builder::{Array, Axis, Builder, Value};
use crate::types::SUMMABLE;

pub const TABLE: &[ArrayEntry] =
    &[("matmul", "matrix_a matrix_b", &[Takes::Ranked(SUMMABLE)], Gives::Common, multiply)];

/// A product with so few columns does not pay for a copy of its first factor.
const FEW_COLUMNS: i64 = 8;

/// A plain nest, in which each element's terms are added in order. The loop transformations block it.
fn multiply(code: &mut Builder, args: &Operands) -> Array {
    let [mut a, b] = [0, 1].map(|position| args.array(code, position));
    let (rows, ty, [times, plus]) = (a.rank() - 1, args.ty, ring(args.ty));
    code.check_extents(&a.axes[rows], &b.axes[0]);
    let is_wide =
        b.axes.get(1).is_some_and(|axis| axis.count.as_int().is_none_or(|count| count > FEW_COLUMNS));
    let mut by_rows = rows == 0 || runs_along_rows(code, &a);
    if rows == 1 && by_rows && is_wide {
        (a, by_rows) = (code.copy_of(&a), false);
    }
    let (a, b) = (code.cheap(a), code.cheap(b));
    let inner = [if a.axes[rows].count.as_int().is_some() { &a.axes[rows] } else { &b.axes[0] }.clone()];
    let outer: Vec<Axis> = [&a.axes[..rows], &b.axes[1..]].concat();
    let (result, zero) = (code.temporary("matmul", ty, None, &outer), fold::zero(ty));
    let add_term = |code: &mut Builder, total: Value, at: &[Expr], term: &[Expr]| {
        let factors = [a.at(code, &[&at[..rows], term].concat()), b.at(code, &[term, &at[rows..]].concat())];
        let [x, y] = factors.map(|element| element.number().to(ty));
        code.put(total.clone(), Expr::binary(plus, total.number(), Expr::binary(times, x, y)).into());
    };
    if by_rows {
        code.for_each(&outer, |code, at| {
            let total = code.unit.new_temporary("total", ty);
            code.set(total, zero);
            code.for_each(&inner, |code, term| add_term(code, code.unit.load(total).into(), at, term));
            code.put_at(&result, at, code.unit.load(total).into());
        });
        return result;
    }
    let zero = code.scalar(zero.into());
    code.fill(&result, &zero, None);
    code.for_each(&[&outer[..1], &inner, &outer[1..]].concat(), |code, at| {
        let element = [&at[..1], &at[2..]].concat();
        let total = result.at(code, &element);
        add_term(code, total, &element, &at[1..2]);
    });
    result
}

/// Whether it is a stored matrix that is transposed.
fn runs_along_rows(code: &mut Builder, matrix: &Array) -> bool {
    let [corner, next] = [0, 1].map(|column| {
        let element = code.aside(|code| matrix.at(code, &[Expr::long(0), Expr::long(column)])).1.number();
        if let ExprKind::Load(place) = element.kind { place.indices().next().cloned() } else { None }
    });
    matrix.is_cheap && corner != next
}
