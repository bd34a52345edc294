//! Finds dopes, their words, and the sums of those that are addresses of elements.

use oxyc_ir::build::add;
use oxyc_ir::{
    AreaId, BinaryOp, ComponentId, Dope, Expr, ExprKind, Place, PrimaryMap, Projection, RecordId, Records,
    Storage, Type, UnitId, Var, VarId,
};

/// How the names of dopes end.
pub const SUFFIX: &str = "_dope";
/// The highest rank that is looked for, which leaves out assumed rank.
const MOST_DIMS: usize = 7;

/// One dope, under whatever name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Variable(UnitId, VarId),
    Global(AreaId, u64),
    Component(RecordId, ComponentId),
}

/// Storage that has the size of a dope.
#[derive(Clone, PartialEq)]
pub struct Found {
    pub key: Key,
    pub dope: Dope,
    /// How many words follow the descriptor: the size of an element if that varies, and then the table of its type.
    pub more: usize,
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
    pub id: UnitId,
    pub vars: &'a PrimaryMap<VarId, Var>,
}

/// The rank of a dope with these bounds, and how many more words it has.
fn form(ty: Type, lower: Option<i64>, upper: Option<i64>) -> Option<(usize, usize)> {
    let words = usize::try_from(upper.filter(|_| ty == Type::LONG && lower == Some(0))?).ok()? + 1;
    (0..=MOST_DIMS)
        .find_map(|rank| Some((rank, words.checked_sub(Dope::words(rank)).filter(|&more| more <= 2)?)))
}

impl Found {
    pub fn words(&self) -> usize {
        Dope::words(self.dope.rank) + self.more
    }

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
    pub fn key_of(self, var: VarId) -> Option<Key> {
        self.dope(&Place::of(var)).map(|found| found.key)
    }

    /// The dope that a place is all of.
    pub fn dope(self, place: &Place) -> Option<Found> {
        let var = &self.vars[place.var];
        let (key, (rank, more)) = match place.path().last() {
            None => {
                let ([dim], true) = (&var.dims[..], var.temporary && var.name.ends_with(SUFFIX)) else {
                    return None;
                };
                let key = match var.storage {
                    Storage::Area(area, offset) => Key::Global(area, offset),
                    Storage::Local | Storage::Dummy | Storage::Static(_) => Key::Variable(self.id, place.var),
                    _ => return None,
                };
                (key, form(var.ty, dim.lower.as_int(), dim.upper.as_ref()?.as_int())?)
            }
            Some(&Projection::Component(id)) => {
                let Type::Record(record) = self.records.type_of(var.ty, &place.parent()?) else {
                    return None;
                };
                let component = &self.records[record.id].components[id];
                let [dim] = &component.dims[..] else { return None };
                (Key::Component(record.id, id), form(component.ty, Some(*dim.start()), Some(*dim.end()))?)
            }
            Some(Projection::Element(_)) => return None,
        };
        Some(Found { key, dope: Dope::new(place.clone(), rank), more })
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
    pub fn address(self, address: &Expr, bytes: i64) -> Option<Address> {
        let (base, distance) = match &address.kind {
            ExprKind::Binary(BinaryOp::Add, base, distance) => (&**base, Some(&**distance)),
            _ => (address, None),
        };
        let (of, 0) = self.read(base)? else { return None };
        let mut positions = vec![Expr::long(0); of.dope.rank];
        let Some(distance) = distance else { return Some(Address { of, is_packed: None, positions }) };
        let (offset, is_packed) = match quotient(distance, &of.read(Dope::SPAN)) {
            Some(offset) => (offset, false),
            None => (quotient(distance, &Expr::long(bytes))?, true),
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
