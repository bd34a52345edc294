//! What calling each unit reads, writes and does to the world. [`Analyses`](crate::analyses::Analyses) works it out.

mod mod_ref;
mod reach;
mod side_effects;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::rc::Rc;

use oxyc_ir::source::Span;
use oxyc_ir::{PrimaryMap, Program, UnitId, VarId};

use crate::alias_classes::{AliasClassId, AliasClasses, Loc};
use crate::call_graph::CallGraph;
use crate::summary::Summaries;

/// What code may read and write.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModRef {
    pub reads: BTreeSet<Loc>,
    pub writes: BTreeSet<Loc>,
    /// The reads that may see a value from before.
    pub exposed: BTreeSet<Loc>,
    /// The writes that always replace the whole value.
    pub overwritten: BTreeSet<Loc>,
}

impl ModRef {
    fn read(&mut self, loc: Loc) {
        self.reads.insert(loc);
        self.exposed.insert(loc);
    }

    pub fn all(&self) -> impl Iterator<Item = Loc> {
        self.reads.union(&self.writes).copied()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Reach {
    /// The `COMMON` storage that it names.
    named: BTreeSet<AliasClassId>,
    /// What the routines that it may call read and write.
    reads: BTreeSet<AliasClassId>,
    writes: BTreeSet<AliasClassId>,
}

/// A library's position, or `None` for foreign code of unknown origin.
type LibraryKey = Option<usize>;

#[derive(Debug, Default, PartialEq)]
pub struct Reaches {
    libraries: BTreeMap<LibraryKey, Reach>,
    /// The dummies and automatic arrays that each unit gives to a library, which may keep their addresses.
    held: BTreeMap<(UnitId, LibraryKey), BTreeSet<VarId>>,
}

/// What code does besides computing. Each field gives one place where it happens.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SideEffects {
    /// Output that is no part of an error exit.
    pub output: Option<Span>,
    /// Input, or any other dealing with the outside.
    pub outside: Option<Span>,
    /// A call of code that we did not compile.
    pub foreign: Option<Span>,
    /// Such a call that may do more than compute on its arguments.
    pub impure: Option<Span>,
    pub error_exit: Option<Span>,
    /// A directive that shares work or moves data.
    pub directive: Option<Span>,
}

impl SideEffects {
    pub(crate) fn join(&mut self, other: SideEffects) {
        self.output = self.output.or(other.output);
        self.outside = self.outside.or(other.outside);
        self.foreign = self.foreign.or(other.foreign);
        self.impure = self.impure.or(other.impure);
        self.error_exit = self.error_exit.or(other.error_exit);
        self.directive = self.directive.or(other.directive);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnitEffects {
    /// Of its dummies and of alias classes.
    pub mod_ref: ModRef,
    pub side_effects: SideEffects,
    pub never_returns: bool,
    /// Its local scalars that may be read before they are written.
    pub unset: Vec<VarId>,
    /// All that it may write, its locals too.
    pub(crate) written: BTreeSet<Loc>,
    /// The variables that its `BROADCAST` directives name.
    pub(crate) broadcast: BTreeSet<VarId>,
    /// Its variables that lie in each alias class.
    pub(crate) class_vars: BTreeMap<AliasClassId, Vec<VarId>>,
}

pub struct Effects<'p> {
    pub program: &'p Program,
    pub classes: Rc<AliasClasses>,
    pub calls: Rc<CallGraph>,
    pub reaches: Rc<Reaches>,
    pub(crate) units: PrimaryMap<UnitId, Rc<UnitEffects>>,
    /// Made when they are first asked for.
    pub(crate) summaries: Rc<Summaries>,
}

impl Effects<'_> {
    /// Whether a location is all the storage that addresses reach.
    pub fn is_addressed(&self, loc: Loc) -> bool {
        self.classes.addressed.map(Loc::Class) == Some(loc)
    }
}

impl Index<UnitId> for Effects<'_> {
    type Output = UnitEffects;
    fn index(&self, unit: UnitId) -> &UnitEffects {
        &self.units[unit]
    }
}
