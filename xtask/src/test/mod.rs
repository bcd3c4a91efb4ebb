//! `cargo xtask test`: every test, as named steps. A step that cannot run fails.

pub mod c;
mod compatibility;
mod conformance;
mod consumer;
mod firmware;
mod fuzz;
mod grammar;
mod link_proof;
pub mod playground;
pub mod schema;
mod settings;
pub mod wasm;

use std::path::{self, PathBuf};

use anyhow::{Context, Result};

use crate::{
    paths,
    process::{Run, cargo, cargo_from},
    setup::{aarch64, conda, targets},
    steps::{self, Step},
};

/// The two lanes run side by side, so steps that write to one folder must be in the same one.
const HOST_STEPS: &[Step<Options>] = &[
    ("default-features", |_| default_features()),
    ("no-default-features", |_| no_default_features()),
    ("settings", |options| settings::run(options.shared.as_deref())),
    ("wasm", |options| wasm::api(options.shared.as_deref())),
    ("wasm-installed", |_| wasm::installed()),
    ("wasm-grammar", |options| wasm::grammar(options.shared.as_deref())),
    ("wasm-generate", |_| wasm::generate()),
    ("wasm-size", |_| wasm::size()),
    ("playground", |_| playground::run()),
    ("semver", |_| compatibility::semver()),
    ("consumer-package", |_| consumer::from_package()),
    ("consumer-git", |_| consumer::from_git()),
    ("command", |_| consumer::install_command()),
    ("fuzz", |_| fuzz::run()),
    ("msrv", |_| oldest_rust()),
    ("xtask", |_| xtask()),
];

/// The chips, and the runners of cases that their tests share.
const CHIP_STEPS: &[Step<Options>] = &[
    ("link-proof", |_| link_proof::run()),
    ("conformance", |options| conformance::run(options.shared.as_deref())),
    ("grammar-conformance", |options| grammar::run(options.shared.as_deref())),
    ("schema", |options| schema::run(options.shared.as_deref())),
    ("each-feature", |_| compatibility::each_feature()),
    ("aarch64", |_| neon()),
    ("console", |_| firmware::console()),
    ("firmware", |_| firmware::emulated_boards()),
    ("firmware-cases", |_| firmware::cases_and_rows()),
    ("firmware-embassy", |_| firmware::embassy()),
    ("firmware-commands", |_| firmware::commands()),
    ("firmware-hardware", |_| firmware::hardware_boards()),
    ("budgets", |options| crate::budgets::test(options.shared.as_deref())),
    ("c-header", |_| crate::c::header::check()),
    ("c", |options| c::on_the_host(options.shared.as_deref())),
    ("c-firmware", |options| c::on_chips(options.shared.as_deref())),
];

/// The core alone, so that no other package turns on its features.
const CORE: &str = "--package=picosampler";

#[derive(Default)]
struct Options {
    /// A folder with the full test data, of which the checkout holds a subset.
    shared: Option<PathBuf>,
}

/// `cargo xtask test [--shared FOLDER] [STEP...]`
pub fn run(args: &[String]) -> Result<()> {
    run_among(&[HOST_STEPS, CHIP_STEPS], args)
}

fn run_among(lanes: &[&[Step<Options>]], args: &[String]) -> Result<()> {
    let (mut options, mut names) = (Options::default(), Vec::new());
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        if arg == "--shared" {
            options.shared = Some(path::absolute(args.next().context("--shared needs a folder")?)?);
        } else {
            names.push(arg.clone());
        }
    }
    steps::run_lanes(lanes, &names, &options)
}

fn default_features() -> Result<()> {
    cargo().args(["test", "--quiet"]).run()
}

fn no_default_features() -> Result<()> {
    cargo().args(["test", "--quiet", CORE, "--no-default-features"]).run()
}

/// The unit, frozen and invariance tests on an emulated 64-bit Arm, where the kernels use NEON.
fn neon() -> Result<()> {
    let test = ["test", "--quiet", CORE, "--target", targets::AARCH64];
    aarch64::cargo()?.args(test).arg("--lib").run()?;
    aarch64::cargo()?.args(test).args(["--test", "core", "--", "frozen::", "invariance::"]).run()
}

fn oldest_rust() -> Result<()> {
    let sysroot = conda::oldest_rust()?;
    for features in ["--all-features", "--no-default-features"] {
        cargo_from(&sysroot)?
            .args(["check", "--quiet", CORE, "--lib", features])
            .env("CARGO_TARGET_DIR", paths::target().join("msrv"))
            .run()?;
    }
    Ok(())
}

fn xtask() -> Result<()> {
    cargo().args(["test", "--quiet", "--package=xtask"]).run()
}
