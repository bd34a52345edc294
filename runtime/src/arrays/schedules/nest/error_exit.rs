//! Error exits. Of the PEs that reach one, the PE that the serial loop would have reached first
//! runs it and ends the program. The others leave their memory to it and wait.
//!
//! Meanwhile later iterations run on the very data that the exit guards against. A PE that faults in
//! one gives way to any exit. A PE whose iterations are long looks for an earlier exit between them, and
//! breaks off if there is one. Only an iteration that does not seem to end is interrupted for that.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};

use super::plan::Plan;
use super::{Active, Standing, shadows};
use crate::arrays::schedules::Nests;
use crate::interface::codes::NestFlags;
use crate::pe::Pe;
use crate::pe::{collective, comm};

/// Why a PE has left a nest.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    /// It has given up a speculative one. That goes before any exit, which the serial loop may not reach.
    GivenUp,
    Exit(usize),
}

/// A claim in a form that compares as bytes: when an exit was reached, and by which PE.
type Ballot = [[u8; 8]; 4];
const NO_CLAIM: Ballot = [[u8::MAX; 8]; 4];
const GIVEN_UP: Ballot = [[0; 8]; 4];

/// When a statement ran, in words that rise in serial order.
pub(super) type Stamp = [i64; 3];
const AFTER_EVERY_EXIT: Stamp = [i64::MAX; 3];

/// After so many ticks of the timer in one iteration, the PE looks for an earlier exit when that ends.
const LONG: u32 = 2;
/// After so many it is taken to be stuck, and looks at once.
const STUCK: u32 = 5;

/// Iterations that the serial program might never reach, because an earlier one takes an error exit.
/// Signal handlers read and write it.
pub struct Speculation {
    /// Whether such iterations are running, and not the runtime.
    is_on: AtomicBool,
    /// Whether the PE is to look for an earlier exit before its next iteration.
    is_poll_due: AtomicBool,
    /// The count of nests and the stamp at the last tick, and how many ticks in a row have found them so.
    last_seen: Cell<((i64, Stamp), u32)>,
    has_timer: Cell<bool>,
    /// Counts the nests that may be broken off, which all PEs do alike.
    nests: Cell<i64>,
}

impl Speculation {
    pub const fn new() -> Speculation {
        Speculation {
            is_on: AtomicBool::new(false),
            is_poll_due: AtomicBool::new(false),
            last_seen: Cell::new(((0, [0; 3]), 0)),
            has_timer: Cell::new(false),
            nests: Cell::new(0),
        }
    }

    pub(super) fn start_nest(&self, plan: &Plan) {
        self.nests.update(|count| count + i64::from(plan.has(NestFlags::MAY_BREAK_OFF)));
    }

    /// Comes before each run of iterations of a nest that may be broken off.
    pub(super) fn begin(&self, pe: &Pe) {
        if !self.has_timer.replace(true) {
            pe.upcalls.start_ticking();
        }
        compiler_fence(SeqCst);
        self.is_on.store(true, Relaxed);
    }

    #[inline]
    pub(super) fn end(&self) {
        self.is_on.store(false, Relaxed);
        compiler_fence(SeqCst);
    }
}

/// Says which iteration is running, in case it reaches an error exit.
#[inline]
pub fn note_iteration(cx: &Nests, stamp: &[i64]) {
    set_stamp(cx, stamp);
    if cx.speculation.is_poll_due.load(Relaxed) {
        poll(cx);
    }
}

#[inline]
fn set_stamp(cx: &Nests, stamp: &[i64]) {
    if let Some(active) = cx.running.borrow_mut().last_mut() {
        active.stamp = std::array::from_fn(|word| stamp.get(word).copied().unwrap_or(0));
    }
}

/// For the handler of a timer that has interrupted the executable's own code. It says whether the iteration seems
/// stuck, and must be made to [`poll`].
pub fn note_tick(cx: &Nests) -> bool {
    let speculation = &cx.speculation;
    let Some(stamp) = speculation.is_on.load(Relaxed).then(|| stamp(cx)).flatten() else { return false };
    let (now, (before, ticks)) = ((speculation.nests.get(), stamp), speculation.last_seen.get());
    let ticks = if now == before { ticks + 1 } else { 1 };
    speculation.last_seen.set((now, ticks));
    speculation.is_poll_due.fetch_or(ticks >= LONG, Relaxed);
    ticks >= STUCK
}

/// Comes before the PE dies of an error or a crash. It returns unless an exit comes first, or another's fault.
pub fn note_fault(cx: &Nests) {
    if cx.speculation.is_on.swap(false, SeqCst) {
        give_way(cx);
    }
}

/// Breaks off if another PE has reached an exit in an earlier iteration.
#[cold]
pub fn poll(cx: &Nests) {
    cx.speculation.is_poll_due.store(false, Relaxed);
    if !cx.speculation.is_on.swap(false, SeqCst) {
        return;
    }
    let is_earlier =
        |now: Stamp, [nest, a, b, c]: [i64; 4]| nest == cx.speculation.nests.get() && [a, b, c] < now;
    if stamp(cx).is_some_and(|now| comm::has_alarm(cx, &|alarm| is_earlier(now, alarm))) {
        give_way(cx);
    }
    cx.speculation.begin(cx);
}

/// Comes before an error exit. It returns only on the PE that is to take it, or if the nest is lost.
pub fn reached(cx: &Nests) {
    cx.speculation.end();
    if let Some(active) =
        cx.running.borrow_mut().last_mut().filter(|active| active.plan.has(NestFlags::TENTATIVE))
    {
        active.standing = Standing::GivenUp;
        return;
    }
    let Some((stamp, may_be_stuck)) = cx
        .running
        .borrow_mut()
        .last()
        .map(|active| (active.stamp, active.plan.has(NestFlags::MAY_BREAK_OFF)))
    else {
        return;
    };
    if may_be_stuck {
        comm::raise_alarm(cx, [cx.speculation.nests.get(), stamp[0], stamp[1], stamp[2]]);
    }
    take(cx, unwind(cx, Claim::Exit(cx.me())));
}

/// Ends a nest's iterations, on a PE that reached no exit. It does not return if another did.
pub(super) fn check(cx: &Nests, active: &Active) {
    if active.plan.has(NestFlags::HAS_ERROR_EXIT)
        && !active.plan.has(NestFlags::SPECULATIVE | NestFlags::TENTATIVE)
        && let Some(winner) = agree(cx, active, None)
    {
        take(cx, unwind(cx, winner));
    }
}

/// The same for a speculative nest. It says whether any PE has given up.
pub(super) fn is_lost(cx: &Nests, active: &mut Active) -> bool {
    if active.standing == Standing::Lost {
        return true;
    }
    active.abandon(cx);
    let claim = agree(cx, active, (active.standing == Standing::GivenUp).then_some(Claim::GivenUp));
    claim.inspect(|&claim| take(cx, claim)).is_some()
}

/// The running nest's stamp, unless the runtime was interrupted in its use.
fn stamp(cx: &Nests) -> Option<Stamp> {
    cx.running.try_borrow_mut().ok()?.last().map(|active| active.stamp)
}

/// Returns if no PE reaches an exit, and this is the first to have faulted.
fn give_way(cx: &Nests) {
    if stamp(cx).is_some() {
        set_stamp(cx, &AFTER_EVERY_EXIT);
        let winner = unwind(cx, Claim::Exit(cx.me()));
        if winner != Claim::Exit(cx.me()) {
            take(cx, winner);
        }
    }
}

/// Leaves all nests, and gives the claim that stands. A nest that is lost stays, for compiled code to leave.
fn unwind(cx: &Nests, mut winner: Claim) -> Claim {
    for mut active in cx.running.take().into_iter().rev() {
        if active.standing != Standing::Lost {
            active.abandon(cx);
            winner = agree(cx, &active, Some(winner)).unwrap_or(winner);
        }
        if active.standing == Standing::Lost || winner == Claim::GivenUp {
            cx.running.borrow_mut().push(Active { standing: Standing::Lost, ..active });
            return Claim::GivenUp;
        }
    }
    winner
}

fn take(cx: &Nests, winner: Claim) {
    match winner {
        Claim::Exit(pe) if pe == cx.me() => cx.soloist.set(Some(pe)),
        Claim::Exit(pe) => cx.upcalls.serve(pe),
        Claim::GivenUp => {}
    }
}

fn agree(cx: &Nests, active: &Active, candidate: Option<Claim>) -> Option<Claim> {
    let (plan, [a, b, c]) = (&active.plan, active.stamp);
    let mut claim = match candidate {
        Some(Claim::Exit(pe)) => [a, b, c, pe as i64].map(|word| (word ^ i64::MIN).to_be_bytes()),
        Some(Claim::GivenUp) => GIVEN_UP,
        None => NO_CLAIM,
    };
    let (team, root) = (cx.team(plan.scope.axes), &plan.loops[0]);
    if root.all.len() == 1 && root.axes() == plan.scope.axes {
        collective::broadcast(cx, team, plan.sole_runner(cx), claim.as_flattened_mut());
    } else {
        collective::all_reduce_stamped(
            cx,
            team,
            collective::PAIR,
            claim.as_flattened_mut(),
            &mut |into, from| {
                if from < into {
                    into.copy_from_slice(from);
                }
            },
        );
    }
    match claim {
        GIVEN_UP => Some(Claim::GivenUp),
        // An exit that was reached on stale values is none.
        _ if plan.has(NestFlags::SHADOWS) && !shadows::stand(cx, plan) => Some(Claim::GivenUp),
        NO_CLAIM => None,
        [.., pe] => Some(Claim::Exit((i64::from_be_bytes(pe) ^ i64::MIN) as usize)),
    }
}
