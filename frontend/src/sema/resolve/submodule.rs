//! Submodules, and the separate module procedures that they define.

use super::resolver::Resolver;
use crate::sema::ids::ScopeId;
use crate::sema::scope::SymbolTable;
use crate::syntax::ast::{self, Declaration, UnitKind};

/// Gives each `MODULE PROCEDURE` of a module or submodule the heading and the declarations of its interface body.
/// An interface whose procedure the unit defines itself is left out, as the definition says the same.
pub fn complete_separate_procedures(unit: &mut ast::Unit, symbols: &mut SymbolTable) {
    let Some(header) = unit.header.as_ref().filter(|header| header.module_name().is_some()) else { return };
    let module =
        header.ancestors.first().or(header.name.as_ref()).map(|name| name.text.clone()).unwrap_or_default();
    let name_of = |unit: &ast::Unit| unit.header.as_ref()?.name.clone();
    let key = |name: &ast::Name| (module.clone(), name.text.clone());
    for (declaration, _) in &mut unit.specification.declarations {
        let Declaration::Interface(interface) = declaration else { continue };
        interface.bodies.retain(|body| {
            let Some(name) = name_of(body).filter(|_| is_separate(body)) else { return true };
            symbols.separate.insert(key(&name), body.clone());
            let is_defined = unit.contained.iter().filter_map(name_of).any(|own| own.text == name.text);
            interface.procedures.extend(is_defined.then_some(name));
            !is_defined
        });
    }
    for procedure in &mut unit.contained {
        let Some(header) =
            procedure.header.as_mut().filter(|header| header.kind == UnitKind::ModuleProcedure)
        else {
            continue;
        };
        let Some(body) = header.name.as_ref().and_then(|name| symbols.separate.get(&key(name))) else {
            continue;
        };
        *header = ast::Header { name: header.name.take(), ..body.header.clone().expect("it has a name") };
        procedure.specification.declarations.splice(..0, body.specification.declarations.iter().cloned());
    }
}

pub fn is_separate(procedure: &ast::Unit) -> bool {
    procedure.header.as_ref().is_some_and(|header| header.prefixes.module)
}

impl Resolver<'_> {
    /// The scope that the unit in hand lies in: that of what a submodule extends.
    pub fn extended_scope(&mut self) -> ScopeId {
        let parent = self.tree.header.as_ref().and_then(ast::Header::parent_name);
        let parent = parent.filter(|parent| self.exports_of(parent).is_some());
        parent.map_or(SymbolTable::GLOBAL, |parent| self.symbols.module_scopes[&parent.text])
    }

    /// What the IR calls a separate procedure of the module or submodule in hand.
    pub fn separate_name(&self, name: &ast::Name) -> String {
        let header = self.tree.header.as_ref();
        let module = header.and_then(|header| header.ancestors.first().or(header.name.as_ref()));
        format!("{}::{}", module.map_or("", |module| &module.text), name.text)
    }
}
