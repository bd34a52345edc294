//! One function: its variables' storage, its entry and its exit.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;

use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValue, FunctionValue, GlobalValue, IntValue, MetadataValue, PointerValue};
use oxyc_ir::{
    EntityRef, ExprKind, LabelId, Place, PrimaryMap, Storage, Type, Unit, UnitId, Var, VarId, visit,
};

use oxyc_ir::source::Span;

use super::debug::Whereabouts;
use super::extremes::Gathered;
use super::module::ModuleEmitter;
use super::place::{Home, Shape};
use super::{Emitted, alias, raw};
use oxyc_passes::overlap::Regions;

/// A bigger local variable goes on the heap, so that recursion does not overflow the stack.
const STACK_VARIABLE_BYTES: u64 = 32 << 10;

pub struct UnitEmitter<'ctx, 'a> {
    pub emitter: &'a ModuleEmitter<'ctx, 'a>,
    pub unit: &'a Unit,
    pub function: FunctionValue<'ctx>,
    pub builder: Builder<'ctx>,
    /// Stands in the entry block, which holds nothing but stack slots.
    slots: Builder<'ctx>,
    pub homes: HashMap<VarId, Home<'ctx>>,
    pub shapes: HashMap<VarId, Shape<'ctx>>,
    /// Of the variables that the debugger is told of.
    pub whereabouts: BTreeMap<VarId, Whereabouts<'ctx>>,
    pub tags: PrimaryMap<VarId, Option<[MetadataValue<'ctx>; 2]>>,
    pub regions: Regions,
    /// The access group of the innermost loop, if its iterations are independent.
    pub access_group: Option<MetadataValue<'ctx>>,
    pub labels: HashMap<LabelId, BasicBlock<'ctx>>,
    /// The variables of the enclosing `DO` loops, in 64 bits.
    pub counters: Vec<(VarId, IntValue<'ctx>)>,
    /// The running extremes of the innermost loop.
    pub extremes: BTreeMap<VarId, Gathered<'ctx>>,
    /// Of the statement in hand.
    pub span: Cell<Span>,
    pub exit: BasicBlock<'ctx>,
}

impl<'ctx, 'a> Deref for UnitEmitter<'ctx, 'a> {
    type Target = ModuleEmitter<'ctx, 'a>;
    fn deref(&self) -> &Self::Target {
        self.emitter
    }
}

impl<'ctx, 'a> UnitEmitter<'ctx, 'a> {
    pub fn define(
        emitter: &'a ModuleEmitter<'ctx, 'a>,
        id: UnitId,
        function: FunctionValue<'ctx>,
    ) -> Emitted<()> {
        let (context, unit) = (emitter.context, &emitter.program.units[id]);
        let [entry, start, exit] =
            ["entry", "start", "exit"].map(|name| context.append_basic_block(function, name));
        let communicates = emitter.communicates[id.index()];
        let tag_dummies = communicates && unit.params.iter().any(|&param| unit.vars[param].exclusive);
        if tag_dummies {
            function.add_attribute(AttributeLoc::Function, emitter.attribute("noinline", 0));
        }
        let regions = Regions::new(unit);
        let mut this = UnitEmitter {
            emitter,
            unit,
            function,
            builder: context.create_builder(),
            slots: context.create_builder(),
            homes: HashMap::new(),
            shapes: HashMap::new(),
            whereabouts: BTreeMap::new(),
            tags: alias::tags(context, unit, &regions, tag_dummies),
            regions,
            access_group: None,
            labels: HashMap::new(),
            counters: Vec::new(),
            extremes: BTreeMap::new(),
            span: Cell::new(unit.span),
            exit,
        };
        this.slots.position_at_end(entry);
        this.builder.position_at_end(start);
        this.describe_function();
        this.at(unit.span);
        let heap = this.place_variables()?;
        this.take_parameters(!communicates)?;
        for (id, var) in unit.vars.iter() {
            if matches!(var.storage, Storage::Dummy | Storage::Local | Storage::Area(..)) {
                this.update_descriptor(id)?;
            }
        }
        this.describe_variables();
        this.block(&unit.body)?;
        this.at(Span { start: unit.span.end.saturating_sub(1), ..unit.span });
        this.builder.build_unconditional_branch(exit)?;
        this.builder.position_at_end(exit);
        this.leave(&heap)?;
        this.slots.build_unconditional_branch(start)?;
        Ok(())
    }

    pub fn slot(&self, ty: BasicTypeEnum<'ctx>, name: &str) -> Emitted<PointerValue<'ctx>> {
        self.slots.build_alloca(ty, name)
    }

    pub fn new_block(&self, name: &str) -> BasicBlock<'ctx> {
        self.context.prepend_basic_block(self.exit, name)
    }

    pub fn current_block(&self) -> BasicBlock<'ctx> {
        self.builder.get_insert_block().expect("the builder stands in a block")
    }

    /// Gives storage to all but the dummies, and returns the variables to free on the way out.
    fn place_variables(&mut self) -> Emitted<Vec<VarId>> {
        let mut heap = Vec::new();
        for (id, var) in self.unit.vars.iter() {
            let shape = self.new_shape(var)?;
            self.shapes.insert(id, shape);
            let mut whereabouts = None;
            let mut in_global = |global: GlobalValue<'ctx>, offset: u64| {
                whereabouts = Some(Whereabouts::Static(global, offset));
                let (byte, offset) = (self.int(1).into(), self.long(offset as i64));
                raw::element(&self.builder, byte, global.as_pointer_value(), offset, true).map(Home::At)
            };
            let home = match &var.storage {
                Storage::Dummy | Storage::Procedure => None,
                Storage::Static(initial) => Some(in_global(self.saved(self.unit, var, initial), 0)?),
                Storage::Area(area, offset) if self.mapped.areas.contains_key(area) => {
                    let (start, offset) = (self.mapped_area(*area)?, self.long(*offset as i64));
                    Some(Home::At(raw::element(&self.builder, self.int(1).into(), start, offset, true)?))
                }
                Storage::Area(area, offset) => Some(in_global(self.area(*area), *offset)?),
                Storage::View | Storage::Automatic => {
                    let slot = self.slot(self.pointer(), &var.name)?;
                    self.builder.build_store(slot, self.pointer().const_zero())?;
                    heap.extend((var.storage == Storage::Automatic).then_some(id));
                    Some(Home::Behind(slot))
                }
                Storage::Local | Storage::Value => match var.bytes().expect("a local has a constant size") {
                    bytes @ ..=STACK_VARIABLE_BYTES => {
                        let slot = self.stack_variable(var, bytes)?;
                        whereabouts = Some(Whereabouts::Stack(slot));
                        Some(Home::At(slot))
                    }
                    _ => {
                        heap.push(id);
                        Some(Home::At(self.allocate(id)?))
                    }
                },
            };
            self.homes.extend(home.map(|home| (id, home)));
            if self.is_described(var) {
                self.whereabouts.insert(id, whereabouts.map_or_else(|| self.new_descriptor(var), Ok)?);
            }
        }
        Ok(heap)
    }

    fn stack_variable(&self, var: &Var, bytes: u64) -> Emitted<PointerValue<'ctx>> {
        if !var.is_array() && var.ty != Type::Char {
            return self.slot(self.stored(var.ty), &var.name);
        }
        let slot = self.slot(self.int(1).array_type(bytes as u32).into(), &var.name)?;
        if let Some(instruction) = slot.as_instruction_value() {
            instruction.set_alignment(if bytes >= 256 { 32 } else { 16 }).expect("a slot has an alignment");
        }
        Ok(slot)
    }

    fn take_parameters(&mut self, mark_exclusive: bool) -> Emitted<()> {
        let unit = self.unit;
        let mut values = self.function.get_param_iter().zip(0..);
        let mut next = || values.next().expect("the signature has every parameter");
        let mut lengths = Vec::new();
        let buffer = unit.result.filter(|&result| unit.vars[result].ty == Type::Char);
        if let Some(buffer) = buffer {
            self.homes.insert(buffer, Home::At(next().0.into_pointer_value()));
            lengths.push((buffer, next().0));
        }
        for &param in &unit.params {
            let (var, (value, position)) = (&unit.vars[param], next());
            value.set_name(&var.name);
            if var.storage == Storage::Value {
                self.store(&Place::of(param), self.received(var.ty, value)?)?;
                continue;
            }
            self.homes.insert(param, Home::At(value.into_pointer_value()));
            if var.exclusive && mark_exclusive {
                self.function.add_attribute(AttributeLoc::Param(position), self.attribute("noalias", 0));
            }
        }
        let is_text = |param: &&VarId| unit.vars[**param].has_hidden_length();
        lengths.extend(unit.params.iter().filter(is_text).map(|&param| (param, next().0)));
        for (var, length) in lengths {
            self.set_passed_length(var, length.into_int_value())?;
        }
        let mut waiting: Vec<_> = unit.params.iter().copied().chain(buffer).collect();
        while let Some(var) = waiting.pop() {
            self.shape_dummy(var, &mut waiting)?;
        }
        Ok(())
    }

    /// Evaluates a dummy's bounds, after those of the waiting ones that they read.
    fn shape_dummy(&mut self, id: VarId, waiting: &mut Vec<VarId>) -> Emitted<()> {
        let var = &self.unit.vars[id];
        let mut read = Vec::new();
        for bound in var.dims.iter().flat_map(|dim| dim.upper.iter().chain([&dim.lower])).chain(&var.len) {
            visit::places(visit::Part::Expr(bound), &mut |place| read.push(place.var));
            visit::exprs(visit::Part::Expr(bound), &mut |expr| {
                if let ExprKind::Bound(var, ..) | ExprKind::Len(var) = expr.kind {
                    read.push(var);
                }
            });
        }
        for var in read {
            if let Some(position) = waiting.iter().position(|&other| other == var) {
                waiting.remove(position);
                self.shape_dummy(var, waiting)?;
            }
        }
        self.evaluate_shape(id)
    }

    fn leave(&mut self, heap: &[VarId]) -> Emitted<()> {
        let result = self.unit.result.filter(|&result| self.unit.vars[result].ty != Type::Char);
        let value = match result {
            Some(result) => {
                let value = self.load(&Place::of(result))?;
                Some(self.to_pass(self.unit.vars[result].ty, value)?)
            }
            None => None,
        };
        for &var in heap {
            self.release(self.base(var)?)?;
        }
        self.builder.build_return(value.as_ref().map(|value| value as &dyn BasicValue))?;
        Ok(())
    }
}
