//! The runtime on real processes.

mod collectives;
mod faults;
mod launch;
mod messages;
mod ranks;

const SCENARIOS: &[&[launch::Scenario]] = &[messages::SCENARIOS, collectives::SCENARIOS, faults::SCENARIOS];
