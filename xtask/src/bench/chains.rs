//! The chains that the timing programs know by name, and the speed that we ask of each.

use self::Target::{Faster, NearFloor, Unset};
use super::programs::Program::{self, Candle, LlmSamplers};

/// What we ask of a chain at capacity 1024.
#[derive(Clone, Copy)]
pub enum Target {
    /// At least this many times as fast as llama.cpp.
    Faster(f64),
    /// At most this many times as slow as one bare pass for the maximum.
    NearFloor(f64),
    Unset,
}

pub struct Chain {
    pub name: &'static str,
    pub target: Target,
    /// The Rust peers that have its stages. llama.cpp has them all.
    pub rust_peers: &'static [Program],
}

const fn chain(name: &'static str, target: Target, rust_peers: &'static [Program]) -> Chain {
    Chain { name, target, rust_peers }
}

pub const ORDINARY: &[Chain] = &[
    chain("greedy", NearFloor(1.5), &[Candle, LlmSamplers]),
    chain("default", Faster(10.0), &[Candle, LlmSamplers]),
    chain("default_pen", Faster(30.0), &[Candle, LlmSamplers]),
    chain("default_pen_dry", Faster(30.0), &[]),
    chain("min_p", Faster(10.0), &[LlmSamplers]),
    chain("temp", Faster(12.0), &[Candle, LlmSamplers]),
    chain("top_p", Faster(30.0), &[Candle, LlmSamplers]),
    chain("typical", Faster(15.0), &[LlmSamplers]),
    chain("mirostat2", Faster(40.0), &[LlmSamplers]),
];

/// The default chain behind penalties, DRY or both, with windows of 4,096 tokens.
pub const LONG_HISTORY: &[Chain] = &[
    chain("long_pen", Unset, &[]),
    chain("long_dry", Unset, &[]),
    chain("long_pen_dry", Unset, &[]),
];
