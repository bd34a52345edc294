//! Gathers the statements of a type's definition, an interface block or an enumeration into one declaration.

use oxyc_ir::source::Span;

use super::nester::{Nester, OpenDefinition};
use crate::syntax::ast::*;

fn word(kind: Definition) -> &'static str {
    match kind {
        Definition::Type => "TYPE",
        Definition::Interface => "INTERFACE",
        Definition::Enum => "ENUM",
    }
}

/// What became of a statement inside a definition.
enum Offer {
    Taken,
    /// With what is wrong, and the help.
    Wrong(&'static str, &'static str),
    /// It is no part of such a definition.
    Left(Box<StatementKind>),
}

impl Nester {
    /// Gives the declaration back if it is whole in one statement.
    pub(super) fn open_definition(&mut self, declaration: Declaration, span: Span) -> Option<Declaration> {
        let kind = match declaration {
            Declaration::Type(_) => Definition::Type,
            Declaration::Interface(_) => Definition::Interface,
            Declaration::Enum(_) => Definition::Enum,
            _ => return Some(declaration),
        };
        self.frame.definition = Some(OpenDefinition { kind, declaration, span, in_bindings: false });
        None
    }

    /// Gives the statement back unless an open definition takes it. One that cannot stand there ends the definition.
    pub(super) fn offer_to_definition(&mut self, kind: StatementKind, span: Span) -> Option<StatementKind> {
        let Some(open) = &mut self.frame.definition else { return Some(kind) };
        let offer = match (&mut open.declaration, kind) {
            (_, kind @ StatementKind::Comment(_)) => return Some(kind),
            (_, StatementKind::End(Ending::Definition(ended), name)) if ended == open.kind => {
                self.end_definition(name);
                return None;
            }
            (Declaration::Type(ty), kind) => offer_to_type(ty, &mut open.in_bindings, kind, span),
            (
                Declaration::Interface(interface),
                StatementKind::Member(Member::Procedures(attributes, names)),
            ) => {
                let is_plain =
                    attributes.is_empty() && names.iter().all(|each| each.local.span == each.original.span);
                interface.procedures.extend(names.into_iter().map(|each| each.local));
                match (is_plain, &interface.name) {
                    (false, _) => {
                        Offer::Wrong("only names can be listed here", "write `MODULE PROCEDURE a, b`")
                    }
                    (true, None) => {
                        Offer::Wrong("only a generic interface lists procedures", "give the interface a name")
                    }
                    (true, Some(_)) => Offer::Taken,
                }
            }
            (Declaration::Enum(all), StatementKind::Member(Member::Enumerators(more))) => {
                all.extend(more);
                Offer::Taken
            }
            (
                _,
                StatementKind::Declaration(Declaration::Broken(_)) | StatementKind::Action(Action::Broken),
            ) => Offer::Taken,
            (_, kind) => Offer::Left(kind.into()),
        };
        match offer {
            Offer::Taken => {}
            Offer::Wrong(message, help) => self.error(span, message, help),
            Offer::Left(kind) => {
                self.close_unended_definition(Some(span));
                return Some(*kind);
            }
        }
        None
    }

    fn end_definition(&mut self, name: Option<Name>) {
        let Some(OpenDefinition { kind, declaration, span, .. }) = self.frame.definition.take() else {
            return;
        };
        let own = match &declaration {
            Declaration::Type(ty) => Some(&ty.name),
            Declaration::Interface(interface) => interface.name.as_ref(),
            _ => None,
        };
        if let Some(name) = name.filter(|name| own.is_some_and(|own| own.text != name.text)) {
            let message = format!("this `{}` is not named `{}`", word(kind), name.text);
            self.error(name.span, message, "repeat its name, or give none");
        }
        self.frame.specification().declarations.push((declaration, span));
    }

    pub(super) fn close_unended_definition(&mut self, by: Option<Span>) {
        if let Some(&OpenDefinition { kind, span, .. }) = self.frame.definition.as_ref() {
            self.never_ended(word(kind), span, format!("add `END {}`", word(kind)), by);
            self.end_definition(None);
        }
    }

    pub(super) fn stray_end(&mut self, kind: Definition, span: Span) {
        let word = word(kind);
        self.error(
            span,
            format!("this `END {word}` has no `{word}`"),
            format!("remove it, or add the `{word}`"),
        );
    }

    pub(super) fn stray_member(&mut self, member: &Member, span: Span) {
        let help = match member {
            Member::Sequence => "it belongs in the definition of a type",
            Member::Procedures(..) => "to declare a procedure, write `PROCEDURE(interface) :: name`",
            Member::Final(_) => "it belongs after the `CONTAINS` of a type",
            Member::Enumerators(_) => "it belongs after `ENUM, BIND(C)`",
        };
        self.error(span, "this statement cannot stand here", help);
    }
}

fn offer_to_type(ty: &mut TypeDefinition, in_bindings: &mut bool, kind: StatementKind, span: Span) -> Offer {
    match (kind, *in_bindings) {
        (StatementKind::Contains, false) => *in_bindings = true,
        (StatementKind::Member(Member::Sequence), false) => ty.is_sequence = true,
        (
            StatementKind::Declaration(Declaration::Attribute(
                Attribute { kind: AttributeKind::Private, .. },
                items,
            )),
            _,
        ) if items.is_empty() => {
            *(if *in_bindings { &mut ty.has_private_bindings } else { &mut ty.has_private_components }) = true
        }
        (
            StatementKind::Declaration(component @ (Declaration::Typed(..) | Declaration::Broken(_))),
            false,
        ) => ty.components.declarations.push((component, span)),
        (StatementKind::Directive(Directive::Data(class, arrays)), _) => {
            ty.components.placements.extend(arrays.into_iter().map(|each| (class, each)))
        }
        (StatementKind::Member(Member::Procedures(attributes, names)), true) => {
            let binding = |each: Rename| Binding {
                name: each.local,
                procedure: each.original,
                attributes: attributes.clone(),
            };
            ty.bindings.extend(names.into_iter().map(binding))
        }
        (StatementKind::Declaration(Declaration::Typed(spec, attributes, entities)), true) => {
            let TypeName::Procedure(Some(interface)) = spec.base else {
                return Offer::Wrong(
                    "only bindings can follow a type's `CONTAINS`",
                    "move this component before it",
                );
            };
            let is_deferred = attributes.iter().any(|each| matches!(each.kind, AttributeKind::Deferred));
            if !is_deferred
                || entities.iter().any(|each| each.initial.is_some() || each.declarator.list.is_some())
            {
                return Offer::Wrong(
                    "only a deferred binding has an interface",
                    "write `PROCEDURE(interface), DEFERRED :: name`, or `PROCEDURE :: name => procedure`",
                );
            }
            let binding = |each: Entity| Binding {
                name: each.declarator.name,
                procedure: interface.clone(),
                attributes: attributes.clone(),
            };
            ty.bindings.extend(entities.into_iter().map(binding))
        }
        (StatementKind::Declaration(Declaration::Generic(generic)), true) => ty.generics.push(generic),
        (StatementKind::Member(Member::Final(names)), true) => ty.finals.extend(names),
        (
            StatementKind::Member(Member::Procedures(..) | Member::Final(_))
            | StatementKind::Declaration(Declaration::Generic(_)),
            false,
        ) => {
            return Offer::Wrong(
                "a type's bindings must follow its `CONTAINS`",
                "put `CONTAINS` before this",
            );
        }
        (StatementKind::Declaration(Declaration::Broken(_)) | StatementKind::Action(Action::Broken), _) => {}
        (kind, _) => return Offer::Left(kind.into()),
    }
    Offer::Taken
}
