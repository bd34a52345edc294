//! The process that the user started. It forks the PEs, sleeps while they run, and ends as they did.
//! If one comes to grief it ends the others, and prints the one message.

use super::signals;
use super::{FAILURE, Process, Role, report_error};
use crate::grid::Grid;
use crate::os::process::{self, Pid};
use crate::os::signal::{self, Signal};
use crate::transport::shm::Segment;
use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

/// How often a healthy run is checked for deadlock.
const PATROL: Duration = Duration::from_millis(500);
/// How long the others may run on after a PE has failed. It may have been ahead of PE 0, which then
/// has output to write that comes before the failure.
const GRACE: Duration = Duration::from_millis(600);
/// How long PE 0 may take to write out its buffers.
const FLUSH: Duration = Duration::from_millis(1100);
const POLL: Duration = Duration::from_millis(2);

/// Forks the PEs, and returns only in them.
pub fn launch(cx: &Process, grid: Grid, segment: Segment) {
    let mut watched: Vec<Signal> = signals::requests().filter(|signal| !signal.is_ignored()).collect();
    watched.push(Signal::CHILD);
    Signal::CHILD.restore_default();
    signal::block(&watched);
    let pid = std::process::id() as Pid;
    let mut supervisor =
        Supervisor { segment, watched, running: BTreeMap::new(), ended: BTreeMap::new(), request: None };
    let count = segment.statuses.len();
    for pe in 0..count {
        match process::fork() {
            Ok(Some(child)) => drop(supervisor.running.insert(child, pe)),
            Ok(None) => {
                cx.place(pe, grid);
                cx.role.set(Role::Forked { supervisor: pid, segment });
                process::set_name(&format!("oxy-pe{pe}"));
                Signal::TERMINATE.handle(signals::on_request);
                process::tie_to_parent(pid, Signal::TERMINATE);
                return signal::unblock(&supervisor.watched);
            }
            Err(error) => {
                supervisor.end_all();
                report_error(&format!("cannot start PE {pe} of {count}: {error}"));
                process::exit_now(FAILURE);
            }
        }
    }
    supervisor.watch()
}

struct Supervisor {
    segment: Segment,
    watched: Vec<Signal>,
    running: BTreeMap<Pid, usize>,
    ended: BTreeMap<usize, ExitStatus>,
    /// The signal that asked the supervisor itself to end.
    request: Option<Signal>,
}

impl Supervisor {
    fn watch(mut self) -> ! {
        let mut deadline = None;
        let mut deadlock = None;
        while !self.running.is_empty() && self.request.is_none() {
            if self.wait(if deadline.is_some() { POLL } else { PATROL }) {
                deadline.get_or_insert(Instant::now() + GRACE);
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
            if self.is_stuck() {
                deadlock = Some(self.describe_waits());
                break;
            }
        }
        // Those that end from here on do so because they are told to.
        let ended = std::mem::take(&mut self.ended);
        self.end_all();
        self.wait(Duration::ZERO);
        self.conclude(&ended, deadlock)
    }

    /// Sleeps until something happens. True if a PE has ended before the program's end.
    fn wait(&mut self, timeout: Duration) -> bool {
        if let Some((signal, from_kernel)) = signal::take(&self.watched, timeout)
            && signal != Signal::CHILD
        {
            // A PE that runs alone may handle the signal. A terminal has sent its own to that PE too.
            match self.lone_pe() {
                Some(pid) if !from_kernel => process::kill(pid, signal),
                Some(_) => {}
                None => _ = self.request.get_or_insert(signal),
            }
        }
        let mut trouble = false;
        while let Some((pid, status)) = process::reap() {
            if let Some(pe) = self.running.remove(&pid) {
                trouble |= !self.has_finished(pe) || status.signal().is_some();
                self.ended.insert(pe, status);
            }
        }
        trouble
    }

    /// PE 0's process, if the others have left the rest of the program to it.
    fn lone_pe(&self) -> Option<Pid> {
        let (&pid, _) = self.running.iter().find(|&(_, &pe)| pe == 0)?;
        self.segment.statuses[0].alone.load(SeqCst).then_some(pid)
    }

    fn has_finished(&self, pe: usize) -> bool {
        self.segment.statuses[pe].finished.load(SeqCst)
    }

    /// Whether all running PEs are asleep, with nobody to wake them.
    fn is_stuck(&self) -> bool {
        let naps = || -> Option<Vec<u32>> {
            self.running.values().map(|&pe| self.segment.statuses[pe].bell.0.nap()).collect()
        };
        // If each is in the same sleep at two looks, there was a moment between when all slept.
        !self.running.is_empty() && naps().is_some_and(|first| naps() == Some(first))
    }

    fn describe_waits(&self) -> String {
        let waits = self.running.values().filter_map(|&pe| {
            Some(format!("PE {pe} waits for PE {}", self.segment.statuses[pe].activity.0.awaited()?))
        });
        waits.take(4).collect::<Vec<_>>().join(", ")
    }

    fn end_all(&mut self) {
        for (&pid, &pe) in &self.running {
            process::kill(pid, if pe == 0 { Signal::TERMINATE } else { Signal::KILL });
        }
        let deadline = Instant::now() + FLUSH;
        while !self.running.is_empty() {
            self.wait(POLL);
            if Instant::now() >= deadline {
                self.running.keys().for_each(|&pid| process::kill(pid, Signal::KILL));
            }
        }
    }

    /// Of several failures, that of the lowest-numbered PE is told, so that runs agree.
    fn conclude(&self, ended: &BTreeMap<usize, ExitStatus>, deadlock: Option<String>) -> ! {
        if let Some(signal) = self.request {
            report_error(&format!("the program {signal}"));
            signal.die();
        }
        for (&pe, status) in ended {
            if let Some(signal) = status.signal().map(Signal) {
                let details =
                    self.segment.last_words[pe].get().filter(|words| words.starts_with([':', '\n']));
                report_error(&format!("PE {pe} {signal}{}", details.unwrap_or_default()));
                // Dying of a crash's signal would replace the PE's core file with a useless one.
                process::exit_now(128 + signal.0);
            }
            if self.has_finished(pe) {
                continue;
            }
            let code = status.code().unwrap_or(FAILURE);
            match self.segment.last_words[pe].get() {
                Some(message) => report_error(&message),
                // A routine in another language called `exit`, as it would have in a serial run.
                None if pe == 0 => process::exit_now(code),
                None => report_error(&format!("PE {pe} exited with status {code} before the program's end")),
            }
            process::exit_now(FAILURE);
        }
        if let Some(waits) = deadlock {
            report_error(&format!(
                "the PEs are deadlocked ({waits}); build with --check to find a subscript out of \
                 bounds or a false clause that is trusted, and otherwise please report it"
            ));
            process::exit_now(FAILURE);
        }
        process::exit_now(ended.get(&0).and_then(ExitStatus::code).unwrap_or(FAILURE))
    }
}
