//! What each name in a unit stands for. A name that is only typed is decided by its first use.

use super::*;

oxyc_ir::id_type! {
    /// A name in a unit.
    SymbolId
}

/// A type as it is declared. A length is evaluated later, since it may name what is declared later.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub ty: Type,
    pub len: Option<&'a ast::Expr>,
}

#[derive(Default)]
pub struct Symbol<'a> {
    pub name: &'a str,
    /// Where it gets its dimensions, or else its type, or else is first met.
    pub span: Span,
    pub role: Role<'a>,
    pub declared: Option<Declared<'a>>,
    pub dims: Option<&'a [ast::Expr]>,
    /// The last upper bound of a dummy, where its variable has `*` for an extent of 1.
    pub nominal_upper: Option<Expr>,
    pub initial: Vec<Initial>,
    pub dummy: bool,
    /// It holds the value of the function or of one of its entries.
    pub result: bool,
    pub saved: bool,
    pub external: bool,
    pub intrinsic: bool,
    pub in_common: bool,
    pub equivalenced: bool,
    /// A type was needed, and no declaration or `IMPLICIT` rule gave one.
    pub untyped: bool,
}

#[derive(Clone, Default)]
pub enum Role<'a> {
    #[default]
    Undecided,
    Variable(VarId),
    Constant(Value),
    /// Its dummies and its body.
    StatementFunction(&'a [ast::Expr], &'a ast::Expr),
    Namelist(Vec<&'a ast::Name>),
    /// An external procedure, which has been called.
    Procedure,
    /// Its declaration has an error.
    Broken,
}

impl<'a> Lowerer<'a> {
    pub(super) fn symbol(&mut self, name: &'a ast::Name) -> SymbolId {
        self.symbol_at(&name.text, name.span)
    }

    pub(super) fn symbol_at(&mut self, name: &'a str, span: Span) -> SymbolId {
        *self
            .names
            .entry(name)
            .or_insert_with(|| self.symbols.push(Symbol { name, span, ..Symbol::default() }))
    }

    /// The symbol of a variable that is not the compiler's own.
    pub(super) fn owner(&self, var: VarId) -> Option<&Symbol<'a>> {
        let var = &self.unit.vars[var];
        self.names.get(var.name.as_str()).filter(|_| !var.temporary).map(|&id| &self.symbols[id])
    }

    pub(super) fn binding(&self, name: &ast::Name) -> Option<&Value> {
        self.bindings.iter().rev().find(|(bound, _)| *bound == name.text).map(|(_, value)| value)
    }

    /// Its declared or implicit type, if it has one.
    pub(super) fn known_type(&self, id: SymbolId) -> Option<Declared<'a>> {
        let symbol = &self.symbols[id];
        let letter = symbol.name.bytes().next()?.wrapping_sub(b'a');
        symbol.declared.or(*self.implicit.get(usize::from(letter))?)
    }

    pub(super) fn type_of(&mut self, id: SymbolId) -> Declared<'a> {
        let known = self.known_type(id);
        self.symbols[id].untyped = known.is_none();
        known.unwrap_or_else(|| self.usual_type(self.symbols[id].name.as_bytes()[0]))
    }

    /// `Char` for a name that is declared so. An implicit type does not count, as the name may be a subroutine's.
    pub(super) fn procedure_type(&self, id: SymbolId) -> Type {
        self.symbols[id]
            .declared
            .map(|declared| declared.ty)
            .filter(|&ty| ty == Type::Char)
            .unwrap_or(Type::INT)
    }

    pub(super) fn usual_type(&self, letter: u8) -> Declared<'a> {
        let ty =
            if (b'i'..=b'n').contains(&letter) { self.default_int() } else { Type::Real(self.real_kind()) };
        Declared { ty, len: None }
    }

    pub(super) fn report_untyped(&mut self) {
        for symbol in
            self.symbols.values().filter(|symbol| symbol.untyped && !matches!(symbol.role, Role::Broken))
        {
            let typed =
                self.symbols.values().filter(|other| other.declared.is_some()).map(|other| other.name);
            let help = match crate::syntax::directive::nearest(symbol.name, typed.take(1000)) {
                Some(meant) if meant.len() > 2 => format!("did you mean `{meant}`?"),
                _ => "declare it, since `IMPLICIT NONE` holds here".to_owned(),
            };
            self.diagnostics.push(
                Diagnostic::error(symbol.span, format!("`{}` has no type", symbol.name)).with_help(help),
            );
        }
    }

    /// The variable that a name stands for, which this use may be the first to show.
    pub(super) fn variable(&mut self, name: &'a ast::Name) -> Lowered<VarId> {
        let id = self.symbol(name);
        self.variable_of(id, name.span)
    }

    pub(super) fn variable_of(&mut self, id: SymbolId, used_at: Span) -> Lowered<VarId> {
        let symbol = &self.symbols[id];
        match symbol.role {
            Role::Variable(var) if self.unit.vars[var].storage != Storage::Procedure => Ok(var),
            Role::Undecided if !symbol.external && !symbol.intrinsic => {
                let var = self.create_variable(id);
                self.shape(id, var);
                if matches!(self.symbols[id].role, Role::Broken) { Err(Failure(None)) } else { Ok(var) }
            }
            _ => self.misuse(id, used_at, "a variable"),
        }
    }

    /// The variable is still to be given its dimensions and length.
    pub(super) fn create_variable(&mut self, id: SymbolId) -> VarId {
        let Symbol { name, span, dummy, external, .. } = self.symbols[id];
        let (ty, storage) = match (dummy, external) {
            (true, true) => (self.procedure_type(id), Storage::Procedure),
            (true, false) => (self.type_of(id).ty, Storage::Dummy),
            (false, _) => (self.type_of(id).ty, Storage::Local),
        };
        let len = (ty == Type::Char && storage != Storage::Procedure).then(|| Expr::long(1));
        let var =
            self.unit.vars.push(Var { storage, len, temporary: false, span, ..Var::temporary(name, ty) });
        if !matches!(self.symbols[id].role, Role::Broken) {
            self.symbols[id].role = Role::Variable(var);
        }
        var
    }

    /// Fails because a name is used as what it is not.
    pub(super) fn misuse<T>(&self, id: SymbolId, span: Span, wanted: &str) -> Lowered<T> {
        let symbol = &self.symbols[id];
        let actual = match symbol.role {
            Role::Broken => return Err(Failure(None)),
            Role::Constant(_) => "a constant",
            Role::StatementFunction(..) => "a statement function",
            Role::Namelist(_) => "a namelist group",
            Role::Variable(var) if self.unit.vars[var].storage == Storage::Procedure => "a procedure",
            _ if symbol.dims.is_some() => "an array",
            Role::Procedure => "a procedure",
            Role::Undecided if symbol.external || symbol.intrinsic => "a procedure",
            Role::Variable(_) | Role::Undecided => "a scalar variable",
        };
        let mut error = Diagnostic::error(span, format!("`{}` is {actual}, not {wanted}", symbol.name))
            .with_help("correct its declaration, or use another name here");
        if symbol.span != span {
            error = error.with_label(symbol.span, "declared or first used here");
        }
        Err(error.into())
    }
}
