//! Strings of kind 4. Below here one is a string of four times as many bytes, so this scales its lengths and
//! positions, pads it where it is assigned, and picks the operations that must know its characters.

use oxyc_ir::library::ucs4::{Edit, Query};
use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Type};

use super::failure::{Checked, fail, not_built};
use super::resolver::Resolver;
use crate::builder::{Operation, Ucs4};
use crate::sema::expr::{Argument, Constant, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::symbol::{Entity, Symbol};
use crate::types;

/// The intrinsics that only move strings, or look at their bytes.
const MOVERS: &str = "repeat merge transfer transpose spread reshape cshift pack unpack loc";

/// Whether the kind of a string is 4.
pub fn check_kind(kind: i64, span: Span) -> Checked<bool> {
    match kind {
        1 | 4 => Ok(kind == 4),
        _ => fail(span, format!("no string has kind {kind}"), "the kinds are 1, and 4 for ISO 10646"),
    }
}

/// A constant with the kind of the strings that it was folded from.
pub fn marked(mut constant: Expr, is_ucs4: bool) -> Expr {
    match &mut constant.kind {
        ExprKind::Constant(Constant::String(bytes)) if is_ucs4 => {
            constant.kind = ExprKind::Constant(Constant::Ucs4(std::mem::take(bytes)))
        }
        ExprKind::ConstantArray(array) if is_ucs4 => std::sync::Arc::make_mut(array).is_ucs4 = true,
        _ => {}
    }
    constant
}

impl Resolver<'_> {
    pub fn kind_of(&self, value: &Expr) -> i64 {
        if self.symbols.is_ucs4(value) { 4 } else { types::kind(value.ty).into() }
    }

    fn ucs4(&mut self, action: Ucs4, operands: Vec<Expr>) -> Expr {
        let ty = if matches!(action, Ucs4::Query(_)) { Type::LONG } else { Type::Char };
        self.operation(Operation::Ucs4(action), ty, operands)
    }

    fn adjusted(&mut self, number: Expr, op: BinaryOp, by: i64) -> Expr {
        let (by, number) = (Expr::int(Type::LONG, by, number.span), self.convert(number, Type::LONG));
        self.binary(op, number, by)
    }

    /// The bytes of so many characters.
    pub fn in_bytes(&mut self, characters: Expr, is_ucs4: bool) -> Expr {
        if is_ucs4 { self.adjusted(characters, BinaryOp::Mul, 4) } else { characters }
    }

    /// The position of the first byte of a character.
    pub fn first_byte(&mut self, position: Expr, is_ucs4: bool) -> Expr {
        let last = self.in_bytes(position, is_ucs4);
        if is_ucs4 { self.adjusted(last, BinaryOp::Sub, 3) } else { last }
    }

    /// `LEN`, as a `LONG`.
    pub fn characters_of(&mut self, string: Expr) -> Expr {
        let (is_ucs4, bytes) = (self.symbols.is_ucs4(&string), self.length_of(string));
        if is_ucs4 { self.adjusted(bytes, BinaryOp::Div, 4) } else { bytes }
    }

    /// A value as it is assigned to a string of either kind. For kind 4, it is cut or padded to so many bytes.
    pub fn in_kind(&mut self, value: Expr, is_ucs4: bool, bytes: Option<Expr>) -> Expr {
        let span = value.span;
        let value = match (self.symbols.is_ucs4(&value), is_ucs4) {
            (false, true) if value.ty == Type::Char => self.ucs4(Ucs4::Edit(Edit::Widen), vec![value]),
            (true, false) => self.ucs4(Ucs4::Edit(Edit::Narrow), vec![value]),
            _ => value,
        };
        match bytes.filter(|_| is_ucs4 && value.ty == Type::Char) {
            Some(bytes) => Expr { span, ..self.ucs4(Ucs4::Edit(Edit::Resize), vec![value, bytes]) },
            None => value,
        }
    }

    /// A value as it is assigned to a variable.
    pub fn in_kind_of(&mut self, target: &Expr, value: Expr) -> Expr {
        let (is_ucs4, own) = (self.symbols.is_ucs4(target), self.symbols.attributes_of(target));
        let keeps_length = is_ucs4 && !(own.allocatable && own.deferred_length);
        let bytes = keeps_length.then(|| self.length_of(target.clone()));
        self.in_kind(value, is_ucs4, bytes)
    }

    /// Where a namelist has a variable with characters of kind 4, if it does.
    pub fn ucs4_member(&self, group: SymbolId) -> Option<Span> {
        let Entity::Namelist(members) = &self.symbols[group].entity else { return None };
        let has_ucs4 = |symbol: &Symbol| {
            symbol.attributes.ucs4 || symbol.variable().is_some_and(|own| self.symbols.holds_ucs4(own.ty))
        };
        members.iter().find(|member| has_ucs4(&self.symbols[member.0])).map(|member| member.1)
    }

    /// A type's table does not tell the kind of a string.
    pub fn check_polymorphic_string(&self, value: &Expr) -> Checked<()> {
        if self.symbols.is_ucs4(value) {
            not_built(value.span, "a string of kind 4 in a polymorphic object is")
        } else {
            Ok(())
        }
    }

    /// Whether strings that must have one kind have kind 4.
    pub fn are_ucs4<'e>(&self, values: impl IntoIterator<Item = &'e Expr>) -> Checked<bool> {
        let mut strings = values.into_iter().filter(|value| value.ty == Type::Char);
        let is_ucs4 = strings.next().is_some_and(|first| self.symbols.is_ucs4(first));
        match strings.find(|other| self.symbols.is_ucs4(other) != is_ucs4) {
            Some(other) => fail(
                other.span,
                format!("this string has kind {}, unlike the one before it", self.kind_of(other)),
                "give a constant its kind, as in `4_'text'`, or convert a variable by assigning it",
            ),
            None => Ok(is_ucs4),
        }
    }

    pub fn string_comparison(&mut self, op: BinaryOp, [a, b]: [Expr; 2]) -> Checked<Expr> {
        if !self.are_ucs4([&a, &b])? {
            return Ok(self.binary(op, a, b));
        }
        let order = self.ucs4(Ucs4::Query(Query::Compare), vec![a, b]);
        Ok(self.adjusted(order, op, 0))
    }

    /// What stands for an intrinsic function that has a string of kind 4 for an argument, or is asked for one.
    pub fn ucs4_reference(
        &mut self,
        name: &str,
        args: &[Option<Argument>],
        ty: Type,
        gives_ucs4: bool,
    ) -> Checked<Option<Expr>> {
        let values = args
            .iter()
            .flatten()
            .filter_map(|arg| if let Argument::Value(value) = arg { Some(value) } else { None });
        if name == "transfer" || !(gives_ucs4 || self.are_ucs4(values.clone())?) {
            return Ok(None);
        }
        let mut operands: Vec<_> = values.cloned().collect();
        let action = match name {
            _ if MOVERS.split(' ').any(|mover| mover == name) => return Ok(None),
            "eoshift" if args[2].is_some() => return Ok(None),
            "char" | "achar" => Ucs4::Char,
            "trim" => Ucs4::Trim,
            "adjustl" => Ucs4::Edit(Edit::AdjustLeft),
            "adjustr" => Ucs4::Edit(Edit::AdjustRight),
            "len_trim" => Ucs4::Query(Query::TrimmedLength),
            "ichar" | "iachar" => Ucs4::Query(Query::Code),
            "index" => Ucs4::Query(Query::Index),
            "scan" => Ucs4::Query(Query::Scan),
            "verify" => Ucs4::Query(Query::Verify),
            "max" | "min" => {
                let (action, first) = (
                    Ucs4::Edit(if name == "max" { Edit::Greatest } else { Edit::Least }),
                    operands.remove(0),
                );
                return Ok(Some(
                    operands.into_iter().fold(first, |best, other| self.ucs4(action, vec![best, other])),
                ));
            }
            _ => {
                return not_built(
                    operands[0].span,
                    &format!("`{}` of a string of kind 4 is", name.to_uppercase()),
                );
            }
        };
        let result = self.ucs4(action, operands);
        Ok(Some(self.convert(result, ty)))
    }
}
