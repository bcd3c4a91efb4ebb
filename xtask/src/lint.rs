//! `cargo xtask lint`: every crate, Python and JavaScript file in the checkout, with warnings denied.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::{
    firmware::boards,
    paths, playground,
    process::{Run, cargo},
    setup::{node, python, targets},
    steps::{self, Step},
};

const STEPS: &[Step<()>] = &[
    ("format", |()| each_crate(format)),
    ("clippy", |()| each_crate(clippy)),
    ("rustdoc", |()| each_crate(rustdoc)),
    ("ruff", |()| ruff()),
    ("mypy", |()| mypy()),
    ("javascript", |()| javascript()),
];

/// Crates that do not build for the host, once for each target that has code of its own.
const CROSS_CRATES: &[(&str, &str)] = &[
    ("tests/no-panic", targets::THUMBV6M),
    ("embedded-examples/boards/esp32c3", targets::RISCV32IMC),
    ("embedded-examples/boards/qemu", targets::THUMBV6M),
    ("embedded-examples/boards/qemu", targets::THUMBV7EM),
    ("embedded-examples/boards/qemu", targets::RISCV32IMAC),
    ("embedded-examples/boards/rp2040", targets::THUMBV6M),
    ("embedded-examples/checks", targets::THUMBV6M),
    ("embedded-examples/measure", targets::THUMBV6M),
    ("embedded-examples/measure", targets::RISCV32IMAC),
    ("wasm", targets::WASM32),
    ("wasm/grammar", targets::WASM32),
    ("wasm/settings", targets::WASM32),
    ("wasm/playground/tiny-model", targets::WASM32),
];

/// Crates whose dependencies are slow to check, and so are built in the cache, once for a machine.
const SLOW_CRATES: [&str; 3] = ["benches/peers", "benches/grammar", "fuzz"];

/// Folders of generated or downloaded files.
const NOT_SOURCE: [&str; 4] = ["target", "node_modules", "pkg", "generated"];

/// `cargo xtask lint [STEP...]`
pub fn run(names: &[String]) -> Result<()> {
    steps::run(STEPS, names, &())
}

fn format(folder: &Path) -> Result<()> {
    cargo().current_dir(folder).args(["fmt", "--check"]).run()
}

fn clippy(folder: &Path) -> Result<()> {
    let feature_sets: &[&[&str]] = if folder == paths::root() {
        &[&[], &["--no-default-features"], &["--all-features"]]
    } else {
        &[&[]]
    };
    for target in targets_of(folder) {
        for features in feature_sets {
            let mut command = cargo_in(folder, target, "clippy")?;
            // Tests need std, which a chip's target lacks.
            if target.is_none() {
                command.arg("--all-targets");
            }
            command.args(*features).args(["--", "-Dwarnings"]).run()?;
        }
    }
    Ok(())
}

fn rustdoc(folder: &Path) -> Result<()> {
    let mut command = cargo_in(folder, targets_of(folder)[0], "doc")?;
    if folder == paths::root() {
        command.arg("--all-features");
    }
    command.args(["--no-deps", "--document-private-items"]).env("RUSTDOCFLAGS", "-Dwarnings").run()
}

fn ruff() -> Result<()> {
    let (ruff, files) = (python::tool("ruff")?, python_files()?);
    for action in [&["check"][..], &["format", "--check"]] {
        Command::new(&ruff)
            .args(action)
            .args(["--no-cache", "--line-length=100"])
            .args(&files)
            .run()?;
    }
    Ok(())
}

fn mypy() -> Result<()> {
    Command::new(python::tool("mypy")?)
        .args(["--strict", "--cache-dir"])
        .arg(paths::target().join("mypy"))
        .args(python_files()?)
        .run()
}

/// Building the package generates the types of its glue, and runs `tsc` on its source.
fn javascript() -> Result<()> {
    playground::build_modules()?;
    node::tool("tsc")?.arg("--project").arg(playground::folder()).run()?;
    node::tool("prettier")?.args(["--check", "--log-level=warn", "."]).run()?;
    node::tool("eslint")?.args(["--max-warnings=0", "."]).run()
}

/// Checks every package's folder, and names all that fail.
fn each_crate(check: fn(&Path) -> Result<()>) -> Result<()> {
    let mut failures = Vec::new();
    for mut path in source_files(&paths::root())? {
        if path.ends_with("Cargo.toml") && fs::read_to_string(&path)?.contains("[package]") {
            path.pop();
            if let Err(error) = check(&path) {
                failures.push(format!("{}: {error:#}", path.display()));
            }
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

/// A Cargo subcommand for the crate in `folder`, with that crate's build folder.
fn cargo_in(folder: &Path, target: Option<&str>, subcommand: &str) -> Result<Command> {
    let mut command = target.map_or_else(|| Ok(cargo()), targets::cargo)?;
    command.current_dir(folder).args([subcommand, "--quiet"]);
    command.args(target.map(|target| format!("--target={target}")));
    if SLOW_CRATES.iter().any(|path| folder == paths::root().join(path)) {
        command.env("CARGO_TARGET_DIR", paths::peers_target()?);
    } else if boards::contains(folder) {
        // In the profile that the tests build, so that the HALs' macros are compiled once.
        command.arg("--release").env("CARGO_TARGET_DIR", boards::target_folder()?);
    }
    Ok(command)
}

/// At least one target, where `None` is the host.
fn targets_of(folder: &Path) -> Vec<Option<&'static str>> {
    let entries = CROSS_CRATES.iter().filter(|(path, _)| folder == paths::root().join(path));
    let targets: Vec<_> = entries.map(|&(_, target)| Some(target)).collect();
    if targets.is_empty() { vec![None] } else { targets }
}

fn python_files() -> Result<Vec<PathBuf>> {
    let mut files = source_files(&paths::root())?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "py"));
    Ok(files)
}

fn source_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths::list(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if !path.is_dir() {
            files.push(path);
        } else if !name.starts_with('.') && !NOT_SOURCE.contains(&&*name) {
            files.extend(source_files(&path)?);
        }
    }
    Ok(files)
}
