//! Loops that step a linear congruential generator modulo a power of two, as in `seed = IAND(a*seed + c, mask)`.
//! Each seed of a strip is worked out from the one before the strip, so the loop vectorises.

use std::collections::BTreeSet;

use oxyc_analysis::call_graph::calls_in;
use oxyc_analysis::liveness::exposed_by_name;
use oxyc_analysis::operands::loads;
use oxyc_analysis::regions::Regions;
use oxyc_ir::build::{self, Code};
use oxyc_ir::source::Span;
use oxyc_ir::{
    AreaId, AreaName, Arg, BinaryOp, Block, Dim, Do, Expr, ExprKind, Place, Program, Stmt, StmtKind, Storage,
    Unit, Var, VarId, visit,
};

use super::{cost, scalars};

const STRIP: i64 = 32;
/// In a shorter loop the tables cost more than they save.
const FEWEST_TRIPS: i64 = 4 * STRIP;

/// The statement at `position` in a loop's body. With no mask, the seed wraps round.
struct Step {
    position: usize,
    seed: VarId,
    multiplier: Expr,
    increment: Option<Expr>,
    mask: Option<Expr>,
}

/// The areas that hold just a saved variable which is never passed, so that no dummy can lie over them.
pub fn unpassed(program: &Program) -> BTreeSet<AreaId> {
    let unnamed = program.areas.iter().filter(|(_, area)| area.name == AreaName::None);
    let mut areas = BTreeSet::from_iter(unnamed.map(|(id, _)| id));
    for unit in program.units.values() {
        let mut strike = |var: &Var| {
            if let Storage::Area(area, _) = var.storage {
                areas.remove(&area);
            }
        };
        unit.vars.values().filter(|var| var.is_array() || var.addressed).for_each(&mut strike);
        let passed = calls_in(unit).into_iter().flat_map(|call| &call.args).filter_map(Arg::place);
        passed.for_each(|place| strike(&unit.vars[place.var]));
    }
    areas
}

/// Gives the loops that it has changed.
pub fn split(unit: &mut Unit, unpassed: &BTreeSet<AreaId>) -> Vec<Span> {
    let (mut body, mut regions, mut done) = (std::mem::take(&mut unit.body), None, Vec::new());
    visit::rewrite(&mut body, &mut |stmt, block| {
        if let StmtKind::Do(counted) = &stmt.kind
            && let Some(step) = find(counted)
            && is_alone(unit, regions.get_or_insert_with(|| Regions::new(unit)), unpassed, counted, &step)
        {
            done.push(stmt.span);
            return block.extend(in_strips(unit, stmt.span, counted, &step));
        }
        block.push(stmt);
    });
    unit.body = body;
    done
}

/// If an expression applies an operator to something that holds the seed: that, and the other operand.
fn parts(expr: &Expr, wanted: BinaryOp, seed: VarId) -> Option<(&Expr, &Expr)> {
    let ExprKind::Binary(op, a, b) = &expr.kind else { return None };
    let has_seed = |part: &Expr| loads(part).iter().any(|place| place.var == seed);
    [(&**a, &**b), (&**b, &**a)]
        .into_iter()
        .find(|(own, other)| *op == wanted && has_seed(own) && !has_seed(other))
}

/// The step, if it is all that an iteration leaves in a scalar for the next.
fn find(counted: &Do) -> Option<Step> {
    let is_fit = counted.step.as_int() == Some(1)
        && counted.body.iter().all(|stmt| matches!(stmt.kind, StmtKind::Assign(..)))
        && cost::trips(counted).is_none_or(|trips| trips >= FEWEST_TRIPS);
    let step = |(position, stmt): (usize, &Stmt)| {
        let StmtKind::Assign(place, value) = &stmt.kind else { return None };
        let seed = (place.is_whole() && value.ty.is_int()).then_some(place.var)?;
        let masked = parts(value, BinaryOp::And, seed);
        let value = masked.map_or(value, |parts| parts.0);
        let summed = parts(value, BinaryOp::Add, seed);
        let (own, multiplier) = parts(summed.map_or(value, |parts| parts.0), BinaryOp::Mul, seed)?;
        let [mask, increment] = [masked, summed].map(|parts| parts.map(|parts| parts.1.clone()));
        (own.as_var() == Some(seed)).then(|| Step {
            position,
            seed,
            multiplier: multiplier.clone(),
            increment,
            mask,
        })
    };
    let step = counted.body.iter().enumerate().filter(|_| is_fit).find_map(step)?;
    let (before, after) = (&counted.body[..step.position], &counted.body[step.position + 1..]);
    let (exposed, written) = (exposed_by_name(&counted.body), scalars::written(&counted.body));
    let mut carried = BTreeSet::new();
    visit::block_places(&counted.body, &mut |place| {
        carried.extend(
            (place.is_whole() && written.contains(&place.var) && exposed.contains(&place.var))
                .then_some(place.var),
        )
    });
    let is_only_step =
        !scalars::mentioned(before).contains(&step.seed) && !scalars::written(after).contains(&step.seed);
    (is_only_step && carried == BTreeSet::from([step.seed])).then_some(step)
}

/// Whether nothing else in the loop can touch the seed, or change the generator.
fn is_alone(unit: &Unit, regions: &Regions, unpassed: &BTreeSet<AreaId>, counted: &Do, step: &Step) -> bool {
    let written = scalars::written(&counted.body);
    let named = scalars::mentioned(&counted.body);
    let is_apart = |var: VarId| match unit.vars[var].storage {
        Storage::Area(area, _) if unpassed.contains(&area) => named.iter().all(|&other| {
            other == var || !matches!(unit.vars[other].storage, Storage::Area(own, _) if own == area)
        }),
        _ => !unit.vars[var].addressed && !regions.has_company(unit, &counted.body, var),
    };
    let is_steady = |part: &Expr| {
        part.as_const().is_some()
            || part.as_var().is_some_and(|var| var != counted.var && !written.contains(&var) && is_apart(var))
    };
    is_apart(step.seed) && step.increment.iter().chain(&step.mask).chain([&step.multiplier]).all(is_steady)
}

fn in_strips(unit: &mut Unit, span: Span, counted: &Do, step: &Step) -> Block {
    let (mut code, ty, index) = (Code::new(span), step.multiplier.ty, counted.start.ty);
    let (next, lane) = (unit.new_temporary("strip", index), unit.new_temporary("lane", index));
    let end = code.hold(unit, "end", counted.end.clone());
    code.assign(next, counted.start.clone());
    let lanes = [1, STRIP, 1].map(|value| Expr::int(index, value));
    let plus = |product: Expr, term: Option<Expr>| {
        term.into_iter().fold(product, |a, b| Expr::binary(BinaryOp::Add, a, b))
    };

    // What so many steps multiply the seed by, and what they add.
    let (mut fast, mut filling) = (Code::new(span), Code::new(span));
    let mut table = |name: &str, first: i64, increment: Option<Expr>| {
        let dims = vec![Dim { lower: Expr::long(1), upper: Some(Expr::long(STRIP)) }];
        let (all, latest) =
            (unit.vars.push(Var { dims, ..Var::temporary(name, ty) }), unit.new_temporary("latest", ty));
        let element = Place::element(all, vec![unit.load(lane)]);
        fast.assign(latest, Expr::int(ty, first));
        filling.assign(
            latest,
            plus(Expr::binary(BinaryOp::Mul, unit.load(latest), step.multiplier.clone()), increment),
        );
        filling.push(StmtKind::Assign(element.clone(), unit.load(latest)));
        Expr::load(ty, element)
    };
    let multiplier = table("multipliers", 1, None);
    let increment = step.increment.clone().map(|increment| table("increments", 0, Some(increment)));
    fast.counted(unit, lane, lanes.clone(), filling.block);

    let (mut strip, mut body) = (Code::new(span), counted.body.clone());
    let before = unit.new_temporary("before", ty);
    strip.assign(before, unit.load(step.seed));
    let value = plus(Expr::binary(BinaryOp::Mul, unit.load(before), multiplier), increment);
    let masked = step.mask.iter().fold(value, |value, mask| Expr::binary(BinaryOp::And, value, mask.clone()));
    body[step.position].kind = StmtKind::Assign(Place::of(step.seed), masked);
    let own = build::plus(build::add(unit.load(next), unit.load(lane)), -1);
    body.insert(0, build::assign(span, Place::of(counted.var), own));
    strip.counted(unit, lane, lanes, body);
    let strips = [unit.load(next), build::plus(&end, 1 - STRIP), Expr::int(index, STRIP)];
    fast.counted(unit, next, strips, strip.block);

    let trips = build::trips([unit.load(next), end.clone(), counted.step.clone()]);
    let has_low_bits = step.mask.iter().map(|mask| {
        let above = Expr::binary(BinaryOp::Add, mask.clone(), Expr::int(ty, 1));
        Expr::binary(BinaryOp::Eq, Expr::binary(BinaryOp::And, mask.clone(), above), Expr::int(ty, 0))
    });
    let is_long = Expr::binary(BinaryOp::Ge, trips, Expr::long(FEWEST_TRIPS));
    code.block.extend(build::guarded(span, [is_long].into_iter().chain(has_low_bits).collect(), fast.block));
    code.push(StmtKind::Do(Box::new(Do { start: unit.load(next), end, ..counted.clone() })));
    code.block
}
