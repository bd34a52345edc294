//! The emitter of LLVM IR and objects. It follows gfortran's symbols and calling convention.

mod alias;
mod call;
mod complex;
mod complex_loop;
mod counted;
mod debug;
mod expr;
mod intrinsic;
mod machine;
mod module;
mod place;
mod power;
mod raw;
mod statics;
mod stmt;
mod types;
mod unit;

use std::thread;

use inkwell::builder::BuilderError;
use inkwell::context::Context;
use inkwell::targets::FileType;
use oxyc_frontend::ir::{Program, UnitId, visit};

use crate::target::Target;
pub use debug::DebugInfo;
use machine::Machine;
use module::{ModuleEmitter, Piece};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The number after `-O`.
    pub level: u8,
    pub target: Target,
    pub debug: Option<DebugInfo>,
    /// Whether no other object names a `COMMON` block.
    pub owns_commons: bool,
    /// The name and contents of a section for the first object to carry.
    pub section: Option<(&'static str, Vec<u8>)>,
}

type Emitted<T> = Result<T, BuilderError>;

/// Below this many statements, a thread saves less than the inlining that it would prevent.
const STATEMENTS_PER_PIECE: usize = 1500;

/// The program as optimised LLVM IR.
pub fn text(program: &Program, options: &Options) -> String {
    let context = Context::create();
    let machine = Machine::new(program, options);
    let piece = Piece { units: program.units.ids().collect(), first: true, alone: true };
    ModuleEmitter::emit(&context, &machine, program, options, &piece).to_string()
}

/// The program as ELF objects. A big one is cut up and compiled on as many threads.
pub fn objects(program: &Program, options: &Options, threads: usize) -> Vec<Vec<u8>> {
    let compile = |piece: &Piece| {
        let context = Context::create();
        let machine = Machine::new(program, options);
        let module = ModuleEmitter::emit(&context, &machine, program, options, piece);
        let object = machine.llvm.write_to_memory_buffer(&module, FileType::Object);
        object.expect("LLVM writes x86-64 objects").as_slice().to_vec()
    };
    let pieces = cut(program, threads);
    thread::scope(|scope| {
        let spawn = |piece| {
            let builder = thread::Builder::new().stack_size(crate::STACK_BYTES);
            builder.spawn_scoped(scope, move || compile(piece)).expect("a thread can be started")
        };
        let running: Vec<_> = pieces.iter().map(spawn).collect();
        (running.into_iter())
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// Runs of units of about equal size. Neighbours stay together, as they tend to call one another.
fn cut(program: &Program, threads: usize) -> Vec<Piece> {
    let size = |id: UnitId| {
        let mut statements = 1;
        visit::stmts(&program.units[id].body, &mut |_| statements += 1);
        statements
    };
    let total: usize = program.units.ids().map(size).sum();
    let count = (total / STATEMENTS_PER_PIECE).clamp(1, threads.max(1));
    let mut pieces: Vec<_> =
        (0..count).map(|index| Piece { units: Vec::new(), first: index == 0, alone: count == 1 }).collect();
    let mut before = 0;
    for id in program.units.ids() {
        pieces[(before + size(id) / 2) * count / total].units.push(id);
        before += size(id);
    }
    pieces
}
