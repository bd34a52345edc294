//! Settles a unit's jumps, and then the extremes and directives whose meaning depends on its blocks.

mod extremes;
mod flatten;
mod loops;
mod structure;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{StmtKind, Unit};

pub fn settle(unit: &mut Unit, diagnostics: &mut Vec<Diagnostic>) {
    flatten::flatten(unit, diagnostics);
    structure::structure(unit);
    if unit.body.last().is_some_and(|last| last.kind == StmtKind::Return) {
        unit.body.pop();
    }
    extremes::mark(&mut unit.body);
    loops::check(&mut unit.body, &mut Vec::new(), diagnostics);
}
