//! One of a nest's references to an array: a section, and how it is used.

use std::rc::Rc;

use crate::arrays::coherence::loops::Loop;
use crate::arrays::coherence::operator::Operator;
use crate::arrays::coherence::section::Section;
use crate::arrays::sets::elements::Elements;
use crate::interface::codes::Mode;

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

    /// The axes along which PEs differ in what they do to it.
    pub fn axes(&self, loops: &[Loop]) -> u8 {
        self.section.guards.iter().fold(0, |axes, &number| axes | loops[number].axes())
    }

    pub fn on(&self, loops: &[Loop], pe: usize) -> Elements {
        self.section.cover(&|number| loops[number].on(pe)).elements
    }
}
