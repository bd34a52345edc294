//! Type-bound procedures, final procedures, and the components that point to procedures.

use oxyc_ir::Type;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::arguments::{Given, Passed};
use super::derived::definitions;
use super::failure::{Checked, REPORTED, fail, not_built};
use super::resolver::Resolver;
use crate::sema::expr::{Actual, Call, Expr, ExprKind, Procedure};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::Jump;
use crate::sema::symbol::{Binding, DerivedType, Entity, Generic};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast::{self, AttributeKind, Declaration, TypeName};

impl<'a> Resolver<'a> {
    /// Gives the types of the present scope their procedures, which may have been declared after them.
    pub fn complete_types(&mut self, specification: &'a ast::Specification) {
        for definition in definitions(specification) {
            let Some(id) = self.symbols.own(self.at.scope, &definition.name.text) else { continue };
            let id = self.homonym(id).unwrap_or(id);
            if matches!(self.symbols[id].entity, Entity::Type(_)) {
                let done = self.attempt_at(definition.name.span, |this| this.complete_type(id, definition));
                self.symbols[id].is_broken |= done.is_none();
            }
        }
    }

    fn derived_mut(&mut self, id: SymbolId) -> &mut DerivedType {
        let Entity::Type(derived) = &mut self.symbols[id].entity else { unreachable!("it is a type") };
        derived
    }

    fn complete_type(&mut self, id: SymbolId, definition: &'a ast::TypeDefinition) -> Checked<()> {
        let DerivedType { scope, parent, is_abstract, .. } = *self.derived_mut(id);
        for (declaration, _) in &definition.components.declarations {
            let Declaration::Typed(spec, attributes, entities) = declaration else { continue };
            for entity in entities {
                let component = self.symbols.own(scope, &entity.declarator.name.text).ok_or(REPORTED)?;
                self.complete_component(component, spec, attributes)?;
            }
        }
        let inherited = parent.and_then(|parent| self.symbols.derived(parent));
        let (mut bindings, mut generics) =
            inherited.map(|parent| (parent.bindings.clone(), parent.generics.clone())).unwrap_or_default();
        for written in &definition.bindings {
            let binding = self.binding(written, definition.has_private_bindings)?;
            match bindings.iter_mut().find(|earlier| earlier.name == binding.name) {
                Some(earlier) => *earlier = self.overriding(earlier, binding)?,
                None => bindings.push(binding),
            }
        }
        for ast::Generic { name, specifics, .. } in &definition.generics {
            let number = |specific: &ast::Name| match bindings
                .iter()
                .position(|own| own.name == specific.text)
            {
                Some(number) => Ok(number),
                None => fail(specific.span, "the type has no such binding", "list it after `PROCEDURE ::`"),
            };
            generics.push((name.text.clone(), specifics.iter().map(number).collect::<Checked<_>>()?));
        }
        if let Some(open) = bindings.iter().find(|binding| binding.is_deferred && !is_abstract) {
            let message = format!("`{}` has no procedure for `{}`", definition.name.text, open.name);
            let error =
                Diagnostic::error(definition.name.span, message).with_label(open.span, "it is deferred here");
            return Err(error.with_help("bind one, or make the type `ABSTRACT`").into());
        }
        let names = bindings.iter().map(|binding| &binding.name).chain(generics.iter().map(|each| &each.0));
        self.symbols.bound_names.extend(names.cloned());
        let finals =
            definition.finals.iter().map(|name| self.final_procedure(name)).collect::<Checked<_>>()?;
        let derived = self.derived_mut(id);
        (derived.bindings, derived.generics, derived.finals) = (bindings, generics, finals);
        Ok(())
    }

    fn complete_component(
        &mut self,
        id: SymbolId,
        spec: &'a ast::TypeSpec,
        attributes: &[ast::Attribute],
    ) -> Checked<()> {
        match &spec.base {
            TypeName::Procedure(Some(name)) if let Some(result) = self.intrinsic_result(name) => {
                self.symbols[id].result_type = Some(result)
            }
            TypeName::Procedure(Some(name)) => {
                let model = self.with_interface(name)?;
                self.symbols[id].interface = self.symbols[model].interface.clone();
            }
            TypeName::Function(result) => {
                self.symbols[id].result_type = Some(self.type_spec(result, None)?.ty)
            }
            TypeName::Procedure(None) => {}
            _ => return Ok(()),
        }
        self.symbols[id].pass = self.passed_dummy(id, attributes, self.symbols[id].span)?;
        Ok(())
    }

    fn binding(&mut self, written: &'a ast::Binding, mut is_private: bool) -> Checked<Binding> {
        let (name, procedure) = (&written.name, self.with_interface(&written.procedure)?);
        let (mut is_deferred, mut may_be_overridden) = (false, true);
        for attribute in &written.attributes {
            match attribute.kind {
                AttributeKind::Deferred => is_deferred = true,
                AttributeKind::NonOverridable => may_be_overridden = false,
                AttributeKind::Private | AttributeKind::Public => {
                    is_private = matches!(attribute.kind, AttributeKind::Private)
                }
                AttributeKind::NoPass | AttributeKind::Pass(_) => {}
                _ => return fail(attribute.span, "a binding cannot have this attribute", "remove it"),
            }
        }
        let symbol = &self.symbols[procedure];
        if !is_deferred && (symbol.is_internal() || !matches!(symbol.entity, Entity::Procedure)) {
            let message = format!("`{}` is no module procedure or external procedure", symbol.name);
            return fail(written.procedure.span, message, "name one, or make the binding `DEFERRED`");
        }
        let pass = self.passed_dummy(procedure, &written.attributes, name.span)?;
        let (private_to, span) = (is_private.then_some(self.at.scope), name.span);
        Ok(Binding {
            name: name.text.clone(),
            procedure,
            pass,
            is_deferred,
            may_be_overridden,
            private_to,
            span,
        })
    }

    fn overriding(&self, earlier: &Binding, binding: Binding) -> Checked<Binding> {
        let shape = |each: &Binding| {
            let interface = self.symbols[each.procedure].interface.as_ref()?;
            Some((interface.dummies.len(), interface.result.is_some(), each.pass))
        };
        let why = match () {
            () if !earlier.may_be_overridden => "cannot be overridden",
            () if shape(earlier) != shape(&binding) => {
                "has other arguments than the binding that it overrides"
            }
            () => return Ok(binding),
        };
        let error = Diagnostic::error(binding.span, format!("`{}` {why}", binding.name));
        Err(error.with_label(earlier.span, "first bound here").with_help("give it another name").into())
    }

    /// The position of the dummy that is given the object.
    fn passed_dummy(
        &self,
        id: SymbolId,
        attributes: &[ast::Attribute],
        span: Span,
    ) -> Checked<Option<usize>> {
        let mut wanted = None;
        for attribute in attributes {
            match &attribute.kind {
                AttributeKind::NoPass => return Ok(None),
                AttributeKind::Pass(name) => wanted = name.as_ref(),
                _ => {}
            }
        }
        let is_meant = |dummy: &Option<SymbolId>| {
            dummy.is_some_and(|dummy| wanted.is_none_or(|name| self.symbols[dummy].name == name.text))
        };
        match self.symbols[id].interface.as_ref().and_then(|own| own.dummies.iter().position(is_meant)) {
            None => {
                fail(span, "this procedure has no argument for the object", "give it one, or add `NOPASS`")
            }
            position => Ok(position),
        }
    }

    fn final_procedure(&mut self, name: &ast::Name) -> Checked<SymbolId> {
        let id = self.with_interface(name)?;
        match self.symbols[id].interface.as_deref() {
            Some(interface) if matches!(interface.dummies[..], [Some(_)]) && interface.result.is_none() => {
                Ok(id)
            }
            _ => {
                fail(name.span, "a final procedure is a subroutine with one argument", "correct its heading")
            }
        }
    }

    /// Whether `base%name` is a procedure.
    pub fn is_bound(&self, ty: Type, name: &str) -> bool {
        let is_broken = self.symbols.type_of(ty).is_some_and(|(symbol, _)| symbol.is_broken);
        match self.find_component(ty, name) {
            Some(id) => self.symbols[id].attributes.callable,
            None => is_broken || !self.symbols.bindings_named(ty, name).is_empty(),
        }
    }

    /// `object%name(list)`, with its alternate returns.
    pub fn bound_call(
        &mut self,
        object: Expr,
        name: &'a ast::Name,
        list: &'a [ast::Expr],
        is_function: bool,
    ) -> Checked<(Call, Vec<Jump>)> {
        if !self.is_bound(object.ty, &name.text) {
            self.select(object, name, None, name.span)?;
            return fail(name.span, format!("`{}` is no procedure", name.text), "correct the name");
        }
        if let Some(address) = self.callable_component(object.clone(), name, name.span)? {
            let id = address.designator().expect("it is a component").symbol;
            let callee = Procedure::At(id, address.into());
            if self.symbols[id].interface.is_none() {
                let args = list.iter().map(|item| self.actual(item)).collect::<Checked<_>>()?;
                return Ok((Call { callee, args }, Vec::new()));
            }
            let given = list.iter().map(|item| self.given(item)).collect::<Checked<Vec<_>>>()?;
            self.check_kind_of_call(id, name, is_function)?;
            return self.call_of(
                callee,
                self.with_object(id, self.symbols[id].pass, &object, given),
                name.span,
            );
        }
        let given = list.iter().map(|item| self.given(item)).collect::<Checked<Vec<_>>>()?;
        let all =
            |binding: &Binding| self.with_object(binding.procedure, binding.pass, &object, given.clone());
        let candidates = self.symbols.bindings_named(object.ty, &name.text);
        let (number, binding) = match &candidates[..] {
            [] => return Err(REPORTED),
            [only] if only.1.name == name.text => {
                if only
                    .1
                    .private_to
                    .is_some_and(|home| self.symbols.visible(self.at.scope).all(|scope| scope != home))
                {
                    let error =
                        Diagnostic::error(name.span, format!("the binding `{}` is private", name.text));
                    let error = error.with_label(only.1.span, "declared here");
                    return Err(error.with_help("reach it through a procedure of its module").into());
                }
                only
            }
            _ if let Some(chosen) = self.fitting(&candidates, all, is_function) => chosen,
            _ => {
                let specifics = candidates.iter().map(|(_, binding)| binding.procedure).collect();
                return self.no_specific(
                    &name.text,
                    &Generic { specifics, homonym: None },
                    &given,
                    name.span,
                );
            }
        };
        let given = all(binding);
        self.record(Referent::Symbol(binding.procedure), Role::Use, name.span);
        self.check_kind_of_call(binding.procedure, name, is_function)?;
        let callee = self.dispatched(object, *number, binding)?;
        self.call_of(callee, given, name.span)
    }

    /// The call that an operator or an assignment stands for, if a generic binding of an operand has a specific for it.
    pub fn bound_operation(&mut self, name: &str, given: &[Given<'a>], span: Span) -> Checked<Option<Call>> {
        for (position, operand) in given.iter().enumerate() {
            let Passed::Actual(Actual::Reference(object)) = &operand.passed else { continue };
            let mut candidates = self.symbols.bindings_named(object.ty, name);
            candidates.retain(|(_, binding)| binding.pass == Some(position));
            if let Some((number, binding)) =
                self.fitting(&candidates, |_| given.to_vec(), name != "assignment(=)")
            {
                let callee = self.dispatched(object.clone(), *number, binding)?;
                return Ok(Some(self.call_of(callee, given.to_vec(), span)?.0));
            }
        }
        Ok(None)
    }

    /// The specific of a generic such as `write(formatted)` for a type, with its number if it is a binding.
    pub fn transferring(&self, generic: &str, ty: Type) -> Option<(SymbolId, Option<(usize, Binding)>)> {
        if let Some(bound) = self.symbols.bindings_named(ty, generic).pop() {
            return Some((bound.1.procedure, Some(bound)));
        }
        let Entity::Generic(Generic { specifics, .. }) = &self.symbols[self.find(generic)?].entity else {
            return None;
        };
        let takes = |id: &SymbolId| {
            let first =
                self.symbols[*id].interface.as_ref().and_then(|interface| *interface.dummies.first()?);
            first.is_some_and(|first| {
                self.symbols[first].variable().is_some() && self.symbols.admits(first, ty)
            })
        };
        Some((specifics.iter().copied().find(takes)?, None))
    }

    /// Of an assignment to a value of the type, which may call procedures for its components.
    pub fn check_component_assignments(&self, ty: Type) -> Checked<()> {
        let interfaces =
            self.symbols.component_assignments(ty).into_iter().flat_map(|id| &self.symbols[id].interface);
        let mut dummies =
            interfaces.flat_map(|interface| interface.dummies.iter().flatten()).map(|&id| &self.symbols[id]);
        if dummies.any(|dummy| dummy.rank > 0 || dummy.attributes.is_movable() || dummy.attributes.value) {
            return not_built(
                self.span,
                "a component's own assignment that takes arrays, pointers or allocatables is",
            );
        }
        Ok(())
    }

    /// The one that takes the arguments. One that is not elemental goes first.
    fn fitting<'c>(
        &self,
        candidates: &'c [(usize, Binding)],
        given: impl Fn(&Binding) -> Vec<Given<'a>>,
        is_function: bool,
    ) -> Option<&'c (usize, Binding)> {
        let rated = |each: &'c (usize, Binding)| {
            Some((self.fit(each.1.procedure, &given(&each.1), is_function)?, each))
        };
        candidates
            .iter()
            .filter_map(rated)
            .min_by_key(|&(is_elemental, _)| is_elemental)
            .map(|(_, each)| each)
    }

    /// The arguments, with the object among them if it is passed.
    fn with_object(
        &self,
        id: SymbolId,
        pass: Option<usize>,
        object: &Expr,
        mut given: Vec<Given<'a>>,
    ) -> Vec<Given<'a>> {
        let Some(position) = pass else { return given };
        let (span, passed) = (object.span, Passed::Actual(Actual::Reference(object.clone())));
        if position <= given.iter().take_while(|each| each.keyword.is_none()).count() {
            given.insert(position, Given { keyword: None, written: None, span, passed });
        } else {
            let dummy = self.symbols[id].interface.as_ref().and_then(|interface| interface.dummies[position]);
            let keyword = dummy.map(|dummy| ast::Name { text: self.symbols[dummy].name.clone(), span });
            given.push(Given { keyword, written: None, span, passed });
        }
        given
    }

    /// The procedure that an object has for a binding.
    pub fn dispatched(&mut self, object: Expr, number: usize, binding: &Binding) -> Checked<Procedure> {
        let span = object.span;
        if binding.may_be_overridden && self.symbols.is_polymorphic(&object) {
            if object.designator().is_some_and(|part| {
                part.path().flat_map(|each| each.parts()).any(|index| self.has_effects(index))
            }) {
                return not_built(span, "an impure function in the subscripts of such an object is");
            }
            let address = Expr::scalar(Type::LONG, ExprKind::Binding(object.into(), number), span);
            return Ok(Procedure::At(binding.procedure, address.into()));
        }
        if binding.is_deferred {
            let message = format!("`{}` is deferred in the type of this", binding.name);
            return fail(span, message, "call it on an object of a type that is not abstract");
        }
        Ok(Procedure::External(binding.procedure))
    }

    pub fn has_effects(&self, value: &Expr) -> bool {
        let is_impure =
            |call: &Call| !call.interface(self.symbols).is_some_and(|interface| interface.is_pure);
        value.find(&|part| matches!(&part.kind, ExprKind::Call(call, _) if is_impure(call))).is_some()
    }
}
