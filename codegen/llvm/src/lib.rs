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
mod options;
mod piece;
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
pub use options::{DebugInfo, Options};
use piece::cut;

/// The program as optimised LLVM IR.
pub fn text(program: &Program, tables: &Tables, sources: &Sources, options: &Options) -> String {
    let (context, pieces) = (Context::create(), cut(program, 1));
    let modules = pieces.iter().map(|piece| {
        let options = options.of(program, piece);
        ModuleEmitter::emit(
            &context,
            &Machine::new(program, &options),
            program,
            tables,
            sources,
            &options,
            piece,
        )
    });
    let whole = modules.reduce(|whole, part| {
        whole.link_in_module(part).expect("each symbol is defined in one piece");
        whole
    });
    whole.expect("there is a piece").to_string()
}

/// The program as ELF objects. A big one is cut up and compiled on as many threads.
pub fn objects(
    program: &Program,
    tables: &Tables,
    sources: &Sources,
    options: &Options,
    threads: usize,
) -> Vec<Vec<u8>> {
    stack::map(&cut(program, threads), threads, |piece| {
        let (context, options) = (Context::create(), &options.of(program, piece));
        let machine = Machine::new(program, options);
        let module = ModuleEmitter::emit(&context, &machine, program, tables, sources, options, piece);
        let object = machine.llvm.write_to_memory_buffer(&module, FileType::Object);
        object.expect("LLVM writes x86-64 objects").as_slice().to_vec()
    })
}
