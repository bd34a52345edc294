//! DWARF for `-g`: lines, and variables with their Fortran types and bounds.

use std::fmt::Write;

use inkwell::debug_info::{AsDIScope, DIFlags, DIFlagsConstants, DIScope};
use oxyc_ir::source::Span;
use oxyc_ir::{Expr, Field, Side, Storage, Type, UnitKind, Var, VarId};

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
    pub fn is_described(&self, var: &Var) -> bool {
        let sized = !var.is_array() || var.element_bytes().is_some();
        self.debugger.is_some() && !var.temporary && var.storage != Storage::Procedure && sized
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
        let (mut list, mut nodes) = (Vec::new(), String::new());
        for (number, (&id, place)) in self.locations.iter().enumerate() {
            let ty = dwarf_type(
                &self.program.records,
                &self.unit.vars[id],
                matches!(place, VariableLocation::Descriptor(_)),
            );
            let _ = writeln!(nodes, "!{number} = {ty}");
            list.push(format!("!{number}"));
        }
        let types = raw::metadata(self.context, &format!("!nodes = !{{{}}}\n{nodes}", list.join(", ")));
        let (builder, (file, line)) = (&debugger.builder, debugger.position(self.unit.span));
        let location = builder.create_debug_location(self.context, line, 0, scope, None);
        for ((&id, &place), ty) in self.locations.iter().zip(types) {
            let var = &self.unit.vars[id];
            let declared = Declared { builder, scope, file, line, name: &var.name, ty };
            let (slot, operations) = match place {
                VariableLocation::Static(global, offset) => {
                    declared
                        .in_global(global, builder.create_expression(vec![DW_OP_PLUS_UCONST, offset as i64]));
                    continue;
                }
                VariableLocation::Descriptor(slot) if !var.is_array() && var.ty != Type::Char => {
                    (slot, vec![DW_OP_DEREF])
                }
                VariableLocation::Descriptor(slot) | VariableLocation::Stack(slot) => (slot, Vec::new()),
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

/// A variable's type in LLVM assembly, since LLVM's C interface has no strings and no run-time bounds.
fn dwarf_type(records: &oxyc_ir::Records, var: &Var, has_descriptor: bool) -> String {
    let word = |index: usize| {
        format!("!DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, {}, DW_OP_deref)", 8 * index)
    };
    let bits = 8 * var.element_bytes().unwrap_or(0);
    let basic = |name, encoding| {
        format!("!DIBasicType(name: \"{name}*{}\", size: {bits}, encoding: DW_ATE_{encoding})", bits / 8)
    };
    let element = match var.ty {
        Type::Int(_) => basic("integer", "signed"),
        Type::Real(_) => basic("real", "float"),
        Type::Complex(_) => basic("complex", "complex_float"),
        Type::Logical(_) => basic("logical", "boolean"),
        Type::Record(record) => {
            let members = records[record.id].components.values().map(|component| {
                let alone = Var { dims: component.shape(), ..Var::temporary("", component.ty) };
                let (name, ty) = (&component.name, dwarf_type(records, &alone, false));
                let (size, offset) = (8 * component.bytes(), 8 * component.offset);
                format!("!DIDerivedType(tag: DW_TAG_member, name: \"{name}\", baseType: {ty}, size: {size}, offset: {offset})")
            });
            let (name, members) = (&records[record.id].name, members.collect::<Vec<_>>().join(", "));
            format!(
                "!DICompositeType(tag: DW_TAG_structure_type, name: \"{name}\", size: {bits}, elements: !{{{members}}})"
            )
        }
        Type::Char if has_descriptor && !var.is_array() => format!(
            "!DIStringType(name: \"character\", stringLengthExpression: !DIExpression(DW_OP_push_object_address, \
             DW_OP_plus_uconst, 8), stringLocationExpression: {})",
            word(0)
        ),
        Type::Char => format!("!DIStringType(name: \"character*{}\", size: {bits})", bits / 8),
    };
    if !var.is_array() {
        return element;
    }
    let ranges = var.dims.iter().enumerate().map(|(number, dim)| {
        let bound = |side: &Expr, index| {
            side.as_int().map_or_else(|| word(2 + 2 * number + index), |value| value.to_string())
        };
        let upper = dim.upper.as_ref().map(|upper| format!(", upperBound: {}", bound(upper, 1)));
        format!("!DISubrange(lowerBound: {}{})", bound(&dim.lower, 0), upper.unwrap_or_default())
    });
    let data = if has_descriptor { format!(", dataLocation: {}", word(0)) } else { String::new() };
    let ranges = ranges.collect::<Vec<_>>().join(", ");
    format!("!DICompositeType(tag: DW_TAG_array_type, baseType: {element}, elements: !{{{ranges}}}{data})")
}
