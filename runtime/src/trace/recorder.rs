//! One PE's record as it grows.

use super::event::{Event, Phase};
use super::file::Record;
use super::reuse::Sampler;
use std::time::{Duration, Instant};

/// What stands for the computing between two events.
enum Meter {
    Clock {
        /// Up to when time has been accounted for.
        mark: Instant,
        /// How much of the transfer in hand has been waiting.
        waiting: Duration,
    },
    Counters(Counters),
}

pub struct Counters {
    /// How often each statement has run since the last event, and those for which that is not zero.
    times: Vec<u64>,
    ran: Vec<usize>,
    current: usize,
    work: u64,
    /// The statements that have run in all.
    pub total: u64,
    sampler: Sampler,
}

impl Counters {
    #[inline]
    pub fn count(&mut self, statement: usize) {
        if self.times[statement] == 0 {
            self.ran.push(statement);
        }
        self.times[statement] += 1;
        self.current = statement;
        self.total += 1;
    }

    #[inline]
    pub fn touch(&mut self, address: usize, bytes: i64) {
        self.sampler.touch(self.current, address, bytes);
    }

    pub fn add_work(&mut self, elements: u64) {
        self.work += elements;
    }
}

pub struct Recorder {
    events: Vec<u8>,
    meter: Meter,
    /// The site that the program is at, and the last one recorded.
    site: usize,
    recorded_site: usize,
    phase: Phase,
}

impl Recorder {
    fn new(meter: Meter) -> Recorder {
        Recorder { events: Vec::new(), meter, site: 0, recorded_site: 0, phase: Phase::Replicated }
    }

    pub fn timing() -> Recorder {
        Recorder::new(Meter::Clock { mark: Instant::now(), waiting: Duration::ZERO })
    }

    pub fn counting(statements: usize) -> Recorder {
        let times = vec![0; statements];
        Recorder::new(Meter::Counters(Counters {
            times,
            ran: Vec::new(),
            current: 0,
            work: 0,
            total: 0,
            sampler: Sampler::new(),
        }))
    }

    #[inline]
    pub fn counters(&mut self) -> Option<&mut Counters> {
        match &mut self.meter {
            Meter::Counters(counters) => Some(counters),
            Meter::Clock { .. } => None,
        }
    }

    pub fn set_site(&mut self, site: usize) {
        // Counted statements know their own sites.
        let belongs_to_last = self.counters().is_none_or(|counters| counters.work > 0);
        if site != self.site && belongs_to_last {
            self.record_computing();
        }
        self.site = site;
    }

    /// Gives the phase before.
    pub fn set_phase(&mut self, phase: Phase) -> Phase {
        if phase != self.phase {
            self.record(Event::Phase(phase));
        }
        std::mem::replace(&mut self.phase, phase)
    }

    fn record_computing(&mut self) {
        if std::mem::replace(&mut self.recorded_site, self.site) != self.site {
            Event::Site(self.site).encode(&mut self.events);
        }
        match &mut self.meter {
            Meter::Clock { mark, .. } => Event::Elapsed(lap(mark).as_nanos() as u64).encode(&mut self.events),
            Meter::Counters(Counters { times, ran, work, .. }) => {
                for statement in ran.drain(..) {
                    Event::Ran { statement, times: std::mem::take(&mut times[statement]) }
                        .encode(&mut self.events);
                }
                if *work > 0 {
                    Event::Work(std::mem::take(work)).encode(&mut self.events);
                }
            }
        }
    }

    pub fn record(&mut self, event: Event) {
        self.record_computing();
        event.encode(&mut self.events);
    }

    pub fn begin_transfer(&mut self) {
        self.record_computing();
    }

    pub fn add_waiting(&mut self, since: Instant) {
        if let Meter::Clock { waiting, .. } = &mut self.meter {
            *waiting += since.elapsed();
        }
    }

    pub fn end_transfer(&mut self, events: &[Event]) {
        events.iter().for_each(|event| event.encode(&mut self.events));
        if let Meter::Clock { mark, waiting } = &mut self.meter {
            let waiting = std::mem::take(waiting).as_nanos() as u64;
            let moving = (lap(mark).as_nanos() as u64).saturating_sub(waiting);
            Event::Took { waiting, moving }.encode(&mut self.events);
        }
    }

    /// The encoded record.
    pub fn finish(mut self) -> Vec<u8> {
        self.record_computing();
        let reuses = self.counters().map(|counters| counters.sampler.reuses()).unwrap_or_default();
        Record::encode(&reuses, &self.events)
    }
}

fn lap(mark: &mut Instant) -> Duration {
    let now = Instant::now();
    now - std::mem::replace(mark, now)
}
