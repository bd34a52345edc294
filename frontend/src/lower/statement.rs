//! The executable statements that open no block.

use oxyc_ir::{Arg, BinaryOp, Call, Expr, Place, StmtKind, Storage, Type, fold, library};

use super::lowerer::Lowerer;
use crate::builder::{Operation, Value, int_arg, literal};
use crate::sema::{self, Attributes, ExprKind, Halt, Jump};

impl Lowerer<'_> {
    pub fn statements(&mut self, block: &[sema::Stmt]) {
        for stmt in block {
            self.code.span = stmt.span;
            oxyc_ir::progress::reached(stmt.span);
            let mark = self.code.mark();
            self.statement(&stmt.kind);
            // A selector's temporaries last as long as its construct.
            if !matches!(stmt.kind, sema::StmtKind::Hold(..) | sema::StmtKind::Associate(..)) {
                self.code.end_temporaries(mark);
            }
        }
    }

    pub fn block(&mut self, block: &[sema::Stmt]) -> oxyc_ir::Block {
        self.capture(|this| this.statements(block)).0
    }

    fn statement(&mut self, kind: &sema::StmtKind) {
        use sema::StmtKind::*;
        match kind {
            Label(number) => {
                let label = self.label(Jump::Label(*number));
                self.code.emit(StmtKind::Label(label));
            }
            Entry(index) => self.code.emit(StmtKind::Label(self.entries[*index])),
            Assign(target, value) if let Some(call) = self.may_fill(target, value) => {
                self.assign_result(target, call, value)
            }
            Assign(target, value) if self.may_reallocate(target, value) => self.reassign(target, value),
            Allocate(allocation) => self.allocation(allocation, true),
            Deallocate(allocation) => self.allocation(allocation, false),
            MoveAlloc(pair) => self.move_alloc(pair),
            Point(pointing) => self.pointer_assignment(pointing),
            Nullify(pointers) => pointers.iter().for_each(|pointer| self.nullify(pointer)),
            Associate(name, selector) => self.associate(*name, selector),
            Call(call, _) if self.is_elemental_call(call) => self.elemental_statement(call, None),
            Staged(..) => unreachable!("it stands only in a `FORALL`"),
            Assign(target, value) if target.rank > 0 => self.assign_array(target, value, None),
            Assign(target, value) if self.is_spent_result(target, value) => self.take_result(target, value),
            Assign(target, value) if self.symbols.has_deep_assignment(target.ty) => {
                let (value, target) = (self.array(value), self.steady_record(target));
                self.assign_owners(&self.code.single(target), &value, None)
            }
            Assign(target, value) if target.ty == Type::Char => self.assign_string(target, value),
            Assign(target, value) => self.assign(target, value),
            Hold(id, value) => {
                let held = match self.value(value) {
                    Value::Number(number) => self.code.keep(&self.symbols[*id].name, number).into(),
                    Value::Text(text) => self.code.copied(text).into(),
                };
                self.values.insert(*id, held);
            }
            Call(call, exits) => self.call_statement(call, exits),
            Intrinsic(subroutine, args) => self.intrinsic_statement(subroutine, args),
            Goto(jump) => {
                let label = self.label(*jump);
                self.code.emit(StmtKind::Goto(label));
            }
            ComputedGoto(index, jumps) => {
                let index = self.number(index);
                self.switch(index, (1..).zip(jumps.iter().copied()));
            }
            AssignedGoto(variable, cases) => {
                let var = self.var(*variable);
                self.switch(self.code.unit.load(var), cases.iter().copied());
                let name = &self.symbols[*variable].name;
                self.code.fail(literal(&format!("`{name}` has not been assigned a label to go to")));
            }
            ArithmeticIf(value, jumps) => self.arithmetic_if(value, *jumps),
            LogicalIf(condition, then) => {
                let (condition, then) = (self.number(condition), self.block(then));
                self.code.emit(StmtKind::If(condition, then, Vec::new()));
            }
            Construct(id, construct) => self.construct(*id, construct),
            Io(io) => self.io(io),
            Return(exit) => {
                if let Some((alternate, exit)) =
                    self.alternate.zip(exit.as_ref().map(|exit| self.number(exit)))
                {
                    self.code.store(Place::of(alternate), exit);
                }
                self.code.emit(StmtKind::Return);
            }
            Halt(halt, code, quiet) => self.halt(*halt, code.as_ref(), quiet.as_ref()),
            Broadcast(sections) => self.emit_sections(sections, StmtKind::Broadcast),
            Distribute(sections) => self.emit_sections(sections, StmtKind::Distribute),
        }
    }

    pub fn switch(&mut self, value: Expr, cases: impl Iterator<Item = (i64, Jump)>) {
        let cases = cases.map(|(case, jump)| (case, self.label(jump))).collect();
        self.code.emit(StmtKind::Switch(value, cases));
    }

    fn assign_string(&mut self, target: &sema::Expr, value: &sema::Expr) {
        let target = self.text(target);
        let parts = match &value.kind {
            ExprKind::Operation(Operation::Concatenate, parts) => parts,
            _ => std::slice::from_ref(value),
        };
        let parts = parts.iter().map(|part| self.text(part)).collect();
        self.code.assign_joined(target, parts);
    }

    fn assign(&mut self, target: &sema::Expr, value: &sema::Expr) {
        let place = self.variable(target);
        let value = match &value.kind {
            // A function can leave its value in a plain local scalar that it is not given.
            ExprKind::Call(source, None)
                if self.is_plain(target, &place) && !self.symbols.attributes_of(value).described =>
            {
                let call = self.call(source);
                if call.args.iter().filter_map(Arg::place).all(|passed| passed.var != place.var) {
                    return self.code.emit_call(Call { result: Some(place.var), ..call });
                }
                self.with_result(source, call, value.ty, None).number()
            }
            _ => self.number(value),
        };
        self.code.emit(StmtKind::Assign(place, value));
    }

    fn is_plain(&self, target: &sema::Expr, place: &Place) -> bool {
        let symbol = &self.symbols[target.designator().expect("it is a variable").symbol];
        let Attributes { in_common, equivalenced, saved, .. } = symbol.attributes;
        matches!(self.code.unit.vars[place.var].storage, Storage::Local | Storage::Static(_))
            && !(in_common
                || equivalenced
                || saved
                || symbol.rank > 0
                || self.code.unit.vars[place.var].ty.is_record())
    }

    /// The tests are gfortran's, which decides where a NaN goes.
    fn arithmetic_if(&mut self, value: &sema::Expr, jumps: [Jump; 3]) {
        let [negative, zero, positive] = jumps.map(|jump| self.label(jump));
        let mut value = self.number(value);
        let (tests, otherwise) = if negative == zero {
            (vec![(BinaryOp::Le, zero)], positive)
        } else if zero == positive {
            (vec![(BinaryOp::Lt, negative)], zero)
        } else if negative == positive {
            (vec![(BinaryOp::Ne, negative)], zero)
        } else {
            value = if value.as_var().is_some() { value } else { self.code.keep("sign", value) };
            (vec![(BinaryOp::Lt, negative), (BinaryOp::Le, zero)], positive)
        };
        for (op, label) in tests {
            self.code.emit_if(fold::binary(op, value.clone(), fold::zero(value.ty)), StmtKind::Goto(label));
        }
        self.code.emit(StmtKind::Goto(otherwise));
    }

    fn halt(&mut self, halt: Halt, code: Option<&sema::Expr>, quiet: Option<&sema::Expr>) {
        let (text, number) = match code.map(|code| self.value(code)) {
            None => (None, None),
            Some(Value::Number(number)) => (None, Some(number)),
            Some(Value::Text(text)) => (Some(Arg::Text(text)), None),
        };
        if let Some(quiet) = quiet.map(|quiet| self.number(quiet)) {
            let status = number.clone().map_or(int_arg((halt == Halt::ErrorStop).into()), Arg::Value);
            self.code.when(quiet, |code| code.runtime(&library::EXIT, [status]));
        }
        let digits =
            literal(&number.as_ref().and_then(Expr::as_int).map(|code| code.to_string()).unwrap_or_default());
        match (halt, text, number.map(Arg::Value)) {
            (Halt::Stop, Some(text), _) => self.code.runtime(&library::STOP_TEXT, [text]),
            (Halt::Stop, None, Some(number)) => self.code.runtime(&library::STOP_CODE, [number]),
            (Halt::Stop, None, None) => self.code.runtime(&library::STOP, []),
            (Halt::ErrorStop, text, number) => self
                .code
                .runtime(&library::ERROR_STOP, [text.unwrap_or(digits), number.unwrap_or(int_arg(1))]),
            (Halt::Pause, text, _) => self.code.runtime(&library::PAUSE, [text.unwrap_or(digits)]),
        }
    }
}
