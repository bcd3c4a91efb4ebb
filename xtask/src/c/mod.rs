//! `cargo xtask c`: the C package.

pub mod archive;
pub mod header;
pub mod package;

use std::path::{self, PathBuf};

use anyhow::{Context, Result};

use crate::{paths, steps};

/// `cargo xtask c --out FOLDER [TARGET...]`
pub fn run(args: &[String]) -> Result<()> {
    let usage = "usage: cargo xtask c --out FOLDER [TARGET...]";
    let at = args.iter().position(|arg| arg == "--out").context(usage)?;
    let folder = path::absolute(args.get(at + 1).context(usage)?)?;
    let names = [&args[..at], &args[at + 2..]].concat();
    let known = archive::names()?;
    let known: Vec<&str> = known.iter().map(String::as_str).collect();
    steps::check_names(&names, &known)?;
    let picked: Vec<_> = known.into_iter().filter(|name| steps::is_picked(&names, name)).collect();
    package::write(&folder, &picked)?;
    println!("{}", folder.display());
    Ok(())
}

/// The C interface's crate.
pub fn folder() -> PathBuf {
    paths::root().join("crates/capi")
}
