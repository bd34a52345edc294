//! Storage that comes from the runtime: automatic arrays, large locals, and mapped static areas.

use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, IntValue, PointerValue};
use oxyc_ir::{AreaId, BinaryOp, Field, Side, VarId};

use super::function::UnitEmitter;
use super::raw::Emitted;

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// Zeroed storage for a variable that has its shape.
    pub fn allocate(&mut self, id: VarId) -> Emitted<PointerValue<'ctx>> {
        let (var, bytes) = (&self.unit.vars[id], self.bytes(id)?.into());
        if var.temporary {
            return self.new_storage("oxy_allocate", &[bytes], None);
        }
        let what = format!("{}: `{}`", self.sources.location(var.span), var.name);
        self.new_storage("oxy_allocate_variable", &[bytes], Some(&what))
    }

    /// The greatest integer stands for any size that overflows.
    fn bytes(&mut self, var: VarId) -> Emitted<IntValue<'ctx>> {
        let mut bytes = self.field(var, Field::ElementBytes)?;
        for dim in 0..self.unit.vars[var].dims.len() {
            let [upper, lower] =
                [Side::Upper, Side::Lower].map(|side| self.field(var, Field::Bound(dim, side)));
            let distance = self.llvm_intrinsic("llvm.ssub.sat", &[upper?.into(), lower?.into()])?;
            let count = self.llvm_intrinsic("llvm.sadd.sat", &[distance, self.long(1).into()])?;
            let count = self.llvm_intrinsic("llvm.smax", &[count, self.long(0).into()])?;
            let [product, overflows] = self.with_overflow(BinaryOp::Mul, [bytes.into(), count])?;
            bytes = self.builder.build_select(overflows, self.long(i64::MAX), product, "")?.into_int_value();
        }
        Ok(bytes)
    }

    /// The start of an area that is [mapped](oxyc_passes::large_statics).
    pub fn mapped_area(&self, area: AreaId) -> Emitted<PointerValue<'ctx>> {
        let (builder, slot) = (&self.builder, self.area(area).as_pointer_value());
        let start = || builder.build_load(self.pointer(), slot, "").map(|start| start.into_pointer_value());
        let [map, mapped] = ["map", "mapped"].map(|name| self.new_block(name));
        builder.build_conditional_branch(builder.build_is_null(start()?, "")?, map, mapped)?;
        builder.position_at_end(map);
        let sizes = [self.mapped.areas[&area], self.mapped.total].map(|bytes| self.long(bytes as i64).into());
        builder
            .build_store(slot, self.new_storage("oxy_map_static", &sizes, Some(&self.mapped.complaint))?)?;
        self.jump(mapped, mapped)?;
        start()
    }

    fn new_storage(
        &self,
        symbol: &str,
        sizes: &[BasicValueEnum<'ctx>],
        text: Option<&str>,
    ) -> Emitted<PointerValue<'ctx>> {
        let text =
            text.map(|text| [self.literal(text.as_bytes()).into(), self.long(text.len() as i64).into()]);
        let args: Vec<BasicValueEnum> = sizes.iter().copied().chain(text.into_iter().flatten()).collect();
        let function = self
            .declare(symbol, self.function_type(Some(self.pointer()), args.iter().map(|arg| arg.get_type())));
        function.add_attribute(AttributeLoc::Return, self.attribute("noalias", 0));
        let args: Vec<BasicMetadataValueEnum> = args.into_iter().map(Into::into).collect();
        Ok(self
            .builder
            .build_call(function, &args, "")?
            .try_as_basic_value()
            .unwrap_basic()
            .into_pointer_value())
    }

    pub fn release(&self, address: PointerValue<'ctx>) -> Emitted<()> {
        let function = self.declare("free", self.function_type(None, [self.pointer()]));
        self.builder.build_call(function, &[address.into()], "").map(drop)
    }
}
