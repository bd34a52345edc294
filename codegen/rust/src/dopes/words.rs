//! Finds dopes, their words, and the sums of those that are addresses of elements.

use oxyc_ir::build::add;
use oxyc_ir::{
    BinaryOp, Described, Dope, Expr, ExprKind, Place, PrimaryMap, Projection, Records, Var, VarId,
};

use super::kinds;

/// A dope that gets a type.
#[derive(Clone, PartialEq)]
pub struct Found {
    pub dope: Dope,
    pub described: Described,
}

pub struct Address {
    pub of: Found,
    /// Whether it counts on the elements lying one after another. That of the first element does not tell.
    pub is_packed: Option<bool>,
    /// For each dimension, counted from 0.
    pub positions: Vec<Expr>,
}

/// One unit, as it was before any dope had a type.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub records: &'a Records,
    pub vars: &'a PrimaryMap<VarId, Var>,
}

impl Found {
    pub fn read(&self, word: usize) -> Expr {
        self.dope.read(word)
    }

    pub fn lower(&self, dim: usize) -> Expr {
        self.read(Dope::stride_word(dim) + 1)
    }

    /// The subscript of which a position is the distance from this dope's lower bound.
    pub fn subscript<'e>(&self, dim: usize, position: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Binary(BinaryOp::Sub, subscript, lower) = &position.kind else { return None };
        (**lower == self.lower(dim)).then_some(subscript)
    }
}

impl Words<'_> {
    /// The dope that a place is all of.
    pub fn dope(self, place: &Place) -> Option<Found> {
        let var = &self.vars[place.var];
        let described = match place.path().last() {
            None => kinds::of_variable(var)?,
            Some(Projection::Component(_)) => {
                kinds::of_component(self.records.selected(var.ty, place).pop()?.0)?
            }
            Some(Projection::Element(_)) => return None,
        };
        Some(Found { dope: Dope::new(place.clone(), described.rank), described })
    }

    /// The dope of which a place is one word, and that word's number.
    pub fn word(self, place: &Place) -> Option<(Found, &Expr)> {
        let Projection::Element(subscripts) = place.path().last()? else { return None };
        Some((self.dope(&place.parent()?)?, subscripts.first()?))
    }

    /// The same, of a word that is read and whose number is constant.
    pub fn read(self, expr: &Expr) -> Option<(Found, usize)> {
        let ExprKind::Load(place) = &expr.kind else { return None };
        let (found, number) = self.word(place)?;
        Some((found, number.as_int()?.try_into().ok()?))
    }

    /// An address as that of an element, of a given size.
    pub fn address(self, address: &Expr, bytes: &Expr) -> Option<Address> {
        let (base, distance) = match &address.kind {
            ExprKind::Binary(BinaryOp::Add, base, distance) => (&**base, Some(&**distance)),
            _ => (address, None),
        };
        let (of, 0) = self.read(base)? else { return None };
        let mut positions = vec![Expr::long(0); of.dope.rank];
        let Some(distance) = distance else { return Some(Address { of, is_packed: None, positions }) };
        let (offset, is_packed) = match quotient(distance, &of.read(Dope::SPAN)) {
            Some(offset) => (offset, false),
            None => (quotient(distance, bytes)?, true),
        };
        for term in terms(&offset) {
            let along = |dim: usize| Some((dim, quotient(&term, &of.read(Dope::stride_word(dim)))?));
            let found = (usize::from(is_packed)..of.dope.rank).find_map(along);
            let (dim, steps) = found.or(is_packed.then_some((0, term)))?;
            let position = positions.get_mut(dim)?;
            *position = add(&*position, steps);
        }
        Some(Address { of, is_packed: Some(is_packed), positions })
    }
}

/// What is left of a product without one of its factors.
fn quotient(product: &Expr, factor: &Expr) -> Option<Expr> {
    match (&product.kind, product.as_int(), factor.as_int()) {
        (_, _, Some(1)) => Some(product.clone()),
        (_, Some(product), Some(factor)) => (product % factor == 0).then(|| Expr::long(product / factor)),
        _ if product == factor => Some(Expr::long(1)),
        (ExprKind::Binary(BinaryOp::Mul, rest, last), ..) if **last == *factor => Some((**rest).clone()),
        (ExprKind::Binary(BinaryOp::Mul, first, rest), ..) if **first == *factor => Some((**rest).clone()),
        _ => None,
    }
}

fn terms(sum: &Expr) -> Vec<Expr> {
    match &sum.kind {
        ExprKind::Binary(BinaryOp::Add, a, b) => [terms(a), terms(b)].concat(),
        ExprKind::Binary(BinaryOp::Sub, a, b) if let Some(less) = b.as_int() => {
            [terms(a), vec![Expr::long(less.wrapping_neg())]].concat()
        }
        _ => vec![sum.clone()],
    }
}
