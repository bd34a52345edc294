//! The bounds and sizes of arrays, and loops over their elements.

use oxyc_ir::BinaryOp::{Add, Div, Mul, Sub};
use oxyc_ir::*;

use super::code::{Builder, Outer};
use super::value::Value;

/// An array or a section of one.
#[derive(Clone)]
pub struct Elements {
    pub first: Place,
    /// Each dimension that has a range, with its start, end and step.
    pub ranges: Vec<(usize, [Expr; 3])>,
}

/// Loops whose body is being written.
pub struct Loops {
    outer: Outer,
    /// From the innermost out.
    controls: Vec<(VarId, [Expr; 3])>,
}

impl Elements {
    /// Of a vector: its number of elements, and the one so many places after its first.
    pub fn along(&self, places: Expr) -> (Expr, Place) {
        let (dim, [first, last, step]) = self.ranges[0].clone();
        let reach = fold::binary(Add, fold::binary(Sub, last, first.clone()), step.clone());
        let mut element = self.first.clone();
        element.subscripts_mut()[dim] = fold::binary(Add, first, fold::binary(Mul, places, step.clone()));
        (fold::at_least_zero(fold::binary(Div, reach, step)), element)
    }
}

impl Builder<'_> {
    /// As a `LONG`. `None` for the `*` of an assumed size.
    fn known_bound(&self, var: VarId, dim: usize, side: Side) -> Option<Expr> {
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

    /// What a place holds.
    pub fn read(&self, place: Place) -> Value {
        match self.type_of(&place) {
            Type::Char => Text::Place(place).into(),
            ty => Expr::load(ty, place).into(),
        }
    }

    /// Every element of a variable. A scalar has one.
    pub fn all_elements(&self, variable: Place) -> Elements {
        let range = |dim| {
            let [first, last] = [Side::Lower, Side::Upper].map(|side| self.bound(variable.var, dim, side));
            (dim, [first, last, Expr::long(1)])
        };
        let ranges: Vec<_> = (0..self.unit.vars[variable.var].dims.len()).map(range).collect();
        let first = variable.with_subscripts(ranges.iter().map(|(_, range)| range[0].clone()).collect());
        Elements { first, ranges }
    }

    /// Starts loops over the elements in storage order, and gives the element of one iteration.
    pub fn open_loops(&mut self, Elements { first: mut element, ranges }: Elements) -> (Loops, Place) {
        let mut controls = Vec::new();
        for (dim, range) in ranges {
            let counter = self.unit.new_temporary("index", Type::LONG);
            element.subscripts_mut()[dim] = self.unit.load(counter);
            controls.push((counter, range));
        }
        (Loops { outer: self.open(), controls }, element)
    }

    pub fn close_loops(&mut self, Loops { outer, controls }: Loops) {
        for (counter, range) in controls {
            let body = std::mem::take(&mut self.block);
            self.emit_loop(counter, range, body);
        }
        let mut nest = self.close(outer);
        self.block.append(&mut nest);
    }

    /// Emits loops over the elements, around what `body` emits for one.
    pub fn for_each(&mut self, elements: Elements, body: impl FnOnce(&mut Self, Place)) {
        let (loops, element) = self.open_loops(elements);
        body(self, element);
        self.close_loops(loops);
    }
}
