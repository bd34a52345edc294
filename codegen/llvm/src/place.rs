//! Addresses: the shapes of arrays, subscripts, loads and stores.

use inkwell::IntPredicate;
use inkwell::values::{BasicValue, BasicValueEnum, InstructionValue, IntValue, PointerValue};
use oxyc_ir::{BinaryOp, Expr, ExprKind, Intrinsic, Place, Side, Storage, Type, UnaryOp, Var, VarId, Within};

use super::types::part_bytes;
use super::unit::UnitEmitter;
use super::{Emitted, raw};
use oxyc_passes::integers::must_wrap;

#[derive(Clone, Copy)]
pub enum Home<'ctx> {
    At(PointerValue<'ctx>),
    /// The address is in this slot.
    Behind(PointerValue<'ctx>),
}

/// A bound or a length.
#[derive(Clone, Copy)]
pub enum Size<'ctx> {
    Fixed(i64),
    /// It is in this slot, from when the variable gets its shape.
    Held(PointerValue<'ctx>),
}

#[derive(Clone)]
pub struct Shape<'ctx> {
    pub len: Size<'ctx>,
    /// Lower and upper.
    pub bounds: Vec<[Size<'ctx>; 2]>,
    /// The number of elements in the first dimension, in the first two, and so on.
    pub products: Vec<Size<'ctx>>,
}

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn new_shape(&self, var: &Var) -> Emitted<Shape<'ctx>> {
        let size = |fixed: Option<i64>| match fixed {
            Some(value) => Ok(Size::Fixed(value)),
            None => self.slot(self.int(8).into(), "").map(Size::Held),
        };
        let len = size(var.element_bytes().map(|bytes| bytes as i64))?;
        let mut shape = Shape { len, bounds: Vec::new(), products: Vec::new() };
        let mut product = Some(1);
        for dim in &var.dims {
            let upper = dim.upper.as_ref().map_or(Some(i32::MAX.into()), Expr::as_int);
            shape.bounds.push([size(dim.lower.as_int())?, size(upper)?]);
            product = product.zip(dim.extent()).map(|(before, extent)| extent.wrapping_mul(before));
            shape.products.push(size(product.map(|product| product as i64))?);
        }
        Ok(shape)
    }

    pub fn set_passed_length(&self, var: VarId, length: IntValue<'ctx>) -> Emitted<()> {
        self.hold(self.shapes[&var].len, length)
    }

    pub fn evaluate_shape(&mut self, id: VarId) -> Emitted<()> {
        let (var, shape) = (&self.unit.vars[id], self.shapes[&id].clone());
        if let Some(len) = &var.len {
            let len = self.index(len)?;
            self.hold(shape.len, self.not_negative(len)?)?;
        }
        let mut product = self.long(1);
        for ((dim, [lower, upper]), held) in var.dims.iter().zip(shape.bounds).zip(shape.products) {
            let first = self.index(&dim.lower)?;
            self.hold(lower, first)?;
            let Some(last) = &dim.upper else { break };
            let last = self.index(last)?;
            self.hold(upper, last)?;
            product = self.builder.build_int_mul(product, self.count(first, last)?, "")?;
            self.hold(held, product)?;
        }
        Ok(())
    }

    /// How many integers there are from `first` to `last`.
    pub fn count(&self, first: IntValue<'ctx>, last: IntValue<'ctx>) -> Emitted<IntValue<'ctx>> {
        let distance = self.builder.build_int_nsw_sub(last, first, "")?;
        self.not_negative(self.builder.build_int_nsw_add(distance, self.long(1), "")?)
    }

    fn not_negative(&self, value: IntValue<'ctx>) -> Emitted<IntValue<'ctx>> {
        let positive = self.builder.build_int_compare(IntPredicate::SGT, value, self.long(0), "")?;
        Ok(self.builder.build_select(positive, value, self.long(0), "")?.into_int_value())
    }

    fn hold(&self, size: Size<'ctx>, value: IntValue<'ctx>) -> Emitted<()> {
        match size {
            Size::Fixed(_) => Ok(()),
            Size::Held(slot) => self.builder.build_store(slot, value).map(drop),
        }
    }

    fn size(&self, size: Size<'ctx>) -> Emitted<IntValue<'ctx>> {
        match size {
            Size::Fixed(value) => Ok(self.long(value)),
            Size::Held(slot) => Ok(self.builder.build_load(self.int(8), slot, "")?.into_int_value()),
        }
    }

    pub fn bound(&self, var: VarId, dim: usize, side: Side) -> Emitted<IntValue<'ctx>> {
        self.size(self.shapes[&var].bounds[dim][side as usize])
    }

    /// The size of one element in bytes.
    pub fn len(&self, var: VarId) -> Emitted<IntValue<'ctx>> {
        self.size(self.shapes[&var].len)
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
        self.update_descriptor(var)
    }

    /// An integer in 64 bits, for uses that are taken not to overflow.
    pub fn index(&mut self, expr: &Expr) -> Emitted<IntValue<'ctx>> {
        match &expr.kind {
            _ if must_wrap(expr) => self.widened(expr),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right) => {
                let (left, right) = (self.index(left)?, self.index(right)?);
                match op {
                    BinaryOp::Add => self.builder.build_int_nsw_add(left, right, ""),
                    BinaryOp::Sub => self.builder.build_int_nsw_sub(left, right, ""),
                    _ => self.builder.build_int_nsw_mul(left, right, ""),
                }
            }
            ExprKind::Intrinsic(function @ (Intrinsic::Min | Intrinsic::Max), operands) => {
                let operands = [self.index(&operands[0])?.into(), self.index(&operands[1])?.into()];
                Ok(self.integer_intrinsic(*function, &operands)?.into_int_value())
            }
            ExprKind::Unary(UnaryOp::Neg, operand) => {
                let operand = self.index(operand)?;
                self.builder.build_int_nsw_neg(operand, "")
            }
            ExprKind::Convert(inner) if inner.ty.is_int() && inner.ty.bytes() <= expr.ty.bytes() => {
                self.index(inner)
            }
            _ => self.widened(expr),
        }
    }

    /// An integer's exact value in 64 bits.
    pub fn widened(&mut self, expr: &Expr) -> Emitted<IntValue<'ctx>> {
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
        let base = self.base(place.var)?;
        if place.is_whole() {
            return Ok(base);
        }
        let mut offset = None;
        for (dim, subscript) in place.subscripts().iter().enumerate().rev() {
            let index = self.index(subscript)?;
            let mut term =
                self.builder.build_int_nsw_sub(index, self.bound(place.var, dim, Side::Lower)?, "")?;
            if dim > 0 {
                let stride = self.size(self.shapes[&place.var].products[dim - 1])?;
                term = self.builder.build_int_nsw_mul(term, stride, "")?;
            }
            offset = Some(match offset {
                Some(outer) => self.builder.build_int_nsw_add(outer, term, "")?,
                None => term,
            });
        }
        let (ty, mut offset) = (self.unit.vars[place.var].ty, offset.expect("there is a subscript"));
        if ty == Type::Char {
            offset = self.builder.build_int_nsw_mul(offset, self.len(place.var)?, "")?;
        }
        raw::element(&self.builder, self.stored(ty), base, offset, touched)
    }

    pub fn load(&mut self, place: &Place) -> Emitted<BasicValueEnum<'ctx>> {
        let ty = self.unit.vars[place.var].ty;
        if let Some(counter) = self.counter(place.var) {
            return Ok(self
                .builder
                .build_int_truncate_or_bit_cast(counter, self.int(part_bytes(ty)), "")?
                .into());
        }
        let address = self.address(place, true)?;
        let load = |ty, address| -> Emitted<BasicValueEnum<'ctx>> {
            let value = self.builder.build_load(self.stored(ty), address, "")?;
            self.describe_access(value.as_instruction_value().expect("a load is an instruction"), place);
            // Only these start undefined and may be read so, which LLVM would take for licence to do anything.
            let var = &self.unit.vars[place.var];
            let may_be_unset = var.storage == Storage::Local && var.is_array() && !var.temporary;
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
        for store in self.store_at(address, self.unit.vars[place.var].ty, value)? {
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
        let Type::Complex(kind) = ty else {
            return Ok(vec![self.builder.build_store(address, self.to_pass(ty, value)?)?]);
        };
        let (re, im) = self.parts(value)?;
        Ok(vec![
            self.builder.build_store(address, re)?,
            self.builder.build_store(self.second(kind, address)?, im)?,
        ])
    }

    /// The address of a complex value's imaginary part.
    fn second(&self, kind: u8, address: PointerValue<'ctx>) -> Emitted<PointerValue<'ctx>> {
        raw::element(&self.builder, self.real(kind).into(), address, self.long(1), true)
    }

    pub fn describe_access(&self, access: InstructionValue<'ctx>, place: &Place) {
        let var = &self.unit.vars[place.var];
        // A work array may be carved into pieces of any type at any offset, and so may a block.
        let is_aligned = match var.storage {
            Storage::Dummy | Storage::View => false,
            Storage::Area(_, offset) => offset.is_multiple_of(part_bytes(var.ty).into()),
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
