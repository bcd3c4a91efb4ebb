//! Settings files, through the `sample` command and the npm package.

use std::path::Path;

use anyhow::Result;

use super::wasm::suite;
use crate::{
    paths,
    process::{Run, cargo},
    wasm,
};

/// Checks the checkout's files through the npm package, and any in `shared` through `sample` too.
pub fn run(shared: Option<&Path>) -> Result<()> {
    let mut folders = vec![paths::root().join("tests/data/configs")];
    for folder in
        shared.iter().flat_map(|shared| ["configs", "reports"].map(|name| shared.join(name)))
    {
        let test =
            ["test", "--quiet", "--package=picosampler-cli", "--test=cli", "config::each_file"];
        cargo().args(test).env("PICOSAMPLER_CONFIGS", &folder).run()?;
        folders.push(folder);
    }
    wasm::build()?;
    for folder in folders {
        suite("settings")?.env("PICOSAMPLER_CONFIGS", folder).run()?;
    }
    Ok(())
}
