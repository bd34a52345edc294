//! What statements do besides computing: input, output, foreign calls and ending the program.

use std::ops::Range;

use oxyc_ir::{Arg, Callee, Effect, Stmt, StmtKind, UnitId, visit};

use super::{Effects, ModRef, SideEffects};
use crate::cfg;

impl Effects<'_> {
    /// Whether the statement is a call that ends the program.
    pub fn never_returns(&self, unit: UnitId, stmt: &Stmt) -> bool {
        let StmtKind::Call(call) = &stmt.kind else { return false };
        let targets = self.calls.targets(unit, &call.callee);
        match call.callee {
            Callee::Runtime(function) => function.effect == Effect::Stop,
            _ => {
                !targets.foreign
                    && !targets.units.is_empty()
                    && targets.units.iter().all(|&to| self[to].never_returns)
            }
        }
    }

    fn stops(&self, unit: UnitId, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::If(_, then, otherwise) => {
                self.always_stops(unit, then) && self.always_stops(unit, otherwise)
            }
            _ => self.never_returns(unit, stmt),
        }
    }

    pub(crate) fn always_stops(&self, unit: UnitId, block: &[Stmt]) -> bool {
        block
            .iter()
            .position(|stmt| self.stops(unit, stmt))
            .is_some_and(|at| cfg::escape(&block[..=at]).is_none())
    }

    /// The block's own error exits: runs of statements that may print and then always stop.
    /// Each starts at its first output, and nothing jumps into or out of it.
    pub fn error_exits(&self, unit: UnitId, block: &[Stmt]) -> Vec<Range<usize>> {
        let mut exits = Vec::new();
        for last in (0..block.len()).filter(|&at| self.stops(unit, &block[at])) {
            let mut first = None;
            for at in (exits.last().map_or(0, |exit: &Range<usize>| exit.end)..=last).rev() {
                let side_effects = self.side_effects_of(unit, &block[at]);
                let leaves =
                    cfg::escape(&block[at..=at]).is_some() || matches!(block[at].kind, StmtKind::Label(_));
                if leaves || side_effects.outside.or(side_effects.foreign).is_some() {
                    break;
                }
                if at == last || side_effects.output.is_some() {
                    first = Some(at);
                }
            }
            exits.extend(first.map(|first| first..last + 1));
        }
        exits
    }

    pub fn side_effects(&self, unit: UnitId, block: &[Stmt]) -> SideEffects {
        let exits = self.error_exits(unit, block);
        let mut all = SideEffects::default();
        for (at, stmt) in block.iter().enumerate() {
            let side_effects = self.side_effects_of(unit, stmt);
            match exits.iter().any(|exit| exit.contains(&at)) {
                true => all.join(SideEffects { output: None, error_exit: Some(stmt.span), ..side_effects }),
                false => all.join(side_effects),
            }
        }
        all
    }

    pub fn side_effects_of(&self, unit: UnitId, stmt: &Stmt) -> SideEffects {
        let mut side_effects = SideEffects::default();
        let here = Some(stmt.span);
        match &stmt.kind {
            StmtKind::Call(call) => {
                match &call.callee {
                    Callee::Runtime(function) if function.effect == Effect::Output => {
                        side_effects.output = here
                    }
                    Callee::Runtime(function)
                        if matches!(function.effect, Effect::Outside | Effect::Watch) =>
                    {
                        side_effects.outside = here
                    }
                    _ => {}
                }
                let targets = self.calls.targets(unit, &call.callee);
                let foreign = &self.program.foreign;
                if targets.externals.iter().any(|name| foreign.host.contains(name)) {
                    side_effects.outside = here;
                }
                side_effects.foreign = here.filter(|_| targets.foreign);
                side_effects.impure = side_effects.foreign.filter(|_| {
                    !targets.externals.iter().all(|name| foreign.is_pure(name))
                        || call.args.iter().any(|arg| matches!(arg, Arg::Procedure(..)))
                });
                targets.units.iter().for_each(|&callee| side_effects.join(self[callee].side_effects));
            }
            StmtKind::Do(counted) => {
                side_effects.directive = counted.directive.as_ref().map(|directive| directive.span)
            }
            StmtKind::On(..) | StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {
                side_effects.directive = here
            }
            _ => {}
        }
        stmt.blocks().for_each(|block| side_effects.join(self.side_effects(unit, block)));
        side_effects
    }

    /// The first statement in the block that itself, or by a call, does what `test` looks for.
    pub fn find<'b>(
        &self,
        unit: UnitId,
        block: &'b [Stmt],
        test: impl Fn(&ModRef) -> bool,
    ) -> Option<&'b Stmt> {
        let mut found = None;
        visit::stmts(block, &mut |stmt| {
            found = found.or_else(|| test(&self.of_stmt(unit, stmt)).then_some(stmt))
        });
        found
    }
}
