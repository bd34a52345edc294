//! What the symbol table knows of types and objects: what extends what, what owns storage, and what is polymorphic.

use std::collections::HashSet;

use oxyc_ir::library::ucs4::Edit;
use oxyc_ir::{ComponentId, Described, Meaning, Type, Varying};

use super::expr::{Argument, Constant, Designator, Entries, Expr, ExprKind};
use super::ids::SymbolId;
use super::scope::SymbolTable;
use super::symbol::{Attributes, Binding, DerivedType, Entity};
use crate::builder::{Operation, Ucs4};

impl SymbolTable {
    pub fn derived(&self, ty: Type) -> Option<&DerivedType> {
        Some(self.type_of(ty)?.1)
    }

    /// In order. A parent is one of them.
    pub fn components(&self, ty: Type) -> &[SymbolId] {
        self.derived(ty).map_or(&[], |derived| &self[derived.scope].members)
    }

    /// Whether it is a string of kind 4.
    pub fn is_ucs4(&self, string: &Expr) -> bool {
        fn first(entries: &[Entries]) -> Option<&Expr> {
            entries.iter().find_map(|entry| match entry {
                Entries::Value(value) => Some(value),
                Entries::ImpliedDo(_, inner) => first(inner),
            })
        }
        let declared = |id: SymbolId| self[id].attributes.ucs4;
        match &string.kind {
            _ if string.ty != Type::Char => false,
            ExprKind::Constant(constant) => matches!(constant, Constant::Ucs4(_)),
            ExprKind::ConstantArray(array) => array.is_ucs4,
            ExprKind::Constructor(entries, _) => first(entries).is_some_and(|value| self.is_ucs4(value)),
            ExprKind::Designator(part) => declared(part.symbol),
            ExprKind::Associate(id) => declared(*id),
            ExprKind::Part(array, _) => self.is_ucs4(array),
            ExprKind::Operation(Operation::Ucs4(action), _) => *action != Ucs4::Edit(Edit::Narrow),
            ExprKind::Operation(_, operands) => self.is_ucs4(&operands[0]),
            ExprKind::Call(call, _) => call.callee.symbol().is_some_and(|id| {
                declared(self[id].interface.as_ref().and_then(|interface| interface.result).unwrap_or(id))
            }),
            ExprKind::StatementFunction(id, _) => {
                matches!(&self[*id].entity, Entity::StatementFunction(Some(own)) if self.is_ucs4(&own.body))
            }
            ExprKind::Intrinsic(function, args) => {
                let model = args.get(usize::from(function.name == "transfer"));
                matches!(model, Some(Some(Argument::Value(value))) if self.is_ucs4(value))
            }
            _ => false,
        }
    }

    /// Whether a type has a string of kind 4 among its components, or theirs.
    pub fn holds_ucs4(&self, ty: Type) -> bool {
        self.components(ty).iter().any(|&id| {
            let own = self[id].attributes;
            own.ucs4
                || !own.is_movable() && self[id].variable().is_some_and(|inner| self.holds_ucs4(inner.ty))
        })
    }

    pub fn meaning_of(&self, ty: Type, component: ComponentId) -> Meaning {
        let symbol = self.components(ty).get(component.0 as usize).map(|&id| &self[id]);
        match symbol.and_then(|symbol| Some((symbol, symbol.variable()?))) {
            Some((symbol, own)) if symbol.attributes.described => {
                let said = symbol.attributes;
                Meaning::Dope(Described {
                    role: said.role(),
                    ty: own.ty,
                    length: own.element_bytes().filter(|_| own.ty == Type::Char && !said.deferred_length),
                    rank: symbol.rank,
                    varying: Varying::of(said.polymorphic, said.deferred_length),
                    is_packed: said.allocatable || said.contiguous,
                })
            }
            Some((_, own)) if own.ty == Type::Char => Meaning::String,
            _ => Meaning::Itself,
        }
    }

    /// That of a variable or a component.
    pub fn declared_type(&self, id: SymbolId) -> Type {
        self[id].variable().expect("it is a variable").ty
    }

    /// A type, and then each that it extends.
    pub fn ancestors(&self, ty: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(ty), |&each| self.derived(each)?.parent)
    }

    pub fn is_unlimited(&self, ty: Type) -> bool {
        self.unlimited == Some(ty)
    }

    /// Whether a variable or a component may stand for a value of some type.
    pub fn admits(&self, id: SymbolId, ty: Type) -> bool {
        let own = self.declared_type(id);
        own == ty
            || self.is_unlimited(own)
            || (self[id].attributes.polymorphic && self.ancestors(ty).any(|each| each == own))
    }

    /// Whether a component passes a test, or a component of one that is no pointer, at any depth.
    pub fn has_component(&self, ty: Type, test: impl Fn(SymbolId) -> bool) -> bool {
        let (mut seen, mut due) = (HashSet::new(), Vec::from_iter(self.components(ty)));
        while let Some(&id) = due.pop() {
            if test(id) {
                return true;
            }
            if !self[id].attributes.pointer && seen.insert(self.declared_type(id)) {
                due.extend(self.components(self.declared_type(id)));
            }
        }
        false
    }

    /// Whether a value of the type has allocatable components, which are copied and freed with it.
    pub fn owns_storage(&self, ty: Type) -> bool {
        self.has_component(ty, |id| self[id].attributes.allocatable)
    }

    /// Whether anything is to be done when a variable of the type ends.
    pub fn needs_destroying(&self, ty: Type) -> bool {
        let has_final = |ty| self.derived(ty).is_some_and(|derived| !derived.finals.is_empty());
        has_final(ty)
            || self.has_component(ty, |id| {
                let own = self[id].attributes;
                own.allocatable || (!own.pointer && has_final(self.declared_type(id)))
            })
    }

    /// The specific bindings that a name stands for, each with its number.
    pub fn bindings_named(&self, ty: Type, name: &str) -> Vec<(usize, Binding)> {
        let Some(DerivedType { bindings, generics, .. }) = self.derived(ty) else { return Vec::new() };
        let listed = generics.iter().filter(|(generic, _)| generic == name).flat_map(|(_, numbers)| numbers);
        let own = bindings.iter().position(|binding| binding.name == name);
        own.into_iter().chain(listed.copied()).map(|number| (number, bindings[number].clone())).collect()
    }

    /// The procedure that assigns a component when all of its record is assigned. As in gfortran, an allocatable has none.
    pub fn assignment_of(&self, component: SymbolId) -> Option<SymbolId> {
        let (symbol, ty) = (&self[component], self.declared_type(component));
        let rated = |(_, binding): (usize, Binding)| {
            let interface = self[binding.procedure].interface.as_ref()?;
            let takes = |&dummy: &SymbolId| {
                let has_rank = interface.is_elemental || self[dummy].rank == symbol.rank;
                has_rank && self[dummy].variable().is_some() && self.admits(dummy, ty)
            };
            let fits = interface.dummies.iter().flatten().filter(|dummy| takes(dummy)).count() == 2;
            (fits && !symbol.attributes.described).then_some((interface.is_elemental, binding.procedure))
        };
        Some(self.bindings_named(ty, "assignment(=)").into_iter().filter_map(rated).min()?.1)
    }

    /// Those that assigning a value of the type calls, for its components at any depth.
    pub fn component_assignments(&self, ty: Type) -> Vec<SymbolId> {
        let (mut seen, mut due, mut found) =
            (HashSet::new(), Vec::from_iter(self.components(ty)), Vec::new());
        while let Some(&id) = due.pop().filter(|_| self.bound_names.contains("assignment(=)")) {
            if let Some(procedure) = self.assignment_of(id) {
                found.push(procedure);
            } else if !self[id].attributes.described && seen.insert(self.declared_type(id)) {
                due.extend(self.components(self.declared_type(id)));
            }
        }
        found
    }

    pub fn has_assigned_component(&self, ty: Type) -> bool {
        !self.component_assignments(ty).is_empty()
    }

    /// Whether assigning a value of the type is more than a copy of its bits.
    pub fn has_deep_assignment(&self, ty: Type) -> bool {
        self.owns_storage(ty) || self.has_assigned_component(ty)
    }

    /// The attributes of all of a variable or a component, or of a function's result. Anything else has none.
    pub fn attributes_of(&self, value: &Expr) -> Attributes {
        match &value.kind {
            ExprKind::Designator(whole) if whole.has_own_bounds() => self[whole.symbol].attributes,
            ExprKind::Call(call, _) if let Some(result) = call.result(self) => self[result].attributes,
            _ => Attributes::default(),
        }
    }

    pub fn is_polymorphic(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Designator(part) => self[part.symbol].attributes.polymorphic,
            ExprKind::Operation(Operation::Parentheses, inner) => self.is_polymorphic(&inner[0]),
            _ => self.attributes_of(value).polymorphic,
        }
    }

    /// Whether the distance between an array's elements may be no multiple of their size.
    pub fn may_be_spaced(&self, array: &Expr) -> bool {
        let Some(part) = array.designator() else { return self.attributes_of(array).pointer };
        let own = self[part.symbol].attributes;
        own.described && !own.allocatable && !own.contiguous
            || own.polymorphic
            || part.parent.as_ref().is_some_and(|parent| parent.rank > 0)
    }

    /// Whether a variable is all or part of a pointer's target.
    pub fn is_pointed_to(&self, variable: &Designator) -> bool {
        variable.path().any(|part| self[part.symbol].attributes.pointer)
    }
}
