//! Array sections as compiled code describes them, and the elements that they come to.
//!
//! A *shape* is the size of an element and then the lower bound and extent of each dimension, as
//! the unit at hand declares them. A *section* is a count of loops and their numbers (it is empty
//! if one of them is), and then for each dimension a count of terms, a constant, and for each term
//! a coefficient and a loop's number. Then may follow *limits*: a dimension's number, and the least and
//! greatest subscript that it can really have if that lies outside the declared bounds.
//!
//! Declared bounds only give the strides. A section is the storage that its subscripts reach, also where they
//! wrap into another column or run on into another array of a `COMMON` block.

use std::ops::Range;
use std::rc::Rc;

use super::region::{self, Region, Storage};
use crate::arrays::coherence::Arrays;
use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::indices::{FAR, Indices};
use crate::arrays::sets::runs::Runs;
use crate::arrays::storage::layout::Layout;
use crate::interface::codes::{LOCAL, Mode, UNKNOWN};

/// More bytes than any storage has.
const LARGEST_SPAN: i64 = 1 << 48;

#[derive(Clone, Copy, Debug)]
pub struct Dim {
    pub lower: i64,
    pub extent: i64,
    /// In bytes.
    pub stride: i64,
}

/// An array as one unit sees it: perhaps a part of a region, and perhaps in another shape.
#[derive(Clone)]
pub struct View {
    pub region: Rc<Region>,
    /// Where it starts in the region, in bytes.
    pub origin: i64,
    pub element: i64,
    pub dims: Vec<Dim>,
    /// Whether its last extent is only the room that is left in the region.
    pub is_assumed: bool,
}

impl View {
    pub fn find(cx: &Arrays, start: Storage, shape: &[i64]) -> Option<View> {
        Some(View::of(region::find_array(cx, start.address())?, start, shape))
    }

    /// A view of an array that may be in no region: then it makes one of its own, which no other
    /// view shares.
    pub fn find_or_make(cx: &Arrays, start: Storage, shape: &[i64]) -> View {
        View::find(cx, start, shape).unwrap_or_else(|| {
            const ASSUMED: i64 = 1 << 32;
            let extents = shape[1..]
                .as_chunks::<2>()
                .0
                .iter()
                .map(|dim| if dim[1] == UNKNOWN { ASSUMED } else { dim[1] });
            let bytes = extents.fold(shape[0], i64::saturating_mul).min(ASSUMED);
            let layout = Layout { extents: vec![bytes], distributions: vec![None] };
            let region = Region::new(cx, start.bytewise(), LOCAL, layout);
            region.room.set([ASSUMED; 2]);
            View::of(Rc::new(region), start, shape)
        })
    }

    pub fn of(region: Rc<Region>, start: Storage, shape: &[i64]) -> View {
        let origin = start.address().wrapping_sub(region.storage.address()) as i64;
        let mut stride = shape[0];
        let dim = |&[lower, extent]: &[i64; 2]| {
            let room = (region.bytes() - origin + stride - 1).max(0) / stride.max(1);
            let dim = Dim { lower, extent: if extent == UNKNOWN { room } else { extent }, stride };
            stride *= dim.extent;
            dim
        };
        let dims = shape[1..].as_chunks().0.iter().map(dim).collect();
        View { region, origin, element: shape[0], dims, is_assumed: shape.last() == Some(&UNKNOWN) }
    }

    /// Its first element's indices in the region, if its dimensions are the region's first ones.
    pub fn corner(&self) -> Option<Vec<i64>> {
        let (region, inner) = (&self.region, self.dims.len().saturating_sub(1));
        let alike = self.element == region.storage.element
            && self.origin % self.element == 0
            && (0..region.bytes()).contains(&self.origin)
            && self.dims.len() <= region.extents.len()
            && self.dims[..inner].iter().zip(&region.extents).all(|(dim, &extent)| dim.extent == extent);
        let mut offset = self.origin / region.storage.element;
        let index = |extent: &i64| {
            let index = offset % extent;
            offset /= extent;
            index
        };
        alike.then(|| region.extents.iter().map(index).collect())
    }

    /// The part of a span of bytes that lies in the region or the room round it, if it does not keep to the region.
    fn out_of_bounds(&self, start: i64, end: i64) -> Option<(i64, i64)> {
        let ([before, after], bytes) = (self.region.room.get(), self.region.bytes());
        let (start, end) = (start.max(-before), end.min(bytes + after));
        (start < end && (start < 0 || end > bytes)).then_some((start, end))
    }

    /// The region's elements at these indices, from 0, and whether they are no more than those.
    fn elements(&self, indices: &[Indices]) -> (Elements, bool) {
        let region = &self.region;
        if let Some(corner) = self.corner() {
            let shifted = |(dim, &start): (usize, &i64)| match indices.get(dim) {
                Some(set) => set.image(1, start),
                None => Indices::interval(start, start),
            };
            let mut block: Vec<Indices> = corner.iter().enumerate().map(shifted).collect();
            let last = block.len() - 1;
            if block[..last]
                .iter()
                .zip(&region.extents)
                .all(|(set, &extent)| set.lo() >= 0 && set.hi() < extent)
            {
                block[last] = block[last].clip(0, region.extents[last] - 1);
                return (Elements::Block(block), true);
            }
        }
        let size = region.storage.element;
        let aligned = self.element % size == 0 && self.origin % size == 0;
        let unit = if aligned { size } else { 1 };
        let mut exact = aligned;
        let mut linear = Indices::interval(self.origin / unit, (self.origin + self.element) / unit - 1);
        for (set, dim) in indices.iter().zip(&self.dims) {
            let (sum, fits) = linear.sum(&set.image(dim.stride / unit, 0));
            (linear, exact) = (sum, exact && fits);
        }
        let linear = linear.clip(0, region.bytes() / unit - 1);
        if aligned && region.extents.len() == 1 {
            return (Elements::Block(vec![linear]), exact);
        }
        let widened = |(start, end): (i64, i64)| (start * unit / size, (end * unit + size - 1) / size);
        (Elements::Runs(Runs::from_sorted(linear.runs().map(widened))), exact)
    }
}

/// The addresses of a section, if it is plainly one stretch of a region's elements, as a column or a small matrix is.
/// That takes far less work than its [`Cover`].
#[inline]
pub fn stretch(
    region: &Region,
    start: Storage,
    shape: &[i64],
    ranges: &[i64],
    words: &[i64],
) -> Option<Range<usize>> {
    let (&count, words) = words.split_first()?;
    let (guards, mut words) = words.split_at_checked(count as usize)?;
    let values = |number: i64| {
        let &[first, last, step] = ranges.get(3 * number as usize..)?.first_chunk()?;
        (step == 1 && first <= last).then_some([first, last])
    };
    guards.iter().try_for_each(|&number| values(number).map(|_| ()))?;
    let (mut stride, mut offset, mut bytes, mut swept) = (shape[0], 0_i64, shape[0], 0_u64);
    for &[lower, extent] in shape[1..].as_chunks().0 {
        let (first, last);
        (first, last, words) = match *words {
            [0, constant, ref rest @ ..] => (constant, constant, rest),
            // A loop that moves two subscripts makes a diagonal.
            [1, constant, 1, number @ 0..64, ref rest @ ..] if swept >> number & 1 == 0 => {
                swept |= 1 << number;
                let [first, last] = values(number)?;
                (first.checked_add(constant)?, last.checked_add(constant)?, rest)
            }
            _ => return None,
        };
        let (from, to) = (first.checked_sub(lower)?, last.checked_sub(lower)?);
        (from >= 0 && (to < extent || extent == UNKNOWN) && (from == to || bytes == stride)).then_some(())?;
        offset = offset.checked_add(from.checked_mul(stride)?)?;
        bytes = bytes.checked_mul((to - from).checked_add(1)?)?;
        stride = stride.checked_mul(extent)?;
    }
    let at = offset.checked_add(start.address().wrapping_sub(region.storage.address()) as i64)?;
    let size = region.storage.element;
    let is_within = at >= 0 && bytes > 0 && at.checked_add(bytes)? <= region.bytes();
    let address = region.storage.address().wrapping_add(at as usize);
    (is_within && shape[0] == size && at % size == 0).then(|| address..address + bytes as usize)
}

#[derive(Clone)]
struct Subscript {
    constant: i64,
    /// Coefficients and loops.
    terms: Vec<(i64, usize)>,
}

#[derive(Clone)]
pub struct Section {
    pub view: View,
    pub guards: Vec<usize>,
    /// `None` where the subscript may be anything.
    subscripts: Vec<Option<Subscript>>,
    /// For some dimensions, the indices from 0 that a subscript keeps to, if it passes its bounds.
    limits: Vec<(usize, [i64; 2])>,
    /// Whether a subscript that may be anything runs on through all the columns.
    spills: bool,
    is_unlimited: bool,
    /// Whether it is only fetched, so that a few more elements do no harm.
    is_fetched: bool,
}

/// The storage that a section comes to, for some values of its loops.
pub struct Cover {
    pub elements: Elements,
    /// Whether it is what the description says and no more, and does not wrap.
    pub as_described: bool,
    /// Whether a subscript before the last passes its bounds. The compiler cannot then have kept the PEs apart.
    pub wraps: bool,
    /// If it reaches into the room round the region: the bytes that it spans, counted from the region's start.
    pub out_of_bounds: Option<(i64, i64)>,
}

impl Section {
    pub fn new(view: View, words: &[i64], how: Mode) -> Section {
        let (spills, is_fetched) = (
            how.intersects(Mode::SPILLS),
            !how.intersects(Mode::WRITE | Mode::MAY_DEPEND | Mode::ACCUMULATE | Mode::LAST),
        );
        let mut words = words.iter();
        let mut next = || *words.next().expect("a section is complete");
        let guards = (0..next()).map(|_| next() as usize).collect();
        let subscript = |_| {
            let count = Some(next()).filter(|&count| count != UNKNOWN)?;
            Some(Subscript {
                constant: next(),
                terms: (0..count).map(|_| (next(), next() as usize)).collect(),
            })
        };
        let subscripts = view.dims.iter().map(subscript).collect();
        let limit = |&[number, lo, hi]: &[i64; 3]| {
            (number as usize, [lo, hi].map(|end| end.saturating_sub(view.dims[number as usize].lower)))
        };
        let limits = words.as_slice().as_chunks().0.iter().map(limit).collect();
        let is_unlimited = how.intersects(Mode::UNLIMITED);
        Section { subscripts, limits, view, guards, spills, is_unlimited, is_fetched }
    }

    /// The same storage, as far as it lies in another region.
    pub fn over(&self, region: Rc<Region>) -> Section {
        let shift = self.view.region.storage.address().wrapping_sub(region.storage.address()) as i64;
        Section {
            view: View { region, origin: self.view.origin + shift, ..self.view.clone() },
            ..self.clone()
        }
    }

    /// A dimension's index from 0, as a constant and terms. Past the view's last dimension it is 0.
    pub fn subscript(&self, dim: usize) -> Option<(i64, &[(i64, usize)])> {
        let Some(subscript) = self.subscripts.get(dim) else { return Some((0, &[])) };
        subscript
            .as_ref()
            .map(|Subscript { constant, terms }| (constant - self.view.dims[dim].lower, &terms[..]))
    }

    pub fn varies_with(&self, number: usize) -> bool {
        self.subscripts.iter().flatten().any(|subscript| subscript.terms.iter().any(|term| term.1 == number))
    }

    /// What it comes to when each loop takes the values that `values` gives for its number.
    pub fn cover(&self, values: &dyn Fn(usize) -> Indices) -> Cover {
        let nothing =
            Cover { elements: Elements::none(), as_described: true, wraps: false, out_of_bounds: None };
        if self.guards.iter().any(|&number| values(number).is_empty()) {
            return nothing;
        }
        if self.is_unlimited {
            let (elements, out_of_bounds) =
                (self.view.region.everything(), self.view.out_of_bounds(-FAR, FAR));
            return Cover { elements, as_described: false, wraps: true, out_of_bounds };
        }
        // Where a vector may run on from one column into any other, the compiler cannot have kept the PEs apart.
        let mut wraps = self.spills && self.subscripts.iter().rev().skip(1).any(Option::is_none);
        let (mut as_described, mut span) = (true, (self.view.origin, self.view.origin + self.view.element));
        let mut indices = Vec::with_capacity(self.subscripts.len());
        for (number, (subscript, dim)) in self.subscripts.iter().zip(&self.view.dims).enumerate() {
            let limits = self.limits.iter().find(|limits| limits.0 == number).map(|limits| limits.1);
            let (farthest, default) =
                (LARGEST_SPAN / dim.stride.max(1), if subscript.is_some() { FAR } else { 0 });
            let [least, most] = limits.unwrap_or([-default, default]);
            let (lo, most) = (least.clamp(-farthest, 0), most.clamp(0, farthest));
            let hi = most.max(dim.extent - 1);
            let mut set = Indices::interval(lo, if dim.extent == 0 && most == 0 { -1 } else { hi });
            if let Some(Subscript { constant, terms }) = subscript {
                let mut terms: Vec<_> =
                    terms.iter().map(|&(scale, number)| values(number).image(scale, 0)).collect();
                terms.sort_by_key(|term| term.hi() - term.lo());
                set = Indices::interval(constant - dim.lower, constant - dim.lower);
                for term in &terms {
                    let (sum, exact) = set.sum(term);
                    (set, as_described) = (sum, as_described && exact);
                }
            }
            if set.lo() < lo || set.hi() > hi {
                set = set.clip(lo, hi);
            }
            if set.is_empty() {
                return nothing;
            }
            wraps |= number + 1 < self.subscripts.len() && (set.lo() < 0 || set.hi() >= dim.extent);
            // A declared bound alone is no sign that the program goes so far.
            let last = if subscript.is_some() { set.hi() } else { most };
            span = (span.0 + set.lo() * dim.stride, span.1 + last * dim.stride);
            if wraps && subscript.is_none() && limits.is_none() && number + 1 == self.subscripts.len() {
                // It may pass its own bounds by as much as the subscripts before it bring the element back.
                let reach = |end: fn(&Indices) -> i64| -> i64 {
                    let bytes = indices.iter().zip(&self.view.dims).map(|(set, dim)| end(set) * dim.stride);
                    bytes.sum::<i64>().div_euclid(dim.stride.max(1))
                };
                set = Indices::interval(lo - reach(Indices::hi).max(0), hi - reach(Indices::lo).min(0));
            }
            indices.push(set);
        }
        // Laid out in a row, a strided block would be as many runs as it has elements.
        if let [first, _, ..] = &mut indices[..]
            && self.is_fetched
            && self.view.region.extents.len() == 1
            && first.step().is_some_and(|step| step <= 4)
        {
            *first = Indices::interval(first.lo(), first.hi());
        }
        let (elements, exact) = self.view.elements(&indices);
        let out_of_bounds = self.view.out_of_bounds(span.0, span.1);
        Cover { elements, as_described: as_described && exact && !wraps, wraps, out_of_bounds }
    }

    /// What it comes to over loops given as a start, an end and a step each.
    pub fn cover_over(&self, ranges: &[i64]) -> Cover {
        self.cover(&|number| {
            Indices::of_loop(ranges[3 * number], ranges[3 * number + 1], ranges[3 * number + 2])
        })
    }
}
