//! The timing programs in `benches/`. Each prints the microseconds for one chain on one file.

use std::{
    env, fmt, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{
    paths,
    process::{Run, cargo},
    setup::conda,
};

/// A column of the report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Program {
    /// picosampler, with this candidate capacity.
    Ours(u32),
    Llama,
    Candle,
    LlmSamplers,
    /// One bare vector pass for the row's maximum.
    Floor,
}

impl Program {
    pub const ALL: [Self; 6] = [
        Self::Ours(1024),
        Self::Ours(64),
        Self::Llama,
        Self::Candle,
        Self::LlmSamplers,
        Self::Floor,
    ];

    /// Returns the executable.
    pub fn build(self) -> Result<PathBuf> {
        match self {
            Self::Ours(_) => build_crate("speed", "speed", &paths::target()),
            Self::Llama | Self::Floor => build_llama_time(),
            Self::Candle | Self::LlmSamplers => {
                build_crate("peers", "peers", &paths::peers_target()?)
            }
        }
    }

    /// Microseconds per token, from the executable that [`Program::build`] returned.
    pub fn time(self, executable: &Path, chain: &str, file: &Path) -> Result<f64> {
        let mut command = Command::new(executable);
        match self {
            Self::Ours(capacity) => command.arg(capacity.to_string()).arg(chain),
            Self::Llama => command.arg(chain),
            Self::Floor => command.arg("floor_max"),
            Self::Candle => command.args(["candle", chain]),
            Self::LlmSamplers => command.args(["llm-samplers", chain]),
        };
        let answer = command.arg(file).read()?;
        answer.parse().with_context(|| format!("{self} printed `{answer}`, not a time"))
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ours(capacity) => write!(f, "ours, {capacity}"),
            Self::Llama => write!(f, "llama.cpp b{}", conda::LLAMA_BUILD),
            Self::Candle => f.write_str("candle"),
            Self::LlmSamplers => f.write_str("llm-samplers"),
            Self::Floor => f.write_str("bare pass"),
        }
    }
}

/// Builds a binary of the crate `benches/FOLDER`, with the plain release profile.
pub fn build_crate(folder: &str, binary: &str, target: &Path) -> Result<PathBuf> {
    cargo()
        .current_dir(paths::root().join("benches").join(folder))
        .args(["build", "--quiet", "--release", "--bin", binary])
        .env("CARGO_TARGET_DIR", target)
        // Outranks every other source of flags, so a user's `target-cpu` cannot reach the figures.
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .run()?;
    Ok(target.join("release").join(binary))
}

fn build_llama_time() -> Result<PathBuf> {
    let prefix = conda::llama_cpp()?;
    let source = paths::root().join("benches/llama/llama_time.cpp");
    let executable = paths::bench_output()?.join(format!("llama_time-{}", conda::LLAMA_BUILD));
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&executable) <= modified(&source).max(modified(&prefix)) {
        Command::new(env::var_os("CXX").unwrap_or("c++".into()))
            .args(["-std=c++17", "-O3", "-Wall", "-o"])
            .args([&executable, &source])
            .arg(format!("-I{}/include", prefix.display()))
            .arg(format!("-L{}/lib", prefix.display()))
            .arg(format!("-Wl,-rpath,{}/lib", prefix.display()))
            .arg("-lllama")
            .run()?;
    }
    Ok(executable)
}
