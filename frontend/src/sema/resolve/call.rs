//! Calls of subroutines and functions, and their arguments.

use oxyc_ir::Type;
use oxyc_ir::source::Span;

use super::arguments::Reference;
use super::failure::{Checked, fail};
use super::resolver::{Declared, Progress, Resolver};
use crate::intrinsic::{self, Specific};
use crate::sema::expr::{Actual, Call, Constant, Designator, Expr, ExprKind, Procedure};
use crate::sema::ids::SymbolId;
use crate::sema::scope::SymbolTable;
use crate::sema::stmt::StmtKind;
use crate::sema::symbol::Entity;
use crate::syntax::ast::{self, ExprKind as Written};

impl<'a> Resolver<'a> {
    /// Whether nothing in the unit has given the name a meaning other than an intrinsic's.
    pub fn may_be_intrinsic(&self, id: SymbolId) -> bool {
        let symbol = &self.symbols[id];
        let is_known = || self.options.standard.is_none_or(|year| intrinsic::is_standard(&symbol.name, year));
        let is_off = !self.options.one_image && matches!(symbol.name.as_str(), "this_image" | "num_images");
        let is_own = is_off && self.pending(id).declared.is_some();
        symbol.is_undecided()
            && !symbol.attributes.external
            && !is_own
            && (symbol.attributes.intrinsic || is_known())
    }

    pub fn callee(&mut self, id: SymbolId, span: Span, wanted: &str) -> Checked<Procedure> {
        let has_length = self.is_declared_character(id);
        // A dummy whose length is being resolved cannot stop being a variable.
        let is_free = self.pending(id).progress != Progress::Begun;
        let symbol = &mut self.symbols[id];
        match symbol.entity {
            _ if symbol.rank > 0 || symbol.is_broken => return self.misuse(id, span, wanted),
            _ if symbol.attributes.callable => {
                return Ok(Procedure::At(id, self.designate(Designator::whole(id, span)).into()));
            }
            Entity::DummyProcedure { .. } => return Ok(Procedure::Dummy(id)),
            Entity::Variable(_) if symbol.attributes.dummy && is_free => {
                symbol.entity = Entity::DummyProcedure { has_length };
                return Ok(Procedure::Dummy(id));
            }
            Entity::Procedure if symbol.interface.is_some() => return Ok(Procedure::External(id)),
            Entity::Variable(_) if symbol.attributes.result => {}
            Entity::Undecided | Entity::Procedure if !symbol.attributes.intrinsic => {
                symbol.entity = Entity::Procedure
            }
            _ => return self.misuse(id, span, wanted),
        }
        let known =
            self.symbols[id].procedure.filter(|&known| self.symbols[known].scope == SymbolTable::GLOBAL);
        Ok(Procedure::External(known.unwrap_or_else(|| self.link(id, SymbolTable::GLOBAL))))
    }

    pub fn call_statement(&mut self, name: &'a ast::Name, list: &'a [ast::Expr]) -> Checked<StmtKind> {
        let id = self.symbol(name);
        let id = match self.explicit_call(id, name, list, false)? {
            Reference::Call(call, exits) => return Ok(StmtKind::Call(call, exits)),
            Reference::Other(id) => id,
        };
        if self.is_supplied(id) {
            return self.supplied_subroutine(id, &name.text, list, name.span);
        }
        if self.options.one_image
            && self.may_be_intrinsic(id)
            && let Some(done) = self.atomic_call(name, list)
        {
            return done;
        }
        if name.text == "move_alloc" && self.may_be_intrinsic(id) {
            return self.move_alloc(list, name.span);
        }
        if let Some(subroutine) = intrinsic::subroutine(&name.text).filter(|_| self.may_be_intrinsic(id)) {
            self.link(id, SymbolTable::INTRINSICS);
            return self.intrinsic_call(subroutine, list, name.span);
        }
        let callee = self.callee(id, name.span, "a subroutine")?;
        self.pending.entry(id).and_modify(|pending| pending.is_untyped = false);
        let (mut args, mut exits) = (Vec::new(), Vec::new());
        for item in list {
            match item.kind {
                Written::AlternateReturn(label) => exits.push(self.jump(label)?),
                _ => args.push(self.actual(item)?),
            }
        }
        Ok(StmtKind::Call(Call { callee, args }, exits))
    }

    pub fn function_reference(
        &mut self,
        name: &'a ast::Name,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let id = self.symbol(name);
        if matches!(self.symbols[id].entity, Entity::StatementFunction(_)) {
            return self.statement_function_reference(id, list, span);
        }
        let id = match self.explicit_call(id, name, list, true)? {
            Reference::Call(call, _) => return self.function_value(call, span),
            Reference::Other(id) => id,
        };
        if let Entity::Type(derived) = &self.symbols[id].entity {
            return self.structure_constructor(derived.ty, list, span);
        }
        if self.is_supplied(id) {
            return self.supplied_function(id, &name.text, list, span);
        }
        if self.options.one_image
            && self.may_be_intrinsic(id)
            && let Some(answer) = self.image_inquiry(&name.text, list, span)
        {
            return answer;
        }
        // A `USE` may have renamed it.
        let own =
            intrinsic::function(&self.symbols[id].name).map_or(name.text.as_str(), |function| function.name);
        if self.may_be_intrinsic(id) && Self::is_intrinsic_function(own) {
            self.link(id, SymbolTable::INTRINSICS);
            return self.intrinsic_reference(own, list, span);
        }
        let callee = self.callee(id, name.span, "an array or function")?;
        let declared = self.type_of(id);
        self.check_result(&callee, declared.ty, span)?;
        let args = list.iter().map(|item| self.actual(item)).collect::<Checked<_>>()?;
        let mut length = None;
        if declared.ty == Type::Char {
            if let Entity::DummyProcedure { has_length } = &mut self.symbols[id].entity {
                *has_length = true;
            }
            self.symbols[id].attributes.ucs4 = declared.is_ucs4;
            length = self.function_length(declared, &callee, span)?;
            if length.is_none() {
                let message = format!("the length of `{}` must be known where it is called", name.text);
                return fail(name.span, message, "declare it with a length in place of `*`");
            }
        }
        Ok(Expr::scalar(
            declared.ty,
            ExprKind::Call(Call { callee, args }.into(), length.map(Box::new)),
            span,
        ))
    }

    /// The procedure that an argument names, if it does, with the length of a character function.
    pub fn procedure_argument(&mut self, item: &'a ast::Expr) -> Checked<Option<(Procedure, Option<Expr>)>> {
        if let Some(address) = self.procedure_pointer(item)? {
            let id = address.designator().expect("it is a pointer").symbol;
            return Ok(Some((Procedure::At(id, address.into()), self.result_length(id, item.span))));
        }
        let Some(name) = item.as_name() else { return Ok(None) };
        let id = self.symbol(name);
        let id = self.homonym(id).unwrap_or(id);
        let symbol = &self.symbols[id];
        if symbol.attributes.intrinsic {
            let Some(specific) = Specific::named(&name.text, self.options) else {
                let message = format!("the intrinsic `{}` cannot be passed as an argument", name.text);
                return fail(
                    name.span,
                    message,
                    "pass a specific name such as `DSQRT`, or a function of your own",
                );
            };
            return Ok(Some((Procedure::Intrinsic(specific, name.span), None)));
        }
        let is_procedure = match symbol.entity {
            Entity::Variable(_) => false,
            Entity::DummyProcedure { .. } | Entity::Procedure => true,
            _ => symbol.attributes.external,
        };
        if !is_procedure {
            return Ok(None);
        }
        let procedure = self.callee(id, name.span, "a procedure")?;
        self.passed.push((id, name.span));
        if self.symbols[id].interface.is_some() {
            return Ok(Some((procedure, self.result_length(id, name.span))));
        }
        let Some(declared) = self.pending(id).declared.filter(|declared| declared.ty == Type::Char) else {
            return Ok(Some((procedure, None)));
        };
        let length = self.function_length(declared, &procedure, name.span)?;
        let length = length.unwrap_or(Expr::int(Type::LONG, 0, name.span));
        Ok(Some((procedure, Some(self.convert(length, Type::LONG)))))
    }

    /// What goes with a character function that has an explicit interface, where it is an argument.
    pub fn result_length(&self, id: SymbolId, span: Span) -> Option<Expr> {
        let result = self.symbols[self.symbols[id].interface.as_ref()?.result?].variable()?;
        (result.ty == Type::Char)
            .then(|| Expr::int(Type::LONG, result.element_bytes().unwrap_or(0) as i64, span))
    }

    /// The length of a character function's value. A dummy that is declared with `*` has the one that it came with.
    fn function_length(
        &mut self,
        declared: Declared<'a>,
        function: &Procedure,
        span: Span,
    ) -> Checked<Option<Expr>> {
        let passed = match *function {
            Procedure::Dummy(dummy) => Some(Expr::scalar(Type::LONG, ExprKind::Length(dummy), span)),
            _ => None,
        };
        Ok(self.declared_length(declared)?.or(passed))
    }

    pub fn actual(&mut self, item: &'a ast::Expr) -> Checked<Actual> {
        if let Some((procedure, length)) = self.procedure_argument(item)? {
            return Ok(Actual::Procedure(procedure, length));
        }
        if let Written::Passing(how, inner) = &item.kind {
            return self.passed(how, inner, item.span);
        }
        if let Written::Keyword(word, _) = &item.kind {
            let help =
                "declare the procedure in a module or an interface block, or give arguments by position";
            return fail(word.span, "a keyword needs an explicit interface", help);
        }
        let uses = self.dummy_uses.len();
        self.within(self.at.scope, |this| {
            if let Some(variable) = this.reference(item)? {
                if item.as_name().is_some() {
                    // It may yet turn out to be a procedure.
                    this.dummy_uses.truncate(uses);
                }
                return Ok(Actual::Reference(variable));
            }
            let value = this.operand(item)?;
            match value.kind {
                ExprKind::Constant(Constant::Hollerith(bytes)) => Ok(Actual::Hollerith(bytes)),
                _ => this.as_typed(value).map(Actual::Reference),
            }
        })
    }

    /// `%VAL`, `%REF` or `%LOC`.
    fn passed(&mut self, how: &ast::Name, inner: &'a ast::Expr, span: Span) -> Checked<Actual> {
        if how.text == "loc" {
            return self.intrinsic_reference("loc", std::slice::from_ref(inner), span).map(Actual::Reference);
        }
        let actual = self.actual(inner)?;
        let is_string = matches!(&actual, Actual::Reference(value) if value.ty == Type::Char);
        match (how.text.as_str(), actual) {
            ("val", Actual::Reference(value)) if value.rank == 0 && value.ty.is_value() => {
                value
                    .designator()
                    .into_iter()
                    .for_each(|variable| self.note_use(variable.symbol, variable.span));
                Ok(Actual::Value(value))
            }
            ("ref", actual) if !is_string => Ok(actual),
            _ => fail(span, "this way of passing is not supported", "`%VAL` and `%REF` take numbers"),
        }
    }
}
