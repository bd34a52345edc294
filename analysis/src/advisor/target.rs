//! The machine that advice is for.

use oxyc_ir::Mapping;

/// The machine to advise for. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub struct MachineCosts {
    pub rows: u32,
    pub cols: u32,
    /// One addition, multiplication, load or store.
    pub operation: f64,
    /// One short message.
    pub latency: f64,
    pub per_byte: f64,
    /// Finding out what a shared loop must send, for each reference in it: from a plan that was
    /// kept, and afresh.
    pub recall: f64,
    pub planning: f64,
    /// Starting the PEs.
    pub start: f64,
    /// How much slower an innermost loop is when it skips through memory.
    pub stride_penalty: f64,
}

impl MachineCosts {
    pub(super) fn pieces(&self, mapping: Mapping) -> f64 {
        f64::from(match mapping {
            Mapping::Rowwise => self.rows,
            Mapping::Colwise => self.cols,
            Mapping::Ring => self.rows * self.cols,
        })
    }

    /// A broadcast or reduction of some bytes among some PEs.
    pub(super) fn collective(&self, pes: f64, bytes: f64) -> f64 {
        let stages = pes.log2().ceil();
        stages * self.latency + stages.min(2.0) * bytes * self.per_byte
    }
}
