//! The directives, but for those that open and close blocks.

use oxyc_ir::Class;
use oxyc_ir::source::Span;

use super::expr::{Expr, Name, Section};

#[derive(Clone, Debug)]
pub enum Directive {
    /// Each array with a cut or `*` for each dimension.
    Data(Class, Vec<Placement>),
    Loop(LoopDirective),
    /// Clauses that stand alone.
    Reduce(Vec<Clause>),
    Broadcast(Vec<Section>),
    Distribute(Vec<Section>),
    Host(Vec<Name>),
    Pure(Vec<Name>),
}

#[derive(Clone, Debug)]
pub struct Placement {
    pub array: Name,
    pub per_dim: Option<Vec<Option<DimDistribution>>>,
    pub span: Span,
}

/// Words that should be a partition and a mapping.
#[derive(Clone, Debug)]
pub struct DimDistribution {
    pub partition: Name,
    pub block: Option<Expr>,
    pub mapping: Name,
}

#[derive(Clone, Debug)]
pub struct LoopDirective {
    pub sharing: Sharing,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub enum Sharing {
    Distributed(DimDistribution),
    On(Vec<Section>),
    Copy,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub word: Name,
    pub operator: Option<Name>,
    pub names: Vec<Name>,
    pub span: Span,
}
