//! The main program, with the units that it calls.

use super::data::{Array, Type, join};
use super::scope::{Scope, Unit, World};
use super::tree::Node;
use super::units::*;
use super::{Dice, Kinds, Manner, habits, kernels, procedures};

pub fn program(dice: &Dice, manner: Manner) -> Node {
    let world = &world(dice, manner);
    let (mut arrays, mut shared) = (Vec::new(), Vec::new());
    let common_rate = dice.pick(if world.habits { [25, 50, 90] } else { [0, 25, 50] });
    for number in 0..dice.between(4, 6) {
        let in_common = dice.chance(common_rate);
        let prefix = if in_common { "c" } else { "a" };
        arrays.push(match number == 0 || number == 4 && dice.chance(40) {
            true => index_array(world, prefix),
            false => array(world, prefix, &arrays),
        });
        if let Some(array) = arrays.last_mut() {
            array.lead = (world.habits && in_common && dice.chance(60)).then(|| dice.pick([1, 2, 8, 8, 30]));
        }
        shared.extend(arrays.last().filter(|_| in_common).cloned());
    }
    let common = Common(shared);
    let (mut procedures, mut units) = (Vec::new(), kernels::units(world));
    units.extend(world.habits.then(|| habits::units(world)).into_iter().flatten());
    for _ in 0..dice.pick([0, 1, 1, 2, 3]) {
        let (procedure, more) = procedures::procedure(world, &common, &arrays, &procedures);
        procedures.push(procedure);
        units.splice(0..0, more);
    }

    let (mut body, mut first, mut block_data) = (preamble(world, true), Vec::new(), Vec::new());
    for array in &arrays {
        let by_data = dice.chance(10);
        if array.name.starts_with('a') {
            body.extend(declare_own(world, array, true));
        } else {
            body.push(Common::member(array));
            block_data.push(Common::member(array));
            let place = if by_data && dice.chance(50) { &mut block_data } else { &mut body };
            place.extend(
                array.directive(dice).map(|line| Node::group(vec![Node::line(line)]).global(&array.name)),
            );
        }
        first.push(if by_data { data(world, array) } else { first_values(world, array) }.global(&array.name));
    }
    let (data, first): (Vec<_>, Vec<_>) =
        first.into_iter().partition(|node| node.head[0].starts_with("data"));
    let (common_data, own_data): (Vec<_>, Vec<_>) =
        data.into_iter().partition(|node| node.head[0].starts_with("data c"));
    if !common_data.is_empty() {
        let head = Node::lines(["block data start#", "implicit integer (g)"]);
        units.push(head.around([block_data, common_data].concat(), "end").needed());
    }
    let mut names = arrays.clone();
    if let Some(array) = dice.among(
        arrays
            .iter()
            .filter(|array| array.name.starts_with('a') && dice.chance(if world.habits { 6 } else { 2 })),
    ) {
        let alias = array.flat("e");
        let length = if world.habits && dice.chance(60) { dice.pick([1, 2]) } else { alias.size() };
        let declaration =
            Array { dims: vec![(1, length.min(alias.size()))], ..alias.clone() }.declaration(None);
        let lines = [declaration, format!("equivalence ({},{})", alias.name, array.name)];
        body.push(Node::lines(lines).local(&array.name));
        names.push(alias);
    }
    for procedure in procedures.iter().filter(|procedure| !procedure.function) {
        let external = join(procedure.names.iter().map(|name| format!("{name}#")));
        body.push(Node::line(format!("external {external}")).local(&procedure.names[0]));
    }
    let start = sizes(world).into_iter().chain(first).chain(first_scalars());
    let mut scope = Scope::new(world, Unit::Main, &names, &procedures);
    let work = Node::group((0..dice.between(2, 5)).map(|_| scope.statement()).collect());
    let results = results(dice, &arrays, &work, &units);
    units.extend(world.units.take());
    body.extend(world.declarations.take().into_iter().chain(own_data).chain(start));
    body.extend(work.children.into_iter().chain(results));
    units.insert(0, Node::line("program random#").around(body, "end").needed());
    Node::group(units)
}

fn world(dice: &Dice, manner: Manner) -> World<'_> {
    let rank = dice.pick([1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3]);
    let n = match rank {
        1 => dice.pick([1, 2, 3, 5, 7, 8, 9, 12, 13, 16, 17, 24, 37, 150]),
        2 => dice.pick([1, 2, 3, 4, 5, 6, 7, 7, 8, 9, 10, 12, 13, 19, 37]),
        _ => dice.pick([2, 3, 4, 5, 7]),
    };
    let ty = dice.pick([
        Type::Integer,
        Type::Integer,
        Type::Integer,
        Type::Double,
        Type::Double,
        Type::Real,
        Type::Long,
    ]);
    let dense = dice.chance(10);
    let (n, ty, rank) = if dense { (dice.pick([13, 16, 21, 30]), Type::Double, 2) } else { (n, ty, rank) };
    let (habits, kinds, ordered) = match manner {
        Manner::Legal | Manner::Modern | Manner::Distributed => (false, Kinds::LEGAL, 12),
        Manner::Old => (true, Kinds::ALL, 12),
        Manner::Ordered(kinds) => (dice.chance(25), kinds, 85),
    };
    World {
        dice,
        n,
        ty,
        rank,
        dense,
        roomy: dice.chance(4),
        habits,
        kinds,
        ordered,
        declarations: Default::default(),
        units: Default::default(),
        last_number: 0.into(),
        heaviest: 1.into(),
    }
}

/// Prints what the work may have changed. A variable that is left out is dead after its last use.
fn results(dice: &Dice, arrays: &[Array], work: &Node, units: &[Node]) -> Vec<Node> {
    let used =
        |name: &str| work.uses(name) || units.iter().any(|unit| unit.uses(name) && name.starts_with('c'));
    let arrays = arrays.iter().map(|array| &*array.name).filter(|name| used(name) && dice.chance(92));
    let scalars = SCALARS.iter().map(|(name, _)| *name).chain(["g1"]);
    let scalars = scalars.filter(|name| {
        work.uses(name) && dice.chance(if name.starts_with(['s', 'p', 'q', 'r', 'z']) { 95 } else { 45 })
    });
    let print = |names: Vec<&str>| Node {
        simpler: names.iter().map(|name| format!("print *, {name}")).collect(),
        ..Node::line(format!("print *, {}", join(names.iter().map(|name| format!("'{name}',{name}")))))
    };
    [scalars.collect::<Vec<_>>(), arrays.collect()]
        .into_iter()
        .filter(|names| !names.is_empty())
        .map(print)
        .collect()
}
