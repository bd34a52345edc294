//! Where a PE is in the Fortran source, if that was compiled with `-g`. `std` reads the debugging information.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::unwind;

/// Where emitted Rust came from.
pub struct Lines {
    /// The name of its crate.
    pub root: &'static str,
    /// For each file, the lines at which the code of a Fortran statement starts, each with that statement.
    pub files: &'static [(&'static str, &'static [(usize, &'static str)])],
}

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static LINES: OnceLock<Lines> = OnceLock::new();

const MOST_SHOWN: usize = 20;
/// Enough for those and the runtime's own.
const MOST_READ: usize = 64;

pub fn set_enabled(wanted: bool) {
    IS_ENABLED.store(wanted, Relaxed);
}

pub fn is_enabled() -> bool {
    IS_ENABLED.load(Relaxed)
}

impl Lines {
    /// Has backtraces name the Fortran.
    pub fn register(self) {
        LINES.get_or_init(|| self);
        set_enabled(true);
    }

    fn origin(&self, frame: &Frame) -> Option<&'static str> {
        let (path, line) = frame.place.filter(|_| frame.name.split("::").next() == Some(self.root))?;
        let (_, starts) = self.files.iter().find(|file| path.rsplit('/').next() == Some(file.0))?;
        Some(starts[..starts.partition_point(|start| start.0 <= line)].last()?.1)
    }
}

struct Frame<'a> {
    name: &'a str,
    /// Its file and line.
    place: Option<(&'a str, usize)>,
}

/// A line for each routine that is running, the innermost first. Each starts with its line break.
pub fn describe() -> String {
    if is_enabled() { routines() } else { String::new() }
}

/// As [`describe`], but always. Without `-g` the routines have no lines.
pub fn routines() -> String {
    translate(&unwind::innermost(MOST_READ).to_string(), LINES.get())
}

/// `std` prints `NUMBER: NAME`, and below it `at FILE:LINE` or `at FILE:LINE:COLUMN`.
fn frames(text: &str) -> Vec<Frame<'_>> {
    fn numbered(text: &str) -> Option<(&str, usize)> {
        text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
    }
    let mut frames: Vec<Frame> = Vec::new();
    for line in text.lines().map(str::trim_start) {
        if let Some((place, frame)) = line.strip_prefix("at ").zip(frames.last_mut()) {
            let place = numbered(place.trim_start_matches("./"));
            frame.place = place.and_then(|(rest, _)| numbered(rest)).or(place);
        } else {
            frames.push(Frame { name: line.split_once(": ").map_or(line, |(_, name)| name), place: None });
        }
    }
    frames
}

fn translate(text: &str, lines: Option<&Lines>) -> String {
    let (mut shown, mut last) = (Vec::new(), "");
    for frame in frames(text) {
        let Frame { name, place } = frame;
        let is_plumbing =
            name.contains("::") || name.starts_with(['_', '<']) || name.starts_with("oxy_") || name == "main";
        let routine = if name == "MAIN__" { "the main program" } else { name };
        // A closure's function is the same Fortran routine.
        let is_around_last = last.strip_prefix(name).is_some_and(|rest| rest.starts_with("::"));
        shown.push(match (lines.and_then(|lines| lines.origin(&frame)), place) {
            (Some(origin), _) if !is_around_last => format!("\n  at {origin}"),
            _ if is_plumbing => continue,
            (_, Some((file, _))) if file.ends_with(".rs") => continue,
            (_, Some((file, line))) => format!("\n  at {file}:{line} in {routine}"),
            (_, None) => format!("\n  in {routine}"),
        });
        last = name;
    }
    if shown.len() > MOST_SHOWN {
        shown.splice(MOST_SHOWN.., ["\n  and further calls".to_owned()]);
    }
    shown.concat()
}
