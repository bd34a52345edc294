//! The habits of old code: subscripts that pass their declared bounds and stay within the storage, work arrays
//! that hold two types, and calls that leave out arguments.

use super::data::{Array, Type, plus, random_cut};
use super::scope::{Scope, Unit, World};
use super::tree::Node;

/// The vector that stands just before an array in `COMMON`, and its length.
pub fn forerunner(array: &Array) -> Option<(String, i64)> {
    array.lead.map(|length| (format!("{}_p", array.storage()), length))
}

impl Scope<'_> {
    /// An element, now and then by subscripts that reach it from elsewhere.
    pub fn disguised(&self, array: &Array, mut subscripts: Vec<String>) -> String {
        let (dice, rank) = (self.dice, subscripts.len());
        if !self.world.habits || !dice.chance(25) {
            return array.at(subscripts);
        }
        // No range can be found for a value that has been a real.
        let is_from_real = dice.chance(30);
        let blur = |index: String| if is_from_real { format!("nint(real({index}))") } else { index };
        let steps =
            |dim: usize| format!("{}*({})", array.stride(dim), plus(&subscripts[dim], -array.dims[dim].0));
        let later: String = (1..rank).map(|dim| format!("+{}", steps(dim))).collect();
        match (dice.between(0, 2 + i64::from(is_from_real)), forerunner(array)) {
            (3, _) => {}
            (0, Some((name, length))) => {
                let index = plus(&subscripts[0], length + 1 - array.dims[0].0) + &later;
                return format!("{name}({})", blur(index));
            }
            (1, _) if rank > 1 => {
                let columns = dice.pick([1, -1]);
                subscripts[0] += &format!("{}{}", if columns > 0 { '+' } else { '-' }, array.stride(1));
                subscripts[1] = plus(&subscripts[1], -columns);
            }
            _ => {
                subscripts[0] += &later;
                subscripts
                    .iter_mut()
                    .zip(&array.dims)
                    .skip(1)
                    .for_each(|(index, dim)| *index = dim.0.to_string());
            }
        }
        subscripts[0] = blur(subscripts[0].clone());
        array.at(subscripts)
    }

    pub fn habit(&self) -> Option<Node> {
        match self.dice.between(0, 9) {
            0..7 => self.long_sweep(),
            _ if self.unit != Unit::Main || self.nested => None,
            7..9 => Some(Node::line("call carve#(n, s1)")),
            _ => Some(Node::line(format!("call short#({}, s2)", self.dice.between(1, 2)))),
        }
    }

    /// Reads or fills all of an array as one vector, perhaps from the member of `COMMON` before it.
    fn long_sweep(&self) -> Option<Node> {
        let (dice, writes) = (self.dice, self.dice.chance(50));
        let is_fit = |array: &&Array| !array.index && !array.loose && array.ty == self.world.ty;
        let array = dice.among(if writes { &self.writable } else { &self.readable }.iter().filter(is_fit))?;
        let (start, length) = match forerunner(array).filter(|_| dice.chance(70)) {
            Some((name, length)) => {
                (Array { name, dims: vec![(1, length)], ..array.clone() }, length + array.size())
            }
            None => (array.clone(), array.size()),
        };
        let at = |index: &str| {
            let lows = start.dims.iter().map(|dim| dim.0);
            start.at(lows
                .enumerate()
                .map(|(dim, low)| if dim == 0 { plus(index, low - 1) } else { low.to_string() }))
        };
        let count = dice.pick([length.to_string(), length.to_string(), format!("{length}+0/kstep")]);
        if dice.chance(40) && !self.tame {
            self.afford(length)?;
            let routine = if writes { "fill" } else { "dump" };
            return Some(Node::line(format!("call {routine}#({count}, t1, {})", at("1"))));
        }
        let (mut inner, first) = self.enter((format!("1, {count}"), (1, length)))?;
        let index = inner.loops.last()?.0.clone();
        let work = match writes {
            true => format!("{} = mod(7*{index}+{},1009)", at(&index), dice.between(0, 9)),
            false => format!("s2 = s2+mod(int({})*{index},11)", at(&index)),
        };
        let directive = dice.chance(60).then(|| inner.loop_directive(None)).flatten();
        Some(
            Node::lines(directive.into_iter().chain([first]))
                .around(vec![Node::line(work).needed()], "end do"),
        )
    }
}

/// The routines that those statements call.
pub fn units(world: &World) -> Vec<Node> {
    let dice = world.dice;
    let shared = || random_cut(dice, 0).filter(|_| dice.chance(65)).map(|(cut, _)| format!("$LOOP {cut}"));
    let token = || dice.pick(["1", "2", "10", "*", "len"]);
    let routine = |name: &str, arguments: &str, lines: Vec<Option<String>>| {
        let head = [format!("subroutine {name}#({arguments})"), "implicit integer(a-z)".to_owned()];
        Node::lines(head.into_iter().chain(lines.into_iter().flatten()).chain(["end".to_owned()]))
            .global(name)
    };
    let line = |text: &str| Some(text.to_owned());
    let sweep = |name: &str, work: &str| {
        let declaration = format!("{} x({})", world.ty.keyword(), token());
        routine(
            name,
            "len, t, x",
            vec![line(&declaration), shared(), line("do i = 1, len"), line(work), line("end do")],
        )
    };
    let real = dice.pick([Type::Real, Type::Double]).keyword();
    let distribution =
        random_cut(dice, 0).filter(|_| dice.chance(40)).map(|(cut, _)| format!("$SINGLECOPY work({cut})"));
    let length = 3 * world.n + 2;
    let carve = [
        line(&format!("{real} work({length})")),
        distribution,
        line("call marks#(len, work(2*len+1))"),
        line("call marks#(len, work(len+1))"),
        line("call tally#(len, work, work(len+1), t)"),
        line("call marked#(len, work(2*len+1), t)"),
    ];
    // As reals, these integers are signalling NaNs or denormal numbers.
    let mark = format!("mark(i) = {}-i", dice.pick([-5_000_000, -100, 9000, 2_140_000_000]));
    let list = || line(&format!("integer mark({})", token()));
    let marks = [list(), shared(), line("do i = 1, len"), line(&mark), line("end do")];
    let marked = [list(), shared(), line("do i = 1, len"), line("t = t+mod(mark(i),1000)"), line("end do")];
    let tally = [
        line(&format!("{real} y({})", token())),
        list(),
        line("do i = 1, len"),
        line("y(i) = 0"),
        line("end do"),
        shared(),
        line("do i = 1, 3*len"),
        line(&format!("k = 1+mod({},len)", dice.pick(["i*i", "iand(mark(1+mod(i,len)),255)"]))),
        line("y(k) = y(k)+i"),
        line("end do"),
        line("t = t+int(y(1))+int(y(len))"),
    ];
    let short = [
        line("integer v(40)"),
        shared(),
        line("do i = 1, 20"),
        line("if (k.le.2) then"),
        line("v(i) = i*k"),
        line("else"),
        line("v(i) = v(i+m)+more(m)"),
        line("end if"),
        line("end do"),
        line("t = t+v(1)+v(20)"),
    ];
    vec![
        sweep("fill", "x(i) = mod(5*i+iand(t,63),1009)"),
        sweep("dump", "t = t+mod(int(x(i))*i,11)"),
        routine("carve", "len, t", carve.into()),
        routine("marks", "len, mark", marks.into()),
        routine("marked", "len, mark, t", marked.into()),
        routine("tally", "len, y, mark, t", tally.into()),
        routine("short", "k, t, m, more", [line("integer more(*)")].into_iter().chain(short).collect()),
    ]
}
