//! Reads the files that users hand to a command. Errors are sentences that say what to change.

#[cfg(feature = "npy")]
pub mod npy;
pub mod text;
