//! What the variables of the estimated run stand for, and the integers that they hold.

use oxyc_ir::visit::{self, Part};
use oxyc_ir::*;

use super::{Activation, Referent, Run, Static, View};
use crate::advisor::profile::{Array, ArrayId, Dimension, Estimate, UnknownId};
use crate::alias_classes::Loc;
use crate::symbolic::{Evaluator, Operator};

const EXTENT_UNKNOWN: f64 = 1000.0;

struct InActivation<'r, 'a, 'p> {
    run: &'r mut Run<'a, 'p>,
    frame: &'r mut Activation,
}

impl Evaluator for InActivation<'_, '_, '_> {
    type Symbol = UnknownId;

    fn leaf(&mut self, expr: &Expr) -> Option<Estimate> {
        let InActivation { run, frame } = self;
        Some(match &expr.kind {
            ExprKind::Load(place) if let Some(word) = run.read_word(frame, place) => word,
            &ExprKind::Field(var, field) if let Some(value) = run.field(frame, var, field) => value,
            ExprKind::Load(place) if !run.unit(frame).vars[place.var].is_array() => {
                let slot = run.slot(frame, place.var);
                run.slots[slot].clone()
            }
            ExprKind::Load(place) => run.load(frame, place),
            ExprKind::Convert(operand) => match run.value(frame, operand) {
                value if value.as_constant().is_some() => value,
                value => {
                    run.symbols.derive(std::slice::from_ref(&value), 0, None, run.symbols.likely(&value))
                }
            },
            _ => {
                let operand = |part| {
                    if let Part::Expr(operand) = part { Some(run.value(frame, operand)) } else { None }
                };
                let operands: Vec<_> = visit::operands(expr).into_iter().filter_map(operand).collect();
                run.symbols.derive(&operands, 0, None, None)
            }
        })
    }

    fn inexact(&mut self, _: &Expr, operator: Operator, operands: Vec<Estimate>) -> Option<Estimate> {
        Some(self.run.symbols.apply(operator, &operands))
    }
}

impl Run<'_, '_> {
    pub(super) fn slot(&mut self, frame: &mut Activation, var: VarId) -> usize {
        if let Some(&Referent::Slot(slot)) = frame.bindings.get(&var) {
            return slot;
        }
        let declared = &self.unit(frame).vars[var];
        let class = self.static_storage(frame, var);
        let slot = class.and_then(|class| self.static_slots.get(&class).copied()).unwrap_or_else(|| {
            let likely = initial_value(self.effects.program, declared);
            let value = self.symbols.derive(&[], 0, None, likely);
            self.slots.push(value);
            self.slots.len() - 1
        });
        self.static_slots.extend(class.map(|class| (class, slot)));
        frame.bindings.insert(var, Referent::Slot(slot));
        slot
    }

    pub(super) fn value(&mut self, frame: &mut Activation, expr: &Expr) -> Estimate {
        InActivation { run: self, frame }
            .value(expr)
            .unwrap_or_else(|| self.symbols.derive(&[], 0, None, None))
    }

    pub(super) fn truth(&mut self, frame: &mut Activation, condition: &Expr) -> Option<bool> {
        InActivation { run: self, frame }.truth(condition)
    }

    /// A variable's lower bounds and strides, and its extents.
    fn shape(
        &mut self,
        frame: &mut Activation,
        var: VarId,
    ) -> (Vec<(Estimate, Estimate)>, Vec<Option<Estimate>>) {
        let mut stride = Estimate::constant(1);
        let (mut dims, mut extents) = (Vec::new(), Vec::new());
        for dim in &self.unit(frame).vars[var].dims {
            let lower = self.value(frame, &dim.lower);
            let extent = dim.upper.as_ref().map(|upper| self.value(frame, upper) - &lower + 1);
            dims.push((lower, stride.clone()));
            stride = stride * extent.clone().unwrap_or(Estimate::constant(1));
            extents.push(extent);
        }
        (dims, extents)
    }

    pub(super) fn view(&mut self, frame: &mut Activation, var: VarId) -> View {
        if let Some(Referent::Array(view)) = frame.bindings.get(&var) {
            return view.clone();
        }
        if let Some(view) = self.view_at(frame, var) {
            return view;
        }
        let (dims, extents) = self.shape(frame, var);
        let class = self.static_storage(frame, var);
        let known = class
            .and_then(|class| self.static_arrays.get(&class))
            .or(self.local_arrays.get(&(frame.unit, var)));
        let array = known.copied().unwrap_or_else(|| {
            let array = self.declared_array(frame, var, class, &extents);
            self.strides.insert(array, dims.iter().map(|(_, stride)| stride.clone()).collect());
            self.static_arrays.extend(class.map(|class| (class, array)));
            self.local_arrays.insert((frame.unit, var), array);
            array
        });
        let view = View { array, origin: vec![Estimate::constant(0); self.strides[&array].len()], dims };
        if !self.unit(frame).vars[var].is_indirect() {
            frame.bindings.insert(var, Referent::Array(view.clone()));
        }
        view
    }

    fn static_storage(&self, frame: &Activation, var: VarId) -> Option<Static> {
        match (self.effects.classes.loc(frame.unit, var), &self.unit(frame).vars[var].storage) {
            (loc @ Loc::Class(class), _) if !self.effects.is_addressed(loc) => Some(Static::Class(class)),
            (_, &Storage::Area(area, start)) => Some(Static::Addressed(area, start)),
            _ => None,
        }
    }

    fn declared_array(
        &mut self,
        frame: &Activation,
        var: VarId,
        storage: Option<Static>,
        extents: &[Option<Estimate>],
    ) -> ArrayId {
        let units = &self.effects.program.units;
        let class = if let Some(Static::Class(class)) = storage {
            Some(&self.effects.classes.all[class])
        } else {
            None
        };
        let rank = |&&(unit, var): &&(UnitId, VarId)| {
            (
                units[unit].vars[var].temporary,
                units[unit].vars[var].distribution.is_none(),
                units[unit].kind != UnitKind::Main,
            )
        };
        let members = class.filter(|class| class.uniform).map(|class| &class.members);
        let home =
            members.and_then(|members| members.iter().min_by_key(rank)).copied().unwrap_or((frame.unit, var));
        let (declared, within) = (&units[home.0].vars[home.1], units[home.0].span);
        let is_own = matches!(declared.storage, Storage::Local | Storage::Automatic);
        let is_inlined = is_own
            && declared.span.file == within.file
            && !(within.start..within.end).contains(&declared.span.start);
        let array = self.new_array(home, extents, if is_own { frame.depth } else { 0 });
        self.profile.arrays[array].editable &= !(declared.is_indirect() || is_inlined)
            && class.is_none_or(|class| class.uniform)
            && (declared.storage != Storage::Dummy || self.stack.len() == 1);
        array
    }

    /// `born` is the depth of the loop in which it gets its storage.
    pub(super) fn new_array(
        &mut self,
        home: (UnitId, VarId),
        extents: &[Option<Estimate>],
        born: u32,
    ) -> ArrayId {
        let units = &self.effects.program.units;
        let declared = &units[home.0].vars[home.1];
        let dimension = |extent: &Option<Estimate>| {
            let size = extent
                .as_ref()
                .and_then(|extent| self.symbols.likely(extent))
                .unwrap_or(EXTENT_UNKNOWN)
                .max(1.0);
            Dimension { extent: size, used: size, bounded: extent.is_some() }
        };
        self.profile.arrays.push(Array {
            home: home.0,
            is_indirect: declared.is_indirect(),
            name: declared.name.clone(),
            span: declared.span,
            element_bytes: declared.element_bytes().unwrap_or(8) as f64,
            dims: extents.iter().map(dimension).collect(),
            directive: declared
                .distribution
                .clone()
                .filter(|own| !declared.temporary && own.class != oxyc_ir::Class::Inherited),
            ranged: false,
            range: None,
            piece_of: None,
            born,
            editable: !declared.temporary && declared.storage != Storage::View,
        })
    }

    /// Where an element lies in each dimension of the storage under it.
    pub(super) fn locate(&mut self, frame: &mut Activation, place: &Place) -> (ArrayId, Vec<Estimate>) {
        let View { array, mut origin, dims } = self.view(frame, place.var);
        for (own, (index, (lower, stride))) in place.subscripts().iter().zip(dims).enumerate() {
            let steps = self.value(frame, index) - lower;
            let strides = &self.strides[&array];
            if strides.get(own) == Some(&stride) {
                origin[own] = origin[own].clone() + steps;
                continue;
            }
            let mut rest = steps * stride;
            for (position, stride) in origin.iter_mut().zip(strides).rev() {
                let (steps, left) = rest.divide(stride);
                (*position, rest) = (position.clone() + steps, left);
            }
        }
        (array, origin)
    }

    fn load(&mut self, frame: &mut Activation, place: &Place) -> Estimate {
        let (array, position) = self.locate(frame, place);
        let contents = self.contents.entry(array).or_default();
        let likely = contents.likely.get(&position).copied().or(contents.greatest);
        let fresh = |position: &Vec<Estimate>| self.symbols.derive(position, 0, Some(array), likely);
        contents.read.entry(position).or_insert_with_key(fresh).clone()
    }

    /// Notes an assignment to an element of an integer array.
    /// The likely size of a value that a loop puts in a table. Powers of the index are the sizes of the
    /// levels of a multigrid, where nearly all the work is on the last two.
    fn likely_in_table(&mut self, frame: &mut Activation, value: &Expr) -> Option<f64> {
        let mut has_power = false;
        visit::exprs(Part::Expr(value), &mut |expr| {
            has_power |= matches!(expr.kind, ExprKind::Binary(BinaryOp::Pow, ..))
        });
        let ends = self.profile.loops[self.current].bounds.iter().flat_map(|(start, end)| [start, end]);
        let top = ends.filter_map(|end| self.symbols.likely(end)).reduce(f64::max).filter(|_| has_power);
        let (depth, all) = (self.depth(), &self.symbols.all);
        let index = top.and_then(|_| all.keys().rev().find(|&id| all[id].index_of == Some(depth)));
        let usual = index
            .map(|index| std::mem::replace(&mut self.symbols.all[index].likely, top.map(|top| top - 1.0)));
        let value = self.value(frame, value);
        let likely = self.symbols.likely(&value);
        index.zip(usual).into_iter().for_each(|(index, usual)| self.symbols.all[index].likely = usual);
        likely
    }

    pub(super) fn store(&mut self, frame: &mut Activation, place: &Place, value: &Expr) {
        let ((array, position), likely) = (self.locate(frame, place), self.likely_in_table(frame, value));
        let contents = self.contents.entry(array).or_default();
        contents.read.clear();
        if let Some(likely) = likely {
            contents.likely.insert(position, likely);
            contents.greatest = Some(contents.greatest.map_or(likely, |greatest| greatest.max(likely)));
        }
    }

    /// Lays a dummy over an actual argument. One of another shape counts as an array of its own: a piece.
    pub(super) fn pass(
        &mut self,
        frame: &mut Activation,
        place: &Place,
        inner: &mut Activation,
        dummy: VarId,
    ) -> View {
        let ((array, origin), (mut dims, extents)) = (self.locate(frame, place), self.shape(inner, dummy));
        let mut fits = true;
        for (_, stride) in dims.iter_mut().skip(1) {
            let likely = self.symbols.likely(stride);
            let alike = |other: &&Estimate| {
                *other == stride || likely.is_some() && self.symbols.likely(other) == likely
            };
            match self.strides[&array].iter().find(alike) {
                Some(own) => *stride = own.clone(),
                None => fits = false,
            }
        }
        if fits {
            return View { array, origin, dims };
        }
        let whole = self.profile.arrays[array].piece_of.unwrap_or(array);
        let steady = origin.iter().all(|start| self.symbols.varies(start) == 0);
        let key = (whole, dims.len(), if steady { origin } else { Vec::new() });
        let piece = self.pieces.get(&key).copied().unwrap_or_else(|| {
            let piece = self.declared_array(inner, dummy, None, &extents);
            self.profile.arrays[whole].editable = false;
            let born = self.profile.arrays[whole].born;
            let own = &mut self.profile.arrays[piece];
            (own.piece_of, own.born, own.editable) = (Some(whole), born, false);
            piece
        });
        self.pieces.insert(key, piece);
        self.strides.insert(piece, dims.iter().map(|(_, stride)| stride.clone()).collect());
        View { array: piece, origin: vec![Estimate::constant(0); dims.len()], dims }
    }
}

/// The integer that `DATA` gives to a scalar.
fn initial_value(program: &Program, var: &Var) -> Option<f64> {
    let (values, offset) = match &var.storage {
        Storage::Static(values) => (values, 0),
        Storage::Area(area, offset) => (&program.areas[*area].initial, *offset),
        _ => return None,
    };
    match values.iter().rfind(|initial| initial.offset == offset)?.value {
        Datum::Number(_, Const::Int(value)) => Some(value as f64),
        _ => None,
    }
}
