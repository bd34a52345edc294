//! A set of directives, as far as their cost goes.

use oxyc_ir::{Cut, EntityRef, Mapping, Partition, Sharing};

use super::profile::{ArrayId, Indexed, Profile};
use crate::plan::report::Report;

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// By `ArrayId`.
    pub arrays: Vec<Layout>,
    /// By `SiteId`.
    pub loops: Vec<Option<Cut>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// None at all for a `LOCAL` array.
    pub cuts: Vec<Option<Cut>>,
    /// A `DISTRIBUTE` cuts it over the part that is used.
    pub ranged: bool,
}

pub const SPLIT_RING: Cut = Cut { partition: Partition::Split, mapping: Mapping::Ring };

impl Layout {
    pub fn axes(&self) -> u8 {
        self.cuts.iter().flatten().fold(0, |axes, cut| axes | cut.mapping.axes())
    }
}

impl Choice {
    /// The directives that the program has, and the loops that follow their data with none.
    pub fn written(profile: &Profile, reports: &[Report]) -> Choice {
        let layout = |array: &super::profile::Array| {
            let cuts = array.directive.as_ref().map(|directive| directive.cuts.clone());
            Layout {
                cuts: cuts
                    .filter(|cuts| cuts.len() == array.dims.len())
                    .unwrap_or(vec![None; array.dims.len()]),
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
                choice.followed(each).into_iter().find(|cut| cut.mapping.axes() & !report.axes == 0)
            };
            let cut = match site.directive.as_ref().map(|directive| &directive.sharing) {
                Some(Sharing::Cut(cut)) => Some(*cut),
                Some(_) => report.and_then(followed).or(Some(SPLIT_RING)),
                None => report.and_then(followed),
            };
            choice.loops[id.index()] = choice.loops[id.index()].or(cut);
        }
        choice.drift(profile);
        choice
    }

    /// Gives each array that drifts the layout in which the busiest loops leave it.
    pub fn drift(&mut self, profile: &Profile) {
        let mut writes = Vec::new();
        for each in profile.loops.values() {
            let cut = each
                .site
                .and_then(|site| self.loops[site.index()])
                .filter(|cut| cut.partition == Partition::Split);
            let drifts = |write: &&Indexed| {
                write.write && profile.arrays[write.array].drifts() && !each.private.contains(&write.array)
            };
            writes.extend(
                cut.into_iter()
                    .flat_map(|cut| each.indexed.iter().filter(drifts).map(move |write| (write, cut))),
            );
        }
        writes.sort_by(|a, b| b.0.count.total_cmp(&a.0.count));
        for (layout, _) in
            self.arrays.iter_mut().zip(profile.arrays.values()).filter(|(_, array)| array.drifts())
        {
            layout.cuts.fill(None);
            layout.ranged = true;
        }
        for (write, cut) in writes {
            let layout = &mut self.arrays[write.array.index()];
            if layout.axes() & cut.mapping.axes() == 0 && layout.cuts[write.dim].is_none() {
                layout.cuts[write.dim] = Some(cut);
            }
        }
    }

    /// The cuts of the dimensions that a loop indexes: those that it writes first, the busiest first.
    pub fn followed(&self, each: &super::profile::Loop) -> Vec<Cut> {
        let mut indexed: Vec<_> = each
            .indexed
            .iter()
            .filter_map(|indexed| Some((indexed, self.cut_of(indexed.array, indexed.dim)?)))
            .collect();
        indexed.sort_by(|(a, _), (b, _)| b.write.cmp(&a.write).then(b.count.total_cmp(&a.count)));
        let mut cuts = Vec::new();
        for (_, cut) in indexed {
            cuts.extend((!cuts.contains(&cut)).then_some(cut));
        }
        cuts
    }

    pub fn cut_of(&self, array: ArrayId, dim: usize) -> Option<Cut> {
        self.arrays[array.index()].cuts[dim]
    }

    pub fn is_distributed(&self, array: ArrayId) -> bool {
        self.arrays[array.index()].cuts.iter().any(Option::is_some)
    }

    pub fn is_empty(&self) -> bool {
        self.loops.iter().all(Option::is_none) && self.arrays.iter().all(|layout| layout.axes() == 0)
    }
}

/// As a directive spells it.
pub fn spell_cut(cut: Cut) -> String {
    let partition = match cut.partition {
        Partition::Split => "SPLIT".to_owned(),
        Partition::Scatter(1) => "SCATTER".to_owned(),
        Partition::Scatter(block) => format!("SCATTER({block})"),
    };
    let mapping = match cut.mapping {
        Mapping::Rowwise => "ROWWISE",
        Mapping::Colwise => "COLWISE",
        Mapping::Ring => "RING",
    };
    format!("{partition} {mapping}")
}

/// An array as a data directive spells it.
pub fn spell_placement(name: &str, cuts: &[Option<Cut>]) -> String {
    let cuts: Vec<_> = cuts.iter().map(|cut| cut.map_or("*".to_owned(), spell_cut)).collect();
    format!("{name}({})", cuts.join(", "))
}
