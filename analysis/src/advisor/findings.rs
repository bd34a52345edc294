//! Puts the advice into words: what to add, what is wrong with the written directives, and what stands in the way.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::source::Span;
use oxyc_ir::{EntityRef, Mapping, Partition};

use super::choice::{Choice, spell_placement};
use super::codes::{self, FindingKind};
use super::cost::Model;
use super::edits::{Changes, Edit, Editor, loop_words, ownership_moves, redistributes};
use super::profile::{LoopId, ROOT, Site, Staging, Unproved};
use super::sums;

/// A fault of a written directive is reported if it costs this share of its nest's time.
const NOTICEABLE: f64 = 0.15;
/// The order of a sum is, if it costs this share of the program's time.
const COSTLY_ORDER: f64 = 0.03;
/// An iteration of fewer operations, beside its input and output, gains nothing from stages.
/// So what they would see to is not worth an edit.
const LIGHT: f64 = 100.0;

#[derive(Debug)]
pub struct Finding {
    pub code: &'static FindingKind,
    pub diagnostic: Diagnostic,
    /// The share of the program's present time that following it would save, as estimated.
    pub gain: f64,
    /// Some of [`Advice::edits`]: those that it takes to follow this one.
    pub edits: Vec<Edit>,
}

impl Finding {
    /// What the edits do, in one line.
    pub fn fix_title(&self) -> String {
        let main = self.edits.iter().rev().find(|edit| !edit.text.is_empty());
        let title = main.map_or("Remove the directive".to_owned(), |edit| {
            let verb = if edit.span.start == edit.span.end { "Insert" } else { "Change to" };
            format!(
                "{verb} {}",
                edit.text
                    .trim_start()
                    .trim_start_matches("!$oxy")
                    .trim_start_matches("c$oxy")
                    .trim_start_matches("c$")
                    .trim()
            )
        });
        match self.edits.len() {
            0 | 1 => title,
            count => format!("{title}, and {} more", count - 1),
        }
    }
}

struct Lister<'a> {
    model: Model<'a>,
    editor: &'a Editor<'a>,
    written: &'a Choice,
    best: &'a Choice,
    changes: &'a Changes,
    /// The estimated time of the program as it is written.
    present: f64,
    findings: Vec<Finding>,
}

pub fn list(
    model: Model,
    editor: &Editor,
    written: &Choice,
    best: &Choice,
    changes: &Changes,
) -> Vec<Finding> {
    let present = model.program(written).max(f64::MIN_POSITIVE);
    let mut lister = Lister { model, editor, written, best, changes, present, findings: Vec::new() };
    model.nests(written).into_iter().for_each(|nest| lister.review(nest));
    model.nests(best).into_iter().for_each(|nest| lister.propose(nest));
    lister.arrays();
    lister.sums();
    lister.unshared();
    let mut findings = lister.findings;
    findings.sort_by(|a, b| b.gain.total_cmp(&a.gain).then(a.diagnostic.span.cmp(&b.diagnostic.span)));
    findings
}

fn remark(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Remark, span, message)
}

fn place_of(site: &Site) -> Span {
    site.directive.as_ref().map_or(site.span, |directive| directive.span)
}

impl Lister<'_> {
    /// A loop that several calls reach has one finding, with the sum of their gains.
    fn add(&mut self, code: &'static FindingKind, diagnostic: Diagnostic, seconds: f64, edits: Vec<Edit>) {
        let gain = (seconds / self.present).clamp(0.0, 1.0);
        match self
            .findings
            .iter_mut()
            .find(|other| other.code == code && other.diagnostic.span == diagnostic.span)
        {
            Some(other) => other.gain = (other.gain + gain).min(1.0),
            None => self.findings.push(Finding { code, diagnostic, gain, edits }),
        }
    }

    /// The changes to a loop, to those in and around it, and to the arrays that it touches.
    fn edits(&self, id: LoopId) -> Vec<Edit> {
        let profile = self.model.profile;
        let loops = profile.within(id).into_iter().chain(profile.around(id));
        self.changes.of(
            profile.loops[id].touched.clone(),
            loops.filter_map(|each| profile.loops[each].site).collect(),
        )
    }

    fn review(&mut self, nest: LoopId) {
        let profile = self.model.profile;
        let Some(site) = profile.site(nest) else { return };
        let cost = self.model.nest(self.written, nest);
        let noticeable = |seconds: f64| seconds > NOTICEABLE * cost.total;
        let placement = |array: super::profile::ArrayId| {
            spell_placement(&profile.arrays[array].name, &self.written.arrays[array.index()].per_dim)
        };
        let mut found = Vec::new();
        if let Some((seconds, array, span)) = cost.across.filter(|&(seconds, ..)| noticeable(seconds)) {
            let message = format!(
                "this loop is mapped across its data, so `{}` must move to where the iterations run",
                profile.arrays[array].name
            );
            let diagnostic = remark(place_of(site), message)
                .with_label(span, format!("this is laid out as {}", placement(array)))
                .with_help(
                    "share out the loop over the dimension that is distributed, with the same partition and mapping",
                );
            found.push((&codes::LOOP_ACROSS_DATA, diagnostic, seconds));
        }
        if let Some((seconds, id)) = cost.imbalance.filter(|&(seconds, _)| noticeable(seconds)) {
            let anchor = self
                .model
                .distribution(self.written, id)
                .and_then(|distribution| self.model.anchor(self.written, id, distribution));
            let front = anchor.filter(|anchor| !profile.arrays[anchor.array].ranged).and_then(|anchor| {
                profile.arrays[anchor.array].used_section(&self.written.arrays[anchor.array.index()].per_dim)
            });
            let moves = profile.loops[id].moving;
            let (why, help) = match front {
                _ if profile.loops[id].triangular => {
                    ("the work of an iteration changes with its index", None)
                }
                Some(section) if !moves => (
                    "the loop covers only the front of its array",
                    Some(format!("add `DISTRIBUTE {section}`")),
                ),
                _ => ("the loop covers only part of the range that is distributed", None),
            };
            let diagnostic = remark(
                profile.site(id).map_or(site.span, place_of),
                format!("`SPLIT` leaves PEs idle here: {why}"),
            );
            found.push((
                &codes::UNBALANCED_SPLIT,
                diagnostic.with_help(help.unwrap_or("use `SCATTER` for the loop and its arrays".into())),
                seconds,
            ));
        }
        for (code, diagnostic, seconds) in found {
            self.add(code, diagnostic, seconds, self.edits(nest));
        }
        if let Some((seconds, array, span)) =
            cost.rebuilding.filter(|&(seconds, ..)| noticeable(seconds) && profile.loops[nest].runs > 2.0)
        {
            let name = &profile.arrays[array].name;
            let sweep = profile.around(nest).find(|&outer| profile.loops[outer].written.contains(&array));
            let accesses = sweep
                .into_iter()
                .flat_map(|sweep| profile.within(sweep))
                .flat_map(|id| &profile.loops[id].accesses);
            let mut diagnostic = remark(
                place_of(site),
                format!(
                    "this loop's schedule is rebuilt in every sweep, because `{name}` is written in between"
                ),
            )
            .with_label(span, format!("these subscripts come from `{name}`"))
            .with_help(format!("write `{name}` once before the sweeps, or only every so often"));
            let writes = accesses.filter(|access| access.write && access.array == array);
            diagnostic.labels.extend(writes.take(1).map(|write| (write.span, "written here".to_owned())));
            self.add(&codes::SCHEDULE_REBUILT, diagnostic, seconds, Vec::new());
        }
    }

    fn propose(&mut self, nest: LoopId) {
        let (model, profile) = (self.model, self.model.profile);
        let (Some(site), Some(distribution)) = (profile.site(nest), model.distribution(self.best, nest))
        else {
            return;
        };
        let inside = profile.within(nest);
        if inside.iter().all(|&id| model.distribution(self.best, id) == model.distribution(self.written, id))
        {
            return;
        }
        let edits = self.edits(nest);
        let saved = model.time(self.written, nest) - model.nest(self.best, nest).total;
        if inside
            .iter()
            .copied()
            .chain(profile.around(nest))
            .any(|id| model.distribution(self.written, id).is_some())
        {
            // A fault that was found in the written directives carries these edits already.
            let own = self
                .changes
                .of(BTreeSet::new(), inside.iter().filter_map(|&id| profile.loops[id].site).collect());
            if !self.findings.iter().any(|other| own.iter().all(|edit| other.edits.contains(edit))) {
                let diagnostic = remark(
                    place_of(site),
                    format!("this nest would be faster as `{}`", loop_words(distribution)),
                );
                self.add(&codes::BETTER_MAPPING, diagnostic, saved, edits);
            }
        } else if redistributes(model, self.written, self.best, nest) {
            self.add(
                &codes::REDISTRIBUTE,
                remark(site.span, "make this nest one redistribution: `COPY`"),
                saved,
                edits,
            );
        } else {
            let mut diagnostic =
                remark(site.span, format!("share this loop out: `{}`", loop_words(distribution)));
            diagnostic.help = site.verdict.staging.as_ref().and_then(Staging::help);
            diagnostic.help = diagnostic.help.or(site.verdict.unproved.as_ref().map(Unproved::help));
            for &inner in inside[1..].iter().filter(|_| distribution.mapping != Mapping::Ring) {
                if let Some((site, distribution)) =
                    profile.site(inner).zip(model.distribution(self.best, inner))
                {
                    diagnostic
                        .labels
                        .push((site.span, format!("and this one: `{}`", loop_words(distribution))));
                }
            }
            self.add(&codes::SHARE_LOOP, diagnostic, saved, edits);
        }
    }

    /// The sums whose order would still cost much once the other advice is taken.
    fn sums(&mut self) {
        let model = self.model;
        let remaining = model.program(self.best);
        for (id, own) in model.profile.loops.iter() {
            let (sums, seconds): (Vec<_>, Vec<f64>) = model.sums(self.best, id).into_iter().unzip();
            let Some((at, clause)) = own.site.zip(sums::clause(sums.iter().copied())) else { continue };
            let (site, seconds) = (&model.profile.sites[at], seconds.iter().sum::<f64>());
            let mut edits = self.changes.of(BTreeSet::new(), [at].into());
            edits.retain(|edit| edit.text.contains("REDUCE") && site.directive.is_some());
            let help = match sums.iter().find(|sum| !sum.is_declared) {
                _ if !edits.is_empty() => "it then needs no flag".to_owned(),
                _ if sums[0].is_permitted || seconds < COSTLY_ORDER * remaining => continue,
                Some(hidden) => format!("declare `{}` here first, or build with --reorder-sums", hidden.name),
                None => "the result then rounds differently on each grid, so only --reorder-sums writes this"
                    .to_owned(),
            };
            let diagnostic = remark(place_of(site), format!("let this loop add in any order: `{clause}`"));
            self.add(&codes::REORDER_SUM, diagnostic.with_help(help), seconds, edits);
        }
    }

    fn arrays(&mut self) {
        let model = self.model;
        let (best_time, mut without) = (model.program(self.best), self.best.clone());
        let outer = model.nests(self.best).into_iter().flat_map(|nest| model.profile.around(nest)).collect();
        for (id, array) in model.profile.arrays.iter() {
            let layout = &self.best.arrays[id.index()];
            let edits = self.changes.of([id].into(), BTreeSet::new());
            if edits.is_empty() {
                continue;
            }
            without.arrays[id.index()] = self.written.arrays[id.index()].clone();
            let [slower, faster] =
                [&without, self.best].map(|choice| model.time_with(choice, id, ROOT, &outer));
            without.arrays[id.index()] = layout.clone();
            let saved = (slower - faster).min(self.present - best_time);
            let placement = spell_placement(&array.name, &layout.per_dim);
            let section =
                array.used_section(&layout.per_dim).filter(|_| self.changes.ranges.contains_key(&id));
            let (code, diagnostic) = match (&array.directive, &section) {
                (_, Some(section)) if !self.changes.placements.contains_key(&id) => (
                    &codes::SET_RANGE,
                    remark(
                        array.span,
                        format!(
                            "distribute `{}` over the part that is used: `DISTRIBUTE {section}`",
                            array.name
                        ),
                    ),
                ),
                (Some(directive), _) => (
                    &codes::BETTER_MAPPING,
                    remark(directive.span, format!("this array would do better as `{placement}`")),
                ),
                (None, _) => {
                    let moves = ownership_moves(model, self.best, id);
                    let class = if moves { "MULTICOPY" } else { "SINGLECOPY" };
                    let range = section
                        .as_ref()
                        .map(|section| format!(" and `DISTRIBUTE {section}`"))
                        .unwrap_or_default();
                    let why = match layout
                        .per_dim
                        .iter()
                        .flatten()
                        .any(|distribution| distribution.partition == Partition::Split)
                    {
                        _ if moves => {
                            "its elements are written through an index array, so ownership should move to the writer"
                        }
                        true => "blocks keep neighbouring elements on one PE",
                        false => "dealing it round keeps every PE busy when the loops cover only part of it",
                    };
                    (
                        &codes::DISTRIBUTE_ARRAY,
                        remark(
                            array.span,
                            format!("distribute `{}`: `{class} {placement}`{range}", array.name),
                        )
                        .with_help(why),
                    )
                }
            };
            // Its gain comes through its loops, so it ranks after the first of them.
            let most = self.findings.iter().map(|other| other.gain).fold(0.0, f64::max);
            self.add(
                code,
                diagnostic,
                if most > 0.0 { saved.min(0.999 * most * self.present) } else { saved },
                edits,
            );
        }
    }

    /// The loops that would still be replicated, and why.
    fn unshared(&mut self) {
        let (model, profile) = (self.model, self.model.profile);
        let mut busy = HashSet::new();
        let mut inside = HashSet::new();
        for nest in model.nests(self.best) {
            busy.extend(profile.around(nest));
            inside.extend(profile.within(nest));
        }
        let mut causes = HashSet::new();
        for (id, own) in profile.loops.iter().filter(|(id, own)| !inside.contains(id) && !own.confined) {
            let Some(site) = profile.site(id).filter(|site| self.editor.is_written(site)) else { continue };
            let pieces = model.target.pieces(Mapping::Ring);
            let gain = match busy.contains(&id) {
                true => model.time(self.best, id) - model.serial(id) / pieces,
                false => model.time(self.written, id) * (1.0 - 1.0 / pieces),
            };
            // A loop round shared ones matters only if it goes along an array, and would do much better.
            let would_pay = gain > 0.05 * self.present && own.indexed.iter().any(|each| each.write);
            if busy.contains(&id) && site.directive.is_none() && !would_pay {
                continue;
            }
            let obstacle = site.verdict.obstacle.as_ref().map(|obstacle| (&codes::CANNOT_SHARE, obstacle));
            let cause = obstacle.or(site
                .verdict
                .dependence
                .as_ref()
                .map(|dependence| (&codes::DEPENDENCE, &dependence.1)));
            // A loop inside one that was reported for the same cause adds nothing, and nor does a short report.
            let is_new = |cause: &Diagnostic| {
                !profile.around(id).any(|outer| causes.contains(&(outer, cause.labels.clone())))
            };
            let is_petty = own.transfers > 0.0 && gain < 0.01 * self.present
                || site.verdict.suits_stages
                    && own.work < LIGHT * (own.runs * own.trips + 2.0 * own.transfers);
            if let Some((code, cause)) = cause.filter(|(_, cause)| !is_petty && is_new(cause)) {
                causes.insert((id, cause.labels.clone()));
                self.add(code, Diagnostic { span: site.span, ..cause.clone() }, gain, Vec::new());
            }

            let is_outermost = busy.contains(&own.parent) || own.depth == 1;
            let fetching = model.replicated(self.written, id) - model.serial(id);
            let mut reads = profile.within(id).into_iter().flat_map(|inner| &profile.loops[inner].accesses);
            let read = reads.find(|access| {
                !access.write
                    && !profile.arrays[access.array].drifts()
                    && self.written.is_distributed(access.array)
            });
            if let Some(read) =
                read.filter(|_| is_outermost && !busy.contains(&id) && fetching > 0.02 * self.present)
            {
                let name = &profile.arrays[read.array].name;
                let diagnostic = remark(
                    site.span,
                    format!("this loop is replicated on every PE, on the distributed array `{name}`"),
                )
                .with_label(read.span, "every PE must fetch all of these")
                .with_help(format!(
                    "make the loop fit to be shared out, run it less often, or leave `{name}` LOCAL"
                ));
                self.add(&codes::WHOLE_ON_DISTRIBUTED, diagnostic, fetching, Vec::new());
            }
        }
    }
}
