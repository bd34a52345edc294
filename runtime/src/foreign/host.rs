//! Statements that PE 0 runs alone. It then sends the others what has changed in the watched storage.

use std::ops::Range;

use super::Foreign;
use crate::arrays::coherence::replicated;
use crate::interface::codes::HostUse;
use crate::intrinsics::system::random;
use crate::io;
use crate::io::calls::flush_all;
use crate::io::share::take_number;
use crate::os::posix;
use crate::pe;

/// So few bytes are sent without a look at whether they changed.
const FEW: usize = 16;
/// Changes are looked for in blocks of this size first.
const BLOCK: usize = 1024;

#[derive(Clone, Copy)]
pub(super) struct Watched {
    start: *mut u8,
    len: usize,
    is_entire: bool,
}

pub(super) struct Hosted {
    /// What may be written.
    watched: Vec<Watched>,
    /// On PE 0, the first contents of each that is compared, and what the runtime itself held.
    before: Vec<u8>,
    state: Vec<u8>,
}

impl Hosted {
    pub const fn new() -> Hosted {
        Hosted { watched: Vec::new(), before: Vec::new(), state: Vec::new() }
    }
}

impl Watched {
    fn bytes<'a>(self) -> &'a mut [u8] {
        // SAFETY: `watch` and `lend` were promised this storage, and the slice is not kept while the program runs.
        if self.len == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(self.start, self.len) } }
    }

    fn is_compared(&self) -> bool {
        !self.is_entire && self.len > FEW
    }
}

/// Whether what follows must be left to PE 0. In a shared loop a foreign routine counts as pure.
pub fn begin(cx: &'static Foreign) -> bool {
    flush_all(cx.io());
    cx.count() > 1 && !cx.is_in_iteration()
}

/// # Safety
/// The bytes must be the program's own until [`reclaim`], and no reference to them may be held.
pub unsafe fn lend(cx: &'static Foreign, start: *mut u8, len: usize, how: HostUse) {
    cx.lent.borrow_mut().push(Watched { start, len, is_entire: how.intersects(HostUse::ENTIRE) });
}

pub fn reclaim(cx: &'static Foreign) {
    cx.lent.borrow_mut().pop();
}

/// Gives every PE the values that the storage holds, so that PE 0's changes are all that they will lack.
///
/// # Safety
/// As for [`lend`], until [`end`].
pub unsafe fn watch(cx: &'static Foreign, start: *mut u8, len: usize, how: HostUse) {
    let holds = |lent: &&Watched| start.addr().wrapping_sub(lent.start.addr()) < lent.len;
    let actual =
        (how.intersects(HostUse::BORROWED)).then(|| cx.lent.borrow().iter().rev().find(holds).copied());
    let mut storage = actual.flatten().unwrap_or(Watched { start, len, is_entire: false });
    storage.is_entire |= how.intersects(HostUse::ENTIRE);
    replicated::need_bytes(cx, storage.start.addr(), storage.len, how.intersects(HostUse::WRITTEN));
    if how.intersects(HostUse::WRITTEN) {
        cx.hosted.borrow_mut().watched.push(storage);
    }
}

/// Whether this PE runs the statement.
pub fn here(cx: &'static Foreign) -> bool {
    if cx.me() != 0 {
        return false;
    }
    let Hosted { watched, before, state } = &mut *cx.hosted.borrow_mut();
    before.clear();
    watched.iter().filter(|each| each.is_compared()).for_each(|each| before.extend_from_slice(each.bytes()));
    *state = own_state(cx);
    pe::host::begin(cx);
    true
}

/// What all PEs must hold alike besides the program's storage, and a foreign routine can change.
fn own_state(cx: &'static Foreign) -> Vec<u8> {
    let mut state = Vec::with_capacity(128);
    state.extend(posix::arithmetic_modes().to_le_bytes());
    random::describe(&mut state);
    io::describe_units(cx.io(), &mut state);
    state
}

pub fn end(cx: &'static Foreign) {
    let is_host = cx.me() == 0;
    let message = pe::host::resume(cx, if is_host { report(cx, &cx.hosted.borrow()) } else { Vec::new() });
    let hosted = &mut *cx.hosted.borrow_mut();
    if !is_host {
        apply(cx, &hosted.watched, &message);
    }
    hosted.watched.clear();
}

/// The runtime's state with its length, which is 0 if it is as before. Then each change, after the number of
/// its storage, its offset and its length.
fn report(cx: &'static Foreign, hosted: &Hosted) -> Vec<u8> {
    let state = Some(own_state(cx)).filter(|state| *state != hosted.state).unwrap_or_default();
    let mut message = [&state.len().to_le_bytes()[..], &state].concat();
    let mut before = &hosted.before[..];
    for (number, storage) in hosted.watched.iter().enumerate() {
        let now = &*storage.bytes();
        let mut add = |run: Range<usize>| {
            message.extend([number, run.start, run.len()].map(usize::to_le_bytes).as_flattened());
            message.extend_from_slice(&now[run]);
        };
        match before.split_off(..if storage.is_compared() { now.len() } else { 0 }) {
            Some([]) | None => add(0..now.len()),
            Some(old) => changes(old, now, add),
        }
    }
    message
}

/// Shows `found` runs that cover the bytes that differ.
fn changes(old: &[u8], now: &[u8], mut found: impl FnMut(Range<usize>)) {
    let differs = |at: &usize| old[*at] != now[*at];
    let mut run: Option<Range<usize>> = None;
    for block in (0..now.len()).step_by(BLOCK).map(|start| start..now.len().min(start + BLOCK)) {
        if old[block.clone()] == now[block.clone()] {
            continue;
        }
        let (first, last) = (block.clone().find(differs), block.clone().rfind(differs));
        let (first, end) = (first.unwrap_or(block.start), last.map_or(block.end, |last| last + 1));
        match &mut run {
            Some(run) if first - run.end <= 2 * FEW => run.end = end,
            _ => run.replace(first..end).into_iter().for_each(&mut found),
        }
    }
    run.into_iter().for_each(found);
}

fn apply(cx: &'static Foreign, watched: &[Watched], mut message: &[u8]) {
    fn take<'a>(message: &mut &'a [u8]) -> &'a [u8] {
        let len = take_number(message) as usize;
        message.split_off(..len).expect("PE 0 sends whole changes")
    }
    let mut state = take(&mut message);
    if !state.is_empty() {
        posix::set_arithmetic_modes(take_number(&mut state) as u64);
        random::adopt(&mut state);
        io::adopt_units(cx.io(), state);
    }
    while !message.is_empty() {
        let [number, offset] = [(); 2].map(|()| take_number(&mut message) as usize);
        let bytes = take(&mut message);
        watched[number].bytes()[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_are_trimmed_and_joined_across_blocks() {
        let old = vec![0; 5 * BLOCK + 3];
        let mut now = old.clone();
        [5, BLOCK - 1, BLOCK + 2, 3 * BLOCK + 7, 5 * BLOCK + 2].into_iter().for_each(|at| now[at] = 1);
        let mut runs = Vec::new();
        changes(&old, &now, |run| runs.push(run));
        assert_eq!(runs, [5..BLOCK + 3, 3 * BLOCK + 7..3 * BLOCK + 8, 5 * BLOCK + 2..5 * BLOCK + 3]);
    }
}
