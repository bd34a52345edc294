//! Statements other than loops and calls.

use super::data::{Scope, join};
use super::tree::{Node, Role};

/// A statement with a sum of terms in it, which may shrink to any one of them.
fn with_terms(terms: Vec<String>, statement: impl Fn(&str) -> String) -> Node {
    let simpler = ["1".to_owned()].iter().chain(&terms).map(|term| statement(term)).collect();
    Node { simpler, ..Node::line(statement(&terms.join("+"))) }
}

impl Scope<'_> {
    /// What a statement sets can be read by the later ones of its block.
    pub fn block(&self, most: i64) -> Vec<Node> {
        let mut scope = self.clone();
        (0..self.dice.between(1, most)).map(|_| scope.statement()).collect()
    }

    pub fn statement(&mut self) -> Node {
        let dice = self.dice;
        let room = self.loops.len() < 3;
        let found = match (self.nested, dice.between(0, 99)) {
            (false, 0..46) | (true, 0..14) if room => Some(self.nest()),
            (false, 46..56) if room => self.idiom(),
            (false, 56..62) if self.loops.len() < 2 => Some(self.sweep()),
            (false, 62..65) => {
                Some(Node::line("$START PARBLOCK").around(self.block(2), "$END PARBLOCK").role(Role::Wrapper))
            }
            (false, 65..70) => self.on_block(),
            (false, 70..76) => self.data_directive(),
            (false, 76..86) | (true, 14..20) => self.call(),
            (false, 86..89) => self.input_or_output(),
            (true, 20..22) if !self.tame => self.input_or_output(),
            (false, 89..92) | (true, 22..32) => Some(self.branch()),
            (false, 92..97) | (true, 32..44) => Some(self.scalar_assignment()),
            (true, 44..58) => self.reduction(),
            (true, 58..60) => self.error_exit(),
            (true, 60..63) => Some(self.chase()),
            (true, 63) => self.on_block(),
            _ => None,
        };
        found.or_else(|| self.assignment()).unwrap_or_else(|| self.scalar_assignment())
    }

    pub fn assignment(&self) -> Option<Node> {
        let array = self.dice.among(&self.writable)?;
        let target = self.element(array);
        let own = self.dice.chance(25).then(|| format!("int({target})"));
        let terms = self.terms().into_iter().chain(own).collect();
        let tamed = |sum: &str| if array.index { self.wrapped(sum) } else { format!("mod({sum},1009)") };
        Some(with_terms(terms, |sum| format!("{target} = {}", tamed(sum))))
    }

    fn scalar_assignment(&mut self) -> Node {
        if self.dice.chance(35) {
            let name = self.dice.pick(["k1", "k2"]);
            let node = with_terms(vec![self.term(0)], |sum| format!("{name} = {}", self.wrapped(sum)));
            self.indices.push((name.to_owned(), (1, self.n)));
            return node;
        }
        let name = self.dice.pick(["t1", "t2", if self.pure || self.nested { "t1" } else { "g1" }]);
        let node = with_terms(self.terms(), |sum| format!("{name} = mod({sum},1009)"));
        self.scalars.push(name.to_owned());
        node
    }

    fn reduction(&self) -> Option<Node> {
        let dice = self.dice;
        let (term, index) = (self.term(0), self.loops.last().map_or("1", |(name, _)| name));
        let relation = dice.pick(["gt", "ge", "lt", "le"]);
        Some(match dice.between(0, 11) {
            0..3 => with_terms(self.terms(), |sum| format!("s1 = s1+{sum}")),
            3 => Node::line(dice.pick([
                format!("s1 = s1-{term}"),
                format!("p1 = p1*ior({term},1)"),
                "s1 = s1+1".to_owned(),
            ])),
            4 => Node::line(dice.pick([format!("s2 = max(s2,{term})"), format!("s3 = min({term},s3)")])),
            5 => Node::line(format!("q1 = q1 .{}. ({})", dice.pick(["and", "or"]), self.condition())),
            6 => Node::line(format!("if ({term}.{relation}.s2) s2 = {term}")),
            7 => Node::line(format!("if ({term}.{relation}.s3) then")).around(
                vec![Node::line(format!("s3 = {term}")), Node::line(format!("s4 = {index}"))],
                "end if",
            ),
            _ => {
                let array = dice.among(self.writable.iter().filter(|array| !array.index))?;
                let target = self.element(array);
                match array.ty == "integer" && dice.chance(25) {
                    true => Node::line(format!("{target} = {}({target},{term})", dice.pick(["max", "min"]))),
                    false => with_terms(self.terms(), |sum| format!("{target} = {target}+mod({sum},97)")),
                }
            }
        })
    }

    fn branch(&self) -> Node {
        let condition = self.condition();
        let mut body = self.block(2);
        if self.dice.chance(25) {
            let label = self.world.fresh_number();
            return Node::line(format!("if ({condition}) go to {label}"))
                .around(body, format!("{label} continue"))
                .role(Role::Wrapper);
        }
        let role = if self.dice.chance(35) {
            body.push(Node { children: self.block(1), ..Node::line("else") });
            Role::Optional
        } else {
            Role::Wrapper
        };
        let simpler = vec!["if (.true.) then".to_owned(), "if (.false.) then".to_owned()];
        Node { simpler, ..Node::line(format!("if ({condition}) then")) }.around(body, "end if").role(role)
    }

    /// Follows an index array for a number of steps that depends on data.
    fn chase(&mut self) -> Node {
        let start = self.subscript((1, self.n), self.loops.last(), 1);
        let next = self.dice.among(self.readable.iter().filter(|array| array.index && array.dims.len() == 1));
        let next = next.map_or_else(|| self.wrapped("k2"), |array| format!("{}(k2)", array.name));
        self.indices.push(("k2".to_owned(), (1, self.n)));
        Node::lines([
            format!("k2 = {start}"),
            "k3 = 0".to_owned(),
            format!("do while (k3.lt.3 .and. mod({next},3).ne.0)"),
            format!("  k2 = {next}"),
            "  k3 = k3+1".to_owned(),
            "end do".to_owned(),
        ])
    }

    fn error_exit(&self) -> Option<Node> {
        let rare =
            format!("if (mod({},{}).eq.11) then", self.terms().join("+"), self.dice.pick([23, 97, 211]));
        let names = self.loops.iter().map(|(name, _)| name.clone()).chain([self.term(1)]);
        let body = vec![
            Node::line(format!("print *, 'exit',{}", join(names))),
            Node::line(format!("stop {}", self.dice.between(3, 5))),
        ];
        (!self.pure).then(|| Node::line(rare).around(body, "end if"))
    }

    fn input_or_output(&self) -> Option<Node> {
        let array = self.dice.among(self.writable.iter().filter(|_| !self.pure))?;
        let value = self.wrapped(&self.term(1));
        Some(match self.dice.between(0, 3) {
            0 => Node::lines([
                format!("write (line,*) {value}"),
                format!("read (line,*) {}", self.element(array)),
            ]),
            1 if array.dims.len() == 1 && !self.nested => {
                let (name, n) = (&array.name, self.n);
                Node::lines([
                    "rewind 9".to_owned(),
                    format!("write (9) ({name}(k3),k3={n},1,-1)"),
                    "rewind 9".to_owned(),
                    format!("read (9) ({name}(k3),k3=1,{n})"),
                ])
            }
            _ => with_terms(self.terms(), |sum| format!("print *, {sum}")),
        })
    }

    fn on_block(&self) -> Option<Node> {
        let (section, axes) = self.section(self.dice.among(&self.readable)?, false);
        let inner = Scope {
            axes: self.axes | axes,
            nested: true,
            tame: self.tame || self.dice.chance(80),
            ..self.clone()
        };
        let mut node =
            Node::line(format!("$START ON {section}")).around(inner.block(3), "$END ON").role(Role::Wrapper);
        if !self.nested && self.dice.chance(40) {
            node.tail.push("$BROADCAST t1, k1".to_owned());
        }
        (self.axes & axes == 0).then_some(node)
    }

    fn data_directive(&self) -> Option<Node> {
        let array =
            self.dice.among(self.readable.iter().filter(|array| !array.cuts.is_empty() || !self.main))?;
        if self.dice.chance(50) {
            return Some(Node::line(format!("$BROADCAST {}", self.section(array, true).0)));
        }
        let range =
            |_| format!("{}:{}", self.dice.pick(["1", "1", "2", "k1"]), self.dice.pick(["nn", "k2", "n"]));
        Some(Node::line(format!("$DISTRIBUTE {}({})", array.name, join(array.dims.iter().map(range)))))
    }
}
