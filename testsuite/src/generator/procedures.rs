//! The program's own subroutines and functions.

use super::data::{Array, join};
use super::scope::{Scope, Unit, World};
use super::signatures::{Dummy, Passing, Procedure};
use super::tree::Node;
use super::units::{self, Common};

fn dummy(world: &World, number: i64, model: &Array) -> Dummy {
    let (passing, dims) = match (world.dice.between(0, 9), model.dims.len()) {
        (0..3, _) => (Passing::Whole, model.dims.clone()),
        (3..7, 2..) => (Passing::Matrix, vec![(1, world.n); 2]),
        _ => (Passing::Vector, vec![(1, world.n)]),
    };
    let loose = passing == Passing::Matrix;
    Dummy {
        array: Array { name: format!("x{number}"), dims, loose, cuts: Vec::new(), lead: None, ..*model },
        passing,
    }
}

fn list(dummies: &[Dummy], n: &str, rest: &str) -> String {
    let names = dummies.iter().map(|Dummy { array, passing }| match passing {
        Passing::Matrix => format!("{0},ld{0}", array.name),
        _ => array.name.clone(),
    });
    format!("{},{n},{rest}", join(names))
}

fn declare(world: &World, Dummy { array, passing }: &mut Dummy) -> Vec<Node> {
    let dice = world.dice;
    let is_token = world.habits && dice.chance(40);
    let last = if is_token { dice.pick(["1", "2", "3"]) } else { dice.pick(["n", "n", "n", "*", "*", "1"]) };
    let (ty, name) = (array.ty.keyword(), &array.name);
    let declaration = match passing {
        Passing::Whole if is_token => {
            let mut dims = array.dims.clone();
            dims.last_mut().into_iter().for_each(|dim| dim.1 = dim.0 + 1);
            Array { dims, ..array.clone() }.declaration(None)
        }
        Passing::Whole => array.declaration(dice.chance(50).then_some(world.n)),
        Passing::Vector => format!("{ty} {name}({last})"),
        Passing::Matrix => format!("{ty} {name}(ld{name},{last})"),
    };
    let sized = *passing == Passing::Whole || last == "n" || is_token && last != "1";
    if sized && dice.chance(20) {
        array.distribute(dice);
    }
    let directive = array.directive(dice).filter(|_| sized && (!array.cuts.is_empty() || dice.chance(30)));
    [Node::line(declaration).needed()].into_iter().chain(directive.map(Node::line)).collect()
}

fn relay(name: &str, dummies: &[Dummy]) -> Node {
    let arguments = list(dummies, "n", "kk,tt");
    let declare = |Dummy { array, passing }: &Dummy| match passing {
        Passing::Whole => array.declaration(None),
        Passing::Vector => format!("{} {}(*)", array.ty.keyword(), array.name),
        Passing::Matrix => format!("{} {1}(ld{1},*)", array.ty.keyword(), array.name),
    };
    let head = [
        format!("subroutine {name}#(work,{arguments})"),
        "integer tt".to_owned(),
        "external work".to_owned(),
    ];
    let tail = [format!("call work({arguments})"), "end".to_owned()];
    Node::lines(head.into_iter().chain(dummies.iter().map(declare)).chain(tail)).global(name)
}

/// A procedure for arrays like `models`, which may call the earlier ones, and its units.
pub fn procedure(
    world: &World,
    common: &Common,
    models: &[Array],
    earlier: &[Procedure],
) -> (Procedure, Vec<Node>) {
    let dice = world.dice;
    let (function, name) = (dice.chance(25), format!("sub{}", world.fresh_number()));
    let twin = earlier.last().filter(|_| dice.chance(30));
    let mut dummies: Vec<Dummy> = match twin {
        Some(twin) => twin.dummies.clone(),
        None => (1..=dice.between(1, 3)).map(|number| dummy(world, number, dice.pick(models))).collect(),
    };
    dummies.iter_mut().for_each(|dummy| dummy.array.cuts.clear());
    let relay_name = twin.map_or_else(|| format!("via{}", world.fresh_number()), |twin| twin.relay.clone());
    let n = dice.pick(["n", "n", "unused"]);
    let mut body = units::preamble(world, n != "n");
    let (shared, declarations) = common.view(world);
    body.extend(declarations);
    body.extend(dummies.iter_mut().flat_map(|dummy| declare(world, dummy)));
    let locals: Vec<Array> = dice.chance(25).then(|| units::array(world, "a", models)).into_iter().collect();
    let kept = !function && dice.chance(30);
    body.extend(locals.iter().flat_map(|array| units::declare_own(world, array, !kept)));
    let counts = !function && dice.chance(10);
    body.extend(counts.then(|| Node::lines(["save calls", "data calls /0/"]).local("calls")));
    body.extend(locals.iter().filter(|_| kept).map(|array| units::data(world, array).local(&array.name)));

    let mut names = vec![name.clone()];
    let arguments = list(&dummies, n, "kk,tt");
    let recursive = !function && dice.chance(5);
    if !function && !recursive && dice.chance(8) {
        let (label, entry) = (world.fresh_number(), format!("{name}_e"));
        let (skip, meet) = (format!("go to {label}"), format!("{label} continue"));
        body.push(
            Node::lines(["tt = tt+1".to_owned(), skip, format!("entry {entry}#({arguments})"), meet])
                .needed(),
        );
        names.push(entry);
    }
    body.extend(units::first_scalars());

    let arrays: Vec<Array> = dummies.iter().map(|dummy| dummy.array.clone()).collect();
    let readable = [&arrays[..], &arrays, &shared, &locals].concat();
    let unit = if function { Unit::Function } else { Unit::Subroutine };
    let mut scope = Scope { writable: locals.clone(), ..Scope::new(world, unit, &readable, earlier) };
    for array in locals.iter().filter(|_| !kept) {
        world.heaviest.set(array.size());
        body.push(units::first_values(world, array).local(&array.name));
    }
    if !function {
        scope.writable.extend([arrays[0].clone(), arrays[0].clone()]);
        scope.writable.extend(dice.among(&shared).filter(|_| dice.chance(40)).cloned());
        scope.scalars.push("tt".to_owned());
    }
    scope.indices.extend(vec![("kk".to_owned(), (1, world.n)); 3]);
    // A procedure with no loops of its own suits being called from a shared one.
    scope.nested = dice.chance(35);
    scope.tame = scope.nested;
    body.extend(scope.block(3));
    let again = format!("if (kk.eq.2 .or. kk.eq.3) call {name}#({})", list(&dummies, "n", "kk-1,tt"));
    body.extend(recursive.then(|| Node::line(again)));
    body.extend(counts.then(|| Node::lines(["calls = calls+1", "tt = calls"])));
    let result = format!("mod({},1009)", scope.terms().join("+"));
    body.push(match function {
        true => Node {
            simpler: vec![format!("{name}# = 1")],
            ..Node::line(format!("{name}# = {result}")).needed()
        },
        false => Node::line(format!(
            "tt = {}",
            dice.pick([&result, &result, "mod(tt+s1,1009)", "mod(s3+s4,1009)"])
        )),
    });

    let kind = if function {
        "function"
    } else if recursive {
        "recursive subroutine"
    } else {
        "subroutine"
    };
    let mut units =
        vec![Node::line(format!("{kind} {name}#({arguments})")).around(body, "end").global(&name)];
    units.extend(twin.is_none().then(|| relay(&relay_name, &dummies)));
    let runs = world.heaviest.get() * if recursive { 3 } else { 1 };
    (Procedure { names, relay: relay_name, dummies, function, runs }, units)
}
