//! Looks for the [`Choice`] of least cost.
//!
//! A candidate starts from a busy loop, or a pair of nested ones, and a way to distribute it. The arrays that
//! the loop indexes are distributed to match, and the alignment spreads to the arrays used with those. Given
//! the arrays, the best loops to share follow from one pass up the loop tree. The best candidates are
//! then pruned array by array, and the search goes round again for the phases that are left.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use oxyc_ir::{DimDistribution, EntityRef, Mapping, Partition, SecondaryMap};

use super::choice::{Choice, Layout, SPLIT_RING};
use super::cost::Model;
use super::profile::{ArrayId, LoopId, ROOT, SiteId};

/// The share of the time that a program's first directives must save, further ones, and changes to written ones.
const WORTH_STARTING: f64 = 0.15;
const WORTH_ADDING: f64 = 0.05;
const WORTH_CHANGING: f64 = 0.15;
/// The doubt in the estimate for a loop that follows no data: shares of the program's work and of
/// its own, and some messages each time that it runs.
const PETTY: f64 = 0.002;
const MARGIN: f64 = 0.05;
const SLACK: f64 = 6.0;
/// A share of all uses of elements.
const LITTLE_USED: f64 = 0.01;
/// A shorter dimension holds the components of something, and is not worth distributing.
const SHORTEST_DISTRIBUTED: f64 = 8.0;
const ROUNDS: usize = 4;
const SEEDS: usize = 12;
const PRUNED: usize = 3;
/// Of a candidate's arrays, this many are tried in other layouts: those that are used most.
const PRUNED_ARRAYS: usize = 32;
/// The references that one search may look at, which bounds its time on a big program.
const EFFORT: usize = 3_000_000;

struct Chooser<'a> {
    model: Model<'a>,
    start: &'a Choice,
    /// Whether the directives of `start` may be changed, and not only added to.
    revises: bool,
    /// The loops that may be shared out, the busiest first.
    busy: Vec<LoopId>,
    /// How often the elements of each array are used.
    uses: SecondaryMap<ArrayId, f64>,
    /// The loops inside each one, in its unit.
    inside: SecondaryMap<SiteId, Vec<SiteId>>,
    evaluations_left: Cell<usize>,
    /// A number for each layout that has been met.
    layouts: RefCell<HashMap<Layout, usize>>,
    /// What was chosen for a loop, by the numbers of the layouts of the arrays that it touches.
    chosen: RefCell<HashMap<(LoopId, Vec<usize>), Picks>>,
}

/// A time, and the loops to share for it.
type Picks = (f64, Vec<(LoopId, DimDistribution)>);

struct Candidate {
    choice: Choice,
    seconds: f64,
}

/// Improves a choice until nothing is worth doing, so that advice which has been taken draws no more.
pub fn best(model: Model, written: &Choice) -> Choice {
    let mut choice = written.clone();
    for _ in 0..ROUNDS {
        let mut next = Candidate { seconds: model.program(&choice), choice: choice.clone() };
        let adding = if choice.is_empty() { WORTH_STARTING } else { WORTH_ADDING };
        for (revises, worth) in [(false, adding), (true, WORTH_CHANGING)] {
            if !(revises && choice.is_empty()) {
                let found = Chooser::new(model, &choice, revises).run();
                next = if found.seconds < next.seconds * (1.0 - worth) { found } else { next };
            }
        }
        if next.choice == choice {
            break;
        }
        choice = next.choice;
    }
    choice
}

impl<'a> Chooser<'a> {
    fn new(model: Model<'a>, start: &'a Choice, revises: bool) -> Chooser<'a> {
        let loops = &model.profile.loops;
        let size: usize =
            loops.values().map(|each| (1 + each.accesses.len()) * (1 + each.depth as usize)).sum();
        let mut search = Chooser {
            model,
            start,
            revises,
            busy: Vec::new(),
            uses: SecondaryMap::new(),
            inside: SecondaryMap::new(),
            layouts: RefCell::default(),
            chosen: RefCell::default(),
            evaluations_left: Cell::new((EFFORT / size).max(30)),
        };
        let mut busy: Vec<_> =
            loops.keys().filter(|&id| !loops[id].indexed.is_empty() && search.may_share(id)).collect();
        busy.sort_by(|&a, &b| loops[b].work.total_cmp(&loops[a].work));
        search.busy = busy;
        for access in loops.values().flat_map(|each| &each.accesses) {
            search.uses[access.array] += access.count;
        }
        for site in model.profile.sites.keys() {
            model.profile.sites_around(site).for_each(|outer| search.inside[outer].push(site));
        }
        search
    }

    fn may_share(&self, id: LoopId) -> bool {
        let fit = |site: &super::profile::Site| {
            !site.verdict.refused && (site.editable || site.follows || site.directive.is_some())
        };
        !self.model.profile.loops[id].confined && self.model.profile.site(id).is_some_and(fit)
    }

    /// Whether the loop must stay as it is.
    fn is_fixed(&self, site: SiteId) -> bool {
        let own = &self.model.profile.sites[site];
        !own.follows && (!own.editable || (!self.revises && self.start.loops[site.index()].is_some()))
    }

    fn may_place(&self, array: ArrayId) -> bool {
        let declared = &self.model.profile.arrays[array];
        declared.drifts()
            || declared.editable
                && if self.start.is_distributed(array) { self.revises } else { declared.directive.is_none() }
    }

    fn run(&self) -> Candidate {
        let mut best = self.complete(self.start.arrays.clone());
        let mut tried = HashSet::new();
        for _ in 0..ROUNDS {
            let layouts = self.seeds(&best.choice).into_iter().map(|seed| self.spread(&best.choice, &seed));
            let fresh = layouts
                .filter(|layouts| tried.insert(layouts.clone()))
                .take_while(|_| self.evaluations_left.get() > 0);
            let mut candidates: Vec<_> = fresh.map(|layouts| self.complete(layouts)).collect();
            candidates.retain(|candidate| {
                candidate.seconds < 0.98 * best.seconds || self.is_bold(candidate, &best)
            });
            // Among equals, the first is the simplest.
            candidates.sort_by_key(|candidate| (candidate.seconds.ln() * 50.0) as i64);
            let before = best.seconds;
            for candidate in candidates.into_iter().take(PRUNED).map(|candidate| self.prune(candidate)) {
                best = if candidate.seconds < 0.98 * best.seconds { candidate } else { best };
            }
            if best.seconds == before {
                break;
            }
        }
        // The shared loops may leave an array where it is worth following, though no candidate had put it there.
        let settled = self.complete(best.choice.arrays.clone());
        if settled.seconds < best.seconds { settled } else { best }
    }

    /// Whether a candidate changes the layout of arrays that are used much. If not, pruning cannot make it gain.
    fn is_bold(&self, candidate: &Candidate, best: &Candidate) -> bool {
        let is_changed =
            |array: &ArrayId| candidate.choice.arrays[array.index()] != best.choice.arrays[array.index()];
        let changed = self.model.profile.arrays.keys().filter(is_changed).map(|array| self.uses[array]);
        changed.sum::<f64>() >= LITTLE_USED * self.uses.values().sum::<f64>()
    }

    /// Loops with their distributions, taken from the work that takes longest under the present choice.
    fn seeds(&self, choice: &Choice) -> Vec<Vec<(LoopId, DimDistribution)>> {
        let (profile, target) = (self.model.profile, self.model.target);
        let is_shared = |id| self.model.distribution(choice, id).is_some();
        let is_done = |&id: &LoopId| {
            is_shared(id)
                || profile.around(id).any(is_shared)
                || profile.within(id).into_iter().any(is_shared)
        };
        let mut sites = HashSet::new();
        let distinct: Vec<_> = self
            .busy
            .iter()
            .copied()
            .filter(|&id| sites.insert(profile.loops[id].site))
            .take(20 * SEEDS)
            .collect();
        let (done, left): (Vec<_>, Vec<_>) = distinct.into_iter().partition(is_done);
        let mut seeds = Vec::new();
        for outer in left.into_iter().take(SEEDS).chain(done.into_iter().take(SEEDS / 2)) {
            let inside: HashSet<LoopId> = profile.within(outer).into_iter().collect();
            let inner = self.busy.iter().filter(|&&id| id != outer && inside.contains(&id)).take(2);
            for partition in [Partition::Split, Partition::Scatter(1)] {
                let distribution = |mapping| DimDistribution { partition, mapping };
                seeds.push(vec![(outer, distribution(Mapping::Ring))]);
                let pairs = inner.clone().filter(|_| target.rows > 1);
                seeds.extend(pairs.map(|&inner| {
                    vec![(outer, distribution(Mapping::Colwise)), (inner, distribution(Mapping::Rowwise))]
                }));
            }
        }
        seeds
    }

    /// Distributes the arrays that the seed's loops index, and then those that are used along with them.
    fn spread(&self, choice: &Choice, seed: &[(LoopId, DimDistribution)]) -> Vec<Layout> {
        let profile = self.model.profile;
        let mut next = choice.clone();
        let mut placed: HashSet<ArrayId> = HashSet::new();
        let mut align = |next: &mut Choice, id: LoopId, distribution: DimDistribution, overrides: bool| {
            let own = &profile.loops[id];
            let mut indexed: Vec<_> = own.indexed.iter().collect();
            indexed.sort_by(|a, b| b.write.cmp(&a.write).then(b.count.total_cmp(&a.count)));
            let mut changed = false;
            let places =
                indexed.into_iter().map(|each| (each.array, each.dim)).chain(own.scattered.iter().copied());
            for (id, dim) in places.filter(|(id, _)| self.may_place(*id) && !own.private.contains(id)) {
                let (array, layout) = (&profile.arrays[id], &mut next.arrays[id.index()]);
                let can_distribute = if array.drifts() {
                    distribution.partition == Partition::Split
                } else {
                    array.dims[dim].bounded
                };
                if !can_distribute || array.dims[dim].extent < SHORTEST_DISTRIBUTED || array.born >= own.depth
                {
                    continue;
                }
                if (overrides || layout.axes() == 0) && placed.insert(id) {
                    layout.per_dim.fill(None);
                }
                if placed.contains(&id)
                    && layout.axes() & distribution.mapping.axes() == 0
                    && layout.per_dim[dim].is_none()
                {
                    layout.per_dim[dim] = Some(distribution);
                    layout.ranged = array.ranged
                        || array.drifts()
                        || (array.range.is_some() && distribution.partition == Partition::Split);
                    changed = true;
                }
            }
            changed
        };
        for &(id, distribution) in seed {
            align(&mut next, id, distribution, true);
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &id in &self.busy {
                let per_dim = next.followed(&profile.loops[id]);
                if let Some(&distribution) =
                    per_dim.iter().find(|distribution| seed.iter().any(|(_, own)| own == *distribution))
                {
                    changed |= align(&mut next, id, distribution, self.revises);
                }
            }
        }
        next.arrays
    }

    /// Tries each array replicated, and with its distribution moved to another dimension, as a transpose wants.
    fn prune(&self, mut best: Candidate) -> Candidate {
        let profile = self.model.profile;
        let is_new = |&array: &ArrayId| {
            let layout = &best.choice.arrays[array.index()];
            self.may_place(array)
                && !profile.arrays[array].drifts()
                && layout.axes() != 0
                && *layout != self.start.arrays[array.index()]
        };
        let mut arrays: Vec<ArrayId> = profile.arrays.keys().filter(is_new).collect();
        arrays.sort_by(|&a, &b| self.uses[b].total_cmp(&self.uses[a]));
        arrays.truncate(PRUNED_ARRAYS);
        arrays.sort();
        for array in arrays {
            let layout = best.choice.arrays[array.index()].clone();
            let mut others = vec![self.start.arrays[array.index()].clone()];
            for by in 1..layout.per_dim.len() {
                let mut turned = layout.clone();
                turned.per_dim.rotate_right(by);
                let fits =
                    turned.per_dim.iter().zip(&profile.arrays[array].dims).all(|(distribution, dim)| {
                        distribution.is_none() || dim.bounded && dim.extent >= SHORTEST_DISTRIBUTED
                    });
                others.extend(fits.then_some(turned));
            }
            // An array is left as it is written unless distributing it gains something.
            for (other, allowance) in
                others.into_iter().zip(std::iter::once(1.0001).chain(std::iter::repeat(0.99)))
            {
                if self.evaluations_left.get() > 0 {
                    let mut layouts = best.choice.arrays.clone();
                    layouts[array.index()] = other;
                    let candidate = self.complete(layouts);
                    best = if candidate.seconds <= allowance * best.seconds { candidate } else { best };
                }
            }
        }
        best
    }

    /// The best loops to share, given the arrays.
    fn complete(&self, arrays: Vec<Layout>) -> Candidate {
        self.evaluations_left.set(self.evaluations_left.get().saturating_sub(1));
        let profile = self.model.profile;
        let kept = |site: SiteId| self.start.loops[site.index()].filter(|_| self.is_fixed(site));
        let mut choice = Choice { arrays, loops: profile.sites.keys().map(kept).collect() };
        let mut known = self.layouts.borrow_mut();
        let number = |layout: &Layout| {
            let next = known.len();
            *known.entry(layout.clone()).or_insert(next)
        };
        let numbers: Vec<usize> = choice.arrays.iter().map(number).collect();
        let (_, mut picks) = self.choose(&mut choice, &numbers, ROOT);
        // A routine that is called from several places gets what its busiest call wants.
        picks.sort_by(|a, b| profile.loops[b.0].work.total_cmp(&profile.loops[a.0].work));
        let unpicked = |site: SiteId| {
            Some((site, self.start.loops[site.index()].filter(|_| !profile.sites[site].follows)?))
        };
        let picked: Vec<_> = picks
            .iter()
            .filter_map(|&(id, distribution)| Some((profile.loops[id].site?, distribution)))
            .collect();
        for (site, distribution) in picked.into_iter().chain(profile.sites.keys().filter_map(unpicked)) {
            if choice.loops[site.index()].is_none() && !self.clashes(&choice, site, distribution) {
                choice.loops[site.index()] = Some(distribution);
            }
        }
        choice.drift(profile);
        Candidate { seconds: self.model.program(&choice), choice }
    }

    /// Whether a loop around or inside this one, in its unit, already uses the distribution's axis.
    fn clashes(&self, choice: &Choice, site: SiteId, distribution: DimDistribution) -> bool {
        let uses = |other: SiteId| {
            choice.loops[other.index()]
                .is_some_and(|used| used.mapping.axes() & distribution.mapping.axes() != 0)
        };
        self.model.profile.sites_around(site).chain(self.inside[site].iter().copied()).any(uses)
    }

    /// The least time of a loop, and the loops in it to share for that.
    fn choose(&self, choice: &mut Choice, numbers: &[usize], id: LoopId) -> Picks {
        let key =
            (id, self.model.profile.loops[id].touched.iter().map(|array| numbers[array.index()]).collect());
        let known = self.chosen.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let picks = self.compare(choice, numbers, id);
            self.chosen.borrow_mut().insert(key, picks.clone());
            picks
        })
    }

    fn compare(&self, choice: &mut Choice, numbers: &[usize], id: LoopId) -> Picks {
        let own = &self.model.profile.loops[id];
        let mut options = Vec::new();
        if let Some(distribution) = self.model.distribution(choice, id) {
            return self.try_sharing(choice, id, distribution);
        }
        let inner: Vec<_> = own.children.iter().map(|&child| self.choose(choice, numbers, child)).collect();
        let is_chosen = |site: &SiteId| !self.model.profile.sites[*site].follows;
        let written = own.site.filter(is_chosen).and_then(|site| self.start.loops[site.index()]);
        if inner.iter().any(|(_, picks)| !picks.is_empty()) {
            let seconds =
                self.model.between(choice, id) + inner.iter().map(|(seconds, _)| seconds).sum::<f64>();
            options.push((seconds, inner.into_iter().flat_map(|(_, picks)| picks).collect()));
        }
        let has_written = |id: LoopId| self.model.distribution(self.start, id).is_some();
        if !self.model.profile.within(id).into_iter().any(has_written) {
            options.push((0.98 * self.model.replicated(choice, id), Vec::new()));
        }
        if let Some(site) = own.site.filter(|&site| self.may_share(id) && !self.is_fixed(site)) {
            let mut per_dim: Vec<DimDistribution> =
                written.into_iter().chain(choice.followed(own).into_iter().take(2)).collect();
            if choice.followed(own).is_empty() && !self.model.profile.sites[site].follows {
                per_dim.push(if own.triangular {
                    DimDistribution { partition: Partition::Scatter(1), ..SPLIT_RING }
                } else {
                    SPLIT_RING
                });
            }
            per_dim.dedup();
            per_dim.retain(|&distribution| !self.clashes(choice, site, distribution));
            // A loop that follows no data must save enough to be worth the doubt in the estimate.
            let doubt = match choice.followed(own).iter().any(|distribution| per_dim.contains(distribution))
                || written.is_some()
            {
                true => 0.0,
                false => {
                    (PETTY * self.model.serial(ROOT) + MARGIN * self.model.serial(id))
                        / self.model.target.pieces(Mapping::Ring)
                        + own.runs * SLACK * self.model.target.latency
                }
            };
            let tried = per_dim.into_iter().map(|distribution| self.try_sharing(choice, id, distribution));
            options.extend(tried.map(|(seconds, picks)| (seconds + doubt, picks)));
        }
        let best = options.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        best.unwrap_or_else(|| (self.model.replicated(choice, id), Vec::new()))
    }

    /// Shares a loop out, and with it the inner loops that follow data along the other axis.
    fn try_sharing(&self, choice: &mut Choice, id: LoopId, distribution: DimDistribution) -> Picks {
        let profile = self.model.profile;
        let mut picks = vec![(id, distribution)];
        let outer = &profile.loops[id];
        let is_alone =
            distribution.mapping == Mapping::Ring || profile.site(id).is_some_and(|site| site.solitary);
        let mut waiting = if is_alone { Vec::new() } else { profile.loops[id].children.clone() };
        while let Some(inner) = waiting.pop() {
            let own = &profile.loops[inner];
            let fits = |other: &DimDistribution| other.mapping.axes() & distribution.mapping.axes() == 0;
            // A sum into an array is combined once for the whole nest, and a callee is planned by itself.
            let can_join = own.reduced.iter().all(|array| outer.reduced.contains(array))
                && profile.site(inner).is_some_and(|site| {
                    site.parent.is_some() && Some(site.unit) == profile.site(id).map(|site| site.unit)
                });
            let is_free =
                can_join && self.may_share(inner) && own.site.is_some_and(|site| !self.is_fixed(site));
            match self
                .model
                .distribution(choice, inner)
                .or_else(|| choice.followed(own).into_iter().find(fits).filter(|_| is_free))
            {
                Some(other) => picks.push((inner, other)),
                None => waiting.extend(&own.children),
            }
        }
        let sites = picks
            .iter()
            .filter_map(|&(id, distribution)| Some((profile.loops[id].site?.index(), distribution)));
        let before: Vec<_> =
            sites.map(|(site, distribution)| (site, choice.loops[site].replace(distribution))).collect();
        let seconds = self.model.nest(choice, id).total;
        before.into_iter().rev().for_each(|(site, distribution)| choice.loops[site] = distribution);
        (seconds, picks)
    }
}
