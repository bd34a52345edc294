//! The calling context of a unit: what its dummies overlap, how they are distributed, and which PEs are running it
//! together.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::source::Span;
use oxyc_ir::{Callee, Class, DimDistribution, Distribution, Partition, VarId};

use crate::alias_classes::Loc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallingContext {
    /// Set for a call from inside a shared loop: the torus axes that are still free.
    pub inside: Option<u8>,
    /// The dummies that are distributed.
    pub distributions: BTreeMap<VarId, ReachingDistribution>,
    pub overlaps: Overlaps,
    pub procedures: BTreeMap<VarId, Callee>,
    /// The array dummies whose actual argument is no array.
    pub stubs: BTreeSet<VarId>,
}

/// Pairs of a dummy and another location that may overlap, among those that a unit touches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Overlaps(BTreeSet<(Loc, Loc)>);

impl Overlaps {
    pub fn may_overlap(&self, a: Loc, b: Loc) -> bool {
        a == b || self.0.contains(&(a.min(b), a.max(b)))
    }

    /// Adds the pairs of another, and says whether any is new.
    pub(crate) fn join(&mut self, other: Overlaps) -> bool {
        let before = self.0.len();
        self.0.extend(other.0);
        self.0.len() > before
    }

    pub(crate) fn insert(&mut self, a: Loc, b: Loc) {
        self.0.insert((a.min(b), a.max(b)));
    }

    /// The other locations that may overlap this one.
    pub fn partners(&self, loc: Loc) -> impl Iterator<Item = Loc> {
        self.0.iter().filter_map(move |&(a, b)| if a == loc { Some(b) } else { (b == loc).then_some(a) })
    }
}

/// How a variable lies over the PEs. It guides the choice of code, and no answer rests on it.
#[derive(Clone, Debug, Eq)]
pub struct ReachingDistribution {
    /// One for each dimension.
    pub per_dim: Vec<Option<DimDistribution>>,
    /// The data directive, which equality ignores.
    pub origin: Span,
}

impl PartialEq for ReachingDistribution {
    fn eq(&self, other: &Self) -> bool {
        self.per_dim == other.per_dim
    }
}

impl std::hash::Hash for ReachingDistribution {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.per_dim.hash(state);
    }
}

impl ReachingDistribution {
    pub(crate) fn of(distribution: &Distribution) -> Option<ReachingDistribution> {
        let reaching =
            ReachingDistribution { per_dim: distribution.per_dim.clone(), origin: distribution.span };
        (distribution.class != Class::Local && reaching.per_dim.iter().any(Option::is_some))
            .then_some(reaching)
    }

    /// What a dummy of some rank sees of it.
    pub fn seen_as(&self, rank: usize) -> ReachingDistribution {
        let mut per_dim = self.per_dim.clone();
        if rank > per_dim.len() {
            // A piece of a work array: its planes are distributed as the array is.
            let last = per_dim
                .last()
                .copied()
                .flatten()
                .filter(|distribution| distribution.partition == Partition::Split);
            per_dim = vec![None; rank - 1];
            per_dim.push(last);
        }
        per_dim.truncate(rank);
        ReachingDistribution { per_dim, origin: self.origin }
    }

    pub fn is_distributed(&self, dim: usize) -> bool {
        self.per_dim[dim].is_some()
    }
}
