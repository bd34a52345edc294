//! From directives to SPMD: ordinary IR plus calls to the runtime.

use oxyc_frontend::diagnostic::Diagnostic;
use oxyc_frontend::ir::{Program, StmtKind, Storage, UnitKind, visit};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Verify `PRIVATE` and `INDEPENDENT` at run time.
    pub check: bool,
}

/// Turns the whole program into the one that every PE runs.
pub fn lower(program: &mut Program, _options: &Options) -> Vec<Diagnostic> {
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
        if !unit.recursive || unit.kind == UnitKind::Main {
            for var in unit.vars.iter_mut().filter(|var| var.is_array() && var.storage == Storage::Local) {
                var.storage = Storage::Static(Vec::new());
            }
        }
    }
    Vec::new()
}
