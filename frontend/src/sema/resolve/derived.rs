//! The definitions of derived types.

use oxyc_ir::{ComponentId, Type};
use std::ops::RangeInclusive;

use super::failure::{Checked, REPORTED, fail, not_built};
use super::resolver::{Declared, Resolver};
use crate::builder::{Varying, handle_words};
use crate::sema::expr::{Expr, ExprKind};
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::scope::ScopeKind;
use crate::sema::symbol::{DerivedType, Entity, Symbol, Variable};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast::{self, AttributeKind, Declaration, Initializer, TypeName};

/// A component as the IR has it.
type Stored = (String, Type, Vec<RangeInclusive<i64>>);

pub fn definitions(specification: &ast::Specification) -> impl Iterator<Item = &ast::TypeDefinition> {
    specification.declarations.iter().filter_map(|(declaration, _)| match declaration {
        Declaration::Type(definition) => Some(&**definition),
        _ => None,
    })
}

impl<'a> Resolver<'a> {
    /// A pointer or an allocatable component may have a type that is defined later, or its own.
    pub fn expect_types(&mut self, specification: &'a ast::Specification) {
        let scope = self.at.scope;
        self.coming_types.extend(definitions(specification).map(|each| (scope, each.name.text.as_str())));
    }

    pub fn type_definition(&mut self, definition: &'a ast::TypeDefinition) {
        let (name, scope) = (&definition.name, self.at.scope);
        let id = self.beside_generic(name, Role::Defined);
        let derived = self.attempt(|this| this.derived_type(definition));
        self.coming_types.remove(&(scope, name.text.as_str()));
        let ty = derived.as_ref().map(|derived| derived.ty);
        match derived {
            Some(derived) => {
                self.symbols.types.entry(derived.ty).or_insert(id);
                self.symbols[id].entity = Entity::Type(derived);
            }
            None => self.symbols[id].is_broken = true,
        }
        for (component, wanted) in std::mem::take(&mut self.untyped_components) {
            if wanted.text != name.text || self.symbols[self.symbols[component].scope].parent != Some(scope) {
                self.untyped_components.push((component, wanted));
                continue;
            }
            self.record(Referent::Symbol(id), Role::Use, wanted.span);
            match ty {
                Some(ty) => self.var_mut(component).ty = ty,
                None => self.symbols[component].is_broken = true,
            }
        }
    }

    fn derived_type(&mut self, definition: &'a ast::TypeDefinition) -> Checked<DerivedType> {
        let name = &definition.name;
        if let Some(parameter) = definition.parameters.first() {
            return not_built(parameter.span, "parameterised derived types are");
        }
        let scope = self.symbols.add_scope(ScopeKind::Type, Some(self.at.scope));
        let (mut is_sequence, mut is_abstract) = (definition.is_sequence, false);
        let (mut parent, mut defaults) = (None, Vec::new());
        for attribute in &definition.attributes {
            match &attribute.kind {
                AttributeKind::Public | AttributeKind::Private => self.access(attribute, Some(name)),
                AttributeKind::Bind(_) => is_sequence = true,
                AttributeKind::Abstract => is_abstract = true,
                AttributeKind::Extends(base) if parent.is_none() => {
                    let (ty, id) =
                        (self.named_type(base)?, self.symbols.declare(scope, &base.text, base.span));
                    self.symbols[id].entity = Entity::Variable(Variable::scalar(ty));
                    defaults.push(self.symbols.default_of(ty).cloned());
                    parent = Some(ty);
                }
                _ => return fail(attribute.span, "a type cannot have this attribute", "remove it"),
            }
        }
        for (declaration, span) in &definition.components.declarations {
            let Declaration::Typed(spec, attributes, entities) = declaration else { return Err(REPORTED) };
            self.reach(*span);
            for entity in entities {
                let name = &entity.declarator.name;
                let is_inherited =
                    parent.is_some_and(|parent| self.find_component(parent, &name.text).is_some());
                if is_inherited || self.symbols.own(scope, &name.text).is_some() {
                    let message = format!("there are two components `{}`", name.text);
                    return fail(name.span, message, "rename one of them");
                }
                let id = self.symbols.declare(scope, &name.text, name.span);
                self.record(Referent::Symbol(id), Role::Declared, name.span);
                self.symbols[id].attributes.private = definition.has_private_components;
                self.component(id, spec, attributes, entity)?;
                // gfortran keeps the lengths after all components, and the other side of a call may be gfortran's.
                let earlier = self.symbols[scope].members.iter().rev().nth(1);
                if is_sequence
                    && earlier.is_some_and(|&earlier| self.symbols[earlier].attributes.deferred_length)
                {
                    return not_built(name.span, "with `SEQUENCE`, a component after a deferred length is");
                }
                defaults.push(self.component_default(id, entity)?);
            }
        }
        self.component_directives(scope, &definition.components);
        let ty = self.lay_out_type(name, scope, is_sequence)?;
        let has_default = defaults.iter().any(Option::is_some);
        let default = has_default.then(|| Expr::scalar(ty, ExprKind::Structure(defaults), name.span));
        let identity = if is_sequence { name.text.clone() } else { self.qualified(name) };
        let (bindings, generics, finals) = Default::default();
        Ok(DerivedType { ty, scope, default, parent, is_abstract, identity, bindings, generics, finals })
    }

    /// A name of the present scope, with those of the scopes around it.
    fn qualified(&mut self, name: &ast::Name) -> String {
        let heading = self.tree.header.as_ref().and_then(|header| header.name.as_ref());
        let unit = match self.own().symbol {
            Some(procedure) => self.symbols[procedure].linked_name(),
            None => heading.map_or("", |name| &name.text),
        };
        // No other file can name what a `BLOCK` defines.
        let block = if self.at.scope == self.unit_scope { 0 } else { self.at.scope.0 };
        format!("{unit} {block} {}", name.text)
    }

    /// Its bounds and length name what the scope around the type has, never another component.
    fn component(
        &mut self,
        id: SymbolId,
        spec: &'a ast::TypeSpec,
        attributes: &'a [ast::Attribute],
        entity: &'a ast::Entity,
    ) -> Checked<()> {
        let (name, mut written) = (&entity.declarator.name, entity.declarator.list.as_ref());
        let is_procedure = matches!(spec.base, TypeName::Procedure(_) | TypeName::Function(_));
        let (own, mut is_coarray) = (&mut self.symbols[id].attributes, entity.declarator.cobounds.is_some());
        for attribute in attributes {
            match &attribute.kind {
                AttributeKind::Dimension(dims) => written = written.or(Some(dims)),
                AttributeKind::Public | AttributeKind::Private => {
                    own.private = matches!(attribute.kind, AttributeKind::Private)
                }
                AttributeKind::Allocatable => own.allocatable = true,
                AttributeKind::Pointer if is_procedure => own.callable = true,
                AttributeKind::Pointer => own.pointer = true,
                AttributeKind::Contiguous => own.contiguous = true,
                AttributeKind::NoPass | AttributeKind::Pass(_) if is_procedure => {}
                AttributeKind::Codimension(_) => is_coarray = true,
                _ => return fail(attribute.span, "a component cannot have this attribute", "remove it"),
            }
        }
        let own = *own;
        self.symbols[id].entity = Entity::Variable(Variable::scalar(Type::LONG));
        if is_coarray {
            self.check_coarrays(name.span)?;
        }
        if is_procedure {
            if !own.callable || own.allocatable || written.is_some() {
                return fail(name.span, "a procedure in a type must be one pointer", "declare it `POINTER`");
            }
            self.symbols.bound_names.insert(name.text.clone());
            return Ok(());
        }
        let declared = match &spec.base {
            TypeName::Derived(wanted) | TypeName::Class(wanted)
                if own.is_movable() && self.coming_types.contains(&(self.at.scope, wanted.text.as_str())) =>
            {
                self.untyped_components.push((id, wanted));
                Declared { is_class: matches!(spec.base, TypeName::Class(_)), ..Declared::plain(Type::LONG) }
            }
            _ => self.type_spec(spec, entity.size.as_ref())?,
        };
        let (length, written) =
            (self.length_in_declaration(id, declared)?, written.map_or(&[][..], Vec::as_slice));
        let dims = match self.gets_dope(id, written)? {
            true => self.described_dims(id, written)?,
            false => written.iter().map(|item| self.dim(item, false)).collect::<Checked<_>>()?,
        };
        let variable = Variable { length, dims, ..Variable::scalar(declared.ty) };
        let has_length = variable.element_bytes().is_some() || self.symbols[id].attributes.deferred_length;
        if !has_length || (!own.is_movable() && variable.bytes().is_none()) {
            let message = format!("the size of `{}` must be constant", name.text);
            return fail(name.span, message, "define its bounds and length with `PARAMETER`");
        }
        (self.symbols[id].entity, self.symbols[id].rank) = (Entity::Variable(variable), written.len());
        Ok(())
    }

    fn component_default(&mut self, id: SymbolId, entity: &'a ast::Entity) -> Checked<Option<Expr>> {
        let (own, span) = (self.symbols[id].attributes, entity.declarator.span);
        match &entity.initial {
            None if own.allocatable => Ok(Some(self.null_for(id, span))),
            None if own.pointer => Ok(None),
            None => Ok(self.symbols.default_of(self.var(id).ty).cloned()),
            Some(Initializer::Target(target)) if own.callable => self.procedure_target(target).map(Some),
            Some(Initializer::Target(written)) if own.pointer => {
                match self.data_target(id, written, false)? {
                    target
                        if target
                            .designator()
                            .is_some_and(|part| self.symbols.module_of(part.root()).is_none()) =>
                    {
                        not_built(written.span, "a default target that is no module's variable is")
                    }
                    target => self.static_target(target).map(Some),
                }
            }
            Some(Initializer::Value(value)) if !own.is_movable() && !own.callable => {
                let value = self.operand(value).and_then(|value| self.component_value(id, value))?;
                self.static_value(value).map(Some)
            }
            Some(_) => {
                fail(span, "this is no default value", "write `= value`, or for a pointer `=> NULL()`")
            }
        }
    }

    /// Two definitions with `SEQUENCE` that agree are one type.
    fn lay_out_type(&mut self, name: &ast::Name, scope: ScopeId, is_sequence: bool) -> Checked<Type> {
        let stored = |(id, symbol): (SymbolId, &Symbol)| {
            let variable = self.var(id);
            if symbol.attributes.described {
                let words = handle_words(
                    symbol.rank,
                    Varying::of(symbol.attributes.polymorphic, symbol.attributes.deferred_length),
                );
                return (symbol.name.clone(), Type::LONG, vec![0..=words as i64 - 1]);
            }
            let length = variable.length.as_ref().and_then(Expr::as_int).map(|length| 1..=length);
            let bounds = variable
                .dims
                .iter()
                .filter_map(|dim| Some(dim.lower.as_int()?..=dim.upper.as_ref()?.as_int()?));
            let ty = if variable.ty == Type::Char { Type::Int(1) } else { variable.ty };
            (symbol.name.clone(), ty, length.into_iter().chain(bounds).collect::<Vec<_>>())
        };
        let parts: Vec<_> = self.symbols.members(scope).map(stored).collect();
        let key = format!("{} {parts:?}", name.text);
        if let Some(&ty) = self.symbols.sequence_types.get(&key).filter(|_| is_sequence) {
            return Ok(ty);
        }
        let is_string =
            |(id, symbol): (SymbolId, &Symbol)| self.var(id).ty == Type::Char && !symbol.attributes.described;
        let strings: Vec<_> = self.symbols.members(scope).map(is_string).collect();
        let Some(ty) = self.add_record(&name.text, parts) else {
            return fail(
                name.span,
                "a value of this type would take 4 GiB or more",
                "make its arrays smaller",
            );
        };
        let strings = (0..).zip(strings).filter(|each| each.1).map(|(index, _)| (ty, ComponentId(index)));
        self.symbols.layouts.strings.extend(strings);
        self.symbols.sequence_types.extend(is_sequence.then_some((key, ty)));
        Ok(ty)
    }

    /// `None` if it is too large.
    pub fn add_record(&mut self, name: &str, parts: Vec<Stored>) -> Option<Type> {
        let records = &mut self.symbols.layouts.records;
        let is_taken = records.iter().any(|(_, record)| record.name == name);
        records.add(
            &if is_taken { format!("{name}.{}", records.iter().count()) } else { name.to_owned() },
            parts,
        )
    }

    /// The type in `TYPE(name)`.
    pub fn named_type(&mut self, name: &ast::Name) -> Checked<Type> {
        let id = self.symbol(name);
        let id = self.homonym(id).unwrap_or(id);
        match &self.symbols[id].entity {
            Entity::Type(derived) => Ok(derived.ty),
            Entity::Undecided if !self.symbols[id].is_broken => fail(
                name.span,
                format!("there is no type `{}`", name.text),
                "define it first, or `USE` or `IMPORT` it",
            ),
            _ => self.misuse(id, name.span, "a type"),
        }
    }
}
