//! The package's folders: `crates/capi/package`, with the header, archives and source put in.

use std::{fs, path::Path, thread};

use anyhow::{Context, Result, ensure};

use super::{
    archive::{self, RISCV32IMAFC, SOFTFP, THUMBV8M_SOFT},
    header,
};
use crate::{
    paths,
    setup::targets::{RISCV32IMC, THUMBV6M, THUMBV7EM, THUMBV8M},
};

pub const ESP_IDF: &str = "esp-idf/picosampler";
pub const ARDUINO: &str = "arduino/picosampler";

/// Where Arduino looks for each archive: `src/MCU/FPU-ABI`, from the board's flags, or else `src/MCU`.
pub const ARDUINO_FOLDERS: &[(&str, &[&str])] = &[
    (
        THUMBV6M,
        &[
            "cortex-m0plus",
            "cortex-m3",
            "cortex-m4/fpv4-sp-d16-softfp",
            "cortex-m7/fpv5-d16-softfp",
        ],
    ),
    (
        THUMBV7EM,
        &[
            "cortex-m4/fpv4-sp-d16-hard",
            "cortex-m7/fpv4-sp-d16-hard",
            "cortex-m7/fpv5-d16-hard",
            "imxrt1062/fpv5-d16-hard",
        ],
    ),
    (THUMBV8M, &["cortex-m33/fpv4-sp-d16-hard", "cortex-m33/fpv5-sp-d16-hard"]),
    (THUMBV8M_SOFT, &["cortex-m33"]),
    (SOFTFP, &["cortex-m33/softfp"]),
    (RISCV32IMC, &["esp32c2", "esp32c3", "esp32c5", "esp32c6", "esp32h2"]),
    (RISCV32IMAFC, &["esp32p4"]),
];

/// Writes the package with these archives. Other files in `out` stay.
pub fn write(out: &Path, names: &[&str]) -> Result<()> {
    let header = out.join("include/picosampler.h");
    let is_foreign = header.exists() && !fs::read(&header)?.starts_with(b"/* picosampler");
    ensure!(!is_foreign, "{} is not ours; name another folder", header.display());
    build_side_by_side(names)?;
    let (package, esp_idf, arduino) =
        (super::folder().join("package"), out.join(ESP_IDF), out.join(ARDUINO));
    copy(&package, out)?;
    for folder in [out.join("include"), esp_idf.join("include"), arduino.join("src")] {
        copy(&header::path(), &folder.join("picosampler.h"))?;
    }
    for folder in [&out.join("share/doc/picosampler"), &esp_idf, &arduino] {
        for file in ["LICENSE-APACHE", "LICENSE-MIT"] {
            copy(&paths::root().join(file), &folder.join(file))?;
        }
    }
    let cmake = out.join("lib/cmake/picosampler");
    copy(&cmake.join("target.h"), &arduino.join("lib/target.h"))?;
    fs::write(cmake.join("host.cmake"), format!("set(_picosampler_host {})\n", archive::host()?))?;
    for name in names {
        let built = archive::build(name)?;
        let mut folders = vec![out.join("lib").join(name)];
        if let Some((_, mcus)) = ARDUINO_FOLDERS.iter().find(|(archive, _)| archive == name) {
            folders.push(arduino.join("lib").join(name));
            folders.extend(mcus.iter().map(|mcu| arduino.join("src").join(mcu)));
        }
        if name.starts_with("riscv32") {
            folders.push(esp_idf.join("lib").join(name));
        }
        folders.iter().try_for_each(|folder| copy(&built, &folder.join(archive::FILE)))?;
    }
    write_source(&esp_idf.join("rust"))
}

/// Link-time optimisation keeps only one core busy.
fn build_side_by_side(names: &[&str]) -> Result<()> {
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let share = |first| names.iter().skip(first).step_by(cores);
        let build = |first| {
            scope.spawn(move || share(first).try_for_each(|it| archive::build(it).map(drop)))
        };
        let threads: Vec<_> = (0..cores).map(build).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

/// The source for Xtensa, around the manifest that is there already.
fn write_source(out: &Path) -> Result<()> {
    let root = paths::root();
    for (from, to) in [
        ("crates/capi/src", "src"),
        ("src", "core/src"),
        ("grammars", "core/grammars"),
        ("README.md", "core/README.md"),
        // Cargo drops from it what is not needed, and keeps the versions.
        ("Cargo.lock", "Cargo.lock"),
    ] {
        copy(&root.join(from), &out.join(to))?;
    }
    // Under its own name, Cargo would find it in a clone and take it for the real crate.
    fs::rename(out.join("Cargo.toml.in"), out.join("Cargo.toml"))?;
    let manifest = fs::read_to_string(root.join("Cargo.toml"))?;
    fs::write(out.join("core/Cargo.toml"), bare_manifest(&manifest)?)?;
    Ok(())
}

/// The core's manifest with only the dependencies and features that a chip has.
fn bare_manifest(manifest: &str) -> Result<String> {
    let (_, rest) =
        manifest.split_once("[dependencies]").context("the core has no dependencies")?;
    let table = rest.lines().skip(1).take_while(|line| !line.starts_with('['));
    let needed: Vec<_> = table.filter(|line| !line.contains("optional = true")).collect();
    Ok(format!(
        "[package]\nname = \"picosampler\"\nedition = \"2024\"\n\n\
         [features]\nconfig = []\ngrammar = []\n\n\
         [lints.rust]\nunexpected_cfgs = \"allow\"\n\n[dependencies]\n{}",
        needed.join("\n")
    ))
}

/// Copies a file, or a folder with all that is in it.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        let into = |path: &Path| to.join(path.file_name().unwrap_or_default());
        return paths::list(from)?.iter().try_for_each(|path| copy(path, &into(path)));
    }
    let made = to.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::copy(from, to).map(drop))
        .with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}
