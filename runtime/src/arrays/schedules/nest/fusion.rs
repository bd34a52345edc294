//! Pipelined fusion: runs neighbouring nests together, a *tile* of iterations from each at a time. The PEs
//! send what they would send for one nest after another, and in the same order, so each may choose its own tiles.

use std::rc::Rc;

use super::Active;
use super::plan::Plan;
use super::tiling::{Tile, Tiling};
use crate::arrays::schedules::Nests;

const REMEMBERED: usize = 64;

pub struct Fusion {
    /// The nests, but for the one that is running.
    waiting: Vec<Option<Active>>,
    tiles: Rc<[Tile]>,
    taken: usize,
}

/// A fusion that has been reached, and its tiling once it has been reached again.
pub type Seen = (Vec<Rc<Plan>>, Option<Tiling>);

/// Which of the last `count` nests to have started runs next, from 1. After 0 they are to be ended, in their order.
pub fn next_tile(cx: &Nests, count: usize) -> usize {
    let slot = &mut *cx.fusion.borrow_mut();
    let nests = &mut *cx.running.borrow_mut();
    let fusion = slot.get_or_insert_with(|| Fusion::new(cx, nests.split_off(nests.len() - count)));
    if let Some(last) = fusion.tiles[..fusion.taken].last() {
        fusion.waiting[last.nest] = nests.pop();
    }
    let Some(tile) = fusion.tiles.get(fusion.taken).cloned() else {
        nests.extend(slot.take().into_iter().flat_map(|fusion| fusion.waiting).flatten().rev());
        return 0;
    };
    fusion.taken += 1;
    let number = tile.nest;
    nests.extend(fusion.waiting[number].take().map(|active| active.taking(cx, tile)));
    number + 1
}

impl Fusion {
    fn new(cx: &Nests, members: Vec<Active>) -> Fusion {
        let plans = || members.iter().map(|active| &active.plan);
        let is_this = |seen: &Seen| seen.0.iter().map(Rc::as_ptr).eq(plans().map(Rc::as_ptr));
        // Working out a tiling costs about a sweep, which a fusion that runs once would not repay.
        let seen = &mut *cx.fusions_seen.borrow_mut();
        let tiles = match seen.iter().position(is_this) {
            Some(at) => {
                seen[..=at].rotate_right(1);
                let (plans, tiling) = &mut seen[0];
                tiling.get_or_insert_with(|| Tiling::new(cx, plans)).tiles()
            }
            None => {
                seen.truncate(REMEMBERED - 1);
                seen.insert(0, (plans().cloned().collect(), None));
                Tile::one_each(&seen[0].0)
            }
        };
        Fusion { waiting: members.into_iter().map(Some).collect(), tiles, taken: 0 }
    }
}
