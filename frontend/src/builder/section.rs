//! Variables as arrays, and the parts that subscripts pick from arrays.

use oxyc_ir::*;

use super::array::{Array, Axis, Section};
use super::code::Builder;
use super::linear::{difference, product, sum};

/// What stands for one dimension in a list of subscripts.
#[derive(Clone)]
pub enum Pick {
    /// A scalar or a vector.
    Index(Array),
    /// First, last and stride.
    Triplet([Option<Expr>; 3]),
}

/// How many values a range has. It may be negative.
pub fn count([first, last, step]: &[Expr; 3]) -> Expr {
    match step.as_int() {
        Some(1) => difference(last, first, 1),
        Some(-1) => difference(first, last, 1),
        _ => build::div(sum(&difference(last, first, 0), step, 0), fold::convert(step.clone(), Type::LONG)),
    }
}

impl Builder<'_> {
    /// A variable of any rank. The origins of its axes are its lower bounds. The last axis of an assumed size is empty.
    pub fn whole(&self, variable: Place) -> Array {
        let (var, ty) = (variable.var, self.type_of(&variable));
        let axis = |dim| {
            let origin = self.bound(var, dim, Side::Lower);
            let upper = self.known_bound(var, dim, Side::Upper);
            Axis { count: upper.map_or(Expr::long(0), |upper| difference(&upper, &origin, 1)), origin }
        };
        let axes: Vec<_> = (0..self.unit.vars[var].dims.len()).map(axis).collect();
        let first = variable.with_subscripts(axes.iter().map(|axis| axis.origin.clone()).collect());
        let steps = (0..axes.len()).map(|dim| (dim, Expr::long(1))).collect();
        let section = Some(Section { first: first.clone(), steps });
        let length = (ty == Type::Char).then(|| self.element_size(var));
        let mut array = Array::new(ty, length, axes, move |code, at| code.read(moved(&first, at)));
        (array.section, array.is_cheap) = (section, true);
        array
    }

    /// An element or a component that is a number, as a variable of rank 0.
    pub fn single(&self, place: Place) -> Array {
        let ty = self.type_of(&place);
        let mut array = Array::new(ty, None, Vec::new(), move |code, _| code.read(place.clone()));
        array.is_cheap = true;
        array
    }

    /// A part of an array whose origins are its lower bounds.
    pub fn pick(&mut self, array: &Array, picks: Vec<Pick>) -> Array {
        let (mut axes, mut steps, mut subscripts) = (Vec::new(), Vec::new(), Vec::new());
        for (dim, (pick, whole)) in picks.into_iter().zip(&array.axes).enumerate() {
            let subscript = match pick {
                Pick::Index(index) => index,
                Pick::Triplet([first, last, step]) => {
                    let range = [(first, whole.origin.clone()), (last, whole.last()), (step, Expr::long(1))];
                    let range = range.map(|(given, usual)| given.map_or(usual, |part| self.steady(part)));
                    steps.push((dim, fold::convert(range[2].clone(), Type::LONG)));
                    progression(range)
                }
            };
            axes.extend(subscript.axes.iter().cloned());
            subscripts.push((subscript, whole.origin.clone()));
        }
        let positions = move |code: &mut Builder, at: &[Expr]| {
            let mut rest = at;
            let position = |(subscript, lower): &(Array, Expr)| {
                let value = subscript.at(code, rest).number();
                rest = &rest[subscript.rank()..];
                difference(&value, lower, 0)
            };
            subscripts.iter().map(position).collect::<Vec<_>>()
        };
        let section = array.section.as_ref().filter(|_| steps.len() == axes.len()).map(|whole| {
            let start = positions(self, &vec![Expr::long(0); axes.len()]);
            Section { first: moved(&whole.first, &start), steps }
        });
        let mut part = array.rearranged(axes, move |code, array, at| {
            let at = positions(code, at);
            array.at(code, &at)
        });
        part.section = section;
        part
    }

    /// Its first element, if the others are known to follow that in storage.
    pub fn contiguous_start(&self, array: &Array) -> Option<Place> {
        let Section { first, steps } = array.section.as_ref()?;
        if self.may_be_strided(first.var) {
            return None;
        }
        let whole = self.whole(Place::of(first.var));
        let is_dense = |(position, (dim, step)): (usize, &(usize, Expr))| {
            let is_full = || array.axes[position].count == whole.axes[*dim].count;
            position == *dim && step.as_int() == Some(1) && (position + 1 == steps.len() || is_full())
        };
        steps.iter().enumerate().all(is_dense).then(|| first.clone())
    }
}

/// The vector of the values of a range.
pub fn progression(range: [Expr; 3]) -> Array {
    let mut axis = Axis::of(count(&range));
    let [first, _, step] = range;
    if step.as_int() == Some(1) {
        axis.origin = sum(&first, &Expr::long(0), 0);
    }
    Array::new(Type::LONG, None, vec![axis], move |_, at| sum(&first, &product(&at[0], &step), 0).into())
}

/// The element so many places on in each dimension.
fn moved(first: &Place, by: &[Expr]) -> Place {
    let subscripts = first.subscripts().iter().zip(by).map(|(start, by)| sum(by, start, 0));
    first.clone().with_subscripts(subscripts.collect())
}
