//! What a PE tells of its run. Unless the run is recorded, each call costs one test.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use super::event::{Event, Phase};
use super::recorder::Recorder;

#[derive(Clone, Copy, PartialEq)]
enum Metering {
    Off,
    Timing,
    Counting,
}

pub struct Tracer {
    metering: Cell<Metering>,
    recorder: RefCell<Option<Recorder>>,
}

impl Tracer {
    pub const fn off() -> Tracer {
        Tracer { metering: Cell::new(Metering::Off), recorder: RefCell::new(None) }
    }

    #[inline]
    fn with_recorder<R>(&self, action: impl FnOnce(&mut Recorder) -> R) -> Option<R> {
        if self.is_on() { self.recorder.borrow_mut().as_mut().map(action) } else { None }
    }

    pub fn start_timing(&self) {
        self.metering.set(Metering::Timing);
        self.recorder.replace(Some(Recorder::timing()));
    }

    pub fn start_counting(&self, statements: usize) {
        self.metering.set(Metering::Counting);
        self.recorder.replace(Some(Recorder::counting(statements)));
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.metering.get() != Metering::Off
    }

    #[inline]
    pub fn is_counting(&self) -> bool {
        self.metering.get() == Metering::Counting
    }

    /// Says which source line the program is at.
    #[inline]
    pub fn site(&self, site: usize) {
        self.with_recorder(|recorder| recorder.set_site(site));
    }

    /// Says what the computing from here on is for, and gives the phase before.
    #[inline]
    pub fn phase(&self, phase: Phase) -> Phase {
        self.with_recorder(|recorder| recorder.set_phase(phase)).unwrap_or_default()
    }

    /// Charges a machine model for elements that the runtime dealt with one by one, as in finding their
    /// owners. Copying them into and out of messages is part of a message's price.
    #[inline]
    pub fn work(&self, elements: usize) {
        #[cold]
        fn add(tracer: &Tracer, elements: u64) {
            tracer.with_recorder(|recorder| recorder.counters().map(|counters| counters.add_work(elements)));
        }
        if self.is_counting() {
            add(self, elements as u64);
        }
    }

    /// How many statements have run, if they are counted.
    pub fn counted(&self) -> Option<u64> {
        self.with_recorder(|recorder| recorder.counters().map(|counters| counters.total))?
    }

    #[inline]
    pub fn count(&self, statement: usize) {
        self.with_recorder(|recorder| recorder.counters().map(|counters| counters.count(statement)));
    }

    #[inline]
    pub fn touch(&self, address: usize, bytes: i64) {
        self.with_recorder(|recorder| recorder.counters().map(|counters| counters.touch(address, bytes)));
    }

    /// Records an event that is no transfer between PEs.
    #[inline]
    pub fn note(&self, event: Event) {
        self.with_recorder(|recorder| recorder.record(event));
    }

    /// Runs a transfer between PEs, and records the events that describe it.
    #[inline]
    pub fn transfer<R, const N: usize>(
        &self,
        run: impl FnOnce() -> R,
        events: impl FnOnce(&R) -> [Event; N],
    ) -> R {
        self.with_recorder(Recorder::begin_transfer);
        let result = run();
        self.with_recorder(|recorder| recorder.end_transfer(&events(&result)));
        result
    }

    /// Comes before a transfer waits for the transport to have a piece, or room for one.
    #[inline]
    pub fn begin_wait(&self) -> Option<Instant> {
        (self.metering.get() == Metering::Timing).then(Instant::now)
    }

    #[inline]
    pub fn end_wait(&self, begun: Option<Instant>) {
        if let Some(since) = begun {
            self.with_recorder(|recorder| recorder.add_waiting(since));
        }
    }

    /// Ends the recording, and gives this PE's record if there was one.
    pub fn stop(&self) -> Option<Vec<u8>> {
        self.metering.set(Metering::Off);
        self.recorder.take().map(Recorder::finish)
    }
}
