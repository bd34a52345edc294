//! What may crash or never end on a wrong value. Until a speculative nest's vote, a PE may lack a value that another,
//! which has given up, did not write or send. It must still come to the vote, so it gives up too where it meets one.

use std::collections::HashSet;

use oxyc_analysis::cfg::tangles;
use oxyc_analysis::operands::loads;
use oxyc_analysis::plan::stages::dealings::runtime_call;
use oxyc_ir::build::{self, Code};
use oxyc_ir::library;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Block, Callee, Expr, ExprKind, Intrinsic, Place, Stmt, StmtId, StmtKind, Text, Type, Unit,
    VarId,
};

/// A loop first asks whether it is stuck after this many trips, and then whenever they have doubled.
const FIRST_QUESTION: i64 = 256;

pub fn has_any(unit: &Unit) -> bool {
    let (block, mut found) = (&unit.body[..], false);
    visit::stmts(block, &mut |stmt| {
        found |= matches!(stmt.kind, StmtKind::While(..)) || !failures(unit, stmt).is_empty()
    });
    found |= !open_ended(unit, block).is_empty();
    let mut blocks = vec![block];
    visit::stmts(block, &mut |stmt| blocks.extend(stmt.blocks().map(Vec::as_slice)));
    found || blocks.into_iter().flat_map(tangles).any(|(_, loops)| loops)
}

/// Whether a PE may give up at this statement, leaving aside those inside it.
pub fn may_be_at(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::While(..) | StmtKind::Label(_))
        || !zero_divisors(stmt).is_empty()
        || varying_step(stmt).is_some()
        || !substrings(stmt).is_empty()
}

/// The conditions under which a statement would end the program, or write outside a string.
pub fn failures(unit: &Unit, stmt: &Stmt) -> Vec<Expr> {
    let is_outside = |(place, [first, last]): (&Place, [&Expr; 2])| {
        let [first, last] = [first, last].map(|end| end.clone().to(Type::LONG));
        let [is_before, is_past] =
            [(Expr::long(1), first.clone()), (last.clone(), unit.descriptor(place.var).element_bytes())]
                .map(|(a, b)| Expr::binary(BinaryOp::Gt, a, b));
        build::all([Expr::binary(BinaryOp::Le, first, last), build::any([is_before, is_past])])
    };
    // That of a run of iterations comes from the runtime.
    let is_run_step = |step: &Expr| matches!(&step.kind, ExprKind::Convert(inner) if inner.as_var().is_some_and(|var| unit.vars[var].temporary));
    let step = varying_step(stmt).filter(|step| !is_run_step(step));
    let zero_step = step.map(|step| Expr::binary(BinaryOp::Eq, step.clone(), Expr::int(step.ty, 0)));
    zero_divisors(stmt)
        .into_iter()
        .chain(zero_step)
        .chain(substrings(stmt).into_iter().map(is_outside))
        .collect()
}

fn varying_step(stmt: &Stmt) -> Option<&Expr> {
    let StmtKind::Do(counted) = &stmt.kind else { return None };
    Some(&counted.step).filter(|step| !loads(step).is_empty())
}

/// Those that a statement passes and whose ends vary.
fn substrings(stmt: &Stmt) -> Vec<(&Place, [&Expr; 2])> {
    let StmtKind::Call(call) = &stmt.kind else { return Vec::new() };
    let all = call.args.iter().filter_map(|arg| match arg {
        Arg::Text(Text::Substring(place, first, last)) if !place.has_component() => {
            Some((place, [&**first, &**last]))
        }
        _ => None,
    });
    all.filter(|(_, ends)| ends.iter().any(|end| !loads(end).is_empty())).collect()
}

/// The conditions under which a statement divides an integer by zero, those of operands first. A division that
/// stands under a condition in its expression is taken to be guarded by that.
pub fn zero_divisors(stmt: &Stmt) -> Vec<Expr> {
    fn walk(part: Part, found: &mut Vec<Expr>) {
        let expr = match part {
            Part::Place(place) => return place.indices().for_each(|index| walk(Part::Expr(index), found)),
            Part::Expr(expr) => expr,
        };
        let is_lazy = matches!(expr.kind, ExprKind::Select(..))
            || matches!(expr.kind, ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..)) && !expr.ty.is_int();
        visit::operands(expr)
            .into_iter()
            .take(if is_lazy { 1 } else { usize::MAX })
            .for_each(|operand| walk(operand, found));
        let divisor = divisor(expr).filter(|divisor| !loads(divisor).is_empty());
        found.extend(
            divisor.map(|divisor| Expr::binary(BinaryOp::Eq, divisor.clone(), Expr::int(divisor.ty, 0))),
        );
    }
    let mut found = Vec::new();
    visit::parts(stmt).into_iter().for_each(|part| walk(part, &mut found));
    found
}

/// The condition under which a statement transfers consecutive elements that are not all in their array.
pub fn overlong_list(unit: &Unit, stmt: &Stmt) -> Option<Expr> {
    let (function, args) = runtime_call(stmt)?;
    let ([skip, count], array) = library::stretch(function, args).zip(args.first()?.place())?;
    let extents = (0..unit.vars[array.var].dims.len()).map(|dim| unit.descriptor(array.var).extent(dim));
    let size = extents.collect::<Option<Vec<_>>>().map(|all| all.into_iter().fold(Expr::long(1), build::mul));
    let is_past = size.map(|size| Expr::binary(BinaryOp::Gt, build::add(skip, count), size));
    let is_outside =
        build::any([Expr::binary(BinaryOp::Lt, skip.clone(), Expr::long(0))].into_iter().chain(is_past));
    Some(build::all([Expr::binary(BinaryOp::Gt, count.clone(), Expr::long(0)), is_outside]))
}

/// Of an integer division or remainder.
pub fn divisor(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Div, _, divisor) if expr.ty.is_int() => Some(divisor),
        ExprKind::Intrinsic(Intrinsic::Mod, operands) if expr.ty.is_int() => Some(&operands[1]),
        _ => None,
    }
}

/// The `DO` loops whose ends come from data, and which may take for ever if those are wild. An innermost loop with
/// a default integer does not.
fn open_ended(unit: &Unit, block: &[Stmt]) -> HashSet<StmtId> {
    let (mut set, mut found) = (HashSet::new(), HashSet::new());
    visit::stmts(block, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, _) => _ = set.insert(place.var),
        StmtKind::Call(call) if !matches!(call.callee, Callee::Runtime(_)) => set.extend(call.result),
        _ => {}
    });
    visit::stmts(block, &mut |stmt| {
        let StmtKind::Do(counted) = &stmt.kind else { return };
        let mut is_long = unit.vars[counted.var].ty == Type::LONG && !unit.vars[counted.var].temporary;
        visit::stmts(&counted.body, &mut |inner| {
            is_long |= match &inner.kind {
                StmtKind::Call(call) => !matches!(call.callee, Callee::Runtime(_)),
                kind => matches!(kind, StmtKind::Do(_) | StmtKind::While(..)),
            }
        });
        let mut ends = [&counted.start, &counted.end].into_iter().flat_map(loads);
        found.extend(
            (is_long && ends.any(|place| !place.is_whole() || set.contains(&place.var))).then_some(stmt.id),
        );
    });
    found
}

/// Counts the trips of each loop that may never end. `give_up` makes what runs once the runtime takes it to be stuck.
pub fn count_trips(unit: &mut Unit, block: &mut Block, give_up: &impl Fn(&mut Unit, &mut Code)) {
    let open = open_ended(unit, block);
    count_in(unit, block, &open, give_up);
}

fn count_in(
    unit: &mut Unit,
    block: &mut Block,
    open: &HashSet<StmtId>,
    give_up: &impl Fn(&mut Unit, &mut Code),
) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| count_in(unit, inner, open, give_up));
    let mut loops =
        tangles(block).into_iter().filter_map(|(tangle, loops)| loops.then_some(tangle)).peekable();
    let mut tangle = None;
    for (at, mut stmt) in std::mem::take(block).into_iter().enumerate() {
        let (mut before, mut after) = (Code::new(stmt.span), Code::new(stmt.span));
        let mut start = |unit: &mut Unit| {
            [("trips", 0), ("due", FIRST_QUESTION)].map(|(name, first)| {
                let var = unit.new_temporary(name, Type::LONG);
                before.assign(var, Expr::long(first));
                var
            })
        };
        let has_count = matches!(stmt.kind, StmtKind::Do(_));
        let count = |unit: &mut Unit, [trips, due]: [VarId; 2], code: &mut Code| {
            code.assign(trips, build::plus(unit.load(trips), 1));
            code.when(Some(Expr::binary(BinaryOp::Eq, unit.load(trips), unit.load(due))), |code| {
                let is_stuck = unit.new_temporary("is_stuck", Type::BOOL);
                code.assign(due, build::mul(unit.load(due), Expr::long(2)));
                let told = if has_count { Expr::long(0) } else { unit.load(trips) };
                code.ask(is_stuck, &library::stages::IS_STUCK, [Arg::Value(told)]);
                code.when(Some(unit.load(is_stuck)), |code| give_up(unit, code));
            });
        };
        if let Some(next) = loops.next_if(|next| next.start == at) {
            tangle = Some((next.end, start(unit)));
        }
        match (&stmt.kind, tangle) {
            (StmtKind::Label(_), Some((end, counters))) if at < end => count(unit, counters, &mut after),
            (kind, _) if matches!(kind, StmtKind::While(..)) || open.contains(&stmt.id) => {
                let counters = start(unit);
                count(unit, counters, &mut after);
                stmt.blocks_mut().for_each(|body| _ = body.splice(0..0, after.block.drain(..)));
            }
            _ => {}
        }
        block.extend(before.block.into_iter().chain([stmt]).chain(after.block));
    }
}
