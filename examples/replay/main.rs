//! The runner for the conformance checker: answers each case of a file with one line of JSON.

mod case;
mod notation;
mod run;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use serde_json::Value;

const USAGE: &str = "usage: replay [--capacity 8|64|1024] [--streamed] [--time] CASES.jsonl";

struct Options {
    answer: fn(&case::Case, &Options) -> Value,
    streamed: bool,
    time: bool,
}

fn parse_arguments() -> Result<(Options, PathBuf), String> {
    let mut options = Options { answer: run::answer::<1024>, streamed: false, time: false };
    let (mut arguments, mut path) = (env::args_os().skip(1), None);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--streamed") => options.streamed = true,
            Some("--time") => options.time = true,
            Some("--capacity") => {
                options.answer = match arguments.next().unwrap_or_default().to_str() {
                    Some("8") => run::answer::<8>,
                    Some("64") => run::answer::<64>,
                    Some("1024") => run::answer::<1024>,
                    _ => return Err("--capacity takes 8, 64 or 1024".into()),
                }
            }
            Some(flag) if flag.starts_with('-') => return Err(format!("unknown flag {flag:?}")),
            _ if path.is_none() => path = Some(argument.into()),
            _ => return Err("give only one file of cases".into()),
        }
    }
    Ok((options, path.ok_or("give a file of cases")?))
}

fn replay(options: &Options, path: &PathBuf) -> Result<(), String> {
    let text =
        fs::read_to_string(path).map_err(|error| format!("cannot read {path:?}: {error}"))?;
    let (mut reader, mut out) = (case::Reader::new(path), io::stdout().lock());
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let case =
            reader.parse(line).map_err(|cause| format!("{path:?}, line {number}: {cause}"))?;
        writeln!(out, "{}", (options.answer)(&case, options)).map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn main() -> ExitCode {
    let (message, status) = match parse_arguments().map(|(options, path)| replay(&options, &path)) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(message)) => (message, 1),
        Err(message) => (format!("{message}\n{USAGE}"), 2),
    };
    eprintln!("replay: {message}");
    ExitCode::from(status)
}
