//! The code that is written out: `idioms.txt`, and the types and procedures in `library.txt`.

use super::scope::{Scope, Type};
use crate::generator::tree::Node;

/// The entries of a file, each with the rest of its `==` line.
fn entries(text: &'static str) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
    text.split("\n== ").skip(1).map(|entry| {
        let mut lines = entry.lines().filter(|line| !line.is_empty());
        (lines.next().unwrap_or_default(), lines.collect())
    })
}

/// What stands before the module's `CONTAINS`, and after it.
pub fn library() -> (Vec<Node>, Vec<Node>) {
    let (mut types, mut procedures) = (Vec::new(), Vec::new());
    for (name, lines) in entries(include_str!("library.txt")) {
        let mut parts = lines.split(|line| *line == "--");
        for (list, lines) in [&mut types, &mut procedures].into_iter().zip(&mut parts) {
            list.push(Node::lines(lines.iter().copied()).global(name));
        }
    }
    (types, procedures)
}

impl Scope<'_> {
    pub fn idiom(&self) -> Node {
        let (_, lines) = self.dice.pick(entries(include_str!("idioms.txt")));
        let marked =
            |mark: &str| -> Vec<_> { lines.iter().filter_map(|line| line.strip_prefix(mark)).collect() };
        let opening = lines.iter().filter(|line| !line.starts_with(['?', '.'])).map(|line| self.filled(line));
        let mut body = vec![Node::lines(opening).needed()];
        for _ in 0..self.dice.between(3, 7) {
            body.push(Node::line(self.filled(self.dice.pick(marked("? ")))));
            body.extend(self.dice.chance(40).then(|| Node::lines(marked(". "))));
        }
        body.push(Node::lines(marked(". ")));
        Node::line("block").around(body, "end block")
    }

    fn filled(&self, line: &str) -> String {
        let Some((before, (hole, after))) =
            line.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        else {
            return line.to_owned();
        };
        let array = |rank| self.expr(Type::Integer, &self.some_shape(rank), 1).for_reallocation();
        let text = match hole {
            "integer" => array(0),
            "vector" => array(1),
            "matrix" => array(2),
            "real" => self.expr(Type::Real, &[], 1).text,
            "logical" => self.mask(&[]).text,
            "string" => self.string(2),
            _ => self.dice.pick(hole.split('|')).to_owned(),
        };
        format!("{before}{text}{}", self.filled(after))
    }
}
