//! Types, arrays and their distributions.

use super::Dice;

/// The first and the last of a range of integers.
pub type Span = (i64, i64);

/// A partition and a mapping, and the torus axes that they use as bits.
pub type Cut = (String, u8);

const MAPPINGS: [(&str, u8); 4] = [("ROWWISE", 1), ("COLWISE", 2), ("RING", 3), ("RING", 3)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Short,
    Integer,
    Long,
    Real,
    Double,
    Complex,
    DoubleComplex,
    Logical,
    Text,
}

impl Type {
    pub fn keyword(self) -> &'static str {
        match self {
            Type::Short => "integer*2",
            Type::Integer => "integer",
            Type::Long => "integer*8",
            Type::Real => "real",
            Type::Double => "double precision",
            Type::Complex => "complex",
            Type::DoubleComplex => "complex*16",
            Type::Logical => "logical",
            Type::Text => "character*3",
        }
    }

    /// Whether sums of many small values stay exact in it.
    pub fn accumulates(self) -> bool {
        !matches!(self, Type::Short | Type::Logical | Type::Text)
    }

    pub fn constant(self, value: i64) -> String {
        match self {
            Type::Logical => [".true.", ".false."][value as usize % 2].to_owned(),
            Type::Text => format!("'{:03}'", value % 1000),
            Type::Complex | Type::DoubleComplex => format!("({value},1)"),
            _ => value.to_string(),
        }
    }

    /// A small value of this type that depends on an integer.
    pub fn made_of(self, integer: &str) -> String {
        match self {
            Type::Logical => format!("mod({integer},3).eq.0"),
            Type::Text => format!("'<'//char(48+iand({integer},63))//'>'"),
            Type::Complex | Type::DoubleComplex => format!("cmplx(mod({integer},1009),3)"),
            _ => format!("mod({integer},1009)"),
        }
    }

    /// A default integer that depends on a variable of this type.
    pub fn integer(self, variable: &str) -> String {
        match self {
            Type::Integer => variable.to_owned(),
            Type::Logical => format!("bit#({variable})"),
            Type::Text => format!("ichar({variable}(2:2))"),
            _ => format!("int({variable})"),
        }
    }
}

#[derive(Clone)]
pub struct Array {
    /// Names that agree up to an underscore share their storage.
    pub name: String,
    pub ty: Type,
    /// Each covers 1 to n at least.
    pub dims: Vec<Span>,
    /// Whether its values are always from 1 to n, so that they serve as subscripts.
    pub index: bool,
    /// Whether it is a dummy whose leading dimension is an argument.
    pub loose: bool,
    /// One for each dimension, or none if it is not distributed.
    pub cuts: Vec<Cut>,
    /// In `COMMON`, the length of a vector of its type that stands just before it.
    pub lead: Option<i64>,
}

impl Array {
    pub fn random(dice: &Dice, name: String, n: i64, ty: Type, rank: usize) -> Array {
        let dim =
            |_| (dice.pick([1, 1, 1, 1, 0, 0, -2]), dice.pick([n, n, n, n + 1, n + 1, n + 3, 2 * n + 1]));
        Array {
            name,
            ty,
            dims: (0..rank).map(dim).collect(),
            index: false,
            loose: false,
            cuts: Vec::new(),
            lead: None,
        }
    }

    pub fn storage(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }

    /// The same storage as a vector.
    pub fn flat(&self, suffix: &str) -> Array {
        Array {
            name: format!("{}_{suffix}", self.name),
            dims: vec![(1, self.size())],
            cuts: Vec::new(),
            ..*self
        }
    }

    pub fn at(&self, subscripts: impl IntoIterator<Item = String>) -> String {
        format!("{}({})", self.name, join(subscripts))
    }

    /// Given the value of `n`, it states the upper bounds in terms of that name.
    pub fn declaration(&self, n: Option<i64>) -> String {
        let upper = |high: i64| n.map_or(high.to_string(), |n| plus("n", high - n));
        let dim = |&(low, high): &Span| if low == 1 { upper(high) } else { format!("{low}:{}", upper(high)) };
        format!("{} {}", self.ty.keyword(), self.at(self.dims.iter().map(dim)))
    }

    pub fn size(&self) -> i64 {
        self.elements_below(self.dims.len())
    }

    pub fn stride(&self, dim: usize) -> String {
        if self.loose && dim > 0 { format!("ld{}", self.name) } else { self.elements_below(dim).to_string() }
    }

    fn elements_below(&self, dim: usize) -> i64 {
        self.dims[..dim].iter().map(|(low, high)| high - low + 1).product()
    }

    pub fn distribute(&mut self, dice: &Dice) {
        let rank = self.dims.len() as i64;
        let first = dice.between(0, rank - 1);
        let both = rank > 1 && dice.chance(45);
        let cut = random_cut(dice, if both { dice.pick([1, 2]) } else { 0 }).expect("an axis is free");
        self.cuts = vec![("*".to_owned(), 0); rank as usize];
        if let Some(second) = random_cut(dice, cut.1).filter(|_| both) {
            self.cuts[((first + dice.between(1, rank - 1)) % rank) as usize] = second;
        }
        self.cuts[first as usize] = cut;
    }

    pub fn directive(&self, dice: &Dice) -> Option<String> {
        if self.cuts.is_empty() {
            return dice.chance(20).then(|| format!("$LOCAL {}", self.name));
        }
        let class = dice.pick(["SINGLECOPY", "SINGLECOPY", "SINGLECOPY", "MULTICOPY"]);
        Some(format!("${class} {}", self.at(self.cuts.iter().map(|(words, _)| words.clone()))))
    }
}

/// One that keeps off the axes that are taken.
pub fn random_cut(dice: &Dice, taken: u8) -> Option<Cut> {
    let (mapping, axes) = dice.among(MAPPINGS.into_iter().filter(|mapping| mapping.1 & taken == 0))?;
    let partition =
        if dice.chance(60) { "SPLIT" } else { dice.pick(["SCATTER", "SCATTER", "SCATTER(2)", "SCATTER(3)"]) };
    Some((format!("{partition} {mapping}"), axes))
}

pub fn join(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(",")
}

pub fn plus(text: &str, offset: i64) -> String {
    if offset == 0 { text.to_owned() } else { format!("{text}{offset:+}") }
}
