//! The operations that may end the program: those that LLVM would leave undefined, and those that flags make trap.

use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicValueEnum, IntValue};
use oxyc_ir::{Arg, BinaryOp, Expr, RuntimeFn, Text, library};

use super::expr::Value;
use super::function::UnitEmitter;
use super::raw::Emitted;

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// Calls a function of [`Effect::Stop`](oxyc_ir::Effect::Stop) with the statement's line, if a condition holds.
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

    /// A sum, difference or product that wraps, and whether it has.
    pub fn with_overflow(
        &self,
        op: BinaryOp,
        operands: [BasicValueEnum<'ctx>; 2],
    ) -> Emitted<[IntValue<'ctx>; 2]> {
        let name = format!("llvm.s{op:?}.with.overflow").to_lowercase();
        let pair = self.llvm_intrinsic(&name, &operands)?.into_struct_value();
        let part =
            |index| self.builder.build_extract_value(pair, index, "").map(|part| part.into_int_value());
        Ok([part(0)?, part(1)?])
    }

    /// One under `-ftrapv`.
    pub fn checked(&mut self, op: BinaryOp, a: &Expr, b: &Expr) -> Value<'ctx> {
        let operands = [self.value(a)?, self.value(b)?];
        let [value, overflows] = self.with_overflow(op, operands)?;
        self.stop_if(overflows, &library::INTEGER_OVERFLOW)?;
        Ok(value.into())
    }

    /// In a program with [traps](oxyc_passes::checks::traps), hides a real or complex value from the optimiser. No
    /// operation that uses or gives it can then move past this point.
    pub fn hide_value(&self, value: BasicValueEnum<'ctx>) -> Value<'ctx> {
        /// LLVM's encoding of `memory(inaccessiblemem: readwrite)`.
        const TOUCHES_NOTHING_SEEN: u64 = 0b1100;
        match value {
            BasicValueEnum::StructValue(_) if self.has_traps => {
                let (re, im) = self.parts(value)?;
                let [re, im] = [self.hide_value(re.into())?, self.hide_value(im.into())?];
                self.complex(re.into_float_value(), im.into_float_value())
            }
            BasicValueEnum::FloatValue(_) if self.has_traps => {
                let ty = self.function_type(Some(value.get_type()), [value.get_type()]);
                let nothing = self.context.create_inline_asm(
                    ty,
                    String::new(),
                    if value.get_type() == self.real(10).into() { "={st},0" } else { "=x,0" }.into(),
                    true,
                    false,
                    None,
                    false,
                );
                let call = self.builder.build_indirect_call(ty, nothing, &[value.into()], "")?;
                call.add_attribute(AttributeLoc::Function, self.attribute("nounwind", 0));
                call.add_attribute(AttributeLoc::Function, self.attribute("memory", TOUCHES_NOTHING_SEEN));
                Ok(call.try_as_basic_value().unwrap_basic())
            }
            _ => Ok(value),
        }
    }

    /// Calls `oxy_suspend_traps` or `oxy_resume_traps`, if there are traps and it is `wanted`.
    pub fn switch_traps(&self, symbol: &str, wanted: bool) -> Emitted<()> {
        if self.has_traps && wanted {
            self.builder.build_call(self.declare(symbol, self.function_type(None, [])), &[], "")?;
        }
        Ok(())
    }

    /// A quotient or a remainder, by a divisor that [needs care](oxyc_passes::integers::needs_care).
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
