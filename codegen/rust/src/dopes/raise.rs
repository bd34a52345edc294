//! Replaces what a unit does with the words of dopes by calls of their [methods].

use oxyc_ir::build::{self, add, mul, plus, sub};
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Block, Call, Callee, Dope, Expr, ExprKind, Intrinsic, Place, RuntimeFn, Stmt, StmtKind,
    Type, UnaryOp, Unit, library,
};

use super::Typed;
use super::kinds::{Described, Role};
use super::methods::*;
use super::words::{Address, Found, Words};

struct Raiser<'a> {
    words: Words<'a>,
    typed: &'a Typed,
}

pub fn unit(unit: &mut Unit, words: Words, typed: &Typed) {
    let raiser = Raiser { words, typed };
    raiser.block(&mut unit.body);
    visit::block_places_mut(&mut unit.body, &mut |place| raiser.element(place));
    // The patterns are made of words, so those go last.
    for step in [Raiser::pattern, Raiser::word] {
        visit::block_exprs_mut(&mut unit.body, &mut |expr| step(&raiser, expr));
        for expr in unit.vars.values_mut().flat_map(|var| var.shape_exprs_mut()) {
            visit::exprs_mut(PartMut::Expr(expr), &mut |expr| step(&raiser, expr));
        }
    }
}

fn arguments(found: &Found, rest: impl IntoIterator<Item = Arg>) -> Vec<Arg> {
    [Arg::Ref(found.dope.place.clone())].into_iter().chain(rest).collect()
}

fn asked(method: &'static RuntimeFn, found: &Found, rest: impl IntoIterator<Item = Arg>) -> Expr {
    Expr {
        ty: method.result.expect("it gives a value"),
        kind: ExprKind::Runtime(method, arguments(found, rest)),
    }
}

fn called(method: &'static RuntimeFn, found: &Found, rest: impl IntoIterator<Item = Arg>) -> StmtKind {
    StmtKind::Call(Call { callee: Callee::Runtime(method), args: arguments(found, rest), result: None })
}

fn dimension(dim: usize) -> Option<Arg> {
    Some(Arg::Value(Expr::long(dim as i64 + 1)))
}

/// The words that give the size and the class of its elements. Rust's types do not tell logicals from integers.
fn type_words(described: Described) -> Option<[Expr; 2]> {
    let Described { element, rank, .. } = described;
    (!matches!(element, Type::Logical(_) | Type::Char))
        .then(|| [Expr::long(element.bytes() as i64), Dope::class(element, rank)])
}

/// An element's subscripts, as its dope's type takes them.
fn subscripts(Address { of, positions, .. }: &Address, described: Described) -> Vec<Expr> {
    let subscript = |(dim, position): (usize, &Expr)| match of.subscript(dim, position) {
        _ if described.role == Role::Section => plus(position, 1),
        Some(subscript) => subscript.clone(),
        None => add(position, of.lower(dim)),
    };
    positions.iter().enumerate().map(subscript).collect()
}

/// The same counted from 1, if they read better so, as those of an array statement do.
fn ordinals(Address { of, positions, .. }: &Address) -> Option<Vec<Expr>> {
    let ordinal =
        |(dim, position): (usize, &Expr)| match of.subscript(dim, position).map(|own| plus(own, 1).kind) {
            None => Some(plus(position, 1)),
            Some(ExprKind::Binary(BinaryOp::Add, count, lower)) if *lower == of.lower(dim) => Some(*count),
            Some(_) => None,
        };
    positions.iter().enumerate().map(ordinal).collect()
}

impl Raiser<'_> {
    fn described(&self, found: &Found) -> Option<Described> {
        self.typed.get(&found.key).map(|typed| typed.0)
    }

    /// The dope as one value.
    fn value(&self, found: &Found) -> Option<Expr> {
        Some(Expr::load(self.typed.get(&found.key)?.1, found.dope.place.clone()))
    }

    fn block(&self, block: &mut Block) {
        let mut at = 0;
        while at < block.len() {
            let rest = &block[at..];
            let one = || self.call(&rest[0]).or_else(|| self.store(&rest[0])).map(|kind| (kind, 1));
            if let Some((kind, count)) = self.copy(rest).or_else(|| self.association(rest)).or_else(one) {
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
        self.described(&found).map(|_| (found, number, value))
    }

    /// The values that some statements give to words of one dope, if they set them in this order.
    fn values<'s>(&self, stmts: &'s [Stmt], found: &Found, order: &[usize]) -> Option<Vec<&'s Expr>> {
        let value = |(stmt, &word): (&'s Stmt, &usize)| match &stmt.kind {
            StmtKind::Assign(place, value) if *place == found.dope.word(word) => Some(value),
            _ => None,
        };
        stmts.get(..order.len())?.iter().zip(order).map(value).collect()
    }

    /// All of a dope's words from another of its type, and how many statements that takes.
    fn copy(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let counted = if let StmtKind::Do(counted) = &stmts[0].kind { Some(counted) } else { None };
        let (to, number, value) = self.assignment(counted.map_or(stmts, |own| &own.body).first()?)?;
        let ExprKind::Load(source) = &value.kind else { return None };
        let (from, same) = self.words.word(source)?;
        let (value, words) = (self.value(&from)?, to.words());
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
        (self.value(&to)?.ty == value.ty).then_some((StmtKind::Assign(to.dope.place, value), count))
    }

    /// What [`Dope::associate`] makes.
    fn association(&self, stmts: &[Stmt]) -> Option<(StmtKind, usize)> {
        let (found, ..) = self.assignment(&stmts[0])?;
        let (described, words) = (self.described(&found)?, Dope::words(found.dope.rank));
        let order: Vec<usize> = [0].into_iter().chain(2..words).chain([1]).collect();
        let values = self.values(stmts, &found, &order)?;
        let [base, bytes, class, span, dims @ .., offset] = &values[..] else { return None };
        let is_typed = type_words(described)?.each_ref() == [*bytes, *class];
        let sum = dims.chunks(3).map(|dim| mul(dim[0], dim[1])).fold(Expr::long(0), sub);
        (is_typed && sum == **offset).then_some(())?;
        let all_of = |(target, _): (Found, usize)| {
            let own = self
                .described(&target)
                .filter(|own| (own.element, own.rank) == (described.element, described.rank))?;
            let word = |number: usize| match number {
                Dope::SPAN if own.is_packed => (*bytes).clone(),
                _ if own.is_packed && number == Dope::stride_word(0) => Expr::long(1),
                _ => target.read(number),
            };
            let mut given = [base, span].into_iter().chain(dims).zip([0].into_iter().chain(Dope::SPAN..));
            given.all(|(value, number)| **value == word(number)).then(|| self.value(&target))?
        };
        if let Some(target) = self.words.read(base).and_then(all_of) {
            return Some((called(&POINT_AT, &found, [Arg::Value(target)]), words));
        }
        let strides = Arg::Words(dims.iter().step_by(3).map(|&stride| stride.clone()).collect());
        let bounds = Arg::Words(dims.chunks(3).flat_map(|dim| [dim[1].clone(), dim[2].clone()]).collect());
        let [base, span] = [base, span].map(|&value| Arg::Value(value.clone()));
        Some((called(&POINT, &found, [base, span, strides, bounds]), words))
    }

    fn store(&self, stmt: &Stmt) -> Option<StmtKind> {
        let (found, number, value) = self.assignment(stmt)?;
        Some(match (number.as_int(), value.as_int()) {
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
        })
    }

    /// A call of the runtime that allocates or frees.
    fn call(&self, stmt: &Stmt) -> Option<StmtKind> {
        let StmtKind::Call(Call { callee: Callee::Runtime(function), args, result }) = &stmt.kind else {
            return None;
        };
        let found = self.words.dope(args.first()?.place()?)?;
        let described = self.described(&found)?;
        let (method, rest) = match &args[1..] {
            [Arg::Value(bytes), Arg::Value(class), bounds, .., what]
                if Dope::is_allocation(function)
                    && type_words(described).is_some_and(|own| own.each_ref() == [bytes, class]) =>
            {
                if result.is_some() { (&TRY_ALLOCATE, vec![bounds]) } else { (&ALLOCATE, vec![bounds, what]) }
            }
            [bytes, _, _, .., what]
                if Dope::is_allocation(function) && described.rank == 0 && result.is_none() =>
            {
                (&ALLOCATE_BYTES, vec![bytes, what])
            }
            [_, what] if **function == library::DOPE_DEALLOCATE => {
                if result.is_some() {
                    (&TRY_DEALLOCATE, vec![])
                } else {
                    (&DEALLOCATE, vec![what])
                }
            }
            [] if **function == library::DOPE_RELEASE => (&RELEASE, vec![]),
            _ => return None,
        };
        let args = arguments(&found, rest.into_iter().cloned());
        Some(StmtKind::Call(Call { callee: Callee::Runtime(method), args, result: *result }))
    }

    /// An address as that of one of a dope's elements.
    fn address(&self, address: &Expr) -> Option<(Address, Described)> {
        let base = if let ExprKind::Binary(BinaryOp::Add, base, _) = &address.kind { base } else { address };
        let described = self.described(&self.words.read(base)?.0)?;
        let address = self.words.address(address, described.element.bytes() as i64)?;
        let is_sized = described.element != Type::Char || (described.rank, described.more) == (0, 1);
        (is_sized && address.is_packed.is_none_or(|own| own == described.is_packed))
            .then_some((address, described))
    }

    fn element(&self, place: &mut Place) {
        let memory = &self.words.vars[place.var];
        if let ([written], true) = (place.subscripts_mut(), memory.is_indirect())
            && let Some((address, described)) = self.address(written).filter(|own| own.1.element == memory.ty)
        {
            let (method, subscripts) = match ordinals(&address) {
                Some(ordinals) if described.rank > 0 && described.role != Role::Section => {
                    (&NTH_ELEMENT, ordinals)
                }
                _ => (&ELEMENT, subscripts(&address, described)),
            };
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
        let is_pointer = self.described(&found)?.role != Role::Allocatable;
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
        self.described(&found).filter(|_| forms.contains(count)).map(|_| asked(&SIZE, &found, dimension(dim)))
    }

    fn word(&self, expr: &mut Expr) {
        let ExprKind::Load(place) = &expr.kind else { return };
        let Some((found, number)) = self.words.word(place).filter(|own| self.described(&own.0).is_some())
        else {
            return;
        };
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
