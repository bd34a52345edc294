//! What a callee's variables stand for, in terms of the unit at hand.

use std::collections::HashMap;

use oxyc_ir::{Arg, Call, Callee, Expr, Field, Place, Side, Storage, Unit, UnitId, VarId, visit};

use super::walker::{Binding, Frame, Part, Slot, Walker};
use super::{Believed, Case, Declared, Shape, Source, SourceId, Symbol, Value, Varying, strides};
use crate::alias_classes::Loc;
use crate::operands::loads;

/// Whether a unit gives an array no other subscript in a dimension than the first, as where it sweeps `a(k,1)`.
fn keeps_to_first(unit: &Unit, array: VarId, dim: usize) -> bool {
    let (first, mut keeps) = (unit.vars[array].dims[dim].lower.as_int(), true);
    visit::block_places(&unit.body, &mut |place| {
        keeps &= place.var != array
            || place.subscripts().get(dim).is_none_or(|index| first.is_some() && index.as_int() == first)
    });
    keeps
}

impl<'p> Walker<'_, 'p> {
    /// The variable of the unit at hand that has the same storage as a frame's, if it is no dummy.
    fn own_var(&self, frame: &Frame, var: VarId) -> Option<VarId> {
        match self.instance.effects.classes.loc(frame.unit, var) {
            _ if frame.number == 0 => Some(var),
            Loc::Class(class) => {
                self.instance.var_like(class, &self.instance.effects.program.units[frame.unit].vars[var])
            }
            Loc::Var(_) => None,
        }
    }

    /// Where a scalar's value is kept, if it is followed.
    pub(super) fn slot(&self, frame: &Frame, var: VarId) -> Option<Slot> {
        let declared = &self.instance.effects.program.units[frame.unit].vars[var];
        match (frame.bindings.get(&var), self.own_var(frame, var)) {
            _ if declared.is_array() || declared.ty.is_record() => None,
            (Some(Binding::Scalar(slot)), _) => Some(*slot),
            (Some(_), _) => None,
            (None, Some(own)) => self.instance.is_plain_scalar(own).then_some(Slot::Own(own)),
            (None, None) => (declared.storage == Storage::Local).then_some(Slot::Inner(frame.number, var)),
        }
    }

    pub(super) fn own_shape(&mut self, var: VarId) -> Shape {
        if let Some(known) = self.shapes.get(&var) {
            return known.clone();
        }
        let shape = self.evaluate_shape(var);
        if shape
            .iter()
            .all(|(lower, upper)| upper.iter().chain([lower]).all(|bound| self.footprint.is_invariant(bound)))
        {
            self.shapes.insert(var, shape.clone());
        }
        shape
    }

    fn evaluate_shape(&mut self, var: VarId) -> Shape {
        let instance = self.instance;
        let root = self.root_frame();
        let mut bound = |dim: usize, side: Side, declared: &Expr| {
            let unchanged =
                loads(declared).iter().all(|place| place.is_whole() && !instance.is_ever_written(place.var));
            let captured = Expr::field(var, Field::Bound(dim, side));
            if unchanged { self.value(&root, declared) } else { self.invariant(captured) }
        };
        let dims = instance.unit().vars[var].dims.iter().enumerate();
        dims.map(|(at, dim)| {
            (
                bound(at, Side::Lower, &dim.lower),
                dim.upper.as_ref().map(|upper| bound(at, Side::Upper, upper)),
            )
        })
        .collect()
    }

    /// The storage of the unit at hand behind a place, if any. `None` subscripts mean its first element.
    pub(super) fn resolve(
        &mut self,
        frame: &Frame,
        var: VarId,
        subscripts: Option<Vec<Value>>,
    ) -> Option<Part> {
        let unit = &self.instance.effects.program.units[frame.unit];
        let declared = &unit.vars[var];
        let start = match (frame.bindings.get(&var), self.own_var(frame, var)) {
            (Some(Binding::Part(part)), _) => part.clone(),
            (Some(Binding::Scalar(Slot::Own(own))), _) => {
                Part { var: *own, subscripts: Vec::new(), spills: false, alike: true }
            }
            (None, Some(own)) if !self.own_storage.contains(&own) => {
                let first = self.own_shape(own).into_iter().map(|dim| dim.0).collect();
                Part { var: own, subscripts: first, spills: false, alike: true }
            }
            _ => return None,
        };
        let Some(subscripts) = subscripts.filter(|_| declared.is_array()) else { return Some(start) };
        if frame.number == 0 && start.var == var {
            return Some(Part { subscripts, ..start });
        }
        let shape = self.shape(frame, var);
        let is_believed = |this: &mut Self, dim: usize| {
            let extent = |(lower, upper): &(Value, Option<Value>)| upper.clone().map(|upper| upper - lower);
            let own = this.own_shape(start.var);
            // A constant last bound is often a token, as in `w(10)`. It is believed only where it fits.
            let fits = own.get(dim).is_some_and(|own| extent(own) == extent(&shape[dim]))
                && (dim + 1 < own.len() || !this.may_be_understated(start.var));
            // A belief is checked where the element is named.
            this.source.is_none_or(|id| this.footprint.sources[id].place.is_some())
                && match dim + 1 < shape.len() {
                    true => !*this
                        .sweeps
                        .entry((frame.unit, var, dim + 1))
                        .or_insert_with(|| keeps_to_first(unit, var, dim + 1)),
                    false => declared.dims[dim].extent().is_none() || fits,
                }
        };
        let mut may_wrap = false;
        let within = |(dim, index): (usize, Value)| {
            if !self.footprint.purpose.believes_bounds() || self.footprint.is_bounded(&index) {
                return index;
            }
            if !is_believed(self, dim) {
                may_wrap |= dim + 1 < shape.len();
                return index;
            }
            let (lower, upper) = shape[dim].clone();
            let excesses = upper.iter().map(|upper| index.clone() - upper).chain([lower.clone() - &index]);
            self.footprint.believed.extend(excesses.map(|excess| Believed {
                dim,
                excess,
                facts: self.facts,
            }));
            let cases = [Some(lower.clone()), upper.clone()].map(|limit| Some(vec![Case::of(limit?)]));
            self.varying(Varying {
                lower: vec![lower],
                upper: Vec::from_iter(upper),
                cases,
                stands_for: Some(index),
                ..Varying::default()
            })
        };
        let subscripts: Vec<Value> = subscripts.into_iter().enumerate().map(within).collect();
        Some(self.advance(Part { spills: start.spills || may_wrap, ..start }, &shape, &subscripts))
    }

    /// The same for a place that a statement names. It leaves [`Walker::source`] set, for the reference to take.
    pub(super) fn resolve_place(
        &mut self,
        frame: &Frame,
        place: &'p Place,
        subscripts: Option<Vec<Value>>,
    ) -> Option<Part> {
        let (earlier, known) = (frame.sources.get(&place.var).copied(), self.footprint.believed.len());
        let part = self.resolve(frame, place.var, subscripts)?;
        let believed = known..self.footprint.believed.len();
        let source =
            Source { unit: frame.unit, place: Some(place), is_own: frame.number == 0, believed, earlier };
        self.source = if place.is_whole() { earlier } else { Some(self.footprint.sources.push(source)) };
        Some(part)
    }

    /// Stands for the elements that a unit and its callees name, where a call of it is not followed.
    pub(super) fn unfollowed(&mut self, unit: UnitId, earlier: Option<SourceId>) -> Option<SourceId> {
        Some(self.footprint.sources.push(Source {
            unit,
            place: None,
            is_own: false,
            believed: 0..0,
            earlier,
        }))
    }

    /// The declared bounds of one of a frame's arrays.
    pub(super) fn shape(&mut self, frame: &Frame, var: VarId) -> Shape {
        if frame.number == 0 {
            return self.own_shape(var);
        }
        let constant = |expr: &Expr| Value::constant(expr.as_int().unwrap_or(0));
        let dims = self.instance.effects.program.units[frame.unit].vars[var].dims.iter();
        let fixed = || dims.map(|dim| (constant(&dim.lower), dim.upper.as_ref().map(constant))).collect();
        frame.shapes.get(&var).cloned().unwrap_or_else(fixed)
    }

    pub(super) fn declared(&mut self, var: VarId) -> Declared {
        let effects = self.instance.effects;
        Declared {
            shape: self.own_shape(var),
            is_dummy: matches!(self.instance.unit().vars[var].storage, Storage::Dummy | Storage::View),
            is_understated: self.may_be_understated(var),
            has_neighbours: matches!(self.instance.loc(var), Loc::Class(class) if effects.classes.room(effects.program, class) != [0, 0]),
        }
    }

    /// Whether an array of the unit at hand has a constant last bound, and may have more storage than that.
    fn may_be_understated(&self, var: VarId) -> bool {
        let declared = &self.instance.unit().vars[var];
        declared.dims.last().is_some_and(|dim| dim.extent().is_some())
            && match self.instance.loc(var) {
                Loc::Class(class) => !self.instance.effects.classes.all[class].uniform,
                Loc::Var(_) => matches!(declared.storage, Storage::Dummy | Storage::View),
            }
    }

    /// In `a(k,1)`, a `k` that has no limits is likely to run through all of the matrix. So the constant
    /// subscripts that follow such a one are taken to be unknown too.
    pub(super) fn widen_long_columns(&mut self) {
        let mut unknown: HashMap<Vec<Value>, Value> = HashMap::new();
        for id in self.footprint.references.keys() {
            for dim in 1..self.footprint.references[id].subscripts.len() {
                let (footprint, reference) = (&self.footprint, &self.footprint.references[id]);
                let before = &reference.subscripts[dim - 1];
                if reference.subscripts[dim].as_constant().is_none()
                    || footprint.is_bounded(before)
                    || footprint.most(before, reference.facts).is_some()
                {
                    continue;
                }
                let key = reference.subscripts[dim - 1..=dim].to_vec();
                self.scope = before.symbols().max().and_then(|&sym| match &footprint.symbols[sym] {
                    Symbol::Varying(varying) => varying.scope,
                    _ => reference.scope,
                });
                let value = unknown.entry(key).or_insert_with(|| self.varying(Varying::default()));
                self.footprint.references[id].subscripts[dim] = value.clone();
            }
        }
    }

    /// The element that some subscripts name, in an array of some shape laid over a part.
    fn advance(&mut self, mut part: Part, shape: &Shape, subscripts: &[Value]) -> Part {
        if !part.alike || part.subscripts.is_empty() {
            return self.past(part.var);
        }
        let own = self.own_shape(part.var);
        let (own_strides, strides) = (strides(&own), strides(shape));
        let steps = subscripts.iter().zip(shape).map(|(index, (lower, _))| index.clone() - lower);
        if own_strides.starts_with(&strides) && strides.len() > 1 || own.len() == 1 && shape.len() == 1 {
            let at_corner =
                part.subscripts.iter().zip(&own).rev().skip(1).all(|(index, dim)| *index == dim.0);
            part.spills |= shape.len() < own.len() || !at_corner;
            part.subscripts.iter_mut().zip(steps).for_each(|(index, step)| *index = index.clone() + step);
            return part;
        }
        let mut offset =
            steps.zip(&strides).fold(Value::constant(0), |sum, (step, stride)| sum + step * stride);
        for (index, stride) in part.subscripts.iter_mut().zip(&own_strides).rev() {
            let (steps, rest) = offset.divide(stride);
            // A constant alone is more likely to be a place in a column than a number of columns.
            if steps.as_constant().is_none()
                || stride.as_constant().is_none_or(|stride| stride == 1)
                || rest.as_constant().is_some()
            {
                (*index, offset) = (index.clone() + steps, rest);
            }
        }
        Part { spills: true, ..part }
    }

    /// Some element of an array; or a scalar, and whatever follows it in memory.
    pub(super) fn past(&mut self, var: VarId) -> Part {
        let part = self.anywhere(var);
        Part { spills: part.subscripts.is_empty(), ..part }
    }

    /// Some element of a variable.
    pub(super) fn anywhere(&mut self, var: VarId) -> Part {
        let subscripts =
            self.instance.unit().vars[var].dims.iter().map(|_| self.varying(Varying::default())).collect();
        Part { var, subscripts, spills: false, alike: false }
    }

    pub(super) fn subscripts(&mut self, frame: &Frame, place: &Place) -> Option<Vec<Value>> {
        (!place.is_whole()).then(|| place.subscripts().iter().map(|index| self.value(frame, index)).collect())
    }

    /// Binds a callee's dummies.
    pub(super) fn enter(&mut self, caller: &Frame, call: &'p Call, callee: UnitId) -> Frame {
        self.calls += 1;
        let mut frame = Frame { number: self.calls, unit: callee, ..self.root_frame() };
        let units = &self.instance.effects.program.units;
        for (arg, &param) in call.args.iter().zip(&units[callee].params) {
            let dummy = &units[callee].vars[param];
            let binding = match (arg, arg.place()) {
                (Arg::Procedure(procedure, _), _) => {
                    self.procedure(caller, procedure).map(Binding::Procedure)
                }
                (Arg::Temp(value) | Arg::Value(value), _) if !dummy.is_array() => {
                    let slot = Slot::Inner(frame.number, param);
                    if value.ty == dummy.ty && value.ty.is_int() {
                        let value = self.value(caller, value);
                        self.values.insert(slot, value);
                    }
                    Some(Binding::Scalar(slot))
                }
                (_, Some(place)) => {
                    let actual = &units[caller.unit].vars[place.var];
                    let same_length =
                        actual.element_bytes().is_some() && actual.element_bytes() == dummy.element_bytes();
                    let alike = actual.ty == dummy.ty
                        && (same_length || dummy.len.is_none())
                        && !matches!(arg, Arg::Text(oxyc_ir::Text::Substring(..)));
                    match self.slot(caller, place.var).filter(|_| alike && !dummy.is_array()) {
                        Some(slot) => Some(Binding::Scalar(slot)),
                        None => {
                            let subscripts = self.subscripts(caller, place);
                            let part = self.resolve_place(caller, place, subscripts);
                            frame.sources.extend(self.source.take().map(|source| (param, source)));
                            let is_wider = dummy.element_bytes() > actual.element_bytes()
                                && actual.element_bytes().is_some();
                            part.map(|part| {
                                Binding::Part(match (alike, is_wider) {
                                    (true, _) => part,
                                    (_, true) => self.past(part.var),
                                    _ => self.anywhere(part.var),
                                })
                            })
                        }
                    }
                }
                _ => None,
            };
            frame.bindings.extend(binding.map(|binding| (param, binding)));
        }
        for &param in units[callee].params.iter().filter(|&&param| units[callee].vars[param].is_array()) {
            let dims = units[callee].vars[param].dims.iter();
            let shape = dims
                .map(|dim| {
                    (
                        self.value(&frame, &dim.lower),
                        dim.upper.as_ref().map(|upper| self.value(&frame, upper)),
                    )
                })
                .collect();
            frame.shapes.insert(param, shape);
        }
        frame
    }

    pub(super) fn procedure(&self, frame: &Frame, callee: &Callee) -> Option<Callee> {
        match callee {
            Callee::Dummy(var) if frame.number == 0 => self.instance.context.procedures.get(var).cloned(),
            Callee::Dummy(var) => match frame.bindings.get(var)? {
                Binding::Procedure(bound) => Some(bound.clone()),
                _ => None,
            },
            known => Some(known.clone()),
        }
    }

    pub(super) fn root_frame(&self) -> Frame {
        let (bindings, shapes, sources) = Default::default();
        Frame { number: 0, unit: self.instance.id, bindings, shapes, sources }
    }

    pub(super) fn varying(&mut self, varying: Varying) -> Value {
        Value::symbol(self.footprint.symbols.push(Symbol::Varying(Varying { scope: self.scope, ..varying })))
    }
}
