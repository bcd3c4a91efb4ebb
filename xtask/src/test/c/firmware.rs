//! The programs of `embedded-examples/c`: the same tokens on a host, on chips and in Rust, and what
//! the interface costs.

use std::{
    fs, iter,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Site;
use crate::{
    budgets::{elf::flash_bytes, table::with_commas},
    c::package::copy,
    manual, paths,
    process::{Run, cargo},
    setup::{arm_gcc, qemu, targets},
};

const MOST_EXTRA_FLASH: u64 = 1_536;
const MOST_EXTRA_PERCENT: u64 = 5;
/// As in `main.c`.
const ROWS: usize = 100;
pub const PROGRAMS: [&str; 2] = ["story", "tool_call"];

pub struct Board {
    pub title: &'static str,
    /// The archive that its flags must pick.
    pub archive: &'static str,
    pub flags: &'static str,
    pub link_flags: &'static str,
    pub machine: &'static str,
    /// SysTick's, at an instruction a nanosecond.
    pub megahertz: u64,
}

pub const M0: Board = Board {
    title: "Cortex-M0",
    archive: targets::THUMBV6M,
    flags: "-mcpu=cortex-m0",
    link_flags: "",
    machine: "microbit -global nrf51-soc.flash-size=4194304 -global nrf51-soc.sram-size=131072",
    megahertz: 16,
};
pub const M4F: Board = Board {
    title: "Cortex-M4F",
    archive: targets::THUMBV7EM,
    flags: "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
    link_flags: "",
    machine: "mps2-an386",
    megahertz: 25,
};

pub fn run(shared: Option<&Path>) -> Result<()> {
    measure(shared).map(|table| eprint!("{table}"))
}

pub fn write_figures(shared: Option<&Path>) -> Result<()> {
    ensure!(shared.is_some(), "the manual's figures are of the full data; give --shared");
    manual::write("docs/c.md", "c", &measure(shared)?)
}

/// Checks everything, and returns the costs as a table.
fn measure(shared: Option<&Path>) -> Result<String> {
    let site = Site::new()?;
    let mut table = String::from(
        "| Core | Program | Tokens | Instructions a step: C | Rust | Flash, bytes: C | Rust |\n\
         |---|---|--:|--:|--:|--:|--:|\n",
    );
    let mut is_within = true;
    let inputs = Input::all(&site, shared)?;
    for board in [M0, M4F] {
        let twins = format!("-DTWINS={}", build_twins(board.archive)?.display());
        for input in &inputs {
            let built = input.build_for(&site, &board, std::slice::from_ref(&twins))?;
            input.check(&board, &built.join("story_beside_rust"), "story")?;
            for program in PROGRAMS {
                let cost = |name: &str| {
                    let (elf, nothing) = (built.join(name), built.join("nothing"));
                    let flash = flash_bytes(&elf)? - flash_bytes(&nothing)?;
                    anyhow::Ok((input.check(&board, &elf, program)?, flash))
                };
                let (c, rust) = (cost(program)?, cost(&format!("{program}_in_rust"))?);
                is_within &= 100 * c.0 <= (100 + MOST_EXTRA_PERCENT) * rust.0;
                is_within &= c.1 <= rust.1 + MOST_EXTRA_FLASH;
                let figures = [input.tokens as u64, c.0, rust.0, c.1, rust.1]
                    .map(|it| with_commas(it as f64));
                table += &format!("| {} | `{program}` | {} |\n", board.title, figures.join(" | "));
            }
        }
    }
    ensure!(
        is_within,
        "C may cost {MOST_EXTRA_PERCENT}% more instructions and {MOST_EXTRA_FLASH} more bytes:\n{table}"
    );
    Ok(table)
}

/// Returns the folder that `TWINS` names.
fn build_twins(target: &str) -> Result<PathBuf> {
    let folder = paths::target().join(target).join("size");
    for feature in PROGRAMS.into_iter().chain([""]) {
        targets::cargo(target)?
            .current_dir(paths::root().join("embedded-examples/c/twin"))
            .args(["rustc", "--quiet", "--profile=size", "--target", target, "--features", feature])
            .arg("--")
            .args(
                (!feature.is_empty())
                    .then(|| format!("--emit=obj={}/{feature}.o", folder.display())),
            )
            .run()?;
    }
    copy(&folder.join("libtwin.a"), &folder.join("bystander.a"))?;
    Ok(folder)
}

/// Rows of logits with their tables, and what the host makes of them.
pub struct Input {
    pub folder: PathBuf,
    pub tokens: usize,
    expected: Vec<String>,
}

impl Input {
    /// llama2.c's rows, or else pieces of GPT-2's with a tokenizer of our own.
    pub fn all(site: &Site, shared: Option<&Path>) -> Result<Vec<Self>> {
        copy(&paths::root().join("embedded-examples/c"), &site.path("project"))?;
        let Some(folder) = shared.map(|shared| shared.join("llama2c")) else {
            let (rows, tokenizer) =
                (paths::root().join("tests/data/logits/gpt2.npy"), site.path("tok.bin"));
            fs::write(&tokenizer, small_tokenizer(512))?;
            return Ok(vec![Self::new(site, 512, &rows, &tokenizer)?]);
        };
        let input = |(tokens, rows)| {
            Self::new(site, tokens, &folder.join(rows), &folder.join(format!("tok{tokens}.bin")))
        };
        [(512, "stories260k.npy"), (4096, "stories3m.npy")].into_iter().map(input).collect()
    }

    fn new(site: &Site, tokens: usize, rows: &Path, tokenizer: &Path) -> Result<Self> {
        let mut input =
            Self { folder: site.path(&tokens.to_string()), tokens, expected: Vec::new() };
        copy(rows, &input.folder.join("rows.npy"))?;
        let schema = site.path("project/tool-call.schema.json");
        picosampler("vocabulary").arg(tokenizer).arg(input.folder.join("vocabulary.h")).run()?;
        picosampler("compile").arg(schema).arg(input.folder.join("grammar.h")).run()?;
        let built = input.build(site, "host", &[])?;
        for program in PROGRAMS {
            let (text, _) = input.read(&mut Command::new(built.join(program)))?;
            let tokens = text.lines().filter(|line| line.starts_with("token ")).count();
            ensure!(tokens == ROWS, "{program} gave {tokens} tokens on the host");
            if program == "tool_call" {
                let calls: Vec<_> =
                    text.lines().filter_map(|it| it.strip_prefix("text ")).collect();
                ensure!(calls.len() >= 2, "{ROWS} tokens made fewer than two calls");
                calls.into_iter().try_for_each(check_call)?;
            }
            input.expected.push(text);
        }
        Ok(input)
    }

    /// For CMake.
    pub fn settings(&self) -> Vec<String> {
        vec![format!("-DDATA={}", self.folder.display()), format!("-DTOKENS={}", self.tokens)]
    }

    /// Returns the folder of the programs.
    pub fn build(&self, site: &Site, name: &str, settings: &[String]) -> Result<PathBuf> {
        let built = self.folder.join(name);
        site.cmake(&site.path("project"), &built, &[&self.settings(), settings].concat())?;
        Ok(built)
    }

    pub fn build_for(&self, site: &Site, board: &Board, more: &[String]) -> Result<PathBuf> {
        let settings = [
            "--toolchain=arm-none-eabi.cmake".into(),
            format!("-DCMAKE_C_COMPILER={}", arm_gcc::tool("gcc")?.get_program().display()),
            format!("-DCMAKE_C_FLAGS={}", board.flags),
            format!("-DCMAKE_EXE_LINKER_FLAGS={}", board.link_flags),
        ];
        let built = self.build(site, board.title, &[&settings, more].concat())?;
        let link = fs::read_to_string(built.join("CMakeFiles/story.dir/link.txt"))?;
        ensure!(link.contains(&format!("/{}/", board.archive)), "the wrong archive: {link}");
        Ok(built)
    }

    /// Requires the host's output of `program`, and returns the mean instructions a step.
    pub fn check(&self, board: &Board, elf: &Path, program: &str) -> Result<u64> {
        let mut qemu = Command::new(qemu::program("qemu-system-arm")?);
        qemu.arg("-M")
            .args(board.machine.split(' '))
            .args(["-icount", "shift=0", "-kernel"])
            .arg(elf);
        let ticks = self.expect(semihosted(&mut qemu), program).context(board.title)?;
        ensure!(ticks > 0, "SysTick did not count");
        Ok(ticks * 1000 / board.megahertz / ROWS as u64)
    }

    /// Requires the host's output of `program`, and returns the ticks.
    pub fn expect(&self, command: &mut Command, program: &str) -> Result<u64> {
        let (text, ticks) = self.read(command)?;
        let is_the_hosts = iter::zip(PROGRAMS, &self.expected).any(|it| it == (program, &text));
        ensure!(is_the_hosts, "{command:?} did not give the host's tokens:\n{text}");
        Ok(ticks)
    }

    fn read(&self, command: &mut Command) -> Result<(String, u64)> {
        let output = command.current_dir(&self.folder).stdin(Stdio::null()).read()?;
        let (text, ticks) = output.rsplit_once("ticks ").context("the program did not end")?;
        Ok((text.into(), ticks.parse()?))
    }
}

pub fn semihosted(qemu: &mut Command) -> &mut Command {
    qemu.args(["-display", "none", "-monitor", "none", "-serial", "none"]);
    qemu.args(["-semihosting-config", "enable=on,target=native"])
}

/// The command, as the tests have built it already.
pub fn picosampler(action: &str) -> Command {
    let mut command = cargo();
    command.args(["run", "--quiet", "--profile=test", "--bin=picosampler", "--", action]);
    command
}

/// What `tool-call.schema.json` asks.
pub fn check_call(text: &str) -> Result<()> {
    let call: Value = serde_json::from_str(text).with_context(|| text.to_owned())?;
    let is_short = |note: &Value| note.as_str().is_some_and(|it| it.chars().count() <= 24);
    let is_valid = matches!(call["name"].as_str(), Some("set_light" | "set_fan" | "set_volume"))
        && call["level"]
            .as_f64()
            .is_some_and(|it| it.fract() == 0.0 && (0.0..=100.0).contains(&it))
        && call.get("note").is_none_or(is_short)
        && call.as_object().is_some_and(|it| it.len() == 2 + usize::from(it.contains_key("note")));
    ensure!(is_valid, "this call does not fit the schema: {text}");
    Ok(())
}

/// llama2.c's format: three names, the bytes, and then pairs of letters.
fn small_tokenizer(tokens: usize) -> Vec<u8> {
    let names = ["<unk>", "<s>", "</s>"].map(String::from).into_iter();
    let bytes = (0..=255).map(|byte| format!("<0x{byte:02X}>"));
    let pairs = ('a'..='z').flat_map(|first| ('a'..='z').map(move |it| format!("{first}{it}")));
    let record =
        |text: String| [&[0; 4], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    let records = names.chain(bytes).chain(pairs).take(tokens).flat_map(record);
    6_u32.to_le_bytes().into_iter().chain(records).collect()
}
