//! Speculative nests, which check as they run what their plans rest on: that subscripts keep to their bounds, or that
//! iterations do not depend on one another.
//!
//! Each PE copies what it may overwrite. If one gives up, all put their copies back, and the nest is as if it had never
//! started. Compiled code then runs the loop replicated.

use std::rc::Rc;

use super::plan::Plan;
use super::stage::Stage;
use crate::arrays::coherence::Arrays;
use crate::arrays::coherence::exchange::Exchange;
use crate::arrays::coherence::region::{self, Region};
use crate::arrays::schedules::Nests;
use crate::arrays::sets::elements::Elements;
use crate::arrays::storage::memory::{Cursor, Places, Storage};
use crate::interface::codes::{Mode, NestFlags};

/// Old values. The buffer serves one nest after another.
pub(crate) struct Undo {
    places: Vec<Rc<[Places]>>,
    bytes: Vec<u8>,
    used: usize,
}

impl Undo {
    pub const fn new() -> Undo {
        Undo { places: Vec::new(), bytes: Vec::new(), used: 0 }
    }

    pub fn add(&mut self, all: Rc<[Places]>) {
        for places in all.iter() {
            let end = self.used + places.bytes();
            self.bytes.resize(end.max(self.bytes.len()), 0);
            Cursor::new(&[places]).read(&mut self.bytes[self.used..end]);
            self.used = end;
        }
        self.places.push(all);
    }

    pub fn add_variable(&mut self, variable: Storage) {
        let mut places = Places::default();
        places.add(variable, &[1], &Elements::all(&[1]));
        self.add([places].into());
    }

    /// Comes when all that the nest reads has been fetched. `is_alike` says that only a PE's first iteration can fail.
    pub fn add_nest<'e>(
        &mut self,
        cx: &Arrays,
        plan: &Plan,
        exchanges: impl Iterator<Item = &'e Exchange>,
        stages: &[Stage],
        is_alike: bool,
    ) {
        self.add(plan.scratch.clone());
        let is_plain = !plan.inspected.contains(&true)
            && !plan.accesses.iter().any(|access| access.is(Mode::ACCUMULATE));
        if is_alike && is_plain && matches!(stages, [only] if only.before.is_empty()) {
            return self.add(first_iteration(plan));
        }
        exchanges.for_each(|exchange| {
            self.add(exchange.written(cx, |region| !is_replaced_unread(cx, plan, region)))
        });
        let transfers = stages.iter().flat_map(|stage| [&stage.before, &stage.after]);
        self.add(transfers.flat_map(|transfer| &transfer.receives).map(|part| part.1.clone()).collect());
    }

    pub fn put_back(&mut self) {
        let mut rest = &self.bytes[..];
        for places in self.places.iter().flat_map(|all| all.iter()) {
            places.write(rest.split_off(..places.bytes()).unwrap_or_default());
        }
        self.discard();
    }

    pub fn discard(&mut self) {
        self.places.clear();
        self.used = 0;
    }
}

/// What this PE may write in its first iteration.
fn first_iteration(plan: &Plan) -> Rc<[Places]> {
    let own = &plan.own[0];
    let first = if plan.loops[0].step > 0 { own.lo() } else { own.hi() };
    let values = |number: usize| if number == 0 { own.clip(first, first) } else { plan.own[number].clone() };
    let writes = plan.accesses.iter().filter(|access| access.is(Mode::WRITE) && !own.is_empty());
    writes
        .map(|access| access.section.view.region.places([&access.section.cover(&values).elements]))
        .collect()
}

/// Whether the replicated loop would write again all that the nest writes in a region, and read none of it before.
fn is_replaced_unread(cx: &Arrays, plan: &Plan, region: &Rc<Region>) -> bool {
    let area = region.area(cx);
    let mut near = plan
        .accesses
        .iter()
        .filter(|access| area.iter().any(|each| Rc::ptr_eq(each, &access.section.view.region)));
    // The loop that follows a tentative nest may leave early.
    !plan.has(NestFlags::TENTATIVE)
        && plan.scratch.is_empty()
        && near.all(|access| access.is(Mode::ENTIRE) && !access.is(Mode::READ))
}

/// How many elements lie from an array's start to the end of the region that it starts in.
#[inline]
pub fn room(cx: &Nests, start: usize, element: i64) -> i64 {
    let bytes = |region: Rc<Region>| region.bytes() - start.wrapping_sub(region.storage.address()) as i64;
    let shadowed = cx.shadows.borrow().room(start).map(|bytes| bytes as i64);
    let elements = |bytes: i64| match element.count_ones() {
        1 => bytes >> element.trailing_zeros(),
        _ => bytes / element.max(1),
    };
    shadowed.or_else(|| region::find_array(cx, start).map(bytes)).map_or(i64::MAX, elements)
}
