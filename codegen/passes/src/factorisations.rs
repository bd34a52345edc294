//! Blocks the factorisations whose loops are shared, provided that those loops stay regular.

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::plan::report::Kind;
use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::{self as ir, Program};

use crate::loops::{Transformed, shared_steps};
use crate::{exclusive, spmd, survey};

/// If it changes the program, it says how, and gives the diagnostics of the program as written.
pub fn block(program: &mut Program, analyses: &Analyses) -> Option<(Vec<Transformed>, Vec<Diagnostic>)> {
    let mut blocked = shared_steps::may_block(program).then(|| program.clone())?;
    spmd::keep_unset_scalars(&mut blocked, analyses);
    let original = blocked.clone();
    exclusive::mark(&mut blocked, analyses, false);
    let transformed = shared_steps::block(&mut blocked, analyses, &spmd::runtime::TEAM_SIZE);
    if transformed.is_empty() {
        return None;
    }
    debug_assert_eq!(ir::verify(&blocked), Ok(()), "after blocking shared loops");
    let (diagnostics, (reports, new)) =
        (survey::survey(&original, analyses).1, survey::survey(&blocked, analyses));
    let mut split = reports.iter().filter(|report| transformed.iter().any(|each| each.span == report.span));
    let is_sound = split.all(|report| report.kind == Kind::Regular && report.dependences.is_empty())
        && new.iter().all(|each| diagnostics.contains(each))
        && diagnostics.iter().all(|each| each.severity != Severity::Error);
    is_sound.then(|| {
        *program = blocked;
        (transformed, diagnostics)
    })
}
