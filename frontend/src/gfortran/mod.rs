//! gfortran's module files, put back into Fortran.
//!
//! Such a file describes all that its public names need, whichever module declares it. So one entity may come in several
//! files, and must then be one symbol. Each entity therefore becomes a small module of its own, a [`Piece`], which is
//! resolved once. A piece that `oxyc` cannot take spoils only those that need it.

mod constants;
mod declarations;
mod expressions;
mod lists;
mod pieces;
mod symbols;

use std::io::Read;

pub use pieces::{Library, Origin, Piece};

/// Far above any real one.
const MOST_BYTES: u64 = 256 << 20;

pub fn is_module_file(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// The error completes a sentence about the file.
pub fn read(module: &str, bytes: &[u8]) -> Result<Library, &'static str> {
    const DAMAGED: &str = "is damaged";
    let mut text = Vec::new();
    flate2::read::GzDecoder::new(bytes).take(MOST_BYTES).read_to_end(&mut text).map_err(|_| DAMAGED)?;
    let text = String::from_utf8_lossy(&text);
    let (heading, body) = text.split_once('\n').ok_or(DAMAGED)?;
    if !heading.starts_with("GFORTRAN module version '15'") {
        return Err("does not come from gfortran 8 to 14");
    }
    let lists = lists::parse(body).ok_or(DAMAGED)?;
    pieces::library(module, &symbols::Table::new(&lists).ok_or(DAMAGED)?).ok_or(DAMAGED)
}
