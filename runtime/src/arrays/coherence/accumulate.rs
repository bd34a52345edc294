//! Array reductions and scatter-adds. Each PE accumulates into its own copy of the elements that it
//! touches, and the parts are then combined in the order of the PEs. A sum that keeps its serial order has no parts,
//! but [committers](super::committers).

use std::cell::RefCell;
use std::rc::Rc;

use super::committers::Committers;
use super::operator::Operator;
use super::region::{Coherence, Region};
use super::uses::{Kind, Scope, Use};
use crate::arrays::sets::elements::{self, Elements};
use crate::arrays::sets::runs::Runs;
use crate::arrays::storage::memory::Places;
use crate::grid::Team;
use crate::interface::codes::op;
use crate::pe::Pe;
use crate::pe::{collective, comm};

pub struct Accumulation {
    region: Rc<Region>,
    operator: Operator,
    team: Team,
    scope: Scope,
    sums: Vec<Use>,
    pub bound: Elements,
    way: Way,
}

enum Way {
    InOrder(Rc<Committers>),
    /// Every PE gets every total.
    Replicated(Runs, Places),
    ToOwners {
        /// What starts from the identity.
        cleared: Places,
        sends: Vec<(usize, Places)>,
        receives: Vec<(usize, Places)>,
        /// An owner that has replicas must add in the same order as they do, so it sets its old
        /// values aside and sends its part to itself.
        set_aside: Places,
        old_values: RefCell<Vec<u8>>,
    },
}

fn touched(sums: &[Use], pes: impl Iterator<Item = usize>) -> Runs {
    let sets: Vec<Elements> = pes.flat_map(|pe| sums.iter().map(move |sum| (sum.of)(pe))).collect();
    elements::union(&sets, &sums[0].region.extents)
}

impl Accumulation {
    /// The uses have one region, operator and set of axes.
    pub fn new(cx: &Pe, scope: Scope, sums: &[Use]) -> Accumulation {
        let (region, me) = (sums[0].region.clone(), cx.me());
        let Kind::Sum(operator) = sums[0].kind else { unreachable!("only sums accumulate") };
        let team = cx.team(sums[0].axes);
        let way = if operator.action() == op::IN_ORDER {
            Way::InOrder(Rc::new(Committers::new(cx, scope, sums, operator.bytes() as i64)))
        } else if scope.inside || region.is_local() {
            let all = touched(sums, team.members());
            Way::Replicated(all.clone(), region.places_of(all))
        } else {
            let layout = region.layout();
            let replicated = cx.team(sums[0].axes & !layout.axes()).len() > 1;
            let others = || team.members().filter(move |&pe| replicated || pe != me);
            let of = |pe| Elements::Runs(touched(sums, std::iter::once(pe)));
            let own = of(me);
            let parts = layout.divide(&own);
            let due = |owner| {
                parts
                    .iter()
                    .find(|part| part.0 == layout.home_of_pe(owner))
                    .map(|part| (owner, region.places([&part.1])))
            };
            let kept = layout.share(&own, me).to_runs(&region.extents);
            let all = own.to_runs(&region.extents);
            let receives = others().map(|pe| (pe, region.places([&layout.share(&of(pe), me)])));
            Way::ToOwners {
                cleared: region.places_of(if replicated { all } else { all.minus(&kept) }),
                sends: others().filter_map(due).collect(),
                receives: receives.filter(|part| part.1.bytes() > 0).collect(),
                set_aside: if replicated { region.places_of(kept) } else { Places::default() },
                old_values: RefCell::default(),
            }
        };
        let bound = if sums.len() == 1 { sums[0].bound.clone() } else { region.everything() };
        Accumulation { region, operator, team, scope, sums: sums.to_vec(), bound, way }
    }

    /// For a directory: who must hold the elements beforehand, and alone holds them afterwards.
    pub fn holders(&self) -> Option<Use> {
        if self.scope.inside || matches!(self.region.coherence, Coherence::Home(_)) {
            return None;
        }
        Some(match &self.way {
            Way::Replicated(all, _) => Use::by_all(&self.region, Kind::Write, Elements::Runs(all.clone())),
            Way::InOrder(committers) if self.region.is_local() => {
                Use::by_all(&self.region, Kind::Write, Elements::Runs(committers.shared.clone()))
            }
            Way::InOrder(_) | Way::ToOwners { .. } => Use::by_owners(
                &self.region,
                Kind::Write,
                Elements::Runs(touched(&self.sums, self.team.members())),
            ),
        })
    }

    /// The elements that this PE clears or accumulates into.
    pub fn changed(&self, cx: &Pe) -> Runs {
        match &self.way {
            // A PE that is alone makes all its updates itself, also on its copies of other teams' elements.
            Way::InOrder(committers) if self.team.len() == 1 => {
                committers.shared.union(&committers.contested)
            }
            Way::InOrder(committers) => committers.shared.clone(),
            Way::Replicated(all, _) => all.clone(),
            Way::ToOwners { .. } => touched(&self.sums, std::iter::once(cx.me())),
        }
    }

    pub fn committers(&self) -> Option<Rc<Committers>> {
        if let Way::InOrder(committers) = &self.way { Some(committers.clone()) } else { None }
    }

    pub fn open(&self, cx: &Pe) {
        let clear = |places: &Places| places.update(|bytes| self.operator.fill_with_identity(bytes));
        match &self.way {
            Way::InOrder(_) => {}
            Way::Replicated(..) if self.team.rank(cx.me()) == Some(0) => {}
            Way::Replicated(_, places) => clear(places),
            Way::ToOwners { cleared, set_aside, old_values, .. } => {
                *old_values.borrow_mut() = set_aside.read();
                clear(cleared);
            }
        }
    }

    /// Combines two PEs' parts. An element that one has not accumulated into keeps the other's bits, which need not
    /// be a number of this type at all.
    fn combine(&self, into: &mut [u8], from: &[u8]) {
        fn by_size<const SIZE: usize>(operator: Operator, into: &mut [u8], from: &[u8]) {
            const STRIP: usize = 256;
            let (mut untouched, mut before) = ([0; SIZE], [[0; SIZE]; STRIP]);
            operator.fill_with_identity(&mut untouched);
            for (into, from) in into.chunks_mut(STRIP * SIZE).zip(from.chunks(STRIP * SIZE)) {
                before.as_flattened_mut()[..into.len()].copy_from_slice(into);
                operator.combine(into, from);
                for ((total, a), b) in into.as_chunks_mut().0.iter_mut().zip(&before).zip(from.as_chunks().0)
                {
                    *total = if *b == untouched {
                        *a
                    } else if *a == untouched {
                        *b
                    } else {
                        *total
                    };
                }
            }
        }
        match self.operator.bytes() {
            4 => by_size::<4>(self.operator, into, from),
            8 => by_size::<8>(self.operator, into, from),
            16 => by_size::<16>(self.operator, into, from),
            _ => self.operator.combine(into, from),
        }
    }

    pub fn close(&self, cx: &Pe) {
        match &self.way {
            Way::InOrder(committers) => committers.share_totals(cx),
            Way::Replicated(_, places) if places.bytes() == 0 => {}
            Way::Replicated(_, places) => places.update(|bytes| {
                collective::all_reduce(cx, self.team, bytes, &mut |into, from| self.combine(into, from));
            }),
            Way::ToOwners { sends, receives, set_aside, old_values, .. } => {
                for (owner, places) in sends {
                    places.update(|bytes| comm::send(cx, *owner, bytes));
                }
                set_aside.write(&old_values.take());
                for (from, places) in receives {
                    let part = comm::recv(cx, *from);
                    places.update(|bytes| self.combine(bytes, &part));
                }
            }
        }
    }
}
