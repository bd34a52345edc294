//! Source files and positions in them.

crate::id_type! {
    /// A source file, given or included.
    FileId
}

/// A range of bytes in one file. The default is the span of code that no source line stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}
