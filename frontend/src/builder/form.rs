//! Handles: the words that say where an allocatable, a pointer or a polymorphic object lies, and what it is.
//!
//! A handle is a [`Dope`]. If the size of an element varies, that follows it. If the type varies too, the address of
//! the type's table comes last.

use oxyc_ir::*;

pub use oxyc_ir::Varying;

pub fn handle_words(rank: usize, varying: Varying) -> usize {
    Dope::words(rank) + varying as usize
}

/// What a declaration says of the variable that a handle leads to.
#[derive(Clone)]
pub struct Form {
    pub name: String,
    pub role: Role,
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
        self.described().variable(&self.name)
    }

    pub fn described(&self) -> Described {
        let Form { role, ty, rank, varying, is_packed, .. } = *self;
        let length = self.length.as_ref().and_then(Expr::as_int).filter(|_| varying == Varying::Nothing);
        Described { role, ty, length: length.map(|length| length.max(0) as u64), rank, varying, is_packed }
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
