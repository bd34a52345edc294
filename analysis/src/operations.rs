//! The operations that a statement would take on a simple processor with a good compiler: scalars
//! live in registers, a repeated subexpression is computed once, and stepping through an array is
//! part of the cost of its elements.
//!
//! The machine models, the advisor and the loop transformations each put their own prices on them.

use std::collections::HashSet;

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{BinaryOp, Callee, Effect, Expr, ExprKind, Intrinsic, Place, Stmt, StmtKind, Type, Unit};

#[derive(Clone, Copy)]
pub enum Operation {
    Add,
    Multiply,
    /// An addition or multiplication in single precision.
    Single,
    /// A division or a square root.
    Divide,
    /// `EXP`, `SIN` and the like.
    Function,
    Integer,
    /// A test and jump, or a turn of a loop.
    Branch,
    Call,
    /// A load or store of an array element.
    Element,
}

const KINDS: usize = Operation::Element as usize + 1;

type Plain = for<'e> fn(&'e Expr, &Unit) -> Option<&'e Expr>;

#[derive(Default)]
pub struct Operations {
    counts: [u32; KINDS],
    /// The distinct elements that it always uses, each with its size.
    pub elements: Vec<(Place, usize)>,
}

impl Operations {
    /// Of a statement itself, without its blocks. For a `WHILE`, that is one test.
    pub fn of(stmt: &Stmt, unit: &Unit) -> Operations {
        Operations::seen_through(stmt, unit, |_, _| None)
    }

    /// The same, counting in place of an expression the one that `plain` gives for it, if any.
    pub fn seen_through(stmt: &Stmt, unit: &Unit, plain: Plain) -> Operations {
        let mut tally = Tally { unit, plain, seen: HashSet::new(), operations: Operations::default() };
        let always = Context { certain: true, in_subscript: false };
        match &stmt.kind {
            StmtKind::Assign(place, value) => {
                tally.expr(value, always);
                tally.place(place, always);
            }
            StmtKind::If(value, ..) | StmtKind::While(value, _) | StmtKind::Switch(value, _) => {
                tally.expr(value, always);
                tally.add(Operation::Branch, 1);
            }
            // A machine's start-up time for a message covers the call that sends it.
            StmtKind::Call(call) if matches!(call.callee, Callee::Runtime(function) if function.effect != Effect::Pure) =>
                {}
            StmtKind::Call(_) | StmtKind::Do(_) => {
                let values = visit::parts(stmt).into_iter().filter(|part| matches!(part, Part::Expr(_)));
                values.for_each(|part| tally.part(part, always));
                tally.add(Operation::Call, matches!(stmt.kind, StmtKind::Call(_)).into());
            }
            _ => {}
        }
        tally.operations
    }

    /// So many of one kind.
    pub fn only(operation: Operation, count: u32) -> Operations {
        let mut operations = Operations::default();
        operations.counts[operation as usize] = count;
        operations
    }

    pub fn count(&self, operation: Operation) -> u32 {
        self.counts[operation as usize]
    }

    /// What they come to at some prices. A kind with no price is free.
    pub fn cost(&self, prices: &[(Operation, u32)]) -> u32 {
        prices.iter().map(|&(operation, price)| price * self.count(operation)).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.counts == [0; KINDS]
    }
}

#[derive(Clone, Copy)]
struct Context {
    /// Whether it is evaluated whenever the statement runs, so that its subscripts are safe to evaluate.
    certain: bool,
    in_subscript: bool,
}

struct Tally<'a> {
    unit: &'a Unit,
    plain: Plain,
    seen: HashSet<&'a Expr>,
    operations: Operations,
}

impl<'a> Tally<'a> {
    fn add(&mut self, operation: Operation, count: u32) {
        self.operations.counts[operation as usize] += count;
    }

    /// So many real additions and multiplications in the precision of `ty`.
    fn arithmetic(&mut self, ty: Type, adds: u32, multiplies: u32) {
        match ty {
            Type::Real(4) | Type::Complex(4) => self.add(Operation::Single, adds + multiplies),
            Type::Real(_) | Type::Complex(_) => {
                self.add(Operation::Add, adds);
                self.add(Operation::Multiply, multiplies);
            }
            _ => self.add(Operation::Integer, adds + multiplies),
        }
    }

    fn products(&mut self, ty: Type, count: u32) {
        match ty {
            Type::Complex(_) => self.arithmetic(ty, 2 * count, 4 * count),
            _ => self.arithmetic(ty, 0, count),
        }
    }

    fn part(&mut self, part: Part<'a>, context: Context) {
        match part {
            Part::Expr(expr) => self.expr(expr, context),
            Part::Place(place) => self.place(place, context),
        }
    }

    fn place(&mut self, place: &'a Place, context: Context) {
        if place.is_whole() {
            return;
        }
        place.indices().for_each(|index| self.expr(index, Context { in_subscript: true, ..context }));
        let ty = self.unit.vars[place.var].ty;
        self.add(Operation::Element, parts(ty));
        if context.certain
            && !place.has_component()
            && self.operations.elements.iter().all(|(other, _)| other != place)
        {
            self.operations.elements.push((place.clone(), ty.bytes() as usize));
        }
    }

    fn expr(&mut self, expr: &'a Expr, context: Context) {
        if !self.seen.insert(expr) {
            return;
        }
        if let Some(index) = (self.plain)(expr, self.unit) {
            return self.expr(index, context);
        }
        let is_guard =
            matches!(expr.kind, ExprKind::Select(..) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..));
        for (index, operand) in visit::operands(expr).into_iter().enumerate() {
            self.part(operand, Context { certain: context.certain && !(is_guard && index > 0), ..context });
        }
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..)
                if context.in_subscript && expr.ty.is_int() => {}
            ExprKind::Binary(op, left, right) => self.binary(*op, left.ty, right),
            ExprKind::Intrinsic(function, operands) => self.intrinsic(*function, operands),
            ExprKind::Convert(from) if from.ty.is_int() != expr.ty.is_int() => self.add(Operation::Single, 1),
            ExprKind::Select(..) => self.add(Operation::Branch, 1),
            ExprKind::Runtime(..) => self.add(Operation::Call, 1),
            _ => {}
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, right: &Expr) {
        match op {
            BinaryOp::Add | BinaryOp::Sub => self.arithmetic(ty, parts(ty), 0),
            BinaryOp::Mul => self.products(ty, 1),
            BinaryOp::Div => self.divide(ty, right),
            BinaryOp::Pow => match right.as_int().map(i64::unsigned_abs) {
                Some(0) => {}
                Some(power) => self.products(ty, power.ilog2() + power.count_ones() - 1),
                None => self.add(Operation::Function, parts(ty)),
            },
            _ => self.arithmetic(ty, 1, 0),
        }
    }

    fn divide(&mut self, ty: Type, divisor: &Expr) {
        if divisor.as_int().is_some() {
            // By shifts and a multiplication.
            return self.add(Operation::Integer, 3);
        }
        self.add(Operation::Divide, parts(ty));
        self.products(ty, parts(ty) - 1);
    }

    fn intrinsic(&mut self, function: Intrinsic, operands: &[Expr]) {
        use Intrinsic::*;
        let ty = operands[0].ty;
        match function {
            Abs if parts(ty) == 2 => {
                self.arithmetic(ty, 1, 2);
                self.add(Operation::Divide, 1);
            }
            Complex | Imag | Conj => {}
            Abs | Sign | ShiftLeft | ShiftRight | ShiftRightSigned => self.add(Operation::Integer, 1),
            Min | Max | Minimum | Maximum | Trunc | Round | Floor | Ceil => self.arithmetic(ty, 1, 0),
            MulAdd => self.arithmetic(ty, 1, 1),
            Mod => self.divide(ty, &operands[1]),
            Sqrt if parts(ty) == 1 => self.add(Operation::Divide, 1),
            _ => self.add(Operation::Function, parts(ty)),
        }
    }
}

fn parts(ty: Type) -> u32 {
    if matches!(ty, Type::Complex(_)) { 2 } else { 1 }
}
