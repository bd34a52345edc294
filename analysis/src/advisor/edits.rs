//! From one choice of directives to another, as changes to directive lines and to nothing else.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::layout::{SourceForm, UnitLayout};
use oxyc_ir::source::{self, FileId, Sources, Span};
use oxyc_ir::{DimDistribution, EntityRef, LoopDirective, Program, Sharing};

use super::choice::{Choice, spell_distribution, spell_placement};
use super::cost::{Model, STEADY};
use super::profile::{Array, ArrayId, LoopId, Profile, Site, SiteId, UsedPart};
use super::sums;

/// Replaces a span, which is empty for an insertion.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    /// Its lines end in `\n`.
    pub text: String,
}

impl Edit {
    /// The text, with the line ends that the file has at this offset.
    pub fn text_in(&self, file: &[u8], offset: usize) -> String {
        if source::line_end(file) == b'\r' {
            return self.text.replace('\n', "\r");
        }
        let is_newline = |&byte: &u8| byte == b'\n';
        let end = file[offset..]
            .iter()
            .position(is_newline)
            .map(|at| offset + at)
            .or(file.iter().rposition(is_newline));
        if end.is_some_and(|end| file[..end].ends_with(b"\r")) {
            self.text.replace('\n', "\r\n")
        } else {
            self.text.clone()
        }
    }
}

#[derive(Default)]
pub struct Changes {
    pub placements: BTreeMap<ArrayId, Edit>,
    pub ranges: BTreeMap<ArrayId, Edit>,
    pub loops: BTreeMap<SiteId, Vec<Edit>>,
}

impl Changes {
    pub(super) fn all(&self) -> Vec<Edit> {
        self.of(
            self.placements.keys().chain(self.ranges.keys()).copied().collect(),
            self.loops.keys().copied().collect(),
        )
    }

    /// Those of some arrays and loops, in the order of the text.
    pub(super) fn of(&self, arrays: BTreeSet<ArrayId>, sites: BTreeSet<SiteId>) -> Vec<Edit> {
        let data = [&self.placements, &self.ranges]
            .into_iter()
            .flat_map(|edits| arrays.iter().filter_map(|array| edits.get(array)));
        let mut edits: Vec<Edit> =
            data.chain(sites.iter().filter_map(|site| self.loops.get(site)).flatten()).cloned().collect();
        edits.sort_by_key(|edit| edit.span);
        // The entries of one unit may each have a copy of its code.
        edits.dedup();
        edits
    }
}

/// A program as it is written, with the units of its source files.
pub struct Editor<'a> {
    program: &'a Program,
    sources: &'a Sources,
    /// The units, and the ends of the `DO` statements, by where they start.
    units: BTreeMap<(FileId, u32), &'a UnitLayout>,
    heads: BTreeMap<(FileId, u32), u32>,
    /// The files that have directives of OpenMP, or ours in their long form.
    marked: BTreeSet<FileId>,
    /// Whether the directives that are written may be changed.
    revises: bool,
}

impl<'a> Editor<'a> {
    pub fn new(program: &'a Program, sources: &'a Sources, units: &'a [UnitLayout], revises: bool) -> Self {
        let is_marked = |line: &str| {
            line.get(1..5)
                .is_some_and(|mark| mark.eq_ignore_ascii_case("$omp") || mark.eq_ignore_ascii_case("$oxy"))
        };
        let heads =
            units.iter().flat_map(|unit| &unit.loops).map(|(head, _)| ((head.file, head.start), head.end));
        Editor {
            program,
            sources,
            units: units.iter().map(|unit| ((unit.span.file, unit.span.start), unit)).collect(),
            heads: heads.collect(),
            revises,
            marked: sources.ids().filter(|&file| sources.text(file).lines().any(is_marked)).collect(),
        }
    }

    fn text(&self, span: Span) -> &str {
        self.sources.text(span.file).get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The unit that holds a span in its own file. An included file may serve many, and is never changed.
    fn unit_at(&self, span: Span) -> Option<&UnitLayout> {
        let holds = |unit: &&UnitLayout| unit.span.file == span.file && span.start < unit.span.end;
        let is_own = self.sources.origin(span) == self.sources.own_origin(span.file);
        let earlier = self.units.range((span.file, 0)..=(span.file, span.start));
        earlier.rev().map(|unit| *unit.1).find(holds).filter(|_| is_own)
    }

    fn is_free(&self, file: FileId) -> bool {
        let first = self.units.range((file, 0)..=(file, u32::MAX)).next();
        first.is_some_and(|(_, unit)| unit.form == SourceForm::Free)
    }

    fn line_start(&self, span: Span) -> Span {
        let start = span.start + 1 - self.sources.line_column(span).1 as u32;
        Span { start, end: start, ..span }
    }

    /// The start of a statement's line, if a line put there would stand right before the statement.
    fn before(&self, statement: Span) -> Option<Span> {
        self.unit_at(statement)?;
        let line = self.line_start(statement);
        let margin = self.text(Span { end: statement.start, ..line });
        let continues = !self.is_free(line.file)
            && !margin.contains('\t')
            && margin.as_bytes().get(5).is_some_and(|mark| !b" 0".contains(mark));
        (!continues && margin.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace()))
            .then_some(line)
    }

    /// Whether the loop is written as a `DO`, and is no implied one.
    pub(super) fn is_written(&self, site: &Site) -> bool {
        let head = self.heads.range(..=(site.span.file, site.span.start)).next_back();
        self.unit_at(site.span).is_some()
            && head.is_some_and(|(&(file, _), &end)| file == site.span.file && site.span.start < end)
    }

    fn data_line(&self, array: &Array) -> Option<Span> {
        let (home, at) = (&self.program.units[array.home], array.span);
        let usual = self
            .unit_at(home.span)
            .and_then(|unit| unit.after_declarations)
            .filter(|&line| self.unit_at(line).is_some());
        let holds = |each: &&(Span, Span)| (each.0.start..each.0.end).contains(&at.start);
        let own = self.unit_at(at).and_then(|unit| unit.declarations.iter().find(holds)).map(|each| each.1);
        // What a type, a `BLOCK`, a host or a module declares must get its directive there.
        let is_elsewhere = usual
            .is_none_or(|line| line.file != at.file || !(home.span.start..line.start).contains(&at.start));
        match own {
            _ if array.is_indirect => own,
            Some(own) if is_elsewhere => Some(own),
            _ => usual,
        }
    }

    /// Marks what cannot be changed, or must not be.
    pub(super) fn restrict(&self, profile: &mut Profile) {
        let is_plain = |directive: &LoopDirective| {
            let has_claims = !directive.private.is_empty() || directive.independent;
            directive.from_openmp || matches!(directive.sharing, Sharing::Distributed(_)) && !has_claims
        };
        // The entries of one unit may each have a copy of its code.
        let mut copies = BTreeMap::<Span, usize>::new();
        profile.sites.values().for_each(|site| *copies.entry(site.span).or_default() += 1);
        let directed = profile
            .sites
            .values()
            .filter_map(|site| Some((self.before(site.span)?, site.directive.as_ref()?.span)));
        let directed: BTreeMap<Span, Span> = directed.collect();
        for id in profile.sites.keys() {
            let site = &profile.sites[id];
            // A clause covers the LOOPs inside its own, so it would claim more with a new one there.
            let outer =
                || profile.sites_around(id).filter_map(|outer| profile.sites[outer].directive.as_ref());
            let free = match &site.directive {
                Some(directive) if directive.from_openmp => true,
                Some(directive) => {
                    self.revises && is_plain(directive) && self.distribution_words(directive.span).is_some()
                }
                None => outer().all(|directive| is_plain(directive) && directive.reductions.is_empty()),
            };
            let is_proved = site.verdict.staging.is_none()
                && site.verdict.dependence.is_none()
                && site.verdict.proof == super::profile::Proof::Complete;
            let follows =
                site.directive.is_none() && is_proved && !(self.is_written(site) && copies[&site.span] == 1);
            let editable =
                free && copies[&site.span] == 1 && self.is_written(site) && self.before(site.span).is_some();
            (profile.sites[id].editable, profile.sites[id].follows) = (editable, follows);
        }
        for array in profile.arrays.values_mut() {
            array.editable &= match &array.directive {
                Some(directive) => {
                    self.revises
                        && self.unit_at(directive.span).is_some()
                        && !self.text(directive.span).contains('\n')
                }
                // What a construct has for itself is not known at that line.
                None => self
                    .data_line(array)
                    .is_some_and(|line| line.file != array.span.file || array.span.start < line.start),
            };
            array.range = array.range.take().and_then(|part| {
                let line = self.before(part.span)?;
                // It must not come between a LOOP and its DO.
                let span = directed.get(&line).map_or(line, |&directive| self.line_start(directive));
                Some(UsedPart { span, ..part })
            });
        }
    }

    /// The partition and mapping in a `LOOP`, if they stand on one line.
    fn distribution_words(&self, directive: Span) -> Option<Span> {
        let text = self.text(directive).lines().next()?.to_ascii_lowercase();
        let start = ["split", "scatter"].iter().filter_map(|word| text.find(word)).min()?;
        let end = ["rowwise", "colwise", "ring"]
            .iter()
            .filter_map(|word| Some(start + text[start..].find(word)? + word.len()))
            .min()?;
        (!text[..end].trim_start_matches('!').contains('!')).then_some(Span {
            start: directive.start + start as u32,
            end: directive.start + end as u32,
            ..directive
        })
    }

    fn insert(&self, line: Span, directive: &str) -> Edit {
        if self.is_free(line.file) {
            let rest = &self.sources.text(line.file)[line.start as usize..];
            let indent = &rest[..rest.len() - rest.trim_start_matches([' ', '\t']).len()];
            return Edit { span: line, text: format!("{indent}!$oxy {directive}\n") };
        }
        // OpenMP compilers would read a plain `c$` as code.
        let prefix = if self.marked.contains(&line.file) { "c$oxy" } else { "c$   " };
        Edit { span: line, text: format!("{prefix} {directive}\n") }
    }

    /// Deletes a directive's lines, and leaves any comments between them.
    fn remove(&self, directive: Span) -> Vec<Edit> {
        let mut start = self.line_start(directive).start;
        let mut edits = Vec::new();
        for line in self.sources.text(directive.file)[start as usize..].split_inclusive('\n') {
            if start >= directive.end {
                break;
            }
            let span = Span { start, end: start + line.len() as u32, ..directive };
            let is_free = self.is_free(directive.file);
            let mark = if is_free { line.trim_start() } else { line }
                .get(1..)
                .unwrap_or_default()
                .to_ascii_lowercase();
            let goes_on = |rest: &str| rest.starts_with('&') || (is_free && rest.starts_with([' ', '\t']));
            let is_ours = edits.is_empty()
                || ["$", "$oxy"].iter().any(|start| mark.strip_prefix(start).is_some_and(goes_on));
            edits.extend(is_ours.then(|| Edit { span, text: String::new() }));
            start = span.end;
        }
        edits
    }

    pub(super) fn changes(&self, model: Model, written: &Choice, best: &Choice) -> Changes {
        let profile = model.profile;
        let mut changes = Changes::default();
        for (id, array) in profile.arrays.iter().filter(|(_, array)| !array.drifts()) {
            let (old, new) = (&written.arrays[id.index()], &best.arrays[id.index()]);
            let placement = spell_placement(&array.name, &new.per_dim);
            if old.per_dim != new.per_dim {
                let class = if ownership_moves(model, best, id) { "MULTICOPY" } else { "SINGLECOPY" };
                let edit = match &array.directive {
                    Some(directive) => Some(Edit { span: directive.span, text: placement }),
                    None => {
                        self.data_line(array).map(|line| self.insert(line, &format!("{class} {placement}")))
                    }
                };
                changes.placements.extend(edit.map(|edit| (id, edit)));
            }
            let wanted = array.range.as_ref().filter(|_| new.ranged && !old.ranged);
            if let Some((part, section)) = wanted.zip(array.used_section(&new.per_dim)) {
                changes.ranges.insert(id, self.insert(part.span, &format!("DISTRIBUTE {section}")));
            }
        }
        let copying = model.nests(best).into_iter().filter(|&nest| redistributes(model, written, best, nest));
        let copying: BTreeSet<SiteId> = copying.filter_map(|nest| profile.loops[nest].site).collect();
        for (id, site) in profile
            .sites
            .iter()
            .filter(|(id, site)| !site.follows && written.loops[id.index()] != best.loops[id.index()])
        {
            let edits = match (site.directive.as_ref().filter(|own| !own.from_openmp), best.loops[id.index()])
            {
                (Some(directive), None) => self.remove(directive.span),
                (Some(directive), Some(distribution)) => self
                    .distribution_words(directive.span)
                    .map(|span| Edit { span, text: spell_distribution(distribution) })
                    .into_iter()
                    .collect(),
                (None, Some(_)) if copying.contains(&id) => {
                    vec![self.insert(self.line_start(site.span), "COPY")]
                }
                (None, distribution) => distribution
                    .map(|distribution| self.insert(self.line_start(site.span), &loop_words(distribution)))
                    .into_iter()
                    .collect(),
            };
            changes.loops.insert(id, edits);
        }
        self.name_sums(model, best, &mut changes);
        changes
    }

    /// Where a flag permits any order, writes that into the source, so that the loops keep their speed without it.
    fn name_sums(&self, model: Model, best: &Choice, changes: &mut Changes) {
        let mut named = BTreeSet::new();
        for (id, own) in model.profile.loops.iter() {
            let sums = model.sums(best, id).into_iter().map(|(sum, _)| sum);
            let clause = sums::clause(sums.filter(|sum| sum.is_permitted && sum.is_declared));
            let Some((at, clause)) = own.site.zip(clause) else { continue };
            let site = &model.profile.sites[at];
            let Some(line) =
                self.before(site.span).filter(|_| self.is_written(site) && named.insert(site.span))
            else {
                continue;
            };
            let edits = changes.loops.entry(at).or_default();
            match edits.iter_mut().find(|edit| site.directive.is_none() && edit.text.contains("LOOP")) {
                Some(new) => new.text = format!("{} {clause}\n", new.text.trim_end()),
                None => edits.push(self.insert(line, &clause)),
            }
        }
    }
}

pub fn loop_words(distribution: DimDistribution) -> String {
    format!("LOOP {}", spell_distribution(distribution))
}

/// Whether a nest that has no directive only copies, between arrays that it finds distributed in different ways.
pub fn redistributes(model: Model, written: &Choice, best: &Choice, nest: LoopId) -> bool {
    let profile = model.profile;
    let own = &profile.loops[nest];
    let mut per_dim = own.indexed.iter().map(|each| best.distribution_of(each.array, each.dim));
    let first = per_dim.next();
    profile.site(nest).is_some_and(|site| site.copies)
        && model.distribution(written, nest).is_none()
        && profile.within(nest)[1..].iter().all(|&inner| model.distribution(best, inner).is_none())
        && own.touched.iter().all(|&array| best.is_distributed(array))
        && per_dim.any(|distribution| Some(distribution) != first)
}

/// Whether most writes of an array come again and again from PEs that an index array picks.
pub fn ownership_moves(model: Model, best: &Choice, array: ArrayId) -> bool {
    let profile = model.profile;
    let (mut scattered, mut others) = (0.0, 0.0);
    for nest in model.nests(best) {
        let top = &profile.loops[nest];
        let accesses = profile.within(nest).into_iter().flat_map(|inner| &profile.loops[inner].accesses);
        for access in accesses.filter(|access| access.array == array && access.write) {
            let picked = |(dim, each): (usize, &super::profile::Variation)| {
                best.distribution_of(array, dim).is_some()
                    && !each.sources.is_empty()
                    && each.irregular >> top.depth != 0
            };
            let moves = top.runs >= STEADY
                && !top.reduced.contains(&array)
                && access.subscripts.iter().enumerate().any(picked);
            *if moves { &mut scattered } else { &mut others } += access.count;
        }
    }
    scattered > 2.0 * others
}
