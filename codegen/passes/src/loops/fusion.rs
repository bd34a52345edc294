//! Fusion of two nests at their outer loops, so that the second finds in cache what the first just used.
//!
//! The second may run a few iterations behind, as one stencil sweep must behind another.

use std::collections::BTreeSet;

use oxyc_ir::build::{self, plus};
use oxyc_ir::{Block, Do, Expr, Stmt, StmtKind, Type, VarId};

use super::jam::Jam;
use super::nest::{Joining, Motion, Nest};
use super::scope::Scope;
use super::terms::{self, at_most};
use super::{cost, demand, scalars};

const LONGEST_DELAY: i64 = 8;
/// The most statements that are moved out from between two nests.
const MOST_BETWEEN: usize = 8;

/// Tries to fuse `second` with the last nest of `block`, and says whether it did.
pub fn append(scope: &mut Scope, block: &mut Block, second: &Stmt) -> bool {
    let between = block
        .iter()
        .rev()
        .take(MOST_BETWEEN)
        .take_while(|stmt| matches!(stmt.kind, StmtKind::Assign(..)))
        .count();
    let Some(at) = block.len().checked_sub(between + 1) else { return false };
    if sweep(scope, &block[at]).is_none()
        || sweep(scope, second).is_none()
        || !independent(scope, &block[at..=at], &block[at + 1..])
    {
        return false;
    }
    let Some(fused) = fuse(scope, &block[at], second) else { return false };
    block.remove(at);
    block.push(fused);
    true
}

/// Where in a block the nest is that the first might be fused with, judging by a glance.
pub fn partner(block: &[Stmt]) -> Option<usize> {
    let mut later = block[1..].iter().take(MOST_BETWEEN + 1);
    let at = 1 + later.position(|stmt| !matches!(stmt.kind, StmtKind::Assign(..)))?;
    match (&block[0].kind, &block[at].kind) {
        (StmtKind::Do(a), StmtKind::Do(b)) if scalars::has_loop(&a.body) && are_alike(a, b) => Some(at),
        _ => None,
    }
}

fn are_alike(a: &Do, b: &Do) -> bool {
    // Ranges that are far apart would share nothing.
    let near = |x, y| terms::difference(x, y).is_some_and(|gap| gap.abs() <= LONGEST_DELAY);
    a.start.ty == b.start.ty
        && scalars::depth(&a.body) == scalars::depth(&b.body)
        && near(&a.start, &b.start)
        // An array statement ends where its arrays do, which no expression shows.
        && (near(&a.end, &b.end) || a.end.ty == Type::LONG && terms::difference(&a.end, &b.end).is_none())
}

fn sweep<'s>(scope: &Scope, stmt: &'s Stmt) -> Option<&'s Do> {
    let StmtKind::Do(counted) = &stmt.kind else { return None };
    (scope.may_transform(counted.var) && counted.step.as_int() == Some(1) && scalars::has_loop(&counted.body))
        .then_some(counted)
}

/// Whether two blocks may change places.
fn independent(scope: &Scope, a: &[Stmt], b: &[Stmt]) -> bool {
    let disturbs = |writer, other| {
        let (written, mentioned) = (scalars::written(writer), scalars::mentioned(other));
        mentioned.iter().any(|&var| scope.regions.any_overlaps(scope.unit, &written, var))
            || [writer, other].iter().any(|block| demand::may_stray(scope.unit, block, &written, &mentioned))
    };
    b.is_empty() || scalars::is_plain(b) && !disturbs(a, b) && !disturbs(b, a)
}

fn fuse(scope: &mut Scope, first: &Stmt, second: &Stmt) -> Option<Stmt> {
    let (a, b) = (sweep(scope, first)?, sweep(scope, second)?);
    let (a_swept, a_jams) = survey(scope, a)?;
    let (b_swept, b_jams) = survey(scope, b)?;
    if !are_alike(a, b) || a_swept.is_disjoint(&b_swept) {
        return None;
    }
    let var = scope.loop_variable(a.var);
    let [a_mentions, b_mentions] = [a, b].map(|counted| scalars::mentioned(&counted.body));
    let is_private = |var: &VarId| {
        let within = |counted: &Do, mentions: &BTreeSet<VarId>| {
            !mentions.contains(var) || scope.is_private(counted.var, *var)
        };
        within(a, &a_mentions) && within(b, &b_mentions)
    };
    let private: Vec<_> = a_mentions.union(&b_mentions).copied().filter(is_private).collect();
    scope.set_privates(var, private);

    let index = scope.unit.load(var);
    let fused = (0..=LONGEST_DELAY).find_map(|delay| {
        let (b_start, b_end) = (plus(&b.start, delay), plus(&b.end, delay));
        let (start, end) = (terms::min(&a.start, &b_start), terms::max(&a.end, &b_end));
        let part = |counted: &Do, delay: i64, from: &Expr, to: &Expr| {
            let mut body = counted.body.clone();
            terms::substitute(&mut body, counted.var, &plus(&index, -delay));
            let tests = [(from, &start, at_most(from, &index)), (to, &end, at_most(&index, to))];
            let needed = tests.into_iter().filter(|(own, whole, _)| terms::difference(own, whole) != Some(0));
            let tests: Vec<_> = needed.map(|(.., test)| test).collect();
            build::guarded(first.span, tests, body)
        };
        let (a_body, b_body) = (part(a, 0, &a.start, &a.end), part(b, delay, &b_start, &b_end));
        let split = a_body.len();
        let fused = Do {
            var,
            start,
            end,
            step: a.step.clone(),
            body: [a_body, b_body].concat(),
            directive: None,
            reductions: Vec::new(),
        };
        keeps_order(scope, &fused, split).then_some(fused)
    })?;
    // Jamming gains more than fusion does.
    let spoils_jam = (a_jams || b_jams) && !survey(scope, &fused)?.1;
    (!spoils_jam).then(|| Stmt::new(first.span, StmtKind::Do(Box::new(fused))))
}

/// The large arrays that the loop goes through slab by slab, and whether it would gain from jamming.
fn survey(scope: &Scope, counted: &Do) -> Option<(BTreeSet<VarId>, bool)> {
    let loops = scope.loops_in(&counted.body);
    let nest = scope.nest(counted, Joining::Sliding(&loops))?;
    let swept = nest
        .accesses
        .iter()
        .filter(|access| access.levels.len() > 1 && nest.motion(access, 0) == Motion::Strided);
    Some((
        swept.map(|access| access.place.var).filter(|&var| cost::is_large(scope.unit, var)).collect(),
        Jam::plan(scope, &nest).is_some(),
    ))
}

/// Whether nothing from statement `split` on touches an element before the statements above it are done with it.
fn keeps_order(scope: &Scope, fused: &Do, split: usize) -> bool {
    let too_early = |nest: &Nest| {
        let crossing = nest.pairs()?.into_iter().filter(|(a, b)| a.statement >= split && b.statement < split);
        Some(crossing.into_iter().any(|(below, above)| nest.carries(0, below, above)))
    };
    scope.nest(fused, Joining::None).and_then(|nest| too_early(&nest)) == Some(false)
}
