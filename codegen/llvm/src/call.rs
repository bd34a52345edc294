//! Calls. Each has the type that its arguments give it, whatever the callee declares.

use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, CallSiteValue, IntValue, PointerValue};
use oxyc_ir::{Arg, Call, Callee, Effect, Expr, Intent, Param, Place, RuntimeFn, Storage, Text, Type};

use super::expr::Value;
use super::unit::UnitEmitter;
use super::{Emitted, raw};
use oxyc_passes::checks::traps;

/// LLVM's encoding of `memory(argmem: readwrite, inaccessiblemem: readwrite)`.
const TOUCHES_ARGUMENTS: u64 = 0b1111;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn call(&mut self, call: &Call) -> Emitted<()> {
        let value = match &call.callee {
            Callee::Runtime(function) => self.call_runtime(function, &call.args)?,
            _ => self.call_procedure(call)?,
        };
        match call.result.zip(value) {
            Some((result, value)) => self.store(&Place::of(result), value),
            None => Ok(()),
        }
    }

    fn call_procedure(&mut self, call: &Call) -> Emitted<Option<BasicValueEnum<'ctx>>> {
        let (mut values, mut lengths) = (Vec::new(), Vec::new());
        let mut result = call.result.map(|result| self.unit.vars[result].ty);
        if let (Some(Type::Char), Some(buffer)) = (result, call.result) {
            values.extend::<[BasicValueEnum; 2]>([self.base(buffer)?.into(), self.len(buffer)?.into()]);
            result = None;
        }
        for arg in &call.args {
            let (value, length) = self.argument(arg)?;
            values.push(value);
            lengths.extend(length.map(BasicValueEnum::from));
        }
        values.append(&mut lengths);
        // A function may be called as a subroutine, and LLVM inlines only calls of the callee's own type.
        if let (Callee::Unit(callee), None) = (&call.callee, call.result) {
            let callee = &self.program.units[*callee];
            result = callee.result.map(|result| callee.vars[result].ty).filter(|&ty| ty != Type::Char);
        }
        let site = self.call_address(self.procedure(&call.callee)?, &values, result)?;
        self.result(site, result)
    }

    pub fn call_runtime(
        &mut self,
        function: &RuntimeFn,
        args: &[Arg],
    ) -> Emitted<Option<BasicValueEnum<'ctx>>> {
        let mut values = Vec::new();
        for (arg, param) in args.iter().zip(function.params) {
            let (value, length) = match (arg, param) {
                // A copy keeps the variable's own address from escaping, so that it can live in a register.
                (Arg::Ref(place), Param::Address(Intent::In))
                    if !matches!(function.effect, Effect::Communicate | Effect::Watch)
                        && self.is_local_scalar(place) =>
                {
                    (self.temporary(&self.unit.load(place.var))?.into(), None)
                }
                _ => self.argument(arg)?,
            };
            values.push(value);
            values.extend(length.map(BasicValueEnum::from));
        }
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

    fn is_local_scalar(&self, place: &Place) -> bool {
        let var = &self.unit.vars[place.var];
        matches!(var.storage, Storage::Local | Storage::Value) && !var.is_array() && var.ty != Type::Char
    }

    fn call_address(
        &self,
        callee: PointerValue<'ctx>,
        values: &[BasicValueEnum<'ctx>],
        result: Option<Type>,
    ) -> Emitted<CallSiteValue<'ctx>> {
        let ty =
            self.function_type(result.map(|ty| self.passed(ty)), values.iter().map(|value| value.get_type()));
        let args: Vec<BasicMetadataValueEnum> = values.iter().map(|&value| value.into()).collect();
        let site = self.builder.build_indirect_call(ty, callee, &args, "")?;
        for (value, position) in values.iter().zip(0..) {
            if value.is_int_value() && value.into_int_value().get_type().get_bit_width() < 32 {
                site.add_attribute(AttributeLoc::Param(position), self.attribute("signext", 0));
            }
        }
        Ok(site)
    }

    fn result(&self, site: CallSiteValue<'ctx>, ty: Option<Type>) -> Emitted<Option<BasicValueEnum<'ctx>>> {
        ty.map(|ty| self.received(ty, site.try_as_basic_value().unwrap_basic())).transpose()
    }

    fn procedure(&self, callee: &Callee) -> Emitted<PointerValue<'ctx>> {
        let unknown = self.function_type(None, []);
        let function = match callee {
            Callee::Dummy(var) => return self.base(*var),
            Callee::Unit(id) => self.emitter.unit(*id),
            Callee::External(name) => self.declare(&self.emitter.program.symbol(name), unknown),
            Callee::Runtime(function) => self.declare(&format!("oxy_{}", function.name), unknown),
        };
        Ok(function.as_global_value().as_pointer_value())
    }

    /// What is passed, and the length or count that goes with it.
    fn argument(&mut self, arg: &Arg) -> Emitted<(BasicValueEnum<'ctx>, Option<IntValue<'ctx>>)> {
        Ok(match arg {
            Arg::Ref(place) => (self.address(place, false)?.into(), None),
            Arg::Temp(value) => (self.temporary(value)?.into(), None),
            Arg::Value(expr) => {
                let value = self.bits(expr)?;
                (self.to_pass(expr.ty, value)?, None)
            }
            Arg::Text(Text::Literal(bytes)) => {
                (self.literal(bytes).into(), Some(self.long(bytes.len() as i64)))
            }
            Arg::Text(Text::Place(place)) => (self.address(place, false)?.into(), Some(self.len(place.var)?)),
            Arg::Text(Text::Substring(place, first, last)) => {
                let (whole, first, last) =
                    (self.address(place, false)?, self.index(first)?, self.index(last)?);
                let skipped = self.builder.build_int_sub(first, self.long(1), "")?;
                let start = raw::element(&self.builder, self.int(1).into(), whole, skipped, false)?;
                (start.into(), Some(self.count(first, last)?))
            }
            Arg::Bytes(bytes) => (self.literal(bytes).into(), None),
            Arg::Words(words) => {
                let list = self.slot(self.int(8).array_type(words.len() as u32).into(), "words")?;
                for (word, index) in words.iter().zip(0..) {
                    let value = self.value(word)?;
                    let address =
                        raw::element(&self.builder, self.int(8).into(), list, self.long(index), true)?;
                    self.builder.build_store(address, value)?;
                }
                (list.into(), Some(self.long(words.len() as i64)))
            }
            Arg::Procedure(callee, length) => (
                self.procedure(callee)?.into(),
                length.as_ref().map(|length| self.index(length)).transpose()?,
            ),
        })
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
            Type::Complex(4) => {
                let (re, im) = self.parts(value)?;
                let half = self.builder.build_insert_element(
                    self.real(4).vec_type(2).get_poison(),
                    re,
                    self.long(0),
                    "",
                )?;
                Ok(self.builder.build_insert_element(half, im, self.long(1), "")?.into())
            }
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
            _ => Ok(value),
        }
    }
}
