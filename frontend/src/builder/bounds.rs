//! The bounds and sizes of variables.

use oxyc_ir::BinaryOp::Mul;
use oxyc_ir::*;

use super::code::Builder;
use super::value::Value;

impl Builder<'_> {
    /// As a `LONG`. `None` for the `*` of an assumed size.
    pub fn known_bound(&self, var: VarId, dim: usize, side: Side) -> Option<Expr> {
        let descriptor = self.unit.descriptor(var);
        match side {
            Side::Lower => Some(descriptor.lower(dim)),
            Side::Upper => {
                descriptor.upper(dim).or_else(|| Some(self.nominal_uppers.get(&var)?.clone().to(Type::LONG)))
            }
        }
    }

    pub fn bound(&self, var: VarId, dim: usize, side: Side) -> Expr {
        self.known_bound(var, dim, side)
            .expect("the `*` of an assumed size is refused where a bound is needed")
    }

    pub fn extent(&self, var: VarId, dim: usize) -> Expr {
        fold::count(self.bound(var, dim, Side::Lower), self.bound(var, dim, Side::Upper))
    }

    /// Whether a place is anything but an array of assumed size.
    pub fn has_size(&self, place: &Place) -> bool {
        let last = self.unit.vars[place.var].dims.len().checked_sub(1).filter(|_| place.is_whole());
        last.is_none_or(|dim| self.known_bound(place.var, dim, Side::Upper).is_some())
    }

    /// The number of elements that a place stands for, as a `LONG`.
    pub fn element_count(&self, place: &Place) -> Expr {
        (place.subscripts().len()..self.unit.vars[place.var].dims.len())
            .fold(Expr::long(1), |count, dim| fold::binary(Mul, count, self.extent(place.var, dim)))
    }

    pub fn element_size(&self, var: VarId) -> Expr {
        self.unit.descriptor(var).element_bytes()
    }

    pub fn is_whole_array(&self, place: &Place) -> bool {
        place.is_whole() && self.unit.vars[place.var].is_array()
    }

    /// The variable that one is a second name for part of, or else itself.
    pub fn original(&self, var: VarId) -> VarId {
        self.selectors.get(&var).map_or(var, |&selector| self.original(selector))
    }

    /// Whether a pointer may lead to it.
    pub fn is_aimed(&self, var: VarId) -> bool {
        let var = self.original(var);
        self.unit.vars[var].addressed
            || self.holders.get(&var).is_some_and(|holder| self.is_aimed(holder.var))
    }

    /// Whether two variables may have storage in common.
    pub fn may_overlap(&self, a: VarId, b: VarId) -> bool {
        let (a, b) = (self.original(a), self.original(b));
        let reach = |var: VarId| match self.unit.vars[var].storage {
            Storage::Area(area, start) => Some((area, start, start + self.unit.vars[var].bytes()?)),
            _ => None,
        };
        let is_within = |inner: VarId, outer: VarId| {
            matches!(self.unit.vars[outer].ty, Type::Record(_) | Type::Complex(_))
                && self.holders.get(&inner).is_some_and(|holder| self.may_overlap(holder.var, outer))
        };
        let are_twins = |(a, b): (&Place, &Place)| {
            let is_part = matches!(self.type_of(a), Type::Complex(_));
            (is_part || a.path().last() == b.path().last()) && self.may_overlap(a.var, b.var)
        };
        let is_open = |var: VarId| self.unit.vars[var].is_indirect();
        a == b
            || ((is_open(a) || is_open(b)) && self.is_aimed(a) && self.is_aimed(b))
            || is_within(a, b)
            || is_within(b, a)
            || self.holders.get(&a).zip(self.holders.get(&b)).is_some_and(are_twins)
            || reach(a).zip(reach(b)).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.2 && b.1 < a.2)
    }

    /// Whether assigning to another variable may change it.
    pub fn shares_storage(&self, var: VarId) -> bool {
        match self.unit.vars[var].storage {
            Storage::Area(..) => {
                self.unit.vars.keys().any(|other| other != var && self.may_overlap(var, other))
            }
            Storage::Indirect(_) => true,
            _ => false,
        }
    }

    /// What a place holds.
    pub fn read(&self, place: Place) -> Value {
        match self.type_of(&place) {
            Type::Char => Text::Place(place).into(),
            ty => Expr::load(ty, place).into(),
        }
    }
}
