//! Which way of running a loop's iterations together pays, judged by its innermost loops.

use oxyc_analysis::liveness::exposed_by_name;
use oxyc_analysis::operations::{Operation, Operations};
use oxyc_analysis::reduction;
use oxyc_ir::build;
use oxyc_ir::visit::{self};
use oxyc_ir::{BinaryOp, Do, Expr, ExprKind, Intrinsic, Place, Stmt, Type, Unit, VarId};

use super::nest::{Access, Motion, Nest};
use super::scope::Scope;
use super::{scalars, terms};

/// A loop known to be shorter than this is LLVM's to unroll.
pub const SHORT_LOOP: i64 = 12;
/// The operations that a jammed loop may have before its values no longer fit in registers.
const MOST_OPERATIONS: usize = 64;
/// The same for a recurrence that fills an array and reads none. Its few values fit, so the limit is
/// the processor's window of instructions.
const MOST_OPERATIONS_ON_SCALARS: usize = 192;
/// The runs of memory that the prefetcher and the first-level cache follow at once.
const MOST_STREAMS: usize = 12;
const MOST_STATEMENTS: usize = 240;
/// A smaller array stays in the second-level cache anyway.
const LARGE_BYTES: u64 = 256 << 10;
/// What each operation counts as. A branch that is taken now and then spoils the overlap of iterations.
const PRICES: &[(Operation, u32)] = {
    use Operation::*;
    &[(Add, 1), (Multiply, 1), (Single, 1), (Divide, 1), (Integer, 1), (Call, 1), (Branch, 8), (Function, 24)]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gain {
    /// Each iteration of the inner loop waits for the one before, and several such chains can overlap.
    Latency,
    /// The iterations use the same elements.
    Registers,
    /// They use the same cache lines.
    CacheLines,
}

/// One of the most deeply nested joined loops.
struct Kernel<'n, 'a> {
    level: usize,
    /// One for each different array element.
    elements: Vec<&'n Access<'a>>,
    operations: usize,
    recurs: bool,
}

pub fn trips(counted: &Do) -> Option<i64> {
    let span = terms::difference(&counted.end, &counted.start)?;
    span.checked_add(counted.step.as_int()?)?.checked_div(counted.step.as_int()?)
}

pub fn is_large(unit: &Unit, array: VarId) -> bool {
    unit.vars[array].bytes().is_none_or(|bytes| bytes >= LARGE_BYTES)
}

/// Whether it calls the mathematical library, or has several divisions and square roots.
pub fn is_costly(block: &[Stmt]) -> bool {
    let mut slow = 0;
    visit::stmts(block, &mut |stmt| {
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| {
                slow += match &expr.kind {
                    _ if !matches!(expr.ty, Type::Real(_)) => 0,
                    ExprKind::Binary(BinaryOp::Div, _, divisor) => {
                        usize::from(!matches!(divisor.kind, ExprKind::Const(_)))
                    }
                    ExprKind::Intrinsic(Intrinsic::Sqrt, _) => 1,
                    _ => 2 * usize::from(calls_library(expr)),
                }
            });
        }
    });
    slow >= 2
}

fn calls_library(expr: &Expr) -> bool {
    use Intrinsic::*;
    match &expr.kind {
        ExprKind::Intrinsic(
            Abs | Min | Max | Minimum | Maximum | Sign | Sqrt | MulAdd | Complex | Imag | Conj,
            _,
        ) => false,
        ExprKind::Intrinsic(Trunc | Round | Floor | Ceil, _) => false,
        ExprKind::Intrinsic(..) => !expr.ty.is_int(),
        ExprKind::Binary(BinaryOp::Pow, _, exponent) => !exponent.ty.is_int(),
        _ => false,
    }
}

fn kernels<'n, 'a>(scope: &Scope, nest: &'n Nest<'a>) -> Vec<Kernel<'n, 'a>> {
    let depth = |level: usize| nest.levels[level].depth;
    let deepest = (0..nest.levels.len()).map(depth).max().unwrap_or(0);
    let long = |level: usize| trips(nest.levels[level].counted).is_none_or(|trips| trips >= SHORT_LOOP);
    let kernel = |level: usize| {
        let mut elements: Vec<&Access> = Vec::new();
        for access in nest.accesses_in(level).filter(|access| access.place.indices().next().is_some()) {
            if elements.iter().all(|seen| seen.place != access.place) {
                elements.push(access);
            }
        }
        Kernel {
            level,
            elements,
            operations: operations(scope.unit, &nest.levels[level].counted.body),
            recurs: recurs(scope, nest, level),
        }
    };
    nest.kernels().filter(|&level| depth(level) == deepest && long(level)).map(kernel).collect()
}

/// Whether a real value passes from each iteration of an innermost loop to the next.
fn recurs(scope: &Scope, nest: &Nest, level: usize) -> bool {
    let body = &nest.levels[level].counted.body;
    let is_real = |var| matches!(scope.unit.vars[var].ty, Type::Real(_) | Type::Complex(_) | Type::Record(_));
    let (exposed, unordered) = (exposed_by_name(body), reduction::unordered(body));
    let carried =
        |var| !scope.unit.vars[var].is_array() && exposed.contains(&var) && !unordered.contains(&var);
    let accesses = nest
        .accesses_in(level)
        .filter(|access| is_real(access.place.var) && access.subscripts.iter().all(Option::is_some));
    let flows =
        |a: &Access, b: &Access| !b.writes && a.place.shares_components(b.place) && nest.carries(level, a, b);
    scalars::written(body).into_iter().any(|var| is_real(var) && carried(var))
        || accesses.clone().filter(|a| a.writes).any(|a| accesses.clone().any(|b| flows(a, b)))
}

pub fn operations(unit: &Unit, block: &[Stmt]) -> usize {
    let mut count = 0;
    visit::stmts(block, &mut |stmt| count += Operations::of(stmt, unit).cost(PRICES) as usize);
    count
}

/// Whether the outer loop should become the innermost: it would stride less, or let a recurrence vectorise.
pub fn should_interchange(scope: &Scope, nest: &Nest) -> bool {
    let kernels = kernels(scope, nest);
    let (mut now, mut then) = (0, 0);
    for kernel in &kernels {
        for &element in &kernel.elements {
            let strides = |level| {
                usize::from(matches!(nest.motion(element, level), Motion::Strided | Motion::Irregular))
            };
            now += strides(kernel.level);
            then += strides(0);
        }
    }
    let long = trips(nest.levels[0].counted).is_none_or(|trips| trips >= SHORT_LOOP);
    let vectorises = |kernel: &Kernel| {
        let shared = |access: &Access| access.writes && nest.motion(access, 0) == Motion::Still;
        kernel.recurs && !nest.accesses_in(kernel.level).any(shared)
    };
    long && (2 * then < now || then == 0 && kernels.iter().any(vectorises))
}

/// How many iterations of the outer loop to jam, and why.
pub fn jam_factor(scope: &Scope, nest: &Nest) -> Option<(i64, Gain)> {
    let kernels = kernels(scope, nest);
    let any_element = |test: &dyn Fn(Motion, Motion) -> bool| {
        let moves =
            |kernel: &Kernel, element| test(nest.motion(element, kernel.level), nest.motion(element, 0));
        kernels.iter().any(|kernel| kernel.elements.iter().any(|element| moves(kernel, element)))
    };
    let (most, gain) = if kernels.iter().any(|kernel| kernel.recurs) {
        // Chains through arrays need more registers than running sums do.
        let stores = |kernel: &Kernel| kernel.elements.iter().any(|element| nest.orders(element));
        (if kernels.iter().any(stores) { 6 } else { 8 }, Gain::Latency)
    } else if any_element(&|inner, outer| inner == Motion::Strided && outer == Motion::Next) {
        (8, Gain::CacheLines)
    } else if any_element(&|inner, outer| inner != Motion::Still && outer == Motion::Still)
        && !any_element(&|inner, _| inner == Motion::Irregular)
    {
        (4, Gain::Registers)
    } else {
        return None;
    };
    let outer = nest.levels[0].counted;
    let statements = scalars::size(&outer.body);
    let fits = |&count: &usize| {
        let small = |kernel: &Kernel| {
            let loads =
                nest.accesses_in(kernel.level).any(|each| !each.writes && !each.subscripts.is_empty());
            let is_generator = kernel.recurs && !loads && !kernel.elements.is_empty();
            let most = if is_generator { MOST_OPERATIONS_ON_SCALARS } else { MOST_OPERATIONS };
            count * kernel.operations <= most && streams(nest, kernel, count) <= MOST_STREAMS
        };
        count * statements <= MOST_STATEMENTS
            && trips(outer).is_none_or(|trips| trips >= count as i64)
            && kernels.iter().all(small)
    };
    (2..=most).rev().find(fits).map(|count| (count as i64, gain))
}

/// Whether an innermost loop reads, in one iteration of the outer loop, what it assigned in an earlier one.
pub fn is_wavefront(nest: &Nest) -> bool {
    nest.kernels().any(|level| {
        let moving = nest
            .accesses_in(level)
            .filter(|access| nest.orders(access) && nest.motion(access, 0) != Motion::Still);
        let flows =
            |a: &Access, b: &Access| a.writes && a.place.shares_components(b.place) && nest.carries(0, a, b);
        moving.clone().any(|a| moving.clone().any(|b| flows(a, b)))
    })
}

/// The runs of memory that a kernel goes through with `count` iterations jammed.
fn streams(nest: &Nest, kernel: &Kernel, count: usize) -> usize {
    let outer = nest.levels[0].counted;
    let mut columns: Vec<Place> = Vec::new();
    let mut moving: Vec<_> = kernel
        .elements
        .iter()
        .filter(|element| nest.motion(element, kernel.level) != Motion::Still)
        .collect();
    moving.sort_by_key(|element| element.place.var);
    moving.dedup_by(|a, b| a.place.var == b.place.var && a.subscripts.len() == 1);
    for element in moving {
        for copy in 0..count as i64 {
            let ty = outer.start.ty;
            let value = build::add(
                Expr::load(ty, Place::of(outer.var)),
                build::mul(&outer.step, Expr::int(ty, copy)),
            );
            let subscripts =
                element.place.indices().skip(1).map(|index| terms::substituted(index, outer.var, &value));
            let column = Place::element(element.place.var, subscripts.collect());
            if nest.work_arrays.contains(&column.var) || !columns.contains(&column) {
                columns.push(column);
            }
        }
    }
    columns.len()
}
