//! Expressions of a wanted type and shape. One factor of each product of reals is small.

use super::designators::sections;
use super::scope::{Scope, Type};

#[derive(Clone)]
pub struct Expr {
    pub text: String,
    ty: Type,
    shape: Vec<i64>,
    /// Shorter ones of the same type and shape, the shortest first.
    pub simpler: Vec<String>,
}

impl Expr {
    pub fn leaf(text: String, ty: Type, shape: &[i64]) -> Expr {
        Expr { text, ty, shape: shape.to_vec(), simpler: Vec::new() }
    }

    /// gfortran 12 gives an allocatable the shape of the operand of a bare `SUM` or `TRANSPOSE`.
    pub fn for_reallocation(self) -> String {
        let is_bare = ["sum(", "product(", "transpose("].iter().any(|name| self.text.starts_with(name));
        if is_bare { format!("({})", self.text) } else { self.text }
    }

    /// Each `@` of the pattern is the next operand.
    pub fn of(pattern: &str, operands: &[Expr], ty: Type, shape: &[i64]) -> Expr {
        let spell = |changed: usize, other: &str| {
            let texts =
                operands.iter().enumerate().map(|(at, each)| if at == changed { other } else { &each.text });
            pattern
                .split('@')
                .zip(texts.chain([""]))
                .flat_map(|(piece, text)| [piece, text])
                .collect::<String>()
        };
        let mut simpler = Vec::new();
        for (at, operand) in operands.iter().enumerate() {
            if operand.ty == ty && operand.shape == shape {
                simpler.extend(operand.simpler.iter().chain([&operand.text]).cloned());
            }
            simpler.extend(operand.simpler.iter().map(|other| spell(at, other)));
        }
        simpler.sort_by_key(String::len);
        simpler.truncate(10);
        Expr { text: spell(usize::MAX, ""), ty, shape: shape.to_vec(), simpler }
    }
}

/// A pattern for [`Expr::of`], and its operands.
type Formula = (String, Vec<Expr>);

fn constructor(numbers: &[i64]) -> String {
    format!("[{}]", numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
}

impl Scope<'_> {
    pub fn expr(&self, ty: Type, shape: &[i64], depth: i64) -> Expr {
        let formula = match self.dice.between(0, 99) {
            _ if depth <= 0 => None,
            _ if ty == Type::Logical && self.dice.chance(50) => Some(self.elemental(ty, shape, depth - 1)),
            0..15 => None,
            15..62 => Some(self.elemental(ty, shape, depth - 1)),
            _ if self.is_masked => Some(self.elemental(ty, shape, depth - 1)),
            62..78 => self.rearrangement(ty, shape, depth - 1),
            78..92 => self.reduction(ty, shape, depth - 1),
            _ => self.function_reference(ty, shape, depth - 1),
        };
        let (pattern, operands) = match formula {
            Some(formula) => formula,
            None if shape.is_empty() && self.dice.chance(25) => return self.constant(ty),
            None => match self.part(ty, &sections(shape), true) {
                Some(part) => return Expr::leaf(part.text, ty, shape),
                None if shape.is_empty() => return self.constant(ty),
                None => self.made_up(ty, shape),
            },
        };
        Expr::of(&pattern, &operands, ty, shape)
    }

    /// It may be a scalar.
    pub fn conforming(&self, ty: Type, shape: &[i64], depth: i64) -> Expr {
        self.expr(ty, if self.dice.chance(15) { &[] } else { shape }, depth)
    }

    pub fn mask(&self, shape: &[i64]) -> Expr {
        self.expr(Type::Logical, shape, 1)
    }

    fn constant(&self, ty: Type) -> Expr {
        let text = match ty {
            Type::Integer if !self.loops.is_empty() && self.dice.chance(50) => {
                format!("i{}", self.dice.pick(0..self.loops.len()))
            }
            Type::Integer => self.dice.between(0, 9).to_string(),
            Type::Real => self.dice.pick(["0d0", "1d0", "2d0", "7d0", "0.5d0", "1.1d0"]).to_owned(),
            Type::Logical => self.dice.pick([".true.", ".false."]).to_owned(),
        };
        Expr::leaf(text, ty, &[])
    }

    /// Where no variable has room for the shape.
    fn made_up(&self, ty: Type, shape: &[i64]) -> Formula {
        match *shape {
            _ if ty == Type::Logical => ("(@ > 0)".to_owned(), vec![self.expr(Type::Integer, shape, 0)]),
            [extent] => {
                let (index, factor) = (self.in_loop(extent).1, self.dice.between(2, 9));
                let zero = if ty == Type::Real { "0d0*z" } else { "z" };
                (format!("[(mod({factor}*{index}, 11) + {zero}, {index} = 1, {extent})]"), Vec::new())
            }
            _ => self.spread(ty, shape, 0),
        }
    }

    fn implied_do(&self, ty: Type, extent: i64, depth: i64) -> Formula {
        let (inner, index) = self.in_loop(extent);
        (format!("[(@, {index} = 1, z+{extent})]"), vec![inner.expr(ty, &[], depth)])
    }

    fn spread(&self, ty: Type, shape: &[i64], depth: i64) -> Formula {
        let (dim, mut rest) = (self.dice.pick(0..shape.len()), shape.to_vec());
        let copies = rest.remove(dim);
        (format!("spread(@, {}, {})", dim + 1, self.number(copies)), vec![self.expr(ty, &rest, depth)])
    }

    fn elemental(&self, ty: Type, shape: &[i64], depth: i64) -> Formula {
        use Type::{Integer, Logical, Real};
        let number = self.dice.pick([Integer, Real]);
        let common = [
            "(@ + @)",
            "(@ + @)",
            "(@ - @)",
            "(@ + 3*@)",
            "(2*@ - @)",
            "max(@, @)",
            "min(@, @)",
            "abs(@)",
            "(-@)",
        ];
        let (pattern, operand): (&str, Type) = match (ty, self.dice.between(0, 99)) {
            (_, 0..6) => {
                let operands =
                    vec![self.expr(ty, shape, depth), self.conforming(ty, shape, depth), self.mask(shape)];
                return ("merge(@, @, @)".to_owned(), operands);
            }
            (Logical, 6..75) => {
                (self.dice.pick(["(@ > @)", "(@ <= @)", "(@ /= @)", "(@ > 0)", "(@ < 9)"]), number)
            }
            (Logical, _) => {
                (self.dice.pick(["(@ .and. @)", "(@ .or. @)", "(@ .neqv. @)", "(.not. @)"]), Logical)
            }
            (_, 6..70) => (self.dice.pick(common), ty),
            (Integer, 70..92) => (
                self.dice.pick([
                    "(@*@)",
                    "(@/3)",
                    "modulo(@, 7)",
                    "mod(@, 5)",
                    "ieor(@, @)",
                    "ishft(z + @, -2)",
                ]),
                ty,
            ),
            (Integer, _) => {
                (self.dice.pick(["int(mod(@, 50d0))", "nint(mod(@, 9d0))", "floor(mod(@, 9d0))"]), Real)
            }
            (Real, 70..92) => (
                self.dice.pick([
                    "(@/3)",
                    "(0.25d0*(@ + @))",
                    "(@*min(abs(@), 5d0))",
                    "sqrt(abs(@))",
                    "(@/(1 + abs(@)))",
                ]),
                ty,
            ),
            (Real, _) => (self.dice.pick(["real(@, 8)", "(0.5d0*@)"]), Integer),
        };
        let mut operands = vec![self.expr(operand, shape, depth)];
        operands.extend(pattern.matches('@').skip(1).map(|_| self.conforming(operand, shape, depth)));
        (pattern.to_owned(), self.dice.shuffled(operands))
    }

    fn rearrangement(&self, ty: Type, shape: &[i64], depth: i64) -> Option<Formula> {
        let (dim, size) = (self.dice.among(0..shape.len())?, shape.iter().product::<i64>());
        let mut rest = shape.to_vec();
        let extent = rest.remove(dim);
        let same = || self.expr(ty, shape, depth);
        let shift = || match self.dice.chance(75) {
            true => Expr::leaf(self.number(self.dice.between(-3, 3)), Type::Integer, &[]),
            false => Expr::of("mod(@, 5)", &[self.expr(Type::Integer, &rest, 0)], Type::Integer, &rest),
        };
        let dim = self.number(dim as i64 + 1);
        Some(match (self.dice.between(0, 11), shape) {
            _ if size == 0 => return None,
            (0 | 1, _) => (format!("cshift(@, @, {dim})"), vec![same(), shift()]),
            (2, _) => (format!("eoshift(@, @, dim={dim})"), vec![same(), shift()]),
            (3, _) => {
                (format!("eoshift(@, @, @, {dim})"), vec![same(), shift(), self.conforming(ty, &rest, 0)])
            }
            (4, _) => self.spread(ty, shape, depth),
            (5, _) => {
                let vector = self.expr(ty, &[size], 0);
                (
                    "unpack(@, @, @)".to_owned(),
                    vec![vector, self.mask(shape), self.conforming(ty, shape, depth)],
                )
            }
            (6, _) => {
                let from = self.dice.pick([
                    vec![size],
                    self.dice.shuffled(shape.to_vec()),
                    vec![extent, size / extent],
                ]);
                let order = constructor(&self.dice.shuffled(1..=shape.len() as i64));
                let order = if self.dice.chance(30) { format!(", order={order}") } else { String::new() };
                (format!("reshape(@, {}{order})", constructor(shape)), vec![self.expr(ty, &from, depth)])
            }
            (7, [_]) => ("pack(@, @, @)".to_owned(), vec![same(), self.mask(shape), self.expr(ty, shape, 0)]),
            (8, [_]) => self.implied_do(ty, extent, depth),
            (9, [_]) if extent > 1 => {
                let first = self.dice.between(1, extent - 1);
                let piece = |extent| {
                    if extent == 1 { self.expr(ty, &[], depth) } else { self.expr(ty, &[extent], depth) }
                };
                ("[@, @]".to_owned(), vec![piece(first), piece(extent - first)])
            }
            (7..=9, &[rows, columns]) => {
                ("transpose(@)".to_owned(), vec![self.expr(ty, &[columns, rows], depth)])
            }
            (_, [_] | [_, _]) => {
                let inner = self.further_extent(shape);
                let shapes = match *shape {
                    [rows, columns] => [vec![rows, inner], vec![inner, columns]],
                    _ if self.dice.chance(60) => [vec![extent, inner], vec![inner]],
                    _ => [vec![inner], vec![inner, extent]],
                };
                // Its `MATMUL` crashes on some negative strides.
                let factor = |shape: Vec<i64>| match self.factor(ty, &shape, depth) {
                    own if own.text.contains(":-") || own.text.contains(":z-") => {
                        Expr::of("(@)", &[own], ty, &shape)
                    }
                    own => own,
                };
                ("matmul(@, @)".to_owned(), shapes.map(factor).into())
            }
            _ => return None,
        })
    }

    /// Its products and their sums are exact.
    fn factor(&self, ty: Type, shape: &[i64], depth: i64) -> Expr {
        let settled =
            |shape: &[i64]| self.writable_part(ty, &sections(shape), false).filter(|_| self.is_settled);
        let turned: Vec<_> = shape.iter().rev().copied().collect();
        let text = match settled(&turned).filter(|_| shape.len() == 2 && self.dice.chance(30)) {
            Some(part) => Some(format!("transpose({})", part.text)),
            None => settled(shape).map(|part| part.text),
        };
        match text {
            Some(text) if ty == Type::Real || self.dice.chance(50) => Expr::leaf(text, ty, shape),
            _ if ty == Type::Real => {
                let whole = Expr::of("anint(mod(@, 9d0))", &[self.expr(ty, shape, depth)], ty, shape);
                Expr { simpler: Vec::new(), ..whole }
            }
            _ => Scope { may_gather: false, ..self.clone() }.expr(ty, shape, depth),
        }
    }

    fn reduction(&self, ty: Type, shape: &[i64], depth: i64) -> Option<Formula> {
        use Type::{Integer, Logical, Real};
        let (mut from, mut dim) = (shape.to_vec(), String::new());
        if shape.len() > 2 || shape.contains(&0) {
            return None;
        } else if shape.is_empty() && self.dice.chance(70) {
            from = self.some_shape(self.dice.pick([1, 1, 2, 2, 3]));
        } else {
            let at = self.dice.pick(0..=shape.len());
            from.insert(at, self.further_extent(shape));
            dim = format!(", dim={}", self.number(at as i64 + 1));
        }
        let inner = Scope { repeats: self.repeats * from.iter().product::<i64>(), ..self.clone() };
        let number = self.dice.pick([Integer, Real]);
        let (name, operand) = match (ty, self.dice.between(0, 9)) {
            (Logical, _) => (self.dice.pick(["any", "all", "parity"]), Logical),
            (_, 0) if from.len() == 1 => {
                let factors = vec![inner.expr(ty, &from, depth), inner.factor(ty, &from, depth)];
                return Some(("dot_product(@, @)".to_owned(), factors));
            }
            (Integer, 1 | 2) => ("count", Logical),
            (Integer, 3 | 4) if !dim.is_empty() => (self.dice.pick(["maxloc", "minloc", "findloc"]), number),
            (Integer, 5) => (self.dice.pick(["product", "iparity", "iany"]), ty),
            _ => (self.dice.pick(["sum", "sum", "sum", "maxval", "minval"]), ty),
        };
        let mut operands = vec![inner.expr(operand, &from, depth)];
        let sought =
            if name == "findloc" { format!(", {}", self.constant(operand).text) } else { String::new() };
        let mut pattern = format!("{name}(@{sought}{dim}");
        // gfortran 12 gets `FINDLOC` wrong under a mask.
        let is_masked = operand != Logical && name != "findloc" && self.dice.chance(30);
        if is_masked {
            pattern += ", mask=@";
            operands.push(inner.mask(&from));
        }
        pattern += if name.ends_with("loc") && self.dice.chance(30) { ", back=.true.)" } else { ")" };
        // The extreme of no reals is huge.
        if is_masked && ty == Real && name.ends_with("val") {
            pattern = format!("max(-1d9, min(1d9, {pattern}))");
            return Some((
                "@".to_owned(),
                vec![Expr { simpler: Vec::new(), ..Expr::of(&pattern, &operands, ty, shape) }],
            ));
        }
        Some((pattern, operands))
    }

    pub fn string(&self, depth: i64) -> String {
        let (inner, integer) = (|| self.string(depth - 1), || self.expr(Type::Integer, &[], 1).text);
        match if depth > 0 { self.dice.between(0, 9) } else { 0 } {
            0..=2 => self.dice.pick(["'oxy'", "' gen '", "''", "'a'", "'  two words  '"]).to_owned(),
            3 | 4 => format!("{} // {}", inner(), inner()),
            5 => format!("{}({})", self.dice.pick(["trim", "adjustl", "adjustr"]), inner()),
            6 => format!("repeat({}, modulo({}, 3))", inner(), integer()),
            7 => format!("achar(97 + modulo({}, 26))", integer()),
            8 => format!("numeral({})", integer()),
            _ => format!("mirror({})", inner()),
        }
    }
}
