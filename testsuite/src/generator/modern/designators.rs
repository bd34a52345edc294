//! Parts of variables, of a wanted shape.

use super::scope::{Scope, Type, Variable, listed};

/// What one subscript is to run through.
#[derive(Clone, Copy)]
pub enum Axis {
    Section(i64),
    /// The loop at this depth.
    Loop(usize),
}

#[derive(Clone)]
pub struct Part {
    pub text: String,
    pub variable: Variable,
}

impl Part {
    pub fn is_whole(&self) -> bool {
        self.text == self.variable.whole()
    }
}

pub fn sections(shape: &[i64]) -> Vec<Axis> {
    shape.iter().map(|&extent| Axis::Section(extent)).collect()
}

impl Scope<'_> {
    /// No element is in it twice.
    pub fn part(&self, ty: Type, axes: &[Axis], may_gather: bool) -> Option<Part> {
        let may_gather = may_gather && self.may_gather;
        let is_allowed =
            |each: &Variable| axes.len() >= self.least_rank || !each.is_writable || each.shape.is_empty();
        let fits = self.variables.iter().filter(|each| each.ty == ty && is_allowed(each));
        let fits = fits.filter_map(|variable| Some((variable, self.dimensions(variable, axes)?)));
        let likelihood = |variable: &Variable| if variable.shape.len() == axes.len() { 3 } else { 1 };
        let (variable, chosen) =
            self.dice.among(fits.flat_map(|fit| std::iter::repeat_n(fit.clone(), likelihood(fit.0))))?;
        let is_all = |(axis, extent): (&Axis, &i64)| matches!(axis, Axis::Section(own) if own == extent);
        let may_be_whole = axes.len() == variable.shape.len() && axes.iter().zip(&variable.shape).all(is_all);
        let subscript = |dim| match chosen.iter().position(|&each| each == dim).map(|at| axes[at]) {
            Some(Axis::Section(extent)) if may_gather && extent < 10 && extent > 0 && self.dice.chance(7) => {
                self.vector(variable, dim, extent)
            }
            Some(Axis::Section(extent)) => self.triplet(variable, dim, extent),
            Some(Axis::Loop(depth)) => self.stepping(variable, dim, depth),
            None => self.single(variable, dim),
        };
        let subscripts = if may_be_whole && self.dice.chance(60) {
            String::new()
        } else {
            listed((0..variable.shape.len()).map(subscript))
        };
        Some(Part {
            text: format!("{}{subscripts}{}", variable.stem, variable.suffix),
            variable: variable.clone(),
        })
    }

    pub fn writable_part(&self, ty: Type, axes: &[Axis], may_gather: bool) -> Option<Part> {
        self.keeping(|each| each.is_writable).part(ty, axes, may_gather)
    }

    /// A shape that some writable variable has room for, with its type.
    pub fn assignable_shape(&self) -> Option<(Type, Vec<i64>)> {
        let variable = self.dice.among(self.variables.iter().filter(|each| each.is_writable))?;
        let mut shape = variable.shape.clone();
        if shape.len() > 1 && self.dice.chance(25) {
            shape.remove(self.dice.between(0, shape.len() as i64 - 1) as usize);
        }
        for extent in shape.iter_mut().filter(|_| self.dice.chance(45)) {
            *extent = self.dice.pick([*extent - 1, *extent - 2, *extent - 2, (*extent + 1) / 2]).max(1);
        }
        Some((variable.ty, shape))
    }

    /// Dimensions with room for the axes, in order.
    fn dimensions(&self, variable: &Variable, axes: &[Axis]) -> Option<Vec<usize>> {
        let rank = variable.shape.len();
        let length = |axis: &Axis| match *axis {
            Axis::Section(extent) => extent,
            Axis::Loop(depth) => self.loops[depth],
        };
        let choices =
            (0..1u32 << rank).map(|set| (0..rank).filter(|dim| set >> dim & 1 == 1).collect::<Vec<_>>());
        self.dice.among(choices.filter(|dims| {
            dims.len() == axes.len()
                && dims.iter().zip(axes).all(|(&dim, axis)| length(axis) <= variable.shape[dim])
        }))
    }

    /// The subscript so far from the lower bound.
    fn position(&self, variable: &Variable, dim: usize, offset: i64) -> String {
        let bound = |name, offset| match offset {
            0 => format!("{name}({}, {})", variable.stem, dim + 1),
            _ => format!("{name}({}, {}){offset:+}", variable.stem, dim + 1),
        };
        match &variable.lower {
            Some(lower) if !self.dice.chance(self.inquiries) => self.number(lower[dim] + offset),
            _ if self.dice.chance(60) => bound("lbound", offset),
            _ => bound("ubound", offset + 1 - variable.shape[dim]),
        }
    }

    /// The first offset and the stride of so many elements.
    fn run(&self, room: i64, count: i64) -> (i64, i64) {
        let reach = |stride: i64| (count - 1).max(0) * stride.abs();
        let stride = self
            .dice
            .pick([1, 1, 1, 1, 1, 1, -1, 2, 2, -2, 3].into_iter().filter(|&stride| reach(stride) < room));
        let least = self.dice.between(0, room - 1 - reach(stride));
        (if stride > 0 { least } else { least + reach(stride) }, stride)
    }

    fn triplet(&self, variable: &Variable, dim: usize, count: i64) -> String {
        let (first, stride) = self.run(variable.shape[dim], count);
        let bound = |offset, usual| match offset == usual && self.dice.chance(70) {
            true => String::new(),
            false => self.position(variable, dim, offset),
        };
        let step = if stride == 1 && self.dice.chance(95) {
            String::new()
        } else {
            format!(":{}", self.number(stride))
        };
        format!("{}:{}{step}", bound(first, 0), bound(first + (count - 1) * stride, variable.shape[dim] - 1))
    }

    fn vector(&self, variable: &Variable, dim: usize, count: i64) -> String {
        let offsets = self.dice.shuffled(0..variable.shape[dim]).into_iter().take(count as usize);
        let offsets: Vec<_> = offsets.map(|offset| offset.to_string()).collect();
        format!("{}+[{}]", self.position(variable, dim, 0), offsets.join(", "))
    }

    fn stepping(&self, variable: &Variable, dim: usize, depth: usize) -> String {
        let (first, stride) = self.run(variable.shape[dim], self.loops[depth]);
        let step = match stride {
            1 => "+".to_owned(),
            -1 => "-".to_owned(),
            _ => format!("{stride:+}*"),
        };
        let text = format!("{}{step}i{depth}", self.position(variable, dim, first - stride));
        text.strip_prefix("0+").unwrap_or(&text).to_owned()
    }

    fn single(&self, variable: &Variable, dim: usize) -> String {
        let extent = variable.shape[dim];
        let loops = (0..self.loops.len()).filter(|&depth| self.loops[depth] <= extent);
        let integers = self.variables.iter().filter(|each| each.ty == Type::Integer && each.shape.is_empty());
        match (self.dice.among(loops), self.dice.among(integers)) {
            (Some(depth), _) if self.dice.chance(80) => self.stepping(variable, dim, depth),
            (_, Some(scalar)) if self.dice.chance(15) => {
                format!("{}+modulo({}, {extent})", self.position(variable, dim, 0), scalar.whole())
            }
            _ => self.position(variable, dim, self.dice.between(0, extent - 1)),
        }
    }
}
