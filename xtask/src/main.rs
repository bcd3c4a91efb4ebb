//! picosampler's development commands. Results go to standard output, progress to standard error.

mod bench;
mod budgets;
mod c;
mod firmware;
mod lint;
mod manual;
mod models;
mod paths;
mod playground;
mod process;
mod replay_schema;
mod setup;
mod steps;
mod test;
mod wasm;

use std::{env, ffi::OsString, process::ExitCode};

use anyhow::Result;

/// A command's name, its line of help, and the function that takes its arguments.
type Task = (&'static str, &'static str, fn(&[String]) -> Result<()>);

const TASKS: &[Task] = &[
    ("test", "[--shared FOLDER] [STEP...]: run the tests", test::run),
    ("lint", "[STEP...]: check formatting, lints, rustdoc and Python", lint::run),
    ("bench", "[OPTIONS] [FOLDER]: time the sampler beside its peers (see --help)", bench::run),
    ("firmware", "m0|m4f|rv32 [-- FLAGS]: run the console on an emulated board", firmware::run),
    (
        "budgets",
        "[OPTIONS] [FILTER...]: measure RAM, flash and instructions (see --help)",
        budgets::run,
    ),
    ("replay-schema", "[--time] CASES: answer a file of JSON Schema cases", replay_schema::run),
    ("c", "--out FOLDER [TARGET...]: write the C package", c::run),
    ("c-header", "rewrite the C interface's calls for the stages, and its header", c::header::run),
    (
        "c-check",
        "[--shared FOLDER] [STEP...]: try the C package in what CI lacks",
        test::c::further,
    ),
    (
        "schema-figures",
        "FOLDER: rewrite docs/schema.md's table from the full data",
        test::schema::write_figures,
    ),
    ("wasm", "[--real-models]: build the npm package, or test it with those", wasm::run),
    ("models", "replay Whisper and BART against transformers (downloads several GB)", models::run),
    (
        "playground",
        "[--port N | --out FOLDER | --smollm2]: serve it, write it, or test it with SmolLM2",
        playground::run,
    ),
    ("setup", "[TOOL...]: install tools now rather than on first use", setup::run),
    ("env", "print shell lines that put the installed tools on PATH", setup::print_env),
];

fn main() -> ExitCode {
    let Ok(args) = env::args_os().skip(1).map(OsString::into_string).collect::<Result<Vec<_>, _>>()
    else {
        eprintln!("error: an argument is not UTF-8");
        return ExitCode::from(2);
    };
    let (name, args) = args.split_first().map_or(("help", &[][..]), |(name, args)| (name, args));
    if matches!(name, "help" | "--help" | "-h") {
        print!("{}", usage());
        return ExitCode::SUCCESS;
    }
    let Some((.., run)) = TASKS.iter().find(|task| task.0 == name) else {
        eprint!("error: there is no command `{name}`\n\n{}", usage());
        return ExitCode::from(2);
    };
    match run(args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn usage() -> String {
    let lines = TASKS.iter().map(|(name, help, _)| format!("  {name:16}{help}\n"));
    format!("usage: cargo xtask COMMAND\n\n{}", lines.collect::<String>())
}
