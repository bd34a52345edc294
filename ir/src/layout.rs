//! Where the parts of a program unit stand in its source, for those who edit or outline that.

use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct UnitLayout {
    /// From its first statement or directive to its last.
    pub span: Span,
    /// The start of the first line after its declarations, in the file that was compiled.
    pub after_declarations: Option<Span>,
    /// Its `DO` statements, in order, each with its loop's extent.
    pub loops: Vec<(Span, Span)>,
}
