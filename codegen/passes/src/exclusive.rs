//! Marks the dummies that have their storage to themselves, as [`Var::exclusive`](oxyc_ir::Var::exclusive) defines it.
//!
//! Two members of one `COMMON` block are apart only while subscripts keep to them. Where that is not proved, a nest
//! gets a second version, in a routine whose dummies are exclusive. That runs if the addresses that the nest will
//! reach are apart.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::cfg;
use oxyc_analysis::context::{CallingContext, Overlaps};
use oxyc_analysis::footprint::Purpose;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::liveness::Liveness;
use oxyc_analysis::neighbours::Overruns;
use oxyc_ir::{Block, Program, Stmt, StmtId, StmtKind, Storage, Type, UnitId, VarId, visit};

use crate::apart::ApartTest;
use crate::loops::is_quiet;
use crate::one_pe;
use crate::outline::{Outlined, Source, outline};

/// A lone loop needs no version for so few pairs of arrays, because LLVM tests those itself.
const FEW_PAIRS: usize = 6;
/// The most pairs that one test compares.
const MOST_PAIRS: usize = 256;

/// Adds versions only if `for_speed`.
pub fn mark(program: &mut Program, analyses: &Analyses, for_speed: bool) {
    let effects = analyses.effects(program);
    let in_bounds = Aliases::new(&effects);
    let overruns = Overruns::new(&effects, &in_bounds);
    let at_worst = (!overruns.is_empty()).then(|| overruns.aliases(&effects));
    let at_worst = at_worst.as_ref().unwrap_or(&in_bounds);
    let (mut exclusive, mut versions) = (HashSet::new(), Vec::new());
    // The proof that nothing else reaches a dummy's storage would not see such names.
    let is_provable = !one_pe::has_hidden_names(program);
    for (id, unit) in program.units.iter().filter(|_| is_provable) {
        let dummies = unit.params.iter().copied().filter(|&param| unit.vars[param].storage == Storage::Dummy);
        let (proved, unproved): (Vec<_>, Vec<_>) = dummies
            .filter(|&dummy| !unit.vars[dummy].addressed && in_bounds.is_exclusive(id, dummy))
            .partition(|&dummy| at_worst.is_exclusive(id, dummy));
        if for_speed && unit.flags.level >= 2 && !unit.has_indirection() && !unproved.is_empty() {
            let context =
                CallingContext { overlaps: in_bounds.overlaps[id].clone(), ..CallingContext::default() };
            let mut search = Search {
                instance: &Instance::new(&effects, id, &context),
                liveness: &Liveness::new(
                    &effects,
                    id,
                    &unit.body,
                    &unit.result.map(Loc::Var).into_iter().collect(),
                ),
                at_worst: &at_worst.overlaps[id],
                proved: &proved,
                unproved: &unproved,
                found: HashMap::new(),
            };
            search.block(&unit.body, false);
            versions.push((id, search.found));
        }
        exclusive.extend(proved.into_iter().map(|dummy| (id, dummy)));
    }
    drop(effects);
    // The versions of indirect nests have theirs from a test at run time.
    let keeps_marks = !program.has_directives && one_pe::has_indirection(program);
    for (id, unit) in program.units.iter_mut() {
        for &param in &unit.params {
            let mark = &mut unit.vars[param].exclusive;
            *mark = exclusive.contains(&(id, param)) || keeps_marks && *mark;
        }
    }
    for (id, mut found) in versions {
        let mut body = std::mem::take(&mut program.units[id].body);
        add_versions(program, id, &mut body, &mut found);
        program.units[id].body = body;
    }
}

/// The second version of some neighbouring nests.
struct Version {
    /// How many statements it stands for.
    count: usize,
    outlined: Outlined,
    test: ApartTest,
}

struct Search<'a, 's, 'p> {
    instance: &'a Instance<'s, 'p>,
    liveness: &'a Liveness<'p>,
    at_worst: &'a Overlaps,
    /// The dummies that are exclusive, and those that would be if no subscript left its member.
    proved: &'a [VarId],
    unproved: &'a [VarId],
    /// By their first statements.
    found: HashMap<StmtId, Version>,
}

fn is_loop(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..))
}

impl<'p> Search<'_, '_, 'p> {
    /// Takes neighbouring nests together, so that they can still be fused. Failing that it takes each alone, and
    /// then looks inside it, where more is known of the subscripts.
    fn block(&mut self, block: &'p [Stmt], is_in_loop: bool) {
        let is_nest = |stmt: &Stmt| {
            let alone = std::slice::from_ref(stmt);
            is_loop(stmt) && is_quiet(alone) && cfg::escape(alone).is_none()
        };
        for run in block.chunk_by(|a, b| is_nest(a) && is_nest(b)) {
            if run.len() > 1 && self.add(run, is_in_loop) {
                continue;
            }
            for stmt in run {
                if !(is_nest(stmt) && self.add(std::slice::from_ref(stmt), is_in_loop)) {
                    stmt.blocks().for_each(|inner| self.block(inner, is_in_loop || is_loop(stmt)));
                }
            }
        }
    }

    /// Says whether the nests get a version.
    fn add(&mut self, nests: &'p [Stmt], is_in_loop: bool) -> bool {
        let (instance, unit) = (self.instance, self.instance.unit());
        let mod_ref = instance.effects.of_block(instance.id, nests);
        let touched: BTreeSet<Loc> = mod_ref.all().collect();
        let is_open = |&[a, b]: &[Loc; 2]| {
            a < b
                && touched.contains(&b)
                && (mod_ref.writes.contains(&a) || mod_ref.writes.contains(&b))
                && !instance.context.overlaps.may_overlap(a, b)
        };
        let pairs = touched.iter().flat_map(|&a| self.at_worst.partners(a).map(move |b| [a, b]));
        let pairs: BTreeSet<[Loc; 2]> = pairs.filter(is_open).collect();
        if pairs.len() > MOST_PAIRS || !self.gains(nests, false, !is_in_loop && pairs.len() > FEW_PAIRS) {
            return false;
        }
        let Some(test) = ApartTest::new(instance, nests, pairs, Purpose::Local) else { return false };
        let is_alone = |var: VarId| self.at_worst.partners(instance.loc(var)).next().is_none();
        let is_exclusive = |var: VarId| match unit.vars[var].storage {
            Storage::Dummy => self.proved.contains(&var) || self.unproved.contains(&var),
            Storage::View => false,
            _ if unit.vars[var].addressed => false,
            _ => is_alone(var),
        };
        let is_constant = |var: VarId| {
            is_alone(var)
                && !unit.vars[var].is_array()
                && unit.vars[var].storage == Storage::Dummy
                && !instance.is_ever_written(var)
        };
        let source = Source {
            instance,
            liveness: self.liveness,
            is_exclusive: &is_exclusive,
            is_constant: &is_constant,
        };
        let version = Version { count: nests.len(), outlined: outline(&source, nests), test };
        self.found.insert(nests[0].id, version);
        true
    }

    /// Whether an innermost loop names an unproved dummy, and LLVM's own tests would not make up for that. They do
    /// nothing for the transformations of a nest, or for a loop of complex arithmetic.
    fn gains(&self, block: &[Stmt], is_nested: bool, has_many_pairs: bool) -> bool {
        block.iter().any(|stmt| {
            let (mut is_innermost, mut gains) = (is_loop(stmt), false);
            stmt.blocks().for_each(|body| visit::stmts(body, &mut |inner| is_innermost &= !is_loop(inner)));
            if !is_innermost {
                return stmt
                    .blocks()
                    .any(|inner| self.gains(inner, is_nested || is_loop(stmt), has_many_pairs));
            }
            visit::block_places(std::slice::from_ref(stmt), &mut |place| {
                let is_complex = matches!(self.instance.unit().vars[place.var].ty, Type::Complex(_));
                gains |= self.unproved.contains(&place.var) && (is_nested || has_many_pairs || is_complex);
            });
            gains
        })
    }
}

fn add_versions(program: &mut Program, id: UnitId, block: &mut Block, found: &mut HashMap<StmtId, Version>) {
    let mut rest = std::mem::take(block).into_iter();
    while let Some(mut first) = rest.next() {
        let Some(Version { count, outlined, test }) = found.remove(&first.id) else {
            first.blocks_mut().for_each(|inner| add_versions(program, id, inner, found));
            block.push(first);
            continue;
        };
        let span = first.span;
        let plain: Block = std::iter::once(first).chain(rest.by_ref().take(count - 1)).collect();
        let call = outlined.install(program, span);
        block.extend(test.choose(&mut program.units[id], call, plain));
    }
}
