//! Speculative nests that check, as they run, for dependences that could not be ruled out.
//!
//! Each PE works on its own copy of such a variable, and notes in a *shadow* what its iterations touch. The nest stands
//! if no PE has read what another wrote. Each element then takes its value from the last iteration to write it.
//! A private variable needs no copy, since a PE gives up before it reads what the iteration has not written, or
//! [catches up](catch_up).

mod catch_up;
pub mod notes;
mod shadow;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use catch_up::{CatchUp, FalseRead};
use shadow::{Shadow, Tags};

use super::access::Access;
use super::plan::Plan;
use super::{Run, announce, current, overlap, tries};
use crate::arrays::coherence::exchange::Exchange;
use crate::arrays::coherence::region::{self, Region, Storage};
use crate::arrays::coherence::replicated;
use crate::arrays::coherence::uses::Kind;
use crate::arrays::schedules::Nests;
use crate::arrays::sets::indices::gcd;
use crate::arrays::sets::runs::Runs;
use crate::checks::touches::Touch;
use crate::checks::watch::Watch;
use crate::interface::codes::tag::WINDOW_WORDS;
use crate::interface::codes::{Checking, Mode, NestFlags};
use crate::os;

/// How many verdicts are kept.
const MOST_VERDICTS: usize = 64;
/// The bytes of the largest private array that is copied whole, if that spares its shadow.
const MOST_COPIED: usize = 1 << 20;

struct Variable {
    /// All of an array's region, or a scalar.
    storage: Storage,
    bytes: usize,
    grain: usize,
    how: Checking,
    region: Option<Rc<Region>>,
    /// Where its tags must start, if it is just what compiled code takes it for.
    first: Option<usize>,
    /// The number, the grain and the claim of each window that compiled code has on it.
    windows: Vec<(usize, usize, Checking)>,
}

/// What it takes to end a nest that stands.
struct Verdict {
    /// For each variable, the bytes that this PE was the last to write.
    last_writes: Vec<Runs>,
    exchange: OnceCell<Exchange>,
}

pub struct Shadows {
    variables: Vec<Variable>,
    /// One for each variable, while iterations note what they touch.
    shadows: Vec<Shadow>,
    /// The running iteration's tag, and then the windows.
    windows: &'static [Cell<i64>],
    /// How many variables compiled code has named.
    named: usize,
    /// How many tags are set aside for the small ones.
    reserved: usize,
    /// The loop whose iterations are kept apart.
    level: usize,
    /// Whether an array's extent is not known, or there are more iterations than tags.
    pub(super) are_blind: bool,
    /// Whether all iterations touch the same pieces in the same order, so that a PE's first speaks for the others.
    is_alike: bool,
    /// What the verdict rests on, if it may be kept.
    key: Option<Vec<u8>>,
    verdict: Option<Rc<Verdict>>,
    /// Whether this PE has given up over what a private variable lacks.
    has_lacked: bool,
    /// Set where PEs catch up, and so never give up.
    catch_up: Option<CatchUp>,
    /// The false read of the nest that has just ended: its address, and the indices of its writer and its reader.
    refutation: Option<(usize, Option<i64>, i64)>,
    /// The last iteration to make trips of a loop whose count may be stale, and how many the PE has been charged.
    stale_trips: (i32, i64),
    /// Buffers for old values, which serve one nest after another.
    spare: Vec<Vec<u8>>,
    /// The latest first.
    kept: Vec<(Rc<Plan>, Vec<u8>, Rc<Verdict>)>,
}

impl Shadows {
    pub const fn new() -> Shadows {
        Shadows {
            variables: Vec::new(),
            shadows: Vec::new(),
            windows: &[],
            named: 0,
            reserved: 0,
            level: 0,
            are_blind: false,
            is_alike: false,
            key: None,
            verdict: None,
            has_lacked: false,
            catch_up: None,
            refutation: None,
            stale_trips: (0, 0),
            spare: Vec::new(),
            kept: Vec::new(),
        }
    }

    /// Whether the running nest fills shadows.
    fn are_open(&self) -> bool {
        !self.shadows.is_empty()
    }

    /// Whether it may have to be undone for them.
    pub(super) fn may_fail(&self) -> bool {
        self.are_open() && self.catch_up.is_none()
    }

    /// How many bytes lie from an address to the end of the shadowed array that it is in.
    #[inline]
    pub(super) fn room(&self, address: usize) -> Option<usize> {
        let shadow =
            self.shadows.iter().find(|each| each.holds(address) && !each.how.intersects(Checking::SCALAR))?;
        Some(shadow.address(0) + shadow.bytes() - address)
    }

    /// Whether they can fail only in a PE's first iteration.
    pub(super) fn are_alike(&self) -> bool {
        self.is_alike || !self.are_open()
    }

    #[inline(always)]
    fn now(&self) -> i32 {
        self.windows.first().map_or(0, |now| now.get() as i32)
    }

    /// Leaves compiled code no way to the tags.
    fn close(&mut self) {
        self.spare.extend(self.shadows.drain(..).rev().map(Shadow::close));
        self.windows.iter().for_each(|word| word.set(0));
    }

    /// Undoes the writes of a nest that is lost.
    pub(super) fn put_back(&mut self, cx: &Nests) {
        // Whatever a PE gave up over, a stale value may be behind it.
        let is_stale =
            |shadow: &Shadow| shadow.how & (Checking::PRIVATE | Checking::INDEPENDENT) != Checking::PRIVATE;
        let is_own = std::mem::take(&mut self.has_lacked) || self.shadows.iter().any(is_stale);
        if self.are_open() && overlap::on_any(cx, cx.grid().everyone(), is_own) {
            tries::note_suspicion(cx);
        }
        self.shadows.iter().for_each(Shadow::put_back);
        self.close();
        self.variables.clear();
        self.verdict = None;
    }

    /// Takes up the verdict of an earlier run, if all PEs have one.
    fn recall(&mut self, cx: &Nests, plan: &Rc<Plan>) {
        // A nest that may be undone then needs copies of the variables, for want of shadows.
        let is_large = |each: &Variable| each.how.intersects(Checking::PRIVATE) && each.bytes > MOST_COPIED;
        self.key.take_if(|_| plan.has_beliefs && self.variables.iter().any(is_large));
        let Some(key) = &self.key else { return };
        let found = self.kept.iter().position(|known| Rc::ptr_eq(&known.0, plan) && known.1 == *key);
        // A variable that has no value yet may differ between the PEs.
        let all_have = !overlap::on_any(cx, cx.team(plan.scope.axes), found.is_none());
        if let Some(at) = found.filter(|_| all_have) {
            self.kept[..=at].rotate_right(1);
            self.verdict = Some(self.kept[0].2.clone());
            let regions = self.variables.iter().flat_map(|each| &each.region).filter(|_| plan.has_beliefs);
            regions
                .for_each(|region| cx.undo.borrow_mut().add([region.places([&region.everything()])].into()));
        }
    }
}

pub fn begin(cx: &Nests, level: usize, is_alike: bool, may_keep: bool, may_catch_up: bool) {
    let own = &mut *cx.shadows.borrow_mut();
    own.variables.clear();
    own.reserved = 0;
    (own.catch_up, own.stale_trips) = (may_catch_up.then(CatchUp::default), (0, 0));
    (own.level, own.is_alike, own.key, own.named) = (level, is_alike, may_keep.then(Vec::new), 0);
}

/// `declared` counts for a scalar, and for a small variable, whose tags compiled code expects from `first` on.
pub fn add(cx: &Nests, start: Storage, declared: i64, grain: i64, how: Checking, first: usize) {
    let region = region::find_array(cx, start.address()).filter(|_| !how.intersects(Checking::SCALAR));
    let (storage, bytes) =
        region.as_ref().map_or((start, declared), |region| (region.storage.bytewise(), region.bytes()));
    let offset = start.address().abs_diff(storage.address()) as i64;
    let own = &mut *cx.shadows.borrow_mut();
    let (window, grain) =
        ((own.named, grain as usize, how), 1 << gcd(gcd(grain, offset), bytes).trailing_zeros());
    own.named += 1;
    let is_small = how.intersects(Checking::SMALL);
    own.reserved = if is_small { first + Tags::count(declared as usize, window.1) } else { own.reserved };
    let first = Some(first).filter(|_| is_small && (offset, bytes, grain) == (0, declared, window.1));
    match own.variables.iter_mut().find(|known| known.storage.address() == storage.address()) {
        Some(known) => {
            (known.grain, known.how, known.first) = (known.grain.min(grain), known.how | how, None);
            known.windows.push(window);
        }
        None => own.variables.push(Variable {
            storage,
            bytes: bytes as usize,
            grain,
            how,
            region,
            first,
            windows: vec![window],
        }),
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
    let width =
        |number: usize| plan.loops[number].last().abs_diff(plan.loops[number].start).saturating_add(1);
    let is_unknown = |each: &Variable| each.region.is_none() && !each.how.intersects(Checking::SCALAR);
    let tags = || width(0).saturating_mul(if own.level > 0 { width(own.level) } else { 1 });
    own.are_blind =
        own.variables.iter().any(is_unknown) || !plan.loops[0].all.is_empty() && tags() >= 1 << 29;
    if own.variables.is_empty() || own.are_blind {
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
    let is_split = |each: &Variable| {
        each.region.as_ref().is_some_and(|region| region.storage.element > each.grain as i64)
    };
    // Whether elements are written in part shows only when the shadows are compared.
    let has_split = own.variables.iter().any(is_split);
    own.is_alike &= !has_split;
    let is_private =
        |each: &Variable| each.how & (Checking::PRIVATE | Checking::INDEPENDENT) == Checking::PRIVATE;
    let is_shadowed = |other: &Rc<Region>| {
        own.variables.iter().flat_map(|each| &each.region).any(|region| Rc::ptr_eq(region, other))
    };
    // Other PEs wait at checkpoints, and count on their copies of what the plan describes.
    let forbids = |access: &Access| {
        access.is(Mode::CARRIED | Mode::MAY_DEPEND) || is_shadowed(&access.section.view.region)
    };
    let is_plain = !(plan.out_of_bounds || plan.has_beliefs || plan.accesses.iter().any(forbids));
    if own.is_alike || has_split || !is_plain || !own.variables.iter().all(is_private) {
        own.catch_up = None;
    }
    true
}

/// Makes the shadows.
pub fn open(cx: &Nests, tags: &'static [Cell<i32>], windows: &'static [Cell<i64>]) {
    let own = &mut *cx.shadows.borrow_mut();
    let mut used = own.reserved;
    if std::mem::replace(&mut own.windows, windows).is_empty() && cx.count() <= region::FEW_PES {
        os::advise_huge_pages(tags.as_ptr().cast_mut().cast(), size_of_val(tags));
    }
    for each in &own.variables {
        let count = Tags::count(each.bytes, each.grain);
        let first = each.first.unwrap_or(used);
        let lent = tags.get(first..first + count);
        let fitting = each
            .windows
            .iter()
            .filter(|window| lent.is_some() && (window.1, window.2) == (each.grain, each.how));
        for &(number, ..) in fitting {
            let words = [each.storage.address(), each.bytes, first];
            windows[1 + WINDOW_WORDS * number..]
                .iter()
                .zip(words)
                .for_each(|(word, value)| word.set(value as i64));
        }
        used += lent.filter(|_| each.first.is_none()).map_or(0, <[_]>::len);
        let tags = lent.map_or_else(|| Tags::Own(vec![0; count]), Tags::Lent);
        let old = own.spare.pop().unwrap_or_default();
        own.shadows.push(Shadow::new(each.storage, each.bytes, each.grain, each.how, tags, old));
    }
}

/// The next run of iterations that note what they touch. The executor as written runs those that are left.
pub fn next(cx: &Nests) -> Option<Run> {
    let (is_alike, has_begun) = (cx.shadows.borrow().is_alike, cx.shadows.borrow().now() != 0);
    if !(is_alike && has_begun) {
        return super::next_run(cx, is_alike).or_else(|| {
            finish(cx);
            None
        });
    }
    let is_only = current(cx, |active| active.plan.loops[0].all.len() == 1);
    if !is_only && !cx.shadows.borrow_mut().shadows.iter_mut().all(Shadow::may_repeat) {
        give_up(cx);
    }
    None
}

/// Serves the PEs that catch up, once this one has no more iterations.
fn finish(cx: &Nests) {
    let (plan, own) = (current(cx, |active| active.plan.clone()), &mut *cx.shadows.borrow_mut());
    let Some(catch_up) = &mut own.catch_up else { return };
    catch_up.finish(cx, &plan, &mut own.shadows);
    if let Some(FalseRead { reader, writer, shadow, piece }) = catch_up.false_read {
        let index = |tag: i32| plan.loops[0].start + plan.loops[0].step.signum() * i64::from(tag / 2 - 1);
        own.refutation =
            Some((own.shadows[shadow].address(piece), (writer > 0).then(|| index(writer)), index(reader)));
        own.key = None;
    }
}

/// Whether PEs have had to catch up in the nest that has just ended.
pub fn is_refuted(cx: &Nests) -> bool {
    cx.shadows.borrow().refutation.is_some()
}

/// Shows the watch the write and the read that made the clause false.
pub fn refute(cx: &Nests, watch: &mut Watch) {
    let Some((address, writer, reader)) = cx.shadows.borrow_mut().refutation.take() else { return };
    for (index, writes) in writer.map(|index| (index, true)).into_iter().chain([(reader, false)]) {
        watch.iteration(cx, index);
        watch.touch_all(cx, [Touch { address, bytes: 1, writes }].into_iter());
    }
    tries::note_failure(cx);
}

#[cold]
#[inline(never)]
fn give_up(cx: &Nests) -> bool {
    // All of a chunk is then run serially, with the iterations that this one depends on.
    cx.attempt.slot.set(None);
    super::give_up(cx)
}

/// Compares the PEs' shadows, once none has given up, and says whether the nest stands.
pub(super) fn stand(cx: &Nests, plan: &Rc<Plan>) -> bool {
    let own = &mut *cx.shadows.borrow_mut();
    if !own.are_open() || own.verdict.is_some() {
        return true;
    }
    let (team, last) = (cx.team(plan.axes()), plan.loops[0].last());
    let has_last = own.is_alike.then(|| !plan.own[0].clip(last, last).is_empty());
    let (mut last_writes, mut has_compared, mut fails) = (Vec::new(), false, false);
    for (shadow, variable) in own.shadows.iter_mut().zip(&own.variables) {
        let is_settled = shadow.how.intersects(Checking::PRIVATE) && !shadow.how.intersects(Checking::KEPT);
        let bytes = if is_settled { Some(Runs::default()) } else { shadow.compare(cx, team, has_last) };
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
    own.close();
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
