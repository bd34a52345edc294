//! How the references to some storage may bring PEs into conflict.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::draft::Draft;
use super::nest::Shared;
use super::report::Dependence;
use crate::alias_classes::Loc;
use crate::footprint::cover::Cover;
use crate::footprint::dependence::Carried;
use crate::footprint::{RefId, Reference, ScopeId};

/// A nest's references to variables that may share storage.
pub(super) struct Group<'f, 'p> {
    pub references: Vec<(RefId, &'f Reference<'p>)>,
    /// Empty unless they are all to one variable, which is written.
    pub cover: Cover,
}

#[derive(Default)]
pub(super) struct Conflicts {
    /// Whether different iterations of the outer loop may write in one section.
    pub outer_clash: bool,
    /// Whether one may read what an earlier one wrote.
    pub outer_flow: bool,
    /// Whether the subscripts behind those two have no closed form.
    pub irregular: bool,
    /// Whether PEs that share an outer iteration may write in one section.
    pub inner_clash: bool,
    /// The inner loops between whose PEs values may flow.
    pub crossed: BTreeSet<ScopeId>,
    pub dependence: Option<Dependence>,
}

/// A reference, with what is needed of it in each pair.
struct Party<'f, 'l, 'p> {
    id: RefId,
    reference: &'f Reference<'p>,
    /// The shared loops that it stands in, but for the outer one.
    around: Vec<&'l Shared<'p>>,
    constants: Vec<Option<i64>>,
    is_affine: bool,
    /// Whether a subscript has the outer loop's index.
    moves: bool,
}

impl Party<'_, '_, '_> {
    /// Whether constant subscripts keep two references apart.
    fn misses(&self, other: &Party) -> bool {
        let differ = |(a, b): (&Option<i64>, &Option<i64>)| a.zip(*b).is_some_and(|(a, b)| a != b);
        self.reference.var == other.reference.var && self.constants.iter().zip(&other.constants).any(differ)
    }
}

impl Conflicts {
    /// Whether testing a pair may show anything new.
    fn may_learn_from(&self, write: &Party, other: &Party, is_distributed: bool) -> bool {
        let may_be_irregular = !(self.irregular || write.is_affine && other.is_affine);
        let (at_outer, at_inner) = if other.reference.writes {
            (!self.outer_clash, !self.inner_clash && !write.around.is_empty())
        } else {
            let lacks_distance = self.dependence.as_ref().is_none_or(|known| known.distance.is_none());
            (
                !self.outer_flow || lacks_distance && write.moves,
                write.around.iter().any(|inner| !self.crossed.contains(&inner.scope)),
            )
        };
        at_inner || is_distributed && (at_outer || may_be_irregular)
    }
}

impl<'f, 'p> Group<'f, 'p> {
    pub fn all(&self) -> impl Iterator<Item = &'f Reference<'p>> {
        self.references.iter().map(|each| each.1)
    }

    pub fn writes(&self) -> impl Iterator<Item = &'f Reference<'p>> {
        self.all().filter(|each| each.writes)
    }

    /// Each write with each reference, leaving out repeats.
    pub fn pairs(&self) -> Vec<[(RefId, &'f Reference<'p>); 2]> {
        let distinct = self.distinct();
        let writes = distinct.iter().filter(|each| each.1.writes);
        writes.flat_map(|&write| distinct.iter().map(move |&other| [write, other])).collect()
    }

    /// Of references that are alike, the first write, and the first and the last read.
    fn distinct(&self) -> Vec<(RefId, &'f Reference<'p>)> {
        let mut ends = HashMap::new();
        for &(id, each) in &self.references {
            let key =
                (each.var, &each.subscripts, each.scope, each.writes, each.spills, self.cover.reads.get(&id));
            let ends = ends.entry(key).or_insert([id; 2]);
            ends[1] = if each.writes { ends[0] } else { id };
        }
        let kept: HashSet<RefId> = ends.into_values().flatten().collect();
        self.references.iter().copied().filter(|each| kept.contains(&each.0)).collect()
    }
}

impl<'a, 'p> Draft<'a, 'p> {
    /// The nest's arrays, and the scalars that have other names.
    pub(super) fn groups(&self) -> Vec<Group<'a, 'p>> {
        let (instance, footprint) = (self.instance, self.footprint);
        let mut groups: Vec<(BTreeSet<Loc>, Vec<_>)> = Vec::new();
        for (id, reference) in
            footprint.references.iter().filter(|(_, each)| footprint.is_within(each.scope, Some(self.root)))
        {
            let starts_array = reference.spills
                && instance.unit().vars[reference.var].storage == oxyc_ir::Storage::Dummy
                && !(self.is_independent() && (self.trusts_clauses() || self.is_given_away(reference.var)));
            if instance.is_plain_scalar(reference.var) && !starts_array {
                continue;
            }
            let mut joined = (
                instance
                    .context
                    .overlaps
                    .partners(reference.loc)
                    .chain([reference.loc])
                    .collect::<BTreeSet<Loc>>(),
                Vec::new(),
            );
            for (locs, references) in
                groups.extract_if(.., |group| !group.0.is_disjoint(&joined.0)).collect::<Vec<_>>()
            {
                joined.0.extend(locs);
                joined.1.extend(references);
            }
            joined.1.push((id, reference));
            groups.push(joined);
        }
        let group = |(_, mut references): (_, Vec<(RefId, &'a Reference<'p>)>)| {
            references.sort_by_key(|each| each.0);
            let var = references[0].1.var;
            let is_simple = references.iter().all(|each| each.1.var == var)
                && references.iter().any(|each| each.1.writes);
            Group { cover: if is_simple { footprint.cover(var) } else { Cover::default() }, references }
        };
        let mut groups: Vec<Group> = groups.into_iter().map(group).collect();
        groups.sort_by_key(|group| group.references[0].0);
        groups
    }

    /// Whether one iteration of a scope writes all that a read in it reads.
    pub(super) fn is_covered(&self, group: &Group, read: RefId, scope: ScopeId) -> bool {
        group
            .cover
            .reads
            .get(&read)
            .is_some_and(|&covered_in| self.footprint.is_within(covered_in, Some(scope)))
    }

    pub(super) fn conflicts(&self, group: &Group<'a, 'p>, loops: &[Shared<'p>]) -> Conflicts {
        let footprint = self.footprint;
        let shared: Vec<ScopeId> = loops.iter().map(|each| each.scope).collect();
        let is_distributed = loops[0].axes() != 0 && footprint.scopes[self.root].repeats;
        // Two references conflict at the inner loops only within one iteration of this.
        let level = Some(self.root).filter(|_| loops[0].axes() != 0);
        let mut found = Conflicts::default();
        let party = |(id, reference): (RefId, &'a Reference<'p>)| Party {
            id,
            reference,
            around: self.inner_loops(loops, reference),
            constants: footprint.constant_subscripts(reference, &shared),
            is_affine: reference.subscripts.iter().all(|index| footprint.is_affine(index)),
            moves: footprint.scopes[self.root]
                .range
                .as_ref()
                .is_some_and(|range| reference.subscripts.iter().any(|index| index.mentions(&range.index))),
        };
        let (mut distinct, mut seen) = (group.distinct(), HashSet::new());
        if loops.len() == 1 {
            // From outside, the references of one inner loop are as good as those of its like.
            distinct.retain(|&(id, each)| {
                let kind = (each.var, each.writes, each.spills, self.is_covered(group, id, self.root));
                footprint.pattern(each, self.root).is_none_or(|pattern| seen.insert((kind, pattern)))
            });
        }
        let parties: Vec<Party> = distinct.into_iter().map(party).collect();
        let writes = parties.iter().filter(|party| party.reference.writes);
        for (first, second) in writes.flat_map(|write| parties.iter().map(move |other| (write, other))) {
            if first.misses(second) || !found.may_learn_from(first, second, is_distributed) {
                continue;
            }
            let Party { id: write_id, reference: write, around: ref around_write, .. } = *first;
            let Party { id: other_id, reference: other, around: ref around_other, .. } = *second;
            let is_aligned = |inner: &Shared| {
                around_other.iter().any(|theirs| self.are_aligned((write, inner), (other, theirs)))
            };
            let is_separate =
                |scope: ScopeId| footprint.sections_are_separate([write, other], scope, &shared);
            let are_apart = || footprint.sections_are_apart([write, other], &shared);
            let (mut carried, mut clashes) = (Carried::No, false);
            if other.writes {
                clashes = is_distributed && !is_separate(self.root) && !are_apart();
                let holds = |inner: &&Shared| {
                    is_aligned(inner)
                        || footprint.is_within(other.scope, Some(inner.scope)) && is_separate(inner.scope)
                };
                found.inner_clash |= !around_write.iter().all(holds) && !are_apart();
            } else {
                if is_distributed && !self.is_covered(group, other_id, self.root) {
                    carried = footprint.carried(write, other, self.root);
                }
                for inner in around_write
                    .iter()
                    .filter(|inner| !self.is_covered(group, other_id, inner.scope) && !is_aligned(inner))
                {
                    let is_inside = footprint.is_within(other.scope, Some(inner.scope));
                    let mut common = footprint.around(Some(inner.scope)).filter(|&scope| {
                        Some(scope) != level && footprint.is_within(other.scope, Some(scope))
                    });
                    let follows =
                        !is_inside && other_id > write_id && footprint.may_meet(write, other, level);
                    if carried != Carried::No
                        || follows
                        || common.any(|scope| footprint.carried(write, other, scope) != Carried::No)
                    {
                        found.crossed.insert(inner.scope);
                    }
                }
            }
            if clashes || carried != Carried::No {
                found.outer_clash |= clashes;
                found.outer_flow |= !clashes;
                let mut dims = write.subscripts.iter().zip(&other.subscripts);
                let is_uniform = write.var == other.var
                    && dims.any(|(a, b)| footprint.index_shift(a, b, self.root).is_some());
                found.irregular |= !(is_uniform || first.is_affine && second.is_affine);
                let distance = if let Carried::At(distance) = carried { Some(distance) } else { None };
                if found
                    .dependence
                    .as_ref()
                    .is_none_or(|known| known.distance.is_none() && distance.is_some())
                {
                    let name = self.instance.name(write.var).to_owned();
                    found.dependence =
                        Some(Dependence { name, write: write.span(), other: other.span(), distance });
                }
            }
        }
        found
    }

    /// Whether the outer loop and the one just inside it may be run tile by tile.
    pub(super) fn can_tile(&self, group: &Group, second: ScopeId) -> bool {
        let footprint = self.footprint;
        group.pairs().into_iter().all(|[(_, write), (_, other)]| {
            // `Some(None)` if they never meet.
            let direction = |scope: ScopeId| {
                let step = footprint.scopes[scope].range.as_ref()?.step.as_constant()?;
                let shift = write
                    .subscripts
                    .iter()
                    .zip(&other.subscripts)
                    .find_map(|(a, b)| footprint.index_shift(a, b, scope))?;
                Some(shift.map(|shift| shift.signum() * step.signum()))
            };
            let is_plain = write.var == other.var && !write.spills && !other.spills;
            is_plain
                && match (direction(self.root), direction(second)) {
                    (Some(None), _) | (_, Some(None)) => true,
                    (Some(Some(outer)), Some(Some(inner))) if outer * inner >= 0 => true,
                    _ => !footprint.may_meet(write, other, None),
                }
        })
    }
}
