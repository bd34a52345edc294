//! The transport between threads, over which tests run several PEs in one process.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use super::{Alarm, Piece, Transport};

/// A piece, after the length of its message.
type Packet = (usize, Vec<u8>);

pub struct InMemory {
    /// A queue for each PE. When that PE's thread ends, waiting for it is a panic and no hang.
    to: Vec<Sender<Packet>>,
    from: Vec<Receiver<Packet>>,
    alarms: Arc<Mutex<Vec<Alarm>>>,
}

impl InMemory {
    /// The ends for so many PEs, in their order.
    pub fn connected(count: usize) -> Vec<InMemory> {
        let alarms = Arc::default();
        let end = |_| InMemory { to: Vec::new(), from: Vec::new(), alarms: Arc::clone(&alarms) };
        let mut ends: Vec<InMemory> = (0..count).map(end).collect();
        for pair in 0..count * count {
            let (sender, receiver) = channel();
            ends[pair / count].to.push(sender);
            ends[pair % count].from.push(receiver);
        }
        ends
    }
}

impl Transport for InMemory {
    /// Small, so that short messages too come in several pieces.
    fn piece_size(&self) -> usize {
        48
    }

    fn send(&mut self, to: usize, total: usize, len: usize, fill: &mut dyn FnMut(&mut [u8])) {
        let mut bytes = vec![0; len];
        fill(&mut bytes);
        self.to[to].send((total, bytes)).expect("the receiver is running");
    }

    fn receive(&mut self, from: usize, drain: &mut dyn FnMut(Piece<'_>)) {
        let (total, bytes) = self.from[from].recv().expect("the sender has sent");
        drain(Piece { total, bytes: &bytes });
    }

    fn raise_alarm(&mut self, alarm: Alarm) {
        self.alarms.lock().unwrap().push(alarm);
    }

    fn has_alarm(&mut self, matters: &dyn Fn(Alarm) -> bool) -> bool {
        self.alarms.lock().unwrap().iter().copied().any(matters)
    }
}
