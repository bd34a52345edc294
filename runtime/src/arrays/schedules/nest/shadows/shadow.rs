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
use crate::interface::codes::tag::{GROUP, UNSAVED, UNTOUCHED};
use crate::pe::Pe;

/// Groups that lie farther apart than this are not fetched ahead by the processor.
const FAR: usize = 8;
const CHUNK: usize = 8;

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
    /// Pieces that all have the tag `filled_in`, so that this iteration need not look at them again.
    filled: Range<usize>,
    filled_in: i32,
    /// The same for pieces with gaps between them.
    filled_columns: (i32, Columns),
}

/// The first `len` of every `step` pieces in a range.
#[derive(Default)]
struct Columns {
    hull: Range<usize>,
    len: usize,
    step: usize,
}

impl Columns {
    fn contains(&self, other: &Columns) -> bool {
        self.step == other.step
            && self.hull.start <= other.hull.start
            && other.hull.end <= self.hull.end
            && (other.hull.start - self.hull.start) % self.step + other.len <= self.len
    }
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

/// Short stretches are common, so this and [`fill`] end with a chunk that overlaps, and not with single tags.
#[inline(always)]
fn are_all(tags: &[Cell<i32>], now: i32) -> bool {
    let differs = |chunk: &[Cell<i32>; CHUNK]| any(chunk, |tag| tag != now);
    match tags.last_chunk() {
        Some(last) => !differs(last) && !tags.as_chunks().0.iter().any(differs),
        None => tags.iter().all(|tag| tag.get() == now),
    }
}

#[inline(always)]
fn fill(tags: &[Cell<i32>], now: i32) {
    let set = |chunk: &[Cell<i32>; CHUNK]| chunk.iter().for_each(|tag| tag.set(now));
    match tags.last_chunk() {
        Some(last) => tags.as_chunks().0.iter().chain([last]).for_each(set),
        None => tags.iter().for_each(|tag| tag.set(now)),
    }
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
    /// All the tags must be [`UNSAVED`], as they are again when it is closed. `old` is an empty buffer.
    pub fn new(
        storage: Storage,
        bytes: usize,
        grain: usize,
        how: Checking,
        tags: Tags,
        old: Vec<u8>,
    ) -> Shadow {
        let (start, shift, sets) =
            (storage.address(), grain.trailing_zeros(), vec![[0; 2]; Tags::count(bytes, grain) / GROUP]);
        let mut shadow = Shadow {
            start,
            bytes,
            shift,
            how,
            tags,
            storage,
            saved: Vec::new(),
            old,
            sets,
            has_clash: false,
            filled: 0..0,
            filled_in: 0,
            filled_columns: Default::default(),
        };
        if how.intersects(Checking::SMALL) {
            shadow.save_all();
        }
        shadow
    }

    pub fn address(&self, piece: usize) -> usize {
        self.start + (piece << self.shift)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline(always)]
    pub fn holds(&self, address: usize) -> bool {
        address.wrapping_sub(self.start) < self.bytes
    }

    /// The bytes of a touch that lie in the variable, from its start.
    #[inline(always)]
    fn part_of(&self, touch: Touch) -> Range<usize> {
        let to = touch.address.saturating_add(touch.bytes).saturating_sub(self.start).min(self.bytes);
        touch.address.saturating_sub(self.start).min(to)..to
    }

    #[inline(always)]
    fn pieces_of(&self, bytes: &Range<usize>) -> Range<usize> {
        let first = bytes.start >> self.shift;
        first..if bytes.is_empty() { first } else { ((bytes.end - 1) >> self.shift) + 1 }
    }

    #[inline(always)]
    fn is_known_filled(&self, pieces: &Range<usize>, now: i32) -> bool {
        self.filled_in == now && self.filled.start <= pieces.start && pieces.end <= self.filled.end
    }

    pub fn meets(&self, touch: Touch) -> bool {
        !self.part_of(touch).is_empty()
    }

    /// `None` unless the stream touches only entire pieces of the variable.
    #[inline(always)]
    fn columns_of(&self, Stream { first, stride, trips }: Stream) -> Option<Columns> {
        let (step, shift) = (stride.unsigned_abs() as usize, self.shift);
        let span = step.checked_mul(trips as usize - 1)?;
        let from = first.address.wrapping_sub(self.start).wrapping_sub(if stride < 0 { span } else { 0 });
        let to = from.checked_add(span)?.checked_add(first.bytes)?;
        (to <= self.bytes && first.bytes > 0 && (from | first.bytes | step) & ((1 << shift) - 1) == 0)
            .then_some(())?;
        let (len, step) =
            if step <= first.bytes || span == 0 { (to - from, to - from) } else { (first.bytes, step) };
        Some(Columns { hull: from >> shift..to >> shift, len: len >> shift, step: step >> shift })
    }

    #[inline(always)]
    fn note_filled(&mut self, pieces: Range<usize>, now: i32) {
        let (known, is_current) = (&self.filled, self.filled_in == now);
        if is_current && pieces.start <= known.end && known.start <= pieces.end {
            self.filled = known.start.min(pieces.start)..known.end.max(pieces.end);
        } else if !is_current || pieces.len() >= known.len() {
            (self.filled, self.filled_in) = (pieces, now);
        }
    }

    #[inline(always)]
    fn has_filled_pieces(&mut self, pieces: Range<usize>, now: i32) -> bool {
        if pieces.is_empty() || self.is_known_filled(&pieces, now) {
            return true;
        }
        let has_all = are_all(&self.tags.get()[pieces.clone()], now);
        if has_all {
            self.note_filled(pieces, now);
        }
        has_all
    }

    pub fn has_filled_all(&mut self, now: i32) -> bool {
        self.has_filled_pieces(self.pieces_of(&(0..self.bytes)), now)
    }

    /// Whether a stream lies in the variable, and the running iteration has written all that it touches.
    #[inline(always)]
    pub fn has_filled(&mut self, stream: Stream, now: i32) -> bool {
        match self.columns_of(stream) {
            Some(Columns { hull, len, step }) if len == step => self.has_filled_pieces(hull, now),
            Some(columns) => {
                self.is_known_filled(&columns.hull, now) || self.has_filled_columns(columns, now)
            }
            None => false,
        }
    }

    #[inline(never)]
    fn has_filled_columns(&mut self, columns: Columns, now: i32) -> bool {
        if self.filled_columns.0 == now && self.filled_columns.1.contains(&columns) {
            return true;
        }
        let tags = &self.tags.get()[columns.hull.clone()];
        let has_all = tags.chunks(columns.step).all(|column| are_all(&column[..columns.len], now));
        if has_all && columns.len > 1 {
            self.filled_columns = (now, columns);
        }
        has_all
    }

    /// Notes the writes of a stream, if it lies in the variable and that is only private. It says whether so.
    #[inline(always)]
    pub fn fill_private(&mut self, stream: Stream, now: i32) -> bool {
        let is_private = self.how & (Checking::PRIVATE | Checking::INDEPENDENT) == Checking::PRIVATE;
        let Some(Columns { hull, len, step }) =
            self.columns_of(stream).filter(|own| is_private && own.step <= own.len + GROUP)
        else {
            return false;
        };
        if self.is_known_filled(&hull, now) {
            return true;
        }
        if !self.how.intersects(Checking::SMALL) {
            self.save(&hull);
        }
        let tags = &self.tags.get()[hull.clone()];
        if len == step {
            fill(tags, now);
            self.note_filled(hull, now);
        } else {
            tags.chunks(step).for_each(|column| fill(&column[..len], now));
        }
        true
    }

    /// The first piece that a touch reads, if the variable is private and the running iteration has not written that.
    pub fn lacked(&mut self, touch: Touch, now: i32) -> Option<usize> {
        let (bytes, shift) = (self.part_of(touch), self.shift);
        let is_read =
            |piece: &usize| !touch.writes || piece << shift < bytes.start || (piece + 1) << shift > bytes.end;
        let mut pieces =
            self.how.intersects(Checking::PRIVATE).then(|| self.pieces_of(&bytes))?.filter(is_read);
        pieces.find(|&piece| self.tags.get()[piece].get() != now)
    }

    /// Notes the part of a touch that lies in the variable, unless it reads what a private one lacks. It says whether so.
    #[inline]
    pub fn note(&mut self, touch: Touch, now: i32) -> bool {
        let bytes = self.part_of(touch);
        let pieces = self.pieces_of(&bytes);
        if !touch.writes {
            return self.read(pieces, now);
        }
        if (bytes.start | bytes.end) & ((1 << self.shift) - 1) != 0 && self.read_ends(bytes, now) {
            return true;
        }
        self.write(pieces, now);
        false
    }

    /// Notes a write, whatever the variable lacks.
    pub fn note_write(&mut self, touch: Touch, now: i32) {
        self.write(self.pieces_of(&self.part_of(touch)), now);
    }

    /// The rest of a piece that is written in part keeps its value.
    #[cold]
    fn read_ends(&mut self, bytes: Range<usize>, now: i32) -> bool {
        let shift = self.shift;
        let mut split = [bytes.start, bytes.end].into_iter().filter(|end| end & ((1 << shift) - 1) != 0);
        !bytes.is_empty() && split.any(|end| self.read(end >> shift..(end >> shift) + 1, now))
    }

    pub fn note_stream(&mut self, stream: Stream, now: i32) -> bool {
        match stream.is_dense() {
            true => self.note(stream.hull(), now),
            false => (0..stream.trips).any(|trip| self.note(stream.in_trip(trip), now)),
        }
    }

    #[inline(always)]
    fn read(&mut self, pieces: Range<usize>, now: i32) -> bool {
        if self.has_filled_pieces(pieces.clone(), now) {
            return false;
        }
        if !self.how.intersects(Checking::PRIVATE) {
            self.read_exposed(pieces, now);
        }
        self.how.intersects(Checking::PRIVATE)
    }

    #[inline(never)]
    fn read_exposed(&mut self, pieces: Range<usize>, now: i32) {
        self.save(&pieces);
        let tags = &self.tags.get()[pieces.clone()];
        tags.iter().for_each(|tag| tag.set(if tag.get() == UNTOUCHED { now + 1 } else { tag.get() }));
        let is_earlier = |tag| is_write(tag) & (tag != now);
        if any(tags, is_earlier) {
            self.has_clash = true;
            self.note_exposed(pieces, is_earlier);
        }
    }

    #[inline(always)]
    fn write(&mut self, pieces: Range<usize>, now: i32) {
        if pieces.is_empty() || self.is_known_filled(&pieces, now) {
            return;
        }
        self.save(&pieces);
        let tags = &self.tags.get()[pieces.clone()];
        if self.how.intersects(Checking::INDEPENDENT) {
            self.has_clash |= any(tags, |tag| (tag != UNTOUCHED) & (tag & !1 != now));
        } else if !self.how.intersects(Checking::PRIVATE) && any(tags, is_read) {
            self.note_exposed(pieces.clone(), is_read);
        }
        fill(&self.tags.get()[pieces.clone()], now);
        self.note_filled(pieces, now);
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

    #[inline(always)]
    fn save(&mut self, pieces: &Range<usize>) {
        for group in pieces.start / GROUP..pieces.end.div_ceil(GROUP) {
            if self.tags.get()[GROUP * group].get() == UNSAVED {
                self.save_touched(group);
            }
        }
    }

    /// Once touches have fallen here and there all over a variable that every PE holds, the rest is saved in order.
    #[inline(never)]
    fn save_touched(&mut self, group: usize) {
        self.save_group(group);
        let jumps = || self.saved.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) > FAR).count();
        if self.saved.len() == self.sets.len() / 16
            && !self.how.intersects(Checking::PRIVATE)
            && 2 * jumps() > self.saved.len()
        {
            self.save_all();
        }
    }

    fn save_all(&mut self) {
        self.old.reserve(self.bytes.saturating_sub(self.old.len()));
        for group in 0..self.sets.len() {
            if self.tags_of(group)[0].get() == UNSAVED {
                self.save_group(group);
            }
        }
    }

    fn save_group(&mut self, group: usize) {
        self.tags_of(group).iter().for_each(|tag| tag.set(UNTOUCHED));
        self.saved.push(group);
        self.storage.copy_out(self.bytes_of(group), &mut self.old);
    }

    /// The pieces that this PE has written, with their tags.
    pub fn writes(&mut self) -> Vec<(usize, i32)> {
        let (pieces, tags) =
            (self.saved.iter().flat_map(|group| GROUP * group..GROUP * (group + 1)), self.tags.get());
        pieces.map(|piece| (piece, tags[piece].get())).filter(|each| is_write(each.1)).collect()
    }

    /// Adds the value of a piece to a list.
    pub fn copy_out(&self, piece: usize, list: &mut Vec<u8>) {
        self.storage.copy_out(piece << self.shift..(piece + 1) << self.shift, list);
    }

    /// Takes it from the front of one.
    pub fn copy_in(&self, piece: usize, list: &mut &[u8]) {
        self.storage.copy_in(piece << self.shift, list.split_off(..1 << self.shift).unwrap_or_default());
    }

    /// Leaves the tags as they were, and gives back the buffer.
    pub fn close(mut self) -> Vec<u8> {
        for group in std::mem::take(&mut self.saved) {
            self.tags_of(group).iter().for_each(|tag| tag.set(UNSAVED));
        }
        self.old.clear();
        self.old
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
