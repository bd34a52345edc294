//! Sets of an array's elements.

use super::indices::Indices;
use super::runs::Runs;

#[derive(Clone, Debug, PartialEq)]
pub enum Elements {
    /// A set of indices, from 0, for each dimension.
    Block(Vec<Indices>),
    /// Offsets in array element order.
    Runs(Runs),
}

impl Elements {
    pub fn none() -> Elements {
        Elements::Runs(Runs::default())
    }

    pub fn all(extents: &[i64]) -> Elements {
        Elements::Block(extents.iter().map(|extent| Indices::interval(0, extent - 1)).collect())
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Elements::Block(dims) => dims.iter().any(Indices::is_empty),
            Elements::Runs(runs) => runs.is_empty(),
        }
    }

    pub fn len(&self) -> i64 {
        match self {
            Elements::Block(dims) => dims.iter().map(Indices::len).product(),
            Elements::Runs(runs) => runs.len(),
        }
    }

    /// The half-open range of offsets that holds them all.
    pub fn span(&self, extents: &[i64]) -> (i64, i64) {
        match self {
            _ if self.is_empty() => (0, 0),
            Elements::Block(dims) => {
                let corner = |end: fn(&Indices) -> i64| {
                    dims.iter().zip(extents).rev().fold(0, |offset, (dim, extent)| offset * extent + end(dim))
                };
                (corner(Indices::lo), corner(Indices::hi) + 1)
            }
            Elements::Runs(runs) => (runs.as_slice()[0].0, runs.as_slice()[runs.as_slice().len() - 1].1),
        }
    }

    /// Its half-open runs of offsets, in rising order.
    pub fn for_each_run(&self, extents: &[i64], f: &mut dyn FnMut(i64, i64)) {
        match self {
            Elements::Runs(runs) => runs.iter().for_each(|(start, end)| f(start, end)),
            Elements::Block(dims) => for_each_line(dims, extents, &mut |origin, line| {
                line.runs().for_each(|(start, end)| f(origin + start, origin + end));
            }),
        }
    }

    pub fn to_runs(&self, extents: &[i64]) -> Runs {
        let mut runs = Runs::default();
        self.for_each_run(extents, &mut |start, end| runs.push(start, end));
        runs
    }

    /// Those of them that lie in some runs. A long set costs little if the runs are short.
    pub fn among(&self, runs: &Runs, extents: &[i64]) -> Runs {
        match self {
            _ if runs.is_empty() => Runs::default(),
            Elements::Block(dims) if dims.len() == 1 => {
                Runs::from_sorted(runs.iter().flat_map(|(start, end)| dims[0].runs_within(start, end - 1)))
            }
            Elements::Runs(own) => own.intersect(runs),
            Elements::Block(_) => self.to_runs(extents).intersect(runs),
        }
    }

    pub fn intersect(&self, other: &Elements, extents: &[i64]) -> Elements {
        if let (Elements::Block(a), Elements::Block(b)) = (self, other) {
            return Elements::Block(a.iter().zip(b).map(|(a, b)| a.intersect(b)).collect());
        }
        let (a, b) = (self.span(extents), other.span(extents));
        if a.1 <= b.0 || b.1 <= a.0 {
            return Elements::none();
        }
        Elements::Runs(self.to_runs(extents).intersect(&other.to_runs(extents)))
    }

    /// Whether it is plainly a subset. Some subsets are missed.
    pub fn is_within(&self, other: &Elements, extents: &[i64]) -> bool {
        match (self, other) {
            _ if self.is_empty() => true,
            (Elements::Block(a), Elements::Block(b)) => a.iter().zip(b).all(|(a, b)| a.is_subset(b)),
            (Elements::Runs(a), Elements::Runs(b)) => a.iter().all(|(start, end)| b.covers(start, end)),
            _ => self.is_within_run(other.span(extents), extents) && other.is_contiguous(extents),
        }
    }

    pub fn is_within_run(&self, (start, end): (i64, i64), extents: &[i64]) -> bool {
        let span = self.span(extents);
        start <= span.0 && span.1 <= end
    }

    pub fn is_contiguous(&self, extents: &[i64]) -> bool {
        let (start, end) = self.span(extents);
        end - start == self.len()
    }

    pub fn contains(&self, mut offset: i64, extents: &[i64]) -> bool {
        match self {
            Elements::Runs(runs) => runs.covers(offset, offset + 1),
            Elements::Block(dims) => dims.iter().zip(extents).all(|(dim, extent)| {
                let index = offset % extent;
                offset /= extent;
                dim.contains(index)
            }),
        }
    }
}

/// Calls `f` with the first dimension's indices and the offset of each line along that dimension.
pub fn for_each_line(dims: &[Indices], extents: &[i64], f: &mut dyn FnMut(i64, &Indices)) {
    fn walk(dims: &[Indices], extents: &[i64], outer: i64, f: &mut dyn FnMut(i64, &Indices)) {
        let last = dims.len() - 1;
        match last {
            0 => f(outer * extents[0], &dims[0]),
            _ => dims[last]
                .iter()
                .for_each(|index| walk(&dims[..last], extents, outer * extents[last] + index, f)),
        }
    }
    if !dims.iter().any(Indices::is_empty) {
        walk(dims, extents, 0, f);
    }
}

/// The same elements with few of them named twice.
pub fn coalesce(mut sets: Vec<Elements>, extents: &[i64]) -> Vec<Elements> {
    /// Listing more runs than this costs more than sending some elements twice.
    const MOST_LISTED: i64 = 1 << 18;
    let mut kept: Vec<Elements> = Vec::new();
    sets.retain(|set| !set.is_empty());
    sets.sort_by_key(Elements::len);
    while let Some(set) = sets.pop() {
        if kept.iter().any(|other| set.is_within(other, extents)) {
            continue;
        }
        kept.retain(|other| !other.is_within(&set, extents));
        match kept.iter().enumerate().find_map(|(at, other)| Some((at, joined(other, &set)?))) {
            Some((at, union)) => {
                kept.remove(at);
                sets.push(union);
            }
            None => kept.push(set),
        }
    }
    let runs = |set: &Elements| match set {
        Elements::Block(dims) if dims[0].is_interval() => set.len() / dims[0].len(),
        Elements::Block(_) => set.len(),
        Elements::Runs(runs) => runs.as_slice().len() as i64,
    };
    if kept.len() > 1 && kept.iter().map(runs).sum::<i64>() <= MOST_LISTED {
        return vec![Elements::Runs(union(&kept, extents))];
    }
    kept
}

/// The union of two blocks that differ in one dimension alone, if that is a block.
fn joined(a: &Elements, b: &Elements) -> Option<Elements> {
    let (Elements::Block(a), Elements::Block(b)) = (a, b) else { return None };
    let mut differing = (0..a.len()).filter(|&dim| a[dim] != b[dim]);
    let dim = differing.next().filter(|_| differing.next().is_none())?;
    let (x, y) = (&a[dim], &b[dim]);
    (x.is_interval() && y.is_interval() && x.lo() <= y.hi() + 1 && y.lo() <= x.hi() + 1).then(|| {
        let mut union = a.clone();
        union[dim] = Indices::interval(x.lo().min(y.lo()), x.hi().max(y.hi()));
        Elements::Block(union)
    })
}

pub fn union(sets: &[Elements], extents: &[i64]) -> Runs {
    Runs::union_of(&sets.iter().map(|set| set.to_runs(extents)).collect::<Vec<_>>())
}
