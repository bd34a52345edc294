//! Work arrays: vectors in which every iteration of a loop assigns the same elements, and reads only
//! those that it has assigned. Iterations that run together can then each have their own, so long
//! as the last iteration uses the real one.

use oxyc_ir::{Unit, Var, VarId, Within};

use super::inequalities::System;
use super::nest::{Access, Form, Nest, index, is_fixed};

/// Several copies of a larger one would not stay in the cache.
const LARGEST_BYTES: u64 = 64 << 10;

pub fn is_small(array: &Var) -> bool {
    array.dims.len() == 1 && array.bytes().is_some_and(|bytes| bytes <= LARGEST_BYTES)
}

pub fn is_work_array(unit: &Unit, nest: &Nest, var: VarId) -> bool {
    let declared = &unit.vars[var];
    let accesses: Vec<_> = nest.accesses.iter().filter(|access| access.place.var == var).collect();
    if !is_small(declared) || accesses.iter().any(|access| access.within < Within::Bounds) {
        return false;
    }
    let mut sweep =
        Sweep { nest, lowest: declared.dims[0].lower.as_int().unwrap_or(i64::MIN), assigned: None };
    accesses.chunk_by(|a, b| a.statement == b.statement).all(|statement| sweep.statement(statement).is_some())
}

struct Sweep<'n, 'a> {
    nest: &'n Nest<'a>,
    lowest: i64,
    /// The first and last of a run of elements that the iteration has assigned so far.
    assigned: Option<[Form; 2]>,
}

impl Sweep<'_, '_> {
    /// Goes through the accesses of one statement of the outer loop.
    fn statement(&mut self, accesses: &[&Access]) -> Option<()> {
        let mut after = None;
        let growth = accesses.iter().find(|access| access.writes && !self.covers(access));
        if let Some(write) = growth {
            let subscript = write.subscripts[0].clone().filter(|_| !write.conditional)?;
            let (first, last, upwards) = match write.levels[..] {
                [_] => (subscript.clone(), subscript.clone(), self.touches_end(&subscript, true)),
                [_, level] => {
                    let (step, [start, end]) = (
                        self.nest.levels[level].counted.step.as_int()?,
                        self.nest.levels[level].bounds.clone(),
                    );
                    let offset = subscript.clone() - Form::symbol(index(level));
                    (step.abs() == 1 && is_fixed(&offset)).then_some(())?;
                    (start? + &offset, end? + &offset, step > 0)
                }
                _ => return None,
            };
            (is_fixed(&first) && is_fixed(&last) && self.touches_end(&first, upwards)).then_some(())?;
            let kept = self.assigned.clone().map_or(first, |ends| ends[usize::from(!upwards)].clone());
            let run = |to: Form| Some(if upwards { [kept.clone(), to] } else { [to, kept.clone()] });
            self.assigned = run(subscript.clone() - if upwards { 1 } else { -1 });
            after = Some((run(subscript), run(last)));
        }
        for access in accesses {
            if let Some((just_after, _)) = after.as_ref().filter(|_| growth == Some(access)) {
                self.assigned = just_after.clone();
            }
            self.covers(access).then_some(())?;
        }
        if let Some((_, finally)) = after {
            self.assigned = finally;
        }
        Some(())
    }

    /// Whether a run that starts at `first` continues the assigned one, upwards or downwards.
    fn touches_end(&self, first: &Form, upwards: bool) -> bool {
        self.assigned.as_ref().is_none_or(|[low, high]| {
            (if upwards { first.clone() - high } else { low.clone() - first }).as_constant() == Some(1)
        })
    }

    fn covers(&self, access: &Access) -> bool {
        let (Some([low, high]), Some(subscript)) = (&self.assigned, &access.subscripts[0]) else {
            return false;
        };
        let mut system = System::new().with_not_negative(subscript.clone() - self.lowest);
        system
            .not_negative
            .extend(access.levels.iter().flat_map(|&level| self.nest.levels[level].range.clone()));
        [low.clone() - subscript, subscript.clone() - high]
            .into_iter()
            .all(|outside| !system.with_not_negative(outside - 1).may_hold())
    }
}
