//! The transport between MPI ranks.
//!
//! Pieces are short, so no count comes near the limit of an `int`. Sends are non-blocking, from
//! buffers of our own, so nothing relies on MPI's buffering. Some are synchronous, which bounds what
//! a fast sender can pile up inside a slow receiver's MPI.

pub mod failure;
mod library;

use super::backlog::{self, Backlog};
use super::{Alarm, Piece, Transport};
pub use library::Library;
use library::{SENDS, Tag};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// The C source that a program linked with `--mpi` must include.
pub const SHIM: &str = include_str!("shim.c");

const PIECE: usize = 128 << 10;
/// Each piece begins with the length of its message, padded to keep the bytes aligned.
const HEADER: usize = 16;
/// The most bytes of sends under way.
const WINDOW: usize = 8 << 20;
/// Every so many pieces to one PE, one is sent synchronously.
const SYNCHRONOUS_EVERY: u8 = 64;

const POLLS: u32 = 32;
/// A PE that has waited this long takes in other input, and offers its core to other processes.
const SPIN: Duration = Duration::from_micros(50);
/// After this long it sleeps between looks.
const YIELD: Duration = Duration::from_millis(20);
const NAP: Duration = Duration::from_micros(50);
/// Ranks cannot see a circle of waits, so a backlog grows past its budget only during a stall that
/// could be one: by this many bytes for each second of it.
const STALL_RATE: f64 = 100e6;

pub struct Mpi {
    me: usize,
    /// Ends the program with the message of another rank that has failed.
    fail: fn(&str) -> !,
    library: &'static Library,
    /// The buffers of the sends under way, oldest first. The oldest has request `retired % SENDS`.
    sending: VecDeque<Vec<u8>>,
    sending_bytes: usize,
    retired: usize,
    spare: Vec<Vec<u8>>,
    sent_to: Vec<u8>,
    inbox: Vec<u8>,
    scratch: Vec<u8>,
    backlog: Backlog,
    /// The size up to which the backlog may grow freely.
    allowance: usize,
    failures: failure::Notices,
    alarms: Vec<Alarm>,
}

fn unwrap_piece(bytes: &[u8]) -> Piece<'_> {
    let (header, bytes) = bytes.split_first_chunk::<HEADER>().expect("a piece has a header");
    Piece { total: u128::from_le_bytes(*header) as usize, bytes }
}

impl Mpi {
    pub fn new(library: &'static Library, me: usize, count: usize, fail: fn(&str) -> !) -> Mpi {
        Mpi {
            me,
            fail,
            library,
            sending: VecDeque::new(),
            sending_bytes: 0,
            retired: 0,
            spare: Vec::new(),
            sent_to: vec![0; count],
            inbox: vec![0; HEADER + PIECE],
            scratch: Vec::new(),
            backlog: Backlog::default(),
            allowance: backlog::BUDGET,
            failures: failure::Notices::default(),
            alarms: Vec::new(),
        }
    }

    /// Frees the buffers of the oldest sends, as far as they are complete.
    fn retire(&mut self) {
        while !self.sending.is_empty() && self.library.is_sent(self.retired % SENDS) {
            let buffer = self.sending.pop_front().expect("there is a send");
            self.sending_bytes -= buffer.capacity();
            self.retired += 1;
            self.spare.push(buffer);
        }
    }

    /// Moves a piece that has arrived into the backlog. False if there is none.
    fn take_in(&mut self, from: Option<usize>) -> bool {
        let Some(envelope) = self.library.try_receive(from, Tag::Piece, &mut self.scratch) else {
            return false;
        };
        self.backlog.push(envelope.from(), unwrap_piece(&self.scratch));
        true
    }

    /// Waits until `attempt` succeeds. Input from `partner` is always taken in.
    fn wait<T>(&mut self, partner: Option<usize>, mut attempt: impl FnMut(&mut Self) -> Option<T>) -> T {
        let mut start = None;
        let mut polls = POLLS;
        loop {
            if let Some(result) = (0..polls).find_map(|_| attempt(self)) {
                return result;
            }
            let waited = start.get_or_insert_with(Instant::now).elapsed();
            if waited < SPIN {
                continue;
            }
            polls = 1;
            if self.me == 0
                && let Some(message) = self.failures.check(self.library, waited)
            {
                (self.fail)(&String::from_utf8_lossy(message));
            }
            if self.backlog.bytes() >= self.allowance
                && waited.as_secs_f64() * STALL_RATE > self.allowance as f64
            {
                self.allowance = 2 * self.backlog.bytes();
            }
            if (partner.is_some() && self.take_in(partner))
                || (self.backlog.bytes() < self.allowance && self.take_in(None))
            {
                continue;
            }
            if waited < YIELD { std::thread::yield_now() } else { std::thread::sleep(NAP) }
        }
    }
}

impl Transport for Mpi {
    fn piece_size(&self) -> usize {
        PIECE
    }

    fn send(&mut self, to: usize, total: usize, len: usize, fill: &mut dyn FnMut(&mut [u8])) {
        self.wait(Some(to), |this| {
            this.retire();
            (this.sending.len() < SENDS && this.sending_bytes < WINDOW).then_some(())
        });
        let mut buffer = self.spare.pop().unwrap_or_default();
        if buffer.len() < HEADER + len {
            buffer = vec![0; HEADER + len];
        }
        buffer[..HEADER].copy_from_slice(&(total as u128).to_le_bytes());
        fill(&mut buffer[HEADER..][..len]);
        self.sent_to[to] = (self.sent_to[to] + 1) % SYNCHRONOUS_EVERY;
        let request = (self.retired + self.sending.len()) % SENDS;
        // SAFETY: fewer than `SENDS` consecutive requests are in use, and `sending` keeps the buffer.
        unsafe { self.library.start_send(request, &buffer[..HEADER + len], to, self.sent_to[to] == 0) };
        self.sending_bytes += buffer.capacity();
        self.sending.push_back(buffer);
    }

    fn receive(&mut self, from: usize, drain: &mut dyn FnMut(Piece<'_>)) {
        if self.backlog.pop(from, drain) {
            self.allowance = self.allowance.min(2 * self.backlog.bytes()).max(backlog::BUDGET);
            return;
        }
        // This receive matches the next piece from that PE, so any that is taken in is a later one.
        // SAFETY: the inbox is not touched until the receive is complete.
        unsafe { self.library.start_receive(&mut self.inbox, from) };
        let len = self.wait(None, |this| this.library.received());
        drain(unwrap_piece(&self.inbox[..len]));
    }

    fn raise_alarm(&mut self, alarm: Alarm) {
        let bytes = alarm.map(i64::to_le_bytes).as_flattened().to_vec().leak();
        for to in (0..self.sent_to.len()).filter(|&to| to != self.me) {
            self.library.notify(to, Tag::Alarm, bytes);
        }
    }

    fn has_alarm(&mut self, matters: &dyn Fn(Alarm) -> bool) -> bool {
        while self.library.try_receive(None, Tag::Alarm, &mut self.scratch).is_some() {
            let words = self.scratch.as_chunks().0;
            self.alarms.push(std::array::from_fn(|word| i64::from_le_bytes(words[word])));
        }
        self.alarms.iter().copied().any(matters)
    }

    fn flush(&mut self) {
        // MPI wants no message left when it ends.
        self.has_alarm(&|_| false);
        self.wait(None, |this| {
            this.retire();
            this.sending.is_empty().then_some(())
        });
    }
}
