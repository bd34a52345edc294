//! Makes a value what its place needs: conversions, and the types of typeless constants.

use oxyc_ir::Type;
use oxyc_ir::limits::CONSTANT_LENGTH;
use oxyc_ir::source::Span;

use super::constant::from_ir;
use super::failure::{Checked, fail, mismatch, not_built};
use super::resolver::{Declared, Resolver};
use crate::builder::Operation;
use crate::sema::expr::{Constant, Expr, ExprKind};
use crate::syntax::ast;
use crate::types::{self, Category, LOGICAL, NUMERIC, ORDERED, is_logical};

/// Whether assignment converts between two types that are not character.
pub fn check_convertible(from: Type, to: Type, span: Span) -> Checked<()> {
    if from != to && (from.is_record() || to.is_record()) {
        return mismatch(span, if from.is_record() { from } else { to }, NUMERIC.name);
    }
    if is_logical(from) == is_logical(to) || from.is_int() || to.is_int() {
        return Ok(());
    }
    mismatch(span, from, if is_logical(to) { LOGICAL.name } else { NUMERIC.name })
}

pub fn check_constant_length(length: i64, span: Span) -> Checked<()> {
    if length <= CONSTANT_LENGTH {
        return Ok(());
    }
    fail(span, format!("this constant is longer than {CONSTANT_LENGTH} characters"), "build it at run time")
}

pub fn as_string(value: Expr) -> Checked<Expr> {
    match value.kind {
        ExprKind::Constant(Constant::Hollerith(bytes)) => Ok(Expr::string(bytes, value.span)),
        _ if value.ty == Type::Char => Ok(value),
        _ => mismatch(value.span, value.ty, "a string"),
    }
}

impl<'a> Resolver<'a> {
    /// Of a number or a logical value that has a type.
    pub fn convert(&mut self, value: Expr, ty: Type) -> Expr {
        if value.ty == ty { value } else { self.operation(Operation::Convert, ty, vec![value]) }
    }

    /// As assignment converts it. A string keeps its length.
    pub fn coerce(&mut self, value: Expr, ty: Type) -> Checked<Expr> {
        match value.as_constant() {
            _ if ty == Type::Char => as_string(value),
            _ if value.ty != ty && (value.ty.is_record() || ty.is_record()) => {
                let [found, wanted] = [value.ty, ty].map(|ty| self.describe_value(ty, 0));
                let help = "use a constructor, or define the assignment with an interface";
                fail(value.span, format!("this is {found}, but {wanted} is needed"), help)
            }
            Some(Constant::Hollerith(bytes) | Constant::String(bytes)) => {
                Ok(from_ir(types::from_characters(ty, bytes), value.span))
            }
            Some(&Constant::Bits(bits)) => Ok(from_ir(types::from_bits(ty, bits), value.span)),
            _ if value.ty == Type::Char => mismatch(value.span, Type::Char, NUMERIC.name),
            _ => check_convertible(value.ty, ty, value.span).map(|()| self.convert(value, ty)),
        }
    }

    /// A number or logical value. One with no type takes that of the value beside it.
    pub fn as_number(&mut self, value: Expr, beside: Option<Type>) -> Checked<Expr> {
        match value.own_type() {
            Some(ty @ (Type::Char | Type::Record(_))) => mismatch(value.span, ty, NUMERIC.name),
            Some(_) => Ok(value),
            None => {
                let ty = beside.filter(|&ty| ty != Type::Char).unwrap_or(value.ty);
                self.coerce(value, ty)
            }
        }
    }

    pub fn as_numbers(&mut self, [a, b]: [Expr; 2]) -> Checked<[Expr; 2]> {
        let (a_type, b_type) = (a.own_type(), b.own_type());
        Ok([self.as_number(a, b_type)?, self.as_number(b, a_type)?])
    }

    /// A value with a type of its own. A Hollerith constant is a string.
    pub fn as_typed(&mut self, value: Expr) -> Checked<Expr> {
        if value.ty == Type::Char || value.is_hollerith() {
            as_string(value)
        } else if value.ty.is_record() {
            Ok(value)
        } else {
            self.as_number(value, None)
        }
    }

    pub fn as_category(&mut self, value: Expr, category: Category) -> Checked<Expr> {
        if (category.fits)(value.ty) && value.ty.is_record() {
            not_built(value.span, "this use of a derived type is")
        } else if (category.fits)(value.ty) {
            self.as_number(value, None)
        } else {
            mismatch(value.span, value.ty, category.name)
        }
    }

    /// A value as a name of a declared type takes it.
    pub fn conform(&mut self, value: Expr, declared: Declared<'a>) -> Checked<Expr> {
        let value = self.coerce(value, declared.ty)?;
        let length = if declared.ty == Type::Char { self.declared_length(declared)? } else { None };
        let value = self.in_kind(value, declared.is_ucs4, length.clone());
        let Some(length) = length.filter(|_| !declared.is_ucs4) else { return Ok(value) };
        let span = value.span;
        if let Some(length) = value.as_constant().and(length.as_int()) {
            check_constant_length(length, span)?;
        }
        Ok(Expr { span, ..self.operation(Operation::Resize, Type::Char, vec![value, length]) })
    }

    /// A scalar of a category of types.
    pub fn number(&mut self, written: &'a ast::Expr, category: Category) -> Checked<Expr> {
        let value = self.value(written)?;
        self.as_category(value, category)
    }

    /// An integer, for which old code may write a real.
    pub fn index(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let index = self.number(written, ORDERED)?;
        Ok(if index.ty.is_int() { index } else { self.convert(index, self.options.default_int()) })
    }

    pub fn string(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        match self.value(written).and_then(as_string)? {
            string if self.symbols.is_ucs4(&string) => {
                fail(string.span, "this string must have kind 1", "convert it by assigning it")
            }
            string => Ok(string),
        }
    }
}
