//! Directives, with their names resolved.

use super::{Expr, VarId};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Partition {
    Split,
    /// Blocks of this many, at least 1.
    Scatter(u64),
    /// Blocks of which one for each piece comes to about this many. Only a pass makes it.
    Rounds(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Mapping {
    Rowwise,
    Colwise,
    Ring,
}

impl Mapping {
    /// The torus axes that it uses, as bits: 1 for `ROWWISE` and 2 for `COLWISE`.
    pub fn axes(self) -> u8 {
        match self {
            Mapping::Rowwise => 1,
            Mapping::Colwise => 2,
            Mapping::Ring => 3,
        }
    }
}

/// How one index range is partitioned and mapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DimDistribution {
    pub partition: Partition,
    pub mapping: Mapping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    Local,
    SingleCopy,
    MultiCopy,
    /// What the array's storage is likely to have, from a directive elsewhere. Only a pass sets it, and it moves nothing.
    Inherited,
}

/// The data directive on an array.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    pub class: Class,
    /// One for each dimension; `None` leaves it undistributed. All are `None` for `LOCAL`.
    pub per_dim: Vec<Option<DimDistribution>>,
    pub span: Span,
}

/// A scalar, an element or a part of an array. An array has one subscript for each dimension.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub var: VarId,
    pub subscripts: Vec<Subscript>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subscript {
    All,
    At(Expr),
    Range(Expr, Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoopDirective {
    pub sharing: Sharing,
    pub reductions: Vec<ReduceClause>,
    pub private: Vec<VarId>,
    pub independent: bool,
    /// Whether OpenMP's threads would share the loop out. Its claims are then theirs.
    pub threaded: bool,
    /// Whether no `LOOP` is written, and it stands for a directive of OpenMP.
    pub from_openmp: bool,
    /// Whether the loop stands by for another version of itself, so that nothing is said of it.
    pub quiet: bool,
    /// Only a pass sets it.
    pub tentative: Option<Tentative>,
    pub span: Span,
}

impl LoopDirective {
    /// One with no clauses.
    pub fn plain(sharing: Sharing, span: Span) -> LoopDirective {
        let (reductions, private, independent, threaded, from_openmp, quiet, tentative) = Default::default();
        LoopDirective {
            sharing,
            reductions,
            private,
            independent,
            threaded,
            from_openmp,
            quiet,
            tentative,
            span,
        }
    }
}

/// Marks the work of a loop that runs in chunks. Such a loop either runs all its iterations, shared out, or does
/// nothing, and the runtime knows which. Its input and output are seen to, and an error exit only undoes it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tentative {
    /// Whether it may have to be undone for reasons of its own.
    pub may_fail: bool,
    /// Whether it may have iterations that the serial loop never reaches.
    pub may_overshoot: bool,
    /// Whether it must keep to its bounds in `COMMON`, since the rest of a block may belong to the other stages.
    pub has_neighbours: bool,
    /// Whether the next statement is its test, which runs while it can still be undone.
    pub has_test: bool,
    /// Variables that each iteration sets for itself, and that are set anew after the loop. Each PE has its own.
    pub own: Vec<VarId>,
    /// The arrays that they are set from, whose subscripts are in bounds.
    pub kept: Vec<VarId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sharing {
    Distributed(DimDistribution),
    On(Section),
    /// `COPY`: the loop heads a perfect nest whose body assigns one array element to another.
    Copy,
}

/// One reduced variable; for `MaxLoc` and `MinLoc`, with its indices.
#[derive(Clone, Debug, PartialEq)]
pub struct ReduceClause {
    pub op: ReduceOp,
    pub var: VarId,
    pub indices: Vec<VarId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ReduceOp {
    Sum,
    Product,
    Max,
    Min,
    And,
    Or,
    /// Also `.EQV.` and a negation, which are that with a true operand.
    Xor,
    MaxLoc,
    MinLoc,
}

impl ReduceOp {
    /// Whether combining a value twice is the same as combining it once.
    pub fn is_idempotent(self) -> bool {
        !matches!(self, ReduceOp::Sum | ReduceOp::Product | ReduceOp::Xor)
    }
}
