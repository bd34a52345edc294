//! Integer polynomials over symbols: the form in which subscripts and loop bounds are compared.
//!
//! A subscript is affine when it is linear in the loop indices. Its coefficients may be
//! polynomials in values that the loops leave alone, as in `1 + (i-1)*incx`.

use std::ops::{Add, Mul, Neg, Sub};

use oxyc_ir::{BinaryOp, Expr, ExprKind, Type, UnaryOp};
use smallvec::SmallVec;

/// A sum of products of symbols. The products are sorted, as is each one, and no coefficient is zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Poly<S>(Vec<(Product<S>, i64)>);

type Product<S> = SmallVec<[S; 2]>;

/// Beyond this many terms, an expression is not worth following.
const MOST_TERMS: usize = 64;

impl<S: Ord + Clone> Poly<S> {
    pub fn constant(value: i64) -> Self {
        Poly(if value == 0 { Vec::new() } else { vec![(Product::new(), value)] })
    }

    pub fn symbol(symbol: S) -> Self {
        Poly(vec![(smallvec::smallvec![symbol], 1)])
    }

    pub fn from_terms(terms: impl IntoIterator<Item = (Vec<S>, i64)>) -> Self {
        Self::sum(terms.into_iter().map(|(product, coefficient)| (product.into(), coefficient)).collect())
    }

    fn sum(mut terms: Vec<(Product<S>, i64)>) -> Self {
        terms.iter_mut().for_each(|term| term.0.sort());
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|next, kept| {
            let is_alike = next.0 == kept.0;
            if is_alike {
                kept.1 = kept.1.wrapping_add(next.1);
            }
            is_alike
        });
        terms.retain(|term| term.1 != 0);
        Poly(terms)
    }

    fn scaled(mut self, factor: i64) -> Self {
        self.0.retain_mut(|(_, coefficient)| {
            *coefficient = coefficient.wrapping_mul(factor);
            *coefficient != 0
        });
        self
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
        let modest = value.0.len() <= MOST_TERMS && value.terms().all(|term| term.0.len() <= 8);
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
        self.0.iter().map(|(product, coefficient)| (product.as_slice(), *coefficient))
    }

    /// The symbols in it, with repeats.
    pub fn symbols(&self) -> impl Iterator<Item = &S> {
        self.0.iter().flat_map(|term| term.0.as_slice())
    }

    pub fn mentions(&self, symbol: &S) -> bool {
        self.symbols().any(|other| other == symbol)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.0.last().is_none_or(|term| term.0.is_empty()).then(|| self.constant_term())
    }

    /// By how much it exceeds another, if that is a constant.
    pub fn constant_difference(&self, other: &Self) -> Option<i64> {
        let [own, others] = [self, other].map(|poly| poly.terms().filter(|term| !term.0.is_empty()));
        own.eq(others).then(|| self.constant_term().wrapping_sub(other.constant_term()))
    }

    /// The same polynomial in other symbols.
    pub fn renamed<T: Ord + Clone>(&self, rename: impl Fn(&S) -> T) -> Poly<T> {
        Poly::sum(
            self.terms().map(|(product, scale)| (product.iter().map(&rename).collect(), scale)).collect(),
        )
    }

    pub fn constant_term(&self) -> i64 {
        self.0.first().filter(|term| term.0.is_empty()).map_or(0, |term| term.1)
    }

    /// `(c, d)` such that this is `c*symbol + d`, if it is linear in the symbol.
    pub fn linear_in(&self, symbol: &S) -> Option<(Self, Self)> {
        let (mut scaled, mut rest) = (Vec::new(), Vec::new());
        for (product, coefficient) in self.terms() {
            let others: Product<S> = product.iter().filter(|&factor| factor != symbol).cloned().collect();
            match product.len() - others.len() {
                0 => rest.push((others, coefficient)),
                1 => scaled.push((others, coefficient)),
                _ => return None,
            }
        }
        Some((Self::sum(scaled), Poly(rest)))
    }

    pub fn substitute(&self, symbol: &S, value: &Self) -> Self {
        let mut sum = Poly(self.0.iter().filter(|term| !term.0.contains(symbol)).cloned().collect());
        for (product, coefficient) in self.terms().filter(|term| term.0.contains(symbol)) {
            let factor = |s: &S| if s == symbol { value.clone() } else { Self::symbol(s.clone()) };
            sum = sum + product.iter().fold(Self::constant(coefficient), |term, s| factor(s) * term);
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
        let (other, mut own) = (other.into().0, self.0);
        let mut at = 0;
        for (product, coefficient) in other {
            at += own[at..].iter().take_while(|term| term.0 < product).count();
            match own.get_mut(at) {
                Some(term) if term.0 == product => term.1 = term.1.wrapping_add(coefficient),
                _ => own.insert(at, (product, coefficient)),
            }
        }
        own.retain(|term| term.1 != 0);
        Poly(own)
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
        self.scaled(-1)
    }
}

impl<S: Ord + Clone, T: Into<Poly<S>>> Mul<T> for Poly<S> {
    type Output = Self;
    fn mul(self, other: T) -> Self {
        let other = other.into();
        if let Some(factor) = other.as_constant() {
            return self.scaled(factor);
        }
        let times = |(a, x): (&[S], i64), (b, y): (&[S], i64)| {
            (a.iter().chain(b).cloned().collect(), x.wrapping_mul(y))
        };
        Self::sum(self.terms().flat_map(|left| other.terms().map(move |right| times(left, right))).collect())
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
