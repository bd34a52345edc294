//! Transformations of loop nests. Each is legal by dependence analysis and chosen by a cost model,
//! and none changes the order of the operations that make any one value.

mod cost;
mod dependence;
mod fusion;
mod inequalities;
mod jam;
mod nest;
mod registers;
mod scalars;
mod scope;
mod sink;
mod terms;
mod work_arrays;

use oxyc_analysis::call_graph::Surroundings;
use oxyc_analysis::effects::Effects;
use oxyc_frontend::ir::{Block, Do, Program, Stmt, StmtKind, Type, Unit, visit};
use oxyc_frontend::progress;
use oxyc_frontend::source::Span;

use crate::overlap::Regions;
use cost::Gain;
use jam::Jam;
use nest::{Joining, Motion, Nest};
use scope::{Privates, Scope};

/// What was done to the loop that starts at `span`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transformed {
    pub span: Span,
    /// It completes "this loop is ...".
    pub how: String,
}

/// Deeper nests are transformed in their inner levels only.
const DEEPEST: usize = 5;

pub fn transform(program: &mut Program) -> Vec<Transformed> {
    let mut done = Vec::new();
    let nested: Vec<_> = program.units.ids().filter(|&id| has_nest(&program.units[id].body)).collect();
    if nested.is_empty() {
        return done;
    }
    let effects = Effects::new(program, &Surroundings::default());
    let privates: Vec<_> = nested.iter().map(|&id| Privates::new(&effects, id)).collect();
    for (id, privates) in nested.into_iter().zip(privates) {
        let unit = &mut program.units[id];
        let (original, declared) = (unit.body.clone(), unit.vars.len());
        let (scope, mut body) = Scope::new(unit, privates);
        let mut optimiser = Optimiser { scope, done: Vec::new() };
        optimiser.spell_out_subscripts(&mut body);
        optimiser.block(&mut body, true);
        let changes = optimiser.done;
        if changes.is_empty() {
            unit.vars = unit.vars.iter().take(declared).cloned().collect();
        }
        unit.body = if changes.is_empty() { original } else { body };
        done.extend(changes);
    }
    done
}

fn has_nest(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Do(counted) if scalars::has_loop(&counted.body) && scalars::is_plain(&counted.body) => true,
        _ => stmt.blocks().any(|inner| has_nest(inner)),
    })
}

struct Optimiser<'u> {
    scope: Scope<'u>,
    done: Vec<Transformed>,
}

impl Optimiser<'_> {
    fn spell_out_subscripts(&self, block: &mut Block) {
        for stmt in block {
            if matches!(&stmt.kind, StmtKind::Do(counted) if self.scope.may_transform(counted.var)) {
                let is_local = |var| scope::is_local_scalar(self.scope.unit, var);
                scalars::spell_out_subscripts(std::slice::from_mut(stmt), &is_local, &mut Vec::new());
            } else {
                stmt.blocks_mut().for_each(|inner| self.spell_out_subscripts(inner));
            }
        }
    }

    /// Fuses from the outside in, then jams or sinks from the inside out. `fresh` is false for what was sunk.
    fn block(&mut self, block: &mut Block, fresh: bool) {
        for stmt in std::mem::take(block) {
            if fresh && fusion::append(&mut self.scope, block, &stmt) {
                self.note(
                    stmt.span,
                    "fused with the nest before it, to reuse what that leaves in the cache".to_owned(),
                );
            } else {
                block.push(stmt);
            }
        }
        for mut stmt in std::mem::take(block) {
            progress::reached(stmt.span);
            stmt.blocks_mut().for_each(|inner| self.block(inner, fresh));
            let replacement = match &stmt.kind {
                StmtKind::Do(outer)
                    if self.scope.may_transform(outer.var)
                        && (1..DEEPEST).contains(&scalars::depth(&outer.body)) =>
                {
                    fresh
                        .then(|| self.sink(stmt.span, outer))
                        .flatten()
                        .or_else(|| self.jam(stmt.span, outer))
                }
                _ => None,
            };
            block.extend(replacement.unwrap_or_else(|| vec![stmt]));
        }
    }

    fn sink(&mut self, span: Span, outer: &Do) -> Option<Block> {
        let loops = self.scope.loops_in(&outer.body);
        let nest = self.scope.nest(outer, Joining::Uniform(&loops))?;
        if outer.step.as_int() != Some(1) || !cost::should_sink(&self.scope, &nest) {
            return None;
        }
        let strip = sink::strip(&nest);
        nest.may_run_together(strip, 0).filter(Vec::is_empty)?;
        let mut sunk = sink::apply(&mut self.scope, span, &nest);
        self.note(span, format!("moved innermost in strips of {strip}, where it vectorises"));
        sunk[0].blocks_mut().for_each(|body| self.block(body, false));
        Some(sunk)
    }

    fn jam(&mut self, span: Span, outer: &Do) -> Option<Block> {
        let loops = self.scope.loops_in(&outer.body);
        let nest = self.scope.nest(outer, Joining::Sliding(&loops))?;
        let jam = Jam::plan(&self.scope, &nest)?;
        let reason = match jam.gain {
            Gain::Latency if jam.lag > 0 => "skewed, so that the wavefront fills the pipeline",
            Gain::Latency => "jammed, so that the inner loop's recurrences overlap",
            Gain::Registers => "jammed, to reuse elements in registers",
            Gain::CacheLines => "jammed, to use whole cache lines",
        };
        self.note(span, format!("unrolled {} times and {reason}", jam.count));
        Some(jam.apply(&mut self.scope, span))
    }

    fn note(&mut self, span: Span, how: String) {
        let note = Transformed { span, how };
        if !self.done.contains(&note) {
            self.done.push(note);
        }
    }
}

/// Whether an innermost loop goes through consecutive elements, and no iteration touches one that another
/// assigns. It answers only where that is news to LLVM: for loops that name an assigned array in several ways.
pub fn is_independent(unit: &Unit, regions: &Regions, counted: &Do) -> bool {
    if counted.step.as_int() != Some(1)
        || scalars::has_loop(&counted.body)
        || !scalars::is_plain(&counted.body)
    {
        return false;
    }
    let Some(nest) = Nest::new(unit, regions, counted, |var| !unit.vars[var].is_array(), Joining::None)
    else {
        return false;
    };
    let mut branches = false;
    visit::stmts(&counted.body, &mut |stmt| branches |= matches!(stmt.kind, StmtKind::If(..)));
    let consecutive = |access: &nest::Access| {
        let first = access.subscripts[0].as_ref().and_then(|form| form.linear_in(&nest::index(0)));
        nest.motion(access, 0) == Motion::Next
            && first.is_some_and(|(scale, _)| scale.as_constant() == Some(1))
            && !matches!(unit.vars[access.place.var].ty, Type::Complex(_))
    };
    !branches
        && nest.pairs().is_some_and(|pairs| {
            pairs.iter().any(|(a, b)| a.place != b.place)
                && pairs.iter().all(|(a, b)| consecutive(a) && !nest.carries(0, a, b))
        })
}
