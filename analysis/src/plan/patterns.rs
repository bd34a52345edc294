//! What the elements that a nest touches depend on. That says how seldom its shadows need be filled, and which
//! subscripts a stale value can reach.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::source::Span;
use oxyc_ir::{Do, Expr, Place, StmtKind, Storage, Type, UnitId, VarId, visit};

use super::draft::Draft;
use super::nest::Nest;
use crate::alias_classes::{Loc, Root};
use crate::footprint::beliefs::{Belief, Confines};
use crate::operands::{loads, shape_exprs};
use crate::uniformity::{Uniformity, changing};

/// With more inputs than this, a loop's verdict is not kept.
const MOST_INPUTS: usize = 96;

fn places<'p>(draft: &Draft<'_, 'p>) -> Vec<(UnitId, &'p Place)> {
    let mut all = Vec::new();
    for (unit, block) in draft.instance.reached(draft.body()) {
        visit::block_places(block, &mut |place| all.push((unit, place)));
    }
    all
}

fn roots(draft: &Draft, unit: UnitId, var: VarId) -> BTreeSet<Root> {
    let effects = draft.instance.effects;
    draft.planner.live_out.aliases.roots(effects, unit, effects.classes.loc(unit, var))
}

/// Those that may be in the storage of some variables.
fn places_of<'p>(draft: &Draft<'_, 'p>, vars: &[VarId]) -> Vec<(UnitId, &'p Place)> {
    let own: BTreeSet<Root> = vars.iter().flat_map(|&var| roots(draft, draft.instance.id, var)).collect();
    places(draft)
        .into_iter()
        .filter(|&(unit, place)| !roots(draft, unit, place.var).is_disjoint(&own))
        .collect()
}

fn counted<'p>(draft: &Draft<'_, 'p>) -> Option<&'p Do> {
    if let StmtKind::Do(counted) = &draft.stmt.kind { Some(counted) } else { None }
}

fn all_hold(uniformity: Option<Uniformity>, places: &[(UnitId, &Place)]) -> bool {
    uniformity.is_some_and(|uniformity| places.iter().all(|&(unit, place)| uniformity.holds_for(unit, place)))
}

/// Whether all iterations touch the same elements of some arrays.
pub(super) fn are_alike(draft: &Draft, arrays: &[VarId]) -> bool {
    all_hold(
        counted(draft).and_then(|counted| Uniformity::new(draft.instance, counted)),
        &places_of(draft, arrays),
    )
}

/// Fills in what follows from the shadows of a nest.
pub(super) fn note<'p>(draft: &Draft<'_, 'p>, nest: &mut Nest<'p>) {
    let (instance, checks) = (draft.instance, &mut nest.checks);
    let vars: Vec<VarId> = checks.shadows.iter().map(|shadow| shadow.var).collect();
    if vars.iter().all(|&var| instance.unit().vars[var].is_array()) {
        checks.is_alike = nest.loops.len() == 1 && are_alike(draft, &vars);
        checks.rests_on = inputs(draft, &vars);
    }
    let stale: Vec<VarId> =
        checks.shadows.iter().filter(|each| each.may_be_stale()).map(|each| each.var).collect();
    if !stale.is_empty() {
        let sources = stale.iter().map(|&var| instance.loc(var)).collect();
        let uniformity = counted(draft).and_then(|counted| Uniformity::despite(instance, counted, sources));
        checks.confinements = confinements(draft, &stale, &uniformity);
        checks.stale_sizes = stale_sizes(draft, &uniformity);
    }
}

fn stale_sizes(draft: &Draft, uniformity: &Option<Uniformity>) -> Vec<(UnitId, Span)> {
    let mut found = Vec::new();
    for (unit, block) in draft.instance.reached(draft.body()) {
        let vars = &draft.instance.effects.program.units[unit].vars;
        let differs = |expr: &Expr| {
            uniformity.as_ref().map_or_else(|| !loads(expr).is_empty(), |known| known.differs(unit, expr))
        };
        visit::stmts(block, &mut |stmt| {
            let may_be_stale = match &stmt.kind {
                StmtKind::Do(counted) => {
                    [&counted.start, &counted.end, &counted.step].into_iter().any(differs)
                }
                StmtKind::Allocate(var) => shape_exprs(&vars[*var]).any(differs),
                _ => false,
            };
            found.extend(may_be_stale.then_some((unit, stmt.span)));
        });
    }
    found
}

/// The variables that settle which elements of some arrays each iteration touches.
fn inputs(draft: &Draft, arrays: &[VarId]) -> Option<Vec<VarId>> {
    let (instance, counted, places) = (draft.instance, counted(draft)?, places_of(draft, arrays));
    let is_idle = |locs: BTreeSet<Loc>| all_hold(Uniformity::despite(instance, counted, locs), &places);
    is_idle(changing(instance, counted)).then_some(())?;
    let written = instance.written_by(std::slice::from_ref(draft.stmt));
    let read = instance.effects.of_block(instance.id, &counted.body).reads;
    (read.len() <= MOST_INPUTS).then_some(())?;
    let is_known = |var: &VarId| {
        let declared = &instance.unit().vars[*var];
        // An array may run on into a neighbour, and a scalar may be the start of an array.
        let is_alone = || {
            !draft.planner.live_out.aliases.has_neighbours(instance.effects, instance.id, instance.loc(*var))
        };
        let stays = || {
            let mut own = draft.footprint.within(draft.root).filter(|each| each.var == *var);
            own.all(|each| !each.spills && draft.footprint.is_in_bounds(each, 0..each.subscripts.len()))
        };
        match declared.is_array() {
            true => is_alone() || declared.storage != Storage::Dummy && stays(),
            false => declared.ty != Type::Char && instance.is_plain_scalar(*var) && stays(),
        }
    };
    let deciding = read.difference(&written).filter(|&&loc| !is_idle([loc].into()));
    deciding.map(|&loc| instance.var_of(loc).filter(is_known)).collect()
}

/// What keeps within storage the elements whose subscripts, or whose being touched, may depend on some variables.
fn confinements(draft: &Draft, stale: &[VarId], uniformity: &Option<Uniformity>) -> Vec<Belief> {
    let effects = draft.instance.effects;
    let (mut seen, mut beliefs) = (HashSet::new(), Vec::new());
    for (unit, place) in places(draft).into_iter().filter(|each| !each.1.subscripts().is_empty()) {
        let is_adrift = uniformity.as_ref().is_none_or(|known| known.is_adrift(unit, place.var));
        if !is_adrift && uniformity.as_ref().is_some_and(|known| known.holds_for(unit, place))
            || !seen.insert((unit, place))
        {
            continue;
        }
        let declared = &effects.program.units[unit].vars[place.var];
        let has_end = declared.dims.last().is_some_and(|dim| dim.upper.is_some() && dim.extent() != Some(1));
        let room = |root: Root| {
            let after = if let Root::Class(class) = root {
                effects.classes.room(effects.program, class)[1]
            } else {
                0
            };
            Some(effects.classes.bytes(effects.program, root)? + after)
        };
        let most = roots(draft, unit, place.var).into_iter().map(room).collect::<Option<Vec<u64>>>();
        let most = most.and_then(|all| all.into_iter().max()?.checked_div(declared.element_bytes()?));
        let confines = match declared.storage {
            Storage::Dummy | Storage::View if has_end && !is_adrift => vec![Confines::Strictly],
            Storage::Dummy | Storage::View => {
                [Confines::Allocation].into_iter().chain(most.map(Confines::First)).collect()
            }
            Storage::Area(..) if !has_end => most.map(Confines::First).into_iter().collect(),
            _ => vec![Confines::Strictly],
        };
        let belief = |confines| Belief { var: stale[0], unit, place: place.clone(), confines, writes: true };
        beliefs.extend(confines.into_iter().map(belief));
    }
    beliefs
}
