//! Partitions and mappings: which PEs an index, or an element, belongs to.

use std::collections::BTreeMap;

use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::indices::{FAR, Indices};
use crate::arrays::sets::runs::Runs;
use crate::grid::Grid;
use crate::interface::codes::{PER_BLOCK_LENGTH, ROUND};

/// The PE that has `own`'s coordinates on `axes`, and `other`'s on the rest.
pub fn blend(grid: Grid, own: usize, axes: u8, other: usize) -> usize {
    let (own, other) = (grid.position(own), grid.position(other));
    grid.pe_at(if axes & 1 != 0 { own.0 } else { other.0 }, if axes & 2 != 0 { own.1 } else { other.1 })
}

/// A range of indices cut into pieces and placed on the torus. Every integer belongs to a piece.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Distribution {
    pub code: i64,
    grid: Grid,
    origin: i64,
    /// The length of a block.
    block: i64,
    pub pieces: i64,
}

impl Distribution {
    pub fn new(code: i64, grid: Grid, lo: i64, hi: i64) -> Distribution {
        let pieces = grid.team(0, (code % PER_BLOCK_LENGTH) as u8).len() as i64;
        let block = match code / PER_BLOCK_LENGTH {
            0 => ((hi - lo + pieces) / pieces).max(1),
            round @ ROUND.. => ((round - ROUND) / pieces).max(1),
            dealt => dealt.min(FAR / 4 / pieces),
        };
        Distribution { code, grid, origin: lo, block, pieces }
    }

    pub fn axes(&self) -> u8 {
        (self.code % PER_BLOCK_LENGTH) as u8
    }

    pub fn is_split(&self) -> bool {
        self.code < PER_BLOCK_LENGTH
    }

    pub fn block(&self) -> i64 {
        self.block
    }

    pub fn piece_of_pe(&self, pe: usize) -> i64 {
        (match self.axes() {
            1 => self.grid.position(pe).0,
            2 => self.grid.position(pe).1,
            _ => self.grid.ring_index(pe),
        }) as i64
    }

    /// The lowest-numbered PE that holds a piece. Those of different axes add up.
    pub fn pe_of_piece(&self, piece: i64) -> usize {
        match self.axes() {
            1 => self.grid.pe_at(piece as usize, 0),
            2 => piece as usize,
            _ => self.grid.ring_pe(piece as usize),
        }
    }

    /// The piece that an index is in, and the first index after it that may be in another.
    pub fn piece_at(&self, index: i64) -> (i64, i64) {
        let block = (index - self.origin).div_euclid(self.block);
        let end = |block: i64| self.origin + (block + 1) * self.block;
        match self.is_split() {
            _ if self.pieces == 1 => (0, FAR),
            true if block >= self.pieces - 1 => (self.pieces - 1, FAR),
            true => (block.max(0), end(block.max(0))),
            false => (block.rem_euclid(self.pieces), end(block)),
        }
    }

    /// The indices of a piece, within `lo..=hi`.
    pub fn piece(&self, piece: i64, lo: i64, hi: i64) -> Indices {
        let start = self.origin + piece * self.block;
        if !self.is_split() {
            return Indices::blocks(lo, hi, start, self.block, self.block * self.pieces);
        }
        let last = if piece == self.pieces - 1 { hi } else { hi.min(start + self.block - 1) };
        Indices::interval(if piece == 0 { lo } else { lo.max(start) }, last)
    }

    /// The parts of a set that are not empty, with their pieces.
    fn divide(&self, set: &Indices) -> Vec<(i64, Indices)> {
        let (first, last) = (self.piece_at(set.lo()), self.piece_at(set.hi()));
        let pieces =
            if self.is_split() || first.1 > set.hi() { first.0..=last.0 } else { 0..=self.pieces - 1 };
        let parts = pieces.map(|piece| (piece, set.intersect(&self.piece(piece, set.lo(), set.hi()))));
        parts.filter(|part| !part.1.is_empty()).collect()
    }
}

/// An array's shape and distribution. Its elements' *home* is the lowest-numbered of their owners.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub extents: Vec<i64>,
    pub distributions: Vec<Option<Distribution>>,
}

impl Layout {
    pub fn axes(&self) -> u8 {
        self.distributions.iter().flatten().fold(0, |axes, distribution| axes | distribution.axes())
    }

    pub fn len(&self) -> i64 {
        self.extents.iter().product()
    }

    /// The home of the element at an offset, and the first offset after it that may have another.
    pub fn home_at(&self, offset: i64) -> (usize, i64) {
        let (mut home, mut end, mut stride) = (0, self.len(), 1);
        for (extent, distribution) in self.extents.iter().zip(&self.distributions) {
            if let Some(distribution) = distribution.filter(|distribution| distribution.pieces > 1) {
                let index = offset / stride % extent;
                let (piece, next) = distribution.piece_at(index);
                home += distribution.pe_of_piece(piece);
                end = end.min((offset / stride + next.min(*extent) - index) * stride);
            }
            stride *= extent;
        }
        (home, end)
    }

    pub fn home_of_pe(&self, pe: usize) -> usize {
        self.distributions
            .iter()
            .flatten()
            .map(|distribution| distribution.pe_of_piece(distribution.piece_of_pe(pe)))
            .sum()
    }

    /// The part of a set that a PE owns.
    pub fn share(&self, set: &Elements, pe: usize) -> Elements {
        match set {
            Elements::Block(dims) => {
                let own = |(dim, distribution): (&Indices, &Option<Distribution>)| match distribution {
                    Some(distribution) => {
                        dim.intersect(&distribution.piece(distribution.piece_of_pe(pe), dim.lo(), dim.hi()))
                    }
                    None => dim.clone(),
                };
                Elements::Block(dims.iter().zip(&self.distributions).map(own).collect())
            }
            Elements::Runs(runs) => {
                let (wanted, mut own) = (self.home_of_pe(pe), Runs::default());
                self.divide_runs(runs, |home, start, end| {
                    own.push(start, if home == wanted { end } else { start })
                });
                Elements::Runs(own)
            }
        }
    }

    fn divide_runs(&self, runs: &Runs, mut part: impl FnMut(usize, i64, i64)) {
        let (mut home, mut until) = (0, 0);
        for (mut start, end) in runs.iter() {
            while start < end {
                if start >= until {
                    (home, until) = self.home_at(start);
                }
                part(home, start, end.min(until));
                start = end.min(until);
            }
        }
    }

    /// The parts of a set that are not empty, with their homes.
    pub fn divide(&self, set: &Elements) -> Vec<(usize, Elements)> {
        match set {
            _ if set.is_empty() => Vec::new(),
            Elements::Runs(runs) => {
                let mut parts: BTreeMap<usize, Runs> = BTreeMap::new();
                self.divide_runs(runs, |home, start, end| parts.entry(home).or_default().push(start, end));
                parts.into_iter().map(|(home, runs)| (home, Elements::Runs(runs))).collect()
            }
            Elements::Block(dims) => {
                let mut parts = vec![(0, dims.clone())];
                for (dim, distribution) in self
                    .distributions
                    .iter()
                    .enumerate()
                    .filter_map(|(dim, distribution)| Some((dim, distribution.as_ref()?)))
                {
                    let pieces = distribution.divide(&dims[dim]);
                    let refine = |(home, block): &(usize, Vec<Indices>),
                                  (piece, indices): &(i64, Indices)| {
                        let mut block = block.clone();
                        block[dim] = indices.clone();
                        (home + distribution.pe_of_piece(*piece), block)
                    };
                    parts = parts
                        .iter()
                        .flat_map(|part| pieces.iter().map(|piece| refine(part, piece)))
                        .collect();
                }
                parts.into_iter().map(|(home, block)| (home, Elements::Block(block))).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_gives_blocks_of_the_ceiling_and_ends_take_the_rest() {
        let distribution = Distribution::new(3, Grid { rows: 2, cols: 2 }, 10, 18);
        let pieces: Vec<_> = (0..4).map(|piece| distribution.piece(piece, 0, 30)).collect();
        assert_eq!(pieces, [(0, 12), (13, 15), (16, 18), (19, 30)].map(|(lo, hi)| Indices::interval(lo, hi)));
        assert_eq!([0, 1, 2, 3].map(|piece| distribution.pe_of_piece(piece)), [0, 1, 3, 2]);
    }

    #[test]
    fn blocks_and_runs_divide_alike() {
        let grid = Grid { rows: 2, cols: 3 };
        let distributions = vec![
            Some(Distribution::new(2 * PER_BLOCK_LENGTH + 1, grid, 0, 6)),
            None,
            Some(Distribution::new(2, grid, 0, 4)),
        ];
        let layout = Layout { extents: vec![7, 2, 5], distributions };
        let all = Elements::all(&layout.extents);
        let listed = Elements::Runs(all.to_runs(&layout.extents));
        let mut parts = layout.divide(&all);
        parts.sort_by_key(|part| part.0);
        assert_eq!(parts.iter().map(|part| part.1.len()).collect::<Vec<_>>(), [16, 16, 8, 12, 12, 6]);
        for ((home, block), (other, runs)) in parts.iter().zip(layout.divide(&listed)) {
            assert_eq!((*home, Elements::Runs(block.to_runs(&layout.extents))), (other, runs.clone()));
            assert_eq!((layout.share(&all, *home), layout.share(&listed, *home)), (block.clone(), runs));
        }
    }
}
