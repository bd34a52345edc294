//! Array values. Each is a shape and a way to get one element, so a whole expression becomes one nest of loops.

use std::rc::Rc;

use oxyc_ir::BinaryOp::Ne;
use oxyc_ir::*;

use super::code::Builder;
use super::linear::{difference, product, sum};
use super::value::{Value, literal};

/// Emits what an element needs, and gives it. Its positions count from 0, and are `LONG`.
type Element = Rc<dyn Fn(&mut Builder, &[Expr]) -> Value>;

/// A value of any rank, whose scalar parts have been evaluated. With no axes it is a scalar.
#[derive(Clone)]
pub struct Array {
    pub ty: Type,
    /// Of a string, as a `LONG`.
    pub length: Option<Expr>,
    pub axes: Vec<Axis>,
    /// Where it lies, if it is whole elements of a variable at even steps.
    pub section: Option<Section>,
    /// Whether an element costs no more than a read, so that it may be asked for many times.
    pub is_cheap: bool,
    element: Element,
}

#[derive(Clone, PartialEq)]
pub struct Axis {
    /// Where a loop along it starts, so that the loop's variable is the subscript itself.
    pub origin: Expr,
    /// The extent, but it may be negative.
    pub count: Expr,
}

#[derive(Clone)]
pub struct Section {
    pub first: Place,
    /// For each axis, the variable's dimension and the step in it.
    pub steps: Vec<(usize, Expr)>,
}

impl Axis {
    pub fn of(count: Expr) -> Axis {
        Axis { origin: Expr::long(1), count: fold::convert(count, Type::LONG) }
    }

    pub fn extent(&self) -> Expr {
        fold::at_least_zero(self.count.clone())
    }

    pub fn last(&self) -> Expr {
        sum(&self.origin, &self.count, -1)
    }
}

/// A shape, with the counts that are constant only in another that conforms to it.
pub fn with_known_counts(axes: &[Axis], other: &[Axis]) -> Vec<Axis> {
    let known = |(dim, axis): (usize, &Axis)| match other.get(dim) {
        Some(other) if axis.count.as_int().is_none() && other.count.as_int().is_some() => {
            Axis { count: other.count.clone(), ..axis.clone() }
        }
        _ => axis.clone(),
    };
    axes.iter().enumerate().map(known).collect()
}

impl Array {
    pub fn new(
        ty: Type,
        length: Option<Expr>,
        axes: Vec<Axis>,
        element: impl Fn(&mut Builder, &[Expr]) -> Value + 'static,
    ) -> Array {
        Array { ty, length, axes, section: None, is_cheap: false, element: Rc::new(element) }
    }

    /// Elements of its type in another shape. `element` is given this array.
    pub fn rearranged(
        &self,
        axes: Vec<Axis>,
        element: impl Fn(&mut Builder, &Array, &[Expr]) -> Value + 'static,
    ) -> Array {
        let source = self.clone();
        let element = move |code: &mut Builder, at: &[Expr]| element(code, &source, at);
        Array { is_cheap: self.is_cheap, ..Array::new(self.ty, self.length.clone(), axes, element) }
    }

    /// A scalar has the same element everywhere. That of a variable can be assigned to.
    pub fn at(&self, code: &mut Builder, positions: &[Expr]) -> Value {
        (self.element)(code, &positions[..self.rank()])
    }

    /// Of a vector.
    pub fn nth(&self, code: &mut Builder, position: usize) -> Value {
        self.at(code, &[Expr::long(position as i64)])
    }

    /// Of a temporary: all of it.
    pub fn variable(&self) -> Place {
        self.section.as_ref().expect("a temporary is stored").first.clone().with_subscripts(Vec::new())
    }

    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    /// The number of elements, as a `LONG`.
    pub fn size(&self) -> Expr {
        self.axes.iter().fold(Expr::long(1), |size, axis| product(&size, &axis.extent()))
    }

    pub fn element_bytes(&self) -> Expr {
        self.length.clone().unwrap_or(Expr::long(self.ty.bytes() as i64))
    }
}

impl Builder<'_> {
    /// A number in a form that may stand in the loops of an array statement: cheap, and not changed by assigning to an
    /// array. What has that form stays as it is written, so that no statement comes between neighbouring nests.
    pub fn steady(&mut self, value: Expr) -> Expr {
        let mut is_steady = true;
        visit::exprs(visit::Part::Expr(&value), &mut |part| {
            is_steady &= match &part.kind {
                ExprKind::Load(place) => place.is_whole() && !self.shares_storage(place.var),
                ExprKind::Intrinsic(function, _) => matches!(function, Intrinsic::Min | Intrinsic::Max),
                ExprKind::Runtime(..) | ExprKind::Binary(BinaryOp::Pow, ..) => false,
                _ => true,
            }
        });
        if is_steady { self.reusable(value) } else { self.keep("value", value) }
    }

    /// A scalar among arrays. It is evaluated once.
    pub fn scalar(&mut self, mut value: Value) -> Array {
        let mut settle = |part: &mut Expr| *part = self.steady(part.clone());
        match &mut value {
            Value::Number(number) => settle(number),
            Value::Text(Text::Literal(_)) => {}
            Value::Text(Text::Place(place)) => place.indices_mut().for_each(settle),
            Value::Text(Text::Substring(place, first, last)) => {
                place.indices_mut().chain([&mut **first, &mut **last]).for_each(settle)
            }
        }
        let (ty, length) = self.type_and_length(&value);
        Array { is_cheap: true, ..Array::new(ty, length, Vec::new(), move |_, _| value.clone()) }
    }

    /// A scalar whose code is run here, and not for each use.
    pub fn evaluated(&mut self, scalar: &Array) -> Array {
        let value = match scalar.at(self, &[]) {
            Value::Number(number) => self.keep("value", number).into(),
            text => text,
        };
        self.scalar(value)
    }

    pub fn type_and_length(&self, value: &Value) -> (Type, Option<Expr>) {
        match value {
            Value::Number(number) => (number.ty, None),
            Value::Text(text) => (Type::Char, Some(self.text_length(text))),
        }
    }

    /// Applies a function of scalars to each element of operands that conform.
    pub fn elemental(
        &mut self,
        ty: Type,
        length: Option<Expr>,
        operands: Vec<Array>,
        function: impl Fn(&mut Builder, Vec<Value>) -> Value + 'static,
    ) -> Array {
        let axes = self.common_axes(&operands.iter().collect::<Vec<_>>());
        Array::new(ty, length, axes, move |code, at| {
            let values = operands.iter().map(|operand| operand.at(code, at)).collect();
            function(code, values)
        })
    }

    /// The shape of the first that is no scalar. Under `--check`, the others must have it too.
    pub fn common_axes(&mut self, operands: &[&Array]) -> Vec<Axis> {
        let mut shapes = operands.iter().map(|operand| &operand.axes).filter(|axes| !axes.is_empty());
        let mut first = shapes.next().cloned().unwrap_or_default();
        for other in shapes {
            first.iter().zip(other).for_each(|(a, b)| self.check_extents(a, b));
            first = with_known_counts(&first, other);
        }
        first
    }

    /// The same axis from 1, if its origin is read from a dope. Neighbouring loops then start alike.
    pub fn for_counting(&self, axis: &Axis) -> Axis {
        let is_read =
            matches!(axis.origin.kind, ExprKind::Field(var, _) if self.unit.vars[var].is_indirect());
        if is_read { Axis::of(axis.count.clone()) } else { axis.clone() }
    }

    pub fn check_extents(&mut self, a: &Axis, b: &Axis) {
        let differ = fold::binary(Ne, a.extent(), b.extent());
        if self.options.flags.check && a.count != b.count && differ != Expr::bool(false) {
            self.when(differ, |code| code.fail(literal("the shapes of the arrays do not conform")));
        }
    }

    /// Emits loops in storage order, around what `body` emits for the positions of one element.
    pub fn for_each(&mut self, axes: &[Axis], body: impl FnOnce(&mut Self, &[Expr])) {
        let axes: &[Axis] = &axes.iter().map(|axis| self.for_counting(axis)).collect::<Vec<_>>();
        let counters: Vec<_> = axes.iter().map(|_| self.unit.new_temporary("index", Type::LONG)).collect();
        let position = |(&counter, axis): (_, &Axis)| difference(&self.unit.load(counter), &axis.origin, 0);
        let positions: Vec<_> = counters.iter().zip(axes).map(position).collect();
        let mut nest = self.capture(|code| body(code, &positions));
        for (counter, axis) in counters.into_iter().zip(axes) {
            let range = [axis.origin.clone(), axis.last(), Expr::long(1)];
            nest = vec![build::counted(self.span, counter, range, nest)];
        }
        self.block.append(&mut nest);
    }

    /// The same, for the elements themselves.
    pub fn for_elements(&mut self, array: &Array, body: impl FnOnce(&mut Self, Value)) {
        self.for_each(&array.axes, |code, at| {
            let element = array.at(code, at);
            body(code, element)
        });
    }

    /// Emits `body`, to be run where there is no mask or it is true.
    pub fn masked(&mut self, mask: Option<&Array>, at: &[Expr], body: impl FnOnce(&mut Self)) {
        let holds = mask.map_or(Expr::bool(true), |mask| mask.at(self, at).number());
        self.when(holds, body);
    }
}
