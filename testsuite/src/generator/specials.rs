//! Searches and products over values that include NaNs, infinities and both zeros.

use super::scope::Scope;
use super::tree::Node;

/// Brings what was found into the integers, and leaves `r2` finite for the other statements.
const AFTERWARDS: [&str; 6] = [
    "if (r2.ne.r2) then",
    "s1 = s1+1",
    "else",
    "s1 = s1+nint(6*max(-9d0,min(9d0,dble(r2)))+sign(1d0,dble(r2)))",
    "end if",
    "r2 = 4",
];

impl Scope<'_> {
    /// One or two loops that reduce such values into `r2`.
    pub fn special_nest(&self) -> Option<Node> {
        let dice = self.dice;
        let (mut inner, mut starts) = (self.clone(), Vec::new());
        inner.calm_down(Vec::new());
        inner.regular = dice.chance(70);
        for _ in 0..dice.pick([1, 1, 2]) {
            let (deeper, start) = inner.enter(inner.range())?;
            inner = deeper;
            let suits = dice.among(inner.readable.iter().flat_map(|array| &array.cuts)).cloned();
            starts.push(Node::lines(inner.loop_directive(suits.as_ref()).into_iter().chain([start])));
        }
        let mut node = inner.special_update()?;
        while let Some(start) = starts.pop() {
            node = start.around(vec![node.needed()], "end do");
        }
        let first = dice.pick(["0", "1", "-1", "-0d0", "(nn-nn)/dble(nn-nn)", "-1/dble(nn-nn)"]);
        let first = if node.uses("max") || node.uses("min") { "1" } else { first };
        let start = Node::line(format!("r2 = {first}"));
        Some(Node { children: vec![node.needed()], tail: AFTERWARDS.map(String::from).into(), ..start })
    }

    fn special_update(&self) -> Option<Node> {
        let (dice, (index, _)) = (self.dice, self.loops.last()?);
        let term = format!("{}+{index}", self.term(0));
        let sign = dice.pick(["", "-"]);
        let (above, below) = dice.pick([(2, 3), (3, 4), (5, 7), (1, 9)]);
        // 0/0 is a NaN, and 0 over a negative number is -0.
        let value = format!("{sign}dble(mod({term},{above}))/dble(mod({term},{below})-1)");
        Some(match dice.between(0, 9) {
            0 => Node::line(format!("r2 = r2*2d0**(300*mod({term},3)-200)")),
            1 => Node::line(format!("r2 = r2*({value})")),
            // gfortran does not say what these make of a NaN, or of two zeros.
            2 => Node::line(format!("r2 = {}(r2,{sign}1d0/mod({term},{below}))", dice.pick(["max", "min"]))),
            _ => {
                let value = if dice.chance(25) { format!("abs({value})") } else { value };
                let (negation, relation) = (dice.pick(["", ".not."]), dice.pick(["gt", "ge", "lt", "le"]));
                let test = Node::line(format!("if ({negation}({value}.{relation}.r2)) then"));
                let mut body = vec![Node::line(format!("r2 = {value}")).needed()];
                body.extend(dice.chance(60).then(|| Node::line(format!("s4 = {index}"))));
                test.around(body, "end if")
            }
        })
    }
}
