//! Sums of costly terms. A strip's terms are computed in one loop, which vectorises, and added up in
//! another, in their order.

use oxyc_ir::build;
use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Block, Do, Expr, ExprKind, Place, Stmt, StmtKind, Type, Unit, visit};

use super::nest::{Access, Joining, Motion};
use super::scope::Scope;
use super::{cost, terms};

/// Short enough for the processor to add up one strip while it computes the next.
const STRIP: i64 = 64;
/// Fewer are done while the sum waits for its last addition.
const LEAST_OPERATIONS: usize = 3;

/// The term, if the statement adds one to a real place or subtracts one from it.
fn term(stmt: &mut Stmt) -> Option<(&Place, &mut Expr)> {
    let StmtKind::Assign(place, value) = &mut stmt.kind else { return None };
    let (Type::Real(_), ExprKind::Binary(op, left, right)) = (value.ty, &mut value.kind) else { return None };
    let is_sum = |operand: &Expr| matches!(&operand.kind, ExprKind::Load(read) if read == place);
    match op {
        BinaryOp::Add | BinaryOp::Sub if is_sum(left) => Some((place, right)),
        BinaryOp::Add if is_sum(right) => Some((place, left)),
        _ => None,
    }
}

/// Whether the terms are costly, or a sum keeps assignments to elements from vectorising.
pub fn may_pay(unit: &Unit, body: &[Stmt]) -> bool {
    let stores =
        |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assign(place, _) if !place.subscripts().is_empty());
    let sums = |stmt: &Stmt| term(&mut stmt.clone()).is_some_and(|(sum, _)| sum.is_whole());
    cost::is_costly(body)
        || body.iter().any(stores)
            && body.iter().any(sums)
            && cost::operations(unit, body) >= LEAST_OPERATIONS
}

/// The places that an innermost loop sums into, if nothing else ties its iterations and splitting it pays.
pub fn find(scope: &Scope, counted: &Do) -> Option<Vec<Place>> {
    let worthwhile = scope.may_transform(counted.var)
        && counted.step.as_int() == Some(1)
        && counted.body.iter().all(|stmt| matches!(stmt.kind, StmtKind::Assign(..)))
        && cost::trips(counted).is_none_or(|trips| trips >= cost::SHORT_LOOP)
        && may_pay(scope.unit, &counted.body);
    let nest = worthwhile.then(|| scope.nest(counted, Joining::None))??;
    let is_dense = |access: &Access| matches!(nest.motion(access, 0), Motion::Still | Motion::Next);
    (cost::is_costly(&counted.body) || nest.accesses.iter().all(is_dense)).then_some(())?;
    let is_still = |place: &Place| {
        nest.accesses.iter().any(|access| access.place == place && nest.motion(access, 0) == Motion::Still)
    };
    let mut body = counted.body.clone();
    let sums: Vec<Place> =
        body.iter_mut().filter_map(term).map(|(sum, _)| sum.clone()).filter(is_still).collect();
    let mut mentions = 0;
    visit::block_places(&counted.body, &mut |place| mentions += usize::from(sums.contains(place)));
    let ties = |(a, b): (&Access, &Access)| match (sums.contains(a.place), sums.contains(b.place)) {
        (true, true) => false,
        (false, false) => nest.carries(0, a, b),
        _ => nest.meeting(a, b).is_possible(),
    };
    (!sums.is_empty() && mentions == 2 * sums.len() && !nest.pairs()?.into_iter().any(ties)).then_some(sums)
}

pub fn split(scope: &mut Scope, span: Span, counted: &Do, sums: &[Place]) -> Block {
    let ty = counted.start.ty;
    let strip = scope.unit.new_temporary("strip", ty);
    let first = scope.unit.load(strip);
    let lane = build::sub(scope.unit.load(counted.var), &first);
    let (mut computing, mut adding) = (Vec::new(), Vec::new());
    for mut stmt in counted.body.clone() {
        let at = stmt.span;
        match term(&mut stmt).filter(|(sum, _)| sums.contains(sum)) {
            Some((_, value)) => {
                let like = scope.new_scratch("terms", value.ty);
                let slot = Place::element(scope.new_array(like, STRIP), vec![lane.clone()]);
                let computed = std::mem::replace(value, Expr::load(value.ty, slot.clone()));
                computing.push(build::assign(at, slot, computed));
                adding.push(stmt);
            }
            None => computing.push(stmt),
        }
    }
    let last = terms::min(&counted.end, &build::plus(&first, STRIP - 1));
    let bounds = [first, last, counted.step.clone()];
    let body = [computing, adding].map(|body| build::counted(span, counted.var, bounds.clone(), body));
    let strips = [counted.start.clone(), counted.end.clone(), Expr::int(ty, STRIP)];
    vec![build::counted(span, strip, strips, body.into())]
}
