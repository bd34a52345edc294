//! Reductions that keep their serial order. Each PE logs the operands of its updates, and when the loop ends
//! all PEs make all the updates.

use std::collections::HashMap;

use oxyc_analysis::plan::nest::Merge;
use oxyc_analysis::reduction::{self};
use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self};
use oxyc_ir::{BinaryOp, Expr, Stmt, StmtKind, Type, VarId};

use super::log::{BATCH, Log, Logged, Search, is_nan, offer_nan};
use super::running::Running;
use super::runtime::{self as rt};
use super::version::Lowerer;
use super::words::{address, number, search_action};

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
