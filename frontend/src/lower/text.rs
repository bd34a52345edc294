//! Character values: lengths, substrings, concatenation and the temporaries that they need.

use super::*;
use BinaryOp::{Add, Sub};
use oxyc_ir::limits::CONSTANT_LENGTH;

/// Cut, or filled with blanks, to a length.
pub fn padded(bytes: &[u8], length: i64, span: Span) -> Lowered<Vec<u8>> {
    if length > CONSTANT_LENGTH {
        return fail(
            span,
            format!("this constant is longer than {CONSTANT_LENGTH} characters"),
            "build it at run time",
        );
    }
    Ok(bytes.iter().copied().chain(std::iter::repeat(b' ')).take(length.max(0) as usize).collect())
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

impl<'a> Lowerer<'a> {
    /// As a `LONG`.
    pub(super) fn text_length(&self, text: &Text) -> Expr {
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
    pub(super) fn longest(&self, text: &Text) -> Option<i64> {
        self.text_length(text)
            .as_int()
            .or_else(|| Some(self.unit.vars[text.place()?.var].element_bytes()? as i64))
    }

    pub(super) fn substring(&mut self, whole: Text, range: &'a [ast::Expr], span: Span) -> Lowered<Text> {
        let [ast::Expr { kind: ast::ExprKind::Range([first, last, None]), .. }] = range else {
            return fail(span, "this is no substring", "write its range as `(first:last)`");
        };
        let first = first.as_deref().map_or(Ok(Expr::int(Type::INT, 1)), |first| self.index(first))?;
        let last = last.as_deref().map_or(Ok(self.text_length(&whole)), |last| self.index(last))?;
        if let (Some(first), Some(last), Text::Literal(bytes)) = (first.as_int(), last.as_int(), &whole)
            && first <= last
            && (first < 1 || last > bytes.len() as i64)
        {
            return fail(
                span,
                format!("this reaches outside a constant of length {}", bytes.len()),
                "correct the range",
            );
        }
        Ok(self.slice(whole, first, last))
    }

    pub(super) fn slice(&mut self, whole: Text, first: Expr, last: Expr) -> Text {
        let (first, last) = (self.reusable(first), self.reusable(last));
        match whole {
            Text::Place(place) => Text::Substring(place, first.into(), last.into()),
            Text::Substring(place, start, _) => {
                let before = fold::binary(Sub, fold::convert(*start, Type::LONG), Expr::long(1));
                let shifted =
                    |position| fold::binary(Add, before.clone(), fold::convert(position, Type::LONG));
                Text::Substring(place, shifted(first).into(), shifted(last).into())
            }
            Text::Literal(bytes) => match first.as_int().zip(last.as_int()) {
                Some((first, last)) if first > last => Text::Literal(Vec::new()),
                Some((first, last)) => Text::Literal(bytes[first as usize - 1..last as usize].to_vec()),
                None => {
                    let held = self.text_temporary("constant", Expr::long(bytes.len() as i64));
                    let initial = Initial { offset: 0, count: 1, value: Datum::Bytes(bytes) };
                    self.unit.vars[held].storage = Storage::Static(vec![initial]);
                    self.slice(Text::Place(Place::of(held)), first, last)
                }
            },
        }
    }

    /// A character variable of the compiler's own, with the length that `length` has here.
    pub(super) fn text_temporary(&mut self, name: &str, length: Expr) -> VarId {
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
    pub(super) fn buffer(&mut self, length: Expr, longest: Option<i64>) -> Text {
        match longest.filter(|&longest| length.as_int().is_none() && longest <= 1 << 12) {
            Some(longest) => {
                let length = self.keep("length", length);
                let var = self.text_temporary("text", Expr::long(longest));
                Text::Substring(Place::of(var), Expr::long(1).into(), length.into())
            }
            None => Text::Place(Place::of(self.text_temporary("text", length))),
        }
    }

    pub(super) fn copied(&mut self, text: Text) -> Text {
        let copy = self.buffer(self.text_length(&text), self.longest(&text));
        self.assign_text(copy.clone(), text);
        copy
    }

    /// The text, cut or padded to a length.
    pub(super) fn resized(&mut self, text: Text, length: Expr, span: Span) -> Lowered<Text> {
        Ok(match (&text, length.as_int()) {
            (Text::Literal(bytes), Some(length)) => Text::Literal(padded(bytes, length, span)?),
            (_, Some(length)) if self.text_length(&text).as_int() == Some(length) => text,
            _ => {
                let copy = self.buffer(length, None);
                self.assign_text(copy.clone(), text);
                copy
            }
        })
    }

    pub(super) fn assign_text(&mut self, target: Text, value: Text) {
        self.runtime(&library::TEXT_ASSIGN, [Arg::Text(target), Arg::Text(value)]);
    }

    /// The operands of a chain of `//`, with neighbouring constants joined.
    pub(super) fn concatenated(&mut self, written: &'a ast::Expr) -> Lowered<Vec<Text>> {
        let ast::ExprKind::Binary(ast::Operator::Concat, left, right) = &written.kind else {
            return Ok(vec![self.text(written)?]);
        };
        let mut parts = self.concatenated(left)?;
        match (parts.last_mut(), self.text(right)?) {
            (Some(Text::Literal(before)), Text::Literal(after)) => {
                before.extend(after);
                if before.len() as i64 > CONSTANT_LENGTH {
                    padded(&[], before.len() as i64, written.span)?;
                }
            }
            (_, last) => parts.push(last),
        }
        Ok(parts)
    }

    pub(super) fn joined(&mut self, mut parts: Vec<Text>) -> Text {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let mut ends = vec![Expr::long(0)];
        for part in &parts {
            let end = fold::binary(Add, ends[ends.len() - 1].clone(), self.text_length(part));
            ends.push(if parts.len() > 2 { self.keep("end", end) } else { end });
        }
        let longest = parts.iter().try_fold(0i64, |sum, part| sum.checked_add(self.longest(part)?));
        let whole = self.buffer(ends[parts.len()].clone(), longest);
        if parts.len() == 2 {
            self.assign_joined(whole.clone(), parts);
            return whole;
        }
        for (part, ends) in parts.into_iter().zip(ends.windows(2)) {
            let piece =
                self.slice(whole.clone(), fold::binary(Add, ends[0].clone(), Expr::long(1)), ends[1].clone());
            self.assign_text(piece, part);
        }
        whole
    }

    pub(super) fn assign_joined(&mut self, target: Text, parts: Vec<Text>) {
        match <[Text; 2]>::try_from(parts) {
            Ok([left, right]) => self.runtime(&library::TEXT_CONCAT, [target, left, right].map(Arg::Text)),
            Err(parts) => {
                let value = self.joined(parts);
                self.assign_text(target, value);
            }
        }
    }
}
