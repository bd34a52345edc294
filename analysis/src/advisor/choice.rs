//! A set of directives, as far as their cost goes.

use std::collections::HashMap;

use oxyc_ir::source::Span;
use oxyc_ir::{Class, DimDistribution, Distribution, EntityRef, Mapping, Partition, Sharing};

use super::profile::{ArrayId, Indexed, Profile};
use crate::plan::report::Report;

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// By `ArrayId`.
    pub arrays: Vec<Layout>,
    /// By `SiteId`.
    pub loops: Vec<Option<DimDistribution>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// None at all for a `LOCAL` array.
    pub per_dim: Vec<Option<DimDistribution>>,
    /// A `DISTRIBUTE` distributes it over the part that is used.
    pub ranged: bool,
}

pub const SPLIT_RING: DimDistribution =
    DimDistribution { partition: Partition::Split, mapping: Mapping::Ring };

impl Layout {
    pub fn axes(&self) -> u8 {
        self.per_dim.iter().flatten().fold(0, |axes, distribution| axes | distribution.mapping.axes())
    }
}

impl Choice {
    /// The directives that the program has, and the loops that follow their data with none.
    pub fn written(profile: &Profile, reports: &[Report]) -> Choice {
        let layout = |array: &super::profile::Array| {
            let per_dim = array.directive.as_ref().map(|directive| directive.per_dim.clone());
            Layout {
                per_dim: per_dim.filter(|per_dim| per_dim.len() == array.dims.len()).unwrap_or(vec![
                    None;
                    array
                        .dims
                        .len(
                        )
                ]),
                ranged: array.ranged,
            }
        };
        let mut choice = Choice {
            arrays: profile.arrays.values().map(layout).collect(),
            loops: vec![None; profile.sites.len()],
        };
        for each in profile.loops.values() {
            let Some((id, site)) = each.site.map(|id| (id, &profile.sites[id])) else { continue };
            let report = reports
                .iter()
                .find(|report| (report.unit, report.span) == (site.unit, site.span) && report.axes != 0);
            let followed = |report: &Report| {
                choice
                    .followed(each)
                    .into_iter()
                    .find(|distribution| distribution.mapping.axes() & !report.axes == 0)
            };
            let distribution = match site.directive.as_ref().map(|directive| &directive.sharing) {
                Some(Sharing::Distributed(distribution)) => Some(*distribution),
                Some(_) => report.and_then(followed).or(Some(SPLIT_RING)),
                None => report.and_then(followed),
            };
            choice.loops[id.index()] = choice.loops[id.index()].or(distribution);
        }
        choice.drift(profile);
        choice
    }

    /// Gives each array that drifts the layout in which the busiest loops leave it.
    pub fn drift(&mut self, profile: &Profile) {
        let mut writes = Vec::new();
        for each in profile.loops.values() {
            let distribution = each
                .site
                .and_then(|site| self.loops[site.index()])
                .filter(|distribution| distribution.partition == Partition::Split);
            let drifts = |write: &&Indexed| {
                write.write && profile.arrays[write.array].drifts() && !each.private.contains(&write.array)
            };
            writes.extend(distribution.into_iter().flat_map(|distribution| {
                each.indexed.iter().filter(drifts).map(move |write| (write, distribution))
            }));
        }
        writes.sort_by(|a, b| b.0.count.total_cmp(&a.0.count));
        for (layout, _) in
            self.arrays.iter_mut().zip(profile.arrays.values()).filter(|(_, array)| array.drifts())
        {
            layout.per_dim.fill(None);
            layout.ranged = true;
        }
        for (write, distribution) in writes {
            let layout = &mut self.arrays[write.array.index()];
            if layout.axes() & distribution.mapping.axes() == 0 && layout.per_dim[write.dim].is_none() {
                layout.per_dim[write.dim] = Some(distribution);
            }
        }
    }

    /// The distributions of the dimensions that a loop indexes: those that it writes first, the busiest first.
    pub fn followed(&self, each: &super::profile::Loop) -> Vec<DimDistribution> {
        let mut indexed: Vec<_> = each
            .indexed
            .iter()
            .filter_map(|indexed| Some((indexed, self.distribution_of(indexed.array, indexed.dim)?)))
            .collect();
        indexed.sort_by(|(a, _), (b, _)| b.write.cmp(&a.write).then(b.count.total_cmp(&a.count)));
        let mut per_dim = Vec::new();
        for (_, distribution) in indexed {
            per_dim.extend((!per_dim.contains(&distribution)).then_some(distribution));
        }
        per_dim
    }

    pub fn distribution_of(&self, array: ArrayId, dim: usize) -> Option<DimDistribution> {
        self.arrays[array.index()].per_dim[dim]
    }

    pub fn is_distributed(&self, array: ArrayId) -> bool {
        self.arrays[array.index()].per_dim.iter().any(Option::is_some)
    }

    pub fn is_empty(&self) -> bool {
        self.loops.iter().all(Option::is_none) && self.arrays.iter().all(|layout| layout.axes() == 0)
    }
}

/// As a directive spells it.
pub fn spell_distribution(distribution: DimDistribution) -> String {
    let partition = match distribution.partition {
        Partition::Split => "SPLIT".to_owned(),
        Partition::Scatter(1) | Partition::Rounds(_) => "SCATTER".to_owned(),
        Partition::Scatter(block) => format!("SCATTER({block})"),
    };
    let mapping = match distribution.mapping {
        Mapping::Rowwise => "ROWWISE",
        Mapping::Colwise => "COLWISE",
        Mapping::Ring => "RING",
    };
    format!("{partition} {mapping}")
}

/// An array as a data directive spells it.
pub fn spell_placement(name: &str, per_dim: &[Option<DimDistribution>]) -> String {
    let per_dim: Vec<_> =
        per_dim.iter().map(|distribution| distribution.map_or("*".to_owned(), spell_distribution)).collect();
    format!("{name}({})", per_dim.join(", "))
}

/// The directives that turn one choice into another. They have the spans of what they direct.
pub struct Proposal {
    /// Each with the array's name.
    pub arrays: Vec<(String, Distribution)>,
    /// `None` for a loop that is to have no directive.
    pub loops: HashMap<Span, Option<DimDistribution>>,
}

impl Proposal {
    pub(super) fn new(profile: &Profile, written: &Choice, best: &Choice) -> Proposal {
        let mut arrays = Vec::new();
        for (array, (old, new)) in profile.arrays.values().zip(written.arrays.iter().zip(&best.arrays)) {
            if !array.drifts() && old.per_dim != new.per_dim {
                let class = array.directive.as_ref().map_or(Class::SingleCopy, |directive| directive.class);
                let directive = Distribution { class, per_dim: new.per_dim.clone(), span: array.span };
                arrays.push((array.name.clone(), directive));
            }
        }
        let sites = profile.sites.values().zip(written.loops.iter().zip(&best.loops));
        let changed = sites.filter(|(site, (old, new))| old != new && !site.follows);
        Proposal { arrays, loops: changed.map(|(site, (_, &new))| (site.span, new)).collect() }
    }
}
