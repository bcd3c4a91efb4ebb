//! What the Rust timing programs share. `llama/llama_time.cpp` follows the same method.

mod recording;
mod timing;

pub use recording::{Recording, Row};
pub use timing::{Subject, micros_per_token};
