//! Reads the declarations into the symbols, in the order that they are written.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::limits::RANK;
use oxyc_ir::{BinaryOp, Type};

use super::failure::{Checked, fail};
use super::resolver::{Declared, Gathered, Progress, Resolver};
use super::written::{base_name, keyword};
use crate::sema::expr::Expr;
use crate::sema::ids::SymbolId;
use crate::sema::scope::SymbolTable;
use crate::sema::symbol::{Entity, Variable};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast::{
    self, Attribute, AttributeKind, BaseType, Declaration, Initializer, ListItem, TypeName,
};

/// A statement that lists names.
#[derive(Clone, Copy)]
enum List<'a> {
    Common,
    Namelist,
    Attribute(&'a Attribute),
}

impl<'a> Resolver<'a> {
    /// Into the present scope.
    pub fn declarations(&mut self, specification: &'a ast::Specification) {
        self.expect_types(specification);
        let (mut waiting, mut saves_block) = (Vec::new(), false);
        for (declaration, span) in &specification.declarations {
            self.reach(*span);
            match declaration {
                Declaration::Typed(spec, attributes, entities) => {
                    for entity in entities {
                        let name = &entity.declarator.name;
                        self.declare(name, Role::Declared, |this, id| {
                            this.typed(id, spec, attributes, entity)
                        });
                    }
                }
                Declaration::ImplicitNone { types: true, .. } => self.own().implicit = [None; 26],
                Declaration::ImplicitNone { types: false, .. } => {}
                Declaration::Implicit(rules) => {
                    waiting.extend(rules);
                }
                Declaration::Parameter(items) => {
                    for item in items {
                        self.attempt(|this| match keyword(item) {
                            (Some(name), value) => {
                                let id = this.local(name, Role::Defined);
                                this.parameter(id, name, value)
                            }
                            _ => fail(item.span, "this defines no constant", "write `name = value`"),
                        });
                    }
                }
                Declaration::Equivalence(sets) => {
                    for name in sets.iter().flatten().filter_map(base_name) {
                        let id = self.local(name, Role::Use);
                        self.symbols[id].attributes.equivalenced = true;
                    }
                }
                Declaration::Common(items) => self.list(List::Common, items),
                Declaration::Namelist(items) => self.list(List::Namelist, items),
                Declaration::Attribute(attribute, items) if items.is_empty() => match attribute.kind {
                    AttributeKind::Save if self.at.scope == self.unit_scope => self.own().saves_all = true,
                    AttributeKind::Save => saves_block = true,
                    AttributeKind::Private | AttributeKind::Public => self.access(attribute, None),
                    _ => self.report(*span, "this names nothing", "list the names that have the attribute"),
                },
                Declaration::Attribute(attribute, items) => self.list(List::Attribute(attribute), items),
                // It has been read before the heading, which may need it.
                Declaration::Use(_) | Declaration::Import(_) => {}
                Declaration::CrayPointers(pairs) => {
                    pairs.iter().for_each(|(pointer, pointee)| self.cray_pointer(pointer, pointee))
                }
                Declaration::Generic(generic) => self.generic_statement(generic),
                Declaration::Type(definition) => self.type_definition(definition),
                Declaration::Interface(interface) => self.interface_block(interface),
                Declaration::Enum(enumerators) => self.enumeration(enumerators),
                Declaration::Broken(names) => {
                    self.leave_unresolved(*span);
                    for name in names {
                        let id = self.symbols.declare(self.at.scope, name, *span);
                        self.symbols[id].is_broken |= self.symbols[id].is_undecided();
                    }
                }
            }
            // An `IMPLICIT` rule may name a type that is defined after it.
            waiting.retain(|(spec, letters)| {
                let is_early = matches!(&spec.base, TypeName::Derived(name) | TypeName::Class(name)
        if self.coming_types.contains(&(self.at.scope, name.text.as_str())));
                if !is_early {
                    self.attempt(|this| this.implicit_rule(spec, letters));
                }
                is_early
            });
        }
        for id in self.symbols[self.at.scope].members.clone().into_iter().filter(|_| saves_block) {
            let is_typed = self.pending(id).declared.is_some() && self.symbols[id].is_undecided();
            let own = &mut self.symbols[id].attributes;
            own.saved |= is_typed && !own.external && !own.intrinsic;
        }
        self.complete_procedures();
        self.complete_generics(specification);
        self.complete_types(specification);
    }

    fn enumeration(&mut self, enumerators: &'a [ast::Entity]) {
        let mut next = 0;
        for ast::Entity { declarator: ast::Declarator { name, .. }, initial, .. } in enumerators {
            self.declare(name, Role::Defined, |this, id| {
                if let Some(Initializer::Value(value)) = initial {
                    next = this.constant_int(value)?;
                }
                if i32::try_from(next).is_err() {
                    return fail(
                        name.span,
                        "this enumerator does not fit in 4 bytes",
                        "give it a smaller value",
                    );
                }
                this.symbols[id].entity = Entity::Constant(Expr::int(Type::INT, next, name.span));
                next += 1;
                Ok(())
            });
        }
    }

    /// Runs a step that declares a name. If it fails, the name draws no more errors.
    pub fn declare(
        &mut self,
        name: &ast::Name,
        role: Role,
        step: impl FnOnce(&mut Self, SymbolId) -> Checked<()>,
    ) {
        let id = self.local(name, role);
        if self.attempt(|this| step(this, id)).is_none() {
            self.symbols[id].is_broken = true;
        }
        self.pending_mut(id).progress = Progress::Due;
    }

    fn typed(
        &mut self,
        id: SymbolId,
        spec: &'a ast::TypeSpec,
        attributes: &'a [Attribute],
        entity: &'a ast::Entity,
    ) -> Checked<()> {
        let name = &entity.declarator.name;
        let spec = match &spec.base {
            TypeName::Procedure(interface) => {
                self.symbols[id].attributes.external = true;
                self.pending_mut(id).interface = interface.as_ref();
                return attributes.iter().try_for_each(|attribute| self.attribute(id, name, attribute));
            }
            TypeName::Function(result) => {
                self.symbols[id].attributes.external = true;
                result
            }
            _ => spec,
        };
        let declared = self.type_spec(spec, entity.size.as_ref())?;
        let earlier = self.pending_mut(id).declared.replace(declared);
        let symbol = &mut self.symbols[id];
        if earlier.is_some_and(|earlier| earlier.ty != declared.ty) {
            let twice = Diagnostic::error(name.span, format!("`{}` already has another type", name.text));
            return Err(twice
                .with_label(symbol.span, "declared here")
                .with_help("remove one of them")
                .into());
        }
        match &symbol.entity {
            Entity::Constant(value) if value.ty != declared.ty => {
                let message = format!("`{}` got another type when it was defined", name.text);
                return fail(name.span, message, "move this before the `PARAMETER` statement");
            }
            _ if symbol.rank == 0 => symbol.span = name.span,
            _ => {}
        }
        self.declarator(id, &entity.declarator)?;
        let mut constant = None;
        for attribute in attributes {
            match (&attribute.kind, &entity.initial) {
                (AttributeKind::Dimension(dims), _) if entity.declarator.list.is_none() => {
                    self.dimension(id, name, Some(dims))?
                }
                (AttributeKind::Parameter, Some(Initializer::Value(value))) => constant = Some(value),
                (AttributeKind::Parameter, _) => {
                    return fail(name.span, "this constant has no value", "add `= value`");
                }
                _ => self.attribute(id, name, attribute)?,
            }
        }
        // `DIMENSION` may follow `PARAMETER`.
        constant.map_or(Ok(()), |value| self.parameter(id, name, value))
    }

    fn declarator(&mut self, id: SymbolId, declarator: &'a ast::Declarator) -> Checked<()> {
        if let Some(cobounds) = &declarator.cobounds {
            self.check_coarrays(declarator.span)?;
            self.pending_mut(id).cobounds = Some(cobounds);
        }
        self.dimension(id, &declarator.name, declarator.list.as_deref())
    }

    fn attribute(&mut self, id: SymbolId, name: &'a ast::Name, attribute: &'a Attribute) -> Checked<()> {
        let span = attribute.span;
        match &attribute.kind {
            AttributeKind::Intent(_) | AttributeKind::Optional | AttributeKind::Value
                if !self.symbols[id].attributes.dummy =>
            {
                let message =
                    format!("`{}` is no dummy argument, so it cannot have this attribute", name.text);
                return fail(span, message, "add it to the procedure's arguments, or remove the attribute");
            }
            AttributeKind::Intent(intent) => self.symbols[id].attributes.intent = Some(*intent),
            AttributeKind::Value => self.symbols[id].attributes.value = true,
            AttributeKind::Target => self.symbols[id].attributes.target = true,
            AttributeKind::Protected => self.symbols[id].attributes.protected = true,
            AttributeKind::Private | AttributeKind::Public => self.access(attribute, Some(name)),
            AttributeKind::Bind(bind) => self.symbols[id].linked_as = self.binding_label(name, bind)?,
            AttributeKind::Save => self.symbols[id].attributes.saved = true,
            AttributeKind::External => self.symbols[id].attributes.external = true,
            AttributeKind::Intrinsic => self.declare_intrinsic(id, name)?,
            AttributeKind::Volatile => self.symbols[id].attributes.volatile = true,
            AttributeKind::Dimension(_) | AttributeKind::Parameter | AttributeKind::Asynchronous => {}
            AttributeKind::Allocatable => self.symbols[id].attributes.allocatable = true,
            AttributeKind::Pointer => self.symbols[id].attributes.pointer = true,
            AttributeKind::Optional => self.symbols[id].attributes.optional = true,
            AttributeKind::Contiguous => self.symbols[id].attributes.contiguous = true,
            AttributeKind::Codimension(cobounds) => {
                self.check_coarrays(span)?;
                if !cobounds.is_empty() {
                    self.pending_mut(id).cobounds.get_or_insert(cobounds);
                }
            }
            AttributeKind::Abstract
            | AttributeKind::Deferred
            | AttributeKind::Extends(_)
            | AttributeKind::Kind
            | AttributeKind::Len
            | AttributeKind::NonOverridable
            | AttributeKind::NoPass
            | AttributeKind::Pass(_) => {
                return fail(span, "this attribute belongs in the definition of a type", "remove it");
            }
        }
        Ok(())
    }

    fn declare_intrinsic(&mut self, id: SymbolId, name: &ast::Name) -> Checked<()> {
        self.symbols[id].attributes.intrinsic = true;
        if self.is_supplied(id) {
            return Ok(());
        }
        if !Self::is_intrinsic_function(&name.text) && crate::intrinsic::subroutine(&name.text).is_none() {
            return fail(
                name.span,
                format!("`{}` is not an intrinsic of oxyc", name.text),
                "declare it `EXTERNAL`",
            );
        }
        self.link(id, SymbolTable::INTRINSICS);
        Ok(())
    }

    pub fn dimension(
        &mut self,
        id: SymbolId,
        name: &ast::Name,
        dims: Option<&'a [ast::Expr]>,
    ) -> Checked<()> {
        let Some(dims) = dims else { return Ok(()) };
        let earlier = self.pending_mut(id).dims.replace(dims);
        let symbol = &mut self.symbols[id];
        if earlier.is_some() {
            let twice = Diagnostic::error(name.span, format!("`{}` already has dimensions", name.text));
            return Err(twice.with_label(symbol.span, "given here").with_help("give them once").into());
        }
        symbol.attributes.assumed_rank = matches!(dims, [ast::Expr { kind: ast::ExprKind::Dots, .. }]);
        (symbol.span, symbol.rank) =
            (name.span, if symbol.attributes.assumed_rank { RANK } else { dims.len().max(1) });
        Ok(())
    }

    /// `size` is an entity's own `*n`.
    pub fn type_spec(
        &mut self,
        spec: &'a ast::TypeSpec,
        size: Option<&'a ast::Expr>,
    ) -> Checked<Declared<'a>> {
        let base = match spec.base {
            TypeName::Intrinsic(base) => base,
            TypeName::Derived(ref name) => return Ok(Declared::plain(self.named_type(name)?)),
            TypeName::Class(ref name) => {
                return Ok(Declared { is_class: true, ..Declared::plain(self.named_type(name)?) });
            }
            TypeName::Unlimited => {
                return Ok(Declared { is_class: true, ..Declared::plain(self.unlimited()) });
            }
            TypeName::Assumed => return Ok(Declared::plain(self.unlimited())),
            TypeName::Procedure(_) | TypeName::Function(_) => {
                return fail(
                    spec.span,
                    "a type is needed here",
                    "declare procedures in a statement of their own",
                );
            }
        };
        let (size, usual) = (size.or(spec.size.as_ref()), base.usual(self.options));
        if base == BaseType::Character {
            let (length, is_ucs4) = self.character_selector(&spec.selector)?;
            return Ok(Declared { length: size.or(length), is_ucs4, ..Declared::plain(usual) });
        }
        let ty = match (size, spec.selector.first()) {
            (Some(size), _) => {
                let bytes = self.constant_int(size)?;
                let kind =
                    if matches!(usual, Type::Complex(_)) && bytes % 2 == 0 { bytes / 2 } else { bytes };
                self.with_kind(usual, kind, size.span)?
            }
            (None, Some(selector)) => {
                let kind = self.constant_int(keyword(selector).1)?;
                self.with_kind(usual, kind, selector.span)?
            }
            (None, None) => usual,
        };
        Ok(Declared::plain(ty))
    }

    /// The length in the parentheses after `CHARACTER`, and whether the kind is 4.
    fn character_selector(&mut self, selector: &'a [ast::Expr]) -> Checked<(Option<&'a ast::Expr>, bool)> {
        let (mut length, mut is_ucs4) = (None, false);
        for (position, item) in selector.iter().enumerate() {
            let (word, value) = keyword(item);
            match word.map_or(if position == 0 { "len" } else { "kind" }, |word| &word.text) {
                "len" => length = Some(value),
                "kind" => is_ucs4 = super::ucs4::check_kind(self.constant_int(value)?, value.span)?,
                _ => {
                    return fail(
                        item.span,
                        "a string has only a length and a kind",
                        "write `LEN=` or `KIND=`",
                    );
                }
            }
        }
        Ok((length, is_ucs4))
    }

    fn implicit_rule(&mut self, spec: &'a ast::TypeSpec, letters: &[ast::Expr]) -> Checked<()> {
        let declared = self.type_spec(spec, None)?;
        let letter = |item: &ast::Expr| match item.as_name()?.text.as_bytes() {
            [letter] => Some(usize::from(letter - b'a')),
            _ => None,
        };
        for item in letters {
            let range = match &item.kind {
                ast::ExprKind::Binary(ast::Operator::Plain(BinaryOp::Sub), first, last) => {
                    letter(first).zip(letter(last))
                }
                _ => letter(item).zip(letter(item)),
            };
            match range {
                Some((first, last)) if first <= last => {
                    self.own().implicit[first..=last].fill(Some(declared))
                }
                _ => {
                    return fail(
                        item.span,
                        "this is no letter or range of letters",
                        "write it like `(a-h, x)`",
                    );
                }
            }
        }
        Ok(())
    }

    fn parameter(&mut self, id: SymbolId, name: &ast::Name, written: &'a ast::Expr) -> Checked<()> {
        let (symbol, attributes) = (&self.symbols[id], self.symbols[id].attributes);
        if !symbol.is_undecided() || attributes.dummy || attributes.in_common || attributes.result {
            return self.misuse(id, name.span, "a new constant");
        }
        let declared = self.type_of(id);
        self.symbols[id].attributes.ucs4 = declared.is_ucs4;
        // Its definition may ask about its type, as in `eps = EPSILON(eps)`.
        self.symbols[id].entity = Entity::Associate(declared.ty);
        let bounds = self.pending(id).dims.unwrap_or_default();
        let dims = bounds.iter().map(|item| self.dim(item, true)).collect::<Checked<Vec<_>>>()?;
        if !declared.ty.is_record() && !dims.is_empty() {
            // Or about its shape.
            self.symbols[id].entity = Entity::Variable(Variable { dims, ..Variable::scalar(declared.ty) });
            self.pending_mut(id).progress = Progress::Done;
        }
        let value = self.constant_value(id, declared, written).inspect_err(|_| {
            (self.symbols[id].entity, self.symbols[id].is_broken) = (Entity::Associate(declared.ty), true)
        })?;
        self.symbols[id].entity = Entity::Constant(value);
        Ok(())
    }

    fn list(&mut self, kind: List<'a>, items: &'a [ListItem]) {
        let mut group = None;
        for item in items {
            match item {
                ListItem::Group(name) if matches!(kind, List::Namelist) => group = Some(name),
                ListItem::Group(name) => {
                    if let List::Attribute(Attribute { kind: AttributeKind::Bind(bind), .. }) = kind {
                        let label = self.attempt(|this| this.binding_label(name, bind)).flatten();
                        self.own().common_labels.extend(label.map(|label| (name.text.as_str(), label)));
                    }
                    let block =
                        self.symbols.declare(SymbolTable::GLOBAL, &format!("/{}/", name.text), name.span);
                    self.symbols[block].entity = Entity::CommonBlock;
                    let role = if matches!(kind, List::Common) { Role::Defined } else { Role::Use };
                    self.record(Referent::Symbol(block), role, name.span);
                    group = Some(name);
                }
                ListItem::Member(member)
                    if let List::Attribute(
                        access @ Attribute { kind: AttributeKind::Private | AttributeKind::Public, .. },
                    ) = kind =>
                {
                    self.access(access, Some(&member.name))
                }
                // These may name what a host or a module has.
                ListItem::Member(member)
                    if matches!(
                        kind,
                        List::Namelist
                            | List::Attribute(Attribute {
                                kind: AttributeKind::Volatile | AttributeKind::Asynchronous,
                                ..
                            })
                    ) && self
                        .find(&member.name.text)
                        .is_some_and(|id| self.symbols[id].scope != self.at.scope) =>
                {
                    let id = self.mention(&member.name, Role::Listed);
                    self.attempt(|this| this.member(kind, group, id, member));
                }
                ListItem::Member(member) => {
                    let role = if member.list.is_some() { Role::Declared } else { Role::Listed };
                    self.declare(&member.name, role, |this, id| this.member(kind, group, id, member));
                }
            }
        }
    }

    fn member(
        &mut self,
        kind: List<'a>,
        group: Option<&'a ast::Name>,
        id: SymbolId,
        declarator: &'a ast::Declarator,
    ) -> Checked<()> {
        let name = &declarator.name;
        match kind {
            List::Common => self.join_common(group.map_or("", |group| &group.text), id, name)?,
            List::Namelist => {
                let Some(group) = group.filter(|group| !group.text.is_empty()) else {
                    return fail(name.span, "this is in no namelist group", "write `NAMELIST /group/ a, b`");
                };
                let group_id = self.local(group, Role::Defined);
                let symbol = &mut self.symbols[group_id];
                match &mut symbol.entity {
                    Entity::Namelist(members) => members.push((id, name.span)),
                    Entity::Undecided => symbol.entity = Entity::Namelist(vec![(id, name.span)]),
                    _ => return self.misuse(group_id, group.span, "a namelist group"),
                }
            }
            List::Attribute(Attribute { kind: AttributeKind::Dimension(_), .. })
                if declarator.list.is_none() =>
            {
                return fail(name.span, "this has no dimensions", "give its bounds in parentheses");
            }
            List::Attribute(attribute) => self.attribute(id, name, attribute)?,
        }
        self.declarator(id, declarator)
    }

    fn join_common(&mut self, block: &'a str, id: SymbolId, name: &ast::Name) -> Checked<()> {
        let attributes = &mut self.symbols[id].attributes;
        let is_callers = attributes.dummy || attributes.result;
        if is_callers || std::mem::replace(&mut attributes.in_common, true) {
            let what = if is_callers { "belongs to the caller" } else { "is already in `COMMON`" };
            return fail(name.span, format!("`{}` {what}", name.text), "take it out of this list");
        }
        let Gathered { commons, common_places, .. } = self.own();
        let place = *common_places.entry(block).or_insert_with(|| {
            commons.push((block, Vec::new()));
            commons.len() - 1
        });
        commons[place].1.push(id);
        Ok(())
    }
}
