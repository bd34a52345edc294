//! How each PE spent its time, whether that was measured or is modelled.

use oxyc_runtime::machine::{self, Activity, Machine, Span};
use oxyc_runtime::trace::{Event, Phase, Trace};

/// In the order of [`Activity`], which indexes [`Times`].
pub const ACTIVITIES: [&str; 4] = ["computing", "symbol handler", "communication", "waiting"];

/// Microseconds for each activity.
pub type Times = [f64; ACTIVITIES.len()];

pub struct Run<'a> {
    pub trace: &'a Trace<'a>,
    /// `None` to go by the measured times.
    pub machine: Option<Machine>,
}

impl Run<'_> {
    /// Shows every span to `observe`, each PE's in order and up to the run's end, which it gives.
    /// `None` if the trace cannot be priced.
    pub fn spans(&self, mut observe: impl FnMut(Span)) -> Option<f64> {
        let mut ends = vec![0.0; self.trace.pes.len()];
        let mut note = |span: Span| {
            ends[span.pe] = span.end;
            observe(span);
        };
        match &self.machine {
            Some(machine) => drop(machine::simulate(machine, self.trace, &mut note)?),
            None => (0..self.trace.pes.len()).for_each(|pe| self.replay(pe, &mut note)),
        }
        let end = ends.iter().copied().fold(0.0, f64::max);
        for (pe, start) in ends.into_iter().enumerate().filter(|&(_, start)| start < end) {
            observe(Span { pe, start, end, activity: Activity::Waiting, phase: Phase::Replicated, site: 0 });
        }
        Some(end)
    }

    fn replay(&self, pe: usize, observe: &mut impl FnMut(Span)) {
        let (mut clock, mut site, mut phase) = (0.0, 0, Phase::Replicated);
        for event in self.trace.pes[pe].events() {
            let mut spend = |nanoseconds: u64, activity| {
                let start = clock;
                clock += nanoseconds as f64 / 1000.0;
                observe(Span { pe, start, end: clock, activity, phase, site });
            };
            match event {
                Event::Site(next) => site = next,
                Event::Phase(next) => phase = next,
                Event::Elapsed(time) => spend(time, phase.into()),
                Event::Took { waiting, moving } => {
                    spend(waiting, Activity::Waiting);
                    spend(moving, Activity::Communication);
                }
                _ => {}
            }
        }
    }

    /// `file:line`.
    pub fn place(&self, site: usize) -> String {
        let site = self.trace.program.sites[site];
        match site.line {
            0 => "(no line)".to_owned(),
            line => format!("{}:{line}", self.trace.program.files[site.file].name),
        }
    }

    /// The line's text, if its file was found.
    pub fn source(&self, site: usize) -> &str {
        let site = self.trace.program.sites[site];
        let line =
            site.line.checked_sub(1).and_then(|index| self.trace.program.files[site.file].lines.get(index));
        line.map_or("", |line| line.trim())
    }
}
