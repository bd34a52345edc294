//! gfortran's calling convention: what is passed for each argument, and in what order.
//!
//! Everything goes by its address, but for `%VAL`. The length of each string follows all the arguments, by value.
//! A character function's buffer and its length go before them.

use std::borrow::Cow;

use oxyc_ir::{Arg, Call, Expr, Place, Text, Type, Unit, VarId, build};

/// One word of a call: a dummy or an actual argument itself, or its length.
#[derive(Clone, Copy, Debug)]
pub enum Word<T> {
    Own(T),
    Length(T),
}

/// The buffer of a character function, given the result of a unit or of a call in it.
pub fn buffer(unit: &Unit, result: Option<VarId>) -> Option<VarId> {
    result.filter(|&result| unit.vars[result].ty == Type::Char)
}

/// Such a result if it is returned by value.
pub fn returned(unit: &Unit, result: Option<VarId>) -> Option<VarId> {
    result.filter(|_| buffer(unit, result).is_none())
}

/// A unit's dummies, with its buffer first.
pub fn formals(unit: &Unit) -> Vec<VarId> {
    buffer(unit, unit.result).into_iter().chain(unit.params.iter().copied()).collect()
}

/// A call's arguments, in the same way.
pub fn actuals<'a>(caller: &Unit, call: &'a Call) -> Cow<'a, [Arg]> {
    match buffer(caller, call.result) {
        Some(buffer) => {
            [Arg::Text(Text::Place(Place::of(buffer)))].into_iter().chain(call.args.clone()).collect()
        }
        None => Cow::Borrowed(&call.args),
    }
}

/// What a unit takes.
pub fn parameters(unit: &Unit) -> Vec<Word<VarId>> {
    in_order(formals(unit), buffer(unit, unit.result).is_some(), |formal| {
        unit.vars[formal].has_hidden_length()
    })
}

/// What a call passes, as positions among its [`actuals`].
pub fn arguments(caller: &Unit, call: &Call) -> Vec<Word<usize>> {
    let args = actuals(caller, call);
    let has_length = |position: usize| matches!(args[position], Arg::Text(_) | Arg::Procedure(_, Some(_)));
    in_order((0..args.len()).collect(), buffer(caller, call.result).is_some(), has_length)
}

fn in_order<T: Copy>(items: Vec<T>, has_buffer: bool, has_length: impl Fn(T) -> bool) -> Vec<Word<T>> {
    let (buffer, others) = items.split_at(usize::from(has_buffer));
    let words = |items: &[T]| {
        let lengths = items.iter().filter(|&&item| has_length(item)).map(|&item| Word::Length(item));
        items.iter().map(|&item| Word::Own(item)).chain(lengths).collect::<Vec<_>>()
    };
    [words(buffer), words(others)].concat()
}

/// The length that goes with an argument, as a `LONG`.
pub fn length(caller: &Unit, arg: &Arg) -> Option<Expr> {
    let long = |expr: &Expr| expr.clone().to(Type::LONG);
    match arg {
        Arg::Text(Text::Literal(bytes)) => Some(Expr::long(bytes.len() as i64)),
        Arg::Text(Text::Place(place)) => Some(caller.descriptor(place.var).element_bytes()),
        Arg::Text(Text::Substring(_, first, last)) => {
            Some(build::max(build::add(build::sub(long(last), long(first)), Expr::long(1)), Expr::long(0)))
        }
        Arg::Procedure(_, length) => length.as_ref().map(long),
        _ => None,
    }
}
