//! PEs' spans, thinned to a number that a page can hold.

use oxyc_runtime::machine::Span;

use crate::profile::Profile;
use crate::spans::{Run, Times};
use crate::units::ratio;

/// The steps of the chart of active PEs.
const STEPS: usize = 400;

/// Follows the one before it without a gap.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub end: f64,
    pub activity: usize,
    pub site: usize,
}

#[derive(Default)]
pub struct Row {
    pub pe: usize,
    pub stretches: Vec<Stretch>,
    /// Spans shorter than this are pooled, and shown as one stretch for each activity. Zero if all are kept.
    pub resolution: f64,
    /// For each activity: its pooled time, and the length and site of its longest span.
    pool: [(f64, f64, usize); 4],
}

pub struct Timeline {
    pub rows: Vec<Row>,
    /// The mean number of PEs in each activity, during each step of the run.
    pub active: Vec<Times>,
}

impl Timeline {
    /// Rows for `pes`, with about `budget` stretches in all.
    pub fn of(run: &Run, profile: &Profile, pes: &[usize], budget: usize) -> Timeline {
        let each = budget / pes.len();
        let mut row_of = vec![None; profile.by_pe.len()];
        let mut rows = Vec::new();
        for &pe in pes {
            row_of[pe] = Some(rows.len());
            let resolution =
                if profile.span_counts[pe] <= each { 0.0 } else { 4.0 * profile.end / each as f64 };
            rows.push(Row { pe, resolution, ..Row::default() });
        }
        let mut active = vec![Times::default(); STEPS];
        run.spans(|span| {
            let [start, end] = [span.start, span.end].map(|time| ratio(time, profile.end) * STEPS as f64);
            for (step, counts) in active.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize)
            {
                counts[span.activity as usize] += end.min(step as f64 + 1.0) - start.max(step as f64);
            }
            if let Some(row) = row_of[span.pe] {
                rows[row].add(span);
            }
        });
        rows.iter_mut().for_each(Row::empty_pool);
        Timeline { rows, active }
    }
}

impl Row {
    fn end(&self) -> f64 {
        self.stretches.last().map_or(0.0, |last| last.end)
    }

    fn add(&mut self, span: Span) {
        let (length, activity) = (span.end - span.start, span.activity as usize);
        if length >= self.resolution {
            self.empty_pool();
            return self.push(Stretch { end: span.end, activity, site: span.site });
        }
        let (time, longest, site) = &mut self.pool[activity];
        *time += length;
        if length > *longest {
            (*longest, *site) = (length, span.site);
        }
        if span.end - self.end() >= self.resolution {
            self.empty_pool();
        }
    }

    fn empty_pool(&mut self) {
        for (activity, (time, _, site)) in std::mem::take(&mut self.pool).into_iter().enumerate() {
            self.push(Stretch { end: self.end() + time, activity, site });
        }
    }

    fn push(&mut self, next: Stretch) {
        if next.end <= self.end() {
            return;
        }
        match self.stretches.last_mut() {
            Some(last) if (last.activity, last.site) == (next.activity, next.site) => last.end = next.end,
            _ => self.stretches.push(next),
        }
    }
}
