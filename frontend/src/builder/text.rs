//! Character values: lengths, substrings, concatenation and the temporaries that they need.

use oxyc_ir::BinaryOp::{Add, Sub};
use oxyc_ir::limits::CONSTANT_LENGTH;
use oxyc_ir::*;

use super::code::Builder;
use super::value::pure_call;

/// Cut, or filled with blanks, to a length.
pub fn padded(bytes: &[u8], length: i64) -> Vec<u8> {
    bytes.iter().copied().chain(std::iter::repeat(b' ')).take(length.max(0) as usize).collect()
}

pub fn compare(op: BinaryOp, a: Text, b: Text) -> Expr {
    let order = match (&a, &b) {
        (Text::Literal(a), Text::Literal(b)) => {
            let at = |text: &[u8], index: usize| text.get(index).copied().unwrap_or(b' ');
            let difference = (0..a.len().max(b.len()))
                .map(|index| at(a, index).cmp(&at(b, index)))
                .find(|order| order.is_ne());
            Expr::int(Type::INT, difference.map_or(0, |order| order as i64))
        }
        _ => pure_call(&library::TEXT_COMPARE, [Arg::Text(a), Arg::Text(b)]),
    };
    fold::binary(op, order, Expr::int(Type::INT, 0))
}

pub fn trimmed_length(text: Text) -> Expr {
    match text {
        Text::Literal(bytes) => Expr::int(
            Type::INT,
            bytes.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last as i64 + 1),
        ),
        text => pure_call(&library::TEXT_LEN_TRIM, [Arg::Text(text)]),
    }
}

fn with_literals_joined(parts: Vec<Text>) -> Vec<Text> {
    let mut joined = Vec::new();
    for part in parts {
        match (joined.last_mut(), part) {
            (Some(Text::Literal(before)), Text::Literal(after))
                if (before.len() + after.len()) as i64 <= CONSTANT_LENGTH =>
            {
                before.extend(after)
            }
            (_, part) => joined.push(part),
        }
    }
    joined
}

impl Builder<'_> {
    /// As a `LONG`.
    pub fn text_length(&self, text: &Text) -> Expr {
        match text {
            Text::Literal(bytes) => Expr::long(bytes.len() as i64),
            Text::Place(place) => match self.unit.vars[place.var].element_bytes() {
                Some(length) => Expr::long(length as i64),
                None => Expr::field(place.var, Field::ElementBytes),
            },
            Text::Substring(_, first, last) => fold::count((**first).clone(), (**last).clone()),
        }
    }

    /// A length that the text cannot exceed, if one is known.
    pub fn longest(&self, text: &Text) -> Option<i64> {
        self.text_length(text)
            .as_int()
            .or_else(|| Some(self.unit.vars[text.place()?.var].element_bytes()? as i64))
    }

    pub fn slice(&mut self, base: Text, first: Expr, last: Expr) -> Text {
        let (first, last) = (self.reusable(first), self.reusable(last));
        match base {
            Text::Place(place) => Text::Substring(place, first.into(), last.into()),
            Text::Substring(place, start, _) => {
                let before = fold::binary(Sub, fold::convert(*start, Type::LONG), Expr::long(1));
                let shifted =
                    |position| fold::binary(Add, before.clone(), fold::convert(position, Type::LONG));
                Text::Substring(place, shifted(first).into(), shifted(last).into())
            }
            Text::Literal(bytes) => match first.as_int().zip(last.as_int()) {
                Some((first, last)) if first > last => Text::Literal(Vec::new()),
                Some((first @ 1.., last)) if last <= bytes.len() as i64 => {
                    Text::Literal(bytes[first as usize - 1..last as usize].to_vec())
                }
                _ => {
                    let held = self.text_temporary("constant", Expr::long(bytes.len() as i64));
                    let initial = Initial { offset: 0, count: 1, value: Datum::Bytes(bytes) };
                    self.unit.vars[held].storage = Storage::Static(vec![initial]);
                    self.slice(Text::Place(Place::of(held)), first, last)
                }
            },
        }
    }

    /// A character variable of the compiler's own, with the length that `length` has here.
    pub fn text_temporary(&mut self, name: &str, length: Expr) -> VarId {
        let fixed = length.as_int().is_some();
        let (len, storage) =
            (Some(self.keep("length", length)), if fixed { Storage::Local } else { Storage::Automatic });
        let var = self.unit.vars.push(Var { len, storage, ..Var::temporary(name, Type::Char) });
        if !fixed {
            self.emit(StmtKind::Allocate(var));
        }
        var
    }

    /// Room for a text of some length. Where that has a known bound, nothing is allocated.
    pub fn buffer(&mut self, length: Expr, longest: Option<i64>) -> Text {
        match longest.filter(|&longest| length.as_int().is_none() && longest <= 1 << 12) {
            Some(longest) => {
                let length = self.keep("length", length);
                let var = self.text_temporary("text", Expr::long(longest));
                Text::Substring(Place::of(var), Expr::long(1).into(), length.into())
            }
            None => Text::Place(Place::of(self.text_temporary("text", length))),
        }
    }

    pub fn copied(&mut self, text: Text) -> Text {
        let copy = self.buffer(self.text_length(&text), self.longest(&text));
        self.assign_text(copy.clone(), text);
        copy
    }

    /// The text, cut or padded to a length.
    pub fn resized(&mut self, text: Text, length: Expr) -> Text {
        match (&text, length.as_int()) {
            (Text::Literal(bytes), Some(length @ ..=CONSTANT_LENGTH)) => Text::Literal(padded(bytes, length)),
            (_, Some(length)) if self.text_length(&text).as_int() == Some(length) => text,
            _ => {
                let copy = self.buffer(length, None);
                self.assign_text(copy.clone(), text);
                copy
            }
        }
    }

    /// The text without the blanks at its end.
    pub fn trimmed(&mut self, text: Text) -> Text {
        let length = self.keep("length", trimmed_length(text.clone()));
        self.slice(text, Expr::int(Type::INT, 1), length)
    }

    pub fn assign_text(&mut self, target: Text, value: Text) {
        self.runtime(&library::TEXT_ASSIGN, [Arg::Text(target), Arg::Text(value)]);
    }

    pub fn joined(&mut self, parts: Vec<Text>) -> Text {
        let mut parts = with_literals_joined(parts);
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let mut ends = vec![Expr::long(0)];
        for part in &parts {
            let end = fold::binary(Add, ends[ends.len() - 1].clone(), self.text_length(part));
            ends.push(if parts.len() > 2 { self.keep("end", end) } else { end });
        }
        let longest = parts.iter().try_fold(0i64, |sum, part| sum.checked_add(self.longest(part)?));
        let result = self.buffer(ends[parts.len()].clone(), longest);
        if parts.len() == 2 {
            self.assign_joined(result.clone(), parts);
            return result;
        }
        for (part, ends) in parts.into_iter().zip(ends.windows(2)) {
            let piece = self.slice(
                result.clone(),
                fold::binary(Add, ends[0].clone(), Expr::long(1)),
                ends[1].clone(),
            );
            self.assign_text(piece, part);
        }
        result
    }

    pub fn assign_joined(&mut self, target: Text, parts: Vec<Text>) {
        match <[Text; 2]>::try_from(with_literals_joined(parts)) {
            Ok([left, right]) => self.runtime(&library::TEXT_CONCAT, [target, left, right].map(Arg::Text)),
            Err(parts) => {
                let value = self.joined(parts);
                self.assign_text(target, value);
            }
        }
    }
}
