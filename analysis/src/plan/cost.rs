//! Rough counts of operations, by which the parts of a loop are weighed against one another.

use std::cell::RefCell;
use std::collections::HashMap;

use oxyc_ir::{Stmt, StmtKind, UnitId, visit};

use crate::cfg;
use crate::effects::Effects;
use crate::operations::{Operation, Operations};

const PRICES: &[(Operation, u32)] = &[
    (Operation::Add, 1),
    (Operation::Multiply, 1),
    (Operation::Single, 1),
    (Operation::Integer, 1),
    (Operation::Branch, 1),
    (Operation::Element, 1),
    (Operation::Call, 2),
    (Operation::Divide, 6),
    (Operation::Function, 25),
];
/// What is taken for a loop whose length is not constant, and for a routine whose code is out of sight.
const TRIPS: f64 = 50.0;
/// For a loop with no count, which most often tries again until something holds.
const TRIES: f64 = 8.0;
const UNSEEN: f64 = 1000.0;
const ENDLESS: f64 = 1e12;

pub struct Costs<'a, 'p> {
    effects: &'a Effects<'p>,
    units: RefCell<HashMap<UnitId, f64>>,
    /// Whether what is not known is taken to be endless.
    is_upper_bound: bool,
}

impl<'a, 'p> Costs<'a, 'p> {
    pub fn new(effects: &'a Effects<'p>) -> Self {
        Costs { effects, units: RefCell::default(), is_upper_bound: false }
    }

    pub fn at_most(effects: &'a Effects<'p>) -> Self {
        Costs { is_upper_bound: true, ..Costs::new(effects) }
    }

    pub fn of_block(&self, unit: UnitId, block: &[Stmt]) -> f64 {
        let mut is_open = has_open_loop(block);
        visit::stmts(block, &mut |stmt| {
            is_open |= stmt.blocks().any(|inner| has_open_loop(inner));
            is_open |= matches!(&stmt.kind, StmtKind::Call(call) if self.effects.calls.targets(unit, &call.callee).foreign);
        });
        let is_endless = self.is_upper_bound && (is_open || self.effects.calls.is_recursive(unit));
        if is_endless { ENDLESS } else { weigh(block, &|stmt| self.of_stmt(unit, stmt)) }
    }

    /// Without its blocks or its callee.
    pub fn of_stmt_alone(&self, unit: UnitId, stmt: &Stmt) -> f64 {
        Operations::of(stmt, &self.effects.program.units[unit]).cost(PRICES).into()
    }

    /// Without its blocks.
    pub fn of_stmt(&self, unit: UnitId, stmt: &Stmt) -> f64 {
        let mut callee = 0.0;
        if let StmtKind::Call(call) = &stmt.kind {
            let targets = self.effects.calls.targets(unit, &call.callee);
            let least = if targets.foreign { UNSEEN } else { 0.0 };
            callee = targets.units.into_iter().map(|id| self.of_unit(id)).fold(least, f64::max);
        }
        self.of_stmt_alone(unit, stmt) + callee
    }

    fn of_unit(&self, id: UnitId) -> f64 {
        if let Some(&known) = self.units.borrow().get(&id) {
            return known;
        }
        self.units.borrow_mut().insert(id, UNSEEN);
        let cost = self.of_block(id, &self.effects.program.units[id].body);
        self.units.borrow_mut().insert(id, cost);
        cost
    }
}

/// The sum of what `own` gives for each statement, as often as that is taken to run.
pub fn weigh(block: &[Stmt], own: &dyn Fn(&Stmt) -> f64) -> f64 {
    let mut times = vec![1.0; block.len()];
    for (tangle, _) in cfg::tangles(block).into_iter().filter(|(_, loops)| *loops) {
        times[tangle].fill(TRIES);
    }
    let each = |(stmt, times): (&Stmt, f64)| {
        times * (own(stmt) + repeats(stmt) * stmt.blocks().map(|inner| weigh(inner, own)).sum::<f64>())
    };
    block.iter().zip(times).map(each).sum()
}

/// Whether a block itself has a loop whose length is not constant.
fn has_open_loop(block: &[Stmt]) -> bool {
    let is_open = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Do(counted) => cfg::constant_trips(counted).is_none(),
        kind => matches!(kind, StmtKind::While(..)),
    };
    block.iter().any(is_open) || cfg::tangles(block).iter().any(|(_, loops)| *loops)
}

/// How often each of a statement's blocks is taken to run.
pub(super) fn repeats(stmt: &Stmt) -> f64 {
    match &stmt.kind {
        StmtKind::Do(counted) => cfg::constant_trips(counted).map_or(TRIPS, |trips| trips as f64),
        StmtKind::While(..) => TRIES,
        StmtKind::If(..) => 0.5,
        _ => 1.0,
    }
}
