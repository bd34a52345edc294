//! Cache tiling of a nest whose outer loop reads the same matrix in every iteration, as a matrix product does.
//!
//! The two loops over that matrix are cut into strips, and the loops over the strips go outermost.

use oxyc_analysis::liveness::exposed_by_name;
use oxyc_ir::build;
use oxyc_ir::source::Span;
use oxyc_ir::{Block, Do, Expr, Stmt, StmtKind, visit};

use super::dependence::distance;
use super::nest::{Joining, Motion, Nest};
use super::scope::Scope;
use super::{cost, scalars, terms};

/// A tile of doubles takes a quarter of a second-level cache, and a few of its columns fit the first.
pub const ROWS: i64 = 512;
pub const COLUMNS: i64 = 64;

/// The tiled nest, between loops for the rest of the outer loop's body, if that pays and is legal.
pub fn apply(scope: &mut Scope, span: Span, outer: &Do) -> Option<Block> {
    if !scope.may_transform(outer.var)
        || scalars::depth(&outer.body) != 2
        || cost::trips(outer).is_some_and(|trips| trips < cost::SHORT_LOOP)
    {
        return None;
    }
    let nest = scope.nest(outer, Joining::None)?;
    let reread = nest.accesses.iter().find(|access| {
        let motions = access.levels.iter().map(|&level| nest.motion(access, level));
        !nest.written.contains(&access.place.var)
            && cost::is_large(scope.unit, access.place.var)
            && motions.eq([Motion::Still, Motion::Strided, Motion::Next])
    })?;
    let (at, tiled) = (reread.statement, [reread.levels[1], reread.levels[2]]);
    let [middle, inner] = tiled.map(|level| nest.levels[level].counted);
    let parts = [&outer.body[..at], &outer.body[at..=at], &outer.body[at + 1..]];
    let is_rectangular = |counted: &Do| {
        let is_fixed =
            |bound| terms::cannot_trap(bound) && !terms::reads(bound, &|var| nest.written.contains(&var));
        scope.may_transform(counted.var)
            && counted.step.as_int() == Some(1)
            && is_fixed(&counted.start)
            && is_fixed(&counted.end)
    };
    let possible = matches!(&outer.body[at].kind, StmtKind::Do(counted) if counted.var == middle.var)
        && is_rectangular(middle)
        && is_rectangular(inner)
        && may_repeat_the_rest(scope, &nest, middle, inner)
        && may_distribute(scope, &nest, at, parts)?
        && is_permutable(&nest, tiled)?;
    if !possible {
        return None;
    }
    let over = |body: &[Stmt]| {
        build::counted(
            span,
            outer.var,
            [&outer.start, &outer.end, &outer.step].map(Expr::clone),
            body.to_vec(),
        )
    };
    let mut tiles = over(parts[1]);
    for (counted, size) in [(inner, ROWS), (middle, COLUMNS)] {
        let ty = counted.start.ty;
        let strip = scope.unit.new_temporary("tile", ty);
        let first = scope.unit.load(strip);
        visit::stmts_mut(std::slice::from_mut(&mut tiles), &mut |stmt| match &mut stmt.kind {
            StmtKind::Do(cut) if cut.var == counted.var => {
                (cut.start, cut.end) =
                    (first.clone(), terms::min(&counted.end, &build::plus(&first, size - 1)));
            }
            _ => {}
        });
        let bounds = [counted.start.clone(), counted.end.clone(), Expr::int(ty, size)];
        tiles = build::counted(span, strip, bounds, vec![tiles]);
    }
    let [before, after] = [parts[0], parts[2]].map(|part| (!part.is_empty()).then(|| over(part)));
    let loops = before.into_iter().chain([tiles]).chain(after);
    Some(loops.flat_map(|stmt| scope.duplicate(&[stmt])).collect())
}

/// What the middle loop does besides the inner one will run again for every strip of that. So it may only
/// compute private scalars, from what the nest leaves alone.
fn may_repeat_the_rest(scope: &Scope, nest: &Nest, middle: &Do, inner: &Do) -> bool {
    let mut rest = middle.body.clone();
    visit::rewrite(&mut rest, &mut |stmt, block| {
        if !matches!(&stmt.kind, StmtKind::Do(counted) if counted.var == inner.var) {
            block.push(stmt);
        }
    });
    let changed = scalars::written(&inner.body);
    let is_scalar = |var: &_| !scope.unit.vars[*var].is_array();
    let is_own = |var| scope.is_private(middle.var, var) && !changed.contains(&var);
    let is_lane = |var| {
        scope.is_private(inner.var, var)
            || nest.accesses.iter().all(|access| access.place.var != var)
                && !scope.is_private(nest.levels[0].counted.var, var)
    };
    !scalars::has_loop(&rest)
        && scalars::written(&rest).into_iter().all(is_own)
        && scalars::mentioned(&rest).is_disjoint(&changed)
        && changed.iter().copied().filter(is_scalar).all(is_lane)
}

/// Whether the statements before the one numbered `at`, that one, and those after it can each have a loop.
fn may_distribute(scope: &Scope, nest: &Nest, at: usize, parts: [&[Stmt]; 3]) -> Option<bool> {
    let outer = nest.levels[0].counted.var;
    let inherits = |part: &&[Stmt]| {
        let is_set = |var| var != outer && nest.written.contains(&var) && scope.is_private(outer, var);
        exposed_by_name(part).into_iter().any(is_set)
    };
    let mut backward = nest.pairs()?.into_iter().filter(|(a, b)| a.statement.cmp(&at) > b.statement.cmp(&at));
    Some(!parts.iter().any(inherits) && !backward.any(|(a, b)| nest.carries(0, a, b)))
}

/// Whether no dependence leads to an earlier iteration of either tiled loop.
fn is_permutable(nest: &Nest, [middle, inner]: [usize; 2]) -> Option<bool> {
    let mut pairs =
        nest.pairs()?.into_iter().filter(|(a, b)| a.levels.contains(&inner) && b.levels.contains(&inner));
    Some(!pairs.any(|(a, b)| {
        let meeting = nest.meeting(a, b);
        let back = |level| meeting.clone().with_not_negative(-distance(level) - 1);
        let later = |level| {
            let mut signs = nest.directions(0).into_iter();
            signs.any(|sign| back(level).with_not_negative(distance(0) * sign - 1).is_possible())
        };
        let within = back(inner).with_not_negative(distance(middle) - 1).with_zero(distance(0));
        later(middle) || later(inner) || within.is_possible()
    }))
}
