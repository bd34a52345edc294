//! Which loops of a nest are shared out, and where their iterations run.

use oxyc_ir::{DimDistribution, Partition, Section, Sharing, StmtKind};

use super::draft::{Draft, Request};
use super::nest::{Anchor, Placement, Shared};
use crate::footprint::{Reference, ScopeId, Value};

impl<'p> Draft<'_, 'p> {
    /// The outer loop and, if `fuse`, those in it that are shared out over the axes that it leaves.
    pub(super) fn shared_loops(&self, fuse: bool) -> Vec<Shared<'p>> {
        let footprint = self.footprint;
        let mut loops: Vec<Shared> = Vec::new();
        for (scope, own) in footprint.scopes.iter().filter(|&(scope, _)| footprint.is_own(Some(scope))) {
            let is_root = scope == self.root;
            let Some(stmt) = own.stmt.filter(|stmt| is_root || fuse && matches!(stmt.kind, StmtKind::Do(_)))
            else {
                continue;
            };
            let mut around: Vec<&mut Shared> = loops
                .iter_mut()
                .filter(|outer| footprint.is_within(Some(scope), Some(outer.scope)))
                .collect();
            let free = around.iter().fold(self.team, |free, outer| free & !outer.axes());
            let placement = match (&stmt.kind, self.request) {
                (_, Request::Trial(distribution)) if is_root => {
                    self.by_distribution(scope, distribution, free)
                }
                (StmtKind::On(section, _), _) => self.by_place(scope, section, free),
                (StmtKind::Do(counted), _) => {
                    match counted.directive.as_ref().map(|directive| &directive.sharing) {
                        Some(Sharing::Distributed(distribution)) => {
                            self.by_distribution(scope, *distribution, free)
                        }
                        Some(Sharing::On(section)) => self.by_place(scope, section, free),
                        _ if self.follows_data() => self.by_data(scope, free),
                        _ => Placement::Everywhere,
                    }
                }
                _ => Placement::Everywhere,
            };
            let spanned = placement.axes();
            if is_root || spanned != 0 {
                around.iter_mut().for_each(|outer| outer.spanned |= spanned);
                loops.push(self.shared(scope, placement));
            }
        }
        loops
    }

    pub(super) fn shared(&self, scope: ScopeId, placement: Placement) -> Shared<'p> {
        let stmt = self.footprint.scopes[scope].stmt.expect("a shared loop is a statement");
        let (spanned, is_fixed) = (placement.axes(), self.footprint.has_fixed_range(scope));
        let is_live = |var| self.planner.live_out.is_live(self.instance.id, stmt, self.instance.loc(var));
        let keeps_index = matches!(&stmt.kind, StmtKind::Do(counted) if is_live(counted.var));
        Shared {
            stmt,
            placement,
            spanned,
            is_fixed,
            keeps_index,
            inductions: Vec::new(),
            merges: Vec::new(),
            scope,
        }
    }

    fn anchor(
        &self,
        var: oxyc_ir::VarId,
        dim: usize,
        distribution: DimDistribution,
        terms: (Value, Value),
    ) -> Anchor {
        Anchor {
            var,
            dim,
            distribution,
            scale: self.footprint.expr(&terms.0),
            shift: self.footprint.expr(&terms.1),
            terms,
        }
    }

    /// The first of these references with a dimension that moves with the loop and has a fitting distribution.
    fn first_anchor<'r>(
        &self,
        scope: ScopeId,
        mut references: impl Iterator<Item = &'r Reference<'p>>,
        fits: impl Fn(DimDistribution) -> bool,
    ) -> Option<Placement>
    where
        'p: 'r,
    {
        references.find_map(|reference| {
            let reaching = self.reaching(reference.var)?;
            reaching.per_dim.iter().zip(&reference.subscripts).enumerate().find_map(
                |(dim, (distribution, subscript))| {
                    let distribution = distribution.filter(|&distribution| fits(distribution))?;
                    let terms =
                        self.footprint.linear_in(subscript, scope).filter(|terms| !terms.0.is_zero())?;
                    Some(Placement::Follows(vec![self.anchor(reference.var, dim, distribution, terms)]))
                },
            )
        })
    }

    fn by_distribution(&self, scope: ScopeId, distribution: DimDistribution, free: u8) -> Placement {
        if distribution.mapping.axes() & !free != 0 {
            return Placement::Everywhere;
        }
        let those =
            |writes: bool| self.footprint.within(scope).filter(move |reference| reference.writes == writes);
        // The runtime chooses the blocks of a chunk, so its code must not count on single iterations.
        let is_chunk = scope == self.root && self.stmt.tentative().is_some();
        let partition = match distribution.partition {
            Partition::Scatter(1) if is_chunk => Partition::Scatter(2),
            partition => partition,
        };
        self.first_anchor(scope, those(true).chain(those(false)), |other| other == distribution)
            .unwrap_or(Placement::Own(DimDistribution { partition, ..distribution }))
    }

    /// With no directive, a loop follows what it writes; or, if it writes no array, what it reads.
    fn by_data(&self, scope: ScopeId, free: u8) -> Placement {
        let is_array_write = |reference: &&Reference| reference.writes && !reference.subscripts.is_empty();
        // The terms of a total are worked out where their operands lie, unless each iteration has totals of its own.
        let index = self.footprint.scopes[scope].range.as_ref().map(|range| range.index);
        let is_common_total = |reference: &Reference| {
            scope == self.root
                && self.is_intrinsic_total(reference)
                && reference.subscripts.iter().all(|at| index.is_none_or(|index| !at.mentions(&index)))
        };
        let writes = self.footprint.within(scope).any(|reference| {
            is_array_write(&reference)
                && self.reaching(reference.var).is_some()
                && !is_common_total(reference)
        });
        let references = self.footprint.within(scope).filter(|reference| is_array_write(reference) == writes);
        self.first_anchor(scope, references, |distribution| distribution.mapping.axes() & !free == 0)
            .unwrap_or(Placement::Everywhere)
    }

    fn by_place(&self, scope: ScopeId, section: &Section, free: u8) -> Placement {
        let indices =
            self.footprint.places.iter().find(|place| place.0 == scope).map_or(&[][..], |place| &place.1);
        let per_dim = self.reaching(section.var).map_or(Vec::new(), |reaching| reaching.per_dim);
        let mut anchors = Vec::new();
        for (dim, (distribution, index)) in per_dim.into_iter().zip(indices).enumerate() {
            let Some((distribution, index)) = distribution
                .filter(|distribution| distribution.mapping.axes() & !free == 0)
                .zip(index.as_ref())
            else {
                continue;
            };
            match self.footprint.linear_in(index, scope) {
                Some(terms) => anchors.push(self.anchor(section.var, dim, distribution, terms)),
                // A place that has no closed form cannot be followed, but its axes can be used.
                None if self.footprint.scopes[scope].repeats => {
                    return Placement::Own(DimDistribution { partition: Partition::Split, ..distribution });
                }
                None => {}
            }
        }
        if anchors.is_empty() { Placement::Everywhere } else { Placement::Follows(anchors) }
    }

    /// Whether two references that meet are made by PEs with the same piece of their two loops.
    pub(super) fn are_aligned(
        &self,
        (a, first): (&Reference, &Shared),
        (b, second): (&Reference, &Shared),
    ) -> bool {
        let footprint = self.footprint;
        let aligned = |(a, b): (&Value, &Value)| {
            let ((scale, shift), (other_scale, other_shift)) =
                (footprint.linear_in(a, first.scope)?, footprint.linear_in(b, second.scope)?);
            let (scale, apart) = (
                scale.as_constant().filter(|&constant| constant != 0 && scale == other_scale)?,
                shift - other_shift,
            );
            let alike = |(x, y): (&Anchor, &Anchor)| {
                (x.var, x.dim, &x.terms.0) == (y.var, y.dim, &y.terms.0)
                    && apart.clone() * &x.terms.0 == (x.terms.1.clone() - &y.terms.1) * scale
            };
            Some(match (&first.placement, &second.placement) {
                (Placement::Own(x), Placement::Own(y)) => {
                    x == y
                        && apart.is_zero()
                        && footprint.range_of(first.scope) == footprint.range_of(second.scope)
                }
                (Placement::Follows(xs), Placement::Follows(ys)) => {
                    xs.len() == ys.len() && xs.iter().zip(ys).all(alike)
                }
                _ => false,
            })
        };
        a.var == b.var && a.subscripts.iter().zip(&b.subscripts).any(|pair| aligned(pair) == Some(true))
    }
}
