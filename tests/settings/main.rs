//! Flags and settings files as a library, and chains as flags and through serde.

mod commands;
mod constraints;
mod detection;
mod flags;
mod layers;
mod lists;
mod modelfiles;
mod notation;
mod printing;
mod released;
mod requests;
mod scripts;
mod silence;
mod split;
mod support;
mod table;
mod transformers;

use testkit::settings as invariants;
