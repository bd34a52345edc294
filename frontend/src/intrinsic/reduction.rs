//! The intrinsics that make one value of an array, or of each line along one of its dimensions.

use std::rc::Rc;

use oxyc_ir::BinaryOp::{self, *};
use oxyc_ir::{Arg, Expr, ExprKind, Intrinsic, StmtKind, Text, Type, build, fold, library, visit};

use super::operands::Operands;
use super::rearrangement::along;
use super::signature::ArrayEntry;
use super::signature::Gives::{Common, First, Integer};
use super::signature::Takes::{self, Kind, Number, Ranked, Sought};
use crate::builder::{Array, Axis, Builder, Operation, Value, sum};
use crate::types::{self, ANY, COMPARABLE, INTEGER, LOGICAL, NUMERIC, REAL, SUMMABLE};

const DIM: Takes = Number(INTEGER);
const MASK: Takes = Ranked(LOGICAL);
const BACK: Takes = Number(LOGICAL);

pub const TABLE: &[ArrayEntry] = &[
    ("sum", "array dim? mask?", &[Ranked(NUMERIC), DIM, MASK], First, |code, args| {
        combine(code, args, Add, 0)
    }),
    ("product", "array dim? mask?", &[Ranked(NUMERIC), DIM, MASK], First, |code, args| {
        combine(code, args, Mul, 1)
    }),
    ("iall", "array dim? mask?", &[Ranked(INTEGER), DIM, MASK], First, |code, args| {
        combine(code, args, And, -1)
    }),
    ("iany", "array dim? mask?", &[Ranked(INTEGER), DIM, MASK], First, |code, args| {
        combine(code, args, Or, 0)
    }),
    ("iparity", "array dim? mask?", &[Ranked(INTEGER), DIM, MASK], First, |code, args| {
        combine(code, args, Xor, 0)
    }),
    ("all", "mask dim?", &[MASK, DIM], First, |code, args| combine(code, args, And, 1)),
    ("any", "mask dim?", &[MASK, DIM], First, |code, args| combine(code, args, Or, 0)),
    ("parity", "mask dim?", &[MASK, DIM], First, |code, args| combine(code, args, Xor, 0)),
    ("count", "mask dim? kind?", &[MASK, DIM, Kind], Integer, |code, args| combine(code, args, Add, 0)),
    ("maxval minval", "array dim? mask?", &[Ranked(COMPARABLE), DIM, MASK], First, extreme_value),
    (
        "maxloc minloc",
        "array dim? mask? kind? back?",
        &[Ranked(COMPARABLE), DIM, MASK, Kind, BACK],
        Integer,
        { extreme_position },
    ),
    (
        "findloc",
        "array value dim? mask? kind? back?",
        &[Ranked(ANY), Sought, DIM, MASK, Kind, BACK],
        Integer,
        { find },
    ),
    ("norm2", "x dim?", &[Ranked(REAL), DIM], First, norm),
    ("dot_product", "vector_a vector_b", &[Ranked(SUMMABLE)], Common, dot_product),
];

type Step = Rc<dyn Fn(&mut Builder, &[Value], Value, &[Expr])>;

/// A way to go through elements in storage order.
#[derive(Clone)]
struct Reduction {
    /// The first values of the variables that it keeps.
    start: Vec<Value>,
    /// Takes one element, with its positions in the dimensions that are reduced.
    step: Step,
    /// The result, from those variables.
    finish: fn(&[Value]) -> Value,
    /// Whether the variables show that no further element matters.
    is_decided: Option<fn(&[Value]) -> Expr>,
}

impl Reduction {
    /// Its result is its first variable.
    fn new(start: Vec<Value>, step: impl Fn(&mut Builder, &[Value], Value, &[Expr]) + 'static) -> Reduction {
        Reduction { start, step: Rc::new(step), finish: |kept| kept[0].clone(), is_decided: None }
    }

    /// Its variables with their first values, for each element of a shape.
    fn variables(&self, code: &mut Builder, name: &str, axes: &[Axis]) -> Vec<Array> {
        let variable = |start: &Value| {
            let start = code.scalar(start.clone());
            let variable = code.temporary_like(name, &start, axes);
            code.fill(&variable, &start, None);
            variable
        };
        self.start.iter().map(variable).collect()
    }

    /// Runs through the first so many dimensions, at given positions in the others. Gives its variables.
    fn run(
        &self,
        code: &mut Builder,
        name: &str,
        source: &Source,
        dims: usize,
        others: &[Expr],
    ) -> Vec<Value> {
        let kept = values(&self.variables(code, name, &[]), code, &[]);
        let exit = self.is_decided.map(|test| (test(&kept), code.unit.new_label()));
        code.for_each(&source.array.axes[..dims], |code, at| {
            self.take(code, source, &kept, &[at, others].concat(), at);
            exit.iter().for_each(|(test, label)| code.emit_if(test.clone(), StmtKind::Goto(*label)));
        });
        exit.iter().for_each(|(_, label)| code.emit(StmtKind::Label(*label)));
        kept
    }

    fn take(&self, code: &mut Builder, source: &Source, kept: &[Value], at: &[Expr], reduced: &[Expr]) {
        code.masked(source.mask.as_ref(), at, |code| {
            let element = source.array.at(code, at);
            (self.step)(code, kept, element, reduced);
        });
    }

    /// One result for each line along a dimension.
    fn lines(&self, code: &mut Builder, args: &Operands, source: &Source, dim: usize) -> Array {
        let (mut axes, name, ty, finish) = (source.array.axes.clone(), args.name, args.ty, self.finish);
        axes.remove(dim);
        let length = source.array.length.clone().filter(|_| ty == Type::Char);
        if dim == 0 {
            let (this, source) = (self.clone(), source.clone());
            return Array::new(ty, length, axes, move |code, at| {
                as_type(finish(&this.run(code, name, &source, 1, at)), ty)
            });
        }
        // All lines go forward together, so that memory is read in order.
        let variables = self.variables(code, name, &axes);
        code.for_each(&source.array.axes, |code, at| {
            let kept = values(&variables, code, &[&at[..dim], &at[dim + 1..]].concat());
            self.take(code, source, &kept, at, &at[dim..=dim]);
        });
        code.elemental(ty, length, variables, move |_, kept| as_type(finish(&kept), ty))
    }

    fn apply(&self, code: &mut Builder, args: &Operands, source: &Source) -> Array {
        let rank = source.array.rank();
        if let Some(dim) = args.named("dim") {
            return along(code, Some(dim), rank, |code, dim| self.lines(code, args, source, dim));
        }
        let kept = self.run(code, args.name, source, rank, &[]);
        if args.name.ends_with("loc") {
            let positions: Vec<_> =
                kept[..rank].iter().map(|position| code.scalar(position.clone())).collect();
            return code.joined_arrays(args.ty, None, &positions);
        }
        code.scalar((self.finish)(&kept))
    }
}

#[derive(Clone)]
struct Source {
    array: Array,
    mask: Option<Array>,
}

impl Source {
    fn of(code: &mut Builder, args: &Operands) -> Source {
        let mask = args.position("mask").filter(|&position| position > 0 && args.has(position));
        let (array, mask) = (args.array(code, 0), mask.map(|position| args.array(code, position)));
        code.common_axes(&[&array].into_iter().chain(&mask).collect::<Vec<_>>());
        Source { array, mask }
    }
}

fn values(variables: &[Array], code: &mut Builder, at: &[Expr]) -> Vec<Value> {
    variables.iter().map(|variable| variable.at(code, at)).collect()
}

fn number(kept: &[Value], position: usize) -> Expr {
    kept[position].clone().number()
}

fn as_type(value: Value, ty: Type) -> Value {
    if ty == Type::Char { value } else { fold::convert(value.number(), ty).into() }
}

fn combining(ty: Type, op: BinaryOp, start: i8) -> Reduction {
    let mut reduction = Reduction::new(vec![Expr::whole(ty, start).into()], move |code, kept, element, _| {
        let total = Expr::binary(op, number(kept, 0), fold::convert(element.number(), ty));
        code.put(kept[0].clone(), total.into());
    });
    reduction.is_decided = match (ty, op) {
        (Type::Logical(_), Or) => Some(|kept| number(kept, 0)),
        (Type::Logical(_), And) => Some(|kept| fold::not(number(kept, 0))),
        _ => None,
    };
    reduction
}

fn combine(code: &mut Builder, args: &Operands, op: BinaryOp, start: i8) -> Array {
    let source = Source::of(code, args);
    combining(args.ty, op, start).apply(code, args, &source)
}

/// How the terms of a matrix product are made and gathered.
pub fn ring(ty: Type) -> [BinaryOp; 2] {
    if types::is_logical(ty) { [And, Or] } else { [Mul, Add] }
}

fn dot_product(code: &mut Builder, args: &Operands) -> Array {
    let (ty, vectors) = (args.ty, vec![args.array(code, 0), args.array(code, 1)]);
    let [times, plus] = ring(ty);
    let array = code.elemental(ty, None, vectors, move |_, pair| {
        let [a, b] = [0, 1].map(|position| number(&pair, position));
        let a = if types::is_complex(a.ty) { fold::apply(Intrinsic::Conj, [a]) } else { a };
        Expr::binary(times, a.to(ty), b.to(ty)).into()
    });
    combining(ty, plus, 0).apply(code, args, &Source { array, mask: None })
}

/// Scaled as gfortran scales it, so that no square overflows. Like gfortran, it scales a constant only if it must.
fn norm(code: &mut Builder, args: &Operands) -> Array {
    let [zero, one] = [0, 1].map(|value| Expr::whole(args.ty, value));
    let start = [&zero, &one]
        .into_iter()
        .chain(code.is_scratch.then_some(&zero))
        .map(|value| value.clone().into())
        .collect();
    let mut reduction = Reduction::new(start, move |code, kept, element, _| {
        let size = code.keep("size", fold::apply(Intrinsic::Abs, [element.number()]));
        let [total, scale] = [0, 1].map(|position| number(kept, position));
        if let Some(plain) = kept.get(2) {
            code.put(
                plain.clone(),
                Expr::binary(Add, number(kept, 2), Expr::binary(Mul, size.clone(), size.clone())).into(),
            );
        }
        let square = |a: &Expr, b: &Expr| {
            let ratio = Expr::binary(Div, a.clone(), b.clone());
            Expr::binary(Mul, ratio.clone(), ratio)
        };
        let rescale = code.capture(|code| {
            let scaled = Expr::binary(Mul, total.clone(), square(&scale, &size));
            code.put(kept[0].clone(), Expr::binary(Add, scaled, one.clone()).into());
            code.put(kept[1].clone(), size.clone().into());
        });
        let add = Expr::binary(Add, total, square(&size, &scale));
        let add = code.capture(|code| code.put(kept[0].clone(), add.into()));
        code.emit(StmtKind::If(Expr::binary(Gt, size, scale), rescale, add));
    });
    reduction.finish = |kept| {
        let root = |position| fold::apply(Intrinsic::Sqrt, [number(kept, position)]);
        let scaled = Expr::binary(Mul, number(kept, 1), root(0));
        if kept.len() < 3 {
            return scaled.into();
        }
        let [above, below] = [(Gt, 1e-15), (Lt, 1e15)]
            .map(|(op, limit)| Expr::binary(op, scaled.clone(), fold::real(scaled.ty, limit)));
        Expr::select(Expr::binary(And, above, below), root(2), scaled).into()
    };
    let source = Source::of(code, args);
    reduction.apply(code, args, &source)
}

fn test(code: &mut Builder, op: BinaryOp, a: &Value, b: &Value) -> Expr {
    code.apply(Operation::Binary(op), Type::BOOL, vec![a.clone(), b.clone()]).number()
}

/// An element that is used several times.
fn held(code: &mut Builder, element: Value) -> Value {
    match element {
        Value::Number(number) if !matches!(number.kind, ExprKind::Load(_)) => {
            code.keep("element", number).into()
        }
        other => other,
    }
}

/// The extreme of no elements.
fn worst(code: &mut Builder, array: &Array, largest: bool) -> Value {
    if let Some(length) = &array.length {
        let (text, byte) = (code.buffer(length.clone(), None), if largest { 0 } else { 255 });
        let args =
            [Arg::Text(text.clone()), Arg::Text(Text::Literal(vec![byte])), Arg::Value(length.clone())];
        code.runtime(&library::TEXT_REPEAT, args);
        return text.into();
    }
    let huge = types::huge(array.ty).expect("it is an integer or a real");
    let least = if array.ty.is_int() { fold::not } else { fold::negate };
    if largest { least(huge) } else { huge }.into()
}

fn extreme_value(code: &mut Builder, args: &Operands) -> Array {
    let (source, largest, ty) = (Source::of(code, args), args.name == "maxval", args.ty);
    let (which, beats) = if largest { (Intrinsic::Max, Gt) } else { (Intrinsic::Min, Lt) };
    let none = worst(code, &source.array, largest);
    if !types::is_real(ty) {
        let step = move |code: &mut Builder, kept: &[Value], element: Value, _: &[Expr]| match element {
            Value::Number(element) => {
                code.put(kept[0].clone(), fold::apply(which, [number(kept, 0), element]).into())
            }
            text => {
                let wins = test(code, beats, &text, &kept[0]);
                code.when(wins, |code| code.put(kept[0].clone(), text));
            }
        };
        return Reduction::new(vec![none], step).apply(code, args, &source);
    }
    // A NaN counts only if all elements are such. So it keeps the best number, whether it has met one, and the
    // answer if it has not.
    let beyond = infinity(ty, largest);
    let start = vec![beyond.clone().into(), Expr::int(Type::INT, 0).into(), none];
    let mut reduction = Reduction::new(start, move |code, kept, element, _| {
        let element = held(code, element);
        let is_number = test(code, Eq, &element, &element);
        let candidate = Expr::select(is_number.clone(), element.number(), beyond.clone());
        code.put(kept[0].clone(), fold::apply(which, [number(kept, 0), candidate]).into());
        code.put(kept[1].clone(), Expr::binary(Or, number(kept, 1), is_number.to(Type::INT)).into());
        code.put(kept[2].clone(), fold::real(ty, f64::NAN).into());
    });
    reduction.finish =
        |kept| Expr::select(fold::not(is_zero(number(kept, 1))), number(kept, 0), number(kept, 2)).into();
    reduction.apply(code, args, &source)
}

fn is_zero(value: Expr) -> Expr {
    let zero = fold::zero(value.ty);
    Expr::binary(Eq, value, zero)
}

/// The first variables of a search are the positions that it has found, from 1.
fn no_positions(args: &Operands, source: &Source) -> Vec<Value> {
    vec![Expr::long(0).into(); if args.named("dim").is_some() { 1 } else { source.array.rank() }]
}

fn note_positions(code: &mut Builder, kept: &[Value], at: &[Expr]) {
    for (variable, at) in kept.iter().zip(at) {
        code.put(variable.clone(), sum(at, &Expr::long(1), 0).into());
    }
}

fn goes_back(code: &mut Builder, args: &Operands) -> Expr {
    args.named("back").map_or(Expr::bool(false), |back| code.steady(fold::convert(back, Type::BOOL)))
}

/// Whether an element is a little arithmetic, which gives the same number each time.
fn is_repeatable(code: &mut Builder, array: &Array) -> bool {
    let (steps, element) = code.aside(|code| array.at(code, &vec![Expr::long(0); array.rank()]));
    let Value::Number(element) = element else { return false };
    let mut is_repeatable = steps.is_empty();
    visit::exprs(visit::Part::Expr(&element), &mut |part| {
        is_repeatable &= match &part.kind {
            ExprKind::Intrinsic(function, _) => *function == Intrinsic::Abs,
            kind => !matches!(kind, ExprKind::Runtime(..) | ExprKind::Binary(Div | Pow, ..)),
        } && !types::is_complex(part.ty)
    });
    is_repeatable
}

/// Finds an array's extreme, and then its first position. Unlike one loop for both, each of these vectorises, and can be
/// shared out.
fn first_extreme(code: &mut Builder, source: &Source, largest: bool, result: Type) -> Vec<Expr> {
    let (rank, is_masked) = (source.array.rank(), source.mask.is_some());
    let (ty, which) = (source.array.ty, if largest { Intrinsic::Max } else { Intrinsic::Min });
    let is_real = types::is_real(ty);
    let beyond = if is_real { infinity(ty, largest) } else { worst(code, &source.array, largest).number() };
    let extreme = Reduction::new(vec![beyond.clone().into()], move |code, kept, element, _| {
        let element = held(code, element);
        let is_number = if is_real { test(code, Eq, &element, &element) } else { Expr::bool(true) };
        let candidate = fold::select(is_number, element.number(), beyond.clone());
        code.put(kept[0].clone(), fold::apply(which, [number(kept, 0), candidate]).into());
    });
    // More of a narrower integer fit in a vector.
    let (counter, last) =
        if result == Type::INT && rank == 1 { (result, i32::MAX.into()) } else { (Type::LONG, i64::MAX) };
    let (extreme, none) =
        (extreme.run(code, "extreme", source, rank, &[]).remove(0), Expr::int(counter, last));
    let counts: Vec<Expr> =
        source.array.axes[..rank - 1].iter().map(|axis| code.keep("extent", axis.count.clone())).collect();
    let inner = counts.clone();
    // Under a mask, the second variable is for where there are only NaNs.
    let first = Reduction::new(
        vec![none.clone().into(); 1 + usize::from(is_masked)],
        move |code, kept, element, at| {
            let offset = at
                .iter()
                .zip(&inner)
                .rfold(at[rank - 1].clone(), |outer, (at, count)| sum(at, &build::mul(outer, count), 0));
            let offset = fold::convert(offset, counter);
            let candidate =
                Expr::select(test(code, Eq, &element, &extreme), offset.clone(), Expr::int(counter, last));
            for (least, value) in kept.iter().zip([candidate, offset]) {
                code.put(least.clone(), fold::apply(Intrinsic::Min, [least.clone().number(), value]).into());
            }
        },
    );
    let kept = first.run(code, "offset", source, rank, &[]);
    let place = |offset: Expr, otherwise| {
        Expr::select(
            Expr::binary(Eq, offset.clone(), none.clone()),
            otherwise,
            sum(&offset, &Expr::long(1), 0),
        )
    };
    // There are no elements, or only NaNs.
    let otherwise = match is_masked {
        true => place(number(&kept, 1), Expr::long(0)),
        false => fold::apply(Intrinsic::Min, [source.array.size(), Expr::long(1)]),
    };
    let (mut rest, mut positions) = (place(number(&kept, 0), otherwise), Vec::new());
    for count in counts {
        let before = code.keep("offset", build::plus(rest, -1));
        let is_none = Expr::binary(Lt, before.clone(), Expr::long(0));
        let within =
            [fold::apply(Intrinsic::Mod, [before.clone(), count.clone()]), build::div(before, count)];
        let [own, outer] =
            within.map(|part| Expr::select(is_none.clone(), Expr::long(0), build::plus(part, 1)));
        positions.push(own);
        rest = outer;
    }
    positions.push(rest);
    positions
}

/// The one that no number is worse than.
fn infinity(ty: Type, largest: bool) -> Expr {
    fold::real(ty, if largest { f64::NEG_INFINITY } else { f64::INFINITY })
}

fn extreme_position(code: &mut Builder, args: &Operands) -> Array {
    let (source, largest, back) = (Source::of(code, args), args.name == "maxloc", goes_back(code, args));
    let (is_entire, mut operands) =
        (source.array.rank() == 1 || args.named("dim").is_none(), source.mask.iter().chain([&source.array]));
    if back == Expr::bool(false) && is_entire && operands.all(|operand| is_repeatable(code, operand)) {
        let positions = first_extreme(code, &source, largest, args.ty).into_iter();
        let mut positions: Vec<_> =
            positions.map(|position| code.scalar(fold::convert(position, args.ty).into())).collect();
        return if args.named("dim").is_some() {
            positions.remove(0)
        } else {
            code.joined_arrays(args.ty, None, &positions)
        };
    }
    let mut start = no_positions(args, &source);
    start.push(worst(code, &source.array, largest));
    let is_real = types::is_real(source.array.ty);
    let step = move |code: &mut Builder, kept: &[Value], element: Value, at: &[Expr]| {
        let (element, best) = (held(code, element), &kept[at.len()]);
        let [reaches, beats] =
            if largest { [Ge, Gt] } else { [Le, Lt] }.map(|op| test(code, op, &element, best));
        let mut wins = Expr::binary(Or, fold::select(back.clone(), reaches, beats), is_zero(number(kept, 0)));
        if is_real {
            let first_number =
                Expr::binary(And, test(code, Ne, best, best), test(code, Eq, &element, &element));
            wins = Expr::binary(Or, wins, first_number);
        }
        code.when(wins, |code| {
            code.put(best.clone(), element);
            note_positions(code, kept, at);
        });
    };
    Reduction::new(start, step).apply(code, args, &source)
}

fn find(code: &mut Builder, args: &Operands) -> Array {
    let (source, sought, back) = (Source::of(code, args), args.array(code, 1), goes_back(code, args));
    let (is_forward, ty) =
        (back == Expr::bool(false), types::common(source.array.ty, sought.ty).unwrap_or(Type::Char));
    let mut reduction = Reduction::new(no_positions(args, &source), move |code, kept, element, at| {
        let [a, b] = [element, sought.at(code, &[])].map(|value| as_type(value, ty));
        let is_equal =
            if types::is_logical(ty) { fold::not(test(code, Xor, &a, &b)) } else { test(code, Eq, &a, &b) };
        let is_wanted = fold::select(back.clone(), Expr::bool(true), is_zero(number(kept, 0)));
        code.when(Expr::binary(And, is_equal.to(Type::BOOL), is_wanted), |code| {
            note_positions(code, kept, at)
        });
    });
    if is_forward {
        reduction.is_decided = Some(|kept| fold::not(is_zero(number(kept, 0))));
    }
    reduction.apply(code, args, &source)
}
