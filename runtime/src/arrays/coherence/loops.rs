//! The loops of a nest, and which of their iterations each PE runs.

use super::section::View;
use crate::arrays::sets::indices::Indices;
use crate::arrays::storage::layout::Distribution;
use crate::interface::codes::PER_BLOCK_LENGTH;
use crate::pe::Pe;

/// An iteration `i` runs only on the PEs that a distribution gives the index `scale*i + shift`.
struct Place {
    distribution: Distribution,
    scale: i64,
    shift: i64,
}

pub struct Loop {
    pub start: i64,
    pub step: i64,
    pub all: Indices,
    places: Vec<Place>,
    /// A distribution of the iterations' own numbers, from 0.
    own_distribution: Option<Distribution>,
}

impl Loop {
    pub fn new(start: i64, end: i64, step: i64) -> Loop {
        Loop {
            start,
            step,
            all: Indices::of_loop(start, end, step),
            places: Vec::new(),
            own_distribution: None,
        }
    }

    /// Makes every PE run every iteration.
    pub fn replicate(&mut self) {
        (self.places, self.own_distribution) = (Vec::new(), None);
    }

    pub fn distribute(&mut self, cx: &Pe, code: i64) {
        self.own_distribution = Some(Distribution::new(code, cx.grid(), 0, self.all.len() - 1));
    }

    /// Makes the loop follow the index `scale*i + shift` in one dimension of an array.
    pub fn follow(&mut self, cx: &Pe, view: &View, code: i64, dim: usize, scale: i64, shift: i64) {
        let is_open = view.is_assumed && dim + 1 == view.dims.len();
        let is_piece = view.region.is_work_array
            && (view.origin != 0
                || view.dims.len() > 1
                || is_open
                || view.dims[0].extent < view.region.len());
        let (dim, layout) = (view.dims[dim], view.region.layout());
        let (step, offset) = (scale * dim.stride, (shift - dim.lower) * dim.stride);
        let mut stride = view.region.storage.element;
        let mut in_region = None;
        for (&extent, distribution) in layout.extents.iter().zip(&layout.distributions) {
            if let Some(distribution) =
                distribution.filter(|distribution| distribution.code == code && step % stride == 0)
            {
                let shift = view.origin / stride % extent + offset.div_euclid(stride);
                in_region = Some(Place { distribution, scale: step / stride, shift });
            }
            stride *= extent;
        }
        // An array that is not laid out so, such as a `LOCAL` one, is taken as if it were. If it has no
        // declared end, it is taken to end where the loop does.
        let reached = [self.all.lo(), self.all.hi()].map(|index| scale * index + shift);
        let last =
            if is_open { reached[0].max(reached[1]).max(dim.lower) } else { dim.lower + dim.extent - 1 };
        let as_declared =
            || Place { distribution: Distribution::new(code, cx.grid(), dim.lower, last), scale, shift };
        self.places.push(in_region.filter(|_| !is_piece).unwrap_or_else(as_declared));
    }

    /// The scale and shift of the index by which it follows a distribution, if it does.
    pub fn index_in(&self, distribution: &Distribution) -> Option<(i64, i64)> {
        self.places
            .iter()
            .find(|place| place.distribution == *distribution)
            .map(|place| (place.scale, place.shift))
    }

    /// Whether it follows an array that is `SPLIT`.
    pub fn follows_blocks(&self) -> bool {
        self.places.iter().any(|place| place.distribution.code < PER_BLOCK_LENGTH)
    }

    pub fn axes(&self) -> u8 {
        self.places
            .iter()
            .map(|place| &place.distribution)
            .chain(&self.own_distribution)
            .fold(0, |axes, distribution| axes | distribution.axes())
    }

    /// The values of the loop's variable on a PE.
    pub fn on(&self, pe: usize) -> Indices {
        let mut own = self.all.clone();
        if let Some(distribution) = &self.own_distribution {
            own = distribution
                .piece(distribution.piece_of_pe(pe), 0, own.len() - 1)
                .image(self.step, self.start);
        }
        for Place { distribution, scale, shift } in &self.places {
            let ends = [own.lo(), own.hi()].map(|index| scale * index + shift);
            let piece =
                distribution.piece(distribution.piece_of_pe(pe), ends[0].min(ends[1]), ends[0].max(ends[1]));
            own = own.intersect(&piece.preimage(*scale, *shift, own.lo(), own.hi()));
        }
        own
    }

    /// The lowest-numbered PE that runs an iteration.
    pub fn runner(&self, index: i64) -> usize {
        let numbered =
            self.own_distribution.iter().map(|distribution| (distribution, (index - self.start) / self.step));
        let placed = self.places.iter().map(|place| (&place.distribution, place.scale * index + place.shift));
        numbered
            .chain(placed)
            .map(|(distribution, index)| distribution.pe_of_piece(distribution.piece_at(index).0))
            .sum()
    }

    /// The serial loop's last iteration.
    pub fn last(&self) -> i64 {
        if self.step > 0 { self.all.hi() } else { self.all.lo() }
    }

    /// Where a set of iterations starts, as a number that rises in serial order.
    pub fn onset(&self, set: &Indices) -> i64 {
        if self.step > 0 { set.lo() } else { -set.hi() }
    }
}

/// Iterations as a `DO` statement gives them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub first: i64,
    pub last: i64,
    pub step: i64,
}

impl Run {
    pub fn count(self) -> i64 {
        (self.last - self.first) / self.step + 1
    }

    /// The first run of a set from `from` on, going by `step` or, if `strided`, by any multiple.
    pub fn next_in(set: &Indices, from: i64, step: i64, strided: bool) -> Option<Run> {
        let (first, end, run_end) = if step > 0 {
            let (first, end) = set.run_from(from)?;
            (first, set.hi(), end - 1)
        } else {
            let (start, end) =
                (!set.is_empty() && from >= set.lo()).then(|| set.run_before(from.min(set.hi())))?;
            (end - 1, set.lo(), start)
        };
        Some(match set.step() {
            Some(apart) if strided || apart == step.abs() => {
                Run { first, last: end, step: apart * step.signum() }
            }
            _ => Run { first, last: first + (run_end - first) / step * step, step },
        })
    }

    /// Gathers iterations, in the order given, into runs that go by `step`.
    pub fn gather(iterations: impl IntoIterator<Item = i64>, step: i64) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for index in iterations {
            match runs.last_mut() {
                Some(run) if run.last + step == index => run.last = index,
                _ => runs.push(Run { first: index, last: index, step }),
            }
        }
        runs
    }
}
