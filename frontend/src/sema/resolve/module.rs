//! Modules: the names that one makes public, and how `USE` takes them.

use std::collections::{HashMap, HashSet};

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::names::MOST_CANDIDATES;
use super::resolver::Resolver;
use crate::sema::ids::SymbolId;
use crate::sema::scope::{Module, ScopeKind, SymbolTable};
use crate::sema::symbol::{Entity, Generic};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast::{self, AttributeKind, Declaration};
use crate::syntax::directive::nearest;

impl<'a> Resolver<'a> {
    /// Reads the `USE` and `IMPORT` statements.
    pub fn uses(&mut self, specification: &'a ast::Specification) {
        let statements = specification.declarations.iter().map(|(declaration, _)| declaration);
        let uses =
            statements.filter_map(|each| if let Declaration::Use(used) = each { Some(used) } else { None });
        // What one statement renames, no other takes under its old name.
        let renames = uses.flat_map(|used| used.names.iter().map(move |rename| (used, rename)));
        let renamed: HashSet<_> = renames
            .filter(|(_, rename)| rename.local.text != rename.original.text)
            .map(|(used, rename)| (used.module.text.as_str(), rename.original.text.as_str()))
            .collect();
        for (declaration, span) in &specification.declarations {
            self.reach(*span);
            match declaration {
                Declaration::Use(used) => self.use_module(used, &renamed),
                Declaration::Import(import) => self.import(import),
                _ => {}
            }
        }
    }

    /// Of a module or a submodule that is named here.
    pub fn note_module(&mut self, module: &ast::Name) {
        let global = self.symbols.declare(SymbolTable::GLOBAL, &module.text, module.span);
        self.symbols[global].entity = Entity::Module;
        self.record(Referent::Symbol(global), Role::Use, module.span);
    }

    fn use_module(&mut self, used: &'a ast::Use, renamed: &HashSet<(&str, &str)>) {
        let module = &used.module;
        self.note_module(module);
        let Some(exports) = self.exports_of(module) else { return };
        for ast::Rename { local, original } in &used.names {
            match exports.binary_search_by(|(name, _)| name.cmp(&original.text)) {
                Ok(index) => {
                    let id = exports[index].1;
                    self.record(Referent::Symbol(id), Role::Use, original.span);
                    self.take(&local.text, id, local);
                }
                Err(_) => {
                    let names = exports.iter().map(|(name, _)| name.as_str()).take(MOST_CANDIDATES);
                    let help = match nearest(&original.text, names) {
                        Some(meant) if meant.len() > 2 => format!("did you mean `{meant}`?"),
                        _ => "declare it there, and make it `PUBLIC`".to_owned(),
                    };
                    let message = format!("the module `{}` has no public `{}`", module.text, original.text);
                    if self.symbols.intrinsic_modules.contains(&module.text) {
                        self.refuse(original.span, &format!("`{}` of `{}` is", original.text, module.text));
                    } else {
                        self.report(original.span, message, &help);
                    }
                    let id = self.symbols.replace(self.at.scope, &local.text, local.span);
                    self.symbols[id].is_broken = true;
                }
            }
        }
        for (name, id) in exports.iter().filter(|_| !used.only) {
            if !renamed.contains(&(module.text.as_str(), name.as_str())) {
                self.take(name, *id, module);
            }
        }
    }

    /// In the order of their names. If the module cannot be had, nothing else is said of the unit.
    pub fn exports_of(&mut self, module: &ast::Name) -> Option<Vec<(String, SymbolId)>> {
        let error = |why: &str, help: &str| {
            Diagnostic::error(module.span, format!("the module `{}` {why}", module.text.replace('$', ":")))
                .with_help(help)
        };
        let fatal = match self.symbols.modules.get(&module.text) {
            Some(Module::Resolved(exports)) => return Some(exports.clone()),
            Some(Module::Failed(cause)) => cause.clone(),
            Some(Module::Unavailable(why, help)) => error(why, help),
            None => error(
                "cannot be found",
                "add the file that defines it, or compile that first and give its `.mod` file's folder with -I",
            ),
        };
        self.diagnostics.push(fatal.clone());
        self.fatal.get_or_insert(fatal);
        None
    }

    /// Gives the present scope a name for a module's symbol. Generics of one name join.
    fn take(&mut self, name: &str, id: SymbolId, written: &ast::Name) {
        let scope = self.at.scope;
        let Some(earlier) = self.symbols.own(scope, name).filter(|&earlier| earlier != id) else {
            return self.symbols.alias(scope, name, id);
        };
        let (first, second) = (&self.symbols[earlier], &self.symbols[id]);
        let is_taken = matches!(first.entity, Entity::Generic(_) | Entity::Ambiguous(_));
        // A submodule may use the interface of a procedure that it defines.
        if first.scope == scope && first.linked_as.is_some() && first.linked_as == second.linked_as {
            return;
        }
        if first.scope == scope && !is_taken {
            let error =
                Diagnostic::error(written.span, format!("this brings in a second meaning of `{name}`"));
            let error = error.with_label(first.span, "declared here").with_label(second.span, "and here");
            return self.diagnostics.push(error.with_help("rename one, or leave it out with `ONLY`"));
        }
        let entity = match (&first.entity, &second.entity) {
            _ if self.symbols.are_twins([earlier, id]) => return,
            _ if first.procedure.is_some() && first.procedure == second.procedure => return,
            (Entity::Generic(a), Entity::Generic(b)) => {
                let added = b.specifics.iter().filter(|specific| !a.specifics.contains(specific));
                let specifics = a.specifics.iter().chain(added).copied().collect();
                Entity::Generic(Generic { specifics, homonym: a.homonym.or(b.homonym) })
            }
            (Entity::Generic(generic), _) if generic.homonym == Some(id) => return,
            (_, Entity::Generic(generic)) if generic.homonym == Some(earlier) => {
                Entity::Generic(generic.clone())
            }
            _ => Entity::Ambiguous([earlier, id]),
        };
        let joined = self.symbols.replace(scope, name, written.span);
        self.symbols[joined].entity = entity;
    }

    pub fn check_unambiguous(&mut self, id: SymbolId, name: &ast::Name) {
        if let Entity::Ambiguous([first, second]) = self.symbols[id].entity {
            let error = Diagnostic::error(name.span, format!("`{}` comes from two modules", name.text))
                .with_label(self.symbols[first].span, "it may be this")
                .with_label(self.symbols[second].span, "or this");
            self.diagnostics.push(error.with_help("rename one in its `USE`, or leave it out with `ONLY`"));
        }
    }

    /// Of what may come from a module that gfortran compiled.
    pub fn check_shared(&mut self, id: SymbolId, span: Span) {
        if let Some(what) = self.symbols.unshared.get(&id) {
            let name = &self.symbols[id].name;
            let message =
                format!("`{name}` needs {what}; sharing that with gfortran's code is not built yet");
            self.report(span, message, "compile that module with `oxyc`, or this file with gfortran");
        }
    }

    /// `PUBLIC` or `PRIVATE`, for a name or for all that have neither.
    pub fn access(&mut self, attribute: &ast::Attribute, name: Option<&'a ast::Name>) {
        let is_public = matches!(attribute.kind, AttributeKind::Public);
        match name {
            _ if self.symbols[self.at.scope].kind != ScopeKind::Module => {
                self.report(attribute.span, "only a module has public and private names", "remove this")
            }
            Some(name) => self.own().access.push((name, is_public)),
            None => self.own().is_private = !is_public,
        }
    }

    /// No later statement can decide what a module's name is, so what is only typed or listed is a variable.
    pub fn settle_module(&mut self) {
        for (name, _) in self.own().access.clone() {
            if !name.text.contains('(') || self.find(&name.text).is_some() {
                self.mention(name, Role::Listed);
            }
        }
        for id in self.symbols[self.unit_scope].members.clone() {
            let symbol = &self.symbols[id];
            let span = symbol.span;
            if symbol.attributes.external && symbol.interface.is_none() && !symbol.attributes.callable {
                let ty = self.pending(id).declared.map(|declared| declared.ty);
                if ty == Some(Type::Char) {
                    self.refuse(span, "a module's character function with no interface is");
                }
                self.symbols[id].result_type = ty;
            } else if symbol.is_undecided()
                && symbol.procedure.is_none()
                && !symbol.attributes.external
                && !symbol.attributes.intrinsic
            {
                self.create_variable(id);
            }
            self.symbols[id].attributes.global = self.symbols[id].variable().is_some();
        }
    }

    /// Makes the module in hand known to those that follow.
    pub fn export(&mut self) {
        let Some(name) = self.tree.header.as_ref().and_then(|header| header.name.as_ref()) else { return };
        let Some(key) = self.symbols[self.unit_scope].name.clone() else { return };
        self.symbols.module_scopes.insert(key.clone(), self.unit_scope);
        let own = &self.units[&self.unit_scope];
        let access: HashMap<_, _> =
            own.access.iter().map(|(name, public)| (name.text.as_str(), *public)).collect();
        // An intrinsic that it only calls is not its own.
        let is_declared = |id: SymbolId| {
            let symbol = &self.symbols[id];
            !symbol.is_undecided() || symbol.attributes.external || symbol.attributes.intrinsic
        };
        let names = self.symbols.names(self.unit_scope);
        let public =
            names.filter(|&(name, id)| *access.get(name).unwrap_or(&!own.is_private) && is_declared(id));
        let mut exports: Vec<_> = public.map(|(name, id)| (name.to_owned(), id)).collect();
        exports.sort();
        let earlier = self.symbols.modules.insert(key, Module::Resolved(exports));
        if let Some(Module::Resolved(_)) = earlier {
            let message = format!("the module `{}` is defined twice", name.text);
            self.report(name.span, message, "remove or rename one of them");
        }
    }
}
