//! Variables, distributions, and what a statement can see where it stands.

use std::cell::Cell;

use super::Dice;

/// The first and the last of a range of integers.
pub type Span = (i64, i64);

pub const MAPPINGS: [(&str, u8); 4] = [("ROWWISE", 1), ("COLWISE", 2), ("RING", 3), ("RING", 3)];

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub ty: &'static str,
    /// Each covers 1 to n at least.
    pub dims: Vec<Span>,
    /// Whether its values are always from 1 to n, so that they serve as subscripts.
    pub index: bool,
    /// Each dimension's partition and mapping, and the torus axes that it uses. Empty if not distributed.
    pub cuts: Vec<(String, u8)>,
}

impl Array {
    pub fn random(dice: &Dice, name: String, n: i64, ty: &'static str, rank: usize) -> Array {
        let dim = |_| (dice.pick([1, 1, 1, 1, 0, -2]), dice.pick([n, n, n, n + 1, n + 3, 2 * n + 1]));
        Array { name, ty, dims: (0..rank).map(dim).collect(), index: false, cuts: Vec::new() }
    }

    pub fn declarator(&self) -> String {
        let dim = |&(low, high): &Span| if low == 1 { high.to_string() } else { format!("{low}:{high}") };
        format!("{}({})", self.name, join(self.dims.iter().map(dim)))
    }

    pub fn size(&self) -> i64 {
        self.dims.iter().map(|(low, high)| high - low + 1).product()
    }

    /// Picks a distribution, and returns its directive.
    pub fn distribute(&mut self, dice: &Dice) -> String {
        let rank = self.dims.len() as i64;
        let first = dice.between(0, rank - 1);
        let second = (rank > 1 && dice.chance(40)).then(|| (first + dice.between(1, rank - 1)) % rank);
        let mapping = dice.pick(&MAPPINGS[..if second.is_some() { 2 } else { 4 }]);
        let cut = |(word, axes): (&str, u8)| (format!("{} {word}", partition(dice)), axes);
        self.cuts = vec![("*".to_owned(), 0); rank as usize];
        self.cuts[first as usize] = cut(*mapping);
        if let Some(second) = second {
            self.cuts[second as usize] = cut(MAPPINGS[2 - usize::from(mapping.1)]);
        }
        let class = dice.pick(["SINGLECOPY", "SINGLECOPY", "MULTICOPY"]);
        format!("${class} {}({})", self.name, join(self.cuts.iter().map(|(words, _)| words.clone())))
    }
}

pub fn partition(dice: &Dice) -> &'static str {
    dice.pick(["SPLIT", "SPLIT", "SPLIT", "SPLIT", "SCATTER", "SCATTER", "SCATTER(2)", "SCATTER(3)"])
}

pub fn join(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(",")
}

/// A procedure that takes arrays shaped like its dummies, then a subscript, then a variable.
#[derive(Clone)]
pub struct Procedure {
    pub name: String,
    pub dummies: Vec<Array>,
    /// A function writes nothing outside itself.
    pub function: bool,
}

/// What stays the same throughout a program.
pub struct World<'a> {
    pub dice: &'a Dice,
    pub n: i64,
    /// The type of most arrays, and of the vectors that the kernels take.
    pub ty: &'static str,
    pub last_number: Cell<i64>,
}

impl World<'_> {
    /// For labels, and for names that no other unit has.
    pub fn fresh_number(&self) -> i64 {
        self.last_number.set(self.last_number.get() + 1);
        self.last_number.get()
    }
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub world: &'a World<'a>,
    pub dice: &'a Dice,
    pub n: i64,
    /// The arrays that may be read, and those that may be written.
    pub readable: Vec<Array>,
    pub writable: Vec<Array>,
    /// The scalars that may be read.
    pub scalars: Vec<String>,
    /// The scalars that are known to lie in a range.
    pub indices: Vec<(String, Span)>,
    /// The variables of the enclosing loops, outermost first.
    pub loops: Vec<(String, Span)>,
    pub procedures: &'a [Procedure],
    /// The torus axes that enclosing directives use.
    pub axes: u8,
    /// Whether it is inside a loop or block that might be shared out.
    pub nested: bool,
    /// Whether to keep to what lets that loop be shared out.
    pub tame: bool,
    /// Whether it is in a function.
    pub pure: bool,
    /// Whether it is in the main program, where no two names overlap.
    pub main: bool,
}
