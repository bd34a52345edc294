//! Fortran's intrinsic procedures and gfortran's extensions, as far as they are not compiled in line.

pub(crate) mod allocation;
pub(crate) mod closures;
pub mod math;
pub mod system;
