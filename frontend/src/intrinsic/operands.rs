//! The evaluated arguments of a reference to an intrinsic.

use oxyc_ir::{Arg, Expr, Place, Text, Type};

use crate::builder::{Array, Builder, Value};

#[derive(Clone)]
pub enum Operand {
    /// A character variable is its text.
    Value(Value),
    /// A variable that is not of character type. It may be a whole array.
    Variable(Place),
    Array(Array),
    Procedure(Arg),
}

/// In the order of the dummies. They are what the entry's signature says, so asking for another kind is a fault.
pub struct Operands {
    pub name: &'static str,
    pub dummies: &'static str,
    /// Of a function's result.
    pub ty: Type,
    pub rank: usize,
    pub list: Vec<Option<Operand>>,
}

impl Operands {
    pub fn get(&self, position: usize) -> Option<&Operand> {
        self.list.get(position)?.as_ref()
    }

    pub fn has(&self, position: usize) -> bool {
        self.get(position).is_some()
    }

    pub fn value(&self, position: usize) -> Value {
        let Some(Operand::Value(value)) = self.get(position) else { self.lacks(position, "a value") };
        value.clone()
    }

    pub fn number(&self, position: usize) -> Expr {
        self.value(position).number()
    }

    /// The first so many.
    pub fn numbers<const N: usize>(&self) -> [Expr; N] {
        std::array::from_fn(|position| self.number(position))
    }

    pub fn number_or(&self, position: usize, default: Expr) -> Expr {
        if self.has(position) { self.number(position) } else { default }
    }

    pub fn text(&self, position: usize) -> Text {
        self.value(position).text()
    }

    pub fn variable(&self, position: usize) -> Place {
        let Some(Operand::Variable(place)) = self.get(position) else { self.lacks(position, "a variable") };
        place.clone()
    }

    /// An argument of any rank.
    pub fn array(&self, code: &mut Builder, position: usize) -> Array {
        match self.get(position) {
            Some(Operand::Array(array)) => array.clone(),
            Some(Operand::Variable(variable)) if variable.is_whole() => code.whole(variable.clone()),
            Some(Operand::Variable(part)) => code.single(part.clone()),
            _ => code.scalar(self.value(position)),
        }
    }

    pub fn position(&self, dummy: &str) -> Option<usize> {
        position_of(self.dummies, dummy)
    }

    /// The number for a dummy, if it has that dummy and is given it.
    pub fn named(&self, dummy: &str) -> Option<Expr> {
        self.position(dummy).filter(|&position| self.has(position)).map(|position| self.number(position))
    }

    /// Assigns to an argument, if it is there.
    pub fn store(&self, code: &mut Builder, position: usize, value: Expr) {
        if self.has(position) {
            code.store(self.variable(position), value);
        }
    }

    fn lacks(&self, position: usize, wanted: &str) -> ! {
        unreachable!("argument {position} of `{}` is not {wanted}", self.name)
    }
}

pub fn position_of(dummies: &str, dummy: &str) -> Option<usize> {
    dummies.split(' ').position(|own| own.trim_end_matches('?') == dummy)
}
