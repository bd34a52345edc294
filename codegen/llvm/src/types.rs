//! LLVM's types and constants for the IR's. A logical's truth is an `i1`, and its bits are an integer.

use inkwell::AddressSpace;
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FloatType, FunctionType, IntType};
use inkwell::values::{BasicValueEnum, IntValue};
use oxyc_ir::{Const, Float, Type};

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
            _ => self.context.i64_type(),
        }
    }

    pub fn real(&self, bytes: u8) -> FloatType<'ctx> {
        if bytes == 4 { self.context.f32_type() } else { self.context.f64_type() }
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
        if ty == Type::Complex(4) { self.real(4).vec_type(2).into() } else { self.stored(ty) }
    }

    pub fn function_type(
        &self,
        result: Option<BasicTypeEnum<'ctx>>,
        params: impl IntoIterator<Item = BasicTypeEnum<'ctx>>,
    ) -> FunctionType<'ctx> {
        let params: Vec<BasicMetadataTypeEnum> = params.into_iter().map(Into::into).collect();
        match result {
            Some(result) => result.fn_type(&params, false),
            None => self.context.void_type().fn_type(&params, false),
        }
    }

    pub fn constant(&self, ty: Type, value: Const) -> BasicValueEnum<'ctx> {
        let kind = part_bytes(ty);
        let real = |value: Float| {
            raw::real_from_bits(self.int(kind).const_int(value.bits(kind), false), self.real(kind))
        };
        match value {
            Const::Int(value) => self.int(part_bytes(ty)).const_int(value as u64, true).into(),
            Const::Real(value) => real(value),
            Const::Complex(re, im) => self.context.const_struct(&[real(re), real(im)], false).into(),
            Const::Logical(value) => self.context.bool_type().const_int(value.into(), false).into(),
        }
    }
}

/// The size of a value, or of one part of a complex value.
pub fn part_bytes(ty: Type) -> u8 {
    match ty {
        Type::Int(kind) | Type::Real(kind) | Type::Complex(kind) | Type::Logical(kind) => kind,
        Type::Char | Type::Record(_) => 1,
    }
}
