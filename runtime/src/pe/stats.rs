//! The figures that `OXY_STATS` asks for.

use crate::grid::Grid;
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

/// One PE's figures so far.
pub struct Counts([Cell<u64>; FIGURES]);

impl Counts {
    pub(super) const fn new() -> Counts {
        Counts([const { Cell::new(0) }; FIGURES])
    }

    #[inline]
    fn add(&self, figure: Figure, amount: u64) {
        self.0[figure as usize].update(|count| count + amount);
    }

    /// Counts iterations of an innermost shared loop that this PE ran.
    #[inline]
    pub fn add_shared_iterations(&self, count: u64) {
        self.add(Figure::SharedIterations, count);
    }

    pub fn shared_iterations(&self) -> u64 {
        self.0[Figure::SharedIterations as usize].get()
    }

    /// Goes back to an earlier count, because the iterations since are undone.
    pub fn take_back_shared_iterations(&self, count: u64) {
        self.0[Figure::SharedIterations as usize].set(count);
    }

    /// Counts a schedule built for an irregular loop.
    pub fn handler_ran(&self) {
        self.add(Figure::HandlerRuns, 1);
    }

    pub fn schedule_reused(&self) {
        self.add(Figure::ScheduleReuses, 1);
    }

    /// Counts a message that this PE sends.
    #[inline]
    pub(super) fn count_transfer(&self, bytes: usize) {
        self.add(Figure::Messages, 1);
        self.add(Figure::Bytes, bytes as u64);
    }

    /// The figures at the program's end, as a message.
    pub(crate) fn encode(&self, peak_memory: u64) -> Vec<u8> {
        self.add(Figure::PeakMemory, peak_memory);
        self.0.iter().flat_map(|count| count.get().to_le_bytes()).collect()
    }

    #[cfg(test)]
    pub(crate) fn messages_and_bytes(&self) -> [u64; 2] {
        [Figure::Messages, Figure::Bytes].map(|figure| self.0[figure as usize].get())
    }
}

/// Every PE's figures.
pub(crate) struct Figures(Vec<[u64; FIGURES]>);

impl Figures {
    pub fn decode(messages: impl Iterator<Item = Vec<u8>>) -> Figures {
        let decode = |bytes: Vec<u8>| std::array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at]));
        Figures(messages.map(decode).collect())
    }

    pub fn to_json(&self, grid: Grid, model_seconds: Option<f64>) -> String {
        let each = |figure: Figure| self.0.iter().map(|counts| counts[figure as usize]).collect::<Vec<_>>();
        let total = |figure| each(figure).iter().sum::<u64>();
        let mut members = vec![
            format!("\"grid\": [{}, {}]", grid.rows, grid.cols),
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
