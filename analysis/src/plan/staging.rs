//! Chooses the loops that run in [stages](super::stages), of those that the planner could not share out as they stand.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{Sharing, Stmt, StmtId, StmtKind, UnitId, visit};

use super::draft::directive;
use super::live_out::LiveOut;
use super::report::{self, Kind, Report};
use super::stages::{self, Stages};
use crate::effects::Effects;

/// `shared` has the bodies of the nests. What has been said of a loop that is chosen is taken back.
pub(super) fn choose<'p>(
    effects: &Effects<'p>,
    live_out: &LiveOut<'_, 'p>,
    candidates: &[(UnitId, &'p Stmt)],
    mut shared: Vec<(UnitId, &'p [Stmt])>,
    (reports, diagnostics): (&mut [Report], &mut Vec<Diagnostic>),
) -> HashMap<StmtId, Stages> {
    let mut divided = Vec::new();
    for &(unit, stmt) in candidates {
        let Some(written) = directive(stmt) else { continue };
        match stages::divide(effects, live_out, unit, stmt) {
            Ok(stages) => {
                shared.extend(stmt.blocks().map(|body| (unit, &body[..])));
                divided.push((stmt, written, stages));
            }
            Err(Some(obstacle)) => {
                let better = [obstacle];
                for warning in diagnostics.iter_mut().filter(|each| each.span == written.span) {
                    *warning = report::warning(written.span, "loop", &better).unwrap_or(warning.clone());
                }
                let own = reports.iter_mut().filter(|each| (each.unit, each.span) == (unit, stmt.span));
                own.filter(|each| !each.obstacles.is_empty())
                    .for_each(|each| each.obstacles = better.to_vec());
            }
            Err(None) => {}
        }
    }
    if divided.is_empty() {
        return HashMap::new();
    }
    // Iterations call the units as they are written, so those must stay plain.
    let (nested, called) = reached(effects, &shared);
    let mut chosen = HashMap::new();
    for (stmt, written, stages) in divided.into_iter().filter(|(_, _, stages)| !called.contains(&stages.unit))
    {
        diagnostics.retain(|each| each.span != written.span);
        let axes = if let Sharing::Distributed(distribution) = written.sharing {
            distribution.mapping.axes()
        } else {
            3
        };
        for report in reports.iter_mut().filter(|each| (each.unit, each.span) == (stages.unit, stmt.span)) {
            *report = Report::replicated(report.unit, report.span, Vec::new());
            if !nested.contains(&stmt.id) {
                (report.kind, report.axes) = (Kind::Staged, axes);
            }
        }
        chosen.extend((!nested.contains(&stmt.id)).then_some((stmt.id, stages)));
    }
    chosen
}

/// The statements in some blocks, and the units that they lead to.
fn reached(effects: &Effects, blocks: &[(UnitId, &[Stmt])]) -> (BTreeSet<StmtId>, BTreeSet<UnitId>) {
    let (mut stmts, mut units, mut waiting) = (BTreeSet::new(), BTreeSet::new(), blocks.to_vec());
    while let Some((unit, block)) = waiting.pop() {
        visit::stmts(block, &mut |stmt| {
            stmts.insert(stmt.id);
            if let StmtKind::Call(call) = &stmt.kind {
                let new = effects
                    .calls
                    .targets(unit, &call.callee)
                    .units
                    .into_iter()
                    .filter(|&id| units.insert(id));
                waiting.extend(new.map(|id| (id, &effects.program.units[id].body[..])));
            }
        });
    }
    (stmts, units)
}
