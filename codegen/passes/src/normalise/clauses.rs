//! Gives a loop's clauses to the `LOOP`s nested in it: `INDEPENDENT` to all of them, and `PRIVATE` to
//! one that alone uses the variable. Scratch space that is filled outside a loop is not its own.

use std::collections::HashMap;

use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::plan::directive;
use oxyc_ir::{Program, Stmt, StmtId, StmtKind, VarId, visit};

pub fn inherit(program: &mut Program, analyses: &Analyses) {
    let effects = analyses.effects(program);
    let mut inherited: HashMap<StmtId, (bool, Vec<VarId>)> = HashMap::new();
    for (id, unit) in program.units.iter() {
        let uses = |stmt: &Stmt, var: VarId| {
            let (loc, mut count) = (effects.classes.loc(id, var), 0);
            for body in stmt.blocks() {
                visit::stmts(body, &mut |inner| {
                    count += effects.of_stmt(id, inner).all().filter(|&other| other == loc).count()
                });
            }
            count
        };
        visit::stmts(&unit.body, &mut |outer| {
            // A thread's copy is not that of one iteration of an inner loop.
            let Some((clauses, body)) =
                directive(outer).filter(|own| !own.threaded).zip(outer.blocks().next())
            else {
                return;
            };
            visit::stmts(body, &mut |inner| {
                if directive(inner).is_some() {
                    let (independent, private) = inherited.entry(inner.id).or_default();
                    *independent |= clauses.independent;
                    private
                        .extend(clauses.private.iter().filter(|&&var| uses(inner, var) == uses(outer, var)));
                }
            });
        });
    }
    for unit in program.units.values_mut() {
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            if let Some((independent, private)) = inherited.remove(&stmt.id)
                && let StmtKind::Do(counted) = &mut stmt.kind
                && let Some(directive) = &mut counted.directive
            {
                directive.independent |= independent;
                directive.private.extend(private);
            }
        });
    }
}
