//! `cargo xtask wasm`: the npm package, in `wasm/pkg`.

use std::{
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use anyhow::{Result, ensure};

use crate::{
    paths,
    process::{Run, cargo},
    setup::{self, conda, node, targets},
    test,
};

/// Each build's name and compiler flags. Less inlining saves 130 gzipped bytes, and costs no time.
pub const BUILDS: [(&str, &str); 2] =
    [("simd", "-Ctarget-feature=+simd128 -Cllvm-args=-inline-threshold=20"), ("plain", "")];

/// Each is made twice: for `picosampler`, and with the later stages for `picosampler/full`.
const EDITIONS: [(&str, &str); 2] = [("", "--cfg=picosampler_first_stages"), ("full-", "")];

/// Leaves out the core's shortcuts that are not worth their download.
const THRIFTY: &str = "--cfg=picosampler_thrifty";

/// Each module that is loaded apart: its name, and the folder, profile and features of its crate.
const SIDE_MODULES: [(&str, &str, &str, &str); 3] = [
    ("grammar", "grammar", "release", "gbnf"),
    ("schema", "grammar", "smallest", "schema"),
    ("settings", "settings", "smallest", ""),
];

const SHRINKING: [&str; 8] = [
    "-Oz",
    "--zero-filled-memory",
    "--strip-debug",
    "--strip-producers",
    "--strip-target-features",
    // These leave repeats that gzip packs better.
    "--one-caller-inline-max-function-size=0",
    "--skip-pass=local-cse",
    "--skip-pass=merge-similar-functions",
];

/// A module that is many times gzip's window packs better with its functions as they came.
const KEEPING_FUNCTIONS: [&str; 1] = ["--skip-pass=reorder-functions"];

/// For the core alone: it has no panic, and never reaches its stack's end, the lowest address.
const CORE_SHRINKING: [&str; 5] =
    ["--traps-never-happen", "--low-memory-unused", "--gufa", "-Oz", "--converge"];

/// `cargo xtask wasm [--real-models]`
pub fn run(args: &[String]) -> Result<()> {
    if args == ["--real-models"] {
        return test::wasm::real_models();
    }
    ensure!(args.is_empty(), "`wasm` takes only --real-models");
    println!("{}", build()?.display());
    Ok(())
}

/// The folder of the crate and of its JavaScript.
pub fn folder() -> PathBuf {
    paths::root().join("wasm")
}

/// Builds the package, once however many steps need it, and returns its folder.
pub fn build() -> Result<PathBuf> {
    static BUILT: OnceLock<PathBuf> = OnceLock::new();
    if let Some(package) = BUILT.get() {
        return Ok(package.clone());
    }
    let package = build_afresh()?;
    Ok(BUILT.get_or_init(|| package).clone())
}

fn build_afresh() -> Result<PathBuf> {
    let package = folder().join("pkg");
    paths::make_empty(&package)?;
    for (name, flags) in BUILDS {
        for (prefix, stages) in EDITIONS {
            let (name, flags) = (format!("{prefix}{name}"), format!("{THRIFTY} {stages} {flags}"));
            let module = compile(&folder(), &format!("core-{name}"), &flags)?;
            let out = package.join(format!("{name}.wasm"));
            shrink(&module.join("picosampler_wasm.wasm"), &CORE_SHRINKING, &out)?;
        }
    }
    for (name, source, profile, features) in SIDE_MODULES {
        let module = compile_as(&folder().join(source), "plain", "", profile, features)?;
        let module = module.join(format!("picosampler_{source}_wasm.wasm"));
        bind(&module, name, &package.join(format!("{name}.wasm")))?;
    }
    let stops = compile(&folder().join("stops"), "plain", "")?.join("picosampler_stops_wasm.wasm");
    shrink(&stops, &[], &folder().join("generated/stops.wasm"))?;

    cargo().args(["run", "--quiet", "--package", "tables", "--", "typescript"]).run()?;
    node::node()?.arg("bundle.mjs").run()?;
    node::tool("tsc")?.run()?;
    let licences = ["LICENSE-APACHE", "LICENSE-MIT"].map(|name| paths::root().join(name));
    for file in paths::list(&folder().join("package"))?.iter().chain(&licences) {
        fs::copy(file, package.join(file.file_name().unwrap_or_default()))?;
    }
    fs::create_dir(package.join("docs"))?;
    for page in paths::with_extension(&paths::root().join("docs"), "md")? {
        fs::copy(&page, package.join("docs").join(page.file_name().unwrap_or_default()))?;
    }
    Ok(package)
}

/// Builds the crate in `source`, and returns the folder that holds its module.
pub fn compile(source: &Path, name: &str, flags: &str) -> Result<PathBuf> {
    compile_as(source, name, flags, "release", "")
}

fn compile_as(
    source: &Path,
    name: &str,
    flags: &str,
    profile: &str,
    features: &str,
) -> Result<PathBuf> {
    // A folder for each build, or the change of flags would recompile everything each time.
    let target = paths::target().join(format!("wasm-{name}"));
    targets::cargo(targets::WASM32)?
        .current_dir(source)
        .args(["build", "--quiet", "--profile", profile, "--target", targets::WASM32])
        .args(["--no-default-features", "--features", features])
        .env("CARGO_TARGET_DIR", &target)
        .env("RUSTFLAGS", flags)
        .run()?;
    Ok(target.join(targets::WASM32).join(profile))
}

/// Writes a module's JavaScript as `generated/GLUE.js`, and the optimised module to `out`.
pub fn bind(module: &Path, glue: &str, out: &Path) -> Result<()> {
    let generated = folder().join("generated");
    Command::new(setup::wasm_bindgen()?)
        .args(["--target=web", "--out-name", glue, "--omit-default-module-path"])
        .args(["--remove-name-section", "--remove-producers-section", "--out-dir"])
        .args([&generated, module])
        .run()?;
    shrink(&generated.join(format!("{glue}_bg.wasm")), &KEEPING_FUNCTIONS, out)
}

/// Optimises a module. That is slow, so the result is kept under a hash of what decides it.
fn shrink(module: &Path, more: &[&str], out: &Path) -> Result<()> {
    let flags = [&SHRINKING, more].concat();
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((fs::read(module)?, &flags));
    let kept = paths::target().join(format!("wasm-plain/shrunk-{hash:x}.wasm"));
    if kept.exists() {
        fs::copy(kept, out)?;
    } else {
        Command::new(conda::wasm_opt()?).args(flags).arg(module).arg("-o").arg(out).run()?;
        fs::create_dir_all(kept.parent().unwrap_or(&kept))?;
        fs::copy(out, kept)?;
    }
    Ok(())
}
