//! From a name to its symbol and its type. A name that is only typed is decided by its first use.

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::failure::{Checked, REPORTED, fail};
use super::resolver::{Declared, Progress, Resolver};
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::symbol::{Entity, Storage, Variable};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast;
use crate::syntax::directive::nearest;

/// How many names are looked through for the one that a slip was meant to be, and for how many slips of a unit.
pub const MOST_CANDIDATES: usize = 1000;
const MOST_SLIPS: usize = 100;

impl<'a> Resolver<'a> {
    /// The symbol of a name that is used here.
    pub fn symbol(&mut self, name: &ast::Name) -> SymbolId {
        self.mention(name, Role::Use)
    }

    /// A name that no scope has yet belongs to the unit.
    pub fn mention(&mut self, name: &ast::Name, role: Role) -> SymbolId {
        let id = self
            .find(&name.text)
            .unwrap_or_else(|| self.symbols.declare(self.unit_scope, &name.text, name.span));
        self.record(Referent::Symbol(id), role, name.span);
        if self.symbols[id].scope != self.unit_scope {
            self.own().outer.insert(id);
        }
        self.check_unambiguous(id, name);
        if role == Role::Use {
            let ty = self.homonym(id).filter(|&ty| matches!(self.symbols[ty].entity, Entity::Type(_)));
            self.check_shared(ty.unwrap_or(id), name.span);
        }
        id
    }

    /// The symbol of a name that is declared here. It hides any that a host has.
    pub fn local(&mut self, name: &ast::Name, role: Role) -> SymbolId {
        let mut id = self.symbols.declare(self.at.scope, &name.text, name.span);
        let symbol = &self.symbols[id];
        let is_contained = symbol.linked_as.is_some() && matches!(symbol.entity, Entity::Procedure);
        if symbol.scope != self.at.scope || is_contained {
            let error = Diagnostic::error(name.span, format!("`{}` already has a meaning here", name.text));
            let help = if is_contained {
                "use another name"
            } else {
                "use another name, or leave it out with `ONLY`"
            };
            self.diagnostics.push(error.with_label(symbol.span, "declared here").with_help(help));
            id = self.symbols.replace(self.at.scope, &name.text, name.span);
        }
        self.record(Referent::Symbol(id), role, name.span);
        id
    }

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.symbols.find(self.at.scope, name)
    }

    /// The symbol for a procedure in the global scope, or among the intrinsics.
    pub fn procedure_in(&mut self, scope: ScopeId, name: &str, span: Span) -> SymbolId {
        let id = self.symbols.declare(scope, name, span);
        self.symbols[id].entity = Entity::Procedure;
        id
    }

    /// Notes that one of the unit's names refers to the procedure of that name in a scope.
    pub fn link(&mut self, id: SymbolId, scope: ScopeId) -> SymbolId {
        let (name, span) = (self.symbols[id].name.clone(), self.symbols[id].span);
        let procedure = self.procedure_in(scope, &name, span);
        *self.symbols[id].procedure.insert(procedure)
    }

    /// Its declared or implicit type. If it has neither, that is reported at the unit's end.
    pub fn type_of(&mut self, id: SymbolId) -> Declared<'a> {
        let symbol = &self.symbols[id];
        let is_settled = !self.pending.contains_key(&id) && !symbol.attributes.callable;
        let settled = symbol.variable().filter(|_| is_settled).map(|variable| variable.ty);
        if let Some(ty) = settled.or(symbol.result_type) {
            return Declared::plain(ty);
        }
        let letter = symbol.name.as_bytes()[0];
        let rules = &self.owner(id).unwrap_or(&self.units[&self.unit_scope]).implicit;
        let implicit = rules.get(usize::from(letter.wrapping_sub(b'a'))).copied().flatten();
        let pending = self.pending_mut(id);
        let known = pending.declared.or(implicit);
        pending.is_untyped = known.is_none();
        known.unwrap_or_else(|| self.usual_type(letter))
    }

    /// An implicit type does not count, as the name may be a subroutine's.
    pub fn is_declared_character(&self, id: SymbolId) -> bool {
        let result = self.symbols[id].interface.as_ref().and_then(|interface| interface.result);
        let id = result.unwrap_or(id);
        let settled = self.symbols[id].variable().filter(|_| result.is_some()).map(|variable| variable.ty);
        settled.or(self.pending(id).declared.map(|declared| declared.ty)) == Some(Type::Char)
    }

    pub fn usual_type(&self, letter: u8) -> Declared<'a> {
        let base = if (b'i'..=b'n').contains(&letter) { ast::BaseType::Integer } else { ast::BaseType::Real };
        Declared::plain(base.usual(self.options))
    }

    pub fn report_untyped(&mut self) {
        let scopes = self.symbols.visible(self.unit_scope);
        let typed = scopes
            .flat_map(|scope| self.symbols.members(scope))
            .filter(|&(id, _)| self.pending(id).declared.is_some());
        let typed: Vec<_> = typed.map(|(_, symbol)| symbol.name.as_str()).take(MOST_CANDIDATES).collect();
        let untyped = self.pending.iter().filter(|(_, pending)| pending.is_untyped).map(|(&id, _)| id);
        let untyped = untyped.filter(|&id| self.symbols.unit_of(self.symbols[id].scope) == self.unit_scope);
        let mut untyped: Vec<_> = untyped.collect();
        untyped.sort();
        let untyped = untyped.into_iter().map(|id| &self.symbols[id]).filter(|symbol| !symbol.is_broken);
        for (count, symbol) in untyped.enumerate() {
            let help = match nearest(&symbol.name, typed.iter().copied().take_while(|_| count < MOST_SLIPS)) {
                Some(meant) if meant.len() > 2 => format!("did you mean `{meant}`?"),
                _ => "declare it, since `IMPLICIT NONE` holds here".to_owned(),
            };
            let error = Diagnostic::error(symbol.span, format!("`{}` has no type", symbol.name));
            self.diagnostics.push(error.with_help(help));
        }
    }

    /// The symbol of a variable, which this use may be the first to show.
    pub fn variable(&mut self, name: &ast::Name) -> Checked<SymbolId> {
        let id = self.symbol(name);
        self.use_as_variable(id, name.span).map(|()| id)
    }

    /// Afterwards the symbol is a variable, with its bounds and length.
    pub fn use_as_variable(&mut self, id: SymbolId, used_at: Span) -> Checked<()> {
        let symbol = &self.symbols[id];
        if symbol.is_undecided() && !symbol.attributes.external && !symbol.attributes.intrinsic {
            self.create_variable(id);
        } else if symbol.is_broken || symbol.variable().is_none() || symbol.attributes.callable {
            return self.misuse(id, used_at, "a variable");
        }
        match self.pending(id).progress {
            Progress::Due => self.shape(id),
            Progress::Begun => {
                let message = format!("the size of `{}` depends on itself", self.symbols[id].name);
                return fail(used_at, message, "give its bounds and length in terms of other names");
            }
            Progress::Done => {}
        }
        if self.symbols[id].is_broken { Err(REPORTED) } else { Ok(()) }
    }

    /// The variable is still to be given its bounds and length. An `EXTERNAL` dummy becomes a procedure.
    pub fn create_variable(&mut self, id: SymbolId) {
        if !matches!(self.symbols[id].entity, Entity::Variable(_) | Entity::DummyProcedure { .. }) {
            let owner = self.symbols.unit_of(self.symbols[id].scope);
            self.units.entry(owner).or_default().variables.push(id);
        }
        let attributes = self.symbols[id].attributes;
        self.pending_mut(id).progress = Progress::Due;
        self.symbols[id].entity = if attributes.dummy && attributes.external && !attributes.callable {
            Entity::DummyProcedure { has_length: self.is_declared_character(id) }
        } else {
            let ty = if attributes.callable { Type::LONG } else { self.type_of(id).ty };
            let storage = if attributes.dummy && !attributes.value { Storage::Dummy } else { Storage::Local };
            Entity::Variable(Variable { storage, ..Variable::scalar(ty) })
        };
    }

    /// Of a symbol that has been used as a variable.
    pub fn var(&self, id: SymbolId) -> &Variable {
        self.symbols[id].variable().expect("it has been used as a variable")
    }

    pub fn var_mut(&mut self, id: SymbolId) -> &mut Variable {
        let Entity::Variable(variable) = &mut self.symbols[id].entity else {
            unreachable!("it has been used as a variable")
        };
        variable
    }

    /// Fails because a name is used as what it is not.
    pub fn misuse<T>(&self, id: SymbolId, span: Span, wanted: &str) -> Checked<T> {
        let symbol = &self.symbols[id];
        let actual = match symbol.entity {
            _ if symbol.is_broken => return Err(REPORTED),
            Entity::Constant(_) => "a constant",
            Entity::Associate(_) => "a value",
            Entity::StatementFunction(_) => "a statement function",
            Entity::Namelist(_) => "a namelist group",
            Entity::CommonBlock => "a `COMMON` block",
            Entity::DummyProcedure { .. } => "a procedure",
            Entity::Generic(_) => "a generic procedure",
            Entity::AbstractInterface => "an abstract interface",
            Entity::Type(_) => "a type",
            Entity::Module => "a module",
            Entity::Ambiguous(_) => return Err(REPORTED),
            Entity::Alias(_) => "a name for part of a variable",
            _ if symbol.attributes.callable => "a pointer to a procedure",
            _ if symbol.rank > 0 => "an array",
            Entity::Procedure => "a procedure",
            Entity::Undecided if symbol.attributes.external || symbol.attributes.intrinsic => "a procedure",
            Entity::Variable(_) | Entity::Undecided => "a scalar variable",
        };
        let mut error = Diagnostic::error(span, format!("`{}` is {actual}, not {wanted}", symbol.name))
            .with_help("correct its declaration, or use another name here");
        if symbol.span != span {
            error = error.with_label(symbol.span, "declared or first used here");
        }
        Err(error.into())
    }
}
