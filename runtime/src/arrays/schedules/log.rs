//! What a PE has worked out ahead of the serial order: bytes in *segments*, each stamped with the time at which the
//! serial loop makes it.

use crate::grid::Team;
use crate::os;
use crate::pe::{Pe, collective, comm};

#[derive(Default)]
pub struct Log {
    /// The words of a stamp, which rise in serial order.
    stamp_length: usize,
    /// Each segment's stamp, and then where it starts in `bytes`.
    heads: Vec<i64>,
    bytes: Vec<u8>,
}

impl Log {
    pub const fn new(stamp_length: usize) -> Log {
        Log { stamp_length, heads: Vec::new(), bytes: Vec::new() }
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.heads.clear();
        self.bytes.clear();
    }

    /// An empty log in the memory of this one.
    pub fn reused(mut self, stamp_length: usize) -> Log {
        self.clear();
        Log { stamp_length, ..self }
    }

    /// What is appended from here on is made at this time. The last segment is dropped if it is empty.
    #[inline]
    pub fn begin_segment(&mut self, stamp: &[i64]) {
        if self.heads.last() == Some(&(self.bytes.len() as i64)) {
            self.heads.truncate(self.heads.len() - self.stamp_length - 1);
        }
        self.heads.extend_from_slice(stamp);
        self.heads.push(self.bytes.len() as i64);
    }

    #[inline]
    pub fn append(&mut self, bytes: &[u8]) {
        if self.bytes.capacity() - self.bytes.len() < bytes.len() {
            self.grow(bytes.len());
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// Faulting small pages in would cost more than all else that is done with a long log.
    #[cold]
    fn grow(&mut self, more: usize) {
        const LONG: usize = 1 << 20;
        const AMPLE: usize = 40 << 20;
        let is_long = self.bytes.len() + more > LONG;
        self.bytes.reserve(if is_long { more.max(AMPLE - LONG) } else { more });
        if is_long {
            os::advise_huge_pages(self.bytes.as_mut_ptr(), self.bytes.capacity());
        }
    }

    /// The memory that it takes.
    pub fn size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.heads[..])
    }

    pub fn count(&self) -> usize {
        self.heads.len() / (self.stamp_length + 1)
    }

    /// A segment's stamp and bytes.
    #[inline]
    pub fn segment(&self, number: usize) -> (&[i64], &[u8]) {
        let width = self.stamp_length + 1;
        let (start, stamp) = self.heads[number * width..][..width].split_last().expect("a head has a start");
        let end = self.heads.get((number + 2) * width - 1).map_or(self.bytes.len(), |&end| end as usize);
        (stamp, &self.bytes[*start as usize..end])
    }

    /// Those of all segments.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where a segment lies in them.
    pub fn extent(&self, number: usize) -> std::ops::Range<usize> {
        self.extent_of(number).1..self.extent_of(number + 1).1
    }

    /// How many segments are made no later than some time, in a log that is in serial order.
    pub fn count_until(&self, time: &[i64]) -> usize {
        let (mut low, mut high) = (0, self.count());
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if self.segment(middle).0 <= time { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// How many words of `heads` and how many bytes its first segments have.
    fn extent_of(&self, count: usize) -> (usize, usize) {
        let words = count * (self.stamp_length + 1);
        (words, self.heads.get(words + self.stamp_length).map_or(self.bytes.len(), |&end| end as usize))
    }

    pub fn drop_first(&mut self, count: usize) {
        let (words, bytes) = self.extent_of(count);
        self.heads.drain(..words);
        self.bytes.drain(..bytes);
        self.move_starts(0, -(bytes as i64));
    }

    /// From some word of `heads` on.
    fn move_starts(&mut self, from: usize, by: i64) {
        self.heads[from..]
            .iter_mut()
            .skip(self.stamp_length)
            .step_by(self.stamp_length + 1)
            .for_each(|start| *start += by);
    }

    /// The heads of its first segments, and then how many bytes those have.
    fn encode_heads(&self, count: usize) -> Vec<u8> {
        let (words, bytes) = self.extent_of(count);
        self.heads[..words].iter().chain([&(bytes as i64)]).flat_map(|word| word.to_ne_bytes()).collect()
    }

    /// Adds another log's heads after its own, and gives the number of bytes that must follow.
    fn absorb_heads(&mut self, message: &[u8]) -> usize {
        let before = self.heads.len();
        self.heads.extend(message.as_chunks().0.iter().copied().map(i64::from_ne_bytes));
        let bytes = self.heads.pop().unwrap_or(0);
        self.move_starts(before, self.bytes.len() as i64);
        bytes as usize
    }

    pub fn send_first(&self, pe: &Pe, to: usize, count: usize) {
        comm::send(pe, to, &self.encode_heads(count));
        comm::send(pe, to, &self.bytes[..self.extent_of(count).1]);
    }

    /// Adds the segments that a PE sends after its own.
    pub fn receive(&mut self, pe: &Pe, from: usize) {
        let bytes = self.absorb_heads(&comm::recv(pe, from));
        comm::recv_with(pe, from, bytes, &mut |piece| self.append(piece));
    }

    /// Puts the segments in serial order. Those with one stamp stay in theirs.
    pub fn sort(&mut self) {
        if (0..self.count()).map(|number| self.segment(number).0).is_sorted() {
            return;
        }
        let mut sorted = Log::new(self.stamp_length);
        for (stamp, bytes) in merged([(&*self, self.count())]) {
            sorted.begin_segment(stamp);
            sorted.append(bytes);
        }
        *self = sorted;
    }

    /// Gives every member of a team the segments of all, in serial order.
    pub fn gather(&mut self, pe: &Pe, team: Team) {
        let root = team.member(0);
        if pe.me() == root {
            team.members().skip(1).for_each(|other| self.receive(pe, other));
            self.sort();
        } else {
            self.send_first(pe, root, self.count());
            self.clear();
        }
        let mut heads = self.encode_heads(self.count());
        collective::broadcast_vec(pe, team, root, &mut heads);
        if pe.me() != root {
            let bytes = self.absorb_heads(&heads);
            self.bytes.resize(bytes, 0);
        }
        collective::broadcast(pe, team, root, &mut self.bytes);
    }
}

/// The stamps and bytes of so many of the first segments of each log, in serial order.
pub fn merged<'l>(logs: impl IntoIterator<Item = (&'l Log, usize)>) -> Vec<(&'l [i64], &'l [u8])> {
    let mut all = Vec::new();
    logs.into_iter().for_each(|(log, count)| all.extend((0..count).map(|number| log.segment(number))));
    all.sort_by_key(|segment| segment.0);
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pe::testing::on_grid;

    #[test]
    fn every_pe_gets_all_segments_in_serial_order() {
        let gathered = on_grid("3", |pe| {
            let mut log = Log::new(2);
            for index in (pe.me() as i64..8).step_by(3) {
                log.begin_segment(&[index / 4, index % 4]);
                log.append(&vec![index as u8; index as usize % 3]);
            }
            log.gather(&pe, pe.team(3));
            (0..log.count()).flat_map(|number| log.segment(number).1.to_vec()).collect::<Vec<u8>>()
        });
        assert_eq!(gathered, [[1, 2, 2, 4, 5, 5, 7]; 3]);
    }
}
