//! Loops and their directives.

use super::data::{Array, MAPPINGS, Scope, Span, partition};
use super::expressions::plus;
use super::tree::{Node, Role};

impl<'a> Scope<'a> {
    /// The control of a loop, and the range of its variable.
    fn range(&self) -> (String, Span) {
        let (dice, n) = (self.dice, self.n);
        let outer =
            dice.among(self.loops.iter().chain(&self.indices).filter(|(_, span)| 1 <= span.0 && span.1 <= n));
        let pointers = dice.among(self.readable.iter().filter(|array| array.index));
        let (first, last, span) = match (dice.between(0, 19), outer, pointers) {
            (0..4, ..) => ("2".to_owned(), "n-1".to_owned(), (2.min(n), (n - 1).max(2.min(n)))),
            (4..7, ..) => ("1".to_owned(), "nn".to_owned(), (1, n)),
            (7..9, Some((name, _)), _) => (plus(name, dice.between(0, 1)), "n".to_owned(), (1, n)),
            (9, Some((name, _)), _) => ("1".to_owned(), plus(name, dice.between(-1, 0)), (1, n)),
            (10..12, _, Some(array)) => (self.element(array), self.element(array), (1, n)),
            _ => ("1".to_owned(), "n".to_owned(), (1, n)),
        };
        let control = match dice.between(0, 19) {
            0..2 => format!("{last}, {first}, -1"),
            2 => format!("{last}, {first}, -{}", dice.between(2, 3)),
            3..5 => format!("{first}, {last}, {}", dice.pick(["2", "3", "kstep"])),
            _ => format!("{first}, {last}"),
        };
        (control, span)
    }

    /// The scope of a loop's body, and the loop's first statement.
    fn enter(&self, (control, span): (String, Span)) -> (Scope<'a>, String) {
        let name = ["i", "j", "l", "m", "mm"][self.loops.len()];
        let mut inner = self.clone();
        inner.loops.push((name.to_owned(), span));
        (inner, format!("do {name} = {control}"))
    }

    /// A `LOOP` directive on axes that are free, which it then takes. It often matches some array.
    pub fn loop_directive(&mut self) -> Option<String> {
        let dice = self.dice;
        let free = |axes: u8| axes & self.axes == 0;
        let cuts = self.writable.iter().flat_map(|array| &array.cuts).filter(|cut| cut.1 != 0 && free(cut.1));
        let (words, axes) = match (dice.between(0, 9), dice.among(cuts)) {
            (0..5, Some(cut)) => cut.clone(),
            (5, _) => {
                let (section, axes) = self.section(dice.among(&self.readable)?, false);
                free(axes).then(|| (format!("ON {section}"), axes))?
            }
            _ => dice
                .among(MAPPINGS.iter().filter(|mapping| free(mapping.1)))
                .map(|(word, axes)| (format!("{} {word}", partition(dice)), *axes))?,
        };
        self.axes |= axes;
        Some(format!("$LOOP {words}"))
    }

    /// Narrows the scope, so that iterations pass one another values only by chance.
    fn calm_down(&mut self) {
        let written: Vec<Array> = (0..2).filter_map(|_| self.dice.among(&self.writable).cloned()).collect();
        let carried = self.dice.chance(35);
        self.readable
            .retain(|array| carried && !array.index || written.iter().all(|other| other.name != array.name));
        self.writable = written;
        self.scalars.retain(|name| !name.starts_with(['t', 's']));
        self.indices.retain(|(name, _)| !["k1", "k2"].contains(&&**name));
        self.tame = true;
    }

    pub fn nest(&self) -> Node {
        let (mut inner, first) = self.enter(self.range());
        if !self.nested && self.dice.chance(85) {
            inner.calm_down();
        }
        inner.nested = true;
        let directive =
            self.dice.chance(if self.nested { 50 } else { 85 }).then(|| inner.loop_directive()).flatten();
        let mut body =
            if inner.loops.len() < 2 && self.dice.chance(25) { vec![inner.nest()] } else { inner.block(3) };
        if self.dice.chance(8) {
            let jump = if inner.tame || self.dice.chance(50) { "cycle" } else { "exit" };
            body.insert(
                self.dice.between(0, body.len() as i64) as usize,
                Node::line(format!("if ({}) {jump}", inner.condition())),
            );
        }
        Node::lines(directive.into_iter().chain([first])).around(body, "end do")
    }

    /// A serial loop around shared ones, whose schedules may or may not be reused.
    pub fn sweep(&self) -> Node {
        let last = self.dice.pick([2, 3, self.n]).min(self.n);
        let (mut inner, first) = self.enter((format!("1, {last}"), (1, last)));
        inner.indices.extend(inner.loops.last().cloned());
        Node::line(first).around(inner.block(3), "end do")
    }

    /// Loops of a set shape, whose clauses are true.
    pub fn idiom(&self) -> Option<Node> {
        let dice = self.dice;
        let (mut inner, first) = self.enter(("1, n".to_owned(), (1, self.n)));
        let i = inner.loops.last()?.0.clone();
        let target = dice.among(self.writable.iter().filter(|array| !array.index))?;
        inner.nested = true;
        inner.calm_down();
        inner.readable = self.readable.iter().filter(|array| array.name != target.name).cloned().collect();
        inner.procedures = &[];
        let mut directive = inner.loop_directive()?;
        let own = format!("{}({})", target.name, vec![&*i; target.dims.len()].join(","));
        let term = inner.term(0);
        let needed = |node: Node| node.role(Role::Needed);
        let mut before = None;
        let (clause, body) = match dice.between(0, 6) {
            0 if self.main => ("INDEPENDENT", vec![Node::line(format!("{own} = mod({term},1009)"))]),
            1 => {
                let (filling, start) = inner.enter(("1, n".to_owned(), (1, self.n)));
                let fill = Node::line(format!("w({}) = {}", filling.loops.last()?.0, filling.term(0)));
                let read = format!(
                    "{own} = mod(w({})+w(n),1009)",
                    inner.subscript((1, self.n), inner.loops.last(), 0)
                );
                (
                    dice.pick(["PRIVATE(w)", ""]),
                    vec![needed(Node::line(start).around(vec![needed(fill)], "end do")), Node::line(read)],
                )
            }
            2 => (
                "REDUCE(SUM: s1) REDUCE(MAX: s2)",
                vec![needed(Node::lines([format!("s1 = s1+{term}"), format!("s2 = max(s2,{term})")]))],
            ),
            3 => (
                "REDUCE(MINLOC: s3, s4)",
                vec![needed(Node::lines([
                    format!("if ({term}.lt.s3) then"),
                    format!("  s3 = {term}"),
                    format!("  s4 = {i}"),
                    "end if".to_owned(),
                ]))],
            ),
            4 => {
                before = Some("k3 = 0".to_owned());
                let step =
                    dice.pick(["k3 = k3+1".to_owned(), format!("if ({}) k3 = k3+1", inner.condition())]);
                let place = format!(
                    "{}({})",
                    target.name,
                    vec![dice.pick(["max(k3,1)", "max(n-k3,1)"]); target.dims.len()].join(",")
                );
                ("", vec![Node::line(step), Node::line(format!("{place} = mod({term},1009)"))])
            }
            _ => return self.copy(target),
        };
        directive = format!("{directive} {clause}").trim_end().to_owned();
        Some(Node::lines(before.into_iter().chain([directive, first])).around(body, "end do"))
    }

    fn copy(&self, target: &Array) -> Option<Node> {
        let source = self.dice.among(self.readable.iter().filter(|array| array.ty == target.ty))?;
        let (mut inner, first) = self.enter(self.range());
        let second = (target.dims.len() > 1).then(|| {
            let start;
            (inner, start) = inner.enter(inner.range());
            start
        });
        let mut body =
            Node::line(format!("{} = {}", inner.element(target), inner.element(source))).role(Role::Needed);
        if let Some(second) = second {
            body = Node::line(second).around(vec![body], "end do").role(Role::Needed);
        }
        Some(Node::lines(["$COPY".to_owned(), first]).around(vec![body], "end do"))
    }
}
