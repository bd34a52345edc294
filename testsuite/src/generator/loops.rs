//! Loops and their directives.

use super::data::{Array, Cut, Span, plus, random_cut};
use super::scope::{Scope, Unit};
use super::tree::Node;

/// The control of a loop, and the range of its variable.
pub type Range = (String, Span);

impl<'a> Scope<'a> {
    pub fn range(&self) -> Range {
        let (dice, n) = (self.dice, self.n);
        let outer =
            dice.among(self.loops.iter().chain(&self.indices).filter(|(_, span)| 1 <= span.0 && span.1 <= n));
        let pointers = self.index_element(1).zip(self.index_element(1)).filter(|_| !self.regular);
        let (first, last, span) = match (dice.between(0, 19), outer, pointers) {
            (0..4, ..) => ("2".to_owned(), "n-1".to_owned(), (2.min(n), (n - 1).max(2.min(n)))),
            (4..6, ..) => ("1".to_owned(), "nn".to_owned(), (1, n)),
            (6..9, Some((name, _)), _) => (plus(name, dice.between(0, 1)), "n".to_owned(), (1, n)),
            (9, Some((name, _)), _) => ("1".to_owned(), plus(name, dice.between(-1, 0)), (1, n)),
            (10..12, _, Some((first, last))) => (first, last, (1, n)),
            (12, ..) => ("1".to_owned(), (n / 2).to_string(), (1, (n / 2).max(1))),
            _ => ("1".to_owned(), "n".to_owned(), (1, n)),
        };
        (self.stepped(&first, &last), span)
    }

    fn stepped(&self, first: &str, last: &str) -> String {
        match self.dice.between(0, 24) {
            0..2 => format!("{last}, {first}, -1"),
            2 => format!("{last}, {first}, -{}", self.dice.pick(["2", "3", "5", "kstep"])),
            3..5 => format!("{first}, {last}, {}", self.dice.pick(["2", "2", "3", "4", "kstep"])),
            _ => format!("{first}, {last}"),
        }
    }

    /// The scope of a loop's body, and the loop's first statement.
    pub fn enter(&self, (control, span): Range) -> Option<(Scope<'a>, String)> {
        let name =
            ["i", "j", "l", "m"].into_iter().find(|name| self.loops.iter().all(|(used, _)| used != name))?;
        let mut inner = Scope { runs: self.afford(span.1 - span.0 + 1)?, nested: true, ..self.clone() };
        inner.loops.push((name.to_owned(), span));
        Some((inner, format!("do {name} = {control}")))
    }

    /// A `LOOP` directive on axes that are free, which it then takes. It most often has the cut that `suits`.
    pub fn loop_directive(&mut self, suits: Option<&Cut>) -> Option<String> {
        let dice = self.dice;
        let free = |axes: u8| axes & self.axes == 0;
        let (words, axes) = match (dice.between(0, 9), suits.filter(|cut| cut.1 != 0 && free(cut.1))) {
            (0..8, Some(cut)) => cut.clone(),
            (8, _) => {
                let array = dice.among(self.readable.iter().chain(&self.writable))?;
                let (section, axes) = Scope { regular: true, ..self.clone() }.section(array, false);
                free(axes).then(|| (format!("ON {section}"), axes))?
            }
            _ => random_cut(dice, self.axes)?,
        };
        self.axes |= axes;
        Some(format!("$LOOP {words}"))
    }

    pub fn some_writable(&self) -> Vec<Array> {
        (0..2).filter_map(|_| self.dice.among(&self.writable).cloned()).collect()
    }

    /// A loop of any shape.
    pub fn nest(&self) -> Option<Node> {
        let dice = self.dice;
        let (mut inner, first) = self.enter(self.range())?;
        if !self.nested && dice.chance(88) {
            inner.calm_down(self.some_writable());
            inner.regular = dice.chance(25);
        }
        let suits = dice.among(inner.writable.iter().flat_map(|array| &array.cuts)).cloned();
        let wanted = dice.chance(if self.nested { 40 } else { 85 });
        let directive = wanted.then(|| inner.loop_directive(suits.as_ref())).flatten();
        let perfect = (!self.nested && dice.chance(25)).then(|| inner.nest()).flatten();
        let body = perfect.map_or_else(|| inner.block(3), |nest| vec![nest]);
        Some(inner.close(directive, first, body))
    }

    /// A clause that nothing makes true. `INDEPENDENT` would vouch for foreign routines, so it keeps clear of calls.
    fn rash_clause(&self, body: &[Node]) -> Option<String> {
        let dice = Some(self.dice).filter(|dice| self.world.kinds.has("clause") && dice.chance(12))?;
        let body = Node::group(body.to_vec());
        let may_call = ["call", "sub", "itick", "iproc"].iter().any(|word| body.source("").contains(word));
        if !may_call && dice.chance(55) {
            return Some(" INDEPENDENT".to_owned());
        }
        let names = self.writable.iter().map(|array| &*array.name).chain(["t1", "t2", "k1", "g1"]);
        dice.among(names.filter(|name| body.uses(name))).map(|name| format!(" PRIVATE({name})"))
    }

    /// Ends the innermost loop in the old way or the new, and sometimes has its body jump.
    fn close(&self, directive: Option<String>, mut first: String, mut body: Vec<Node>) -> Node {
        let dice = self.dice;
        let directive = directive.map(|line| line + &self.rash_clause(&body).unwrap_or_default());
        let (next, out) = (self.world.fresh_number(), self.world.fresh_number());
        let (mut jumps, mut tail) = (["cycle".to_owned(), "exit".to_owned()], vec!["end do".to_owned()]);
        if dice.chance(30) {
            first = first.replacen("do", &format!("do {next}"), 1);
            jumps = [next, out].map(|label| format!("go to {label}"));
            tail = vec![format!("{next} continue")];
        }
        if dice.chance(if self.tame { 6 } else { 25 }) {
            let jump = match dice.between(0, if self.tame { 0 } else { 2 }) {
                0 => &jumps[0],
                1 if self.unit == Unit::Subroutine => "return",
                _ => &jumps[1],
            };
            tail.extend((jump == format!("go to {out}")).then(|| format!("{out} continue")));
            let place = dice.between(0, body.len() as i64) as usize;
            body.insert(place, Node::line(format!("if ({}) {jump}", self.condition())));
        }
        Node { children: body, tail, ..Node::lines(directive.into_iter().chain([first])) }
    }

    /// A nest laid over an array, with the directives that its distribution suggests.
    pub fn stencil(&self) -> Option<Node> {
        let dice = self.dice;
        let target = dice.among(&self.writable)?;
        let mut inner = Scope { regular: dice.chance(75), ..self.clone() };
        inner.calm_down(vec![target.clone()]);
        let mut order: Vec<usize> = (0..target.dims.len()).rev().collect();
        if dice.chance(25) {
            order.rotate_left(1);
        }
        inner.by_dim = vec![self.loops.len(); order.len()];
        inner.lay_over(target, &order, dice.chance(85))
    }

    fn lay_over(&mut self, target: &Array, order: &[usize], directed: bool) -> Option<Node> {
        let (dice, dim) = (self.dice, order[0]);
        let (low, high) = target.dims[dim];
        let margin = dice.pick([0, 1, 1, 2]).min((high - low) / 2);
        let (first, last) = (low + margin, high - margin);
        let over = (self.stepped(&first.to_string(), &last.to_string()), (first, last));
        let (mut inner, start) = self.enter(if dice.chance(50) { over } else { self.range() })?;
        inner.by_dim[dim] = self.loops.len();
        let cut = target.cuts.get(dim);
        let wanted = directed && dice.chance(cut.map_or(60, |cut| if cut.1 == 0 { 10 } else { 92 }));
        let directive = wanted.then(|| inner.loop_directive(cut)).flatten();
        let mut body = Vec::new();
        if order.len() > 1 {
            body.extend(dice.chance(12).then(|| inner.statement()));
            body.push(inner.lay_over(target, &order[1..], directed)?);
            body.extend(dice.chance(12).then(|| inner.statement()));
        } else {
            body.extend(dice.chance(25).then(|| inner.statement()));
            body.extend(inner.assignment());
            body.extend(dice.chance(35).then(|| inner.statement()));
        }
        Some(inner.close(directive, start, body))
    }

    /// A serial loop around shared ones, whose schedules may or may not be reused.
    pub fn sweep(&self) -> Option<Node> {
        let dice = self.dice;
        let name = ["it", "jt"].get(self.loops.len())?;
        let last = dice.pick([2, 3, 4, 6, self.n.min(13)]);
        let mut inner = Scope { runs: self.afford(last)?, ..self.clone() };
        inner.loops.push((name.to_string(), (1, last)));
        inner.indices.extend(inner.loops.last().cloned());
        let mut body = inner.block(3);
        if dice.chance(50) {
            // What a schedule depends on changes in one of the sweeps.
            let mut upset = inner.clone();
            let indirect = dice.chance(60);
            upset.writable.retain(|array| array.index || !indirect);
            let when = Node::line(format!("if ({name}.eq.{}) then", dice.between(1, last)));
            body.push(when.around(upset.block(1), "end if"));
        }
        if dice.chance(80) {
            return Some(Node::line(format!("do {name} = 1, {last}")).around(body, "end do"));
        }
        let label = self.world.fresh_number();
        let head = Node::lines([format!("{name} = 0"), format!("{label} {name} = {name}+1")]);
        let again = format!("if ({name}.lt.{last} .and. mod({},5).ne.0) go to {label}", inner.term(1));
        Some(head.around(body, again))
    }

    pub fn copy(&self) -> Option<Node> {
        let target = self.dice.among(self.writable.iter().filter(|array| !array.index))?;
        let source = self.dice.among(self.readable.iter().filter(|array| array.ty == target.ty))?;
        let mut inner = Scope { regular: self.dice.chance(80), procedures: &[], ..self.clone() };
        let mut starts = Vec::new();
        for _ in &target.dims {
            let start;
            (inner, start) = inner.enter(inner.range())?;
            starts.push(start);
        }
        let assignment = Node::line(format!("{} = {}", inner.element(target), inner.element(source)));
        let wrap = |body: Node, start| Node::line(start).around(vec![body.needed()], "end do");
        let mut nest = starts.into_iter().rev().fold(assignment, wrap);
        nest.head.insert(0, "$COPY".to_owned());
        Some(nest)
    }
}
