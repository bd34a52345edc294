//! Variables of each kind of storage, and the statements that give them their first values.

use super::designators::sections;
use super::scope::{Holding, Scope, TARGETS, Type, Variable, listed};
use crate::generator::tree::Node;

#[derive(Default)]
pub struct Declared {
    pub declarations: Vec<Node>,
    pub setup: Vec<Node>,
}

impl Declared {
    fn add(&mut self, name: &str, declaration: String, setup: String) {
        self.declarations.push(Node::line(declaration).global(name));
        self.setup.push(Node::line(setup).global(name));
    }
}

impl Scope<'_> {
    pub fn declare_some(&mut self, count: i64, in_module: bool) -> Declared {
        let mut declared = Declared::default();
        for _ in 0..count {
            let rank = self.dice.pick([0, 1, 1, 1, 2, 2, 2, 2, 3]);
            let margin = self.dice.pick([0, 0, 2]);
            let extent = |dim: usize| match dim {
                0 if rank == 1 && self.dice.chance(20) => 2 * self.shared.extents[0],
                0 if rank == 1 => self.dice.pick(self.shared.extents) + margin,
                0 | 1 => self.shared.extents[dim] + margin,
                _ => self.dice.between(2, 3),
            };
            let shape: Vec<_> = (0..rank).map(extent).collect();
            let variable = Variable {
                lower: Some(shape.iter().map(|_| self.dice.pick([1, 1, 1, 0, -2, 3])).collect()),
                holding: self.dice.pick([
                    Holding::Plain,
                    Holding::Target,
                    Holding::Allocatable,
                    Holding::Allocatable,
                    Holding::Pointer,
                ]),
                in_module,
                ..Variable::new(&self.name("a"), self.some_type(), &shape)
            };
            let variable = self.declare(variable, &mut declared);
            self.variables.push(variable);
        }
        declared
    }

    fn declare(&self, mut variable: Variable, declared: &mut Declared) -> Variable {
        let (name, ty) = (variable.stem.clone(), variable.ty.spelling());
        let bounds = |variable: &Variable, number: &dyn Fn(i64) -> String| {
            let dims = variable.lower.iter().flatten().zip(&variable.shape);
            listed(dims.map(|(&lower, extent)| format!("{}:{}", number(lower), number(lower + extent - 1))))
        };
        let varying = bounds(&variable, &|value| self.number(value));
        let fixed =
            if self.calls > 0 { varying.clone() } else { bounds(&variable, &|value| value.to_string()) };
        let (deferred, fill) = (variable.deferred_shape(), format!("call fill({name})"));
        let allocate = format!("allocate({name}{varying}); {fill}");
        let (declaration, setup) = match variable.holding {
            Holding::Plain | Holding::Associate => (format!("{ty} :: {name}{fixed}"), fill),
            Holding::Target => (format!("{ty}, target :: {name}{fixed}"), fill),
            Holding::Allocatable => (format!("{ty}, allocatable :: {name}{deferred}"), allocate),
            Holding::Pointer => {
                for extent in variable.shape.iter_mut().filter(|extent| **extent > 2 && self.dice.chance(50))
                {
                    *extent -= 1;
                }
                let own =
                    format!("allocate({name}{}); {fill}", bounds(&variable, &|value| self.number(value)));
                (format!("{ty}, pointer :: {name}{deferred}"), self.pointing(&variable).unwrap_or(own))
            }
        };
        if variable.may_be_pointed_to() {
            variable.storage = TARGETS.to_owned();
        }
        declared.add(&name, declaration, setup);
        variable
    }

    /// A pointer assignment that keeps the pointer's bounds.
    pub fn pointing(&self, pointer: &Variable) -> Option<String> {
        let targets =
            self.keeping(|each| each.may_be_pointed_to() && each.is_writable && each.stem != pointer.stem);
        let target = targets.part(pointer.ty, &sections(&pointer.shape), false)?;
        let bounds = listed(pointer.lower.as_ref()?.iter().map(|&lower| format!("{}:", self.number(lower))));
        Some(format!("{}{bounds} => {}", pointer.stem, target.text))
    }

    /// The records `one` and `other`, and the array `many`. Their components can then be named like variables.
    pub fn declare_records(&mut self, declared: &mut Declared) {
        declared.add("one", "type(record) :: one".to_owned(), "call fill_record(one)".to_owned());
        let other = "allocate(other); call fill_record(other)";
        declared.add("other", "type(record), allocatable :: other".to_owned(), other.to_owned());
        declared.add(
            "many",
            "type(record), target :: many(4)".to_owned(),
            "call fill_record(many)".to_owned(),
        );
        let [rows, columns] = self.shared.extents;
        let component = |stem: &str, ty, shape: &[i64], holding| {
            let variable = Variable { holding, ..Variable::new(stem, ty, shape) };
            let storage = if stem.starts_with("many") { TARGETS } else { variable.name() }.to_owned();
            let lower = variable.lower.clone().filter(|_| holding != Holding::Allocatable);
            Variable { storage, lower, ..variable }
        };
        let components = [
            component("one%grid", Type::Integer, &[rows, columns], Holding::Allocatable),
            component("one%line", Type::Real, &[columns], Holding::Allocatable),
            component("one%fixed", Type::Integer, &[rows], Holding::Plain),
            component("other%grid", Type::Integer, &[rows, columns], Holding::Allocatable),
            component("other%line", Type::Real, &[columns], Holding::Allocatable),
            component("many(2)%line", Type::Real, &[columns], Holding::Allocatable),
            component("many(3)%grid", Type::Integer, &[rows, columns], Holding::Allocatable),
            Variable { suffix: "%key", ..component("many", Type::Integer, &[4], Holding::Target) },
            Variable { suffix: "%weight", ..component("many", Type::Real, &[4], Holding::Target) },
        ];
        let share = self.dice.pick([0, 25, 50]);
        self.variables.extend(components.into_iter().filter(|_| self.dice.chance(share)));
    }
}
