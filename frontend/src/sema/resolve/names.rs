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
        let letter = self.symbols[id].name.as_bytes()[0];
        let implicit = self.implicit.get(usize::from(letter.wrapping_sub(b'a'))).copied().flatten();
        let pending = self.pending_mut(id);
        let known = pending.declared.or(implicit);
        pending.is_untyped = known.is_none();
        known.unwrap_or_else(|| self.usual_type(letter))
    }

    /// An implicit type does not count, as the name may be a subroutine's.
    pub fn is_declared_character(&self, id: SymbolId) -> bool {
        self.pending(id).declared.is_some_and(|declared| declared.ty == Type::Char)
    }

    pub fn usual_type(&self, letter: u8) -> Declared<'a> {
        let base = if (b'i'..=b'n').contains(&letter) { ast::BaseType::Integer } else { ast::BaseType::Real };
        Declared { ty: base.usual(self.options), length: None }
    }

    pub fn report_untyped(&mut self) {
        let typed =
            self.symbols.members(self.unit_scope).filter(|&(id, _)| self.pending(id).declared.is_some());
        let typed: Vec<_> = typed.map(|(_, symbol)| symbol.name.as_str()).take(MOST_CANDIDATES).collect();
        let untyped = self.pending.iter().filter(|(_, pending)| pending.is_untyped).map(|(&id, _)| id);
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
        } else if symbol.is_broken || symbol.variable().is_none() {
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
            self.variables.push(id);
        }
        let attributes = self.symbols[id].attributes;
        self.pending_mut(id).progress = Progress::Due;
        self.symbols[id].entity = if attributes.dummy && attributes.external {
            Entity::DummyProcedure { has_length: self.is_declared_character(id) }
        } else {
            Entity::Variable(Variable {
                ty: self.type_of(id).ty,
                length: None,
                dims: Vec::new(),
                storage: if attributes.dummy { Storage::Dummy } else { Storage::Local },
                initial: Vec::new(),
                distribution: None,
            })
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
