//! The order of the work on a unit, and its ways in: dummy arguments, results and `ENTRY` statements.

use std::collections::HashSet;
use std::sync::Arc;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Sources;

use super::failure::{Checked, fail, is_refusal, not_built};
use super::resolver::{Purpose, Resolver};
use super::submodule::complete_separate_procedures;
use crate::options::Options;
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::scope::{Module, ScopeKind, SymbolTable};
use crate::sema::stmt::Block;
use crate::sema::symbol::{Entity, Interface};
use crate::sema::unit::{Entry, File, Referent, Role, Unit};
use crate::syntax::ast::{self, UnitKind};

/// `symbols` holds the modules that the file uses.
pub fn resolve(
    file: ast::File,
    mut symbols: SymbolTable,
    sources: &Sources,
    options: &Options,
    purpose: Purpose,
    diagnostics: &mut Vec<Diagnostic>,
) -> File {
    let ast::File { mut units, host_routines, pure_routines, has_directives } = file;
    let (mut resolved, mut has_refused) = (Vec::new(), false);
    for tree in &mut units {
        complete_separate_procedures(tree, &mut symbols);
        let earlier = diagnostics.len();
        let mut resolver = Resolver::new(tree, sources, options, purpose, &mut symbols, diagnostics);
        let (units, fatal) = (resolver.program_unit(), resolver.fatal);
        let found = diagnostics.split_off(earlier);
        // What else is said of a unit may only follow from what was refused. A file is told of the first such thing.
        let refusal =
            fatal.as_ref().or(found.iter().filter(|each| is_refusal(each)).min_by_key(|each| each.span));
        if let Some((refusal, name)) = refusal.zip(symbols[units[0].scope].name.clone())
            && purpose == Purpose::Compile
        {
            symbols.modules.insert(name, Module::Failed(refusal.clone()));
        }
        if refusal.is_none() || purpose == Purpose::Index {
            resolved.extend(units);
        }
        match refusal {
            Some(refusal) if !has_refused => diagnostics.push(refusal.clone()),
            Some(_) => {}
            None => diagnostics.extend_from_slice(&found),
        }
        has_refused |= refusal.is_some();
    }
    File { symbols, units: resolved, host_routines, pure_routines, has_directives }
}

/// A unit whose heading has been read.
pub struct Opened<'a> {
    pub tree: &'a ast::Unit,
    pub scope: ScopeId,
    entries: Vec<Entry>,
    /// How many variables its declarations show.
    declared: usize,
    body: Block,
    pub contained: Vec<Opened<'a>>,
    pub is_interface: bool,
}

impl<'a> Resolver<'a> {
    /// Each stage is done for the unit and then for those that it contains. So every interface is known before any
    /// statement is read, and a host has named its variables before its procedures look for them.
    fn program_unit(&mut self) -> Vec<Unit> {
        let kind = if self.kind() == UnitKind::Module { ScopeKind::Module } else { ScopeKind::Unit };
        self.at.scope = self.extended_scope();
        let mut opened = self.open_unit(self.tree, kind, None);
        self.specify(&mut opened);
        self.execute(&mut opened);
        self.check_dummy_procedures();
        let mut units = Vec::new();
        self.finish(opened, false, &mut units);
        units
    }

    /// `symbol` is the name that the scope around it has for it.
    pub fn open_unit(
        &mut self,
        tree: &'a ast::Unit,
        kind: ScopeKind,
        symbol: Option<SymbolId>,
    ) -> Opened<'a> {
        let scope = self.symbols.add_scope(kind, Some(self.at.scope));
        self.in_unit(tree, scope, |this| {
            this.own().is_procedure = this.is_procedure();
            let entries: Vec<Entry> =
                this.headers().map(|header| this.entry(header, symbol.is_none())).collect();
            let names = tree.header.iter().chain(&tree.entries).filter_map(|header| header.name.as_ref());
            for name in names.filter(|_| symbol.is_none()) {
                let id = this.procedure_in(SymbolTable::GLOBAL, &name.text, name.span);
                this.record(Referent::Symbol(id), Role::Defined, name.span);
                if kind == ScopeKind::Module {
                    for ancestor in tree.header.iter().flat_map(|header| &header.ancestors) {
                        this.note_module(ancestor);
                    }
                    this.symbols[id].entity = Entity::Module;
                    this.symbols[scope].name = tree.header.as_ref().and_then(ast::Header::module_name);
                }
            }
            this.attempt(|this| this.check_form(symbol.is_some()));
            if let Some((header, entry)) = tree.header.as_ref().zip(entries.first()) {
                this.describe(header, entry, symbol);
            }
            let contained = tree.contained.iter().filter_map(|inner| this.open_contained(inner)).collect();
            Opened { tree, scope, entries, declared: 0, body: Vec::new(), contained, is_interface: false }
        })
    }

    /// Gives a procedure's symbol its interface. An external procedure has one for the calls of itself.
    fn describe(&mut self, header: &ast::Header, entry: &Entry, symbol: Option<SymbolId>) {
        let ast::Prefixes { pure, impure, elemental, recursive, .. } = header.prefixes;
        let is_pure = pure || (elemental && !impure);
        self.own().is_pure = is_pure;
        let needs_own = recursive || header.bind.is_some();
        let own = || {
            let name = header.name.as_ref().filter(|_| needs_own)?;
            let named = self.symbols.own(self.unit_scope, &name.text).filter(|&id| Some(id) != entry.result);
            let id = named.unwrap_or_else(|| self.symbols.unnamed(self.unit_scope, &name.text, name.span));
            self.symbols[id].entity = Entity::Procedure;
            Some(id)
        };
        let Some(symbol) = symbol.or_else(own) else { return };
        let mut dummies = entry.dummies.iter().copied();
        self.symbols[symbol].interface = Some(Arc::new(Interface {
            dummies: header.params.iter().map(|name| name.as_ref().and_then(|_| dummies.next())).collect(),
            result: entry.result,
            is_pure,
            is_elemental: elemental,
            is_interoperable: header.bind.is_some(),
        }));
        self.own().symbol = Some(symbol);
    }

    /// Reads its declarations.
    pub fn specify(&mut self, opened: &mut Opened<'a>) {
        let tree = opened.tree;
        let is_contained = self.symbols[opened.scope].kind == ScopeKind::Contained;
        // An interface body has the usual rules, also where it sees its host's names.
        let inherited = (is_contained && !opened.is_interface).then(|| self.own().implicit);
        self.in_unit(tree, opened.scope, |this| {
            let usual = |letter: usize| Some(this.usual_type(b'a' + letter as u8));
            let usual = if this.options.implicit_none { [None; 26] } else { std::array::from_fn(usual) };
            this.own().implicit = inherited.unwrap_or(usual);
            this.uses(&tree.specification);
            this.declarations(&tree.specification);
            this.create_parameters(&opened.entries);
            this.attempt(|this| this.bind_procedure());
            if this.kind() == UnitKind::Module {
                this.settle_module();
            }
            this.shape_variables();
            this.data_directives(&this.tree.specification);
            this.foreign_names();
            opened.declared = this.own().variables.len();
            let contained: Vec<_> =
                opened.contained.iter().map(|inner| (inner.tree, this.units[&inner.scope].symbol)).collect();
            for place in this.specification_order(&contained) {
                this.specify(&mut opened.contained[place]);
            }
        });
    }

    /// Reads its statements.
    fn execute(&mut self, opened: &mut Opened<'a>) {
        let tree = opened.tree;
        self.in_unit(tree, opened.scope, |this| {
            this.check_procedures(&tree.specification);
            this.executing = false;
            opened.body = this.block(&tree.body);
            if matches!(this.kind(), UnitKind::BlockData | UnitKind::Module)
                && let Some(first) = std::mem::take(&mut opened.body).first()
            {
                let message = format!("`{}` can have no executable statement", this.kind().word());
                this.report(first.span, message, "give values with `DATA`");
            }
            this.data_statements(&tree.specification);
            opened.contained.iter_mut().for_each(|inner| this.execute(inner));
            if this.kind() != UnitKind::Module {
                this.share_with(opened.contained.iter().map(|inner| inner.scope).collect());
            }
        });
    }

    fn finish(&mut self, opened: Opened<'a>, is_internal: bool, units: &mut Vec<Unit>) {
        let Opened { tree, scope, entries, declared, body, contained, .. } = opened;
        self.in_unit(tree, scope, |this| {
            this.lay_out_storage();
            this.note_threads_own();
            this.report_untyped();
            let is_module = this.kind() == UnitKind::Module;
            if is_module {
                this.export();
            }
            units.push(Unit {
                kind: this.kind(),
                name: tree.header.as_ref().and_then(|header| header.name.clone()),
                scope,
                symbol: this.own().symbol,
                is_internal,
                is_recursive: this.is_recursive(),
                occurrences: this.take_occurrences(),
                entries,
                variables: std::mem::take(&mut this.own().variables),
                declared,
                areas: std::mem::take(&mut this.own().areas),
                body: if this.purpose == Purpose::Compile { body } else { Vec::new() },
                span: tree.span,
                comments: tree.comments.clone(),
                layout: tree.layout.clone(),
            });
            contained.into_iter().for_each(|inner| this.finish(inner, !is_module, units));
        });
    }

    fn check_form(&self, is_contained: bool) -> Checked<()> {
        let name_of = |header: &ast::Header| header.name.as_ref().map_or(self.span, |name| name.span);
        if let Some(header) =
            self.tree.header.as_ref().filter(|header| header.kind == UnitKind::ModuleProcedure)
        {
            let help = "declare it in an interface block of the module, with the prefix `MODULE`";
            return fail(name_of(header), "no interface says what this procedure is", help);
        }
        let is_bound = self.tree.header.iter().chain(&self.tree.entries).any(|header| header.bind.is_some());
        match self.tree.entries.first() {
            Some(entry) if is_contained => not_built(name_of(entry), "`ENTRY` in a contained procedure is"),
            Some(entry) if is_bound => not_built(name_of(entry), "`ENTRY` with `BIND(C)` is"),
            _ => Ok(()),
        }
    }

    /// A submodule counts as a module. A separate procedure has taken its kind from its interface, if it has one.
    pub fn kind(&self) -> UnitKind {
        match self.tree.header.as_ref().map_or(UnitKind::Program, |header| header.kind) {
            UnitKind::Submodule => UnitKind::Module,
            UnitKind::ModuleProcedure => UnitKind::Subroutine,
            kind => kind,
        }
    }

    pub fn is_procedure(&self) -> bool {
        matches!(self.kind(), UnitKind::Subroutine | UnitKind::Function)
    }

    pub fn is_recursive(&self) -> bool {
        self.is_procedure()
            && (self.options.recursive || self.tree.header.iter().any(|header| header.prefixes.recursive))
    }

    fn headers(&self) -> impl Iterator<Item = &'a ast::Header> + use<'a> {
        let count = if self.is_procedure() { usize::MAX } else { 0 };
        self.tree.header.iter().chain(&self.tree.entries).take(count)
    }

    /// The scope around a procedure that is not external has its name.
    fn entry(&mut self, header: &ast::Header, is_external: bool) -> Entry {
        let is_function = self.kind() == UnitKind::Function;
        let is_own = is_external || (is_function && header.result.is_none());
        let own = header.name.as_ref().filter(|_| is_own).map(|name| self.local(name, Role::Use));
        if let Some(own) = own.filter(|_| is_external) {
            self.link(own, SymbolTable::GLOBAL);
            self.symbols[own].attributes.external |= !is_function || header.result.is_some();
        }
        let named = header.result.as_ref().filter(|_| is_function).map(|name| self.local(name, Role::Listed));
        let result = named.or(own).filter(|_| is_function);
        result.into_iter().for_each(|id| self.symbols[id].attributes.result = true);
        let (mut dummies, mut seen) = (Vec::new(), HashSet::new());
        for name in header.params.iter().flatten() {
            let id = self.local(name, Role::Listed);
            let is_result = self.symbols[id].attributes.result;
            if !seen.insert(id) || is_result {
                let message = format!("`{}` stands twice in this statement", name.text);
                self.report(name.span, message, "give each dummy argument a name of its own");
            }
            self.symbols[id].attributes.dummy = !is_result;
            dummies.push(id);
        }
        let has_alternate_returns = !is_function && header.params.iter().any(Option::is_none);
        Entry { name: header.name.clone(), dummies, result, has_alternate_returns }
    }

    fn create_parameters(&mut self, entries: &[Entry]) {
        for (header, entry) in self.headers().zip(entries) {
            entry.result.into_iter().for_each(|result| self.create_result(header, result));
        }
        for id in self.symbols[self.unit_scope].members.clone() {
            let symbol = &self.symbols[id];
            if symbol.attributes.dummy
                && !matches!(symbol.entity, Entity::Variable(_) | Entity::DummyProcedure { .. })
            {
                self.create_variable(id);
            }
        }
    }

    fn create_result(&mut self, header: &'a ast::Header, result: SymbolId) {
        if let Some(declared) =
            header.ty.as_ref().and_then(|spec| self.attempt(|this| this.type_spec(spec, None)))
        {
            self.pending_mut(result).declared = Some(declared);
        }
        if self.symbols[result].attributes.callable {
            return;
        }
        let declared = self.type_of(result);
        let function = header.name.as_ref().filter(|_| header.result.is_some());
        if let Some(function) = function.and_then(|name| self.symbols.own(self.unit_scope, &name.text)) {
            self.pending_mut(function).declared = Some(declared);
        }
        self.create_variable(result);
    }

    /// A dummy with no `EXTERNAL` may be passed on before a call shows that it is a procedure, and no more than that.
    fn check_dummy_procedures(&mut self) {
        for (id, span) in std::mem::take(&mut self.dummy_uses) {
            if matches!(self.symbols[id].entity, Entity::DummyProcedure { .. }) {
                let message =
                    format!("`{}` is used both as a variable and as a procedure", self.symbols[id].name);
                self.report(span, message, "if it is an array, give it dimensions");
            }
        }
    }
}
