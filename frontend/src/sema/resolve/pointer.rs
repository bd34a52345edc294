//! Pointers to data and to procedures: `=>`, `NULLIFY`, `NULL` and `ASSOCIATED`.

use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Type};

use super::actuals::Actuals;
use super::failure::{Checked, fail, not_built};
use super::resolver::{Progress, Resolver};
use crate::sema::expr::{Designator, Expr, ExprKind, Procedure};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::{Pointing, StmtKind};
use crate::syntax::ast::{self, ExprKind as Written};

/// What `NULL` gives: the type and rank of its argument, if it has one.
pub type Mold = Option<(Type, usize)>;

impl<'a> Resolver<'a> {
    /// Makes a variable of a procedure that has the `POINTER` attribute.
    pub fn settle_procedure_pointer(&mut self, id: SymbolId) {
        let declared = self.pending(id).declared.map(|declared| declared.ty);
        let symbol = &mut self.symbols[id];
        (symbol.attributes.pointer, symbol.attributes.callable) = (false, true);
        (symbol.procedure, symbol.linked_as, symbol.result_type) = (None, None, declared);
        self.create_variable(id);
        self.pending_mut(id).progress = Progress::Done;
    }

    /// The address in a pointer to a procedure, if that is what is written.
    pub fn procedure_pointer(&mut self, written: &'a ast::Expr) -> Checked<Option<Expr>> {
        match &written.kind {
            Written::Name(name)
                if self.find(&name.text).is_some_and(|id| self.symbols[id].attributes.callable) =>
            {
                let id = self.symbol(name);
                Ok(Some(self.designate(Designator::whole(id, name.span))))
            }
            Written::Component(base, part)
                if part.list.is_none() && self.symbols.bound_names.contains(&part.name.text) =>
            {
                let base = self.reference_or_value(base)?;
                self.callable_component(base, &part.name, written.span)
            }
            _ => Ok(None),
        }
    }

    /// Whether a reference to `NULL` is written.
    pub fn null(&mut self, written: &'a ast::Expr) -> Checked<Option<Mold>> {
        let Written::Apply(name, list) = &written.kind else { return Ok(None) };
        if name.text != "null" || self.find("null").is_some_and(|id| !self.may_be_intrinsic(id)) {
            return Ok(None);
        }
        let Some(mold) = Actuals::new("null", "mold?", list, written.span)?.get(0) else {
            return Ok(Some(None));
        };
        if self.procedure_pointer(mold)?.is_some() {
            return Ok(Some(None));
        }
        self.reference_or_value(mold).map(|mold| Some(Some((mold.ty, mold.rank))))
    }

    /// What leaves a pointer or an allocatable with nothing.
    pub fn null_for(&self, id: SymbolId, span: Span) -> Expr {
        let symbol = &self.symbols[id];
        match symbol.attributes.callable {
            true => Expr::int(Type::LONG, 0, span),
            false => Expr { ty: self.var(id).ty, rank: symbol.rank, kind: ExprKind::Null, span },
        }
    }

    /// The address that a pointer to a procedure is given.
    pub fn procedure_target(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        if self.null(written)?.is_some() {
            return Ok(Expr::int(Type::LONG, 0, written.span));
        }
        if let Some(name) = written.as_name().filter(|name| self.intrinsic_result(name).is_some()) {
            let id = self.symbol(name);
            self.symbols[id].attributes.intrinsic = true;
        }
        if let Some((procedure, _)) = self.procedure_argument(written)? {
            return Ok(entry_of(procedure, written.span));
        }
        match self.operand(written)? {
            value if self.symbols.attributes_of(&value).callable => Ok(value),
            value => fail(value.span, "this is no procedure", "name one, or declare it `EXTERNAL`"),
        }
    }

    /// What a pointer to data is given. Unless it `is_reshaped`, the two have one rank.
    pub fn data_target(
        &mut self,
        pointer: SymbolId,
        written: &'a ast::Expr,
        is_reshaped: bool,
    ) -> Checked<Expr> {
        if self.null(written)?.is_some() {
            return Ok(self.null_for(pointer, written.span));
        }
        let target = self.operand(written)?;
        self.check_fits(pointer, &target, is_reshaped).map(|()| target)
    }

    pub fn check_fits(&self, pointer: SymbolId, target: &Expr, is_reshaped: bool) -> Checked<()> {
        self.check_target(target)?;
        let fits = if is_reshaped { target.rank > 0 } else { target.rank == self.symbols[pointer].rank };
        if !fits || !self.symbols.admits(pointer, target.ty) {
            let (found, name) = (self.describe_value(target.ty, target.rank), &self.symbols[pointer].name);
            let message = format!("this is {found}, but `{name}` is {}", self.describe_dummy(pointer));
            return fail(target.span, message, "declare the two alike");
        }
        Ok(())
    }

    /// Fails unless a pointer may point to it.
    pub fn check_target(&self, target: &Expr) -> Checked<()> {
        let is_aimed = |part: &Designator| {
            let own = self.symbols[part.symbol].attributes;
            own.target || own.pointer
        };
        match target.designator() {
            _ if self.symbols.attributes_of(target).pointer => Ok(()),
            Some(_) if target.rank > 0 && !matches!(target.kind, ExprKind::Designator(_)) => {
                not_built(target.span, "a pointer to a substring of each element is")
            }
            Some(part) if part.has_vector() => {
                fail(target.span, "a pointer cannot follow a vector of subscripts", "use a range of them")
            }
            Some(part) if part.path().any(is_aimed) => Ok(()),
            _ => fail(
                target.span,
                "this is no target",
                "give a variable the `TARGET` attribute, and name that",
            ),
        }
    }

    pub fn pointer_assignment(&mut self, written: &'a ast::Expr, target: &'a ast::Expr) -> Checked<StmtKind> {
        if let Some(pointer) = self.procedure_pointer(written)? {
            self.check_movable(&pointer)?;
            let address = self.procedure_target(target)?;
            let own = match &address.kind {
                ExprKind::Entry(procedure) => procedure.symbol(),
                _ => address.designator().map(|part| part.symbol),
            };
            if let Some((own, model)) = own.zip(pointer.designator()) {
                self.check_agrees(own, model.symbol, None, target.span)?;
            }
            return Ok(StmtKind::Assign(pointer, address));
        }
        let (pointer, list) = self.whole_and_list(written)?;
        self.require(&pointer, |own| own.pointer, "a pointer")?;
        self.check_movable(&pointer)?;
        let id = pointer.designator().expect("it is a variable").symbol;
        if !list.is_empty() {
            self.check_rank(id, list.len(), written.span)?;
        }
        let (mut lowers, mut uppers) = (Vec::new(), Vec::new());
        let is_reshaped = list.iter().any(|item| matches!(item.kind, Written::Range([_, Some(_), _])));
        for item in list {
            match &item.kind {
                Written::Range([Some(lower), upper, None]) if upper.is_some() == is_reshaped => {
                    lowers.push(self.index(lower)?);
                    uppers.extend(upper.as_deref().map(|upper| self.index(upper)).transpose()?);
                }
                _ => {
                    let help = "write `lower:` for each dimension, or `lower:upper` for each";
                    return fail(item.span, "these are no bounds for a pointer", help);
                }
            }
        }
        let kind = match self.data_target(id, target, is_reshaped)? {
            Expr { kind: ExprKind::Null, .. } => StmtKind::Nullify(vec![pointer.clone()]),
            target => StmtKind::Point(Pointing { pointer: pointer.clone(), target, lowers, uppers }.into()),
        };
        self.staged(kind, &pointer)
    }

    pub fn nullify(&mut self, list: &'a [ast::Expr]) -> Checked<StmtKind> {
        let each = |written| {
            let pointer =
                self.procedure_pointer(written)?.map_or_else(|| self.reference_or_value(written), Ok)?;
            self.require(&pointer, |own| own.pointer || own.callable, "a pointer")?;
            self.check_movable(&pointer).map(|()| pointer)
        };
        list.iter().map(each).collect::<Checked<_>>().map(StmtKind::Nullify)
    }

    pub fn associated(&mut self, args: &Actuals<'a>) -> Checked<Expr> {
        let truth = |kind| Expr::scalar(Type::BOOL, kind, args.span);
        let holds = if let Some(address) = self.procedure_pointer(args.at(0))? {
            let target = args.get(1).map(|target| self.procedure_target(target)).transpose()?;
            self.same_address(address, target)
        } else if self.null(args.at(0))?.is_some() {
            self.same_address(Expr::int(Type::LONG, 0, args.span), None)
        } else {
            let pointer = self.reference_or_value(args.at(0))?;
            if !self.symbols.attributes_of(&pointer).pointer {
                self.require(&pointer, |own| own.pointer, "a pointer")?;
            }
            match args.get(1) {
                None => truth(ExprKind::IsSet(pointer.into())),
                Some(target) if self.null(target)?.is_some() => {
                    self.same_address(Expr::int(Type::LONG, 0, args.span), None)
                }
                Some(target) => {
                    let target = self.operand(target)?;
                    self.check_target(&target)?;
                    if target.rank != pointer.rank {
                        return fail(
                            target.span,
                            "this has another rank than the pointer",
                            "give it the same",
                        );
                    }
                    truth(ExprKind::Associated([pointer, target].into()))
                }
            }
        };
        Ok(self.convert(holds, self.options.default_logical()))
    }

    /// Whether an address is not null, and equals the other if there is one.
    pub fn same_address(&mut self, address: Expr, other: Option<Expr>) -> Expr {
        let null = Expr::int(Type::LONG, 0, address.span);
        let is_set = self.binary(BinaryOp::Ne, address.clone(), null);
        let Some(other) = other else { return is_set };
        let is_same = self.binary(BinaryOp::Eq, address, other);
        self.binary(BinaryOp::And, is_set, is_same)
    }
}

/// The address of a procedure.
pub fn entry_of(procedure: Procedure, span: Span) -> Expr {
    match procedure {
        Procedure::At(_, address) => *address,
        named => Expr::scalar(Type::LONG, ExprKind::Entry(named), span),
    }
}
