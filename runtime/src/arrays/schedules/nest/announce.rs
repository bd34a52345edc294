//! Turns sets that each PE alone has found into an exchange that all agree on.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::plan::Plan;
use crate::arrays::coherence::Arrays;
use crate::arrays::coherence::exchange::Exchange;
use crate::arrays::coherence::region::{Coherence, Region};
use crate::arrays::coherence::uses::{Kind, Use};
use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::runs::{Runs, put, take};
use crate::arrays::storage::layout::blend;
use crate::pe::collective;

/// Tells the other PEs what concerns them of this one's sets, and learns theirs.
pub fn exchange(cx: &Arrays, plan: &Plan, own: Vec<(Rc<Region>, Kind, Runs)>) -> Exchange {
    let (grid, me) = (cx.grid(), cx.me());
    let team = grid.team(me, plan.scope.axes);
    let mut letters = BTreeMap::<usize, Vec<u8>>::new();
    for (number, (region, kind, runs)) in own.iter().enumerate() {
        let mut tell = |to: usize, runs: &Runs| {
            if to != me && !runs.is_empty() {
                let letter = letters.entry(to).or_default();
                put(letter, number as i64);
                runs.encode(letter);
            }
        };
        let layout = region.layout();
        if plan.scope.inside || matches!(region.coherence, Coherence::Directory(_)) {
            team.members().for_each(|to| tell(to, runs));
            continue;
        }
        let replicas = if *kind == Kind::Read { 0 } else { plan.axes() & !layout.axes() };
        for (home, part) in layout.divide(&Elements::Runs(runs.clone())) {
            let (nearest, part) = (blend(grid, home, layout.axes(), me), part.to_runs(&region.extents));
            grid.team(nearest, replicas).members().for_each(|to| tell(to, &part));
        }
    }
    let mut sets: Vec<HashMap<usize, Runs>> = own.iter().map(|each| [(me, each.2.clone())].into()).collect();
    for (from, letter) in collective::all_to_all(cx, team, letters.into_iter().collect()) {
        let mut letter = letter.as_slice();
        while !letter.is_empty() {
            sets[take(&mut letter) as usize].insert(from, Runs::decode(&mut letter));
        }
    }
    cx.trace.work(sets.iter().flat_map(HashMap::values).map(|runs| runs.as_slice().len()).sum());
    let as_use = |((region, kind, _), sets): ((Rc<Region>, Kind, Runs), HashMap<usize, Runs>)| Use {
        axes: plan.axes(),
        of: Rc::new(move |pe| Elements::Runs(sets.get(&pe).cloned().unwrap_or_default())),
        ..Use::by_all(&region, kind, region.everything())
    };
    Exchange::new(cx, plan.scope, own.into_iter().zip(sets).map(as_use).collect())
}
