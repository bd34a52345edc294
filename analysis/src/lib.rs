//! Facts about a program: effects, liveness, dependences and the plan for each loop.

pub mod advisor;
pub mod affine;
pub mod aliases;
pub mod build;
pub mod call_graph;
pub mod cells;
pub mod cfg;
pub mod distributions;
pub mod effects;
mod elements;
pub mod exposure;
pub mod footprint;
pub mod induction;
pub mod liveness;
pub mod plan;
pub mod prepare;
pub mod reach;
pub mod reduction;
pub mod scene;
pub mod touches;
mod updates;
