//! `DO` loops whose bounds may be wild, in iterations that the serial loop may never reach. Each says how many trips it
//! is about to make, and the runtime may refuse them.

use std::collections::HashSet;

use oxyc_analysis::cfg;
use oxyc_analysis::operands::loads;
use oxyc_ir::build::{self, Code};
use oxyc_ir::library::stages::IS_TOO_LONG;
use oxyc_ir::{
    Arg, BinaryOp, Block, Const, Do, Expr, ExprKind, Float, Intrinsic, Stmt, StmtId, StmtKind, Storage, Type,
    Unit, VarId, harmless, visit,
};

const COUNT: Type = Type::Real(8);
/// Fewer trips are not worth a call.
const FEW: f64 = 256.0;

pub fn has_any(callee: &Unit) -> bool {
    !heads(callee, &callee.body, true).is_empty()
}

/// The loops that are to speak up, each with its trips.
fn heads(unit: &Unit, block: &[Stmt], is_callee: bool) -> Vec<(StmtId, Expr)> {
    let (set, mut heads, mut covered) = (assigned(unit, block), Vec::new(), HashSet::new());
    let mut counters = HashSet::new();
    visit::stmts(block, &mut |stmt| {
        let StmtKind::Do(counted) = &stmt.kind else { return };
        let places = || [&counted.start, &counted.end, &counted.step].into_iter().flat_map(loads);
        let is_given = |var: VarId| match unit.vars[var].storage {
            Storage::Dummy => is_callee,
            Storage::Area(..) => true,
            _ => false,
        };
        // A given bound on a loop that has a way out is a limit, which is seldom reached.
        let is_wild = places().any(|place| !place.is_whole() || set.contains(&place.var))
            || places().any(|place| is_given(place.var)) && cfg::escape(&counted.body).is_none()
            || [&counted.start, &counted.end].into_iter().any(|bound| outgrows(bound, &counters));
        counters.insert(counted.var);
        if is_wild && !covered.contains(&stmt.id) {
            let mut changing = assigned(unit, &counted.body);
            visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
                if let StmtKind::Do(inner) = &inner.kind {
                    changing.insert(inner.var);
                }
            });
            heads.push((stmt.id, harmless::expr(unit, &trips(counted, &changing, &mut covered))));
        }
    });
    heads
}

/// Whether a bound may grow faster than the counters of the loops round it, as `2**i` does.
fn outgrows(bound: &Expr, counters: &HashSet<VarId>) -> bool {
    match &bound.kind {
        ExprKind::Load(_) => false,
        ExprKind::Convert(inner) => outgrows(inner, counters),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => {
            outgrows(a, counters) || outgrows(b, counters)
        }
        ExprKind::Intrinsic(Intrinsic::Min | Intrinsic::Max, all) => {
            all.iter().any(|each| outgrows(each, counters))
        }
        _ => loads(bound).iter().any(|place| counters.contains(&place.var)),
    }
}

/// `is_callee` says that the block's dummies come from such an iteration. `give_up` makes what follows a refusal.
pub fn announce(
    unit: &mut Unit,
    block: &mut Block,
    is_callee: bool,
    give_up: &impl Fn(&mut Unit, &mut Code),
) {
    let heads = heads(unit, block, is_callee);
    visit::rewrite(block, &mut |stmt, block| {
        if let Some((_, trips)) = heads.iter().find(|head| head.0 == stmt.id) {
            let mut code = Code::new(stmt.span);
            let trips = code.hold(unit, "trips", trips.clone());
            let few = Expr::constant(COUNT, Const::Real(Float(FEW)));
            code.when(Some(Expr::binary(BinaryOp::Gt, trips.clone(), few)), |code| {
                let is_refused = unit.new_temporary("is_refused", Type::BOOL);
                code.ask(is_refused, &IS_TOO_LONG, [Arg::Value(trips)]);
                code.when(Some(unit.load(is_refused)), |code| give_up(unit, code));
            });
            block.extend(code.block);
        }
        block.push(stmt);
    });
}

/// What a block may give a value to, but for the runs of iterations that the runtime hands out.
fn assigned(unit: &Unit, block: &[Stmt]) -> HashSet<VarId> {
    let mut set = HashSet::new();
    visit::stmts(block, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, _) => _ = set.insert(place.var),
        StmtKind::Call(call) => {
            let passed = call.args.iter().filter_map(Arg::place).map(|place| place.var);
            set.extend(passed.filter(|&var| !unit.vars[var].temporary).chain(call.result));
        }
        _ => {}
    });
    set
}

/// Those of a loop, with those of the loops in it whose lengths are known at its start. These are added to `covered`.
fn trips(counted: &Do, changing: &HashSet<VarId>, covered: &mut HashSet<StmtId>) -> Expr {
    let mut each = Expr::whole(COUNT, 1);
    for stmt in &counted.body {
        let StmtKind::Do(inner) = &stmt.kind else { continue };
        let mut places = [&inner.start, &inner.end, &inner.step].into_iter().flat_map(loads);
        if places.all(|place| place.is_whole() && !changing.contains(&place.var))
            && cfg::escape(&inner.body).is_none()
        {
            covered.insert(stmt.id);
            each = Expr::binary(BinaryOp::Add, each, trips(inner, changing, covered));
        }
    }
    Expr::binary(BinaryOp::Mul, build::trips(build::range(counted)).to(COUNT), each)
}
