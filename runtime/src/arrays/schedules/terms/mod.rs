//! Sums and products that keep their serial order. The PEs work out the *terms* in parallel and log them. In a
//! [round](rounds), each total's terms come together on one PE, which makes the updates in the order of their stamps.

mod braid;
#[cfg(target_arch = "x86_64")]
mod chain;
mod rounds;
mod spill;
mod steps;
mod stream;
#[cfg(test)]
mod tests;
mod turns;

use std::rc::Rc;

pub use braid::Pace;
use spill::Spill;
pub use steps::Step;
use steps::{Sifted, Targets, Update};
use stream::{Clock, Stream, Totals};

use super::log::Log;
use crate::arrays::coherence::committers::Committers;
use crate::grid::Team;
use crate::interface::codes::PER_BLOCK_LENGTH;
use crate::pe::Pe;

/// The most bytes of terms that wait on a PE, or that one round brings to it.
const ROOM: usize = 32 << 20;
/// Where the PEs' iterations alternate, none gains from working further ahead than its cache holds.
const ALTERNATING_ROOM: usize = 512 << 10;
/// An array's terms are added as fast as memory gives them, so they should stay in the cache.
const CACHED_ROOM: usize = 256 << 10;
/// What a PE holds before it spills, where it cannot pause.
const UNPAUSED_ROOM: usize = 128 << 20;
const LEAST_ROOM: usize = 16 << 10;

/// The distribution for a `SPLIT` loop that follows no data. If its terms would not fit, each PE would have to wait for
/// all before it, so the iterations are dealt out in blocks. `bytes` are those of one iteration's terms.
pub fn distribution(pe: &Pe, split: i64, iterations: i64, bytes: i64) -> i64 {
    let share = iterations / pe.team(split as u8).len() as i64;
    let block = (CACHED_ROOM as i64 / 2 / bytes.max(1)).max(1);
    if share.saturating_mul(bytes) > ROOM as i64 { split + PER_BLOCK_LENGTH * block } else { split }
}

/// How the PEs run a loop.
pub struct Course {
    pub team: Team,
    /// The PEs that have iterations, in serial order, if each has one stretch of them.
    pub stretches: Option<Vec<usize>>,
    /// Whether the loops inside share nothing out.
    pub is_innermost: bool,
    /// Whether this PE makes its terms in serial order.
    pub is_in_order: bool,
    /// Whether it may wait for a round in the middle of an iteration, since no other PE waits for it there.
    pub may_pause: bool,
    /// Whether the first word of a stamp says which of a scalar's totals is meant.
    pub is_batch: bool,
    pub stamp_length: usize,
}

/// The ordered sums of one loop.
pub struct Sums {
    course: Course,
    /// The scalars', and then the arrays'.
    streams: Vec<Stream>,
    scalars: usize,
    clock: Clock,
    /// How many bytes of terms may wait, and how far that may grow.
    room: usize,
    most_room: usize,
    unpaused_room: usize,
    spilled: Spill,
    /// The moment of the latest terms for a scalar.
    latest: u64,
    is_open: bool,
    /// Whether a PE has left the loop, so that nothing needs the totals.
    is_void: bool,
    /// Room for [`Sifted::left`].
    left: Vec<usize>,
    /// Room for listed terms.
    pairs: Vec<u8>,
}

impl Sums {
    /// `scalars` has the size of each.
    pub fn new(course: Course, scalars: impl Iterator<Item = usize>, arrays: Vec<Rc<Committers>>) -> Sums {
        let mut streams = Vec::from_iter(scalars.map(|size| Stream::new(Totals::Scalar(Vec::new()), size)));
        let scalars = streams.len();
        streams.extend(
            arrays.into_iter().map(|each| Stream::new(Totals::Array(each.clone()), each.size as usize)),
        );
        let clock =
            Clock { stamp: vec![i64::MIN; course.stamp_length], moment: 0, held: 0, spare: Vec::new() };
        let mut sums = Sums {
            course,
            streams,
            scalars,
            clock,
            room: ROOM,
            most_room: ROOM,
            unpaused_room: UNPAUSED_ROOM,
            spilled: Spill::default(),
            latest: 0,
            is_open: false,
            is_void: false,
            left: Vec::new(),
            pairs: Vec::new(),
        };
        let has_arrays = sums.streams.len() > scalars;
        if sums.relay().is_none() || has_arrays {
            let most = match sums.course.stretches {
                Some(_) => ROOM,
                None if has_arrays => CACHED_ROOM,
                None => ALTERNATING_ROOM,
            };
            sums.most_room = (ROOM / sums.course.team.len()).max(LEAST_ROOM);
            sums.room = sums.most_room.min(most);
        }
        sums
    }

    /// The PEs, if the scalars' totals can pass from each to the next, so that no term need move.
    fn relay(&self) -> Option<&[usize]> {
        self.course.stretches.as_deref().filter(|_| self.course.is_innermost)
    }

    /// Comes before the loop, and takes the memory of earlier logs. It says whether this PE is to make its updates
    /// itself, because no other's come before them.
    pub fn open(&mut self, pe: &Pe, spare: &mut Vec<Log>) -> bool {
        self.is_open = self.course.team.len() > 1 && !self.streams.is_empty();
        if !self.is_open {
            return true;
        }
        self.clock.spare = std::mem::take(spare);
        self.clock.stamp.fill(i64::MIN);
        let is_first = self.relay().is_some_and(|relay| relay.first() == Some(&pe.me()));
        let is_free = |stream: &Stream| match &stream.totals {
            Totals::Scalar(_) => is_first,
            Totals::Array(committers) => committers.contested.is_empty(),
        };
        self.course.is_in_order && self.streams.iter().all(is_free)
    }

    /// One of a scalar's totals.
    pub fn total(&mut self, scalar: usize, slot: usize) -> &mut [u8] {
        let Stream { totals: Totals::Scalar(totals), size, .. } = &mut self.streams[scalar] else {
            unreachable!("the scalars come first")
        };
        totals.resize(totals.len().max((slot + 1) * *size), 0);
        &mut totals[slot * *size..][..*size]
    }

    /// Says when the next terms are made.
    #[inline]
    pub fn set_time(&mut self, stamp: &[i64]) {
        self.clock.stamp.iter_mut().zip(stamp).for_each(|(word, new)| *word = *new);
        self.clock.moment += 1;
    }

    fn committer_of_scalar(&self, pe: &Pe, scalar: usize, slot: usize) -> usize {
        let team = self.course.team;
        if self.relay().is_some() { pe.me() } else { team.member((scalar + slot) % team.len()) }
    }

    #[inline]
    pub fn add_to_scalar(&mut self, pe: &Pe, scalar: usize, step: Step, terms: &[u8], pace: Option<Pace>) {
        let slot = if self.course.is_batch { self.clock.stamp[0] as usize } else { 0 };
        let (to, stream) = (self.committer_of_scalar(pe, scalar, slot), &mut self.streams[scalar]);
        let targets = Targets::Run { first: (slot * stream.size) as i64, stride: 0 };
        stream.defer(&mut self.clock, to, Update { step, targets, terms }, pace);
        // A round in the middle of a stretch leaves terms with the PE that is ahead, which is then full too soon.
        let is_first = std::mem::replace(&mut self.latest, self.clock.moment) != self.clock.moment;
        if is_first || self.clock.held > self.most_room.min(2 * self.room) {
            self.check_room(pe, step);
        }
    }

    /// The stream of the array that an address lies in, with the address of that array. Only an iteration that the
    /// serial loop never reaches can miss them all.
    fn array_at(&self, address: usize) -> Option<(usize, Rc<Committers>, usize)> {
        self.streams.iter().enumerate().find_map(|(number, stream)| {
            let Totals::Array(committers) = &stream.totals else { return None };
            let start = committers.region.storage.address();
            let is_within =
                address.wrapping_sub(start) <= committers.storage.bytes().checked_sub(stream.size)?;
            is_within.then(|| (number, committers.clone(), start))
        })
    }

    /// Takes a term for each of some elements that are `stride` bytes apart.
    pub fn add_to_run(&mut self, pe: &Pe, address: usize, stride: i64, step: Step, mut terms: &[u8]) {
        let Some((number, committers, start)) = self.array_at(address) else { return };
        let (stream, mut first) = (&mut self.streams[number], (address - start) as i64);
        // Whether an element is exclusive, who commits it, and how many of the run's from there on are alike.
        let route = |offset: i64| {
            let (is_exclusive, until) = committers.exclusive_at(offset);
            let (to, end) = match () {
                () if is_exclusive => (Some(pe.me()), until),
                () if !(0..committers.storage.bytes() as i64).contains(&offset) => (None, offset + 1),
                () => committers.of_contested(offset),
            };
            let ahead = (end.min(until).min(committers.storage.bytes() as i64) - offset).max(1) as u64;
            let alike = match stride {
                0 => u32::MAX.into(),
                1.. => ahead.div_ceil(stride as u64),
                _ => 1,
            };
            ((is_exclusive, to), alike as usize)
        };
        while !terms.is_empty() {
            let ((way, mut count), left) = (route(first), terms.len() / step.bytes());
            while let Some((_, more)) =
                (count < left).then(|| route(first + count as i64 * stride)).filter(|next| next.0 == way)
            {
                count += more;
            }
            let part = terms.split_off(..count.min(left) * step.bytes()).unwrap_or_default();
            let update = Update { step, targets: Targets::Run { first, stride }, terms: part };
            stream.take(pe, &mut self.clock, (way.0 && self.course.is_in_order, way.1), update);
            first += count.min(left) as i64 * stride;
        }
        self.check_room(pe, step);
    }

    /// Takes a term for each of a list of addresses.
    pub fn add_to_list(&mut self, pe: &Pe, addresses: &[i64], step: Step, terms: &[u8]) {
        let mut left = std::mem::take(&mut self.left);
        let first = addresses.first().and_then(|&first| self.array_at(first as usize));
        match first.filter(|_| self.course.is_in_order) {
            Some((number, committers, start)) => {
                let is_due = committers.exclusive_test();
                let sifted = Sifted { addresses, terms, origin: start as i64, is_due, left: &mut left };
                self.streams[number].apply(pe, step, sifted, addresses.len());
            }
            None => left.extend(0..addresses.len()),
        }
        let mut rest = &left[..];
        while let Some(&at) = rest.first() {
            let array = self.array_at(addresses[at] as usize);
            let each = rest.iter().map(|&at| (addresses[at], &terms[at * step.bytes()..][..step.bytes()]));
            rest = &rest[array.map_or(1, |array| self.add_to_elements(pe, array, step, each))..];
        }
        left.clear();
        self.left = left;
        self.check_room(pe, step);
    }

    /// Takes terms with their addresses, for as long as they are for one array, and gives their number.
    fn add_to_elements<'t>(
        &mut self,
        pe: &Pe,
        (number, committers, start): (usize, Rc<Committers>, usize),
        step: Step,
        terms: impl Iterator<Item = (i64, &'t [u8])>,
    ) -> usize {
        let (stream, is_exclusive) = (&mut self.streams[number], committers.exclusive_test());
        let mut hand_on = |way: (bool, Option<usize>), pairs: &mut Vec<u8>| {
            let update = Update { step, targets: Targets::Listed, terms: pairs };
            stream.take(pe, &mut self.clock, (way.0 && self.course.is_in_order, way.1), update);
            pairs.clear();
        };
        // The offsets that are known to have some committer if they are contested, and where the last term went.
        let (mut known, mut way, mut count) = ((0..0, None), (false, None), 0);
        let offsets = terms.map(|(address, term)| (address.wrapping_sub(start as i64), term));
        let last = committers.storage.bytes() as i64 - committers.size;
        for (offset, term) in offsets.take_while(|each| (0..=last).contains(&each.0)) {
            let is_exclusive = is_exclusive(offset);
            if !is_exclusive && !known.0.contains(&offset) {
                let (to, end) = committers.of_contested(offset);
                known = (offset..end, to);
            }
            let own = (is_exclusive, if is_exclusive { Some(pe.me()) } else { known.1 });
            if own != way {
                hand_on(std::mem::replace(&mut way, own), &mut self.pairs);
            }
            self.pairs.extend_from_slice(&offset.to_ne_bytes());
            term.as_chunks::<4>().0.iter().for_each(|word| self.pairs.extend_from_slice(word));
            count += 1;
        }
        hand_on(way, &mut self.pairs);
        count
    }

    pub fn is_full(&self) -> bool {
        self.clock.held > self.room || !self.spilled.is_empty()
    }

    #[inline]
    fn check_room(&mut self, pe: &Pe, step: Step) {
        while self.is_full() && self.course.may_pause && !step.pauses() {
            self.pause(pe);
        }
        if self.clock.held > self.unpaused_room && !step.pauses() {
            self.spill(pe);
        }
    }
}
