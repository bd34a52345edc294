//! Reads the parts that [ordered loops](super::ordered) are mixed from. `ingredients.txt` holds them, and explains its form.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::{Dice, Kinds};

const INGREDIENTS: &str = include_str!("ingredients.txt");

static CHOICE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^{}]*)\}").expect("a valid pattern"));
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<([A-Z]+)>").expect("a valid pattern"));

/// A paragraph, with its choices made.
pub struct Ingredient {
    /// All of it goes from a program once nothing uses this name.
    pub key: String,
    parts: Vec<(char, String)>,
}

impl Ingredient {
    /// One of these kinds. `number` is its own, and `meaning` gives that of a word, afresh for each use.
    pub fn random(dice: &Dice, kinds: Kinds, number: i64, meaning: &dyn Fn(&str) -> String) -> Ingredient {
        let kind = dice.pick(kinds.names());
        let paragraph = dice.pick(INGREDIENTS.split("\n\n").filter(|text| text.starts_with(kind)));
        let paragraph = paragraph.replace('@', &number.to_string());
        let mut lines = paragraph.lines();
        let key =
            lines.next().and_then(|title| title.split(' ').nth(1)).expect("the title has a name").to_owned();
        let (mut parts, mut bound) = (Vec::new(), Vec::<(String, String)>::new());
        for line in lines {
            let text = CHOICE
                .replace_all(&line[2..], |choice: &Captures| dice.pick(choice[1].split('|')).to_owned());
            let text = WORD.replace_all(&text, |word: &Captures| {
                bound
                    .iter()
                    .find(|own| own.0 == word[1])
                    .map_or_else(|| meaning(&word[1]), |own| own.1.clone())
            });
            match (char::from(line.as_bytes()[0]), text.split_once(' ')) {
                ('=', Some((word, value))) => bound.push((word.to_owned(), value.to_owned())),
                (letter, _) => parts.push((letter, text.into_owned())),
            }
        }
        Ingredient { key, parts }
    }

    /// The parts that start with a letter, each as its lines.
    pub fn parts(&self, letter: char) -> impl Iterator<Item = Vec<&str>> {
        let own = self.parts.iter().filter(move |part| part.0 == letter);
        own.map(|part| part.1.split(';').filter(|line| !line.is_empty()).collect())
    }

    pub fn lines(&self, letter: char) -> impl Iterator<Item = &str> {
        self.parts(letter).flatten()
    }

    /// The names of the variables that it declares outside `COMMON`.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.lines('d').filter_map(|line| line.split([' ', '(']).nth(1))
    }
}
