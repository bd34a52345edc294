//! `WHERE`, `FORALL` and `DO CONCURRENT`.

use std::slice;

use oxyc_ir::{Block, Expr, StmtKind, Type, build};

use super::lowerer::Lowerer;
use crate::builder::{Array, Form, Indices, Operation, Pick, Step};
use crate::sema::{self, Concurrent, Construct, ConstructId, LoopDirective, SymbolId};

impl Lowerer<'_> {
    /// `outer` says which elements the constructs around it have left.
    pub fn where_construct(&mut self, branches: &[(Option<sema::Expr>, sema::Block)], outer: Option<&Array>) {
        let mut pending = outer.cloned();
        for (mask, body) in branches {
            let Some(mask) = mask else { return self.masked_block(body, pending.as_ref()) };
            let mask = self.array(mask);
            let mut chosen = self.code.both(pending.as_ref(), mask);
            // The statements may change what the mask reads. One alone takes care of that itself.
            if !matches!(branches, [(_, only)] if matches!(only[..], [sema::Stmt { kind: sema::StmtKind::Assign(..), .. }]))
            {
                let narrow = self.code.apply_to_each(Operation::Convert, Type::Logical(1), vec![chosen]);
                chosen = self.code.copy_of(&narrow);
            }
            self.masked_block(body, Some(&chosen));
            let others = self.code.apply_to_each(Operation::Not, chosen.ty, vec![chosen]);
            pending = Some(self.code.both(pending.as_ref(), others));
        }
    }

    fn masked_block(&mut self, body: &[sema::Stmt], mask: Option<&Array>) {
        for stmt in body {
            self.code.span = stmt.span;
            match &stmt.kind {
                sema::StmtKind::Assign(target, value) => self.assign_array(target, value, mask),
                sema::StmtKind::Call(call, _) => self.elemental_statement(call, mask),
                sema::StmtKind::Construct(_, inner) if let Construct::Where(branches) = &**inner => {
                    self.where_construct(branches, mask)
                }
                _ => unreachable!("nothing else stands in a `WHERE`"),
            }
        }
    }

    fn indices(&mut self, header: &Concurrent) -> Indices {
        let (setup, ranges) =
            self.capture(|this| header.ranges.iter().map(|range| this.index_range(range)).collect());
        let mask =
            self.capture(|this| header.mask.as_ref().map_or(Expr::bool(true), |mask| this.number(mask)));
        Indices { setup, ranges, mask }
    }

    pub fn forall(&mut self, header: &Concurrent, body: &[sema::Stmt]) {
        let indices = self.indices(header);
        let steps = self.steps(body);
        self.code.forall(&indices, steps);
    }

    fn steps(&mut self, body: &[sema::Stmt]) -> Vec<Step> {
        let step = |stmt: &sema::Stmt| {
            if let sema::StmtKind::Staged(held, inner) = &stmt.kind {
                return self.passes(held.as_ref(), inner);
            }
            let mut assignment = stmt;
            while let sema::StmtKind::Construct(_, inner) = &assignment.kind {
                match &**inner {
                    Construct::Forall(header, body) => {
                        return Step::Forall(self.indices(header), self.steps(body));
                    }
                    Construct::Where(branches) => assignment = &branches[0].1[0],
                    _ => unreachable!("nothing else stands in a `FORALL`"),
                }
            }
            let sema::StmtKind::Assign(target, value) = &assignment.kind else { unreachable!("it assigns") };
            self.in_forall = true;
            let (code, ()) = self.capture(|this| match target.rank {
                // The builder knows a string's assignment only as one plain call.
                0 if target.ty == Type::Char => {
                    let (value, target) = (this.text(value), this.text(target));
                    this.code.assign_text(target, value)
                }
                _ => this.statements(slice::from_ref(stmt)),
            });
            self.in_forall = false;
            Step::Assign(code, self.assigned_variable(target))
        };
        body.iter().map(step).collect()
    }

    /// The first pass lists the words of a handle for each value, and the second reads them back.
    fn passes(&mut self, held: Option<&(SymbolId, sema::Expr)>, stmt: &sema::Stmt) -> Step {
        self.code.span = stmt.span;
        let Some((name, value)) = held else {
            return Step::Passes(vec![[Block::new(), self.block(slice::from_ref(stmt))]]);
        };
        let handle = self.handle(*name);
        let words = self.code.whole(handle.dope.place.clone());
        let (start, list) = self.code.aside(|code| code.list(Type::LONG, None, None));
        let (hold, ()) = self.capture(|this| {
            let object = if matches!(stmt.kind, sema::StmtKind::Point(_)) {
                this.object(value)
            } else {
                let copy =
                    this.pooled_handle(Form { is_packed: true, is_aimed: false, ..handle.form.clone() });
                this.allocate_as(&copy, value);
                this.object_in(&copy)
            };
            this.point(&handle, &object);
            this.code.extend(&list, &words);
        });
        let taken = self.code.unit.new_temporary("taken", Type::LONG);
        let rewind = self.code.capture(|code| code.set(taken, Expr::long(0)));
        let mut assign = self.code.capture(|code| {
            let (all, first) = (code.listed(&list), build::plus(code.unit.load(taken), 1));
            let next = code.pick(&all, vec![Pick::Triplet([Some(first), None, None])]);
            code.fill(&words, &next, None);
            code.set(taken, build::add(code.unit.load(taken), words.size()));
        });
        assign.append(&mut self.block(slice::from_ref(stmt)));
        Step::Passes(vec![[start, hold], [rewind, assign]])
    }

    /// A directive goes to the outermost loop, which is that of the last index.
    pub fn do_concurrent(
        &mut self,
        id: ConstructId,
        header: &Concurrent,
        directive: Option<&LoopDirective>,
        body: &[sema::Stmt],
    ) {
        let indices = self.indices(header);
        let outermost = indices.ranges.last().map(|range| range.0);
        let directive = directive.and_then(|directive| self.loop_directive(directive));
        let body = self.loop_body(id, body);
        let mut nest = self.code.concurrent(indices, body);
        if let Some(StmtKind::Do(counted)) = nest.last_mut().map(|stmt| &mut stmt.kind)
            && Some(counted.var) == outermost
        {
            counted.directive = directive;
        }
        self.code.block.append(&mut nest);
    }
}
