//! Paragraphs: code that starts and ends with all variables settled.

use super::designators::sections;
use super::scope::{Holding, Scope, Type, Variable};
use crate::generator::tree::{Node, Role};

impl Scope<'_> {
    pub fn paragraphs(&self, count: i64, depth: i64) -> Vec<Node> {
        (0..count).filter_map(|_| self.paragraph(depth)).collect()
    }

    fn paragraph(&self, depth: i64) -> Option<Node> {
        let inside = |scope: &Scope| scope.paragraphs(self.dice.between(1, 2), depth - 1);
        match self.dice.between(0, 99) {
            0..14 if self.calls < 2 => self.call(),
            14..28 if self.calls == 0 => Some(self.idiom()),
            28..35 if self.may_move => Some(self.record_assignment()),
            35..38 if self.may_move => {
                let pointer =
                    self.dice.among(self.variables.iter().filter(|each| each.holding == Holding::Pointer))?;
                self.pointing(pointer).map(Node::line)
            }
            38..42 if depth > 0 && self.loops.is_empty() => {
                let (inner, index) = self.in_loop(2);
                Some(
                    Node::line(format!("do {index} = 1, {}", self.number(2)))
                        .around(inside(&inner), "end do"),
                )
            }
            42..45 if depth > 0 => {
                let test = Node::line(format!("if ({}) then", self.mask(&[]).text));
                Some(test.around(inside(self), "end if").role(Role::Wrapper))
            }
            45..51 if depth > 0 => {
                let (line, variable) = self.association()?;
                // gfortran 12 does not see that the name overlaps its selector.
                let apart = self.keeping(|each| each.storage != variable.storage);
                let inner = Scope { may_move: false, ..apart.with(variable) };
                Some(Node::line(line).around(inside(&inner), "end associate"))
            }
            51..57 if depth > 0 => {
                let (mut body, variable) = self.reallocations()?;
                body.extend(inside(&self.with(variable)));
                Some(Node::line("block").around(body, "end block"))
            }
            _ => {
                let mut written = Vec::new();
                let mut nodes = self.statements(self.dice.between(1, 4), &mut written);
                written.sort_by_key(Variable::whole);
                written.dedup_by_key(|variable| variable.whole());
                nodes.extend(written.iter().map(Variable::settle));
                Some(Node::group(nodes))
            }
        }
    }

    fn association(&self) -> Option<(String, Variable)> {
        let (ty, shape) = self.assignable_shape()?;
        let mut variable =
            Variable { holding: Holding::Associate, ..Variable::new(&self.name("b"), ty, &shape) };
        let selector = match self.part(ty, &sections(&shape), false).filter(|_| self.dice.chance(80)) {
            Some(part) => {
                variable.lower = if part.is_whole() { part.variable.lower } else { variable.lower };
                (variable.storage, variable.is_writable) = (part.variable.storage, part.variable.is_writable);
                part.text
            }
            None => {
                variable.is_writable = false;
                self.value(ty, &shape)
            }
        };
        Some((format!("associate ({} => {selector})", variable.stem), variable))
    }

    /// An expression that is no variable.
    pub fn value(&self, ty: Type, shape: &[i64]) -> String {
        let operand = self.expr(ty, shape, 1).text;
        if ty == Type::Logical { format!(".not. {operand}") } else { format!("1 + {operand}") }
    }

    /// Declares an allocatable, and assigns it values of several shapes, each of which may read the one before.
    fn reallocations(&self) -> Option<(Vec<Node>, Variable)> {
        let (ty, mut shape) = self.assignable_shape()?;
        let name = self.name("t");
        let shaped = |shape: &[i64]| Variable {
            lower: None,
            holding: Holding::Allocatable,
            ..Variable::new(&name, ty, shape)
        };
        let mut variable = shaped(&shape);
        let mut lines =
            vec![format!("{}, allocatable :: {name}{}", ty.spelling(), variable.deferred_shape())];
        let mut scope = self.clone();
        for round in 0..self.dice.between(1, 3) {
            let is_source = round == 0 && self.dice.chance(30);
            scope.may_gather = !is_source;
            let value = scope.expr(ty, &shape, self.dice.between(0, 2)).for_reallocation();
            // gfortran 12 crashes on a source that is a component of each element.
            lines.push(if is_source && !value.starts_with("many") {
                format!("allocate({name}, source={value})")
            } else {
                format!("{name} = {value}")
            });
            variable = shaped(&shape);
            lines.extend(variable.settle().head);
            scope = self.with(variable.clone());
            shape.iter_mut().for_each(|extent| *extent = (*extent + self.dice.between(-2, 1)).max(1));
        }
        Some((vec![Node::lines(lines).needed()], variable))
    }

    /// All records have components of the same shapes.
    fn record_assignment(&self) -> Node {
        let scalar = || self.dice.pick(["one", "other", "many(1)", "many(2)", "many(z+3)"]);
        let [rows, columns] = self.shared.extents;
        let line = match self.dice.between(0, 9) {
            0..=2 => format!("{} = {}", scalar(), scalar()),
            3 | 4 => format!("{} = {} + {}", scalar(), scalar(), scalar()),
            5 => format!(
                "call record_swap({}, many({}))",
                self.dice.pick(["one", "other"]),
                self.dice.between(1, 4)
            ),
            6 => {
                let (key, weight) = (self.value(Type::Integer, &[]), self.value(Type::Real, &[]));
                let (fixed, line) = (self.value(Type::Integer, &[rows]), self.value(Type::Real, &[columns]));
                let grid = self.value(Type::Integer, &[rows, columns]);
                format!("{} = record({key}, {weight}, {fixed}, {line}, {grid})", scalar())
            }
            _ => {
                let pair =
                    || self.dice.pick(["many(1:2)", "many(2:3)", "many(3:4)", "many(4:2:-2)", "many(::2)"]);
                format!("{} = {}", pair(), self.dice.pick([pair(), pair(), "one", "[one, other]"]))
            }
        };
        let settle =
            |name: &str| Node::line(format!("call settle_record({name}); call show('{name}')")).global(name);
        Node::group(vec![Node::line(line), settle("one"), settle("other"), settle("many")])
    }
}
