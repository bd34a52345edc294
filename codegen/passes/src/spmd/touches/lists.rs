//! Lists that a loop fills, as in `k = k + 1; w(k) = x`. Their writes are noted with one call, when the loop has ended.

use oxyc_ir::build::{self, Code};
use oxyc_ir::{Arg, BinaryOp, Do, Expr, ExprKind, Place, Stmt, StmtKind, Type, VarId, library, visit};

use super::streams::Motion;
use super::{Noter, Touch};

pub(super) struct Lists {
    /// The elements whose writes need no other note.
    pub places: Vec<Place>,
    /// What follows the loop.
    pub notes: Code,
}

/// The variable that a statement adds 1 to.
fn counter(stmt: &Stmt) -> Option<VarId> {
    let StmtKind::Assign(place, Expr { kind: ExprKind::Binary(BinaryOp::Add, a, b), ty }) = &stmt.kind else {
        return None;
    };
    (ty.is_int() && place.is_whole() && a.as_var() == Some(place.var) && b.as_int() == Some(1))
        .then_some(place.var)
}

impl Noter<'_, '_> {
    /// `code` takes what must come before the loop.
    pub(super) fn lists(&self, stmt: &Stmt, counted: &Do, code: &mut Code) -> Lists {
        let mut lists = Lists { places: Vec::new(), notes: Code::new(stmt.span) };
        let Some(inline) = self.inline.filter(|_| self.is_straight(counted)) else { return lists };
        let (mut all, mut blocks) = (Vec::new(), vec![&counted.body]);
        visit::stmts(&counted.body, &mut |inner| {
            all.push(inner);
            blocks.extend(inner.blocks());
        });
        let touches: Vec<Touch> =
            all.iter().flat_map(|inner| [self.before(inner), self.after(inner)].concat()).collect();
        // Nothing may look at the tags meanwhile, as a PE that catches up does.
        if touches.iter().any(|touch| !touch.writes) {
            return lists;
        }
        // The old values of a small variable are saved without a note.
        let may_wait = |touch: &Touch| {
            inline.borrow().tagger.are_small(&self.roots(touch.place.var))
                && touches.iter().filter(|other| other.place == touch.place).count() == 1
        };
        let is_only_counted = |var: VarId| {
            let loc = self.effects.classes.loc(self.id, var);
            all.iter().filter(|inner| self.effects.of_stmt(self.id, inner).writes.contains(&loc)).count() == 1
                && self.aliases.overlaps[self.id].partners(loc).next().is_none()
                && !self.is_read_noted(var)
        };
        for (block, at) in blocks.into_iter().flat_map(|block| (0..block.len()).map(move |at| (block, at))) {
            let Some(var) = counter(&block[at]).filter(|&var| is_only_counted(var)) else { continue };
            let assignments =
                block.iter().enumerate().filter(|each| matches!(each.1.kind, StmtKind::Assign(..)));
            let writes = assignments.flat_map(|(position, inner)| {
                self.before(inner).into_iter().map(move |touch| (position, touch))
            });
            let writes: Vec<_> = writes.filter(|each| may_wait(&each.1)).collect();
            if writes.is_empty() {
                continue;
            }
            let (count, motion) = (self.unit().load(var), Motion::new(self, var, std::slice::from_ref(stmt)));
            let first = code.hold(&mut inline.borrow_mut().unit, "listed", count.clone());
            let mut words = Vec::new();
            for (position, touch) in writes {
                let start = build::plus(first.clone(), i64::from(position > at));
                if let Some(own) = motion.stream(&touch, &start, &Expr::long(1)) {
                    words.extend(own);
                    lists.places.push(touch.place);
                }
            }
            let trips = build::sub(count.to(Type::LONG), first.to(Type::LONG));
            if !words.is_empty() {
                lists.notes.ask(self.answer, &library::NOTE_LOOP, [Arg::Value(trips), Arg::Words(words)]);
            }
        }
        lists
    }
}
