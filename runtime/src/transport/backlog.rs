//! Pieces that arrived before the program asked for them.

use super::Piece;
use std::collections::{BTreeMap, VecDeque};

/// Past this many bytes, senders are held back unless that would deadlock.
pub const BUDGET: usize = 8 << 20;
/// What a piece costs beside its bytes.
const OVERHEAD: usize = 64;

#[derive(Default)]
pub struct Backlog {
    /// For each sender, its pieces and the lengths of their messages.
    queues: BTreeMap<usize, VecDeque<(usize, Vec<u8>)>>,
    bytes: usize,
}

impl Backlog {
    pub fn push(&mut self, from: usize, piece: Piece<'_>) {
        self.bytes += piece.bytes.len() + OVERHEAD;
        self.queues.entry(from).or_default().push_back((piece.total, piece.bytes.to_vec()));
    }

    /// Shows the oldest piece from a PE to `drain` and forgets it. False if there is none.
    #[inline]
    pub fn pop(&mut self, from: usize, drain: &mut dyn FnMut(Piece<'_>)) -> bool {
        if self.bytes == 0 {
            return false;
        }
        let Some((total, bytes)) = self.queues.get_mut(&from).and_then(VecDeque::pop_front) else {
            return false;
        };
        self.bytes -= bytes.len() + OVERHEAD;
        drain(Piece { total, bytes: &bytes });
        true
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_over_budget(&self) -> bool {
        self.bytes > BUDGET
    }
}
