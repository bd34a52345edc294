//! Writes that nothing describes, such as a foreign routine's in an `INDEPENDENT` loop. Every PE
//! gets the whole array and keeps a copy. What differs from it afterwards, that PE wrote.

use std::rc::Rc;

use super::announce;
use super::plan::Plan;
use crate::arrays::coherence::Arrays;
use crate::arrays::coherence::region::Region;
use crate::arrays::coherence::uses::Kind;
use crate::arrays::sets::runs::Runs;
use crate::interface::codes::Mode;

pub struct Snapshot {
    region: Rc<Region>,
    /// The offsets that were copied.
    runs: Runs,
    before: Vec<u8>,
}

impl Snapshot {
    pub fn take_all(plan: &Plan) -> Vec<Snapshot> {
        let compared = plan.accesses.iter().filter(|access| access.is(Mode::COMPARED));
        let take = |section: &crate::arrays::coherence::section::Section| {
            let region = section.view.region.clone();
            let runs =
                section.cover(&|number| plan.loops[number].all.clone()).elements.to_runs(&region.extents);
            Snapshot { before: region.places_of(runs.clone()).read(), region, runs }
        };
        compared.map(|access| take(&access.section)).collect()
    }

    fn changes(&self) -> Runs {
        let (now, size) =
            (self.region.places_of(self.runs.clone()).read(), self.region.storage.element as usize);
        let offsets = self.runs.iter().flat_map(|(start, end)| start..end);
        let pairs = now.chunks(size).zip(self.before.chunks(size));
        Runs::from_sorted(
            offsets.zip(pairs).filter(|(_, (now, before))| now != before).map(|(at, _)| (at, at + 1)),
        )
    }
}

pub fn settle(cx: &Arrays, plan: &Plan, snapshots: &[Snapshot]) {
    if !snapshots.is_empty() {
        let changes =
            snapshots.iter().map(|each| (each.region.clone(), Kind::Write, each.changes())).collect();
        announce::exchange(cx, plan, changes).settle(cx);
    }
}
