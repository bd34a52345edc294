//! Derived types: their definitions, their components, their constructors and their values as static data.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::limits::DATA_TRIPS;
use oxyc_ir::source::Span;
use oxyc_ir::{ComponentId, Initial, Type};

use super::constant::from_value;
use super::failure::{Checked, REPORTED, fail, mismatch, not_built};
use super::resolver::Resolver;
use super::written::keyword;
use crate::sema::expr::{Designator, Entries, Expr, ExprKind};
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::scope::ScopeKind;
use crate::sema::symbol::{DerivedType, Entity, Storage, Symbol, Variable};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast::{self, AttributeKind, Declaration, Initializer};
use crate::syntax::directive::nearest;

impl<'a> Resolver<'a> {
    pub fn type_definition(&mut self, definition: &'a ast::TypeDefinition) {
        let id = self.beside_generic(&definition.name, Role::Defined);
        match self.attempt(|this| this.derived_type(definition)) {
            Some(derived) => {
                self.symbols.types.entry(derived.ty).or_insert(id);
                self.symbols[id].entity = Entity::Type(derived);
            }
            None => self.symbols[id].is_broken = true,
        }
    }

    fn derived_type(&mut self, definition: &'a ast::TypeDefinition) -> Checked<DerivedType> {
        let name = &definition.name;
        if let Some(parameter) = definition.parameters.first() {
            return not_built(parameter.span, "parameterised derived types are");
        }
        if let Some(bound) =
            definition.bindings.iter().map(|each| &each.name).chain(&definition.finals).next()
        {
            return not_built(bound.span, "type-bound and final procedures are");
        }
        let mut is_sequence = definition.is_sequence;
        for attribute in &definition.attributes {
            match attribute.kind {
                AttributeKind::Public | AttributeKind::Private => self.access(attribute, Some(name)),
                AttributeKind::Bind(_) => is_sequence = true,
                _ => return not_built(attribute.span, "type extension is"),
            }
        }
        let scope = self.symbols.add_scope(ScopeKind::Type, Some(self.at.scope));
        let mut defaults = Vec::new();
        for (declaration, span) in &definition.components.declarations {
            let Declaration::Typed(spec, attributes, entities) = declaration else { return Err(REPORTED) };
            self.reach(*span);
            for entity in entities {
                let id =
                    self.component(scope, spec, attributes, entity, definition.has_private_components)?;
                defaults.push(match &entity.initial {
                    Some(Initializer::Value(value)) => {
                        let value = self.operand(value).and_then(|value| self.component_value(id, value))?;
                        Some(self.static_value(value)?)
                    }
                    Some(_) => {
                        return fail(entity.declarator.span, "this is no default value", "write `= value`");
                    }
                    None => self.symbols.default_of(self.var(id).ty).cloned(),
                });
            }
        }
        let ty = self.lay_out_type(name, scope, is_sequence)?;
        let has_default = defaults.iter().any(Option::is_some);
        let default = has_default.then(|| Expr::scalar(ty, ExprKind::Structure(defaults), name.span));
        Ok(DerivedType { ty, scope, default })
    }

    /// Its bounds and length name what the scope around the type has, never another component.
    fn component(
        &mut self,
        scope: ScopeId,
        spec: &'a ast::TypeSpec,
        attributes: &'a [ast::Attribute],
        entity: &'a ast::Entity,
        mut is_private: bool,
    ) -> Checked<SymbolId> {
        let (name, mut written) = (&entity.declarator.name, entity.declarator.list.as_ref());
        for attribute in attributes {
            match &attribute.kind {
                AttributeKind::Dimension(dims) => written = written.or(Some(dims)),
                AttributeKind::Public | AttributeKind::Private => {
                    is_private = matches!(attribute.kind, AttributeKind::Private)
                }
                AttributeKind::Allocatable => return not_built(attribute.span, "allocatable components are"),
                AttributeKind::Pointer
                | AttributeKind::Contiguous
                | AttributeKind::NoPass
                | AttributeKind::Pass(_) => {
                    return not_built(attribute.span, "pointer components are");
                }
                _ => return fail(attribute.span, "a component cannot have this attribute", "remove it"),
            }
        }
        if self.symbols.own(scope, &name.text).is_some() {
            return fail(
                name.span,
                format!("there are two components `{}`", name.text),
                "rename one of them",
            );
        }
        let declared = self.type_spec(spec, entity.size.as_ref())?;
        let length = if declared.ty == Type::Char { self.declared_length(declared)? } else { None };
        let dims =
            written.into_iter().flatten().map(|item| self.dim(item, false)).collect::<Checked<Vec<_>>>()?;
        let (rank, storage, initial) = (dims.len(), Storage::Local, Vec::new());
        let variable = Variable { ty: declared.ty, length, dims, storage, initial, distribution: None };
        if variable.bytes().is_none() {
            let message = format!("the size of `{}` must be constant", name.text);
            return fail(name.span, message, "define its bounds and length with `PARAMETER`");
        }
        let id = self.symbols.declare(scope, &name.text, name.span);
        self.record(Referent::Symbol(id), Role::Declared, name.span);
        let symbol = &mut self.symbols[id];
        (symbol.entity, symbol.rank, symbol.attributes.private) =
            (Entity::Variable(variable), rank, is_private);
        Ok(id)
    }

    /// Two definitions with `SEQUENCE` that agree are one type.
    fn lay_out_type(&mut self, name: &ast::Name, scope: ScopeId, is_sequence: bool) -> Checked<Type> {
        let stored = |(id, symbol): (SymbolId, &Symbol)| {
            let variable = self.var(id);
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
        let strings: Vec<_> =
            self.symbols.members(scope).map(|(id, _)| self.var(id).ty == Type::Char).collect();
        let layouts = &mut self.symbols.layouts;
        let is_taken = layouts.records.iter().any(|(_, record)| record.name == name.text);
        let own = if is_taken {
            format!("{}.{}", name.text, layouts.records.iter().count())
        } else {
            name.text.clone()
        };
        let Some(ty) = layouts.records.add(&own, parts) else {
            return fail(
                name.span,
                "a value of this type would take 4 GiB or more",
                "make its arrays smaller",
            );
        };
        layouts
            .strings
            .extend((0..).zip(strings).filter(|each| each.1).map(|(index, _)| (ty, ComponentId(index))));
        self.symbols.sequence_types.extend(is_sequence.then_some((key, ty)));
        Ok(ty)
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

    /// The symbol of the component of that name.
    fn member_of(&mut self, record: Type, name: &ast::Name) -> Checked<SymbolId> {
        let (symbol, derived) = self.symbols.type_of(record).expect("it is a derived type");
        let Some(id) = self.symbols.own(derived.scope, &name.text) else {
            let names = self.symbols.members(derived.scope).map(|(_, member)| member.name.as_str());
            let help = nearest(&name.text, names)
                .map_or("correct the name".to_owned(), |meant| format!("did you mean `{meant}`?"));
            let error =
                Diagnostic::error(name.span, format!("`{}` has no component `{}`", symbol.name, name.text));
            return Err(error.with_label(symbol.span, "defined here").with_help(help).into());
        };
        if self.symbols[id].attributes.private
            && self.symbols.visible(self.at.scope).all(|scope| scope != symbol.scope)
        {
            let error = Diagnostic::error(name.span, format!("the component `{}` is private", name.text));
            let error = error.with_label(self.symbols[id].span, "declared here");
            return Err(error.with_help("reach it through a procedure of its module").into());
        }
        self.record(Referent::Symbol(id), Role::Use, name.span);
        Ok(id)
    }

    /// `base%part`. It is a constant if the base is, and otherwise a variable.
    pub fn select(&mut self, base: Expr, part: &'a ast::Section, span: Span) -> Checked<Expr> {
        if !base.ty.is_record() {
            if matches!(part.name.text.as_str(), "re" | "im" | "kind" | "len") {
                return not_built(part.name.span, "`%RE`, `%IM`, `%KIND` and `%LEN` are");
            }
            return mismatch(base.span, base.ty, "a value of a derived type");
        }
        let (id, base) = (self.member_of(base.ty, &part.name)?, self.read(base)?);
        let (variable, members) = (self.var(id), &self.symbols[self.symbols[id].scope].members);
        if let (ExprKind::Structure(values), None) = (&base.kind, &part.list)
            && let Some(Some(value)) =
                members.iter().position(|&member| member == id).map(|index| &values[index])
            && value.rank == variable.dims.len()
            && value.as_string().is_none_or(|bytes| Some(bytes.len() as u64) == variable.element_bytes())
        {
            return Ok(Expr { span, ..value.clone() });
        }
        if base.rank > 0 && variable.ty == Type::Char {
            return not_built(span, "a string in each element of an array is");
        }
        let outer = base.rank;
        let designator = Designator { parent: Some(base.into()), ..Designator::whole(id, span) };
        let selected = self.subscripted(designator, &part.name, part.list.as_deref())?;
        if outer > 0 && selected.rank > outer {
            return fail(span, "only one part of this can be an array", "give the other its subscripts");
        }
        Ok(selected)
    }

    pub fn is_constructor(&self, written: &ast::Expr) -> bool {
        let ast::ExprKind::Apply(name, _) = &written.kind else { return false };
        self.find(&name.text).is_some_and(|id| matches!(self.symbols[id].entity, Entity::Type(_)))
    }

    pub fn structure_constructor(
        &mut self,
        id: SymbolId,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let Entity::Type(DerivedType { ty, scope, default }) = &self.symbols[id].entity else {
            unreachable!("it is a type")
        };
        let (ty, members) = (*ty, self.symbols[*scope].members.clone());
        let defaults = match default {
            Some(Expr { kind: ExprKind::Structure(defaults), .. }) => defaults.clone(),
            _ => vec![None; members.len()],
        };
        let mut values = vec![None; members.len()];
        for (position, item) in list.iter().enumerate() {
            let (word, written) = keyword(item);
            let named =
                |word: &ast::Name| members.iter().position(|&member| self.symbols[member].name == word.text);
            let Some(place) =
                word.map_or(Some(position), named).filter(|&place| matches!(values.get(place), Some(None)))
            else {
                let message = format!("`{}` has no component for this value", self.symbols[id].name);
                return fail(item.span, message, "give one value for each component");
            };
            let value = self.operand(written)?;
            values[place] = Some(self.component_value(members[place], value)?);
        }
        for ((value, default), member) in values.iter_mut().zip(defaults).zip(members) {
            *value = value.take().or(default);
            if value.is_none() {
                let message = format!("the component `{}` needs a value", self.symbols[member].name);
                return fail(span, message, "give it one here, or a default in the type");
            }
        }
        Ok(Expr::scalar(ty, ExprKind::Structure(values), span))
    }

    /// A value as it is assigned to a variable or a component.
    pub fn component_value(&mut self, id: SymbolId, value: Expr) -> Checked<Expr> {
        let target = self.designate(Designator::whole(id, value.span));
        self.check_assignable(&target, &value)?;
        self.coerce(value, target.ty)
    }

    /// A value with all its parts worked out, which must be constant.
    pub fn static_value(&mut self, mut value: Expr) -> Checked<Expr> {
        let parts: Vec<&mut Expr> = match &mut value.kind {
            _ if !value.ty.is_record() => return self.as_constant(value),
            ExprKind::Structure(values) => values.iter_mut().flatten().collect(),
            ExprKind::Constructor(items, _) if items.iter().all(|item| matches!(item, Entries::Value(_))) => {
                items
                    .iter_mut()
                    .filter_map(|item| if let Entries::Value(part) = item { Some(part) } else { None })
                    .collect()
            }
            ExprKind::Designator(_) | ExprKind::Call(..) => return Self::not_constant(value.span),
            _ => return not_built(value.span, "such a constant of a derived type is"),
        };
        for part in parts {
            *part = self.static_value(part.clone())?;
        }
        Ok(value)
    }

    /// The data that give a variable or a component a static value, from its own start.
    pub fn image(&mut self, id: SymbolId, value: &Expr) -> Checked<Vec<Initial>> {
        let variable = self.var(id);
        let (ty, size, count) =
            (variable.ty, variable.element_bytes().unwrap_or(0), variable.elements().unwrap_or(0));
        let mut elements = Vec::new();
        list_elements(value, &mut elements);
        let (mut image, repeats) = (Vec::new(), if value.rank == 0 { count } else { 1 });
        for (index, element) in (0..).zip(&elements) {
            let ExprKind::Structure(values) = &element.kind else {
                image.push(Initial {
                    offset: index * size,
                    count: repeats,
                    value: self.datum(element, ty, size)?,
                });
                continue;
            };
            let scope = self.symbols.type_of(ty).expect("it is a derived type").1.scope;
            let record = self.symbols.layouts.records.of(ty).expect("it is a record");
            let starts: Vec<_> = record.components.values().map(|component| component.offset).collect();
            let mut parts = Vec::new();
            for ((member, value), start) in
                self.symbols[scope].members.clone().into_iter().zip(values).zip(starts)
            {
                let own = value.as_ref().map(|value| self.image(member, value)).transpose()?;
                parts.extend(
                    own.into_iter().flatten().map(|part| Initial { offset: start + part.offset, ..part }),
                );
            }
            if repeats.saturating_mul(parts.len() as u64) > DATA_TRIPS {
                return not_built(self.symbols[id].span, "a static array with so many default values is");
            }
            for start in
                (index..index + repeats).map(|element| element * size).take_while(|_| !parts.is_empty())
            {
                image
                    .extend(parts.iter().map(|part| Initial { offset: start + part.offset, ..part.clone() }));
            }
        }
        image.retain(|part| part.count > 0);
        Ok(image)
    }
}

/// The scalars of a static value, in order.
fn list_elements(value: &Expr, found: &mut Vec<Expr>) {
    match &value.kind {
        ExprKind::ConstantArray(array) => {
            found.extend(array.values.iter().map(|element| from_value(element.clone(), value.span)))
        }
        ExprKind::Constructor(items, _) => {
            for item in items {
                if let Entries::Value(part) = item {
                    list_elements(part, found);
                }
            }
        }
        _ => found.push(value.clone()),
    }
}
