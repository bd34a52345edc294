//! Scalar replacement in a jammed loop, for the elements that LLVM cannot tell from their neighbours.

use oxyc_ir::build;
use oxyc_ir::source::Span;
use oxyc_ir::{Block, Expr, Place, StmtKind, VarId, visit};

use super::dependence::{Avoided, distance};
use super::nest::{Access, Motion, Nest};
use super::scope::Scope;
use super::terms;

pub struct Registers {
    outer: VarId,
    /// Elements that all the jammed iterations use in turn, and whether they assign them.
    shared: Vec<(Place, bool)>,
    /// Elements that the inner loop only reads, and that stay the same throughout it.
    steady: Vec<Place>,
}

impl Registers {
    /// Chooses among the elements of arrays that the innermost loop `level` assigns.
    pub fn choose(nest: &Nest, level: usize, avoided: &mut Avoided) -> Registers {
        let mut chosen =
            Registers { outer: nest.levels[0].counted.var, shared: Vec::new(), steady: Vec::new() };
        if !nest.levels[level].counted.body.iter().all(|stmt| matches!(stmt.kind, StmtKind::Assign(..))) {
            return chosen;
        }
        let accesses: Vec<_> = nest
            .accesses_in(level)
            .filter(|access| {
                !access.subscripts.is_empty() && !access.place.has_component() && nest.orders(access)
            })
            .collect();
        for (position, &access) in accesses.iter().enumerate() {
            let of_array = || accesses.iter().filter(|other| other.place.var == access.place.var);
            let assigned = of_array().any(|other| other.writes && other.place == access.place);
            let rivals: Vec<_> = of_array()
                .filter(|other| other.place != access.place && (assigned || other.writes))
                .collect();
            let is_first = accesses[..position].iter().all(|earlier| earlier.place != access.place);
            if !is_first || rivals.is_empty() || access.subscripts.contains(&None) {
                continue;
            }
            let steady = !assigned && nest.motion(access, level) == Motion::Still;
            // A register holds a steady element for the whole inner loop, and a shared one for one iteration of it.
            let alike = &access.levels[1..access.levels.len() - usize::from(steady)];
            let meets = |rival: &&&Access| {
                let same = alike.iter().map(|&level| distance(level));
                same.fold(nest.meeting(access, rival), |meeting, value| meeting.with_zero(value))
                    .is_possible()
            };
            let values: Option<Vec<_>> = rivals
                .iter()
                .copied()
                .filter(meets)
                .map(|rival| nest.value_to_avoid(access, rival))
                .collect();
            match values {
                Some(_) if steady => chosen.steady.push(access.place.clone()),
                Some(_) if nest.motion(access, 0) == Motion::Still => {
                    chosen.shared.push((access.place.clone(), assigned))
                }
                _ => continue,
            }
            avoided.extend(values.into_iter().flatten());
        }
        chosen
    }

    /// Rewrites the jammed body, given each copy's value of the outer variable. Returns what goes before the loop.
    pub fn apply(self, scope: &mut Scope, span: Span, values: &[Expr], body: &mut Block) -> Block {
        let instance = |place: &Place, value: &Expr| {
            let subscripts =
                place.subscripts().iter().map(|index| terms::substituted(index, self.outer, value));
            place.clone().with_subscripts(subscripts.collect())
        };
        let assign = |target, value| build::assign(span, target, value);
        let mut hold = |place: &Place, body: &mut Block| {
            let array = scope.unit.vars[place.var].clone();
            let register = Place::of(scope.new_scratch(&array.name, array.ty));
            visit::block_places_mut(body, &mut |other| {
                if other == place {
                    *other = register.clone();
                }
            });
            [
                assign(register.clone(), Expr::load(array.ty, place.clone())),
                assign(place.clone(), Expr::load(array.ty, register)),
            ]
        };
        for (place, assigned) in &self.shared {
            let [load, store] = hold(&instance(place, &values[0]), body);
            body.insert(0, load);
            body.extend(assigned.then_some(store));
        }
        let steady = self.steady.iter().flat_map(|place| values.iter().map(|value| instance(place, value)));
        steady.map(|place| hold(&place, body)).map(|[load, _]| load).collect()
    }
}
