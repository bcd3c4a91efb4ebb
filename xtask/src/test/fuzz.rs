//! Each fuzz target on its seeds, and then for a short seeded run, on stable Rust.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::{
    paths,
    process::{Run, cargo},
};

/// What guides libFuzzer. Only cargo-fuzz's sanitizers need nightly, and the core has no `unsafe`.
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

pub fn run() -> Result<()> {
    let (folder, output) = (paths::root().join("fuzz"), paths::target().join("fuzz"));
    // Naming the target keeps the flags away from build scripts.
    let host = Command::new("rustc").args(["--print", "host-tuple"]).read()?;
    cargo()
        .args([
            "build",
            "--quiet",
            "--package=picosampler-fuzz",
            "--profile=test",
            "--target",
            &host,
        ])
        .env("CARGO_TARGET_DIR", &output)
        .env("RUSTFLAGS", COVERAGE)
        .run()?;
    for source in paths::with_extension(&folder.join("fuzz_targets"), "rs")? {
        let name = source.file_stem().unwrap_or_default();
        let (seeds, corpus) = (folder.join("seeds").join(name), output.join("corpus").join(name));
        let files = paths::list(&seeds)?;
        ensure!(
            !files.is_empty() && files.iter().all(|file| file.is_file()),
            "{} must hold files, or links to files",
            seeds.display()
        );
        paths::make_empty(&corpus)?;
        // libFuzzer runs every seed first, and leaves an input that fails in its working folder.
        let run = Command::new(output.join(&host).join("debug").join(name))
            .current_dir(&output)
            .args(["-seed=1", "-runs=10000", "-timeout=60"])
            .args([&corpus, &seeds])
            .output()?;
        let (name, log) = (name.display(), String::from_utf8_lossy(&run.stderr));
        ensure!(run.status.success(), "{log}\n{name} failed in {}", output.display());
        let found = paths::list(&corpus)?.len();
        ensure!(found > 0, "{name} reached nothing beyond its seeds: is coverage on?");
        eprintln!("{name}: {} seeds, and {found} inputs that reach further", files.len());
    }
    Ok(())
}
