//! Intrinsic functions: LLVM's own, and the C library's.

use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, CallSiteValue};
use inkwell::{FloatPredicate, IntPredicate};
use oxyc_ir::{Intrinsic, Type};

use super::expr::Value;
use super::function::UnitEmitter;
use super::raw::Emitted;

/// The functions that glibc's `libmvec` has vector versions of.
const VECTOR_FUNCTIONS: &str = "exp log sin cos pow tan log10 asin acos atan atan2 sinh cosh tanh erf erfc";
/// LLVM's encoding of `memory(argmem: read)`.
const READS_ARGUMENTS: u64 = 0b01;

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// `ty` is the type of the first operand.
    pub fn intrinsic(&self, function: Intrinsic, ty: Type, operands: &[BasicValueEnum<'ctx>]) -> Value<'ctx> {
        let first = operands[0];
        match (function, ty) {
            (_, Type::Int(_)) => self.integer_intrinsic(function, operands),
            (Intrinsic::Complex, _) => self.complex(first.into_float_value(), operands[1].into_float_value()),
            (Intrinsic::Imag, _) => Ok(self.parts(first)?.1.into()),
            (Intrinsic::Abs, Type::Complex(kind)) => {
                let (re, im) = self.parts(first)?;
                self.libm("hypot", Type::Real(kind), &[re.into(), im.into()])
            }
            (Intrinsic::Min | Intrinsic::Max, _) => {
                let order =
                    if function == Intrinsic::Min { FloatPredicate::OLT } else { FloatPredicate::OGT };
                let (a, b) = (first.into_float_value(), operands[1].into_float_value());
                self.builder.build_select(self.builder.build_float_compare(order, a, b, "")?, a, b, "")
            }
            (Intrinsic::Minimum, _) => self.llvm_intrinsic("llvm.minimum", operands),
            (Intrinsic::Maximum, _) => self.llvm_intrinsic("llvm.maximum", operands),
            (Intrinsic::Abs, _) => self.llvm_intrinsic("llvm.fabs", operands),
            (Intrinsic::Sign, _) => self.llvm_intrinsic("llvm.copysign", operands),
            (Intrinsic::Trunc, _) => self.llvm_intrinsic("llvm.trunc", operands),
            (Intrinsic::Round, _) => self.llvm_intrinsic("llvm.round", operands),
            (Intrinsic::Floor, _) => self.llvm_intrinsic("llvm.floor", operands),
            (Intrinsic::Ceil, _) => self.llvm_intrinsic("llvm.ceil", operands),
            (Intrinsic::MulAdd, _) => self.llvm_intrinsic("llvm.fma", operands),
            (Intrinsic::Sqrt, Type::Real(_)) => self.llvm_intrinsic("llvm.sqrt", operands),
            (Intrinsic::Mod, _) => self.libm("fmod", ty, operands),
            (Intrinsic::Gamma, _) => self.libm("tgamma", ty, operands),
            (Intrinsic::LogGamma, _) => self.libm("lgamma", ty, operands),
            _ => self.libm(&format!("{function:?}").to_lowercase(), ty, operands),
        }
    }

    pub fn integer_intrinsic(&self, function: Intrinsic, operands: &[BasicValueEnum<'ctx>]) -> Value<'ctx> {
        let builder = &self.builder;
        let (a, b) = (operands[0].into_int_value(), operands[operands.len() - 1].into_int_value());
        let zero = a.get_type().const_zero();
        let top_bit = a.get_type().const_int(u64::from(a.get_type().get_bit_width()) - 1, false);
        match function {
            Intrinsic::Abs => self.llvm_abs(a.into()),
            Intrinsic::Min => self.llvm_intrinsic("llvm.smin", operands),
            Intrinsic::Max => self.llvm_intrinsic("llvm.smax", operands),
            Intrinsic::Mod => Ok(builder.build_int_signed_rem(a, b, "")?.into()),
            Intrinsic::Sign => {
                let size = self.llvm_abs(a.into())?.into_int_value();
                let negative = builder.build_int_compare(IntPredicate::SLT, b, zero, "")?;
                builder.build_select(negative, builder.build_int_neg(size, "")?, size, "")
            }
            Intrinsic::ShiftRightSigned => {
                let count = self.llvm_intrinsic("llvm.umin", &[b.into(), top_bit.into()])?.into_int_value();
                Ok(builder.build_right_shift(a, count, true, "")?.into())
            }
            Intrinsic::ShiftLeft | Intrinsic::ShiftRight => {
                let shifted = match function {
                    Intrinsic::ShiftLeft => builder.build_left_shift(a, b, "")?,
                    _ => builder.build_right_shift(a, b, false, "")?,
                };
                builder.build_select(
                    builder.build_int_compare(IntPredicate::ULE, b, top_bit, "")?,
                    shifted,
                    zero,
                    "",
                )
            }
            _ => unreachable!("{function:?} takes no integer"),
        }
    }

    fn llvm_abs(&self, value: BasicValueEnum<'ctx>) -> Value<'ctx> {
        self.llvm_intrinsic("llvm.abs", &[value, self.context.bool_type().const_zero().into()])
    }

    /// One that is overloaded on the type of its first operand.
    pub fn llvm_intrinsic(&self, name: &str, operands: &[BasicValueEnum<'ctx>]) -> Value<'ctx> {
        let function = inkwell::intrinsics::Intrinsic::find(name)
            .and_then(|intrinsic| intrinsic.get_declaration(&self.module, &[operands[0].get_type()]))
            .expect("LLVM has the intrinsic");
        let args: Vec<BasicMetadataValueEnum> = operands.iter().map(|&operand| operand.into()).collect();
        Ok(self.builder.build_call(function, &args, "")?.try_as_basic_value().unwrap_basic())
    }

    /// Calls the C function for `ty` that is `name` for `double`. All operands have that type.
    pub fn libm(&self, name: &str, ty: Type, operands: &[BasicValueEnum<'ctx>]) -> Value<'ctx> {
        let prefix = if matches!(ty, Type::Complex(_)) { "c" } else { "" };
        let suffix = match ty.kind() {
            4 => "f",
            8 => "",
            10 => "l",
            _ => "f128",
        };
        let (symbol, passed) = (format!("{prefix}{name}{suffix}"), self.passed(ty));
        let function =
            self.declare(&symbol, self.function_type(Some(passed), operands.iter().map(|_| passed)));
        let reads = if self.stack_copy(passed).is_some() { READS_ARGUMENTS } else { 0 };
        for (attribute, value) in [("nounwind", 0), ("willreturn", 0), ("memory", reads)] {
            function.add_attribute(AttributeLoc::Function, self.attribute(attribute, value));
        }
        let args = operands.iter().map(|&operand| self.to_pass(ty, operand)).collect::<Emitted<Vec<_>>>()?;
        let call = self.call_address(function.as_global_value().as_pointer_value(), &args, Some(ty))?;
        if name == "pow" {
            // LLVM would use `exp10` or `sqrt` for some constants, and their last bits differ.
            call.add_attribute(AttributeLoc::Function, self.attribute("nobuiltin", 0));
        }
        if let Type::Real(kind @ ..=8) = ty
            && self.options.level >= 3
            && VECTOR_FUNCTIONS.split(' ').any(|known| known == name)
        {
            self.offer_vector_versions(call, &symbol, kind, operands.len());
        }
        self.received(ty, call.try_as_basic_value().unwrap_basic())
    }

    fn offer_vector_versions(&self, call: CallSiteValue<'ctx>, symbol: &str, kind: u8, arity: usize) {
        let target = &self.options.target;
        let wide = (target.vector_bytes >= 32).then_some((if target.fma { 'd' } else { 'c' }, 32));
        let mut variants = Vec::new();
        for (isa, bytes) in [('b', 16)].into_iter().chain(wide) {
            let lanes = bytes / u32::from(kind);
            let shape = format!("N{lanes}{}_{symbol}", "v".repeat(arity));
            let name = format!("_ZGV{isa}{shape}");
            if self.module.get_function(&name).is_none() {
                let vector = self.real(kind).vec_type(lanes).into();
                let function = self.declare(&name, self.function_type(Some(vector), vec![vector; arity]));
                for attribute in ["nounwind", "willreturn", "memory"] {
                    function.add_attribute(AttributeLoc::Function, self.attribute(attribute, 0));
                }
                self.kept.borrow_mut().push(function);
            }
            variants.push(format!("_ZGV_LLVM_{shape}({name})"));
        }
        let offer = self.context.create_string_attribute("vector-function-abi-variant", &variants.join(","));
        call.add_attribute(AttributeLoc::Function, offer);
    }
}
