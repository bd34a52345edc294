//! The emitter of LLVM IR and objects. It selects instructions for a [legalised](oxyc_passes::legalise) program.

mod alias;
mod call;
mod counted;
mod debug;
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
    let (context, objects) = (Context::create(), cut(program, 1));
    let modules = objects.iter().map(|object| {
        let options = options.of(program, object);
        ModuleEmitter::emit(
            &context,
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
    whole.expect("there is an object").to_string()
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
