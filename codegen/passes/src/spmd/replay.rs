//! Reductions that keep their serial order. Each PE logs the operands of its updates, and when the loop ends
//! all PEs make all the updates. A log is a table, whose rows are gathered in arrays and handed over in batches.

use std::collections::HashMap;

use oxyc_analysis::plan::nest::Merge;
use oxyc_analysis::reduction::{self, conjuncts, mentions};
use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Const, Dim, Expr, Float, Place, Stmt, StmtId, StmtKind, Type, Unit, Var, VarId,
};

use super::nest::Running;
use super::runtime::{self as rt, codes::op};
use super::scalars::search_action;
use super::version::Lowerer;
use super::words::{self, address, number};

const BATCH: i64 = 256;
const OPERAND: &str = "operands";

/// The log of one variable.
pub struct Log {
    number: i64,
    /// Counts the rows that are not yet handed over, and later those that are replayed.
    row: VarId,
    /// The words of the time, which update it was if there are several, and the operands.
    columns: Vec<VarId>,
    stamp_length: usize,
    updates: HashMap<StmtId, Logged>,
    search: Option<Search>,
}

struct Search {
    action: i64,
    /// The column that it looks through.
    values: VarId,
    /// The first values of its extreme and its companions.
    before: Vec<(VarId, Expr)>,
}

struct Logged {
    position: i64,
    /// The parts of a search's test that do not name its variable.
    guard: Option<Expr>,
    /// Each operand with its column.
    operands: Vec<(VarId, Expr)>,
    /// The update, with its operands taken from the columns.
    replay: Stmt,
}

impl Log {
    fn add_column(&mut self, unit: &mut Unit, name: &str, ty: Type) -> VarId {
        let dims = vec![Dim { lower: Expr::long(1), upper: Some(Expr::long(BATCH)) }];
        self.columns.push(unit.vars.push(Var { dims, ..Var::temporary(name, ty) }));
        self.columns[self.columns.len() - 1]
    }

    fn cell(&self, column: VarId) -> Place {
        Place::element(column, vec![Expr::load(Type::LONG, Place::of(self.row))])
    }

    /// Moves the parts of an expression that do not name the variable into columns. Updates share those.
    fn extract(&mut self, unit: &mut Unit, expr: &mut Expr, own: &Place, operands: &mut Vec<(VarId, Expr)>) {
        if mentions(expr, own) {
            for part in visit::operands_mut(expr) {
                if let PartMut::Expr(operand) = part {
                    self.extract(unit, operand, own, operands);
                }
            }
            return;
        }
        let is_free = |column: &VarId| {
            unit.vars[*column].name == OPERAND
                && unit.vars[*column].ty == expr.ty
                && operands.iter().all(|operand| operand.0 != *column || operand.1 == *expr)
        };
        let column = self.columns.iter().copied().find(is_free);
        let column = column.unwrap_or_else(|| self.add_column(unit, OPERAND, expr.ty));
        let operand = std::mem::replace(expr, Expr::load(expr.ty, self.cell(column)));
        if operands.iter().all(|known| known.0 != column) {
            operands.push((column, operand));
        }
    }

    fn add_update(&mut self, unit: &mut Unit, stmt: &Stmt, own: &Place) {
        let (mut replay, mut operands, mut guard) = (stmt.clone(), Vec::new(), None);
        if let StmtKind::If(condition, ..) = &mut replay.kind {
            let (tests, guards): (Vec<Expr>, Vec<Expr>) =
                conjuncts(condition).into_iter().cloned().partition(|test| mentions(test, own));
            guard = guards.into_iter().reduce(|a, b| Expr::binary(BinaryOp::And, a, b));
            *condition = tests.into_iter().next().expect("a search has a test");
        }
        visit::stmts_mut(std::slice::from_mut(&mut replay), &mut |stmt| match &mut stmt.kind {
            StmtKind::If(value, ..) | StmtKind::Assign(_, value) => {
                self.extract(unit, value, own, &mut operands)
            }
            _ => {}
        });
        // A companion's value is now worked out also where the test fails.
        for (_, operand) in operands.iter_mut().skip(1).filter(|_| matches!(stmt.kind, StmtKind::If(..))) {
            visit::exprs_mut(PartMut::Expr(operand), &mut |part| *part = build::without_trap(part.clone()));
        }
        let position = self.updates.len() as i64;
        self.updates.insert(stmt.id, Logged { position, guard, operands, replay });
    }

    /// The column that tells the updates apart.
    fn selector(&self) -> Option<VarId> {
        (self.updates.len() > 1).then(|| self.columns[self.columns.len() - 1])
    }

    fn hand_over(&self, unit: &Unit, code: &mut Code) {
        for (at, &column) in self.columns.iter().enumerate() {
            let action = match &self.search {
                Some(search) if search.values == column => search.action,
                _ if at < self.stamp_length => op::LATEST,
                _ => op::FOLLOW,
            };
            let operator = Arg::Value(words::operator(unit, column, action));
            let count = Arg::Value(unit.load(self.row));
            code.call(&rt::LOG_COLUMN, [number(self.number), number(at), address(column), operator, count]);
        }
        code.assign(self.row, Expr::long(0));
    }
}

pub fn is_nan(unit: &Unit, var: VarId) -> Expr {
    Expr::binary(BinaryOp::Ne, unit.load(var), unit.load(var))
}

/// A search that has met a NaN offers one to the merge, which tells every PE.
pub fn offer_nan(unit: &Unit, extreme: VarId, has_met_nan: VarId, code: &mut Code) {
    let nan = Expr::constant(unit.vars[extreme].ty, Const::Real(Float(f64::NAN)));
    code.when(Some(unit.load(has_met_nan)), |code| code.assign(extreme, nan));
}

impl Lowerer<'_, '_, '_> {
    /// Starts the log of a variable that a loop merges, if it needs one.
    pub fn begin_log(
        &mut self,
        (var, merge): &(VarId, Merge),
        body: &[Stmt],
        running: &mut Running,
        code: &mut Code,
    ) {
        if !merge.is_logged() || running.trial.is_some() {
            return;
        }
        self.all.sites += 1;
        let (unit, stamp_length) = (&mut self.unit, running.stamp_length());
        let mut log = Log {
            number: self.all.sites,
            row: unit.new_temporary("row", Type::LONG),
            columns: Vec::new(),
            stamp_length,
            updates: HashMap::new(),
            search: None,
        };
        (0..stamp_length).for_each(|_| _ = log.add_column(unit, "times", Type::LONG));
        visit::stmts(body, &mut |stmt| {
            if let Some((own, _)) = reduction::update(stmt).filter(|(own, _)| own.var == *var) {
                log.add_update(unit, stmt, own);
            }
        });
        if log.updates.len() > 1 {
            log.add_column(unit, "updates", Type::INT);
        }
        if let Merge::Extreme { op, latest, companions, .. } = merge {
            let hold = |&var: &VarId| {
                let value = unit.load(var);
                (var, code.hold(unit, "before", value))
            };
            let before = companions.iter().chain([var]).map(hold).collect();
            log.search = Some(Search {
                action: search_action(*op, *latest),
                values: log.columns[stamp_length],
                before,
            });
        }
        code.call(&rt::LOG_BEGIN, [number(log.number), number(log.columns.len())]);
        code.assign(log.row, Expr::long(0));
        running.logs.insert(*var, log);
    }

    /// Logs a statement that is such an update. True if that stands in for it.
    pub fn log_update(&self, stmt: &Stmt, running: &Running, code: &mut Code) -> bool {
        let key = stmt.id;
        let Some((log, update)) = running.logs.values().find_map(|log| Some((log, log.updates.get(&key)?)))
        else {
            return false;
        };
        code.when(update.guard.clone(), |code| {
            code.assign(log.row, build::add(self.unit.load(log.row), Expr::long(1)));
            let times = log.columns.iter().copied().zip(running.now());
            let selected = log.selector().map(|column| (column, Expr::int(Type::INT, update.position)));
            for (column, value) in times.chain(selected).chain(update.operands.iter().cloned()) {
                code.push(StmtKind::Assign(log.cell(column), value));
            }
            let is_full = Expr::binary(BinaryOp::Eq, self.unit.load(log.row), Expr::long(BATCH));
            code.when(Some(is_full), |code| log.hand_over(&self.unit, code));
        });
        log.search.is_none()
    }

    /// Comes before the merge.
    pub fn end_log(&mut self, var: VarId, log: &Log, code: &mut Code) {
        log.hand_over(&self.unit, code);
        if log.search.is_some() {
            let has_nan = self.unit.new_temporary("has_nan", Type::BOOL);
            code.ask(has_nan, &rt::LOG_HAS_NAN, [number(log.number)]);
            offer_nan(&self.unit, var, has_nan, code);
        }
    }

    /// Comes after the merge.
    pub fn replay(&mut self, var: VarId, log: &Log, code: &mut Code) {
        let count = self.unit.new_temporary("rows", Type::LONG);
        let (mut row, mut batch) = (Code::new(code.span), Code::new(code.span));
        let mut updates: Vec<&Logged> = log.updates.values().collect();
        updates.sort_by_key(|update| update.position);
        for update in updates {
            let is_meant = log.selector().map(|column| {
                let position = Expr::int(Type::INT, update.position);
                Expr::binary(BinaryOp::Eq, Expr::load(Type::INT, log.cell(column)), position)
            });
            row.when(is_meant, |row| row.block.push(update.replay.clone()));
        }
        for (at, &column) in log.columns.iter().enumerate().skip(log.stamp_length) {
            batch.call(&rt::REPLAY_COLUMN, [number(log.number), number(at), address(column)]);
        }
        batch.counted(&self.unit, log.row, [Expr::long(1), self.unit.load(count), Expr::long(1)], row.block);
        code.when(log.search.as_ref().map(|_| is_nan(&self.unit, var)), |code| {
            let before = log.search.iter().flat_map(|search| &search.before);
            before.for_each(|(var, value)| code.assign(*var, value.clone()));
            let args = vec![number(log.number), number(BATCH), address(count)];
            code.while_asked(&mut self.unit, &rt::REPLAY_NEXT, args, batch.block);
        });
    }
}
