//! Handles: the words that say where an allocatable, a pointer or a polymorphic object lies, and what it is.
//!
//! A handle is a [`Dope`]. If the size of an element varies, that follows it. If the type varies too, the address of
//! the type's table comes last.

use oxyc_ir::*;

/// What may change at run time, besides the place and the bounds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Varying {
    Nothing,
    Length,
    Type,
}

impl Varying {
    pub fn of(is_polymorphic: bool, has_deferred_length: bool) -> Varying {
        match (is_polymorphic, has_deferred_length) {
            (true, _) => Varying::Type,
            (false, true) => Varying::Length,
            (false, false) => Varying::Nothing,
        }
    }
}

pub fn handle_words(rank: usize, varying: Varying) -> usize {
    Dope::words(rank) + varying as usize
}

/// What a declaration says of the variable that a handle leads to.
#[derive(Clone)]
pub struct Form {
    pub name: String,
    pub ty: Type,
    pub rank: usize,
    /// Whether the dope says how many of those dimensions are in use.
    pub has_assumed_rank: bool,
    /// Of a string, unless it varies.
    pub length: Option<Expr>,
    pub varying: Varying,
    /// Whether its elements lie one after another.
    pub is_packed: bool,
    /// Whether a pointer may lead to it.
    pub is_aimed: bool,
}

impl Form {
    /// A local for its handle, which starts undefined.
    pub fn words(&self) -> Var {
        let last = Expr::long(handle_words(self.rank, self.varying) as i64 - 1);
        Var { dims: vec![Dim::new(Expr::long(0), last)], ..Dope::variable(&self.name, self.rank) }
    }
}

#[derive(Clone)]
pub struct Handle {
    pub form: Form,
    pub dope: Dope,
    /// It lies where the dope says.
    pub var: VarId,
    pub size: Option<Place>,
    pub table: Option<Place>,
}

impl Handle {
    pub fn read_table(&self) -> Option<Expr> {
        self.table.clone().map(|table| Expr::load(Type::LONG, table))
    }
}

/// A value that has an address, a size and a dynamic type.
/// Its parts are evaluated where they are used, so that must be before anything changes.
#[derive(Clone)]
pub struct Object {
    /// It lies over the elements, and has their bounds.
    pub view: VarId,
    /// Of one element.
    pub size: Expr,
    /// Of its type, if it is polymorphic.
    pub table: Option<Expr>,
}
