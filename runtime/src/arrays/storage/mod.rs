//! Where an array's elements are: on which PE, and at which address. Nothing here communicates.

pub mod layout;
pub mod memory;
pub mod packing;
