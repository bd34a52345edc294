//! Changes an array's layout: for `DISTRIBUTE`, and for a directive on a dummy argument.
//!
//! A layout decides speed alone. So a request is passed over where the unit's view of the array
//! is not the array's own shape, and loops then fetch what they need.

use std::rc::Rc;

use super::exchange::Exchange;
use super::region::{Coherence, Region, Storage};
use super::section::View;
use super::uses::{Kind, Scope, Use};
use crate::arrays::coherence::Arrays;
use crate::arrays::sets::elements::Elements;
use crate::arrays::storage::layout::{Distribution, Layout};

/// An array that is passed to a routine, and the caller's layout.
pub(super) type CallersLayout = (Rc<Region>, Rc<Layout>);

fn matching(cx: &Arrays, start: Storage, shape: &[i64]) -> Option<(View, Vec<i64>)> {
    let view = View::find(cx, start, shape).filter(|view| !view.region.is_local() && cx.count() > 1)?;
    let corner = view.corner().filter(|corner| corner.len() == view.dims.len())?;
    Some((view, corner))
}

/// Distributes the `SPLIT` dimensions over new ranges: a first and a last index for each dimension.
pub fn distribute_over(cx: &Arrays, start: Storage, shape: &[i64], ranges: &[i64]) {
    let Some((view, corner)) = matching(cx, start, shape) else { return };
    let mut layout = (*view.region.layout()).clone();
    for (dim, distribution) in layout.distributions.iter_mut().enumerate() {
        if let Some(distribution) = distribution.as_mut().filter(|distribution| distribution.is_split()) {
            let index = |side: usize| ranges[2 * dim + side] - view.dims[dim].lower + corner[dim];
            *distribution = Distribution::new(
                distribution.code,
                cx.grid(),
                index(0),
                index(1).min(layout.extents[dim] - 1),
            );
        }
    }
    change(cx, &view.region, Rc::new(layout));
}

/// Gives an array these distributions until [`leave_call`].
pub fn enter_call(cx: &Arrays, start: Storage, shape: &[i64], distributions: &[i64]) {
    let before = matching(cx, start, shape).map(|(view, corner)| {
        let before = view.region.layout();
        let distribution = |(dim, &code): (usize, &i64)| match before.distributions[dim] {
            Some(same) if same.code == code => Some(same),
            _ => (code != 0).then(|| {
                Distribution::new(code, cx.grid(), corner[dim], corner[dim] + view.dims[dim].extent - 1)
            }),
        };
        let distributions: Vec<_> = distributions.iter().enumerate().map(distribution).collect();
        if distributions.iter().any(Option::is_some) {
            change(cx, &view.region, Rc::new(Layout { extents: before.extents.clone(), distributions }));
        }
        (view.region, before)
    });
    cx.callers.borrow_mut().push(before);
}

pub fn leave_call(cx: &Arrays) {
    if let Some((region, layout)) = cx.callers.borrow_mut().pop().flatten() {
        change(cx, &region, layout);
    }
}

fn change(cx: &Arrays, region: &Rc<Region>, layout: Rc<Layout>) {
    if *region.layout() == *layout {
        return;
    }
    if let Coherence::Home(copies) = &region.coherence {
        let bound = copies.borrow().stale.clone().unwrap_or_else(Elements::none);
        let (new, stale) = (layout.clone(), bound.clone());
        let of = Rc::new(move |pe| new.share(&stale, pe));
        let read = Use { of, axes: layout.axes(), ..Use::by_all(region, Kind::Read, bound) };
        Exchange::new(cx, Scope::EVERYONE, vec![read]).fetch(cx);
    }
    region.set_layout(cx, layout);
}
