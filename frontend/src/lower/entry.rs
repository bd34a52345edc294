//! A unit's ways in: its dummy arguments, its result and its `ENTRY` statements.
//!
//! With `ENTRY`, the code goes into one unit that is not exported. It takes the number of the entry,
//! the result variables and the dummies of all entries, and each entry is a unit that calls it.

use super::symbol::Role;
use super::*;

/// A procedure that does nothing, passed for a dummy procedure that an entry does not have.
const ABSENT: &str = "_absent";

pub fn empty_unit(tree: &nest::Unit, options: &Options) -> Unit {
    let header = tree.header.as_ref();
    let (kind, unnamed) = match header.map(|header| header.kind) {
        None | Some(ast::UnitKind::Program) => (UnitKind::Main, "main"),
        Some(ast::UnitKind::BlockData) => (UnitKind::BlockData, "block_data"),
        Some(_) => (UnitKind::Procedure, "procedure"),
    };
    let name = header.and_then(|header| header.name.as_ref()).map_or(unnamed, |name| &name.text);
    Unit {
        kind,
        exported: kind != UnitKind::BlockData && !name.starts_with('_'),
        recursive: kind == UnitKind::Procedure
            && (options.recursive || header.is_some_and(|header| header.recursive)),
        comments: tree.comments.clone(),
        ..procedure(name, tree.span)
    }
}

fn procedure(name: &str, span: Span) -> Unit {
    Unit {
        name: name.to_owned(),
        kind: UnitKind::Procedure,
        exported: false,
        recursive: false,
        params: Vec::new(),
        result: None,
        vars: PrimaryMap::default(),
        labels: PrimaryMap::default(),
        body: Vec::new(),
        span,
        comments: Vec::new(),
        flags: Flags::default(),
    }
}

fn result_name(header: &ast::Header) -> Option<&ast::Name> {
    header.result.as_ref().or(header.name.as_ref())
}

impl<'a> Lowerer<'a> {
    fn headers(&self) -> impl Iterator<Item = &'a ast::Header> + use<'a> {
        let count = if self.unit.kind == UnitKind::Procedure { usize::MAX } else { 0 };
        self.tree.header.iter().chain(&self.tree.entries).take(count)
    }

    fn is_function(&self) -> bool {
        self.tree.header.as_ref().is_some_and(|header| header.kind == ast::UnitKind::Function)
    }

    fn has_entries(&self) -> bool {
        self.headers().nth(1).is_some()
    }

    pub(super) fn declare_headers(&mut self) {
        for header in self.headers() {
            if let Some(name) =
                header.name.as_ref().filter(|_| !self.is_function() || header.result.is_some())
            {
                let id = self.symbol(name);
                self.symbols[id].external = true;
            }
            if let Some(name) = result_name(header).filter(|_| self.is_function()) {
                let id = self.symbol(name);
                self.symbols[id].result = true;
            }
            let mut seen = std::collections::HashSet::new();
            for param in header.params.iter().flatten() {
                let id = self.symbol(param);
                if !seen.insert(id) || self.symbols[id].result {
                    let twice = Diagnostic::error(
                        param.span,
                        format!("`{}` stands twice in this statement", param.text),
                    );
                    self.diagnostics.push(twice.with_help("give each dummy argument a name of its own"));
                }
                self.symbols[id].dummy = !self.symbols[id].result;
            }
        }
    }

    pub(super) fn create_parameters(&mut self) {
        if self.has_entries() {
            let selector = Var { storage: Storage::Value, ..Var::temporary("entry", Type::INT) };
            self.unit.params.push(self.unit.vars.push(selector));
        }
        if self.is_function() {
            self.headers().for_each(|header| self.create_result(header));
        } else if self.headers().any(|header| header.params.iter().any(Option::is_none)) {
            self.alternate = Some(self.unit.new_temporary("exit", Type::INT));
            self.unit.result = self.alternate;
        }
        for id in self.symbols.keys().filter(|&id| self.symbols[id].dummy).collect::<Vec<_>>() {
            let var = match self.symbols[id].role {
                Role::Variable(var) => var,
                _ => self.create_variable(id),
            };
            self.unit.params.push(var);
        }
    }

    /// Entries of one type share their result variable.
    fn create_result(&mut self, header: &'a ast::Header) {
        let Some(name) = result_name(header) else { return };
        let id = self.symbol(name);
        if let Some(spec) = &header.ty {
            self.symbols[id].declared =
                self.attempt(|this| this.type_spec(spec, None)).or(self.symbols[id].declared);
        }
        let declared = self.type_of(id);
        if let Some(function) = header.name.as_ref().filter(|_| header.result.is_some()) {
            let function = self.symbol(function);
            self.symbols[function].declared = Some(declared);
        }
        if let Some(&shared) =
            self.unit.params.iter().skip(1).find(|&&var| self.unit.vars[var].ty == declared.ty)
        {
            return self.symbols[id].role = Role::Variable(shared);
        }
        let var = self.create_variable(id);
        if self.has_entries() || declared.ty == Type::Char {
            self.unit.vars[var].storage = Storage::Dummy;
        }
        if self.has_entries() { self.unit.params.push(var) } else { self.unit.result = Some(var) }
    }

    /// Comes before all else, but is made last: a string is known to be a variable only by its use.
    pub(super) fn allocations(&self) -> Block {
        let automatic =
            self.unit.vars.iter().filter(|(_, var)| var.storage == Storage::Automatic && !var.temporary);
        automatic.map(|(id, var)| Stmt::new(var.span, StmtKind::Allocate(id))).collect()
    }

    /// What runs before the first statement of any entry.
    pub(super) fn prologue(&mut self) {
        self.span = self
            .tree
            .header
            .as_ref()
            .and_then(|header| header.name.as_ref())
            .map_or(self.span, |name| name.span);
        if let Some(alternate) = self.alternate {
            self.set(alternate, Expr::int(Type::INT, 0));
        }
        if self.has_entries() {
            self.entries = self.tree.entries.iter().map(|_| self.unit.new_label()).collect();
            let cases = (1..).zip(self.entries.iter().copied()).collect();
            self.emit(StmtKind::Switch(self.unit.load(self.unit.params[0]), cases));
        }
    }

    /// Hands the unit over, with one for each entry.
    pub(super) fn export(mut self) {
        let mut named_at =
            self.tree.header.as_ref().and_then(|header| header.name.as_ref()).map(|name| name.span);
        if self.has_entries() {
            self.unit.name = format!("_{}_entries", self.unit.name);
            self.unit.exported = false;
            named_at = None;
            for (number, header) in self.headers().enumerate() {
                let Some(name) = &header.name else { continue };
                let unit = self.entry_unit(number, name, header);
                self.linker.add(unit, Some(name.span));
            }
        }
        self.linker.add(self.unit, named_at);
    }

    fn entry_unit(&mut self, number: usize, name: &ast::Name, header: &'a ast::Header) -> Unit {
        let mut unit =
            Unit { exported: true, recursive: self.unit.recursive, ..procedure(&name.text, name.span) };
        let mut own = HashMap::new();
        for (name, is_result) in (header.params.iter().flatten().map(|name| (name, false)))
            .chain(result_name(header).filter(|_| self.is_function()).map(|name| (name, true)))
        {
            let id = self.symbol(name);
            let Role::Variable(shared) = self.symbols[id].role else { continue };
            let mut var = stand_in(&self.unit.vars[shared]);
            if is_result && var.ty != Type::Char {
                var.storage = Storage::Local;
            }
            let var = unit.vars.push(var);
            own.insert(shared, var);
            if is_result { unit.result = Some(var) } else { unit.params.push(var) }
        }
        let mut args = vec![int_arg(number as i64)];
        for &param in &self.unit.params[1..] {
            let Var { ty, storage, .. } = &self.unit.vars[param];
            args.push(match (own.get(&param), storage, ty) {
                (Some(&var), Storage::Procedure, _) => {
                    Arg::Procedure(Callee::Dummy(var), (*ty == Type::Char).then(|| call::passed_length(var)))
                }
                (Some(&var), _, Type::Char) => Arg::Text(Text::Place(Place::of(var))),
                (Some(&var), ..) => Arg::Ref(Place::of(var)),
                (None, Storage::Procedure, _) => {
                    if self.linker.first_need(ABSENT) {
                        self.linker.add(procedure(ABSENT, Span::default()), None);
                    }
                    Arg::Procedure(
                        Callee::External(ABSENT.to_owned()),
                        (*ty == Type::Char).then(|| Expr::long(0)),
                    )
                }
                (None, _, Type::Char) => literal(""),
                (None, ..) => Arg::Temp(fold::convert(Expr::long(0), *ty)),
            });
        }
        let result = self.alternate.map(|_| unit.new_temporary("exit", Type::INT));
        unit.result = unit.result.or(result.filter(|_| header.params.iter().any(Option::is_none)));
        let call = Call { callee: Callee::External(self.unit.name.clone()), args, result };
        unit.body.push(Stmt::new(name.span, StmtKind::Call(call)));
        unit
    }
}

/// An entry's own dummy. Its bounds might name dummies that the entry lacks, so only constant ones stay.
fn stand_in(shared: &Var) -> Var {
    let mut var = Var { distribution: None, ..shared.clone() };
    var.len = var.len.filter(|len| len.as_int().is_some());
    if var.dims.iter().any(|dim| dim.extent().is_none()) {
        var.dims = vec![Dim { lower: Expr::int(Type::INT, 1), upper: None }];
    }
    var
}
