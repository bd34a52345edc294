//! Operators and conversions.

use inkwell::values::{BasicValueEnum, FloatValue, IntValue};
use inkwell::{FloatPredicate, IntPredicate};
use oxyc_frontend::ir::{BinaryOp, Expr, ExprKind, Type, UnaryOp};

use super::unit::UnitEmitter;
use super::{Emitted, raw};

pub type Value<'ctx> = Emitted<BasicValueEnum<'ctx>>;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn value(&mut self, expr: &Expr) -> Value<'ctx> {
        match &expr.kind {
            ExprKind::Const(value) => Ok(self.constant(expr.ty, *value)),
            ExprKind::Load(place) => self.load(place),
            ExprKind::Unary(op, operand) => {
                let operand = self.value(operand)?;
                self.unary(*op, operand)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if !expr.ty.is_int() => {
                let decided = Expr::bool(*op == BinaryOp::Or);
                if *op == BinaryOp::And {
                    self.select(left, right, &decided)
                } else {
                    self.select(left, &decided, right)
                }
            }
            ExprKind::Binary(BinaryOp::Pow, base, exponent) => self.power(base, exponent),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(*op, left, right)
            }
            // With no `freeze` between the two conversions the value stays in a vector register, which old
            // random number generators wait on.
            ExprKind::Convert(whole)
                if let (Type::Real(kind), Type::INT, ExprKind::Convert(real)) =
                    (expr.ty, whole.ty, &whole.kind)
                    && real.ty == expr.ty =>
            {
                let (value, builder) = (self.value(real)?.into_float_value(), &self.builder);
                let whole = builder.build_float_to_signed_int(value, self.int(4), "")?;
                Ok(builder.build_signed_int_to_float(whole, self.real(kind), "")?.into())
            }
            ExprKind::Convert(operand) => {
                let value = self.value(operand)?;
                self.convert(value, operand.ty, expr.ty)
            }
            ExprKind::Intrinsic(function, operands) => {
                let values =
                    operands.iter().map(|operand| self.value(operand)).collect::<Emitted<Vec<_>>>()?;
                self.intrinsic(*function, operands[0].ty, &values)
            }
            ExprKind::Select(condition, then, otherwise) => self.select(condition, then, otherwise),
            ExprKind::Bound(var, dim, side) => Ok(self.bound(*var, *dim, *side)?.into()),
            ExprKind::Len(var) => Ok(self.len(*var)?.into()),
            ExprKind::Runtime(function, args) => {
                Ok(self.call_runtime(function, args)?.expect("a function in an expression has a result"))
            }
        }
    }

    fn select(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Value<'ctx> {
        let [yes, no, join] = [(); 3].map(|()| self.new_block(""));
        self.branch(condition, yes, no)?;
        let mut arrivals = Vec::new();
        for (start, expr) in [(yes, then), (no, otherwise)] {
            self.builder.position_at_end(start);
            arrivals.push((self.value(expr)?, self.current_block()));
            self.jump(join, join)?;
        }
        let merged = self.builder.build_phi(arrivals[0].0.get_type(), "")?;
        arrivals.iter().for_each(|(value, block)| merged.add_incoming(&[(value, *block)]));
        Ok(merged.as_basic_value())
    }

    fn unary(&self, op: UnaryOp, operand: BasicValueEnum<'ctx>) -> Value<'ctx> {
        Ok(match (op, operand) {
            (UnaryOp::Not, _) => self.builder.build_not(operand.into_int_value(), "")?.into(),
            (_, BasicValueEnum::IntValue(value)) => self.builder.build_int_neg(value, "")?.into(),
            (_, BasicValueEnum::FloatValue(value)) => self.builder.build_float_neg(value, "")?.into(),
            _ => {
                let (re, im) = self.parts(operand)?;
                self.complex(self.builder.build_float_neg(re, "")?, self.builder.build_float_neg(im, "")?)?
            }
        })
    }

    pub fn binary(
        &self,
        op: BinaryOp,
        left: BasicValueEnum<'ctx>,
        right: BasicValueEnum<'ctx>,
    ) -> Value<'ctx> {
        match left {
            BasicValueEnum::IntValue(left) => {
                self.integer_binary(op, left, right.into_int_value()).map(Into::into)
            }
            BasicValueEnum::FloatValue(left) => self.real_binary(op, left, right.into_float_value()),
            _ => self.complex_binary(op, left, right),
        }
    }

    fn integer_binary(&self, op: BinaryOp, a: IntValue<'ctx>, b: IntValue<'ctx>) -> Emitted<IntValue<'ctx>> {
        let compare = |predicate| self.builder.build_int_compare(predicate, a, b, "");
        match op {
            BinaryOp::Add => self.builder.build_int_add(a, b, ""),
            BinaryOp::Sub => self.builder.build_int_sub(a, b, ""),
            BinaryOp::Mul => self.builder.build_int_mul(a, b, ""),
            BinaryOp::Div => self.builder.build_int_signed_div(a, b, ""),
            BinaryOp::And => self.builder.build_and(a, b, ""),
            BinaryOp::Or => self.builder.build_or(a, b, ""),
            BinaryOp::Xor => self.builder.build_xor(a, b, ""),
            BinaryOp::Eq => compare(IntPredicate::EQ),
            BinaryOp::Ne => compare(IntPredicate::NE),
            BinaryOp::Lt => compare(IntPredicate::SLT),
            BinaryOp::Le => compare(IntPredicate::SLE),
            BinaryOp::Gt => compare(IntPredicate::SGT),
            BinaryOp::Ge => compare(IntPredicate::SGE),
            BinaryOp::Pow => unreachable!("powers have their own emitter"),
        }
    }

    pub fn real_binary(&self, op: BinaryOp, a: FloatValue<'ctx>, b: FloatValue<'ctx>) -> Value<'ctx> {
        let compare = |predicate| self.builder.build_float_compare(predicate, a, b, "").map(Into::into);
        match op {
            BinaryOp::Add => self.builder.build_float_add(a, b, "").map(Into::into),
            BinaryOp::Sub => self.builder.build_float_sub(a, b, "").map(Into::into),
            BinaryOp::Mul => self.builder.build_float_mul(a, b, "").map(Into::into),
            BinaryOp::Div => self.builder.build_float_div(a, b, "").map(Into::into),
            BinaryOp::Eq => compare(FloatPredicate::OEQ),
            BinaryOp::Ne => compare(FloatPredicate::UNE),
            BinaryOp::Lt => compare(FloatPredicate::OLT),
            BinaryOp::Le => compare(FloatPredicate::OLE),
            BinaryOp::Gt => compare(FloatPredicate::OGT),
            BinaryOp::Ge => compare(FloatPredicate::OGE),
            BinaryOp::Pow | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
                unreachable!("no such real operator")
            }
        }
    }

    pub fn convert(&self, value: BasicValueEnum<'ctx>, from: Type, to: Type) -> Value<'ctx> {
        let builder = &self.builder;
        Ok(match (from, to) {
            (Type::Logical(_), Type::Logical(_)) => value,
            (Type::Logical(_), Type::Int(kind)) => {
                builder.build_int_z_extend(value.into_int_value(), self.int(kind), "")?.into()
            }
            (Type::Int(_), Type::Logical(_)) => self.received(to, value)?,
            (Type::Int(_), Type::Int(kind)) => {
                builder.build_int_cast(value.into_int_value(), self.int(kind), "")?.into()
            }
            (Type::Int(_), Type::Real(kind)) => {
                builder.build_signed_int_to_float(value.into_int_value(), self.real(kind), "")?.into()
            }
            (Type::Real(_), Type::Int(kind)) => {
                let whole =
                    builder.build_float_to_signed_int(value.into_float_value(), self.int(kind.max(4)), "")?;
                builder.build_int_cast(raw::freeze(builder, whole), self.int(kind), "")?.into()
            }
            (Type::Real(_), Type::Real(kind)) => {
                builder.build_float_cast(value.into_float_value(), self.real(kind), "")?.into()
            }
            (Type::Complex(_), Type::Complex(kind)) => {
                let (re, im) = self.parts(value)?;
                let cast = |part| builder.build_float_cast(part, self.real(kind), "");
                self.complex(cast(re)?, cast(im)?)?
            }
            (Type::Complex(kind), _) => self.convert(self.parts(value)?.0.into(), Type::Real(kind), to)?,
            (_, Type::Complex(kind)) => {
                let re = self.convert(value, from, Type::Real(kind))?.into_float_value();
                self.complex(re, self.real(kind).const_zero())?
            }
            _ => unreachable!("no conversion from {from:?} to {to:?}"),
        })
    }
}
