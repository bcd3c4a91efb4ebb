//! Firmware in QEMU.

pub mod chip;
pub mod measure;
