//! Takes the ways out of a loop's body. An iteration that reaches one is undone, and left to the loop as written.

use std::collections::HashSet;

use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Block, Expr, LabelId, Stmt, StmtId, StmtKind, build, library, visit};

use crate::cfg;

/// The statements that stand for exits. Each looks like an error exit to the planner.
#[derive(Default)]
pub struct Exits(pub HashSet<StmtId>);

impl Exits {
    pub(super) fn new_exit(&mut self, span: Span) -> Stmt {
        let exit = build::call(span, &library::ABORT, [], None);
        self.0.insert(exit.id);
        exit
    }

    /// A copy of a body with no directives and no jumps out. Its statements keep their ids.
    pub(super) fn pruned(&mut self, body: &[Stmt]) -> Block {
        let (mut copy, mut ids) = (body.to_vec(), Vec::new());
        visit::stmts(body, &mut |stmt| ids.push(stmt.id));
        let mut ids = ids.into_iter();
        visit::stmts_mut(&mut copy, &mut |stmt| stmt.id = ids.next().expect("a copy has as many statements"));
        build::strip_directives(&mut copy);
        self.prune(&mut copy, &cfg::labels(body));
        copy
    }

    fn prune(&mut self, block: &mut Block, inside: &HashSet<LabelId>) {
        for mut stmt in std::mem::take(block) {
            stmt.blocks_mut().for_each(|inner| self.prune(inner, inside));
            let span = stmt.span;
            match &mut stmt.kind {
                StmtKind::Goto(label) if inside.contains(label) => {}
                StmtKind::Goto(_) | StmtKind::Return => {
                    // What leads straight to the exit is done only by the iteration that takes it.
                    let leads_here = |earlier: &mut Stmt| {
                        !matches!(earlier.kind, StmtKind::Label(_))
                            && cfg::escape(std::slice::from_ref(earlier)).is_none()
                    };
                    while block.pop_if(leads_here).is_some() {}
                    stmt = self.new_exit(span);
                }
                StmtKind::Switch(value, cases) => {
                    let leaving = cases.extract_if(.., |case| !inside.contains(&case.1));
                    let is_case =
                        |(case, _)| Expr::binary(BinaryOp::Eq, value.clone(), Expr::int(value.ty, case));
                    let tests: Vec<Expr> = leaving.map(is_case).collect();
                    if !tests.is_empty() {
                        block.extend(build::guarded(
                            span,
                            vec![build::any(tests)],
                            vec![self.new_exit(span)],
                        ));
                    }
                }
                _ => {}
            }
            block.push(stmt);
        }
    }
}
