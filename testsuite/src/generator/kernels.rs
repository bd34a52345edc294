//! Small routines that any program may call: vector kernels in the style of the BLAS.

use super::data::random_cut;
use super::scope::World;
use super::tree::Node;

/// Each kernel's name and the body of its loop.
pub const KERNELS: [(&str, &[&str]); 5] = [
    ("axpy", &["y(jy) = mod(int(y(jy))+t*int(x(jx)),1009)"]),
    ("copy", &["y(jy) = x(jx)"]),
    ("swap", &["k = x(jx)", "x(jx) = y(jy)", "y(jy) = k"]),
    ("dot", &["t = t+int(x(jx))*int(y(jy))"]),
    ("amax", &["if (x(jx).gt.t) then", "t = x(jx)", "k = i", "end if"]),
];

pub fn units(world: &World) -> Vec<Node> {
    let bit = ["integer function bit#(q)", "logical q", "bit# = 2", "if (q) bit# = 7", "end"];
    let kernels = KERNELS.into_iter().map(|(name, body)| kernel(world, name, body));
    kernels.chain([Node::lines(bit).global("bit")]).collect()
}

fn kernel(world: &World, name: &str, body: &[&str]) -> Node {
    let dice = world.dice;
    let repeat = |before: &[&str], after: &[&str], subscripts: [&str; 2]| {
        let directive =
            random_cut(dice, 0).filter(|_| dice.chance(40)).map(|(cut, _)| format!("$LOOP {cut}"));
        let head =
            before.iter().map(|line| line.to_string()).chain(directive).chain(["do i = 1, len".to_owned()]);
        let lines = body.iter().map(|line| line.replace("jx", subscripts[0]).replace("jy", subscripts[1]));
        let lines = Node::lines(lines.chain(after.iter().map(|line| line.to_string())));
        Node::lines(head).around(vec![lines.needed()], "end do")
    };
    let mut work = match dice.chance(70) {
        true => repeat(&["jx = 1", "jy = 1"], &["jx = jx+incx", "jy = jy+incy"], ["jx", "jy"]),
        false => repeat(&[], &[], ["1+(i-1)*incx", "1+(i-1)*incy"]),
    };
    if dice.chance(70) {
        let arms = vec![repeat(&[], &[], ["i", "i"]), Node { children: vec![work], ..Node::line("else") }];
        work = Node::line("if (incx.eq.1 .and. incy.eq.1) then").around(arms, "end if");
    }
    let head = [
        format!("subroutine {name}#(len, t, x, incx, y, incy)"),
        "integer t".to_owned(),
        format!("{} x({1}), y({1})", world.ty.keyword(), dice.pick(["*", "1"])),
        "k = 0".to_owned(),
    ];
    let early = dice.chance(50).then(|| Node::line("if (len.le.0) return"));
    let result = (name == "amax").then(|| Node::line("t = t+k"));
    Node::lines(head).around(early.into_iter().chain([work]).chain(result).collect(), "end").global(name)
}
