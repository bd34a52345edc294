//! Running extremes in a form that vectorises.
//!
//! The processor's `MAX` is one instruction only if NaNs and the signs of zeros do not matter. So the loop
//! gathers those apart, and they are put back when it ends.

use inkwell::values::{BasicValue, BasicValueEnum, FastMathFlags, IntValue};
use inkwell::{FloatPredicate, IntPredicate};
use oxyc_ir::{BinaryOp, Expr, Intrinsic, Place, StmtId, VarId};

use super::function::{Gathered, UnitEmitter};
use super::raw::Emitted;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn begin_extremes(&mut self, counted: StmtId) -> Emitted<()> {
        for &(var, which) in self.emitter.tables.extremes.get(&counted).into_iter().flatten() {
            let (kind, first) = (self.unit.vars[var].ty.kind(), self.load(&Place::of(var))?);
            let [nans, signs] = self.traits(first, kind)?;
            let keep = |value: BasicValueEnum<'ctx>| {
                let slot = self.slot(value.get_type(), "")?;
                self.builder.build_store(slot, value).map(|_| slot)
            };
            let (extreme, nans, signs) = (keep(first)?, keep(nans.into())?, keep(signs.into())?);
            self.extremes.insert(var, Gathered { which, kind, extreme, nans, signs });
        }
        Ok(())
    }

    /// All ones if the value is a NaN, and its bits.
    fn traits(&self, value: BasicValueEnum<'ctx>, kind: u8) -> Emitted<[IntValue<'ctx>; 2]> {
        let (builder, real) = (&self.builder, value.into_float_value());
        let is_nan = builder.build_float_compare(FloatPredicate::UNO, real, real, "")?;
        let bits = builder.build_bit_cast(value, self.int(kind), "")?.into_int_value();
        Ok([builder.build_int_s_extend(is_nan, self.int(kind), "")?, bits])
    }

    pub fn gather_extreme(&mut self, var: VarId, terms: &[&Expr]) -> Emitted<()> {
        let Gathered { which, kind, extreme, nans, signs } = self.extremes[&var];
        let (name, sign_rule) = if which == Intrinsic::Minimum {
            ("llvm.minnum", BinaryOp::Or)
        } else {
            ("llvm.maxnum", BinaryOp::And)
        };
        for term in terms {
            let (value, builder) = (self.value(term)?, &self.builder);
            let next =
                self.llvm_intrinsic(name, &[builder.build_load(self.real(kind), extreme, "")?, value])?;
            let call = next.as_instruction_value().expect("a call is an instruction");
            call.set_fast_math_flags(FastMathFlags::NoNaNs | FastMathFlags::NoSignedZeros)
                .expect("it is a real value");
            builder.build_store(extreme, next)?;
            for ((slot, op), new) in
                [(nans, BinaryOp::Or), (signs, sign_rule)].into_iter().zip(self.traits(value, kind)?)
            {
                let old = builder.build_load(self.int(kind), slot, "")?;
                builder.build_store(slot, self.binary(op, old, new.into())?)?;
            }
        }
        Ok(())
    }

    pub fn end_extremes(&mut self) -> Emitted<()> {
        for (var, Gathered { kind, extreme, nans, signs, .. }) in std::mem::take(&mut self.extremes) {
            let (builder, real, int) = (&self.builder, self.real(kind), self.int(kind));
            let size = builder.build_load(real, extreme, "")?;
            let value =
                self.llvm_intrinsic("llvm.copysign", &[size, builder.build_load(real, signs, "")?])?;
            let nans = builder.build_load(int, nans, "")?.into_int_value();
            let has_nan = builder.build_int_compare(IntPredicate::NE, nans, int.const_zero(), "")?;
            let value = builder.build_select(has_nan, real.const_float(f64::NAN).into(), value, "")?;
            self.store(&Place::of(var), value)?;
        }
        Ok(())
    }
}
