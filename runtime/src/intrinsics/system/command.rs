//! Running commands in a shell.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::Mutex;

use super::process::word;
use crate::io::Io;
use crate::io::calls::flush_all;
use crate::io::share;
use crate::os::posix;
use crate::text::text_assign;

/// The commands that were not waited for. Each is reaped at the start of a later one.
static RUNNING: Mutex<Vec<Child>> = Mutex::new(Vec::new());

/// Gives the wait status, or 0 for a command that is left running, or -1 if no shell could be started.
fn run(io: Io, command: &[u8], wait: bool) -> i32 {
    flush_all(io);
    share::number(io.pe, || {
        posix::flush_foreign_streams();
        let mut running = RUNNING.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        running.retain_mut(|child| matches!(child.try_wait(), Ok(None)));
        let Ok(mut child) = Command::new("/bin/sh").arg("-c").arg(word(command)).spawn() else { return -1 };
        if !wait {
            running.push(child);
            return 0;
        }
        drop(running);
        child.wait().map_or(-1, |status| status.into_raw().into())
    }) as i32
}

pub fn system(io: Io, command: &[u8]) -> i32 {
    run(io, command, true)
}

/// Gives `CMDSTAT`. `exit` is a four-byte integer, and `message` is stored only for a failure.
pub fn execute_command_line(io: Io, command: &[u8], wait: i32, exit: &mut [u8], message: &mut [u8]) -> i32 {
    let status = run(io, command, wait != 0);
    let code = ExitStatus::from_raw(status).code().unwrap_or(status);
    if wait != 0 && status != -1 {
        exit.copy_from_slice(&code.to_le_bytes());
    }
    let (failure, words) = match code {
        -1 if wait != 0 => (1, "Termination status of the command-language interpreter cannot be obtained"),
        -1 => (2, "Execution of child process impossible"),
        // The shell could not run it.
        126 | 127 => (3, "Invalid command line"),
        _ => return 0,
    };
    text_assign(message, words.as_bytes());
    failure
}
