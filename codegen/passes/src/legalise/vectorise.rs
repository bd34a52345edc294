//! Decides how each loop is to be vectorised: by LLVM, not at all, or here.
//!
//! Loops of complex arithmetic are vectorised here, as alternating real and imaginary parts. LLVM's vectoriser would
//! pull the parts apart and put them together again, which pays only in long loops.

use oxyc_ir::build::Code;
use oxyc_ir::visit::{self, Part, PartMut};
use oxyc_ir::{
    BinaryOp, Block, Do, Expr, ExprKind, Intrinsic, Place, Program, Stmt, StmtKind, Type, UnaryOp, Unit,
    VarId, build,
};

use super::{Hint, Tables};
use crate::target::Target;
use crate::{extremes, loops};
use oxyc_analysis::regions::Regions;

pub fn vectorise(program: &mut Program, tables: &mut Tables) {
    let has_traps = program.has_traps();
    program
        .units
        .values_mut()
        .filter(|unit| unit.flags.level >= 2 && !unit.has_indirection())
        .for_each(|unit| run(unit, has_traps, tables));
}

fn run(unit: &mut Unit, has_traps: bool, tables: &mut Tables) {
    let (regions, mut body) = (Regions::new(unit), std::mem::take(&mut unit.body));
    visit::stmts(&body, &mut |stmt| {
        let StmtKind::Do(counted) = &stmt.kind else { return };
        let hint = match () {
            () if !has_traps && is_complex(counted) && loops::is_elementwise(unit, &regions, counted) => {
                Some(Hint::Vectorised)
            }
            () if is_search(counted) => Some(Hint::Search),
            () if loops::is_independent(unit, &regions, counted) => Some(Hint::Independent),
            () if loops::scatters(unit, counted) => Some(Hint::Scattered),
            () => reads(&counted.end, |place| !place.is_whole()).then_some(Hint::Ragged),
        };
        tables.hints.extend(hint.map(|hint| (stmt.id, hint)));
        tables.extremes.insert(stmt.id, extremes::sought(unit, &regions, counted));
    });
    visit::rewrite(&mut body, &mut |stmt, block| match &stmt.kind {
        StmtKind::Do(counted) if tables.hints.get(&stmt.id) == Some(&Hint::Vectorised) => {
            block.extend(in_vectors(unit, Code::new(stmt.span), counted, tables))
        }
        _ => block.push(stmt),
    });
    unit.body = body;
}

/// Whether it is `first = min(first, merge(..))`, for enough trips to fill some vectors.
fn is_search(counted: &Do) -> bool {
    const LEAST_TRIPS: i64 = 16;
    let [Stmt { kind: StmtKind::Assign(place, value), .. }] = &counted.body[..] else { return false };
    let ExprKind::Intrinsic(Intrinsic::Min, operands) = &value.kind else { return false };
    operands[0].as_var() == Some(place.var)
        && matches!(operands[1].kind, ExprKind::Select(..))
        && build::trips(build::range(counted)).as_int().is_some_and(|trips| trips >= LEAST_TRIPS)
}

fn reads(expr: &Expr, test: impl Fn(&Place) -> bool) -> bool {
    let mut found = false;
    visit::places(Part::Expr(expr), &mut |place| found |= test(place));
    found
}

/// Whether an expression differs from one iteration to the next.
fn varies(counted: &Do, expr: &Expr) -> bool {
    let assigns = |stmt: &Stmt, var: VarId| matches!(&stmt.kind, StmtKind::Assign(place, _) if *place == Place::of(var));
    reads(expr, |read| read.var == counted.var || counted.body.iter().any(|stmt| assigns(stmt, read.var)))
}

/// Whether it only assigns complex values of one kind, by operations that vectors have.
fn is_complex(counted: &Do) -> bool {
    fn has_vector_form(counted: &Do, expr: &Expr) -> bool {
        let inner = |operand: &Expr| operand.ty == expr.ty && has_vector_form(counted, operand);
        match &expr.kind {
            _ if !varies(counted, expr) => true,
            ExprKind::Load(_) => true,
            ExprKind::Unary(UnaryOp::Neg, operand) => inner(operand),
            ExprKind::Intrinsic(Intrinsic::Conj, operands) => inner(&operands[0]),
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, a, b) => inner(a) && inner(b),
            _ => false,
        }
    }
    let Some(ty @ Type::Complex(..=8)) = assigned_type(counted) else { return false };
    counted.body.iter().all(
        |stmt| matches!(&stmt.kind, StmtKind::Assign(_, value) if value.ty == ty && has_vector_form(counted, value)),
    )
}

fn assigned_type(counted: &Do) -> Option<Type> {
    if let StmtKind::Assign(_, value) = &counted.body.first()?.kind { Some(value.ty) } else { None }
}

/// A loop that takes two vectors of elements at a time, and one that takes the rest singly.
fn in_vectors(unit: &mut Unit, mut code: Code, counted: &Do, tables: &mut Tables) -> Block {
    let (ty, element) = (unit.vars[counted.var].ty, assigned_type(counted).expect("the loop assigns"));
    let widest = (2 * Target::of(&unit.flags).vector_bytes / element.bytes()) as u32;
    // The second loop evaluates the end again.
    let may_change = reads(&counted.end, |place| {
        place.var == counted.var
            || !loops::is_local_scalar(unit, place.var)
            || !unit.vars[place.var].ty.is_int()
    });
    let end = if may_change { code.hold(unit, "last", counted.end.clone()) } else { counted.end.clone() };
    for (lanes, start) in [(widest, counted.start.clone()), (1, unit.load(counted.var))] {
        let mut body = Block::new();
        for stmt in &counted.body {
            let StmtKind::Assign(place, value) = &stmt.kind else { unreachable!("the loop only assigns") };
            let (mut own, mut value) = (Code::new(stmt.span), value.clone());
            hold_uniform(unit, counted, &mut value, &mut own);
            own.push(StmtKind::Assign(place.clone(), value));
            tables.lanes.extend(own.block.last().map(|last| (last.id, lanes)));
            body.append(&mut own.block);
        }
        let [spare, step] = [lanes - 1, lanes].map(|count| Expr::int(ty, count.into()));
        code.counted(unit, counted.var, [start, build::sub(end.clone(), spare), step], body);
        tables.hints.extend(code.block.last().map(|last| (last.id, Hint::Vectorised)));
    }
    code.block
}

/// Gives a scalar to each operand that is the same in all lanes.
fn hold_uniform(unit: &mut Unit, counted: &Do, value: &mut Expr, code: &mut Code) {
    if !varies(counted, value) {
        *value = code.hold(unit, "uniform", value.clone());
        return;
    }
    for operand in visit::operands_mut(value) {
        if let PartMut::Expr(operand) = operand {
            hold_uniform(unit, counted, operand, code);
        }
    }
}
