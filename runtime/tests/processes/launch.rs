//! Runs a scenario as a program on several PEs: this test executable starts itself again, and a
//! constructor takes over before the test harness has made any threads.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};

pub type Scenario = (&'static str, fn());

#[used]
#[unsafe(link_section = ".init_array")]
static TAKE_OVER: extern "C" fn() = {
    extern "C" fn take_over() {
        let Ok(wanted) = std::env::var("SCENARIO") else { return };
        let mut scenarios = crate::SCENARIOS.iter().copied().flatten();
        let (_, body) = scenarios.find(|(name, _)| *name == wanted).expect("a known scenario");
        oxyc_runtime::program::start(oxyc_runtime::program::current(), true);
        body();
        oxyc_runtime::program::finish(oxyc_runtime::program::current(), 0)
    }
    take_over
};

pub fn command(scenario: &str, pes: &str) -> Command {
    wrapped(&["env"], scenario, pes)
}

/// A command that runs the scenario through another, which gets its path as the last argument.
pub fn wrapped(wrapper: &[&str], scenario: &str, pes: &str) -> Command {
    let mut command = Command::new(wrapper[0]);
    command.args(&wrapper[1..]).arg(std::env::current_exe().unwrap());
    command.env("SCENARIO", scenario).env("OXY_PES", pes);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub out: String,
    pub err: String,
}

/// Every PE holds the pipes, so this returns only when no process is left.
pub fn outcome(child: Child) -> Outcome {
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status, out: text(output.stdout), err: text(output.stderr) }
}

pub fn run(scenario: &str, pes: &str) -> Outcome {
    outcome(command(scenario, pes).spawn().unwrap())
}

#[track_caller]
pub fn succeeds(scenario: &str, pes: &str) -> String {
    let Outcome { status, out, err } = run(scenario, pes);
    assert!(status.success() && err.is_empty(), "{scenario} on {pes}: {status}: {err}");
    out
}

/// Starts a scenario, and reads the line that it writes to standard error once it is under way.
pub fn start(command: &mut Command) -> (Child, String) {
    let mut child = command.spawn().unwrap();
    let mut line = String::new();
    BufReader::with_capacity(1, child.stderr.as_mut().unwrap().by_ref()).read_line(&mut line).unwrap();
    (child, line)
}

/// Runs a scenario with `OXY_STATS`, and gives that file.
pub fn stats(scenario: &str, pes: &str) -> String {
    stats_of(&mut command(scenario, pes))
}

pub fn stats_of(command: &mut Command) -> String {
    let test = format!("{}-{:?}", std::process::id(), std::thread::current().id());
    let path = format!("{}/{test}.json", env!("CARGO_TARGET_TMPDIR"));
    let outcome = outcome(command.env("OXY_STATS", &path).spawn().unwrap());
    assert!(outcome.status.success(), "{outcome:?}");
    let stats = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    stats
}

/// The numbers under a key of the statistics.
pub fn figures(stats: &str, key: &str) -> Vec<u64> {
    let line = stats.lines().find(|line| line.contains(&format!("\"{key}\""))).unwrap();
    line.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}
