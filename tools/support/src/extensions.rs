//! What a file's name says of its contents.

use std::path::Path;

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

pub fn is_fixed_form(path: &Path) -> bool {
    matches!(extension(path).to_lowercase().as_str(), "f" | "for" | "ftn" | "f77" | "fpp")
}

pub fn is_free_form(path: &Path) -> bool {
    matches!(extension(path).to_lowercase().as_str(), "f90" | "f95" | "f03" | "f08")
}

/// The text that `--emit ir` writes.
pub fn is_ir(path: &Path) -> bool {
    extension(path) == "ir"
}

pub fn asks_for_preprocessing(path: &Path) -> bool {
    extension(path).starts_with('F') || extension(path) == "fpp"
}
