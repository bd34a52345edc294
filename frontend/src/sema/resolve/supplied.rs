//! The procedures of intrinsic modules that Fortran cannot express. Their modules declare them `INTRINSIC`.

use oxyc_ir::source::Span;
use oxyc_ir::{Const, Type};

use super::actuals::Actuals;
use super::failure::{Checked, fail, mismatch};
use super::pointer::entry_of;
use super::resolver::Resolver;
use crate::sema::expr::{Designator, Expr, ExprKind, Subscript};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::{Pointing, StmtKind};
use crate::sema::symbol::Entity;
use crate::syntax::ast;
use crate::types::INTEGER;

impl<'a> Resolver<'a> {
    pub fn is_supplied(&self, id: SymbolId) -> bool {
        let is_intrinsic = |module: &str| self.symbols.intrinsic_modules.iter().any(|own| own == module);
        self.symbols[id].attributes.intrinsic && self.symbols.module_of(id).is_some_and(is_intrinsic)
    }

    pub fn supplied_function(
        &mut self,
        id: SymbolId,
        local: &'a str,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let name = self.symbols[id].name.clone();
        let args = |dummies| Actuals::new(local, dummies, list, span);
        match name.as_str() {
            "c_sizeof" => self.intrinsic_reference("sizeof", list, span),
            "ieee_selected_real_kind" => self.intrinsic_reference("selected_real_kind", list, span),
            "compiler_version" => Ok(Expr::string(concat!("oxyc ", env!("CARGO_PKG_VERSION")).into(), span)),
            "compiler_options" => Ok(Expr::string(format!("-O{}", self.options.flags.level).into(), span)),
            "c_loc" => {
                let target = self.reference_or_value(args("x")?.at(0))?;
                self.check_target(&target)?;
                let address = Expr::scalar(Type::LONG, ExprKind::Address(target.into()), span);
                Ok(self.c_pointer(id, "c_ptr", address))
            }
            "c_funloc" => match self.procedure_argument(args("x")?.at(0))? {
                Some((procedure, _)) => Ok(self.c_pointer(id, "c_funptr", entry_of(procedure, span))),
                None => fail(span, "`c_funloc` takes a procedure", "for a variable, use `c_loc`"),
            },
            "c_associated" => {
                let args = args("c_ptr_1 c_ptr_2?")?;
                let first = self.c_address(id, args.at(0))?;
                let second = args.get(1).map(|second| self.c_address(id, second)).transpose()?;
                let holds = self.same_address(first, second);
                Ok(self.convert(holds, self.options.default_logical()))
            }
            _ if name.starts_with("ieee_support_") => {
                Ok(Expr::number(self.options.default_logical(), Const::Logical(true), span))
            }
            _ => self.misuse(id, span, "a function"),
        }
    }

    pub fn supplied_subroutine(
        &mut self,
        id: SymbolId,
        local: &'a str,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<StmtKind> {
        let name = self.symbols[id].name.clone();
        match name.as_str() {
            "c_f_pointer" => self.c_f_pointer(id, &Actuals::new(local, "cptr fptr shape?", list, span)?),
            "c_f_procpointer" => {
                let args = Actuals::new(local, "cptr fptr", list, span)?;
                let Some(pointer) = self.procedure_pointer(args.at(1))? else {
                    return fail(args.at(1).span, "this is no pointer to a procedure", "name one");
                };
                self.check_movable(&pointer)?;
                Ok(StmtKind::Assign(pointer, self.c_address(id, args.at(0))?))
            }

            _ => self.misuse(id, span, "a subroutine"),
        }
    }

    fn c_f_pointer(&mut self, id: SymbolId, args: &Actuals<'a>) -> Checked<StmtKind> {
        let (address, pointer) = (self.c_address(id, args.at(0))?, self.reference_or_value(args.at(1))?);
        self.require(&pointer, |own| own.pointer && !own.polymorphic, "a pointer that is not polymorphic")?;
        self.check_movable(&pointer)?;
        let shape = args.get(2).map(|shape| self.numbers(shape, INTEGER)).transpose()?;
        let count =
            |shape: &Expr| self.constant_extent(shape, 0).is_none_or(|count| count == pointer.rank as i64);
        if shape.as_ref().map_or(pointer.rank > 0, |shape| shape.rank != 1 || !count(shape)) {
            return fail(
                args.span,
                "the shape does not fit the pointer",
                "give one extent for each dimension",
            );
        }
        let span = address.span;
        let extent = |(dim, shape): (i64, &Expr)| {
            let subscript = Subscript::Index(Expr::int(Type::INT, dim, span));
            Expr::scalar(shape.ty, ExprKind::Part(shape.clone().into(), vec![subscript]), span)
        };
        let uppers = (1..=pointer.rank as i64).zip(shape.iter().cycle()).map(extent).collect();
        let length = (pointer.ty == Type::Char).then(|| Box::new(self.length_of(pointer.clone())));
        let target = Expr {
            rank: pointer.rank.min(1),
            kind: ExprKind::At(address.into(), length),
            span,
            ty: pointer.ty,
        };
        let lowers = vec![Expr::int(Type::INT, 1, span); pointer.rank];
        Ok(StmtKind::Point(Pointing { pointer, target, lowers, uppers }.into()))
    }

    /// A type of the module that has the procedure.
    fn c_type(&self, procedure: SymbolId, name: &str) -> Type {
        match self.symbols.own(self.symbols[procedure].scope, name).map(|id| &self.symbols[id].entity) {
            Some(Entity::Type(derived)) => derived.ty,
            _ => unreachable!("`iso_c_binding` defines it"),
        }
    }

    fn c_pointer(&self, procedure: SymbolId, ty: &str, address: Expr) -> Expr {
        let span = address.span;
        Expr::scalar(self.c_type(procedure, ty), ExprKind::Structure(vec![Some(address)]), span)
    }

    /// What a `c_ptr` or a `c_funptr` holds.
    fn c_address(&mut self, procedure: SymbolId, written: &'a ast::Expr) -> Checked<Expr> {
        let pointer = self.value(written)?;
        if !["c_ptr", "c_funptr"].iter().any(|name| self.c_type(procedure, name) == pointer.ty) {
            return mismatch(pointer.span, pointer.ty, "a C pointer");
        }
        let address = self.symbols.components(pointer.ty)[0];
        Ok(self.designate(Designator {
            parent: Some(pointer.into()),
            ..Designator::whole(address, written.span)
        }))
    }
}
