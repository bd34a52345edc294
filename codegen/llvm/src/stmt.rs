//! Statements.

use inkwell::basic_block::BasicBlock;
use inkwell::values::InstructionValue;
use oxyc_ir::{Callee, Expr, LabelId, Stmt, StmtKind};

use super::function::UnitEmitter;
use super::raw::{self, Emitted};
use oxyc_passes::extremes;

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn block(&mut self, block: &[Stmt]) -> Emitted<()> {
        block.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Emitted<()> {
        oxyc_ir::progress::reached(stmt.span);
        self.at(stmt.span);
        match &stmt.kind {
            StmtKind::Assign(place, _)
                if self.extremes.contains_key(&place.var)
                    && let Some((var, _, terms)) = extremes::update(stmt) =>
            {
                self.gather_extreme(var, &terms)
            }
            StmtKind::Assign(place, value) if let Some(&lanes) = self.tables.lanes.get(&stmt.id) => {
                self.assign_lanes(place, value, lanes)
            }
            StmtKind::Assign(place, value) => {
                let value = self.bits(value)?;
                self.store(place, value)
            }
            StmtKind::Call(call)
                if let Callee::Runtime(function) = call.callee
                    && self.tables.slow_paths.contains(&stmt.id) =>
            {
                self.call_slow_path(function, call)
            }
            StmtKind::Call(call) => self.call(call, self.tables.rare.contains(&stmt.id)),
            StmtKind::If(condition, then, otherwise) => {
                let [yes, no, join] = ["then", "else", "endif"].map(|name| self.new_block(name));
                let branch = self.branch(condition, yes, no)?;
                if self.tables.rare.contains(&stmt.id) {
                    self.expect(branch, false);
                }
                for (start, block) in [(yes, then), (no, otherwise)] {
                    self.builder.position_at_end(start);
                    self.block(block)?;
                    self.jump(join, join)?;
                }
                Ok(())
            }
            StmtKind::Do(counted) => self.counted(stmt, counted),
            StmtKind::While(condition, body) => {
                let [test, start, done] = ["while", "body", "done"].map(|name| self.new_block(name));
                self.jump(test, test)?;
                self.branch(condition, start, done)?;
                self.builder.position_at_end(start);
                self.block(body)?;
                self.jump(test, done)
            }
            StmtKind::Label(label) => {
                let target = self.label(*label);
                self.jump(target, target)
            }
            StmtKind::Goto(label) => {
                let target = self.label(*label);
                self.jump(target, self.new_block(""))
            }
            StmtKind::Switch(selector, cases) => {
                let selector = self.extended(selector)?;
                let cases: Vec<_> =
                    cases.iter().map(|&(value, label)| (self.long(value), self.label(label))).collect();
                let next = self.new_block("");
                self.builder.build_switch(selector, next, &cases)?;
                self.builder.position_at_end(next);
                Ok(())
            }
            StmtKind::Return => self.jump(self.exit, self.new_block("")),
            StmtKind::Bind(view, place) => {
                let address = self.address(place, false)?;
                self.set_base(*view, address)
            }
            StmtKind::Allocate(var) => self.reallocate(*var),
            StmtKind::ParBlock(_) | StmtKind::On(..) | StmtKind::Broadcast(_) | StmtKind::Distribute(_) => {
                unreachable!("SPMD lowering leaves no directive")
            }
        }
    }

    fn label(&mut self, label: LabelId) -> BasicBlock<'ctx> {
        if !self.labels.contains_key(&label) {
            self.labels.insert(label, self.new_block("label"));
        }
        self.labels[&label]
    }

    /// Ends the current block with a jump to `target`, and goes on in `next`.
    pub fn jump(&self, target: BasicBlock<'ctx>, next: BasicBlock<'ctx>) -> Emitted<()> {
        self.builder.build_unconditional_branch(target)?;
        self.builder.position_at_end(next);
        Ok(())
    }

    pub fn branch(
        &mut self,
        condition: &Expr,
        yes: BasicBlock<'ctx>,
        no: BasicBlock<'ctx>,
    ) -> Emitted<InstructionValue<'ctx>> {
        let condition = self.value(condition)?.into_int_value();
        self.builder.build_conditional_branch(condition, yes, no)
    }

    /// Says which value the condition of a branch or a selection nearly always has.
    pub fn expect(&self, instruction: InstructionValue<'ctx>, usual: bool) {
        let (yes, no) = if usual { (2000, 1) } else { (1, 2000) };
        let text = format!("!nodes = !{{!0}}\n!0 = !{{!\"branch_weights\", i32 {yes}, i32 {no}}}");
        instruction
            .set_metadata(raw::metadata(self.context, &text)[0], self.context.get_kind_id("prof"))
            .expect("the weights are a node");
    }
}
