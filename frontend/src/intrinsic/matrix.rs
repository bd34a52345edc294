//! `MATMUL`.

use oxyc_ir::{Expr, fold};

use super::operands::Operands;
use super::reduction::ring;
use super::signature::{ArrayEntry, Gives, Takes};
use crate::builder::{Array, Builder};
use crate::types::SUMMABLE;

pub const TABLE: &[ArrayEntry] =
    &[("matmul", "matrix_a matrix_b", &[Takes::Ranked(SUMMABLE)], Gives::Common, multiply)];

/// The plain nest, in which each element's terms are added in order. The loop transformations block it.
fn multiply(code: &mut Builder, args: &Operands) -> Array {
    let [a, b] = [0, 1].map(|position| {
        let factor = args.array(code, position);
        code.cheap(factor)
    });
    let (rows, ty, [times, plus]) = (a.rank() - 1, args.ty, ring(args.ty));
    code.check_extents(&a.axes[rows], &b.axes[0]);
    let result = code.temporary("matmul", ty, None, &[&a.axes[..rows], &b.axes[1..]].concat());
    let zero = code.scalar(fold::zero(ty).into());
    code.fill(&result, &zero, None);
    code.for_each(&[&a.axes[..], &b.axes[1..]].concat(), |code, at| {
        let [x, y] = [a.at(code, at), b.at(code, &at[rows..])].map(|element| element.number().to(ty));
        let total = result.at(code, &[&at[..rows], &at[rows + 1..]].concat());
        code.put(total.clone(), Expr::binary(plus, total.number(), Expr::binary(times, x, y)).into());
    });
    result
}
