//! The host's archive: the header, the C tests under sanitizers, and the conformance cases.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};

use super::Site;
use crate::{
    c::{self, archive},
    paths,
    process::Run,
    setup::targets,
    test::{conformance, grammar},
};

const WARNINGS: &str = "-Wall -Wextra -Werror -pedantic-errors";
const SANITIZERS: &str = "-g -fsanitize=address,undefined -fno-sanitize-recover=all";

/// A Rust library with `std`, threads and unwinding.
const BYSTANDER: &str = r#"
#[unsafe(no_mangle)]
extern "C" fn bystander() -> bool { std::thread::spawn(|| panic!()).join().is_err() }
"#;

pub fn run(shared: Option<&Path>) -> Result<()> {
    let (site, host) = (Site::new()?, archive::host()?);
    for name in [&host, targets::THUMBV6M, targets::THUMBV7EM] {
        check_symbols(&site.archive(name), name == host)?;
    }
    let compiler = |program: &str, flags: &str| {
        let mut command = Command::new(program);
        command.args(WARNINGS.split(' ')).args(flags.split(' '));
        command.arg("-I").arg(site.package.join("include"));
        command
    };
    let header = site.package.join("include/picosampler.h");
    for (program, flags) in [("cc", "-xc -std=c99"), ("c++", "-xc++ -std=c++17 -Wold-style-cast")] {
        compiler(program, flags).args(["-fsyntax-only", "-Wconversion"]).arg(&header).run()?;
    }

    fs::write(site.path("bystander.rs"), BYSTANDER)?;
    let rustc = ["--edition=2024", "--crate-type=staticlib", "bystander.rs"];
    Command::new("rustc").current_dir(site.path("")).args(rustc).run()?;
    let tests = paths::with_extension(&c::folder().join("tests"), "c")?;
    let frozen = paths::with_extension(&paths::root().join("tests/frozen"), "c")?;
    let as_c = tests.iter().chain(&frozen).map(|test| (test, "cc", "-std=c99"));
    let frozen_as_cpp = frozen.iter().map(|test| (test, "c++", "-xc++ -std=c++17"));
    for (test, program, language) in as_c.chain(frozen_as_cpp) {
        compiler(program, &format!("{SANITIZERS} {language}"))
            .arg(test)
            .args(["-xnone", "-Wl,--require-defined=bystander", "-o"])
            .args([site.path("test"), site.archive(&host), site.path("libbystander.a")])
            .arg("-lm")
            .run()?;
        Command::new(site.path("test")).current_dir(paths::root()).run()?;
    }
    replay(&site, &host, shared)
}

/// An archive shows only the header's names, and all of them. A chip's has no way to a panic.
pub fn check_symbols(archive: &Path, is_host: bool) -> Result<()> {
    let list = |which| Command::new("nm").args(["--extern-only", "-j", which]).arg(archive).read();
    let header = fs::read_to_string(c::header::path())?;
    let (defined, undefined) = (list("--defined-only")?, list("--undefined-only")?);
    let is_declared =
        |name: &str| ["(", ";"].iter().any(|end| header.contains(&format!(" {name}{end}")));
    let strays: Vec<_> = defined.lines().filter(|it| !is_declared(it)).collect();
    ensure!(strays.is_empty(), "{} could clash over {strays:?}", archive.display());
    let calls =
        header.lines().filter_map(|it| it.strip_prefix("picosampler_status ")?.split_once('('));
    for (call, _) in calls {
        ensure!(defined.lines().any(|name| name == call), "{} lacks {call}", archive.display());
    }
    let can_panic = undefined.lines().any(|name| name == "abort");
    ensure!(is_host || !can_panic, "{} has a path that panics", archive.display());
    Ok(())
}

/// The cases of the stages and of grammars, through the archive as a shared library.
fn replay(site: &Site, host: &str, shared: Option<&Path>) -> Result<()> {
    let library = site.path("libpicosampler.so");
    Command::new("cc")
        .args(["-shared", "-Wl,--whole-archive"])
        .arg(site.archive(host))
        .args(["-Wl,--no-whole-archive", "-o"])
        .arg(&library)
        .run()?;
    let runner = |script: &str| {
        let script = c::folder().join("tests").join(script);
        [
            "python3".into(),
            "-B".into(),
            script,
            site.package.join("include/picosampler.h"),
            library.clone(),
        ]
    };
    for file in conformance::files(shared)? {
        for (capacity, source) in [("64", "row"), ("8", "stream")] {
            eprint!("{}, {capacity} candidates, {source}: ", file.display());
            conformance::checker(&file).args(runner("replay.py")).args([capacity, source]).run()?;
        }
    }
    grammar::check(shared, &runner("replay_grammar.py"))
}
