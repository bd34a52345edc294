//! Calls, whose arguments may overlap.

use super::data::{Array, Type, join};
use super::kernels::KERNELS;
use super::scope::{Scope, Unit};
use super::signatures::{Dummy, Passing, Procedure};
use super::tree::Node;

impl Scope<'_> {
    /// The element at index `first` of a row or column that goes on to index n, and its stride.
    pub fn vector(&self, array: &Array, first: &str, along: usize) -> (String, String) {
        let subscripts = array.dims.iter().enumerate().map(|(dim, &bounds)| match dim == along {
            true => first.to_owned(),
            false => self.subscript(bounds, self.loops.last(), 1),
        });
        (array.at(subscripts), array.stride(along))
    }

    fn kernel_call(&self) -> Option<Node> {
        let dice = self.dice;
        self.afford(self.n)?;
        let (name, _) = dice.pick(KERNELS);
        let first =
            if dice.chance(50) { "1".to_owned() } else { self.subscript((1, self.n), self.loops.first(), 2) };
        let vector = |arrays: &[Array]| {
            let array =
                dice.among(arrays.iter().filter(|array| array.ty == self.world.ty && !array.index))?;
            let along = dice.pick([0, 0, array.dims.len() - 1]);
            let (start, stride) = self.vector(array, dice.pick([&first, &first, "1"]), along);
            Some(format!("{start}, {stride}"))
        };
        let x = vector(if name == "swap" { &self.writable } else { &self.readable })?;
        let y = vector(&self.writable)?;
        let call = format!("call {name}#(n+1-({first}), t2, {x}, {y})");
        Some(Node::lines([format!("t2 = {}", dice.between(1, 3)), call]))
    }

    /// The actual arguments for a dummy array.
    fn actual(&self, Dummy { array: dummy, passing }: &Dummy, arrays: &[Array]) -> Option<String> {
        let dice = self.dice;
        let fits = |array: &&Array| {
            array.ty == dummy.ty
                && array.index == dummy.index
                && match passing {
                    Passing::Whole => array.size() >= dummy.size(),
                    Passing::Vector => true,
                    Passing::Matrix => array.dims.len() > 1,
                }
        };
        let alike = dice.among(arrays.iter().filter(fits).filter(|array| array.dims == dummy.dims));
        let array = alike.filter(|_| dice.chance(70)).or(dice.among(arrays.iter().filter(fits)))?;
        let corner = |dim: usize| dice.between(array.dims[dim].0, array.dims[dim].1 + 1 - self.n).to_string();
        Some(match passing {
            Passing::Vector if array.dims.len() > 1 || dice.chance(30) => self.vector(array, &corner(0), 0).0,
            Passing::Whole | Passing::Vector => array.name.clone(),
            Passing::Matrix if dice.chance(50) => format!("{},{}", array.name, array.stride(1)),
            Passing::Matrix => format!("{},{}", array.at((0..array.dims.len()).map(corner)), array.stride(1)),
        })
    }

    /// All but the last, which is a variable. The first dummy is the one that a subroutine writes.
    fn arguments(&self, procedure: &Procedure) -> Option<String> {
        self.afford(procedure.runs)?;
        let pool = |index| if index == 0 && !procedure.function { &self.writable } else { &self.readable };
        let arrays =
            procedure.dummies.iter().enumerate().map(|(index, dummy)| self.actual(dummy, pool(index)));
        let arrays: Vec<String> = arrays.collect::<Option<_>>()?;
        Some(format!("{},n,({})", join(arrays), self.subscript((1, self.n), self.loops.last(), 2)))
    }

    fn subroutine_call(&self) -> Option<Node> {
        let dice = self.dice;
        let procedure = dice.among(self.procedures.iter().filter(|procedure| !procedure.function))?;
        let integers = self.writable.iter().filter(|array| array.ty == Type::Integer && !array.index);
        let variable = match dice.among(integers).filter(|_| dice.chance(30)) {
            Some(array) => self.element(array),
            None => dice.pick(["t1", "t1", "t2", "t2", "s1", "g1"]).to_owned(),
        };
        let (name, arguments) = (dice.pick(&procedure.names), self.arguments(procedure)?);
        Some(Node::line(match self.unit == Unit::Main && dice.chance(20) {
            true => format!("call {}#({name}#,{arguments},{variable})", procedure.relay),
            false => format!("call {name}#({arguments},{variable})"),
        }))
    }

    pub fn call(&self) -> Option<Node> {
        match self.dice.between(0, 19) {
            0..3 => self.foreign_call(),
            3..15 if self.unit != Unit::Function => self.subroutine_call().or_else(|| self.kernel_call()),
            _ => self.kernel_call(),
        }
    }

    pub fn function_reference(&self) -> Option<String> {
        let function = self.dice.among(self.procedures.iter().filter(|procedure| procedure.function))?;
        Some(format!("{}#({},1)", function.names[0], self.arguments(function)?))
    }
}
