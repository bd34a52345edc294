//! Facts about a program: effects, liveness, dependences and the plan for each loop.
