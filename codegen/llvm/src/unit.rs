//! One function: its variables' storage, its entry and its exit.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};

use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicValue, FunctionValue, GlobalValue, PointerValue};
use oxyc_analysis::regions::Regions;
use oxyc_ir::source::Span;
use oxyc_ir::{Place, Storage, UnitId, Var, VarId};

use super::alias;
use super::function::{Home, UnitEmitter, VariableLocation};
use super::module::ModuleEmitter;
use super::raw::{self, Emitted};

/// A bigger local variable goes on the heap, so that recursion does not overflow the stack.
const STACK_VARIABLE_BYTES: u64 = 32 << 10;

impl<'ctx, 'a> UnitEmitter<'ctx, 'a> {
    pub fn define(
        emitter: &'a ModuleEmitter<'ctx, 'a>,
        id: UnitId,
        function: FunctionValue<'ctx>,
    ) -> Emitted<()> {
        let (context, unit) = (emitter.context, &emitter.program.units[id]);
        let [entry, start, exit] =
            ["entry", "start", "exit"].map(|name| context.append_basic_block(function, name));
        let communicates = emitter.calls.communicates[id];
        let tag_dummies = communicates && unit.params.iter().any(|&param| unit.vars[param].exclusive);
        if tag_dummies || emitter.tables.parts.contains(&id) {
            function.add_attribute(AttributeLoc::Function, emitter.attribute("noinline", 0));
        }
        let mut this = UnitEmitter {
            emitter,
            id,
            unit,
            function,
            builder: context.create_builder(),
            slots: context.create_builder(),
            homes: HashMap::new(),
            spares: HashMap::new(),
            vectors: HashMap::new(),
            locations: BTreeMap::new(),
            tags: alias::tags(context, unit, &Regions::new(unit), tag_dummies),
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
                this.describe_base(id)?;
            }
        }
        this.describe_variables();
        for &var in heap.iter().filter(|&&var| unit.vars[var].storage == Storage::Automatic) {
            this.reserve_spare(var)?;
        }
        this.block(&unit.body)?;
        this.at(Span { start: unit.span.end.saturating_sub(1), ..unit.span });
        this.builder.build_unconditional_branch(exit)?;
        this.builder.position_at_end(exit);
        this.leave(&heap)?;
        this.slots.build_unconditional_branch(start)?;
        Ok(())
    }

    /// Gives storage to all but the dummies, and returns the variables to free on the way out.
    fn place_variables(&mut self) -> Emitted<Vec<VarId>> {
        let mut heap = Vec::new();
        for (id, var) in self.unit.vars.iter() {
            let mut place = None;
            let mut in_global = |global: GlobalValue<'ctx>, offset: u64| {
                place = Some(VariableLocation::Static(global, offset));
                let (byte, offset) = (self.int(1).into(), self.long(offset as i64));
                raw::element(&self.builder, byte, global.as_pointer_value(), offset, true).map(Home::At)
            };
            let home = match &var.storage {
                Storage::Dummy | Storage::Procedure | Storage::Indirect(_) => None,
                // It lies in a descriptor for the debugger.
                _ if self.homes.contains_key(&id) => None,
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
                        place = Some(VariableLocation::Stack(slot));
                        Some(Home::At(slot))
                    }
                    _ => {
                        heap.push(id);
                        Some(Home::At(self.allocate(id)?))
                    }
                },
            };
            self.homes.extend(home.map(|home| (id, home)));
            if self.is_described(id) {
                let place = place.map_or_else(|| self.new_descriptor(id), Ok)?;
                self.locations.insert(id, place);
            }
        }
        Ok(heap)
    }

    fn stack_variable(&self, var: &Var, bytes: u64) -> Emitted<PointerValue<'ctx>> {
        if !var.is_array() && var.ty.is_value() {
            return self.slot(self.stored(var.ty), &var.name);
        }
        let slot = self.slot(self.int(1).array_type(bytes as u32).into(), &var.name)?;
        if let Some(instruction) = slot.as_instruction_value() {
            instruction.set_alignment(if bytes >= 256 { 32 } else { 16 }).expect("a slot has an alignment");
        }
        Ok(slot)
    }

    fn take_parameters(&mut self, mark_exclusive: bool) -> Emitted<()> {
        for ((&param, value), position) in
            self.unit.params.iter().zip(self.function.get_param_iter()).zip(0..)
        {
            let var = &self.unit.vars[param];
            value.set_name(&var.name);
            if var.storage == Storage::Value {
                let (passed, mut value) = (self.passed(var.ty), value);
                if let Some(copy) = self.stack_copy(passed) {
                    self.function.add_attribute(AttributeLoc::Param(position), copy);
                    value = self.builder.build_load(passed, value.into_pointer_value(), "")?;
                }
                self.store(&Place::of(param), self.received(var.ty, value)?)?;
                continue;
            }
            self.homes.insert(param, Home::At(value.into_pointer_value()));
            if var.exclusive && mark_exclusive {
                self.function.add_attribute(AttributeLoc::Param(position), self.attribute("noalias", 0));
            }
        }
        Ok(())
    }

    fn leave(&mut self, heap: &[VarId]) -> Emitted<()> {
        let value = match self.unit.result {
            Some(result) => {
                let value = self.load(&Place::of(result))?;
                Some(self.to_pass(self.unit.vars[result].ty, value)?)
            }
            None => None,
        };
        for &var in heap {
            self.release(var)?;
        }
        self.builder.build_return(value.as_ref().map(|value| value as &dyn BasicValue))?;
        Ok(())
    }
}
