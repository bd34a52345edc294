//! The executor's script: stretches of iterations, with checkpoints between them.

use crate::arrays::coherence::loops::Run;
use crate::arrays::coherence::transfer::Transfer;
use crate::arrays::sets::indices::Indices;

pub enum Work {
    Set(Indices),
    Runs(Vec<Run>),
}

/// Receives, runs some iterations, and sends.
pub struct Stage {
    pub before: Transfer,
    pub work: Work,
    /// The values of the second loop, where that is run in strips.
    pub strip: Option<Indices>,
    /// Whether its iterations have run before, in another strip.
    pub is_again: bool,
    pub after: Transfer,
}

impl Stage {
    pub fn of(work: Work) -> Stage {
        Stage { before: Transfer::default(), work, strip: None, is_again: false, after: Transfer::default() }
    }
}

impl Work {
    /// Cuts the run that was last handed out down to its first iteration, unless the runs are listed.
    pub fn shorten(&self, run: &mut Run, position: &mut Option<i64>) {
        if let Work::Set(_) = self {
            (run.last, *position) = (run.first, Some(run.first + run.step.signum()));
        }
    }

    /// The run after `position`, which it moves on: the next index, or the next run's number.
    pub fn next(&self, position: &mut Option<i64>, step: i64, strided: bool) -> Option<Run> {
        match self {
            Work::Set(set) => {
                let run = Run::next_in(
                    set,
                    position.unwrap_or(if step > 0 { set.lo() } else { set.hi() }),
                    step,
                    strided,
                )?;
                *position = Some(run.last + step.signum());
                Some(run)
            }
            Work::Runs(runs) => {
                let number = position.unwrap_or(0);
                *position = Some(number + 1);
                runs.get(number as usize).copied()
            }
        }
    }
}
