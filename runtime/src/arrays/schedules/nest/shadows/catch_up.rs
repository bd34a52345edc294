//! Where each PE has one stretch of a loop and only private variables are shadowed, nothing need be undone.
//!
//! A PE that is about to read what its iteration has not written *catches up*. It waits until the PEs before it have
//! finished, and takes what they have written. From then on its copies hold the serial values.
//!
//! The PEs meet in *turns*, when they wait or have finished. In each, the earliest that waits is served.

use super::shadow::Shadow;
use crate::arrays::coherence::replicated;
use crate::arrays::schedules::Nests;
use crate::arrays::schedules::nest::overlap;
use crate::arrays::schedules::nest::plan::Plan;
use crate::arrays::sets::runs::{put, take};
use crate::arrays::storage::layout::blend;
use crate::pe::collective;

/// A read that makes a clause false.
#[derive(Clone, Copy)]
pub struct FalseRead {
    /// The tags of the iteration that makes it, and of the last to write there or else 0.
    pub reader: i32,
    pub writer: i32,
    /// The number of the shadow.
    pub shadow: usize,
    pub piece: usize,
}

#[derive(Default)]
pub struct CatchUp {
    /// This PE's first, once it has caught up. After the last turn, the first of all.
    pub false_read: Option<FalseRead>,
    /// Whether all PEs have been given the values from before the nest.
    has_old_values: bool,
}

const NONE: u64 = u64::MAX;

impl CatchUp {
    /// Comes before an iteration reads a piece that it has not written.
    pub fn wait(&mut self, cx: &Nests, plan: &Plan, shadows: &mut [Shadow], now: i32, at: [usize; 2]) {
        if self.false_read.is_some() {
            return;
        }
        let letters = loop {
            match self.turn(cx, plan, shadows, Some(now)) {
                Some((served, letters)) if served == now => break letters,
                _ => {}
            }
        };
        let [shadow, piece] = at;
        let mut writer = 0;
        for letter in letters {
            read(&letter, shadows, |at, tag| {
                writer = if at == [shadow, piece] { writer.max(tag) } else { writer }
            });
        }
        self.false_read = Some(FalseRead { reader: now, writer, shadow, piece });
    }

    /// Follows the PE's last iteration.
    pub fn finish(&mut self, cx: &Nests, plan: &Plan, shadows: &mut [Shadow]) {
        while self.turn(cx, plan, shadows, None).is_some() {}
        if self.has_old_values {
            let words =
                |own: FalseRead| [own.reader as u64, own.writer as u64, own.shadow as u64, own.piece as u64];
            let mut first = [self.false_read.map_or([NONE; 4], words)];
            overlap::combine(cx, cx.team(plan.scope.axes), &mut first, std::cmp::min);
            let [[reader, writer, shadow, piece]] = first.map(|words| words.map(|word| word as usize));
            self.false_read = Some(FalseRead { reader: reader as i32, writer: writer as i32, shadow, piece });
        }
    }

    /// `None` if all have finished. Otherwise it gives the iteration that is served, and the letters for this PE
    /// in serial order, which end with its own.
    fn turn(
        &mut self,
        cx: &Nests,
        plan: &Plan,
        shadows: &mut [Shadow],
        waits_in: Option<i32>,
    ) -> Option<(i32, Vec<Vec<u8>>)> {
        let everyone = cx.team(plan.scope.axes);
        let mut first = [waits_in.map_or([NONE; 2], |now| [now as u64, cx.me() as u64])];
        overlap::combine(cx, everyone, &mut first, std::cmp::min);
        let [[served, pe]] = first;
        (served != NONE).then_some(())?;
        let (own, latest) = write(shadows);
        if !std::mem::replace(&mut self.has_old_values, true) {
            for shadow in shadows.iter() {
                shadow.put_back();
                replicated::need_bytes(cx, shadow.address(0), shadow.bytes(), false);
            }
            read(&own, shadows, |_, _| ());
        }
        // PEs that repeat one another's work each get the letters of their own team.
        let to = blend(cx.grid(), pe as usize, plan.axes(), cx.me());
        let is_earlier = waits_in.is_none() && (1..served as i32).contains(&latest);
        let outgoing = Vec::from_iter(is_earlier.then(|| (to, [&latest.to_be_bytes()[..], &own].concat())));
        let mut letters: Vec<_> =
            collective::all_to_all(cx, everyone, outgoing).into_iter().map(|each| each.1).collect();
        letters.sort_by(|a, b| a[..4].cmp(&b[..4]));
        letters.iter_mut().for_each(|letter| _ = letter.drain(..4));
        letters.push(own);
        Some((served as i32, letters))
    }
}

/// A *letter* of the pieces that this PE has written, with their tags and values; and the greatest of those tags.
fn write(shadows: &mut [Shadow]) -> (Vec<u8>, i32) {
    let (mut letter, mut latest) = (Vec::new(), 0);
    for (number, shadow) in shadows.iter_mut().enumerate() {
        for (piece, tag) in shadow.writes() {
            [number as i64, piece as i64, tag.into()].into_iter().for_each(|word| put(&mut letter, word));
            shadow.copy_out(piece, &mut letter);
            latest = latest.max(tag);
        }
    }
    (letter, latest)
}

/// Stores the values of a letter, and shows `see` each one's shadow, piece and tag.
fn read(mut letter: &[u8], shadows: &[Shadow], mut see: impl FnMut([usize; 2], i32)) {
    while !letter.is_empty() {
        let [number, piece, tag] = [(); 3].map(|()| take(&mut letter) as usize);
        shadows[number].copy_in(piece, &mut letter);
        see([number, piece], tag as i32);
    }
}
