//! Backward slices through calls: the statements that some values need, and of each callee only its part in them.
//!
//! Such a slice gives the very values that the program does. The symbol handler's may do more, and stops at calls.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use oxyc_ir::{
    Arg, Call, Callee, Expr, Stmt, StmtId, StmtKind, Storage, Type, UnitId, VarId, library, visit,
};

use super::cost::{Costs, weigh};
use super::dealings::{self, Dealings};
use crate::alias_classes::Loc;
use crate::aliases::Aliases;
use crate::cfg::{self, Cfg};
use crate::effects::{Effects, ModRef};
use crate::liveness::Liveness;
use crate::operands::{arg_exprs, loads, shape_exprs};

/// Each round follows the dependences one step back. A longer chain is no cheap slice.
const MOST_ROUNDS: usize = 100;

pub struct Slice {
    pub unit: UnitId,
    pub kept: HashSet<StmtId>,
    /// The kept calls of which only a part is needed.
    pub calls: HashMap<StmtId, Rc<Slice>>,
    /// The kept items of input whose values are not needed.
    pub skipped: HashSet<StmtId>,
    /// The variables that it names.
    pub vars: BTreeSet<VarId>,
    pub(super) mod_ref: ModRef,
    pub(super) cost: f64,
    /// Whether it touches an array whose end it cannot check, or calls a routine as it stands.
    pub(super) is_unchecked: bool,
    /// Whether it has only a part of a transfer to or from an internal file.
    has_internal: bool,
}

/// The calls of the runtime that a slice keeps, needed or not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Forced {
    Nothing,
    /// Input and random numbers.
    Lead,
    /// Those, and internal files.
    LeadAndInternal,
}

type Key = (UnitId, BTreeSet<Loc>, Forced);

pub(super) struct Slicer<'a, 'p> {
    pub effects: &'a Effects<'p>,
    pub aliases: &'a Aliases,
    pub dealings: &'a Dealings,
    pub costs: &'a Costs<'a, 'p>,
    pub known: RefCell<HashMap<Key, Option<Rc<Slice>>>>,
}

/// What is asked of a block.
pub(super) struct Criterion<'c> {
    pub wanted: BTreeSet<Loc>,
    /// Statements that are kept in any case.
    pub seeds: &'c HashSet<StmtId>,
    /// The others are taken to have been run already.
    pub may_keep: &'c dyn Fn(&Stmt) -> bool,
    /// Whether the block is a loop's body, so that what it reads at its start is wanted at its end.
    pub repeats: bool,
    pub forced: Forced,
}

/// If a statement reads items from a file: their type, the size of one, and how many.
pub fn items_read(unit: &oxyc_ir::Unit, stmt: &Stmt) -> Option<(Type, u64, Expr)> {
    let (function, args) = dealings::runtime_call(stmt)?;
    let first = args.first().filter(|first| !matches!(first, Arg::Text(oxyc_ir::Text::Substring(..))))?;
    let declared = &unit.vars[first.place().filter(|place| !place.has_component())?.var];
    let count = match library::stretch(function, args) {
        Some([_, count]) if function.effect == oxyc_ir::Effect::Outside => count.clone(),
        _ if !declared.ty.is_record() && function == library::read_item(declared.ty) => Expr::long(1),
        _ => return None,
    };
    Some((declared.ty, declared.element_bytes()?, count))
}

impl Slicer<'_, '_> {
    /// The same as [`Self::of`], with internal files only where it needs one.
    pub fn for_lead(
        &self,
        unit: UnitId,
        block: &[Stmt],
        wanted: &BTreeSet<Loc>,
        seeds: &HashSet<StmtId>,
    ) -> Option<Slice> {
        let with = |forced| {
            self.of(
                unit,
                block,
                Criterion { wanted: wanted.clone(), seeds, may_keep: &|_| true, repeats: true, forced },
            )
        };
        with(Forced::Lead)
            .and_then(|slice| if slice.has_internal { with(Forced::LeadAndInternal) } else { Some(slice) })
    }

    /// `None` if it would need a call that does more than compute.
    pub fn of(&self, unit: UnitId, block: &[Stmt], mut criterion: Criterion) -> Option<Slice> {
        let mut slice = Slice {
            unit,
            kept: criterion.seeds.clone(),
            calls: HashMap::new(),
            skipped: HashSet::new(),
            vars: BTreeSet::new(),
            mod_ref: ModRef::default(),
            cost: 0.0,
            is_unchecked: false,
            has_internal: false,
        };
        let mut stmts = Vec::new();
        visit::stmts(block, &mut |stmt| stmts.extend((criterion.may_keep)(stmt).then_some(stmt)));
        let writes: Vec<BTreeSet<Loc>> =
            stmts.iter().map(|stmt| self.effects.of_stmt(unit, stmt).writes).collect();
        let mut needed_of: HashMap<StmtId, BTreeSet<Loc>> = HashMap::new();
        for _ in 0..MOST_ROUNDS {
            let stops = |stmt: &Stmt| criterion.seeds.contains(&stmt.id);
            let liveness =
                Liveness::over(Cfg::new(block, &stops), |stmt| self.mod_ref(&slice, stmt), &criterion.wanted);
            let before = (
                slice.kept.len(),
                criterion.wanted.len(),
                needed_of.values().map(BTreeSet::len).sum::<usize>(),
            );
            for (stmt, writes) in stmts.iter().zip(&writes) {
                let is_live = |&&loc: &&Loc| {
                    self.aliases.overlaps[unit]
                        .partners(loc)
                        .chain([loc])
                        .any(|name| liveness.is_live_after(stmt, name))
                };
                let needed: BTreeSet<Loc> = writes.iter().filter(is_live).copied().collect();
                if !needed.is_empty() || self.is_forced(stmt, criterion.forced) {
                    let all = needed_of.entry(stmt.id).or_default();
                    all.extend(needed);
                    self.keep(&mut slice, stmt, all, criterion.forced)?;
                }
            }
            keep_control(block, &mut slice.kept, criterion.may_keep, false);
            let exposed = liveness.at_entry();
            criterion.wanted.extend(exposed.iter().filter(|_| criterion.repeats));
            if before
                == (slice.kept.len(), criterion.wanted.len(), needed_of.values().map(BTreeSet::len).sum())
            {
                slice.mod_ref = ModRef { exposed, overwritten: liveness.overwritten(), ..ModRef::default() };
                self.summarise(&mut slice, block, &stmts);
                return Some(slice);
            }
        }
        None
    }

    fn is_forced(&self, stmt: &Stmt, forced: Forced) -> bool {
        let kinds = self.dealings.of(stmt);
        forced != Forced::Nothing && kinds.is_for_lead()
            || forced == Forced::LeadAndInternal && kinds.internal
    }

    /// `needed` is what is read afterwards of all that the statement writes.
    fn keep(&self, slice: &mut Slice, stmt: &Stmt, needed: &BTreeSet<Loc>, forced: Forced) -> Option<()> {
        slice.kept.insert(stmt.id);
        let StmtKind::Call(call) = &stmt.kind else { return Some(()) };
        let (effects, kinds) = (self.effects, self.dealings.of(stmt));
        match call.callee {
            Callee::Runtime(_) => {
                match needed.is_empty() && items_read(&effects.program.units[slice.unit], stmt).is_some() {
                    true => slice.skipped.insert(stmt.id),
                    false => slice.skipped.remove(&stmt.id),
                };
                (!kinds.output).then_some(())
            }
            Callee::Unit(callee) if self.can_slice(callee, call) => {
                let declared = &effects.program.units[callee];
                let is_needed = |loc: &&Loc| {
                    self.actual(slice.unit, call, callee, **loc).is_some_and(|own| needed.contains(&own))
                };
                let mut wanted: BTreeSet<Loc> =
                    effects[callee].mod_ref.writes.iter().filter(is_needed).copied().collect();
                let result =
                    call.result.filter(|&var| needed.contains(&effects.classes.loc(slice.unit, var)));
                wanted.extend(declared.result.filter(|_| result.is_some()).map(Loc::Var));
                slice.calls.insert(stmt.id, self.of_callee(callee, wanted, forced)?);
                Some(())
            }
            _ => {
                let side_effects = effects.side_effects_of(slice.unit, stmt);
                side_effects
                    .output
                    .or(side_effects.outside)
                    .or(side_effects.error_exit)
                    .is_none()
                    .then_some(())
            }
        }
    }

    fn can_slice(&self, callee: UnitId, call: &Call) -> bool {
        let declared = &self.effects.program.units[callee];
        !self.effects.calls.is_recursive(callee)
            && call.args.len() >= declared.params.len()
            && declared.vars.values().all(|var| var.storage != Storage::View)
    }

    fn of_callee(&self, callee: UnitId, wanted: BTreeSet<Loc>, forced: Forced) -> Option<Rc<Slice>> {
        let key = (callee, wanted.clone(), forced);
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone();
        }
        let criterion =
            Criterion { wanted, seeds: &HashSet::new(), may_keep: &|_| true, repeats: false, forced };
        let declared = &self.effects.program.units[callee];
        let slice = self.of(callee, &declared.body, criterion).map(|mut slice| {
            // The bounds of its dummies are worked out on entry.
            slice.vars.extend(declared.result);
            let bounds = slice.vars.iter().flat_map(|&var| shape_exprs(&declared.vars[var])).flat_map(loads);
            for var in bounds.map(|place| place.var).collect::<Vec<_>>() {
                slice.vars.insert(var);
                slice.mod_ref.reads.insert(self.effects.classes.loc(callee, var));
                slice.mod_ref.exposed.insert(self.effects.classes.loc(callee, var));
            }
            Rc::new(slice)
        });
        self.known.borrow_mut().insert(key, slice.clone());
        slice
    }

    /// What a callee's location is to its caller.
    fn actual(&self, caller: UnitId, call: &Call, callee: UnitId, loc: Loc) -> Option<Loc> {
        let Loc::Var(var) = loc else { return Some(loc) };
        let position = self.effects.program.units[callee].params.iter().position(|&param| param == var)?;
        Some(self.effects.classes.loc(caller, call.args.get(position)?.place()?.var))
    }

    /// The arguments that a callee's slice names.
    fn arguments<'s>(&self, call: &'s Call, part: &Slice) -> Vec<&'s Arg> {
        let given = call.args.iter().zip(&self.effects.program.units[part.unit].params);
        given.filter(|(_, param)| part.vars.contains(param)).map(|(arg, _)| arg).collect()
    }

    /// What a statement does in the slice.
    fn mod_ref(&self, slice: &Slice, stmt: &Stmt) -> ModRef {
        let (effects, unit) = (self.effects, slice.unit);
        let reading = |exprs: Vec<&Expr>| {
            let reads = exprs.into_iter().flat_map(loads).map(|place| effects.classes.loc(unit, place.var));
            let reads: BTreeSet<Loc> = reads.collect();
            ModRef { exposed: reads.clone(), reads, ..ModRef::default() }
        };
        let mut own = match (&stmt.kind, slice.calls.get(&stmt.id)) {
            _ if !slice.kept.contains(&stmt.id) => ModRef::default(),
            _ if slice.skipped.contains(&stmt.id) => {
                reading(items_read(&effects.program.units[unit], stmt).iter().map(|items| &items.2).collect())
            }
            (StmtKind::Call(call), Some(part)) => {
                let mut own = reading(self.arguments(call, part).into_iter().flat_map(arg_exprs).collect());
                let here = |set: &BTreeSet<Loc>| -> BTreeSet<Loc> {
                    set.iter().filter_map(|&loc| self.actual(unit, call, part.unit, loc)).collect()
                };
                own.reads.extend(here(&part.mod_ref.reads));
                own.exposed.extend(here(&part.mod_ref.exposed));
                let result = call.result.map(|var| effects.classes.loc(unit, var));
                own.writes = here(&part.mod_ref.writes).into_iter().chain(result).collect();
                let replaced = here(&part.mod_ref.overwritten).into_iter().chain(result).collect();
                own.overwritten = &effects.of_stmt(unit, stmt).overwritten & &replaced;
                own
            }
            _ => effects.of_stmt(unit, stmt),
        };
        // What is written must have been allocated.
        let is_automatic = |loc: &&Loc| matches!(loc, Loc::Var(var) if effects.program.units[unit].vars[*var].storage == Storage::Automatic);
        own.exposed.extend(
            own.writes.iter().filter(is_automatic).filter(|_| !matches!(stmt.kind, StmtKind::Allocate(_))),
        );
        own
    }

    fn summarise(&self, slice: &mut Slice, block: &[Stmt], stmts: &[&Stmt]) {
        let unit = &self.effects.program.units[slice.unit];
        for stmt in stmts.iter().filter(|stmt| slice.kept.contains(&stmt.id)).collect::<Vec<_>>() {
            let own = self.mod_ref(slice, stmt);
            let named = own.all().filter_map(|loc| if let Loc::Var(var) = loc { Some(var) } else { None });
            slice.vars.extend(named);
            slice.mod_ref.reads.extend(own.reads);
            slice.mod_ref.writes.extend(own.writes);
            match (&stmt.kind, slice.calls.get(&stmt.id)) {
                (StmtKind::Call(call), Some(part)) => {
                    slice.is_unchecked |= part.is_unchecked;
                    slice.has_internal |= part.has_internal;
                    for arg in self.arguments(call, part) {
                        slice.vars.extend(arg.place().map(|place| place.var));
                        if let Arg::Procedure(Callee::Dummy(var), _) = arg {
                            slice.vars.insert(*var);
                        }
                    }
                }
                _ if slice.skipped.contains(&stmt.id) => {}
                (kind, _) => {
                    if let StmtKind::Call(call) = kind {
                        slice.has_internal |= self.dealings.of(stmt).internal;
                        slice.is_unchecked |= !matches!(call.callee, Callee::Runtime(_));
                        let passed = call.args.iter().filter_map(|arg| {
                            if let Arg::Procedure(given, _) = arg { Some(given) } else { None }
                        });
                        for callee in passed.chain([&call.callee]) {
                            if let Callee::Dummy(var) = callee {
                                slice.vars.insert(*var);
                            }
                        }
                    }
                    visit::parts(stmt)
                        .into_iter()
                        .for_each(|part| visit::vars(part, &mut |var| _ = slice.vars.insert(var)));
                }
            }
        }
        let is_endless = |var: &VarId| unit.vars[*var].dims.last().is_some_and(|dim| dim.upper.is_none());
        slice.is_unchecked |= slice.vars.iter().any(is_endless);
        slice.cost = weigh(block, &|stmt| match slice.calls.get(&stmt.id) {
            _ if !slice.kept.contains(&stmt.id) => 0.0,
            Some(part) => self.costs.of_stmt_alone(slice.unit, stmt) + part.cost,
            None => self.costs.of_stmt(slice.unit, stmt),
        });
    }
}

/// Keeps the statements round those that are kept, and the jumps that may pass over one or repeat it.
/// `is_followed` says whether a kept statement may come after the block. It says whether the block has any.
fn keep_control(
    block: &[Stmt],
    kept: &mut HashSet<StmtId>,
    may_keep: &dyn Fn(&Stmt) -> bool,
    is_followed: bool,
) -> bool {
    let has_kept = |stmts: &[Stmt], kept: &HashSet<StmtId>| {
        let mut any = false;
        visit::stmts(stmts, &mut |stmt| any |= kept.contains(&stmt.id));
        any
    };
    let mut comes_again = vec![false; block.len()];
    for (tangle, loops) in cfg::tangles(block) {
        if has_kept(&block[tangle.clone()], kept) {
            comes_again[tangle.clone()].fill(loops);
            let own = cfg::labels(&block[tangle.clone()]);
            let is_top = |label| block[tangle.clone()].iter().any(|stmt| stmt.kind == StmtKind::Label(label));
            visit::stmts(&block[tangle.clone()], &mut |stmt| {
                let matters = stmt.targets().into_iter().any(|label| !own.contains(&label) || is_top(label));
                kept.extend((matters && may_keep(stmt)).then_some(stmt.id));
            });
        }
    }
    let mut any = false;
    for (stmt, comes_again) in block.iter().zip(comes_again).rev() {
        let alone = std::slice::from_ref(stmt);
        let repeats = matches!(stmt.kind, StmtKind::Do(_) | StmtKind::While(..)) && has_kept(alone, kept);
        let is_followed = is_followed || any || comes_again || repeats;
        let inner: Vec<bool> =
            stmt.blocks().map(|inner| keep_control(inner, kept, may_keep, is_followed)).collect();
        if (inner.contains(&true) || stmt.kind == StmtKind::Return && is_followed) && may_keep(stmt) {
            kept.insert(stmt.id);
        }
        any |= kept.contains(&stmt.id) || inner.contains(&true);
    }
    any
}
