//! Notes between which addresses each few iterations add to an array whose sums keep their order.

use crate::arrays::schedules::nest::access::Access;
use crate::arrays::schedules::nest::plan::Plan;
use crate::arrays::schedules::nest::schedule::Span;

/// The values of the outer loop that are taken together.
const BLOCK: i64 = 64;
const NONE: (usize, usize) = (usize::MAX, 0);

#[derive(Default)]
pub struct Spans {
    /// The first value of the block at hand.
    block: i64,
    /// For each access, the addresses in that block. It is empty if the nest has no such sums.
    open: Vec<(usize, usize)>,
    pub closed: Vec<Span>,
}

impl Spans {
    pub fn new(plan: &Plan) -> Spans {
        let count = if plan.accesses.iter().any(Access::is_ordered_sum) { plan.accesses.len() } else { 0 };
        Spans { open: vec![NONE; count], ..Spans::default() }
    }

    #[inline]
    pub fn note(&mut self, access: usize, (start, end): (usize, usize)) {
        if let Some(span) = self.open.get_mut(access) {
            *span = (span.0.min(start), span.1.max(end));
        }
    }

    /// Whether an iteration begins another block.
    #[inline]
    pub fn ends_at(&self, index: i64) -> bool {
        !self.open.is_empty() && index & -BLOCK != self.block
    }

    /// Ends the block at hand, and begins that of an iteration.
    pub fn turn(&mut self, plan: &Plan, index: i64) {
        for (access, open) in self.open.iter_mut().enumerate() {
            let (start, end) = std::mem::replace(open, NONE);
            if start < end && plan.accesses[access].is_ordered_sum() {
                let storage = plan.accesses[access].section.view.region.storage;
                let offset = |address: usize| {
                    ((address as i128 - storage.address() as i128).clamp(0, i64::MAX as i128 / 2) as i64)
                        / storage.element
                };
                let (iterations, offsets) =
                    ((self.block, self.block + BLOCK), (offset(start), offset(end - 1) + 1));
                self.closed.push(Span { access, iterations, offsets });
            }
        }
        self.block = index & -BLOCK;
    }
}
