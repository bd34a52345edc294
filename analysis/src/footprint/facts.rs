//! What the walk learns for the range analysis: from tests, from loops, and where values meet.

use oxyc_ir::{BinaryOp, Expr, ExprKind, Side, Type, UnaryOp, build};

use super::limits::{Limit, sign};
use super::walker::{Frame, Slot, Walker};
use super::{Carry, Case, Cases, Fact, FactId, Join, ScopeId, Symbol, Value, Varying};
use crate::operands::loads;
use crate::symbolic::Operator;

/// What has been found of a scalar that a loop changes.
pub(super) struct Carried {
    pub slot: Slot,
    scope: ScopeId,
    cases: Cases,
    /// The first, current and next of a [`Carry`].
    values: [Value; 3],
}

impl Walker<'_, '_> {
    fn learn(&mut self, value: Value, is_unequal: bool, test: Option<Expr>, is_plain: bool) {
        if value.as_constant().is_none_or(|value| if is_unequal { value == 0 } else { value < 0 }) {
            let fact = Fact { value, is_unequal, test, is_plain, earlier: self.facts };
            self.facts = Some(self.footprint.facts.push(fact));
        }
    }

    /// Learns what follows from a condition's having this outcome.
    pub(super) fn assume(&mut self, frame: &Frame, condition: &Expr, outcome: bool) {
        use BinaryOp::*;
        match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => self.assume(frame, inner, !outcome),
            ExprKind::Binary(op @ (And | Or), a, b) if outcome == (*op == And) => {
                [a, b].into_iter().for_each(|side| self.assume(frame, side, outcome))
            }
            ExprKind::Binary(op, a, b) if op.is_comparison() && a.ty.is_int() => {
                let opposites = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)];
                let opposite = opposites.into_iter().find(|pair| pair.0 == *op && !outcome);
                let sides = [self.value(frame, a), self.value(frame, b)];
                self.compare(opposite.map_or(*op, |pair| pair.1), sides, a.ty);
            }
            _ => {}
        }
    }

    fn compare(&mut self, op: BinaryOp, [a, b]: [Value; 2], ty: Type) {
        let footprint = &self.footprint;
        // An element whose subscript is not constant might have to be fetched, or not be there at all.
        let is_at_hand = |sym| match &footprint.symbols[sym] {
            Symbol::Invariant(expr) => {
                loads(expr).iter().flat_map(|place| place.indices()).all(|index| index.as_int().is_some())
            }
            _ => true,
        };
        if !a.symbols().chain(b.symbols()).copied().all(is_at_hand) {
            return;
        }
        let test = (footprint.is_invariant(&a) && footprint.is_invariant(&b))
            .then(|| Expr::binary(op, footprint.expr(&a).to(ty), footprint.expr(&b).to(ty)));
        let excess = a - b;
        match op {
            BinaryOp::Eq => {
                self.learn(excess.clone(), false, test, false);
                self.learn(-excess, false, None, false)
            }
            BinaryOp::Ne => self.learn(excess, true, test, false),
            BinaryOp::Ge => self.learn(excess, false, test, false),
            BinaryOp::Gt => self.learn(excess - 1, false, test, false),
            BinaryOp::Le => self.learn(-excess, false, test, false),
            _ => self.learn(-excess - 1, false, test, false),
        }
    }

    /// Learns that a loop has an iteration, and gives a value that its index does not pass.
    pub(super) fn enter_range(&mut self, [start, end, step]: [&Value; 3]) -> Value {
        let is_fixed = [start, end, step].into_iter().all(|part| self.footprint.is_invariant(part));
        let (distance, constant) = (end.clone() - start, step.as_constant().filter(|&step| step != 0));
        let is_unit = constant.is_some_and(|step| step.unsigned_abs() == 1);
        let (spare, last) = match constant {
            _ if is_fixed && !is_unit => {
                let trips = build::trips([start, end, step].map(|part| self.footprint.expr(part)));
                let later = trips.as_int().map_or_else(|| self.invariant(trips), Value::constant) - 1;
                (later.clone(), later * step + start)
            }
            Some(step) => {
                let distance = distance * step.signum();
                let short = self.footprint.remainder(&distance, step.saturating_abs()).unwrap_or(0);
                (distance, end.clone() - short * step.signum())
            }
            None => return end.clone(),
        };
        let runs = || Expr::binary(BinaryOp::Ge, self.footprint.expr(&spare), Expr::long(0));
        let test = self.footprint.is_invariant(&spare).then(runs);
        self.learn(spare, false, test, is_fixed);
        last
    }

    /// Gives a scalar a value that is one of two, each with what held where it came from.
    pub(super) fn join(&mut self, slot: Slot, ways: [(Option<Value>, Option<FactId>); 2]) -> Option<Join> {
        let [(first, _), (second, _)] = ways.clone();
        let case = |(value, facts): (Option<Value>, _)| Some(Case { limits: vec![value?], facts });
        let cases: Option<Vec<Case>> = ways.into_iter().map(case).collect();
        let value = self.varying(Varying { cases: [cases.clone(), cases], ..Varying::default() });
        self.values.insert(slot, value.clone());
        Some(Join { value, ways: [first?, second?] })
    }

    /// Walks a loop's body, in which some scalars change, and finds the limits that they keep to. `known` gives the
    /// values of some when an iteration starts.
    pub(super) fn carrying(
        &mut self,
        slots: &[Slot],
        known: Vec<(Slot, Value)>,
        scope: ScopeId,
        body: impl FnOnce(&mut Self),
    ) -> Vec<Carried> {
        let first: Vec<_> = slots.iter().map(|slot| self.values.get(slot).cloned()).collect();
        self.forget(slots);
        let current: Vec<Value> = slots.iter().map(|&slot| self.slot_value(slot)).collect();
        self.values.extend(known.iter().cloned());
        body(self);
        let mut found = Vec::new();
        for ((&slot, first), current) in slots.iter().zip(first).zip(current) {
            let Some((first, next)) = first.zip(self.values.get(&slot)) else { continue };
            let values = [&first, &current, next];
            let cases = [Side::Lower, Side::Upper]
                .map(|side| self.footprint.carried_cases(values, self.facts, scope, side));
            for &sym in current.symbols() {
                if let Symbol::Varying(varying) = &mut self.footprint.symbols[sym] {
                    varying.cases = cases.clone();
                }
            }
            let current = known.iter().rfind(|each| each.0 == slot).map_or(current, |each| each.1.clone());
            found.push(Carried { slot, scope, cases, values: [first, current, next.clone()] });
        }
        found
    }

    /// Gives scalars the values that a loop leaves in them.
    pub(super) fn leave(&mut self, slots: &[Slot], carried: Vec<Carried>) {
        self.forget(slots);
        for Carried { slot, scope, cases, values: [first, current, next] } in carried {
            let last = self.varying(Varying { cases, ..Varying::default() });
            self.values.insert(slot, last.clone());
            self.footprint.scopes[scope].carries.push(Carry { first, last, current, next });
        }
    }

    /// The limits of an operation's result.
    pub(super) fn cases_of(&mut self, operator: Operator, operands: &[Value]) -> Cases {
        let any = |limits: &[Value]| Some(limits.iter().cloned().map(Case::of).collect());
        let all = || Some(vec![Case { limits: operands.to_vec(), facts: None }]);
        match (operator, operands) {
            (Operator::Min, _) => [any(operands), all()],
            (Operator::Max, _) => [all(), any(operands)],
            (Operator::Abs, [value]) => [any(&[0.into()]), any(&[value.clone(), -value.clone()])],
            (Operator::Mod, [value, modulus]) => {
                [any(&[0.into(), value.clone()]), any(&[modulus.clone() - 1, -modulus.clone() - 1])]
            }
            (Operator::Div, [value, divisor]) if let Some(divisor @ 1..) = divisor.as_constant() => {
                [Side::Lower, Side::Upper].map(|side| {
                    let limit: Limit = self.footprint.most(&(value.clone() * sign(side)), self.facts)?;
                    let quotient = build::div(self.footprint.limit_expr(&limit, side), Expr::long(divisor));
                    any(&[quotient.as_int().map_or_else(|| self.invariant(quotient), Value::constant)])
                })
            }
            _ => Cases::default(),
        }
    }
}
