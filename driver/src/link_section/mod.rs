//! The link-time section: what an object from `oxyc -c` carries beside its serial code, so that
//! the link step can compile the whole program again.
//!
//! The section holds one entry for each source file. An entry's first byte is its version. Each version has a module whose types are its schema, in
//! postcard's encoding. Those types never change: a new need makes a new version.

mod stored;
mod v1;
mod v2;
mod v3;

pub use stored::StoredFile;
pub use v3::encode;

/// It is marked `SHF_EXCLUDE`, so any linker leaves it out of executables.
pub const NAME: &str = ".oxyc";

/// A section holds several files after `ld -r`. The error completes a sentence about the object.
pub fn decode_all(mut bytes: &[u8]) -> Result<Vec<StoredFile>, &'static str> {
    let mut stored_files = Vec::new();
    while let Some(version) = bytes.first() {
        let decoded = match *version {
            v1::VERSION => v1::decode(bytes),
            v2::VERSION => v2::decode(bytes),
            v3::VERSION => v3::decode(bytes),
            _ => return Err("is damaged, or comes from a later version of oxyc"),
        };
        let (stored, rest) = decoded.ok_or("is damaged")?;
        stored_files.push(stored);
        bytes = rest;
    }
    Ok(stored_files)
}
