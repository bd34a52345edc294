//! Which iterations of a loop add to totals that other PEs add to as well. Only those need to defer their terms.

use std::rc::Rc;

use super::access::Access;
use super::plan::Plan;
use super::schedule::Schedule;
use crate::arrays::coherence::committers::Committers;
use crate::arrays::coherence::loops::Run;
use crate::arrays::sets::indices::Indices;
use crate::arrays::sets::runs::Runs;

/// How many sections are tried for one access, in the search for the iterations that are free of it.
const MOST_HALVINGS: usize = 96;

/// Adds the iterations whose section meets `contested`, by halving.
fn search(plan: &Plan, sum: &Access, contested: &Runs, found: &mut Vec<(i64, i64)>) {
    let (own, extents) = (&plan.own[0], &sum.section.view.region.extents);
    let meets = |values: &Indices| {
        let set = sum.section.cover(&|number| if number == 0 { values } else { &plan.own[number] }.clone());
        !set.elements.among(contested, extents).is_empty()
    };
    let (mut waiting, mut tries) = (std::collections::VecDeque::from([own.clone()]), 0);
    while let Some(values) = waiting.pop_front() {
        tries += 1;
        let (lo, hi) = (values.lo(), values.hi());
        match () {
            () if values.is_empty() || !meets(&values) => {}
            () if lo == hi || tries > MOST_HALVINGS || !sum.section.varies_with(0) => {
                found.push((lo, hi + 1))
            }
            () => {
                waiting.extend([values.clip(lo, lo + (hi - lo) / 2), values.clip(lo + (hi - lo) / 2 + 1, hi)])
            }
        }
    }
}

/// The values of the outer loop at which this PE may add to a contested element, or a few more.
pub fn contested_iterations(plan: &Plan, schedule: Option<&Schedule>, arrays: &[Rc<Committers>]) -> Runs {
    let mut found = Vec::new();
    for (number, sum) in plan.accesses.iter().enumerate().filter(|each| each.1.is_ordered_sum()) {
        let same = arrays.iter().filter(|each| Rc::ptr_eq(&each.region, &sum.section.view.region));
        for contested in same.map(|each| &each.contested).filter(|each| !each.is_empty()) {
            match schedule.filter(|_| plan.inspected[number]) {
                Some(schedule) => {
                    let spans = schedule.spans.iter().filter(|span| span.access == number);
                    found.extend(
                        spans.filter(|span| contested.meets(span.offsets)).map(|span| span.iterations),
                    );
                }
                None => search(plan, sum, contested, &mut found),
            }
        }
    }
    Runs::from_unsorted(found)
}

/// The first iterations of a run that are alike, and whether they are contested.
pub fn first_part(contested: &Runs, run: Run) -> (Run, bool) {
    let all = contested.as_slice();
    let after = all.partition_point(|each| each.1 <= run.first);
    let holder = all.get(after).filter(|each| each.0 <= run.first);
    let furthest = match (holder, run.step > 0) {
        (Some(holder), true) => Some(holder.1 - 1),
        (Some(holder), false) => Some(holder.0),
        (None, true) => all.get(after).map(|next| next.0 - 1),
        (None, false) => after.checked_sub(1).map(|before| all[before].1),
    };
    let steps = furthest.map_or(i64::MAX, |index| (index - run.first) / run.step).min(run.count() - 1);
    (Run { last: run.first + steps * run.step, ..run }, holder.is_some())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_cut_where_contention_changes() {
        let contested = Runs::from_sorted([(5, 8), (20, 21)]);
        let part = |first, last, step| {
            let (run, is_contested) = first_part(&contested, Run { first, last, step });
            (run.last, is_contested)
        };
        assert_eq!([part(1, 30, 1), part(5, 30, 2), part(9, 30, 2)], [(4, false), (7, true), (19, false)]);
        assert_eq!([part(30, 1, -3), part(20, 1, -1), part(4, 1, -1)], [(21, false), (20, true), (1, false)]);
    }
}
