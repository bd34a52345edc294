//! The allocatables, pointers and components of the estimated run.
//!
//! A dope's words are estimates like any other integer. An address is an unknown that stands for an array's start, plus
//! an offset, so it leads back to the array through any pointer, section or call.

use std::collections::HashMap;

use oxyc_ir::source::Span;
use oxyc_ir::{Arg, Dope, Expr, ExprKind, Field, Place, Program, UnitId, UnitKind, VarId};

use super::{Activation, Referent, Run, View};
use crate::advisor::profile::{ArrayId, Estimate, UnknownId};
use crate::families::{Family, family};

#[derive(Default)]
pub(super) struct Dopes {
    /// The words of the dopes, and the components that are integers.
    words: HashMap<(Family, Vec<i64>), Estimate>,
    /// The variable that a data directive for each dope would name.
    homes: HashMap<Family, (UnitId, VarId)>,
    /// What was allocated first for each declaration, with its bounds.
    allocated: HashMap<Span, (ArrayId, Vec<Estimate>)>,
    starts: HashMap<ArrayId, Estimate>,
    arrays: HashMap<UnknownId, ArrayId>,
}

impl Dopes {
    pub fn new(program: &Program) -> Dopes {
        let mut homes = HashMap::new();
        let (modules, others): (Vec<_>, Vec<_>) =
            program.units.iter().partition(|(_, unit)| unit.kind == UnitKind::BlockData);
        for (id, unit) in modules.into_iter().chain(others) {
            for (var, declared) in unit.vars.iter().filter(|(_, declared)| declared.is_array()) {
                if let Some(ExprKind::Load(word)) = declared.indirect().map(|own| &own.base.kind) {
                    homes.entry(family(program, id, word)).or_insert((id, var));
                }
            }
        }
        Dopes { homes, ..Dopes::default() }
    }
}

impl Run<'_, '_> {
    /// That of the dope or the component which a place is, or is a word of.
    pub(super) fn family(&self, frame: &Activation, place: &Place) -> Option<Family> {
        match frame.bindings.get(&place.var) {
            Some(&Referent::Dope(passed)) => Some(passed),
            _ => (place.has_component() || self.unit(frame).vars[place.var].dope.is_some())
                .then(|| family(self.effects.program, frame.unit, place)),
        }
    }

    /// Which word of its family a place is, if that is the same for all the records that it may lie in.
    fn word(&self, frame: &Activation, place: &Place) -> Option<(Family, Vec<i64>)> {
        let declared = &self.unit(frame).vars[place.var];
        let last = self.effects.program.records.selected(declared.ty, place).pop();
        let subscripts = last.map_or(place.subscripts(), |(_, subscripts)| subscripts);
        Some((self.family(frame, place)?, subscripts.iter().map(Expr::as_int).collect::<Option<_>>()?))
    }

    pub(super) fn read_word(&mut self, frame: &mut Activation, place: &Place) -> Option<Estimate> {
        let word = self.word(frame, place)?;
        let declared = &self.unit(frame).vars[place.var];
        let is_dope = self.effects.program.records.dope_at(declared, place).is_some();
        let known =
            self.dopes.words.entry(word).or_insert_with(|| self.symbols.derive(&[], 0, None, None)).clone();
        // A component of an element that varies is an index array's value.
        let varies = place.subscripts().iter().any(|index| {
            let index = self.value(frame, index);
            self.symbols.varies(&index) >> self.depth() != 0
        });
        (is_dope || !varies).then_some(known)
    }

    /// Says whether it is a word.
    pub(super) fn write_word(&mut self, frame: &mut Activation, place: &Place, value: &Expr) -> bool {
        let Some(word) = self.word(frame, place).filter(|_| value.ty.is_int()) else { return false };
        let mut value = self.value(frame, value);
        if place.has_component() && self.symbols.varies(&value) != 0 && !self.is_address(&value) {
            value = self.symbols.derive(&[], 0, None, self.symbols.likely(&value));
        }
        self.dopes.words.insert(word, value);
        true
    }

    fn is_address(&self, value: &Estimate) -> bool {
        value.symbols().any(|symbol| self.dopes.arrays.contains_key(symbol))
    }

    pub(super) fn allocate(&mut self, frame: &mut Activation, args: &[Arg]) {
        let [Arg::Ref(dope), Arg::Value(bytes), _, Arg::Words(bounds), ..] = args else { return };
        let Some(own) = self.family(frame, dope) else { return };
        let Some(&home) = self.dopes.homes.get(&own) else { return };
        if self.dopes.words.get(&(own, vec![0])).is_some_and(|address| self.is_address(address)) {
            return;
        }
        let span = self.effects.program.units[home.0].vars[home.1].span;
        let known = self.dopes.allocated.get(&span).filter(|known| known.1.len() == bounds.len()).cloned();
        let (array, bounds) = known.unwrap_or_else(|| {
            let steady = |bound| match self.value(frame, bound) {
                value if self.symbols.varies(&value) == 0 => value,
                value => self.symbols.derive(&[], 0, None, self.symbols.likely(&value)),
            };
            let bounds: Vec<_> = bounds.iter().map(steady).collect();
            let extents: Vec<_> = bounds.chunks(2).map(|ends| Some(ends[1].clone() - &ends[0] + 1)).collect();
            let array = self.new_array(home, &extents, self.depth());
            let mut stride = Estimate::constant(1);
            let next = |extent: Estimate| {
                let after = stride.clone() * extent;
                std::mem::replace(&mut stride, after)
            };
            self.strides.insert(array, extents.into_iter().flatten().map(next).collect());
            self.dopes.allocated.entry(span).or_insert((array, bounds.clone()));
            (array, bounds)
        });
        let mut words = vec![(0, self.start_of(array)), (Dope::SPAN, self.value(frame, bytes))];
        for (dim, (stride, ends)) in self.strides[&array].iter().zip(bounds.chunks(2)).enumerate() {
            words.extend((Dope::stride_word(dim)..).zip(std::iter::once(stride).chain(ends).cloned()));
        }
        self.dopes.words.extend(words.into_iter().map(|(number, value)| ((own, vec![number as i64]), value)));
    }

    fn start_of(&mut self, array: ArrayId) -> Estimate {
        let start =
            self.dopes.starts.entry(array).or_insert_with(|| self.symbols.derive(&[], 0, None, None)).clone();
        self.dopes.arrays.extend(start.symbols().map(|&symbol| (symbol, array)));
        start
    }

    pub(super) fn field(&mut self, frame: &mut Activation, var: VarId, field: Field) -> Option<Estimate> {
        let (declared, descriptor) = (&self.unit(frame).vars[var], self.unit(frame).descriptor(var));
        match field {
            Field::Present => None,
            Field::Base if declared.is_array() && !declared.is_indirect() => {
                let View { array, origin, .. } = self.view(frame, var);
                let bytes = self.profile.arrays[array].element_bytes as i64;
                let offset = origin
                    .into_iter()
                    .zip(&self.strides[&array])
                    .map(|(steps, stride)| steps * stride * bytes);
                let offset = offset.fold(Estimate::constant(0), |sum, term| sum + term);
                Some(self.start_of(array) + offset)
            }
            _ => Some(self.value(frame, &descriptor.definition(field)?)),
        }
    }

    /// What an indirect array lies over now, if its address leads anywhere.
    pub(super) fn view_at(&mut self, frame: &mut Activation, var: VarId) -> Option<View> {
        let declared = &self.unit(frame).vars[var];
        let own = declared.indirect()?;
        let address = self.value(frame, &own.base);
        let array = *address.symbols().find_map(|symbol| self.dopes.arrays.get(symbol))?;
        let bytes = Estimate::constant((self.profile.arrays[array].element_bytes as i64).max(1));
        let mut rest = (address - self.start_of(array)).divide(&bytes).0;
        let mut origin = vec![Estimate::constant(0); self.strides[&array].len()];
        for (position, stride) in origin.iter_mut().zip(&self.strides[&array]).rev() {
            (*position, rest) = rest.divide(stride);
        }
        let span = self.value(frame, &own.span);
        let dim = |(dim, stride): (&oxyc_ir::Dim, _)| {
            (self.value(frame, &dim.lower), (self.value(frame, stride) * &span).divide(&bytes).0)
        };
        Some(View { array, origin, dims: declared.dims.iter().zip(&own.strides).map(dim).collect() })
    }
}
