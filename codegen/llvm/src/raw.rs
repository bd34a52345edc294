//! The parts of LLVM that inkwell offers only as `unsafe`, or not at all.

use inkwell::basic_block::BasicBlock;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::debug_info::{DIExpression, DIFile, DILocation, DIScope, DebugInfoBuilder};
use inkwell::llvm_sys::LLVMGEPFlagNUSW;
use inkwell::llvm_sys::core::{
    LLVMBuildFreeze, LLVMBuildGEPWithNoWrapFlags, LLVMConstBitCast, LLVMGlobalAddDebugInfo,
    LLVMValueAsMetadata,
};
use inkwell::llvm_sys::debuginfo::{
    LLVMDIBuilderCreateAutoVariable, LLVMDIBuilderCreateGlobalVariableExpression,
    LLVMDIBuilderCreateParameterVariable, LLVMDIBuilderInsertDeclareRecordAtEnd,
};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::types::{AsTypeRef, BasicTypeEnum, FloatType};
use inkwell::values::{AsValueRef, BasicValueEnum, GlobalValue, IntValue, MetadataValue, PointerValue};

pub type Emitted<T> = Result<T, BuilderError>;

/// The address of element `index`. `real` promises that it exists, so that the sum does not wrap. That is less
/// than `inbounds`, since old code passes `w(0)`, and reaches the heap through a `COMMON` array of one element.
pub fn element<'ctx>(
    builder: &Builder<'ctx>,
    ty: BasicTypeEnum<'ctx>,
    base: PointerValue<'ctx>,
    index: IntValue<'ctx>,
    real: bool,
) -> Emitted<PointerValue<'ctx>> {
    let (mut index, flags) = (index.as_value_ref(), if real { LLVMGEPFlagNUSW } else { 0 });
    let (builder, ty, base) = (builder.as_mut_ptr(), ty.as_type_ref(), base.as_value_ref());
    // SAFETY: all handles are alive. LLVM can crash on indices that do not fit the type's nesting, but one fits any.
    Ok(unsafe {
        PointerValue::new(LLVMBuildGEPWithNoWrapFlags(builder, ty, base, &mut index, 1, c"".as_ptr(), flags))
    })
}

/// The value, or some fixed one where LLVM leaves it undefined.
pub fn freeze<'ctx>(builder: &Builder<'ctx>, value: BasicValueEnum<'ctx>) -> BasicValueEnum<'ctx> {
    // SAFETY: the builder and the value are alive, and the result has the operand's type.
    unsafe { BasicValueEnum::new(LLVMBuildFreeze(builder.as_mut_ptr(), value.as_value_ref(), c"".as_ptr())) }
}

/// The real constant that has an integer constant's bits.
pub fn real_from_bits<'ctx>(bits: IntValue<'ctx>, ty: FloatType<'ctx>) -> BasicValueEnum<'ctx> {
    // SAFETY: both are alive, and the emitter gives a constant of the type's size.
    unsafe { BasicValueEnum::new(LLVMConstBitCast(bits.as_value_ref(), ty.as_type_ref())) }
}

/// The operands of `!nodes` in some LLVM assembly.
pub fn metadata<'ctx>(context: &'ctx Context, text: &str) -> Vec<MetadataValue<'ctx>> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(format!("{text}\0").as_bytes(), "metadata");
    context.create_module_from_ir(buffer).expect("the metadata is well formed").get_global_metadata("nodes")
}

/// A variable to tell the debugger of, with a type from [`metadata`].
pub struct Declared<'ctx, 'a> {
    pub builder: &'a DebugInfoBuilder<'ctx>,
    pub scope: DIScope<'ctx>,
    pub file: DIFile<'ctx>,
    pub line: u32,
    pub name: &'a str,
    pub ty: MetadataValue<'ctx>,
}

impl<'ctx> Declared<'ctx, '_> {
    pub fn in_global(&self, global: GlobalValue<'ctx>, address: DIExpression<'ctx>) {
        let (builder, scope, file) =
            (self.builder.as_mut_ptr(), self.scope.as_mut_ptr(), self.file.as_mut_ptr());
        let (name, len, address) = (self.name.as_ptr().cast(), self.name.len(), address.as_mut_ptr());
        // SAFETY: all handles are alive and of the kinds that LLVM asks for, and it copies the name.
        unsafe {
            let (ty, none) = (LLVMValueAsMetadata(self.ty.as_value_ref()), std::ptr::null_mut());
            let variable = LLVMDIBuilderCreateGlobalVariableExpression(
                builder, scope, name, len, name, 0, file, self.line, ty, 1, address, none, 0,
            );
            LLVMGlobalAddDebugInfo(global.as_value_ref(), variable);
        }
    }

    /// `position` is a parameter's, from 0.
    pub fn in_slot(
        &self,
        slot: PointerValue<'ctx>,
        address: DIExpression<'ctx>,
        position: Option<usize>,
        location: DILocation<'ctx>,
        block: BasicBlock<'ctx>,
    ) {
        let (builder, scope, file) =
            (self.builder.as_mut_ptr(), self.scope.as_mut_ptr(), self.file.as_mut_ptr());
        let (name, len, line) = (self.name.as_ptr().cast(), self.name.len(), self.line);
        // SAFETY: all handles are alive and of the kinds that LLVM asks for, and it copies the name.
        unsafe {
            let ty = LLVMValueAsMetadata(self.ty.as_value_ref());
            let variable = match position {
                Some(at) => LLVMDIBuilderCreateParameterVariable(
                    builder,
                    scope,
                    name,
                    len,
                    at as u32 + 1,
                    file,
                    line,
                    ty,
                    1,
                    0,
                ),
                None => LLVMDIBuilderCreateAutoVariable(builder, scope, name, len, file, line, ty, 1, 0, 0),
            };
            let (address, location) = (address.as_mut_ptr(), location.as_mut_ptr());
            LLVMDIBuilderInsertDeclareRecordAtEnd(
                builder,
                slot.as_value_ref(),
                variable,
                address,
                location,
                block.as_mut_ptr(),
            );
        }
    }
}

/// Sets options that LLVM's own tools take.
pub fn set_options(options: &[&std::ffi::CStr]) {
    let words: Vec<_> = [c"oxyc"].iter().chain(options).map(|word| word.as_ptr()).collect();
    // SAFETY: there are that many words, each ending in a NUL, and LLVM copies what it keeps of them.
    unsafe {
        inkwell::llvm_sys::support::LLVMParseCommandLineOptions(
            words.len() as i32,
            words.as_ptr(),
            c"".as_ptr(),
        )
    }
}
