//! The passes from IR to IR, between the front end and an emitter. [`pipeline`] lists them.

pub mod advice;
mod apart;
pub mod calls;
pub mod checks;
pub mod convention;
mod copies;
mod exclusive;
pub mod extremes;
mod factorisations;
mod foreign;
mod fuse;
pub mod huge_pages;
pub mod integers;
pub mod large_statics;
pub mod legalise;
pub mod loops;
mod normalise;
pub mod one_pe;
mod outline;
pub mod pipeline;
pub mod powers;
mod ranges;
pub mod spmd;
pub mod structure;
mod switches;
pub mod target;
pub mod trace;
