//! What a PE has worked out ahead of the serial order: bytes in *segments*, each stamped with the time at which the
//! serial loop makes it.

use crate::grid::Team;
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
        self.bytes.extend_from_slice(bytes);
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

    fn encode(&self) -> Vec<u8> {
        let words = std::iter::once(self.heads.len() as i64).chain(self.heads.iter().copied());
        let mut message: Vec<u8> = words.flat_map(i64::to_ne_bytes).collect();
        message.extend_from_slice(&self.bytes);
        message
    }

    /// Adds another log's segments after its own.
    fn absorb(&mut self, message: &[u8]) {
        let (count, rest) = message.split_first_chunk().expect("a log starts with a count");
        let (heads, bytes) = rest.split_at(8 * i64::from_ne_bytes(*count) as usize);
        let (before, width) = (self.heads.len(), self.stamp_length + 1);
        self.heads.extend(heads.as_chunks().0.iter().copied().map(i64::from_ne_bytes));
        for head in self.heads[before..].chunks_exact_mut(width) {
            head[width - 1] += self.bytes.len() as i64;
        }
        self.bytes.extend_from_slice(bytes);
    }

    fn sort(&mut self) {
        let stamp = |number: usize| self.segment(number).0;
        if (0..self.count()).map(stamp).is_sorted() {
            return;
        }
        let mut order = Vec::from_iter(0..self.count());
        order.sort_by_key(|&number| stamp(number));
        let mut sorted = Log::new(self.stamp_length);
        for (stamp, bytes) in order.into_iter().map(|number| self.segment(number)) {
            sorted.begin_segment(stamp);
            sorted.append(bytes);
        }
        *self = sorted;
    }

    /// Gives every member of a team the segments of all, in serial order.
    pub fn gather(&mut self, pe: &Pe, team: Team) {
        let (root, mut message) = (team.member(0), Vec::new());
        if pe.me() == root {
            team.members().skip(1).for_each(|other| self.absorb(&comm::recv(pe, other)));
            self.sort();
            message = if team.len() > 1 { self.encode() } else { message };
        } else {
            comm::send(pe, root, &self.encode());
        }
        collective::broadcast_vec(pe, team, root, &mut message);
        if pe.me() != root {
            self.clear();
            self.absorb(&message);
        }
    }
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
