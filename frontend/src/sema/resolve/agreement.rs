//! Whether procedures agree with what they stand for: a dummy, a pointer, a binding, or a generic's other specifics.

use std::collections::HashMap;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::derived::definitions;
use super::failure::Checked;
use super::resolver::Resolver;
use crate::sema::ids::SymbolId;
use crate::sema::symbol::{DerivedType, Entity, Interface};
use crate::syntax::ast;

impl<'a> Resolver<'a> {
    /// How a dummy or a result is declared, as far as a call depends on that. `None` if it is no variable.
    fn characteristics(&self, id: SymbolId) -> Option<String> {
        let (symbol, own) = (&self.symbols[id], self.symbols[id].attributes);
        let ty = symbol.variable().filter(|_| !symbol.is_broken && !own.callable)?.ty;
        let has_shape = own.described && !own.explicit_shape && symbol.rank > 0;
        let rank = if has_shape { symbol.rank } else { 0 };
        let words = [
            (has_shape && own.dummy && !own.is_movable(), " and assumed shape"),
            (own.polymorphic, ", polymorphic"),
            (own.allocatable, ", allocatable"),
            (own.pointer, ", a pointer"),
            (own.value || own.copied, ", passed by value"),
        ];
        Some(
            self.describe_value(ty, rank)
                + &words.iter().filter(|word| word.0).map(|word| word.1).collect::<String>(),
        )
    }

    /// Fails unless a procedure can be called through the interface of a model. The dummy at `pass` has a type of its own.
    pub fn check_agrees(
        &self,
        id: SymbolId,
        model: SymbolId,
        pass: Option<usize>,
        span: Span,
    ) -> Checked<()> {
        let (symbol, wanted) = (&self.symbols[id], &self.symbols[model]);
        let Some((own, other)) = symbol.interface.as_deref().zip(wanted.interface.as_deref()) else {
            return Ok(());
        };
        let error = |why: String, place: Span| {
            let error = Diagnostic::error(
                span,
                format!("`{}` does not agree with `{}`: {why}", symbol.name, wanted.name),
            );
            Err(error
                .with_label(place, "it must agree with this")
                .with_help("make the two interfaces agree")
                .into())
        };
        if own.result.is_some() != other.result.is_some() {
            return error("only one is a function".to_owned(), wanted.span);
        } else if own.dummies.len() != other.dummies.len() {
            return error(
                format!("they take {} and {} arguments", own.dummies.len(), other.dummies.len()),
                wanted.span,
            );
        }
        let dummies = own
            .dummies
            .iter()
            .zip(&other.dummies)
            .enumerate()
            .filter(|&(position, _)| Some(position) != pass);
        for (a, b) in
            dummies.map(|(_, pair)| pair).chain([(&own.result, &other.result)]).filter_map(|(a, b)| a.zip(*b))
        {
            // A dummy with no `EXTERNAL` may be a procedure, of which an implicit type says nothing.
            let is_declared = |id| !self.pending.contains_key(&id) || self.pending(id).declared.is_some();
            if let Some((found, needed)) = self.characteristics(a).zip(self.characteristics(b))
                && found != needed
                && is_declared(a)
                && is_declared(b)
            {
                return error(
                    format!("its `{}` is {found}, not {needed}", self.symbols[a].name),
                    self.symbols[b].span,
                );
            }
        }
        Ok(())
    }

    /// Checks the bindings and generics of the present scope, once its procedures have their interfaces.
    pub fn check_procedures(&mut self, specification: &'a ast::Specification) {
        for definition in definitions(specification) {
            let Some(id) = self.symbols.own(self.at.scope, &definition.name.text) else { continue };
            self.attempt_at(definition.name.span, |this| {
                match &this.symbols[this.homonym(id).unwrap_or(id)].entity {
                    Entity::Type(derived) => this.check_bindings(derived),
                    _ => Ok(()),
                }
            });
        }
        for id in self.symbols[self.at.scope].members.clone() {
            self.attempt(|this| this.check_distinct(id));
            self.attempt(|this| this.check_separate(id));
        }
    }

    /// A procedure that a submodule defines must agree with its interface.
    fn check_separate(&self, id: SymbolId) -> Checked<()> {
        let symbol = &self.symbols[id];
        let declared =
            self.symbols[self.at.scope].parent.and_then(|parent| self.symbols.find(parent, &symbol.name));
        match declared.filter(|&declared| declared != id && symbol.linked_as.is_some()) {
            Some(declared) if self.symbols[declared].linked_as == symbol.linked_as => {
                self.check_agrees(id, declared, None, symbol.span)
            }
            _ => Ok(()),
        }
    }

    fn check_bindings(&self, derived: &DerivedType) -> Checked<()> {
        let inherited = derived
            .parent
            .and_then(|parent| self.symbols.derived(parent))
            .map_or(&[][..], |parent| &parent.bindings);
        for (number, binding) in derived.bindings.iter().enumerate() {
            let earlier = inherited.get(number);
            if earlier.is_some_and(|earlier| earlier.span == binding.span) {
                continue;
            }
            let object = binding.pass.zip(self.symbols[binding.procedure].interface.as_ref());
            if let Some(object) = object
                .and_then(|(position, interface)| interface.dummies[position])
                .filter(|&id| !self.symbols[id].is_broken)
            {
                let (symbol, own) = (&self.symbols[object], self.symbols[object].attributes);
                if symbol.variable().is_none_or(|variable| variable.ty != derived.ty)
                    || !own.polymorphic
                    || own.is_movable()
                    || symbol.rank > 0
                {
                    let wanted = self.describe_value(derived.ty, 0).replacen("TYPE", "CLASS", 1);
                    let message = format!(
                        "`{}` is given the object, so it must be a plain scalar of {wanted}",
                        symbol.name
                    );
                    let error =
                        Diagnostic::error(binding.span, message).with_label(symbol.span, "declared here");
                    return Err(error.with_help("declare it so, or give the binding `NOPASS`").into());
                }
            }
            if let Some(earlier) = earlier {
                self.check_agrees(binding.procedure, earlier.procedure, binding.pass, binding.span)?;
            }
        }
        Ok(())
    }

    /// Fails if two specifics that the present scope declares for a generic take the very same arguments.
    fn check_distinct(&self, id: SymbolId) -> Checked<()> {
        let Entity::Generic(generic) = &self.symbols[id].entity else { return Ok(()) };
        let signature = |interface: &Interface| {
            let each = |dummy: &Option<SymbolId>| {
                let (symbol, own) = (&self.symbols[(*dummy)?], self.symbols[(*dummy)?].attributes);
                let ty = symbol.variable().filter(|_| !symbol.is_broken && !own.callable)?.ty;
                Some((ty, own.ucs4, symbol.rank, own.allocatable, own.pointer))
            };
            interface.dummies.iter().map(each).collect::<Option<Vec<_>>>()
        };
        let mut seen = HashMap::new();
        for symbol in generic
            .specifics
            .iter()
            .rev()
            .map(|&id| &self.symbols[id])
            .filter(|symbol| symbol.scope == self.at.scope)
        {
            if let Some(first) =
                symbol.interface.as_deref().and_then(signature).and_then(|own| seen.insert(own, symbol))
            {
                let message = format!(
                    "`{}` cannot tell `{}` from `{}`",
                    self.symbols[id].name, symbol.name, first.name
                );
                let error = Diagnostic::error(symbol.span, message)
                    .with_label(first.span, "this takes the same arguments");
                return Err(error.with_help("make an argument differ in type, kind or rank").into());
            }
        }
        Ok(())
    }
}
