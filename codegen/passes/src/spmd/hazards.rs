//! What may crash or never end on a wrong value. Until a speculative nest's vote, a PE may lack a value that another,
//! which has given up, did not write or send. It must still come to the vote, so it gives up too where it meets one.

use oxyc_analysis::cfg::tangles;
use oxyc_analysis::operands::loads;
use oxyc_analysis::plan::stages::dealings::runtime_call;
use oxyc_ir::build::{self, Code};
use oxyc_ir::library;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Arg, BinaryOp, Block, Expr, ExprKind, Intrinsic, Place, Stmt, StmtKind, Text, Type, Unit};

/// A loop with no count is taken to be stuck after this many trips.
const STUCK: i64 = 1 << 28;

pub fn has_any(unit: &Unit) -> bool {
    let (block, mut found) = (&unit.body[..], false);
    visit::stmts(block, &mut |stmt| {
        found |= matches!(stmt.kind, StmtKind::While(..)) || !failures(unit, stmt).is_empty()
    });
    let mut blocks = vec![block];
    visit::stmts(block, &mut |stmt| blocks.extend(stmt.blocks().map(Vec::as_slice)));
    found || blocks.into_iter().flat_map(tangles).any(|(_, loops)| loops)
}

/// Whether a PE may give up at this statement, leaving aside those inside it.
pub fn may_be_at(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::While(..) | StmtKind::Label(_))
        || !zero_divisors(stmt).is_empty()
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
    zero_divisors(stmt).into_iter().chain(substrings(stmt).into_iter().map(is_outside)).collect()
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

/// The conditions under which a statement divides an integer by zero, as a `DO` does by its step, those of operands
/// first. A division that stands under a condition in its expression is taken to be guarded by that.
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
    if let StmtKind::Do(counted) = &stmt.kind
        && !loads(&counted.step).is_empty()
    {
        found.push(Expr::binary(BinaryOp::Eq, counted.step.clone(), Expr::int(counted.step.ty, 0)));
    }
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

/// Counts the trips of each loop that is no `DO`. `give_up` makes what runs once there have been too many.
pub fn count_trips(unit: &mut Unit, block: &mut Block, give_up: &impl Fn(&mut Unit, &mut Code)) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| count_trips(unit, inner, give_up));
    let mut loops =
        tangles(block).into_iter().filter_map(|(tangle, loops)| loops.then_some(tangle)).peekable();
    let mut tangle = None;
    for (at, mut stmt) in std::mem::take(block).into_iter().enumerate() {
        let (mut before, mut after) = (Code::new(stmt.span), Code::new(stmt.span));
        let mut start = |unit: &mut Unit| {
            let trips = unit.new_temporary("trips", Type::LONG);
            before.assign(trips, Expr::long(0));
            trips
        };
        let count = |unit: &mut Unit, trips, code: &mut Code| {
            code.assign(trips, build::plus(unit.load(trips), 1));
            let is_stuck = Expr::binary(BinaryOp::Eq, unit.load(trips), Expr::long(STUCK));
            code.when(Some(is_stuck), |code| give_up(unit, code));
        };
        if let Some(next) = loops.next_if(|next| next.start == at) {
            tangle = Some((next.end, start(unit)));
        }
        match (&mut stmt.kind, tangle) {
            (StmtKind::Label(_), Some((end, trips))) if at < end => count(unit, trips, &mut after),
            (StmtKind::While(_, body), _) => {
                let trips = start(unit);
                count(unit, trips, &mut after);
                body.splice(0..0, after.block.drain(..));
            }
            _ => {}
        }
        block.extend(before.block.into_iter().chain([stmt]).chain(after.block));
    }
}
