//! Calls: of the program's random procedures, and of kernels in the style of the BLAS.

use super::data::{Array, MAPPINGS, Procedure, Scope, World, join, partition};
use super::tree::{Node, Role};

/// Each kernel's name and the body of its loop.
const KERNELS: [(&str, &[&str]); 4] = [
    ("axpy", &["y(jy) = mod(int(y(jy))+t*int(x(jx)),1009)"]),
    ("swap", &["k = x(jx)", "x(jx) = y(jy)", "y(jy) = k"]),
    ("dot", &["t = t+int(x(jx))*int(y(jy))"]),
    ("amax", &["if (x(jx).gt.t) then", "  t = x(jx)", "  k = i", "end if"]),
];

pub fn kernels(world: &World) -> Vec<Node> {
    let dice = world.dice;
    let kernel = |(name, body): (&str, &[&str])| {
        let directive =
            || dice.chance(50).then(|| format!("$LOOP {} {}", partition(dice), dice.pick(MAPPINGS).0));
        let repeat = |before: &[&str], lines: Vec<String>| {
            let head = before
                .iter()
                .map(|line| line.to_string())
                .chain(directive())
                .chain(["do i = 1, len".to_owned()]);
            Node::lines(head).around(vec![Node::lines(lines).role(Role::Needed)], "end do")
        };
        let contiguous =
            repeat(&[], body.iter().map(|line| line.replace("jx", "i").replace("jy", "i")).collect());
        let steps = ["jx = jx+incx", "jy = jy+incy"];
        let strided =
            repeat(&["jx = 1", "jy = 1"], body.iter().chain(&steps).map(|line| line.to_string()).collect());
        let choice = Node::line("if (incx.eq.1 .and. incy.eq.1) then")
            .around(vec![contiguous, Node { children: vec![strided], ..Node::line("else") }], "end if");
        let head = [
            format!("subroutine {name}(len, t, x, incx, y, incy)"),
            "integer t".to_owned(),
            format!("{} x({1}), y({1})", world.ty, dice.pick(["*", "1"])),
            "k = 0".to_owned(),
        ];
        let result = (name == "amax").then(|| Node::line("t = t+k"));
        Node::lines(head).around([choice].into_iter().chain(result).collect(), "end").defining(name)
    };
    KERNELS.into_iter().map(kernel).collect()
}

impl Scope<'_> {
    /// The start of a row or column at index `first`, which goes on to index n, and its stride.
    fn vector(&self, array: &Array, first: &str, along: usize) -> (String, i64) {
        let subscripts = array.dims.iter().enumerate().map(|(dim, &bounds)| match dim == along {
            true => first.to_owned(),
            false => self.subscript(bounds, self.loops.last(), 1),
        });
        let stride = array.dims[..along].iter().map(|(low, high)| high - low + 1).product();
        (format!("{}({})", array.name, join(subscripts)), stride)
    }

    fn kernel_call(&self) -> Option<Node> {
        let dice = self.dice;
        let (name, _) = dice.pick(KERNELS);
        let first =
            if dice.chance(50) { "1".to_owned() } else { self.subscript((1, self.n), self.loops.last(), 2) };
        let vector = |arrays: &[Array]| {
            let array =
                dice.among(arrays.iter().filter(|array| array.ty == self.world.ty && !array.index))?;
            let along = dice.pick([0, 0, array.dims.len() - 1]);
            let (start, stride) = self.vector(array, dice.pick([&first, &first, "1"]), along);
            Some(format!("{start}, {stride}"))
        };
        let x = vector(if name == "swap" { &self.writable } else { &self.readable })?;
        let y = vector(&self.writable)?;
        Some(Node::lines([
            format!("t2 = {}", dice.between(1, 3)),
            format!("call {name}(n+1-({first}), t2, {x}, {y})"),
        ]))
    }

    /// An actual argument with room for a dummy.
    fn actual(&self, dummy: &Array, arrays: &[Array]) -> Option<String> {
        let fits = |array: &&Array| {
            array.ty == dummy.ty
                && array.index == dummy.index
                && (dummy.dims.len() == 1 || array.size() >= dummy.size())
        };
        let alike = arrays.iter().filter(fits).filter(|array| array.dims == dummy.dims);
        let array = self
            .dice
            .among(alike)
            .filter(|_| self.dice.chance(60))
            .or(self.dice.among(arrays.iter().filter(fits)))?;
        if dummy.dims.len() > 1 || array.dims.len() == 1 && self.dice.chance(70) {
            return Some(array.name.clone());
        }
        let (low, high) = array.dims[0];
        Some(self.vector(array, &self.dice.between(low, high + 1 - self.n).to_string(), 0).0)
    }

    /// The first dummy is the one that a subroutine writes.
    fn arguments(&self, procedure: &Procedure) -> Option<String> {
        let pool = |index| if index == 0 && !procedure.function { &self.writable } else { &self.readable };
        let arrays: Option<Vec<_>> = procedure
            .dummies
            .iter()
            .enumerate()
            .map(|(index, dummy)| self.actual(dummy, pool(index)))
            .collect();
        Some(format!("{},({})", join(arrays?), self.subscript((1, self.n), self.loops.last(), 2)))
    }

    pub fn call(&self) -> Option<Node> {
        match self.dice.among(self.procedures.iter().filter(|procedure| !procedure.function && !self.pure)) {
            Some(procedure) if self.dice.chance(65) => {
                let variable = self.dice.pick(["t1", "t2", "s1"]);
                Some(Node::line(format!(
                    "call {}({},{variable})",
                    procedure.name,
                    self.arguments(procedure)?
                )))
            }
            _ => self.kernel_call(),
        }
    }

    pub fn function_reference(&self) -> Option<String> {
        let function = self.dice.among(self.procedures.iter().filter(|procedure| procedure.function))?;
        Some(format!("{}({},1)", function.name, self.arguments(function)?))
    }
}
