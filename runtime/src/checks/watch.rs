//! Finds where a `PRIVATE` or an `INDEPENDENT` is false. Its loop runs serially, and each element keeps its history.
//!
//! `--check` has every loop with a clause watched. Otherwise a loop is watched once, when its clause is in doubt.

use std::collections::BTreeMap;

use super::bounds;
use super::touches::Touch;
use crate::interface::codes::{Checking, watching};
use crate::os::process;
use crate::pe::Pe;

/// How many pieces a loop that is watched briefly may touch in all its runs, and what each run counts as.
const BRIEF: usize = 1 << 17;
const EACH_RUN: usize = 256;
/// The same for one that is watched in parts, after PEs have failed in it.
const IN_PARTS: usize = 1 << 26;
const PAGE: usize = 512;

/// The last iteration to write a piece, and the first to read it without having written it. They count from 1.
type History = [u64; 2];

struct Variable {
    name: String,
    is_claimed: bool,
    is_private: bool,
    /// Whether the claim is OpenMP's.
    is_shared: bool,
    /// Whether it is private, and what follows the loop notes its reads of it.
    is_followed: bool,
    start: usize,
    bytes: usize,
    /// The bytes of the pieces that have a history.
    grain: usize,
    /// The size of an element, and then each dimension's lower bound and extent.
    shape: Vec<i64>,
    pages: Vec<Option<Box<[History; PAGE]>>>,
}

/// A loop, and how far it has got.
#[derive(Clone, Default)]
struct Progress {
    /// The `file:line` of its directive.
    at: String,
    index_name: String,
    how: i64,
    first_index: i64,
    step: i64,
    iterations: u64,
}

struct WatchedLoop {
    progress: Progress,
    variables: Vec<Variable>,
    /// How many more pieces it may touch before it is no longer watched.
    allowance: usize,
}

pub struct Watch {
    running: Vec<WatchedLoop>,
    /// Private variables, with what has not been written since their loops ended.
    left: Vec<(Progress, Variable)>,
    /// Empty, or the `file:line` of the statement that is running.
    statement: Vec<u8>,
    /// The directives that have been warned of.
    reported: Vec<String>,
    /// What is left of the allowances of loops that are watched briefly or in parts.
    allowances: BTreeMap<String, usize>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Watch {
    pub const fn new() -> Watch {
        Watch {
            running: Vec::new(),
            left: Vec::new(),
            statement: Vec::new(),
            reported: Vec::new(),
            allowances: BTreeMap::new(),
        }
    }

    pub fn begin(&mut self, pe: &Pe, at: &[u8], index_name: &[u8], how: i64) {
        let progress = Progress { at: text(at), index_name: text(index_name), how, ..Progress::default() };
        let left =
            |all: usize| self.allowances.get(&progress.at).map_or(all, |left| left.saturating_sub(EACH_RUN));
        let allowance = match how {
            _ if self.reported.contains(&progress.at) => 0,
            watching::BRIEFLY => left(BRIEF),
            watching::IN_PART => left(if pe.count() == 1 { BRIEF } else { IN_PARTS }),
            _ => usize::MAX,
        };
        self.running.push(WatchedLoop { progress, variables: Vec::new(), allowance });
    }

    /// Names a variable of the loop, which is at most `bytes` long.
    pub fn variable(
        &mut self,
        start: usize,
        [bytes, grain]: [i64; 2],
        claim: Checking,
        name: &[u8],
        shape: &[i64],
    ) {
        let Some(own) = self.running.last_mut() else { return };
        let (is_private, bytes, grain) =
            (claim.intersects(Checking::PRIVATE), bytes.max(0) as usize, grain as usize);
        let is_claimed = is_private || claim.intersects(Checking::INDEPENDENT);
        let is_followed = is_private && claim.intersects(Checking::KEPT);
        let new = Variable {
            name: text(name),
            is_claimed,
            is_private,
            is_shared: claim.intersects(Checking::RACE),
            is_followed,
            start,
            bytes,
            grain,
            shape: shape.to_vec(),
            pages: Vec::new(),
        };
        // An address is that of the last variable to start before it.
        let at = own.variables.partition_point(|known| {
            (known.start, known.is_private, known.is_claimed) > (start, is_private, is_claimed)
        });
        own.variables.insert(at, new);
    }

    /// Says whether the loop is still watched.
    pub fn iteration(&mut self, pe: &Pe, index: i64) -> bool {
        let Some(WatchedLoop { progress, allowance, .. }) = self.running.last_mut() else { return false };
        progress.iterations += 1;
        match progress.iterations {
            1 => progress.first_index = index,
            2 => progress.step = index - progress.first_index,
            _ => {}
        }
        if pe.count() == 1 && progress.how == watching::BRIEFLY {
            pe.stats.add_shared_iterations(1);
        }
        *allowance > 0
    }

    pub fn statement(&mut self, at: &[u8]) {
        self.statement.clear();
        self.statement.extend(at);
    }

    /// Says whether the loop's next run is to be watched too.
    pub fn end(&mut self) -> bool {
        let Some(own) = self.running.pop().filter(|own| own.allowance > 0) else { return false };
        if matches!(own.progress.how, watching::BRIEFLY | watching::IN_PART) {
            self.allowances.insert(own.progress.at, own.allowance);
            return true;
        }
        for variable in own.variables.into_iter().filter(|each| each.is_followed && !each.pages.is_empty()) {
            self.left
                .retain(|(earlier, known)| (&earlier.at, known.start) != (&own.progress.at, variable.start));
            self.left.push((own.progress.clone(), variable));
        }
        false
    }

    pub fn race(&mut self, pe: &Pe, at: &[u8], names: &[u8]) {
        if !self.reported.iter().any(|known| known.as_bytes() == at) {
            let progress = Progress { at: text(at), how: watching::TO_WARN, ..Progress::default() };
            self.report(
                pe,
                progress,
                format!("data race: every iteration writes the shared {}", text(names)),
            );
        }
    }

    pub fn touch_all(&mut self, pe: &Pe, touches: impl Iterator<Item = Touch>) {
        for touch in touches {
            if self.left.is_empty() && self.running.iter().all(|own| own.allowance == 0) {
                return;
            }
            let is_inside = |of: &Progress| self.running.iter().any(|own| own.progress.at == of.at);
            let after = self.left.iter_mut().find_map(|(progress, variable)| {
                let problem = variable.touch_after(progress, touch)?;
                // The loop's own history says more.
                (!is_inside(progress)).then(|| (progress.clone(), problem))
            });
            let within = || {
                self.running
                    .iter_mut()
                    .find_map(|own| own.touch(touch).map(|problem| (own.progress.clone(), problem)))
            };
            if let Some((progress, problem)) = after.or_else(within) {
                self.report(pe, progress, problem);
            }
        }
    }

    #[cold]
    fn report(&mut self, pe: &Pe, Progress { at, how, .. }: Progress, problem: String) {
        if how == watching::TO_STOP {
            bounds::refuse(
                pe,
                format!("{at}:").as_bytes(),
                format!("{problem}, at {}", text(&self.statement)),
            );
        }
        if pe.me() == 0 {
            process::report(format_args!("warning: {at}: {problem}"));
        }
        // The loops in it have inherited the clause.
        let from = self.running.iter().position(|own| own.progress.at == at).unwrap_or(self.running.len());
        for own in &mut self.running[from..] {
            own.allowance = 0;
            self.reported.push(own.progress.at.clone());
        }
        self.left.retain(|left| left.0.at != at);
        self.reported.push(at);
    }
}

impl Progress {
    fn name(&self, iteration: u64) -> String {
        format!("iteration {} = {}", self.index_name, self.first_index + (iteration as i64 - 1) * self.step)
    }
}

impl Variable {
    /// The pieces that a touch has a part in, if it starts in this variable.
    fn pieces(&self, touch: Touch) -> Option<std::ops::Range<usize>> {
        let from = Some(touch.address.wrapping_sub(self.start)).filter(|&from| from < self.bytes)?;
        Some(from / self.grain..from.saturating_add(touch.bytes).min(self.bytes).div_ceil(self.grain))
    }

    fn history(&mut self, piece: usize) -> &mut History {
        if self.pages.len() <= piece / PAGE {
            self.pages.resize(piece / PAGE + 1, None);
        }
        &mut self.pages[piece / PAGE].get_or_insert_with(|| Box::new([[0; 2]; PAGE]))[piece % PAGE]
    }

    fn element(&self, piece: usize) -> String {
        let Variable { name, shape, .. } = self;
        let (mut rest, dims) = ((piece * self.grain) as i64 / shape[0].max(1), shape[1..].as_chunks::<2>().0);
        let subscript = |(dim, &[lower, extent]): (usize, &[i64; 2])| {
            let index = if dim + 1 == dims.len() { rest } else { rest % extent.max(1) };
            rest /= extent.max(1);
            (lower + index).to_string()
        };
        let subscripts: Vec<String> = dims.iter().enumerate().map(subscript).collect();
        if dims.is_empty() { name.clone() } else { format!("{name}({})", subscripts.join(",")) }
    }

    /// Notes a touch after its loop, and says how that makes the clause false if it does.
    fn touch_after(&mut self, of: &Progress, touch: Touch) -> Option<String> {
        self.pieces(touch)?.find_map(|piece| {
            let [writer, _] = std::mem::take(self.history(piece));
            let problem =
                || format!("{} wrote {}, which is read after the loop", of.name(writer), self.element(piece));
            (writer != 0 && !touch.writes).then(|| format!("PRIVATE is false: {}", problem()))
        })
    }

    /// The same, for a touch in the iteration at hand.
    fn touch(&mut self, of: &Progress, piece: usize, writes: bool) -> Option<String> {
        let (now, is_private, history) = (of.iterations, self.is_private, self.history(piece));
        let [writer, reader] = *history;
        if writer == now {
            return None;
        }
        *history = if writes { [now, reader] } else { [writer, if reader == 0 { now } else { reader }] };
        let earlier = match () {
            () if is_private && writes => return None,
            () if writer != 0 => format!("{} wrote", of.name(writer)),
            () if is_private && of.how == watching::IN_PART => "it has not written".to_owned(),
            () if is_private => "was set before the loop".to_owned(),
            () if writes && reader != 0 && reader != now => format!("{} read", of.name(reader)),
            () => return None,
        };
        let fault = match () {
            () if is_private => "PRIVATE is false",
            () if self.is_shared => "data race",
            () => "INDEPENDENT is false",
        };
        let verb = if writes { "writes" } else { "reads" };
        Some(format!("{fault}: {} {verb} {}, which {earlier}", of.name(now), self.element(piece)))
    }
}

impl WatchedLoop {
    fn touch(&mut self, touch: Touch) -> Option<String> {
        let is_watched = self.allowance > 0 && self.progress.iterations > 0;
        let variable = self.variables.iter_mut().find(|each| is_watched && each.pieces(touch).is_some())?;
        let mut pieces = variable.pieces(touch).filter(|_| variable.is_claimed)?;
        self.allowance = self.allowance.saturating_sub(pieces.len());
        pieces.find_map(|piece| variable.touch(&self.progress, piece, touch.writes))
    }
}
