//! References that differ only in neighbouring constant subscripts, as `u(1,i,j)` to `u(5,i,j)` do,
//! and so make one section.

use oxyc_ir::Expr;

use super::section::{Ranges, Section};
use super::{Footprint, Reference};

pub struct Bundle<'f, 'p> {
    /// The one with the least subscripts.
    pub first: &'f Reference<'p>,
    /// For each dimension, how far the others go beyond it.
    widths: Vec<i64>,
}

impl<'p> Footprint<'p> {
    pub fn bundles<'f>(&self, references: impl Iterator<Item = &'f Reference<'p>>) -> Vec<Bundle<'f, 'p>> {
        let mut bundles: Vec<Bundle> =
            references.map(|first| Bundle { first, widths: vec![0; first.subscripts.len()] }).collect();
        let kind = |each: &Reference| {
            (each.var, each.scope, each.writes, each.replaces && each.certain, each.spills, each.facts)
        };
        for dim in 0..bundles.iter().map(|bundle| bundle.widths.len()).max().unwrap_or(0) {
            let index = |bundle: &Bundle| bundle.first.subscripts.get(dim)?.as_constant();
            let mut sorted = std::mem::take(&mut bundles);
            sorted.sort_by_key(index);
            for next in sorted {
                let adjoins = |known: &&mut Bundle| {
                    let is_alike = |other: usize| {
                        other == dim
                            || (&known.first.subscripts[other], known.widths[other])
                                == (&next.first.subscripts[other], next.widths[other])
                    };
                    index(known)
                        .zip(index(&next))
                        .is_some_and(|(from, to)| to - from <= known.widths[dim] + 1)
                        && kind(known.first) == kind(next.first)
                        && (0..next.widths.len()).all(is_alike)
                };
                match bundles.iter_mut().find(adjoins) {
                    Some(known) => {
                        known.widths[dim] = index(&next).zip(index(known)).map_or(0, |(to, from)| to - from)
                    }
                    None => bundles.push(next),
                }
            }
        }
        bundles
    }

    pub fn section_of_bundle(&self, bundle: &Bundle, ranges: &mut Ranges) -> Section {
        let mut section = self.section(bundle.first, ranges);
        section.limits.retain(|limits| bundle.widths[limits.0] == 0);
        for (sweep, &width) in section.subscripts.iter_mut().zip(&bundle.widths).filter(|each| *each.1 > 0) {
            sweep.iter_mut().for_each(|sweep| {
                sweep.terms.push((Expr::long(1), ranges.position([0, width, 1].map(Expr::long))))
            });
        }
        section
    }
}
