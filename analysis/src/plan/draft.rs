//! Plans one nest, or finds what keeps it replicated.

use std::collections::BTreeSet;

use oxyc_ir::{DimDistribution, LoopDirective, Sharing, Stmt, StmtKind, VarId, visit};

use super::guesses::Guesses;
use super::live_out::LiveOut;
use super::nest::{Nest, Placement, Role, Shared};
use super::report::{Cause, Obstacle};
use crate::alias_classes::Loc;
use crate::cfg;
use crate::context::ReachingDistribution;
use crate::distributions::Distributions;
use crate::footprint::{Footprint, Reference, ScopeId};
use crate::instance::Instance;
use crate::operands::is_text_buffer;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    /// As the statement's directive says.
    Directed,
    /// A plain loop round `LOOP`s, to be one nest with them if that takes no communication inside.
    Around,
    /// A plain loop that follows its data, if that is proved safe.
    Following,
    /// As if the loop had a `LOOP` with this distribution.
    Trial(DimDistribution),
}

pub(super) enum Refusal {
    Obstacles(Vec<Obstacle>),
    /// The inner loops cannot be shared out along with the outer one, or that would not pay.
    Unfit,
}

impl From<Obstacle> for Refusal {
    fn from(obstacle: Obstacle) -> Refusal {
        Refusal::Obstacles(vec![obstacle])
    }
}

/// Plans the nests of one unit.
#[derive(Clone, Copy)]
pub struct Planner<'a, 'p> {
    pub instance: &'a Instance<'a, 'p>,
    pub distributions: &'a Distributions,
    pub live_out: &'a LiveOut<'a, 'p>,
    pub guesses: &'a Guesses<'a, 'p>,
}

pub(super) struct Draft<'a, 'p> {
    pub planner: Planner<'a, 'p>,
    pub instance: &'a Instance<'a, 'p>,
    pub footprint: &'a Footprint<'p>,
    pub stmt: &'p Stmt,
    pub root: ScopeId,
    pub request: Request,
    pub team: u8,
    pub inside: bool,
    /// What any of its `PRIVATE` clauses names.
    listed_private: BTreeSet<Loc>,
}

pub fn directive(stmt: &Stmt) -> Option<&LoopDirective> {
    if let StmtKind::Do(counted) = &stmt.kind { counted.directive.as_ref() } else { None }
}

impl<'p> Planner<'_, 'p> {
    /// Plans a `DO` or an `ON` block. `inside` gives the free axes, within an iteration of another
    /// nest. With no obstacle in the error, there was nothing to share or it would not pay.
    pub fn plan(
        &self,
        stmt: &'p Stmt,
        request: Request,
        inside: Option<u8>,
    ) -> Result<Nest<'p>, Vec<Obstacle>> {
        let effects = self.instance.effects;
        let is_addressed =
            |touched: &crate::effects::ModRef| touched.all().any(|loc| effects.is_addressed(loc));
        let alone = std::slice::from_ref(stmt);
        if let Some(at) =
            effects.classes.addressed.and_then(|_| effects.find(self.instance.id, alone, is_addressed))
        {
            return Err(vec![Obstacle::new(Cause::Indirection, at.span)]);
        }
        let footprint = Footprint::of(self.instance, alone);
        let root = footprint.scope_of(stmt).ok_or_else(Vec::new)?;
        let (team, inside) = (inside.unwrap_or(3), inside.is_some());
        let mut listed_private = BTreeSet::new();
        visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
            let listed = directive(inner).into_iter().flat_map(|directive| &directive.private);
            listed_private.extend(listed.map(|&var| self.instance.loc(var)))
        });
        let draft = Draft {
            listed_private,
            planner: *self,
            instance: self.instance,
            footprint: &footprint,
            stmt,
            root,
            request,
            team,
            inside,
        };
        let loops = draft.shared_loops(true);
        let is_unplaced = loops[0].axes() == 0;
        if loops[0].spanned == 0 || is_unplaced && request == Request::Directed && !draft.follows_data() {
            return Err(Vec::new());
        }
        let mut obstacles = draft.side_effect_obstacles();
        obstacles.extend(draft.record_obstacle());
        if !obstacles.is_empty() {
            return Err(obstacles);
        }
        let can_unfuse = loops.len() > 1 && !is_unplaced;
        let attempt = match draft.attempt(loops) {
            Err(Refusal::Unfit) if can_unfuse => draft.attempt(draft.shared_loops(false)),
            attempt => attempt,
        };
        attempt.map_err(|refusal| match refusal {
            Refusal::Obstacles(obstacles) => obstacles,
            Refusal::Unfit => Vec::new(),
        })
    }
}

impl<'p> Draft<'_, 'p> {
    pub fn body(&self) -> &'p [Stmt] {
        self.stmt.blocks().next().map_or(&[], Vec::as_slice)
    }

    pub fn reaching(&self, var: VarId) -> Option<ReachingDistribution> {
        self.planner.distributions.reaching(self.instance, var).filter(|_| !self.inside)
    }

    pub fn follows_data(&self) -> bool {
        self.request == Request::Following
            || directive(self.stmt).is_some_and(|directive| directive.sharing == Sharing::Copy)
    }

    /// Whether no directive asked for the nest, so that it is made only where all is plain.
    pub fn is_optional(&self) -> bool {
        matches!(self.request, Request::Around | Request::Following)
    }

    pub fn is_independent(&self) -> bool {
        directive(self.stmt).is_some_and(|directive| directive.independent)
    }

    pub fn trusts_clauses(&self) -> bool {
        self.instance.unit().flags.trusts_clauses
    }

    /// Whether the compiler itself has made a variable private.
    fn is_own_to_iteration(&self, var: VarId) -> bool {
        is_text_buffer(&self.instance.unit().vars[var])
            || self.stmt.tentative().is_some_and(|tentative| tentative.own.contains(&var))
    }

    pub fn is_listed_private(&self, var: VarId) -> bool {
        self.listed_private.contains(&self.instance.loc(var))
    }

    /// Whether a variable is private to one loop's iterations, and not just to the nest's.
    pub fn is_vouched_for(&self, stmt: &Stmt, var: VarId) -> bool {
        let names = |&listed: &VarId| self.instance.loc(listed) == self.instance.loc(var);
        self.is_own_to_iteration(var)
            || directive(stmt).is_some_and(|directive| directive.private.iter().any(names))
    }

    /// Whether a `PRIVATE` clause covers each of the nest's references to a variable.
    pub fn is_declared_private(&self, var: VarId) -> bool {
        let footprint = self.footprint;
        let declares = |scope: ScopeId| {
            let own = footprint.scopes[scope].stmt.filter(|_| footprint.is_own(Some(scope)));
            own.is_some_and(|stmt| self.is_vouched_for(stmt, var))
        };
        self.is_own_to_iteration(var)
            || self.is_listed_private(var)
                && footprint
                    .within(self.root)
                    .filter(|each| each.var == var)
                    .all(|each| footprint.around(each.scope).any(declares))
    }

    /// The same, where that needs no check.
    pub fn is_trusted_private(&self, var: VarId) -> bool {
        (self.trusts_clauses() || self.is_own_to_iteration(var)) && self.is_declared_private(var)
    }

    /// The loops inside the outer one that are shared out and hold a reference.
    pub fn inner_loops<'l>(&self, loops: &'l [Shared<'p>], reference: &Reference) -> Vec<&'l Shared<'p>> {
        loops[1..]
            .iter()
            .filter(|inner| self.footprint.is_within(reference.scope, Some(inner.scope)))
            .collect()
    }

    fn side_effect_obstacles(&self) -> Vec<Obstacle> {
        let side_effects = self.instance.effects.side_effects(self.instance.id, self.body());
        let leaving = cfg::escape(self.body()).map(|jump| {
            Obstacle::new(if jump.kind == StmtKind::Return { Cause::Return } else { Cause::Jump }, jump.span)
        });
        let outside = side_effects
            .output
            .or(side_effects.outside)
            .filter(|_| self.stmt.tentative().is_none())
            .map(|at| Obstacle::new(Cause::InputOutput, at));
        let foreign = side_effects
            .impure
            .filter(|_| !self.is_independent())
            .map(|at| Obstacle::new(Cause::ForeignCall, at));
        [outside, leaving, foreign].into_iter().flatten().collect()
    }

    /// The PEs pass on whole elements of arrays. No merge takes part of a record, and an address holds on one PE only.
    fn record_obstacle(&self) -> Option<Obstacle> {
        let (vars, records) = (&self.instance.unit().vars, &self.instance.effects.program.records);
        self.footprint.references.values().filter(|each| each.writes).find_map(|each| {
            let var = &vars[each.var];
            let cause = match var.ty.is_record() {
                _ if var.dope.is_some() || records.holds_dopes(var.ty) => Cause::Address,
                true if !var.is_array() => Cause::Record,
                _ => return None,
            };
            Some(Obstacle::of(cause, &var.name, each.stmt.span))
        })
    }

    /// Whether it is a dummy that was given for a pointer or a strided section, of which only the run can tell more.
    pub(super) fn lies_anywhere(&self, var: VarId) -> bool {
        let declared = &self.instance.unit().vars[var];
        !declared.exclusive
            && declared.distribution.as_ref().is_some_and(|own| own.class == oxyc_ir::Class::Inherited)
    }

    /// Whether a reference updates the result of an intrinsic, such as `MATMUL`, or `SUM` with `DIM`.
    pub(super) fn is_intrinsic_total(&self, reference: &Reference) -> bool {
        let declared = &self.instance.unit().vars[reference.var];
        reference.update.is_some()
            && declared.temporary
            && !matches!(declared.storage, oxyc_ir::Storage::Area(..))
    }

    pub(super) fn is_record(&self, var: VarId) -> bool {
        self.instance.unit().vars[var].ty.is_record()
    }

    /// Whether PEs would share storage that an iteration allocates, which the footprint does not follow.
    fn shares_own_storage(&self, loops: &[Shared]) -> bool {
        let own = visit::allocated(self.body());
        !visit::reallocated(self.body()).is_empty()
            || loops[1..].iter().any(|inner| {
                let touched = self.instance.effects.of_block(self.instance.id, inner.body());
                let mut outer =
                    own.difference(&visit::allocated(inner.body())).copied().collect::<Vec<_>>().into_iter();
                outer.any(|var| touched.all().any(|loc| loc == self.instance.loc(var)))
            })
    }

    pub fn blank(&self, loops: Vec<Shared<'p>>) -> Nest<'p> {
        Nest { team: self.team, inside: self.inside, loops, ..Nest::default() }
    }

    fn attempt(&self, loops: Vec<Shared<'p>>) -> Result<Nest<'p>, Refusal> {
        let footprint = self.footprint;
        if loops[1..]
            .iter()
            .any(|inner| footprint.scopes[inner.scope].escapes || footprint.range_of(inner.scope).is_none())
            || self.shares_own_storage(&loops)
        {
            return Err(Refusal::Unfit);
        }
        let has_error_exit =
            self.instance.effects.side_effects(self.instance.id, self.body()).error_exit.is_some();
        let mut nest = Nest { in_order: has_error_exit, has_error_exit, ..self.blank(loops) };
        self.plan_scalars(&mut nest)?;
        // A PE that has taken an error exit would miss a merge in the middle of an iteration.
        if has_error_exit
            && (nest.loops[0].axes() == 0 || nest.loops[1..].iter().any(|inner| !inner.merges.is_empty()))
        {
            return Err(Refusal::Unfit);
        }
        self.plan_arrays(&mut nest)?;
        if self.is_optional() && !self.pays(&nest) {
            return Err(Refusal::Unfit);
        }
        nest.deferred_bytes = self.deferred_bytes(&nest);
        nest.too_few = self.too_few_pes(&nest);
        nest.may_take_turns = nest.too_few > 1 && self.may_take_turns(&nest);
        let is_simple = |role: Role| !matches!(role, Role::Sum(_) | Role::Compared);
        let mut stamped_inside = false;
        visit::stmts(self.body(), &mut |stmt| {
            stamped_inside |= directive(stmt).is_some() && !nest.stamps.is_empty()
        });
        if nest.loops.len() == 1
            && nest.handler.is_none()
            && nest.guards.is_empty()
            && nest.beliefs.is_empty()
            && nest.checks.are_none()
            && !stamped_inside
            && nest.tentative().is_none()
            && !self.defers_under_directive(&nest)
            && nest.accesses.iter().all(|access| is_simple(access.role))
        {
            nest.spare = self.team & !nest.loops[0].axes();
        }
        Ok(nest)
    }

    fn pays(&self, nest: &Nest) -> bool {
        let footprint = self.footprint;
        let is_shared = |scope: Option<ScopeId>| {
            nest.loops.iter().any(|each| each.axes() != 0 && footprint.is_within(scope, Some(each.scope)))
        };
        let mut calls = footprint
            .scopes
            .iter()
            .filter(|(_, scope)| scope.stmt.is_some_and(|stmt| matches!(stmt.kind, StmtKind::Call(_))));
        // What a call does outside the shared loops may be better shared out by itself.
        if calls.any(|(scope, _)| !is_shared(Some(scope))) {
            return false;
        }
        if self.request == Request::Around {
            let mut unshared = footprint.within(self.root).filter(|each| !is_shared(each.scope));
            let in_plain_loop = |each: &Reference| {
                each.scope != Some(self.root) && each.writes && self.reaching(each.var).is_some()
            };
            let is_balanced = |each: &Shared| each.is_fixed || !matches!(each.placement, Placement::Own(_));
            // The section of a diagonal is the whole matrix, which every PE would fetch.
            let index = footprint.scopes[self.root].range.as_ref().map(|range| range.index);
            let is_diagonal = |each: &Reference| {
                let moving =
                    each.subscripts.iter().filter(|at| index.is_some_and(|index| at.mentions(&index)));
                self.reaching(each.var).is_some() && moving.count() > 1
            };
            // Only a nest's outer loop can relay its totals, or spare the iterations that contend for none.
            return nest.deferred_arrays.is_empty()
                && !unshared.any(|each| in_plain_loop(each) || is_diagonal(each))
                && nest.loops.iter().all(is_balanced);
        }
        let mut written = nest.accesses.iter().filter(|access| access.writes).peekable();
        if written.peek().is_some() {
            return written.all(|access| {
                self.reaching(access.section.var).is_some() || matches!(access.role, Role::Sum(_))
            });
        }
        let broadcast = &self.instance.effects[self.instance.id].broadcast;
        !nest.accesses.iter().any(|access| broadcast.contains(&access.section.var))
    }
}
