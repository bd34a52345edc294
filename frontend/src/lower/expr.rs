//! Expressions, and references to variables and their parts.

use super::symbol::Role;
use super::value::{common_type, is_complex, is_logical, is_real, mismatch};
use super::*;
use ast::ExprKind as Written;
use oxyc_ir::limits::{EXPRESSION_DEPTH, INLINED_OPERANDS};

/// Storage that the source names. Its place may be a whole array.
pub enum Reference {
    Number(Place),
    Text(Text),
}

impl Reference {
    pub fn place(&self) -> Option<&Place> {
        match self {
            Reference::Number(place) => Some(place),
            Reference::Text(text) => text.place(),
        }
    }

    pub fn into_arg(self) -> Arg {
        match self {
            Reference::Number(place) => Arg::Ref(place),
            Reference::Text(text) => Arg::Text(text),
        }
    }
}

impl<'a> Lowerer<'a> {
    /// Emits the calls that an expression needs, and gives what is left of it.
    pub(super) fn value(&mut self, written: &'a ast::Expr) -> Lowered<Value> {
        self.inlined += usize::from(!self.expanding.is_empty());
        if self.depth > EXPRESSION_DEPTH || self.inlined > INLINED_OPERANDS {
            return fail(
                self.span,
                "the statement functions here expand too far",
                "make some of them external functions",
            );
        }
        self.depth += 1;
        let value = self.reference(written).and_then(|reference| match reference {
            Some(reference) => self.read(reference),
            None => self.computed(written),
        });
        self.depth -= 1;
        value
    }

    pub(super) fn read(&self, reference: Reference) -> Lowered<Value> {
        if let Some(array) = reference.place().filter(|place| self.is_whole_array(place)) {
            return array_syntax(array.span);
        }
        Ok(match reference {
            Reference::Number(place) => Value::Number(Expr::load(self.unit.vars[place.var].ty, place)),
            Reference::Text(text) => Value::Text(text),
        })
    }

    fn computed(&mut self, written: &'a ast::Expr) -> Lowered<Value> {
        let span = written.span;
        Ok(match &written.kind {
            Written::Number(spelling) => Value::Number(self.number_literal(spelling, span)?),
            Written::Logical(truth, kind) => {
                Value::Number(fold::logical(self.with_suffix(self.default_logical(), kind, span)?, *truth))
            }
            Written::String(bytes) => Value::Text(Text::Literal(bytes.clone())),
            Written::Hollerith(bytes) => Value::Hollerith(bytes.clone()),
            Written::Bits(radix, digits) => value::bits_literal(*radix, digits, span)?,
            Written::Name(name) => self.named_value(name).ok_or(Failure(None))?,
            Written::Apply(name, list) => match self.named_value(name) {
                Some(Value::Text(whole)) => Value::Text(self.substring(whole, list, span)?),
                Some(_) => {
                    return fail(
                        span,
                        format!("`{}` is no array or function", name.text),
                        "is an operator missing?",
                    );
                }
                None => self.function_reference(name, list, span, None)?,
            },
            Written::Substring(base, range) => {
                let whole = self.text(base)?;
                Value::Text(self.substring(whole, range, span)?)
            }
            Written::Group(list) => match &list[..] {
                [inner] => self.value(inner)?,
                [re, im] if keyword(im).0.is_none() => Value::Number(self.complex_constant(re, im)?),
                _ => {
                    return fail(
                        span,
                        "a list cannot stand here",
                        "an implied `DO` belongs in input, output or `DATA`",
                    );
                }
            },
            Written::Unary(prefix, operand) => Value::Number(self.unary(*prefix, operand)?),
            Written::Binary(ast::Operator::Concat, ..) => {
                let parts = self.concatenated(written)?;
                Value::Text(self.joined(parts))
            }
            Written::Binary(ast::Operator::Equivalent, left, right) => {
                Value::Number(fold::not(self.logical_operation(BinaryOp::Xor, left, right)?))
            }
            Written::Binary(ast::Operator::Plain(op), left, right) => Value::Number(match op {
                BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => self.logical_operation(*op, left, right)?,
                _ if op.is_comparison() => {
                    let operands = [(self.value(left)?, left.span), (self.value(right)?, right.span)];
                    fold::convert(comparison(*op, operands)?, self.default_logical())
                }
                _ => self.arithmetic(*op, left, right)?,
            }),
            Written::Range(_) => return array_syntax(span),
            Written::Keyword(name, _) => {
                return fail(
                    name.span,
                    "a keyword cannot stand here",
                    "give arguments by position; to compare, write `.EQ.`",
                );
            }
            Written::Star | Written::AlternateReturn(_) | Written::Passing(..) => {
                return fail(span, "this cannot stand here", "an expression is needed");
            }
            Written::Broken => return Err(Failure(None)),
        })
    }

    /// The value of a constant, or of a statement function's dummy.
    fn named_value(&self, name: &ast::Name) -> Option<Value> {
        self.binding(name).cloned().or_else(|| {
            match &self.symbols[*self.names.get(name.text.as_str())?].role {
                Role::Constant(value) => Some(value.clone()),
                _ => None,
            }
        })
    }

    /// The storage that an expression names, if it is a variable or a part of one.
    pub(super) fn reference(&mut self, written: &'a ast::Expr) -> Lowered<Option<Reference>> {
        let span = written.span;
        let (name, list) = match &written.kind {
            Written::Name(name) => (name, None),
            Written::Apply(name, list) => (name, Some(list)),
            Written::Substring(base, range) => {
                return match self.reference(base)? {
                    Some(Reference::Text(whole)) => {
                        Ok(Some(Reference::Text(self.substring(whole, range, span)?)))
                    }
                    Some(Reference::Number(place)) => {
                        mismatch(base.span, self.unit.vars[place.var].ty, "a string")
                    }
                    None => Ok(None),
                };
            }
            _ => return Ok(None),
        };
        let id = self.symbol(name);
        let symbol = &self.symbols[id];
        let is_array = symbol.dims.is_some();
        let is_substring = list.is_some_and(|list| matches!(&list[..], [only] if only.is_range()));
        if matches!(symbol.role, Role::Broken) {
            return Err(Failure(None));
        }
        if self.binding(name).is_some()
            || matches!(symbol.role, Role::Constant(_))
            || (list.is_some() && !is_array && !is_substring)
        {
            return Ok(None);
        }
        let var = self.variable_of(id, name.span)?;
        let mut place = Place::of(var).at(span);
        if let Some(list) = list.filter(|_| is_array) {
            self.check_rank(var, list.len(), span)?;
            place.set_subscripts(list.iter().map(|index| self.index(index)).collect::<Lowered<_>>()?);
        }
        Ok(Some(match (self.unit.vars[var].ty, list.filter(|_| !is_array)) {
            (Type::Char, Some(range)) => Reference::Text(self.substring(Text::Place(place), range, span)?),
            (Type::Char, None) => Reference::Text(Text::Place(place)),
            (_, Some(_)) => return self.misuse(id, name.span, "a string"),
            (_, None) => Reference::Number(place),
        }))
    }

    pub(super) fn check_rank(&self, var: VarId, given: usize, span: Span) -> Lowered<()> {
        let Var { name, dims, span: declared, .. } = &self.unit.vars[var];
        let message = match dims.len() {
            rank if rank == given => return Ok(()),
            0 => format!("`{name}` is not an array"),
            1 => format!("`{name}` has 1 dimension, not {given}"),
            rank => format!("`{name}` has {rank} dimensions, not {given}"),
        };
        let error = Diagnostic::error(span, message).with_label(*declared, "declared here");
        Err(error.with_help("give one item for each dimension").into())
    }

    /// Storage that is to be given a value.
    pub(super) fn target(&mut self, written: &'a ast::Expr) -> Lowered<Reference> {
        match (self.reference(written)?, declaration::base_name(written)) {
            (Some(reference), _) => {
                reference.place().map_or(Ok(()), |place| self.check_not_counter(place.var, written.span))?;
                Ok(reference)
            }
            (None, Some(name)) => {
                let id = self.symbol(name);
                if matches!(self.symbols[id].role, Role::Undecided) {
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

    pub(super) fn number_of(
        &mut self,
        written: &'a ast::Expr,
        fits: fn(Type) -> bool,
        wanted: &str,
    ) -> Lowered<Expr> {
        match self.value(written)? {
            Value::Text(_) => mismatch(written.span, Type::Char, wanted),
            value => {
                let number = value.number(None, written.span)?;
                if fits(number.ty) { Ok(number) } else { mismatch(written.span, number.ty, wanted) }
            }
        }
    }

    pub(super) fn integer(&mut self, written: &'a ast::Expr) -> Lowered<Expr> {
        self.number_of(written, Type::is_int, "an integer")
    }

    pub(super) fn ordered(&mut self, written: &'a ast::Expr) -> Lowered<Expr> {
        self.number_of(written, |ty| ty.is_int() || is_real(ty), "an integer or a real")
    }

    /// An integer, for which old code may write a real.
    pub(super) fn index(&mut self, written: &'a ast::Expr) -> Lowered<Expr> {
        let index = self.ordered(written)?;
        Ok(if index.ty.is_int() { index } else { fold::convert(index, self.default_int()) })
    }

    pub(super) fn condition(&mut self, written: &'a ast::Expr) -> Lowered<Expr> {
        self.number_of(written, is_logical, "a logical value")
    }

    pub(super) fn text(&mut self, written: &'a ast::Expr) -> Lowered<Text> {
        self.value(written)?.text(written.span)
    }

    pub(super) fn constant(&mut self, written: &'a ast::Expr) -> Lowered<Value> {
        let (code, value) = self.capture(|this| this.value(written));
        let value = value?;
        let known = match &value {
            Value::Number(number) => matches!(number.kind, ExprKind::Const(_)),
            Value::Text(text) => text.place().is_none(),
            Value::Hollerith(_) | Value::Bits(_) => true,
        };
        if !known || !code.is_empty() {
            return fail(
                written.span,
                "this is not a constant",
                "its names must be defined with `PARAMETER` beforehand",
            );
        }
        Ok(value)
    }

    pub(super) fn constant_int(&mut self, written: &'a ast::Expr) -> Lowered<i64> {
        let number = self.constant(written)?.number(None, written.span)?;
        number.as_int().map_or_else(|| mismatch(written.span, number.ty, "an integer"), Ok)
    }

    fn complex_constant(&mut self, re: &'a ast::Expr, im: &'a ast::Expr) -> Lowered<Expr> {
        let parts = [self.ordered(re)?, self.ordered(im)?];
        let kinds = parts.iter().filter(|part| is_real(part.ty)).map(|part| value::kind(part.ty));
        let kind = kinds.max().unwrap_or(self.real_kind());
        let parts = parts.map(|part| fold::convert(part, Type::Real(kind)));
        Ok(fold::intrinsic(Type::Complex(kind), Intrinsic::Complex, parts.into()))
    }

    fn unary(&mut self, prefix: ast::Prefix, operand: &'a ast::Expr) -> Lowered<Expr> {
        if prefix == ast::Prefix::Not {
            return self.condition(operand).map(fold::not);
        }
        let number = self.number_of(operand, |ty| !is_logical(ty), "a number")?;
        Ok(match (prefix, &operand.kind) {
            (ast::Prefix::Plus, _) => number,
            (_, Written::Number(digits)) if digits == "2147483648" => {
                Expr::int(self.default_int(), i32::MIN.into())
            }
            _ => fold::negate(number),
        })
    }

    fn arithmetic(&mut self, op: BinaryOp, left: &'a ast::Expr, right: &'a ast::Expr) -> Lowered<Expr> {
        let [a, b] = numbers([(self.value(left)?, left.span), (self.value(right)?, right.span)])?;
        let Some(ty) = common_type(a.ty, b.ty).filter(|&ty| !is_logical(ty)) else {
            let (span, ty) = if is_logical(a.ty) { (left.span, a.ty) } else { (right.span, b.ty) };
            return mismatch(span, ty, "a number");
        };
        if op == BinaryOp::Div && a.as_int().is_some() && b.as_int() == Some(0) && self.expanding.is_empty() {
            return fail(left.span.to(right.span), "this divides by zero", "correct the divisor");
        }
        let keeps_exponent = op == BinaryOp::Pow && b.ty.is_int() && !ty.is_int();
        let right_type = if keeps_exponent { b.ty.max(Type::INT) } else { ty };
        Ok(fold::binary(op, fold::convert(a, ty), fold::convert(b, right_type)))
    }

    /// Calls on the right are made only if the left does not decide.
    fn logical_operation(
        &mut self,
        op: BinaryOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Lowered<Expr> {
        let a = self.condition(left)?;
        let (mut calls, b) = self.capture(|this| this.condition(right));
        let b = b?;
        let ty = a.ty.max(b.ty);
        let (a, b) = (fold::convert(a, ty), fold::convert(b, ty));
        if calls.is_empty() || op == BinaryOp::Xor {
            self.code.append(&mut calls);
            return Ok(fold::binary(op, a, b));
        }
        let outcome = self.unit.new_temporary("test", ty);
        self.set(outcome, a);
        calls.push(Stmt::new(self.span, StmtKind::Assign(Place::of(outcome), b)));
        let so_far = self.unit.load(outcome);
        self.emit(StmtKind::If(
            if op == BinaryOp::And { so_far } else { fold::not(so_far) },
            calls,
            Vec::new(),
        ));
        Ok(self.unit.load(outcome))
    }
}

pub fn numbers([(a, a_span), (b, b_span)]: [(Value, Span); 2]) -> Lowered<[Expr; 2]> {
    let (a_type, b_type) = (a.ty(), b.ty());
    Ok([a.number(b_type, a_span)?, b.number(a_type, b_span)?])
}

pub fn comparison(op: BinaryOp, mut operands: [(Value, Span); 2]) -> Lowered<Expr> {
    if operands.iter().all(|(value, _)| matches!(value, Value::Text(_) | Value::Hollerith(_))) {
        let [a, b] = operands.map(|(value, span)| value.text(span));
        return Ok(text::compare(op, a?, b?));
    }
    for (value, _) in &mut operands {
        if let Value::Text(Text::Literal(bytes)) = value {
            *value = Value::Hollerith(std::mem::take(bytes));
        }
    }
    let span = operands[0].1.to(operands[1].1);
    let [a, b] = numbers(operands)?;
    let is_order = !matches!(op, BinaryOp::Eq | BinaryOp::Ne);
    match common_type(a.ty, b.ty) {
        None => {
            fail(span, "this compares a logical value with a number", "check the declarations of its names")
        }
        Some(ty) if is_order && (is_logical(ty) || is_complex(ty)) => {
            fail(span, "only integers, reals and strings have an order", "compare with `.EQ.` or `.NE.`")
        }
        Some(ty) if is_logical(ty) => {
            let differ =
                fold::binary(BinaryOp::Xor, fold::convert(a, Type::BOOL), fold::convert(b, Type::BOOL));
            Ok(if op == BinaryOp::Ne { differ } else { fold::not(differ) })
        }
        Some(ty) => Ok(fold::binary(op, fold::convert(a, ty), fold::convert(b, ty))),
    }
}
