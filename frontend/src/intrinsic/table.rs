//! Finds an intrinsic by its name.

use std::collections::HashMap;
use std::sync::LazyLock;

use oxyc_ir::{Expr, Type, build, fold, library};

use super::operands::{Operand, Operands};
use super::signature::{Expansion, Gives, Takes};
use super::{
    address, bits, character, kinds, matrix, numeric, random, rearrangement, reduction, representation,
    system,
};
use crate::builder::{Array, Builder, Value, record_place};
use crate::options::Options;
use crate::types::{self, is_complex, is_real, kind};

/// Each argument that may be absent doubles the code, so only the first so many of `MAX` and `MIN` may.
const MOST_DOUBTFUL: usize = 10;

pub struct Procedure<T> {
    pub name: &'static str,
    pub dummies: &'static str,
    /// Whether it is applied to each element of arrays.
    pub is_elemental: bool,
    takes: &'static [Takes],
    gives: Option<Gives>,
    expansion: T,
}

#[derive(Clone, Copy)]
pub enum Body {
    Scalar(Expansion<Value>),
    Array(Expansion<Array>),
}

pub type Function = Procedure<Body>;
pub type Subroutine = Procedure<Expansion<()>>;

static FUNCTIONS: LazyLock<HashMap<&str, Function>> = LazyLock::new(|| {
    let mut all = HashMap::new();
    let mut add = |names: &'static str, dummies, takes, gives, is_elemental, expansion| {
        let named =
            |name| (name, Procedure { name, dummies, is_elemental, takes, gives: Some(gives), expansion });
        all.extend(names.split(' ').map(named));
    };
    let elemental = [numeric::TABLE, bits::TABLE, character::TABLE, representation::TABLE].concat();
    let scalar = [character::OF_SCALARS, address::TABLE, kinds::TABLE, system::FUNCTIONS].concat();
    for (table, is_elemental) in [(elemental, true), (scalar, false)] {
        for (names, dummies, takes, gives, expansion) in table {
            add(names, dummies, takes, gives, is_elemental, Body::Scalar(expansion));
        }
    }
    for (names, dummies, takes, gives, expansion) in
        [reduction::TABLE, rearrangement::TABLE, matrix::TABLE, numeric::OF_ORDERS, representation::OF_ARRAYS]
            .concat()
    {
        add(names, dummies, takes, gives, false, Body::Array(expansion));
    }
    all
});

static SUBROUTINES: LazyLock<HashMap<&str, Subroutine>> = LazyLock::new(|| {
    let mut all = HashMap::new();
    for (names, dummies, takes, expansion) in
        [bits::SUBROUTINES, random::SUBROUTINES, system::SUBROUTINES].concat()
    {
        let named = |name| {
            (name, Procedure { name, dummies, is_elemental: name == "mvbits", takes, gives: None, expansion })
        };
        all.extend(names.split(' ').map(named));
    }
    all
});

pub fn function(name: &str) -> Option<&'static Function> {
    FUNCTIONS.get(name)
}

pub fn subroutine(name: &str) -> Option<&'static Subroutine> {
    SUBROUTINES.get(name)
}

impl<T> Procedure<T> {
    fn operands(&self, ty: Type, rank: usize, list: Vec<Option<Operand>>) -> Operands {
        Operands { name: self.name, dummies: self.dummies, ty, rank, list }
    }

    /// Whether an argument may be an optional dummy that is absent. A `DIM` that the result's rank depends on may not.
    pub fn may_be_absent(&self, position: usize) -> bool {
        match self.dummies.split(' ').nth(position) {
            Some("dim?") => self.name.ends_with("shift"),

            Some("...") | None => position < MOST_DOUBTFUL,
            Some(dummy) => dummy.ends_with('?'),
        }
    }

    /// It is never [`Takes::Library`].
    pub fn takes(&self, position: usize) -> Takes {
        match self.takes[position.min(self.takes.len() - 1)] {
            Takes::Library => system::takes(self.name, position),
            takes => takes,
        }
    }

    /// The type of a function's result, given those of its first two arguments.
    pub fn gives(&self, [first, second]: [Option<Type>; 2], options: &Options) -> Option<Type> {
        let kind_if = |fits: fn(Type) -> bool| first.filter(|&ty| fits(ty)).map_or(options.real_kind(), kind);
        Some(match self.gives? {
            Gives::Is(ty) => ty,
            Gives::Integer => options.default_int(),
            Gives::Real => Type::Real(options.real_kind()),
            Gives::Complex => Type::Complex(options.real_kind()),
            Gives::Logical => options.default_logical(),
            Gives::First => first?,
            Gives::Second => second?,
            Gives::Common => types::common(first?, second?)?,
            Gives::Part => types::part(first?),
            Gives::RealPart => Type::Real(kind_if(is_complex)),
            Gives::ComplexOfParts => Type::Complex(kind_if(is_real)),
            Gives::Library => library::routine(self.name)?.1?,
        })
    }
}

impl Function {
    /// Whether it takes arrays as wholes.
    pub fn takes_arrays(&self) -> bool {
        matches!(self.expansion, Body::Array(_))
    }

    /// Where the result is a scalar. `ty` is that of the result.
    pub fn expand(&self, code: &mut Builder, ty: Type, list: Vec<Option<Operand>>) -> Value {
        let args = self.operands(ty, 0, list);
        let value = match self.expansion {
            Body::Scalar(expansion) => expansion(code, &args),
            Body::Array(expansion) => expansion(code, &args).at(code, &[]),
        };
        match value {
            Value::Number(number) => fold::convert(number, ty).into(),
            text => text,
        }
    }

    /// Where it is an array.
    pub fn expand_array(
        &'static self,
        code: &mut Builder,
        ty: Type,
        rank: usize,
        list: Vec<Option<Operand>>,
    ) -> Array {
        let args = self.operands(ty, rank, list);
        if let Body::Array(expansion) = self.expansion {
            return expansion(code, &args);
        }
        let given: Vec<bool> = args.list.iter().map(Option::is_some).collect();
        let operands: Vec<_> =
            (0..given.len()).filter(|&at| given[at]).map(|at| args.array(code, at)).collect();
        let longest = operands.iter().filter_map(|operand| operand.length.clone()).reduce(build::max);
        let length = (ty == Type::Char).then(|| longest.unwrap_or(Expr::long(1)));
        code.elemental(ty, length, operands, move |code, values| {
            let mut values = values.into_iter().map(Operand::Value);
            self.expand(code, ty, given.iter().map(|&is_given| is_given.then(|| values.next())?).collect())
        })
    }
}

impl Subroutine {
    pub fn expand(&self, code: &mut Builder, list: Vec<Option<Operand>>) {
        let args = self.operands(code.options.default_int(), 0, list);
        if !self.is_elemental || !args.list.iter().any(|arg| matches!(arg, Some(Operand::Array(_)))) {
            return (self.expansion)(code, &args);
        }
        let is_updated = |position| matches!(self.takes(position), Takes::Updated(_));
        let operand = |position| match args.array(code, position) {
            variable if is_updated(position) => variable,
            value => code.copy_of(&value),
        };
        let operands: Vec<_> = (0..args.list.len()).map(operand).collect();
        let axes = code.common_axes(&operands.iter().collect::<Vec<_>>());
        code.for_each(&axes, |code, at| {
            let element = |(position, array): (usize, &Array)| match array.at(code, at) {
                variable if is_updated(position) => Some(Operand::Variable(record_place(variable))),
                value => Some(Operand::Value(value)),
            };
            let list = operands.iter().enumerate().map(element).collect();
            self.expand(code, list)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_signature_covers_its_dummies() {
        let functions = FUNCTIONS.values().map(|each| (each.name, each.dummies, each.takes));
        for (name, dummies, takes) in
            functions.chain(SUBROUTINES.values().map(|each| (each.name, each.dummies, each.takes)))
        {
            assert!(dummies.is_empty() || !takes.is_empty(), "{name}");
            if let [Takes::Library] = takes {
                let (function, _) =
                    library::routine(name).unwrap_or_else(|| panic!("{name} is not in the library"));
                let count = dummies.split_whitespace().count();
                let most = function.params.len() + usize::from(function.result.is_some());
                assert!((function.params.len()..=most).contains(&count), "{name}");
            }
        }
    }
}
