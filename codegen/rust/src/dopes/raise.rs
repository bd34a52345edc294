//! Replaces what a unit does with the words of dopes by calls of their [methods].

use oxyc_ir::build::{self, add, mul, plus, sub};
use oxyc_ir::visit;
use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, ComponentId, Described, Dope, Expr, ExprKind, Intrinsic, Place,
    Projection, Role, RuntimeFn, Stmt, StmtKind, Type, UnaryOp, Unit, Varying, library,
};

use super::kinds::Types;
use super::methods::{self, *};
use super::places::each_part;
use super::words::{Address, Found, Words};

struct Raiser<'a> {
    words: Words<'a>,
    types: &'a Types,
}

pub fn unit(unit: &mut Unit, words: Words, types: &Types) {
    let raiser = Raiser { words, types };
    raiser.block(&mut unit.body);
    each_part(unit, &mut |part| visit::places_mut(part, &mut |place| raiser.element(place)));
    // The patterns are made of words, so those go last.
    each_part(unit, &mut |part| visit::exprs_mut(part, &mut |expr| raiser.pattern(expr)));
    each_part(unit, &mut |part| visit::exprs_mut(part, &mut |expr| raiser.word(expr)));
    each_part(unit, &mut |part| visit::places_mut(part, &mut |place| raiser.passed_word(place)));
}

fn asked(method: &'static RuntimeFn, found: &Found, rest: impl IntoIterator<Item = Arg>) -> Expr {
    let args = [Arg::Ref(found.dope.place.clone())].into_iter().chain(rest).collect();
    Expr { ty: method.result.expect("it gives a value"), kind: ExprKind::Runtime(method, args) }
}

fn called(method: &'static RuntimeFn, found: &Found, rest: impl IntoIterator<Item = Arg>) -> StmtKind {
    methods::call(method, &found.dope.place, rest)
}

fn runtime_call(stmt: &Stmt) -> Option<(&'static RuntimeFn, &Call)> {
    if let StmtKind::Call(call @ Call { callee: Callee::Runtime(function), .. }) = &stmt.kind {
        Some((function, call))
    } else {
        None
    }
}

fn dimension(dim: usize) -> Option<Arg> {
    Some(Arg::Value(Expr::long(dim as i64 + 1)))
}

/// The size of its elements, if its type tells that.
fn element_bytes(described: Described) -> Option<Expr> {
    let bytes = if described.ty == Type::Char { described.length? } else { described.ty.bytes() };
    Some(Expr::long(bytes as i64))
}

/// An element's subscripts, as its dope's type takes them.
fn subscripts(Address { of, positions, .. }: &Address, described: Described) -> Vec<Expr> {
    let subscript = |(dim, position): (usize, &Expr)| match of.subscript(dim, position) {
        _ if described.role == Role::Assumed => plus(position, 1),
        Some(subscript) => subscript.clone(),
        None => add(position, of.lower(dim)),
    };
    positions.iter().enumerate().map(subscript).collect()
}

/// Each counted from 1, if it reads better so, as those of an array statement do.
fn ordinals(Address { of, positions, .. }: &Address) -> Vec<Option<Expr>> {
    let ordinal =
        |(dim, position): (usize, &Expr)| match of.subscript(dim, position).map(|own| plus(own, 1).kind) {
            None => Some(plus(position, 1)),
            Some(ExprKind::Binary(BinaryOp::Add, count, lower)) if *lower == of.lower(dim) => Some(*count),
            Some(_) => None,
        };
    positions.iter().enumerate().map(ordinal).collect()
}

/// The method and the subscripts that read best for an element.
fn choice(address: &Address, described: Described) -> (&'static RuntimeFn, Vec<Expr>) {
    let (plain, ordinals) = (subscripts(address, described), ordinals(address));
    if described.rank == 0 || described.role == Role::Assumed {
        return (&ELEMENT, plain);
    }
    let marked = |count| Expr { ty: Type::LONG, kind: ExprKind::Runtime(&ORDINAL, vec![Arg::Value(count)]) };
    match ordinals.iter().cloned().collect() {
        Some(all) => (&NTH_ELEMENT, all),
        None => (
            &ELEMENT,
            ordinals.into_iter().zip(plain).map(|(count, own)| count.map_or(own, marked)).collect(),
        ),
    }
}

impl Raiser<'_> {
    /// Whether its type gives it this class word. Rust's types do not tell logicals from integers, nor does our code.
    fn has_class(&self, described: Described, class: &Expr) -> bool {
        let is_told = self.types.is_closed || !matches!(described.ty, Type::Logical(_));
        described.rank == 0 || is_told && *class == Dope::class(described.ty, described.rank)
    }

    fn block(&self, block: &mut Block) {
        let mut at = 0;
        while at < block.len() {
            let rest = &block[at..];
            let rules = [
                Self::moved,
                Self::copy,
                Self::association,
                Self::object,
                Self::fit,
                Self::call,
                Self::store,
            ];
            if let Some((kind, count)) = rules.iter().find_map(|rule| rule(self, rest)) {
                block[at].kind = kind;
                block.drain(at + 1..at + count);
            }
            if let StmtKind::Do(counted) = &mut block[at].kind
                && [&counted.start, &counted.step].map(Expr::as_int) == [Some(1); 2]
                && let Some(size) = self.size(&counted.end)
            {
                counted.end = size;
            }
            block[at].blocks_mut().for_each(|inner| self.block(inner));
            at += 1;
        }
    }

    /// The dope whose word a statement sets, the word's number, and its value.
    fn assignment<'s>(&self, stmt: &'s Stmt) -> Option<(Found, &'s Expr, &'s Expr)> {
        let StmtKind::Assign(place, value) = &stmt.kind else { return None };
        let (found, number) = self.words.word(place)?;
        Some((found, number, value))
    }

    /// The values that some statements give to words of one dope, if they set them in this order.
    fn values<'s>(&self, stmts: &'s [Stmt], found: &Found, order: &[usize]) -> Option<Vec<&'s Expr>> {
        let value = |(stmt, &word): (&'s Stmt, &usize)| match &stmt.kind {
            StmtKind::Assign(place, value) if *place == found.dope.word(word) => Some(value),
            _ => None,
        };
        stmts.get(..order.len())?.iter().zip(order).map(value).collect()
    }

    /// What [`Dope::move_from`] makes, whose target has no storage.
    fn moved(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let (to, _, value) = self.assignment(&stmts[0])?;
        let (from, words) = (self.words.read(value)?.0, Dope::words(to.dope.rank));
        let values = self.values(stmts, &to, &Vec::from_iter(0..words))?;
        let is_move = to.described == from.described
            && to.described.role == Role::Allocatable
            && values.into_iter().enumerate().all(|(word, own)| *own == from.read(word))
            && stmts
                .get(words)
                .is_some_and(|last| last.span == stmts[0].span && last.kind == from.dope.nullify()[0]);
        let taken = methods::value(self.types.of(to.described), &TAKE, &from.dope.place);
        is_move.then_some((StmtKind::Assign(to.dope.place, taken), words + 1))
    }

    /// What varies, and then the address.
    fn object(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let (found, ..) = self.assignment(&stmts[0])?;
        let order = Vec::from_iter((Dope::words(found.dope.rank)..found.described.words()).chain([0]));
        let values = self.values(stmts, &found, &order)?;
        let kind = match values[..] {
            [_, _, ..] if values.iter().all(|value| value.as_int() == Some(0)) => called(&RESET, &found, []),
            [bytes, table, base]
                if found.dope.rank == 0
                    && found.described.role == Role::Pointer
                    && !self.reads(&[table, base], &found) =>
            {
                called(&POINT_TO, &found, [base, bytes, table].map(|value| Arg::Value(value.clone())))
            }
            _ => return None,
        };
        Some((kind, order.len()))
    }

    /// Whether some values may depend on a dope.
    fn reads(&self, values: &[&Expr], found: &Found) -> bool {
        let (own, mut reads) = (found.dope.place.var, false);
        let mut look = |var| reads |= var == own || self.words.vars[var].is_indirect();
        values.iter().for_each(|value| visit::vars(visit::Part::Expr(value), &mut look));
        reads
    }

    /// What an assignment does to an allocatable that has not the value's shape.
    fn fit(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let StmtKind::If(_, then, otherwise) = &stmts[0].kind else { return None };
        let ([release, provide], []) = (&then[..], &otherwise[..]) else { return None };
        let (function, Call { args, .. }) = runtime_call(provide)?;
        let [Arg::Ref(place), Arg::Value(bytes), Arg::Value(class), bounds, .., what] = &args[..] else {
            return None;
        };
        let found = self.words.dope(place)?;
        let is_fit = *function == library::DOPE_PROVIDE
            && release.kind == found.dope.release()[0]
            && element_bytes(found.described).as_ref() == Some(bytes)
            && self.has_class(found.described, class);
        is_fit.then(|| (called(&FIT, &found, [bounds.clone(), what.clone()]), 1))
    }

    /// All of a dope's words from another of its type, and how many statements that takes.
    fn copy(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let counted = if let StmtKind::Do(counted) = &stmts[0].kind { Some(counted) } else { None };
        let (to, number, value) = self.assignment(counted.map_or(stmts, |own| &own.body).first()?)?;
        let ExprKind::Load(source) = &value.kind else { return None };
        let (from, same) = self.words.word(source)?;
        let (value, words) =
            (Expr::load(self.types.of(from.described), from.dope.place.clone()), to.described.words());
        let count = match counted {
            Some(counted) => {
                let is_index = |expr: &Expr| expr.as_var() == Some(counted.var);
                let range = build::range(counted).map(|part| part.as_int());
                let is_all = range == [0, words as i64 - 1, 1].map(Some) && counted.body.len() == 1;
                let is_own = self.words.vars[counted.var].temporary;
                (is_all && is_own && is_index(number) && is_index(same)).then_some(1)?
            }
            None => {
                let values = self.values(stmts, &to, &Vec::from_iter(0..words))?;
                values.into_iter().enumerate().all(|(word, own)| *own == from.read(word)).then_some(words)?
            }
        };
        (to.described == from.described).then_some((StmtKind::Assign(to.dope.place, value), count))
    }

    /// What [`Dope::associate`] makes.
    fn association(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let (found, ..) = self.assignment(&stmts[0])?;
        let (described, words) = (found.described, Dope::words(found.dope.rank));
        let order: Vec<usize> = [0].into_iter().chain(2..words).chain([1]).collect();
        let values = self.values(stmts, &found, &order)?;
        let [base, bytes, class, span, dims @ .., offset] = &values[..] else { return None };
        let is_sized = element_bytes(described).as_ref() == Some(*bytes);
        let sum = dims.chunks(3).map(|dim| mul(dim[0], dim[1])).fold(Expr::long(0), sub);
        (self.has_class(described, class) && sum == **offset).then_some(())?;
        let all_of = |(target, _): (Found, usize)| {
            let kind = |own: Described| (own.ty, own.length, own.rank);
            let own = Some(target.described).filter(|&own| is_sized && kind(own) == kind(described))?;
            let (ty, place) = (self.types.of(own), &target.dope.place);
            let all = if own.role == Role::Allocatable {
                methods::value(ty, &ALL, place)
            } else {
                Expr::load(ty, place.clone())
            };
            let word = |number: usize| match number {
                Dope::SPAN if own.is_packed => (*bytes).clone(),
                _ if own.is_packed && number == Dope::stride_word(0) => Expr::long(1),
                _ => target.read(number),
            };
            let mut given = [base, span].into_iter().chain(dims).zip([0].into_iter().chain(Dope::SPAN..));
            given.all(|(value, number)| **value == word(number)).then_some(all)
        };
        if let Some(target) = self.words.read(base).and_then(all_of) {
            return Some((called(&POINT_AT, &found, [Arg::Value(target)]), words));
        }
        let strides = Arg::Words(dims.iter().step_by(3).map(|&stride| stride.clone()).collect());
        let bounds = Arg::Words(dims.chunks(3).flat_map(|dim| [dim[1].clone(), dim[2].clone()]).collect());
        let [bytes, base, span] = [bytes, base, span].map(|&value| Arg::Value(value.clone()));
        let kind = match is_sized {
            true => called(&POINT, &found, [base, span, strides, bounds]),
            false => called(&POINT_SIZED, &found, [bytes, base, span, strides, bounds]),
        };
        Some((kind, words))
    }

    fn store(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let (found, number, value) = self.assignment(&stmts[0])?;
        let kind = match (number.as_int(), value.as_int()) {
            (Some(0), Some(0)) => called(&NULLIFY, &found, []),
            (Some(0), _) => called(&SET_BASE, &found, [Arg::Value(value.clone())]),
            (Some(word), _)
                if let Some(more) = usize::try_from(word)
                    .ok()
                    .and_then(|word| word.checked_sub(Dope::words(found.dope.rank))) =>
            {
                called([&SET_LENGTH, &SET_TABLE].get(more)?, &found, [Arg::Value(value.clone())])
            }
            _ => called(&SET_WORD, &found, [number, value].map(|each| Arg::Value(each.clone()))),
        };
        Some((kind, 1))
    }

    /// A call of the runtime that allocates or frees.
    fn call(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let (function, Call { args, result, .. }) = runtime_call(&stmts[0])?;
        let found = self.words.dope(args.first()?.place()?)?;
        let (described, mut count) = (found.described, 1);
        let (method, rest) = match &args[1..] {
            [size @ Arg::Value(bytes), Arg::Value(class), bounds, .., what]
                if Dope::is_allocation(function) && self.has_class(described, class) =>
            {
                let is_sized =
                    described.varying == Varying::Nothing && element_bytes(described).as_ref() == Some(bytes);
                match (is_sized, result) {
                    (true, Some(_)) => (&TRY_ALLOCATE, vec![bounds]),
                    (true, None) => (&ALLOCATE, vec![bounds, what]),
                    (false, Some(_)) => return None,
                    (false, None) => {
                        let length = self.values(&stmts[1..], &found, &[Dope::words(described.rank)]);
                        let is_same =
                            |own: &Expr| own == bytes || build::max(own.clone(), Expr::long(0)) == *bytes;
                        count += usize::from(length.is_some_and(|length| is_same(length[0])));
                        (&ALLOCATE_SIZED, vec![size, bounds, what])
                    }
                }
            }
            [_, _] if *function == library::DOPE_DEALLOCATE && result.is_some() => (&TRY_DEALLOCATE, vec![]),
            [_, what] if *function == library::DOPE_DEALLOCATE => (&DEALLOCATE, vec![what]),
            [] if *function == library::DOPE_RELEASE => {
                let is_all = described.role == Role::Allocatable && !self.types.elements_own(described);
                (if is_all { &FREE } else { &RELEASE }, vec![])
            }
            _ => return None,
        };
        let args = [&args[0]].into_iter().chain(rest).cloned().collect();
        Some((StmtKind::Call(Call { callee: Callee::Runtime(method), args, result: *result }), count))
    }

    /// An address as that of one of a dope's elements.
    fn address(&self, address: &Expr) -> Option<(Address, Described)> {
        let base = if let ExprKind::Binary(BinaryOp::Add, base, _) = &address.kind { base } else { address };
        let found = self.words.read(base)?.0;
        let (described, length) = (found.described, found.read(Dope::words(found.dope.rank)));
        let bytes = match described.varying {
            Varying::Length => build::max(length, Expr::long(0)),
            _ => element_bytes(described).filter(|bytes| bytes.as_int() != Some(0))?,
        };
        let address = self.words.address(address, &bytes)?;
        // An allocatable is packed, even if its type goes by its span.
        let agrees = |is_packed| {
            is_packed == described.is_packed
                || described.varying == Varying::Length && described.role == Role::Allocatable
        };
        address.is_packed.is_none_or(agrees).then_some((address, described))
    }

    /// A word that is passed by itself becomes a part of its dope.
    fn passed_word(&self, place: &mut Place) {
        if let Some((found, number)) = self.words.word(place) {
            let mut word = found.dope.place;
            word.project(Projection::Component(ComponentId(0)));
            word.project(Projection::Element(vec![number.clone()]));
            *place = word;
        }
    }

    fn element(&self, place: &mut Place) {
        let memory = &self.words.vars[place.var];
        if let ([written], true) = (place.subscripts_mut(), memory.is_indirect())
            && let Some((address, described)) = self.address(written).filter(|own| own.1.ty == memory.ty)
        {
            let (method, subscripts) = choice(&address, described);
            *written = asked(method, &address.of, [Arg::Words(subscripts)]);
        }
    }

    fn pattern(&self, expr: &mut Expr) {
        let raised = match &expr.kind {
            ExprKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), base, zero) if zero.as_int() == Some(0) => {
                self.is_set(base).map(|is_set| match op {
                    BinaryOp::Ne => is_set,
                    _ => Expr::unary(UnaryOp::Not, is_set),
                })
            }
            ExprKind::Binary(BinaryOp::Add, ..) => self.address(expr).map(|(address, described)| {
                asked(&ADDRESS_OF, &address.of, [Arg::Words(subscripts(&address, described))])
            }),
            ExprKind::Intrinsic(Intrinsic::Max, operands) => match &operands[..] {
                [inner @ Expr { kind: ExprKind::Intrinsic(Intrinsic::Max, own), .. }, least]
                    if own.last() == Some(least) =>
                {
                    Some(inner.clone())
                }
                [count, zero] if zero.as_int() == Some(0) => self.size(count),
                _ => None,
            },
            _ => None,
        };
        if let Some(raised) = raised {
            *expr = raised;
        }
    }

    fn is_set(&self, base: &Expr) -> Option<Expr> {
        let (found, 0) = self.words.read(base)? else { return None };
        let is_pointer = found.described.role != Role::Allocatable;
        Some(asked(if is_pointer { &IS_ASSOCIATED } else { &IS_ALLOCATED }, &found, []))
    }

    /// The size of a dimension, given what it is where that is not negative.
    fn size(&self, count: &Expr) -> Option<Expr> {
        let upper = match &count.kind {
            ExprKind::Runtime(method, _) if **method == SIZE => return Some(count.clone()),
            ExprKind::Binary(_, first, _) => {
                if let ExprKind::Binary(_, first, _) = &first.kind {
                    first
                } else {
                    first
                }
            }
            _ => return None,
        };
        let (found, word) = self.words.read(upper)?;
        let dim = (0..found.dope.rank).find(|&dim| Dope::stride_word(dim) + 2 == word)?;
        let (upper, lower) = (&**upper, &found.read(word - 1));
        let forms =
            [plus(sub(upper, lower), 1), add(upper, sub(Expr::long(1), lower)), sub(upper, plus(lower, -1))];
        forms.contains(count).then(|| asked(&SIZE, &found, dimension(dim)))
    }

    fn word(&self, expr: &mut Expr) {
        let ExprKind::Load(place) = &expr.kind else { return };
        let Some((found, number)) = self.words.word(place) else { return };
        let word = number.as_int().and_then(|word| usize::try_from(word).ok());
        let of_dimension = word.and_then(|word| word.checked_sub(Dope::stride_word(0)));
        *expr = match (word, of_dimension) {
            (Some(0), _) => asked(&BASE, &found, []),
            (Some(word), _) if word >= Dope::words(found.dope.rank) => {
                asked(if word == Dope::words(found.dope.rank) { &LENGTH } else { &TABLE }, &found, [])
            }
            (Some(Dope::SPAN), _) => asked(&SPAN, &found, []),
            (_, Some(past)) => asked([&STRIDE, &LOWER, &UPPER][past % 3], &found, dimension(past / 3)),
            _ => asked(&WORD, &found, [Arg::Value(number.clone())]),
        };
    }
}
