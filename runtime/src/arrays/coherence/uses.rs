//! What the PEs of a shared loop do to an array: which elements each reads, writes or accumulates into.

use std::rc::Rc;

use super::operator::Operator;
use super::reach::Reach;
use super::region::Region;
use crate::arrays::sets::elements::Elements;

/// The PEs that run a loop together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scope {
    /// The axes that they span.
    pub axes: u8,
    /// Whether they are running one iteration of an outer loop. Then each holds all that it will
    /// read, each must get all that is written, and the state of the regions is not theirs to change.
    pub inside: bool,
}

impl Scope {
    pub const EVERYONE: Scope = Scope { axes: 3, inside: false };
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Read,
    /// A read of the same elements by every PE that has iterations.
    ReadByAll,
    Write,
    Sum(Operator),
}

/// What one reference, or several alike, does to a region.
#[derive(Clone)]
pub struct Use {
    pub region: Rc<Region>,
    pub kind: Kind,
    /// PEs that differ on none of these axes do the same.
    pub axes: u8,
    /// A PE's elements. For another PE and a `SINGLECOPY` array, those that this one owns will do.
    pub of: Rc<dyn Fn(usize) -> Elements>,
    /// Holds the elements of all PEs.
    pub bound: Elements,
    pub reach: Reach,
}

impl Use {
    pub fn by_all(region: &Rc<Region>, kind: Kind, set: Elements) -> Use {
        let bound = set.clone();
        Use {
            region: region.clone(),
            kind,
            axes: 0,
            of: Rc::new(move |_| set.clone()),
            bound,
            reach: Reach::default(),
        }
    }

    pub fn by_owners(region: &Rc<Region>, kind: Kind, set: Elements) -> Use {
        let (layout, bound) = (region.layout(), set.clone());
        Use {
            region: region.clone(),
            kind,
            axes: layout.axes(),
            of: Rc::new(move |pe| layout.share(&set, pe)),
            bound,
            reach: Reach::default(),
        }
    }
}
