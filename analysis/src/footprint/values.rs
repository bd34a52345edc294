//! The values of integer expressions, as the walk finds them.

use oxyc_ir::{BinaryOp, Const, Descriptor, Expr, ExprKind, Intrinsic, Place, Storage, Type, build, library};

use super::walker::{Frame, Part, Slot, Walker};
use super::{Case, Purpose, Sym, Symbol, Value, Varying, between};
use crate::operands::loads;
use crate::symbolic::{Evaluator, Operator};

/// Whether a real value plainly is.
fn is_not_negative(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Const(Const::Real(constant)) => constant.0 >= 0.0,
        ExprKind::Intrinsic(Intrinsic::Abs | Intrinsic::Sqrt | Intrinsic::Exp, _) => {
            matches!(value.ty, Type::Real(_))
        }
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Mul | BinaryOp::Div, a, b) => {
            is_not_negative(a) && is_not_negative(b)
        }
        _ => false,
    }
}

struct InFrame<'w, 's, 'p> {
    walker: &'w mut Walker<'s, 'p>,
    frame: &'w Frame,
}

impl Evaluator for InFrame<'_, '_, '_> {
    type Symbol = Sym;

    fn leaf(&mut self, expr: &Expr) -> Option<Value> {
        Some(self.walker.leaf(self.frame, expr).unwrap_or_else(|| self.walker.unknown(self.frame, expr)))
    }

    fn inexact(&mut self, expr: &Expr, operator: Operator, operands: Vec<Value>) -> Option<Value> {
        let value = self.walker.inexact(expr.ty, operator, operands);
        Some(value.unwrap_or_else(|| self.walker.unknown(self.frame, expr)))
    }
}

impl Walker<'_, '_> {
    pub(super) fn invariant(&mut self, expr: Expr) -> Value {
        let symbols = &mut self.footprint.symbols;
        Value::symbol(
            *self
                .invariants
                .entry(expr)
                .or_insert_with_key(|expr| symbols.push(Symbol::Invariant(expr.clone()))),
        )
    }

    pub(super) fn value(&mut self, frame: &Frame, expr: &Expr) -> Value {
        InFrame { walker: self, frame }.value(expr).unwrap_or_else(|| self.varying(Varying::default()))
    }

    fn unknown(&mut self, frame: &Frame, expr: &Expr) -> Value {
        match self.at_entry && frame.number == 0 {
            true => self.invariant(expr.clone()),
            false => self.varying(Varying::default()),
        }
    }

    fn leaf(&mut self, frame: &Frame, expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Load(place) => self.load(frame, place),
            ExprKind::Field(var, _) if frame.number == 0 && !self.own_storage.contains(var) => {
                Some(self.invariant(expr.clone()))
            }
            ExprKind::Binary(BinaryOp::And, a, b) if let Some(mask @ 0..) = b.as_int().or(a.as_int()) => {
                let (cases, bits) =
                    (between(0.into(), mask.into()), self.value(frame, a) + self.value(frame, b));
                let operands = self.moving_symbols(&bits);
                (!self.at_entry).then(|| self.varying(Varying { cases, operands, ..Varying::default() }))
            }
            ExprKind::Convert(real) if !real.ty.is_int() && !self.at_entry && is_not_negative(real) => {
                let cases = [Some(vec![Case::of(0.into())]), None];
                Some(self.varying(Varying { cases, ..Varying::default() }))
            }
            ExprKind::Runtime(function, _) if *function == &library::TEXT_ICHAR && !self.at_entry => {
                Some(self.varying(Varying { cases: between(0.into(), 255.into()), ..Varying::default() }))
            }
            // The runtime hands out iterations as `LONG`s, which fit their loop's variable.
            ExprKind::Convert(long) if self.footprint.purpose == Purpose::Local && long.ty == Type::LONG => {
                let is_ours = |place: &&Place| self.instance.unit().vars[place.var].temporary;
                loads(long).iter().any(is_ours).then(|| self.value(frame, long))
            }
            // A summary has these only where `inexact` has put them round an operation, which it will again.
            ExprKind::Convert(operand) | ExprKind::Select(_, _, operand) if self.applies_summary => {
                Some(self.value(frame, operand))
            }
            _ => None,
        }
    }

    fn inexact(&mut self, ty: Type, operator: Operator, operands: Vec<Value>) -> Option<Value> {
        if operands.iter().all(|operand| self.footprint.is_invariant(operand)) {
            // It is evaluated ahead of any condition that guards it, so it must not trap.
            let parts = operands.iter().map(|operand| self.footprint.expr(operand).to(ty)).collect();
            return Some(self.invariant(build::without_trap(operator.apply(ty, parts))));
        }
        if operator == Operator::Pow || self.at_entry {
            return None;
        }
        let cases = self.cases_of(operator, &operands);
        let is_opaque = matches!(operator, Operator::Div | Operator::Mod);
        let varies_with = if is_opaque { self.moving_symbols(&operands[0]) } else { Vec::new() };
        let facts = match (operator, operands.get(1).and_then(Value::as_constant)) {
            (Operator::Min, _) => {
                Varying { lower: self.near_bound(&operands, -1), upper: operands, ..Varying::default() }
            }
            (Operator::Max, _) => {
                Varying { upper: self.near_bound(&operands, 1), lower: operands, ..Varying::default() }
            }
            (Operator::Mod, Some(modulus @ 1..)) => Varying {
                lower: vec![if self.footprint.proves(&operands[0]) { 0 } else { 1 - modulus }.into()],
                upper: vec![(modulus - 1).into()],
                congruent: Some((operands[0].clone(), modulus)),
                ..Varying::default()
            },
            _ => Varying::default(),
        };
        Some(self.varying(Varying { cases, operands: varies_with, ..facts }))
    }

    fn moving_symbols(&self, value: &Value) -> Vec<Sym> {
        value.symbols().copied().filter(|&sym| self.footprint.is_made_in(sym, None)).collect()
    }

    /// `MIN(i+1, n)` is at least `i` where `i` is at most `n`. `side` is -1 for `MIN` and 1 for `MAX`.
    fn near_bound(&self, operands: &[Value], side: i64) -> Vec<Value> {
        const FARTHEST: i64 = 8;
        let moving = operands.iter().filter(|operand| !self.footprint.is_invariant(operand));
        let mut candidates =
            moving.flat_map(|operand| (0..=FARTHEST).map(move |by| operand.clone() + side * by));
        let holds = |bound: &Value| {
            operands.iter().all(|operand| self.footprint.proves(&((bound.clone() - operand) * side)))
        };
        candidates.find(holds).into_iter().collect()
    }

    pub(super) fn slot_value(&mut self, slot: Slot) -> Value {
        if let Some(value) = self.values.get(&slot) {
            return value.clone();
        }
        match slot {
            Slot::Own(var) => self.invariant(self.instance.unit().load(var)),
            Slot::Inner(..) => self.varying(Varying::default()),
        }
    }

    fn load(&mut self, frame: &Frame, place: &Place) -> Option<Value> {
        let mut within = place.indices().skip(place.subscripts().len());
        if within.any(|index| index.as_int().is_none())
            || place.has_component() && self.footprint.purpose == Purpose::Summary
        {
            return None;
        }
        if let Some(slot) = self.slot(frame, place.var) {
            return Some(self.slot_value(slot));
        }
        let subscripts = self.subscripts(frame, place);
        let part = self.resolve(frame, place.var, subscripts)?;
        let steady = self.at_entry || !self.written.contains(&self.instance.loc(part.var));
        if !steady || !part.alike {
            return None;
        }
        let is_invariant = part.subscripts.iter().all(|index| self.footprint.is_invariant(index));
        let ahead = is_invariant.then(|| self.load_ahead(&part, place)).flatten();
        let is_index = self.footprint.purpose == Purpose::Planning
            && !part.subscripts.is_empty()
            && !place.has_component();
        ahead.or_else(|| is_index.then(|| self.read_index(part)).flatten())
    }

    /// An element that can be read before the statements start.
    fn load_ahead(&mut self, part: &Part, place: &Place) -> Option<Value> {
        let declared = &self.instance.unit().vars[part.var];
        let mut subscripts: Vec<Expr> =
            part.subscripts.iter().map(|index| self.footprint.expr(index)).collect();
        let mut provisos = Vec::new();
        if !self.at_entry && !matches!(self.footprint.purpose, Purpose::Handler | Purpose::Summary) {
            // The load may never happen, and then its subscripts may be anything.
            (!self.instance.context.stubs.contains(&part.var)).then_some(())?;
            for (dim, index) in subscripts.iter_mut().enumerate() {
                let descriptor = Descriptor::new(part.var, declared);
                let bounds = (descriptor.lower(dim), descriptor.upper(dim).filter(|_| !part.spills)?);
                let clamped = if *index == bounds.0 { bounds.0 } else { build::clamp(index.clone(), bounds) };
                if clamped != *index {
                    clamped.as_int().is_none().then_some(())?;
                    provisos.push(Expr::binary(
                        BinaryOp::Eq,
                        clamped.clone(),
                        std::mem::replace(index, clamped),
                    ));
                }
            }
        }
        let mut own = Place::element(part.var, subscripts).at(place.span);
        place.path()[usize::from(!place.subscripts().is_empty())..]
            .iter()
            .for_each(|step| own.project(step.clone()));
        let load = Expr::load(self.instance.effects.program.type_of(self.instance.unit(), &own), own);
        let has_neighbours = matches!(declared.storage, Storage::Dummy | Storage::View | Storage::Area(..));
        if !provisos.is_empty() && (has_neighbours || declared.dims.len() > 1) {
            self.footprint.clamped.insert(load.clone(), provisos);
        }
        Some(self.invariant(load))
    }

    /// A condition's value, if the arguments settle it.
    pub(super) fn truth(&mut self, frame: &Frame, condition: &Expr) -> Option<bool> {
        InFrame { walker: self, frame }.truth(condition)
    }
}
