//! The estimated time of the program under one [`Choice`] of directives.

use std::collections::HashSet;

use oxyc_ir::source::Span;
use oxyc_ir::{DimDistribution, EntityRef, Mapping, Partition};

use super::choice::Choice;
use super::profile::{ArrayId, Depths, Indexed, LoopId, Profile, Proof, ROOT, Use, Waiting};
use super::target::MachineCosts;

/// The share of an irregular reference's elements that is taken to lie on other PEs, at most.
const REMOTE_SHARE: f64 = 0.5;
/// A loop that runs this often settles into a pattern.
pub const STEADY: f64 = 4.0;
/// Building a schedule costs about this many operations for each reference that it follows.
const HANDLER_WORK: f64 = 25.0;
/// How much slower iterations run when they are taken level by level.
const LEVELS_PENALTY: f64 = 1.6;
/// The share of a loop's work that is set against it if only the run can show that it is independent.
const UNPROVED: f64 = 0.25;
/// Memory that is gone through in stretches of this many bytes, or fewer, is at its slowest.
const SHORT_STRETCH: f64 = 128.0;
/// That matters less to a loop with more operations than these for each element.
const WORK_HIDING_A_MISS: f64 = 200.0;

#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub profile: &'a Profile,
    pub target: &'a MachineCosts,
}

/// The seconds that a nest of shared loops takes over the whole run, and what some of them go on.
#[derive(Clone, Default)]
pub struct NestCost {
    pub total: f64,
    /// Waiting for the busiest PE of a `SPLIT`, and the loop that is most to blame.
    pub imbalance: Option<(f64, LoopId)>,
    /// Moving an array that a loop indexes along another distribution than its own.
    pub across: Option<(f64, ArrayId, Span)>,
    /// Building schedules again, and the index array whose changes force that.
    pub rebuilding: Option<(f64, ArrayId, Span)>,
}

/// An enclosing loop of the nest.
struct Level<'a> {
    id: LoopId,
    /// `None` if it is not shared out.
    distribution: Option<DimDistribution>,
    /// The iterations that one PE runs.
    trips: f64,
    /// The reference that places the iterations.
    anchor: Option<&'a Indexed>,
}

/// Transfers that share a key are merged into one.
#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    Halo(usize, bool),
    Section(Depths),
    Irregular,
    Combine,
}

struct Pricing<'a, 'c> {
    model: Model<'a>,
    choice: &'c Choice,
    levels: Vec<Level<'a>>,
    transfers: Vec<((ArrayId, bool, Pattern), f64)>,
    cost: NestCost,
}

impl<'a> Model<'a> {
    pub fn serial(self, id: LoopId) -> f64 {
        self.profile.loops[id].work * self.target.operation
    }

    /// The chance that a new `LOOP` turns out to run serially, and to have taken the place of those inside it.
    fn risk(self, id: LoopId) -> f64 {
        let own = &self.profile.loops[id];
        let Some(site) = self.profile.site(id).filter(|site| site.directive.is_none()) else { return 0.0 };
        // Iterations with no results of their own are more likely to be steps in time.
        let has_results = || !site.verdict.reduced.is_empty() || own.indexed.iter().any(|each| each.write);
        let moves_in_scratch = || own.indexed.iter().any(|each| own.private.contains(&each.array));
        match site.verdict.proof {
            Proof::Complete => 0.0,
            Proof::Guarded if has_results() => 0.0,
            Proof::Checked if has_results() && !moves_in_scratch() => UNPROVED,
            _ => 1.0,
        }
    }

    /// How a loop is distributed, if the choice shares it out and the compiler can.
    pub fn distribution(self, choice: &Choice, id: LoopId) -> Option<DimDistribution> {
        let site = self.profile.loops[id].site.filter(|_| !self.profile.loops[id].confined)?;
        choice.loops[site.index()].filter(|_| !self.profile.sites[site].verdict.refused)
    }

    pub fn program(self, choice: &Choice) -> f64 {
        // Where the length of the run is a mere guess, starting the PEs can lose little and may gain much.
        let start = if choice.is_empty() || self.profile.is_open_ended { 0.0 } else { self.target.start };
        start + self.time(choice, ROOT)
    }

    /// The time of a loop that is inside no shared one.
    pub fn time(self, choice: &Choice, id: LoopId) -> f64 {
        self.shared_within(choice, id).unwrap_or_else(|| self.replicated(choice, id))
    }

    /// The time of a loop, if it or one inside it is shared out.
    fn shared_within(self, choice: &Choice, id: LoopId) -> Option<f64> {
        if self.distribution(choice, id).is_some() {
            return Some(self.nest(choice, id).total);
        }
        let children = &self.profile.loops[id].children;
        let inner: Vec<_> = children.iter().map(|&child| self.shared_within(choice, child)).collect();
        let time = |(&child, shared): (&LoopId, &Option<f64>)| {
            shared.unwrap_or_else(|| self.replicated(choice, child))
        };
        inner
            .iter()
            .any(Option::is_some)
            .then(|| self.between(choice, id) + children.iter().zip(&inner).map(time).sum::<f64>())
    }

    /// The part of a loop's time that the layout of one array bears on. `outer` has the loops around shared ones.
    pub fn time_with(self, choice: &Choice, array: ArrayId, id: LoopId, outer: &HashSet<LoopId>) -> f64 {
        if !outer.contains(&id) {
            return self.time(choice, id);
        }
        let children = self.profile.loops[id].children.iter();
        let touching = children.filter(|&&child| self.profile.loops[child].touched.contains(&array));
        self.between(choice, id)
            + touching.map(|&child| self.time_with(choice, array, child, outer)).sum::<f64>()
    }

    /// The outermost loops that are shared out.
    pub fn nests(self, choice: &Choice) -> Vec<LoopId> {
        let is_shared = |id| self.distribution(choice, id).is_some();
        self.profile
            .loops
            .keys()
            .filter(|&id| is_shared(id) && !self.profile.around(id).any(is_shared))
            .collect()
    }

    /// A loop's own statements, which every PE runs between its inner loops.
    pub fn between(self, choice: &Choice, id: LoopId) -> f64 {
        let own = &self.profile.loops[id];
        let fetched =
            own.accesses.iter().filter(|access| !access.write && choice.is_distributed(access.array));
        let fetch = self.target.collective(self.target.pieces(Mapping::Ring), 8.0);
        let asked = own
            .accesses
            .iter()
            .filter(|access| choice.is_distributed(access.array))
            .map(|access| access.count);
        own.own_work * self.target.operation
            + asked.sum::<f64>() * self.target.recall / 2.0
            + fetched.map(|access| access.count * fetch).sum::<f64>()
    }

    /// A replicated loop, which runs on what the owners broadcast.
    pub fn replicated(self, choice: &Choice, id: LoopId) -> f64 {
        let mut seconds = self.serial(id);
        let top = &self.profile.loops[id];
        if !top.touched.iter().any(|&array| choice.is_distributed(array)) {
            return seconds;
        }
        let mut fetched: Vec<(ArrayId, f64)> = Vec::new();
        for inner in self.profile.within(id) {
            for access in
                self.profile.loops[inner].accesses.iter().filter(|access| choice.is_distributed(access.array))
            {
                let outwards = std::iter::once(inner)
                    .chain(self.profile.around(inner))
                    .map(|id| &self.profile.loops[id]);
                let trips: Vec<_> = outwards
                    .take_while(|each| each.depth >= top.depth.max(1))
                    .map(|each| (each.depth, each.trips))
                    .collect();
                let elements = self.footprint(access, &trips);
                let is_loose =
                    access.subscripts.iter().any(|subscript| subscript.irregular >> top.depth != 0);
                if is_loose && !self.profile.arrays[access.array].drifts() {
                    seconds += access.count * self.target.recall / 2.0;
                }
                match fetched.iter_mut().find(|(array, _)| *array == access.array) {
                    _ if access.write => seconds += access.count * self.target.operation,
                    Some((_, most)) => *most = most.max(elements),
                    None => fetched.push((access.array, elements)),
                }
            }
        }
        let fetch = |(array, elements): (ArrayId, f64)| {
            self.target.collective(
                self.target.pieces(Mapping::Ring),
                elements * self.profile.arrays[array].element_bytes,
            )
        };
        seconds
            + top.runs * self.target.planning * fetched.len() as f64
            + top.runs * fetched.into_iter().map(fetch).sum::<f64>()
    }

    /// How many elements a reference touches in loops of these depths and lengths.
    fn footprint(self, access: &Use, trips: &[(u32, f64)]) -> f64 {
        let span = |varies: Depths| {
            trips
                .iter()
                .filter(|(depth, _)| varies >> depth & 1 == 1)
                .map(|(_, trips)| trips)
                .product::<f64>()
        };
        let dims = access.subscripts.iter().zip(&self.profile.arrays[access.array].dims);
        let by_dimension: f64 = dims.map(|(subscript, dim)| span(subscript.varies).min(dim.used)).product();
        by_dimension.min(span(access.subscripts.iter().fold(0, |all, subscript| all | subscript.varies)))
    }

    /// The reference that a loop with this distribution follows: its first write so distributed, or else its first read.
    pub fn anchor(self, choice: &Choice, id: LoopId, distribution: DimDistribution) -> Option<&'a Indexed> {
        let indexed = self.profile.loops[id].indexed.iter();
        indexed
            .filter(|each| choice.distribution_of(each.array, each.dim) == Some(distribution))
            .min_by_key(|each| !each.write)
    }

    /// The range over which a `SPLIT` dimension is distributed.
    fn distributed_extent(self, choice: &Choice, array: ArrayId, dim: usize) -> f64 {
        let dimension = &self.profile.arrays[array].dims[dim];
        if choice.arrays[array.index()].ranged { dimension.used } else { dimension.extent }
    }

    pub fn nest(self, choice: &Choice, id: LoopId) -> NestCost {
        let mut nest = Pricing {
            model: self,
            choice,
            levels: Vec::new(),
            transfers: Vec::new(),
            cost: NestCost::default(),
        };
        nest.visit(id, 1.0);
        let own = &self.profile.loops[id];
        let each = if own.shifting { self.target.planning } else { self.target.recall };
        nest.cost.total += own.runs * (2.0 + own.references as f64) * each;
        nest.cost.total += nest.transfers.iter().map(|(_, seconds)| seconds).sum::<f64>();
        nest.cost
    }
}

impl<'a> Pricing<'a, '_> {
    fn axes(&self) -> u8 {
        self.levels
            .iter()
            .filter_map(|level| level.distribution)
            .fold(0, |axes, distribution| axes | distribution.mapping.axes())
    }

    /// `speed` is how many PEs' worth of work the loops around this one get done at once.
    fn visit(&mut self, id: LoopId, speed: f64) {
        let Model { profile, target } = self.model;
        let own = &profile.loops[id];
        // Stages are only for the outermost shared loop, and it has no others inside.
        let is_staged = |id| profile.site(id).is_some_and(|site| site.verdict.staging.is_some());
        let distribution = self
            .model
            .distribution(self.choice, id)
            .filter(|_| self.levels.first().is_none_or(|top| !is_staged(top.id) && !is_staged(id)))
            .filter(|distribution| distribution.mapping.axes() & self.axes() == 0);
        let anchor = distribution.and_then(|distribution| self.model.anchor(self.choice, id, distribution));
        let mut level = Level { id, distribution, trips: own.trips, anchor };
        let speed =
            speed * distribution.map_or(1.0, |distribution| self.share(&mut level, distribution, speed));
        self.levels.push(level);
        self.cost.total += own.own_work * target.operation / speed;
        own.accesses.iter().for_each(|access| self.access(access, speed));
        own.children.iter().for_each(|&child| self.visit(child, speed));
        self.levels.pop();
    }

    /// Shares a loop out, and gives the speed-up of its body.
    fn share(&mut self, level: &mut Level, distribution: DimDistribution, outer_speed: f64) -> f64 {
        let Model { profile, target } = self.model;
        let (own, pieces) = (&profile.loops[level.id], target.pieces(distribution.mapping));
        let runs = own.runs / outer_speed;
        let fair = (own.trips / pieces).ceil();
        level.trips = match (distribution.partition, level.anchor) {
            (Partition::Scatter(block) | Partition::Rounds(block), _) => {
                (own.trips / pieces + block as f64 / 2.0).max(1.0).min(own.trips)
            }
            (Partition::Split, None) => fair,
            (Partition::Split, Some(anchor)) => {
                let block =
                    (self.model.distributed_extent(self.choice, anchor.array, anchor.dim) / pieces).ceil();
                (block / (anchor.line.scale as f64).abs()).ceil().clamp(fair, own.trips)
            }
        };
        let mut speed = own.trips / level.trips;
        if distribution.partition == Partition::Split {
            speed /= if own.triangular { 2.0 - 1.0 / speed } else { 1.0 };
            let lost = self.model.serial(level.id) / outer_speed * (1.0 / speed - fair / own.trips);
            if self.cost.imbalance.is_none_or(|(most, _)| lost > most) {
                self.cost.imbalance = Some((lost, level.id));
            }
        }
        if let Some(anchor) = level.anchor.filter(|_| pieces > 1.0) {
            let array = &profile.arrays[anchor.array];
            let block = if let Partition::Scatter(block) = distribution.partition {
                block as f64
            } else {
                level.trips
            };
            let stretch = array.dims[..anchor.dim]
                .iter()
                .fold(block * array.element_bytes, |bytes, dim| bytes * dim.extent);
            let bound_by_memory = (anchor.count * WORK_HIDING_A_MISS / own.work).min(1.0);
            speed /=
                1.0 + (target.stride_penalty - 1.0) * (SHORT_STRETCH / stretch).min(1.0) * bound_by_memory;
        }
        // Working out one's own iterations, and combining reductions.
        self.cost.total += runs * 10.0 * target.operation;
        let Some(verdict) = profile.site(level.id).map(|site| &site.verdict) else { return speed };
        self.cost.total += self.model.risk(level.id) * self.model.serial(level.id) / outer_speed;
        if let Some(staging) = &verdict.staging {
            speed = staging.speed(
                own,
                speed,
                level.anchor.is_some() && distribution.partition == Partition::Split,
            );
            self.cost.total += staging.overhead(own, target, pieces);
        }
        let ordered = self.model.sums(self.choice, level.id).into_iter().filter(|(sum, _)| !sum.is_permitted);
        self.cost.total += ordered.map(|(_, seconds)| seconds).sum::<f64>();
        let covered = |outer: &Level| {
            outer.distribution.is_some()
                && profile
                    .site(outer.id)
                    .is_some_and(|site| verdict.reduced.iter().all(|var| site.verdict.reduced.contains(var)))
        };
        if !verdict.reduced.is_empty() && !self.levels.iter().any(covered) {
            let batches = self.levels.first().map_or(runs, |top| profile.loops[top.id].runs);
            self.cost.total += batches * target.collective(pieces, 8.0 * runs / batches);
        }
        let Some(&(waiting, _)) = verdict.dependence.as_ref().filter(|_| pieces > 1.0) else { return speed };
        let inner_trips = own.children.iter().map(|&child| profile.loops[child].trips).fold(0.0, f64::max);
        let is_sparse = || {
            profile.within(level.id).into_iter().flat_map(|id| &profile.loops[id].accesses).any(|access| {
                own.written.contains(&access.array)
                    && access.subscripts.iter().any(|subscript| {
                        !subscript.sources.is_empty() && subscript.irregular >> own.depth & 1 == 1
                    })
            })
        };
        let expected =
            verdict.unproved.as_ref().map_or(0.0, |each| each.speed(profile, level.id, target, speed));
        let (speed, steps) = match (waiting, distribution.partition) {
            (Waiting::Strips, Partition::Split) => {
                let strips = (inner_trips / 4.0).clamp(1.0, 16.0 * pieces);
                (speed * strips / (strips + pieces - 1.0), strips + pieces)
            }
            (Waiting::InTurn, Partition::Split) => (0.95, pieces),
            // Dependence levels, of which a 3-D mesh has a few times the cube root of its size.
            (Waiting::Inspected, _) if own.trips >= 16.0 * pieces && is_sparse() => {
                (speed.powf(0.6) / LEVELS_PENALTY, 3.0 * own.trips.cbrt())
            }
            _ => (1.0 / HANDLER_WORK, own.trips),
        };
        if expected > speed {
            return expected;
        }
        self.cost.total += runs * steps * target.latency;
        speed
    }

    fn transfer(&mut self, access: &Use, pattern: Pattern, seconds: f64) {
        let key = (access.array, access.write, pattern);
        match self.transfers.iter_mut().find(|(other, _)| *other == key) {
            Some((_, most)) => *most = most.max(seconds),
            None => self.transfers.push((key, seconds)),
        }
    }

    fn access(&mut self, access: &Use, speed: f64) {
        let Model { profile, target } = self.model;
        let (array, top) = (&profile.arrays[access.array], &profile.loops[self.levels[0].id]);
        let distributed = self.choice.is_distributed(access.array);
        if !distributed && (!access.write || array.born >= top.depth) {
            return;
        }
        let shared = || self.levels.iter().filter(|level| level.distribution.is_some());
        if !distributed && shared().any(|level| profile.loops[level.id].private.contains(&access.array)) {
            return;
        }
        let depth = |level: &Level| profile.loops[level.id].depth;
        let trips: Vec<_> = self.levels.iter().map(|level| (depth(level), level.trips)).collect();
        let mut bytes = self.model.footprint(access, &trips) * array.element_bytes;
        let pieces = |level: &Level| {
            level.distribution.map_or(1.0, |distribution| target.pieces(distribution.mapping))
        };
        let team: f64 = shared().map(pieces).product();
        let reducers: f64 = shared()
            .filter(|level| profile.loops[level.id].reduced.contains(&access.array))
            .map(pieces)
            .product();
        let irregular = |dim: usize| access.subscripts[dim].irregular >> top.depth != 0;

        if !distributed {
            let all: Vec<_> =
                self.levels.iter().map(|level| (depth(level), profile.loops[level.id].trips)).collect();
            let bytes = self.model.footprint(access, &all) * array.element_bytes;
            let merge = if reducers > 1.0 {
                2.0 * target.collective(team, bytes)
            } else {
                target.collective(team, bytes)
            };
            if reducers == 1.0 && (0..array.dims.len()).any(irregular) {
                self.inspect(access, speed);
            }
            // The runtime lists who holds each column of a `LOCAL` array, and every later use goes through that list.
            let columns: f64 = array.dims[1..].iter().map(|dim| dim.used).product();
            let listing = if reducers > 1.0 { 0.0 } else { columns * target.planning };
            return self.transfer(access, Pattern::Combine, top.runs * (merge + listing));
        }

        let (mut partners, mut moving, mut halos, mut crossed) = (1.0, None, Vec::new(), false);
        let per_dim = self.choice.arrays[access.array.index()].per_dim.iter().enumerate();
        for (dim, distribution) in per_dim
            .filter_map(|(dim, distribution)| Some((dim, (*distribution)?)))
            .filter(|(_, distribution)| target.pieces(distribution.mapping) > 1.0)
        {
            let subscript = &access.subscripts[dim];
            if irregular(dim) {
                self.inspect(access, speed);
                let partners = (target.pieces(distribution.mapping) - 1.0).min(8.0);
                let local = if distribution.partition == Partition::Split {
                    REMOTE_SHARE * partners / (partners + 1.0)
                } else {
                    1.0
                };
                let own_part =
                    array.dims.iter().map(|dim| dim.used).product::<f64>() / team * array.element_bytes;
                let seconds =
                    partners * target.latency + local * bytes.min(own_part * partners) * target.per_byte;
                // Under `MULTICOPY`, what is written stays with the writer.
                let times =
                    if access.write && reducers == 1.0 && top.runs >= STEADY { 1.0 } else { top.runs };
                return self.transfer(access, Pattern::Irregular, times * seconds);
            }
            match self.shift(access, dim, distribution) {
                Some(0) => {}
                Some(shift) => halos.push((dim, distribution, shift)),
                None => {
                    // One owner broadcasts what all want alike, and must deal out what they do not.
                    let is_dealt = |level: &&Level| {
                        level
                            .distribution
                            .is_some_and(|own| own.mapping.axes() & distribution.mapping.axes() != 0)
                            && access.subscripts.iter().any(|each| each.varies >> depth(level) & 1 == 1)
                    };
                    let takers: f64 = shared().filter(is_dealt).map(pieces).product();
                    let has_one_owner = subscript.varies >> top.depth == 0;
                    partners *=
                        if has_one_owner { takers.max(2.0) } else { target.pieces(distribution.mapping) };
                    bytes *= if has_one_owner { takers } else { 1.0 };
                    moving = Some(moving.unwrap_or(0) | subscript.varies);
                    crossed = true;
                }
            }
        }
        let axes = self.choice.arrays[access.array.index()].axes();
        let replicas: f64 = shared()
            .filter(|level| {
                level.distribution.is_some_and(|distribution| distribution.mapping.axes() & !axes != 0)
            })
            .map(pieces)
            .product();
        if access.write && replicas > 1.0 {
            let bytes = if reducers > 1.0 { 2.0 * bytes } else { bytes * replicas };
            self.transfer(access, Pattern::Combine, top.runs * target.collective(replicas, bytes));
        }
        if let Some(varies) = moving {
            // Strided sections are packed and unpacked, and a plain copy does least of that.
            let passes =
                if profile.site(self.levels[0].id).is_some_and(|site| site.copies) { 2.0 } else { 3.0 };
            let seconds = top.runs
                * ((partners - 1.0) * target.latency
                    + (1.0 - 1.0 / partners) * passes * bytes * target.per_byte);
            let follows = |subscript: &super::profile::Variation| {
                subscript.line.is_some_and(|line| line.depth == top.depth)
            };
            let is_across =
                crossed && access.subscripts.iter().any(follows) && self.levels[0].anchor.is_none();
            if is_across && self.cost.across.is_none_or(|(most, ..)| seconds > most) {
                self.cost.across = Some((seconds, access.array, access.span));
            }
            return self.transfer(access, Pattern::Section(varies), seconds);
        }
        for (dim, distribution, shift) in halos {
            let own = access.subscripts[dim]
                .line
                .and_then(|line| trips.iter().find(|(depth, _)| *depth == line.depth));
            let block = match distribution.partition {
                Partition::Split => own.map_or(1.0, |(_, trips)| *trips),
                Partition::Scatter(block) | Partition::Rounds(block) => block as f64,
            };
            let seconds = target.latency + bytes * ((shift as f64).abs() / block).min(1.0) * target.per_byte;
            self.transfer(access, Pattern::Halo(dim, shift < 0), top.runs * seconds);
        }
    }

    /// How far a subscript is from the one that places its iteration, if that is a constant.
    fn shift(&self, access: &Use, dim: usize, distribution: DimDistribution) -> Option<i64> {
        let line = access.subscripts[dim].line?;
        let level =
            self.levels.iter().find(|level| self.model.profile.loops[level.id].depth == line.depth)?;
        let anchor = level.anchor.filter(|_| level.distribution == Some(distribution))?;
        let extents = [(access.array, dim), (anchor.array, anchor.dim)]
            .map(|(array, dim)| self.model.distributed_extent(self.choice, array, dim));
        let parallel = (line.scale, line.symbolic) == (anchor.line.scale, anchor.line.symbolic);
        let shift = line.constant.saturating_sub(anchor.line.constant);
        if distribution.partition != Partition::Split {
            return parallel.then_some(shift);
        }
        // Blocks also match where a grid is twice as fine and its subscript twice as steep.
        let ratio = extents[0] * anchor.line.scale as f64 / (extents[1] * line.scale as f64);
        let pieces = [access.array, anchor.array]
            .iter()
            .all(|&array| self.model.profile.arrays[array].piece_of.is_some());
        match (ratio - 1.0).abs() < 0.05 || pieces && ratio > 0.0 {
            true if parallel => Some(shift),
            true if line.scale != anchor.line.scale => Some(1),
            _ => None,
        }
    }

    /// The symbol handler for an irregular reference. It runs again whenever an index array changes.
    fn inspect(&mut self, access: &Use, speed: f64) {
        let Model { profile, target } = self.model;
        let top = self.levels[0].id;
        let once = access.count / profile.loops[top].runs / speed * HANDLER_WORK * target.operation;
        let sources = || access.subscripts.iter().flat_map(|subscript| &subscript.sources);
        let changes = |&array: &ArrayId| {
            let outer = profile
                .around(top)
                .find(|&outer| outer != ROOT && profile.loops[outer].written.contains(&array))?;
            let writers = profile.loops[outer]
                .children
                .iter()
                .map(|&child| &profile.loops[child])
                .filter(|child| child.written.contains(&array));
            let own = profile.loops[outer]
                .accesses
                .iter()
                .filter(|other| other.write && other.array == array)
                .map(|other| other.count);
            Some((
                writers.map(|child| child.runs).chain(own).fold(1.0, f64::max).min(profile.loops[top].runs),
                array,
            ))
        };
        let Some((builds, array)) = sources().filter_map(changes).max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return self.cost.total += once;
        };
        self.cost.total += builds * once;
        if builds >= 0.5 * profile.loops[top].runs
            && self.cost.rebuilding.is_none_or(|(most, ..)| builds * once > most)
        {
            self.cost.rebuilding = Some((builds * once, array, access.span));
        }
    }
}
