//! Builds the expressions and statements that passes add. [`fold`] evaluates what is constant in them.

use std::collections::HashMap;

use crate::source::Span;
use crate::*;

/// Whether an integer type holds a value.
fn holds(ty: Type, value: i64) -> bool {
    fold::int(ty, value).as_int() == Some(value)
}

/// Constants whose result would wrap stay apart, so that an analysis of bounds sees the true value.
fn arithmetic(op: BinaryOp, a: Expr, b: Expr, exact: fn(i64, i64) -> Option<i64>) -> Expr {
    match a.as_int().zip(b.as_int()) {
        Some((x, y)) if !exact(x, y).is_some_and(|value| holds(a.ty, value)) => Expr::binary(op, a, b),
        _ => fold::binary(op, a, b),
    }
}

/// An integer and a constant, which joins the one that the integer may end in.
pub fn plus(expr: impl Into<Expr>, amount: i64) -> Expr {
    let expr = expr.into();
    let (ty, opposite) = (expr.ty, amount.wrapping_neg());
    if let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) = &expr.kind
        && let Some(own) = right.as_int()
        && let Some(total) =
            if *op == BinaryOp::Add { amount.checked_add(own) } else { amount.checked_sub(own) }
        && holds(ty, total)
    {
        return plus(&**left, total);
    }
    if amount < 0 && holds(ty, opposite) {
        return arithmetic(BinaryOp::Sub, expr, Expr::int(ty, opposite), i64::checked_sub);
    }
    arithmetic(BinaryOp::Add, expr, Expr::int(ty, amount), i64::checked_add)
}

pub fn add(a: impl Into<Expr>, b: impl Into<Expr>) -> Expr {
    let (a, b) = (a.into(), b.into());
    match (a.as_int(), b.as_int()) {
        (_, Some(amount)) => plus(a, amount),
        (Some(amount), _) => plus(b, amount),
        _ => fold::binary(BinaryOp::Add, a, b),
    }
}

pub fn sub(a: impl Into<Expr>, b: impl Into<Expr>) -> Expr {
    let (a, b) = (a.into(), b.into());
    match b.as_int().and_then(i64::checked_neg).filter(|&amount| holds(a.ty, amount)) {
        Some(amount) => plus(a, amount),
        None => arithmetic(BinaryOp::Sub, a, b, i64::checked_sub),
    }
}

/// An integer factor of 0 leaves the other one out.
pub fn mul(a: impl Into<Expr>, b: impl Into<Expr>) -> Expr {
    let (a, b) = (a.into(), b.into());
    if a.as_int() == Some(0) || b.as_int() == Some(0) {
        return Expr::int(a.ty, 0);
    }
    arithmetic(BinaryOp::Mul, a, b, i64::checked_mul)
}

pub fn div(a: impl Into<Expr>, b: impl Into<Expr>) -> Expr {
    arithmetic(BinaryOp::Div, a.into(), b.into(), i64::checked_div)
}

pub fn max(a: Expr, b: Expr) -> Expr {
    fold::apply(Intrinsic::Max, [a, b])
}

pub fn min(a: Expr, b: Expr) -> Expr {
    fold::apply(Intrinsic::Min, [a, b])
}

/// Whether all of some conditions hold.
pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().reduce(|a, b| Expr::binary(BinaryOp::And, a, b)).unwrap_or(Expr::bool(true))
}

/// Whether one of them does.
pub fn any(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    conditions.into_iter().reduce(|a, b| Expr::binary(BinaryOp::Or, a, b)).unwrap_or(Expr::bool(false))
}

pub fn clamp(value: Expr, (lower, upper): (Expr, Expr)) -> Expr {
    max(min(value, upper), lower)
}

/// How many iterations a loop has, as a `LONG`.
pub fn trips([start, end, step]: [Expr; 3]) -> Expr {
    let [start, end, step] = [start, end, step].map(|part| part.to(Type::LONG));
    max(without_trap(div(add(sub(end, start), step.clone()), step)), Expr::long(0))
}

pub fn range(counted: &Do) -> [Expr; 3] {
    [counted.start.clone(), counted.end.clone(), counted.step.clone()]
}

/// An integer division or remainder that gives 0 for a divisor of 0. Anything else is unchanged.
pub fn without_trap(expr: Expr) -> Expr {
    let divisor = match &expr.kind {
        ExprKind::Binary(BinaryOp::Div, _, divisor) if expr.ty.is_int() => (**divisor).clone(),
        ExprKind::Intrinsic(Intrinsic::Mod, operands) if expr.ty.is_int() => operands[1].clone(),
        _ => return expr,
    };
    let zero = Expr::int(expr.ty, 0);
    match divisor.as_int() {
        Some(0) => zero,
        Some(_) => expr,
        None => Expr::select(Expr::binary(BinaryOp::Eq, divisor, zero.clone()), zero, expr),
    }
}

pub fn assign(span: Span, place: Place, value: Expr) -> Stmt {
    Stmt::new(span, StmtKind::Assign(place, value))
}

/// A call of the runtime.
pub fn call(
    span: Span,
    function: &'static RuntimeFn,
    args: impl Into<Vec<Arg>>,
    result: Option<VarId>,
) -> Stmt {
    Stmt::new(span, StmtKind::Call(Call { callee: Callee::Runtime(function), args: args.into(), result }))
}

pub fn counted(span: Span, var: VarId, [start, end, step]: [Expr; 3], body: Block) -> Stmt {
    Stmt::new(
        span,
        StmtKind::Do(Box::new(Do { var, start, end, step, body, directive: None, reductions: Vec::new() })),
    )
}

/// The block, run only if all the conditions hold.
pub fn guarded(span: Span, mut conditions: Vec<Expr>, block: Block) -> Block {
    conditions.retain(|condition| *condition != Expr::bool(true));
    if conditions.is_empty() {
        return block;
    }
    vec![Stmt::new(span, StmtKind::If(all(conditions), block, Block::new()))]
}

/// Statements that stand for one of the source.
pub struct Code {
    pub block: Block,
    pub span: Span,
}

impl Code {
    pub fn new(span: Span) -> Code {
        Code { block: Block::new(), span }
    }

    pub fn push(&mut self, kind: StmtKind) {
        self.block.push(Stmt::new(self.span, kind));
    }

    pub fn assign(&mut self, var: VarId, value: Expr) {
        self.block.push(assign(self.span, Place::of(var), value));
    }

    pub fn call(&mut self, function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) {
        self.block.push(call(self.span, function, args, None));
    }

    pub fn ask(&mut self, result: VarId, function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) {
        self.block.push(call(self.span, function, args, Some(result)));
    }

    /// Adds what `build` makes, to be run if the condition holds or there is none.
    pub fn when(&mut self, condition: Option<Expr>, build: impl FnOnce(&mut Code)) {
        let Some(condition) = condition else { return build(self) };
        let mut then = Code::new(self.span);
        build(&mut then);
        self.push(StmtKind::If(condition, then.block, Block::new()));
    }

    pub fn counted(&mut self, unit: &Unit, var: VarId, range: [Expr; 3], body: Block) {
        let range = range.map(|part| fold::convert(part, unit.vars[var].ty));
        self.block.push(counted(self.span, var, range, body));
    }

    /// Repeats a block for as long as a runtime function says yes.
    pub fn while_asked(
        &mut self,
        unit: &mut Unit,
        function: &'static RuntimeFn,
        args: Vec<Arg>,
        body: Block,
    ) {
        let more = unit.new_temporary("more", Type::BOOL);
        let mut body = Code { block: body, span: self.span };
        body.ask(more, function, args.clone());
        self.ask(more, function, args);
        self.push(StmtKind::While(unit.load(more), body.block));
    }

    /// The value that an expression has now.
    pub fn hold(&mut self, unit: &mut Unit, name: &str, value: Expr) -> Expr {
        if value.as_int().is_some() {
            return value;
        }
        let held = unit.new_temporary(name, value.ty);
        self.assign(held, value);
        unit.load(held)
    }
}

/// Leaves the statements that the directives stood round. A tentative loop that is not shared out does nothing.
pub fn strip_directives(block: &mut Block) {
    visit::rewrite(block, &mut |mut stmt, block| match &mut stmt.kind {
        StmtKind::ParBlock(body) | StmtKind::On(_, body) => block.append(body),
        StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {}
        StmtKind::Do(counted) => {
            counted.reductions.clear();
            if counted.directive.take().is_none_or(|directive| directive.tentative.is_none()) {
                block.push(stmt);
            }
        }
        _ => block.push(stmt),
    });
}

/// Gives a copy of some code labels of its own.
pub fn relabel(unit: &mut Unit, block: &mut Block) {
    let mut new: HashMap<LabelId, LabelId> = HashMap::new();
    visit::stmts(block, &mut |stmt| {
        if let StmtKind::Label(label) = stmt.kind {
            new.insert(label, unit.new_label());
        }
    });
    let rename = |label: &mut LabelId| *label = new.get(label).copied().unwrap_or(*label);
    visit::stmts_mut(block, &mut |stmt| match &mut stmt.kind {
        StmtKind::Label(label) | StmtKind::Goto(label) => rename(label),
        StmtKind::Switch(_, cases) => cases.iter_mut().for_each(|case| rename(&mut case.1)),
        _ => {}
    });
}
