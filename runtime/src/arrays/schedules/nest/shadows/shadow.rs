//! The shadow of one variable: a [tag](crate::interface::codes::tag) for each of its pieces, which says what this PE's
//! iterations have done to it. Compiled code sets the tags itself in the common cases.

use std::cell::Cell;
use std::ops::Range;

use super::super::overlap;
use crate::arrays::sets::runs::Runs;
use crate::arrays::storage::memory::Storage;
use crate::checks::touches::{Stream, Touch};
use crate::grid::Team;
use crate::interface::codes::Checking;
use crate::interface::codes::tag::{UNSAVED, UNTOUCHED};
use crate::pe::Pe;

/// So many pieces are saved together, and make a word of a bitmap.
const GROUP: usize = 64;

pub enum Tags {
    /// Part of an array of the program.
    Lent(&'static [Cell<i32>]),
    Own(Vec<i32>),
}

pub struct Shadow {
    start: usize,
    bytes: usize,
    /// A piece has two to this power bytes.
    shift: u32,
    pub how: Checking,
    tags: Tags,
    storage: Storage,
    /// The groups that have been touched, and what they held before.
    saved: Vec<usize>,
    old: Vec<u8>,
    /// For each group, the pieces that an iteration read without having written them, and those that were written.
    /// The tags have the rest of it until they are gathered.
    sets: Vec<[u64; 2]>,
    /// Whether one of this PE's iterations has touched what another wrote.
    has_clash: bool,
}

fn is_write(tag: i32) -> bool {
    tag & 1 == 0
}

fn is_read(tag: i32) -> bool {
    !is_write(tag) && tag != UNTOUCHED
}

/// The positions of the bits of a word.
fn bits_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// It does not stop early, so that it is vectorised.
#[inline(always)]
fn any(tags: &[Cell<i32>], test: impl Fn(i32) -> bool) -> bool {
    tags.iter().fold(false, |found, tag| found | test(tag.get()))
}

impl Tags {
    /// How many a variable needs.
    pub fn count(bytes: usize, grain: usize) -> usize {
        bytes.div_ceil(grain).next_multiple_of(GROUP)
    }

    #[inline(always)]
    fn get(&mut self) -> &[Cell<i32>] {
        match self {
            Tags::Lent(tags) => tags,
            Tags::Own(tags) => Cell::from_mut(&mut tags[..]).as_slice_of_cells(),
        }
    }
}

impl Shadow {
    /// All the tags must be [`UNSAVED`], as they are again when it is dropped.
    pub fn new(storage: Storage, bytes: usize, grain: usize, how: Checking, tags: Tags) -> Shadow {
        let (start, shift, sets) =
            (storage.address(), grain.trailing_zeros(), vec![[0; 2]; Tags::count(bytes, grain) / GROUP]);
        Shadow {
            start,
            bytes,
            shift,
            how,
            tags,
            storage,
            saved: Vec::new(),
            old: Vec::new(),
            sets,
            has_clash: false,
        }
    }

    #[inline(always)]
    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.bytes
    }

    /// Notes the part of a touch that lies in the variable, and says whether it reads what a private one lacks.
    #[inline]
    pub fn note(&mut self, touch: Touch, now: i32) -> bool {
        let from = touch.address.saturating_sub(self.start);
        let to = touch.address.saturating_add(touch.bytes).saturating_sub(self.start).min(self.bytes);
        if from >= to {
            return false;
        }
        let mask = (1 << self.shift) - 1;
        let pieces = from >> self.shift..(to + mask) >> self.shift;
        if !touch.writes {
            return self.read(pieces, now);
        }
        // The rest of a piece that is written in part keeps its value.
        let mut split = [from, to].into_iter().filter(|end| end & mask != 0);
        let lacks = (from | to) & mask != 0
            && split.any(|end| self.read(end >> self.shift..(end >> self.shift) + 1, now));
        self.write(pieces, now);
        lacks
    }

    #[inline]
    pub fn note_stream(&mut self, stream: Stream, now: i32) -> bool {
        match stream.is_dense() {
            true => self.note(stream.hull(), now),
            false => (0..stream.trips).any(|trip| self.note(stream.in_trip(trip), now)),
        }
    }

    #[inline]
    fn read(&mut self, pieces: Range<usize>, now: i32) -> bool {
        if !any(&self.tags.get()[pieces.clone()], |tag| tag != now) {
            return false;
        }
        if self.how.intersects(Checking::PRIVATE) {
            return true;
        }
        self.save(&pieces);
        let tags = &self.tags.get()[pieces.clone()];
        tags.iter().for_each(|tag| tag.set(if tag.get() == UNTOUCHED { now + 1 } else { tag.get() }));
        let is_earlier = |tag| is_write(tag) & (tag != now);
        if any(tags, is_earlier) {
            self.has_clash = true;
            self.note_exposed(pieces, is_earlier);
        }
        false
    }

    #[inline]
    fn write(&mut self, pieces: Range<usize>, now: i32) {
        self.save(&pieces);
        let tags = &self.tags.get()[pieces.clone()];
        if self.how.intersects(Checking::INDEPENDENT) {
            self.has_clash |= any(tags, |tag| (tag != UNTOUCHED) & (tag & !1 != now));
        } else if !self.how.intersects(Checking::PRIVATE) && any(tags, is_read) {
            self.note_exposed(pieces.clone(), is_read);
        }
        self.tags.get()[pieces].iter().for_each(|tag| tag.set(now));
    }

    fn note_exposed(&mut self, pieces: Range<usize>, test: impl Fn(i32) -> bool) {
        let tags = self.tags.get();
        pieces.for_each(|at| self.sets[at / GROUP][0] |= u64::from(test(tags[at].get())) << (at % GROUP));
    }

    fn bytes_of(&self, group: usize) -> Range<usize> {
        (GROUP * group) << self.shift..((GROUP * group + GROUP) << self.shift).min(self.bytes)
    }

    fn tags_of(&mut self, group: usize) -> &[Cell<i32>] {
        &self.tags.get()[GROUP * group..][..GROUP]
    }

    #[inline]
    fn save(&mut self, pieces: &Range<usize>) {
        for group in pieces.start / GROUP..pieces.end.div_ceil(GROUP) {
            if self.tags_of(group)[0].get() == UNSAVED {
                self.tags_of(group).iter().for_each(|tag| tag.set(UNTOUCHED));
                self.saved.push(group);
                self.storage.copy_out(self.bytes_of(group), &mut self.old);
            }
        }
    }

    pub fn put_back(&self) {
        let mut rest = &self.old[..];
        for bytes in self.saved.iter().map(|&group| self.bytes_of(group)) {
            self.storage.copy_in(bytes.start, rest.split_off(..bytes.len()).unwrap_or_default());
        }
    }

    /// Completes `sets`, and gives the groups that have been written, in their order.
    fn gather(&mut self) -> Vec<usize> {
        let mut groups = self.saved.clone();
        groups.sort_unstable();
        groups.retain(|&group| {
            let tags = self.tags_of(group);
            let bits = |test: fn(i32) -> bool| {
                let bytes: [u8; GROUP] = std::array::from_fn(|at| test(tags[at].get()).into());
                // The product has the low bits of eight bytes in its top byte.
                let packed =
                    |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
                bytes.as_chunks().0.iter().rev().fold(0, |word, eight| word << 8 | packed(eight))
            };
            let [reads, writes] = [bits(is_read), bits(is_write)];
            self.sets[group] = [self.sets[group][0] | reads, writes];
            writes != 0
        });
        groups
    }

    /// Whether the one iteration that has run could be followed by another like it.
    pub fn may_repeat(&mut self) -> bool {
        let is_claimed = self.how.intersects(Checking::INDEPENDENT);
        self.gather().into_iter().all(|group| !is_claimed && self.sets[group][0] & self.sets[group][1] == 0)
    }

    /// Compares it with the other PEs' shadows. It gives the bytes that this PE was the last to write, or `None` if it
    /// finds a dependence. Where all iterations are alike, `has_last` says whether this PE ran the last.
    pub fn compare(&mut self, pe: &Pe, team: Team, has_last: Option<bool>) -> Option<Runs> {
        let written = self.gather();
        let span = written.first().map_or(0, |&first| first)..written.last().map_or(0, |last| last + 1);
        let overlap::Overlap { is_starved, contested } =
            overlap::compare(pe, team, span, |group| self.sets[group]);
        if self.how.intersects(Checking::INDEPENDENT) {
            (!self.has_clash && contested.is_empty()).then_some(())?;
        } else if self.how.intersects(Checking::KEPT) && has_last.is_none() {
            self.settle_contest(pe, team, &contested);
        }
        let own =
            written.into_iter().filter(|_| has_last != Some(false)).map(|group| (group, self.sets[group][1]));
        (!is_starved).then(|| Runs::from_words(own).scaled(1 << self.shift))
    }

    /// Forgets the writes that another PE's later iteration has overwritten.
    fn settle_contest(&mut self, pe: &Pe, team: Team, contested: &[(usize, u64)]) {
        let pieces =
            || contested.iter().flat_map(|&(group, bits)| bits_of(bits).map(move |bit| GROUP * group + bit));
        let tags = self.tags.get();
        let written_at =
            |piece: usize| [Some(tags[piece].get()).filter(|&tag| is_write(tag)).unwrap_or(0) as u64];
        let mut latest: Vec<[u64; 1]> = pieces().map(written_at).collect();
        overlap::combine(pe, team, &mut latest, std::cmp::max);
        for (piece, latest) in pieces().zip(latest) {
            self.sets[piece / GROUP][1] &= !(u64::from(written_at(piece) != latest) << (piece % GROUP));
        }
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        for group in std::mem::take(&mut self.saved) {
            self.tags_of(group).iter().for_each(|tag| tag.set(UNSAVED));
        }
    }
}
