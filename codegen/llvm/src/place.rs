//! Addresses, loads and stores.

use inkwell::values::{BasicValue, BasicValueEnum, InstructionValue, IntValue, PointerValue};
use oxyc_ir::{
    BinaryOp, Expr, ExprKind, Field, Intrinsic, Place, Storage, Type, UnaryOp, VarId, Within, build,
};
use oxyc_passes::integers::widened;

use super::function::{Home, UnitEmitter};
use super::raw::{self, Emitted};

impl<'ctx> UnitEmitter<'ctx, '_> {
    /// A field of a variable's descriptor.
    pub fn field(&mut self, var: VarId, field: Field) -> Emitted<IntValue<'ctx>> {
        match (
            self.tables.fields.get(&(self.id, var, field)),
            self.unit.descriptor(var).field(field).as_int(),
        ) {
            _ if field == Field::Base => self.builder.build_ptr_to_int(self.base(var)?, self.int(8), ""),
            _ if field == Field::Present => self.builder.build_int_z_extend(
                self.builder.build_is_not_null(self.base(var)?, "")?,
                self.int(8),
                "",
            ),
            (Some(&holder), _) => Ok(self.load(&Place::of(holder))?.into_int_value()),
            (None, constant) => Ok(self.long(constant.expect("a field that no variable holds is constant"))),
        }
    }

    pub fn base(&self, var: VarId) -> Emitted<PointerValue<'ctx>> {
        match self.homes[&var] {
            Home::At(address) => Ok(address),
            Home::Behind(slot) => Ok(self.builder.build_load(self.pointer(), slot, "")?.into_pointer_value()),
        }
    }

    pub fn set_base(&self, var: VarId, address: PointerValue<'ctx>) -> Emitted<()> {
        let Home::Behind(slot) = self.homes[&var] else { unreachable!("only views and automatics move") };
        self.builder.build_store(slot, address)?;
        self.describe_base(var)
    }

    /// An integer in 64 bits, for uses that are taken not to overflow.
    pub fn index(&mut self, expr: &Expr) -> Emitted<IntValue<'ctx>> {
        self.without_overflow(&widened(expr))
    }

    fn without_overflow(&mut self, expr: &Expr) -> Emitted<IntValue<'ctx>> {
        match &expr.kind {
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right) => {
                let (left, right) = (self.without_overflow(left)?, self.without_overflow(right)?);
                match op {
                    BinaryOp::Add => self.builder.build_int_nsw_add(left, right, ""),
                    BinaryOp::Sub => self.builder.build_int_nsw_sub(left, right, ""),
                    _ => self.builder.build_int_nsw_mul(left, right, ""),
                }
            }
            ExprKind::Intrinsic(function @ (Intrinsic::Min | Intrinsic::Max), operands) => {
                let operands = [
                    self.without_overflow(&operands[0])?.into(),
                    self.without_overflow(&operands[1])?.into(),
                ];
                Ok(self.integer_intrinsic(*function, &operands)?.into_int_value())
            }
            ExprKind::Unary(UnaryOp::Neg, operand) => {
                let operand = self.without_overflow(operand)?;
                self.builder.build_int_nsw_neg(operand, "")
            }
            ExprKind::Convert(inner) if inner.ty.is_int() => self.extended(inner),
            _ => self.extended(expr),
        }
    }

    /// An integer's exact value in 64 bits.
    pub fn extended(&mut self, expr: &Expr) -> Emitted<IntValue<'ctx>> {
        if let Some(counter) = expr.as_var().and_then(|var| self.counter(var)) {
            return Ok(counter);
        }
        let value = self.value(expr)?.into_int_value();
        self.builder.build_int_s_extend_or_bit_cast(value, self.int(8), "")
    }

    fn counter(&self, var: VarId) -> Option<IntValue<'ctx>> {
        self.counters.iter().rfind(|(counted, _)| *counted == var).map(|&(_, counter)| counter)
    }

    /// `touched` says that it is read or written here. One that is only passed on may be out of bounds.
    pub fn address(&mut self, place: &Place, touched: bool) -> Emitted<PointerValue<'ctx>> {
        let mut address = self.element_address(place, touched)?;
        for (component, subscripts) in self.program.records.selected(self.unit.vars[place.var].ty, place) {
            let offset = self.index(&component.offset_of(subscripts))?;
            address = raw::element(&self.builder, self.int(1).into(), address, offset, touched)?;
        }
        Ok(address)
    }

    /// That of the variable's own scalar or element.
    fn element_address(&mut self, place: &Place, touched: bool) -> Emitted<PointerValue<'ctx>> {
        if self.unit.vars[place.var].is_indirect() {
            let address = self.index(&place.subscripts()[0])?;
            return self.builder.build_int_to_ptr(address, self.pointer().into_pointer_type(), "");
        }
        let base = self.base(place.var)?;
        if place.is_whole() {
            return Ok(base);
        }
        let (ty, descriptor) = (self.unit.vars[place.var].ty, self.unit.descriptor(place.var));
        let offset = descriptor.offset(place.subscripts());
        let offset = self.index(&if ty == Type::Char {
            build::mul(offset, descriptor.element_bytes())
        } else {
            offset
        })?;
        raw::element(&self.builder, self.stored(ty), base, offset, touched)
    }

    pub fn load(&mut self, place: &Place) -> Emitted<BasicValueEnum<'ctx>> {
        let ty = self.program.type_of(self.unit, place);
        if let Some(counter) = self.counter(place.var) {
            return Ok(self.builder.build_int_truncate_or_bit_cast(counter, self.int(ty.kind()), "")?.into());
        }
        let address = self.address(place, true)?;
        let load = |ty, address| -> Emitted<BasicValueEnum<'ctx>> {
            let value = self.builder.build_load(self.stored(ty), address, "")?;
            self.describe_access(value.as_instruction_value().expect("a load is an instruction"), place);
            // Only these start undefined and may be read so, which LLVM would take for licence to do anything.
            let var = &self.unit.vars[place.var];
            let may_be_unset =
                var.storage == Storage::Local && (var.is_array() && !var.temporary || var.ty.is_record());
            Ok(if may_be_unset { raw::freeze(&self.builder, value) } else { value })
        };
        match ty {
            Type::Complex(kind) => {
                let (re, im) =
                    (load(Type::Real(kind), address)?, load(Type::Real(kind), self.second(kind, address)?)?);
                self.complex(re.into_float_value(), im.into_float_value())
            }
            _ => self.received(ty, load(ty, address)?),
        }
    }

    pub fn store(&mut self, place: &Place, value: BasicValueEnum<'ctx>) -> Emitted<()> {
        let address = self.address(place, true)?;
        for store in self.store_at(address, self.program.type_of(self.unit, place), value)? {
            self.describe_access(store, place);
        }
        Ok(())
    }

    pub fn store_at(
        &self,
        address: PointerValue<'ctx>,
        ty: Type,
        value: BasicValueEnum<'ctx>,
    ) -> Emitted<Vec<InstructionValue<'ctx>>> {
        if let Type::Complex(kind) = ty {
            let (re, im) = self.parts(value)?;
            let second = self.store_at(self.second(kind, address)?, ty.part(), im.into())?;
            return Ok([self.store_at(address, ty.part(), re.into())?, second].concat());
        }
        let mut stores = vec![self.builder.build_store(address, self.to_pass(ty, value)?)?];
        if ty == Type::Real(10) {
            // With zeros for padding, equal values have equal bytes on all PEs.
            for (offset, bytes) in [(10, 2), (12, 4)] {
                let padding =
                    raw::element(&self.builder, self.int(1).into(), address, self.long(offset), true)?;
                stores.push(self.builder.build_store(padding, self.int(bytes).const_zero())?);
            }
        }
        Ok(stores)
    }

    /// The address of a complex value's imaginary part.
    fn second(&self, kind: u8, address: PointerValue<'ctx>) -> Emitted<PointerValue<'ctx>> {
        raw::element(&self.builder, self.real(kind).into(), address, self.long(1), true)
    }

    pub fn describe_access(&self, access: InstructionValue<'ctx>, place: &Place) {
        let var = &self.unit.vars[place.var];
        // A work array may be carved into pieces of any type at any offset, and so may a block.
        let is_aligned = match var.storage {
            Storage::Dummy | Storage::View | Storage::Indirect(_) => false,
            Storage::Area(_, offset) => offset.is_multiple_of(self.program.records.alignment(var.ty)),
            _ => true,
        };
        if !is_aligned {
            access.set_alignment(1).expect("a load or a store has an alignment");
        }
        if let Some(tags) = self.tags[place.var] {
            let tag = tags[usize::from(self.unit.within(place) == Within::Bounds)];
            access.set_metadata(tag, self.context.get_kind_id("tbaa")).expect("a tag is a node");
        }
        if let Some(group) = self.access_group.filter(|_| !place.is_whole()) {
            access
                .set_metadata(group, self.context.get_kind_id("llvm.access.group"))
                .expect("a group is a node");
        }
    }
}
