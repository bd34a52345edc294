//! Gives nests over indirect variables a second version, in a routine to which they are plain, exclusive dummies.
//!
//! Every loop transformation applies to that version. It runs if the arrays have storage, their columns are
//! contiguous, and what is written overlaps nothing else. A test at run time settles all three, so nothing need be
//! known of where a pointer points. Neighbouring nests share a version if they might be fused.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::liveness::Liveness;
use oxyc_ir::build::{add, div, plus};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Block, Dim, Expr, ExprKind, Field, Place, Program, Side, Stmt, StmtId, StmtKind, Storage,
    Type, Unit, UnitId, Var, VarId, fold,
};

use super::guesses::Guesses;
use super::names;
use super::region::{Region, Test, is_movable};
use super::shapes::{Entry, assumed_shapes};
use super::simplify::simplify;
use crate::loops::depth;
use crate::outline::{Outlined, Source, outline_before};

/// The most statements that share a version.
const LONGEST_RUN: usize = 32;
/// Loops of at most this many trips gain from knowing that.
const SHORT_EXTENT: u64 = 64;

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
    units.iter().for_each(|&id| merge_twins(&mut program.units[id]));
    let (effects, context, guesses) = (
        analyses.effects(program),
        CallingContext::default(),
        Guesses::new(program, analyses.environment.partial),
    );
    let versions_of = |&id: &UnitId| {
        let unit = &program.units[id];
        // The test sets these apart from the indirect ones, and nothing else leads to them.
        let is_exclusive = |var: VarId| {
            matches!(unit.vars[var].storage, Storage::Indirect(_) | Storage::Local | Storage::Automatic)
        };
        let source = Source {
            instance: &Instance::new(&effects, id, &context),
            liveness: &Liveness::new(
                &effects,
                id,
                &unit.body,
                &unit.result.map(Loc::Var).into_iter().collect(),
            ),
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
            mentions,
            given: assumed_shapes(unit),
            found: HashMap::new(),
        };
        search.block(&unit.body);
        (id, search.found)
    };
    let versions: Vec<_> = units.iter().map(versions_of).collect();
    let mut all_spare = Vec::new();
    for (id, found) in versions {
        let (entry, mut body) = (Entry::new(&program.units[id]), std::mem::take(&mut program.units[id].body));
        let mut installer = Installer { program, id, found, entry, spare: Vec::new() };
        installer.block(&mut body);
        let Installer { entry, spare, .. } = installer;
        let unit = &mut program.units[id];
        unit.body = body;
        entry.install(unit);
        all_spare.extend(spare.into_iter().filter(|_| unit.flags.level == 2));
    }
    all_spare
}

struct Installer<'p> {
    program: &'p mut Program,
    id: UnitId,
    found: HashMap<StmtId, Version>,
    entry: Entry,
    spare: Vec<StmtId>,
}

impl Installer<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut rest = std::mem::take(block).into_iter();
        while let Some(mut first) = rest.next() {
            let Some(Version { count, test, outlined }) = self.found.remove(&first.id) else {
                first.blocks_mut().for_each(|inner| self.block(inner));
                block.push(first);
                continue;
            };
            let call = outlined.install(self.program, first.span);
            let original: Block = std::iter::once(first).chain(rest.by_ref().take(count - 1)).collect();
            visit::stmts(&original, &mut |stmt| self.spare.extend(is_loop(stmt).then_some(stmt.id)));
            block.extend(test.choose(&mut self.program.units[self.id], &mut self.entry, call, original));
        }
    }
}

/// Gives one name to indirect variables that are declared alike, as those for each mention of a component are.
fn merge_twins(unit: &mut Unit) {
    let (mut firsts, mut twins) = (HashMap::new(), HashMap::new());
    let rename =
        |var: &mut VarId, twins: &HashMap<VarId, VarId>| *var = twins.get(var).copied().unwrap_or(*var);
    for (id, var) in unit.vars.iter_mut().filter(|(_, var)| var.is_indirect()) {
        var.shape_exprs_mut()
            .for_each(|expr| names::rename_part(PartMut::Expr(expr), &mut |var| rename(var, &twins)));
        let declaration: Vec<Expr> = var.shape_exprs().cloned().collect();
        twins.insert(id, *firsts.entry((var.ty, var.dims.len(), declaration)).or_insert(id));
    }
    names::rename(&mut unit.body, &mut |var| rename(var, &twins));
}

struct Version {
    /// How many statements it stands for.
    count: usize,
    test: Test,
    outlined: Outlined,
}

struct Search<'a, 's, 'p> {
    program: &'p Program,
    id: UnitId,
    source: Source<'a, 's, 'p>,
    guesses: &'a Guesses,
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

    /// Without the reallocations that most likely do nothing, and with the conditions under which they do not.
    fn without_reallocation(&self, block: &[Stmt]) -> (Block, Vec<Expr>) {
        let (mut block, mut assumed) = (block.to_vec(), Vec::new());
        visit::rewrite(&mut block, &mut |stmt, block| match stmt.kind {
            StmtKind::If(condition, _, otherwise) if self.guesses.is_idle(self.program, self.id, &stmt) => {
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
            let is_idle = at > 0 && self.guesses.is_idle(self.program, self.id, stmt);
            let is_between = matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::Label(_)) && at > 0;
            if !(is_loop(stmt) || is_idle || is_between || matches!(stmt.kind, StmtKind::Allocate(_))) {
                break;
            }
            let own = self.without_reallocation(std::slice::from_ref(stmt)).0;
            if !own.iter().all(|stmt| is_movable(unit, stmt)) {
                break;
            }
            if own.iter().any(is_loop) {
                let (mut arrays, mut shares) = (BTreeSet::new(), ends.is_empty());
                visit::block_places(&own, &mut |place| {
                    arrays.extend(unit.vars[place.var].is_array().then_some(place.var));
                });
                shares |= may_fuse && depth(&own) >= least_depth && !arrays.is_disjoint(&named);
                if !shares {
                    break;
                }
                may_fuse = depth(&own) >= least_depth;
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
        let region = Region::new(self.program, unit, body, &|var| self.mentions[&var])?;
        let has_arrays = region.named.iter().any(|&var| unit.vars[var].is_array());
        (has_arrays && !region.is_plain_already() && !region.has_doubtful_arrays()).then_some(())?;
        let guessed = self.guessed(&region);
        assumed.extend(guessed.iter().map(|&(var, dim, side, value)| {
            Expr::binary(BinaryOp::Eq, Expr::field(var, Field::Bound(dim, side)), Expr::long(value))
        }));
        let test = region.test(assumed, &self.given)?;
        let mut outlined = outline_before(&self.source, &region.body, self.source.liveness.after(last));
        let params: HashMap<_, _> = (outlined.args.iter().zip(&outlined.unit.params))
            .filter_map(|(arg, &param)| Some((arg.place()?.var, param)))
            .collect();
        for (var, dim, side, value) in guessed {
            let Dim { lower, upper } = &mut outlined.unit.vars[params[&var]].dims[dim];
            *upper.as_mut().filter(|_| side == Side::Upper).unwrap_or(lower) = Expr::long(value);
        }
        widen_columns(unit, &mut outlined);
        let records =
            params.iter().filter(|(var, _)| region.certain.contains(var) || !unit.vars[**var].is_indirect());
        pass_components(&mut outlined, &records.map(|(&var, &param)| (param, var)).collect());
        simplify(&self.program.records, &mut outlined.unit);
        Some(Version { count: run.len(), test, outlined })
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

/// Passes by value the components that are only read, of some records. Each comes with the caller's name for it.
fn pass_components(Outlined { unit, args }: &mut Outlined, records: &HashMap<VarId, VarId>) {
    let (mut assigned, mut passed) = (Vec::new(), HashMap::new());
    visit::stmts(&unit.body, &mut |stmt| {
        if let StmtKind::Assign(place, _) = &stmt.kind {
            assigned.push((place.var, place.path().first().cloned()));
        }
    });
    let mut body = std::mem::take(&mut unit.body);
    visit::block_exprs_mut(&mut body, &mut |expr| {
        if let ExprKind::Load(place) = &expr.kind
            && let Some(&record) = records.get(&place.var)
            && place.has_component()
            && !unit.vars[place.var].is_array()
            && place.indices().next().is_none()
            && !assigned.contains(&(place.var, place.path().first().cloned()))
        {
            let param = *passed.entry(place.clone()).or_insert_with(|| {
                let mut outer = place.clone();
                outer.var = record;
                args.push(Arg::Value(Expr::load(expr.ty, outer)));
                let param =
                    unit.vars.push(Var { storage: Storage::Value, ..Var::temporary("component", expr.ty) });
                unit.params.push(param);
                param
            });
            *expr = unit.load(param);
        }
    });
    unit.body = body;
}

/// Declares each such box with the leading dimensions of the array around it.
fn widen_columns(old: &Unit, Outlined { unit, args }: &mut Outlined) {
    let mut uppers = HashMap::new();
    for (param, arg) in unit.params.clone().into_iter().zip(args.clone()) {
        let Arg::Ref(Place { var, .. }) = arg else { continue };
        let descriptor = old.descriptor(var);
        for dim in (1..old.vars[var].dims.len()).filter(|_| old.vars[var].is_indirect()) {
            let count = div(descriptor.stride(dim), descriptor.stride(dim - 1));
            let bound =
                unit.vars.push(Var { storage: Storage::Value, ..Var::temporary("leading", Type::LONG) });
            unit.params.push(bound);
            args.push(Arg::Value(add(count, plus(descriptor.lower(dim - 1), -1))));
            let wider = unit.load(bound);
            let upper = unit.vars[param].dims[dim - 1].upper.replace(wider);
            uppers.extend(
                upper.map(|upper| ((param, Field::Bound(dim - 1, Side::Upper)), upper.to(Type::LONG))),
            );
        }
    }
    let mut narrow = |expr: &mut Expr| {
        if let ExprKind::Field(var, field) = expr.kind
            && let Some(upper) = uppers.get(&(var, field))
        {
            *expr = upper.clone();
        }
    };
    visit::block_exprs_mut(&mut unit.body, &mut narrow);
    for bound in unit.vars.values_mut().flat_map(Var::shape_exprs_mut) {
        visit::exprs_mut(visit::PartMut::Expr(bound), &mut narrow);
    }
}
