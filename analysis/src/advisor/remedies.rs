//! The smallest edit that frees a loop of a scalar that it carries from one iteration to the next, where stages cannot.

use std::collections::BTreeSet;

use oxyc_ir::source::Span;
use oxyc_ir::{Do, Stmt, StmtKind, UnitId, VarId, visit};

use crate::alias_classes::Loc;
use crate::effects::Effects;
use crate::effects::ModRef;
use crate::operands::loads;
use crate::reduction::other_terms;

pub struct Remedy {
    /// The statements that it speaks of.
    pub places: Vec<(Span, String)>,
    pub help: String,
    /// Whether stages see to such a scalar in a loop that has other work.
    pub suits_stages: bool,
}

/// A statement of the loop, and what it does.
struct Member<'p> {
    stmt: &'p Stmt,
    mod_ref: ModRef,
    /// Whether it runs just once in every iteration.
    plain: bool,
}

pub fn for_scalar(effects: &Effects, unit: UnitId, counted: &Do, var: VarId) -> Remedy {
    let vars = &effects.program.units[unit].vars;
    let (name, index, loc) = (&vars[var].name, &vars[counted.var].name, effects.classes.loc(unit, var));
    let mut steps = Vec::new();
    visit::stmts(&counted.body, &mut |stmt| {
        let plain = counted.body.iter().any(|own| own.id == stmt.id);
        steps.push(Member { stmt, mod_ref: effects.of_stmt(unit, stmt), plain });
    });
    let written: BTreeSet<Loc> = steps.iter().flat_map(|step| &step.mod_ref.writes).copied().collect();
    let writers: Vec<&Member> = steps.iter().filter(|step| step.mod_ref.writes.contains(&loc)).collect();
    let added = |step: &Member<'_>| match &step.stmt.kind {
        StmtKind::Assign(place, value) => other_terms(value, place).map(|terms| {
            let mut read = terms.into_iter().flat_map(|(term, _)| loads(term));
            read.all(|place| {
                place.var != counted.var && !written.contains(&effects.classes.loc(unit, place.var))
            })
        }),
        _ => None,
    };
    // For each update that is a sum: whether it always adds the same.
    let sums: Option<Vec<bool>> = writers.iter().map(|step| added(step)).collect();
    let always = writers.iter().all(|step| step.plain);
    let own = made_from(&steps, loc, |loc| !matches!(loc, Loc::Var(var) if vars[var].is_array()));
    let is_steered =
        |step: &Member| step.stmt.blocks().next().is_some() && !step.mod_ref.reads.is_disjoint(&own);
    let term_feeds_back = |step: &&Member| match &step.stmt.kind {
        StmtKind::Assign(place, value) if let Some(terms) = other_terms(value, place) => {
            let mut read = terms.into_iter().flat_map(|(term, _)| loads(term));
            read.any(|place| own.contains(&effects.classes.loc(unit, place.var)))
        }
        _ => step.mod_ref.exposed.iter().any(|read| *read != loc && own.contains(read)),
    };
    let feeds_back = writers.iter().any(term_feeds_back) || !always && steps.iter().any(is_steered);
    let (mut places, mut suits_stages) = (Vec::new(), true);
    let mut recurrence = || {
        suits_stages = false;
        format!(
            "each value of `{name}` is made from the last: move any work that does not lead to `{name}` to a loop of its own, which can be shared out"
        )
    };
    let help = match sums {
        _ if feeds_back => recurrence(),
        _ if !writers.iter().any(|step| step.mod_ref.exposed.contains(&loc)) => match always {
            true => format!(
                "`{name}` is left over from the iteration before: work that value out again here, from `{index}`"
            ),
            false => format!(
                "set `{name}` at the start of each iteration; or, if no iteration reads it without setting it first, give the loop a `LOOP` with `PRIVATE({name})`, which the run checks"
            ),
        },
        Some(steady) if always && !steady.contains(&false) => {
            format!(
                "`{name}` grows by equal steps: compute it from `{index}` and its first value, which may change its rounding"
            )
        }
        Some(_) if vars[var].ty.is_int() => format!(
            "`{name}` counts places: count in a loop of its own first, store where each iteration starts, and begin each with `{name} = first({index})`"
        ),
        Some(_) => format!(
            "`{name}` is a running sum: store its terms in an array here, add them up in a loop of its own, and use the sums in a third"
        ),
        None if writers
            .iter()
            .all(|step| step.mod_ref.exposed.iter().all(|read| *read == loc || !written.contains(read))) =>
        {
            places.extend(writers.iter().map(|step| (step.stmt.span, format!("this advances `{name}`"))));
            format!(
                "`{name}` steps through a sequence, as a random seed does: start each iteration by setting `{name}` from \
                 `{index}`, which changes the numbers unless that jumps ahead in the sequence"
            )
        }
        None => recurrence(),
    };
    Remedy { places, help, suits_stages }
}

/// A location, and all that the loop makes from its value.
fn made_from(steps: &[Member], loc: Loc, is_followed: impl Fn(Loc) -> bool) -> BTreeSet<Loc> {
    let mut all = BTreeSet::from([loc]);
    loop {
        let before = all.len();
        for step in steps {
            if !step.mod_ref.reads.is_disjoint(&all) {
                all.extend(step.mod_ref.writes.iter().filter(|&&loc| is_followed(loc)));
            }
        }
        if all.len() == before {
            return all;
        }
    }
}
