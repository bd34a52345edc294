//! Deals a plain `SCATTER` out in blocks, where the totals of an ordered sum are to be relayed along it. One iteration
//! at a time, they would change PEs after every term.

use std::collections::{BTreeMap, HashSet};

use oxyc_analysis::plan::Plan;
use oxyc_analysis::plan::nest::{Access, Nest, Placement, Role};
use oxyc_ir::{DimDistribution, Mapping, Partition, Program, Sharing, StmtId, StmtKind, Unit, visit};

/// Each PE keeps this many blocks of the shortest dimension, so that triangular loops stay balanced.
const BLOCKS_PER_PE: u64 = 16;
/// The indices that are dealt in one round: those that give two PEs blocks worth relaying, and more than any need.
const SHORTEST_ROUND: u64 = 16;
const LONGEST_ROUND: u64 = 128;

pub struct Coarsening {
    /// For each mapping that is to change.
    rounds: BTreeMap<Mapping, u64>,
    /// The loops that follow an array.
    followers: HashSet<StmtId>,
}

fn is_plain(distribution: &DimDistribution) -> bool {
    distribution.partition == Partition::Scatter(1)
}

/// Whether a nest would pass on totals that an inner loop goes through.
fn passes_totals(nest: &Nest) -> bool {
    let mut sums = nest.accesses.iter().filter(|access| matches!(access.role, Role::Sum(_)));
    let is_swept = |sum: &Access| {
        sum.section.subscripts.iter().flatten().flat_map(|each| &each.terms).any(|term| term.1 > 0)
    };
    nest.relays || nest.may_take_turns && sums.any(is_swept)
}

/// Whether a statement of the main program is in no loop.
fn runs_once(main: &Unit, wanted: StmtId) -> bool {
    let mut is_repeated = false;
    visit::stmts(&main.body, &mut |outer| {
        if matches!(outer.kind, StmtKind::Do(_) | StmtKind::While(..)) {
            outer
                .blocks()
                .for_each(|body| visit::stmts(body, &mut |inner| is_repeated |= inner.id == wanted));
        }
    });
    !is_repeated
}

/// The constant extents of the dimensions that are dealt out one index at a time.
fn scattered_extents(program: &Program, mapping: Mapping) -> Vec<i64> {
    let (wanted, mut extents) =
        (Some(DimDistribution { partition: Partition::Scatter(1), mapping }), Vec::new());
    for unit in program.units.values() {
        for (id, var) in unit.vars.iter() {
            let per_dim = var.distribution.iter().flat_map(|each| each.per_dim.iter().enumerate());
            let dims = per_dim.filter(|each| *each.1 == wanted);
            extents.extend(dims.filter_map(|(dim, _)| unit.descriptor(id).extent(dim)?.as_int()));
        }
    }
    extents
}

impl Coarsening {
    pub fn of(program: &Program, plan: &Plan) -> Option<Coarsening> {
        let (mut rounds, mut followers) = (BTreeMap::new(), HashSet::new());
        for version in plan.versions.values() {
            for nest in version.nests.values() {
                let following =
                    nest.loops.iter().filter(|each| matches!(each.placement, Placement::Follows(_)));
                followers.extend(following.map(|each| each.stmt.id));
                let (Placement::Follows(anchors), true) = (&nest.loops[0].placement, passes_totals(nest))
                else {
                    continue;
                };
                if program.main() == Some(version.unit)
                    && runs_once(&program.units[version.unit], nest.loops[0].stmt.id)
                {
                    continue;
                }
                for mapping in
                    anchors.iter().map(|each| each.distribution).filter(is_plain).map(|each| each.mapping)
                {
                    let shortest = scattered_extents(program, mapping).into_iter().min();
                    let round = shortest.map(|extent| (extent as u64 / BLOCKS_PER_PE).min(LONGEST_ROUND));
                    rounds
                        .extend(round.filter(|&round| round >= SHORTEST_ROUND).map(|round| (mapping, round)));
                }
            }
        }
        (!rounds.is_empty()).then_some(Coarsening { rounds, followers })
    }

    pub fn apply(&self, program: &mut Program) {
        let coarsen = |distribution: &mut DimDistribution| {
            if let Some(&round) = self.rounds.get(&distribution.mapping).filter(|_| is_plain(distribution)) {
                distribution.partition = Partition::Rounds(round);
            }
        };
        for unit in program.units.values_mut() {
            let stated = unit.vars.values_mut().flat_map(|var| &mut var.distribution);
            stated.flat_map(|each| each.per_dim.iter_mut().flatten()).for_each(coarsen);
            visit::stmts_mut(&mut unit.body, &mut |stmt| {
                if let StmtKind::Do(counted) = &mut stmt.kind
                    && let Some(Sharing::Distributed(own)) =
                        counted.directive.as_mut().map(|each| &mut each.sharing)
                    && self.followers.contains(&stmt.id)
                {
                    coarsen(own);
                }
            });
        }
    }
}
