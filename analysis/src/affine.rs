//! Integer polynomials over symbols: the form in which subscripts and loop bounds are compared.
//!
//! A subscript is affine when it is linear in the loop indices. Its coefficients may be
//! polynomials in values that the loops leave alone, as in `1 + (i-1)*incx`.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use oxyc_ir::{BinaryOp, Expr, ExprKind, Type, UnaryOp};

/// A sum of products of symbols. Each product is sorted, and no coefficient is zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Poly<S>(BTreeMap<Vec<S>, i64>);

/// Beyond this many terms, an expression is not worth following.
const MOST_TERMS: usize = 64;

impl<S: Ord + Clone> Poly<S> {
    pub fn constant(value: i64) -> Self {
        Self::from_terms([(Vec::new(), value)])
    }

    pub fn symbol(symbol: S) -> Self {
        Self::from_terms([(vec![symbol], 1)])
    }

    pub fn from_terms(terms: impl IntoIterator<Item = (Vec<S>, i64)>) -> Self {
        let mut sum = BTreeMap::new();
        for (mut product, coefficient) in terms {
            product.sort();
            let total: &mut i64 = sum.entry(product).or_default();
            *total = total.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Poly(sum)
    }

    /// Reads an integer expression. `leaf` gives the value of each part that is no sum or product.
    pub fn of(expr: &Expr, leaf: &mut impl FnMut(&Expr) -> Option<Self>) -> Option<Self> {
        let value = match &expr.kind {
            ExprKind::Const(_) => Self::constant(expr.as_int()?),
            ExprKind::Unary(UnaryOp::Neg, a) => -Self::of(a, leaf)?,
            ExprKind::Convert(a) if a.ty.is_int() && (a.ty.bytes() <= expr.ty.bytes()) => Self::of(a, leaf)?,
            ExprKind::Binary(BinaryOp::Add, a, b) => Self::of(a, leaf)? + Self::of(b, leaf)?,
            ExprKind::Binary(BinaryOp::Sub, a, b) => Self::of(a, leaf)? - Self::of(b, leaf)?,
            ExprKind::Binary(BinaryOp::Mul, a, b) => Self::of(a, leaf)? * Self::of(b, leaf)?,
            _ => return leaf(expr),
        };
        let modest = value.0.len() <= MOST_TERMS && value.0.keys().all(|product| product.len() <= 8);
        if modest { Some(value) } else { leaf(expr) }
    }

    /// Writes it out as a `LONG` expression.
    pub fn to_expr(&self, symbol: &mut impl FnMut(&S) -> Expr) -> Expr {
        let mut terms: Vec<_> = self.terms().collect();
        terms.sort_by_key(|(product, coefficient)| (product.is_empty(), *coefficient < 0));
        let mut sum: Option<Expr> = None;
        for (product, coefficient) in terms {
            let subtract = sum.is_some() && coefficient < 0;
            let scale = if subtract { coefficient.wrapping_neg() } else { coefficient };
            let term = (scale != 1 || product.is_empty())
                .then(|| Expr::long(scale))
                .into_iter()
                .chain(product.iter().map(|factor| symbol(factor).to(Type::LONG)))
                .reduce(|a, b| Expr::binary(BinaryOp::Mul, a, b));
            let op = if subtract { BinaryOp::Sub } else { BinaryOp::Add };
            sum = sum.into_iter().chain(term).reduce(|a, b| Expr::binary(op, a, b));
        }
        sum.unwrap_or(Expr::long(0))
    }

    /// What it comes to, if each symbol's value is known and nothing overflows.
    pub fn evaluate(&self, symbol: impl Fn(&S) -> Option<i64>) -> Option<i64> {
        self.terms().try_fold(0_i64, |sum, (product, scale)| {
            sum.checked_add(product.iter().try_fold(scale, |total, each| total.checked_mul(symbol(each)?))?)
        })
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[S], i64)> {
        self.0.iter().map(|(product, &coefficient)| (product.as_slice(), coefficient))
    }

    /// The symbols in it, with repeats.
    pub fn symbols(&self) -> impl Iterator<Item = &S> {
        self.0.keys().flatten()
    }

    pub fn mentions(&self, symbol: &S) -> bool {
        self.symbols().any(|other| other == symbol)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.symbols().next().is_none().then(|| self.constant_term())
    }

    pub fn constant_term(&self) -> i64 {
        self.0.get(&Vec::new()).copied().unwrap_or(0)
    }

    /// `(c, d)` such that this is `c*symbol + d`, if it is linear in the symbol.
    pub fn linear_in(&self, symbol: &S) -> Option<(Self, Self)> {
        let (mut scaled, mut rest) = (Vec::new(), Vec::new());
        for (product, coefficient) in self.terms() {
            let others: Vec<S> = product.iter().filter(|&factor| factor != symbol).cloned().collect();
            match product.len() - others.len() {
                0 => rest.push((others, coefficient)),
                1 => scaled.push((others, coefficient)),
                _ => return None,
            }
        }
        Some((Self::from_terms(scaled), Self::from_terms(rest)))
    }

    pub fn substitute(&self, symbol: &S, value: &Self) -> Self {
        let mut sum = Self::constant(0);
        for (product, coefficient) in self.terms() {
            let factor = |s: &S| if s == symbol { value.clone() } else { Self::symbol(s.clone()) };
            sum = sum + product.iter().fold(Self::constant(coefficient), |term, s| term * factor(s));
        }
        sum
    }

    /// `(q, r)` such that this is `q*divisor + r`, with as much in `q` as is plain to see.
    pub fn divide(&self, divisor: &Self) -> (Self, Self) {
        let (mut quotient, mut rest) = (Self::constant(0), self.clone());
        let Some((lead, scale)) = divisor.terms().max_by_key(|(product, _)| product.len()) else {
            return (quotient, rest);
        };
        for _ in 0..MOST_TERMS {
            let divisible = rest.terms().find_map(|(product, coefficient)| {
                let mut left = product.to_vec();
                for factor in lead {
                    left.remove(left.iter().position(|other| other == factor)?);
                }
                let times = coefficient.checked_div(scale)?;
                (times != 0).then(|| Self::from_terms([(left, times)]))
            });
            let Some(step) = divisible else { break };
            rest = rest - step.clone() * divisor.clone();
            quotient = quotient + step;
        }
        (quotient, rest)
    }
}

impl<S: Ord + Clone> From<i64> for Poly<S> {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl<S: Ord + Clone, T: Into<Poly<S>>> Add<T> for Poly<S> {
    type Output = Self;
    fn add(self, other: T) -> Self {
        Self::from_terms(self.0.into_iter().chain(other.into().0))
    }
}

impl<S: Ord + Clone, T: Into<Poly<S>>> Sub<T> for Poly<S> {
    type Output = Self;
    fn sub(self, other: T) -> Self {
        self + -other.into()
    }
}

impl<S: Ord + Clone> Neg for Poly<S> {
    type Output = Self;
    fn neg(self) -> Self {
        Poly(self.0.into_iter().map(|(product, coefficient)| (product, coefficient.wrapping_neg())).collect())
    }
}

impl<S: Ord + Clone, T: Into<Poly<S>>> Mul<T> for Poly<S> {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let times = |(a, x): (&[S], i64), (b, y): (&[S], i64)| ([a, b].concat(), x.wrapping_mul(y));
        Self::from_terms(self.terms().flat_map(|left| other.terms().map(move |right| times(left, right))))
    }
}

impl<S: Clone> From<&Poly<S>> for Poly<S> {
    fn from(value: &Poly<S>) -> Self {
        value.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_stride_divides_out() {
        let [i, lda, k] = ["i", "lda", "k"].map(Poly::symbol);
        let offset = (i.clone() - 1) * &lda + &k;
        assert_eq!(offset.divide(&lda), (i.clone() - 1, k.clone()));
        assert_eq!(offset.linear_in(&"i"), Some((lda.clone(), k - lda)));
        assert_eq!((i.clone() * &i).linear_in(&"i"), None);
    }
}
