//! LLVM's types and constants for the IR's. A logical's truth is an `i1`, and its bits are an integer.

use std::num::NonZero;

use inkwell::AddressSpace;
use inkwell::attributes::Attribute;
use inkwell::types::{
    AnyType, BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FloatType, FunctionType, IntType,
};
use inkwell::values::{BasicValueEnum, IntValue};
use oxyc_ir::{Const, Type};

use super::module::ModuleEmitter;
use super::raw;

impl<'ctx> ModuleEmitter<'ctx, '_> {
    pub fn pointer(&self) -> BasicTypeEnum<'ctx> {
        self.context.ptr_type(AddressSpace::default()).into()
    }

    pub fn int(&self, bytes: u8) -> IntType<'ctx> {
        match bytes {
            1 => self.context.i8_type(),
            2 => self.context.i16_type(),
            4 => self.context.i32_type(),
            8 => self.context.i64_type(),
            _ => self.context.i128_type(),
        }
    }

    pub fn real(&self, kind: u8) -> FloatType<'ctx> {
        match kind {
            4 => self.context.f32_type(),
            8 => self.context.f64_type(),
            10 => self.context.x86_f80_type(),
            _ => self.context.f128_type(),
        }
    }

    pub fn long(&self, value: i64) -> IntValue<'ctx> {
        self.int(8).const_int(value as u64, true)
    }

    /// The type in memory.
    pub fn stored(&self, ty: Type) -> BasicTypeEnum<'ctx> {
        match ty {
            Type::Int(kind) | Type::Logical(kind) => self.int(kind).into(),
            Type::Real(kind) => self.real(kind).into(),
            Type::Complex(kind) => self.context.struct_type(&[self.real(kind).into(); 2], false).into(),
            Type::Char => self.int(1).into(),
            Type::Record(_) => self.int(1).array_type(ty.bytes() as u32).into(),
        }
    }

    /// The type of an argument or result that goes by value, as the C ABI has it.
    pub fn passed(&self, ty: Type) -> BasicTypeEnum<'ctx> {
        match ty {
            Type::Complex(4) => self.real(4).vec_type(2).into(),
            // There are too few registers to return these, so LLVM passes an address for them, as C does.
            Type::Complex(16) => self.context.struct_type(&[self.int(16).into(); 2], false).into(),
            _ => self.stored(ty),
        }
    }

    /// The attribute of an argument that C copies to the stack where LLVM would take registers, if one of this type
    /// is such. It is then given as an address.
    pub fn stack_copy(&self, passed: BasicTypeEnum<'ctx>) -> Option<Attribute> {
        let by_value = || Attribute::get_named_enum_kind_id("byval");
        (passed == self.passed(Type::Complex(16)))
            .then(|| self.context.create_type_attribute(by_value(), passed.as_any_type_enum()))
    }

    pub fn function_type(
        &self,
        result: Option<BasicTypeEnum<'ctx>>,
        params: impl IntoIterator<Item = BasicTypeEnum<'ctx>>,
    ) -> FunctionType<'ctx> {
        let given = |ty| if self.stack_copy(ty).is_some() { self.pointer() } else { ty };
        let params: Vec<BasicMetadataTypeEnum> = params.into_iter().map(given).map(Into::into).collect();
        match result {
            Some(result) => result.fn_type(&params, false),
            None => self.context.void_type().fn_type(&params, false),
        }
    }

    pub fn constant(&self, ty: Type, value: Const) -> BasicValueEnum<'ctx> {
        let bits = |width: IntType<'ctx>, bits: u128| {
            width.const_int_arbitrary_precision(&[bits as u64, (bits >> 64) as u64])
        };
        let real = |pattern: u128| {
            let width = NonZero::new(8 * u32::from(ty.kind())).expect("a real has bits");
            let width = self.context.custom_width_int_type(width).expect("LLVM has integers of that width");
            raw::real_from_bits(bits(width, pattern), self.real(ty.kind()))
        };
        match value {
            Const::Int(value) => self.int(ty.kind()).const_int(value as u64, true).into(),
            Const::Real(value) => real(value.bits(ty.kind()).into()),
            Const::WideReal(value) => real(value.bits(ty.kind())),
            Const::Complex(..) | Const::WideComplex(..) => {
                let parts = value.parts().expect("it is complex").map(|part| self.constant(ty.part(), part));
                self.context.const_struct(&parts, false).into()
            }
            Const::Logical(value) => self.context.bool_type().const_int(value.into(), false).into(),
        }
    }
}
