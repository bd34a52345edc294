//! What must be done when a statement, a `BLOCK` or a unit ends, however that happens.

use std::collections::HashSet;

use oxyc_ir::*;

use super::code::Builder;

/// A list, on the heap, of the values that one part of an expression has given. The statement may still read them all.
///
/// A node is the address of the one before, and then a value.
#[derive(Clone)]
pub struct Pool {
    head: Dope,
    bytes: u64,
}

/// The bytes before a value, which leave it aligned for any type.
const LINK: i64 = 16;

impl Pool {
    /// The address of the latest value.
    pub fn latest(&self) -> Expr {
        build::plus(self.head.base(), LINK)
    }
}

/// Makes `last` run at the end of a block, and before each jump out of it.
pub fn on_leaving(body: &mut Block, last: &Block) {
    if last.is_empty() {
        return;
    }
    let mut inside = HashSet::new();
    visit::stmts(body, &mut |stmt| {
        if let StmtKind::Label(label) = stmt.kind {
            inside.insert(label);
        }
    });
    visit::rewrite(body, &mut |stmt, block| {
        match &stmt.kind {
            StmtKind::Return => block.extend(last.clone()),
            StmtKind::Goto(label) if !inside.contains(label) => block.extend(last.clone()),
            StmtKind::Switch(value, cases) if cases.iter().any(|(_, label)| !inside.contains(label)) => {
                let leaving = cases.iter().filter(|(_, label)| !inside.contains(label));
                for &(case, label) in leaving {
                    let is_taken = Expr::binary(BinaryOp::Eq, value.clone(), Expr::int(value.ty, case));
                    let jump = Stmt::new(stmt.span, StmtKind::Goto(label));
                    block.extend(build::guarded(
                        stmt.span,
                        vec![is_taken],
                        [last.clone(), vec![jump]].concat(),
                    ));
                }
            }
            _ => {}
        }
        block.push(stmt);
    });
    body.extend(last.clone());
}

/// Where a statement starts: in the block, and among the temporaries.
#[derive(Clone, Copy)]
pub struct Mark(usize, usize);

impl Builder<'_> {
    pub fn mark(&self) -> Mark {
        Mark(self.block.len(), self.temporaries.len())
    }

    /// Has `first` run before the statement in hand, and `last` after it.
    pub fn around_statement(&mut self, first: impl FnOnce(&mut Self), last: Block) {
        let first = self.capture(first);
        self.temporaries.push((first, last));
    }

    pub fn has_temporaries_since(&self, Mark(_, count): Mark) -> bool {
        self.temporaries.len() > count
    }

    /// Ends the statement that starts at a mark.
    pub fn end_temporaries(&mut self, Mark(start, count): Mark) {
        if self.temporaries.len() > count {
            let (first, last): (Vec<_>, Vec<_>) = self.temporaries.drain(count..).unzip();
            let mut body = self.block.split_off(start);
            on_leaving(&mut body, &last.concat());
            self.block.extend(first.into_iter().flatten().chain(body));
        }
    }

    /// For values of some size. It is still to be given to [`Builder::drain_after_statement`].
    pub fn pool(&mut self, bytes: u64) -> Pool {
        Pool { head: self.new_dope("results", Described::pointer_to(Type::LONG)), bytes }
    }

    /// `dispose` frees what the latest value owns.
    pub fn drain_after_statement(&mut self, Pool { head, .. }: &Pool, dispose: Block) {
        let step = self.capture(|code| {
            code.block.extend(dispose);
            let link = code.word_at(head.base());
            let before = code.keep("before", link);
            code.emit_all(head.release());
            code.emit(head.set_base(before));
        });
        let drain = vec![Stmt::new(self.span, StmtKind::While(head.is_set(), step))];
        self.around_statement(|code| code.emit_all(head.nullify()), drain);
    }

    /// Adds a value that is all zeros.
    pub fn grow_pool(&mut self, pool: &Pool) {
        let node = self.new_storage(Expr::long(LINK + pool.bytes as i64), "a temporary");
        let link = self.at("link", Type::LONG, node.clone());
        self.store(link, pool.head.base());
        self.emit(pool.head.set_base(node));
    }
}
