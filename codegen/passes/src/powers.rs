//! How gfortran multiplies out a power with a constant integer exponent. The order decides the last bit.

use std::collections::BTreeMap;

use oxyc_ir::{Const, Expr, ExprKind, Float, Type};

/// The exponent, if a power of a base of this type is multiplied out. With one below zero, it is then inverted.
pub fn multiplied_out(base: Type, exponent: &Expr) -> Option<i64> {
    let whole = match exponent.kind {
        ExprKind::Const(Const::Real(Float(n))) if [-1.0, 1.0, 2.0].contains(&n) => n as i64,
        ExprKind::Const(Const::WideReal(n)) => n.as_double().filter(|n| [-1.0, 1.0, 2.0].contains(n))? as i64,
        _ => exponent.as_int()?,
    };
    matches!((whole, base), (0.., Type::Int(_)) | (-1..=2, Type::Complex(_)) | (_, Type::Real(_)))
        .then_some(whole)
}

/// The powers from 2 up that lead to `x**n`, each with the two earlier ones whose product it is.
pub fn chain(n: u64) -> BTreeMap<u64, [u64; 2]> {
    let (mut steps, mut pending) = (BTreeMap::new(), vec![n]);
    while let Some(n) = pending.pop() {
        if n >= 2 && !steps.contains_key(&n) {
            steps.insert(n, [split(n), n - split(n)]);
            pending.extend(steps[&n]);
        }
    }
    steps
}

/// For `n >= 2`, the `k` such that `x**n` is computed as `x**k * x**(n-k)`.
fn split(n: u64) -> u64 {
    /// The odd exponents below 64, whose shortest addition chains follow no rule.
    const ODD: [u8; 32] = [
        1, 2, 3, 4, 6, 6, 10, 9, 16, 16, 12, 13, 17, 18, 24, 26, 17, 19, 33, 26, 25, 40, 27, 44, 32, 34, 29,
        44, 31, 34, 60, 36,
    ];
    match n {
        _ if n.is_multiple_of(2) => n / 2,
        ..64 => ODD[n as usize / 2].into(),
        _ => n - n % 8,
    }
}
