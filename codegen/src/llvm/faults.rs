//! The operations that end the program with a run-time error where LLVM would leave the result undefined.

use inkwell::IntPredicate;
use inkwell::values::IntValue;
use oxyc_frontend::ir::{Arg, Expr, RuntimeFn, Text, library};

use super::Emitted;
use super::expr::Value;
use super::unit::UnitEmitter;

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// Calls a function of [`Effect::Stop`](oxyc_frontend::ir::Effect::Stop) with the statement's line, if a condition holds.
    pub fn stop_if(&mut self, condition: IntValue<'ctx>, function: &RuntimeFn) -> Emitted<()> {
        let [fault, next] = ["fault", ""].map(|name| self.new_block(name));
        self.builder.build_conditional_branch(condition, fault, next)?;
        self.builder.position_at_end(fault);
        let at = self.sources.location(self.span.get());
        self.call_runtime(function, &[Arg::Text(Text::Literal(at.into()))])?;
        self.builder.build_unreachable()?;
        self.builder.position_at_end(next);
        Ok(())
    }

    pub fn stop_if_zero(&mut self, value: IntValue<'ctx>, function: &RuntimeFn) -> Emitted<()> {
        let zero = value.get_type().const_zero();
        self.stop_if(self.builder.build_int_compare(IntPredicate::EQ, value, zero, "")?, function)
    }

    /// A quotient or a remainder, by a divisor that [needs care](crate::integers::needs_care).
    pub fn divide_with_care(
        &mut self,
        dividend: &Expr,
        divisor: &Expr,
        wants_remainder: bool,
    ) -> Value<'ctx> {
        let (a, b) = (self.value(dividend)?.into_int_value(), self.value(divisor)?.into_int_value());
        self.stop_if_zero(b, &library::ZERO_DIVISOR)?;
        let (builder, ty) = (&self.builder, b.get_type());
        let negates = builder.build_int_compare(IntPredicate::EQ, b, ty.const_all_ones(), "")?;
        let b = builder.build_select(negates, ty.const_int(1, false), b, "")?.into_int_value();
        if wants_remainder {
            return Ok(builder.build_int_signed_rem(a, b, "")?.into());
        }
        builder.build_select(
            negates,
            builder.build_int_neg(a, "")?,
            builder.build_int_signed_div(a, b, "")?,
            "",
        )
    }
}
