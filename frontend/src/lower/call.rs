//! Calls of subroutines and functions, and the expansion of statement functions.

use super::symbol::Role;
use super::*;
use ast::ExprKind as Written;

/// The length that came with a dummy character function.
pub fn passed_length(function: VarId) -> Expr {
    Expr::field(function, Field::ElementBytes)
}

impl<'a> Lowerer<'a> {
    /// Whether nothing in the unit has given the name a meaning other than an intrinsic's.
    pub(super) fn may_be_intrinsic(&self, id: SymbolId) -> bool {
        let symbol = &self.symbols[id];
        let is_known = self.options.standard.is_none_or(|year| intrinsic::is_standard(symbol.name, year));
        matches!(symbol.role, Role::Undecided) && !symbol.external && (is_known || symbol.intrinsic)
    }

    fn callee(&mut self, id: SymbolId, span: Span, wanted: &str) -> Lowered<Callee> {
        let ty = self.procedure_type(id);
        let symbol = &mut self.symbols[id];
        match symbol.role {
            _ if symbol.dims.is_some() => self.misuse(id, span, wanted),
            Role::Variable(var) if symbol.dummy => {
                let var_data = &mut self.unit.vars[var];
                if var_data.storage != Storage::Procedure {
                    (var_data.storage, var_data.ty, var_data.len) = (Storage::Procedure, ty, None);
                }
                Ok(Callee::Dummy(var))
            }
            Role::Variable(_) if symbol.result => Ok(Callee::External(symbol.name.to_owned())),
            Role::Undecided | Role::Procedure if !symbol.intrinsic => {
                symbol.role = Role::Procedure;
                Ok(Callee::External(symbol.name.to_owned()))
            }
            _ => self.misuse(id, span, wanted),
        }
    }

    pub(super) fn call_statement(&mut self, name: &'a ast::Name, list: &'a [ast::Expr]) -> Lowered<()> {
        let id = self.symbol(name);
        if self.may_be_intrinsic(id) && intrinsic::is_subroutine(&name.text) {
            return self.intrinsic_subroutine(name, list);
        }
        let callee = self.callee(id, name.span, "a subroutine")?;
        self.symbols[id].untyped = false;
        let (mut args, mut exits) = (Vec::new(), Vec::new());
        for item in list {
            match item.kind {
                Written::AlternateReturn(label) => {
                    exits.push((exits.len() as i64 + 1, self.jump_target(label)?))
                }
                _ => args.push(self.argument(item)?),
            }
        }
        let result = (!exits.is_empty()).then(|| self.unit.new_temporary("exit", Type::INT));
        self.emit(StmtKind::Call(Call { callee, args, result }));
        if let Some(result) = result {
            self.emit(StmtKind::Switch(self.unit.load(result), exits));
        }
        Ok(())
    }

    /// `destination` is a variable that is about to be assigned the value, and may take it directly.
    pub(super) fn function_reference(
        &mut self,
        name: &'a ast::Name,
        list: &'a [ast::Expr],
        span: Span,
        destination: Option<VarId>,
    ) -> Lowered<Value> {
        let id = self.symbol(name);
        if let Role::StatementFunction(dummies, body) = self.symbols[id].role {
            return self.expand(id, dummies, body, list, span);
        }
        if self.may_be_intrinsic(id) && intrinsic::is_function(&name.text) {
            return self.intrinsic_function(name, list, span);
        }
        let callee = self.callee(id, name.span, "an array or function")?;
        let declared = self.type_of(id);
        let args: Vec<Arg> = list.iter().map(|item| self.argument(item)).collect::<Lowered<_>>()?;
        let result = if declared.ty == Type::Char {
            if let Callee::Dummy(var) = callee {
                self.unit.vars[var].ty = Type::Char;
            }
            let Some(length) = self.function_length(declared, &callee)? else {
                let message = format!("the length of `{}` must be known where it is called", name.text);
                return fail(name.span, message, "declare it with a length in place of `*`");
            };
            self.text_temporary(&name.text, length)
        } else {
            let passed = |var| args.iter().any(|arg| arg.place().is_some_and(|place| place.var == var));
            let direct = destination.filter(|&var| self.unit.vars[var].ty == declared.ty && !passed(var));
            direct.unwrap_or_else(|| self.unit.new_temporary(&name.text, declared.ty))
        };
        self.emit(StmtKind::Call(Call { callee, args, result: Some(result) }));
        Ok(match declared.ty {
            Type::Char => Value::Text(Text::Place(Place::of(result))),
            _ => Value::Number(self.unit.load(result)),
        })
    }

    /// The argument that a name makes, if it is a procedure's.
    pub(super) fn procedure_argument(&mut self, item: &'a ast::Expr) -> Lowered<Option<Arg>> {
        let Some(name) = item.as_name().filter(|name| self.binding(name).is_none()) else { return Ok(None) };
        let id = self.symbol(name);
        let symbol = &self.symbols[id];
        if symbol.intrinsic {
            return self.intrinsic_as_procedure(name).map(|callee| Some(Arg::Procedure(callee, None)));
        }
        let is_procedure = match symbol.role {
            Role::Variable(var) => self.unit.vars[var].storage == Storage::Procedure,
            _ => symbol.external || matches!(symbol.role, Role::Procedure),
        };
        if !is_procedure {
            return Ok(None);
        }
        let callee = self.callee(id, name.span, "a procedure")?;
        let length = match self.symbols[id].declared.filter(|declared| declared.ty == Type::Char) {
            Some(declared) => Some(self.function_length(declared, &callee)?.unwrap_or(Expr::long(0))),
            None => None,
        };
        Ok(Some(Arg::Procedure(callee, length.map(|length| fold::convert(length, Type::LONG)))))
    }

    /// The length of a character function's value. A dummy that is declared with `*` has the one that it came with.
    fn function_length(&mut self, declared: Declared<'a>, callee: &Callee) -> Lowered<Option<Expr>> {
        let passed = if let Callee::Dummy(var) = callee { Some(passed_length(*var)) } else { None };
        Ok(self.length(declared)?.or(passed))
    }

    fn argument(&mut self, item: &'a ast::Expr) -> Lowered<Arg> {
        if let Some(procedure) = self.procedure_argument(item)? {
            return Ok(procedure);
        }
        if let Written::Passing(how, inner) = &item.kind {
            if how.text == "loc" {
                return self.address(inner).map(Arg::Temp);
            }
            return match (how.text.as_str(), self.argument(inner)?) {
                ("val", Arg::Ref(place)) if !self.is_whole_array(&place) => {
                    Ok(Arg::Value(Expr::load(self.unit.vars[place.var].ty, place)))
                }
                ("val", Arg::Temp(value)) => Ok(Arg::Value(value)),
                ("ref", arg) if !matches!(arg, Arg::Text(_)) => Ok(arg),
                _ => {
                    fail(item.span, "this way of passing is not supported", "`%VAL` and `%REF` take numbers")
                }
            };
        }
        if let Some(reference) = self.reference(item)? {
            return Ok(reference.into_arg());
        }
        if let Some(array) = self.converted_array(item)? {
            return Ok(Arg::Ref(array));
        }
        Ok(match self.value(item)? {
            Value::Text(text) if text.place().is_some_and(|place| !self.unit.vars[place.var].temporary) => {
                Arg::Text(self.copied(text))
            }
            Value::Text(text) => Arg::Text(text),
            Value::Hollerith(mut bytes) => {
                // The callee reads it as whole words.
                bytes.resize(bytes.len().next_multiple_of(8), b' ');
                Arg::Bytes(bytes)
            }
            value => Arg::Temp(value.number(None, item.span)?),
        })
    }

    /// A dummy with no `EXTERNAL` may be passed on before a call shows that it is a procedure.
    pub(super) fn mend_passed_procedures(&mut self) {
        let Unit { body, vars, .. } = &mut self.unit;
        let is_procedure = |var: VarId| vars[var].storage == Storage::Procedure;
        if !vars.keys().any(is_procedure) {
            return;
        }
        visit::stmts_mut(body, &mut |stmt| {
            if let StmtKind::Call(Call { callee: Callee::External(_) | Callee::Dummy(_), args, .. }) =
                &mut stmt.kind
            {
                for arg in args {
                    if let Some(var) = arg.place().map(|place| place.var).filter(|&var| is_procedure(var)) {
                        *arg = Arg::Procedure(
                            Callee::Dummy(var),
                            vars[var].has_hidden_length().then(|| passed_length(var)),
                        );
                    }
                }
            }
            for part in visit::parts(stmt) {
                visit::places(part, &mut |place| {
                    if is_procedure(place.var) {
                        let message = format!(
                            "`{}` is used both as a variable and as a procedure",
                            vars[place.var].name
                        );
                        let error = Diagnostic::error(place.span, message);
                        self.diagnostics.push(error.with_help("if it is an array, give it dimensions"));
                    }
                });
            }
        });
    }

    /// Takes an assignment as the definition of a statement function, if that is what it is.
    pub(super) fn define_statement_function(&mut self, head: &'a ast::Expr, body: &'a ast::Expr) -> bool {
        let Written::Apply(name, dummies) = &head.kind else { return false };
        let id = self.symbol(name);
        let symbol = &mut self.symbols[id];
        let defines = !self.executing
            && matches!(symbol.role, Role::Undecided)
            && !symbol.external
            && dummies.iter().all(|dummy| dummy.as_name().is_some());
        if defines {
            symbol.role = Role::StatementFunction(dummies, body);
        }
        defines
    }

    fn expand(
        &mut self,
        id: SymbolId,
        dummies: &'a [ast::Expr],
        body: &'a ast::Expr,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Lowered<Value> {
        let name = self.symbols[id].name;
        if self.expanding.contains(&id) {
            return fail(
                span,
                format!("the statement function `{name}` uses itself"),
                "if it is an array, give it dimensions",
            );
        }
        if dummies.len() != list.len() {
            let message = format!("`{name}` has {} dummy arguments, not {}", dummies.len(), list.len());
            return Err(Diagnostic::error(span, message).with_label(body.span, "defined here").into());
        }
        let mut bindings = Vec::new();
        for (dummy, item) in dummies.iter().filter_map(ast::Expr::as_name).zip(list) {
            let dummy_id = self.symbol(dummy);
            let (declared, value) = (self.type_of(dummy_id), self.value(item)?);
            let value = match self.conform(value, declared, item.span)? {
                Value::Number(number) => Value::Number(self.reusable(number)),
                other => other,
            };
            bindings.push((dummy.text.as_str(), value));
        }
        let outer = std::mem::replace(&mut self.bindings, bindings);
        self.expanding.push(id);
        let value = self.value(body);
        self.expanding.pop();
        self.bindings = outer;
        let declared = self.type_of(id);
        self.conform(value?, declared, body.span)
    }
}
