//! The operators, and the conversions that Fortran implies.

use oxyc_ir::library::ucs4::Edit;
use oxyc_ir::{BinaryOp, Expr, Intrinsic, Type, fold};

use super::array::Array;
use super::code::Builder;
use super::linear::sum;
use super::text::compare;
use super::ucs4::Ucs4;
use super::value::Value;

/// Operands have the types that the IR's operation takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// Makes a value of a variable.
    Parentheses,
    Convert,
    Negate,
    Not,
    /// Of numbers or logical values. A comparison may also be of strings.
    Binary(BinaryOp),
    /// From its two parts.
    Complex,
    /// Of two or more strings.
    Concatenate,
    /// A string, the first position, and the last unless it is the string's end.
    Substring,
    /// A string, and the length that it is cut or padded to.
    Resize,
    /// Of a string, as a `LONG`.
    Length,
    /// How many integers there are from one to another, as a `LONG`.
    Count,
    Ucs4(Ucs4),
}

impl Builder<'_> {
    /// Applies an operation to each element.
    pub fn apply_to_each(&mut self, operation: Operation, ty: Type, operands: Vec<Array>) -> Array {
        let mut scalar = |position: usize| Some(operands.get(position)?.at(self, &[]).number());
        let own = operands[0].length.clone();
        let length = match operation {
            _ if ty != Type::Char => None,
            Operation::Concatenate => {
                operands.iter().filter_map(|part| part.length.clone()).reduce(|a, b| sum(&a, &b, 0))
            }
            Operation::Substring => {
                scalar(1).zip(scalar(2).or(own)).map(|(first, last)| fold::count(first, last))
            }
            Operation::Resize => scalar(1).map(|length| fold::count(Expr::long(1), length)),
            Operation::Ucs4(action @ Ucs4::Edit(Edit::Resize)) => {
                own.zip(scalar(1)).map(|sizes| action.length(sizes.into()))
            }
            Operation::Ucs4(action) => {
                Some(action.length([0, operands.len() - 1].map(|at| operands[at].element_bytes())))
            }
            _ => own,
        };
        self.elemental(ty, length, operands, move |code, values| code.apply(operation, ty, values))
    }

    /// `ty` is that of the result.
    pub fn apply(&mut self, operation: Operation, ty: Type, operands: Vec<Value>) -> Value {
        let mut operands = operands.into_iter();
        let mut next = || operands.next().expect("an operation has all its operands");
        match operation {
            Operation::Parentheses => next(),
            Operation::Convert => fold::convert(next().number(), ty).into(),
            Operation::Negate => fold::negate(next().number()).into(),
            Operation::Not => fold::not(next().number()).into(),
            Operation::Binary(op) => match next() {
                Value::Text(left) => compare(op, left, next().text()).into(),
                Value::Number(left) => fold::binary(op, left, next().number()).into(),
            },
            Operation::Complex => {
                fold::intrinsic(ty, Intrinsic::Complex, operands.map(Value::number).collect()).into()
            }
            Operation::Concatenate => self.joined(operands.map(Value::text).collect()).into(),
            Operation::Substring => {
                let (base, first) = (next().text(), next().number());
                let last = operands.next().map_or_else(|| self.text_length(&base), Value::number);
                self.slice(base, first, last).into()
            }
            Operation::Resize => self.resized(next().text(), next().number()).into(),
            Operation::Length => self.text_length(&next().text()).into(),
            Operation::Ucs4(action) => self.apply_ucs4(action, operands.collect()),
            Operation::Count => fold::count(next().number(), next().number()).into(),
        }
    }
}
