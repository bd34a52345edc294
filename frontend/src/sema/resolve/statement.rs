//! The executable statements that open no block, and the labels that they name.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{Type, fold};

use super::coarray::collective;
use super::constant::from_ir;
use super::convert::as_string;
use super::failure::{Checked, REPORTED, fail, mismatch, not_scalar};
use super::resolver::{Purpose, Resolver};
use crate::options::SourceForm;
use crate::sema::expr::{Designator, Expr};
use crate::sema::ids::SymbolId;
use crate::sema::scope::ScopeKind;
use crate::sema::stmt::{Block, Construct, Halt, Jump, Stmt, StmtKind};
use crate::sema::symbol::Entity;
use crate::syntax::ast::{self, Action, UnitKind};
use crate::syntax::ast::{Node, NodeKind, Target};
use crate::types::{INTEGER, LOGICAL, ORDERED};

impl<'a> Resolver<'a> {
    pub fn block(&mut self, nodes: &'a [Node]) -> Block {
        let (outer, mut block) = (self.span, Vec::new());
        for (place, node) in nodes.iter().enumerate() {
            self.reach(node.span);
            let kind = match &node.kind {
                NodeKind::Label(number) => Some(StmtKind::Label(*number)),
                NodeKind::Entry(index) if self.is_procedure() => Some(StmtKind::Entry(*index)),
                NodeKind::Entry(_) => {
                    self.report(
                        node.span,
                        "only a subroutine or a function can have an `ENTRY`",
                        "remove it",
                    );
                    None
                }
                NodeKind::Action(Action::Assignment(head, body))
                    if self.define_statement_function(head, body) =>
                {
                    None
                }
                NodeKind::Action(action) => {
                    self.attempt(|this| this.action(action)).inspect(|_| self.executing = true).flatten()
                }
                NodeKind::Block(construct) => match &construct.openmp {
                    Some(directive) => self.openmp_construct(construct, directive, |this| {
                        let kind = this.construct(construct, &mut block);
                        Vec::from_iter(kind.map(|kind| Stmt { kind, span: node.span }))
                    }),
                    None => self.construct(construct, &mut block),
                },
                NodeKind::OpenMp(directive) => {
                    self.attempt(|this| this.lone_openmp(directive, &nodes[place + 1..]));
                    None
                }
                NodeKind::Broadcast(list) => {
                    self.attempt(|this| this.sections(list, false)).map(StmtKind::Broadcast)
                }
                NodeKind::Distribute(list) => {
                    self.attempt(|this| this.sections(list, true)).map(StmtKind::Distribute)
                }
            };
            block.extend(kind.map(|kind| Stmt { kind, span: node.span }));
        }
        self.span = outer;
        block
    }

    /// `None` for one that does nothing.
    pub fn action(&mut self, action: &'a Action) -> Checked<Option<StmtKind>> {
        if self.purpose == Purpose::Index {
            action.labels().into_iter().for_each(|label| self.record_label(label));
        }
        Ok(Some(match action {
            Action::Assignment(target, value) => self.assignment(target, value)?,
            Action::Assign(label, name) => {
                self.label_target(*label)?;
                let id = self.label_variable(name)?;
                let variable = self.designate(Designator::whole(id, name.span));
                let number = from_ir(fold::int(variable.ty, label.number.into()), label.span);
                StmtKind::Assign(variable, number)
            }
            Action::Call(callee, list) => match &callee.kind {
                ast::ExprKind::Name(name)
                    if let Some(dummies) = collective(&name.text)
                        && self.options.one_image
                        && self.find(&name.text).is_none_or(|id| self.may_be_intrinsic(id)) =>
                {
                    return self.collective_call(name, dummies, list);
                }
                ast::ExprKind::Name(name) => self.call_statement(name, list)?,
                ast::ExprKind::Component(base, part) => {
                    let object = self.reference_or_value(base)?;
                    let (call, exits) = self.bound_call(object, &part.name, list, false)?;
                    StmtKind::Call(call, exits)
                }
                _ => return fail(callee.span, "this is no subroutine", "give the name of one"),
            },
            Action::PointerAssignment(pointer, target) => self.pointer_assignment(pointer, target)?,
            Action::Nullify(list) => self.nullify(list)?,
            Action::Allocate(ty, written) => {
                StmtKind::Allocate(self.allocation(ty.as_deref(), written, true)?.into())
            }
            Action::Deallocate(written) => {
                StmtKind::Deallocate(self.allocation(None, written, false)?.into())
            }
            Action::Where(mask, action) => self.where_statement(mask, action)?,
            Action::Forall(header, action) => {
                self.is_forall_statement = true;
                let statement = self.forall_statement(header, action);
                self.is_forall_statement = false;
                statement?
            }
            Action::Image(control, list) => return self.image_control(*control, list),

            Action::Continue => return Ok(None),
            Action::Cycle(name) => StmtKind::Goto(Jump::Cycle(self.enclosing(name.as_ref(), true)?)),
            Action::Exit(name) => StmtKind::Goto(Jump::Exit(self.enclosing(name.as_ref(), false)?)),
            Action::Goto(label) => StmtKind::Goto(self.jump(*label)?),
            Action::ComputedGoto(labels, index) => {
                let jumps = labels.iter().map(|label| self.jump(*label)).collect::<Checked<_>>()?;
                StmtKind::ComputedGoto(self.index(index)?, jumps)
            }
            Action::AssignedGoto(name) => {
                let variable = self.label_variable(name)?;
                let labels = self.assigned_labels(variable).into_iter();
                let executable = labels.filter(|(_, _, target)| matches!(target, Target::Executable));
                let cases = executable.map(|(value, label, _)| Ok((value, self.jump(label)?)));
                StmtKind::AssignedGoto(variable, cases.collect::<Checked<_>>()?)
            }
            Action::ArithmeticIf(value, labels) => {
                let [negative, zero, positive] = labels.map(|label| self.jump(label));
                let jumps = [negative?, zero?, positive?];
                StmtKind::ArithmeticIf(self.number(value, ORDERED)?, jumps)
            }
            Action::If(condition, action) => {
                let (condition, then) = (self.number(condition, LOGICAL)?, self.action(action)?);
                StmtKind::LogicalIf(
                    condition,
                    Vec::from_iter(then.map(|kind| Stmt { kind, span: self.span })),
                )
            }
            Action::Io(verb, control, items) => StmtKind::Io(self.io(*verb, control, items)?.into()),
            Action::Return(_) if self.kind() == UnitKind::Program => StmtKind::Halt(Halt::Stop, None, None),
            Action::Return(exit) => StmtKind::Return(exit.as_ref().map(|exit| self.index(exit)).transpose()?),
            Action::Halt(halt, code, quiet) => {
                let code = match code.as_ref().map(|code| self.value(code)).transpose()? {
                    Some(code) if code.own_type().is_some_and(Type::is_int) => {
                        Some(self.convert(code, Type::INT))
                    }
                    code => code.map(as_string).transpose()?,
                };
                StmtKind::Halt(
                    *halt,
                    code,
                    quiet.as_ref().map(|quiet| self.number(quiet, LOGICAL)).transpose()?,
                )
            }
            Action::Broken => return Err(REPORTED),
        }))
    }

    fn assignment(&mut self, written: &'a ast::Expr, source: &'a ast::Expr) -> Checked<StmtKind> {
        let Some(pointer) = self.pointer_result(written)? else {
            let target = self.target(written)?;
            return self.assignment_to(target, source);
        };
        let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
        let name = ast::Name { text: "result".to_owned(), span: written.span };
        let id = self.associate_variable(
            scope,
            &name,
            &pointer,
            pointer.ty,
            self.symbols.is_polymorphic(&pointer),
        );
        let target = self.designate(Designator::whole(id, written.span));
        let body = [StmtKind::Associate(id, pointer), self.assignment_to(target, source)?];
        let body = body.map(|kind| Stmt { kind, span: self.span });
        Ok(self.as_statement(Construct::Scoped(scope, body.into())))
    }

    /// The call, if what is written is a reference to a function that gives a pointer.
    fn pointer_result(&mut self, written: &'a ast::Expr) -> Checked<Option<Expr>> {
        let may_be_call = match &written.kind {
            ast::ExprKind::Apply(name, _) => {
                self.find(&name.text).map(|id| &self.symbols[id]).is_some_and(|symbol| {
                    symbol.interface.is_some() || matches!(symbol.entity, Entity::Generic(_))
                })
            }
            ast::ExprKind::Component(_, part) => {
                part.list.is_some() && self.symbols.bound_names.contains(&part.name.text)
            }
            _ => false,
        };
        if !may_be_call || self.reference(written)?.is_some() {
            return Ok(None);
        }
        let value = self.operand(written)?;
        Ok(self.symbols.attributes_of(&value).pointer.then_some(value))
    }

    fn assignment_to(&mut self, target: Expr, source: &'a ast::Expr) -> Checked<StmtKind> {
        if let Some(call) = self.defined_assignment(&target, source)? {
            return self.staged(call, &target);
        }
        let (target, value) = (self.read(target)?, self.operand(source)?);
        self.check_component_assignments(target.ty)?;
        let value = self.assigned(&target, value)?;
        if self.is_in_forall() && !self.is_fixed_in_forall(&target) {
            return self.staged(StmtKind::Assign(target.clone(), value), &target);
        }
        Ok(StmtKind::Assign(target, value))
    }

    pub fn label_target(&self, label: ast::Label) -> Checked<&'a (Target, Span)> {
        self.tree.labels.get(&label.number).ok_or_else(|| {
            let error = Diagnostic::error(
                label.span,
                format!("there is no label {} in this program unit", label.number),
            );
            let help = match self.tree.layout.form {
                SourceForm::Fixed => "put it in columns 1 to 5 of the statement that is meant",
                SourceForm::Free => "put it before the statement that is meant",
            };
            error.with_help(help).into()
        })
    }

    /// Where loops end on one `CONTINUE`, a jump to it from an outer one goes on with that loop.
    pub fn jump(&self, label: ast::Label) -> Checked<Jump> {
        if let (Target::Format(_) | Target::Other, defined) = self.label_target(label)? {
            let error =
                Diagnostic::error(label.span, format!("the label {} cannot be jumped to", label.number));
            let error = error.with_label(*defined, "this statement is not one that is run");
            return Err(error.with_help("put the label on a `CONTINUE`").into());
        }
        Ok(match self.open.iter().rfind(|(_, block)| block.terminal() == Some(label.number)) {
            Some(&(id, block)) if block.shares_continue => Jump::Cycle(id),
            _ => Jump::Label(label.number),
        })
    }

    pub fn label_variable(&mut self, name: &ast::Name) -> Checked<SymbolId> {
        let id = self.variable(name)?;
        self.note_use(id, name.span);
        match self.var(id) {
            held if !held.dims.is_empty() => not_scalar(name.span),
            held if held.ty.is_int() => Ok(id),
            held => mismatch(name.span, held.ty, INTEGER.name),
        }
    }

    /// The labels that are assigned to a variable, each once, with the values that stand for them.
    pub fn assigned_labels(&self, variable: SymbolId) -> Vec<(i64, ast::Label, &'a Target)> {
        let (tree, ty) = (self.tree, self.var(variable).ty);
        let mut labels = tree.assigned.get(&self.symbols[variable].name).cloned().unwrap_or_default();
        labels.sort_by_key(|label| label.number);
        labels.dedup_by_key(|label| label.number);
        let describe = |label: ast::Label| {
            Some((fold::int(ty, label.number.into()).as_int()?, label, &tree.labels.get(&label.number)?.0))
        };
        labels.into_iter().filter_map(describe).collect()
    }
}
