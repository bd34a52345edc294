//! Loops in the shapes of real algorithms, which chance would seldom make. `idioms.txt` holds them.

use std::iter::Peekable;
use std::str::Lines;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::data::{Array, Type};
use super::scope::{Scope, Unit};
use super::tree::{Node, Role};

const IDIOMS: &str = include_str!("idioms.txt");

/// A letter to replace, with a matrix's two subscripts.
static LETTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b[ABCXYPDLM]\b(?:\(([^(),]*),([^(),]*)\))?").expect("a valid pattern"));

/// An idiom's lines, and the arrays that stand for its letters.
struct Filling {
    lines: Peekable<Lines<'static>>,
    arrays: Vec<(char, Array)>,
    label: i64,
    /// Whether matrices have their subscripts exchanged.
    transposed: bool,
}

impl Scope<'_> {
    pub fn idiom(&self) -> Option<Node> {
        let dice = self.dice;
        let has_matrix = |text: &str| text.contains("A(");
        let suitable = IDIOMS
            .split("\n\n")
            .skip(1)
            .filter(|text| has_matrix(text) == (self.world.rank == 2) || dice.chance(30));
        let (_title, text) = dice.among(suitable)?.split_once('\n')?;
        let trusted = ["INDEPENDENT", "REDUCE(SUM: X", "apart"].iter().any(|word| text.contains(word));
        let sums = |line: &str| {
            let sides = line.trim_start_matches([' ', '?']).split_once(" = ");
            sides.is_some_and(|(target, value)| target.ends_with(')') && value.starts_with(target))
        };
        if trusted && self.unit != Unit::Main || self.world.dense && text.lines().any(sums) {
            return None;
        }
        let mut arrays: Vec<(char, Array)> = Vec::new();
        for letter in "ABCXYP".chars().filter(|letter| text.contains(&format!("{letter}("))) {
            let written = text.lines().any(|line| line.trim_start_matches([' ', '?']).starts_with(letter))
                || text.contains("call") && letter != 'P';
            let fits = |array: &&Array| {
                array.dims.len() == if letter < 'P' { 2 } else { 1 }
                    && array.index == (letter == 'P')
                    && (array.index || array.ty == self.world.ty)
            };
            let pool = || if written { &self.writable } else { &self.readable }.iter().filter(fits);
            let new = dice.among(
                pool().filter(|array| arrays.iter().all(|(_, used)| used.storage() != array.storage())),
            );
            let array = if trusted { new } else { new.filter(|_| dice.chance(85)).or(dice.among(pool())) };
            arrays.push((letter, array?.clone()));
        }
        if text.contains("apart") && self.world.ty == Type::Real {
            return None;
        }
        let (label, transposed) = (self.world.fresh_number(), !text.contains("call") && dice.chance(25));
        let mut filling = Filling { lines: text.lines().peekable(), arrays, label, transposed };
        Some(Node::group(Scope { regular: false, procedures: &[], ..self.clone() }.fill(&mut filling)?))
    }

    /// The statements up to the end of the block.
    fn fill(&self, filling: &mut Filling) -> Option<Vec<Node>> {
        let mut nodes = Vec::new();
        let ends = |line: &&str| line.trim_start().starts_with("end ") || line.contains("$END");
        while let Some(line) = filling.lines.next_if(|line| !ends(line)) {
            let optional = line.trim_start().starts_with('?');
            let mut line = line.trim_start_matches([' ', '?']);
            let (mut inner, mut head) = (self.clone(), Vec::new());
            if line == "apart" {
                continue;
            }
            if let Some(wish) = line.strip_prefix('@') {
                head.extend(inner.wished_directive(wish, filling));
                line = filling.lines.next()?.trim_start();
            }
            head.push(self.substitute(line, filling));
            let mut node = Node::lines(head).role(if optional { Role::Optional } else { Role::Needed });
            if line.starts_with("do ") && line.contains('n') {
                inner.runs = self.afford(self.n)?;
            }
            if line.starts_with("do ") || line.ends_with("then") || line.starts_with("$START") {
                let body = inner.fill(filling)?;
                node = node.around(body, filling.lines.next()?.trim_start());
            }
            nodes.extend((!optional || self.dice.chance(70)).then_some(node));
        }
        Some(nodes)
    }

    /// `A2 CLAUSES` wishes for the cut of the second dimension of `A`.
    fn wished_directive(&mut self, wish: &str, filling: &Filling) -> Option<String> {
        let (_, array) = filling.arrays.iter().find(|(letter, _)| wish.starts_with(*letter))?;
        let second = array.dims.len() > 1 && wish[1..].starts_with('2') != filling.transposed;
        let cut = array.cuts.get(usize::from(second));
        let wanted = self.dice.chance(if cut.is_some_and(|cut| cut.1 == 0) { 30 } else { 90 });
        let clauses = if self.dice.chance(70) { self.substitute(&wish[2..], filling) } else { String::new() };
        // `LOOP ON` is left to the other loops, since this scope does not know the idiom's variables.
        let mut plain = Scope { readable: Vec::new(), writable: Vec::new(), ..self.clone() };
        let directive = wanted.then(|| plain.loop_directive(cut)).flatten()?;
        self.axes = plain.axes;
        Some(directive + &clauses)
    }

    fn substitute(&self, line: &str, filling: &Filling) -> String {
        let array =
            |letter: char| filling.arrays.iter().find(|(own, _)| *own == letter).map(|(_, array)| array);
        let replace = |found: &Captures| match (found[0].chars().next().unwrap_or_default(), found.get(1)) {
            ('L', _) => filling.label.to_string(),
            ('D', _) => array('A').map(|array| array.stride(1)).unwrap_or_default(),
            ('M', _) => match self.world.ty {
                Type::Real => "1009.0",
                Type::Double => "1009d0",
                Type::Long => "int(1009,8)",
                _ => "1009",
            }
            .to_owned(),
            (letter, subscripts) => {
                let name = &array(letter).expect("each letter has an array").name;
                match subscripts {
                    Some(_) if filling.transposed => format!("{name}({},{})", &found[2], &found[1]),
                    _ => format!("{name}{}", &found[0][1..]),
                }
            }
        };
        LETTER.replace_all(line, replace).into_owned()
    }
}
