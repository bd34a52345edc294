//! Deferred tests that seldom hold, such as `IF (x .GT. tenth_best)`. The work *screens* them: it makes the test with
//! the *threshold* that the chunk started from, and logs only what passes.
//!
//! That misses nothing while the threshold only gets harder to pass. The commit checks that, and otherwise the chunk is undone.

use std::collections::BTreeSet;

use oxyc_ir::visit::{self, Part};
use oxyc_ir::{BinaryOp, Expr, ExprKind, LabelId, Place, Stmt, StmtKind, Type, UnaryOp, build};

use super::body::Body;
use crate::alias_classes::Loc;
use crate::operands::loads;

#[derive(Clone, PartialEq)]
pub struct Threshold {
    pub value: Expr,
    /// Whether it must not fall. Otherwise it must not rise.
    pub rises: bool,
}

/// A condition without which a run of deferred statements does nothing.
pub struct Screen {
    pub test: Expr,
    pub thresholds: Vec<Threshold>,
}

pub(super) struct Screener<'s, 'b, 'a, 'p> {
    pub body: &'s Body<'b, 'a, 'p>,
    /// The storage that only the commit may touch.
    pub locs: &'s BTreeSet<Loc>,
    /// What the work may evaluate in place of the run.
    pub operands: &'s [Expr],
}

impl Screen {
    fn joined(parts: Vec<Screen>, op: BinaryOp) -> Option<Screen> {
        parts.into_iter().reduce(|a, b| Screen {
            test: Expr::binary(op, a.test, b.test),
            thresholds: [a.thresholds, b.thresholds].concat(),
        })
    }
}

impl Screener<'_, '_, '_, '_> {
    /// `ends` are the labels that stand just after the run.
    pub fn of_block(&self, mut rest: &[Stmt], ends: &[LabelId]) -> Option<Screen> {
        let mut ways_in = Vec::new();
        while let Some(stmt) = rest.split_off_first() {
            let (test, then, otherwise) = match &stmt.kind {
                StmtKind::Label(_) => continue,
                StmtKind::If(test, then, otherwise) => (test, &then[..], &otherwise[..]),
                _ => return None,
            };
            match (then, otherwise) {
                ([Stmt { kind: StmtKind::Goto(label), .. }], []) => {
                    ways_in.push(self.of_test(test, false)?);
                    let target = rest.iter().position(|later| later.kind == StmtKind::Label(*label));
                    rest = &rest[target.or(ends.contains(label).then_some(rest.len()))?..];
                }
                ([], _) => ways_in.push(self.of_test(test, false)?),
                (_, []) => ways_in.push(self.of_test(test, true)?),
                _ => ways_in.extend([self.of_test(test, true)?, self.of_block(otherwise, &[])?]),
            }
        }
        Screen::joined(ways_in, BinaryOp::Or)
    }

    /// What must hold of the first thresholds if a test is to have some outcome later.
    fn of_test(&self, test: &Expr, outcome: bool) -> Option<Screen> {
        match &test.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => self.of_test(inner, !outcome),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let parts = [a, b].map(|part| self.of_test(part, outcome)).into_iter();
                match (*op == BinaryOp::And) == outcome {
                    true => Screen::joined(parts.flatten().collect(), BinaryOp::And),
                    false => Screen::joined(parts.collect::<Option<_>>()?, BinaryOp::Or),
                }
            }
            ExprKind::Binary(op @ (BinaryOp::Gt | BinaryOp::Ge | BinaryOp::Lt | BinaryOp::Le), a, b) => {
                let is_greater = matches!(op, BinaryOp::Gt | BinaryOp::Ge);
                let (value, rises) = [(a, b, is_greater), (b, a, !is_greater)]
                    .into_iter()
                    .find(|(candidate, bound, _)| self.is_at_hand(candidate) && self.is_threshold(bound))
                    .map(|(_, bound, must_exceed)| ((**bound).clone(), must_exceed == outcome))?;
                let test = if outcome { test.clone() } else { Expr::unary(UnaryOp::Not, test.clone()) };
                Some(Screen { test, thresholds: vec![Threshold { value, rises }] })
            }
            _ => None,
        }
    }

    fn is_steady(&self, place: &Place) -> bool {
        place.is_whole() && !self.body.changing.contains(&self.body.instance.loc(place.var))
    }

    fn is_at_hand(&self, expr: &Expr) -> bool {
        self.operands.contains(expr)
            || cannot_trap(expr) && loads(expr).into_iter().all(|place| self.is_steady(place))
    }

    fn is_threshold(&self, expr: &Expr) -> bool {
        let is_committed = |place: &&Place| self.locs.contains(&self.body.instance.loc(place.var));
        let (own, others): (Vec<_>, Vec<_>) = loads(expr).into_iter().partition(is_committed);
        matches!(expr.ty, Type::Int(_) | Type::Real(_))
            && cannot_trap(expr)
            && !own.is_empty()
            && others.into_iter().all(|place| self.is_steady(place))
    }
}

pub(super) fn cannot_trap(expr: &Expr) -> bool {
    let mut may_trap = false;
    visit::exprs(Part::Expr(expr), &mut |part| {
        may_trap |= matches!(part.kind, ExprKind::Runtime(..)) || build::without_trap(part.clone()) != *part
    });
    !may_trap
}
