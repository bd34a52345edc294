//! What a file's name says of its contents.

use std::path::Path;

use oxyc_ir::layout::SourceForm;

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

pub fn is_fortran(path: &Path) -> bool {
    SourceForm::by_name(path).is_some()
}

/// The text that `--emit ir` writes.
pub fn is_ir(path: &Path) -> bool {
    extension(path) == "ir"
}

pub fn asks_for_preprocessing(path: &Path) -> bool {
    extension(path).starts_with('F') || extension(path) == "fpp"
}
