//! Settings files as a library, and chains as flags and through serde.

mod commands;
mod detection;
mod invariants;
mod layers;
mod modelfiles;
mod notation;
mod printing;
mod requests;
mod support;
mod transformers;
