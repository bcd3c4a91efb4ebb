//! Writes out the table of stages, which is in the core's `src/stage/mod.rs`.

mod c;
mod manual;
mod package;
mod playground;
mod prose;

use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: cargo run -p tables -- c|manual|typescript";
const NOTICE: &str = "// Made by crates/tables from the table in src/stage/mod.rs. Edit that.\n\n";

fn main() -> Result {
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [what] if what == "c" => write(c::PATH, &c::calls()),
        [what] if what == "manual" => {
            manual::PAGES.iter().try_for_each(|page| write(page.path, &page.current()?))
        }
        [what] if what == "typescript" => {
            let [first, later] = package::tables().map(|table| NOTICE.to_owned() + &table);
            write("wasm/js/generated/table.ts", &first)?;
            write("wasm/js/generated/later.ts", &later)?;
            write("wasm/js/generated/types.ts", &(NOTICE.to_owned() + &package::types()))?;
            let controls = NOTICE.to_owned() + &playground::controls();
            write("wasm/playground/src/generated/controls.ts", &controls)?;
            write("wasm/generated/stages.json", &package::for_tests().to_string())
        }
        _ => Err(USAGE.into()),
    }
}

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn write(path: &str, text: &str) -> Result {
    let file = in_checkout(path);
    let written =
        file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, text));
    written.map_err(|error| format!("cannot write {path}: {error}").into())
}
