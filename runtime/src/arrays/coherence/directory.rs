//! Who holds a valid copy of which elements, for arrays whose ownership moves: `MULTICOPY` arrays,
//! and `LOCAL` ones that shared loops write.
//!
//! Every PE keeps the whole directory and applies every change, so looking in it sends nothing.
//! Equal states are one object. A sweep that comes round to a state it has met before therefore
//! finds its messages worked out already.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::{Rc, Weak};

use crate::arrays::sets::runs::Runs;
use crate::grid::Grid;

#[derive(Debug, Default)]
pub struct Owners {
    /// What each PE holds.
    held: Vec<Rc<Runs>>,
    common: OnceCell<Runs>,
    /// What more than one PE holds.
    shared: OnceCell<Runs>,
}

/// The elements that one PE receives from others and sends to them.
#[derive(Debug, Default, PartialEq)]
pub struct Moves {
    pub sends: Vec<(usize, Runs)>,
    pub receives: Vec<(usize, Runs)>,
}

impl Owners {
    /// What every PE holds.
    pub fn common(&self) -> &Runs {
        self.common.get_or_init(|| {
            self.held[1..].iter().fold((*self.held[0]).clone(), |all, held| all.intersect(held))
        })
    }

    /// The elements whose reading by a PE would change something.
    pub fn lacked_by(&self, pe: usize, elements: &Runs) -> Runs {
        elements.minus(&self.held[pe])
    }

    /// The elements whose writing by a PE would change something.
    pub fn not_alone_with(&self, pe: usize, elements: &Runs) -> Runs {
        let shared = self.shared.get_or_init(|| {
            let mut all: Vec<(i64, i64)> = self.held.iter().flat_map(|held| held.iter()).collect();
            all.sort();
            let mut reach = 0;
            let overlap = |(start, end): (i64, i64)| {
                let seen = reach.min(end);
                reach = reach.max(end);
                (start, seen)
            };
            Runs::from_sorted(all.into_iter().map(overlap))
        });
        self.lacked_by(pe, elements).union(&elements.intersect(shared))
    }

    /// The messages of PE `me` when each PE gets what it reads from the nearest owners.
    pub fn moves(&self, grid: Grid, me: usize, reads: &[Rc<Runs>]) -> Moves {
        let mut moves = Moves::default();
        let lacked = reads.iter().enumerate().map(|(reader, wanted)| {
            let missing = self.lacked_by(reader, wanted);
            (reader, if reader == me { missing } else { missing.intersect(&self.held[me]) })
        });
        let lacked: Vec<(usize, Runs)> = lacked.filter(|each| !each.1.is_empty()).collect();
        let holders = |runs: &Runs| -> Vec<usize> {
            (0..grid.count()).filter(|&pe| !runs.intersect(&self.held[pe]).is_empty()).collect()
        };
        // Only those who also hold what others want of this PE can be nearer to them.
        let wanted_here = lacked.iter().filter(|each| each.0 != me).flat_map(|each| each.1.iter());
        let rivals = holders(&Runs::from_unsorted(wanted_here.collect()));
        for (reader, mut missing) in lacked {
            let mut owners = if reader == me { holders(&missing) } else { rivals.clone() };
            owners.sort_by_key(|&owner| grid.distance(reader, owner));
            for owner in owners {
                let found = missing.intersect(&self.held[owner]);
                if found.is_empty() {
                    continue;
                }
                missing = missing.minus(&found);
                if reader == me {
                    moves.receives.push((owner, found));
                } else if owner == me {
                    moves.sends.push((reader, found));
                }
                if missing.is_empty() {
                    break;
                }
            }
        }
        moves
    }
}

pub struct Directory {
    pub now: Rc<Owners>,
    known: HashMap<u64, Weak<Owners>>,
}

impl Directory {
    /// Every PE starts with the same contents.
    pub fn new(pes: usize, len: i64) -> Directory {
        let all = Rc::new(Runs::one(0, len));
        let held = vec![all; pes];
        let mut directory = Directory { now: Rc::default(), known: HashMap::new() };
        directory.enter(held);
        directory
    }

    fn enter(&mut self, held: Vec<Rc<Runs>>) {
        let mut hasher = DefaultHasher::new();
        // The hasher is slow, and there may be many runs.
        for runs in held.iter().map(|runs| runs.as_slice()) {
            let fold = |sum: i64, run: &(i64, i64)| {
                (sum.rotate_left(5) ^ run.0).wrapping_mul(31).wrapping_add(run.1)
            };
            runs.iter().fold(0, fold).hash(&mut hasher);
        }
        let hash = hasher.finish();
        self.now = match self.known.get(&hash).and_then(Weak::upgrade).filter(|known| known.held == held) {
            Some(known) => known,
            None => Rc::new(Owners { held, ..Owners::default() }),
        };
        if self.known.len() == self.known.capacity() {
            self.known.retain(|_, state| state.strong_count() > 0);
        }
        self.known.insert(hash, Rc::downgrade(&self.now));
    }

    /// Readers become owners.
    pub fn note_reads(&mut self, reads: &[Rc<Runs>]) {
        let with = |(held, read): (&Rc<Runs>, &Rc<Runs>)| {
            let mut covers = held.rising_covers();
            let is_held = read.iter().all(|(start, end)| covers(start, end));
            if is_held { held.clone() } else { Rc::new(held.union(read)) }
        };
        self.enter(self.now.held.iter().zip(reads).map(with).collect());
    }

    /// Writers become the only owners.
    pub fn note_writes(&mut self, writes: &[Rc<Runs>]) {
        let written = Runs::union_of(writes);
        let after = |(held, own): (&Rc<Runs>, &Rc<Runs>)| Rc::new(held.minus(&written).union(own));
        self.enter(self.now.held.iter().zip(writes).map(after).collect());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEN: i64 = 24;

    struct Random(u64);

    impl Random {
        fn below(&mut self, bound: usize) -> usize {
            self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (self.0 >> 33) as usize % bound
        }
    }

    fn members(runs: &Runs) -> impl Iterator<Item = usize> {
        runs.iter().flat_map(|(start, end)| start as usize..end as usize)
    }

    fn sets(pes: usize, mut has: impl FnMut(usize, usize) -> bool) -> Vec<Rc<Runs>> {
        let mut set =
            |pe| Runs::from_sorted((0..LEN).filter(|&at| has(pe, at as usize)).map(|at| (at, at + 1)));
        (0..pes).map(|pe| Rc::new(set(pe))).collect()
    }

    /// The model is one array, and for each element a plain list of its owners.
    #[test]
    fn reads_see_the_last_write_and_come_from_the_nearest_owner() {
        for seed in 0..60 {
            let mut random = Random(seed);
            let grid = Grid { rows: 1 + random.below(3), cols: 1 + random.below(4) };
            let pes = grid.count();
            let mut directory = Directory::new(pes, LEN);
            let mut truth = [0; LEN as usize];
            let mut copies = vec![truth; pes];
            let mut owners = vec![(0..pes).collect::<Vec<_>>(); LEN as usize];
            for round in 1..40 {
                let reads = sets(pes, |_, _| random.below(5) == 0);
                let moves: Vec<Moves> = (0..pes).map(|pe| directory.now.moves(grid, pe, &reads)).collect();
                for (reader, own) in moves.iter().enumerate() {
                    for (owner, runs) in &own.receives {
                        assert!(moves[*owner].sends.contains(&(reader, runs.clone())));
                        for at in members(runs) {
                            let nearest =
                                owners[at].iter().min_by_key(|&&pe| (grid.distance(reader, pe), pe));
                            assert!(nearest == Some(owner) && *owner != reader);
                            copies[reader][at] = copies[*owner][at];
                        }
                    }
                }
                let count = |side: fn(&Moves) -> usize| moves.iter().map(side).sum::<usize>();
                assert_eq!(count(|own| own.sends.len()), count(|own| own.receives.len()));
                directory.note_reads(&reads);
                for (reader, runs) in reads.iter().enumerate() {
                    for at in members(runs) {
                        assert_eq!(copies[reader][at], truth[at]);
                        owners[at].push(reader);
                    }
                }
                let writers: Vec<usize> = (0..LEN).map(|_| random.below(3 * pes)).collect();
                let writes = sets(pes, |pe, at| writers[at] == pe);
                let at_stake = |(pe, set): (usize, &Rc<Runs>)| Rc::new(directory.now.not_alone_with(pe, set));
                directory.note_writes(&writes.iter().enumerate().map(at_stake).collect::<Vec<_>>());
                for (at, &writer) in writers.iter().enumerate().filter(|(_, writer)| **writer < pes) {
                    (truth[at], copies[writer][at], owners[at]) = (round, round, vec![writer]);
                }
            }
        }
    }

    #[test]
    fn a_steady_sweep_returns_to_the_same_state() {
        let mut directory = Directory::new(3, LEN);
        let (writes, reads) = (sets(3, |pe, at| at / 8 == pe), sets(3, |pe, at| at % 5 == pe));
        let mut sweep = || {
            directory.note_writes(&writes);
            directory.note_reads(&reads);
            directory.now.clone()
        };
        assert!(Rc::ptr_eq(&sweep(), &sweep()));
    }
}
