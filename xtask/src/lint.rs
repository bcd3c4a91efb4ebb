//! `cargo xtask lint`: every crate, Python and JavaScript file in the checkout, with warnings denied.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{
    firmware::boards,
    paths, playground,
    process::{Run, cargo},
    setup::{node, python, targets},
    steps::{self, Step},
};

const STEPS: &[Step<()>] = &[
    ("format", |()| each_workspace(&["fmt", "--all", "--check"])),
    ("lock-files", |()| each_workspace(&["update", "--quiet", "--workspace", "--locked"])),
    ("clippy", |()| clippy()),
    ("rustdoc", |()| rustdoc()),
    ("ruff", |()| ruff()),
    ("mypy", |()| mypy()),
    ("javascript", |()| javascript()),
];

const WORKSPACES: [&str; 5] = [
    ".",
    "wasm",
    "embedded-examples",
    "embedded-examples/boards/esp32c3",
    "xtask/tools/wasm-bindgen",
];

/// Crates that do not build for the host, once for each target that has code of its own.
const CROSS_CRATES: &[(&str, &str)] = &[
    ("tests/no-panic", targets::THUMBV6M),
    ("embedded-examples/boards/esp32c3", targets::RISCV32IMC),
    ("embedded-examples/boards/qemu", targets::THUMBV6M),
    ("embedded-examples/boards/qemu", targets::THUMBV7EM),
    ("embedded-examples/boards/qemu", targets::RISCV32IMAC),
    ("embedded-examples/boards/rp2040", targets::THUMBV6M),
    ("embedded-examples/c/twin", targets::THUMBV6M),
    ("embedded-examples/checks", targets::THUMBV6M),
    ("embedded-examples/commands", targets::THUMBV6M),
    ("embedded-examples/embassy", targets::THUMBV6M),
    ("embedded-examples/measure", targets::THUMBV6M),
    ("embedded-examples/measure", targets::RISCV32IMAC),
    ("wasm", targets::WASM32),
    ("wasm/grammar", targets::WASM32),
    ("wasm/settings", targets::WASM32),
    ("wasm/stops", targets::WASM32),
    ("wasm/playground/tiny-model", targets::WASM32),
];

/// Packages whose dependencies are slow to check, and so are built in the cache, once for a machine.
const SLOW_PACKAGES: [&str; 3] = ["peers", "picosampler-grammar-bench", "picosampler-fuzz"];

/// Folders of generated or downloaded files.
const NOT_SOURCE: [&str; 4] = ["target", "node_modules", "pkg", "generated"];

/// `cargo xtask lint [STEP...]`
pub fn run(names: &[String]) -> Result<()> {
    steps::run(STEPS, names, &())
}

fn each_workspace(args: &[&str]) -> Result<()> {
    let run = |folder: &&str| cargo().current_dir(paths::root().join(folder)).args(args).run();
    WORKSPACES.iter().try_for_each(run)
}

fn clippy() -> Result<()> {
    let mut commands = for_host(&["clippy", "--all-targets"])?;
    let mut bare = cargo();
    bare.args(["clippy", "--all-targets", "--package=picosampler", "--no-default-features"]);
    commands.push(bare);
    commands.extend(for_other_targets("clippy")?);
    commands.iter_mut().try_for_each(|command| command.args(["--quiet", "--", "-Dwarnings"]).run())
}

fn rustdoc() -> Result<()> {
    for mut command in for_host(&["doc"])?.into_iter().chain(for_other_targets("doc")?) {
        command.args(["--quiet", "--no-deps", "--document-private-items"]);
        command.env("RUSTDOCFLAGS", "-Dwarnings").run()?;
    }
    Ok(())
}

/// Cargo commands that together cover the host's workspace.
fn for_host(args: &[&str]) -> Result<Vec<Command>> {
    let (mut quick, mut slow) = (cargo(), cargo());
    quick.args(args).args(["--all-features", "--workspace"]);
    quick.args(SLOW_PACKAGES.map(|name| format!("--exclude={name}")));
    slow.args(args)
        .arg("--all-features")
        .args(SLOW_PACKAGES.map(|name| format!("--package={name}")));
    slow.env("CARGO_TARGET_DIR", paths::peers_target()?).env("CARGO_PROFILE_DEV_DEBUG", "0");
    Ok(vec![quick, slow])
}

/// A Cargo command for each of [`CROSS_CRATES`].
fn for_other_targets(subcommand: &str) -> Result<Vec<Command>> {
    let command = |&(folder, target): &(&str, &str)| {
        let mut command = targets::cargo(target)?;
        command.current_dir(paths::root().join(folder)).args([subcommand, "--target", target]);
        if let Some(board) = folder.strip_prefix("embedded-examples/boards/") {
            // As the tests build it, so that the HALs' macros are compiled once.
            command.args(["--profile", boards::profile(board)]);
            command.env("CARGO_TARGET_DIR", boards::target_folder()?);
        }
        Ok(command)
    };
    CROSS_CRATES.iter().map(command).collect()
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
