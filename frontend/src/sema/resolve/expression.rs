//! Expressions and their operators.

use oxyc_ir::limits::{EXPRESSION_DEPTH, INLINED_OPERANDS};
use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Const, Side, Type};

use super::constant::{bits_literal, hollerith_literal};
use super::convert::{as_string, check_constant_length};
use super::failure::{Checked, REPORTED, fail, mismatch, not_scalar};
use super::resolver::{Resolver, Size};
use super::written::keyword;
use crate::builder::Operation;
use crate::sema::expr::{Expr, ExprKind};
use crate::sema::scope::ScopeKind;
use crate::sema::symbol::Entity;
use crate::syntax::ast::{self, ExprKind as Written, Operator};
use crate::types::{self, Category, LOGICAL, NUMERIC, ORDERED, is_complex, is_logical, is_real};

pub fn scalar(value: Expr) -> Checked<Expr> {
    if value.rank == 0 { Ok(value) } else { not_scalar(value.span) }
}

impl<'a> Resolver<'a> {
    /// A scalar, which may be typeless.
    pub fn value(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        self.operand(written).and_then(scalar)
    }

    /// A value of any rank.
    pub fn operand(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        if let Some(value) = self.take_ready(written) {
            return self.read(value);
        }
        self.grow(Size { operands: usize::from(self.is_in_statement_function()), depth: 0 })?;
        self.at.depth += 1;
        let value = self.reference(written).and_then(|reference| match reference {
            Some(reference) => self.read(reference),
            None => self.computed(written),
        });
        self.at.depth -= 1;
        Ok(Expr { span: written.span, ..value? })
    }

    fn is_in_statement_function(&self) -> bool {
        self.symbols[self.at.scope].kind == ScopeKind::StatementFunction
    }

    /// Counts what a statement function adds to the expression at this point.
    pub fn grow(&mut self, added: Size) -> Checked<()> {
        let size = &mut self.at.expanded;
        size.operands += added.operands;
        size.depth = size.depth.max(self.at.depth + added.depth);
        if size.depth <= EXPRESSION_DEPTH && size.operands <= INLINED_OPERANDS {
            return Ok(());
        }
        fail(self.span, "the statement functions here expand too far", "make some of them external functions")
    }

    /// A variable where its value is needed.
    pub fn read(&self, variable: Expr) -> Checked<Expr> {
        if let Some(array) = variable.designator().filter(|array| variable.rank > 0 && array.has_own_bounds())
        {
            self.bound(array.symbol, variable.rank - 1, Side::Upper, array.span)?;
        }
        Ok(variable)
    }

    /// One of a category of types, of any rank.
    pub fn numbers(&mut self, written: &'a ast::Expr, category: Category) -> Checked<Expr> {
        let value = self.operand(written)?;
        self.as_category(value, category)
    }

    /// Two operands that conform.
    fn operands(&mut self, left: &'a ast::Expr, right: &'a ast::Expr) -> Checked<[Expr; 2]> {
        let operands = [self.operand(left)?, self.operand(right)?];
        self.check_conform(&operands).map(|()| operands)
    }

    fn computed(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let span = written.span;
        if let Some(value) = self.defined_operation(written)? {
            return Ok(value);
        }
        match &written.kind {
            Written::Number(text) => self.number_literal(text, span),
            Written::Logical(truth, kind) => {
                let ty = self.with_suffix(self.options.default_logical(), kind, span)?;
                Ok(Expr::number(ty, Const::Logical(*truth), span))
            }
            Written::String(bytes, kind, is_wide) => {
                // The kinds of strings, 1 and 4, are also those of integers.
                let is_ucs4 =
                    super::ucs4::check_kind(self.with_suffix(Type::Int(1), kind, span)?.kind().into(), span)?;
                if *is_wide && !(is_ucs4 && bytes.len().is_multiple_of(4)) {
                    return fail(
                        span,
                        "a string of kind 1 has no character above 255",
                        "write it as `4_'...'`",
                    );
                }
                let string = super::ucs4::marked(Expr::string(bytes.clone(), span), *is_wide);
                Ok(self.in_kind(string, is_ucs4, None))
            }
            Written::Hollerith(bytes) => Ok(hollerith_literal(bytes, span)),
            Written::Bits(radix, digits) => bits_literal(*radix, digits, span),
            Written::Name(name) => Ok(self.named_value(name).expect("a name is storage, or else a value")),
            Written::Apply(name, list) => match self.named_value(name) {
                Some(array) if array.rank > 0 => self.constant_part(name, array, list, span),
                Some(string) if string.ty == Type::Char => self.substring(string, list, span),
                Some(_) => {
                    fail(span, format!("`{}` is no array or function", name.text), "is an operator missing?")
                }
                None => self.function_reference(name, list, span),
            },
            Written::Substring(base, range) => {
                let base = self.operand(base).and_then(as_string)?;
                self.substring(base, range, span)
            }
            Written::Group(list) => match &list[..] {
                [inner] => self.operand(inner).map(|inner| match inner.as_constant() {
                    Some(_) => inner,
                    None => self.operation(Operation::Parentheses, inner.ty, vec![inner]),
                }),
                [re, im] if keyword(im).0.is_none() => self.complex_constant(re, im),
                _ => fail(
                    span,
                    "a list cannot stand here",
                    "an implied `DO` belongs in input, output or `DATA`",
                ),
            },
            Written::Unary(prefix, operand) => self.unary(*prefix, operand),
            Written::Binary(Operator::Concat, ..) => {
                let (parts, _) = self.concatenated(written)?;
                self.check_conform(&parts)?;
                self.are_ucs4(&parts)?;
                Ok(self.operation(Operation::Concatenate, Type::Char, parts))
            }
            Written::Binary(Operator::Equivalent, left, right) => {
                self.logical_operation(BinaryOp::Xor, left, right).map(|differ| self.not(differ))
            }
            Written::Binary(Operator::Plain(op), left, right) => match op {
                BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => self.logical_operation(*op, left, right),
                _ if op.is_comparison() => {
                    let operands = self.operands(left, right)?;
                    self.comparison(*op, operands)
                        .map(|holds| self.convert(holds, self.options.default_logical()))
                }
                _ => self.arithmetic(*op, left, right),
            },
            Written::Array(ty, list) => self.constructor(ty.as_deref(), list, span),
            Written::Component(base, part) => match (self.reference_or_value(base)?, &part.list) {
                (object, Some(list)) if self.is_bound(object.ty, &part.name.text) => {
                    let (call, _) = self.bound_call(object, &part.name, list, true)?;
                    self.function_value(call, span)
                }
                (base, list) => self.select(base, &part.name, list.as_deref(), span),
            },
            Written::Coindexed(..) | Written::TypedLoop(..) => {
                unreachable!("it was refused as a reference")
            }
            Written::Defined(name, _) => fail(
                name.span,
                format!(
                    "`{}` is not an operator",
                    name.text["operator(".len()..].trim_end_matches(')').to_uppercase()
                ),
                "the operators are .EQ. .NE. .LT. .LE. .GT. .GE. .NOT. .AND. .OR. .EQV. and .NEQV.",
            ),
            Written::Keyword(name, _) => fail(
                name.span,
                "a keyword cannot stand here",
                "give arguments by position; to compare, write `.EQ.`",
            ),
            Written::Range(_)
            | Written::Star
            | Written::Dots
            | Written::AlternateReturn(_)
            | Written::Passing(..) => fail(span, "this cannot stand here", "an expression is needed"),
            Written::Broken => Err(REPORTED),
        }
    }

    /// The value of a name that is no variable.
    fn named_value(&self, name: &ast::Name) -> Option<Expr> {
        let id = self.find(&name.text)?;
        match &self.symbols[id].entity {
            Entity::Constant(value) => Some(Expr { span: name.span, ..value.clone() }),
            Entity::Associate(ty) => Some(Expr::scalar(*ty, ExprKind::Associate(id), name.span)),
            _ => None,
        }
    }

    pub fn substring(&mut self, base: Expr, range: &'a [ast::Expr], span: Span) -> Checked<Expr> {
        let [ast::Expr { kind: Written::Range([first, last, None]), .. }] = range else {
            return fail(span, "this is no substring", "write its range as `(first:last)`");
        };
        let first = first.as_deref().map_or(Ok(Expr::int(Type::INT, 1, span)), |first| self.index(first))?;
        let last = last.as_deref().map(|last| self.index(last)).transpose()?;
        let is_ucs4 = self.symbols.is_ucs4(&base);
        let (first, last) = (self.first_byte(first, is_ucs4), last.map(|last| self.in_bytes(last, is_ucs4)));
        let declared =
            base.as_whole().filter(|_| base.rank == 0).and_then(|own| self.symbols[own.symbol].variable());
        let declared = declared.and_then(|own| own.length.as_ref()?.as_int());
        if let Some(length) = base.as_string().map(|bytes| bytes.len() as i64).or(declared)
            && let (Some(first), Some(last)) =
                (first.as_int(), last.as_ref().map_or(Some(length), Expr::as_int))
            && first <= last
            && (first < 1 || last > length)
        {
            return fail(
                span,
                format!("this reaches outside a string of length {}", length / self.kind_of(&base)),
                "correct the range",
            );
        }
        let operands = [base, first].into_iter().chain(last).collect();
        Ok(Expr { span, ..self.operation(Operation::Substring, Type::Char, operands) })
    }

    /// The operands of a chain of `//`, and the length of the constants at its end.
    fn concatenated(&mut self, written: &'a ast::Expr) -> Checked<(Vec<Expr>, usize)> {
        let ((mut parts, run), last) = match &written.kind {
            Written::Binary(Operator::Concat, left, right) if !self.is_ready(written) => {
                (self.concatenated(left)?, &**right)
            }
            _ => ((Vec::new(), 0), written),
        };
        let last = self.operand(last).and_then(as_string)?;
        let run = last.as_string().map_or(0, |bytes| run + bytes.len());
        check_constant_length(run as i64, written.span)?;
        parts.push(last);
        Ok((parts, run))
    }

    fn complex_constant(&mut self, re: &'a ast::Expr, im: &'a ast::Expr) -> Checked<Expr> {
        let parts = [self.number(re, ORDERED)?, self.number(im, ORDERED)?];
        let kinds = parts.iter().filter(|part| is_real(part.ty)).map(|part| types::kind(part.ty));
        let kind = kinds.max().unwrap_or(self.options.real_kind());
        let parts = parts.map(|part| self.convert(part, Type::Real(kind)));
        Ok(self.operation(Operation::Complex, Type::Complex(kind), parts.into()))
    }

    fn not(&mut self, operand: Expr) -> Expr {
        self.operation(Operation::Not, operand.ty, vec![operand])
    }

    fn unary(&mut self, prefix: ast::Prefix, operand: &'a ast::Expr) -> Checked<Expr> {
        if prefix == ast::Prefix::Not {
            return self.numbers(operand, LOGICAL).map(|truth| self.not(truth));
        }
        let number = self.numbers(operand, NUMERIC)?;
        Ok(match (prefix, &operand.kind) {
            (ast::Prefix::Plus, _) => self.operation(Operation::Parentheses, number.ty, vec![number]),
            (_, Written::Number(digits)) if digits == "2147483648" => {
                Expr::int(self.options.default_int(), i32::MIN.into(), operand.span)
            }
            _ => self.operation(Operation::Negate, number.ty, vec![number]),
        })
    }

    fn arithmetic(&mut self, op: BinaryOp, left: &'a ast::Expr, right: &'a ast::Expr) -> Checked<Expr> {
        let operands = self.operands(left, right)?;
        let [a, b] = self.as_numbers(operands)?;
        let Some(ty) = types::common(a.ty, b.ty).filter(|&ty| !is_logical(ty)) else {
            let wrong = if is_logical(a.ty) { a } else { b };
            return mismatch(wrong.span, wrong.ty, NUMERIC.name);
        };
        if op == BinaryOp::Div
            && a.as_int().is_some()
            && b.as_int() == Some(0)
            && !self.is_in_statement_function()
        {
            return fail(left.span.to(right.span), "this divides by zero", "correct the divisor");
        }
        let keeps_exponent = op == BinaryOp::Pow && b.ty.is_int() && !ty.is_int();
        let right_type = if keeps_exponent { b.ty.max(Type::INT) } else { ty };
        let (a, b) = (self.convert(a, ty), self.convert(b, right_type));
        Ok(self.binary(op, a, b))
    }

    fn logical_operation(
        &mut self,
        op: BinaryOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
    ) -> Checked<Expr> {
        let (a, b) = (self.numbers(left, LOGICAL)?, self.numbers(right, LOGICAL)?);
        self.check_conform([&a, &b])?;
        Ok(self.in_type(op, a.ty.max(b.ty), [a, b]))
    }

    fn in_type(&mut self, op: BinaryOp, ty: Type, operands: [Expr; 2]) -> Expr {
        let [a, b] = operands.map(|operand| self.convert(operand, ty));
        self.binary(op, a, b)
    }

    pub fn comparison(&mut self, op: BinaryOp, operands: [Expr; 2]) -> Checked<Expr> {
        if operands.iter().all(|value| value.ty == Type::Char || value.is_hollerith()) {
            let [a, b] = operands.map(as_string);
            return self.string_comparison(op, [a?, b?]);
        }
        let span = operands[0].span.to(operands[1].span);
        // Beside a number, a string constant is a Hollerith one.
        let operands = operands.map(|value| {
            value.as_string().map(|bytes| hollerith_literal(bytes, value.span)).unwrap_or(value)
        });
        let operands = self.as_numbers(operands)?;
        let is_order = !matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        match types::common(operands[0].ty, operands[1].ty) {
            None => fail(
                span,
                "this compares a logical value with a number",
                "check the declarations of its names",
            ),
            Some(ty) if is_order && (is_logical(ty) || is_complex(ty)) => {
                fail(span, "only integers, reals and strings have an order", "compare with `.EQ.` or `.NE.`")
            }
            Some(ty) if is_logical(ty) => {
                let differ = self.in_type(BinaryOp::Xor, Type::BOOL, operands);
                Ok(if op == BinaryOp::Ne { differ } else { self.not(differ) })
            }
            Some(ty) => Ok(self.in_type(op, ty, operands)),
        }
    }
}
