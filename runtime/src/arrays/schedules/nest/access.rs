//! One of a nest's references to an array: a section, and how it is used.

use std::rc::Rc;

use crate::arrays::coherence::loops::Loop;
use crate::arrays::coherence::operator::Operator;
use crate::arrays::coherence::section::Section;
use crate::arrays::sets::elements::Elements;
use crate::interface::codes::{Mode, op};

pub struct Access {
    pub section: Rc<Section>,
    pub mode: Mode,
}

impl Access {
    pub fn is(&self, any: Mode) -> bool {
        self.mode.intersects(any)
    }

    pub fn operator(&self) -> Operator {
        Operator(self.mode.bits() / Mode::OPERATOR)
    }

    pub fn is_ordered_sum(&self) -> bool {
        self.is(Mode::ACCUMULATE) && self.operator().action() == op::IN_ORDER
    }

    /// The axes along which PEs differ in what they do to it.
    pub fn axes(&self, loops: &[Loop]) -> u8 {
        self.section.guards.iter().fold(0, |axes, &number| axes | loops[number].axes())
    }

    pub fn on(&self, loops: &[Loop], pe: usize) -> Elements {
        self.section.cover(&|number| loops[number].on(pe)).elements
    }
}

/// Whether the sums into each region are alike enough to be made together.
pub fn sums_are_alike(accesses: &[Access]) -> bool {
    let sums = || accesses.iter().filter(|access| access.is(Mode::ACCUMULATE));
    sums().all(|sum| {
        let (view, size) = (&sum.section.view, sum.operator().bytes() as i64);
        let mut others = sums().filter(|other| Rc::ptr_eq(&other.section.view.region, &view.region));
        let is_ordered = sum.operator().action() == op::IN_ORDER;
        let is_whole =
            view.region.is_local() || view.region.storage.element == size && view.origin % size == 0;
        let lines_up = |other: &Access| {
            other.is(Mode::INSPECTED) == sum.is(Mode::INSPECTED)
                && (other.section.view.origin - view.origin) % size == 0
        };
        others.all(|other| other.operator() == sum.operator() && (!is_ordered || is_whole && lines_up(other)))
    })
}
