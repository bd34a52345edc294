//! The part of `--check` that stops at a false `PRIVATE` or `INDEPENDENT`. Each loop with such a clause loses its
//! directive and is watched whenever it runs, so the verdict is that of the serial loop, on any grid.

use std::collections::{BTreeSet, HashMap};

use oxyc_analysis::alias_classes::Root;
use oxyc_analysis::aliases::Aliases;
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::context::CallingContext;
use oxyc_analysis::instance::Instance;
use oxyc_analysis::plan::claims::{Claim, claims};
use oxyc_ir::build::Code;
use oxyc_ir::source::Sources;
use oxyc_ir::{Arg, Block, Expr, Program, Stmt, StmtId, StmtKind, Storage, Type, VarId, library, visit};

use crate::normalise;
use crate::spmd::code;
use crate::spmd::runtime::codes::watching::TO_STOP;
use crate::spmd::touches::{Noted, Noter, Touch, most_bytes};
use crate::spmd::watching::{self, Watcher, has_claims};

/// Whether any loop has a clause to watch.
pub fn has_clauses(program: &Program) -> bool {
    let mut found = false;
    for unit in program.units.values().filter(|unit| unit.flags.check) {
        visit::stmts(&unit.body, &mut |stmt| found |= has_claims(stmt));
    }
    found
}

/// Rewrites one unit.
struct Checker<'a, 'p> {
    watcher: Watcher<'a, 'p>,
    loops: &'a HashMap<StmtId, Vec<(VarId, Claim)>>,
    /// For where a watched loop may be running, and for elsewhere.
    within: Noter<'a, 'p>,
    outside: Noter<'a, 'p>,
}

pub fn clauses(program: &mut Program, sources: &Sources, analyses: &Analyses) {
    normalise::run(program, analyses, true);
    let answers: Vec<VarId> =
        program.units.values_mut().map(|unit| unit.new_temporary("unused", Type::BOOL)).collect();
    let (effects, context) = (analyses.effects(program), CallingContext::default());
    let aliases = Aliases::new(&effects);
    // The storage that clauses make claims of, that of it which is watched after its loops too, and the loops' callees.
    let (mut claimed, mut private, mut reached) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let mut loops = HashMap::new();
    for (id, unit) in program.units.iter().filter(|(_, unit)| unit.flags.check) {
        let instance = Instance::new(&effects, id, &context);
        visit::stmts(&unit.body, &mut |stmt| {
            if has_claims(stmt) {
                let claims = claims(&instance, stmt);
                for &(var, claim) in claims.iter().filter(|each| each.1 != Claim::Nothing) {
                    let roots = aliases.roots(&effects, id, instance.loc(var));
                    private.extend(roots.iter().filter(|_| claim == Claim::Private));
                    claimed.extend(roots);
                }
                reached
                    .extend(instance.reached(std::slice::from_ref(stmt))[1..].iter().map(|callee| callee.0));
                loops.insert(stmt.id, claims);
            }
        });
    }
    let [within, outside] =
        [claimed, private].map(|roots| Noted { reads: roots.clone(), writes: roots, ..Noted::default() });
    let mut bodies = Vec::new();
    for ((id, unit), answer) in program.units.iter().zip(answers) {
        let instance = Instance::new(&effects, id, &context);
        let watcher = Watcher { instance: &instance, aliases: &aliases, sources, looks_on: true };
        let [within, outside] = [&within, &outside].map(|noted| Noter {
            effects: &effects,
            aliases: &aliases,
            id,
            noted,
            answer,
            inline: None,
        });
        bodies.push(Checker { watcher, loops: &loops, within, outside }.block(
            &unit.body,
            reached.contains(&id),
            false,
        ));
    }
    program.units.values_mut().zip(bodies).for_each(|(unit, body)| unit.body = body);
    // Elements are known by their addresses, which must stay their own.
    for root in within.writes {
        if let Root::Local(unit, var) = root
            && !program.units[unit].recursive
            && program.units[unit].vars[var].storage == Storage::Local
            && program.units[unit].result != Some(var)
        {
            program.units[unit].vars[var].storage = Storage::Static(Vec::new());
        }
    }
}

impl Checker<'_, '_> {
    /// `is_reached` says whether a watched loop may be running, and `is_inside` whether one is round the block.
    fn block(&self, block: &[Stmt], is_reached: bool, is_inside: bool) -> Block {
        let (noter, mut all) = (if is_reached { self.within } else { self.outside }, Block::new());
        for stmt in block {
            let note = |touches: Vec<Touch>| {
                let mut code = Code::new(stmt.span);
                if !touches.is_empty() {
                    code.call(&library::WATCH_STATEMENT, [watching::at(self.watcher.sources, stmt.span)]);
                    noter.note(&touches, &mut code);
                }
                code
            };
            let (mut before, mut after) =
                (note([noter.before(stmt), self.foreign_writes(stmt)].concat()), note(noter.after(stmt)));
            let (claims, mut copy) = (self.loops.get(&stmt.id), stmt.clone());
            for (new, old) in copy.blocks_mut().zip(stmt.blocks()) {
                *new = self.block(old, is_reached || claims.is_some(), is_inside || claims.is_some());
                new.extend(before.block.iter().filter(|_| matches!(stmt.kind, StmtKind::While(..))).cloned());
            }
            if let (StmtKind::Do(counted), StmtKind::Do(own), Some(claims)) =
                (&stmt.kind, &mut copy.kind, claims)
            {
                let mut body = Code::new(stmt.span);
                self.watcher.begin(stmt, counted, claims, Expr::long(TO_STOP), &mut before);
                self.watcher.iteration(counted, noter.answer, &mut body);
                own.directive = None;
                own.body.splice(..0, body.block);
                after.call(&library::WATCH_END, []);
            }
            let own = if is_inside { code::serial(&[copy]) } else { vec![copy] };
            all.extend([before.block, own, after.block].concat());
        }
        all
    }

    /// What foreign code does is not seen, but it may be what fills a private array.
    fn foreign_writes(&self, stmt: &Stmt) -> Vec<Touch> {
        let (Noter { effects, aliases, id, noted, .. }, StmtKind::Call(call)) = (self.outside, &stmt.kind)
        else {
            return Vec::new();
        };
        let is_private = |&var: &VarId| {
            !aliases.roots(effects, id, effects.classes.loc(id, var)).is_disjoint(&noted.writes)
        };
        let given = call
            .args
            .iter()
            .filter(|_| effects.calls.targets(id, &call.callee).foreign)
            .filter_map(Arg::place);
        given
            .map(|place| place.var)
            .filter(is_private)
            .map(|var| Touch::whole(var, most_bytes(effects, aliases, id, var), true))
            .collect()
    }
}
