//! Time added up by source line and by PE.

use std::collections::BTreeMap;

use oxyc_runtime::machine::Activity;
use oxyc_runtime::trace::Phase;

use crate::spans::{Run, Times};
use crate::units::ratio;

pub struct Profile {
    /// When the last PE ends.
    pub end: f64,
    pub by_pe: Vec<Times>,
    pub by_site: Vec<Line>,
    /// How many spans each PE has.
    pub span_counts: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Line {
    /// The mean over all PEs.
    pub times: Times,
    /// The computing of each PE that does any here.
    pub computing: BTreeMap<usize, f64>,
    /// The part of the mean computing that is outside shared loops.
    pub replicated: f64,
}

impl Line {
    pub fn total(&self) -> f64 {
        self.times.iter().sum()
    }

    /// The PE that computes longest here, and for how long.
    pub fn busiest(&self) -> (usize, f64) {
        let busiest = self.computing.iter().rev().max_by(|a, b| a.1.total_cmp(b.1));
        busiest.map_or((0, 0.0), |(&pe, &time)| (pe, time))
    }
}

impl Profile {
    pub fn of(run: &Run) -> Option<Profile> {
        let count = run.trace.pes.len();
        let mut by_pe = vec![Times::default(); count];
        let mut by_site = vec![Line::default(); run.trace.program.sites.len()];
        let mut span_counts = vec![0; count];
        let end = run.spans(|span| {
            let (time, line) = (span.end - span.start, &mut by_site[span.site]);
            by_pe[span.pe][span.activity as usize] += time;
            span_counts[span.pe] += 1;
            line.times[span.activity as usize] += time / count as f64;
            if span.activity == Activity::Computing {
                *line.computing.entry(span.pe).or_default() += time;
                line.replicated += if span.phase == Phase::Replicated { time / count as f64 } else { 0.0 };
            }
        })?;
        Some(Profile { end, by_pe, by_site, span_counts })
    }

    /// The fraction of all PEs' time that each activity takes.
    pub fn shares(&self) -> Times {
        std::array::from_fn(|activity| self.share(self.by_site.iter().map(|line| line.times[activity]).sum()))
    }

    pub fn share(&self, time: f64) -> f64 {
        ratio(time, self.end)
    }
}
