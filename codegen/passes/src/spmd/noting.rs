//! Has the copies that a [checked](super::checked) nest makes of its loop note what they touch. The routines that they
//! call are copied too, so that other calls keep their speed.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::effects::Effects;
use oxyc_analysis::footprint::beliefs::Belief;
use oxyc_ir::build::Code;
use oxyc_ir::source::Span;
use oxyc_ir::{Block, Callee, EntityRef, LabelId, Program, Stmt, StmtKind, Type, Unit, UnitId, VarId, visit};

use super::bound_checks::{Speculation, Windows};
use super::tags::{Pool, Shadowed, Tagged};
use super::touches::{Inline, Noted, Noter, is_view};

/// A copy of a loop, which is the block that runs if a logical is set.
pub struct Noting {
    pub unit: UnitId,
    pub switch: VarId,
    /// A logical for the results of the calls.
    pub answer: VarId,
    /// The variables whose reads it is to note, and those whose writes.
    pub reads: Vec<VarId>,
    pub writes: Vec<VarId>,
    pub executor: Option<Executor>,
}

/// The copy of an executor that fills shadows.
pub struct Executor {
    /// The label that its [`Speculation`] has.
    pub leave: LabelId,
    /// The variable that it sets to each iteration's tag.
    pub now: VarId,
    pub shadowed: Vec<Shadowed>,
    /// What it must check, and the other executor need not.
    pub confinements: Vec<Belief>,
    pub stale_sizes: Vec<(UnitId, Span)>,
}

/// What a copy of a routine is for.
#[derive(Clone, Default, PartialEq)]
struct Purpose {
    noted: Noted,
    /// The units that have elements to be confined, or sizes that may be stale.
    confined: BTreeSet<UnitId>,
    /// Empty where it leaves the tags to the runtime.
    tagged: Vec<Tagged>,
}

struct Copier<'a, 'p> {
    effects: &'a Effects<'p>,
    aliases: &'a Aliases,
    pool: Option<Pool>,
    /// The copies, in the order of their ids, with their originals.
    wanted: Vec<(UnitId, Purpose)>,
    /// The units that a dummy procedure may stand for. They must note for all their callers.
    passed: HashMap<UnitId, Purpose>,
}

/// `readers` are statements outside the loops, each with a variable whose reads it is to note.
pub fn add(
    program: &mut Program,
    analyses: &Analyses,
    notings: &[Noting],
    readers: &[(Span, VarId)],
    nests: &mut [Speculation],
) -> Windows {
    if notings.is_empty() {
        return Windows::new();
    }
    let pool =
        notings.iter().any(|noting| noting.executor.is_some()).then(|| new_pool(program, analyses, notings));
    let (effects, mut blocks, mut hosts) = (analyses.effects(program), HashMap::new(), HashMap::new());
    let aliases = Aliases::new(&effects);
    let mut copier =
        Copier { effects: &effects, aliases: &aliases, pool, wanted: Vec::new(), passed: HashMap::new() };
    for Noting { unit: id, switch, answer, reads, writes, executor } in notings {
        let roots = |&var: &VarId| aliases.roots(&effects, *id, effects.classes.loc(*id, var));
        let [reads, writes] = [reads, writes].map(|vars| vars.iter().flat_map(roots).collect());
        let confined = executor.iter().flat_map(|own| &own.confinements).map(|belief| belief.unit);
        let shadowed = executor.iter().flat_map(|own| &own.shadowed);
        let storage = |var: VarId| effects.program.units[*id].vars[var].storage.clone();
        let tagged = shadowed
            .map(|own| Tagged { roots: roots(&own.var), storage: storage(own.var), shadowed: own.clone() })
            .collect();
        let stale_sizes = executor.iter().flat_map(|own| &own.stale_sizes);
        let confined = stale_sizes.clone().map(|each| each.0).chain(confined).collect();
        let stale_sizes = stale_sizes.map(|each| each.1).collect();
        let noted = Noted { reads, writes, has_shadows: executor.is_some(), stale_sizes };
        let (purpose, original) = (Purpose { noted, confined, tagged }, &effects.program.units[*id]);
        let host = hosts.entry(*id).or_insert_with(|| without_body(original));
        visit::stmts(&original.body, &mut |stmt| match &stmt.kind {
            StmtKind::If(test, block, _) if test.as_var() == Some(*switch) => {
                let now = executor.as_ref().map(|own| own.now);
                blocks.insert(stmt.id, copier.block((*id, host), block, *answer, &purpose, now));
            }
            _ => {}
        });
    }
    let (mut copies, mut in_place) = (Vec::new(), HashMap::<UnitId, (Purpose, Unit)>::new());
    loop {
        let is_due =
            |(id, purpose): &(&UnitId, &Purpose)| in_place.get(id).is_none_or(|done| done.0 != **purpose);
        if let Some((id, purpose)) = copier.wanted.get(copies.len()).cloned() {
            let copy = copier.unit(id, &purpose);
            copies.push(Unit { name: format!("{}_noting", copy.name), exported: false, ..copy });
        } else if let Some((id, purpose)) =
            copier.passed.iter().filter(is_due).min_by_key(|each| each.0).map(|(&id, own)| (id, own.clone()))
        {
            let unit = copier.unit(id, &purpose);
            in_place.insert(id, (purpose, unit));
        } else {
            break;
        }
    }
    let originals: Vec<UnitId> = copier.wanted.iter().map(|each| each.0).collect();
    let windows = copier.windows();
    for nest in nests {
        let own =
            notings.iter().filter(|noting| noting.unit == nest.unit).flat_map(|noting| &noting.executor);
        let confinements = own.filter(|own| own.leave == nest.leave).flat_map(|own| &own.confinements);
        let mut beliefs = Vec::new();
        for (at, &original) in originals.iter().enumerate() {
            let (unit, all) =
                (UnitId::new(program.units.len() + at), nest.beliefs.iter().chain(confinements.clone()));
            beliefs.extend(
                all.filter(|belief| belief.unit == original).map(|belief| Belief { unit, ..belief.clone() }),
            );
        }
        beliefs.extend(
            confinements
                .filter(|belief| belief.unit == nest.origin || in_place.contains_key(&belief.unit))
                .cloned(),
        );
        nest.beliefs.extend(beliefs);
    }
    for (id, host) in hosts {
        (program.units[id].vars, program.units[id].labels) = (host.vars, host.labels);
    }
    in_place.into_iter().for_each(|(id, (_, unit))| program.units[id] = unit);
    for unit in program.units.values_mut() {
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            if let (Some(new), StmtKind::If(_, block, _)) = (blocks.remove(&stmt.id), &mut stmt.kind) {
                *block = new;
            }
        });
    }
    copies.into_iter().for_each(|unit| _ = program.units.push(unit));
    note_readers(program, analyses, readers);
    windows
}

fn without_body(unit: &Unit) -> Unit {
    Unit { body: Block::new(), ..unit.clone() }
}

fn new_pool(program: &mut Program, analyses: &Analyses, notings: &[Noting]) -> Pool {
    let effects = analyses.effects(program);
    let aliases = Aliases::new(&effects);
    let sizes = |noting: &Noting| {
        let bytes = |var: VarId| {
            let roots = aliases.roots(&effects, noting.unit, effects.classes.loc(noting.unit, var));
            roots
                .into_iter()
                .try_fold(0, |most, root| Some(effects.classes.bytes(effects.program, root)?.max(most)))
        };
        noting.executor.iter().flat_map(|own| &own.shadowed).map(|own| (bytes(own.var), own.grain)).collect()
    };
    let nests: Vec<_> = notings.iter().map(sizes).collect();
    Pool::new(program, &nests)
}

fn note_readers(program: &mut Program, analyses: &Analyses, readers: &[(Span, VarId)]) {
    let var_of = |stmt: &Stmt| readers.iter().find(|reader| reader.0 == stmt.span).map(|reader| reader.1);
    let mut answers = Vec::new();
    for (id, unit) in program.units.iter_mut() {
        let mut has_reader = false;
        visit::stmts(&unit.body, &mut |stmt| has_reader |= var_of(stmt).is_some());
        answers.extend(has_reader.then(|| (id, unit.new_temporary("unused", Type::BOOL))));
    }
    if answers.is_empty() {
        return;
    }
    let (effects, mut notes) = (analyses.effects(program), HashMap::new());
    let aliases = Aliases::new(&effects);
    for &(id, answer) in &answers {
        visit::stmts(&effects.program.units[id].body, &mut |stmt| {
            let Some(var) = var_of(stmt) else { return };
            let noted = Noted {
                reads: aliases.roots(&effects, id, effects.classes.loc(id, var)),
                ..Noted::default()
            };
            let (noter, mut code) = (
                Noter { effects: &effects, aliases: &aliases, id, noted: &noted, answer, inline: None },
                Code::new(stmt.span),
            );
            noter.note(&noter.before(stmt), &mut code);
            notes.insert(stmt.id, code.block);
        });
    }
    for (id, _) in answers {
        visit::rewrite(&mut program.units[id].body, &mut |stmt, block| {
            block.extend(notes.remove(&stmt.id).into_iter().flatten().chain([stmt]))
        });
    }
}

impl<'p> Copier<'_, 'p> {
    fn windows(&self) -> Windows {
        let (effects, mut windows) = (self.effects, Windows::new());
        for (at, (id, purpose)) in self.wanted.iter().enumerate() {
            for &param in &effects.program.units[*id].params {
                let roots = self.aliases.roots(effects, *id, effects.classes.loc(*id, param));
                let number = purpose.tagged.iter().position(|each| !each.roots.is_disjoint(&roots));
                let copy = UnitId::new(effects.program.units.len() + at);
                windows.extend(self.pool.zip(number).map(|window| ((copy, param), window)));
            }
        }
        windows
    }

    fn unit(&mut self, id: UnitId, purpose: &Purpose) -> Unit {
        let (effects, original) = (self.effects, &self.effects.program.units[id]);
        let mut unit = without_body(original);
        let (answer, mut entry) = (unit.new_temporary("gives_up", Type::BOOL), Code::new(original.span));
        let noter = Noter { effects, aliases: self.aliases, id, noted: &purpose.noted, answer, inline: None };
        noter.note(&noter.at_entry(), &mut entry);
        let body = self.block((id, &mut unit), &original.body, answer, purpose, None);
        Unit { body: [entry.block, body].concat(), ..unit }
    }

    /// `unit` takes the new variables. `now` is that of an executor.
    fn block(
        &mut self,
        (id, unit): (UnitId, &mut Unit),
        block: &'p [Stmt],
        answer: VarId,
        purpose: &Purpose,
        now: Option<VarId>,
    ) -> Block {
        let effects = self.effects;
        let inline = self.pool.filter(|_| !purpose.tagged.is_empty()).map(|pool| {
            let tagger = pool.tagger(unit, purpose.tagged.clone(), now);
            RefCell::new(Inline {
                unit: unit.clone(),
                tagger,
                settled: None,
                listed: Vec::new(),
                plain_calls: HashSet::new(),
            })
        });
        let noter = Noter {
            effects,
            aliases: self.aliases,
            id,
            noted: &purpose.noted,
            answer,
            inline: inline.as_ref(),
        };
        let (mut copy, mut plain) = (noter.block(block), HashSet::new());
        if let Some(Inline { unit: extended, tagger, plain_calls, .. }) = inline.map(RefCell::into_inner) {
            (*unit, plain) = (extended, plain_calls);
            visit::rewrite(&mut copy, &mut |stmt, block| {
                let mut after = Code::new(stmt.span);
                if tagger.is_tick(&stmt) {
                    tagger.publish(unit, &mut after);
                }
                block.extend([stmt].into_iter().chain(after.block));
            });
            copy.splice(..0, tagger.opening().block);
        }
        visit::stmts_mut(&mut copy, &mut |stmt| {
            let StmtKind::Call(call) = &mut stmt.kind else { return };
            for callee in effects.calls.targets(id, &call.callee).units {
                if plain.contains(&stmt.id) || !self.has_work(callee, purpose) {
                    continue;
                }
                if let Callee::Unit(own) = &mut call.callee {
                    let wanted = (callee, purpose.clone());
                    let at =
                        self.wanted.iter().position(|known| *known == wanted).unwrap_or(self.wanted.len());
                    self.wanted.extend((at == self.wanted.len()).then_some(wanted));
                    *own = UnitId::new(effects.program.units.len() + at);
                } else {
                    let all = self.passed.entry(callee).or_default();
                    all.noted.reads.extend(&purpose.noted.reads);
                    all.noted.writes.extend(&purpose.noted.writes);
                    all.noted.has_shadows |= purpose.noted.has_shadows;
                    let is_new = |span: &&Span| !all.noted.stale_sizes.contains(span);
                    let new: Vec<Span> = purpose.noted.stale_sizes.iter().filter(is_new).copied().collect();
                    all.noted.stale_sizes.extend(new);
                    all.confined.extend(&purpose.confined);
                }
            }
        });
        copy
    }

    /// Whether a call of a unit may touch what is noted, or reach what is confined.
    fn has_work(&self, id: UnitId, Purpose { noted, confined, .. }: &Purpose) -> bool {
        let (effects, mod_ref) = (self.effects, &self.effects[id].mod_ref);
        let mut roots = mod_ref.all().flat_map(|loc| self.aliases.roots(effects, id, loc));
        roots.any(|root| noted.writes.contains(&root) || is_view(effects, root))
            || confined.iter().any(|&other| effects.calls.reaches(id, other))
    }
}
