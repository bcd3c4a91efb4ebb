//! The parts that need the core's `grammar` feature.

pub mod cases;
pub mod invariants;
pub mod oracle;
