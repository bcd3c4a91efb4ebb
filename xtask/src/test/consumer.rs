//! A new crate outside the checkout must be able to depend on picosampler and sample with it,
//! and the command must install and run there.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{self, Command},
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Context, Result, ensure};

use crate::{
    paths,
    process::{Run, cargo},
    setup::cache,
};

/// Only token 2 survives `min_p`, whatever the draw.
const PROGRAM: &str = r#"
use picosampler::{Chain, Sampler};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let chain = Chain::new().top_k(40).top_p(0.95).min_p(0.05).temperature(0.8).dist();
    let mut sampler = Sampler::<64, 64>::new(chain, 42)?;
    let logits: &[f32] = &[0.5, -1.0, 9.0, 2.0];
    let token = sampler.sample(logits)?;
    sampler.accept(token)?;
    println!("{token}");
    Ok(())
}
"#;
const EXPECTED_TOKEN: &str = "2";

/// Depends on the unpacked archive that would be published.
pub fn from_package() -> Result<()> {
    let scratch = Scratch::new()?;
    let output = scratch.0.join("output");
    cargo()
        .args(["package", "--quiet", super::CORE, "--allow-dirty", "--no-verify", "--target-dir"])
        .arg(&output)
        .run()?;
    let archives = paths::with_extension(&output.join("package"), "crate")?;
    let archive = archives.first().context("`cargo package` wrote no archive")?;
    let unpacked = scratch.0.join("picosampler");
    unpack(archive, &unpacked)?;
    sample_with(&scratch.0, "path = '../picosampler'")
}

/// Makes `folder` hold the crate in `archive`.
pub fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    paths::make_empty(folder)?;
    let mut tar = Command::new("tar");
    tar.current_dir(folder).args(["--strip-components=1", "-xzmf"]).arg(archive).run()
}

/// Depends on the repository.
pub fn from_git() -> Result<()> {
    with_snapshot(|url| sample_with(&Scratch::new()?.0, &format!("git = '{url}'")))
}

/// Installs the command from the repository. From another folder, it must do as the examples do.
pub fn install_command() -> Result<()> {
    let Scratch(folder) = &Scratch::new()?;
    with_snapshot(|url| {
        cargo()
            .current_dir(folder)
            .args(["install", "--quiet", "--debug", "--git", url, "picosampler-cli", "--root=."])
            .env("CARGO_TARGET_DIR", paths::target().join("consumer"))
            .run()
    })?;
    fs::write(folder.join("yes.gbnf"), "root ::= \"yes\" | \"no\"")?;
    fs::copy(
        paths::root().join("tests/data/grammar/byte-level.tokenizer.json"),
        folder.join("tokenizer.json"),
    )?;
    cargo().args(["build", "--quiet", "--profile=test", "--examples"]).run()?;
    for (command, example, words) in [
        ("generate", "generate", "--grammar yes.gbnf"),
        ("sample", "sample", "--row 0"),
        ("vocabulary", "vocabulary", "tokenizer.json vocabulary.bin"),
        ("compile", "compile_grammar", "--vocabulary vocabulary.bin yes.gbnf yes.bin"),
    ] {
        let run =
            |program: &mut Command| program.current_dir(folder).args(words.split(' ')).output();
        let installed = run(Command::new(folder.join("bin/picosampler")).arg(command))?;
        let shim = run(&mut Command::new(paths::target().join("debug/examples").join(example)))?;
        ensure!(
            installed.status.success() && installed == shim,
            "`picosampler {command}` gave {installed:?}, and the example {shim:?}"
        );
    }
    Ok(())
}

/// Lends the address of a repository of the files as they are now, committed or not.
fn with_snapshot(work: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    // At a fixed place, because Cargo keeps a clone for every address that it has seen.
    let _lock = cache::lock("snapshot")?;
    let repository = paths::cache()?.join("snapshot.git");
    paths::make_empty(&repository)?;
    let git = || {
        let mut git = Command::new("git");
        git.current_dir(paths::root()).env_remove("GIT_INDEX_FILE");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git.arg("--git-dir").arg(&repository);
        git
    };
    git().args(["init", "--quiet", "--bare"]).run()?;
    git().args(["--work-tree=.", "add", "--all"]).run()?;
    git().args(["--work-tree=.", "commit", "--quiet", "--no-gpg-sign", "-m", "Snapshot"]).run()?;
    work(&format!("file://{}", repository.display()))
}

fn sample_with(scratch: &Path, dependency: &str) -> Result<()> {
    let folder = scratch.join("consumer");
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("src/main.rs"), PROGRAM)?;
    let manifest = format!(
        "[package]\nname = 'consumer'\nedition = '2024'\n\
         [dependencies]\npicosampler = {{ {dependency} }}\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    let token = cargo()
        .current_dir(folder)
        .args(["run", "--quiet"])
        .env("CARGO_TARGET_DIR", paths::target().join("consumer"))
        .read()?;
    ensure!(token == EXPECTED_TOKEN, "the new crate printed `{token}`, not {EXPECTED_TOKEN}");
    Ok(())
}

/// A temporary folder, removed when dropped.
pub struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let (process, number) = (process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        let folder = env::temp_dir().join(format!("picosampler-consumer-{process}-{number}"));
        paths::make_empty(&folder)?;
        Ok(Self(folder))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Litter in the temporary folder is no reason to fail a test.
        let _ = fs::remove_dir_all(&self.0);
    }
}
