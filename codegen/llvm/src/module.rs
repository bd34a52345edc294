//! One LLVM module, and the declarations in it.

use std::cell::RefCell;
use std::collections::HashMap;

use inkwell::GlobalVisibility;
use inkwell::attributes::Attribute;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::types::FunctionType;
use inkwell::values::{FunctionValue, GlobalValue, PointerValue};
use oxyc_ir::source::Sources;
use oxyc_ir::{AreaId, Program, Storage, Unit, UnitId};
use oxyc_passes::calls::Calls;
use oxyc_passes::large_statics::Mapped;
use oxyc_passes::legalise::Tables;

use super::debugger::Debugger;
use super::machine::Machine;
use super::options::{Object, Options};

pub struct ModuleEmitter<'ctx, 'a> {
    pub context: &'ctx Context,
    pub module: Module<'ctx>,
    pub machine: &'a Machine,
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub object: &'a Object,
    pub debugger: Option<Debugger<'ctx, 'a>>,
    pub tables: &'a Tables,
    pub calls: Calls,
    pub has_traps: bool,
    pub mapped: Mapped,
    pub areas: RefCell<HashMap<AreaId, GlobalValue<'ctx>>>,
    pub literals: RefCell<HashMap<Vec<u8>, PointerValue<'ctx>>>,
    /// Declarations that the vectoriser may come to call, which must last until it has run.
    pub kept: RefCell<Vec<FunctionValue<'ctx>>>,
}

impl<'ctx> ModuleEmitter<'ctx, '_> {
    /// Keeps a definition from all objects but the program's own.
    pub fn hide(&self, global: GlobalValue<'ctx>) {
        if self.object.alone {
            global.set_linkage(Linkage::Internal);
        } else {
            global.set_visibility(GlobalVisibility::Hidden);
        }
    }

    pub fn attribute(&self, name: &str, value: u64) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value)
    }

    /// The function of that name. One that is already there keeps its type.
    pub fn declare(&self, symbol: &str, ty: FunctionType<'ctx>) -> FunctionValue<'ctx> {
        self.module.get_function(symbol).unwrap_or_else(|| self.module.add_function(symbol, ty, None))
    }

    pub fn unit(&self, id: UnitId) -> FunctionValue<'ctx> {
        let unit = &self.program.units[id];
        let symbol = self.program.unit_symbol(unit);
        self.module.get_function(&symbol).unwrap_or_else(|| self.declare(&symbol, self.signature(unit)))
    }

    fn signature(&self, unit: &Unit) -> FunctionType<'ctx> {
        let params = unit.params.iter().map(|&param| match &unit.vars[param] {
            var if var.storage == Storage::Value => self.passed(var.ty),
            _ => self.pointer(),
        });
        self.function_type(unit.result.map(|result| self.passed(unit.vars[result].ty)), params)
    }
}
