//! `cargo xtask playground`: the static page in `wasm/playground`.

use std::{
    path::{self, Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};

use crate::{paths, process::Run, setup::node, test, wasm};

const DEFAULT_PORT: u16 = 8173;

/// A file that tells the site's folder from anyone else's.
const MODULE: &str = "tiny-model.wasm";

/// `cargo xtask playground [--port N | --out FOLDER | --smollm2]`
pub fn run(args: &[String]) -> Result<()> {
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => serve(DEFAULT_PORT),
        ["--port", port] => serve(port.parse().context("--port needs a number up to 65535")?),
        ["--out", out] => {
            let out = path::absolute(out).context("--out needs a folder")?;
            write(&out)?;
            println!("{}", out.display());
            Ok(())
        }
        ["--smollm2"] => test::playground::smollm2(),
        _ => {
            bail!("`playground` takes one of --port N ({DEFAULT_PORT}), --out FOLDER and --smollm2")
        }
    }
}

/// The folder of the page's source and tests.
pub fn folder() -> PathBuf {
    wasm::folder().join("playground")
}

/// Builds the npm package and the tiny model's module, which the page imports.
pub fn build_modules() -> Result<()> {
    wasm::build()?;
    let built = wasm::compile(&folder().join("tiny-model"), "plain", "")?;
    let out = wasm::folder().join("generated").join(MODULE);
    wasm::bind(&built.join("tiny_model_wasm.wasm"), "tiny-model", &out)
}

/// Writes the site. It replaces an earlier one's files, and no others.
pub fn write(site: &Path) -> Result<()> {
    ensure!(
        !site.exists() || site.join(MODULE).exists() || paths::list(site)?.is_empty(),
        "{} holds other files; name a new or empty folder",
        site.display()
    );
    site_writer(site)?.run()
}

fn serve(port: u16) -> Result<()> {
    let site = paths::target().join("playground");
    // Not `run`, since the address belongs on standard output.
    let status = site_writer(&site)?.arg(port.to_string()).status()?;
    ensure!(status.success(), "the server stopped ({status})");
    Ok(())
}

fn site_writer(site: &Path) -> Result<Command> {
    build_modules()?;
    let mut command = node::node()?;
    command.arg(folder().join("site.mjs")).arg(site);
    Ok(command)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_folder_of_other_files_is_left_alone() -> Result<()> {
        let folder = paths::target().join("another-site");
        paths::make_empty(&folder)?;
        fs::write(folder.join("index.html"), "mine")?;
        assert!(write(&folder).is_err_and(|error| error.to_string().contains("other files")));
        assert_eq!(fs::read_to_string(folder.join("index.html"))?, "mine");
        Ok(())
    }
}
