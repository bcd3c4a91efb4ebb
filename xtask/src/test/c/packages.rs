//! The ESP-IDF component and the Arduino and PlatformIO library, in those tools that need no
//! registry of their makers. `crates/capi/tests/stand-ins` has the rest.

use std::{
    env,
    ffi::OsString,
    fs, iter,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use super::{
    Site,
    chips::{RISCV, riscv_qemu, riscv_settings},
    firmware::{Input, M4F},
};
use crate::{
    c::{
        self,
        package::{ARDUINO, ESP_IDF, copy},
    },
    paths,
    process::Run,
    setup::{arm_gcc, cache, debian, python, targets},
};

fn stand_in(name: &str) -> PathBuf {
    c::folder().join("tests/stand-ins").join(name)
}

fn tool(name: &str) -> Result<Command> {
    Ok(Command::new(python::environment("firmware")?.join("bin").join(name)))
}

/// `PATH`, with the folder of `arm-none-eabi-gcc` first.
fn path_with_gcc() -> Result<OsString> {
    let gcc = PathBuf::from(arm_gcc::tool("gcc")?.get_program());
    let inherited = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(iter::once(gcc.with_file_name("")).chain(env::split_paths(&inherited)))?)
}

fn small_input(site: &Site) -> Result<Input> {
    Input::all(site, None)?.pop().context("there are no rows")
}

/// The component manager checks the manifest and packs it. What it packed is then built in each way.
pub fn esp_idf() -> Result<()> {
    let site = Site::whole()?;
    let input = small_input(&site)?;
    tool("compote")?
        .current_dir(site.package.join(ESP_IDF))
        .args(["component", "pack", "--name=picosampler", "--dest-dir"])
        .arg(site.path("packed"))
        .run()?;
    let component = site.path("packed/picosampler_0.1.1");
    let sysroot = targets::with_source()?;
    let cargo = site.path("cargo");
    let words = format!(
        "env -u LD_LIBRARY_PATH RUSTC_BOOTSTRAP=1 RUSTC={0}/bin/rustc {0}/bin/cargo",
        sysroot.display()
    );
    copy(&cache::launcher("cargo-with-source", &words)?, &cargo)?;
    // Espressif's Rust is not at hand, so the branch for Xtensa builds for RISC-V.
    let from_source = vec![
        "-DCONFIG_IDF_TARGET_ARCH_XTENSA=1".into(),
        "-DPICOSAMPLER_TOOLCHAIN=--quiet".into(),
        format!("-DPICOSAMPLER_TARGET={}", targets::RISCV32IMC),
        format!("-DPICOSAMPLER_CARGO={}", cargo.display()),
    ];
    for (name, flags, chip) in [
        ("esp32c3", RISCV[0].1, vec![]),
        ("esp32p4", RISCV[1].1, vec!["-DCONFIG_SOC_CPU_HAS_FPU=1".into()]),
        ("from-source", RISCV[0].1, from_source),
    ] {
        let places = vec![
            format!("-DCOMPONENT_DIR={}", component.display()),
            format!("-DEXAMPLES={}", site.path("project").display()),
        ];
        let settings = [input.settings(), riscv_settings(flags)?, places, chip].concat();
        site.cmake(&stand_in("esp-idf"), &site.path(name), &settings)?;
        input.expect(&mut riscv_qemu(&site.path(name).join("story"))?, "story")?;
    }
    Ok(())
}

/// PlatformIO checks the manifest and packs it, then installs that in a project and builds it.
pub fn platformio() -> Result<()> {
    let site = Site::new()?;
    let (input, core, project) = (small_input(&site)?, site.path("core"), site.path("pio"));
    let pio = |words: &[&str]| {
        tool("pio")?
            .current_dir(&project)
            .args(words)
            .env("PATH", path_with_gcc()?)
            .env("PLATFORMIO_CORE_DIR", &core)
            .env("PLATFORMIO_SETTING_ENABLE_TELEMETRY", "no")
            .env("PLATFORMIO_DISABLE_UPGRADE_CHECK", "true")
            .run()
    };
    copy(&stand_in("platformio/tool-scons"), &core.join("packages/tool-scons"))?;
    copy(&stand_in("platformio/platform"), &core.join("platforms/stand-in"))?;
    for file in ["main.c", "story.c", "sampling.h", "cortex-m.c", "cortex-m.ld"] {
        copy(&site.path("project").join(file), &project.join("src").join(file))?;
    }
    let flags = format!("-DTOKENS={} -I{}", input.tokens, input.folder.display());
    let settings = format!(
        "[env:m4f]\nplatform = stand-in\nlib_deps = file://ours.tar.gz\nbuild_flags = {flags}\n"
    );
    fs::write(project.join("platformio.ini"), settings)?;
    pio(&["pkg", "pack", "--output=ours.tar.gz", &site.package.join(ARDUINO).to_string_lossy()])?;
    pio(&["run"])?;
    input.check(&M4F, &project.join(".pio/build/m4f/program"), "story").map(drop)
}

/// Arduino's builder reads the library's properties, and builds its example.
pub fn arduino() -> Result<()> {
    let site = Site::new()?;
    let unpack = |folder: &Path| debian::unpack(folder, &["arduino-builder", "arduino-ctags"]);
    let (usr, library) =
        (cache::install("arduino-builder", unpack)?.join("usr"), site.package.join(ARDUINO));
    paths::make_empty(&site.path("build"))?;
    let mut builder = Command::new(usr.join("bin/arduino-builder"));
    for (flag, folder) in [
        ("-hardware", usr.join("share/arduino-builder")),
        ("-hardware", stand_in("arduino")),
        ("-tools", usr.join("bin")),
        ("-libraries", library.with_file_name("")),
        ("-build-path", site.path("build")),
    ] {
        builder.arg(flag).arg(folder);
    }
    builder
        .args(["-compile", "-fqbn=stand-in:arm:m4f"])
        .arg(format!("-prefs=tools.ctags.path={}", usr.join("bin").display()))
        .arg(format!("-prefs=library={}", library.display()))
        .arg(library.join("examples/Sample/Sample.ino"))
        .env("PATH", path_with_gcc()?)
        .run()
}
