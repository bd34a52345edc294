//! Runs the code that the builder has written for constant operands, so that each array operation has one definition.

use std::collections::HashMap;

use oxyc_ir::library::*;
use oxyc_ir::limits::{CONSTANT_ELEMENTS, CONSTANT_LENGTH};
use oxyc_ir::*;

use super::array::Array;
use super::code::Builder;
use super::functions;
use super::text::{compare, padded, trimmed_length};
use super::value::{ConstantArray, Value};
use crate::types;

/// What takes more trips than this is left to the program.
const MOST_TRIPS: u64 = 1 << 22;

/// Each step gives `None` if it meets what it cannot work out.
struct Interpreter<'c, 'a> {
    code: &'c mut Builder<'a>,
    cells: HashMap<(VarId, Vec<i64>), Value>,
    trips: u64,
}

impl Builder<'_> {
    /// The value of what `make` gives, if it can be worked out. Its lower bounds are 1.
    pub fn interpret(&mut self, make: impl FnOnce(&mut Self) -> Array) -> Option<ConstantArray> {
        let (setup, array) = self.aside(make);
        let mut run = Interpreter { code: self, cells: HashMap::new(), trips: 0 };
        run.block(&setup)?;
        let dims: Vec<_> =
            array.axes.iter().map(|axis| Some((1, run.int(&axis.extent())?))).collect::<Option<_>>()?;
        let size = dims.iter().try_fold(1i64, |size, dim| size.checked_mul(dim.1))?;
        let length = array.length.as_ref().map_or(Some(None), |length| run.int(length).map(Some))?;
        let element = |mut rest: i64| {
            let at: Vec<_> =
                dims.iter().map(|&(_, extent)| (rest % extent, rest /= extent).0).map(Expr::long).collect();
            let (steps, value) = run.code.aside(|code| array.at(code, &at));
            run.block(&steps)?;
            Some(match value {
                Value::Number(number) => run.number(&number)?.into(),
                Value::Text(text) => Text::Literal(run.text(&text)?).into(),
            })
        };
        let values = (size <= CONSTANT_ELEMENTS).then(|| (0..size).map(element).collect::<Option<_>>())??;
        Some(ConstantArray { ty: array.ty, length, is_ucs4: false, dims, values })
    }
}

impl Interpreter<'_, '_> {
    /// Gives the label that it leaves by, if it jumps out.
    fn block(&mut self, block: &[Stmt]) -> Option<Option<LabelId>> {
        let mut jump = None;
        for stmt in block {
            jump = match (&stmt.kind, jump) {
                (StmtKind::Label(label), _) => jump.filter(|sought| sought != label),
                (_, Some(_)) => jump,
                (kind, None) => self.statement(kind)?,
            };
        }
        Some(jump)
    }

    fn statement(&mut self, kind: &StmtKind) -> Option<Option<LabelId>> {
        match kind {
            StmtKind::Assign(place, value) => {
                let (cell, value) = (self.cell(place)?, self.number(value)?);
                self.cells.insert(cell, value.into());
            }
            StmtKind::If(condition, then, otherwise) => {
                let holds = self.holds(condition)?;
                return self.block(if holds { then } else { otherwise });
            }
            StmtKind::Do(counted) => {
                let (start, step) = (self.int(&counted.start)?, self.int(&counted.step)?);
                for trip in 0..self.int(&build::trips(build::range(counted)))? {
                    self.trips = Some(self.trips + 1).filter(|&trips| trips <= MOST_TRIPS)?;
                    let value = Expr::int(counted.start.ty, start + trip * step);
                    self.cells.insert((counted.var, Vec::new()), value.into());
                    if let Some(label) = self.block(&counted.body)? {
                        return Some(Some(label));
                    }
                }
            }
            StmtKind::Goto(label) => return Some(Some(*label)),
            StmtKind::Allocate(_) => {}
            StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. })
                if *function == &TRANSFER && self.code.must_fold =>
            {
                self.transfer(args)?
            }
            StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. }) => {
                self.call(function, args)?
            }
            _ => return None,
        }
        Some(None)
    }

    /// One of the functions that assign a string.
    fn call(&mut self, function: &RuntimeFn, args: &[Arg]) -> Option<()> {
        let [Arg::Text(target), rest @ ..] = args else { return None };
        let value = match rest {
            [Arg::Text(text)] if function == &TEXT_ASSIGN => self.text(text)?,
            [Arg::Text(a), Arg::Text(b)] if function == &TEXT_CONCAT => {
                [self.text(a)?, self.text(b)?].concat()
            }
            [Arg::Text(text)] if function == &TEXT_ADJUSTL => {
                self.text(text)?.into_iter().skip_while(|&byte| byte == b' ').collect()
            }
            [Arg::Text(text)] if function == &TEXT_ADJUSTR => {
                let mut bytes = self.text(text)?;
                let blanks = bytes.iter().rev().take_while(|&&byte| byte == b' ').count();
                bytes.rotate_right(blanks);
                bytes
            }
            [Arg::Text(text), Arg::Value(count)] if function == &TEXT_REPEAT => {
                let (text, count) = (self.text(text)?, self.int(count)?);
                (count.checked_mul(text.len() as i64)? <= CONSTANT_LENGTH)
                    .then(|| text.repeat(count.max(0) as usize))?
            }
            [Arg::Value(code)] if function == &TEXT_CHAR => vec![self.int(code)? as u8],
            _ => return None,
        };
        let place = target.place()?;
        let mut whole = self.text(&Text::Place(place.clone()))?;
        let range = self.range(target, whole.len())?;
        let value = padded(&value, range.len() as i64);
        whole.get_mut(range)?.copy_from_slice(&value);
        let cell = self.cell(place)?;
        self.cells.insert(cell, Text::Literal(whole).into());
        Some(())
    }

    fn transfer(&mut self, args: &[Arg]) -> Option<()> {
        let [Arg::Ref(target), source, Arg::Value(count)] = args else { return None };
        let mut bytes = match source {
            Arg::Temp(number) => functions::bytes_of(&self.number(number)?)?,
            _ => self.stored(source.place()?)?,
        };
        bytes.truncate(self.int(count)? as usize);
        bytes.extend(self.stored(target)?.get(bytes.len()..)?);
        let (ty, size) = (self.code.type_of(target), self.int(&self.code.element_size(target.var))? as usize);
        for (element, bytes) in self.elements(target)?.iter().zip(bytes.chunks(size.max(1))) {
            let value = match ty {
                Type::Char => Text::Literal(bytes.to_vec()).into(),
                _ => types::from_characters(ty, bytes).into(),
            };
            let cell = self.cell(element)?;
            self.cells.insert(cell, value);
        }
        Some(())
    }

    /// Those of a variable, in order.
    fn elements(&mut self, whole: &Place) -> Option<Vec<Place>> {
        let mut all = vec![Vec::new()];
        for dim in 0..self.code.unit.vars[whole.var].dims.len() {
            let [lower, upper] =
                [Side::Lower, Side::Upper].map(|side| self.int(&self.code.bound(whole.var, dim, side)));
            let range =
                Some(lower?..=upper?).filter(|range| range.end() - range.start() < CONSTANT_ELEMENTS)?;
            let longer = |index| {
                all.iter().map(move |earlier: &Vec<Expr>| [&earlier[..], &[Expr::long(index)]].concat())
            };
            all = range.flat_map(longer).collect();
        }
        Some(all.into_iter().map(|subscripts| whole.clone().with_subscripts(subscripts)).collect())
    }

    /// The bytes of a variable.
    fn stored(&mut self, whole: &Place) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for element in self.elements(whole)? {
            bytes.extend(match self.read(&element)? {
                Value::Number(number) => functions::bytes_of(&number)?,
                Value::Text(text) => self.text(&text)?,
            });
        }
        Some(bytes)
    }

    fn cell(&mut self, place: &Place) -> Option<(VarId, Vec<i64>)> {
        Some((place.var, place.indices().map(|index| self.int(index)).collect::<Option<_>>()?))
    }

    fn read(&mut self, place: &Place) -> Option<Value> {
        let cell = self.cell(place)?;
        if let Some(value) = self.cells.get(&cell) {
            return Some(value.clone());
        }
        if let Some((constant, _)) = self.code.constants.iter().rfind(|(_, var)| *var == place.var) {
            let at: Vec<_> = cell.1.iter().zip(&constant.dims).map(|(index, dim)| index - dim.0).collect();
            return constant.get(&at).cloned();
        }
        let var = &self.code.unit.vars[place.var];
        let length = var.len.clone().filter(|_| !matches!(var.storage, Storage::Static(_)))?;
        let length = self.int(&length).filter(|&length| length <= CONSTANT_LENGTH)?;
        Some(Text::Literal(padded(&[], length)).into())
    }

    fn range(&mut self, text: &Text, length: usize) -> Option<std::ops::Range<usize>> {
        let Text::Substring(_, first, last) = text else { return Some(0..length) };
        let (first, last) = (self.int(first)?, self.int(last)?);
        Some(if first > last { 0..0 } else { usize::try_from(first - 1).ok()?..last as usize })
    }

    fn text(&mut self, text: &Text) -> Option<Vec<u8>> {
        let whole = text.place().map_or_else(|| Some(text.clone().into()), |place| self.read(place))?;
        let Value::Text(Text::Literal(bytes)) = whole else { return None };
        Some(bytes.get(self.range(text, bytes.len())?)?.to_vec())
    }

    fn int(&mut self, expr: &Expr) -> Option<i64> {
        self.number(expr)?.as_int()
    }

    fn holds(&mut self, condition: &Expr) -> Option<bool> {
        Some(self.number(condition)?.as_const()? == Const::Logical(true))
    }

    fn number(&mut self, expr: &Expr) -> Option<Expr> {
        let value = match &expr.kind {
            ExprKind::Const(_) => expr.clone(),
            ExprKind::Load(place) => self.read(place)?.number(),
            ExprKind::Unary(UnaryOp::Neg, a) => fold::negate(self.number(a)?),
            ExprKind::Unary(UnaryOp::Not, a) => fold::not(self.number(a)?),
            ExprKind::Binary(op, a, b) => fold::binary(*op, self.number(a)?, self.number(b)?),
            ExprKind::Convert(a) => fold::convert(self.number(a)?, expr.ty),
            ExprKind::Intrinsic(function, operands) => {
                let operands = operands.iter().map(|operand| self.number(operand)).collect::<Option<_>>()?;
                fold::intrinsic(expr.ty, *function, operands)
            }
            ExprKind::Select(condition, a, b) => {
                let chosen = if self.holds(condition)? { a } else { b };
                self.number(chosen)?
            }
            ExprKind::Field(var, field) => {
                let definition = self.code.unit.descriptor(*var).definition(*field)?;
                self.number(&definition)?
            }
            ExprKind::Runtime(function, args) => match &args[..] {
                [Arg::Value(_), ..] if self.code.must_fold => {
                    let constant = |arg: &Arg| {
                        if let Arg::Value(value) = arg { self.number(value)?.as_const() } else { None }
                    };
                    functions::runtime(function, &args.iter().map(constant).collect::<Option<Vec<_>>>()?)?
                }
                [Arg::Text(text)] if *function == &TEXT_LEN_TRIM => {
                    trimmed_length(Text::Literal(self.text(text)?))
                }
                [Arg::Text(a), Arg::Text(b)] if *function == &TEXT_COMPARE => {
                    // The order, less zero.
                    compare(BinaryOp::Sub, Text::Literal(self.text(a)?), Text::Literal(self.text(b)?))
                }
                [Arg::Text(text)] if *function == &TEXT_ICHAR => {
                    Expr::int(expr.ty, (*self.text(text)?.first()?).into())
                }
                [Arg::Text(text), Arg::Text(sought), Arg::Value(back)] => {
                    let (text, sought) = (self.text(text)?, self.text(sought)?);
                    let fits = |&start: &usize| match text.get(start) {
                        _ if *function == &TEXT_INDEX => text[start..].starts_with(&sought),
                        letter => {
                            letter.is_some_and(|letter| sought.contains(letter) == (*function == &TEXT_SCAN))
                        }
                    };
                    let mut found = (0..=text.len()).filter(fits);
                    let found = if self.holds(back)? { found.next_back() } else { found.next() };
                    let is_search = [&TEXT_INDEX, &TEXT_SCAN, &TEXT_VERIFY].contains(function);
                    is_search.then(|| Expr::int(expr.ty, found.map_or(0, |start| start as i64 + 1)))?
                }
                _ => return None,
            },
        };
        match &value.kind {
            ExprKind::Const(_) => Some(value),
            ExprKind::Binary(BinaryOp::Pow, base, exponent) if self.code.must_fold => {
                functions::power(base, exponent)
            }
            ExprKind::Intrinsic(function, operands) if self.code.must_fold => functions::intrinsic(
                value.ty,
                *function,
                &operands.iter().map(Expr::as_const).collect::<Option<Vec<_>>>()?,
            ),
            _ => None,
        }
    }
}
