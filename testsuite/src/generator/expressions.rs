//! Subscripts, values and conditions.

use super::data::{Array, Span, plus};
use super::scope::{Index, Scope};

impl Scope<'_> {
    /// Brings any integer into 1 to n.
    pub fn wrapped(&self, value: &str) -> String {
        format!("1+mod(iand({value},1023),{})", self.n)
    }

    /// `c*i+d` within a range, if it can be.
    fn affine(&self, (name, (first, last)): &Index, (low, high): Span) -> Option<String> {
        let scale = if self.dice.chance(if self.regular { 90 } else { 75 }) {
            1
        } else {
            self.dice.pick([-1, -1, 2, -2])
        };
        let (least, most) = ((scale * first).min(scale * last), (scale * first).max(scale * last));
        let near = self.dice.pick([0, 0, 0, 0, 0, 1, 1, -1, -1, 2, -3]);
        let offset = (low - least <= high - most).then(|| near.clamp(low - least, high - most))?;
        Some(match scale {
            1 => plus(name, offset),
            -1 => format!("{offset}-{name}"),
            _ => plus(&format!("{scale}*{name}"), offset),
        })
    }

    /// `favourite` is the loop variable that suits the dimension.
    pub fn subscript(&self, bounds: Span, favourite: Option<&Index>, depth: u32) -> String {
        let dice = self.dice;
        let any_loop = || dice.among(&self.loops);
        let found = match dice.between(0, 99) {
            0..58 => favourite.and_then(|variable| self.affine(variable, bounds)),
            58..90 if self.regular => favourite.and_then(|variable| self.affine(variable, bounds)),
            58..66 => any_loop().and_then(|variable| self.affine(variable, bounds)),
            66..69 => any_loop().zip(any_loop()).and_then(|((i, a), (j, b))| {
                let sum = (format!("({i}+{j})"), (a.0 + b.0, a.1 + b.1));
                let difference = (format!("({i}-{j})"), (a.0 - b.1, a.1 - b.0));
                self.affine(&dice.pick([sum, difference]), bounds)
            }),
            69..83 if depth < 2 => self.index_element(depth + 1),
            83..86 => any_loop()
                .map(|(i, _)| self.wrapped(&format!("{}*{i}+{}", dice.between(1, 5), dice.between(0, 9)))),
            86..88 => any_loop().map(|(i, _)| format!("max(1,min(n,{}))", plus(i, dice.between(-2, 2)))),
            88..90 if depth < 1 => Some(self.wrapped(&self.term(depth + 1))),
            90..97 => dice.among(&self.indices).and_then(|variable| self.affine(variable, bounds)),
            _ => Some(dice.between(bounds.0, bounds.1).to_string()),
        };
        let plain = favourite
            .or(dice.among(&self.indices))
            .filter(|(_, span)| bounds.0 <= span.0 && span.1 <= bounds.1);
        found
            .or(plain.map(|(name, _)| name.clone()))
            .unwrap_or_else(|| dice.between(bounds.0, bounds.1).to_string())
    }

    pub fn index_element(&self, depth: u32) -> Option<String> {
        let array = self.dice.among(self.readable.iter().filter(|array| array.index))?;
        Some(self.element_at(array, depth))
    }

    fn element_at(&self, array: &Array, depth: u32) -> String {
        let rank = array.dims.len();
        let turn = usize::from(self.dice.chance(if self.by_dim.is_empty() { 25 } else { 10 }));
        let subscripts = array.dims.iter().enumerate().map(|(dim, &bounds)| {
            let favourite = match self.by_dim.len() {
                0 => self.loops.iter().rev().nth((dim + turn) % rank.max(2)),
                laid if laid == rank => {
                    self.loops.get(self.by_dim[(dim + turn) % rank]).or(self.loops.last())
                }
                _ => self.dice.among(&self.loops),
            };
            self.subscript(bounds, favourite.or(self.loops.last().filter(|_| rank == 1)), depth)
        });
        self.disguised(array, subscripts.collect())
    }

    pub fn element(&self, array: &Array) -> String {
        self.element_at(array, 0)
    }

    /// A default integer.
    pub fn term(&self, depth: u32) -> String {
        let dice = self.dice;
        let found = match dice.between(0, 99) {
            0..68 => dice.among(&self.readable).map(|array| array.ty.integer(&self.element_at(array, depth))),
            68..80 => dice.among(&self.scalars).cloned(),
            80..90 => dice.among(self.loops.iter().chain(&self.indices)).map(|(name, _)| name.clone()),
            90..93 if depth == 0 => {
                Some(format!("{}({},{})", dice.pick(["max", "min", "ieor"]), self.term(1), self.term(1)))
            }
            93..98 if depth == 0 => self.function_reference(),
            _ => None,
        };
        found.unwrap_or_else(|| dice.between(1, 9).to_string())
    }

    pub fn terms(&self) -> Vec<String> {
        let term = |_| format!("{}{}", self.dice.pick(["", "", "", "2*", "3*"]), self.term(0));
        (0..self.dice.pick([1, 2, 2, 3])).map(term).collect()
    }

    pub fn condition(&self) -> String {
        let dice = self.dice;
        let simple = || match (dice.between(0, 3), dice.among(&self.loops)) {
            (0, Some((name, _))) => {
                format!(
                    "{name}.{}.{}",
                    dice.pick(["gt", "le", "ne", "eq"]),
                    self.subscript((1, self.n), None, 1)
                )
            }
            (1, _) => format!("{}.{}.{}", self.term(0), dice.pick(["gt", "le"]), self.term(0)),
            _ => format!("mod({},{}).{}.0", self.term(0), dice.between(2, 4), dice.pick(["eq", "ne"])),
        };
        if dice.chance(12) {
            format!("{} .{}. {}", simple(), dice.pick(["and", "or"]), simple())
        } else {
            simple()
        }
    }

    /// A section of an array, and the torus axes of the dimensions that it narrows.
    pub fn section(&self, array: &Array, ranges: bool) -> (String, u8) {
        let mut axes = 0;
        let text = array.at(array.dims.iter().enumerate().map(|(dim, &bounds)| {
            let at = || self.subscript(bounds, self.loops.last(), 2);
            if dim + 1 < array.dims.len() && self.dice.chance(50) || dim > 0 && self.dice.chance(25) {
                return "*".to_owned();
            }
            axes |= array.cuts.get(dim).map_or(3, |cut| cut.1);
            if ranges && self.dice.chance(60) {
                format!("{}:{}", at(), self.dice.pick([at(), "n".to_owned()]))
            } else {
                at()
            }
        }));
        (text, axes)
    }
}
