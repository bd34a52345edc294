//! Where the parts of a program unit stand in its source, for those who edit or outline that.

use std::path::Path;

use crate::source::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SourceForm {
    #[default]
    Fixed,
    Free,
}

impl SourceForm {
    /// `None` if the name is not that of a Fortran source.
    pub fn by_name(path: &Path) -> Option<SourceForm> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "f" | "for" | "ftn" | "f77" | "fpp" => Some(SourceForm::Fixed),
            "f90" | "f95" | "f03" | "f08" => Some(SourceForm::Free),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct UnitLayout {
    pub form: SourceForm,
    /// From its first statement or directive to its last.
    pub span: Span,
    /// The start of the first line after its declarations, in the file that was compiled.
    pub after_declarations: Option<Span>,
    /// Its declarations, in types and `BLOCK`s too, each with the start of the line after it, if nothing else follows on its own.
    pub declarations: Vec<(Span, Span)>,
    /// Its `DO` statements, in order, each with its loop's extent.
    pub loops: Vec<(Span, Span)>,
}
