//! Which PEs hold valid copies of an array's elements, and the messages that keep that so.

pub mod accumulate;
pub mod broadcast;
pub mod committers;
pub mod copies;
pub mod directory;
pub mod exchange;
pub mod heap;
pub mod index_arrays;
pub mod loops;
pub mod operator;
pub mod reach;
pub mod redistribute;
pub mod region;
pub mod replicated;
mod retired;
pub mod section;
pub mod transfer;
pub mod uses;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::ops::Deref;

use crate::pe::Pe;

/// The context of this layer.
pub struct Arrays {
    pe: Pe,
    registry: RefCell<region::Registry>,
    /// The bytes beyond its shares that this PE holds for replicated code.
    borrowed: Cell<i64>,
    value_ranges: RefCell<VecDeque<index_arrays::Known>>,
    /// For each running call that asks for a distribution, what its array had before.
    callers: RefCell<Vec<Option<redistribute::CallersLayout>>>,
    cuts: RefCell<heap::Cuts>,
    always_shares: OnceCell<bool>,
}

impl Arrays {
    pub(crate) const fn new(pe: Pe) -> Arrays {
        Arrays {
            pe,
            registry: RefCell::new(region::Registry::new()),
            borrowed: Cell::new(0),
            value_ranges: RefCell::new(VecDeque::new()),
            callers: RefCell::new(Vec::new()),
            cuts: RefCell::new(VecDeque::new()),
            always_shares: OnceCell::new(),
        }
    }

    /// Whether `OXY_SHARE` asks for loops to be shared out even where that does not pay. All PEs ask together.
    pub fn always_shares(&self) -> bool {
        let word = || std::env::var_os("OXY_SHARE").unwrap_or_default().into_encoded_bytes();
        *self.always_shares.get_or_init(|| match &crate::io::share::bytes(self, word)[..] {
            b"" => false,
            b"always" => true,
            other => self.fail(&format!("OXY_SHARE={:?} is not `always`", String::from_utf8_lossy(other))),
        })
    }
}

impl Deref for Arrays {
    type Target = Pe;

    #[inline]
    fn deref(&self) -> &Pe {
        &self.pe
    }
}
