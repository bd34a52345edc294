//! What running a loop in [stages](crate::plan::stages) costs beside its work, and how to say that it will.

use super::profile::{Loop, Staging};
use super::target::MachineCosts;
use crate::plan::stages::Stages;

/// Operations in each iteration: to keep what it starts from, to note it where it may fail, and to log and replay it.
const KEEPING: f64 = 10.0;
const NOTING: f64 = 120.0;
const LOGGING: f64 = 500.0;
/// And for each call that reads or writes, which is made twice.
const REPEATING: f64 = 700.0;
const LOGGED_BYTES: f64 = 32.0;
/// The log of one chunk holds about this many iterations.
const LONGEST_CHUNK: f64 = 500_000.0;
/// A PE's iterations in the shortest chunk, and the share of the loop that is run in vain before an exit.
const SHORTEST_CHUNK: f64 = 8.0;
const OVERSHOOT: f64 = 0.125;
/// A loop that is started this often, and goes along no array, tries until it succeeds.
const OFTEN: f64 = 10.0;
const TRIES: f64 = 4.0;
const MOST_NAMED: usize = 3;

impl Staging {
    /// `names` are those of the variables that it carries.
    pub fn of(stages: &Stages, names: &[&str]) -> Staging {
        let kinds = stages.kinds;
        let logs = kinds.output || !stages.commit.regions.is_empty() && stages.commit.screening.is_none();
        let effects = [
            (kinds.input, "its input"),
            (kinds.output, "its output"),
            (kinds.random, "its random numbers"),
            (!stages.exits.is_empty(), "its exit"),
        ];
        let effects = effects.into_iter().filter(|effect| effect.0).map(|effect| effect.1.to_owned());
        let carried = match names.len() > MOST_NAMED {
            true => vec!["the values that it carries".to_owned()],
            false => names.iter().map(|name| format!("`{name}`")).collect(),
        };
        Staging {
            serial: (stages.serial_operations / stages.operations.max(1.0)).min(1.0),
            has_lead: !stages.lead.slice.kept.is_empty(),
            logs,
            may_fail: logs || stages.may_overshoot || !stages.exits.is_empty(),
            may_leave: stages.may_leave,
            ordered: effects.chain(carried).collect(),
        }
    }

    /// The speed-up of the work, given that of a plain loop. `follows_blocks` says that it runs where a `SPLIT` array lies.
    pub fn speed(&self, own: &Loop, plain: f64, follows_blocks: bool) -> f64 {
        if follows_blocks && self.logs && own.trips > LONGEST_CHUNK {
            // Most chunks then lie within one PE's block.
            return 1.0;
        }
        if !self.may_leave {
            return plain;
        }
        let trips = if own.runs >= OFTEN && own.indexed.is_empty() { TRIES } else { own.trips };
        trips / (trips * (1.0 + OVERSHOOT) / plain + SHORTEST_CHUNK.min(own.trips / plain))
    }

    /// The seconds that no further PE shortens, over the whole run.
    pub fn overhead(&self, own: &Loop, target: &MachineCosts, pieces: f64) -> f64 {
        let when = |holds: bool, amount: f64| if holds { amount } else { 0.0 };
        let each =
            when(self.has_lead, KEEPING) + when(self.may_fail, NOTING / pieces) + when(self.logs, LOGGING);
        let operations = self.serial * own.work + own.runs * own.trips * each + own.transfers * REPEATING;
        let chunks = 1.0 + when(self.logs || self.may_leave, (own.trips / SHORTEST_CHUNK).log2().max(0.0));
        let bytes = when(self.logs, own.trips * LOGGED_BYTES / chunks);
        let planning = when(chunks > 1.0, (2.0 + own.references as f64) * target.planning);
        let chunk = planning + when(self.may_fail, 2.0 * target.collective(pieces, bytes));
        operations * target.operation + own.runs * chunks * chunk
    }

    pub fn help(&self) -> Option<String> {
        let list = match self.ordered.split_last()? {
            (last, []) => last.clone(),
            (last, others) => format!("{} and {last}", others.join(", ")),
        };
        Some(format!("the compiler runs it in stages, which keep the serial order of {list}"))
    }
}
