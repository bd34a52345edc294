//! Lists, as in `k = k + 1; w(k) = x`: blocks that are written up to a counter, however far that goes.

use super::{Carry, Footprint, Join, Rectangle, Sym, Value};

impl Footprint<'_> {
    /// The blocks that end at a counter whichever of two branches is taken, given what each of them writes.
    pub(super) fn joined_lists(&self, joins: &[Join], written: [&[Rectangle]; 2]) -> Vec<Rectangle> {
        let mut found = Vec::new();
        for (join, way) in joins.iter().flat_map(|join| [(join, 0), (join, 1)]) {
            let (own, other) = (&join.ways[way], &join.ways[1 - way]);
            for (block, dim) in with_dimensions(written[way]) {
                let shift = block[dim].1.clone() - own;
                let is_at_counter = match own.as_constant() {
                    Some(_) => shift.is_zero(),
                    None => !own.symbols().any(|sym| shift.mentions(sym)),
                };
                let up_to = |count: &Value| ending(block, dim, count.clone() + &shift);
                let is_written = |block: Rectangle| {
                    (block[dim].0.clone() - &block[dim].1).as_constant().is_some_and(|lack| lack > 0)
                        || written[1 - way].iter().any(|known| self.contains(known, &block))
                };
                found.extend((is_at_counter && is_written(up_to(other))).then(|| up_to(&join.value)));
            }
        }
        found
    }
}

/// The lists that each iteration of a loop takes as far as it takes their counters. `goes` picks the symbols that
/// change in the loop. It gives what is written when an iteration starts, and when the loop has ended.
pub(super) fn grown(
    carries: &[Carry],
    written: &[Rectangle],
    goes: &impl Fn(Sym) -> bool,
) -> (Vec<Rectangle>, Vec<Rectangle>) {
    let stays = |value: &Value| !value.symbols().any(|&sym| goes(sym));
    let list = |carry: &Carry, block: &Rectangle, dim: usize| {
        let shift = block[dim].0.clone() - &carry.current - 1;
        let spare = (block[dim].1.clone() - &carry.next - &shift).as_constant()?;
        let mut all = block.clone();
        all[dim] = (carry.first.clone() + &shift + 1, carry.first.clone());
        (spare >= 0 && all.iter().all(|(lo, hi)| stays(lo) && stays(hi))).then_some(())?;
        let [so_far, in_all] = [&carry.current, &carry.last].map(|count| count.clone() + &shift);
        Some((ending(&all, dim, so_far), ending(&all, dim, in_all)))
    };
    let lists = |carry| with_dimensions(written).filter_map(move |(block, dim)| list(carry, block, dim));
    carries.iter().flat_map(lists).unzip()
}

fn with_dimensions(blocks: &[Rectangle]) -> impl Iterator<Item = (&Rectangle, usize)> {
    blocks.iter().flat_map(|block| (0..block.len()).map(move |dim| (block, dim)))
}

fn ending(block: &Rectangle, dim: usize, end: Value) -> Rectangle {
    let mut block = block.clone();
    block[dim].1 = end;
    block
}
