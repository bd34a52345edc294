//! Whatever ends a run early: one message names the cause, the exit status is not zero, the output so
//! far is written, and no process is left.

use crate::launch::{self, Outcome, Scenario, command, outcome, run};
use oxyc_runtime::io::calls;
use oxyc_runtime::pe::{collective, comm};
use oxyc_runtime::program::{self, current as pe};
use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

pub const SCENARIOS: &[Scenario] = &[
    ("all-fail", || {
        print_line();
        pe().fail("the same on all")
    }),
    ("last-fails-early", || {
        if is_last() {
            pe().fail("only on the last");
        }
        std::thread::sleep(Duration::from_millis(30));
        print_line();
    }),
    ("others-fail-while-busy", || {
        print_and_meet();
        if pe().me() > 0 {
            pe().fail(&format!("on PE {}", pe().me()));
        }
        compute_for_ever();
    }),
    ("last-overflows", || on_last(|| _ = recurse(usize::MAX))),
    ("last-exhausts-memory", || on_last(|| drop(black_box(vec![0u8; 1 << 60])))),
    ("last-exits", || on_last(|| std::process::exit(7))),
    ("deadlock", || {
        print_line();
        comm::recv(pe(), (pe().me() + 1) % pe().count());
    }),
    ("wrong-length", || {
        if pe().me() == 0 { comm::send(pe(), 1, &[0; 3]) } else { comm::recv_into(pe(), 0, &mut [0; 4]) }
    }),
    ("run-on", || {
        print_and_meet();
        if is_last() {
            eprintln!("{}", std::process::id());
        }
        compute_for_ever();
    }),
    ("print-on", || {
        loop {
            print_line();
        }
    }),
    ("deep-stack", || _ = recurse(100 << 10)),
    ("stop-3", || {
        print_line();
        program::finish(pe(), 3)
    }),
];

pub const LINE: &str = "          42\n";

fn print_line() {
    calls::write_list(pe().io(), 6, b"test.f:1");
    calls::write_int4(pe().io(), 42);
    calls::io_end(pe().io());
}

fn print_and_meet() {
    print_line();
    collective::barrier(pe(), pe().grid().everyone());
}

fn is_last() -> bool {
    pe().me() == pe().count() - 1
}

fn on_last(fault: fn()) {
    print_and_meet();
    if is_last() {
        fault();
    }
    collective::barrier(pe(), pe().grid().everyone());
}

fn compute_for_ever() {
    while black_box(true) {}
}

/// Uses a KiB of stack for each level.
fn recurse(levels: usize) -> u8 {
    let frame = [1u8; 1024];
    if levels == 0 { 0 } else { recurse(levels - 1) ^ black_box(&frame)[0] }
}

fn send_signal(signal: i32, pid: i32) {
    // SAFETY: it touches no memory.
    assert_eq!(unsafe { libc::kill(pid, signal) }, 0);
}

/// Waits for every process of a run that has just been dealt a blow.
#[track_caller]
fn prompt_outcome(child: Child) -> Outcome {
    let struck = Instant::now();
    let outcome = outcome(child);
    assert!(struck.elapsed() < Duration::from_secs(2), "{:?} until {outcome:?}", struck.elapsed());
    outcome
}

#[track_caller]
fn assert_ended(outcome: &Outcome, out: &str, cause: &str) {
    assert!(!outcome.status.success(), "{outcome:?}");
    assert_eq!(outcome.out, out, "{outcome:?}");
    assert!(outcome.err.lines().count() == 1 && outcome.err.contains(cause), "{outcome:?}");
}

#[test]
fn a_run_time_error_is_told_once() {
    for (scenario, pes, cause) in [
        ("all-fail", "1", "error: the same on all"),
        ("all-fail", "6", "error: the same on all"),
        ("last-fails-early", "6", "error: only on the last"),
        ("others-fail-while-busy", "3", "error: on PE 1"),
        ("last-exhausts-memory", "1", "out of memory"),
        ("last-exhausts-memory", "4", "out of memory"),
        ("last-exits", "4", "PE 3 exited with status 7"),
        ("deadlock", "3", "deadlocked (PE 0 waits for PE 1, PE 1 waits for PE 2, PE 2 waits for PE 0)"),
    ] {
        let outcome = run(scenario, pes);
        assert_ended(&outcome, LINE, cause);
        assert_eq!(outcome.status.code(), Some(2), "{scenario}");
    }
    assert_ended(&run("wrong-length", "2"), "", "PE 1 expected 4 bytes from PE 0, which sent 3");
}

#[test]
fn a_crash_is_named() {
    for (pes, who) in [("1", "the program"), ("4", "PE 3")] {
        // A hard limit keeps the stack from taking a gigabyte before it overflows.
        let mut limited =
            launch::wrapped(&["sh", "-c", "ulimit -s 4096; exec \"$0\""], "last-overflows", pes);
        let cause = format!("{who} crashed on an invalid memory reference or a stack overflow");
        assert_ended(&outcome(limited.spawn().unwrap()), LINE, &cause);
    }
}

#[test]
fn the_stack_grows_past_the_usual_limit() {
    launch::succeeds("deep-stack", "2");
}

#[test]
fn a_killed_pe_ends_the_others() {
    let (child, pid) = launch::start(&mut command("run-on", "3"));
    send_signal(9, pid.trim().parse().unwrap());
    assert_ended(&prompt_outcome(child), LINE, "PE 2 was killed (SIGKILL)");
}

#[test]
fn the_pes_end_with_their_parent() {
    let (mut child, _) = launch::start(&mut command("run-on", "3"));
    child.kill().unwrap();
    assert_ended(&prompt_outcome(child), LINE, "parent process was killed");
}

#[test]
fn shared_memory_has_no_name_that_could_outlive_the_run() {
    let (mut child, pid) = launch::start(&mut command("run-on", "3"));
    let maps = std::fs::read_to_string(format!("/proc/{}/maps", pid.trim())).unwrap();
    child.kill().unwrap();
    outcome(child);
    let shared: Vec<&str> = maps.lines().filter(|line| line.contains(" rw-s ")).collect();
    let is_nameless = |line: &&str| line.ends_with("(deleted)") && !line.contains("SYSV");
    assert!(!shared.is_empty() && shared.iter().all(is_nameless), "{shared:#?}");
}

#[test]
fn ctrl_c_ends_every_pe() {
    use std::os::unix::process::CommandExt;
    for pes in ["1", "3"] {
        // A shell starts background jobs, which tests may be, with the signal ignored.
        let mut command = launch::wrapped(&["env", "--default-signal=INT"], "run-on", pes);
        let (child, _) = launch::start(command.process_group(0));
        // A terminal signals the whole group.
        send_signal(2, -(child.id() as i32));
        let outcome = prompt_outcome(child);
        assert_ended(&outcome, LINE, "the program was interrupted");
        assert_eq!(outcome.status.signal(), Some(2));
    }
}

#[test]
fn a_signal_during_output_loses_and_repeats_nothing() {
    use std::io::Read;
    let mut child = command("print-on", "2").spawn().unwrap();
    let mut first = [0; LINE.len()];
    child.stdout.as_mut().unwrap().read_exact(&mut first).unwrap();
    send_signal(15, child.id() as i32);
    let outcome = outcome(child);
    assert!(outcome.err.contains("was terminated"), "{}", outcome.err);
    assert!(outcome.out.as_bytes().chunks(LINE.len()).all(|line| LINE.as_bytes().starts_with(line)));
}

#[test]
fn a_full_disk_or_a_closed_pipe_is_named() {
    for pes in ["1", "2"] {
        let full = std::fs::File::create("/dev/full").unwrap();
        assert_ended(&outcome(command("stop-3", pes).stdout(full).spawn().unwrap()), "", "No space left");
        let mut child = command("print-on", pes).stdout(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        assert_ended(&outcome(child), "", "Broken pipe");
    }
}

#[test]
fn bad_settings_are_refused_before_the_program_runs() {
    assert_ended(&run("stop-3", "2y3"), "", "OXY_PES=\"2y3\" is neither");
    assert_ended(&run("stop-3", "5000"), "", "limit of 4096");
    let child = command("stop-3", "2").env("OXY_STATS", "/no/such/folder/s.json").spawn().unwrap();
    assert_ended(&outcome(child), "", "cannot write /no/such/folder/s.json, which OXY_STATS names");
}

#[test]
fn stop_gives_its_code() {
    for pes in ["1", "4", ""] {
        let outcome = run("stop-3", pes);
        assert_eq!((outcome.status.code(), &*outcome.out, &*outcome.err), (Some(3), LINE, ""));
    }
}
