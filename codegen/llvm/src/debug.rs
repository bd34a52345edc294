//! DWARF for `-g`: lines, and variables with their Fortran types and bounds.

use inkwell::debug_info::{AsDIScope, DIFlags, DIFlagsConstants, DIScope};
use oxyc_ir::source::Span;
use oxyc_ir::{Field, Side, Storage, Type, UnitKind, VarId};

use super::debug_types::{Types, is_behind_address};
use super::debugger::Debugger;
use super::function::{Home, UnitEmitter, VariableLocation};
use super::raw::{self, Declared, Emitted};

const DW_OP_DEREF: i64 = 0x06;
const DW_OP_PLUS_UCONST: i64 = 0x23;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn describe_function(&self) {
        let Some(debugger) = &self.debugger else { return };
        let ((file, line), builder) = (debugger.position(self.unit.span), &debugger.builder);
        let ty = builder.create_subroutine_type(file, None, &[], DIFlags::ZERO);
        let (name, optimised) = (oxyc_ir::split_module(&self.unit.name).1, self.options.level > 0);
        let symbol = (self.unit.kind == UnitKind::Main).then_some("MAIN__");
        let scope = file.as_debug_info_scope();
        let subprogram = builder.create_function(
            scope,
            name,
            symbol,
            file,
            line,
            ty,
            false,
            true,
            line,
            DIFlags::ZERO,
            optimised,
        );
        self.function.set_subprogram(subprogram);
    }

    fn scope(&self) -> Option<(&Debugger<'ctx, '_>, DIScope<'ctx>)> {
        Some((self.debugger.as_ref()?, self.function.get_subprogram()?.as_debug_info_scope()))
    }

    /// Attributes the code that follows to a statement.
    pub fn at(&self, span: Span) {
        let span = if span == Span::default() { self.unit.span } else { span };
        self.span.set(span);
        let Some((debugger, mut scope)) = self.scope() else { return };
        let (file, line) = debugger.position(span);
        if file != debugger.position(self.unit.span).0 {
            scope = debugger.builder.create_lexical_block(scope, file, line, 0).as_debug_info_scope();
        }
        self.builder.set_current_debug_location(debugger.builder.create_debug_location(
            self.context,
            line,
            0,
            scope,
            None,
        ));
    }

    /// Whether the debugger is told of a variable.
    pub fn is_described(&self, id: VarId) -> bool {
        let var = &self.unit.vars[id];
        let sized = !var.is_array() || var.element_bytes().is_some();
        let is_own = !var.temporary && var.storage != Storage::Procedure && sized;
        self.debugger.is_some() && (is_own || self.tables.targets.contains_key(&(self.id, id)))
    }

    /// The variables that hold its fields live in it, so that it follows every change of shape.
    pub fn new_descriptor(&mut self, var: VarId) -> Emitted<VariableLocation<'ctx>> {
        let bounds = (0..self.unit.vars[var].dims.len())
            .flat_map(|dim| [Side::Lower, Side::Upper].map(|side| Field::Bound(dim, side)));
        let fields: Vec<Field> = [Field::Base, Field::ElementBytes].into_iter().chain(bounds).collect();
        let descriptor = self.slot(self.int(8).array_type(fields.len() as u32).into(), "descriptor")?;
        for (field, index) in fields.into_iter().zip(0..) {
            let word = raw::element(&self.builder, self.int(8).into(), descriptor, self.long(index), true)?;
            if let Some(&holder) = self.tables.fields.get(&(self.id, var, field)) {
                self.homes.insert(holder, Home::At(word));
            } else if let Some(constant) = self.unit.descriptor(var).field(field).as_int() {
                self.builder.build_store(word, self.long(constant))?;
            }
        }
        Ok(VariableLocation::Descriptor(descriptor))
    }

    /// To follow any change of a variable's address.
    pub fn describe_base(&self, var: VarId) -> Emitted<()> {
        if let Some(&VariableLocation::Descriptor(descriptor)) = self.locations.get(&var) {
            self.builder.build_store(descriptor, self.base(var)?)?;
        }
        Ok(())
    }

    pub fn describe_variables(&self) {
        let Some((debugger, scope)) = self.scope() else { return };
        let (mut types, mut shown) = (Types::new(&self.program.records), Vec::new());
        for (&id, &place) in &self.locations {
            let (var, target) = (&self.unit.vars[id], self.tables.targets.get(&(self.id, id)));
            let has_descriptor = matches!(place, VariableLocation::Descriptor(_));
            let ty = match target {
                Some(target) => types.of_target(target, id),
                None => Some(types.of_variable(var, has_descriptor)),
            };
            let is_direct = target.is_some() || !var.is_array() && var.ty != Type::Char;
            let steps =
                usize::from(has_descriptor && is_direct) + usize::from(target.is_some_and(is_behind_address));
            shown.extend(ty.map(|ty| (ty, id, &target.unwrap_or(var).name, place, vec![DW_OP_DEREF; steps])));
        }
        let types = raw::metadata(self.context, &types.assembly(shown.iter().map(|each| &each.0)));
        let (builder, (file, line)) = (&debugger.builder, debugger.position(self.unit.span));
        let location = builder.create_debug_location(self.context, line, 0, scope, None);
        for ((_, id, name, place, operations), ty) in shown.into_iter().zip(types) {
            let declared = Declared { builder, scope, file, line, name, ty };
            let slot = match place {
                VariableLocation::Static(global, offset) => {
                    let operations = [vec![DW_OP_PLUS_UCONST, offset as i64], operations].concat();
                    declared.in_global(global, builder.create_expression(operations));
                    continue;
                }
                VariableLocation::Descriptor(slot) | VariableLocation::Stack(slot) => slot,
            };
            let position = self.unit.params.iter().position(|&param| param == id);
            declared.in_slot(
                slot,
                builder.create_expression(operations),
                position,
                location,
                self.current_block(),
            );
        }
    }
}
