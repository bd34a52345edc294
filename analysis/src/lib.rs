//! Facts about a program: effects, liveness, dependences and the plan for each loop.

pub mod affine;
pub mod aliases;
pub mod call_graph;
pub mod cells;
pub mod cfg;
pub mod effects;
pub mod liveness;
pub mod touches;
