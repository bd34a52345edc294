//! The shadow of one variable: bits that say which of its pieces this PE's iterations have read and written.

use super::super::overlap;
use crate::arrays::sets::runs::{self, Runs};
use crate::arrays::storage::memory::Storage;
use crate::checks::touches::{Stream, Touch};
use crate::grid::Team;
use crate::interface::codes::Checking;
use crate::pe::Pe;

/// Of 64 pieces: the last iteration to touch one, or 0; what that one read without having written it, and what it wrote;
/// and the same of the iterations before. It is an array so that zeroed pages can hold it.
type Word = [u64; 5];
const ITERATION: usize = 0;
const READS: usize = 1;
const WRITES: usize = 2;
const EARLIER_READS: usize = 3;
const EARLIER_WRITES: usize = 4;

pub struct Shadow {
    pub storage: Storage,
    pub bytes: usize,
    pub how: Checking,
    /// A piece has two to this power bytes.
    shift: u32,
    words: Vec<Word>,
    /// The words that have been written, and what their pieces held before.
    written: Vec<usize>,
    old: Vec<u8>,
    /// The last iteration to write each piece, if [`Checking::STAMPED`].
    stamps: Vec<u64>,
    /// Not zero if one iteration has touched what another wrote, as far as the words have been closed.
    clashes: u64,
}

/// The positions of the bits of a word.
fn bits_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

impl Shadow {
    pub fn new(storage: Storage, bytes: usize, grain: usize, how: Checking) -> Shadow {
        let shift = grain.trailing_zeros();
        let count = bytes.div_ceil(64 << shift);
        let stamps = vec![0; if how.intersects(Checking::STAMPED) { 64 * count } else { 0 }];
        Shadow {
            storage,
            bytes,
            how,
            shift,
            words: vec![[0; 5]; count],
            written: Vec::new(),
            old: Vec::new(),
            stamps,
            clashes: 0,
        }
    }

    #[inline(always)]
    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.storage.address()) < self.bytes
    }

    /// Notes a touch that starts in the variable, and says whether it reads what a private variable lacks.
    #[inline(always)]
    pub fn note(&mut self, touch: Touch, now: u64) -> bool {
        // An address between two pieces comes out huge.
        let piece = (touch.address - self.storage.address()).rotate_right(self.shift);
        if touch.bytes == 1 << self.shift && piece / 64 < self.words.len() {
            self.note_bits(piece / 64, 1 << (piece % 64), touch.writes, now)
        } else {
            self.note_any(touch, now)
        }
    }

    /// The same for any touch, of which it takes the part that lies in the variable.
    #[inline(never)]
    pub fn note_any(&mut self, touch: Touch, now: u64) -> bool {
        let start = self.storage.address();
        let from = touch.address.saturating_sub(start);
        let to = touch.address.saturating_add(touch.bytes).saturating_sub(start).min(self.bytes);
        if from >= to {
            return false;
        }
        let (mask, mut lacks) = ((1 << self.shift) - 1, false);
        // The rest of a piece that is written in part keeps its value.
        for end in [from, to].into_iter().filter(|end| touch.writes && end & mask != 0) {
            lacks |= self.note_bits((end >> self.shift) / 64, 1 << ((end >> self.shift) % 64), false, now);
        }
        for (at, bits) in runs::words(from >> self.shift, (to + mask) >> self.shift) {
            lacks |= self.note_bits(at, bits, touch.writes, now);
        }
        lacks
    }

    #[inline]
    pub fn note_stream(&mut self, stream: Stream, now: u64) -> bool {
        if stream.is_dense() {
            return self.note_any(stream.hull(), now);
        }
        let mut touches = (0..stream.trips).map(|trip| stream.in_trip(trip));
        touches.any(|touch| self.holds(touch.address) && self.note(touch, now))
    }

    #[inline(always)]
    fn note_bits(&mut self, at: usize, bits: u64, writes: bool, now: u64) -> bool {
        if self.words[at][ITERATION] != now {
            self.close(at, now);
        }
        let word = &mut self.words[at];
        if writes {
            let is_first = word[WRITES] | word[EARLIER_WRITES] == 0;
            word[WRITES] |= bits;
            if is_first {
                self.save(at);
            }
            return false;
        }
        let exposed = bits & !word[WRITES];
        word[READS] |= exposed;
        exposed != 0 && self.how.intersects(Checking::PRIVATE)
    }

    /// Ends the iteration that last touched a word, and starts another.
    #[inline(always)]
    fn close(&mut self, at: usize, next: u64) {
        let [iteration, reads, writes, earlier_reads, earlier_writes] = self.words[at];
        self.clashes |= reads & earlier_writes | writes & (earlier_reads | earlier_writes);
        self.words[at] = [next, 0, 0, earlier_reads | reads, earlier_writes | writes];
        if !self.stamps.is_empty() {
            self.stamp(at, writes, iteration);
        }
    }

    #[inline(never)]
    fn stamp(&mut self, at: usize, bits: u64, iteration: u64) {
        let stamps = &mut self.stamps[64 * at..][..64];
        if bits == u64::MAX {
            stamps.fill(iteration)
        } else {
            bits_of(bits).for_each(|bit| stamps[bit] = iteration)
        }
    }

    fn bytes_of(&self, word: usize) -> std::ops::Range<usize> {
        (64 * word) << self.shift..((64 * word + 64) << self.shift).min(self.bytes)
    }

    #[cold]
    #[inline(never)]
    fn save(&mut self, at: usize) {
        self.written.push(at);
        self.storage.copy_out(self.bytes_of(at), &mut self.old);
    }

    pub fn put_back(&self) {
        let mut rest = &self.old[..];
        for bytes in self.written.iter().map(|&at| self.bytes_of(at)) {
            self.storage.copy_in(bytes.start, rest.split_off(..bytes.len()).unwrap_or_default());
        }
    }

    /// Whether the one iteration that has run could be followed by another like it.
    pub fn may_repeat(&self) -> bool {
        let is_claimed = self.how.intersects(Checking::INDEPENDENT);
        self.written.iter().all(|&at| !is_claimed && self.words[at][READS] & self.words[at][WRITES] == 0)
    }

    /// Compares it with the other PEs' shadows. It gives the bytes that this PE was the last to write, or `None` if it
    /// finds a dependence. `last` is this PE's last iteration.
    pub fn compare(&mut self, pe: &Pe, team: Team, last: u64) -> Option<Runs> {
        let mut written = self.written.clone();
        written.sort_unstable();
        written.iter().for_each(|&at| self.close(at, 0));
        let span = written.first().map_or(0, |&first| first)..written.last().map_or(0, |last| last + 1);
        let word = |at: usize| {
            [self.words[at][READS] | self.words[at][EARLIER_READS], self.words[at][EARLIER_WRITES]]
        };
        let overlap::Overlap { is_starved, contested } = overlap::compare(pe, team, span, word);
        if self.how.intersects(Checking::INDEPENDENT) {
            (self.clashes == 0 && contested.is_empty()).then_some(())?;
        } else if self.how.intersects(Checking::KEPT) {
            self.settle_contest(pe, team, &contested, last);
        }
        let own = written.into_iter().map(|at| (at, self.words[at][EARLIER_WRITES]));
        (!is_starved).then(|| Runs::from_words(own).scaled(1 << self.shift))
    }

    /// Forgets the writes that another PE's later iteration has overwritten.
    fn settle_contest(&mut self, pe: &Pe, team: Team, contested: &[(usize, u64)], last: u64) {
        let pieces = || contested.iter().flat_map(|&(at, bits)| bits_of(bits).map(move |bit| (at, bit)));
        let stamp = |(at, bit): (usize, usize)| match self.words[at][EARLIER_WRITES] >> bit & 1 {
            0 => [0],
            _ => [self.stamps.get(64 * at + bit).copied().unwrap_or(last)],
        };
        let own: Vec<[u64; 1]> = pieces().map(stamp).collect();
        let mut latest = own.clone();
        overlap::combine(pe, team, &mut latest, std::cmp::max);
        for ((at, bit), (own, latest)) in pieces().zip(own.into_iter().zip(latest)) {
            self.words[at][EARLIER_WRITES] &= !(u64::from(own != latest) << bit);
        }
    }
}
