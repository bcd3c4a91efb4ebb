//! Tools, installed on first use. Each function returns its tool, installing it if need be.

pub mod aarch64;
pub mod arm_gcc;
pub mod cache;
pub mod chip_gcc;
pub mod conda;
mod crates;
pub mod debian;
pub mod model;
pub mod node;
pub mod python;
pub mod qemu;
pub mod targets;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use self::crates::{cbindgen, defmt_print, semver_checks, wasm_bindgen};
use crate::steps::{self, Step};

const TOOLS: &[Step<()>] = &[
    ("thumbv6m", |()| targets::cargo(targets::THUMBV6M).map(drop)),
    ("thumbv7em", |()| targets::cargo(targets::THUMBV7EM).map(drop)),
    ("riscv32imac", |()| targets::cargo(targets::RISCV32IMAC).map(drop)),
    ("llama", |()| conda::llama_cpp().map(drop)),
    ("thumbv8m", |()| targets::cargo(targets::THUMBV8M).map(drop)),
    ("riscv32imc", |()| targets::cargo(targets::RISCV32IMC).map(drop)),
    ("wasm32", |()| targets::cargo(targets::WASM32).map(drop)),
    ("qemu", |()| qemu::PROGRAMS.iter().try_for_each(|name| qemu::program(name).map(drop))),
    ("aarch64", |()| aarch64::cargo().map(drop)),
    ("arm-gcc", |()| arm_gcc::tool("gcc").map(drop)),
    ("riscv-gcc", |()| chip_gcc::tool(chip_gcc::RISCV, "gcc").map(drop)),
    ("xtensa-gcc", |()| chip_gcc::tool(chip_gcc::XTENSA, "gcc").map(drop)),
    ("with-source", |()| targets::with_source().map(drop)),
    ("wasm-opt", |()| conda::wasm_opt().map(drop)),
    ("msrv", |()| conda::oldest_rust().map(drop)),
    ("python", |()| python::tool("ruff").map(drop)),
    ("defmt-print", |()| defmt_print().map(drop)),
    ("wasm-bindgen", |()| wasm_bindgen().map(drop)),
    ("cbindgen", |()| cbindgen().map(drop)),
    ("semver-checks", |()| semver_checks().map(drop)),
    ("npm", |()| node::node().map(drop)),
    ("distilgpt2", |()| model::distilgpt2().map(drop)),
    ("chromium", |()| node::chromium().map(drop)),
    ("firefox", |()| node::firefox().map(drop)),
];

/// `cargo xtask setup [TOOL...]`
pub fn run(names: &[String]) -> Result<()> {
    steps::run(TOOLS, names, &())
}

/// `cargo xtask env`, for `eval "$(cargo xtask env)"`. It installs nothing.
pub fn print_env(args: &[String]) -> Result<()> {
    ensure!(args.is_empty(), "`env` takes no arguments");
    println!("export PATH={}:\"$PATH\"", quote(&cache::bin()?));
    if let Some(sysroot) = targets::private_toolchain()? {
        println!("export PATH={}:\"$PATH\"", quote(&sysroot.join("bin")));
    }
    for (variable, program) in aarch64::CARGO_SETTINGS {
        println!("export {variable}={}", quote(&cache::bin()?.join(program)));
    }
    Ok(())
}

/// The list that pins a tool and all its dependencies.
fn pins(name: &str) -> PathBuf {
    crate::paths::root().join(format!("xtask/tools/{name}.txt"))
}

/// A path as one word of the shell.
fn quote(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
