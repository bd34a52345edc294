//! What each array is to a nest, and the sections by which the runtime moves it.

use std::collections::BTreeSet;

use oxyc_ir::{BinaryOp, Expr, ReduceOp, Stmt, StmtKind, VarId};

use super::conflicts::{Conflicts, Group};
use super::draft::{Draft, Refusal, Request};
use super::nest::{Access, Merge, Nest, Placement, Role, Wavefront};
use super::report::{Cause, Obstacle};
use super::sums::only_counts;
use crate::footprint::Rectangle;
use crate::footprint::dependence::Carried;
use crate::footprint::section::{Ranges, Section, Sweep};
use crate::footprint::{Reference, ScopeId, Sym, Symbol, Value};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Treatment {
    Read,
    Private,
    /// Private, with the elements that the last iteration leaves.
    Last(Rectangle),
    Regular,
    Sum(ReduceOp),
    Carried,
    MayDepend,
    /// The symbol handler finds the elements, and the order of the iterations.
    Ordered,
    /// The symbol handler finds the elements, and `INDEPENDENT` is trusted for the rest.
    Independent,
    Compared,
    /// The iterations note what they touch of it.
    Shadowed,
}

pub(super) struct ArrayPlan<'f, 'p> {
    pub group: Group<'f, 'p>,
    pub conflicts: Conflicts,
    pub treatment: Treatment,
    /// Whether the symbol handler reports its references. Of what is only read, it reports the irregular ones.
    pub inspected: bool,
}

impl ArrayPlan<'_, '_> {
    /// Whether the symbol handler is sure to report one of its references.
    pub fn is_inspected(&self, draft: &Draft, reference: &Reference) -> bool {
        self.inspected
            && self.treatment != Treatment::MayDepend
            && (self.treatment != Treatment::Read || draft.is_irregular(reference))
    }
}

impl<'a, 'p> Draft<'a, 'p> {
    pub(super) fn plan_arrays(&self, nest: &mut Nest<'p>) -> Result<(), Refusal> {
        let mut arrays = Vec::new();
        for mut group in self.groups() {
            let mut conflicts = self.conflicts(&group, &nest.loops);
            let mut treatment = self.checked_treatment(nest, &group, &conflicts)?;
            if matches!(treatment, Treatment::MayDepend | Treatment::Ordered)
                && let Some((scratch, guards)) = self.guarded_scratch(nest, &group)
            {
                (group, conflicts, treatment) = (scratch.group, scratch.conflicts, scratch.treatment);
                let holds = |value| Expr::binary(BinaryOp::Ge, self.footprint.expr(value), Expr::long(0));
                nest.add_guards(guards.iter().map(holds));
            }
            if matches!(treatment, Treatment::MayDepend | Treatment::Ordered)
                && nest.loops.len() == 1
                && !(self.trusts_clauses() && self.is_independent())
                && self.can_shadow(nest, &group)
                && self.seems_scratch(&group)
            {
                treatment = Treatment::Shadowed;
            }
            // Neither a symbol handler nor a shadow tells components apart. The PEs' sections are compared instead.
            let is_record = group.all().any(|each| self.is_record(each.var));
            if is_record && matches!(treatment, Treatment::Ordered | Treatment::Shadowed) {
                treatment = Treatment::MayDepend;
            }
            let inspected = !is_record
                && match treatment {
                    Treatment::Read | Treatment::Sum(_) => group.all().any(|each| self.is_irregular(each)),
                    Treatment::MayDepend | Treatment::Ordered => true,
                    _ => false,
                };
            // An `ON` block has no iterations to put in order.
            let inspected =
                inspected && (self.footprint.scopes[self.root].repeats || treatment != Treatment::MayDepend);
            let is_compared = treatment == Treatment::MayDepend
                && self.request == Request::Following
                && group.writes().all(|each| self.lies_anywhere(each.var));
            let inspected = inspected && !is_compared;
            if self.is_optional()
                && (inspected
                    || treatment == Treatment::MayDepend && !is_compared
                    || matches!(treatment, Treatment::Sum(_))
                        && self.follows_data()
                        && !group.all().all(|each| self.is_intrinsic_total(each)))
            {
                return Err(Refusal::Unfit);
            }
            arrays.push(ArrayPlan { group, conflicts, treatment, inspected });
        }
        self.plan_wavefront(nest, &mut arrays)?;
        let index_arrays = self.plan_handler(nest, &mut arrays)?;
        nest.in_order |= nest.handler.is_some() && self.levels_would_disturb(&arrays);
        self.plan_shadows(nest, &arrays)?;
        self.plan_doubts(nest, &arrays)?;
        let shadowed = nest.checks.shadows.iter().map(|shadow| &shadow.var);
        let sliced = nest.handler.iter().flat_map(|slice| slice.assigned.iter().chain(&slice.index_arrays));
        let inspected =
            arrays.iter().filter(|array| array.inspected).map(|array| &array.group.references[0].1.var);
        if let Some(&var) = shadowed.chain(sliced).chain(inspected).find(|&&var| self.is_record(var)) {
            return Err(Obstacle::of(Cause::Record, self.instance.name(var), self.stmt.span).into());
        }
        self.plan_relay(nest, &arrays);

        let shared: Vec<ScopeId> = nest.loops.iter().map(|each| each.scope).collect();
        let all = shared
            .iter()
            .map(|&scope| self.footprint.range_of(scope))
            .collect::<Option<_>>()
            .ok_or(Refusal::Unfit)?;
        let mut ranges = Ranges { all, shared };
        for array in &arrays {
            if let Treatment::Sum(op) = array.treatment {
                self.note_repeated(nest, 0, op, &array.group.writes().collect::<Vec<_>>())?;
                match self.deferred_names(&array.group) {
                    Some(names) if only_counts(&array.group) => nest.counting_arrays.extend(names),
                    names => nest.deferred_arrays.extend(names),
                }
            }
            match array.treatment {
                Treatment::Private | Treatment::Last(_) => nest.private.push(array.group.references[0].1.var),
                Treatment::Shadowed
                    if self.is_private_group(&array.group) || self.seems_scratch(&array.group) =>
                {
                    nest.private.push(array.group.references[0].1.var)
                }
                Treatment::Sum(_) => {}
                _ => nest.dependences.extend(array.conflicts.dependence.clone()),
            }
            nest.accesses.extend(self.accesses(array, &index_arrays, &mut ranges));
        }
        nest.probes = self.probes(&arrays, &index_arrays, &mut ranges);
        nest.ranges = ranges.all;
        nest.batches = self.batches(nest, &arrays).unwrap_or_default();
        self.guard_bounds(nest, &arrays, &index_arrays)
    }

    /// An array that every iteration writes alike, as scratch space, if it is that when the program's
    /// sizes are related as they seem to be: where `nx2+1` and `points(1)-1` are two names for one number.
    fn guarded_scratch(
        &self,
        nest: &Nest<'p>,
        group: &Group<'a, 'p>,
    ) -> Option<(ArrayPlan<'a, 'p>, Vec<Value>)> {
        let (footprint, var) = (self.footprint, group.references[0].1.var);
        let index = footprint.scopes[self.root].range.as_ref()?.index;
        let is_alike = |each: &Reference| {
            each.var == var
                && each.subscripts.iter().all(|at| !at.mentions(&index) && footprint.is_bounded(at))
        };
        if self.inside || !group.references[0].1.writes || !group.all().all(is_alike) {
            return None;
        }
        let guess = |(sym, symbol): (Sym, &Symbol)| match symbol {
            Symbol::Invariant(expr) => Some((sym, self.planner.guesses.of(self.instance.id, expr))),
            _ => None,
        };
        footprint.with_guards(footprint.symbols.iter().filter_map(guess).collect(), || {
            let group = Group { references: group.references.clone(), cover: footprint.cover(var) };
            group
                .references
                .iter()
                .all(|&(id, each)| each.writes || self.is_covered(&group, id, self.root))
                .then_some(())?;
            let conflicts = self.conflicts(&group, &nest.loops);
            let treatment = self.treatment(nest, &group, &conflicts).ok()?;
            matches!(treatment, Treatment::Private | Treatment::Last(_)).then_some(ArrayPlan {
                group,
                conflicts,
                treatment,
                inspected: false,
            })
        })
    }

    /// Whether running a PE's iterations level by level could break a dependence that the levels leave out.
    fn levels_would_disturb(&self, arrays: &[ArrayPlan]) -> bool {
        let has = |treatment: Treatment| arrays.iter().any(|array| array.treatment == treatment);
        let is_overwritten_later = |group: &Group| {
            group.pairs().into_iter().any(|[(_, write), (id, read)]| {
                !read.writes
                    && !self.is_covered(group, id, self.root)
                    && self.footprint.carried(read, write, self.root) != Carried::No
            })
        };
        let is_left_out = |array: &ArrayPlan| match array.treatment {
            Treatment::Regular => is_overwritten_later(&array.group),
            // Its references are reported only if PEs turn out to conflict in it.
            Treatment::MayDepend => has(Treatment::Ordered),
            _ => false,
        };
        (has(Treatment::Ordered) || has(Treatment::MayDepend)) && arrays.iter().any(is_left_out)
    }

    /// Whether a subscript that decides who owns the element has no closed form.
    pub(super) fn is_irregular(&self, reference: &Reference) -> bool {
        let per_dim = self.reaching(reference.var).map_or(Vec::new(), |reaching| reaching.per_dim);
        per_dim
            .iter()
            .zip(&reference.subscripts)
            .any(|(distribution, subscript)| distribution.is_some() && !self.footprint.is_affine(subscript))
    }

    /// The treatment of an array that a clause is trusted for.
    pub(super) fn as_private(
        &self,
        nest: &Nest<'p>,
        group: &Group,
        conflicts: &Conflicts,
    ) -> Result<Treatment, Refusal> {
        let chain = |each: &Reference| self.inner_loops(&nest.loops, each).last().map(|inner| inner.scope);
        let is_confined = group.all().all(|each| chain(each) == chain(group.references[0].1));
        if is_confined || conflicts.crossed.is_empty() { Ok(Treatment::Private) } else { Err(Refusal::Unfit) }
    }

    /// What can be proved, whatever the clauses say.
    pub(super) fn treatment(
        &self,
        nest: &Nest<'p>,
        group: &Group<'a, 'p>,
        conflicts: &Conflicts,
    ) -> Result<Treatment, Refusal> {
        let Some(first) = group.writes().next() else { return Ok(Treatment::Read) };
        let (instance, var, loops) = (self.instance, first.var, &nest.loops);
        let is_single = group.all().all(|each| each.var == var);
        if let Some(scalar) = group
            .writes()
            .find(|each| each.subscripts.is_empty() || instance.context.stubs.contains(&each.var))
        {
            return Err(Obstacle::of(Cause::SharedStorage, instance.name(scalar.var), scalar.span()).into());
        }
        let is_inner_clear = !conflicts.inner_clash && conflicts.crossed.is_empty();
        let is_outer_clear = !conflicts.outer_clash && !conflicts.outer_flow;
        let is_regular = is_outer_clear && is_inner_clear;
        let is_scratch = is_single
            && group
                .references
                .iter()
                .all(|&(id, each)| each.writes || self.is_covered(group, id, self.root));
        // Results in `COMMON` may be read through another member, though nothing names them again.
        let is_result = (is_regular || group.all().all(|each| each.writes))
            && self.planner.live_out.aliases.has_neighbours(instance.effects, instance.id, first.loc);
        if is_scratch && !(is_regular && (is_result || self.reaching(var).is_some())) {
            if !conflicts.crossed.is_empty() && conflicts.outer_clash {
                return Err(Refusal::Unfit);
            }
            // A later run in which a guard fails would read what this one leaves.
            let is_read = || match self.footprint.is_guessing() {
                true => self.planner.live_out.is_read(instance.id, self.stmt, first.loc),
                false => self.planner.live_out.is_read_after_scratch(instance.id, self.stmt, first.loc),
            };
            if conflicts.crossed.is_empty() && !is_result && !is_read() {
                return Ok(Treatment::Private);
            }
            if let Some(block) =
                self.footprint.last_block(var, &group.cover, self.root).filter(|_| conflicts.outer_clash)
            {
                let is_fused = group.writes().any(|each| !self.inner_loops(loops, each).is_empty());
                return if is_fused { Err(Refusal::Unfit) } else { Ok(Treatment::Last(block)) };
            }
        }
        if is_regular {
            return Ok(Treatment::Regular);
        }
        let ty = |each: &Reference| instance.unit().vars[each.var].ty;
        if let Some(update) = first
            .update
            .as_ref()
            .filter(|update| update.order.suits_runtime())
            .filter(|_| group.all().all(|each| each.update == first.update && ty(each) == ty(first)))
        {
            return Ok(Treatment::Sum(update.op));
        }
        let runs_forwards = !conflicts.outer_flow || loops[0].placement.is_split();
        if !conflicts.outer_clash && !conflicts.inner_clash && !conflicts.irregular && runs_forwards {
            return Ok(Treatment::Carried);
        }
        match conflicts.irregular {
            true if loops.len() > 1 => Err(Refusal::Unfit),
            true => Ok(Treatment::Ordered),
            false => Ok(Treatment::MayDepend),
        }
    }

    /// Makes a pipeline of two loops if it can, and leaves to run time what no pipeline can carry.
    fn plan_wavefront(&self, nest: &mut Nest<'p>, arrays: &mut [ArrayPlan]) -> Result<(), Refusal> {
        let carried = || arrays.iter().filter(|array| array.treatment == Treatment::Carried);
        if carried().next().is_none() {
            return Ok(());
        }
        let outer_flow = carried().any(|array| array.conflicts.outer_flow);
        let crossed: BTreeSet<ScopeId> =
            carried().flat_map(|array| array.conflicts.crossed.iter().copied()).collect();
        let is_alone =
            !arrays.iter().any(|array| matches!(array.treatment, Treatment::MayDepend | Treatment::Ordered));
        let second = self
            .second_loop(nest, arrays)
            .filter(|second| is_alone && crossed.iter().all(|scope| scope == second));
        if let Some(second) = second {
            if nest.loops.get(1).is_none_or(|inner| inner.scope != second) {
                nest.loops.insert(1, self.shared(second, Placement::Everywhere));
            }
            nest.wavefront = Some(if outer_flow { Wavefront::Strips } else { Wavefront::Across });
        } else if !crossed.is_empty() && (outer_flow || self.is_optional()) {
            return Err(Refusal::Unfit);
        } else if !crossed.is_empty() || !is_alone {
            for array in arrays.iter_mut().filter(|array| array.treatment == Treatment::Carried) {
                (array.treatment, array.inspected) = (Treatment::MayDepend, true);
            }
        }
        Ok(())
    }

    /// The loop that is all of the outer one's body, if the two may be run tile by tile.
    fn second_loop(&self, nest: &Nest<'p>, arrays: &[ArrayPlan]) -> Option<ScopeId> {
        let mut stmts = self.body().iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Label(_)));
        let stmt =
            stmts.next().filter(|stmt| matches!(stmt.kind, StmtKind::Do(_)) && stmts.next().is_none())?;
        let is_split = nest.number_of(stmt).is_none_or(|number| nest.loops[number].placement.is_split());
        self.footprint.scope_of(stmt).filter(|&second| {
            is_split && self.footprint.has_fixed_range(second) && self.can_run_in_tiles(nest, arrays, stmt)
        })
    }

    /// Whether the outer loop and one in it may be run tile by tile, as far as what is in both goes.
    pub(super) fn can_run_in_tiles(&self, nest: &Nest<'p>, arrays: &[ArrayPlan], stmt: &Stmt) -> bool {
        let footprint = self.footprint;
        let Some(second) = footprint.scope_of(stmt) else { return false };
        let own = nest.number_of(stmt).map(|number| &nest.loops[number]);
        // The second loop must by itself be fit to share out, as far as scalars go.
        let mut alone = self.blank(vec![
            self.shared(self.root, Placement::Everywhere),
            self.shared(second, nest.loops[0].placement.clone()),
        ]);
        let is_free = own.is_some() || nest.loops[0].axes() != 0 && self.plan_scalars(&mut alone).is_ok();
        let is_simple = |each: &super::nest::Shared| {
            each.inductions.is_empty()
                && each
                    .merges
                    .iter()
                    .all(|merge| matches!(merge.1, Merge::Reduce(_) | Merge::Deferred | Merge::Latest))
        };
        let can_tile = |array: &ArrayPlan| match array.treatment {
            Treatment::Regular | Treatment::Carried => self.can_tile(&array.group, second),
            Treatment::Private => array
                .group
                .references
                .iter()
                .all(|&(id, each)| each.writes || self.is_covered(&array.group, id, second)),
            _ => matches!(array.treatment, Treatment::Read | Treatment::Sum(_)),
        };
        is_free
            && !nest.in_order
            && footprint.scopes[self.root].repeats
            && !footprint.scopes[second].escapes
            && own.is_none_or(|own| nest.loops[0].axes() != 0 || !own.keeps_index)
            && nest.loops.iter().chain(&alone.loops).all(is_simple)
            && nest.loops[1..].iter().all(|inner| inner.merges.is_empty())
            && arrays.iter().all(can_tile)
    }

    fn accesses(
        &self,
        array: &ArrayPlan,
        index_arrays: &BTreeSet<VarId>,
        ranges: &mut Ranges,
    ) -> Vec<Access> {
        let (group, treatment) = (&array.group, &array.treatment);
        let role = match *treatment {
            Treatment::Private | Treatment::Shadowed => return Vec::new(),
            Treatment::Read | Treatment::Regular | Treatment::Independent => Role::Plain,
            Treatment::Last(_) => Role::Last,
            Treatment::Sum(op) => Role::Sum(op),
            Treatment::Carried => Role::Carried,
            Treatment::MayDepend | Treatment::Ordered => Role::MayDepend,
            Treatment::Compared => Role::Compared,
        };
        let mut accesses: Vec<Access> = Vec::new();
        let moves = |&&(id, reference): &&(_, &Reference)| {
            let is_own_value = *treatment == Treatment::Regular && self.is_covered(group, id, self.root);
            reference.writes || !is_own_value && !matches!(role, Role::Sum(_) | Role::Last)
        };
        for bundle in self.footprint.bundles(group.references.iter().filter(moves).map(|each| each.1)) {
            let reference = bundle.first;
            let inspected = array.is_inspected(self, reference);
            let anywhere = || Section { guards: vec![0], ..self.footprint.anywhere(reference) };
            let section = match treatment {
                Treatment::Last(block) => {
                    let mut range = |lo, hi| {
                        ranges.position([self.footprint.expr(lo), self.footprint.expr(hi), Expr::long(1)])
                    };
                    let sweeps = block.iter().map(|(lo, hi)| Some(Sweep::over(range(lo, hi))));
                    Section { subscripts: sweeps.collect(), ..anywhere() }
                }
                _ if inspected || role == Role::Compared => anywhere(),
                _ => self.footprint.section_of_bundle(&bundle, ranges),
            };
            let entire =
                reference.replaces && reference.certain && section.exact && !matches!(role, Role::Sum(_));
            let (reads, writes, spills) =
                (!reference.writes, reference.writes, reference.spills && !inspected);
            let is_same =
                |known: &&mut Access| known.inspected == inspected && known.section.has_elements_of(&section);
            match accesses.iter_mut().find(is_same) {
                Some(known) => {
                    (known.reads, known.writes) = (known.reads || reads, known.writes || writes);
                    (known.entire, known.spills) = (known.entire || entire, known.spills || spills);
                }
                None => {
                    let is_index_array = index_arrays.contains(&reference.var) && role != Role::Last;
                    accesses.push(Access {
                        section,
                        role,
                        reads,
                        writes,
                        entire,
                        spills,
                        inspected,
                        is_index_array,
                    });
                }
            }
        }
        accesses
    }
}
