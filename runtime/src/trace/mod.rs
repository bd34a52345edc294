//! Recording a run, for `OXY_TRACE` and for the machine models.
//!
//! A real run is recorded with the clock. A run under a machine model never reads one: it counts the
//! statements that ran between its transfers.

mod event;
mod file;
pub mod program;
mod recorder;
mod reuse;

use crate::comm::quiet;
use crate::grid::Team;
use crate::{pe, per_pe};
pub use event::{Event, Events, Phase};
pub use file::{Record, Trace};
use recorder::Recorder;
pub use reuse::Reuse;
use std::cell::Cell;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Off,
    Timing,
    Counting,
}

thread_local! {
    static MODE: Cell<Mode> = const { Cell::new(Mode::Off) };
}
per_pe!(static RECORDER: Option<Recorder> = None);
per_pe!(static DESCRIPTION: Vec<u8> = Vec::new());

#[inline]
fn with_recorder<R>(action: impl FnOnce(&mut Recorder) -> R) -> Option<R> {
    if MODE.get() == Mode::Off { None } else { RECORDER.with(|recorder| recorder.as_mut().map(action)) }
}

pub(crate) fn start_timing() {
    MODE.set(Mode::Timing);
    RECORDER.with(|recorder| *recorder = Some(Recorder::timing()));
}

pub(crate) fn start_counting(statements: usize) {
    MODE.set(Mode::Counting);
    RECORDER.with(|recorder| *recorder = Some(Recorder::counting(statements)));
}

/// Keeps the compiler's [description](program) of the program for the trace.
pub(crate) fn describe(description: &[u8]) {
    if MODE.get() != Mode::Off && pe::me() == 0 {
        DESCRIPTION.with(|kept| *kept = description.to_vec());
    }
}

/// Says which source line the program is at.
#[inline]
pub fn site(site: usize) {
    with_recorder(|recorder| recorder.set_site(site));
}

/// Says what the computing from here on is for, and gives the phase before.
#[inline]
pub fn phase(phase: Phase) -> Phase {
    with_recorder(|recorder| recorder.set_phase(phase)).unwrap_or_default()
}

/// Charges a machine model for elements that the runtime dealt with one by one, as in finding their
/// owners. Copying them into and out of messages is part of a message's price.
#[inline]
pub fn work(elements: usize) {
    #[cold]
    fn add(elements: usize) {
        with_recorder(|recorder| recorder.counters().map(|counters| counters.add_work(elements as u64)));
    }
    if is_counting() {
        add(elements);
    }
}

#[inline]
pub(crate) fn is_counting() -> bool {
    MODE.get() == Mode::Counting
}

#[inline]
pub(crate) fn count(statement: usize) {
    with_recorder(|recorder| recorder.counters().map(|counters| counters.count(statement)));
}

#[inline]
pub(crate) fn touch(address: usize, bytes: i64) {
    with_recorder(|recorder| recorder.counters().map(|counters| counters.touch(address, bytes)));
}

/// Records an event that is no transfer between PEs.
#[inline]
pub(crate) fn note(event: Event) {
    with_recorder(|recorder| recorder.record(event));
}

/// Runs a transfer between PEs, and records the events that describe it.
#[inline]
pub(crate) fn transfer<R, const N: usize>(
    run: impl FnOnce() -> R,
    events: impl FnOnce(&R) -> [Event; N],
) -> R {
    with_recorder(Recorder::begin_transfer);
    let result = run();
    with_recorder(|recorder| recorder.end_transfer(&events(&result)));
    result
}

/// Measures how long a transfer waits for the transport to have a piece, or room for one.
pub(crate) struct Wait(Option<Instant>);

impl Wait {
    #[inline]
    pub fn begin() -> Wait {
        Wait((MODE.get() == Mode::Timing).then(Instant::now))
    }

    #[inline]
    pub fn end(&self) {
        if let Some(since) = self.0 {
            with_recorder(|recorder| recorder.add_waiting(since));
        }
    }
}

/// The axes that give this PE's `team` of several.
pub(crate) fn axes_of(team: Team) -> u8 {
    (1..=2).find(|&axes| team.len() < pe::count() && pe::grid().team(pe::me(), axes) == team).unwrap_or(3)
}

/// Ends the recording, and gives this PE's record if there was one.
pub(crate) fn stop() -> Option<Vec<u8>> {
    MODE.set(Mode::Off);
    RECORDER.with(Option::take).map(Recorder::finish)
}

/// Brings the records to PE 0, which gets the trace file's contents. All PEs call it.
pub(crate) fn gather(record: Vec<u8>) -> Option<Vec<u8>> {
    if pe::me() != 0 {
        quiet::send(0, &record);
        return None;
    }
    let records = std::iter::once(record).chain((1..pe::count()).map(quiet::recv));
    Some(Trace::encode(pe::grid(), &DESCRIPTION.with(std::mem::take), records))
}
