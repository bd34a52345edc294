//! Reuse distances: how many other bytes a PE touches between two uses of an array element. A cache
//! keeps an element whose distance is below its size, so one run serves for caches of every size.
//!
//! Accesses are sampled, one in every `PERIOD` bytes on average, and a sampled element is watched
//! until its next use. The watched elements that are younger than it are then a sample of the distinct
//! bytes touched in between. Addresses are only compared for equality, so the result does not depend
//! on where a back end puts the arrays.

use std::collections::{BTreeMap, HashMap, VecDeque};

const PERIOD: u64 = 512;
/// The filter has at least this many entries for each watched address.
const SPARSITY: usize = 32;

/// How many sampled accesses of a statement had about this distance in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reuse {
    pub statement: usize,
    pub distance: u64,
    pub samples: u64,
}

pub struct Sampler {
    /// Bytes to go until the next sample.
    countdown: i64,
    random: u64,
    samples: u64,
    /// The number of the sample at each watched address, and those numbers in order.
    watched: HashMap<usize, u64>,
    by_age: VecDeque<u64>,
    /// How many watched addresses share each entry, which spares most accesses the map. Its length is
    /// a power of two.
    filter: Vec<u8>,
    histogram: BTreeMap<(usize, u64), u64>,
}

impl Sampler {
    pub fn new() -> Sampler {
        Sampler {
            countdown: PERIOD as i64,
            random: 0,
            samples: 0,
            watched: HashMap::new(),
            by_age: VecDeque::new(),
            filter: vec![0; 1 << 12],
            histogram: BTreeMap::new(),
        }
    }

    #[inline]
    fn filter(&mut self, address: usize) -> &mut u8 {
        let entry = (address >> 3) & (self.filter.len() - 1);
        &mut self.filter[entry]
    }

    #[inline]
    pub fn touch(&mut self, statement: usize, address: usize, bytes: i64) {
        if *self.filter(address) != 0 {
            self.end_watch(statement, address);
        }
        self.countdown -= bytes;
        if self.countdown <= 0 {
            self.begin_watch(address);
        }
    }

    #[cold]
    fn begin_watch(&mut self, address: usize) {
        // A fixed period would fall into step with a loop's accesses.
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.countdown =
            self.countdown.max(-(PERIOD as i64)) + (PERIOD / 2 + (self.random >> 33) % PERIOD) as i64;
        self.samples += 1;
        self.watched.insert(address, self.samples);
        self.by_age.push_back(self.samples);
        self.add_to_filter(address);
        if self.watched.len() * SPARSITY > self.filter.len() {
            self.filter = vec![0; 4 * self.filter.len()];
            let addresses: Vec<usize> = self.watched.keys().copied().collect();
            addresses.into_iter().for_each(|address| self.add_to_filter(address));
        }
    }

    fn add_to_filter(&mut self, address: usize) {
        let entry = self.filter(address);
        *entry = entry.saturating_add(1);
    }

    #[cold]
    fn end_watch(&mut self, statement: usize, address: usize) {
        let Some(sample) = self.watched.remove(&address) else { return };
        // An entry that has overflowed stays set.
        let entry = self.filter(address);
        *entry -= u8::from(*entry != u8::MAX);
        let place = self.by_age.partition_point(|&other| other < sample);
        self.by_age.remove(place);
        let younger = (self.by_age.len() - place) as u64;
        // Four significant bits keep the histogram small.
        let dropped = (younger | 1).ilog2().saturating_sub(3);
        *self.histogram.entry((statement, (younger >> dropped << dropped) * PERIOD)).or_default() += 1;
    }

    pub fn reuses(&self) -> Vec<Reuse> {
        let reuse = |(&(statement, distance), &samples)| Reuse { statement, distance, samples };
        self.histogram.iter().map(reuse).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sweeps(base: usize, bytes: usize) -> Vec<Reuse> {
        let mut sampler = Sampler::new();
        for _ in 0..3 {
            (0..bytes).step_by(8).for_each(|offset| sampler.touch(0, base + offset, 8));
        }
        sampler.reuses()
    }

    #[test]
    fn sweeping_an_array_has_its_size_as_the_distance_wherever_it_lies() {
        let reuses = sweeps(4096, 200_000);
        assert!(!reuses.is_empty());
        assert!(reuses.iter().all(|reuse| (170_000..220_000).contains(&reuse.distance)), "{reuses:?}");
        assert_eq!(reuses, sweeps(77_777_772, 200_000));
    }
}
