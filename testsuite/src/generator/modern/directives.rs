//! Puts directives on a finished program, with no regard for whether they suit it.

use crate::generator::Dice;
use crate::generator::tree::Node;

/// Each with the axes that it uses.
const MAPPINGS: [(&str, u8); 4] = [("RING", 3), ("RING", 3), ("ROWWISE", 1), ("COLWISE", 2)];

pub fn add(dice: &Dice, program: &mut Node) {
    let habits = Habits {
        arrays: dice.pick([40, 80, 100]),
        loops: dice.pick([0, 40, 90]),
        is_regular: dice.chance(50),
    };
    habits.direct(dice, program, 3);
}

struct Habits {
    /// The percentages that get a directive.
    arrays: i64,
    loops: i64,
    /// Whether all arrays are cut alike, as a user's would be.
    is_regular: bool,
}

/// The name and the rank, if a line declares one array.
fn declared(line: &str) -> Option<(&str, usize)> {
    let (front, entity) = line.split_once(" :: ").filter(|_| !line.contains("parameter"))?;
    let (name, dims) = entity.split_once('(').filter(|_| entity.ends_with(')') && !entity.contains('='))?;
    let (mut depth, mut rank) = (1, 1);
    for (at, letter) in dims.char_indices() {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        rank += usize::from(depth == 1 && letter == ',');
        if depth == 0 && at + 1 < dims.len() {
            return None;
        }
    }
    let is_data = ["integer", "real", "logical", "type("].iter().any(|ty| front.trim_start().starts_with(ty));
    (is_data && !name.contains(',') && !dims.contains("..")).then_some((name, rank))
}

impl Habits {
    fn cut(&self, dice: &Dice, free: u8) -> Option<(String, u8)> {
        let (mapping, axes) = if self.is_regular { MAPPINGS[0] } else { dice.pick(MAPPINGS) };
        let partition =
            if self.is_regular { "SPLIT" } else { dice.pick(["SPLIT", "SPLIT", "SCATTER", "SCATTER(2)"]) };
        (axes & !free == 0).then(|| (format!("{partition} {mapping}"), free & !axes))
    }

    fn data_directive(&self, dice: &Dice, name: &str, rank: usize) -> String {
        let (mut cuts, mut free) = (vec!["*".to_owned(); rank], 3);
        let dims = if self.is_regular { vec![rank - 1] } else { dice.shuffled(0..rank) };
        for dim in dims {
            if let Some(cut) = self.cut(dice, free) {
                (cuts[dim], free) = cut;
            }
        }
        format!("${} {name}({})", dice.pick(["SINGLECOPY", "SINGLECOPY", "MULTICOPY"]), cuts.join(", "))
    }

    /// `free` has the axes that the loops round the node leave.
    fn direct(&self, dice: &Dice, node: &mut Node, mut free: u8) {
        let is_loop = matches!(&node.head[..], [line] if line.starts_with("do ")) && !node.tail.is_empty();
        if is_loop
            && dice.chance(self.loops)
            && let Some((cut, left)) = self.cut(dice, free)
        {
            node.head.insert(0, format!("$LOOP {cut}{}", dice.pick(["", "", "", " INDEPENDENT"])));
            free = left;
        }
        for line in std::mem::take(&mut node.head) {
            let array = declared(&line).filter(|_| dice.chance(self.arrays));
            let directive = array.map(|(name, rank)| self.data_directive(dice, name, rank));
            node.head.extend(std::iter::once(line).chain(directive));
        }
        node.children.iter_mut().for_each(|child| self.direct(dice, child, free));
    }
}
