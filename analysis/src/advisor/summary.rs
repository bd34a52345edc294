//! What the compiler does with each loop and array, in words, for an editor to show.

use std::collections::HashMap;

use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{Class, DimDistribution, Stmt, StmtKind, Storage, UnitId, VarId};

use super::choice::{spell_distribution, spell_placement};
use crate::aliases::Aliases;
use crate::effects::Effects;
use crate::footprint::{Footprint, Reference};
use crate::instance::Instance;
use crate::plan::nest::{Nest, Placement, Shared};
use crate::plan::report::{Kind, Report};
use crate::plan::{Plan, Version};

#[derive(Default)]
pub struct Overview {
    pub loops: Vec<LoopSummary>,
    /// A line for each way in which an array is laid out.
    pub arrays: HashMap<(UnitId, VarId), Vec<String>>,
}

pub struct LoopSummary {
    pub span: Span,
    pub directive: Option<Span>,
    /// `regular`, `irregular`, `pipelined` or `replicated`.
    pub kind: &'static str,
    pub headline: String,
    pub details: Vec<String>,
    /// Whether it has a directive, or works on distributed data outside any shared loop.
    pub notable: bool,
}

/// One version of a unit.
struct Describer<'a, 'p> {
    plan: &'a Plan<'p>,
    version: &'a Version<'p>,
    instance: &'a Instance<'a, 'p>,
    sources: &'a Sources,
}

/// The program must have been normalised.
pub fn summarise(effects: &Effects, sources: &Sources) -> Overview {
    let (program, plan) = (effects.program, Plan::new(effects, &Aliases::new(effects)));
    let mut summary = Overview::default();
    for (id, unit) in program.units.iter() {
        for (var, declared) in unit.vars.iter().filter(|(_, var)| var.is_array()) {
            let stated = plan.distributions.stated(effects, id, effects.classes.loc(id, var));
            let line = match stated.and_then(|stated| stated.distribution.as_ref()) {
                Some(directive) => {
                    let class = if directive.class == Class::MultiCopy { "MULTICOPY" } else { "SINGLECOPY" };
                    format!(
                        "`{class} {}`, stated at {}.",
                        spell_placement(&declared.name, &directive.per_dim),
                        place(sources, directive.span)
                    )
                }
                None if declared.storage == Storage::Dummy => continue,
                None => "`LOCAL`: every PE has all of it.".to_owned(),
            };
            summary.arrays.insert((id, var), vec![line]);
        }
    }
    for version in plan.versions.values() {
        let instance = &Instance::new(effects, version.unit, &version.context);
        for (&var, reaching) in &version.context.distributions {
            let line = format!(
                "Inherits `{}` from {}.",
                spell_placement(instance.name(var), &reaching.per_dim),
                place(sources, reaching.origin)
            );
            let lines = summary.arrays.entry((version.unit, var)).or_default();
            lines.extend((!lines.contains(&line)).then_some(line));
        }
        if version.context.inside.is_none() {
            Describer { plan: &plan, version, instance, sources }
                .block(&instance.unit().body, &mut summary.loops);
        }
    }
    // What the main program does not reach, and what is reached only from inside a shared loop.
    for report in &plan.reports {
        if !summary.loops.iter().any(|known| known.span == report.span) {
            summary.loops.push(outline(report.span, None, Some(report)));
        }
    }
    // Of the plans that different calls give one loop, a shared one is shown.
    summary.loops.sort_by_key(|each| (each.span, each.kind == "replicated", !each.notable));
    summary.loops.dedup_by_key(|each| each.span);
    summary
}

fn place(sources: &Sources, span: Span) -> String {
    let file = sources.origin(span).rsplit('/').next().unwrap_or_default();
    format!("`{}:{}`", file.replace('`', "'"), sources.line_column(span).0)
}

/// What a report says by itself.
fn outline(span: Span, directive: Option<Span>, report: Option<&Report>) -> LoopSummary {
    let (kind, headline) = match report.map_or(Kind::Replicated, |report| report.kind) {
        Kind::Regular => ("regular", "shared out, with messages that have a closed form"),
        Kind::Irregular => ("irregular", "shared out, with a schedule that a symbol handler builds"),
        Kind::Staged => ("staged", "shared out in chunks, with its effects kept in serial order"),
        Kind::Pipelined => ("pipelined", "shared out, with each PE passing values on to the next"),
        Kind::Replicated => ("replicated", "every PE runs all of it"),
    };
    let mut details = Vec::new();
    for [cause, _, help] in
        report.iter().flat_map(|report| &report.obstacles).map(|obstacle| obstacle.explain())
    {
        details.push(format!("{cause}; {help}"));
    }
    for dependence in report.iter().flat_map(|report| &report.dependences) {
        details.push(match dependence.distance {
            Some(distance) => {
                format!("iterations wait for values of `{}`, at distance {distance}", dependence.name)
            }
            None => format!(
                "whether iterations must wait for values of `{}` is found at run time",
                dependence.name
            ),
        });
    }
    LoopSummary { span, directive, kind, headline: headline.to_owned(), details, notable: report.is_some() }
}

impl<'p> Describer<'_, 'p> {
    /// Says whether the block shares any work out.
    fn block(&self, block: &'p [Stmt], loops: &mut Vec<LoopSummary>) -> bool {
        let mut any = false;
        for stmt in block {
            if let Some(nest) = self.version.nests.get(&stmt.id) {
                self.nest(nest, loops);
                any = true;
                continue;
            }
            let called =
                self.version.calls.get(&stmt.id).is_some_and(|&callee| self.plan.versions[callee].is_active);
            let first_inner = loops.len();
            let shares = stmt.blocks().fold(called, |shares, inner| self.block(inner, loops) | shares);
            any |= shares;
            let StmtKind::Do(counted) = &stmt.kind else { continue };
            let is_own = |report: &&Report| {
                (report.unit, report.span, report.kind) == (self.version.unit, stmt.span, Kind::Replicated)
            };
            let directive = counted.directive.as_ref().map(|directive| directive.span);
            let mut summary = outline(stmt.span, directive, self.plan.reports.iter().find(is_own));
            if shares {
                summary.headline =
                    "every PE goes through its iterations, and loops inside it are shared out".to_owned();
            } else {
                let reads =
                    self.instance.effects.of_block(self.instance.id, std::slice::from_ref(stmt)).reads;
                let fetched: Vec<_> = reads
                    .into_iter()
                    .filter_map(|loc| self.instance.var_of(loc))
                    .filter(|&var| self.per_dim(var).is_some())
                    .collect();
                summary.details.extend(
                    self.names(&fetched).map(|names| format!("owners broadcast what it reads of {names}")),
                );
                summary.notable |= !fetched.is_empty();
                loops[first_inner..].iter_mut().for_each(|inner| inner.notable = inner.directive.is_some());
            }
            loops.push(summary);
        }
        any
    }

    fn per_dim(&self, var: VarId) -> Option<Vec<Option<DimDistribution>>> {
        self.plan.distributions.reaching(self.instance, var).map(|reaching| reaching.per_dim)
    }

    fn names(&self, vars: &[VarId]) -> Option<String> {
        vars.iter()
            .map(|&var| format!("`{}`", self.instance.name(var)))
            .reduce(|all, name| format!("{all}, {name}"))
    }

    fn nest(&self, nest: &Nest<'p>, loops: &mut Vec<LoopSummary>) {
        let reports = Report::of(self.version.unit, nest);
        let Some(first) = reports.first() else { return };
        let footprint = Footprint::of(self.instance, std::slice::from_ref(nest.loops[0].stmt));
        let mut traffic: Vec<(&str, Vec<String>)> = Vec::new();
        for reference in footprint
            .references
            .values()
            .filter(|each| !nest.private.contains(&each.var) && !first.reduced.contains(&each.var))
        {
            let Some(how) = self.traffic(nest, &footprint, reference) else { continue };
            let written = reference.place.and_then(|place| {
                self.sources.text(place.span.file).get(place.span.start as usize..place.span.end as usize)
            });
            let name = format!(
                "`{}`",
                written
                    .filter(|text| !text.is_empty() && !text.contains(['\n', '`']))
                    .unwrap_or(self.instance.name(reference.var))
            );
            match traffic.iter_mut().find(|(known, _)| *known == how) {
                Some((_, names)) => names.extend((!names.contains(&name)).then_some(name)),
                None => traffic.push((how, vec![name])),
            }
        }
        let mut details: Vec<String> =
            traffic.into_iter().map(|(how, names)| format!("{how}: {}", names.join(", "))).collect();
        details.extend(self.names(&first.reduced).map(|names| format!("reduced across the PEs: {names}")));
        if details.is_empty() && first.dependences.is_empty() {
            details.push("no communication".to_owned());
        }
        let checked = Vec::from_iter(nest.checks.shadows.iter().map(|shadow| shadow.var));
        details.extend(self.names(&checked).map(|names| format!("checked as it runs: {names}")));
        details.extend(
            self.names(&nest.private).map(|names| format!("scratch space of each iteration: {names}")),
        );
        for (each, counted) in
            nest.loops.iter().filter(|each| each.axes() != 0).filter_map(|each| Some((each, each.counted()?)))
        {
            let mut summary = outline(
                each.stmt.span,
                counted.directive.as_ref().map(|directive| directive.span),
                Some(first),
            );
            let per_dim =
                each.placement.per_dim().into_iter().map(spell_distribution).collect::<Vec<_>>().join("`, `");
            let placed = match &each.placement {
                Placement::Follows(anchors) => {
                    format!(
                        "iterations follow `{}`, distributed `{per_dim}`",
                        self.instance.name(anchors[0].var)
                    )
                }
                _ => format!("its own range is distributed `{per_dim}`"),
            };
            summary.details.splice(..0, std::iter::once(placed).chain(details.iter().cloned()));
            loops.push(summary);
        }
    }

    /// How a reference's elements travel, if they do.
    fn traffic(
        &self,
        nest: &Nest<'p>,
        footprint: &Footprint<'p>,
        reference: &Reference<'p>,
    ) -> Option<&'static str> {
        let Some(per_dim) = self.per_dim(reference.var) else {
            return (reference.writes && !reference.subscripts.is_empty())
                .then_some("`LOCAL`, so sent on when another PE reads it");
        };
        let scope = |each: &Shared| {
            footprint.scope_of(each.stmt).filter(|&scope| footprint.is_within(reference.scope, Some(scope)))
        };
        let rank = |(distribution, subscript): (&Option<DimDistribution>, _)| {
            let Some(distribution) = distribution else { return 0 };
            let shifts = nest.loops.iter().filter_map(|each| {
                let Placement::Follows(anchors) = &each.placement else { return None };
                let (anchor, (scale, shift)) = (
                    anchors.iter().find(|anchor| anchor.distribution == *distribution)?,
                    footprint.linear_in(subscript, scope(each)?)?,
                );
                (shift - &anchor.terms.1).as_constant().filter(|_| scale == anchor.terms.0)
            });
            let moves = |each: &Shared| {
                scope(each)
                    .and_then(|scope| footprint.scopes[scope].range.as_ref())
                    .is_some_and(|range| subscript.mentions(&range.index))
            };
            match shifts.map(i64::unsigned_abs).min() {
                Some(shift) => usize::from(shift != 0),
                None if !footprint.is_affine(subscript) => 4,
                None => 2 + usize::from(nest.loops.iter().any(moves)),
            }
        };
        Some(match (per_dim.iter().zip(&reference.subscripts).map(rank).max()?, reference.writes) {
            (0, _) => return None,
            (4, true) => "scattered to the owners",
            (_, true) => "sent to the owners afterwards",
            (1, _) => "a halo from the neighbours",
            (2, _) => "broadcast by the owners",
            (3, _) => "exchanged among the PEs",
            _ => "gathered from the owners",
        })
    }
}
