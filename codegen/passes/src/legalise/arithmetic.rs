//! Writes out complex arithmetic in real parts, and whole powers as products, both by gfortran's rules.
//!
//! What remains of complex values is making one of two reals, taking a part, copying, and the C library's functions.

use std::collections::HashMap;

use oxyc_ir::BinaryOp::{Add, And, Div, Eq, Lt, Mul, Ne, Or, Pow, Sub};
use oxyc_ir::build::Code;
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    BinaryOp, Block, Const, Expr, ExprKind, Intrinsic, Program, Stmt, StmtKind, Type, UnaryOp, Unit, VarId,
};

use super::Tables;
use crate::powers;
use crate::target::Target;

/// Assignments of several lanes keep their operators.
pub fn expand_arithmetic(program: &mut Program, tables: &Tables) {
    for unit in program.units.values_mut() {
        let mut body = std::mem::take(&mut unit.body);
        visit::rewrite(&mut body, &mut |stmt, block| {
            let mut expander = Expander { code: Code::new(stmt.span), unit };
            let is_vector = tables.lanes.contains_key(&stmt.id);
            expander.stmt(stmt, is_vector);
            block.append(&mut expander.code.block);
        });
        unit.body = body;
    }
}

/// Adds the statements that hold operands, ahead of the one that uses them.
struct Expander<'u> {
    unit: &'u mut Unit,
    code: Code,
}

fn binary(op: BinaryOp, a: &Expr, b: &Expr) -> Expr {
    Expr::binary(op, a.clone(), b.clone())
}

fn complex([re, im]: [Expr; 2]) -> Expr {
    Expr::intrinsic(Type::Complex(re.ty.kind()), Intrinsic::Complex, vec![re, im])
}

fn negated(value: Expr) -> Expr {
    Expr::unary(UnaryOp::Neg, value)
}

fn size(value: Expr) -> Expr {
    Expr::intrinsic(value.ty, Intrinsic::Abs, vec![value])
}

fn is_complex(expr: &Expr) -> bool {
    matches!(expr.ty, Type::Complex(_))
}

impl Expander<'_> {
    fn stmt(&mut self, mut stmt: Stmt, is_vector: bool) {
        if let StmtKind::While(condition, body) = &mut stmt.kind {
            let mut test = self.apart(|this| this.expr(condition));
            if !test.is_empty() {
                let done = self.unit.new_label();
                let leave = vec![Stmt::new(stmt.span, StmtKind::Goto(done))];
                let condition = std::mem::replace(condition, Expr::bool(true));
                test.push(Stmt::new(stmt.span, StmtKind::If(condition, Block::new(), leave)));
                body.splice(..0, test);
                self.code.block.push(stmt);
                return self.code.push(StmtKind::Label(done));
            }
        }
        for part in visit::parts_mut(&mut stmt) {
            match is_vector {
                true => visit::places_mut(part, &mut |place| self.part(PartMut::Place(place))),
                false => self.part(part),
            }
        }
        self.code.block.push(stmt);
    }

    /// The statements that `build` adds, as a block of their own.
    fn apart(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.code.block);
        build(self);
        std::mem::replace(&mut self.code.block, outer)
    }

    fn part(&mut self, part: PartMut) {
        match part {
            PartMut::Place(place) => place.indices_mut().for_each(|index| self.expr(index)),
            PartMut::Expr(expr) => self.expr(expr),
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let ty = expr.ty;
        match &mut expr.kind {
            ExprKind::Select(condition, then, otherwise) => {
                self.expr(condition);
                let needs = [&mut *then, &mut *otherwise].map(|arm| self.apart(|this| this.expr(arm)));
                if needs.iter().any(|block| !block.is_empty()) {
                    *expr = self.branch(condition, [then, otherwise], needs);
                }
            }
            ExprKind::Binary(op @ (And | Or), left, right) if !ty.is_int() => {
                self.expr(left);
                let needs = self.apart(|this| this.expr(right));
                if !needs.is_empty() {
                    let [decided, open] =
                        [Or, And].map(|other| Expr::constant(ty, Const::Logical(*op == other)));
                    let goes_on = if *op == And {
                        (**left).clone()
                    } else {
                        Expr::unary(UnaryOp::Not, (**left).clone())
                    };
                    *expr =
                        self.branch(&goes_on, [&binary(*op, &open, right), &decided], [needs, Block::new()]);
                }
            }
            _ => {
                visit::operands_mut(expr).into_iter().for_each(|operand| self.part(operand));
                if let Some(expanded) = self.operation(expr) {
                    *expr = expanded;
                }
            }
        }
    }

    /// A choice between two values, each of which needs statements that only it may run.
    fn branch(&mut self, condition: &Expr, values: [&Expr; 2], mut needs: [Block; 2]) -> Expr {
        let chosen = self.unit.new_temporary("chosen", values[0].ty);
        for (value, block) in values.into_iter().zip(&mut needs) {
            block.extend(self.apart(|this| this.code.assign(chosen, value.clone())));
        }
        let [then, otherwise] = needs;
        self.code.push(StmtKind::If(condition.clone(), then, otherwise));
        self.unit.load(chosen)
    }

    /// A value that may be read several times.
    fn hold(&mut self, value: Expr) -> Expr {
        match value.kind {
            ExprKind::Const(_) => value,
            _ if value.as_var().is_some_and(|var| self.unit.vars[var].temporary) => value,
            _ => self.code.hold(self.unit, "operand", value),
        }
    }

    /// What stands for an operation whose operands are expanded, unless it stays.
    fn operation(&mut self, expr: &Expr) -> Option<Expr> {
        Some(match &expr.kind {
            ExprKind::Binary(Pow, base, exponent) => self.power(base, exponent)?,
            ExprKind::Binary(op, a, b) if is_complex(a) => self.binary(*op, a, b),
            ExprKind::Unary(_, operand) if is_complex(operand) => complex(self.parts(operand).map(negated)),
            ExprKind::Intrinsic(Intrinsic::Conj, operands) => {
                let [re, im] = self.parts(&operands[0]);
                complex([re, negated(im)])
            }
            ExprKind::Intrinsic(which @ (Intrinsic::Minimum | Intrinsic::Maximum), pair)
                if expr.ty.is_wide() =>
            {
                self.extreme(*which, pair)
            }
            ExprKind::Convert(operand) => match (operand.ty, expr.ty) {
                (Type::Complex(_), Type::Complex(kind)) => {
                    complex(self.parts(operand).map(|part| part.to(Type::Real(kind))))
                }
                (Type::Complex(kind), to) if to != Type::Real(kind) => {
                    (**operand).clone().to(Type::Real(kind)).to(to)
                }
                (_, Type::Complex(kind)) => {
                    complex([(**operand).clone().to(Type::Real(kind)), Expr::whole(Type::Real(kind), 0)])
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// LLVM has no instruction for that of the wide kinds.
    fn extreme(&mut self, which: Intrinsic, pair: &[Expr]) -> Expr {
        let [a, b] = [0, 1].map(|at| self.hold(pair[at].clone()));
        let beats = if which == Intrinsic::Minimum { Lt } else { BinaryOp::Gt };
        let sign = |x: &Expr| Expr::intrinsic(x.ty, Intrinsic::Sign, vec![Expr::whole(x.ty, 1), x.clone()]);
        let wins_tie = Expr::binary(And, binary(Eq, &a, &b), Expr::binary(beats, sign(&a), sign(&b)));
        let wins = Expr::binary(Or, Expr::binary(Or, binary(beats, &a, &b), binary(Ne, &a, &a)), wins_tie);
        Expr::select(wins, a, b)
    }

    fn parts(&mut self, value: &Expr) -> [Expr; 2] {
        let ty = value.ty.part();
        match &value.kind {
            ExprKind::Const(value) if let Some(parts) = value.parts() => {
                parts.map(|part| Expr::constant(ty, part))
            }
            ExprKind::Intrinsic(Intrinsic::Complex, parts) => {
                [0, 1].map(|part| self.hold(parts[part].clone()))
            }
            _ => {
                let held = self.hold(value.clone());
                [held.clone().to(ty), Expr::intrinsic(ty, Intrinsic::Imag, vec![held])]
            }
        }
    }

    /// An operator on operands of any type. Integer products wrap, also under `-ftrapv`.
    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Expr {
        if left.ty.is_int() {
            return Expr::binary(op, left.clone().to(Type::LONG), right.clone().to(Type::LONG)).to(left.ty);
        } else if !is_complex(left) {
            return binary(op, left, right);
        }
        let ([a, b], [c, d]) = (self.parts(left), self.parts(right));
        match op {
            Mul if self.unit.flags.level >= 2 && !a.ty.is_wide() && Target::of(&self.unit.flags).fma => {
                let fused = |factor: &Expr, term| {
                    Expr::intrinsic(a.ty, Intrinsic::MulAdd, vec![a.clone(), factor.clone(), term])
                };
                complex([fused(&c, negated(binary(Mul, &b, &d))), fused(&d, binary(Mul, &b, &c))])
            }
            Mul => {
                let [bd, bc] = [&d, &c].map(|factor| self.hold(binary(Mul, &b, factor)));
                complex([
                    Expr::binary(Sub, binary(Mul, &a, &c), bd),
                    Expr::binary(Add, binary(Mul, &a, &d), bc),
                ])
            }
            Div => self.quotient([a, b], [c, d]),
            Eq | Ne => Expr::binary(if op == Eq { And } else { Or }, binary(op, &a, &c), binary(op, &b, &d)),
            _ => complex([binary(op, &a, &c), binary(op, &b, &d)]),
        }
    }

    /// Smith's, with choices in place of branches so that it vectorises.
    fn quotient(&mut self, [a, b]: [Expr; 2], [c, d]: [Expr; 2]) -> Expr {
        let is_steep = self.hold(Expr::binary(Lt, size(c.clone()), size(d.clone())));
        let pick = |this: &mut Self, x: &Expr, y: &Expr| {
            this.hold(Expr::select(is_steep.clone(), x.clone(), y.clone()))
        };
        let [small, big, first, second] =
            [(&c, &d), (&d, &c), (&a, &b), (&b, &a)].map(|(x, y)| pick(self, x, y));
        let ratio = self.hold(binary(Div, &small, &big));
        let divisor = self.hold(Expr::binary(Add, binary(Mul, &small, &ratio), big));
        let (re, other) = (
            Expr::binary(Add, binary(Mul, &first, &ratio), second.clone()),
            self.hold(binary(Mul, &second, &ratio)),
        );
        let im = Expr::binary(Sub, pick(self, &other, &b), pick(self, &a, &other));
        complex([re, im].map(|part| binary(Div, &part, &divisor)))
    }

    /// `None` for one that the C library works out.
    fn power(&mut self, base: &Expr, exponent: &Expr) -> Option<Expr> {
        let one = Expr::whole(base.ty, 1);
        let Some(n) = powers::multiplied_out(base.ty, exponent) else {
            return exponent.ty.is_int().then(|| self.by_squaring(base, exponent));
        };
        let mut known = HashMap::from([(0, one.clone()), (1, self.hold(base.clone()))]);
        for (power, [a, b]) in powers::chain(n.unsigned_abs()) {
            let product = self.binary(Mul, &known[&a], &known[&b]);
            known.insert(power, self.hold(product));
        }
        let product = &known[&n.unsigned_abs()];
        Some(if n < 0 { self.binary(Div, &one, product) } else { product.clone() })
    }

    fn by_squaring(&mut self, base: &Expr, exponent: &Expr) -> Expr {
        let (ty, one) = (base.ty, Expr::whole(base.ty, 1));
        let [product, square] = ["product", "square"].map(|name| self.unit.new_temporary(name, ty));
        let bits = self.unit.new_temporary("bits", Type::LONG);
        let [left, zero] = [self.unit.load(bits), Expr::long(0)];
        self.code.assign(square, base.clone());
        self.code.assign(bits, exponent.clone().to(Type::LONG));
        let is_negative = self.hold(binary(Lt, &left, &zero));
        self.code.assign(bits, size(left.clone()));
        self.code.assign(product, one.clone());

        let invert = |this: &mut Self, var: VarId| {
            let inversion = this.apart(|this| {
                let value = this.unit.load(var);
                let inverse = match ty {
                    Type::Int(_) => {
                        Expr::select(binary(Eq, &size(value.clone()), &one), value, Expr::int(ty, 0))
                    }
                    _ => this.binary(Div, &one, &value),
                };
                this.code.assign(var, inverse);
            });
            this.code.push(StmtKind::If(is_negative.clone(), inversion, Block::new()));
        };
        let times_square = |this: &mut Self, var: VarId| {
            let value = this.binary(Mul, &this.unit.load(var), &this.unit.load(square));
            this.code.assign(var, value);
        };
        let take_bit = |this: &mut Self| {
            let multiply = this.apart(|this| times_square(this, product));
            let is_odd = Expr::binary(Ne, binary(And, &left, &Expr::long(1)), zero.clone());
            this.code.push(StmtKind::If(is_odd, multiply, Block::new()));
            this.code.assign(
                bits,
                Expr::intrinsic(Type::LONG, Intrinsic::ShiftRight, vec![left.clone(), Expr::long(1)]),
            );
        };

        // gfortran inverts a real's power last, unless the exponent has 64 bits or the real has 128.
        let inverts_last = matches!(ty, Type::Real(..=10)) && exponent.ty != Type::LONG;
        if !inverts_last {
            invert(self, square);
        }
        take_bit(self);
        let rest = self.apart(|this| {
            times_square(this, square);
            take_bit(this);
        });
        self.code.push(StmtKind::While(binary(Ne, &left, &zero), rest));
        if inverts_last {
            invert(self, product);
        }
        self.unit.load(product)
    }
}
