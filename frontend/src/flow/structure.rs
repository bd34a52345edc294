//! Drops the labels that nothing jumps to, and turns the plain shapes of `IF ... GO TO` into blocks.

use oxyc_ir::*;

/// A long run of exits to one label reads better as jumps than as blocks nested this deep.
const DEEPEST: usize = 24;

pub fn structure(unit: &mut Unit) {
    let mut uses: PrimaryMap<LabelId, usize> = unit.labels.values().map(|_| 0).collect();
    visit::stmts(&unit.body, &mut |stmt| stmt.targets().into_iter().for_each(|label| uses[label] += 1));
    block(&mut unit.body, &mut uses);
}

/// Gives the depth of the block's nesting.
fn block(block: &mut Block, uses: &mut PrimaryMap<LabelId, usize>) -> usize {
    let mut builder = Builder { done: Vec::with_capacity(block.len()), uses };
    for mut stmt in std::mem::take(block) {
        if let StmtKind::Label(label) = stmt.kind {
            builder.close_skips(label);
            if builder.uses[label] == 0 {
                continue;
            }
        }
        let depth = stmt.blocks_mut().map(|inner| self::block(inner, builder.uses) + 1).max();
        builder.done.push((stmt, depth.unwrap_or(0)));
        builder.close_loop();
    }
    let depth = builder.done.iter().map(|(_, depth)| *depth).max();
    block.extend(builder.done.into_iter().map(|(stmt, _)| stmt));
    depth.unwrap_or(0)
}

fn ends_with_jump(block: &[Stmt], label: LabelId) -> bool {
    block.last().is_some_and(|last| last.kind == StmtKind::Goto(label))
}

struct Builder<'a> {
    /// The block so far, with each statement's depth.
    done: Vec<(Stmt, usize)>,
    uses: &'a mut PrimaryMap<LabelId, usize>,
}

impl Builder<'_> {
    /// Just before a label: what a branch skips on its way there becomes the other branch.
    fn close_skips(&mut self, label: LabelId) {
        let mut position = self.done.len();
        let mut deepest = 0;
        while position > 0 && self.uses[label] > 0 && deepest < DEEPEST {
            position -= 1;
            let (stmt, depth) = &self.done[position];
            match &stmt.kind {
                StmtKind::Label(_) => return,
                StmtKind::Goto(target) if *target == label && position + 1 == self.done.len() => {
                    self.done.pop();
                    self.uses[label] -= 1;
                }
                StmtKind::If(_, then, otherwise)
                    if ends_with_jump(then, label) || ends_with_jump(otherwise, label) =>
                {
                    deepest = (deepest + 1).max(*depth);
                    self.absorb(position, label, deepest);
                }
                _ => deepest = deepest.max(*depth),
            }
        }
    }

    /// Moves what follows an `If` into its branch that does not end by jumping to the label.
    fn absorb(&mut self, position: usize, label: LabelId, depth: usize) {
        if let StmtKind::If(_, then, otherwise) = &self.done[position].0.kind
            && ends_with_jump(then, label)
            && ends_with_jump(otherwise, label)
            && position + 1 < self.done.len()
        {
            return;
        }
        let mut skipped: Block = self.done.drain(position + 1..).map(|(stmt, _)| stmt).collect();
        self.done[position].1 = depth;
        let StmtKind::If(condition, then, otherwise) = &mut self.done[position].0.kind else { return };
        for branch in [&mut *then, &mut *otherwise] {
            if ends_with_jump(branch, label) {
                branch.pop();
                self.uses[label] -= 1;
            } else {
                branch.append(&mut skipped);
            }
        }
        if then.is_empty() && !otherwise.is_empty() {
            std::mem::swap(then, otherwise);
            *condition = fold::not(std::mem::replace(condition, Expr::bool(true)));
        }
        self.close_loop();
    }

    /// An `If` that ends by jumping back to the label just before it is a `While`.
    fn close_loop(&mut self) {
        let [.., (Stmt { kind: StmtKind::Label(label), .. }, _), (last, _)] = &mut self.done[..] else {
            return;
        };
        let label = *label;
        let StmtKind::If(condition, body, otherwise) = &mut last.kind else { return };
        if !otherwise.is_empty() || !ends_with_jump(body, label) {
            return;
        }
        body.pop();
        last.kind = StmtKind::While(std::mem::replace(condition, Expr::bool(true)), std::mem::take(body));
        self.uses[label] -= 1;
        if self.uses[label] == 0 {
            self.done.remove(self.done.len() - 2);
        }
    }
}
