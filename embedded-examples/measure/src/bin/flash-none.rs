//! The firmware without a sampler.
#![no_std]
#![no_main]

measure::weigh!(!measure::flash::logits().is_empty());
