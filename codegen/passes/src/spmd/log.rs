//! The log of a reduction that keeps its serial order: a table, whose rows are gathered in arrays and handed over
//! in batches.

use std::collections::HashMap;

use oxyc_analysis::reduction::{conjuncts, mentions};
use oxyc_ir::build::{self, Code};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Const, Dim, Expr, Float, Place, Stmt, StmtId, StmtKind, Type, Unit, Var, VarId,
};

use super::runtime::{self as rt, codes::op};
use super::words::{self, address, number};

pub const BATCH: i64 = 256;
const OPERAND: &str = "operands";

/// The log of one variable.
pub struct Log {
    pub number: i64,
    /// Counts the rows that are not yet handed over, and later those that are replayed.
    pub row: VarId,
    /// The words of the time, which update it was if there are several, and the operands.
    pub columns: Vec<VarId>,
    pub stamp_length: usize,
    pub updates: HashMap<StmtId, Logged>,
    pub search: Option<Search>,
}

pub struct Search {
    pub action: i64,
    /// The column that it looks through.
    pub values: VarId,
    /// The first values of its extreme and its companions.
    pub before: Vec<(VarId, Expr)>,
}

pub struct Logged {
    pub position: i64,
    /// The parts of a search's test that do not name its variable.
    pub guard: Option<Expr>,
    /// Each operand with its column.
    pub operands: Vec<(VarId, Expr)>,
    /// The update, with its operands taken from the columns.
    pub replay: Stmt,
}

impl Log {
    pub fn add_column(&mut self, unit: &mut Unit, name: &str, ty: Type) -> VarId {
        let dims = vec![Dim { lower: Expr::long(1), upper: Some(Expr::long(BATCH)) }];
        self.columns.push(unit.vars.push(Var { dims, ..Var::temporary(name, ty) }));
        self.columns[self.columns.len() - 1]
    }

    pub fn cell(&self, column: VarId) -> Place {
        Place::element(column, vec![Expr::load(Type::LONG, Place::of(self.row))])
    }

    /// Moves the parts of an expression that do not name the variable into columns. Updates share those.
    pub fn extract(
        &mut self,
        unit: &mut Unit,
        expr: &mut Expr,
        own: &Place,
        operands: &mut Vec<(VarId, Expr)>,
    ) {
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

    pub fn add_update(&mut self, unit: &mut Unit, stmt: &Stmt, own: &Place) {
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
    pub fn selector(&self) -> Option<VarId> {
        (self.updates.len() > 1).then(|| self.columns[self.columns.len() - 1])
    }

    pub fn hand_over(&self, unit: &Unit, code: &mut Code) {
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
