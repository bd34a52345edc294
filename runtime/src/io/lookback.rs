//! What has been read from a pipe, kept so that `REWIND` and `BACKSPACE` can go back over it.
//!
//! Under `mpirun` standard input is a pipe, even if the user has redirected it from a file.

use std::collections::VecDeque;
use std::io::Read;

/// The most that is kept.
pub const LIMIT: usize = 64 << 20;

#[derive(Default)]
pub struct Lookback {
    /// The offset of the first byte that is kept.
    start: u64,
    kept: VecDeque<u8>,
}

impl Lookback {
    pub fn reaches(&self, position: u64) -> bool {
        (self.start..=self.start + self.kept.len() as u64).contains(&position)
    }

    /// Reads from a position that it reaches: what is kept, and after that what the pipe brings.
    pub fn read(&mut self, pipe: &mut impl Read, position: u64, target: &mut [u8]) -> std::io::Result<usize> {
        let again = self.kept.range((position - self.start) as usize..);
        if again.len() > 0 {
            return Ok(target.iter_mut().zip(again).map(|(place, &byte)| *place = byte).count());
        }
        let count = pipe.read(target)?;
        let excess = (self.kept.len() + count).saturating_sub(LIMIT);
        self.kept.drain(..excess);
        self.start += excess as u64;
        self.kept.extend(&target[..count]);
        Ok(count)
    }
}
