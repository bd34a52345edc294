//! Calls. Each has the type that its arguments give it, whatever the callee declares.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Linkage;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicMetadataValueEnum, BasicValue, BasicValueEnum, CallSiteValue, PointerValue};
use oxyc_ir::{Arg, Call, Callee, Effect, Expr, Place, RuntimeFn, Text, Type};
use oxyc_passes::convention;

use super::expr::Value;
use super::function::UnitEmitter;
use super::raw::{self, Emitted};
use oxyc_passes::checks::traps;

/// LLVM's encoding of `memory(argmem: readwrite, inaccessiblemem: readwrite)`.
const TOUCHES_ARGUMENTS: u64 = 0b1111;
/// The same for `memory(read, argmem: readwrite, inaccessiblemem: readwrite, errnomem: readwrite)`.
const WRITES_ONLY_ARGUMENTS: u64 = 0b01_11_11_11;
/// Its number for the calling convention `preserve_allcc`.
const PRESERVE_ALL: u32 = 15;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn call(&mut self, call: &Call, is_rare: bool) -> Emitted<()> {
        let value = match &call.callee {
            Callee::Runtime(function) => self.call_runtime(function, &call.args)?,
            _ => self.call_procedure(call, is_rare)?,
        };
        match call.result.zip(value) {
            Some((result, value)) => self.store(&Place::of(result), value),
            None => Ok(()),
        }
    }

    fn call_procedure(&mut self, call: &Call, is_rare: bool) -> Emitted<Option<BasicValueEnum<'ctx>>> {
        let (values, result) =
            (self.arguments(&call.args)?, call.result.map(|result| self.unit.vars[result].ty));
        let callee = self.procedure(&call.callee)?;
        let site = self.call_address(callee, &values, result)?;
        if is_rare {
            site.add_attribute(AttributeLoc::Function, self.attribute("cold", 0));
        }
        self.result(site, result)
    }

    pub fn call_runtime(
        &mut self,
        function: &RuntimeFn,
        args: &[Arg],
    ) -> Emitted<Option<BasicValueEnum<'ctx>>> {
        let values = self.arguments(args)?;
        let ty = self
            .function_type(function.result.map(|ty| self.passed(ty)), values.iter().map(|v| v.get_type()));
        let callee = self.declare(&format!("oxy_{}", function.name), ty);
        self.switch_traps("oxy_suspend_traps", traps::suspends(function))?;
        let site =
            self.call_address(callee.as_global_value().as_pointer_value(), &values, function.result)?;
        self.switch_traps("oxy_resume_traps", traps::resumes(function))?;
        site.add_attribute(AttributeLoc::Function, self.attribute("nounwind", 0));
        match function.effect {
            Effect::Pure => {
                site.add_attribute(AttributeLoc::Function, self.attribute("memory", TOUCHES_ARGUMENTS))
            }
            Effect::Stop => site.add_attribute(AttributeLoc::Function, self.attribute("cold", 0)),
            Effect::Output | Effect::Outside | Effect::Watch | Effect::Communicate => {}
        }
        self.result(site, function.result)
    }

    /// Calls the runtime through a function that saves all registers, so that the loop round the call need not. Nor
    /// need it load again what the call is not given.
    pub fn call_slow_path(&mut self, function: &RuntimeFn, call: &Call) -> Emitted<()> {
        let values = self.arguments(&call.args)?;
        let ty = self
            .function_type(function.result.map(|ty| self.passed(ty)), values.iter().map(|v| v.get_type()));
        let saving = self.declare(&format!("oxy_{}.saving", function.name), ty);
        if saving.count_basic_blocks() == 0 {
            self.describe_definition(saving);
            // LLVM would change the arguments of an internal one, and with them what its calls may write.
            saving.set_linkage(Linkage::LinkOnceAny);
            saving.as_global_value().set_visibility(inkwell::GlobalVisibility::Hidden);
            saving.set_call_conventions(PRESERVE_ALL);
            for name in ["noinline", "cold"] {
                saving.add_attribute(AttributeLoc::Function, self.attribute(name, 0));
            }
            let (builder, callee) =
                (self.context.create_builder(), self.declare(&format!("oxy_{}", function.name), ty));
            builder.position_at_end(self.context.append_basic_block(saving, ""));
            let args: Vec<BasicMetadataValueEnum> = saving.get_param_iter().map(Into::into).collect();
            let site =
                builder.build_indirect_call(ty, callee.as_global_value().as_pointer_value(), &args, "")?;
            let result = site.try_as_basic_value().basic();
            builder.build_return(result.as_ref().map(|value| value as &dyn BasicValue))?;
        }
        self.switch_traps("oxy_suspend_traps", traps::suspends(function))?;
        let site =
            self.call_address(saving.as_global_value().as_pointer_value(), &values, function.result)?;
        self.switch_traps("oxy_resume_traps", traps::resumes(function))?;
        site.set_call_convention(PRESERVE_ALL);
        site.add_attribute(AttributeLoc::Function, self.attribute("nounwind", 0));
        site.add_attribute(AttributeLoc::Function, self.attribute("memory", WRITES_ONLY_ARGUMENTS));
        match call.result.zip(self.result(site, function.result)?) {
            Some((result, value)) => self.store(&Place::of(result), value),
            None => Ok(()),
        }
    }

    pub fn call_address(
        &self,
        callee: PointerValue<'ctx>,
        values: &[BasicValueEnum<'ctx>],
        result: Option<Type>,
    ) -> Emitted<CallSiteValue<'ctx>> {
        let ty =
            self.function_type(result.map(|ty| self.passed(ty)), values.iter().map(|value| value.get_type()));
        let argument = |&value: &BasicValueEnum<'ctx>| {
            if self.stack_copy(value.get_type()).is_none() {
                return Ok(value.into());
            }
            let slot = self.slot(value.get_type(), "")?;
            self.builder.build_store(slot, value).map(|_| slot.into())
        };
        let args: Vec<BasicMetadataValueEnum> = values.iter().map(argument).collect::<Emitted<_>>()?;
        let site = self.builder.build_indirect_call(ty, callee, &args, "")?;
        for (value, position) in values.iter().zip(0..) {
            if let Some(copy) = self.stack_copy(value.get_type()) {
                site.add_attribute(AttributeLoc::Param(position), copy);
            }
            if value.is_int_value() && value.into_int_value().get_type().get_bit_width() < 32 {
                site.add_attribute(AttributeLoc::Param(position), self.attribute("signext", 0));
            }
        }
        Ok(site)
    }

    fn result(&self, site: CallSiteValue<'ctx>, ty: Option<Type>) -> Emitted<Option<BasicValueEnum<'ctx>>> {
        ty.map(|ty| self.received(ty, site.try_as_basic_value().unwrap_basic())).transpose()
    }

    fn procedure(&mut self, callee: &Callee) -> Emitted<PointerValue<'ctx>> {
        let unknown = self.function_type(None, []);
        let function = match callee {
            Callee::Dummy(var) if self.unit.is_address(*var) => {
                let address = self.index(&self.unit.load(*var))?;
                return self.builder.build_int_to_ptr(address, self.pointer().into_pointer_type(), "");
            }
            Callee::Dummy(var) => return self.base(*var),
            Callee::Unit(id) => self.emitter.unit(*id),
            Callee::External(name) => self.declare(&self.emitter.program.symbol(name), unknown),
            Callee::Runtime(function) => self.declare(&format!("oxy_{}", function.name), unknown),
        };
        Ok(function.as_global_value().as_pointer_value())
    }

    /// Only the runtime is still given strings and lists. The length of each follows it at once.
    fn arguments(&mut self, args: &[Arg]) -> Emitted<Vec<BasicValueEnum<'ctx>>> {
        let mut values = Vec::new();
        for arg in args {
            values.push(self.argument(arg)?);
            if let Arg::Words(words) = arg {
                values.push(self.long(words.len() as i64).into());
            } else if let Some(length) = convention::length(self.unit, arg) {
                values.push(self.index(&length)?.into());
            }
        }
        Ok(values)
    }

    fn argument(&mut self, arg: &Arg) -> Value<'ctx> {
        let address = match arg {
            Arg::Value(expr) => return self.bits(expr).and_then(|value| self.to_pass(expr.ty, value)),
            Arg::Ref(place) | Arg::Text(Text::Place(place)) => self.address(place, false)?,
            Arg::Temp(value) => self.temporary(value)?,
            Arg::Bytes(bytes) | Arg::Text(Text::Literal(bytes)) => self.literal(bytes),
            Arg::Text(Text::Substring(place, first, _)) => {
                let (whole, first) = (self.address(place, false)?, self.index(first)?);
                let skipped = self.builder.build_int_sub(first, self.long(1), "")?;
                raw::element(&self.builder, self.int(1).into(), whole, skipped, false)?
            }
            Arg::Words(words)
                if let Some(constants) = words.iter().map(Expr::as_int).collect::<Option<Vec<_>>>() =>
            {
                self.constant_words(&constants)
            }
            Arg::Words(words) => {
                let list = self.slot(self.int(8).array_type(words.len() as u32).into(), "words")?;
                for (word, index) in words.iter().zip(0..) {
                    let value = self.value(word)?;
                    let address =
                        raw::element(&self.builder, self.int(8).into(), list, self.long(index), true)?;
                    self.builder.build_store(address, value)?;
                }
                list
            }
            Arg::Procedure(callee, _) => self.procedure(callee)?,
        };
        Ok(address.into())
    }

    fn temporary(&mut self, expr: &Expr) -> Emitted<PointerValue<'ctx>> {
        let (slot, value) = (self.slot(self.stored(expr.ty), "")?, self.bits(expr)?);
        self.store_at(slot, expr.ty, value)?;
        Ok(slot)
    }

    /// A value in the form that is passed or returned.
    pub fn to_pass(&self, ty: Type, value: BasicValueEnum<'ctx>) -> Value<'ctx> {
        match ty {
            Type::Logical(kind) => Ok(self
                .builder
                .build_int_z_extend_or_bit_cast(value.into_int_value(), self.int(kind), "")?
                .into()),
            Type::Complex(4) => self.pair(value).map(Into::into),
            Type::Complex(16) => self.recast_parts(value, self.passed(ty)),
            _ => Ok(value),
        }
    }

    /// The inverse of [`to_pass`](Self::to_pass), but that a logical keeps its bits.
    pub fn received(&self, ty: Type, value: BasicValueEnum<'ctx>) -> Value<'ctx> {
        match ty {
            Type::Complex(4) => {
                let part = |index| {
                    self.builder.build_extract_element(value.into_vector_value(), self.long(index), "")
                };
                self.complex(part(0)?.into_float_value(), part(1)?.into_float_value())
            }
            Type::Complex(16) => self.recast_parts(value, self.stored(ty)),
            _ => Ok(value),
        }
    }

    /// A pair with the bits of another.
    fn recast_parts(&self, pair: BasicValueEnum<'ctx>, ty: BasicTypeEnum<'ctx>) -> Value<'ctx> {
        let mut result = ty.into_struct_type().get_poison();
        for (field, index) in ty.into_struct_type().get_field_types_iter().zip(0..) {
            let part = self.builder.build_extract_value(pair.into_struct_value(), index, "")?;
            let part = self.builder.build_bit_cast(part, field, "")?;
            result = self.builder.build_insert_value(result, part, index, "")?.into_struct_value();
        }
        Ok(result.into())
    }
}
