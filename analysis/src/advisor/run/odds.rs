//! Guesses: which way a branch goes, and how long a loop is.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::*;

use super::{Activation, Run};
use crate::advisor::profile::Estimate;
use crate::operands::loads;
use crate::reduction::other_terms;

/// Guesses, for a loop whose bounds are read from arrays, and for any other.
const TRIPS_OF_A_ROW: f64 = 10.0;
const TRIPS_UNKNOWN: f64 = 100.0;
/// Guesses, for a loop that ends on a test, and for one of those that steps through time.
const TRIPS_TO_A_TEST: f64 = 20.0;
const TIME_STEPS: f64 = 200.0;
/// How often a branch that prints is taken, at most. Such branches report progress or help to debug.
const PRINTS: f64 = 0.01;

/// Whether a statement leaves the loop that has these labels.
fn leaves(jump: &Stmt, labels: &HashSet<LabelId>) -> bool {
    let StmtKind::Goto(label) = jump.kind else { return jump.kind == StmtKind::Return };
    !labels.contains(&label)
}

impl<'p> Run<'_, 'p> {
    /// How likely a condition is to hold.
    fn chance(&mut self, frame: &mut Activation, condition: &Expr) -> f64 {
        match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, a) => 1.0 - self.chance(frame, a),
            ExprKind::Binary(BinaryOp::And, a, b) => self.chance(frame, a) * self.chance(frame, b),
            ExprKind::Binary(BinaryOp::Or, a, b) => {
                1.0 - (1.0 - self.chance(frame, a)) * (1.0 - self.chance(frame, b))
            }
            _ if let Some(holds) = self.truth(frame, condition) => f64::from(u8::from(holds)),
            ExprKind::Binary(BinaryOp::Eq, a, _) => self.chance_of_equal(frame, a),
            ExprKind::Binary(BinaryOp::Ne, a, _) => 1.0 - self.chance_of_equal(frame, a),
            _ => 0.5,
        }
    }

    /// How likely an expression is to have one given value.
    fn chance_of_equal(&mut self, frame: &mut Activation, expr: &Expr) -> f64 {
        let ExprKind::Intrinsic(Intrinsic::Mod, operands) = &expr.kind else {
            return if expr.ty.is_int() { 0.1 } else { 0.01 };
        };
        let modulus = self.value(frame, &operands[1]);
        self.symbols.likely(&modulus).map_or(0.1, |modulus| 1.0 / modulus.abs().max(2.0))
    }

    pub(super) fn branch(
        &mut self,
        frame: &mut Activation,
        stmt: &'p Stmt,
        condition: &Expr,
        arms: [&'p Block; 2],
    ) {
        let chance = self.chance(frame, condition);
        let stops =
            arms.map(|arm| arm.last().is_some_and(|last| self.effects.never_returns(frame.unit, last)));
        let chance = if stops[0] && arms[0].len() < 50 { 0.0 } else { chance };
        if chance == 0.0 || chance == 1.0 {
            return self.block(frame, arms[usize::from(chance == 0.0)], false);
        }
        let chance = match arms.map(|arm| self.effects.side_effects(frame.unit, arm).output.is_some()) {
            [true, false] if self.depth() > 0 => chance.min(PRINTS),
            _ => chance,
        };
        // A branch that leaves a loop is taken once at most.
        let chance = match &frame.innermost {
            Some((labels, trips)) if arms[0].last().is_some_and(|last| leaves(last, labels)) => {
                chance.min(1.0 / trips)
            }
            _ => chance,
        };
        let slots = self.assigned(frame, std::slice::from_ref(stmt));
        let mut other: Vec<Estimate> = slots.iter().map(|&slot| self.slots[slot].clone()).collect();
        let count = self.count;
        for (arm, share) in arms.into_iter().zip([chance, 1.0 - chance]) {
            self.count = count * share;
            self.block(frame, arm, false);
            slots
                .iter()
                .zip(&mut other)
                .for_each(|(&slot, value)| std::mem::swap(&mut self.slots[slot], value));
        }
        self.count = count;
        for (slot, other) in slots.into_iter().zip(other) {
            if self.slots[slot] != other {
                let both = [self.slots[slot].clone(), other];
                let likely = both.iter().filter_map(|value| self.symbols.likely(value)).reduce(f64::max);
                self.slots[slot] = self.symbols.derive(&both, self.running(), None, likely);
            }
        }
    }

    /// The room in the shortest dimension that a loop's index is the subscript of.
    fn most_trips(&mut self, frame: &mut Activation, counted: &Do) -> f64 {
        let (vars, mut indexed) = (&self.unit(frame).vars, BTreeSet::new());
        visit::stmts(&counted.body, &mut |stmt| {
            for part in visit::parts(stmt) {
                visit::places(part, &mut |place| {
                    let dim = place.subscripts().iter().position(|index| index.as_var() == Some(counted.var));
                    indexed.extend(dim.map(|dim| (place.var, dim)));
                });
            }
        });
        let room =
            |(var, dim): (VarId, usize)| match vars[var].dims[dim].extent().filter(|&extent| extent > 1) {
                Some(extent) => extent as f64,
                None if vars[var].storage == Storage::Dummy && frame.bindings.contains_key(&var) => {
                    let array = self.view(frame, var).array;
                    let whole = &self.profile.arrays[self.profile.arrays[array].piece_of.unwrap_or(array)];
                    whole.dims.iter().map(|dim| dim.extent).product()
                }
                None => f64::INFINITY,
            };
        indexed.into_iter().map(room).fold(f64::INFINITY, f64::min)
    }

    /// A loop steps through time if it adds a fixed step to a real, as in `t = t + dt`, and that is no count.
    pub(super) fn trips_to_a_test(&self, frame: &Activation, body: &[Stmt]) -> f64 {
        let written = self.effects.of_block(frame.unit, body).writes;
        let is_step = |term: &Expr| match term.as_const() {
            Some(Const::Real(Float(step))) => step.abs() < 0.5,
            _ => loads(term)
                .iter()
                .all(|read| !written.contains(&self.effects.classes.loc(frame.unit, read.var))),
        };
        let is_clock = |stmt: &Stmt| {
            let StmtKind::Assign(place, value) = &stmt.kind else { return false };
            place.is_whole()
                && matches!(value.ty, Type::Real(_))
                && matches!(other_terms(value, place).as_deref(), Some([(term, _)]) if is_step(term))
        };
        if body.iter().any(is_clock) { TIME_STEPS } else { TRIPS_TO_A_TEST }
    }

    /// How many iterations a loop has.
    pub(super) fn trips(
        &mut self,
        frame: &mut Activation,
        counted: &Do,
        [start, end]: [&Estimate; 2],
        stride: f64,
    ) -> f64 {
        let (first, length) = (self.symbols.subscript(start), end.clone() - start);
        let Some(&pointers) =
            first.sources.first().filter(|_| first.irregular != 0 && length.as_constant().is_none())
        else {
            let trips = |length: f64| (length / stride + 1.0).floor().clamp(1.0, 1e9);
            let guess = self.symbols.likely(&length).map_or(TRIPS_UNKNOWN, trips);
            return if length.as_constant().is_some() {
                guess
            } else {
                guess.min(self.most_trips(frame, counted))
            };
        };
        // The rows of a sparse matrix share out the arrays that hold its entries.
        let mut entries = Vec::new();
        visit::stmts(&counted.body, &mut |stmt| {
            for part in visit::parts(stmt) {
                visit::places(part, &mut |place| {
                    let follows =
                        matches!(place.subscripts(), [index] if index.as_var() == Some(counted.var));
                    entries.extend(follows.then_some(place.var));
                });
            }
        });
        let arrays: Vec<_> = entries.into_iter().map(|var| self.view(frame, var).array).collect();
        let size = |array| self.profile.arrays[array].dims.iter().map(|dim| dim.extent).product::<f64>();
        let shares = arrays.into_iter().map(|array| size(array) / size(pointers));
        shares.reduce(f64::min).map_or(TRIPS_OF_A_ROW, |share| share.clamp(2.0, 200.0).round())
    }
}
