//! Speculative nests that check, as they run, for dependences that could not be ruled out.
//!
//! Each PE works on its own copy of such a variable, and notes in a *shadow* what its iterations touch. The nest stands
//! if no PE has read what another wrote. Each element then takes its value from the last iteration to write it.
//! A private variable needs no copy, since a PE gives up before it reads what the iteration has not written.

mod shadow;

use std::rc::Rc;

use shadow::Shadow;

use super::plan::Plan;
use super::{Run, announce, current, overlap};
use crate::arrays::coherence::exchange::Exchange;
use crate::arrays::coherence::region::{self, Region, Storage};
use crate::arrays::coherence::replicated;
use crate::arrays::coherence::uses::Kind;
use crate::arrays::schedules::Nests;
use crate::arrays::sets::indices::gcd;
use crate::arrays::sets::runs::Runs;
use crate::checks::touches::{Streams, Touch};
use crate::interface::codes::{Checking, NestFlags};

/// How many verdicts are kept.
const MOST_VERDICTS: usize = 64;

struct Variable {
    /// All of an array's region, or a scalar.
    storage: Storage,
    bytes: usize,
    grain: usize,
    how: Checking,
    region: Option<Rc<Region>>,
}

/// What it takes to end a nest that stands.
struct Verdict {
    /// For each variable, the bytes that this PE was the last to write.
    last_writes: Vec<Runs>,
    exchange: std::cell::OnceCell<Exchange>,
}

pub struct Shadows {
    variables: Vec<Variable>,
    /// One for each variable, while iterations note what they touch.
    shadows: Vec<Shadow>,
    /// Of the iteration that is running. It rises in serial order, from 1.
    now: u64,
    /// The loop whose iterations are kept apart, the starts of the outer loop and of that one, and the width of its range.
    level: usize,
    starts: [i64; 2],
    width: u64,
    /// Whether all iterations touch the same pieces in the same order, so that a PE's first speaks for the others.
    is_alike: bool,
    /// What the verdict rests on, if it may be kept.
    key: Option<Vec<u8>>,
    verdict: Option<Rc<Verdict>>,
    /// The latest first.
    kept: Vec<(Rc<Plan>, Vec<u8>, Rc<Verdict>)>,
}

impl Shadows {
    pub const fn new() -> Shadows {
        Shadows {
            variables: Vec::new(),
            shadows: Vec::new(),
            now: 0,
            level: 0,
            starts: [0; 2],
            width: 0,
            is_alike: false,
            key: None,
            verdict: None,
            kept: Vec::new(),
        }
    }

    /// Whether the running nest has yet to be judged.
    pub(super) fn are_open(&self) -> bool {
        !self.shadows.is_empty()
    }

    /// Whether an array is to be shadowed whose extent the runtime does not know.
    pub(super) fn are_blind(&self) -> bool {
        self.variables.iter().any(|each| each.region.is_none() && !each.how.intersects(Checking::SCALAR))
    }

    /// Whether they can fail only in a PE's first iteration.
    pub(super) fn are_alike(&self) -> bool {
        self.is_alike || !self.are_open()
    }

    fn stamp(&self, outer: i64, inner: i64) -> u64 {
        outer.abs_diff(self.starts[0]).wrapping_mul(self.width) + inner.abs_diff(self.starts[1]) + 1
    }

    /// Undoes the writes of a nest that is lost.
    pub(super) fn put_back(&mut self) {
        self.shadows.drain(..).for_each(|shadow| shadow.put_back());
        self.variables.clear();
        self.verdict = None;
    }

    /// Takes up the verdict of an earlier run, if all PEs have one.
    fn recall(&mut self, cx: &Nests, plan: &Rc<Plan>) {
        // Only shadows could undo what it writes.
        self.key.take_if(|_| plan.has_beliefs);
        let Some(key) = &self.key else { return };
        let found = self.kept.iter().position(|known| Rc::ptr_eq(&known.0, plan) && known.1 == *key);
        // A variable that has no value yet may differ between the PEs.
        let all_have = !overlap::on_any(cx, cx.team(plan.scope.axes), found.is_none());
        if let Some(at) = found.filter(|_| all_have) {
            self.kept[..=at].rotate_right(1);
            self.verdict = Some(self.kept[0].2.clone());
        }
    }
}

pub fn begin(cx: &Nests, level: usize, is_alike: bool, may_keep: bool) {
    let own = &mut *cx.shadows.borrow_mut();
    own.variables.clear();
    (own.level, own.is_alike, own.key, own.now) = (level, is_alike, may_keep.then(Vec::new), 0);
}

pub fn add(cx: &Nests, start: Storage, bytes: i64, grain: i64, how: Checking) {
    let region = region::find_array(cx, start.address()).filter(|_| !how.intersects(Checking::SCALAR));
    let (storage, bytes) =
        region.as_ref().map_or((start, bytes), |region| (region.storage.bytewise(), region.bytes()));
    let offset = start.address().abs_diff(storage.address()) as i64;
    let grain = 1 << gcd(gcd(grain, offset), bytes).trailing_zeros();
    let variables = &mut cx.shadows.borrow_mut().variables;
    match variables.iter_mut().find(|known| known.storage.address() == storage.address()) {
        Some(known) => (known.grain, known.how) = (known.grain.min(grain), known.how | how),
        None => variables.push(Variable { storage, bytes: bytes as usize, grain, how, region }),
    }
}

pub fn rests_on(cx: &Nests, value: &[u8]) {
    cx.shadows.borrow_mut().key.iter_mut().for_each(|key| key.extend(value));
}

/// Names an array whose place and shape the verdict rests on, and perhaps its values.
pub fn rests_on_array(cx: &Nests, start: usize, shape: &[i64], reads_values: bool) {
    let (id, version) = match region::find_array(cx, start) {
        Some(region) => (region.id, if reads_values { region.version.get() } else { region.epoch.get() }),
        None => return cx.shadows.borrow_mut().key = None,
    };
    [id, version, start as i64].iter().chain(shape).for_each(|word| rests_on(cx, &word.to_le_bytes()));
}

/// Gives each PE its copies, and says whether any iteration is to note what it touches.
pub fn start(cx: &Nests) -> bool {
    let (plan, own) = (current(cx, |active| active.plan.clone()), &mut *cx.shadows.borrow_mut());
    own.variables.retain(|each| {
        let is_wanted = !each.how.intersects(Checking::ON_CONFLICT) || plan.shadows_conflicts;
        plan.has(NestFlags::SHADOWS) && plan.axes() != 0 && is_wanted
    });
    if own.variables.is_empty() || own.are_blind() {
        return false;
    }
    for each in own.variables.iter().filter(|each| !each.how.intersects(Checking::PRIVATE | Checking::SCALAR))
    {
        replicated::need_bytes(cx, each.storage.address(), each.bytes, false);
    }
    own.recall(cx, &plan);
    if own.verdict.is_some() {
        cx.stats.schedule_reused();
        return false;
    }
    let inner = &plan.loops[own.level];
    (own.starts, own.width) = match own.level {
        0 => ([inner.start, 0], 1),
        _ => ([plan.loops[0].start, inner.start], inner.last().abs_diff(inner.start) + 1),
    };
    let is_split = |each: &Variable| {
        each.region.as_ref().is_some_and(|region| region.storage.element > each.grain as i64)
    };
    // Whether elements are written in part shows only when the shadows are compared.
    own.is_alike &= !own.variables.iter().any(is_split);
    let new = |each: &Variable| {
        Shadow::new(each.storage, each.bytes, each.grain, each.how - Checking::STAMPED.when(own.is_alike))
    };
    own.shadows = own.variables.iter().map(new).collect();
    true
}

/// The next run of iterations that note what they touch. The executor as written runs those that are left.
pub fn next(cx: &Nests) -> Option<Run> {
    let (is_alike, has_begun) = (cx.shadows.borrow().is_alike, cx.shadows.borrow().now != 0);
    if !(is_alike && has_begun) {
        return super::next_run(cx, is_alike);
    }
    let is_only = current(cx, |active| active.plan.loops[0].all.len() == 1);
    if !is_only && !cx.shadows.borrow().shadows.iter().all(Shadow::may_repeat) {
        super::give_up(cx);
    }
    None
}

#[inline]
pub fn begin_iteration(cx: &Nests, outer: i64, inner: i64) {
    let own = &mut *cx.shadows.borrow_mut();
    own.now = own.stamp(outer, inner);
}

/// Notes touches of one place, and says whether the PE has given up. `None` if there are no shadows.
#[inline(always)]
pub fn note<const N: usize>(cx: &Nests, touches: [Touch; N]) -> Option<bool> {
    let Shadows { shadows, now, .. } = &mut *cx.shadows.borrow_mut();
    match shadows.iter_mut().find(|shadow| shadow.holds(touches[0].address)) {
        Some(shadow) => Some(touches.into_iter().any(|touch| shadow.note(touch, *now)) && give_up(cx)),
        None => (!shadows.is_empty()).then_some(false),
    }
}

/// The same for all that an inner loop touches.
#[inline]
pub fn note_loop(cx: &Nests, streams: Streams) -> Option<bool> {
    let Shadows { shadows, now, .. } = &mut *cx.shadows.borrow_mut();
    if shadows.is_empty() {
        return None;
    }
    let mut lacks = false;
    for writes in [false, true] {
        for (position, stream) in streams.iter().enumerate().filter(|each| each.1.first.writes == writes) {
            let Some(shadow) = shadows.iter_mut().find(|each| each.holds(stream.first.address)) else {
                continue;
            };
            match if writes { Some(stream) } else { streams.exposed(position, stream) } {
                Some(part) => lacks |= part.trips > 0 && shadow.note_stream(part, *now),
                None => {
                    let mut note = |touch| shadows.iter_mut().any(|shadow| shadow.note_any(touch, *now));
                    return Some((lacks || streams.touches().any(&mut note)) && give_up(cx));
                }
            }
        }
    }
    Some(lacks && give_up(cx))
}

#[cold]
#[inline(never)]
fn give_up(cx: &Nests) -> bool {
    super::give_up(cx)
}

/// Compares the PEs' shadows, once none has given up, and says whether the nest stands.
pub(super) fn stand(cx: &Nests, plan: &Rc<Plan>) -> bool {
    let own = &mut *cx.shadows.borrow_mut();
    if !own.are_open() {
        return true;
    }
    let (team, values) = (cx.team(plan.axes()), &plan.own[0]);
    let last = own.stamp(if plan.loops[0].step > 0 { values.hi() } else { values.lo() }, own.starts[1]);
    let (mut last_writes, mut has_compared, mut fails) = (Vec::new(), false, false);
    for (shadow, variable) in own.shadows.iter_mut().zip(&own.variables) {
        let is_settled = shadow.how.intersects(Checking::PRIVATE) && !shadow.how.intersects(Checking::KEPT);
        let bytes = if is_settled { Some(Runs::default()) } else { shadow.compare(cx, team, last) };
        // A distributed array moves in entire elements.
        let size = variable.region.as_ref().map_or(1, |region| region.storage.element);
        let is_entire = |bytes: &Runs| bytes.iter().all(|(start, end)| start % size == 0 && end % size == 0);
        (has_compared, fails) =
            (has_compared || !is_settled, fails || !bytes.as_ref().is_some_and(is_entire));
        last_writes.push(bytes.unwrap_or_default());
    }
    if has_compared && overlap::on_any(cx, cx.team(plan.scope.axes), fails) {
        return false;
    }
    own.shadows.clear();
    let verdict = own.verdict.insert(Rc::new(Verdict { last_writes, exchange: Default::default() })).clone();
    if let Some(key) = own.key.take() {
        own.kept.truncate(MOST_VERDICTS - 1);
        own.kept.insert(0, (plan.clone(), key, verdict));
    }
    true
}

/// Gives every PE the value that a scalar was left with.
pub fn merge(cx: &Nests, address: usize) {
    let own = cx.shadows.borrow();
    let Some(verdict) = &own.verdict else { return };
    let mut all = own.variables.iter().zip(&verdict.last_writes);
    let Some((variable, last_writes)) = all.find(|each| each.0.storage.address() == address) else { return };
    let mut value = Vec::new();
    variable.storage.copy_out(0..variable.bytes, &mut value);
    let offer = |(at, &byte): (i64, &u8)| [u64::from(last_writes.covers(at, at + 1)) << 8 | u64::from(byte)];
    let mut offers: Vec<[u64; 1]> = (0..).zip(&value).map(offer).collect();
    overlap::combine(cx, cx.team(current(cx, |active| active.plan.axes())), &mut offers, std::cmp::max);
    variable.storage.copy_in(0, &offers.iter().map(|offer| offer[0] as u8).collect::<Vec<u8>>());
}

/// Ends a nest that stands: each element of an array goes from its last writer to where it belongs.
pub(super) fn settle(cx: &Nests, plan: &Plan) {
    let own = &mut *cx.shadows.borrow_mut();
    let Some(verdict) = own.verdict.take() else { return };
    let written = |(variable, bytes): (&Variable, &Runs)| {
        let region = variable.region.clone().filter(|_| variable.how.intersects(Checking::KEPT))?;
        let size = region.storage.element;
        Some((
            region,
            Kind::Write,
            Runs::from_sorted(bytes.iter().map(|(start, end)| (start / size, end / size))),
        ))
    };
    let exchange = verdict.exchange.get_or_init(|| {
        let sets: Vec<_> = own.variables.iter().zip(&verdict.last_writes).filter_map(written).collect();
        if sets.is_empty() {
            Exchange::new(cx, plan.scope, Vec::new())
        } else {
            announce::exchange(cx, plan, sets)
        }
    });
    exchange.settle(cx);
    own.variables.clear();
}
