//! The emitter of LLVM IR and objects. It selects instructions for a [legalised](oxyc_passes::legalise) program.

mod alias;
mod call;
mod counted;
mod debug;
mod debug_types;
mod debugger;
mod expr;
mod extremes;
mod faults;
mod function;
mod heap;
mod intrinsic;
mod machine;
mod module;
mod object;
mod options;
mod place;
mod raw;
mod statics;
mod stmt;
mod types;
mod unit;
mod vector;

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::FileType;
use oxyc_ir::source::Sources;
use oxyc_ir::{Program, stack};
use oxyc_passes::legalise::Tables;

use machine::Machine;
use module::ModuleEmitter;
use object::cut;
pub use options::{DebugInfo, Options};

/// The program as optimised LLVM IR.
pub fn text(program: &Program, tables: &Tables, sources: &Sources, options: &Options) -> String {
    whole(&Context::create(), program, tables, sources, options).to_string()
}

/// One source file's program as assembly.
pub fn assembly(program: &Program, tables: &Tables, sources: &Sources, options: &Options) -> Vec<u8> {
    let machine = Machine::new(program, &options.of(program, &cut(program, 1)[0]));
    let context = Context::create();
    let text = machine
        .llvm
        .write_to_memory_buffer(&whole(&context, program, tables, sources, options), FileType::Assembly);
    let text = text.expect("LLVM writes x86-64 assembly");
    text.as_slice().strip_suffix(b"\0").unwrap_or(text.as_slice()).to_vec()
}

/// The program as one optimised module.
fn whole<'ctx>(
    context: &'ctx Context,
    program: &Program,
    tables: &Tables,
    sources: &Sources,
    options: &Options,
) -> Module<'ctx> {
    let objects = cut(program, 1);
    let modules = objects.iter().map(|object| {
        let options = options.of(program, object);
        ModuleEmitter::emit(
            context,
            &Machine::new(program, &options),
            program,
            tables,
            sources,
            &options,
            object,
        )
    });
    let whole = modules.reduce(|whole, part| {
        whole.link_in_module(part).expect("each symbol is defined in one object");
        whole
    });
    whole.expect("there is an object")
}

/// The program as ELF objects. A big one is cut up and compiled on as many threads.
pub fn objects(
    program: &Program,
    tables: &Tables,
    sources: &Sources,
    options: &Options,
    threads: usize,
) -> Vec<Vec<u8>> {
    stack::map(&cut(program, threads), threads, |object| {
        let (context, options) = (Context::create(), &options.of(program, object));
        let machine = Machine::new(program, options);
        let module = ModuleEmitter::emit(&context, &machine, program, tables, sources, options, object);
        let bytes = machine.llvm.write_to_memory_buffer(&module, FileType::Object);
        bytes.expect("LLVM writes x86-64 objects").as_slice().to_vec()
    })
}
