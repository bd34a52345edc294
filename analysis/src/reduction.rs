//! The statements that update a reduction.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::{
    BinaryOp, Const, Expr, ExprKind, Intrinsic, Place, ReduceOp, Stmt, StmtKind, Type, UnaryOp, Unit, VarId,
    visit,
};

use crate::operands::loads;

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// Never `MaxLoc` or `MinLoc`: those are `Max` and `Min` with companions.
    pub op: ReduceOp,
    /// Whether a later value that is equal takes over.
    pub latest: bool,
    /// The scalars that are set together with a new extreme.
    pub companions: Vec<VarId>,
    pub order: Order,
}

/// How much the order of the updates matters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Not at all.
    Free,
    /// To the rounding of a sum of reals.
    Rounding,
    /// To a product of reals, which in another order may also overflow or underflow.
    Range,
    /// It settles ties, which companions or the sign of a zero tell apart.
    Ties,
    /// As `Ties`, and the test is negated. So a NaN passes it, as does the value after one, and the search restarts.
    Restarts,
    /// It decides whether an integer overflows, and that is checked.
    Overflow,
}

impl Order {
    /// Whether the runtime can give the result with no help from compiled code, wherever the updates are made.
    pub fn suits_runtime(self) -> bool {
        matches!(self, Order::Free | Order::Rounding | Order::Range)
    }
}

impl Update {
    fn plain(op: ReduceOp, ty: Type) -> Update {
        let order = match op {
            ReduceOp::Sum if !ty.is_int() => Order::Rounding,
            ReduceOp::Product if !ty.is_int() => Order::Range,
            _ => Order::Free,
        };
        Update { op, latest: false, companions: Vec::new(), order }
    }

    /// The update as a unit's flags have it. Whether an integer overflows depends on the order.
    pub fn within(self, unit: &Unit, place: &Place) -> Update {
        let is_checked = unit.flags.checks_overflow && unit.vars[place.var].ty.is_int();
        let may_overflow = matches!(self.op, ReduceOp::Sum | ReduceOp::Product);
        Update { order: if is_checked && may_overflow { Order::Overflow } else { self.order }, ..self }
    }
}

/// `Max` or `Min`, of an extreme that is the same in any order.
pub fn extreme_of(value: &Expr) -> Option<ReduceOp> {
    match (&value.kind, value.ty.is_int()) {
        (ExprKind::Intrinsic(Intrinsic::Max, _), true) | (ExprKind::Intrinsic(Intrinsic::Maximum, _), _) => {
            Some(ReduceOp::Max)
        }
        (ExprKind::Intrinsic(Intrinsic::Min, _), true) | (ExprKind::Intrinsic(Intrinsic::Minimum, _), _) => {
            Some(ReduceOp::Min)
        }
        _ => None,
    }
}

/// The place that a statement combines something into, and how. The statement names that place
/// only in its two parts in the update.
pub fn update(stmt: &Stmt) -> Option<(&Place, Update)> {
    let found = match &stmt.kind {
        StmtKind::Assign(place, value) if drops_bits(value, place) => None,
        StmtKind::Assign(place, value) => Some((place, Update::plain(operator(value, place)?, value.ty))),
        StmtKind::If(condition, then, otherwise) if otherwise.is_empty() => extreme(condition, then),
        _ => None,
    };
    found.filter(|(place, _)| !place.has_component() && !passes_through_wide(stmt, place.var))
}

/// Whether a statement has a variable's value in a wide kind, which the runtime cannot combine.
pub fn passes_through_wide(stmt: &Stmt, var: VarId) -> bool {
    let mut found = false;
    for part in visit::parts(stmt) {
        visit::exprs(part, &mut |expr| {
            found |= expr.ty.is_wide() && loads(expr).iter().any(|own| own.var == var)
        });
    }
    found
}

/// The scalars that a block with no calls uses only to gather a result that no order changes: an integer sum, a minimum
/// or a maximum.
pub fn unordered(block: &[Stmt]) -> BTreeSet<VarId> {
    let (mut updates, mut counters) = (BTreeMap::<VarId, Vec<ReduceOp>>::new(), BTreeSet::new());
    visit::stmts(block, &mut |stmt| match &stmt.kind {
        StmtKind::Assign(place, value) if place.is_whole() => {
            let is_exact = |op: &ReduceOp| {
                matches!(op, ReduceOp::Max | ReduceOp::Min) || *op == ReduceOp::Sum && value.ty.is_int()
            };
            updates.entry(place.var).or_default().extend(operator(value, place).filter(is_exact));
        }
        StmtKind::Do(counted) => counters.extend([counted.var]),
        _ => {}
    });
    let mut mentions = BTreeMap::<VarId, usize>::new();
    visit::block_places(block, &mut |place| *mentions.entry(place.var).or_default() += 1);
    updates.retain(|var, ops| {
        mentions[var] == 2 * ops.len() && ops.iter().all(|op| *op == ops[0]) && !counters.contains(var)
    });
    updates.into_keys().collect()
}

pub fn mentions(expr: &Expr, place: &Place) -> bool {
    loads(expr).contains(&place)
}

/// Whether an integer's old value passes through a shorter kind on its way to the new one.
fn drops_bits(value: &Expr, place: &Place) -> bool {
    let mut found = false;
    visit::exprs(visit::Part::Expr(value), &mut |part| {
        found |= part.ty.is_int() && part.ty.bytes() < value.ty.bytes() && mentions(part, place)
    });
    found
}

/// An expression without its conversions between kinds of one type.
fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Convert(inner) if std::mem::discriminant(&inner.ty) == std::mem::discriminant(&expr.ty) => {
            bare(inner)
        }
        _ => expr,
    }
}

fn is(expr: &Expr, place: &Place) -> bool {
    matches!(&bare(expr).kind, ExprKind::Load(loaded) if loaded == place)
}

/// If a sum has the place as one positive term: the other terms, and whether each is subtracted.
pub fn other_terms<'e>(sum: &'e Expr, place: &Place) -> Option<Vec<(&'e Expr, bool)>> {
    let (own, other) = match &sum.kind {
        ExprKind::Load(loaded) if loaded == place => return Some(Vec::new()),
        ExprKind::Binary(BinaryOp::Add, a, b) if mentions(b, place) => (b, (&**a, false)),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => (a, (&**b, *op == BinaryOp::Sub)),
        _ => return None,
    };
    let mut terms = other_terms(own, place).filter(|_| !mentions(other.0, place))?;
    terms.push(other);
    Some(terms)
}

fn operator(value: &Expr, place: &Place) -> Option<ReduceOp> {
    let value = bare(value);
    let (op, a, b, commutes) = match &value.kind {
        ExprKind::Const(Const::Logical(set)) => return Some(if *set { ReduceOp::Or } else { ReduceOp::And }),
        ExprKind::Unary(UnaryOp::Not, own) => {
            let flips = is(own, place) || operator(own, place) == Some(ReduceOp::Xor);
            return flips.then_some(ReduceOp::Xor);
        }
        ExprKind::Binary(op, a, b) => match (op, value.ty) {
            (BinaryOp::Add | BinaryOp::Sub, _) => (ReduceOp::Sum, &**a, &**b, *op == BinaryOp::Add),
            (BinaryOp::Mul, _) => (ReduceOp::Product, &**a, &**b, true),
            (BinaryOp::Div, Type::Real(_) | Type::Complex(_)) => (ReduceOp::Product, &**a, &**b, false),
            (BinaryOp::And, _) => (ReduceOp::And, &**a, &**b, true),
            (BinaryOp::Or, _) => (ReduceOp::Or, &**a, &**b, true),
            (BinaryOp::Xor, _) => (ReduceOp::Xor, &**a, &**b, true),
            _ => return None,
        },
        ExprKind::Intrinsic(_, operands) => (extreme_of(value)?, &operands[0], &operands[1], true),
        _ => return None,
    };
    let (own, other) = if commutes && mentions(b, place) { (b, a) } else { (a, b) };
    let chained = || mentions(own, place) && operator(own, place) == Some(op);
    ((is(own, place) || chained()) && !mentions(other, place)).then_some(op)
}

pub fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match &condition.kind {
        ExprKind::Binary(BinaryOp::And, a, b) => [conjuncts(a), conjuncts(b)].concat(),
        _ => vec![condition],
    }
}

/// The greater and the lesser side of a comparison, and whether they may be equal.
fn ordering(test: &Expr) -> Option<(&Expr, &Expr, bool)> {
    match &test.kind {
        ExprKind::Binary(op @ (BinaryOp::Gt | BinaryOp::Ge), a, b) => Some((a, b, *op == BinaryOp::Ge)),
        ExprKind::Binary(op @ (BinaryOp::Lt | BinaryOp::Le), a, b) => Some((b, a, *op == BinaryOp::Le)),
        ExprKind::Unary(UnaryOp::Not, inner) => {
            ordering(inner).map(|(greater, lesser, equal)| (lesser, greater, !equal))
        }
        _ => None,
    }
}

fn is_negated(test: &Expr) -> bool {
    matches!(&test.kind, ExprKind::Unary(UnaryOp::Not, inner) if !is_negated(inner))
}

/// `IF (x .GT. big) THEN; big = x; where = i; END IF`, and its kin.
fn extreme<'s>(condition: &Expr, then: &'s [Stmt]) -> Option<(&'s Place, Update)> {
    let assignment = |stmt: &'s Stmt| {
        if let StmtKind::Assign(place, value) = &stmt.kind { Some((place, value)) } else { None }
    };
    let assignments: Vec<(&Place, &Expr)> = then.iter().map(assignment).collect::<Option<_>>()?;
    let tests = conjuncts(condition);
    assignments.iter().find_map(|&(place, value)| {
        let mut naming = tests.iter().filter(|test| mentions(test, place));
        let test = naming.next().filter(|_| naming.next().is_none())?;
        let (greater, lesser, latest) = ordering(test)?;
        let holds = |old: &Expr, new: &Expr| is(old, place) && old.ty == value.ty && new == value;
        let op = [(holds(lesser, greater), ReduceOp::Max), (holds(greater, lesser), ReduceOp::Min)]
            .into_iter()
            .find(|way| way.0)?
            .1;
        let others: Vec<&Place> =
            assignments.iter().map(|each| each.0).filter(|other| !std::ptr::eq(*other, place)).collect();
        let independent = assignments
            .iter()
            .all(|(_, value)| !mentions(value, place) && others.iter().all(|other| !mentions(value, other)));
        let scalars = others.iter().all(|other| other.is_whole() && place.is_whole() && *other != place);
        let mut companions: Vec<VarId> = others.iter().map(|other| other.var).collect();
        companions.sort();
        // Among magnitudes, the only -0 can be the first value.
        let is_magnitude = matches!(bare(value).kind, ExprKind::Intrinsic(Intrinsic::Abs, _));
        let has_one_zero = value.ty.is_int() || is_magnitude && (op == ReduceOp::Max || !latest);
        let order = match () {
            () if is_negated(test) && !value.ty.is_int() => Order::Restarts,
            () if others.is_empty() && has_one_zero => Order::Free,
            () => Order::Ties,
        };
        let latest = latest && order != Order::Free;
        (independent && scalars).then_some((place, Update { op, latest, companions, order }))
    })
}
