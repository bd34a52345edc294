//! What to emit, and how.

use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{Program, UnitId};
use oxyc_passes::target::Target;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The number after `-O`. It and the processor are filled in for each object, from its units.
    pub level: u8,
    pub target: Target,
    pub debug: Option<DebugInfo>,
    /// Whether no other object names a `COMMON` block.
    pub owns_commons: bool,
    /// The name and contents of a section for the first object to carry.
    pub section: Option<(&'static str, Vec<u8>)>,
}

impl Options {
    /// With the level and the processor of an object's units.
    pub(crate) fn of(&self, program: &Program, object: &Object) -> Options {
        let flags = object.units.first().map(|&id| program.units[id].flags.clone()).unwrap_or_default();
        Options { level: flags.level, target: Target::of(&flags), ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct DebugInfo {
    /// The folder that the sources' names are relative to.
    pub folder: String,
}

impl DebugInfo {
    /// An object may have been compiled in another folder.
    pub(crate) fn folder_of<'a>(&'a self, sources: &'a Sources, span: Span) -> &'a str {
        sources.original(span).map_or(&self.folder, |file| &file.folder)
    }
}

/// The units that go into one object.
pub struct Object {
    pub units: Vec<UnitId>,
    /// The first object defines the storage that they all share.
    pub first: bool,
    /// Whether it is the whole program.
    pub alone: bool,
}
