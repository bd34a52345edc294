//! The operations that must know the characters of a string of kind 4. To all others it is four times as many bytes.

use oxyc_ir::library::ucs4::{Edit, Query};
use oxyc_ir::library::{UCS4_CHAR, UCS4_EDIT, UCS4_QUERY};
use oxyc_ir::limits::CONSTANT_LENGTH;
use oxyc_ir::{Arg, BinaryOp, Expr, Intrinsic, Place, Text, Type, Var, fold};

use super::code::Builder;
use super::value::{Value, by_value, int_arg, pure_call};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ucs4 {
    /// Of one or two strings. `Resize` takes a string and a number of bytes.
    Edit(Edit),
    /// Of one or two strings, and perhaps `BACK`. It gives a `LONG`.
    Query(Query),
    /// The character with a code.
    Char,
    Trim,
}

/// The bytes of so many characters, as a `LONG`.
fn bytes_of(characters: Expr) -> Expr {
    fold::binary(BinaryOp::Mul, fold::convert(characters, Type::LONG), Expr::long(4))
}

fn query(which: Query, texts: [Text; 2], back: Expr) -> Expr {
    if let ([Text::Literal(a), Text::Literal(b)], Some(back)) =
        (&texts, fold::convert(back.clone(), Type::INT).as_int())
    {
        return Expr::long(which.answer(a, b, back != 0));
    }
    let [a, b] = texts.map(Arg::Text);
    pure_call(&UCS4_QUERY, [int_arg(which as i64), a, b, by_value(back, Type::BOOL)])
}

impl Ucs4 {
    /// The length of the result, from those of the first and the last operand. That of a number is its value.
    pub fn length(self, [first, last]: [Expr; 2]) -> Expr {
        match self {
            Ucs4::Char => Expr::long(4),
            Ucs4::Edit(Edit::Resize) => fold::count(Expr::long(1), last),
            Ucs4::Edit(Edit::Widen) => bytes_of(first),
            Ucs4::Edit(Edit::Narrow) => fold::binary(BinaryOp::Div, first, Expr::long(4)),
            Ucs4::Edit(Edit::Greatest | Edit::Least) => fold::apply(Intrinsic::Max, [first, last]),
            _ => first,
        }
    }
}

impl Builder<'_> {
    /// An argument of kind 4 as it is passed: with its length in characters, as gfortran's code takes it.
    pub fn counted_in_characters(&mut self, arg: Arg) -> Arg {
        self.with_length(arg, |bytes| fold::binary(BinaryOp::Div, bytes, Expr::long(4)))
    }

    /// The reverse of that.
    pub fn counted_in_bytes(&mut self, arg: Arg) -> Arg {
        self.with_length(arg, bytes_of)
    }

    fn with_length(&mut self, arg: Arg, change: fn(Expr) -> Expr) -> Arg {
        let Arg::Text(text) = arg else { return arg };
        let (length, original) = (change(self.text_length(&text)), text.place().map(|place| place.var));
        let passed = Var::at("string", Type::Char, Some(length), Vec::new(), self.text_address(text));
        let passed = self.unit.vars.push(passed);
        if let Some(original) = original {
            self.selectors.insert(passed, original);
            self.hand_copies_to(original, passed, None);
        }
        Arg::Text(Text::Place(Place::of(passed).at(self.span)))
    }

    pub fn apply_ucs4(&mut self, action: Ucs4, operands: Vec<Value>) -> Value {
        let text = |at: usize| match operands.get(at) {
            Some(Value::Text(text)) => text.clone(),
            _ => Text::Literal(Vec::new()),
        };
        let size = |operand: &Value| match operand {
            Value::Text(text) => self.text_length(text),
            Value::Number(number) => number.clone(),
        };
        let (texts, sizes) = ([text(0), text(1)], [&operands[0], &operands[operands.len() - 1]].map(size));
        let length = action.length(sizes.clone());
        match (action, &texts) {
            (Ucs4::Query(which), _) => {
                query(which, texts, operands.get(2).cloned().map_or(Expr::bool(false), Value::number)).into()
            }
            (Ucs4::Trim, [whole, _]) => {
                let kept = bytes_of(query(Query::TrimmedLength, texts.clone(), Expr::bool(false)));
                let kept = self.keep("length", kept);
                self.slice(whole.clone(), Expr::long(1), kept).into()
            }
            (Ucs4::Char, _) if let Some(code) = sizes[0].as_int() => {
                Text::Literal((code as u32).to_le_bytes().into()).into()
            }
            (Ucs4::Char, _) => {
                let result = self.buffer(length, None);
                self.runtime(&UCS4_CHAR, [Arg::Text(result.clone()), by_value(sizes[0].clone(), Type::INT)]);
                result.into()
            }
            (Ucs4::Edit(edit), [Text::Literal(a), Text::Literal(b)])
                if let Some(length @ ..=CONSTANT_LENGTH) = length.as_int() =>
            {
                let mut result = vec![0; length as usize];
                edit.assign(&mut result, a, b);
                Text::Literal(result).into()
            }
            (Ucs4::Edit(edit), _) => {
                let (result, [a, b]) = (self.buffer(length, None), texts.map(Arg::Text));
                self.runtime(&UCS4_EDIT, [int_arg(edit as i64), Arg::Text(result.clone()), a, b]);
                result.into()
            }
        }
    }
}
