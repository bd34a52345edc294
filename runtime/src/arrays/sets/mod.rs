//! Sets of indices and of elements, and their algebra. They know nothing of memory or of PEs.

pub mod elements;
pub mod indices;
pub mod runs;
