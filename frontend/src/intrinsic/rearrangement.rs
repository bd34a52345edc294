//! The intrinsics that put an array's elements in other places.

use oxyc_ir::BinaryOp::{And, Eq, Ge, Lt};
use oxyc_ir::{Expr, Intrinsic, StmtKind, Text, Type, build, fold, visit};

use super::operands::Operands;
use super::signature::ArrayEntry;
use super::signature::Gives::First;
use super::signature::Takes::{self, Alike, Number, Ranked};
use crate::builder::{Array, Axis, Builder, difference, literal, product, sum};
use crate::types::{ANY, INTEGER, LOGICAL};

const ARRAY: Takes = Ranked(ANY);
const INT: Takes = Number(INTEGER);
const INTS: Takes = Ranked(INTEGER);

pub const TABLE: &[ArrayEntry] = &[
    ("transpose", "matrix", &[ARRAY], First, |code, args| {
        let matrix = args.array(code, 0);
        let axes = matrix.axes.iter().rev().cloned().collect();
        matrix.rearranged(axes, |code, matrix, at| matrix.at(code, &[at[1].clone(), at[0].clone()]))
    }),
    ("spread", "source dim ncopies", &[ARRAY, INT], First, spread),
    ("reshape", "source shape pad? order?", &[ARRAY, INTS, Alike, INTS], First, reshape),
    ("cshift", "array shift dim?", &[ARRAY, INTS, INT], First, circular_shift),
    ("eoshift", "array shift boundary? dim?", &[ARRAY, INTS, Alike, INT], First, end_off_shift),
    ("pack", "array mask vector?", &[ARRAY, Ranked(LOGICAL), Alike], First, pack),
    ("unpack", "vector mask field", &[ARRAY, Ranked(LOGICAL), Alike], First, unpack),
];

/// What `make` gives for the dimension, from 0, that `DIM=` names. If that is not constant, there is code for each.
pub fn along(
    code: &mut Builder,
    dim: Option<Expr>,
    rank: usize,
    make: impl Fn(&mut Builder, usize) -> Array,
) -> Array {
    let dim = dim.filter(|_| rank > 1).unwrap_or(Expr::long(1));
    if let Some(known) = dim.as_int().filter(|known| (1..=rank as i64).contains(known)) {
        return make(code, known as usize - 1);
    }
    let dim = code.keep("dim", fold::convert(dim, Type::LONG));
    let cases: Vec<_> = (0..rank).map(|each| code.aside(|code| make(code, each))).collect();
    let counts: Vec<_> =
        cases[0].1.axes.iter().map(|_| code.unit.new_temporary("extent", Type::LONG)).collect();
    let axes: Vec<_> = counts.iter().map(|&count| Axis::of(code.unit.load(count))).collect();
    let (allocation, result) = code.aside(|code| code.temporary_like("result", &cases[0].1, &axes));
    let mut chain = code.capture(|code| code.fail(literal("`DIM=` names no dimension of the array")));
    for (each, (mut block, array)) in cases.into_iter().enumerate().rev() {
        block.extend(code.capture(|code| {
            counts.iter().zip(&array.axes).for_each(|(&count, axis)| code.set(count, axis.count.clone()));
            code.block.extend(allocation.clone());
            code.fill(&result, &array, None);
        }));
        let is_meant = Expr::binary(Eq, dim.clone(), Expr::long(each as i64 + 1));
        chain = code.capture(|code| code.emit(StmtKind::If(is_meant, block, chain)));
    }
    code.block.extend(chain);
    result
}

fn without(at: &[Expr], dim: usize) -> Vec<Expr> {
    [&at[..dim], &at[dim + 1..]].concat()
}

fn spread(code: &mut Builder, args: &Operands) -> Array {
    let (source, copies) = (args.array(code, 0), code.steady(args.number(2)));
    let source = code.cheap(source);
    along(code, args.named("dim"), source.rank() + 1, |_, dim| {
        let mut axes = source.axes.clone();
        axes.insert(dim, Axis::of(copies.clone()));
        source.rearranged(axes, move |code, source, at| source.at(code, &without(at, dim)))
    })
}

/// The elements of a vector whose size is constant.
fn integers(code: &mut Builder, vector: &Array, count: usize) -> Vec<Expr> {
    let element = |position| {
        let value = vector.nth(code, position).number();
        code.steady(fold::convert(value, Type::LONG))
    };
    (0..count).map(element).collect()
}

fn reshape(code: &mut Builder, args: &Operands) -> Array {
    let mut flat = |position| {
        let array = args.array(code, position);
        code.flattened(array)
    };
    let (source, shape, pad, order) =
        (flat(0), flat(1), args.has(2).then(|| flat(2)), args.has(3).then(|| flat(3)));
    let extents = integers(code, &shape, args.rank);
    let usual = || (1..=args.rank as i64).map(Expr::long).collect();
    let order = order.map_or_else(usual, |order| integers(code, &order, args.rank));
    // A dimension's stride is the product of the extents that come before it in the order.
    let (mut strides, mut size) = (vec![Expr::long(0); args.rank], Expr::long(1));
    for next in order {
        let mut extent = Expr::long(0);
        for ((dim, stride), own) in (1..).zip(&mut strides).zip(&extents) {
            let is_next = fold::binary(Eq, next.clone(), Expr::long(dim));
            *stride = code.reusable(fold::select(is_next.clone(), size.clone(), stride.clone()));
            extent = fold::select(is_next, own.clone(), extent);
        }
        size = code.reusable(product(&size, &extent));
    }
    let is_short = fold::binary(Lt, source.size(), size);
    if pad.is_none() && (code.options.flags.check || is_short.as_const().is_some()) {
        code.when(is_short, |code| code.fail(literal("the source of `RESHAPE` has too few elements")));
    }
    source.rearranged(extents.into_iter().map(Axis::of).collect(), move |code, source, at| {
        let place =
            at.iter().zip(&strides).fold(Expr::long(0), |place, (at, by)| sum(&place, &product(at, by), 0));
        let Some(pad) = &pad else { return source.at(code, &[place]) };
        let further = fold::apply(Intrinsic::Mod, [difference(&place, &source.size(), 0), pad.size()]);
        let is_own = fold::binary(Lt, place.clone(), source.size());
        code.choose(is_own, |code| source.at(code, &[place]), |code| pad.at(code, &[further]))
    })
}

fn with_position(at: &[Expr], dim: usize, position: Expr) -> Vec<Expr> {
    [&at[..dim], &[position], &at[dim + 1..]].concat()
}

/// In the form that the loop passes split a loop by.
fn is_within(position: &Expr, count: &Expr) -> Expr {
    let compare = |op, limit| fold::binary(op, position.clone(), limit);
    fold::binary(And, compare(Ge, Expr::long(0)), compare(Lt, count.clone()))
}

fn circular_shift(code: &mut Builder, args: &Operands) -> Array {
    let (array, shift) = (args.array(code, 0), args.array(code, 1));
    along(code, args.named("dim"), array.rank(), |code, dim| {
        let count = code.keep("extent", array.axes[dim].count.clone());
        let period = build::max(count.clone(), Expr::long(1));
        // Less than the extent, either way.
        let forward = code.elemental(Type::LONG, None, vec![shift.clone()], move |_, shift| {
            fold::apply(
                Intrinsic::Mod,
                [fold::convert(shift[0].clone().number(), Type::LONG), period.clone()],
            )
            .into()
        });
        let forward = if forward.rank() == 0 { code.evaluated(&forward) } else { code.copy_of(&forward) };
        array.rearranged(array.axes.clone(), move |code, array, at| {
            let position = sum(&at[dim], &forward.at(code, &without(at, dim)).number(), 0);
            let is_before = fold::binary(Lt, position.clone(), Expr::long(0));
            let wrapped =
                fold::select(is_before, sum(&position, &count, 0), difference(&position, &count, 0));
            let position = fold::select(is_within(&position, &count), position, wrapped);
            // Shifts of shifts would multiply in size.
            let mut size = 0;
            visit::exprs(visit::Part::Expr(&position), &mut |_| size += 1);
            let position = if size > 200 { code.keep("position", position) } else { position };
            array.at(code, &with_position(at, dim, position))
        })
    })
}

fn end_off_shift(code: &mut Builder, args: &Operands) -> Array {
    let (array, shift) = (args.array(code, 0), args.array(code, 1));
    let boundary = match &array.length {
        _ if args.has(2) => args.array(code, 2),
        Some(length) => {
            let blanks = code.resized(Text::Literal(Vec::new()), length.clone());
            code.scalar(blanks.into())
        }
        None => code.scalar(fold::zero(array.ty).into()),
    };
    let (shift, boundary) = (code.cheap(shift), code.cheap(boundary));
    along(code, args.named("dim"), array.rank(), |_, dim| {
        let (shift, boundary) = (shift.clone(), boundary.clone());
        array.rearranged(array.axes.clone(), move |code, array, at| {
            let line = without(at, dim);
            let position = sum(&at[dim], &shift.at(code, &line).number(), 0);
            let is_inside = is_within(&position, &array.axes[dim].count);
            let moved = with_position(at, dim, position);
            code.choose(is_inside, |code| array.at(code, &moved), |code| boundary.at(code, &line))
        })
    })
}

fn pack(code: &mut Builder, args: &Operands) -> Array {
    let (array, mask) = (args.array(code, 0), args.array(code, 1));
    // As in gfortran, a mask that is too long does no harm.
    code.common_axes(&[&array, &mask]);
    let axes = array.axes.clone();
    let list = code.list(array.ty, array.length.clone(), Some(array.size()));
    code.for_each(&axes, |code, at| {
        code.masked(Some(&mask), at, |code| {
            let element = array.at(code, at);
            code.push(&list, element);
        })
    });
    let packed = code.listed(&list);
    if !args.has(2) {
        return packed;
    }
    let vector = args.array(code, 2);
    vector.rearranged(vector.axes.clone(), move |code, vector, at| {
        let is_packed = fold::binary(Lt, at[0].clone(), packed.size());
        code.choose(is_packed, |code| packed.at(code, at), |code| vector.at(code, at))
    })
}

fn unpack(code: &mut Builder, args: &Operands) -> Array {
    let [vector, mask, field] = [0, 1, 2].map(|position| args.array(code, position));
    let axes = code.common_axes(&[&mask, &field]);
    let (result, taken) =
        (code.temporary_like("unpack", &vector, &axes), code.unit.new_temporary("taken", Type::LONG));
    code.set(taken, Expr::long(0));
    code.fill(&result, &field, None);
    code.for_each(&axes, |code, at| {
        code.masked(Some(&mask), at, |code| {
            let element = vector.at(code, &[code.unit.load(taken)]);
            code.put_at(&result, at, element);
            code.set(taken, build::plus(code.unit.load(taken), 1));
        })
    });
    result
}
