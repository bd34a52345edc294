//! Finds an intrinsic by its name.

use std::collections::HashMap;
use std::sync::LazyLock;

use oxyc_ir::{Type, fold, library};

use super::operands::{Operand, Operands};
use super::signature::{Expansion, Gives, Takes};
use super::{address, array, bits, character, numeric, random, representation, system};
use crate::builder::{Builder, Value};
use crate::options::Options;
use crate::types::{self, is_complex, is_real, kind};

pub struct Procedure<T> {
    pub name: &'static str,
    pub dummies: &'static str,
    /// Whether its first argument may be a whole array, where the result is itself an argument.
    pub is_elemental: bool,
    takes: &'static [Takes],
    gives: Option<Gives>,
    expansion: Expansion<T>,
}

pub type Function = Procedure<Value>;
pub type Subroutine = Procedure<()>;

static FUNCTIONS: LazyLock<HashMap<&str, Function>> = LazyLock::new(|| {
    let others = [
        bits::TABLE,
        character::TABLE,
        array::TABLE,
        representation::TABLE,
        address::TABLE,
        system::FUNCTIONS,
    ];
    let mut all = HashMap::new();
    for (table, is_elemental) in
        others.map(|table| (table, false)).into_iter().chain([(numeric::TABLE, true)])
    {
        for &(names, dummies, takes, gives, expansion) in table {
            let named = |name| {
                (name, Procedure { name, dummies, is_elemental, takes, gives: Some(gives), expansion })
            };
            all.extend(names.split(' ').map(named));
        }
    }
    all
});

static SUBROUTINES: LazyLock<HashMap<&str, Subroutine>> = LazyLock::new(|| {
    let mut all = HashMap::new();
    for (names, dummies, takes, expansion) in
        [bits::SUBROUTINES, random::SUBROUTINES, system::SUBROUTINES].concat()
    {
        let named =
            |name| (name, Procedure { name, dummies, is_elemental: false, takes, gives: None, expansion });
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
    /// `ty` is that of the result.
    pub fn expand(&self, code: &mut Builder, ty: Type, list: Vec<Option<Operand>>) -> Value {
        match (self.expansion)(code, &Operands { name: self.name, ty, list }) {
            Value::Number(number) => fold::convert(number, ty).into(),
            text => text,
        }
    }
}

impl Subroutine {
    pub fn expand(&self, code: &mut Builder, list: Vec<Option<Operand>>) {
        (self.expansion)(code, &Operands { name: self.name, ty: code.options.default_int(), list });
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
