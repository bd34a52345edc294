//! All that is worked out from a trace, for each form of the report to show.

use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::machines;

use crate::profile::Profile;
use crate::spans::Run;
use crate::traffic::Traffic;
use crate::{causes, classes, pricing, units};

pub const MISMATCH: &str = "is damaged: its PEs' messages do not match";

/// What the summary says, in any form.
pub struct Report<'a> {
    pub run: &'a Run<'a>,
    pub profile: Profile,
    pub traffic: Traffic,
    pub findings: Vec<causes::Finding>,
    pub classes: classes::Classes,
    pub prices: pricing::Prices,
    /// On the source files that cannot be shown.
    pub notes: &'a [String],
}

impl<'a> Report<'a> {
    pub fn new(run: &'a Run<'a>, profile: Profile, notes: &'a [String]) -> Outcome<Report<'a>> {
        let traffic = Traffic::of(run.trace);
        let free = Run { trace: run.trace, machine: Some(machines::load("k9:q=0")?.machine) };
        let unhindered = Profile::of(&free).ok_or_else(|| Failure::Error(format!("the trace {MISMATCH}")))?;
        Ok(Report {
            run,
            findings: causes::findings(run, &profile, &unhindered, &traffic),
            classes: classes::Classes::of(run, &profile),
            prices: pricing::Prices::of(run.trace)?,
            profile,
            traffic,
            notes,
        })
    }

    /// One sentence on the whole run.
    pub fn headline(&self) -> String {
        let (grid, time) = (self.run.trace.grid, units::time(self.profile.end));
        let pes = format!("{} ({grid})", units::counted(grid.count() as u64, "PE"));
        match &self.run.machine {
            Some(machine) if self.run.trace.is_modelled() => {
                format!("{time} on {pes}, modelled: {}", machine.title)
            }
            Some(machine) => format!("{time} on {pes}, estimated from a real run: {}", machine.title),
            None => format!("{time} on {pes}, measured"),
        }
    }
}
