//! A nest as compiled code describes it, call by call, each time that it is reached.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::access::Access;
use super::plan::Plan;
use crate::arrays::coherence::loops::Loop;
use crate::arrays::coherence::region::{self, Storage};
use crate::arrays::coherence::section::{Section, View};
use crate::arrays::coherence::uses::Scope;
use crate::arrays::schedules::Nests;
use crate::interface::codes::{Mode, NestFlags};

/// How many plans one nest keeps, for a routine that is called on each plane of an array in turn.
const PLANS_PER_SITE: usize = 256;

#[derive(Clone, Copy)]
pub enum Item {
    /// Its words are a loop's number and a distribution.
    Distribution,
    /// A loop's number, a distribution, a dimension, a scale and a shift.
    Place,
    /// A mode and a section.
    Access,
}

pub struct Description {
    site: i64,
    /// All that the plan depends on, in a form that is the same on every PE.
    key: Vec<i64>,
    /// Where the loops' ranges end in the key.
    ranges_end: usize,
    /// Each item's array, and where its shape and its words are in the key.
    items: Vec<(Item, Option<Storage>, [usize; 3])>,
    /// Whether an array is in no region, so that the key does not identify it.
    unique: bool,
}

const HEADER: usize = 2;

/// A key's hash, the key, and its plan.
type Remembered = (i64, Vec<i64>, Rc<Plan>);
/// By site, the latest first.
pub type Plans = BTreeMap<i64, Vec<Remembered>>;

impl Description {
    pub const fn new() -> Description {
        Description { site: 0, key: Vec::new(), ranges_end: 0, items: Vec::new(), unique: false }
    }

    pub fn begin(&mut self, site: i64, flags: NestFlags, axes: i64, ranges: &[i64]) {
        self.key.clear();
        self.key.extend([flags.bits(), axes].iter().chain(ranges));
        self.items.clear();
        (self.site, self.ranges_end, self.unique) = (site, self.key.len(), false);
    }

    pub fn add(&mut self, cx: &Nests, item: Item, array: Option<Storage>, shape: &[i64], words: &[&[i64]]) {
        if matches!(item, Item::Access) && cx.count() == 1 {
            return;
        }
        if let Some(array) = array {
            match region::find_array(cx, array.address()) {
                Some(region) => self.key.extend([
                    region.id,
                    region.epoch.get(),
                    array.address().wrapping_sub(region.storage.address()) as i64,
                ]),
                None => self.unique = true,
            }
        }
        let start = self.key.len();
        self.key.extend(shape);
        words.iter().for_each(|part| self.key.extend(*part));
        self.items.push((item, array, [start, start + shape.len(), self.key.len()]));
    }

    pub fn plan(&self, cx: &Nests) -> Rc<Plan> {
        let scope = Scope { axes: self.key[1] as u8, inside: self.flags().intersects(NestFlags::INSIDE) };
        if self.unique {
            return Rc::new(self.work_out(cx, scope));
        }
        let hash = self.key.iter().fold(0_i64, |hash, word| hash.wrapping_mul(1_000_003).wrapping_add(*word));
        let known = cx.plans.borrow_mut().get_mut(&self.site).and_then(|plans| {
            let at = plans.iter().position(|known| known.0 == hash && known.1 == self.key)?;
            plans[..=at].rotate_right(1);
            Some(plans[0].2.clone())
        });
        known.unwrap_or_else(|| {
            let plan = Rc::new(self.work_out(cx, scope));
            let plans = &mut *cx.plans.borrow_mut();
            let plans = plans.entry(self.site).or_default();
            plans.truncate(PLANS_PER_SITE - 1);
            plans.insert(0, (hash, self.key.clone(), plan.clone()));
            plan
        })
    }

    fn flags(&self) -> NestFlags {
        NestFlags::from_bits_retain(self.key[0])
    }

    fn work_out(&self, cx: &Nests, scope: Scope) -> Plan {
        let ranges = self.key[HEADER..self.ranges_end].as_chunks().0;
        let mut loops: Vec<Loop> =
            ranges.iter().map(|&[start, end, step]| Loop::new(start, end, step)).collect();
        let mut accesses: Vec<Access> = Vec::new();
        for &(item, array, [start, middle, end]) in &self.items {
            let (shape, words) = (&self.key[start..middle], &self.key[middle..end]);
            let view = |array: Storage| {
                let mut earlier = accesses.iter().map(|access| &access.section.view.region);
                match earlier.find(|region| region.id == 0 && region.storage.address() == array.address()) {
                    Some(made) => View::of(made.clone(), array, shape),
                    None => View::find_or_make(cx, array, shape),
                }
            };
            match (item, array.map(view)) {
                (Item::Place, Some(view)) => loops[words[0] as usize].follow(
                    cx,
                    &view,
                    words[1],
                    words[2] as usize,
                    words[3],
                    words[4],
                ),
                (Item::Access, Some(view)) => {
                    let mode = Mode::from_bits_retain(words[0]);
                    let section = Rc::new(Section::new(view, &words[1..], mode));
                    accesses.push(Access { section, mode });
                }
                _ => loops[words[0] as usize].distribute(cx, words[1]),
            }
        }
        Plan::new(cx, self.flags(), scope, loops, accesses)
    }
}
