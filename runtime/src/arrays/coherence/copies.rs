//! Which elements of a `SINGLECOPY` array every PE holds, beyond what their owners always do.

use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::indices::Indices;

#[derive(Default)]
pub struct Copies {
    /// Bounds what shared loops have written. All else has only ever been written by every PE.
    pub stale: Option<Elements>,
    /// Sets that every PE has been given since, the latest last.
    pub everywhere: Vec<Elements>,
}

const REMEMBERED: usize = 12;

impl Copies {
    pub fn are_everywhere(&self, set: &Elements, extents: &[i64]) -> bool {
        self.stale.as_ref().is_none_or(|stale| !may_overlap(stale, set, extents))
            || self.everywhere.iter().any(|known| set.is_within(known, extents))
    }

    #[inline]
    pub fn is_everywhere(&self, offset: i64, extents: &[i64]) -> bool {
        let Some(stale) = &self.stale else { return true };
        self.everywhere.iter().rev().any(|known| known.contains(offset, extents))
            || !stale.contains(offset, extents)
    }

    pub fn note_everywhere(&mut self, set: Elements, extents: &[i64]) {
        if self.stale.as_ref().is_some_and(|stale| stale.is_within(&set, extents)) {
            *self = Copies::default();
        } else if !self.are_everywhere(&set, extents) {
            if self.everywhere.len() == REMEMBERED {
                self.everywhere.remove(0);
            }
            self.everywhere.push(set);
        }
    }

    pub fn outdate(&mut self, written: &Elements, extents: &[i64]) {
        if written.is_empty() {
            return;
        }
        self.everywhere.retain(|known| !may_overlap(known, written, extents));
        if self.stale.as_ref().is_some_and(|stale| written.is_within(stale, extents)) {
            return;
        }
        let hull = |(a, b): (&Indices, &Indices)| Indices::interval(a.lo().min(b.lo()), a.hi().max(b.hi()));
        self.stale = Some(match (self.stale.as_ref().unwrap_or(written), written) {
            (Elements::Block(before), Elements::Block(new)) => {
                Elements::Block(before.iter().zip(new).map(hull).collect())
            }
            _ => Elements::all(extents),
        });
    }
}

fn may_overlap(a: &Elements, b: &Elements, extents: &[i64]) -> bool {
    let (first, second) = (a.span(extents), b.span(extents));
    let apart = |(a, b): (&Indices, &Indices)| a.hi() < b.lo() || b.hi() < a.lo();
    first.0 < second.1
        && second.0 < first.1
        && !matches!((a, b), (Elements::Block(a), Elements::Block(b)) if a.iter().zip(b).any(apart))
}
