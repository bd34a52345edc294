//! The symbols of modules that gfortran compiled, and which of them `oxyc` cannot share with its code.

use oxyc_ir::Type;
use oxyc_ir::source::Span;

use super::ids::SymbolId;
use super::scope::{Module, SymbolTable};
use super::symbol::{Entity, Generic};

/// gfortran returns a record of this size in registers.
const MOST_IN_REGISTERS: u64 = 16;

impl SymbolTable {
    /// Runs a step that resolves a module, and takes the result from under its name, which keeps what it had.
    pub fn apart(&mut self, module: &str, resolve: impl FnOnce(&mut Self)) -> Option<Module> {
        let (earlier, scope) = (self.modules.remove(module), self.module_scopes.remove(module));
        let unshared = std::mem::take(&mut self.unshared);
        resolve(self);
        self.unshared = unshared;
        self.module_scopes.remove(module);
        self.module_scopes.extend(scope.map(|scope| (module.to_owned(), scope)));
        let resolved = self.modules.remove(module);
        self.modules.extend(earlier.map(|earlier| (module.to_owned(), earlier)));
        resolved
    }

    pub fn exported(&self, module: &str, name: &str) -> Option<SymbolId> {
        let Module::Resolved(exports) = self.modules.get(module)? else { return None };
        exports.iter().find(|(own, _)| own == name).map(|&(_, id)| id)
    }

    /// Makes a module of public names, each with what it stands for and the specifics of its generic. `None` stands for
    /// what could not be declared.
    pub fn assemble(
        &mut self,
        module: &str,
        names: Vec<(String, Option<SymbolId>, Vec<SymbolId>)>,
        span: Span,
    ) {
        let scope = self.add_scope(super::ScopeKind::Module, Some(SymbolTable::GLOBAL));
        self[scope].name = Some(module.to_owned());
        let mut exports = Vec::new();
        for (name, homonym, specifics) in names {
            let id =
                homonym.filter(|_| specifics.is_empty()).unwrap_or_else(|| self.unnamed(scope, &name, span));
            if !specifics.is_empty() {
                self[id].entity = Entity::Generic(Generic { specifics, homonym });
            } else if homonym.is_none() {
                self[id].is_broken = true;
                self.unshared.insert(id, "a declaration that `oxyc` cannot read".to_owned());
            }
            self.alias(scope, &name, id);
            exports.push((name, id));
        }
        self.module_scopes.insert(module.to_owned(), scope);
        self.modules.insert(module.to_owned(), Module::Resolved(exports));
    }

    /// Notes that gfortran compiled these, which may need each other.
    pub fn adopt(&mut self, members: &[SymbolId]) {
        for &id in members {
            self[id].attributes.foreign = true;
            self.pass_as_gfortran_does(id);
        }
        // Each round spreads what the one before has found.
        while let Some((id, what)) = members
            .iter()
            .filter(|id| !self.unshared.contains_key(id))
            .find_map(|&id| Some((id, self.mismatch(id)?)))
        {
            self.unshared.insert(id, what);
        }
    }

    pub(super) fn pass_as_gfortran_does(&mut self, procedure: SymbolId) {
        let interface = self[procedure].interface.clone();
        for &dummy in interface.iter().flat_map(|interface| interface.dummies.iter().flatten()) {
            self[dummy].attributes.foreign = true;
        }
    }

    /// Whether two symbols may be one constant of an intrinsic module, which gfortran's files do not tell.
    pub(super) fn are_twins(&self, ids: [SymbolId; 2]) -> bool {
        let value =
            |id: SymbolId| if let Entity::Constant(value) = &self[id].entity { value.as_int() } else { None };
        let [a, b] = ids.map(value);
        a.is_some() && a == b && ids.iter().any(|&id| self[id].attributes.foreign)
    }

    /// What of a symbol gfortran stores or passes in another way.
    fn mismatch(&self, id: SymbolId) -> Option<String> {
        let symbol = &self[id];
        let own = symbol.attributes;
        let what = match &symbol.entity {
            Entity::Type(derived) => {
                let components = &self[derived.scope].members;
                // gfortran keeps the lengths after all components.
                if components.iter().rev().skip(1).any(|&each| self[each].attributes.deferred_length) {
                    return Some("a type with a component after a deferred length".to_owned());
                }
                return components.iter().find_map(|&each| self.mismatch(each));
            }
            Entity::Constant(value) => return self.mismatch_of_type(value.ty),
            _ if own.polymorphic => "`CLASS`",
            // gfortran counts its length in characters, and `oxyc` in bytes.
            _ if own.ucs4 && (own.dummy || own.deferred_length || own.result) => "a string of kind 4",
            _ if own.copied => "`VALUE` on a string, a derived type or an optional argument",
            _ if own.deferred_length && own.global => "a variable of deferred length",
            Entity::Variable(variable)
                if own.result && !own.described && self.is_in_registers(variable.ty) =>
            {
                "a result of a derived type of up to 16 bytes"
            }
            Entity::Variable(variable) if !own.callable => return self.mismatch_of_type(variable.ty),
            _ => {
                let interface = symbol.interface.as_ref()?;
                return interface
                    .dummies
                    .iter()
                    .flatten()
                    .chain(&interface.result)
                    .find_map(|&each| self.mismatch(each));
            }
        };
        Some(what.to_owned())
    }

    fn mismatch_of_type(&self, ty: Type) -> Option<String> {
        self.unshared.get(self.types.get(&ty)?).cloned()
    }

    /// Whether gfortran returns it there, and `oxyc` does not.
    pub fn is_in_registers(&self, ty: Type) -> bool {
        ty.is_record() && ty.bytes() <= MOST_IN_REGISTERS && !self.layouts.is_word(ty)
    }
}
