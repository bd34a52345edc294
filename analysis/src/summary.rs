//! A unit's summary: the regular sections of its dummies and of static storage that a call reads and writes.
//!
//! A summary has a bounded size, however much lies below the unit. `footprint::calls` makes and applies them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use oxyc_ir::{Expr, UnitId, VarId};

use crate::context::CallingContext;
use crate::reduction::Update;

/// A unit gets summaries for this many sets of constant arguments. Its other calls share those that know of none.
const MOST_VARIANTS: usize = 8;

/// What a call does, in an order that is safe to assume.
pub type Summary = Vec<Entry>;

#[derive(Debug)]
pub struct Entry {
    pub var: VarId,
    /// The first and last index in each dimension, in terms of the values at the call. `None` if they are not known.
    pub elements: Option<Vec<[Expr; 2]>>,
    pub mode: Mode,
    /// Of a write: whether the call may read what it has written, as it does with scratch space.
    pub is_read_back: bool,
    /// See [`Reference::spills`](crate::footprint::Reference::spills).
    pub spills: bool,
    /// Set if all references to the variable are updates of one reduction.
    pub update: Option<Update>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// It may read the values that the elements had before the call.
    Reads,
    MayWrite,
    MustWrite,
}

/// What a summary takes for granted of a call.
#[derive(Debug, PartialEq)]
pub struct Assumptions {
    pub context: CallingContext,
    /// The integer dummies whose values are known.
    pub constants: Vec<(VarId, i64)>,
}

type Variant = (Assumptions, Rc<Summary>);

#[derive(Default)]
pub struct Summaries(RefCell<HashMap<UnitId, Vec<Variant>>>);

impl Summaries {
    pub fn get_or_make(
        &self,
        unit: UnitId,
        mut assumptions: Assumptions,
        make: impl FnOnce(&Assumptions) -> Summary,
    ) -> Rc<Summary> {
        if let Some(variants) = self.0.borrow().get(&unit) {
            let find = |wanted: &Assumptions| variants.iter().find(|variant| variant.0 == *wanted);
            if variants.len() >= MOST_VARIANTS && find(&assumptions).is_none() {
                assumptions.constants.clear();
            }
            if let Some((_, summary)) = find(&assumptions) {
                return summary.clone();
            }
        }
        let summary = Rc::new(make(&assumptions));
        self.0.borrow_mut().entry(unit).or_default().push((assumptions, summary.clone()));
        summary
    }
}
