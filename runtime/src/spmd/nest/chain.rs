//! Runs neighbouring nests that take turns. The PEs send what they would send for one nest after
//! another, and in the same order, so each is free to choose its own turns.

use std::rc::Rc;

use super::plan::Plan;
use super::turns::{Script, Turn};
use super::{Active, NESTS};
use crate::per_pe;

const REMEMBERED: usize = 64;

struct Chain {
    /// The nests, but for the one whose turn it is.
    waiting: Vec<Option<Active>>,
    turns: Rc<[Turn]>,
    taken: usize,
}

/// A chain that has been reached, and its script once it has been reached again.
type Seen = (Vec<Rc<Plan>>, Option<Script>);

per_pe!(static CHAIN: Option<Chain> = None);
per_pe!(static SEEN: Vec<Seen> = Vec::new());

/// Which of the last `count` nests to have started runs next, from 1. After 0 they are to be ended, in their order.
pub fn turn(count: usize) -> usize {
    CHAIN.with(|slot| {
        NESTS.with(|nests| {
            let chain = slot.get_or_insert_with(|| Chain::new(nests.split_off(nests.len() - count)));
            if let Some(last) = chain.turns[..chain.taken].last() {
                chain.waiting[last.nest] = nests.pop();
            }
            let Some(turn) = chain.turns.get(chain.taken).cloned() else {
                nests.extend(slot.take().into_iter().flat_map(|chain| chain.waiting).flatten().rev());
                return 0;
            };
            chain.taken += 1;
            let number = turn.nest;
            nests.extend(chain.waiting[number].take().map(|active| active.taking(turn)));
            number + 1
        })
    })
}

impl Chain {
    fn new(members: Vec<Active>) -> Chain {
        let plans = || members.iter().map(|active| &active.plan);
        let is_this = |seen: &Seen| seen.0.iter().map(Rc::as_ptr).eq(plans().map(Rc::as_ptr));
        // Working out a script costs about a sweep, which a chain that runs once would not repay.
        let turns = SEEN.with(|seen| match seen.iter().position(is_this) {
            Some(at) => {
                seen[..=at].rotate_right(1);
                let (plans, script) = &mut seen[0];
                script.get_or_insert_with(|| Script::new(plans)).turns()
            }
            None => {
                seen.truncate(REMEMBERED - 1);
                seen.insert(0, (plans().cloned().collect(), None));
                Turn::one_each(&seen[0].0)
            }
        });
        Chain { waiting: members.into_iter().map(Some).collect(), turns, taken: 0 }
    }
}
