//! Interleaves the terms of a loop whose iterations are dealt out one at a time.
//!
//! A stamp for each would cost many times its addition. So a PE logs a *strand* of them in one segment, under the stamp
//! of the first, and the committer takes an iteration from each PE's strand in turn.

use std::cmp::Ordering;
use std::collections::VecDeque;

use super::steps::{Step, Targets, Update};

/// How the iterations of a strand follow one another.
#[derive(Clone, Copy, PartialEq)]
pub struct Pace {
    /// The word of the stamp that rises, and by how much.
    pub word: usize,
    pub rise: i64,
    /// The bytes of each one's terms.
    pub width: usize,
}

struct Strand {
    /// The rising word of its next iteration.
    next: i64,
    rise: i64,
    terms: Vec<u8>,
    taken: usize,
}

/// The strands of one run of a loop that are partly committed.
#[derive(Default)]
pub struct Braid {
    /// The earliest comes first.
    strands: VecDeque<Strand>,
    /// The words of their stamps that come before the rising one.
    prefix: Vec<i64>,
    /// What their terms are for, and the width of an iteration.
    form: Option<(Step, Targets, usize)>,
    woven: Vec<u8>,
}

impl Braid {
    /// All that comes before the strand must have been taken.
    pub fn add(&mut self, stamp: &[i64], pace: Pace, Update { step, targets, terms }: Update) {
        stamp[..pace.word].clone_into(&mut self.prefix);
        self.form = Some((step, targets, pace.width));
        self.insert(Strand { next: stamp[pace.word], rise: pace.rise, terms: terms.to_vec(), taken: 0 });
    }

    pub fn is_empty(&self) -> bool {
        self.strands.is_empty()
    }

    pub fn clear(&mut self) {
        self.strands.clear();
    }

    #[inline]
    fn insert(&mut self, strand: Strand) {
        match self.strands.back() {
            Some(last) if last.next > strand.next => {
                self.strands.insert(self.strands.partition_point(|other| other.next < strand.next), strand)
            }
            _ => self.strands.push_back(strand),
        }
    }

    /// The terms from up to some time, in serial order.
    #[inline]
    pub fn take_until(&mut self, time: &[i64]) -> Option<Update<'_>> {
        let (step, targets, width) = self.form.filter(|_| !self.strands.is_empty())?;
        let word = self.prefix.len();
        let limit = match time[..word].cmp(&self.prefix) {
            Ordering::Less => i64::MIN,
            Ordering::Equal => time[word],
            Ordering::Greater => i64::MAX,
        };
        self.woven.clear();
        while self.strands.front().is_some_and(|first| first.next <= limit) {
            let turns = self.whole_turns(limit, width);
            match width {
                _ if turns == 0 => self.take_one(width),
                4 => self.take_turns(turns, 4),
                8 => self.take_turns(turns, 8),
                _ => self.take_turns(turns, width),
            }
        }
        Some(Update { step, targets, terms: &self.woven })
    }

    /// How often all strands can give an iteration in their present order, and each still have one.
    fn whole_turns(&self, limit: i64, width: usize) -> usize {
        let (Some(first), Some(last)) = (self.strands.front(), self.strands.back()) else { return 0 };
        if last.next - first.next >= first.rise || self.strands.iter().any(|each| each.rise != first.rise) {
            return 0;
        }
        let left = self.strands.iter().map(|each| (each.terms.len() - each.taken) / width - 1);
        left.fold((limit.saturating_sub(last.next).max(0) / first.rise) as usize, usize::min)
    }

    #[inline(always)]
    fn take_turns(&mut self, turns: usize, width: usize) {
        let (start, turn) = (self.woven.len(), self.strands.len() * width);
        self.woven.resize(start + turns * turn, 0);
        for (place, strand) in self.strands.iter_mut().enumerate() {
            let (from, into) = (&strand.terms[strand.taken..], &mut self.woven[start + place * width..]);
            for at in 0..turns {
                into[at * turn..][..width].copy_from_slice(&from[at * width..][..width]);
            }
            strand.taken += turns * width;
            strand.next += turns as i64 * strand.rise;
        }
    }

    fn take_one(&mut self, width: usize) {
        let Some(mut strand) = self.strands.pop_front() else { return };
        self.woven.extend_from_slice(&strand.terms[strand.taken..][..width]);
        strand.taken += width;
        if strand.taken < strand.terms.len() {
            strand.next += strand.rise;
            self.insert(strand);
        }
    }
}
