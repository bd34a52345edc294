//! Code that another compiler built: running it once, and serving it in place of gfortran's library.

pub(crate) mod gfortran;
pub(crate) mod host;
