//! Facts about a program, the plan for each loop, and the advisor. Nothing here changes a program.

pub mod advisor;
pub mod affine;
pub mod alias_classes;
pub mod aliases;
pub mod analyses;
pub mod call_graph;
pub mod cfg;
pub mod context;
pub mod dependence;
pub mod distributions;
pub mod effects;
pub mod environment;
pub mod exposure;
pub mod families;
pub mod footprint;
pub mod induction;
pub mod instance;
pub mod liveness;
pub mod neighbours;
pub mod operands;
pub mod operations;
pub mod plan;
pub mod reduction;
pub mod regions;
mod summary;
pub mod switches;
pub mod symbolic;
#[cfg(test)]
mod tests;
pub mod uniformity;
pub mod unset_records;
