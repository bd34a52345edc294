//! The executable statements that open no block.

use super::expr::Reference;
use super::*;
use ast::{Action, Halt};
use nest::{NodeKind, Target};

impl<'a> Lowerer<'a> {
    pub(super) fn nodes(&mut self, nodes: &'a [nest::Node]) {
        for node in nodes {
            self.span = node.span;
            oxyc_ir::progress::reached(node.span);
            match &node.kind {
                NodeKind::Label(number) => {
                    let label = self.label(*number);
                    self.emit(StmtKind::Label(label));
                }
                NodeKind::Entry(index) => match self.entries.get(*index) {
                    Some(&label) => self.emit(StmtKind::Label(label)),
                    None => self.diagnostics.push(
                        Diagnostic::error(node.span, "only a subroutine or a function can have an `ENTRY`")
                            .with_help("remove it"),
                    ),
                },
                NodeKind::Action(Action::Assignment(head, body))
                    if self.define_statement_function(head, body) => {}
                NodeKind::Action(action) => {
                    self.executing |= self.attempt(|this| this.action(action)).is_some();
                }
                NodeKind::Block(block) => self.construct(block),
                NodeKind::Broadcast(sections) => drop(self.attempt(|this| this.broadcast(sections))),
                NodeKind::Distribute(sections) => drop(self.attempt(|this| this.distribute(sections))),
            }
        }
        if self.unit.kind == UnitKind::BlockData
            && let Some(first) = std::mem::take(&mut self.code).first()
        {
            let error = Diagnostic::error(first.span, "`BLOCK DATA` can have no executable statement");
            self.diagnostics.push(error.with_help("give values with `DATA`"));
        }
    }

    fn action(&mut self, action: &'a Action) -> Lowered<()> {
        match action {
            Action::Assignment(target, value) => self.assignment(target, value)?,
            Action::Assign(label, name) => {
                self.label_target(*label)?;
                let var = self.label_variable(name)?;
                self.set(var, fold::int(self.unit.vars[var].ty, label.number.into()));
            }
            Action::Call(name, list) => self.call_statement(name, list)?,
            Action::Continue => {}
            Action::Cycle(name) => self.leave(name.as_ref(), true)?,
            Action::Exit(name) => self.leave(name.as_ref(), false)?,
            Action::Goto(label) => {
                let target = self.jump_target(*label)?;
                self.emit(StmtKind::Goto(target));
            }
            Action::ComputedGoto(labels, index) => {
                let cases = (1..).zip(labels).map(|(case, label)| Ok((case, self.jump_target(*label)?)));
                let cases = cases.collect::<Lowered<_>>()?;
                let index = self.index(index)?;
                self.emit(StmtKind::Switch(index, cases));
            }
            Action::AssignedGoto(name) => self.assigned_goto(name)?,
            Action::ArithmeticIf(value, labels) => self.arithmetic_if(value, *labels)?,
            Action::If(condition, action) => {
                let condition = self.condition(condition)?;
                let then = self.block(|this| this.action(action))?;
                self.emit(StmtKind::If(condition, then, Vec::new()));
            }
            Action::Io(verb, control, items) => self.io(*verb, control, items)?,
            Action::Return(_) if self.unit.kind == UnitKind::Main => self.runtime(&library::STOP, []),
            Action::Return(exit) => {
                let exit = exit.as_ref().map(|exit| self.index(exit)).transpose()?;
                if let Some((alternate, exit)) = self.alternate.zip(exit) {
                    self.set(alternate, fold::convert(exit, Type::INT));
                }
                self.emit(StmtKind::Return);
            }
            Action::Halt(halt, code) => self.halt(*halt, code.as_ref())?,
            Action::Broken => return Err(Failure(None)),
        }
        Ok(())
    }

    fn assignment(&mut self, written: &'a ast::Expr, source: &'a ast::Expr) -> Lowered<()> {
        let mut target = self.target(written)?;
        if let Reference::Number(place) = &mut target
            && let [only] = &self.unit.vars[place.var].dims[place.subscripts().len()..]
            && only.extent() == Some(1)
        {
            // An array of one element, as `MAXLOC` gives.
            place.push_subscript(only.lower.clone());
        }
        match target {
            _ if target.place().is_some_and(|place| self.is_whole_array(place)) => {
                return array_syntax(written.span);
            }
            Reference::Text(target) => {
                let parts = self.concatenated(source)?;
                self.assign_joined(target, parts);
            }
            Reference::Number(place) => {
                let value = match (&source.kind, self.direct_result(&place, source)) {
                    (ast::ExprKind::Apply(name, list), Some(var)) => {
                        let calls = self.code.len();
                        let value = self.function_reference(name, list, source.span, Some(var))?;
                        let last = self.code[calls..].last().map(|stmt| &stmt.kind);
                        if matches!(last, Some(StmtKind::Call(call)) if call.result == Some(var)) {
                            return Ok(());
                        }
                        value
                    }
                    _ => self.value(source)?,
                };
                let value = value.coerce(self.unit.vars[place.var].ty, source.span)?;
                self.emit(StmtKind::Assign(place, value));
            }
        }
        Ok(())
    }

    /// The assigned variable, if it is a plain local scalar and its value comes from a function.
    fn direct_result(&mut self, target: &Place, source: &'a ast::Expr) -> Option<VarId> {
        let ast::ExprKind::Apply(name, list) = &source.kind else { return None };
        let id = self.symbol(name);
        let (function, owner) = (&self.symbols[id], self.owner(target.var)?);
        let is_call = function.dims.is_none()
            && !matches!(function.role, symbol::Role::Constant(_))
            && !list.iter().any(ast::Expr::is_range);
        let is_plain = self.unit.vars[target.var].storage == Storage::Local
            && !(owner.in_common || owner.equivalenced || owner.saved || owner.dims.is_some());
        (is_call && is_plain).then_some(target.var)
    }

    /// Gives a number to a variable of the source, as a specifier or an intrinsic subroutine does.
    pub(super) fn store(&mut self, written: &'a ast::Expr, value: Expr) -> Lowered<()> {
        match self.target(written)? {
            Reference::Number(place) if self.is_whole_array(&place) => array_syntax(written.span),
            Reference::Number(place) => {
                let value = Value::Number(value).coerce(self.unit.vars[place.var].ty, written.span)?;
                self.emit(StmtKind::Assign(place, value));
                Ok(())
            }
            Reference::Text(_) => value::mismatch(written.span, Type::Char, "a number"),
        }
    }

    pub(super) fn text_target(&mut self, written: &'a ast::Expr) -> Lowered<Text> {
        match self.target(written)? {
            Reference::Text(text) if text.place().is_some_and(|place| self.is_whole_array(place)) => {
                array_syntax(written.span)
            }
            Reference::Text(text) => Ok(text),
            Reference::Number(place) => {
                value::mismatch(written.span, self.unit.vars[place.var].ty, "a string")
            }
        }
    }

    fn label(&mut self, number: u32) -> LabelId {
        *self.labels.entry(number).or_insert_with(|| self.unit.labels.push(Some(number)))
    }

    pub(super) fn label_target(&self, label: ast::Label) -> Lowered<&'a (Target, Span)> {
        self.tree.labels.get(&label.number).ok_or_else(|| {
            let error = Diagnostic::error(
                label.span,
                format!("there is no label {} in this program unit", label.number),
            );
            error.with_help("put it in columns 1 to 5 of the statement that is meant").into()
        })
    }

    pub(super) fn jump_target(&mut self, label: ast::Label) -> Lowered<LabelId> {
        match self.label_target(label)? {
            (Target::Executable, _) => {}
            (_, defined) => {
                let error =
                    Diagnostic::error(label.span, format!("the label {} cannot be jumped to", label.number));
                let error = error.with_label(*defined, "this statement is not one that is run");
                return Err(error.with_help("put the label on a `CONTINUE`").into());
            }
        }
        Ok(self.shared_terminal(label.number).unwrap_or_else(|| self.label(label.number)))
    }

    pub(super) fn label_variable(&mut self, name: &'a ast::Name) -> Lowered<VarId> {
        let var = self.variable(name)?;
        match &self.unit.vars[var] {
            held if held.is_array() => array_syntax(name.span),
            held if held.ty.is_int() => Ok(var),
            held => value::mismatch(name.span, held.ty, "an integer"),
        }
    }

    /// The labels that are assigned to a variable, each once, with the values that stand for them.
    pub(super) fn assigned_labels(&self, var: VarId) -> Vec<(i64, ast::Label, &'a Target)> {
        let (tree, Var { name, ty, .. }) = (self.tree, &self.unit.vars[var]);
        let mut labels = tree.assigned.get(name).cloned().unwrap_or_default();
        labels.sort_by_key(|label| label.number);
        labels.dedup_by_key(|label| label.number);
        let describe = |label: ast::Label| {
            Some((fold::int(*ty, label.number.into()).as_int()?, label, &tree.labels.get(&label.number)?.0))
        };
        labels.into_iter().filter_map(describe).collect()
    }

    fn assigned_goto(&mut self, name: &'a ast::Name) -> Lowered<()> {
        let var = self.label_variable(name)?;
        let mut cases = Vec::new();
        for (value, label, target) in self.assigned_labels(var) {
            if matches!(target, Target::Executable) {
                cases.push((value, self.jump_target(label)?));
            }
        }
        self.emit(StmtKind::Switch(self.unit.load(var), cases));
        let message = format!("`{}` has not been assigned a label to go to", name.text);
        self.runtime(&library::RUNTIME_ERROR, [literal(&message), self.location()]);
        Ok(())
    }

    /// The tests are gfortran's, which decides where a NaN goes.
    fn arithmetic_if(&mut self, value: &'a ast::Expr, labels: [ast::Label; 3]) -> Lowered<()> {
        let [negative, zero, positive] = labels.map(|label| self.jump_target(label));
        let (negative, zero, positive) = (negative?, zero?, positive?);
        let mut value = self.ordered(value)?;
        let (tests, otherwise) = if negative == zero {
            (vec![(BinaryOp::Le, zero)], positive)
        } else if zero == positive {
            (vec![(BinaryOp::Lt, negative)], zero)
        } else if negative == positive {
            (vec![(BinaryOp::Ne, negative)], zero)
        } else {
            value = if value.as_var().is_some() { value } else { self.keep("sign", value) };
            (vec![(BinaryOp::Lt, negative), (BinaryOp::Le, zero)], positive)
        };
        for (op, label) in tests {
            self.emit_if(fold::binary(op, value.clone(), fold::zero(value.ty)), StmtKind::Goto(label));
        }
        self.emit(StmtKind::Goto(otherwise));
        Ok(())
    }

    fn halt(&mut self, halt: Halt, code: Option<&'a ast::Expr>) -> Lowered<()> {
        let (text, number) =
            match code.map(|code| self.value(code).map(|value| (value, code.span))).transpose()? {
                None => (None, None),
                Some((Value::Number(number), _)) if number.ty.is_int() => {
                    (None, Some(fold::convert(number, Type::INT)))
                }
                Some((other, span)) => (Some(Arg::Text(other.text(span)?)), None),
            };
        let digits = || {
            literal(&number.as_ref().and_then(Expr::as_int).map(|code| code.to_string()).unwrap_or_default())
        };
        match (halt, text) {
            (Halt::Stop, Some(text)) => self.runtime(&library::STOP_TEXT, [text]),
            (Halt::Stop, None) => match number {
                Some(number) => self.runtime(&library::STOP_CODE, [Arg::Value(number)]),
                None => self.runtime(&library::STOP, []),
            },
            (Halt::ErrorStop, text) => {
                let message = text.unwrap_or_else(digits);
                self.runtime(&library::ERROR_STOP, [message, number.map_or(int_arg(1), Arg::Value)]);
            }
            (Halt::Pause, text) => self.runtime(&library::PAUSE, [text.unwrap_or_else(digits)]),
        }
        Ok(())
    }
}
