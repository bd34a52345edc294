//! Program units: their declarations, first values and printed results.

use super::data::{Array, Procedure, Scope, World, join};
use super::tree::{Node, Role};
use super::{Dice, calls};

/// The scalars of every unit, with their first values.
const SCALARS: [(&str, &str); 13] = [
    ("i", "1"),
    ("j", "1"),
    ("l", "1"),
    ("k1", "1"),
    ("k2", "n"),
    ("t1", "3"),
    ("t2", "5"),
    ("s1", "0"),
    ("s2", "7"),
    ("s3", "500"),
    ("s4", "0"),
    ("p1", "1"),
    ("q1", ".true."),
];

pub fn program(dice: &Dice) -> Node {
    let n = dice.pick([1, 2, 3, 4, 5, 6, 7, 7, 8, 9, 10, 12, 13, 17]);
    let ty = dice.pick(["integer", "integer", "double precision", "integer*8"]);
    let world = World { dice, n, ty, last_number: 0.into() };
    let mut common: Vec<Array> = (0..dice.between(0, 2)).map(|_| array(&world, "c")).collect();
    let mut own: Vec<Array> = (0..dice.between(2, 4)).map(|_| array(&world, "a")).collect();
    let pool = if dice.chance(30) { &mut common } else { &mut own };
    pool.extend((0..dice.between(1, 2)).map(|_| index_array(&world)));
    let directives = common.iter_mut().chain(&mut own).filter(|_| dice.chance(75));
    let mut directives: Vec<Node> =
        directives.map(|array| definition(&array.name.clone(), Node::line(array.distribute(dice)))).collect();
    if dice.chance(6) {
        // A second name for an array's start, which the program prints.
        let first = &own[0];
        let lines = [format!("{} e1", first.ty), format!("equivalence (e1,{})", first.name)];
        directives.insert(0, Node::lines(lines));
    }

    let (mut procedures, mut units) = (Vec::new(), calls::kernels(&world));
    for _ in 0..dice.between(0, 3) {
        let (procedure, unit) = procedure(&world, &common, &own, &procedures);
        procedures.push(procedure);
        units.insert(0, unit);
    }

    let arrays: Vec<Array> = common.iter().chain(&own).cloned().collect();
    let mut body = declarations(&world, &common, &own);
    body.extend(directives);
    body.push(
        Node::lines([
            format!("nn = {}", dice.between(n / 2, n)),
            format!("kstep = {}", dice.between(1, 3)),
            "g1 = 2".to_owned(),
        ])
        .role(Role::Needed),
    );
    body.push(Node::line("open (9,status='scratch',form='unformatted')").role(Role::Needed));
    body.extend(first_values(&world, &arrays));
    let mut scope = Scope { main: true, ..scope(&world, &arrays, &procedures) };
    body.extend((0..dice.between(2, 7)).map(|_| scope.statement()));
    let results = arrays.iter().map(|array| &*array.name).chain(SCALARS.map(|(name, _)| name)).chain(["g1"]);
    let print = |name| Node::line(format!("print *, '{name}', {name}"));
    body.extend(results.filter(|name| dice.chance(if name.len() == 1 { 30 } else { 85 })).map(print));
    units.insert(0, Node::line("program random").around(body, "end").role(Role::Needed));
    Node { children: units, ..Node::default() }
}

/// A part of a name's definition that may also be dropped alone.
fn definition(name: &str, part: Node) -> Node {
    Node { children: vec![part], ..Node::default() }.defining(name)
}

fn array(world: &World, prefix: &str) -> Array {
    let dice = world.dice;
    let ty = if dice.chance(85) { world.ty } else { dice.pick(["integer", "double precision"]) };
    let rank = dice.pick([1, 1, 1, 1, 2, 2, 2, 2, if world.n < 6 { 3 } else { 2 }]);
    Array::random(dice, format!("{prefix}{}", world.fresh_number()), world.n, ty, rank)
}

fn index_array(world: &World) -> Array {
    let name = format!("ix{}", world.fresh_number());
    Array {
        index: true,
        ..Array::random(world.dice, name, world.n, "integer", world.dice.pick([1, 1, 1, 2]))
    }
}

fn scope<'a>(world: &'a World, arrays: &[Array], procedures: &'a [Procedure]) -> Scope<'a> {
    Scope {
        world,
        dice: world.dice,
        n: world.n,
        readable: arrays.to_vec(),
        writable: arrays.to_vec(),
        scalars: ["t1", "t2", "s1", "s2", "s4", "g1", "nn"].map(String::from).into(),
        indices: ["k1", "k2"].map(|name| (name.to_owned(), (1, world.n))).into(),
        loops: Vec::new(),
        procedures,
        axes: 0,
        nested: false,
        tame: false,
        pure: false,
        main: false,
    }
}

fn declarations(world: &World, common: &[Array], own: &[Array]) -> Vec<Node> {
    let head = [
        "implicit integer (a-p,r-z), logical (q)".to_owned(),
        format!("parameter (n = {})", world.n),
        "common /sizes/ nn, kstep, g1".to_owned(),
    ];
    let declare = |array: &Array| format!("{} {}", array.ty, array.declarator());
    let mut nodes = vec![
        Node::lines(head).role(Role::Needed),
        Node::line("integer w(n)").defining("w"),
        Node::line("character*12 line").defining("line"),
    ];
    nodes.extend(common.iter().map(|array| {
        Node::lines([declare(array), format!("common /b{0}/ {0}", array.name)]).defining(&array.name)
    }));
    nodes.extend(own.iter().map(|array| Node::line(declare(array)).defining(&array.name)));
    nodes
}

fn first_values(world: &World, arrays: &[Array]) -> Vec<Node> {
    let dice = world.dice;
    let mut nodes = Vec::new();
    for array in arrays {
        let names = &["i1", "i2", "i3"][..array.dims.len()];
        let mixed: String = names.iter().map(|name| format!("+{}*{name}", dice.between(1, 37))).collect();
        let value = match array.index {
            true => format!("1+mod(999{mixed}{},n)", dice.pick(["", "+i1*i1"])),
            false => format!("mod({}{mixed},101)", dice.between(0, 99)),
        };
        let mut node =
            Node::line(format!("{}({}) = {value}", array.name, names.join(","))).role(Role::Needed);
        for (name, (low, high)) in names.iter().zip(&array.dims) {
            node = Node::line(format!("do {name} = {low}, {high}"))
                .around(vec![node], "end do")
                .role(Role::Needed);
        }
        if dice.chance(30) {
            node.head.insert(0, "$LOOP SPLIT RING".to_owned());
        }
        nodes.push(node.defining(&array.name));
    }
    nodes.extend(SCALARS.map(|(name, value)| Node::line(format!("{name} = {value}")).defining(name)));
    nodes
}

fn procedure(world: &World, common: &[Array], callers: &[Array], earlier: &[Procedure]) -> (Procedure, Node) {
    let dice = world.dice;
    let (function, name) = (dice.chance(25), format!("sub{}", world.fresh_number()));
    let mut dummies: Vec<Array> = (1..=dice.between(1, 3))
        .map(|number| {
            let model = dice.pick(common.iter().chain(callers));
            let dims =
                if model.dims.len() > 1 && dice.chance(50) { model.dims.clone() } else { vec![(1, world.n)] };
            Array { name: format!("x{number}"), dims, cuts: Vec::new(), ..model.clone() }
        })
        .collect();
    let locals: Vec<Array> = dice.chance(25).then(|| array(world, "a")).into_iter().collect();
    let mut body = declarations(world, common, &locals);
    for dummy in &mut dummies {
        let assumed = dummy.dims.len() == 1 && dice.chance(40);
        let declarator =
            if assumed { format!("{}({})", dummy.name, dice.pick(["*", "1"])) } else { dummy.declarator() };
        body.push(Node::line(format!("{} {declarator}", dummy.ty)).role(Role::Needed));
        body.extend((!assumed && dice.chance(20)).then(|| Node::line(dummy.distribute(dice))));
    }
    let counts = !function && dice.chance(12);
    body.extend(counts.then(|| Node::lines(["save calls", "data calls /0/"]).defining("calls")));
    body.extend(first_values(world, &locals));

    let arrays: Vec<Array> = dummies.iter().chain(common).chain(&locals).cloned().collect();
    let mut scope = Scope { pure: function, writable: locals, ..scope(world, &arrays, earlier) };
    if !function {
        scope.writable.extend(
            [dummies[0].clone(), dummies[0].clone()]
                .into_iter()
                .chain(dice.among(common).filter(|_| dice.chance(50)).cloned()),
        );
    }
    scope.indices.extend(vec![("kk".to_owned(), (1, world.n)); 3]);
    // A procedure with no loops of its own suits being called from a shared one.
    (scope.nested, scope.tame) = if dice.chance(35) { (true, true) } else { (false, false) };
    body.extend(scope.block(3));
    body.extend(counts.then(|| Node::lines(["calls = calls+1", "tt = calls"])));
    let result = scope.terms().join("+");
    body.push(match function {
        true => Node {
            simpler: vec![format!("{name} = 1")],
            ..Node::line(format!("{name} = mod({result},1009)")).role(Role::Needed)
        },
        false => Node::line(format!(
            "tt = {}",
            dice.pick([format!("mod({result},1009)"), "tt+s1".to_owned(), "s3+s4".to_owned()])
        )),
    });
    let names = join(dummies.iter().map(|dummy| dummy.name.clone()));
    let head = format!("{} {name}({names},kk,tt)", if function { "function" } else { "subroutine" });
    let unit = Node::line(head).around(body, "end").defining(&name);
    (Procedure { name, dummies, function }, unit)
}
