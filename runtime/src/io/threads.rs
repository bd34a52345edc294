//! The units belong to the process, since a foreign library's threads may use them. Each thread has its own
//! statements, and one at a time is let at the state.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicUsize, compiler_fence};

use super::error::Error;
use super::statement::Statement;
use super::{State, interrupts};
use crate::os::process::has_one_thread;

/// What a thread had in the state when another came.
struct Parked {
    thread: usize,
    statements: Vec<Statement>,
    outcome: Option<Error>,
    size: usize,
}

#[derive(Default)]
pub struct Threads {
    /// The one whose statements are in the state.
    current: usize,
    parked: Vec<Parked>,
}

/// The units, and the statements that are under way.
pub struct Files {
    /// The thread that has the state just now, or 0. A signal's handler may look at it, which a mutex forbids.
    holder: AtomicUsize,
    state: UnsafeCell<Option<State>>,
}

// SAFETY: only the holder touches the state, and nothing that points into it outlives the holding.
unsafe impl Sync for Files {}

#[inline]
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Files {
    pub const fn new() -> Files {
        Files { holder: AtomicUsize::new(0), state: UnsafeCell::new(None) }
    }

    /// Lends the state to `action`, which must not ask for it again.
    #[inline]
    pub(super) fn with<R>(&self, action: impl FnOnce(&mut State) -> R) -> R {
        // An atomic exchange would take a good part of the time of each item.
        if has_one_thread() && self.holder.load(Relaxed) == 0 {
            self.holder.store(this_thread(), Relaxed);
            compiler_fence(SeqCst);
        } else {
            self.wait_for_turn();
        }
        self.lend(action)
    }

    fn wait_for_turn(&self) {
        while let Err(holder) = self.holder.compare_exchange(0, this_thread(), Acquire, Relaxed) {
            assert!(holder != this_thread(), "the units are already in use");
            std::thread::yield_now();
        }
    }

    /// Like [`with`](Self::with), but gives `None` if the state is lent out already.
    pub(super) fn try_with<R>(&self, action: impl FnOnce(&mut State) -> R) -> Option<R> {
        self.holder.compare_exchange(0, this_thread(), Acquire, Relaxed).ok()?;
        Some(self.lend(action))
    }

    #[inline]
    fn lend<R>(&self, action: impl FnOnce(&mut State) -> R) -> R {
        // SAFETY: this thread has just become the holder.
        let state = match unsafe { &mut *self.state.get() } {
            Some(state) => state,
            unused => State::first(unused),
        };
        if state.threads.current != this_thread() {
            state.change_thread();
        }
        let result = action(state);
        self.holder.store(0, Release);
        interrupts::UNTIL_FREE.raise();
        result
    }
}

impl State {
    #[cold]
    fn first(slot: &mut Option<State>) -> &mut State {
        slot.insert(State::default())
    }

    #[cold]
    fn change_thread(&mut self) {
        let State { threads: Threads { current, parked }, statements, outcome, size, .. } = self;
        let thread = std::mem::replace(current, this_thread());
        let leaving = Parked {
            thread,
            statements: std::mem::take(statements),
            outcome: outcome.take(),
            size: std::mem::take(size),
        };
        parked.extend(
            Some(leaving).filter(|its| !its.statements.is_empty() || its.outcome.is_some() || its.size != 0),
        );
        if let Some(own) = parked.extract_if(.., |each| each.thread == *current).next() {
            (*statements, *outcome, *size) = (own.statements, own.outcome, own.size);
        }
    }
}

impl Threads {
    /// Whether another thread is in the middle of a statement on this unit.
    #[inline]
    pub fn has_taken(&self, unit: i32) -> bool {
        unit != -1
            && self.parked.iter().flat_map(|each| &each.statements).any(|statement| statement.unit == unit)
    }
}
