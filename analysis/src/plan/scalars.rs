//! The scalars that a nest writes: private ones, inductions, reductions and last values.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{ReduceClause, ReduceOp, Stmt, StmtKind, Type, VarId, visit};

use super::draft::{Draft, Refusal, directive};
use super::nest::{Merge, Nest, Shared};
use super::report::{Cause, Obstacle};
use crate::alias_classes::Loc;
use crate::footprint::{Footprint, Reference};
use crate::induction;
use crate::instance::Instance;
use crate::liveness::Liveness;
use crate::operands::loads;
use crate::reduction::{self, Order, Update};

/// The references in one loop, by their variable.
type Uses<'f, 'p> = BTreeMap<VarId, Vec<&'f Reference<'p>>>;

/// The statements of a nest that may write each location, and whether each is sure to.
type Writers<'p> = HashMap<Loc, Vec<(&'p Stmt, bool)>>;

/// How a variable is reduced, if every reference to it is part of such an update.
fn reduction_in(uses: &Uses, var: VarId) -> Option<Update> {
    let update = uses[&var][0].update.clone()?;
    let writes = uses[&var].iter().filter(|each| each.writes).count();
    let only_follows = |companion: &VarId| {
        uses.get(companion).is_some_and(|own| own.len() == writes && own.iter().all(|each| each.writes))
    };
    (uses[&var].iter().all(|each| each.update.as_ref() == Some(&update))
        && update.companions.iter().all(only_follows))
    .then_some(update)
}

/// A callee's updates cannot be replayed, and it shows only whether it has changed the variable.
fn can_keep_order(references: &[&Reference], update: &Update) -> bool {
    update.order.suits_runtime()
        || update.order == Order::Ties && !update.latest
        || references.iter().all(|each| !matches!(each.stmt.kind, StmtKind::Call(_)))
}

/// The errors in a loop's `REDUCE` clauses.
pub fn check_clauses<'p>(instance: &Instance<'_, 'p>, stmt: &'p Stmt) -> Vec<Diagnostic> {
    let StmtKind::Do(counted) = &stmt.kind else { return Vec::new() };
    let is_derived =
        directive(stmt).is_some_and(|directive| directive.quiet || directive.tentative.is_some());
    if is_derived || counted.all_reductions().next().is_none() {
        return Vec::new();
    }
    let footprint = Footprint::of(instance, std::slice::from_ref(stmt));
    let Some(scope) = footprint.scope_of(stmt) else { return Vec::new() };
    let check = |clause: &ReduceClause| {
        let (name, op) = (instance.name(clause.var), format!("{:?}", clause.op).to_uppercase());
        let wanted = match clause.op {
            ReduceOp::MaxLoc => ReduceOp::Max,
            ReduceOp::MinLoc => ReduceOp::Min,
            op => op,
        };
        let own: Vec<&Reference> =
            footprint.within(scope).filter(|each| each.loc == instance.loc(clause.var)).collect();
        let is_unseen = |each: &&Reference| {
            each.place.is_none()
                && footprint.is_own(each.scope)
                && matches!(each.stmt.kind, StmtKind::Call(_))
        };
        let error = |message: String| Diagnostic::error(clause.span, message);
        // OpenMP's `REDUCTION` only permits another order.
        (!instance.unit().vars[clause.var].thread_safe).then_some(())?;
        // A pass may have cut the updates out of a loop that has no directive.
        if own.is_empty() && !counted.reductions.contains(clause) {
            return Some(
                error(format!("`{name}` is no {op} reduction: the loop does not use it"))
                    .with_help("remove it from the clause"),
            );
        }
        // The runtime cannot combine those, so they keep the serial order.
        let is_wide = |each: &&Reference| reduction::passes_through_wide(each.stmt, each.var);
        if instance.unit().vars[clause.var].ty.is_wide() || own.iter().any(is_wide) {
            return None;
        }
        let fits = |each: &&&Reference| {
            each.update.as_ref().is_some_and(|update| {
                update.op == wanted && clause.indices.iter().all(|index| update.companions.contains(index))
            })
        };
        // What is left of `p = p*1` once constants are folded.
        let is_idle = |each: &Reference| matches!(&each.stmt.kind, StmtKind::Assign(place, value) if value.as_var() == Some(place.var));
        let odd = own
            .iter()
            .find(|each| each.var == clause.var && !fits(each) && !is_unseen(each) && !is_idle(each))?;
        let help = format!(
            "in the loop, a reduction is named only where it is updated, as in `{}`",
            example(clause, name, instance.unit().vars[clause.var].ty)
        );
        let label = format!("this is no {op} update of `{name}`");
        Some(error(format!("`{name}` is no {op} reduction")).with_label(odd.span(), label).with_help(help))
    };
    counted.all_reductions().filter_map(check).collect()
}

fn example(clause: &ReduceClause, name: &str, ty: Type) -> String {
    match clause.op {
        ReduceOp::Sum => format!("{name} = {name} + x"),
        ReduceOp::Product => format!("{name} = {name} * x"),
        ReduceOp::Max => format!("{name} = MAX({name}, x)"),
        ReduceOp::Min => format!("{name} = MIN({name}, x)"),
        ReduceOp::And if ty.is_int() => format!("{name} = IAND({name}, x)"),
        ReduceOp::Or if ty.is_int() => format!("{name} = IOR({name}, x)"),
        ReduceOp::Xor if ty.is_int() => format!("{name} = IEOR({name}, x)"),
        ReduceOp::And => format!("{name} = {name} .AND. x"),
        ReduceOp::Or => format!("{name} = {name} .OR. x"),
        ReduceOp::Xor => format!("{name} = {name} .NEQV. x"),
        ReduceOp::MaxLoc => format!("IF (x .GT. {name}) THEN; {name} = x; where = i; END IF"),
        ReduceOp::MinLoc => format!("IF (x .LT. {name}) THEN; {name} = x; where = i; END IF"),
    }
}

impl<'p> Draft<'_, 'p> {
    pub(super) fn plan_scalars(&self, nest: &mut Nest<'p>) -> Result<(), Refusal> {
        let within_nest = Liveness::new(
            self.instance.effects,
            self.instance.id,
            std::slice::from_ref(self.stmt),
            &BTreeSet::new(),
        );
        let writers = self.writers();
        for number in 0..nest.loops.len() {
            let obstacles = self.plan_loop(nest, number, &within_nest, &writers)?;
            if !obstacles.is_empty() {
                return Err(if number == 0 { Refusal::Obstacles(obstacles) } else { Refusal::Unfit });
            }
        }
        Ok(())
    }

    fn plan_loop(
        &self,
        nest: &mut Nest<'p>,
        number: usize,
        within_nest: &Liveness,
        writers: &Writers,
    ) -> Result<Vec<Obstacle>, Refusal> {
        let (instance, footprint) = (self.instance, self.footprint);
        let Shared { stmt, scope, .. } = nest.loops[number];
        let (counted, is_placed) = (nest.loops[number].counted(), nest.loops[number].axes() != 0);
        let body = Liveness::new(instance.effects, instance.id, nest.loops[number].body(), &BTreeSet::new());
        let (exposed, overwritten) = (body.at_entry(), body.overwritten());
        let mut inductions = counted
            .map_or(Vec::new(), |counted| induction::variables(instance.effects, instance.id, counted));
        inductions.retain(|(_, step)| {
            is_placed && loads(step).iter().all(|place| instance.is_plain_scalar(place.var))
        });
        if let Some(counted) = counted.filter(|counted| !instance.is_plain_scalar(counted.var)) {
            return Ok(vec![Obstacle::of(Cause::SharedStorage, instance.name(counted.var), stmt.span)]);
        }

        let mut uses = Uses::new();
        footprint.within(scope).for_each(|each| uses.entry(each.var).or_default().push(each));
        let scalars = footprint
            .within(scope)
            .filter(|each| each.writes && each.subscripts.is_empty() && instance.is_plain_scalar(each.var));
        let mut written: BTreeSet<VarId> = scalars.map(|each| each.var).collect();
        counted.iter().for_each(|counted| _ = written.remove(&counted.var));
        stmt.tentative()
            .into_iter()
            .flat_map(|tentative| &tentative.own)
            .for_each(|var| _ = written.remove(var));
        for outer in
            nest.loops[..number].iter().filter(|outer| footprint.is_within(Some(scope), Some(outer.scope)))
        {
            for (var, merge) in &outer.merges {
                match merge {
                    Merge::Extreme { companions, .. } => {
                        written.retain(|other| other != var && !companions.contains(other))
                    }
                    Merge::Reduce(_) | Merge::Deferred | Merge::Replay => _ = written.remove(var),
                    _ => {}
                }
            }
        }
        let reductions: BTreeMap<VarId, Update> = written
            .iter()
            .filter_map(|&var| Some((var, reduction_in(&uses, var)?)))
            .filter(|(_, update)| {
                counted.is_some() && update.companions.iter().all(|other| written.contains(other))
            })
            .filter(|(var, update)| can_keep_order(&uses[var], update))
            .collect();

        let mut obstacles = Vec::new();
        let companions = reductions.values().flat_map(|update| update.companions.clone()).collect();
        for &var in written.difference(&companions) {
            let writes: Vec<&Reference> = uses[&var].iter().copied().filter(|each| each.writes).collect();
            if nest.checks.shadow_of(var).is_some() {
                continue;
            }
            let is_private =
                self.is_trusted_private(var) || self.is_declared_private(var) && self.is_given_away(var);
            let loc = instance.loc(var);
            let outlives = !is_private && self.planner.live_out.is_live(instance.id, self.stmt, loc);
            let merge = if counted.is_none() {
                outlives.then_some(Merge::Adopt)
            } else if let Some(induction) =
                inductions.iter().find(|each| each.0 == var).filter(|_| exposed.contains(&loc))
            {
                nest.loops[number].inductions.push(induction.clone());
                None
            } else if let Some(update) = reductions.get(&var) {
                Some(self.reduce(nest, number, var, update, &writes)?)
            } else if writes
                .iter()
                .all(|each| self.is_foreign(each.stmt) && !self.only_receives(each.stmt, var))
            {
                // `INDEPENDENT` says that at most one iteration changes it.
                if number > 0 {
                    return Err(Refusal::Unfit);
                }
                outlives.then_some(Merge::Changed)
            } else if is_placed && exposed.contains(&loc) && !(is_private && self.is_vouched_for(stmt, var)) {
                if !self.shadow_scalar(nest, number, &uses[&var], true) {
                    obstacles.push(self.carried(&uses[&var], var));
                }
                None
            } else {
                let writers = writers.get(&loc).map_or(&[][..], Vec::as_slice);
                let is_inner = |each: &&Reference| !self.inner_loops(&nest.loops, each).is_empty();
                let is_uncertain = writers.iter().any(|writer| !writer.1);
                let is_wanted = match number {
                    0 => outlives && (is_placed || writes.iter().any(is_inner)),
                    _ => {
                        within_nest.is_live_after(stmt, loc)
                            || outlives && (is_uncertain || nest.loops[0].counted().is_none())
                    }
                };
                let is_here = |writer: &Stmt| footprint.within(scope).any(|each| each.stmt.id == writer.id);
                let unsure = writers
                    .iter()
                    .find(|writer| !writer.1 && is_here(writer.0))
                    .filter(|_| is_placed && !overwritten.contains(&loc));
                if let Some((writer, _)) = unsure.filter(|_| is_wanted) {
                    if self.shadow_scalar(nest, number, &uses[&var], false) {
                        continue;
                    }
                    obstacles.push(Obstacle::of(Cause::UncertainScalar, instance.name(var), writer.span));
                }
                if is_wanted {
                    writers.iter().for_each(|writer| stamp(nest, writer.0, var));
                    nest.in_order |= !overwritten.contains(&loc);
                }
                is_wanted.then_some(Merge::Latest)
            };
            nest.loops[number].merges.extend(merge.map(|merge| (var, merge)));
        }
        Ok(obstacles)
    }

    fn is_foreign(&self, stmt: &Stmt) -> bool {
        self.is_independent()
            && matches!(stmt.kind, StmtKind::Call(_))
            && self.instance.effects.side_effects_of(self.instance.id, stmt).foreign.is_some()
    }

    fn writers(&self) -> Writers<'p> {
        let mut writers = Writers::new();
        visit::stmts(self.body(), &mut |stmt| {
            let mod_ref = self.instance.effects.of_stmt(self.instance.id, stmt);
            for loc in mod_ref.writes {
                writers.entry(loc).or_default().push((stmt, mod_ref.overwritten.contains(&loc)));
            }
        });
        writers
    }

    fn carried(&self, references: &[&Reference], var: VarId) -> Obstacle {
        let first =
            |writes: bool| references.iter().find(|each| each.writes == writes).map(|each| each.span());
        Obstacle {
            read: first(false),
            ..Obstacle::of(
                Cause::CarriedScalar,
                self.instance.name(var),
                first(true).unwrap_or(self.stmt.span),
            )
        }
    }

    fn reduce(
        &self,
        nest: &mut Nest<'p>,
        number: usize,
        var: VarId,
        update: &Update,
        writes: &[&Reference],
    ) -> Result<Merge, Refusal> {
        let Update { op, latest, companions, order } = update.clone();
        self.note_repeated(nest, number, op, writes)?;
        if order.suits_runtime() {
            return Ok(if self.is_deferred(var, update) { Merge::Deferred } else { Merge::Reduce(op) });
        }
        writes.iter().for_each(|write| stamp(nest, write.stmt, var));
        if order == Order::Overflow {
            return Ok(Merge::Replay);
        }
        nest.in_order = true;
        Ok(Merge::Extreme { op, latest, companions, restarts: order == Order::Restarts })
    }

    /// Finds the updates of a loop's reduction that some of its PEs repeat.
    pub(super) fn note_repeated(
        &self,
        nest: &mut Nest<'p>,
        number: usize,
        op: ReduceOp,
        writes: &[&Reference],
    ) -> Result<(), Refusal> {
        for write in writes.iter().filter(|_| !op.is_idempotent()) {
            let around =
                nest.loops.iter().filter(|each| self.footprint.is_within(write.scope, Some(each.scope)));
            let idle = around.fold(nest.loops[number].spanned, |idle, each| idle & !each.axes());
            if idle != 0 {
                reduction::update(write.stmt).ok_or(Refusal::Unfit)?;
                nest.repeated.insert(write.stmt.id, idle);
            }
        }
        Ok(())
    }
}

fn stamp(nest: &mut Nest, stmt: &Stmt, var: VarId) {
    let stamped = nest.stamps.entry(stmt.id).or_default();
    if !stamped.contains(&var) {
        stamped.push(var);
    }
}
