//! Rewrites updates so that they hand their terms to the runtime. Those in loops go by way of buffers, which are emptied
//! before the time changes and before a callee adds terms of its own.

use std::collections::BTreeSet;

use oxyc_ir::build::Code;
use oxyc_ir::{Block, Stmt, StmtKind, visit};

use super::buffers::{Buffers, DUE};
use super::marks::{is_mark, remove_calls};
use super::steps;
use super::strips::is_loop;
use crate::spmd::runtime as rt;

impl Buffers<'_> {
    /// Rewrites what follows a mark in the same block, and leaves the rest.
    pub fn marked(&mut self, mut block: Block) -> Block {
        let first = block.iter().position(|stmt| is_mark(stmt, self.number));
        let (rest, mut done) = (block.split_off(first.map_or(block.len(), |at| at + 1)), Block::new());
        for mut stmt in block {
            let is_marked = |body: &Block| body.iter().any(|stmt| is_mark(stmt, self.number));
            if matches!(&stmt.kind, StmtKind::Do(counted) if is_marked(&counted.body) && self.suits_strips(counted))
            {
                done.extend(self.stretch(vec![stmt]));
            } else {
                stmt.blocks_mut().for_each(|inner| *inner = self.marked(std::mem::take(inner)));
                done.push(stmt);
            }
        }
        done.extend(self.stretch(rest));
        done
    }

    /// Rewrites statements that begin and end with no terms in buffers.
    pub fn stretch(&mut self, block: Block) -> Block {
        let Some(span) = block.first().map(|first| first.span) else { return block };
        let (mut code, mut repeated) = (Code::new(span), BTreeSet::new());
        visit::stmts(&block, &mut |stmt| {
            if is_loop(stmt) {
                repeated.extend(self.steps_in(std::slice::from_ref(stmt)).into_keys());
            }
        });
        for (target, steps) in self.steps_in(&block) {
            if repeated.contains(&target) && steps::are_alike(&steps) && steps.len() as i64 <= DUE {
                self.open(target, &steps[0], &mut code);
            }
        }
        self.block(block, &mut code);
        self.close_all(&mut code);
        code.block
    }

    fn block(&mut self, block: Block, code: &mut Code) {
        for mut stmt in block {
            code.span = stmt.span;
            if let Some((target, place, steps)) = self.update(&stmt) {
                self.hand_over(target, DUE, code);
                self.store(target, place, steps, true, code);
            } else if is_loop(&stmt) && !self.makes_terms(&stmt) {
                stmt.blocks_mut().for_each(|body| remove_calls(body, &rt::SUMS_TIME, self.number));
                code.block.push(stmt);
            } else if self.are_buffered(&stmt)
                && let StmtKind::Do(counted) = &mut stmt.kind
                && self.suits_strips(counted)
            {
                self.in_strips(counted, code);
            } else {
                if is_mark(&stmt, self.number)
                    || self.calls.contains(&stmt.id)
                    || stmt.kind == StmtKind::Return
                {
                    self.hand_over_all(code);
                }
                for inner in stmt.blocks_mut() {
                    let mut rewritten = Code::new(code.span);
                    self.block(std::mem::take(inner), &mut rewritten);
                    *inner = rewritten.block;
                }
                code.block.push(stmt);
            }
        }
    }

    /// Whether a statement adds terms, or has to hand them over.
    fn makes_terms(&self, stmt: &Stmt) -> bool {
        let mut found = false;
        visit::stmts(std::slice::from_ref(stmt), &mut |inner| {
            found |= self.calls.contains(&inner.id)
                || self.update(inner).is_some()
                || inner.kind == StmtKind::Return
        });
        found
    }

    /// Whether all the updates in a loop have buffers.
    fn are_buffered(&self, stmt: &Stmt) -> bool {
        is_loop(stmt) && self.steps_in(std::slice::from_ref(stmt)).keys().all(|&target| self.has(target))
    }
}
