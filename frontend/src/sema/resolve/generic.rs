//! Generic names, defined operators and defined assignment.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::arguments::{Given, Passed};
use super::failure::{Checked, fail};
use super::resolver::Resolver;
use crate::builder::Operation;
use crate::sema::expr::{Actual, Call, Designator, Expr};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::StmtKind;
use crate::sema::symbol::{Entity, Generic};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast::{self, Declaration, ExprKind as Written};

/// How many of a generic's specifics a message points at.
const MOST_SHOWN: usize = 4;

impl<'a> Resolver<'a> {
    /// The present scope's generic of this name. It extends any that is visible.
    pub fn generic(&mut self, name: &ast::Name) -> SymbolId {
        let scope = self.at.scope;
        let found = self.find(&name.text);
        let generic = match found.map(|id| (&self.symbols[id].entity, self.symbols[id].scope == scope)) {
            Some((Entity::Generic(_), true)) => None,
            Some((Entity::Generic(outer), false)) => Some(outer.clone()),
            _ => Some(Generic { specifics: Vec::new(), homonym: self.symbols.own(scope, &name.text) }),
        };
        if let Some(generic) = generic {
            let id = self.symbols.replace(scope, &name.text, name.span);
            self.symbols[id].entity = Entity::Generic(generic);
        }
        self.mention(name, Role::Defined)
    }

    fn generic_mut(&mut self, id: SymbolId) -> Option<&mut Generic> {
        if let Entity::Generic(generic) = &mut self.symbols[id].entity { Some(generic) } else { None }
    }

    /// Of a generic.
    pub fn homonym(&self, id: SymbolId) -> Option<SymbolId> {
        if let Entity::Generic(generic) = &self.symbols[id].entity { generic.homonym } else { None }
    }

    /// Declares a name that a generic of the present scope may have too.
    pub fn beside_generic(&mut self, name: &ast::Name, role: Role) -> SymbolId {
        let scope = self.at.scope;
        let earlier = self.symbols.own(scope, &name.text);
        if !earlier.is_some_and(|id| matches!(self.symbols[id].entity, Entity::Generic(_))) {
            return self.local(name, role);
        }
        let (generic, id) = (self.generic(name), self.symbols.unnamed(scope, &name.text, name.span));
        self.generic_mut(generic).into_iter().for_each(|generic| generic.homonym = Some(id));
        self.record(Referent::Symbol(id), role, name.span);
        id
    }

    /// A scope's own come before those of its host.
    pub fn add_specific(&mut self, generic: SymbolId, specific: SymbolId) {
        let Some(Generic { specifics, .. }) = self.generic_mut(generic) else { return };
        if !specifics.contains(&specific) {
            specifics.insert(0, specific);
        }
    }

    pub fn generic_statement(&mut self, statement: &'a ast::Generic) {
        self.generic(&statement.name);
        statement.attributes.iter().for_each(|access| self.access(access, Some(&statement.name)));
    }

    /// Adds the procedures that generics list by name, which may have been declared after them.
    pub fn complete_generics(&mut self, specification: &'a ast::Specification) {
        for (declaration, _) in &specification.declarations {
            let (generic, names) = match declaration {
                Declaration::Generic(statement) => (&statement.name, &statement.specifics),
                Declaration::Interface(ast::Interface { name: Some(name), procedures, .. }) => {
                    (name, procedures)
                }
                _ => continue,
            };
            let Some(generic) = self.find(&generic.text) else { continue };
            for name in names {
                let id = self.symbol(name);
                let id = self.homonym(id).unwrap_or(id);
                if self.symbols[id].interface.is_some() {
                    self.add_specific(generic, id);
                } else if !self.symbols[id].is_broken {
                    let message = format!("`{}` is no procedure with an explicit interface", name.text);
                    self.report(name.span, message, "define it after `CONTAINS`, or correct the name");
                    self.symbols[id].is_broken = true;
                }
            }
        }
    }

    /// The specific that takes these arguments. One that is not elemental goes first.
    pub fn specific(&self, generic: &Generic, given: &[Given<'a>], is_function: bool) -> Option<SymbolId> {
        let fitting =
            generic.specifics.iter().filter_map(|&id| Some((self.fit(id, given, is_function)?, id)));
        fitting.min_by_key(|&(is_elemental, _)| is_elemental).map(|(_, id)| id)
    }

    /// Of a procedure that takes these arguments, whether it is elemental.
    pub fn fit(&self, id: SymbolId, given: &[Given<'a>], is_function: bool) -> Option<bool> {
        let interface = self.symbols[id].interface.as_ref()?;
        let fits = interface.result.is_some() == is_function && self.accepts(id, interface, given);
        fits.then_some(interface.is_elemental)
    }

    pub fn no_specific<T>(
        &self,
        name: &str,
        generic: &Generic,
        given: &[Given<'a>],
        span: Span,
    ) -> Checked<T> {
        let kinds: Vec<_> = given.iter().map(|each| self.describe_given(each)).collect();
        let message = format!("no specific of `{name}` takes ({})", kinds.join(", "));
        let mut error = Diagnostic::error(span, message);
        for &specific in generic.specifics.iter().rev().take(MOST_SHOWN) {
            let symbol = &self.symbols[specific];
            let dummies = symbol.interface.iter().flat_map(|interface| interface.dummies.iter().flatten());
            let kinds: Vec<_> = dummies.map(|&dummy| self.describe_dummy(dummy)).collect();
            error = error.with_label(symbol.span, format!("this takes ({})", kinds.join(", ")));
        }
        Err(error
            .with_help("types, kinds and ranks must all match; convert an argument, or add a specific")
            .into())
    }

    /// The call that an operator or an assignment stands for, if one of the generic's specifics fits.
    fn overloaded(
        &mut self,
        name: &str,
        given: Vec<Given<'a>>,
        span: Span,
    ) -> Checked<Result<Call, Vec<Given<'a>>>> {
        let is_function = name != "assignment(=)";
        if let Some(Entity::Generic(generic)) = self.find(name).map(|id| &self.symbols[id].entity)
            && let Some(specific) = self.specific(generic, &given, is_function)
        {
            return Ok(Ok(self.checked_call(specific, given, span)?.0));
        }
        Ok(self.bound_operation(name, &given, span)?.ok_or(given))
    }

    fn may_be_overloaded(&self, name: &str) -> bool {
        self.find(name).is_some() || self.symbols.bound_names.contains(name)
    }

    /// The value of an operation that a procedure defines.
    pub fn defined_operation(&mut self, written: &'a ast::Expr) -> Checked<Option<Expr>> {
        let name = match &written.kind {
            Written::Unary(prefix, _) => prefix.generic_name(),
            Written::Binary(operator, ..) => operator.generic_name(),
            Written::Defined(name, _) => &name.text,
            _ => return Ok(None),
        };
        if !self.may_be_overloaded(name) {
            return Ok(None);
        }
        let given = written.kind.children().map(|operand| self.given(operand)).collect::<Checked<_>>()?;
        match self.overloaded(name, given, written.span)? {
            Ok(call) => self.function_value(call, written.span).map(Some),
            Err(given) if matches!(written.kind, Written::Defined(..)) => {
                match self.find(name).map(|id| &self.symbols[id].entity) {
                    Some(Entity::Generic(generic)) => self.no_specific(name, generic, &given, written.span),
                    _ => self.no_specific(name, &Generic::default(), &given, written.span),
                }
            }
            Err(given) => self.hand_over(given).map(|()| None),
        }
    }

    pub fn defined_assignment(&mut self, target: &Expr, source: &'a ast::Expr) -> Checked<Option<StmtKind>> {
        if !self.may_be_overloaded("assignment(=)") {
            return Ok(None);
        }
        let variable = Passed::Actual(Actual::Reference(target.clone()));
        let left = Given { keyword: None, written: None, span: target.span, passed: variable };
        let given = vec![left, self.given(source)?];
        match self.overloaded("assignment(=)", given, self.span)? {
            Ok(mut call) => {
                // The right side is a value, which the procedure's changes to the left must not reach.
                let root = |part: &Expr| part.designator().map(Designator::root);
                if let Some(Actual::Reference(value)) = call.args.get_mut(1)
                    && root(value) == root(target)
                    && !call.callee.symbol().is_some_and(|id| self.takes_variable(id))
                {
                    *value = self.operation(Operation::Parentheses, value.ty, vec![value.clone()]);
                }
                Ok(Some(StmtKind::Call(call, Vec::new())))
            }
            Err(mut given) => self.hand_over(given.split_off(1)).map(|()| None),
        }
    }

    /// Whether a defined assignment needs the very variable on its right.
    pub fn takes_variable(&self, procedure: SymbolId) -> bool {
        let dummy =
            self.symbols[procedure].interface.as_ref().and_then(|interface| *interface.dummies.get(1)?);
        dummy.map(|dummy| self.symbols[dummy].attributes).is_some_and(|own| own.is_movable() || own.target)
    }

    /// Keeps operands for the intrinsic operation, so that a long expression is not resolved again at each level.
    fn hand_over(&mut self, given: Vec<Given<'a>>) -> Checked<()> {
        for Given { written, passed, span, .. } in given {
            match passed {
                Passed::Actual(Actual::Reference(value)) => self.ready.extend(written.zip(Some(value))),
                Passed::Actual(Actual::Procedure(..)) => {
                    return fail(span, "a procedure is no value", "give it its arguments");
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn is_ready(&self, written: &ast::Expr) -> bool {
        self.ready.iter().any(|(ready, _)| std::ptr::eq(*ready, written))
    }

    pub fn take_ready(&mut self, written: &ast::Expr) -> Option<Expr> {
        let index = self.ready.iter().rposition(|(ready, _)| std::ptr::eq(*ready, written))?;
        Some(self.ready.swap_remove(index).1)
    }
}
