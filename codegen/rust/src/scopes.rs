//! Where a unit's variables are declared: by their `for`, at their first assignment, or at the top.
//!
//! Every jump must go forward.

use std::collections::{BTreeSet, HashMap, HashSet};

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{Arg, Call, Callee, LabelId, Stmt, StmtId, StmtKind, Storage, Type, Unit, VarId};

use super::phases;
use oxyc_passes::convention::returned;
use oxyc_passes::structure::{label_of, targets};

type Live = BTreeSet<VarId>;

pub struct Scopes<'a> {
    unit: &'a Unit,
    /// The loops whose variable is read after they end, or is not the unit's own.
    outlived: HashSet<StmtId>,
    /// How often each variable is named, outside the loops that declare it.
    mentions: HashMap<VarId, usize>,
    assignments: HashMap<VarId, usize>,
    /// How often the runtime is given each variable's address.
    lendings: HashMap<VarId, usize>,
    declared_by: HashMap<VarId, StmtId>,
}

/// The variable that the statement sets as a whole.
pub fn defined(unit: &Unit, stmt: &Stmt) -> Option<VarId> {
    match &stmt.kind {
        StmtKind::Assign(place, _) => place.is_whole().then_some(place.var),
        StmtKind::Call(call) => returned(unit, call.result),
        StmtKind::Do(counted) => Some(counted.var),
        StmtKind::Bind(var, _) | StmtKind::Allocate(var) => Some(*var),
        _ => None,
    }
}

/// The other variables that it names, its blocks aside, once for each time.
pub fn used(unit: &Unit, stmt: &Stmt) -> Vec<VarId> {
    let mut found = Vec::new();
    match &stmt.kind {
        StmtKind::Assign(place, value) if place.is_whole() => {
            visit::vars(Part::Expr(value), &mut |var| found.push(var));
            return found;
        }
        StmtKind::Bind(var, _) | StmtKind::Allocate(var) => found = unit.descriptor(*var).inputs(),
        StmtKind::Call(Call { result: Some(buffer), .. }) if unit.vars[*buffer].ty == Type::Char => {
            found.push(*buffer)
        }
        StmtKind::Return => found.extend(unit.result),
        _ => {}
    }
    if let StmtKind::Call(call) = &stmt.kind {
        let passed = call
            .args
            .iter()
            .filter_map(|arg| if let Arg::Procedure(callee, _) = arg { Some(callee) } else { None });
        for callee in passed.chain([&call.callee]) {
            found.extend(if let Callee::Dummy(procedure) = callee { Some(*procedure) } else { None });
        }
    }
    visit::parts(stmt).into_iter().for_each(|part| visit::vars(part, &mut |var| found.push(var)));
    found
}

impl<'a> Scopes<'a> {
    pub fn new(unit: &'a Unit, is_shared: impl Fn(VarId) -> bool) -> Self {
        let own = |var: VarId| unit.vars[var].storage == Storage::Local && !is_shared(var);
        let mut liveness = Liveness::new(unit, &own);
        while std::mem::take(&mut liveness.changed) {
            liveness.before(&unit.body, unit.result.into_iter().collect());
        }
        let mut scopes = Scopes {
            unit,
            outlived: liveness.outlived,
            mentions: HashMap::new(),
            assignments: HashMap::new(),
            lendings: HashMap::new(),
            declared_by: HashMap::new(),
        };
        visit::stmts(&unit.body, &mut |stmt| {
            let args = phases::runtime_call(stmt).map_or(&[][..], |(_, args)| args);
            args.iter()
                .filter_map(Arg::place)
                .for_each(|place| *scopes.lendings.entry(place.var).or_default() += 1);
        });
        let mut mentions: HashMap<VarId, usize> = unit.result.map(|result| (result, 1)).into_iter().collect();
        let mut assignments = HashMap::new();
        for stmt in &unit.body {
            scopes.count(stmt, &mut Vec::new(), &mut |var, assigns| {
                *mentions.entry(var).or_default() += 1;
                *assignments.entry(var).or_default() += usize::from(assigns);
            });
        }
        // Shapes of dummies are worked out on entry, and may depend on one another.
        let mut pending: Vec<VarId> = mentions.keys().copied().collect();
        let mut seen = HashSet::new();
        while let Some(var) = pending.pop() {
            if unit.vars[var].storage == Storage::Dummy && seen.insert(var) {
                for needed in unit.descriptor(var).inputs() {
                    *mentions.entry(needed).or_default() += 1;
                    pending.push(needed);
                }
            }
        }
        (scopes.mentions, scopes.assignments) = (mentions, assignments);
        let movable =
            |var: VarId| own(var) || matches!(unit.vars[var].storage, Storage::View | Storage::Automatic);
        scopes.place_declarations(&unit.body, &mut Vec::new(), &movable);
        scopes
    }

    /// Whether the `for` declares the loop's variable.
    pub fn declares_counter(&self, stmt: &Stmt) -> bool {
        !self.outlived.contains(&stmt.id)
    }

    pub fn declares(&self, stmt: &Stmt, var: VarId) -> bool {
        self.declared_by.get(&var) == Some(&stmt.id)
    }

    pub fn mentions(&self, var: VarId) -> usize {
        self.mentions.get(&var).copied().unwrap_or(0)
    }

    pub fn assignments(&self, var: VarId) -> usize {
        self.assignments.get(&var).copied().unwrap_or(0)
    }

    pub fn is_declared_at_top(&self, var: VarId) -> bool {
        self.mentions(var) > 0 && !self.declared_by.contains_key(&var)
    }

    /// For each outermost phase of a shared loop, the variables that are declared inside it.
    pub fn of_phases(&self, block: &[Stmt], found: &mut Vec<BTreeSet<VarId>>) {
        for stmt in block {
            let StmtKind::ParBlock(body) = &stmt.kind else {
                stmt.blocks().for_each(|inner| self.of_phases(inner, found));
                continue;
            };
            let mut own = BTreeSet::new();
            visit::stmts(body, &mut |stmt| {
                let set = phases::run_variables(stmt).into_iter().flatten().chain(defined(self.unit, stmt));
                own.extend(set.filter(|&var| self.declares(stmt, var)));
            });
            found.push(own);
        }
    }

    /// Calls `f` for each mention in and under the statement, with whether it assigns.
    fn count(&self, stmt: &Stmt, counters: &mut Vec<VarId>, f: &mut impl FnMut(VarId, bool)) {
        let depth = counters.len();
        used(self.unit, stmt).into_iter().filter(|var| !counters.contains(var)).for_each(|var| f(var, false));
        match (&stmt.kind, defined(self.unit, stmt)) {
            (StmtKind::Do(_), Some(var)) if self.declares_counter(stmt) => counters.push(var),
            (_, Some(var)) => f(var, true),
            (_, None) => {}
        }
        stmt.blocks().flatten().for_each(|inner| self.count(inner, counters, f));
        counters.truncate(depth);
    }

    /// A statement declares the variable that it sets if all mentions follow it before the next label.
    fn place_declarations(
        &mut self,
        block: &[Stmt],
        counters: &mut Vec<VarId>,
        movable: &impl Fn(VarId) -> bool,
    ) {
        for run in block.split(|stmt| label_of(stmt).is_some()) {
            let mut later: HashMap<VarId, usize> = HashMap::new();
            if run.as_ptr_range().end == self.unit.body.as_ptr_range().end {
                later.extend(self.unit.result.map(|result| (result, 1)));
            }
            for stmt in run.iter().rev() {
                self.count(stmt, counters, &mut |var, _| *later.entry(var).or_default() += 1);
                if let Some(var) = defined(self.unit, stmt)
                    && !matches!(stmt.kind, StmtKind::Do(_))
                    && movable(var)
                    && later.get(&var) == self.mentions.get(&var)
                    && !used(self.unit, stmt).contains(&var)
                {
                    self.declared_by.insert(var, stmt.id);
                }
                if let Some(run) = phases::run_variables(stmt) {
                    let mut inside: HashMap<VarId, usize> = HashMap::new();
                    self.count(stmt, counters, &mut |var, _| *inside.entry(var).or_default() += 1);
                    let scope = if stmt.blocks().next().is_some() { &inside } else { &later };
                    let is_own = |var: &VarId| movable(*var) && scope.get(var) == self.mentions.get(var);
                    if run.iter().all(|var| is_own(var) && self.lendings[var] == 1) {
                        self.declared_by.extend(run.map(|var| (var, stmt.id)));
                    }
                }
                let depth = counters.len();
                if let StmtKind::Do(counted) = &stmt.kind
                    && self.declares_counter(stmt)
                {
                    counters.push(counted.var);
                }
                stmt.blocks().for_each(|inner| self.place_declarations(inner, counters, movable));
                counters.truncate(depth);
            }
        }
    }
}

/// Liveness of the variables of `DO` loops.
struct Liveness<'a> {
    unit: &'a Unit,
    counters: HashSet<VarId>,
    at_label: HashMap<LabelId, Live>,
    at_loop_end: HashMap<StmtId, Live>,
    outlived: HashSet<StmtId>,
    changed: bool,
}

impl<'a> Liveness<'a> {
    fn new(unit: &'a Unit, own: &impl Fn(VarId) -> bool) -> Self {
        let (mut counters, mut outlived) = (HashSet::new(), HashSet::new());
        visit::stmts(&unit.body, &mut |stmt| match &stmt.kind {
            StmtKind::Do(counted) if own(counted.var) => drop(counters.insert(counted.var)),
            StmtKind::Do(_) => drop(outlived.insert(stmt.id)),
            _ => {}
        });
        Liveness {
            unit,
            counters,
            at_label: HashMap::new(),
            at_loop_end: HashMap::new(),
            outlived,
            changed: true,
        }
    }

    /// What is live before a block, given what is live after it.
    fn before(&mut self, block: &[Stmt], mut live: Live) -> Live {
        for stmt in block.iter().rev() {
            match &stmt.kind {
                StmtKind::Label(label) => drop(self.at_label.insert(*label, live.clone())),
                StmtKind::Goto(_) | StmtKind::Return => live.clear(),
                StmtKind::If(_, then, otherwise) => {
                    let mut taken = self.before(then, live.clone());
                    live = self.before(otherwise, live);
                    live.append(&mut taken);
                }
                StmtKind::Do(counted) => {
                    let mut inside = HashSet::new();
                    visit::stmts(&counted.body, &mut |stmt| inside.extend(label_of(stmt)));
                    let exits = targets(&counted.body).into_iter().filter(|label| !inside.contains(label));
                    let after = exits.filter_map(|label| self.at_label.get(&label)).chain([&live]);
                    if { after }.any(|live| live.contains(&counted.var)) {
                        self.outlived.insert(stmt.id);
                    }
                    live = self.around(stmt, &counted.body, live);
                }
                StmtKind::ParBlock(body) => live = self.before(body, live),
                StmtKind::While(..) => {
                    live.extend(used(self.unit, stmt).into_iter().filter(|var| self.counters.contains(var)));
                    live = stmt.blocks().fold(live, |live, body| self.around(stmt, body, live));
                }
                _ => {}
            }
            live.extend(stmt.targets().iter().filter_map(|label| self.at_label.get(label)).flatten());
            if let Some(var) = defined(self.unit, stmt) {
                live.remove(&var);
            }
            live.extend(used(self.unit, stmt).into_iter().filter(|var| self.counters.contains(var)));
        }
        live
    }

    /// What is live at a loop's test.
    fn around(&mut self, stmt: &Stmt, body: &[Stmt], mut live: Live) -> Live {
        live.extend(self.at_loop_end.get(&stmt.id).into_iter().flatten());
        let assumed = live.len();
        live.extend(self.before(body, live.clone()));
        self.changed |= live.len() != assumed;
        self.at_loop_end.insert(stmt.id, live.clone());
        live
    }
}
