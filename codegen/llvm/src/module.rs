//! One LLVM module: the declarations of units, and the C entry point.

use std::cell::RefCell;
use std::collections::HashMap;

use inkwell::GlobalVisibility;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicTypeEnum, FunctionType};
use inkwell::values::{ArrayValue, FunctionValue, GlobalValue, PointerValue};
use oxyc_ir::source::Sources;
use oxyc_ir::{AreaId, Program, Storage, Type, Unit, UnitId, UnitKind};

use super::debug::Debugger;
use super::machine::Machine;
use super::unit::UnitEmitter;
use super::{Emitted, Options, alias};
use oxyc_passes::large_statics::Mapped;

/// The units that go into one object.
pub struct Piece {
    pub units: Vec<UnitId>,
    /// The first piece defines the storage that they all share.
    pub first: bool,
    /// Whether it is the whole program.
    pub alone: bool,
}

pub struct ModuleEmitter<'ctx, 'a> {
    pub context: &'ctx Context,
    pub module: Module<'ctx>,
    pub machine: &'a Machine,
    pub program: &'a Program,
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub piece: &'a Piece,
    pub debugger: Option<Debugger<'ctx, 'a>>,
    /// For each unit, whether it may reach a call that moves data between PEs.
    pub communicates: Vec<bool>,
    pub has_traps: bool,
    pub mapped: Mapped,
    pub areas: RefCell<HashMap<AreaId, GlobalValue<'ctx>>>,
    pub literals: RefCell<HashMap<Vec<u8>, PointerValue<'ctx>>>,
    /// Declarations that the vectoriser may come to call, which must last until it has run.
    pub kept: RefCell<Vec<FunctionValue<'ctx>>>,
}

impl<'ctx, 'a> ModuleEmitter<'ctx, 'a> {
    /// The optimised module of a piece.
    pub fn emit(
        context: &'ctx Context,
        machine: &'a Machine,
        program: &'a Program,
        sources: &'a Sources,
        options: &'a Options,
        piece: &'a Piece,
    ) -> Module<'ctx> {
        let module = context.create_module("oxyc");
        module.set_triple(&machine.llvm.get_triple());
        module.set_data_layout(&machine.llvm.get_target_data().get_data_layout());
        let debugger = piece
            .units
            .first()
            .and_then(|&id| Debugger::new(&module, sources, options, program.units[id].span));
        let emitter = ModuleEmitter {
            debugger,
            context,
            module,
            machine,
            program,
            sources,
            options,
            piece,
            communicates: alias::communicating_units(program),
            has_traps: program.has_traps(),
            mapped: Mapped::of(program, sources, options.owns_commons),
            areas: RefCell::default(),
            literals: RefCell::default(),
            kept: RefCell::default(),
        };
        emitter.define_all().expect("verified IR has well-typed operands");
        emitter.debugger.iter().for_each(|debugger| debugger.builder.finalize());
        if cfg!(debug_assertions)
            && let Err(fault) = emitter.module.verify()
        {
            panic!("LLVM rejects the module: {}", fault.to_string());
        }
        machine.optimise(&emitter.module);
        if let Some((name, bytes)) = options.section.as_ref().filter(|_| piece.first) {
            emitter.define_section(name, bytes);
        }
        drop(emitter.debugger);
        emitter.module
    }

    fn define_all(&self) -> Emitted<()> {
        if self.piece.first {
            for area in self.program.areas.keys() {
                self.area(area);
            }
        }
        if self.debugger.is_some() {
            self.call_at_load("oxy_has_lines");
        }
        for &id in &self.piece.units {
            let unit = &self.program.units[id];
            let function = self.unit(id);
            self.describe_definition(function);
            if !unit.exported || unit.kind == UnitKind::Main {
                self.hide(function.as_global_value());
            }
            UnitEmitter::define(self, id, function)?;
            if unit.kind == UnitKind::Main {
                self.define_main(function)?;
            }
        }
        let kept: Vec<_> =
            self.kept.borrow().iter().map(|f| f.as_global_value().as_pointer_value()).collect();
        if !kept.is_empty() {
            let list = self.pointer().into_pointer_type().const_array(&kept);
            self.define_list("llvm.compiler.used", list).set_section(Some("llvm.metadata"));
        }
        Ok(())
    }

    fn call_at_load(&self, symbol: &str) {
        const LAST: u64 = 65535;
        let function =
            self.declare(symbol, self.function_type(None, [])).as_global_value().as_pointer_value();
        let fields =
            [self.int(4).const_int(LAST, false).into(), function.into(), self.pointer().const_zero()];
        let entry = self.context.const_struct(&fields, false);
        self.define_list("llvm.global_ctors", entry.get_type().const_array(&[entry]));
    }

    /// One of the lists that LLVM itself reads.
    fn define_list(&self, name: &str, list: ArrayValue<'ctx>) -> GlobalValue<'ctx> {
        let global = self.module.add_global(list.get_type(), None, name);
        global.set_initializer(&list);
        global.set_linkage(Linkage::Appending);
        global
    }

    /// Keeps a definition from all objects but the program's other pieces.
    pub fn hide(&self, global: GlobalValue<'ctx>) {
        if self.piece.alone {
            global.set_linkage(Linkage::Internal);
        } else {
            global.set_visibility(GlobalVisibility::Hidden);
        }
    }

    fn describe_definition(&self, function: FunctionValue<'ctx>) {
        let text = |key, value| self.context.create_string_attribute(key, value);
        let attributes = [
            self.attribute("nounwind", 0),
            self.attribute("uwtable", 2),
            text("target-cpu", &self.machine.cpu),
            text("target-features", &self.machine.features),
        ];
        attributes
            .into_iter()
            .for_each(|attribute| function.add_attribute(AttributeLoc::Function, attribute));
        if self.machine.cpu == "x86-64" {
            function.add_attribute(AttributeLoc::Function, text("tune-cpu", "generic"));
        }
    }

    fn define_main(&self, fortran_main: FunctionValue<'ctx>) -> Emitted<()> {
        let int = self.int(4);
        let main = self.declare("main", self.function_type(Some(int.into()), [int.into(), self.pointer()]));
        self.describe_definition(main);
        // Apart from the code that has lines, or gdb would look for its own.
        main.set_section(Some(".text.startup"));
        fortran_main.add_attribute(AttributeLoc::Function, self.attribute("noinline", 0));
        let start =
            self.declare("oxy_start", self.function_type(None, [int.into(), self.pointer(), int.into()]));
        let finish = self.declare("oxy_finish", self.function_type(None, [int.into()]));
        let builder = self.context.create_builder();
        builder.position_at_end(self.context.append_basic_block(main, ""));
        let mut args: Vec<_> = main.get_param_iter().map(Into::into).collect();
        args.push(int.const_int(self.program.has_directives.into(), false).into());
        builder.build_call(start, &args, "")?;
        builder.build_call(fortran_main, &[], "")?;
        builder.build_call(finish, &[int.const_zero().into()], "")?;
        builder.build_return(Some(&int.const_zero()))?;
        Ok(())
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

    /// A character function's buffer and its length, the parameters, and the lengths of character ones.
    fn signature(&self, unit: &Unit) -> FunctionType<'ctx> {
        let length: BasicTypeEnum = self.int(8).into();
        let (result, mut params) = match unit.result.map(|result| unit.vars[result].ty) {
            Some(Type::Char) => (None, vec![self.pointer(), length]),
            ty => (ty.map(|ty| self.passed(ty)), Vec::new()),
        };
        let vars = || unit.params.iter().map(|&param| &unit.vars[param]);
        params.extend(
            vars()
                .map(|var| if var.storage == Storage::Value { self.passed(var.ty) } else { self.pointer() }),
        );
        params.extend(vars().filter(|var| var.has_hidden_length()).map(|_| length));
        self.function_type(result, params)
    }
}
