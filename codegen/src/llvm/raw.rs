//! The parts of LLVM that inkwell offers only as `unsafe`.

use inkwell::builder::Builder;
use inkwell::llvm_sys::core::LLVMBuildFreeze;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AsValueRef, IntValue, PointerValue};

use super::Emitted;

/// The address of element `index`. `inside` promises that it lies in the object that `base` points into.
pub fn element<'ctx>(
    builder: &Builder<'ctx>,
    ty: BasicTypeEnum<'ctx>,
    base: PointerValue<'ctx>,
    index: IntValue<'ctx>,
    inside: bool,
) -> Emitted<PointerValue<'ctx>> {
    // SAFETY: LLVM can crash on indices that do not fit the type's nesting. One index fits any type.
    unsafe {
        if inside {
            builder.build_in_bounds_gep(ty, base, &[index], "")
        } else {
            builder.build_gep(ty, base, &[index], "")
        }
    }
}

/// The value, or some fixed one where LLVM leaves it undefined.
pub fn freeze<'ctx>(builder: &Builder<'ctx>, value: IntValue<'ctx>) -> IntValue<'ctx> {
    // SAFETY: the builder and the value are alive, and the result has the operand's type.
    unsafe { IntValue::new(LLVMBuildFreeze(builder.as_mut_ptr(), value.as_value_ref(), c"".as_ptr())) }
}
