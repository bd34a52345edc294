//! What all units have: declarations, `COMMON` and first values.

use super::data::{Array, Type, join};
use super::habits;
use super::scope::World;
use super::tree::Node;

pub const IMPLICIT: &str = "implicit integer(a-p,s-y), logical(q), real*8(r), complex*16(z)";

/// The scalars of every unit, with their first values.
pub const SCALARS: [(&str, &str); 24] = [
    ("i", "1"),
    ("j", "1"),
    ("l", "1"),
    ("k1", "1"),
    ("k2", "n"),
    ("t1", "3"),
    ("t2", "5"),
    ("s1", "11"),
    ("s2", "7"),
    ("s3", "1"),
    ("s4", "0"),
    ("s5", "0"),
    ("s6", "500"),
    ("s7", "77"),
    ("q3", ".true."),
    ("r4", "0.1d0"),
    ("z2", "(0.3,2)"),
    ("p1", "3"),
    ("q1", ".true."),
    ("q2", ".false."),
    ("r1", "2"),
    ("r2", "4"),
    ("r3", "0.5"),
    ("z1", "(1,2)"),
];

/// The arrays in `COMMON`. They share a block, and scalars stand between them.
pub struct Common(pub Vec<Array>);

impl Common {
    pub fn member(array: &Array) -> Node {
        let (name, storage) = (&array.name, array.storage());
        let before = habits::forerunner(array).into_iter().flat_map(|(name, length)| {
            [format!("{} {name}({length})", array.ty.keyword()), format!("common /block#/ {name}")]
        });
        let own = [array.declaration(None), format!("common /block#/ {name}, g{storage}")];
        Node::lines(before.chain(own)).global(storage)
    }

    /// The arrays as a procedure declares them: now and then by other names, or as vectors.
    pub fn view(&self, world: &World) -> (Vec<Array>, Vec<Node>) {
        let seen = |array: &Array| match world.dice.between(0, 19) {
            0 => array.flat("f"),
            1..5 => Array { name: format!("{}_r", array.name), ..array.clone() },
            _ => array.clone(),
        };
        let arrays: Vec<Array> = self.0.iter().map(seen).collect();
        let declarations = arrays.iter().map(Common::member).collect();
        (arrays, declarations)
    }
}

/// Often with the shape and distribution of an earlier one, as in real programs.
pub fn array(world: &World, prefix: &str, earlier: &[Array]) -> Array {
    use Type::*;
    let dice = world.dice;
    let name = format!("{prefix}{}", world.fresh_number());
    let any = dice.pick([Short, Integer, Integer, Real, Double, Complex, DoubleComplex, Logical, Text]);
    let ty = if dice.chance(82) { world.ty } else { any };
    if let Some(model) = dice.among(earlier.iter().filter(|model| !model.index && dice.chance(40))) {
        return Array { name, ty, lead: None, ..model.clone() };
    }
    let other = if world.n > 37 { 1 } else { dice.pick([1, 1, 2]) };
    let mut array = Array::random(dice, name, world.n, ty, if dice.chance(70) { world.rank } else { other });
    if world.roomy {
        let room = [4200, 64, 15][array.dims.len() - 1];
        array.dims.iter_mut().for_each(|(_, high)| *high += room);
    }
    if dice.chance(78) {
        array.distribute(dice);
    }
    array
}

pub fn index_array(world: &World, prefix: &str) -> Array {
    let name = format!("{prefix}x{}", world.fresh_number());
    let rank = if world.n < 20 && world.dice.chance(15) { 2 } else { 1 };
    let mut array = Array { index: true, ..Array::random(world.dice, name, world.n, Type::Integer, rank) };
    if world.dice.chance(70) {
        array.distribute(world.dice);
    }
    array
}

/// `n` is a constant or else an argument.
pub fn preamble(world: &World, constant: bool) -> Vec<Node> {
    let size = constant.then(|| format!("parameter (n = {})", world.n));
    [
        Node::lines([IMPLICIT.to_owned()].into_iter().chain(size)).needed(),
        Node::line("common /size#/ nn").global("nn"),
        Node::line("common /step#/ kstep").global("kstep"),
        Node::line("common /state#/ g1").global("g1"),
        Node::line("common /all#/ kall").global("kall"),
        Node::line("integer w(n+5)").local("w"),
        Node::line("character*12 line").local("line"),
    ]
    .into_iter()
    .chain(super::foreign::declarations())
    .collect()
}

/// What only the run knows.
pub fn sizes(world: &World) -> [Node; 3] {
    let nn = world.dice.between(world.n / 2, world.n);
    let read = Node::lines([format!("line = '{nn}'"), "read (line,*) nn".to_owned()]);
    [
        if world.dice.chance(25) { read } else { Node::line(format!("nn = {nn}")) }.global("nn"),
        Node::line(format!("kstep = {}", world.dice.between(1, 3))).global("kstep"),
        Node::line("g1 = 2").global("g1"),
    ]
}

/// An array that is no dummy and not in `COMMON`. Its bounds may be in terms of `n` if it is `elastic`.
pub fn declare_own(world: &World, array: &Array, elastic: bool) -> Vec<Node> {
    let declaration = Node::line(array.declaration((elastic && world.dice.chance(50)).then_some(world.n)));
    let directive = array.directive(world.dice).map(|line| Node::group(vec![Node::line(line)]));
    [declaration].into_iter().chain(directive).map(|node| node.local(&array.name)).collect()
}

pub fn data(world: &World, array: &Array) -> Node {
    let (dice, mut left, mut runs) = (world.dice, array.size(), Vec::new());
    while left > 0 {
        let count = if runs.len() < 5 { dice.between(1, (left + 2) / 3) } else { left };
        runs.push(format!(
            "{count}*{}",
            array.ty.constant(dice.between(1, if array.index { world.n } else { 99 }))
        ));
        left -= count;
    }
    Node::line(format!("data {} /{}/", array.name, join(runs)))
}

pub fn first_values(world: &World, array: &Array) -> Node {
    let dice = world.dice;
    let names = &["i1", "i2", "i3"][..array.dims.len()];
    let mixed: String = names.iter().map(|name| format!("+{}*{name}", dice.between(1, 37))).collect();
    let value = match array.index {
        true => format!("1+mod(999{mixed}{},n)", dice.pick(["", "+i1*i1"])),
        false => array.ty.made_of(&format!("{}{mixed}+i1*i1", dice.between(200, 999))),
    };
    let mut node = Node::line(format!("{}({}) = {value}", array.name, names.join(",")));
    let shared = dice.chance(35);
    for (dim, (name, (low, high))) in names.iter().zip(&array.dims).enumerate() {
        let cut = match array.cuts.get(dim) {
            Some((words, axes)) => (*axes != 0).then_some(&**words),
            None => (dim + 1 == names.len()).then_some("SPLIT RING"),
        };
        let directive = cut.filter(|_| shared).map(|cut| format!("$LOOP {cut}"));
        let head = directive.into_iter().chain([format!("do {name} = {low}, {high}")]);
        node = Node::lines(head).around(vec![node.needed()], "end do");
    }
    node
}

pub fn first_scalars() -> impl Iterator<Item = Node> {
    SCALARS.into_iter().map(|(name, value)| Node::line(format!("{name} = {value}")).local(name))
}
