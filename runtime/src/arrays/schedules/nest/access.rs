//! One of a nest's references to an array: a section, and how it is used.

use std::rc::Rc;

use crate::arrays::coherence::loops::Loop;
use crate::arrays::coherence::operator::Operator;
use crate::arrays::coherence::section::Section;
use crate::arrays::sets::elements::Elements;
use crate::interface::codes::mode;

pub struct Access {
    pub section: Rc<Section>,
    pub mode: i64,
}

impl Access {
    pub fn is(&self, bits: i64) -> bool {
        self.mode & bits != 0
    }

    pub fn operator(&self) -> Operator {
        Operator(self.mode / mode::OPERATOR)
    }

    /// The axes along which PEs differ in what they do to it.
    pub fn axes(&self, loops: &[Loop]) -> u8 {
        self.section.guards.iter().fold(0, |axes, &number| axes | loops[number].axes())
    }

    pub fn on(&self, loops: &[Loop], pe: usize) -> Elements {
        self.section.extent(&|number| loops[number].on(pe)).elements
    }
}
