//! Cuts a program into objects, and defines each in a module: its units, and the C entry point.

use std::cell::RefCell;

use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::values::{ArrayValue, FunctionValue, GlobalValue};
use oxyc_ir::source::Sources;
use oxyc_ir::{Program, UnitId, UnitKind, visit};
use oxyc_passes::calls::Calls;
use oxyc_passes::large_statics::Mapped;
use oxyc_passes::legalise::Tables;

use super::debugger::Debugger;
use super::function::UnitEmitter;
use super::machine::Machine;
use super::module::ModuleEmitter;
use super::options::{Object, Options};
use super::raw::Emitted;

/// Below this many statements, a thread saves less than the inlining that it would prevent.
const STATEMENTS_PER_OBJECT: usize = 1500;

/// Runs of units with the same flags, of about equal size. Neighbours stay together, as they tend to call one another.
pub fn cut(program: &Program, threads: usize) -> Vec<Object> {
    let size = |id: UnitId| {
        let mut statements = 1;
        visit::stmts(&program.units[id].body, &mut |_| statements += 1);
        statements
    };
    let total: usize = program.units.keys().map(size).sum();
    let count = (total / STATEMENTS_PER_OBJECT).clamp(1, threads.max(1));
    let (mut runs, mut before) = (Vec::<(_, Vec<UnitId>)>::new(), 0);
    for (id, unit) in program.units.iter() {
        let key = ((before + size(id) / 2) * count / total, &unit.flags);
        before += size(id);
        match runs.iter_mut().find(|run| run.0 == key) {
            Some(run) => run.1.push(id),
            None => runs.push((key, vec![id])),
        }
    }
    let units = |index: usize| runs.get(index).map(|run| run.1.clone()).unwrap_or_default();
    let object = |index| Object { units: units(index), first: index == 0, alone: runs.len() <= 1 };
    (0..runs.len().max(1)).map(object).collect()
}

impl<'ctx, 'a> ModuleEmitter<'ctx, 'a> {
    /// The optimised module of an object.
    pub fn emit(
        context: &'ctx Context,
        machine: &'a Machine,
        program: &'a Program,
        tables: &'a Tables,
        sources: &'a Sources,
        options: &'a Options,
        object: &'a Object,
    ) -> Module<'ctx> {
        let module = context.create_module("oxyc");
        module.set_triple(&machine.llvm.get_triple());
        module.set_data_layout(&machine.llvm.get_target_data().get_data_layout());
        let debugger = object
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
            object,
            tables,
            calls: Calls::new(program),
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
        if let Some((name, bytes)) = options.section.as_ref().filter(|_| object.first) {
            emitter.define_section(name, bytes);
        }
        drop(emitter.debugger);
        emitter.module
    }

    fn define_all(&self) -> Emitted<()> {
        if self.object.first {
            for area in self.program.areas.keys() {
                self.area(area);
            }
        }
        if self.debugger.is_some() {
            self.call_at_load("oxy_has_lines");
        }
        for &id in &self.object.units {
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

    pub fn describe_definition(&self, function: FunctionValue<'ctx>) {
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
}
