//! Loops whose effects must come in serial order: output, input, seeds, counters, early exits, sums that round,
//! switches and false clauses. Each is a mixture of [`Ingredient`]s, which pass one value along.

use super::data::{join, random_cut};
use super::ingredients::Ingredient;
use super::scope::{Scope, Unit};
use super::tree::Node;
use super::units::IMPLICIT;

/// Where a loop stands.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Main,
    /// In a subroutine, which has the ingredients' variables as dummies.
    Dummies,
    /// In one that has them in `COMMON`.
    Common,
}

/// What the ingredients of one loop know of it.
struct Skeleton<'s, 'a> {
    inner: &'s Scope<'a>,
    home: Home,
    index: String,
    /// The index lies between 1 and this.
    size: i64,
    first: i64,
    step: i64,
    trips: i64,
    /// The label after the loop.
    out: i64,
}

impl Skeleton<'_, '_> {
    fn meaning(&self, word: &str) -> String {
        let (dice, index) = (self.inner.dice, &self.index);
        let jump = || {
            if self.home != Home::Main && dice.chance(50) {
                "return".to_owned()
            } else {
                format!("go to {}", self.out)
            }
        };
        match word {
            "I" => index.clone(),
            "N" => self.size.to_string(),
            "P" => format!("(({index}-{})/({})+1)", self.first, self.step),
            "E" => dice.between(1, self.trips + 1).to_string(),
            "C" if dice.chance(20) => format!("mod({index},{}).ne.1", dice.between(2, 4)),
            "C" => format!("mod(kv,{}).{}.0", dice.between(2, 5), dice.pick(["eq", "ne"])),
            "R" => format!("mod(kv,{}).eq.3", dice.pick([7, 29, 101, 499])),
            "X" => {
                dice.pick(["(kv-500)/7d0", "1d0/(kv+1)", "kv*(kv-300)*1d2/3", "sqrt(kv+0.1d0)"]).to_owned()
            }
            "OUT" => self.out.to_string(),
            "LEAVE" if dice.chance(40) => "exit".to_owned(),
            "LEAVE" | "JUMP" => jump(),
            "CUT" => random_cut(dice, 0).expect("an axis is free").0,
            "LOOP" => {
                random_cut(dice, self.inner.axes).map(|cut| format!("$LOOP {}", cut.0)).unwrap_or_default()
            }
            _ => panic!("ingredients.txt has the unknown word {word}"),
        }
    }
}

impl Scope<'_> {
    /// Such a loop, between what sets its variables and what prints them.
    pub fn ordered_loop(&self) -> Option<Node> {
        let (dice, world) = (self.dice, self.world);
        world.kinds.names().next().filter(|_| self.unit == Unit::Main)?;
        let home = dice.pick([Home::Main, Home::Main, Home::Dummies, Home::Common]);
        let size = dice.pick([self.n, self.n, self.n, 11, 30, 64, 200, 1500]);
        let (low, step) = (dice.pick([1, 1, 1, 2]), dice.pick([1, 1, 1, 1, 1, -1, 2, -3]));
        let (first, last) = if step > 0 { (low, size) } else { (size, low) };
        let end = if dice.chance(30) { format!("{last}+nn/999") } else { last.to_string() };
        let (mut inner, start) = self.enter((format!("{first}, {end}, {step}"), (1, size)))?;
        inner.calm_down(self.some_writable());
        inner.regular = dice.chance(70);
        let suits = dice.among(inner.readable.iter().flat_map(|array| &array.cuts)).cloned();
        if home != Home::Main {
            (inner.readable, inner.writable) = (Vec::new(), Vec::new());
        }
        let mut directive = inner.loop_directive(suits.as_ref()).filter(|_| dice.chance(95));

        // Numbers from here on are of three digits, and stay labels with one more.
        let fresh = || 100 + world.fresh_number();
        let (index, trips) = (inner.loops.last()?.0.clone(), ((last - first + step) / step).max(0));
        let skeleton =
            Skeleton { inner: &inner, home, index, size, first, step, trips, out: 20000 + fresh() };
        let random = |_| Ingredient::random(dice, world.kinds, fresh(), &|word| skeleton.meaning(word));
        let ingredients: Vec<Ingredient> = (0..dice.pick([1, 1, 2, 2, 3, 4])).map(random).collect();
        let Skeleton { index, out, .. } = skeleton;
        let mut clauses: Vec<&str> = ingredients.iter().flat_map(|each| each.lines('+')).collect();
        clauses.sort();
        clauses.dedup();
        if clauses.contains(&"INDEPENDENT") {
            // It would vouch for the foreign routines that they call.
            inner.procedures = &[];
        }
        directive
            .iter_mut()
            .for_each(|line| clauses.iter().for_each(|clause| *line += &format!(" {clause}")));

        let body = inner.ordered_body(&index, home, &ingredients);
        let after = Node::line(format!("{out} continue")).needed();
        let mut work =
            vec![Node::lines(directive.into_iter().chain([start])).around(body, "end do").needed(), after];
        work.extend(dice.chance(50).then(|| Node::line(format!("print *, {index}"))));
        let part = |each: &Ingredient, letter: char| Node::lines(each.lines(letter)).global(&each.key);
        let declarations = || ingredients.iter().map(|each| declare(each, home));
        world.declarations.borrow_mut().extend(declarations());
        for each in &ingredients {
            let placements = each.lines('$').filter(|_| dice.chance(60));
            let class = || dice.pick(["SINGLECOPY", "SINGLECOPY", "MULTICOPY"]);
            let placements = placements.map(|array| Node::line(format!("${} {array}", class())));
            world.declarations.borrow_mut().push(Node::group(placements.collect()).global(&each.key));
            let units = each.parts('u').map(|mut lines| {
                lines.insert(1, IMPLICIT);
                Node::lines(lines).global(&each.key)
            });
            world.units.borrow_mut().extend(units);
        }
        if home != Home::Main {
            let passed = ingredients.iter().flat_map(Ingredient::variables).filter(|_| home == Home::Dummies);
            let name = format!("sweep{}", fresh());
            let call = format!("{name}#({})", join(passed.map(String::from)));
            let head = Node::lines([
                format!("subroutine {call}"),
                IMPLICIT.to_owned(),
                "common /size#/ nn /all#/ kall".to_owned(),
            ]);
            world
                .units
                .borrow_mut()
                .push(head.around(declarations().chain(work).collect(), "end").global(&name));
            work = vec![Node::line(format!("call {call}")).needed()];
        }
        let [before, afterwards] =
            ['b', 'a'].map(|letter| ingredients.iter().map(move |each| part(each, letter)));
        let [clear, print] = ["kall = 0", "print *, kall"].map(|line| Node::line(line).global("kall"));
        Some(Node::group(
            [clear].into_iter().chain(before).chain(work).chain(afterwards).chain([print]).collect(),
        ))
    }

    /// Works out `kv`, has the ingredients change it, and may store it in one of the program's arrays.
    fn ordered_body(&mut self, index: &str, home: Home, ingredients: &[Ingredient]) -> Vec<Node> {
        let dice = self.dice;
        let value = |term: &str| format!("kv = mod(iand({term},1023)+37*{index}+{index}*{index},1009)");
        let term = if home == Home::Main { self.term(0) } else { "5".to_owned() };
        let mut body = vec![Node { simpler: vec![value("5")], ..Node::line(value(&term)).needed() }];
        let work = || Node::lines(["do jo = 1, 2+mod(kv,3)", "kv = mod(kv*kv+jo,1009)", "end do"]);
        let is_vouched = ingredients.iter().any(|each| each.lines('+').any(|clause| clause == "INDEPENDENT"));
        // An exit that only one iteration takes must not be skipped, since the later ones may crash or hang.
        let has_one_exit =
            ingredients.iter().any(|each| each.lines('l').any(|line| line.contains(".eq.last")));
        for each in ingredients {
            body.extend(dice.chance(40).then(work));
            body.push(Node::lines(each.lines('l')));
            body.extend((dice.chance(5) && !has_one_exit).then(|| Node::line("if (mod(kv,5).eq.2) cycle")));
            body.extend((home == Home::Main && !is_vouched && dice.chance(15)).then(|| self.statement()));
        }
        let target = dice.among(self.writable.iter().filter(|array| !array.index && dice.chance(60)));
        body.extend(
            target.map(|array| Node::line(format!("{} = {}", self.element(array), array.ty.made_of("kv")))),
        );
        body.extend(dice.chance(50).then(|| Node::line(format!("kall = kall+kv*{index}"))));
        body
    }
}

fn declare(ingredient: &Ingredient, home: Home) -> Node {
    let shared = ingredient
        .variables()
        .filter(|_| home == Home::Common)
        .map(|name| format!("common /of{name}#/ {name}"));
    let own = ingredient.lines('d').chain(ingredient.lines('c')).map(String::from);
    Node::lines(own.chain(shared)).global(&ingredient.key)
}
