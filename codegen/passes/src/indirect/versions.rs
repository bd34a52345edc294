//! Gives nests over indirect variables a second version, in a routine to which they are plain, exclusive dummies.
//!
//! Every loop transformation applies to that version. It runs if the arrays have storage, their columns are
//! contiguous, and what is written overlaps nothing else. A test at run time settles all three, so nothing need be
//! known of where a pointer points. Neighbouring nests share a version if they might be fused.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::liveness::Liveness;
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    BinaryOp, Block, Dim, Expr, ExprKind, Field, Program, Side, Stmt, StmtId, StmtKind, Storage, Unit,
    UnitId, UnitKind, VarId, fold,
};

use super::guesses::Guesses;
use super::names;
use super::parameters::{copy_scalars, pass_components, spell_out_strides, widen_columns};
use super::reach::is_packed;
use super::region::{Region, Test, is_movable};
use super::shapes::{Entry, assumed_shapes};
use super::sharing::Sharing;
use super::simplify::simplify;
use crate::loops::depth;
use crate::outline::{Outlined, Source, outline_before};

/// The most statements that share a version.
const LONGEST_RUN: usize = 32;
/// Loops of at most this many trips gain from knowing that.
const SHORT_EXTENT: u64 = 64;

/// What the versions are for.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    Speed,
    /// See [`Sharing::settled`].
    Sharing(Option<&'a HashSet<StmtId>>),
    /// As the first round of that, for the advisor: each test is taken to hold.
    Advice,
}

/// The call of a version, or a statement that is left for when its test fails.
pub struct Fallback {
    pub id: StmtId,
    pub is_worth_retrying: bool,
    is_spare: bool,
}

/// Gives the loops that are left for when a test fails, where they are not worth the time to vectorise.
pub fn version(program: &mut Program, analyses: &Analyses) -> Vec<StmtId> {
    let is_wanted = |&id: &UnitId| {
        let unit = &program.units[id];
        unit.flags.level >= 2 && !unit.flags.checks_counters && unit.has_indirection()
    };
    let units: Vec<UnitId> = program.units.keys().filter(is_wanted).collect();
    if units.is_empty() {
        return Vec::new();
    }
    add_versions(program, analyses, &units, Aim::Speed)
        .iter()
        .filter(|each| each.is_spare)
        .map(|each| each.id)
        .collect()
}

pub fn add_versions(program: &mut Program, analyses: &Analyses, units: &[UnitId], aim: Aim) -> Vec<Fallback> {
    units.iter().for_each(|&id| merge_twins(&mut program.units[id]));
    let (effects, context, guesses) = (
        analyses.effects(program),
        CallingContext::default(),
        Guesses::new(program, analyses.environment.partial),
    );
    let sharing = match aim {
        Aim::Speed => None,
        Aim::Advice => Some(Sharing::new(&effects, None)),
        Aim::Sharing(settled) => Some(Sharing::new(&effects, settled)),
    };
    let versions_of = |&id: &UnitId| {
        let unit = &program.units[id];
        // The test sets these apart from the indirect ones, and nothing else leads to them.
        let is_exclusive = |var: VarId| match &sharing {
            Some(sharing) => sharing.is_tested(id, var),
            None => {
                matches!(unit.vars[var].storage, Storage::Indirect(_) | Storage::Local | Storage::Automatic)
            }
        };
        // A scalar that may be read before it is set keeps its value between calls.
        let kept =
            effects[id].unset.iter().filter(|&&var| !unit.vars[var].temporary && unit.kind != UnitKind::Main);
        let at_exit = kept.chain(&unit.result).copied().map(Loc::Var).collect();
        let source = Source {
            instance: &Instance::new(&effects, id, &context),
            liveness: &Liveness::new(&effects, id, &unit.body, &at_exit),
            is_exclusive: &is_exclusive,
            is_constant: &|_| false,
        };
        let mut mentions = HashMap::new();
        let mut count = |var| *mentions.entry(var).or_insert(0) += 1;
        names::each(&unit.body, &mut count);
        unit.vars.keys().flat_map(|var| unit.descriptor(var).inputs()).for_each(count);
        let mut search = Search {
            program,
            id,
            source,
            guesses: &guesses,
            sharing: sharing.as_ref(),
            mentions,
            given: if matches!(aim, Aim::Sharing(Some(_))) { BTreeSet::new() } else { assumed_shapes(unit) },
            found: HashMap::new(),
        };
        search.block(&unit.body);
        (id, search.found)
    };
    let is_wanted = |id: &&UnitId| sharing.as_ref().is_none_or(|sharing| !sharing.reach.is_plain(**id));
    let versions: Vec<_> = units.iter().filter(is_wanted).map(versions_of).collect();
    drop(sharing);
    let mut all = Vec::new();
    for (id, found) in versions {
        let (entry, mut body) = (Entry::new(&program.units[id]), std::mem::take(&mut program.units[id].body));
        let mut installer =
            Installer { program, id, found, entry, fallbacks: &mut all, tests: !matches!(aim, Aim::Advice) };
        installer.block(&mut body);
        let entry = installer.entry;
        let unit = &mut program.units[id];
        unit.body = body;
        entry.install(unit);
    }
    all
}

struct Installer<'p> {
    program: &'p mut Program,
    id: UnitId,
    found: HashMap<StmtId, Version>,
    entry: Entry,
    fallbacks: &'p mut Vec<Fallback>,
    tests: bool,
}

impl Installer<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut rest = std::mem::take(block).into_iter();
        while let Some(mut first) = rest.next() {
            let Some(Version { count, test, outlined, is_worth_retrying }) = self.found.remove(&first.id)
            else {
                first.blocks_mut().for_each(|inner| self.block(inner));
                block.push(first);
                continue;
            };
            let call = outlined.install(self.program, first.span);
            let original: Block = std::iter::once(first).chain(rest.by_ref().take(count - 1)).collect();
            if !self.tests {
                block.push(call);
                continue;
            }
            self.fallbacks.push(Fallback { id: call.id, is_worth_retrying: false, is_spare: false });
            let level = self.program.units[self.id].flags.level;
            visit::stmts(&original, &mut |stmt| {
                self.fallbacks.push(Fallback {
                    id: stmt.id,
                    is_worth_retrying,
                    is_spare: level == 2 && is_loop(stmt),
                })
            });
            block.extend(test.choose(&mut self.program.units[self.id], &mut self.entry, call, original));
        }
    }
}

/// Gives one name to indirect variables that are declared alike, as those for each mention of a component are.
fn merge_twins(unit: &mut Unit) {
    let (mut firsts, mut twins) = (HashMap::new(), BTreeMap::new());
    let rename =
        |var: &mut VarId, twins: &BTreeMap<VarId, VarId>| *var = twins.get(var).copied().unwrap_or(*var);
    for (id, var) in unit.vars.iter_mut().filter(|(_, var)| var.is_indirect()) {
        var.shape_exprs_mut()
            .for_each(|expr| visit::rename_part(PartMut::Expr(expr), &mut |var| rename(var, &twins)));
        let declaration: Vec<Expr> = var.shape_exprs().cloned().collect();
        twins.insert(id, *firsts.entry((var.ty, var.dims.len(), declaration)).or_insert(id));
    }
    for (&twin, &first) in &twins {
        let known = unit.vars[first].distribution.take().or_else(|| unit.vars[twin].distribution.clone());
        unit.vars[first].distribution = known;
    }
    names::rename(&mut unit.body, &mut |var| rename(var, &twins));
}

struct Version {
    /// How many statements it stands for.
    count: usize,
    test: Test,
    outlined: Outlined,
    is_worth_retrying: bool,
}

struct Search<'a, 's, 'p> {
    program: &'p Program,
    id: UnitId,
    source: Source<'a, 's, 'p>,
    guesses: &'a Guesses,
    sharing: Option<&'a Sharing<'a, 'p>>,
    mentions: HashMap<VarId, usize>,
    given: BTreeSet<VarId>,
    /// By their first statements.
    found: HashMap<StmtId, Version>,
}

fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..))
}

impl<'p> Search<'_, '_, 'p> {
    fn unit(&self) -> &'p Unit {
        &self.program.units[self.id]
    }

    /// Finds the outermost and longest runs that can have a version.
    fn block(&mut self, whole: &'p [Stmt]) {
        let mut rest = whole;
        while let [first, ..] = rest {
            let version =
                self.ends(rest).into_iter().rev().find_map(|count| self.version(whole, &rest[..count]));
            rest = &rest[version.as_ref().map_or(1, |version| version.count)..];
            match version {
                Some(version) => _ = self.found.insert(first.id, version),
                None => first.blocks().for_each(|inner| self.block(inner)),
            }
        }
    }

    fn is_idle(&self, stmt: &Stmt) -> bool {
        self.sharing.is_none_or(|sharing| sharing.settled.is_none())
            && self.guesses.is_idle(self.program, self.id, stmt)
    }

    /// Without the reallocations that most likely do nothing, and with the conditions under which they do not.
    fn without_reallocation(&self, block: &[Stmt]) -> (Block, Vec<Expr>) {
        let (mut block, mut assumed) = (block.to_vec(), Vec::new());
        visit::rewrite(&mut block, &mut |stmt, block| match stmt.kind {
            StmtKind::If(condition, _, otherwise) if self.is_idle(&stmt) => {
                assumed.push(fold::not(condition));
                block.extend(otherwise);
            }
            _ => block.push(stmt),
        });
        (block, assumed)
    }

    /// How many statements from the start of a block might share a version, in rising order.
    fn ends(&self, block: &[Stmt]) -> Vec<usize> {
        let (unit, mut ends) = (self.unit(), Vec::new());
        let mut named = BTreeSet::new();
        let least_depth = if unit.flags.level >= 3 { 1 } else { 2 };
        let mut may_fuse = true;
        for (at, stmt) in block.iter().enumerate().take(LONGEST_RUN) {
            // One at the start would gain nothing from a guess.
            let is_idle = at > 0 && self.is_idle(stmt);
            let is_between = matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::Label(_)) && at > 0;
            let is_nest = self.sharing.map_or(is_loop(stmt), |sharing| sharing.is_wanted(self.id, stmt));
            if !(is_nest || is_idle || is_between || matches!(stmt.kind, StmtKind::Allocate(_))) {
                break;
            }
            let own = self.without_reallocation(std::slice::from_ref(stmt)).0;
            let is_fit = match self.sharing {
                Some(sharing) => sharing.is_movable(
                    self.id,
                    if sharing.settled.is_some() { std::slice::from_ref(stmt) } else { &own },
                ),
                None => own.iter().all(|stmt| is_movable(unit, stmt)),
            };
            if !is_fit {
                break;
            }
            if is_nest || own.iter().any(is_loop) {
                let (mut arrays, mut shares) = (BTreeSet::new(), ends.is_empty());
                visit::block_places(&own, &mut |place| {
                    arrays.extend(unit.vars[place.var].is_array().then_some(place.var));
                });
                shares |= may_fuse && depth(&own) >= least_depth && !arrays.is_disjoint(&named);
                if !shares {
                    break;
                }
                may_fuse = depth(&own) >= least_depth
                    && self.sharing.is_none_or(|sharing| sharing.settled.is_none());
                named.append(&mut arrays);
                ends.push(at + 1);
            } else if matches!(stmt.kind, StmtKind::Label(_)) && ends.last() == Some(&at) {
                // `EXIT` leads there.
                ends.push(at + 1);
            }
        }
        ends
    }

    fn version(&self, block: &'p [Stmt], run: &'p [Stmt]) -> Option<Version> {
        let (unit, last) = (self.unit(), run.last()?);
        let is_entered = |stmt: &Stmt| {
            let StmtKind::Label(label) = stmt.kind else { return false };
            let jumps = |block| {
                let mut count = 0;
                visit::stmts(block, &mut |stmt| count += usize::from(stmt.targets().contains(&label)));
                count
            };
            jumps(block) > jumps(run)
        };
        (!run.iter().any(is_entered)).then_some(())?;
        let (body, mut assumed) = self.without_reallocation(run);
        let mut region = Region::new(self.program, unit, body, &|var| self.mentions[&var])?;
        let is_worth_it = match self.sharing {
            Some(sharing) => {
                let is_directed = matches!(run, [only] | [only, Stmt { kind: StmtKind::Label(_), .. }] if only.has_directive());
                sharing.note_calls(self.id, &mut region);
                sharing.names_tested(self.id, &region.body) && (is_directed || !region.has_doubtful_arrays())
            }
            None => {
                let has_arrays = region.named.iter().any(|&var| unit.vars[var].is_array());
                has_arrays && !region.is_plain_already() && !region.has_doubtful_arrays()
            }
        };
        is_worth_it.then_some(())?;
        let is_worth_retrying =
            self.sharing.is_some_and(|sharing| !assumed.is_empty() || sharing.may_fail(self.id, &region));
        let strided = self
            .sharing
            .filter(|sharing| sharing.settled.is_some())
            .map(|sharing| sharing.strided(self.id, &region))
            .unwrap_or_default();
        let is_general = self.sharing.is_some_and(|sharing| sharing.settled.is_some());
        let guessed = if is_general { Vec::new() } else { self.guessed(&region) };
        assumed.extend(guessed.iter().map(|&(var, dim, side, value)| {
            Expr::binary(BinaryOp::Eq, Expr::field(var, Field::Bound(dim, side)), Expr::long(value))
        }));
        let test = match self.sharing {
            Some(sharing) => region
                .test(assumed, &self.given, &strided, sharing.pairs(self.id, &region))?
                .on_every_pe(&region),
            None => region.test(assumed, &self.given, &strided, region.pairs(&self.given)?)?,
        };
        let mut outlined = outline_before(&self.source, &region.body, self.source.liveness.after(last));
        let params: HashMap<_, _> = (outlined.args.iter().zip(&outlined.unit.params))
            .filter_map(|(arg, &param)| Some((arg.place()?.var, param)))
            .collect();
        for (var, dim, side, value) in guessed {
            let Dim { lower, upper } = &mut outlined.unit.vars[params[&var]].dims[dim];
            *upper.as_mut().filter(|_| side == Side::Upper).unwrap_or(lower) = Expr::long(value);
        }
        let is_box = |var| !strided.contains(&var) && !is_packed(&self.program.records, unit, var);
        widen_columns(unit, &mut outlined, &is_box);
        strided.iter().for_each(|&var| spell_out_strides(unit, &mut outlined, var, params[&var]));
        let records =
            params.iter().filter(|(var, _)| region.certain.contains(var) || !unit.vars[**var].is_indirect());
        pass_components(&mut outlined, &records.map(|(&var, &param)| (param, var)).collect());
        if let Some(sharing) = self.sharing {
            sharing.describe(self.id, &mut outlined, &params);
            copy_scalars(&self.program.records, &mut outlined, &|var| {
                sharing.is_apart_from_all(self.id, var, &region)
            });
        }
        simplify(&self.program.records, &mut outlined.unit);
        Some(Version { count: run.len(), test, outlined, is_worth_retrying })
    }

    /// The bounds that are worth a test: those of short dimensions, and the lower ones that fusion must compare.
    fn guessed(&self, region: &Region) -> Vec<(VarId, usize, Side, i64)> {
        let (mut guessed, mut loops) = (Vec::new(), 0);
        visit::stmts(&region.body, &mut |stmt| loops += usize::from(is_loop(stmt)));
        let mut bounded = BTreeSet::new();
        visit::stmts(&region.body, &mut |stmt| {
            for part in visit::parts(stmt) {
                visit::exprs(part, &mut |expr| {
                    if let ExprKind::Field(var, Field::Bound(dim, _)) = expr.kind {
                        bounded.insert((var, dim));
                    }
                })
            }
        });
        let has_neighbours = loops > depth(&region.body);
        let is_passed = |&(var, _): &(VarId, usize)| {
            let storage = &self.unit().vars[var].storage;
            matches!(storage, Storage::Indirect(_))
                || *storage == Storage::Automatic && !region.allocates(var)
        };
        for (var, dim) in bounded.into_iter().filter(is_passed) {
            let [lower, upper] = [Side::Lower, Side::Upper].map(|side| {
                let bound = self.unit().descriptor(var).field(Field::Bound(dim, side));
                (bound.as_int().is_none(), self.guesses.value(self.program, self.id, &bound))
            });
            let (is_read, Some(lower)) = lower else { continue };
            let upper = upper.1.filter(|last| upper.0 && last.abs_diff(lower) < SHORT_EXTENT);
            let is_wanted = is_read && (has_neighbours || upper.is_some());
            guessed.extend(is_wanted.then_some((var, dim, Side::Lower, lower)));
            guessed.extend(upper.map(|upper| (var, dim, Side::Upper, upper)));
        }
        guessed
    }
}
