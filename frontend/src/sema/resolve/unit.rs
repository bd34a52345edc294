//! The order of the work on a unit, and its ways in: dummy arguments, results and `ENTRY` statements.

use std::collections::HashSet;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Sources;

use super::failure::{Checked, is_refusal, not_built};
use super::resolver::{Purpose, Resolver};
use crate::options::Options;
use crate::sema::ids::SymbolId;
use crate::sema::scope::SymbolTable;
use crate::sema::symbol::Entity;
use crate::sema::unit::{Entry, File, Referent, Role, Unit};
use crate::syntax::ast::{self, UnitKind};

pub fn resolve(
    file: ast::File,
    sources: &Sources,
    options: &Options,
    purpose: Purpose,
    diagnostics: &mut Vec<Diagnostic>,
) -> File {
    let ast::File { units, host_routines, pure_routines, has_directives } = file;
    let mut symbols = SymbolTable::default();
    let (mut resolved, mut has_refused) = (Vec::new(), false);
    for tree in &units {
        let earlier = diagnostics.len();
        let unit = Resolver::new(tree, sources, options, purpose, &mut symbols, diagnostics).unit();
        let found = diagnostics.split_off(earlier);
        // What else is said of a unit may only follow from what was refused. A file is told of the first such thing.
        let refusal = found.iter().filter(|each| is_refusal(each)).min_by_key(|each| each.span);
        if refusal.is_none() || purpose == Purpose::Index {
            resolved.push(unit);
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

impl<'a> Resolver<'a> {
    fn unit(mut self) -> Unit {
        let tree = self.tree;
        let entries: Vec<Entry> = self.headers().map(|header| self.entry(header)).collect();
        let names = tree.header.iter().chain(&tree.entries).filter_map(|header| header.name.as_ref());
        for name in names {
            let id = self.procedure_in(SymbolTable::GLOBAL, &name.text, name.span);
            self.record(Referent::Symbol(id), Role::Defined, name.span);
        }
        self.attempt(|this| this.check_form());
        self.declarations();
        self.create_parameters(&entries);
        self.shape_variables();
        self.data_directives();
        self.foreign_names();
        let declared = self.variables.len();
        let mut body = self.block(&tree.body);
        if self.kind() == UnitKind::BlockData
            && let Some(first) = std::mem::take(&mut body).first()
        {
            self.report(
                first.span,
                "`BLOCK DATA` can have no executable statement",
                "give values with `DATA`",
            );
        }
        self.data_statements();
        self.lay_out_storage();
        self.report_untyped();
        self.check_dummy_procedures();
        Unit {
            kind: self.kind(),
            name: tree.header.as_ref().and_then(|header| header.name.clone()),
            scope: self.unit_scope,
            is_recursive: self.is_recursive(),
            occurrences: self.take_occurrences(),
            entries,
            variables: self.variables,
            declared,
            areas: self.areas,
            body: if self.purpose == Purpose::Compile { body } else { Vec::new() },
            span: tree.span,
            comments: tree.comments.clone(),
            layout: tree.layout.clone(),
        }
    }

    fn check_form(&self) -> Checked<()> {
        for header in self.tree.header.iter().chain(&self.tree.entries) {
            let span = header.name.as_ref().map_or(self.span, |name| name.span);
            match (header.kind, &header.bind) {
                (UnitKind::Module, _) => return not_built(span, "modules are"),
                (UnitKind::Submodule | UnitKind::ModuleProcedure, _) => {
                    return not_built(span, "submodules are");
                }
                (_, Some(bind)) => return not_built(bind.span, "`BIND(C)` is"),
                _ => {}
            }
        }
        self.tree.contains.map_or(Ok(()), |span| not_built(span, "internal procedures are"))
    }

    pub fn kind(&self) -> UnitKind {
        self.tree.header.as_ref().map_or(UnitKind::Program, |header| header.kind)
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

    fn entry(&mut self, header: &ast::Header) -> Entry {
        let is_function = self.kind() == UnitKind::Function;
        let own = header.name.as_ref().map(|name| self.symbol(name));
        if let Some(own) = own {
            self.link(own, SymbolTable::GLOBAL);
            self.symbols[own].attributes.external |= !is_function || header.result.is_some();
        }
        let named =
            header.result.as_ref().filter(|_| is_function).map(|name| self.mention(name, Role::Listed));
        let result = named.or(own).filter(|_| is_function);
        result.into_iter().for_each(|id| self.symbols[id].attributes.result = true);
        let (mut dummies, mut seen) = (Vec::new(), HashSet::new());
        for name in header.params.iter().flatten() {
            let id = self.mention(name, Role::Listed);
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
        let declared = self.type_of(result);
        if let Some(function) = header.name.as_ref().filter(|_| header.result.is_some()) {
            let function = self.symbol(function);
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
