//! Reads the declarations into the symbols, in the order that they are written.

use super::symbol::Role;
use super::*;
use ast::{BaseType, Declaration, Initializer, ListItem, ListKind};

impl<'a> Lowerer<'a> {
    pub(super) fn declarations(&mut self) {
        if !self.options.implicit_none {
            self.implicit = std::array::from_fn(|letter| Some(self.usual_type(b'a' + letter as u8)));
        }
        for (declaration, span) in &self.tree.declarations {
            self.span = *span;
            oxyc_ir::progress::reached(*span);
            match declaration {
                Declaration::Typed(spec, attributes, entities) => self.typed(spec, attributes, entities),
                Declaration::Implicit(rules) if rules.is_empty() => self.implicit = [None; 26],
                Declaration::Implicit(rules) => {
                    self.attempt(|this| {
                        rules.iter().try_for_each(|(spec, letters)| this.implicit_rule(spec, letters))
                    });
                }
                Declaration::Parameter(items) => {
                    for item in items {
                        self.attempt(|this| match keyword(item) {
                            (Some(name), value) => this.parameter(name, value),
                            _ => fail(item.span, "this defines no constant", "write `name = value`"),
                        });
                    }
                }
                Declaration::Equivalence(sets) => {
                    for name in sets.iter().flatten().filter_map(base_name) {
                        let id = self.symbol(name);
                        self.symbols[id].equivalenced = true;
                    }
                }
                Declaration::List(kind, items) => self.list(*kind, items),
                Declaration::Broken(names) => {
                    for name in names {
                        let id = self.symbol_at(name, *span);
                        if matches!(self.symbols[id].role, Role::Undecided) {
                            self.symbols[id].role = Role::Broken;
                        }
                    }
                }
            }
        }
    }

    /// Runs a step that declares a name. If it fails, the name draws no more errors.
    fn declare(&mut self, name: &'a ast::Name, step: impl FnOnce(&mut Self, SymbolId) -> Lowered<()>) {
        let id = self.symbol(name);
        if self.attempt(|this| step(this, id)).is_none() {
            self.symbols[id].role = Role::Broken;
        }
    }

    fn typed(
        &mut self,
        spec: &'a ast::TypeSpec,
        attributes: &'a [ast::Section],
        entities: &'a [ast::Entity],
    ) {
        for entity in entities {
            let name = &entity.declarator.name;
            self.declare(name, |this, id| {
                let declared = this.type_spec(spec, entity.size.as_ref())?;
                let symbol = &mut this.symbols[id];
                if symbol.declared.replace(declared).is_some_and(|earlier| earlier.ty != declared.ty) {
                    let twice =
                        Diagnostic::error(name.span, format!("`{}` already has another type", name.text));
                    return Err(twice
                        .with_label(symbol.span, "declared here")
                        .with_help("remove one of them")
                        .into());
                }
                match &symbol.role {
                    Role::Constant(value) if value.ty().is_some_and(|ty| ty != declared.ty) => {
                        let message = format!("`{}` got another type when it was defined", name.text);
                        return fail(name.span, message, "move this before the `PARAMETER` statement");
                    }
                    _ if symbol.dims.is_none() => symbol.span = name.span,
                    _ => {}
                }
                this.dimension(id, name, entity.declarator.list.as_deref())?;
                attributes.iter().try_for_each(|attribute| this.attribute(id, attribute, entity))
            });
        }
    }

    fn attribute(
        &mut self,
        id: SymbolId,
        attribute: &'a ast::Section,
        entity: &'a ast::Entity,
    ) -> Lowered<()> {
        let name = &entity.declarator.name;
        match attribute.name.text.as_str() {
            "dimension" if entity.declarator.list.is_none() => {
                self.dimension(id, name, attribute.list.as_deref())?
            }
            "parameter" => match &entity.initial {
                Some(Initializer::Value(value)) => self.parameter(name, value)?,
                _ => return fail(name.span, "this constant has no value", "add `= value`"),
            },
            "save" => self.symbols[id].saved = true,
            "external" => self.symbols[id].external = true,
            "intrinsic" => self.declare_intrinsic(id, name)?,
            "dimension" | "intent" | "target" | "volatile" => {}
            other => {
                let message = format!("the attribute `{}` is not supported", other.to_uppercase());
                return fail(
                    attribute.span,
                    message,
                    "those that are: DIMENSION, EXTERNAL, INTENT, PARAMETER, SAVE",
                );
            }
        }
        Ok(())
    }

    fn declare_intrinsic(&mut self, id: SymbolId, name: &ast::Name) -> Lowered<()> {
        if !intrinsic::is_function(&name.text) && !intrinsic::is_subroutine(&name.text) {
            return fail(
                name.span,
                format!("`{}` is not an intrinsic of oxyc", name.text),
                "declare it `EXTERNAL`",
            );
        }
        self.symbols[id].intrinsic = true;
        Ok(())
    }

    fn dimension(&mut self, id: SymbolId, name: &ast::Name, dims: Option<&'a [ast::Expr]>) -> Lowered<()> {
        let symbol = &mut self.symbols[id];
        let Some(dims) = dims else { return Ok(()) };
        if symbol.dims.replace(dims).is_some() {
            let twice = Diagnostic::error(name.span, format!("`{}` already has dimensions", name.text));
            return Err(twice.with_label(symbol.span, "given here").with_help("give them once").into());
        }
        symbol.span = name.span;
        Ok(())
    }

    /// `size` is an entity's own `*n`.
    pub(super) fn type_spec(
        &mut self,
        spec: &'a ast::TypeSpec,
        size: Option<&'a ast::Expr>,
    ) -> Lowered<Declared<'a>> {
        let size = size.or(spec.size.as_ref());
        let usual = match spec.base {
            BaseType::Character => {
                let is_length = |item: &&ast::Expr| keyword(item).0.is_none_or(|name| name.text == "len");
                let len = size.or(spec.selector.iter().find(is_length).map(|item| keyword(item).1));
                return Ok(Declared { ty: Type::Char, len });
            }
            BaseType::Integer => self.default_int(),
            BaseType::Byte => Type::Int(1),
            BaseType::Real => Type::Real(self.real_kind()),
            BaseType::DoublePrecision => Type::Real(8),
            BaseType::Complex => Type::Complex(self.real_kind()),
            BaseType::DoubleComplex => Type::Complex(8),
            BaseType::Logical => self.default_logical(),
        };
        let ty = match (size, spec.selector.first()) {
            (Some(size), _) => {
                let bytes = self.constant_int(size)?;
                let kind =
                    if matches!(usual, Type::Complex(_)) && bytes % 2 == 0 { bytes / 2 } else { bytes };
                value::with_kind(usual, kind, size.span, self.options)?
            }
            (None, Some(kind)) => {
                value::with_kind(usual, self.constant_int(keyword(kind).1)?, kind.span, self.options)?
            }
            (None, None) => usual,
        };
        Ok(Declared { ty, len: None })
    }

    fn implicit_rule(&mut self, spec: &'a ast::TypeSpec, letters: &[ast::Expr]) -> Lowered<()> {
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
                Some((first, last)) if first <= last => self.implicit[first..=last].fill(Some(declared)),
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

    fn parameter(&mut self, name: &'a ast::Name, written: &'a ast::Expr) -> Lowered<()> {
        let id = self.symbol(name);
        let symbol = &self.symbols[id];
        if symbol.dims.is_some() {
            return array_syntax(name.span);
        }
        if !matches!(symbol.role, Role::Undecided) || symbol.dummy || symbol.in_common || symbol.result {
            return self.misuse(id, name.span, "a new constant");
        }
        let declared = self.type_of(id);
        self.symbols[id].role = Role::Broken;
        let value = self.constant(written)?;
        self.symbols[id].role = Role::Constant(self.conform(value, declared, written.span)?);
        Ok(())
    }

    fn list(&mut self, kind: ListKind, items: &'a [ListItem]) {
        self.saves_all |= kind == ListKind::Save && items.is_empty();
        let mut group = None;
        for item in items {
            match item {
                ListItem::Group(name) => group = Some(name),
                ListItem::Member(member) => {
                    self.declare(&member.name, |this, id| this.member(kind, group, id, member))
                }
            }
        }
    }

    fn member(
        &mut self,
        kind: ListKind,
        group: Option<&'a ast::Name>,
        id: SymbolId,
        ast::Section { name, list, .. }: &'a ast::Section,
    ) -> Lowered<()> {
        match kind {
            ListKind::Common => self.join_common(group.map_or("", |group| &group.text), id, name)?,
            ListKind::Namelist => {
                let Some(group) = group.filter(|group| !group.text.is_empty()) else {
                    return fail(name.span, "this is in no namelist group", "write `NAMELIST /group/ a, b`");
                };
                let group_id = self.symbol(group);
                match &mut self.symbols[group_id].role {
                    Role::Namelist(members) => members.push(name),
                    role @ Role::Undecided => *role = Role::Namelist(vec![name]),
                    _ => return self.misuse(group_id, group.span, "a namelist group"),
                }
            }
            ListKind::Dimension if list.is_none() => {
                return fail(name.span, "this has no dimensions", "give its bounds in parentheses");
            }
            ListKind::Save => self.symbols[id].saved = true,
            ListKind::External => self.symbols[id].external = true,
            ListKind::Intrinsic => self.declare_intrinsic(id, name)?,
            ListKind::Dimension | ListKind::Ignored => {}
        }
        self.dimension(id, name, list.as_deref())
    }

    fn join_common(&mut self, block: &'a str, id: SymbolId, name: &ast::Name) -> Lowered<()> {
        let symbol = &mut self.symbols[id];
        if symbol.dummy || symbol.result || std::mem::replace(&mut symbol.in_common, true) {
            let what = if symbol.dummy || symbol.result {
                "belongs to the caller"
            } else {
                "is already in `COMMON`"
            };
            return fail(name.span, format!("`{}` {what}", name.text), "take it out of this list");
        }
        match self.commons.iter_mut().find(|(known, _)| *known == block) {
            Some((_, members)) => members.push(id),
            None => self.commons.push((block, vec![id])),
        }
        Ok(())
    }
}

/// The variable's name in a reference to it or to a part of it.
pub fn base_name(reference: &ast::Expr) -> Option<&ast::Name> {
    match &reference.kind {
        ast::ExprKind::Name(name) | ast::ExprKind::Apply(name, _) => Some(name),
        ast::ExprKind::Substring(base, _) => base_name(base),
        _ => None,
    }
}
