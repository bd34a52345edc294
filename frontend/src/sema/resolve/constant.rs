//! Literals, and the folding of expressions whose operands are all constant.

use oxyc_ir::source::Span;
use oxyc_ir::{self as ir, BinaryOp, Text, Type, fold};

use super::failure::{Checked, fail, mismatch};
use super::resolver::Resolver;
use super::ucs4::marked;
use crate::builder::{Operation, Value};
use crate::intrinsic::Operand;
use crate::sema::expr::{Argument, Constant, Expr, ExprKind, Subscript};
use crate::sema::symbol::Entity;
use crate::syntax::ast;

/// The expression for a constant of the IR's.
pub fn from_ir(constant: ir::Expr, span: Span) -> Expr {
    let ir::ExprKind::Const(value) = constant.kind else { unreachable!("it was made as a constant") };
    Expr::number(constant.ty, value, span)
}

pub fn from_value(constant: Value, span: Span) -> Expr {
    match constant {
        Value::Text(Text::Literal(bytes)) => Expr::string(bytes, span),
        number => from_ir(number.number(), span),
    }
}

impl<'a> Resolver<'a> {
    /// Its span and rank are those of its operands.
    pub fn operation(&mut self, operation: Operation, ty: Type, operands: Vec<Expr>) -> Expr {
        let span = operands[0].span.to(operands[operands.len() - 1].span);
        let rank = operands.iter().map(|operand| operand.rank).max().unwrap_or(0);
        self.folded(Expr { ty, rank, kind: ExprKind::Operation(operation, operands), span })
    }

    /// Of operands that have been converted.
    pub fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let ty = if op.is_comparison() { Type::BOOL } else { left.ty };
        self.operation(Operation::Binary(op), ty, vec![left, right])
    }

    /// The constant that an operation or an intrinsic comes to, if it does. Its operands have been folded.
    pub fn folded(&mut self, expr: Expr) -> Expr {
        let is_constant = |operand: &Expr| operand.is_constant();
        let may_fold = match &expr.kind {
            ExprKind::Operation(_, operands) => operands.iter().all(is_constant),
            ExprKind::Intrinsic(_, args) => {
                args.iter().flatten().all(|arg| matches!(arg, Argument::Value(value) if is_constant(value)))
            }
            ExprKind::Part(array, subscripts) => {
                is_constant(array) && subscripts.iter().flat_map(Subscript::parts).all(is_constant)
            }
            ExprKind::Constructor(..) => true,
            _ => false,
        };
        if !may_fold || !self.is_small(&expr) {
            return expr;
        }
        // A function that is worked out in double precision gives a single one its last bit, as gfortran's does.
        if expr.ty.part() == Type::Real(4)
            && matches!(expr.kind, ExprKind::Intrinsic(..))
            && let Ok(constant) = self.as_constant(expr.clone())
        {
            return constant;
        }
        self.worked_out(expr)
    }

    /// As a constant, if it can be worked out.
    pub fn worked_out(&mut self, expr: Expr) -> Expr {
        let is_ucs4 = self.symbols.is_ucs4(&expr);
        if expr.rank > 0 {
            let Some(array) = self.constant_array(&expr) else { return expr };
            return marked(Expr { kind: ExprKind::ConstantArray(array), ..expr }, is_ucs4);
        }
        let span = expr.span;
        self.evaluate(&expr).map_or(expr, |value| marked(from_value(value, span), is_ucs4))
    }

    /// Runs the builder on an expression of constants and of the variables of implied loops. It has a value if the
    /// builder comes to a constant and emits nothing.
    pub fn evaluate(&mut self, expr: &Expr) -> Option<Value> {
        let is_array = |arg: &Argument| matches!(arg, Argument::Value(value) if value.rank > 0);
        let value = match &expr.kind {
            _ if expr.rank > 0 => return None,
            ExprKind::Part(..) | ExprKind::Extent(..) => {
                return self.constant_array(expr)?.values.first().cloned();
            }
            ExprKind::Intrinsic(_, args) if args.iter().flatten().any(is_array) => {
                return self.constant_array(expr)?.values.first().cloned();
            }
            ExprKind::Constant(Constant::Number(number)) => ir::Expr::constant(expr.ty, *number).into(),
            ExprKind::Constant(Constant::String(bytes) | Constant::Ucs4(bytes)) => {
                Text::Literal(bytes.clone()).into()
            }
            ExprKind::Associate(id) => {
                fold::int(expr.ty, self.indices.iter().rfind(|(index, _)| index == id)?.1).into()
            }
            ExprKind::Operation(operation, operands) => {
                let values = operands.iter().map(|operand| self.evaluate(operand)).collect::<Option<_>>()?;
                self.scratch.apply(*operation, expr.ty, values)
            }
            ExprKind::Intrinsic(function, args) => {
                let operand = |arg: &Option<Argument>| match arg {
                    None => Some(None),
                    Some(Argument::Value(value)) => Some(Some(Operand::Value(self.evaluate(value)?))),
                    Some(_) => None,
                };
                let operands = args.iter().map(operand).collect::<Option<_>>()?;
                function.expand(&mut self.scratch, expr.ty, operands)
            }
            _ => return None,
        };
        let is_constant = match &value {
            Value::Number(number) => matches!(number.kind, ir::ExprKind::Const(_)),
            Value::Text(text) => text.place().is_none(),
        };
        (std::mem::take(&mut self.scratch.block).is_empty() && is_constant).then_some(value)
    }

    /// The same, where the code that the builder emits may be run too.
    pub fn run(&mut self, scalar: &Expr) -> Option<Value> {
        let is_computed = matches!(scalar.kind, ExprKind::Operation(..) | ExprKind::Intrinsic(..));
        self.evaluate(scalar)
            .or_else(|| is_computed.then(|| self.constant_array(scalar))??.values.first().cloned())
    }

    pub fn evaluate_int(&mut self, expr: &Expr) -> Option<i64> {
        self.evaluate(expr)?.number().as_int()
    }

    pub fn not_constant<T>(span: Span) -> Checked<T> {
        fail(span, "this is not a constant", "its names must be defined with `PARAMETER` beforehand")
    }

    pub fn require_constant(value: Expr) -> Checked<Expr> {
        if value.is_constant() { Ok(value) } else { Self::not_constant(value.span) }
    }

    /// It may be typeless.
    pub fn constant(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let value = self.value(written)?;
        self.as_constant(value)
    }

    /// Large arrays, and what is made of them, are worked out only where a constant is needed.
    pub fn as_constant(&mut self, value: Expr) -> Checked<Expr> {
        let has_arrays = !value.is_constant() && value.find(&|part| part.rank > 0).is_some();
        let outer = std::mem::replace(&mut self.scratch.must_fold, true);
        let value = if has_arrays { self.worked_out(value) } else { value };
        let scalar = (value.rank == 0 && !value.is_constant()).then(|| self.run(&value)).flatten();
        self.scratch.must_fold = outer;
        match scalar {
            Some(constant) => Ok(marked(from_value(constant, value.span), self.symbols.is_ucs4(&value))),
            None => Self::require_constant(value),
        }
    }

    pub fn constant_int(&mut self, written: &'a ast::Expr) -> Checked<i64> {
        let constant = self.constant(written)?;
        let number = self.as_number(constant, None)?;
        number.as_int().map_or_else(|| mismatch(written.span, number.ty, "an integer"), Ok)
    }

    pub fn with_kind(&self, ty: Type, kind: i64, span: Span) -> Checked<Type> {
        match (ty, kind) {
            (Type::Real(_) | Type::Complex(_), 4) if self.options.real_4_is_8 => self.with_kind(ty, 8, span),
            (Type::Int(_), 1 | 2 | 4 | 8) => Ok(Type::Int(kind as u8)),
            (Type::Logical(_), 1 | 2 | 4 | 8) => Ok(Type::Logical(kind as u8)),
            (Type::Real(_), 4 | 8 | 10 | 16) => Ok(Type::Real(kind as u8)),
            (Type::Complex(_), 4 | 8 | 10 | 16) => Ok(Type::Complex(kind as u8)),
            (Type::Real(_) | Type::Complex(_), _) => fail(
                span,
                "this precision is not supported",
                "reals have kind 4, 8, 10 or 16, and `COMPLEX*n` has twice that",
            ),
            _ => fail(span, "this size is not supported", "integers and logicals have 1, 2, 4 or 8 bytes"),
        }
    }

    /// A constant's type, given what follows its `_`.
    pub fn with_suffix(&self, ty: Type, suffix: &str, span: Span) -> Checked<Type> {
        let named = || match &self.symbols[self.find(suffix)?].entity {
            Entity::Constant(kind) => kind.as_int(),
            _ => None,
        };
        match suffix.parse().ok().or_else(named) {
            Some(kind) => self.with_kind(ty, kind, span),
            None if suffix.is_empty() => Ok(ty),
            None => fail(span, format!("`{suffix}` is not a kind"), "define it with `PARAMETER`"),
        }
    }

    pub fn number_literal(&self, text: &str, span: Span) -> Checked<Expr> {
        let (digits, suffix) = text.split_once('_').unwrap_or((text, ""));
        if text.ends_with('_') && suffix.is_empty() {
            return fail(span, "a kind must follow the `_`", "write one, as in `1.0_8`");
        }
        let ty = match digits.bytes().rfind(|byte| !matches!(byte, b'0'..=b'9' | b'+' | b'-')) {
            None => self.options.default_int(),
            Some(b'd') => Type::Real(8),
            Some(b'q') => self.with_kind(Type::Real(8), 16, span)?,
            Some(_) => Type::Real(self.options.real_kind()),
        };
        let ty = self.with_suffix(ty, suffix, span)?;
        let fraction = || digits.replace(['d', 'q'], "e");
        let value = match ty {
            Type::Real(4) => {
                fraction().parse::<f32>().ok().filter(|x| x.is_finite()).map(|x| fold::real(ty, x.into()))
            }
            Type::Real(kind @ 10..) => {
                ir::WideFloat::parse(kind, &fraction()).map(|x| fold::wide_real(ty, x))
            }
            Type::Real(_) => {
                fraction().parse::<f64>().ok().filter(|x| x.is_finite()).map(|x| fold::real(ty, x))
            }
            // One that is too large for its kind is widened, as `-2147483648` needs.
            _ => digits.parse().ok().map(|value| {
                ir::Expr::int(
                    if fold::int(ty, value).as_int() == Some(value) { ty } else { Type::LONG },
                    value,
                )
            }),
        };
        match value {
            Some(value) => Ok(from_ir(value, span)),
            None => fail(span, "this number is too large for its type", "a `D` exponent reaches 1D308"),
        }
    }
}

pub fn hollerith_literal(bytes: &[u8], span: Span) -> Expr {
    let usual = if bytes.len() > 4 { Type::LONG } else { Type::INT };
    Expr::scalar(usual, ExprKind::Constant(Constant::Hollerith(bytes.to_vec())), span)
}

pub fn bits_literal(radix: u32, digits: &[u8], span: Span) -> Checked<Expr> {
    let Ok(bits) = u128::from_str_radix(&String::from_utf8_lossy(digits).replace(' ', ""), radix) else {
        return fail(
            span,
            format!("this is no number of up to 128 bits in base {radix}"),
            "correct its digits",
        );
    };
    let usual = if bits > u128::from(u32::MAX) { Type::LONG } else { Type::INT };
    Ok(Expr::scalar(usual, ExprKind::Constant(Constant::Bits(bits)), span))
}
