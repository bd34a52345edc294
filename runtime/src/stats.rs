//! The figures that `OXY_STATS` asks for.

use crate::comm::quiet;
use crate::trace::{self, Event};
use crate::{os, pe};
use std::cell::Cell;

#[derive(Clone, Copy)]
enum Figure {
    Messages,
    Bytes,
    HandlerRuns,
    ScheduleReuses,
    SharedIterations,
    PeakMemory,
}

const FIGURES: usize = Figure::PeakMemory as usize + 1;

thread_local! {
    static COUNTS: [Cell<u64>; FIGURES] = const { [const { Cell::new(0) }; FIGURES] };
}

#[inline]
fn add(figure: Figure, amount: u64) {
    COUNTS.with(|counts| counts[figure as usize].update(|count| count + amount));
}

/// Counts iterations of an innermost shared loop that this PE ran.
#[inline]
pub fn add_shared_iterations(count: u64) {
    add(Figure::SharedIterations, count);
}

/// Counts a schedule built for an irregular loop.
pub fn handler_ran() {
    add(Figure::HandlerRuns, 1);
    trace::note(Event::ScheduleBuilt);
}

pub fn schedule_reused() {
    add(Figure::ScheduleReuses, 1);
    trace::note(Event::ScheduleReused);
}

/// Counts a message that this PE sends.
#[inline]
pub(crate) fn count_transfer(bytes: usize) {
    add(Figure::Messages, 1);
    add(Figure::Bytes, bytes as u64);
}

/// Every PE's figures.
pub(crate) struct Figures(Vec<[u64; FIGURES]>);

/// Brings the figures to PE 0. All PEs call it, once.
pub(crate) fn gather() -> Option<Figures> {
    add(Figure::PeakMemory, os::peak_memory().unwrap_or(0));
    let own = COUNTS.with(|counts| counts.each_ref().map(Cell::get));
    if pe::me() != 0 {
        quiet::send(0, own.map(u64::to_le_bytes).as_flattened());
        return None;
    }
    let others = (1..pe::count()).map(|from| {
        let mut words = [[0; 8]; FIGURES];
        quiet::recv_into(from, words.as_flattened_mut());
        words.map(u64::from_le_bytes)
    });
    Some(Figures(std::iter::once(own).chain(others).collect()))
}

impl Figures {
    pub fn to_json(&self, model_seconds: Option<f64>) -> String {
        let each = |figure: Figure| self.0.iter().map(|counts| counts[figure as usize]).collect::<Vec<_>>();
        let total = |figure| each(figure).iter().sum::<u64>();
        let mut members = vec![
            format!("\"grid\": [{}, {}]", pe::grid().rows, pe::grid().cols),
            format!("\"messages\": {}", total(Figure::Messages)),
            format!("\"bytes\": {}", total(Figure::Bytes)),
            format!("\"symbol_handler_runs\": {}", each(Figure::HandlerRuns)[0]),
            format!("\"schedule_reuses\": {}", each(Figure::ScheduleReuses)[0]),
            format!("\"shared_iterations\": {:?}", each(Figure::SharedIterations)),
            format!("\"peak_memory_bytes\": {:?}", each(Figure::PeakMemory)),
        ];
        members.extend(model_seconds.map(|seconds| format!("\"model_seconds\": {seconds:?}")));
        format!("{{\n  {}\n}}\n", members.join(",\n  "))
    }
}
