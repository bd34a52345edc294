//! Module procedures, each made to suit the arguments of its calls.

use super::designators::{Part, sections};
use super::expressions::Expr;
use super::scope::{Holding, INDICES, Scope, Type, Variable, listed};
use crate::generator::tree::Node;

struct Dummy {
    variable: Variable,
    declaration: String,
    /// What each call passes.
    actuals: [String; 2],
    is_optional: bool,
}

impl Scope<'_> {
    /// One or two calls of a new subroutine. What it may write, it reaches by one name only, unless all names are pointers.
    pub fn call(&self) -> Option<Node> {
        let mut dummies: Vec<Dummy> = Vec::new();
        for _ in 0..self.dice.between(1, 4) {
            let Some(dummy) = self.dummy() else { continue };
            let own = &dummy.variable;
            let may_share = |other: &Variable| {
                (own.holding, other.holding) == (Holding::Pointer, Holding::Pointer)
                    || !own.is_writable && !other.is_writable
            };
            if dummies.iter().all(|other| other.variable.storage != own.storage || may_share(&other.variable))
            {
                dummies.push(dummy);
            }
        }
        let mut inner =
            self.callee().keeping(|each| dummies.iter().all(|dummy| dummy.variable.storage != each.storage));
        let locals = inner.declare_some(self.dice.between(0, 2), false);
        for dummy in dummies.iter().filter(|dummy| !dummy.is_optional) {
            inner = inner.with(dummy.variable.clone());
        }
        let mut body =
            [locals.declarations, locals.setup, inner.paragraphs(self.dice.between(1, 3), 1)].concat();
        for Dummy { variable, .. } in dummies.iter().filter(|dummy| dummy.is_optional) {
            let test = Node::line(format!("if (present({})) then", variable.stem));
            body.push(test.around(inner.with(variable.clone()).paragraphs(1, 0), "end if"));
        }
        let name = self.name("s");
        let names = listed(dummies.iter().map(|dummy| dummy.variable.stem.clone()));
        let declarations = dummies.iter().map(|dummy| dummy.declaration.clone());
        let head = [format!("subroutine {name}{names}"), INDICES.to_owned()].into_iter().chain(declarations);
        self.shared
            .procedures
            .borrow_mut()
            .push(Node::lines(head).around(body, "end subroutine").global(&name));

        let call = |round: usize| {
            let given = dummies.iter().filter(|dummy| !dummy.is_optional || self.dice.chance(65));
            let mut given: Vec<_> = given.collect();
            let by_keyword = given.len() < dummies.len() || self.dice.chance(20);
            given = if by_keyword { self.dice.shuffled(given) } else { given };
            let keyword =
                |dummy: &Dummy| if by_keyword { format!("{}=", dummy.variable.stem) } else { String::new() };
            Node::line(format!(
                "call {name}{}",
                listed(given.iter().map(|dummy| keyword(dummy) + &dummy.actuals[round]))
            ))
        };
        let is_passed = |each: &Variable| dummies.iter().any(|dummy| dummy.variable.storage == each.storage);
        let calls = (0..self.dice.pick([1, 2])).map(call).collect();
        Some(Node::group([calls, self.keeping(is_passed).settle_all()].concat()))
    }

    fn dummy(&self) -> Option<Dummy> {
        let (ty, shape) = self.assignable_shape()?;
        let mut variable = Variable::new(&self.name("d"), ty, &shape);
        let first = self.part(ty, &sections(&shape), false)?;
        let Part { variable: actual, text } = first.clone();
        let second = self.keeping(|each| each.stem == actual.stem && each.suffix == actual.suffix);
        let mut actuals = [text.clone(), second.part(ty, &sections(&shape), false)?.text];
        variable.is_writable = actual.is_writable && self.dice.chance(70);
        variable.storage = actual.storage.clone();
        let mut attributes = format!("intent({})", if variable.is_writable { "inout" } else { "in" });
        let mut dims = variable.deferred_shape();
        let lower: Vec<_> = shape.iter().map(|_| self.dice.pick([1, 1, 0, -1])).collect();
        if first.is_whole() && actual.holding == Holding::Allocatable && self.dice.chance(50) {
            (variable.holding, variable.lower, actuals[1]) = (Holding::Allocatable, actual.lower, text);
            attributes += ", allocatable";
        } else if actual.may_be_pointed_to() && variable.is_writable && self.dice.chance(50) {
            (variable.holding, variable.lower) = (Holding::Pointer, None);
            attributes = "intent(in), pointer".to_owned();
        } else {
            let is_explicit = self.dice.chance(25);
            let upper = |last| if is_explicit { self.number(last) } else { String::new() };
            dims = listed(
                lower
                    .iter()
                    .zip(&shape)
                    .map(|(lower, extent)| format!("{lower}:{}", upper(lower + extent - 1))),
            );
            variable.lower = Some(lower);
            if !is_explicit
                && !shape.is_empty()
                && self.dice.chance(20)
                && actual.holding != Holding::Associate
            {
                attributes += ", contiguous";
            }
            if !variable.is_writable && self.dice.chance(40) {
                (actuals, variable.storage) = ([0, 1].map(|_| self.value(ty, &shape)), variable.stem.clone());
            }
        }
        let is_optional = self.dice.chance(20);
        attributes += if is_optional { ", optional" } else { "" };
        let declaration = format!("{}, {attributes} :: {}{dims}", ty.spelling(), variable.stem);
        Some(Dummy { variable, declaration, actuals, is_optional })
    }

    /// A reference to a new pure function, as a pattern and its operands.
    pub fn function_reference(&self, ty: Type, shape: &[i64], depth: i64) -> Option<(String, Vec<Expr>)> {
        if self.calls > 1 || shape.contains(&0) {
            return None;
        }
        let (name, is_elemental) = (self.name("f"), self.dice.chance(40));
        let mut inner = Scope { is_settled: false, ..self.callee() };
        inner.variables.iter_mut().for_each(|each| each.is_writable = false);
        let (mut names, mut declarations, mut operands) = (Vec::new(), Vec::new(), Vec::new());
        let own: &[i64] = if is_elemental { &[] } else { shape };
        if is_elemental {
            // It would read elements that the statement has already assigned.
            inner.variables.clear();
            inner.repeats *= shape.iter().product::<i64>();
        }
        for position in 0..self.dice.between(1, 2) {
            let passed = if is_elemental || position == 0 && !shape.is_empty() {
                shape.to_vec()
            } else {
                self.some_shape(self.dice.pick(0..3))
            };
            let dummy = Variable::new(
                &self.name("d"),
                if position == 0 { ty } else { self.some_type() },
                if is_elemental { &[] } else { &passed },
            );
            declarations.push(format!(
                "{}, intent(in) :: {}{}",
                dummy.ty.spelling(),
                dummy.stem,
                dummy.deferred_shape()
            ));
            operands.push(self.expr(dummy.ty, &passed, depth));
            names.push(dummy.stem.clone());
            inner = inner.with(Variable { is_writable: false, ..dummy });
        }
        let result = Variable::new("res", ty, own);
        declarations.push(match !is_elemental && self.dice.chance(40) {
            true => format!("{}, allocatable :: res{}", ty.spelling(), result.deferred_shape()),
            false => format!(
                "{} :: res{}",
                ty.spelling(),
                listed((1..=own.len()).map(|dim| format!("size({}, {dim})", names[0])))
            ),
        });
        let first = Node::line(format!("res = {}", inner.value(ty, own))).needed();
        let more = inner.with(result).statements(self.dice.between(0, 1), &mut Vec::new());
        let prefix = if is_elemental { "elemental" } else { "pure" };
        let header = format!("{prefix} function {name}{} result(res)", listed(names));
        let head = [header, INDICES.to_owned()].into_iter().chain(declarations);
        let function = Node::lines(head).around([vec![first], more].concat(), "end function");
        self.shared.procedures.borrow_mut().push(function.global(&name));
        Some((format!("{name}{}", listed(operands.iter().map(|_| "@".to_owned()))), operands))
    }
}
