//! Regions whose storage has ended, but which schedules still name.
//!
//! A temporary or a local array is made anew for each step of a program, mostly at the same address. If it then takes up its
//! old region, the symbol handler need not run again.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::pe::{Pe, collective};

const REMEMBERED: usize = 8;

/// The latest first, each with its number.
pub(super) struct Retired<R>(VecDeque<(i64, Rc<R>)>);

impl<R> Retired<R> {
    pub const fn new() -> Self {
        Retired(VecDeque::new())
    }

    pub fn add(&mut self, id: i64, region: Rc<R>) {
        self.0.truncate(REMEMBERED - 1);
        self.0.push_front((id, region));
    }

    /// The one that is alike and in the same place on every PE. All of them must ask, and judge likeness in the same way.
    pub fn take(
        &mut self,
        pe: &Pe,
        is_alike: impl Fn(&R) -> bool,
        is_here: impl Fn(&R) -> bool,
    ) -> Option<Rc<R>> {
        self.0.iter().find(|each| is_alike(&each.1))?;
        let at = self.0.iter().position(|each| is_alike(&each.1) && is_here(&each.1));
        let mut id = at.map_or(0, |at| self.0[at].0).to_ne_bytes();
        collective::all_reduce(pe, pe.grid().everyone(), &mut id, &mut |into, from| {
            if into != from {
                into.fill(0);
            }
        });
        Some(self.0.remove(at.filter(|_| id != [0; 8])?)?.1)
    }
}
