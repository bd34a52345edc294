//! The order in which the declarations of contained procedures are read: a function comes before those whose bounds
//! and lengths call it.

use std::collections::HashMap;

use super::resolver::Resolver;
use crate::sema::ids::SymbolId;
use crate::sema::symbol::Entity;
use crate::syntax::ast::{self, AttributeKind, Declaration, ExprKind, ListItem};

/// The expressions in a procedure's declarations.
fn expressions(unit: &ast::Unit) -> Vec<&ast::Expr> {
    let mut specs = Vec::from_iter(unit.header.iter().flat_map(|header| &header.ty));
    let mut found = Vec::new();
    for (declaration, _) in &unit.specification.declarations {
        match declaration {
            Declaration::Typed(spec, attributes, entities) => {
                specs.push(spec);
                for attribute in attributes {
                    if let AttributeKind::Dimension(bounds) = &attribute.kind {
                        found.extend(bounds);
                    }
                }
                found.extend(
                    entities.iter().flat_map(|each| each.declarator.list.iter().flatten().chain(&each.size)),
                );
            }
            Declaration::Attribute(_, items) => {
                for item in items {
                    if let ListItem::Member(member) = item {
                        found.extend(member.list.iter().flatten());
                    }
                }
            }
            _ => {}
        }
    }
    found.extend(specs.into_iter().flat_map(|spec| spec.selector.iter().chain(&spec.size)));
    found
}

impl Resolver<'_> {
    /// By their places among these, which the unit in hand contains.
    pub fn specification_order(&self, procedures: &[(&ast::Unit, Option<SymbolId>)]) -> Vec<usize> {
        let places: HashMap<_, _> =
            (0..).zip(procedures).filter_map(|(place, each)| Some((each.1?, place))).collect();
        let (mut is_seen, mut order) = (vec![false; procedures.len()], Vec::new());
        let mut due: Vec<_> = (0..procedures.len()).rev().map(|place| (place, false)).collect();
        while let Some((place, is_ready)) = due.pop() {
            if is_ready {
                order.push(place);
            } else if !std::mem::replace(&mut is_seen[place], true) {
                due.push((place, true));
                let mut parts = expressions(procedures[place].0);
                while let Some(part) = parts.pop() {
                    let callees = self.possible_callees(part);
                    due.extend(callees.iter().filter_map(|id| Some((*places.get(id)?, false))));
                    parts.extend(part.kind.children());
                }
            }
        }
        order
    }

    fn possible_callees(&self, written: &ast::Expr) -> Vec<SymbolId> {
        let name = match &written.kind {
            ExprKind::Apply(name, _) | ExprKind::Defined(name, _) => name,
            ExprKind::Component(_, part) if part.list.is_some() => {
                let types =
                    self.symbols.members(self.at.scope).filter_map(|(_, symbol)| match &symbol.entity {
                        Entity::Type(derived) => Some(derived.ty),
                        _ => None,
                    });
                let bindings = types.flat_map(|ty| self.symbols.bindings_named(ty, &part.name.text));
                return bindings.map(|(_, binding)| binding.procedure).collect();
            }
            _ => return Vec::new(),
        };
        match self.find(&name.text).map(|id| (id, &self.symbols[id].entity)) {
            Some((_, Entity::Generic(generic))) => generic.specifics.clone(),
            other => Vec::from_iter(other.map(|(id, _)| id)),
        }
    }
}
