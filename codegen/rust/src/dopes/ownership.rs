//! Finds where a local holds no storage. One that holds none wherever its unit ends is an owner, which Rust may drop.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_ir::{
    Arg, Block, ExprKind, Field, LabelId, Place, Records, Stmt, StmtId, StmtKind, Storage, Unit, VarId, visit,
};

use super::kinds::Types;
use super::methods::*;
use super::temporaries::escaping;
use super::tending::Tending;
use crate::data::STACK_BYTES;

/// The locals that may hold storage, or an alias of some.
type Filled = BTreeSet<VarId>;

struct Flow<'a> {
    unit: &'a Unit,
    records: &'a Records,
    types: &'a Types,
    tending: &'a Tending,
    /// Those that have been filled so far, and may be again through an address.
    escaped: HashSet<VarId>,
    escaping: HashSet<VarId>,
    at_label: HashMap<LabelId, Filled>,
    at_exits: Filled,
    /// The statements that empty what is empty.
    idle: HashSet<StmtId>,
}

impl<'a> Flow<'a> {
    fn of(unit: &'a Unit, records: &'a Records, types: &'a Types, tending: &'a Tending) -> Self {
        let mut flow = Flow {
            unit,
            records,
            types,
            tending,
            escaped: HashSet::new(),
            escaping: escaping(unit),
            at_label: HashMap::new(),
            at_exits: Filled::new(),
            idle: HashSet::new(),
        };
        if unit.vars.keys().any(|var| flow.follows(var)) {
            let mut last = Filled::new();
            flow.block(&unit.body, &mut last);
            flow.at_exits.append(&mut last);
        }
        flow
    }

    fn follows(&self, var: VarId) -> bool {
        self.unit.vars[var].storage == Storage::Local && self.types.owns(self.unit.vars[var].ty)
    }

    fn block(&mut self, block: &[Stmt], filled: &mut Filled) {
        for stmt in block {
            self.step(stmt, filled);
            stmt.targets().iter().for_each(|&label| self.at_label.entry(label).or_default().extend(&*filled));
            match &stmt.kind {
                StmtKind::Label(label) => filled.extend(self.at_label.get(label).into_iter().flatten()),
                StmtKind::Goto(_) => filled.clear(),
                StmtKind::Return => self.at_exits.append(filled),
                StmtKind::If(_, then, otherwise) => {
                    let mut taken = filled.clone();
                    self.block(then, &mut taken);
                    self.block(otherwise, filled);
                    filled.append(&mut taken);
                }
                _ => stmt.blocks().for_each(|body| {
                    loop {
                        let (mut after, known) = (filled.clone(), (filled.len(), self.escaped.len()));
                        self.block(body, &mut after);
                        filled.append(&mut after);
                        if known == (filled.len(), self.escaped.len()) {
                            break;
                        }
                    }
                }),
            }
        }
    }

    /// What a statement does, its blocks aside.
    fn step(&mut self, stmt: &Stmt, filled: &mut Filled) {
        if let Some(place) = receiver(stmt, &[&NULLIFY, &RESET, &FREE, &RELEASE, &DEALLOCATE]) {
            let is_empty =
                self.follows(place.var) && !filled.contains(&place.var) && !self.escaped.contains(&place.var);
            if is_empty && receiver(stmt, &[&DEALLOCATE]).is_none() {
                self.idle.insert(stmt.id);
            } else {
                self.idle.remove(&stmt.id);
            }
            filled.retain(|&var| *place != Place::of(var));
            return;
        }
        if let Some((var, _)) = self.tending.destroyed(stmt, &self.unit.vars) {
            filled.remove(&var);
            return;
        }
        let owns = |place: &&Place| {
            let ty = self.unit.vars[place.var].ty;
            let holders = std::iter::successors(Some((*place).clone()), Place::parent);
            let is_word =
                holders.skip(1).any(|own| self.types.dope(self.records.type_of(ty, &own)).is_some());
            is_word || self.types.owns(self.records.type_of(ty, place))
        };
        let mut fills: Vec<VarId> = match &stmt.kind {
            StmtKind::Assign(place, _) | StmtKind::Bind(_, place) => {
                Some(place).filter(owns).map(|own| own.var).into_iter().collect()
            }
            StmtKind::Call(call) => call
                .args
                .iter()
                .filter_map(Arg::place)
                .filter(owns)
                .map(|own| own.var)
                .chain(call.result)
                .collect(),
            _ => Vec::new(),
        };
        for part in visit::parts(stmt) {
            visit::exprs(part, &mut |expr| match expr.kind {
                ExprKind::Field(var, Field::Base) => fills.push(var),
                _ => asked_of(expr, &TAKE)
                    .into_iter()
                    .for_each(|taken| filled.retain(|&var| *taken != Place::of(var))),
            });
        }
        fills.retain(|&var| self.follows(var));
        self.escaped.extend(fills.iter().filter(|var| self.escaping.contains(var)));
        filled.extend(fills);
    }

    /// Notes the statements at the end of a block that only free an owner, with that.
    fn last_frees(&self, before: &[Stmt], found: &mut HashMap<StmtId, VarId>) {
        let mut named = HashSet::new();
        for stmt in before.iter().rev() {
            let freed =
                receiver(stmt, &[&FREE]).filter(|place| place.is_whole()).map(|place| (place.var, true));
            match freed.or_else(|| self.tending.destroyed(stmt, &self.unit.vars)) {
                Some((var, true))
                    if self.follows(var) && !self.at_exits.contains(&var) && !named.contains(&var) =>
                {
                    found.insert(stmt.id, var);
                }
                None if !self.is_last_step(stmt) => return,
                _ => {
                    visit::block_places(std::slice::from_ref(stmt), &mut |place| _ = named.insert(place.var))
                }
            }
        }
    }

    /// Whether it is of the kinds that end a unit, and so no reason to free anything sooner.
    fn is_last_step(&self, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::Assign(place, _) => self.unit.result == Some(place.var),
            StmtKind::If(test, ..) => asked_of(test, &IS_ALLOCATED).is_some() && stmt.span == self.unit.span,
            _ => receiver(stmt, &[&FREE, &RELEASE, &FINALISE]).is_some(),
        }
    }

    fn frees_before_returns(&self, block: &[Stmt], found: &mut HashMap<StmtId, VarId>) {
        for (at, stmt) in block.iter().enumerate() {
            if stmt.kind == StmtKind::Return {
                self.last_frees(&block[..at], found);
            }
            stmt.blocks().for_each(|inner| self.frees_before_returns(inner, found));
        }
    }
}

fn remove(body: &mut Block, is_spare: impl Fn(&StmtId) -> bool) {
    visit::rewrite(body, &mut |stmt, block| block.extend((!is_spare(&stmt.id)).then_some(stmt)));
}

/// Removes the statements that empty what is empty, as all is at first in Rust. Says whether there were any.
pub fn prune(unit: &mut Unit, records: &Records, types: &Types, tending: &Tending) -> bool {
    let idle = Flow::of(unit, records, types, tending).idle;
    remove(&mut unit.body, |id| idle.contains(id));
    !idle.is_empty()
}

pub struct Fates {
    /// The locals that must not be dropped.
    pub aliases: Vec<VarId>,
    /// Those whose storage is left for Rust to free.
    pub dropped: Vec<VarId>,
}

pub fn settle(unit: &mut Unit, records: &Records, types: &Types, tending: &Tending) -> Fates {
    let (flow, mut frees) = (Flow::of(unit, records, types, tending), HashMap::new());
    flow.frees_before_returns(&unit.body, &mut frees);
    flow.last_frees(&unit.body, &mut frees);
    let mut aliases = Vec::from_iter(flow.at_exits);
    aliases.retain(|&var| unit.result != Some(var));
    remove(&mut unit.body, |id| frees.contains_key(id));
    // A `Vec` would drop its elements, or leak itself. Shared storage on the heap does neither.
    let is_large =
        |var: &mut VarId| unit.vars[*var].is_array() && unit.vars[*var].bytes() > Some(STACK_BYTES);
    for id in Vec::from_iter(aliases.extract_if(.., is_large)) {
        unit.vars[id].storage = Storage::Automatic;
        unit.body.insert(0, Stmt::new(unit.span, StmtKind::Allocate(id)));
    }
    for var in unit.vars.values_mut() {
        var.addressed |= var.storage == Storage::Automatic && types.owns(var.ty);
    }
    Fates { aliases, dropped: frees.into_values().collect() }
}
