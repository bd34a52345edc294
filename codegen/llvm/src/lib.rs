//! The emitter of LLVM IR and objects. It follows gfortran's symbols and calling convention.

mod alias;
mod call;
mod complex;
mod complex_loop;
mod counted;
mod debug;
mod expr;
mod extremes;
mod faults;
mod heap;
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

use inkwell::builder::BuilderError;
use inkwell::context::Context;
use inkwell::targets::FileType;
use oxyc_ir::source::Sources;
use oxyc_ir::stack;
use oxyc_ir::{Program, UnitId, visit};

pub use debug::DebugInfo;
use machine::Machine;
use module::{ModuleEmitter, Piece};
use oxyc_passes::target::Target;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The number after `-O`. It and the processor are filled in for each piece, from its units.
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

impl Options {
    /// With the level and the processor of a piece's units.
    fn of(&self, program: &Program, piece: &Piece) -> Options {
        let flags = piece.units.first().map(|&id| program.units[id].flags.clone()).unwrap_or_default();
        Options { level: flags.level, target: Target::of(&flags), ..self.clone() }
    }
}

/// The program as optimised LLVM IR.
pub fn text(program: &Program, sources: &Sources, options: &Options) -> String {
    let (context, pieces) = (Context::create(), cut(program, 1));
    let modules = pieces.iter().map(|piece| {
        let options = options.of(program, piece);
        ModuleEmitter::emit(&context, &Machine::new(program, &options), program, sources, &options, piece)
    });
    let whole = modules.reduce(|whole, part| {
        whole.link_in_module(part).expect("each symbol is defined in one piece");
        whole
    });
    whole.expect("there is a piece").to_string()
}

/// The program as ELF objects. A big one is cut up and compiled on as many threads.
pub fn objects(program: &Program, sources: &Sources, options: &Options, threads: usize) -> Vec<Vec<u8>> {
    stack::map(&cut(program, threads), threads, |piece| {
        let (context, options) = (Context::create(), &options.of(program, piece));
        let machine = Machine::new(program, options);
        let module = ModuleEmitter::emit(&context, &machine, program, sources, options, piece);
        let object = machine.llvm.write_to_memory_buffer(&module, FileType::Object);
        object.expect("LLVM writes x86-64 objects").as_slice().to_vec()
    })
}

/// Runs of units with the same flags, of about equal size. Neighbours stay together, as they tend to call one another.
fn cut(program: &Program, threads: usize) -> Vec<Piece> {
    let size = |id: UnitId| {
        let mut statements = 1;
        visit::stmts(&program.units[id].body, &mut |_| statements += 1);
        statements
    };
    let total: usize = program.units.keys().map(size).sum();
    let count = (total / STATEMENTS_PER_PIECE).clamp(1, threads.max(1));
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
    let piece = |index| Piece { units: units(index), first: index == 0, alone: runs.len() <= 1 };
    (0..runs.len().max(1)).map(piece).collect()
}
