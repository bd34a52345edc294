//! Folds a stream of events into nested repetitions: `a b b b a b b b` becomes `2 x (a, 3 x b)`.

use std::collections::HashMap;
use std::hash::Hash;

/// The most events, plain or compound, in a body that is found to repeat.
const LONGEST_BODY: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Plain(usize),
    Repeat { body: usize, times: u64 },
}

/// Numbers distinct values in the order of their coming.
struct Numbering<T> {
    values: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Numbering { values: Vec::new(), numbers: HashMap::new() }
    }

    fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

/// Streams that one folder folds are equal exactly if their items are.
pub struct Folder<T> {
    events: Numbering<T>,
    bodies: Numbering<Vec<Item>>,
}

impl<T: Clone + Eq + Hash> Folder<T> {
    pub fn new() -> Self {
        Folder { events: Numbering::new(), bodies: Numbering::new() }
    }

    pub fn event(&self, number: usize) -> &T {
        &self.events.values[number]
    }

    pub fn body(&self, number: usize) -> &[Item] {
        &self.bodies.values[number]
    }

    pub fn fold(&mut self, stream: impl Iterator<Item = T>) -> Vec<Item> {
        let mut items = Vec::new();
        for event in stream {
            items.push(Item::Plain(self.events.number(event)));
            while self.fold_end(&mut items) {}
        }
        items
    }

    /// Joins the last items to a repetition of them, or to a copy of them, that stands just before.
    fn fold_end(&mut self, items: &mut Vec<Item>) -> bool {
        for start in (1..items.len()).rev().take(LONGEST_BODY) {
            let (before, end) = items.split_at(start);
            let (from, folded) = match before[start - 1] {
                Item::Repeat { body, times } if self.body(body) == end => {
                    (start - 1, Item::Repeat { body, times: times + 1 })
                }
                last if Some(&last) == end.last() && before.ends_with(end) => {
                    (start - end.len(), Item::Repeat { body: self.bodies.number(end.to_vec()), times: 2 })
                }
                _ => continue,
            };
            items.truncate(from);
            items.push(folded);
            return true;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(folder: &Folder<char>, items: &[Item]) -> String {
        let show_item = |item: &Item| match *item {
            Item::Plain(event) => folder.event(event).to_string(),
            Item::Repeat { body, times } => format!("{times}({})", show(folder, folder.body(body))),
        };
        items.iter().map(show_item).collect()
    }

    #[test]
    fn finds_nested_repetitions() {
        for (stream, folded) in
            [("", ""), ("abc", "abc"), ("xabbbcabbbcabbbcy", "x3(a3(b)c)y"), ("ababa", "2(ab)a")]
        {
            let mut folder = Folder::new();
            let items = folder.fold(stream.chars());
            assert_eq!(show(&folder, &items), folded);
        }
    }
}
