//! Storage that comes from the runtime: automatic arrays, large locals, and mapped static areas.

use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, IntValue, PointerValue};
use oxyc_ir::{AreaId, BinaryOp, Field, Side, VarId};

use super::function::{Home, UnitEmitter};
use super::raw::Emitted;

const SPARE_BYTES: u32 = 512;

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// Storage for a variable that has its shape. It is zeroed, unless the variable is scratch space.
    pub fn allocate(&mut self, id: VarId) -> Emitted<PointerValue<'ctx>> {
        let bytes = self.bytes(id)?;
        self.on_heap(id, bytes)
    }

    /// Whether the compiler's own code assigns each element before it is read.
    fn is_scratch(&self, id: VarId) -> bool {
        let var = &self.unit.vars[id];
        var.temporary && !var.ty.is_record() && !self.program.has_directives
    }

    /// Room on the stack for an automatic variable that turns out small.
    pub fn reserve_spare(&mut self, id: VarId) -> Emitted<()> {
        if self.unit.flags.level >= 2 && !self.program.has_directives && !self.calls.reentrant[self.id] {
            let spare = self.slot(self.int(1).array_type(SPARE_BYTES).into(), "spare")?;
            spare
                .as_instruction()
                .expect("a slot is an instruction")
                .set_alignment(32)
                .expect("a slot has an alignment");
            let Home::Behind(slot) = self.homes[&id] else { unreachable!("an automatic variable moves") };
            self.builder.build_store(slot, spare)?;
            self.spares.insert(id, spare);
        }
        Ok(())
    }

    /// Gives an automatic variable new storage.
    pub fn reallocate(&mut self, id: VarId) -> Emitted<()> {
        self.release(id)?;
        let bytes = self.bytes(id)?;
        let Some(&spare) = self.spares.get(&id) else { return self.set_base(id, self.on_heap(id, bytes)?) };
        let [small, large, done] = ["small", "large", "allocated"].map(|name| self.new_block(name));
        let fits =
            self.builder.build_int_compare(IntPredicate::ULE, bytes, self.long(SPARE_BYTES.into()), "")?;
        self.builder.build_conditional_branch(fits, small, large)?;
        self.builder.position_at_end(small);
        if !self.is_scratch(id) {
            self.builder.build_memset(spare, 32, self.int(1).const_zero(), bytes)?;
        }
        self.set_base(id, spare)?;
        self.jump(done, large)?;
        self.set_base(id, self.on_heap(id, bytes)?)?;
        self.jump(done, done)
    }

    fn on_heap(&self, id: VarId, bytes: IntValue<'ctx>) -> Emitted<PointerValue<'ctx>> {
        let (var, bytes) = (&self.unit.vars[id], bytes.into());
        if self.is_scratch(id) {
            return self.new_storage("oxy_allocate", &[bytes], None);
        }
        let what = match var.temporary {
            true => "a temporary value".to_owned(),
            false => format!("{}: `{}`", self.sources.location(var.span), var.name),
        };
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

    /// Frees what a variable has on the heap.
    pub fn release(&self, id: VarId) -> Emitted<()> {
        let (function, address) =
            (self.declare("free", self.function_type(None, [self.pointer()])), self.base(id)?);
        let free = || self.builder.build_call(function, &[address.into()], "").map(drop);
        let Some(&spare) = self.spares.get(&id) else { return free() };
        let [large, done] = ["large", "freed"].map(|name| self.new_block(name));
        let is_spare = self.builder.build_int_compare(IntPredicate::EQ, address, spare, "")?;
        self.builder.build_conditional_branch(is_spare, done, large)?;
        self.builder.position_at_end(large);
        free()?;
        self.jump(done, done)
    }
}
