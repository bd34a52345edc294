//! Statements other than loops and calls.

use super::data::{Array, Type, join};
use super::scope::{Scope, Unit};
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
        let habit = (self.world.habits && self.dice.chance(if self.nested { 2 } else { 14 }))
            .then(|| self.habit())
            .flatten();
        let found =
            habit.or_else(|| if self.nested { self.inner_statement() } else { self.outer_statement() });
        found.or_else(|| self.assignment()).unwrap_or_else(|| self.scalar_assignment())
    }

    fn outer_statement(&mut self) -> Option<Node> {
        match self.dice.between(0, 99) {
            _ if self.dice.chance(self.world.ordered)
                && let Some(node) = self.ordered_loop() =>
            {
                Some(node)
            }
            0..19 | 37..57 if self.world.dense && self.dice.chance(80) => self.stencil(),
            0..19 => self.nest(),
            19..37 => self.stencil(),
            37..49 => self.idiom().or_else(|| self.idiom()).or_else(|| self.stencil()),
            49..55 if self.dice.chance(30) => self.special_nest(),
            49..55 => self.reducing_nest(),
            55..57 => self.copy(),
            57..65 => self.sweep(),
            65..68 => {
                Some(Node::line("$START PARBLOCK").around(self.block(2), "$END PARBLOCK").role(Role::Wrapper))
            }
            68..72 => self.on_block(),
            72..77 => self.data_directive(),
            77..89 => self.call(),
            89..92 => self.input_or_output(),
            92..94 => Some(self.branch()),
            94..97 => Some(self.scalar_assignment()),
            _ => None,
        }
    }

    fn inner_statement(&mut self) -> Option<Node> {
        match self.dice.between(0, 99) {
            _ if self.world.dense && self.dice.chance(60) => None,
            0..11 => self.nest(),
            11..18 => self.call(),
            18..21 if !self.tame => self.input_or_output(),
            21..28 => Some(self.branch()),
            28..32 => self.guarded_by_range(),
            32..35 if !self.regular => self.guarded_by_data(),
            35..46 => Some(self.scalar_assignment()),
            46..55 if self.dice.chance(25) => self.rounded_reduction(),
            46..55 => Some(self.reduction().0),
            55..61 => self.accumulation().map(|(node, _)| node),
            61..63 => self.error_exit(),
            63..66 if !self.regular => self.chase(),
            66 => self.on_block(),
            _ => None,
        }
    }

    pub fn assignment(&self) -> Option<Node> {
        let dice = self.dice;
        let array = dice.among(&self.writable)?;
        let mut target = self.element(array);
        if let Some(value) =
            self.plain_value(array).filter(|_| dice.chance(if self.world.dense { 90 } else { 30 }))
        {
            return Some(Node::line(format!("{target} = {value}")));
        }
        let own = dice.chance(25).then(|| array.ty.integer(&target));
        let terms = self.terms().into_iter().chain(own).collect();
        if array.ty == Type::Text && dice.chance(40) {
            target += dice.pick(["(1:2)", "(2:3)", "(3:3)"]);
        }
        let value = |sum: &str| if array.index { self.wrapped(sum) } else { array.ty.made_of(sum) };
        Some(with_terms(terms, |sum| format!("{target} = {}", value(sum))))
    }

    /// A value with no conversion in it: a constant, a copy or a mean.
    fn plain_value(&self, array: &Array) -> Option<String> {
        let alike =
            || self.readable.iter().filter(|other| other.ty == array.ty && other.index == array.index);
        let element = || self.dice.among(alike()).map(|other| self.element(other));
        let sum = || Some(format!("{}+{}+{}", element()?, element()?, element()?));
        match (self.dice.between(0, 5), array.ty) {
            (0..5, Type::Double) if self.world.dense => Some(format!("0.3d0*({})+1", sum()?)),
            (0, ty) => Some(ty.constant(array.index.into())),
            (1..4, Type::Integer | Type::Long) => Some(format!("({})/3", sum()?)),
            (1..4, Type::Real | Type::Double) => Some(format!("aint(abs({})/3)", sum()?)),
            _ => element(),
        }
    }

    fn scalar_assignment(&mut self) -> Node {
        if !self.regular && self.dice.chance(35) {
            let name = self.dice.pick(["k1", "k2"]);
            let plain = self.index_element(1).filter(|_| self.dice.chance(50));
            let node = match plain {
                Some(element) => Node::line(format!("{name} = {element}")),
                None => with_terms(vec![self.term(0)], |sum| format!("{name} = {}", self.wrapped(sum))),
            };
            self.indices.push((name.to_owned(), (1, self.n)));
            return node;
        }
        let name =
            self.dice.pick(["t1", "t1", "t2", "t2", if self.unit == Unit::Function { "t1" } else { "g1" }]);
        let node = with_terms(self.terms(), |sum| format!("{name} = mod({sum},1009)"));
        self.scalars.push(name.to_owned());
        node
    }

    fn branch(&self) -> Node {
        let dice = self.dice;
        let condition = self.condition();
        let mut body = self.block(2);
        let (label, other) = (self.world.fresh_number(), self.world.fresh_number());
        let skip = |lines: Vec<String>, body| Node::lines(lines).around(body, format!("{label} continue"));
        let arm = |head: &str| Node { children: self.block(1), ..Node::line(head) };
        match dice.between(0, 19) {
            0..3 => skip(vec![format!("if ({condition}) go to {label}")], body).role(Role::Wrapper),
            3 => {
                let term = self.term(1);
                let jump = dice.pick([
                    format!("if (mod({term},3)-1) {other}, {label}, {other}"),
                    format!("go to ({label}, {other}, {label}), mod({term},5)"),
                ]);
                skip(vec![jump, format!("{other} continue")], body)
            }
            4 => Node::line(format!("select case (mod({},4))", self.term(1)))
                .around(vec![arm("case (0, 2)"), arm("case default")], "end select"),
            choice => {
                body.extend((choice < 10).then(|| arm("else")));
                let simpler = vec!["if (.true.) then".to_owned(), "if (.false.) then".to_owned()];
                let test = Node { simpler, ..Node::line(format!("if ({condition}) then")) };
                test.around(body, "end if").role(if choice < 10 { Role::Optional } else { Role::Wrapper })
            }
        }
    }

    /// Statements whose subscripts are in bounds only thanks to a test of a loop's variable.
    fn guarded_by_range(&self) -> Option<Node> {
        let mut inner = self.clone();
        let (name, (low, high)) = self.dice.among(&mut inner.loops)?;
        let margin = self.dice.between(1, 2).min(*high - *low);
        let test = if self.dice.chance(50) {
            *low += margin;
            format!("if ({name}.ge.{low}) then")
        } else {
            *high -= margin;
            format!("if ({name}.le.{high}) then")
        };
        Some(Node::line(test).around(inner.block(2), "end if"))
    }

    /// Statements whose subscripts are far out of bounds where a test of data fails.
    fn guarded_by_data(&self) -> Option<Node> {
        let dice = self.dice;
        let name = format!("k{}", 10 + self.world.fresh_number());
        let start = self.subscript((1, self.n), self.loops.last(), 0);
        let exit = self.exit(&name).filter(|_| dice.chance(30));
        let spoilt = if exit.is_some() { self.rare_condition() } else { self.condition() };
        let wild = dice.pick(["0", "-900000000", "900000000"]);
        let mut inner = self.clone();
        inner.indices.extend(vec![(name.clone(), (1, self.n)); 8]);
        inner.loops.iter_mut().last()?.clone_from(&(name.clone(), (1, self.n)));
        let (head, body) =
            ([format!("{name} = {start}"), format!("if ({spoilt}) {name} = {wild}")], inner.assignment()?);
        let children = match exit {
            Some(exit) => {
                vec![
                    Node::line(format!("if ({name}.lt.1 .or. {name}.gt.n) then"))
                        .around(exit, "end if")
                        .needed(),
                    body,
                ]
            }
            None => vec![
                Node::line(format!("if ({name}.ge.1 .and. {name}.le.n) then")).around(vec![body], "end if"),
            ],
        };
        Some(Node { children, ..Node::lines(head) })
    }

    /// Follows an index array for a number of steps that depends on data.
    fn chase(&mut self) -> Option<Node> {
        let start = self.subscript((1, self.n), self.loops.last(), 1);
        let next =
            self.dice.among(self.readable.iter().filter(|array| array.index && array.dims.len() == 1))?;
        let (next, label) = (format!("{}(k2)", next.name), self.world.fresh_number());
        self.indices.push(("k2".to_owned(), (1, self.n)));
        let (test, step) = (format!("k3.lt.3 .and. mod({next},3).ne.0"), format!("k2 = {next}"));
        let count = "k3 = k3+1".to_owned();
        let repeat = match self.dice.chance(50) {
            true => vec![format!("do while ({test})"), step, count, "end do".to_owned()],
            false => vec![format!("{label} {step}"), count, format!("if ({test}) go to {label}")],
        };
        Some(Node::lines([format!("k2 = {start}"), "k3 = 0".to_owned()].into_iter().chain(repeat)))
    }

    fn rare_condition(&self) -> String {
        format!("mod({},{}).eq.11", self.terms().join("+"), self.dice.pick([17, 43, 211]))
    }

    fn exit(&self, value: &str) -> Option<Vec<Node>> {
        let names = self.loops.iter().map(|(name, _)| name.clone()).chain([value.to_owned()]);
        let stop = Node::line(format!("stop {}", self.dice.between(3, 5))).needed();
        (self.unit != Unit::Function)
            .then(|| vec![Node::line(format!("print *, 'exit',{}", join(names))), stop])
    }

    fn error_exit(&self) -> Option<Node> {
        Some(
            Node::line(format!("if ({}) then", self.rare_condition()))
                .around(self.exit(&self.term(1))?, "end if"),
        )
    }

    fn input_or_output(&self) -> Option<Node> {
        let dice = self.dice;
        let array = dice.among(self.writable.iter().filter(|_| self.unit != Unit::Function))?;
        let vector = |array: &Array| {
            let along = dice.between(0, array.dims.len() as i64 - 1) as usize;
            self.vector(array, "k3", along).0
        };
        self.afford(4 * self.n)?;
        Some(match dice.between(0, 4) {
            0 if array.ty == self.world.ty || array.index => Node::lines([
                format!("write (line,*) {}", self.wrapped(&self.term(1))),
                format!("read (line,*) {}", self.element(array)),
            ]),
            1 if !self.nested => {
                let lists = [format!("({},k3=n,1,-1)", vector(array)), format!("({},k3=1,n)", vector(array))];
                let [out, back] = if self.unit != Unit::Main || dice.chance(70) {
                    lists
                } else {
                    [array.storage().to_owned(), lists[1].clone()]
                };
                Node::lines([
                    "open (9,status='scratch',form='unformatted')".to_owned(),
                    format!("write (9) {out}"),
                    "rewind 9".to_owned(),
                    format!("read (9) {back}"),
                    "close (9)".to_owned(),
                ])
            }
            2 => Node::line(format!("print *, ({},k3=1,n,{})", vector(array), dice.between(1, 3))),
            _ => with_terms(self.terms(), |sum| format!("print *, {sum}")),
        })
    }

    fn on_block(&self) -> Option<Node> {
        let (section, axes) = self.section(self.dice.among(&self.readable)?, false);
        let tame = self.tame || self.dice.chance(80);
        let inner = Scope { axes: self.axes | axes, nested: true, tame, ..self.clone() };
        let mut node =
            Node::line(format!("$START ON {section}")).around(inner.block(3), "$END ON").role(Role::Wrapper);
        let set = join(["t1", "t2", "k1"].into_iter().filter(|name| node.uses(name)).map(String::from));
        if !self.nested && !set.is_empty() && self.dice.chance(50) {
            node.tail.push(format!("$BROADCAST {set}"));
        }
        (self.axes & axes == 0).then_some(node)
    }

    fn data_directive(&self) -> Option<Node> {
        let dice = self.dice;
        let array = dice.among(
            self.readable.iter().filter(|array| !array.cuts.is_empty() || array.name.starts_with('x')),
        )?;
        if dice.chance(45) {
            return Some(Node::line(format!("$BROADCAST {}", self.section(array, true).0)));
        }
        let range = |_| format!("{}:{}", dice.pick(["1", "1", "2", "k1"]), dice.pick(["nn", "k2", "n"]));
        Some(Node::line(format!("$DISTRIBUTE {}", array.at(array.dims.iter().map(range)))))
    }
}
