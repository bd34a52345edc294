//! How bytes get from one PE to another.

mod backlog;
#[cfg(test)]
pub mod memory;
pub mod mpi;
pub mod shm;

/// Part of a message. A message has at least one piece, even if it is empty.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// The length of the whole message.
    pub total: usize,
    pub bytes: &'a [u8],
}

pub type Alarm = [i64; 4];

/// Carries pieces between PEs, in order for each pair. Sends may wait, but never in a circle: a PE
/// that waits takes in what others send to it.
pub trait Transport {
    /// The most bytes in a piece: a multiple of 16, and the same on every PE.
    fn piece_size(&self) -> usize;

    /// Sends `len` bytes, which `fill` writes, of a message of `total` bytes to another PE.
    fn send(&mut self, to: usize, total: usize, len: usize, fill: &mut dyn FnMut(&mut [u8]));

    /// Waits for the next piece from another PE, and shows it to `drain`.
    fn receive(&mut self, from: usize, drain: &mut dyn FnMut(Piece<'_>));

    /// Tells all other PEs something, outside the order of the messages. A PE does so once at most.
    fn raise_alarm(&mut self, alarm: Alarm);

    /// Whether an alarm that `matters` has been raised so far. It does not wait.
    fn has_alarm(&mut self, matters: &dyn Fn(Alarm) -> bool) -> bool;

    /// Waits until what has been sent needs nothing more of this PE.
    fn flush(&mut self) {}
}
