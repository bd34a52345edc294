//! Assignments, and the constructs that hold only assignments.

use super::designators::{Axis, Part, sections};
use super::expressions::Expr;
use super::scope::{Scope, Type, Variable};
use crate::generator::tree::{Node, Role};

fn assign(front: &str, target: &Part, value: Expr, written: &mut Vec<Variable>) -> Node {
    written.push(target.variable.clone());
    let line = |value: &String| format!("{front}{} = {value}", target.text);
    Node { simpler: value.simpler.iter().map(line).collect(), ..Node::line(line(&value.text)) }
}

impl Scope<'_> {
    /// Neighbours, which mostly have one shape. Adds what they assign to `written`.
    pub fn statements(&self, count: i64, written: &mut Vec<Variable>) -> Vec<Node> {
        let (mut scope, mut form) = (self.clone(), self.assignable_shape());
        let mut next = |_| {
            if self.dice.chance(20) {
                form = self.assignable_shape();
            }
            let (ty, shape) = form.as_ref()?;
            let node = scope.statement(*ty, shape, written);
            scope.is_settled = false;
            node
        };
        (0..count).filter_map(&mut next).collect()
    }

    fn statement(&self, ty: Type, shape: &[i64], written: &mut Vec<Variable>) -> Option<Node> {
        let unsettled = Scope { is_settled: false, ..self.clone() };
        let masked = Scope { may_gather: false, is_masked: true, ..unsettled.clone() };
        match self.dice.between(0, 99) {
            _ if shape.is_empty() => self.assignment("", ty, &[], written),
            0..3 => self.assignment("", ty, &sections(&[&shape[1..], &[0]].concat()), written),
            3..12 => self.assignment("", self.some_type(), &[], written),
            12..62 => self.assignment("", ty, &sections(shape), written),
            62..68 => masked.without_elements(shape).where_statement(ty, shape, written),
            68..75 => Some(masked.without_elements(shape).where_construct(ty, shape, 1, written)),
            75..85 => masked.forall(ty, shape, written),
            _ => unsettled.nest(ty, shape, written),
        }
    }

    fn target(&self, ty: Type, axes: &[Axis]) -> Option<(Part, Vec<i64>)> {
        let other = self.writable_part(self.some_type(), axes, true).filter(|_| self.dice.chance(25));
        let extent = |axis: &Axis| if let Axis::Section(extent) = axis { Some(*extent) } else { None };
        Some((
            other.or_else(|| self.writable_part(ty, axes, true))?,
            axes.iter().filter_map(extent).collect(),
        ))
    }

    fn assignment(&self, front: &str, ty: Type, axes: &[Axis], written: &mut Vec<Variable>) -> Option<Node> {
        let (target, shape) = self.target(ty, axes)?;
        // Overlap is likeliest where there is little else to read.
        let near =
            self.keeping(|each| each.storage == target.variable.storage || each.ty != target.variable.ty);
        let source = if self.dice.chance(35) { &near } else { self };
        let value = source.conforming(target.variable.ty, &shape, self.dice.pick([0, 1, 1, 2, 2, 3]));
        Some(assign(front, &target, value, written))
    }

    /// gfortran 12 misses that a `WHERE` reads a single element of its target, or a row of it under `SPREAD`.
    fn without_elements(&self, shape: &[i64]) -> Self {
        Scope { least_rank: shape.len(), ..self.clone() }
    }

    fn where_statement(&self, ty: Type, shape: &[i64], written: &mut Vec<Variable>) -> Option<Node> {
        let axes = sections(shape);
        if self.dice.chance(30)
            && let Some(divisor) = self.part(Type::Integer, &axes, true)
            && let Some(target) = self.writable_part(Type::Integer, &axes, true)
        {
            let dividend = self.conforming(Type::Integer, shape, 1).text;
            let quotient = Expr::leaf(format!("{dividend}/{}", divisor.text), Type::Integer, shape);
            return Some(assign(&format!("where ({} > 0) ", divisor.text), &target, quotient, written));
        }
        self.assignment(&format!("where ({}) ", self.mask(shape).text), ty, &axes, written)
    }

    fn where_construct(&self, ty: Type, shape: &[i64], depth: i64, written: &mut Vec<Variable>) -> Node {
        let mut body = Vec::new();
        for branch in 0..self.dice.between(1, 3) {
            match branch {
                0 => {}
                1 if self.dice.chance(50) => {
                    body.push(Node::line(format!("elsewhere ({})", self.mask(shape).text)))
                }
                _ if body.iter().any(|node: &Node| node.head[0] == "elsewhere") => break,
                _ => body.push(Node::line("elsewhere")),
            }
            body.extend(self.assignment("", ty, &sections(shape), written));
            if depth > 0 && self.dice.chance(15) {
                body.push(self.where_construct(ty, shape, depth - 1, written));
            }
        }
        Node::line(format!("where ({})", self.mask(shape).text)).around(body, "end where").role(Role::Wrapper)
    }

    /// Makes loops of some dimensions. Gives the scope inside, each loop's index and trips, and the axes to assign.
    fn looping(&self, shape: &[i64]) -> (Self, Vec<(String, i64)>, Vec<Axis>) {
        let (mut inner, mut headers, mut axes) = (self.clone(), Vec::new(), sections(shape));
        for dim in self.dice.shuffled(0..shape.len()) {
            if headers.is_empty() || self.dice.chance(70) {
                axes[dim] = Axis::Loop(inner.loops.len());
                let (deeper, index) = inner.in_loop(shape[dim]);
                inner = deeper;
                headers.push((index, shape[dim]));
            }
        }
        (inner, headers, axes)
    }

    fn concurrent_header(&self, headers: &[(String, i64)]) -> String {
        let range = |(index, trips): &(String, i64)| match self.dice.between(0, 9) {
            0 => format!("{index} = {}:1:-1", self.number(*trips)),
            1 => format!("{index} = 1:{}:2", self.number(*trips)),
            _ => format!("{index} = 1:{}", self.number(*trips)),
        };
        let mask = self.dice.chance(30).then(|| self.mask(&[]).text);
        headers.iter().map(range).chain(mask).collect::<Vec<_>>().join(", ")
    }

    fn forall(&self, ty: Type, shape: &[i64], written: &mut Vec<Variable>) -> Option<Node> {
        let (mut inner, headers, axes) = self.looping(shape);
        // gfortran 12 crashes on an inquiry about the target among its subscripts.
        inner.inquiries = 0;
        inner.variables.iter_mut().for_each(|each| each.is_writable &= each.lower.is_some());
        let header = format!("forall ({})", inner.concurrent_header(&headers));
        if self.dice.chance(60) {
            return inner.assignment(&format!("{header} "), ty, &axes, written);
        }
        let body = (0..2).filter_map(|_| inner.assignment("", ty, &axes, written)).collect();
        Some(Node::line(header).around(body, "end forall"))
    }

    fn nest(&self, ty: Type, shape: &[i64], written: &mut Vec<Variable>) -> Option<Node> {
        let (inner, headers, axes) = self.looping(shape);
        let mut body = Vec::new();
        if self.dice.chance(50) {
            // No iteration reads what another writes.
            let (target, shape) = inner.target(ty, &axes)?;
            let apart = inner.keeping(|each| each.storage != target.variable.storage);
            // A subscript that reads the same storage would change on the way.
            if target.text.contains("modulo") {
                return None;
            }
            let ty = target.variable.ty;
            let mut value = apart.conforming(ty, &shape, 2);
            if ty != Type::Logical && self.dice.chance(50) {
                value = Expr::of("@ + @", &[Expr::leaf(target.text.clone(), ty, &shape), value], ty, &shape);
            }
            body.push(assign("", &target, value, written));
            if self.dice.chance(50) {
                return Some(
                    Node::line(format!("do concurrent ({})", apart.concurrent_header(&headers)))
                        .around(body, "end do"),
                );
            }
        } else {
            for _ in 0..self.dice.between(1, 3) {
                let (target, shape) = inner.target(ty, if self.dice.chance(20) { &[] } else { &axes })?;
                let ty = target.variable.ty;
                let mut value = inner.conforming(ty, &shape, 2);
                if ty == Type::Real {
                    for text in value.simpler.iter_mut().chain([&mut value.text]) {
                        *text = format!("max(-99d0, min(99d0, {text}))");
                    }
                }
                let test = if self.dice.chance(20) {
                    format!("if ({}) ", inner.mask(&[]).text)
                } else {
                    String::new()
                };
                body.push(assign(&test, &target, value, written));
            }
        }
        for (index, trips) in headers.iter().rev() {
            let trips = self.number(*trips);
            let range = if self.dice.chance(15) { format!("{trips}, 1, -1") } else { format!("1, {trips}") };
            body = vec![Node::line(format!("do {index} = {range}")).around(body, "end do")];
        }
        body.pop()
    }
}
