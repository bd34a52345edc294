//! References to variables and their parts: elements, substrings and sections.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{Side, Type};

use super::convert::check_convertible;
use super::failure::{Checked, REPORTED, fail, mismatch, not_built, not_scalar};
use super::resolver::Resolver;
use super::written::base_name;
use crate::sema::expr::{Designator, Expr, ExprKind, Subscript};
use crate::sema::ids::SymbolId;
use crate::sema::symbol::Entity;
use crate::syntax::ast::{self, ExprKind as Written};
use crate::types::{NUMERIC, ORDERED};

impl<'a> Resolver<'a> {
    /// The designator of a symbol that has been used as a variable, with its type and rank.
    pub fn designate(&mut self, designator: Designator) -> Expr {
        let (variable, span) = (self.var(designator.symbol), designator.span);
        let (ty, rank) = match &designator.subscripts[..] {
            [] => (variable.ty, variable.dims.len()),
            subscripts => (variable.ty, subscripts.iter().map(Subscript::rank).sum()),
        };
        let rank = rank + designator.parent.as_ref().map_or(0, |parent| parent.rank);
        self.note_use(designator.symbol, span);
        Expr { ty, rank, kind: ExprKind::Designator(designator), span }
    }

    /// To be told where a variable is read or assigned.
    pub fn note_use(&mut self, id: SymbolId, span: Span) {
        if self.symbols[id].attributes.dummy && self.symbols[id].rank == 0 {
            self.dummy_uses.push((id, span));
        }
    }

    /// The storage that an expression names, if it is a variable, an element, a section or a substring.
    pub fn reference(&mut self, written: &'a ast::Expr) -> Checked<Option<Expr>> {
        let span = written.span;
        let (name, list) = match &written.kind {
            Written::Name(name) => (name, None),
            Written::Apply(name, list) => (name, Some(list)),
            Written::Substring(base, range) => {
                return match self.reference(base)? {
                    Some(string) if string.ty == Type::Char => self.substring(string, range, span).map(Some),
                    Some(other) => mismatch(base.span, other.ty, "a string"),
                    None => Ok(None),
                };
            }
            Written::Component(base, part) => {
                let base = self.reference(base)?;
                let base =
                    base.filter(|base| part.list.is_none() || !self.is_bound(base.ty, &part.name.text));
                let selected = base.map(|base| self.select(base, &part.name, part.list.as_deref(), span));
                // An inquiry is no variable.
                let is_inquiry = matches!(part.name.text.as_str(), "kind" | "len");
                return Ok(selected
                    .transpose()?
                    .filter(|selected| !is_inquiry || selected.designator().is_some()));
            }
            Written::TypedLoop(ty, _) => return not_built(ty.span, "a type in an implied `DO` is"),
            Written::Coindexed(base, _) => {
                self.check_coarrays(span)?;
                return self
                    .reference(base)?
                    .map_or_else(|| fail(span, "this is no coarray", "name one"), |own| Ok(Some(own)));
            }
            _ => return Ok(None),
        };
        let id = self.symbol(name);
        let symbol = &self.symbols[id];
        if symbol.is_broken || matches!(symbol.entity, Entity::Ambiguous(_)) {
            return Err(REPORTED);
        }
        let list = list.map(Vec::as_slice);
        if let Entity::Alias(part) = &symbol.entity {
            return match (Expr { span, ..part.clone() }, list) {
                (part, None) => Ok(Some(part)),
                (Expr { kind: ExprKind::Designator(whole), .. }, _) if whole.has_own_bounds() => {
                    self.subscripted(Designator { span, ..whole }, name, list).map(Some)
                }
                (part, Some(range)) if part.ty == Type::Char => self.substring(part, range, span).map(Some),
                _ => self.misuse(id, name.span, "an array"),
            };
        }
        if matches!(symbol.entity, Entity::Constant(_) | Entity::Associate(_))
            || list.is_some_and(|list| symbol.rank == 0 && !matches!(list, [only] if only.is_range()))
        {
            return Ok(None);
        }
        self.use_as_variable(id, name.span)?;
        self.subscripted(Designator::whole(id, span), name, list).map(Some)
    }

    /// All of a variable or a component, with the subscripts or the substring's range that follow its name.
    pub fn subscripted(
        &mut self,
        mut designator: Designator,
        name: &ast::Name,
        list: Option<&'a [ast::Expr]>,
    ) -> Checked<Expr> {
        let (id, span) = (designator.symbol, designator.span);
        let (subscripts, range) = if self.symbols[id].rank > 0 { (list, None) } else { (None, list) };
        if let Some(list) = subscripts {
            self.check_rank(id, list.len(), span)?;
            designator.subscripts = self.subscripts(list)?;
            if let Some(Subscript::Triplet(last)) = designator.subscripts.last()
                && last[1].is_none()
            {
                self.bound(id, list.len() - 1, Side::Upper, span)?;
            }
        }
        let variable = self.designate(designator);
        match range {
            Some(range) if variable.ty == Type::Char => self.substring(variable, range, span),
            Some(_) => self.misuse(id, name.span, "a string"),
            None => Ok(variable),
        }
    }

    /// As [`Resolver::operand`], but it may be an array of assumed size.
    pub fn reference_or_value(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        self.reference(written)?.map_or_else(|| self.operand(written), Ok)
    }

    pub fn check_rank(&self, id: SymbolId, given: usize, span: Span) -> Checked<()> {
        let symbol = &self.symbols[id];
        let (name, rank) = (&symbol.name, symbol.rank);
        let message = match rank {
            _ if rank == given => return Ok(()),
            0 => format!("`{name}` is not an array"),
            1 => format!("`{name}` has 1 dimension, not {given}"),
            _ => format!("`{name}` has {rank} dimensions, not {given}"),
        };
        let error = Diagnostic::error(span, message).with_label(symbol.span, "declared here");
        Err(error.with_help("give one item for each dimension").into())
    }

    /// Storage that is to be given a value. It may be an array.
    pub fn target(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        match (self.reference(written)?, base_name(written)) {
            (Some(variable), _) => {
                let designator = variable.designator().expect("a reference has one");
                self.check_variable(designator, written.span)?;
                Ok(variable)
            }
            (None, Some(name)) => {
                let id = self.symbol(name);
                let result = self.symbols[id].interface.as_ref().and_then(|interface| interface.result);
                if result.is_some_and(|result| self.symbols[result].attributes.pointer) {
                    return not_built(written.span, "a function reference as a variable in this place is");
                }
                if self.symbols[id].is_undecided() {
                    return fail(
                        name.span,
                        format!("`{}` is not declared as an array", name.text),
                        "give it dimensions",
                    );
                }
                self.misuse(
                    id,
                    name.span,
                    if written.as_name().is_some() { "a variable" } else { "an array" },
                )
            }
            (None, None) => fail(written.span, "this cannot be given a value", "a variable is needed here"),
        }
    }

    /// A scalar that a specifier or an intrinsic subroutine gives a value of some type.
    pub fn result(&mut self, written: &'a ast::Expr, given: Type) -> Checked<Expr> {
        let variable = self.target(written)?;
        if (variable.ty == Type::Char) != (given == Type::Char) {
            return mismatch(
                written.span,
                variable.ty,
                if given == Type::Char { "a string" } else { NUMERIC.name },
            );
        }
        if variable.rank > 0 {
            return not_scalar(written.span);
        }
        check_convertible(given, variable.ty, written.span).map(|()| variable)
    }

    /// Whether a variable may be given a value here.
    pub fn check_definable(&self, id: SymbolId, span: Span) -> Checked<()> {
        self.check_writable(id, span)?;
        let Some(&(_, counted)) = self.counters.iter().find(|(counter, _)| *counter == id) else {
            return Ok(());
        };
        let error =
            Diagnostic::error(span, format!("`{}` cannot be changed inside its loop", self.symbols[id].name));
        Err(error.with_label(counted, "it counts this loop").with_help("use another variable").into())
    }

    /// The same for any part of a variable. A pointer's target is no part of what holds the pointer.
    pub fn check_variable(&self, part: &Designator, span: Span) -> Checked<()> {
        if self.symbols.is_pointed_to(part) { Ok(()) } else { self.check_definable(part.root(), span) }
    }

    /// Whether a pointer or an allocatable may be given other storage here.
    pub fn check_movable(&self, whole: &Expr) -> Checked<()> {
        let part = whole.designator().expect("it is a variable");
        match part.parent.as_ref().and_then(|parent| parent.designator()) {
            Some(parent) => self.check_variable(parent, whole.span),
            None => self.check_definable(part.symbol, whole.span),
        }
    }

    pub fn subscripts(&mut self, list: &'a [ast::Expr]) -> Checked<Vec<Subscript>> {
        list.iter().map(|item| self.subscript(item)).collect()
    }

    fn subscript(&mut self, item: &'a ast::Expr) -> Checked<Subscript> {
        let Written::Range(parts) = &item.kind else {
            let index = self.numbers(item, ORDERED)?;
            if index.rank > 1 {
                return fail(item.span, "a subscript is a scalar or a vector", "give an array of rank 1");
            }
            let ty = if index.ty.is_int() { index.ty } else { self.options.default_int() };
            return Ok(Subscript::Index(self.convert(index, ty)));
        };
        let mut triplet = [None, None, None];
        for (part, written) in triplet.iter_mut().zip(parts) {
            *part = written.as_deref().map(|written| self.index(written)).transpose()?;
        }
        if triplet[2].as_ref().and_then(Expr::as_int) == Some(0) {
            return fail(item.span, "the stride of this section is zero", "give a stride that is not");
        }
        Ok(Subscript::Triplet(triplet.into()))
    }
}
