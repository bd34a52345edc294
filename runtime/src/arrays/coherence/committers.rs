//! Which PE makes the updates of each element of an array whose sums keep their serial order.
//!
//! An element that only one of its owners adds to is *exclusive*, and left to that PE. Any other is *contested*, and its
//! terms go to an owner. Owners that are replicas of one another take a slice each. Offsets here count bytes.

use std::cell::OnceCell;
use std::rc::Rc;

use super::region::Region;
use super::uses::{Scope, Use};
use crate::arrays::sets::elements::{self, Elements};
use crate::arrays::sets::runs::{Bitmap, Runs};
use crate::arrays::storage::layout::{Layout, blend};
use crate::arrays::storage::memory::Places;
use crate::grid::{Grid, Team};
use crate::pe::{Pe, collective};

/// A shorter slice is not worth its messages.
const SHORTEST_SLICE: i64 = 256;

pub struct Committers {
    pub region: Rc<Region>,
    /// The size of an element.
    pub size: i64,
    /// All of the region.
    pub storage: Places,
    /// `None` if every PE holds all of it.
    layout: Option<Rc<Layout>>,
    grid: Grid,
    me: usize,
    team: Team,
    /// The axes along which the team's PEs own the same elements.
    replica_axes: u8,
    /// Where the first slice starts, and the length of each.
    slices: (i64, i64),
    exclusive: Runs,
    longest_exclusive: (i64, i64),
    exclusive_bits: OnceCell<Bitmap>,
    /// The contested elements that this PE adds to, as the region counts them.
    pub contested: Runs,
    /// The elements of this PE's share that any PE adds to, as the region counts them.
    pub shared: Runs,
    /// Those, and the ones among them that a replica commits.
    totals: [Places; 2],
}

impl Committers {
    /// The uses have one region and set of axes.
    pub fn new(cx: &Pe, scope: Scope, sums: &[Use], size: i64) -> Committers {
        let (region, me, team) = (sums[0].region.clone(), cx.me(), cx.team(sums[0].axes));
        let layout = Some(region.layout()).filter(|_| !scope.inside && !region.is_local());
        let replica_axes = sums[0].axes & !layout.as_ref().map_or(0, |layout| layout.axes());
        let (replicas, unit) = (cx.team(replica_axes), region.storage.element);
        let in_share = |pe: usize| {
            let share = |set: Elements| layout.as_ref().map(|layout| layout.share(&set, me)).unwrap_or(set);
            elements::union(&Vec::from_iter(sums.iter().map(|sum| share((sum.of)(pe)))), &region.extents)
        };
        let (mut shared, mut contested, mut own) = (Runs::default(), Runs::default(), Runs::default());
        for (pe, set) in team.members().map(|pe| (pe, in_share(pe))).filter(|each| !each.1.is_empty()) {
            contested =
                contested.union(&if replicas.contains(pe) { set.intersect(&shared) } else { set.clone() });
            shared = shared.union(&set);
            own = if pe == me { set } else { own };
        }
        let exclusive = own.minus(&contested);
        let added_to = elements::union(&Vec::from_iter(sums.iter().map(|sum| (sum.of)(me))), &region.extents);
        let own_contested = added_to.minus(&exclusive);

        // A PE knows what others add to only in its own share, unless that is everything.
        let ends = shared.as_slice().first().zip(shared.as_slice().last()).filter(|_| layout.is_none());
        let (start, end) = ends.map_or((0, region.len()), |(first, last)| (first.0, last.1));
        let count = ((end - start) * unit / size) as u64;
        let width = (count.div_ceil(replicas.len() as u64) as i64 * size).max(SHORTEST_SLICE);
        let from = start + replicas.rank(me).unwrap_or(0) as i64 * width / unit;
        let kept = contested.intersect(&Runs::one(from, from + width / unit)).union(&exclusive);
        let totals = [shared.clone(), shared.minus(&kept)].map(|set| region.places_of(set));
        let exclusive = exclusive.scaled(unit);
        Committers {
            storage: region.places_of(Runs::one(0, region.len())),
            slices: (start * unit, width),
            longest_exclusive: exclusive.iter().max_by_key(|run| run.1 - run.0).unwrap_or_default(),
            exclusive,
            exclusive_bits: OnceCell::new(),
            grid: cx.grid(),
            region,
            size,
            layout,
            me,
            team,
            replica_axes,
            contested: own_contested,
            shared,
            totals,
        }
    }

    /// Whether an element is exclusive to this PE, and the first offset after it for which that may differ.
    pub fn exclusive_at(&self, offset: i64) -> (bool, i64) {
        let runs = self.exclusive.as_slice();
        match runs.get(runs.partition_point(|run| run.1 <= offset)) {
            Some(&(start, end)) if start <= offset => (true, end),
            next => (false, next.map_or(i64::MAX, |run| run.0)),
        }
    }

    /// The same question, for elements that come in no order.
    #[inline]
    pub fn exclusive_test(&self) -> impl Fn(i64) -> bool {
        let origin = self.exclusive.as_slice().first().map_or(0, |first| first.0);
        let shift = self.size.trailing_zeros();
        let bit = move |offset: i64| offset.wrapping_sub(origin) as usize >> shift;
        let bits = self.exclusive_bits.get_or_init(|| {
            let mut bits = Bitmap::default();
            self.exclusive.iter().for_each(|(start, end)| bits.insert(bit(start), bit(end)));
            bits
        });
        let (start, end) = self.longest_exclusive;
        move |offset| (offset.wrapping_sub(start) as u64) < (end - start) as u64 || bits.contains(bit(offset))
    }

    /// The PE that commits a contested element, and the first offset after it that may have another. There is none if
    /// the owners are in another team, which repeats the work of this one.
    pub fn of_contested(&self, offset: i64) -> (Option<usize>, i64) {
        let (owner, end) = self.layout.as_ref().map_or((self.me, i64::MAX), |layout| {
            let (home, end) = layout.home_at(offset / self.size);
            (blend(self.grid, home, layout.axes(), self.me), end * self.size)
        });
        let (replicas, (start, width)) = (self.grid.team(owner, self.replica_axes), self.slices);
        let slice = (offset - start).div_euclid(width);
        let is_due = self.team.contains(owner) && (0..replicas.len() as i64).contains(&slice);
        (is_due.then(|| replicas.member(slice as usize)), end.min(start + (slice + 1) * width))
    }

    /// Gives each replica the totals that the others have made.
    pub fn share_totals(&self, cx: &Pe) {
        let ([all, of_others], replicas) = (&self.totals, cx.team(self.replica_axes));
        if replicas.len() > 1 && all.bytes() > 0 {
            of_others.update(|bytes| bytes.fill(0));
            all.update(|bytes| collective::overlay(cx, replicas, bytes));
        }
    }
}
