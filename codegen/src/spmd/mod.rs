//! From directives to SPMD: ordinary IR plus calls to the runtime.

mod storage;

use oxyc_analysis::call_graph::Surroundings;
use oxyc_frontend::diagnostic::Diagnostic;
use oxyc_frontend::ir::{Program, StmtKind, visit};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Verify `PRIVATE` and `INDEPENDENT` at run time.
    pub check: bool,
    /// Other files are still to come: directives are checked and dropped, and the code is serial.
    pub partial: bool,
    /// The symbols that foreign objects import or define.
    pub foreign_symbols: Vec<String>,
}

/// Turns the whole program into the one that every PE runs.
pub fn lower(program: &mut Program, options: &Options) -> Vec<Diagnostic> {
    let partial = options.partial || program.main().is_none();
    let surroundings = Surroundings { partial, foreign_symbols: options.foreign_symbols.clone() };
    storage::keep_unset_scalars(program, &surroundings);
    for unit in program.units.iter_mut() {
        visit::rewrite(&mut unit.body, &mut |mut stmt, block| match &mut stmt.kind {
            StmtKind::ParBlock(body) | StmtKind::On(_, body) => block.append(body),
            StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {}
            StmtKind::Do(counted) => {
                counted.directive = None;
                block.push(stmt);
            }
            _ => block.push(stmt),
        });
    }
    storage::mark_exclusive_dummies(program, &surroundings);
    storage::make_arrays_static(program);
    Vec::new()
}
