//! Transformations of loop nests. Each is legal by dependence analysis and chosen by a cost model,
//! and none changes the order of the operations that make any one value.

mod blocking;
mod candidates;
mod congruences;
mod cost;
mod demand;
mod dependence;
mod flow;
mod fusion;
mod inline;
mod interchange;
mod interior;
mod jam;
mod nest;
mod registers;
mod scalars;
mod scope;
mod seeds;
pub mod shared_steps;
mod short_runs;
mod steps;
mod sums;
mod terms;
mod tile;
mod vector_legality;

use oxyc_analysis::analyses::Analyses;
use oxyc_ir::progress;
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{Block, Do, Program, Stmt, StmtKind, Unit, visit};

use candidates::Transformations;
use cost::Gain;
pub(crate) use flow::{is_quiet, without_returns};
pub(crate) use inline::inlined;
use jam::Jam;
use nest::Joining;
pub(crate) use scalars::{depth, has_loop, size};
pub(crate) use scope::is_local_scalar;
use scope::{Privates, Scope};
pub(crate) use vector_legality::{is_elementwise, is_independent, scatters};

use crate::ranges;
use oxyc_analysis::regions::Regions;

/// What was done to the loop that starts at `span`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transformed {
    pub span: Span,
    /// It completes "this loop is ...".
    pub how: String,
}

impl Transformed {
    pub fn describe(&self, sources: &Sources) -> String {
        format!(
            "{}:{}: this loop is {}",
            sources.origin(self.span),
            sources.line_column(self.span).0,
            self.how
        )
    }
}

/// Deeper nests are transformed in their inner levels only.
const DEEPEST: usize = 5;

pub fn transform(program: &mut Program) -> Vec<Transformed> {
    let mut done = transform_nests(program);
    let unpassed = congruences::unpassed(program);
    // Last, since jamming overlaps the steps of generators of all kinds.
    for unit in program.units.values_mut().filter(|unit| unit.flags.level >= 2 && !unit.flags.checks_overflow)
    {
        let how = "split, so that the steps of its generator vectorise";
        done.extend(
            congruences::split(unit, &unpassed)
                .into_iter()
                .map(|span| Transformed { span, how: how.to_owned() }),
        );
    }
    done
}

fn transform_nests(program: &mut Program) -> Vec<Transformed> {
    let callees = inline::Callees::new(program);
    // A unit goes back to how it was unless one of its loops is transformed.
    let (mut originals, has_traps) = (Vec::new(), program.has_traps());
    for id in program.units.keys() {
        let unit = &mut program.units[id];
        // Its nests have versions of their own.
        if unit.has_indirection() {
            continue;
        }
        // What traps must run as it is written, and in that order.
        if unit.flags.level < 2 || has_traps || unit.flags.checks_overflow {
            continue;
        }
        match callees.inlined_into(unit, &|_| true) {
            Some(inlined) => originals.push((id, std::mem::replace(unit, inlined))),
            None => originals.extend(has_candidate(unit, &unit.body).then(|| (id, unit.clone()))),
        }
    }
    let mut done = Vec::new();
    if originals.is_empty() {
        return done;
    }
    let units: Vec<_> = originals.iter().map(|original| original.0).collect();
    let analyses = Analyses::default();
    let tests = ranges::test(program, &analyses, &units, &Transformations(|_| true));
    let effects = analyses.effects(program);
    let privates: Vec<_> = originals.iter().map(|&(id, _)| Privates::new(&effects, id)).collect();
    for (((id, original), privates), tests) in originals.into_iter().zip(privates).zip(tests) {
        let (mut scope, mut body) = Scope::new(&mut program.units[id], privates);
        scope.retire_untested(&mut body, &tests);
        let mut optimiser = Optimiser { scope, done: Vec::new() };
        optimiser.spell_out_subscripts(&mut body);
        steps::specialise(&mut optimiser.scope, &mut body);
        optimiser.block_for_the_cache(&mut body);
        optimiser.block(&mut body, true);
        optimiser.split_interiors(&mut body);
        optimiser.split_sums(&mut body);
        optimiser.version_short_runs(&mut body);
        let Optimiser { scope, done: changes } = optimiser;
        let vectorises_more = |marked: &[Stmt], plain: &[Stmt]| {
            vector_loops(scope.unit, &scope.regions, marked) > vector_loops(scope.unit, &scope.regions, plain)
        };
        ranges::review(&mut body, &tests, |marked, plain| {
            let mut is_transformed = false;
            visit::stmts(plain, &mut |stmt| {
                is_transformed |= changes.iter().any(|each| each.span == stmt.span)
            });
            is_transformed || vectorises_more(marked, plain)
        });
        if changes.is_empty() && !vectorises_more(&body, &original.body) {
            program.units[id] = original;
        } else {
            program.units[id].body = body;
        }
        done.extend(changes);
    }
    done
}

/// How many of a block's loops an emitter can be told to vectorise.
fn vector_loops(unit: &Unit, regions: &Regions, block: &[Stmt]) -> usize {
    let mut count = 0;
    visit::stmts(block, &mut |stmt| {
        if let StmtKind::Do(counted) = &stmt.kind {
            count +=
                usize::from(is_independent(unit, regions, counted) || is_elementwise(unit, regions, counted));
        }
    });
    count
}

/// Whether an innermost loop may gain from being split.
pub(crate) fn may_split(unit: &Unit, counted: &Do) -> bool {
    sums::may_pay(unit, &counted.body) || interior::has_choice(counted)
}

fn has_candidate(unit: &Unit, block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Do(counted) if scalars::is_plain(&counted.body) => {
            scalars::has_loop(&counted.body)
                || may_split(unit, counted)
                || !demand::wanted(unit, std::slice::from_ref(stmt)).is_empty()
        }
        _ => stmt.blocks().any(|inner| has_candidate(unit, inner)),
    })
}

struct Optimiser<'u> {
    scope: Scope<'u>,
    done: Vec<Transformed>,
}

impl Optimiser<'_> {
    fn spell_out_subscripts(&self, block: &mut Block) {
        for stmt in block {
            if matches!(stmt.kind, StmtKind::Do(_)) && flow::is_quiet(std::slice::from_ref(stmt)) {
                let is_local = |var| scope::is_local_scalar(self.scope.unit, var);
                scalars::spell_out_subscripts(std::slice::from_mut(stmt), &is_local, &mut Vec::new());
            } else {
                stmt.blocks_mut().for_each(|inner| self.spell_out_subscripts(inner));
            }
        }
    }

    /// Blocks or tiles the outermost nests that gain from it.
    fn block_for_the_cache(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            let StmtKind::Do(outer) = &stmt.kind else {
                stmt.blocks_mut().for_each(|inner| self.block_for_the_cache(inner));
                block.push(stmt);
                continue;
            };
            if let Some(tiled) = tile::apply(&mut self.scope, stmt.span, outer) {
                let (rows, columns) = (tile::ROWS, tile::COLUMNS);
                self.note(
                    stmt.span,
                    format!("tiled, {rows} by {columns}, to reread a matrix from the cache"),
                );
                block.extend(tiled);
            } else if let Some(blocked) = blocking::apply(&mut self.scope, stmt.span, outer) {
                self.note(stmt.span, blocking::description());
                block.extend(blocked);
            } else {
                stmt.blocks_mut().for_each(|inner| self.block_for_the_cache(inner));
                block.push(stmt);
            }
        }
    }

    fn split_interiors(&mut self, block: &mut Block) {
        visit::rewrite(block, &mut |stmt, block| match &stmt.kind {
            StmtKind::Do(counted)
                if let Some(parts) = interior::split(&mut self.scope, stmt.span, counted) =>
            {
                self.note(
                    stmt.span,
                    "split, so that the elements away from the ends need no test".to_owned(),
                );
                block.extend(parts);
            }
            _ => block.push(stmt),
        });
    }

    fn split_sums(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            if let StmtKind::Do(counted) = &stmt.kind
                && let Some(sums) = sums::find(&self.scope, counted)
            {
                block.extend(sums::split(&mut self.scope, stmt.span, counted, &sums));
                self.note(
                    stmt.span,
                    "split, to compute terms in vectors and add them up in order".to_owned(),
                );
            } else {
                self.inside(&mut stmt, Self::split_sums);
                block.push(stmt);
            }
        }
    }

    fn version_short_runs(&mut self, block: &mut Block) {
        let geometric = short_runs::geometric(block);
        if geometric.is_empty() {
            return;
        }
        visit::rewrite(block, &mut |stmt, block| match short_runs::versions(
            &mut self.scope,
            &stmt,
            &geometric,
        ) {
            Some(versions) => {
                self.note(
                    stmt.span,
                    "copied for the passes in which its inner loop is very short".to_owned(),
                );
                block.extend(versions);
            }
            None => block.push(stmt),
        });
    }

    /// Works on the blocks of a statement, knowing its range if it is a loop.
    fn inside(&mut self, stmt: &mut Stmt, work: impl Fn(&mut Self, &mut Block)) {
        let known = self.scope.around.len();
        self.scope.enter(stmt);
        stmt.blocks_mut().for_each(|inner| work(self, inner));
        self.scope.around.truncate(known);
    }

    /// Fuses from the outside in, then jams or interchanges from the inside out. `fresh` is false for what was interchanged.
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
            self.inside(&mut stmt, |this, inner| this.block(inner, fresh));
            let replacement = match &stmt.kind {
                StmtKind::Do(outer)
                    if self.scope.may_transform(outer.var)
                        && (1..DEEPEST).contains(&scalars::depth(&outer.body)) =>
                {
                    fresh
                        .then(|| self.interchange(stmt.span, outer))
                        .flatten()
                        .or_else(|| self.jam(stmt.span, outer))
                        .or_else(|| self.jam(stmt.span, &seeds::stepped_first(&self.scope, outer)?))
                }
                _ => None,
            };
            block.extend(replacement.unwrap_or_else(|| vec![stmt]));
        }
    }

    fn interchange(&mut self, span: Span, outer: &Do) -> Option<Block> {
        let loops = self.scope.loops_in(&outer.body);
        let nest = self.scope.nest(outer, Joining::Uniform(&loops))?;
        if outer.step.as_int() != Some(1) || !cost::should_interchange(&self.scope, &nest) {
            return None;
        }
        let strip = interchange::strip(&nest);
        nest.may_run_together(strip, 0).filter(Vec::is_empty)?;
        let mut interchanged = interchange::apply(&mut self.scope, span, &nest);
        self.note(span, format!("moved innermost in strips of {strip}, where it vectorises"));
        interchanged[0].blocks_mut().for_each(|body| self.block(body, false));
        Some(interchanged)
    }

    fn jam(&mut self, span: Span, outer: &Do) -> Option<Block> {
        if self.has_sum_to_split(outer) {
            return None;
        }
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

    /// Splitting gains more than jamming does.
    fn has_sum_to_split(&self, outer: &Do) -> bool {
        let mut found = false;
        visit::stmts(&outer.body, &mut |stmt| {
            found |= matches!(&stmt.kind, StmtKind::Do(inner) if cost::is_costly(&inner.body) && sums::find(&self.scope, inner).is_some());
        });
        found
    }

    fn note(&mut self, span: Span, how: String) {
        let note = Transformed { span, how };
        if !self.done.contains(&note) {
            self.done.push(note);
        }
    }
}
