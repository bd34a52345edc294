//! The emitter of LLVM IR and objects. It selects instructions for a [legalised](legalise) program.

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
use oxyc_ir::{PrimaryMap, Program, UnitId, stack};
use oxyc_passes::legalise::{self, Tables};

use machine::Machine;
use module::ModuleEmitter;
pub use options::{DebugInfo, Options};
use piece::cut;

fn legalised(program: &Program) -> (Program, PrimaryMap<UnitId, Tables>) {
    let mut program = program.clone();
    let tables = legalise::run(&mut program);
    (program, tables)
}

/// The program as optimised LLVM IR.
pub fn text(program: &Program, sources: &Sources, options: &Options) -> String {
    let (context, pieces, legal) = (Context::create(), cut(program, 1), legalised(program));
    let modules = pieces.iter().map(|piece| {
        let options = options.of(program, piece);
        ModuleEmitter::emit(&context, &Machine::new(program, &options), &legal, sources, &options, piece)
    });
    let whole = modules.reduce(|whole, part| {
        whole.link_in_module(part).expect("each symbol is defined in one piece");
        whole
    });
    whole.expect("there is a piece").to_string()
}

/// The program as ELF objects. A big one is cut up and compiled on as many threads.
pub fn objects(program: &Program, sources: &Sources, options: &Options, threads: usize) -> Vec<Vec<u8>> {
    let legal = legalised(program);
    stack::map(&cut(program, threads), threads, |piece| {
        let (context, options) = (Context::create(), &options.of(program, piece));
        let machine = Machine::new(program, options);
        let module = ModuleEmitter::emit(&context, &machine, &legal, sources, options, piece);
        let object = machine.llvm.write_to_memory_buffer(&module, FileType::Object);
        object.expect("LLVM writes x86-64 objects").as_slice().to_vec()
    })
}
