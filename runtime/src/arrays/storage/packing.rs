//! Packed dimensions. Pages cannot tell apart the small blocks of a `SCATTER`, so where the
//! compiler sees every use of such an array, it stores each piece's indices together.
//!
//! The rest of the runtime speaks of indices and offsets as the program does. They become
//! positions in memory only here.

use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::indices::Indices;
use crate::arrays::sets::runs::Runs;
use crate::arrays::storage::layout::Distribution;

/// Where each index of a dimension is stored: whole rounds of blocks piece by piece, and then the
/// indices of the last, incomplete round in their own order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Packing {
    block: i64,
    pieces: i64,
    /// How many indices of each piece are in whole rounds.
    share: i64,
}

impl Packing {
    pub fn new(distribution: &Distribution, extent: i64) -> Packing {
        Packing {
            block: distribution.block(),
            pieces: distribution.pieces,
            share: extent / (distribution.block() * distribution.pieces) * distribution.block(),
        }
    }

    fn end(&self) -> i64 {
        self.share * self.pieces
    }

    pub fn position(&self, index: i64) -> i64 {
        let block = index / self.block;
        match index < self.end() {
            true => block % self.pieces * self.share + block / self.pieces * self.block + index % self.block,
            false => index,
        }
    }

    /// The positions of a set, as a few sets in rising order.
    fn positions(&self, set: &Indices) -> Vec<Indices> {
        let round = self.block * self.pieces;
        let part = |piece: i64| {
            let own =
                set.intersect(&Indices::blocks(0, self.end() - 1, piece * self.block, self.block, round));
            own.squeeze(round, |index| self.position(index))
        };
        let parts = (0..self.pieces).map(part).chain([set.clip(self.end(), set.hi())]);
        parts.filter(|part| !part.is_empty()).collect()
    }
}

/// Where a set of elements is stored.
pub fn stored(packings: &[Option<Packing>], extents: &[i64], set: &Elements) -> Vec<Elements> {
    match set {
        Elements::Block(dims) => {
            let mut blocks = vec![Vec::new()];
            for (dim, packing) in dims.iter().zip(packings) {
                let parts = packing.map_or(vec![dim.clone()], |packing| packing.positions(dim));
                let extend =
                    |block: &Vec<Indices>, part: &Indices| [&block[..], std::slice::from_ref(part)].concat();
                blocks =
                    blocks.iter().flat_map(|block| parts.iter().map(|part| extend(block, part))).collect();
            }
            blocks.into_iter().map(Elements::Block).collect()
        }
        Elements::Runs(runs) => {
            let positions =
                runs.iter().flat_map(|(start, end)| start..end).map(|at| position(packings, extents, at));
            vec![Elements::Runs(Runs::from_unsorted(positions.map(|at| (at, at + 1)).collect()))]
        }
    }
}

pub fn position(packings: &[Option<Packing>], extents: &[i64], offset: i64) -> i64 {
    let (mut position, mut stride) = (0, 1);
    for (extent, packing) in extents.iter().zip(packings) {
        let index = offset / stride % extent;
        position += stride * packing.map_or(index, |packing| packing.position(index));
        stride *= extent;
    }
    position
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Grid;
    use crate::interface::codes::PER_BLOCK_LENGTH;

    #[test]
    fn sets_are_stored_where_their_members_are() {
        for (block, cols, extent) in [(1, 3, 20), (2, 3, 29), (4, 2, 7), (3, 1, 10)] {
            let packing = Packing::new(
                &Distribution::new(block * PER_BLOCK_LENGTH + 3, Grid { rows: 1, cols }, 0, extent - 1),
                extent,
            );
            for (start, step) in [(0, 1), (1, 2), (2, 3), (3, 5), (1, 6)] {
                let set = Indices::of_loop(start, extent - 1, step);
                let mut wanted: Vec<i64> = set.iter().map(|index| packing.position(index)).collect();
                wanted.sort();
                let got: Vec<i64> =
                    packing.positions(&set).iter().flat_map(|part| part.iter().collect::<Vec<_>>()).collect();
                assert_eq!(got, wanted);
            }
        }
    }
}
