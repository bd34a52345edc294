//! Code that another compiler built: running it once, and serving it in place of gfortran's library.

pub(crate) mod gfortran;
pub(crate) mod host;

use std::cell::RefCell;
use std::ops::Deref;

use crate::arrays::schedules::Nests;
use crate::io::Io;
use crate::pe::Pe;

/// The context of this layer.
pub struct Foreign {
    nests: Nests,
    hosted: RefCell<host::Hosted>,
    lent: RefCell<Vec<host::Watched>>,
    /// The namelist of the statement that is about to begin.
    members: RefCell<Vec<gfortran::transfer::Member>>,
}

impl Foreign {
    pub(crate) const fn new(pe: Pe) -> Foreign {
        Foreign {
            nests: Nests::new(pe),
            hosted: RefCell::new(host::Hosted::new()),
            lent: RefCell::new(Vec::new()),
            members: RefCell::new(Vec::new()),
        }
    }

    #[inline]
    pub fn io(&'static self) -> Io {
        Io::of_process(self)
    }
}

impl Deref for Foreign {
    type Target = Nests;

    #[inline]
    fn deref(&self) -> &Nests {
        &self.nests
    }
}
