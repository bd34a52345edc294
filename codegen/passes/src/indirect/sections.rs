//! Finds the elements that a view lies over, so that `column(i)` can be written `a(i, j)`.
//!
//! The view's address is divided by the array's strides. Whatever subscripts that gives lead to the same address.

use oxyc_analysis::affine::Poly;
use oxyc_ir::build::{add, mul, sub};
use oxyc_ir::{Expr, ExprKind, Field, Place, Projection, Records, Storage, Type, Unit, VarId};

use super::algebra::{Leaves, gathered};

pub struct Section {
    /// The view's first element.
    pub first: Place,
    /// For each of its dimensions: which index of that place moves, by what step, and the lower bound.
    moves: Vec<(usize, Expr, Expr)>,
}

impl Section {
    pub fn of(records: &Records, unit: &Unit, view: VarId) -> Option<Section> {
        let (declared, mut leaves) = (&unit.vars[view], Leaves::default());
        let own = declared.indirect().filter(|_| declared.ty != Type::Char)?;
        let address = leaves.polynomial(&own.base);
        let (symbol, array) = leaves.0.iter().enumerate().find_map(|(symbol, leaf)| match leaf.kind {
            ExprKind::Field(array, Field::Base) => Some((symbol, array)),
            _ => None,
        })?;
        let (parent, descriptor) = (&unit.vars[array], unit.descriptor(array));
        let mut rest = address - Poly::symbol(symbol);
        if parent.ty == Type::Char || parent.storage == Storage::Procedure || rest.mentions(&symbol) {
            return None;
        }
        let step = |dim| leaves.polynomial(&mul(descriptor.stride(dim), descriptor.span()));
        let mut steps: Vec<_> = (0..parent.dims.len()).map(step).collect();
        let mut subscripts = Vec::new();
        for (dim, step) in steps.iter().enumerate().rev() {
            let (quotient, is_sure) = divide(&mut rest, step)?;
            // The subscripts of a temporary are believed to be within its bounds.
            (is_sure || !parent.temporary).then_some(())?;
            let subscript = add(leaves.expr(&quotient), descriptor.lower(dim));
            subscripts.insert(0, gathered(&subscript));
        }
        let (mut first, mut ty) = (Place::element(array, subscripts), parent.ty);
        let mut offset = u64::try_from(rest.as_constant()?).ok()?;
        while ty != declared.ty {
            let mut components = records.of(ty)?.components.iter();
            let (id, component) =
                components.find(|(_, each)| (each.offset..each.offset + each.bytes()).contains(&offset))?;
            first.project(Projection::Component(id));
            (ty, offset) = (component.ty, offset - component.offset);
            let (mut step, mut subscripts) = (ty.bytes(), Vec::new());
            for (dim, extent) in component.dims.iter().zip(component.extents()) {
                subscripts.push(Expr::long(dim.start() + (offset / step % extent) as i64));
                steps.push(Poly::constant(step as i64));
                step *= extent;
            }
            if !subscripts.is_empty() {
                first.project(Projection::Element(subscripts));
                offset %= ty.bytes();
            }
        }
        let mut moves = Vec::new();
        for (dim, stride) in own.strides.iter().enumerate() {
            let bytes = leaves.polynomial(&mul(stride, &own.span));
            // The array's own dimensions have longer steps than those of its components.
            let order = (0..parent.dims.len()).rev().chain((parent.dims.len()..steps.len()).rev());
            let exact =
                |index: usize| Some((index, bytes.divide(&steps[index]))).filter(|each| each.1.1.is_zero());
            let (index, (step, _)) = order.into_iter().find_map(exact)?;
            // Only a unit step is sure to stay in its dimension, as a component's subscripts must.
            let is_believed = index >= parent.dims.len() || parent.temporary && parent.dims.len() > 1;
            let is_repeated = moves.iter().any(|&(other, _, _)| other >= index);
            if is_believed
                && (is_repeated
                    || step.as_constant() != Some(1)
                    || !fits(records, unit, view, dim, &first, index))
            {
                return None;
            }
            moves.push((index, leaves.expr(&step), declared.dims[dim].lower.clone().to(Type::LONG)));
        }
        (offset == 0).then_some(Section { first, moves })
    }

    /// The same place as one of the view's, which is no whole array.
    pub fn locate(&self, place: &Place) -> Place {
        let mut found = self.first.clone().at(place.span);
        for ((index, step, lower), subscript) in self.moves.iter().zip(place.subscripts()) {
            let own = found.indices_mut().nth(*index).expect("the place has that index");
            *own = gathered(&add(&*own, mul(sub(crate::integers::widened(subscript), lower), step)));
        }
        let rest = &place.path()[usize::from(!self.moves.is_empty())..];
        rest.iter().for_each(|step| found.project(step.clone()));
        found
    }
}

/// Whether a dimension of a view is no longer than the one that it runs along, so that it does not wrap into the next.
fn fits(records: &Records, unit: &Unit, view: VarId, dim: usize, first: &Place, index: usize) -> bool {
    let parent = &unit.vars[first.var];
    let components = records.selected(parent.ty, first);
    let mut dims = parent.dims.iter().cloned().chain(components.iter().flat_map(|each| each.0.shape()));
    let counts = dims.nth(index).and_then(|along| along.count()).zip(unit.vars[view].dims[dim].count());
    let flat = |count: Expr| match count.kind {
        ExprKind::Intrinsic(_, operands) => gathered(&operands[0]),
        _ => count,
    };
    counts.is_some_and(|(room, count)| match room.as_int().zip(count.as_int()) {
        Some((room, count)) => count <= room,
        None => room == count || flat(room.clone()) == flat(count.clone()) || room == flat(count),
    })
}

/// Takes whole steps out of an offset, and says whether no other number of them could be meant.
fn divide(offset: &mut Poly<usize>, step: &Poly<usize>) -> Option<(Poly<usize>, bool)> {
    let (mut quotient, mut rest) = offset.divide(step);
    let mut is_sure = true;
    if let Some(bytes) = step.as_constant() {
        is_sure = rest.as_constant().is_some();
        // A subscript that varies is most likely near its lower bound when its variable is 0.
        let slack = if is_sure { 0 } else { bytes / 2 };
        let more = (rest.constant_term() + slack).checked_div_euclid(bytes)?;
        (quotient, rest) = (quotient + more, rest - more * bytes);
    }
    *offset = rest;
    Some((quotient, is_sure))
}
