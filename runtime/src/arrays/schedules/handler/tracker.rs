//! What the slice has reported of one array, and which of its values this PE holds meanwhile.

use std::ops::Range;
use std::rc::Rc;

use super::marks::Marks;
use crate::arrays::coherence::operator::Operator;
use crate::arrays::coherence::region::{Coherence, Region};
use crate::arrays::schedules::nest::overlap;
use crate::arrays::schedules::nest::plan::Plan;
use crate::arrays::sets::indices::gcd;
use crate::arrays::sets::runs::{Bitmap, Runs};
use crate::grid::Team;
use crate::interface::codes::{Mode, NestFlags};
use crate::pe::Pe;

/// A value that is missing brings its neighbours, which the same iteration is likely to want next.
const NEIGHBOURHOOD: usize = 64;

/// Offsets here count *grains*: elements of a distributed array, and for a `LOCAL` one the largest
/// piece that the loop never splits.
pub struct Tracker {
    pub region: Rc<Region>,
    base: usize,
    bytes: usize,
    grain: usize,
    /// Whether its references are to be recorded at all.
    pub inspected: bool,
    /// Whether iterations may depend on one another through it, so that the order of references counts.
    pub ordered: bool,
    /// Whether it would be ordered but for `INDEPENDENT`, so that the PEs' sets must be compared.
    pub claimed: bool,
    /// Whether its nest may be undone, so that even ordered writes must be in `writes`.
    is_speculative: bool,
    pub operator: Option<Operator>,
    pub reads: Bitmap,
    /// Of an array that is accumulated into, those elements.
    pub writes: Bitmap,
    /// `None` if this PE holds every value that the slice may read.
    held: Option<Bitmap>,
    wanted: Bitmap,
    /// Bytes that are known to be held, since the next request is likely to lie among them.
    lately_held: Range<usize>,
    /// Bytes that have been read one after another, and are not yet in `reads`.
    streak: Range<usize>,
}

impl Tracker {
    /// One tracker for each region, and the tracker of each access.
    pub fn for_plan(plan: &Plan) -> (Vec<Tracker>, Vec<usize>) {
        let (mut trackers, mut numbers) = (Vec::<Tracker>::new(), Vec::new());
        for (access, &inspected) in plan.accesses.iter().zip(&plan.inspected) {
            let (view, region) = (&access.section.view, &access.section.view.region);
            let number = trackers
                .iter()
                .position(|tracker| Rc::ptr_eq(&tracker.region, region))
                .unwrap_or_else(|| {
                    trackers.push(Tracker::new(region));
                    trackers.len() - 1
                });
            numbers.push(number);
            let tracker = &mut trackers[number];
            let grain =
                if region.is_local() { gcd(view.element, view.origin) } else { region.storage.element };
            tracker.grain = gcd(tracker.grain as i64, grain.max(1)) as usize;
            if inspected {
                tracker.inspected = true;
                tracker.is_speculative = plan.has(NestFlags::SPECULATIVE);
                let is_claimed = plan.has(NestFlags::CLAIMED) && !plan.belies_claim.get();
                tracker.ordered |= access.is(Mode::MAY_DEPEND) && !is_claimed;
                tracker.claimed |= access.is(Mode::MAY_DEPEND) && is_claimed;
                tracker.operator =
                    tracker.operator.or(access.is(Mode::ACCUMULATE).then(|| access.operator()));
                let is_home = matches!(region.coherence, Coherence::Home(_)) && !plan.scope.inside;
                if access.is(Mode::INDEX_ARRAY) && is_home && !region.is_everywhere(&region.everything()) {
                    tracker.held = Some(Bitmap::default());
                }
            }
        }
        (trackers, numbers)
    }

    fn new(region: &Rc<Region>) -> Tracker {
        Tracker {
            region: region.clone(),
            base: region.storage.address(),
            bytes: region.bytes() as usize,
            grain: 0,
            inspected: false,
            ordered: false,
            claimed: false,
            is_speculative: false,
            operator: None,
            reads: Bitmap::default(),
            writes: Bitmap::default(),
            held: None,
            wanted: Bitmap::default(),
            lately_held: 0..0,
            streak: 0..0,
        }
    }

    #[inline]
    fn grains(&self, from: usize, to: usize) -> (usize, usize) {
        match self.grain.is_power_of_two() {
            true => {
                (from >> self.grain.trailing_zeros(), (to + self.grain - 1) >> self.grain.trailing_zeros())
            }
            false => (from / self.grain, to.div_ceil(self.grain)),
        }
    }

    /// Those that some bytes have a part in.
    pub fn grains_at(&self, address: usize, bytes: i64) -> Range<usize> {
        let Range { start: from, end: to } = self.part_at(address, bytes);
        let (start, end) = if from < to { self.grains(from as usize, to as usize) } else { (0, 0) };
        start..end
    }

    /// Where some bytes lie in the array.
    #[inline]
    fn part_at(&self, address: usize, bytes: i64) -> Range<i64> {
        let at = address.wrapping_sub(self.base) as i64;
        at.max(0)..at.saturating_add(bytes).min(self.bytes as i64)
    }

    /// The region's offsets of some grains.
    pub fn offsets(&self, grains: &Runs) -> Runs {
        grains.scaled(self.grain as i64 / self.region.storage.element)
    }

    /// Records a read that continues the last, and says whether this was one.
    #[inline(always)]
    pub fn continues_streak(&mut self, address: usize, bytes: usize, how: Mode) -> bool {
        let at = address.wrapping_sub(self.base);
        let continues =
            how == Mode::READ && at == self.streak.end && !self.streak.is_empty() && bytes <= self.bytes - at;
        self.streak.end += if continues { bytes } else { 0 };
        continues
    }

    /// Whether [`Marks`] can note references like this one.
    pub fn suits_marks(&self, bytes: usize, how: Mode) -> bool {
        let is_one = bytes == self.grain && bytes.is_power_of_two();
        is_one && self.inspected && !self.ordered && (how == Mode::READ || self.operator.is_some())
    }

    pub fn new_marks(&self) -> Marks {
        let (count, refused) = (self.bytes / self.grain, Mode::WRITE.when(self.operator.is_none()));
        Marks {
            base: self.base,
            bytes: self.grain,
            count,
            refused,
            touched: Bitmap::with_room(count),
            ends: None,
        }
    }

    pub fn add_marks(&mut self, marks: &Marks) {
        if self.operator.is_some() { &mut self.writes } else { &mut self.reads }.add(&marks.touched);
    }

    /// Whether this PE has touched what another has written, or several have written one grain. All PEs call it.
    pub fn conflicts(&self, pe: &Pe, team: Team) -> bool {
        let sets = [&self.reads, &self.writes].map(Bitmap::as_words);
        let first = sets[1].iter().position(|&word| word != 0).unwrap_or(sets[1].len());
        let word = |at: usize| sets.map(|words| words.get(at).copied().unwrap_or(0));
        let overlap = overlap::compare(pe, team, first..sets[1].len(), word);
        overlap.is_starved || !overlap.contested.is_empty()
    }

    /// Completes `reads`.
    pub fn end_streak(&mut self) {
        let streak = std::mem::take(&mut self.streak);
        if !streak.is_empty() {
            let (start, end) = self.grains(streak.start, streak.end);
            self.reads.insert(start, end);
        }
    }

    /// Records a reference, or hands it back if its place in the order must be kept. What lies
    /// outside the array was guarded by a condition that the slice leaves out.
    #[inline]
    pub fn touch(&mut self, address: usize, bytes: i64, mut how: Mode) -> Option<(usize, usize, Mode)> {
        let Range { start: from, end: to } = self.part_at(address, bytes);
        if from >= to || !self.inspected {
            return None;
        }
        let (start, end) = self.grains(from as usize, to as usize);
        if how.intersects(Mode::WRITE)
            && (!how.intersects(Mode::ENTIRE) || (end - start) * self.grain != (to - from) as usize)
        {
            how |= Mode::READ;
        }
        if self.ordered {
            if self.is_speculative && how.intersects(Mode::WRITE) {
                self.writes.insert(start, end);
            }
            return Some((start, end, how));
        }
        if how.intersects(Mode::READ) && self.operator.is_none() {
            self.end_streak();
            self.streak = from as usize..to as usize;
        }
        if how.intersects(Mode::WRITE) {
            self.writes.insert(start, end);
        }
        None
    }

    pub fn may_lack(&self) -> bool {
        self.held.is_some()
    }

    #[inline(always)]
    pub fn has_lately(&self, address: usize, bytes: usize) -> bool {
        let from = address.wrapping_sub(self.base);
        self.lately_held.contains(&from) && bytes <= self.lately_held.end - from
    }

    /// Whether this PE holds the values, which it asks for if not. `None` outside the array.
    #[inline]
    pub fn have(&mut self, cx: &Pe, address: usize, bytes: i64) -> Option<bool> {
        let from = address.wrapping_sub(self.base);
        let to = from.checked_add(bytes as usize).filter(|&to| to <= self.bytes)?;
        let (start, end) = self.grains(from, to);
        let is_held =
            self.held.as_ref().is_none_or(|held| held.covers(start, end)) || self.claim(cx, start, end);
        self.lately_held = match &self.held {
            None => 0..self.bytes,
            Some(held) => {
                start * self.grain..(held.end_of_run(start, 8 * NEIGHBOURHOOD) * self.grain).min(self.bytes)
            }
        };
        Some(is_held)
    }

    #[cold]
    fn claim(&mut self, cx: &Pe, start: usize, end: usize) -> bool {
        const STRETCH: usize = 4096;
        let (layout, len) = (self.region.layout(), self.region.len() as usize);
        let Some(held) = &mut self.held else { return true };
        let (mut at, mut all) = (start, true);
        while at < end {
            let (home, until) = layout.home_at(at as i64);
            let until = (until as usize).min(end + STRETCH);
            if home == layout.home_of_pe(cx.me()) {
                held.insert(at, until);
            } else if !held.covers(at, until.min(end)) {
                self.wanted.insert(
                    at / NEIGHBOURHOOD * NEIGHBOURHOOD,
                    until.min(end).next_multiple_of(NEIGHBOURHOOD).min(len),
                );
                all = false;
            }
            at = until;
        }
        all
    }

    /// What has been asked for, which is taken to be held from here on.
    pub fn take_wanted(&mut self) -> Runs {
        let wanted = std::mem::take(&mut self.wanted).to_runs();
        if let Some(held) = &mut self.held {
            wanted.iter().for_each(|(start, end)| held.insert(start as usize, end as usize));
        }
        wanted
    }
}
