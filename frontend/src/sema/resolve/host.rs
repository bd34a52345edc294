//! Contained procedures, and how an internal one reaches its host's variables.
//!
//! What is static, as all of a main program is, lies where any unit can reach it. The rest is *captured*: each call
//! passes it, after the arguments that are written.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::diagnostic::Diagnostic;

use super::resolver::Resolver;
use super::submodule::is_separate;
use super::unit::Opened;
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::scope::ScopeKind;
use crate::sema::symbol::{Attributes, Entity, Storage};
use crate::sema::unit::Role;
use crate::syntax::ast::{self, UnitKind};

impl<'a> Resolver<'a> {
    /// Declares a procedure that the unit in hand contains.
    pub fn open_contained(&mut self, tree: &'a ast::Unit) -> Option<Opened<'a>> {
        let name = tree.header.as_ref()?.name.as_ref()?;
        let host = self.tree.header.as_ref().and_then(|header| header.name.as_ref());
        let host = match self.units[&self.unit_scope].symbol {
            Some(host) => self.symbols[host].linked_name(),
            None if let Some(module) = &self.symbols[self.unit_scope].name => module,
            None => host.map_or("_main", |host| &host.text),
        };
        let joint = if self.kind() == UnitKind::Module { "::" } else { "$" };
        let linked =
            if is_separate(tree) { self.separate_name(name) } else { format!("{host}{joint}{}", name.text) };
        if let Some(first) = self.symbols.own(self.unit_scope, &name.text) {
            let error = Diagnostic::error(name.span, format!("`{}` already has a meaning here", name.text));
            let error = error.with_label(self.symbols[first].span, "declared here");
            self.diagnostics.push(error.with_help("use another name"));
            return None;
        }
        let id = self.local(name, Role::Defined);
        (self.symbols[id].entity, self.symbols[id].linked_as) = (Entity::Procedure, Some(linked));
        Some(self.open_unit(tree, ScopeKind::Contained, Some(id)))
    }

    /// Settles what the unit in hand shares with its internal procedures, once all their statements have been read.
    pub fn share_with(&mut self, internals: Vec<ScopeId>) {
        let scopes: HashMap<SymbolId, ScopeId> =
            internals.iter().filter_map(|&scope| Some((self.units[&scope].symbol?, scope))).collect();
        let mut reached: Vec<_> = scopes.keys().map(|&id| (id, self.reached_by(id, &scopes))).collect();
        reached.sort();
        for (_, variables) in &mut reached {
            for &id in &*variables {
                self.attempt(|this| this.check_outer_pointee(id));
            }
            variables.retain(|&id| {
                !self.symbols[id].variable().is_some_and(|own| matches!(own.storage, Storage::Pointee(_)))
            });
        }
        let saves_all = self.own().saves_all || (self.options.no_automatic && !self.is_recursive());
        for (internal, variables) in &reached {
            // A host that is not recursive needs only one of each, and then one that is passed on needs no frame for it.
            let is_passed = self.passed.iter().any(|(passed, _)| passed == internal) && !self.is_recursive();
            for &id in variables {
                let symbol = &self.symbols[id];
                let Attributes { saved, dummy, result, in_common, equivalenced, .. } = symbol.attributes;
                let Some(variable) = symbol.variable().filter(|_| !dummy && !result) else { continue };
                let is_passed = is_passed && !variable.ty.is_record() && !symbol.attributes.described;
                let lasts = saved || in_common || equivalenced || !variable.initial.is_empty();
                if variable.storage == Storage::Local
                    && (lasts || saves_all || is_passed || !self.is_procedure())
                {
                    self.symbols[id].attributes.global = true;
                }
            }
        }
        let mut closures = Vec::new();
        for (internal, variables) in &mut reached {
            variables.retain(|&id| !self.symbols[id].attributes.global);
            let passed = self.passed.iter().find(|(passed, _)| passed == internal);
            let Some(&(_, span)) = passed.filter(|_| !variables.is_empty()) else { continue };
            let is_optional = |id: &&SymbolId| {
                self.symbols[**id].attributes.optional && self.symbols[**id].variable().is_none()
            };
            if let Some(&id) = variables.iter().find(is_optional) {
                let name = &self.symbols[id].name;
                self.refuse(
                    span,
                    &format!("passing an internal procedure that uses this host's `{name}` is"),
                );
            }
            self.symbols[*internal].attributes.framed = true;
            closures.extend(self.is_recursive().then_some(*internal));
        }
        // Each run of a recursive host has an address of its own for such a procedure, which is captured too.
        for (internal, mut variables) in reached {
            variables.extend(self.named_by(internal, &scopes).into_iter().filter(|id| closures.contains(id)));
            self.symbols[internal].captures = variables;
        }
    }

    /// The host's variables and dummy procedures that an internal procedure uses, through those that it calls too.
    fn reached_by(&self, internal: SymbolId, scopes: &HashMap<SymbolId, ScopeId>) -> Vec<SymbolId> {
        let is_data = |&id: &SymbolId| {
            matches!(self.symbols[id].entity, Entity::Variable(_) | Entity::DummyProcedure { .. })
        };
        self.named_by(internal, scopes).into_iter().filter(is_data).collect()
    }

    /// All of the host's symbols that it uses in that way, and itself.
    fn named_by(&self, internal: SymbolId, scopes: &HashMap<SymbolId, ScopeId>) -> BTreeSet<SymbolId> {
        let (mut seen, mut due) = (BTreeSet::new(), vec![internal]);
        while let Some(id) = due.pop() {
            let is_hosts = self.symbols[id].scope == self.unit_scope;
            let is_group = matches!(self.symbols[id].entity, Entity::Namelist(_));
            if !(is_hosts || is_group) || !seen.insert(id) {
                continue;
            }
            if let Some(scope) = scopes.get(&id) {
                due.extend(&self.units[scope].outer);
            }
            due.extend(self.pending(id).pointer);
            if let Entity::Namelist(members) = &self.symbols[id].entity {
                due.extend(members.iter().map(|(member, _)| member));
            }
            if let Some((_, scope, body)) = self.pending(id).definition {
                body.names(&mut |name| due.extend(self.symbols.find(scope, &name.text)));
            }
        }
        seen
    }
}
