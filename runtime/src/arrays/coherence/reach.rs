//! How far from a PE the owners of what it touches can be. Most references stay in the PE's own
//! piece or the next, and then planning need not look at every other PE.

use super::loops::Loop;
use super::section::Section;
use crate::arrays::sets::elements::Elements;
use crate::arrays::storage::layout::{Distribution, Layout, blend};
use crate::pe::Pe;

/// On fewer PEs, a broadcast saves less than one message for all arrays does.
const SHORTEST_BROADCAST: usize = 4;

/// By default, anywhere.
#[derive(Clone, Default)]
pub struct Reach {
    /// By a distribution's axes: the most pieces from a PE's own to those that it touches, going round.
    pieces: [Option<i64>; 4],
    /// The axis along which all PEs read the same elements, which that row or column owns, and those.
    pub in_common: Option<(u8, Elements)>,
}

impl Reach {
    /// `bound` is the section over all iterations.
    pub fn of(section: &Section, loops: &[Loop], bound: &Elements) -> Reach {
        let mut reach = Reach::default();
        if let (Elements::Block(_), Some(corner)) = (bound, section.view.corner()) {
            for (dim, distribution) in section.view.region.layout().distributions.iter().enumerate() {
                if let Some(distribution) = distribution {
                    let pieces = if distribution.pieces == 1 {
                        Some(0)
                    } else {
                        pieces_apart(section, loops, dim, corner[dim], distribution)
                    };
                    reach.pieces[usize::from(distribution.axes())] = pieces;
                }
            }
        }
        reach
    }

    /// Looks for an axis along which a read is the same on all PEs.
    pub fn find_common(&mut self, cx: &Pe, section: &Section, loops: &[Loop]) {
        let (layout, me) = (section.view.region.layout(), cx.me());
        let is_distributed =
            |axes: u8| layout.distributions.iter().flatten().any(|distribution| distribution.axes() == axes);
        let is_common = |&axis: &u8| {
            let is_alike = |(number, each): (usize, &Loop)| {
                each.axes() & axis == 0
                    || each.axes() == axis && each.all.len() > 1 && !section.varies_with(number)
            };
            cx.team(axis).len() >= SHORTEST_BROADCAST
                && is_distributed(axis)
                && (!is_distributed(3 - axis) || self.pieces[usize::from(3 - axis)] == Some(0))
                && loops.iter().enumerate().all(is_alike)
        };
        self.in_common = [1, 2].into_iter().find(is_common).map(|axis| {
            let values = |number: usize| match &loops[number] {
                each if each.axes() == axis => each.all.clone(),
                each => each.on(me),
            };
            (axis, section.cover(&values).elements)
        });
    }

    /// The other PEs along `axes` that may own what this one touches, or touch what it owns.
    pub fn partners(&self, cx: &Pe, layout: &Layout, axes: u8) -> impl Iterator<Item = usize> + use<> {
        let (grid, me) = (cx.grid(), cx.me());
        let (mut near, mut narrowed) = (vec![0], 0);
        for distribution in
            layout.distributions.iter().flatten().filter(|distribution| distribution.axes() & !axes == 0)
        {
            if let Some(most) =
                self.pieces[usize::from(distribution.axes())].filter(|most| 2 * most < distribution.pieces)
            {
                let own = distribution.piece_of_pe(me);
                let moved = |pe: usize| {
                    (own - most..=own + most).map(move |piece| {
                        pe + distribution.pe_of_piece(piece.rem_euclid(distribution.pieces))
                    })
                };
                near = near.into_iter().flat_map(moved).collect();
                narrowed |= distribution.axes();
            }
        }
        let line = move |pe| grid.team(blend(grid, pe, narrowed, me), axes & !narrowed).members();
        near.into_iter().flat_map(line).filter(move |&other| other != me)
    }
}

/// Compares a subscript with the index by which a loop round it follows the same distribution.
fn pieces_apart(
    section: &Section,
    loops: &[Loop],
    dim: usize,
    corner: i64,
    distribution: &Distribution,
) -> Option<i64> {
    let (number, (scale, shift)) =
        section.guards.iter().find_map(|&number| Some((number, loops[number].index_in(distribution)?)))?;
    let (constant, terms) = section.subscript(dim)?;
    // The sum of a scattered set and another may come out as its hull.
    if terms.len() > 1 && !distribution.is_split() {
        return None;
    }
    let own = terms.iter().position(|term| term.1 == number);
    let others = terms.iter().enumerate().filter(|(at, _)| Some(*at) != own).map(|(_, term)| *term);
    let mut ends = [corner + constant - shift; 2];
    for (factor, number) in others.chain([(own.map_or(0, |at| terms[at].0) - scale, number)]) {
        let values = &loops[number].all;
        let (a, b) = (factor.checked_mul(values.lo())?, factor.checked_mul(values.hi())?);
        ends = [ends[0].checked_add(a.min(b))?, ends[1].checked_add(a.max(b))?];
    }
    let indices = ends[0].unsigned_abs().max(ends[1].unsigned_abs());
    Some(indices.div_ceil(distribution.block() as u64).min(distribution.pieces as u64) as i64)
}
