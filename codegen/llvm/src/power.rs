//! `**`, multiplied out in gfortran's order.

use std::collections::HashMap;

use inkwell::IntPredicate;
use inkwell::values::{BasicValueEnum, IntValue};
use oxyc_ir::{BinaryOp, Const, Expr, ExprKind, Float, Type};

use super::expr::Value;
use super::unit::UnitEmitter;
use oxyc_passes::powers;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn power(&mut self, base: &Expr, exponent: &Expr) -> Value<'ctx> {
        let (ty, x) = (base.ty, self.value(base)?);
        let one = self.convert(self.long(1).into(), Type::LONG, ty)?;
        let whole = match exponent.kind {
            ExprKind::Const(Const::Real(Float(n))) if [-1.0, 1.0, 2.0].contains(&n) => Some(n as i64),
            _ => exponent.as_int(),
        };
        match (whole, ty) {
            (Some(0), _) => Ok(one),
            (Some(n @ 1..), Type::Int(_))
            | (Some(n @ (-1..=2)), Type::Complex(_))
            | (Some(n), Type::Real(_)) => {
                let product = self.chain(n.unsigned_abs(), &mut HashMap::from([(1, x)]))?;
                if n < 0 { self.binary(BinaryOp::Div, one, product) } else { Ok(product) }
            }
            _ if exponent.ty.is_int() => {
                let n = self.widened(exponent)?;
                self.integer_power(ty, x, n, exponent.ty == Type::LONG)
            }
            _ => {
                let y = self.value(exponent)?;
                self.libm("pow", ty, &[x, y])
            }
        }
    }

    fn chain(&self, n: u64, known: &mut HashMap<u64, BasicValueEnum<'ctx>>) -> Value<'ctx> {
        if let Some(&power) = known.get(&n) {
            return Ok(power);
        }
        let k = powers::split(n);
        let power = self.binary(BinaryOp::Mul, self.chain(k, known)?, self.chain(n - k, known)?)?;
        known.insert(n, power);
        Ok(power)
    }

    fn integer_power(&self, ty: Type, x: BasicValueEnum<'ctx>, n: IntValue<'ctx>, long: bool) -> Value<'ctx> {
        let one = self.convert(self.long(1).into(), Type::LONG, ty)?;
        let negative = self.builder.build_int_compare(IntPredicate::SLT, n, self.long(0), "")?;
        let times =
            self.builder.build_select(negative, self.builder.build_int_neg(n, "")?, n, "")?.into_int_value();
        let inverted = |x| {
            let inverse = self.binary(BinaryOp::Div, one, self.if_needed(negative, x, one)?)?;
            self.builder.build_select(negative, inverse, x, "")
        };
        match ty {
            Type::Int(_) => {
                let size = self.llvm_abs(x)?;
                let unit = self.binary(BinaryOp::Eq, size, one)?.into_int_value();
                let reciprocal = self.builder.build_select(unit, x, x.get_type().const_zero(), "")?;
                self.by_squaring(self.builder.build_select(negative, reciprocal, x, "")?, times, one)
            }
            Type::Real(_) if !long => inverted(self.by_squaring(x, times, one)?),
            _ => self.by_squaring(inverted(x)?, times, one),
        }
    }

    /// The operand of an operation whose result may go unused, and which must then raise no exception.
    fn if_needed(
        &self,
        is_needed: IntValue<'ctx>,
        x: BasicValueEnum<'ctx>,
        one: BasicValueEnum<'ctx>,
    ) -> Value<'ctx> {
        if self.has_traps {
            self.hide_value(self.builder.build_select(is_needed, x, one, "")?)
        } else {
            Ok(x)
        }
    }

    fn by_squaring(
        &self,
        x: BasicValueEnum<'ctx>,
        times: IntValue<'ctx>,
        one: BasicValueEnum<'ctx>,
    ) -> Value<'ctx> {
        let builder = &self.builder;
        let (before, again, done) = (self.current_block(), self.new_block("power"), self.new_block(""));
        self.jump(again, again)?;
        let product = builder.build_phi(x.get_type(), "")?;
        let square = builder.build_phi(x.get_type(), "")?;
        let bits = builder.build_phi(self.int(8), "")?;
        let left = bits.as_basic_value().into_int_value();
        let odd = builder.build_int_truncate(left, self.context.bool_type(), "")?;
        let more = self.binary(BinaryOp::Mul, product.as_basic_value(), square.as_basic_value())?;
        let result = builder.build_select(odd, more, product.as_basic_value(), "")?;
        let rest = builder.build_right_shift(left, self.long(1), false, "")?;
        let goes_on = builder.build_int_compare(IntPredicate::NE, rest, self.long(0), "")?;
        let root = self.if_needed(goes_on, square.as_basic_value(), one)?;
        let squared = self.binary(BinaryOp::Mul, root, root)?;
        product.add_incoming(&[(&one, before), (&result, again)]);
        square.add_incoming(&[(&x, before), (&squared, again)]);
        bits.add_incoming(&[(&times, before), (&rest, again)]);
        builder.build_conditional_branch(goes_on, again, done)?;
        builder.position_at_end(done);
        Ok(result)
    }
}
