//! The evaluated arguments of a reference to an intrinsic.

use oxyc_ir::{Arg, Expr, Place, Text, Type};

use crate::builder::{Builder, Elements, Value};

#[derive(Clone)]
pub enum Operand {
    /// A character variable is its text.
    Value(Value),
    /// A variable that is not of character type. It may be a whole array.
    Variable(Place),
    Elements(Elements),
    Procedure(Arg),
}

/// In the order of the dummies. They are what the entry's signature says, so asking for another kind is a fault.
pub struct Operands {
    pub name: &'static str,
    /// Of a function's result.
    pub ty: Type,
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

    pub fn elements(&self, position: usize) -> Elements {
        let Some(Operand::Elements(elements)) = self.get(position) else { self.lacks(position, "an array") };
        elements.clone()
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
