//! `picosampler COMMAND`: finds the command, and hands it the rest of the words.

use std::io::{self, Write};
use std::process::ExitCode;

use picosampler_cli::{Command, Failure, compile, generate, run, sample, vocabulary};

const COMMANDS: [(&str, &str, Command); 4] = [
    ("generate", "write text from a tiny built-in model", generate),
    ("sample", "sample rows of logits, and show what each stage kept", sample),
    ("vocabulary", "make a vocabulary table from a tokenizer", vocabulary),
    ("compile", "make a grammar table from GBNF, a JSON Schema, a pattern or tools", compile),
];

fn main() -> ExitCode {
    run("picosampler", dispatch)
}

fn dispatch(program: &str, words: &[&str]) -> Result<(), Failure> {
    match *words {
        [] => Err(Failure::usage(format_args!("name a command\n\n{}", usage(program)))),
        ["help" | "--help" | "-h"] => Ok(writeln!(io::stdout(), "{}", usage(program))?),
        ["help" | "--help" | "-h", name] => dispatch(program, &[name, "--help"]),
        ["--version" | "-V"] => {
            Ok(writeln!(io::stdout(), "{program} {}", env!("CARGO_PKG_VERSION"))?)
        }
        [name, ref rest @ ..] => match COMMANDS.iter().find(|command| command.0 == name) {
            Some((.., command)) => command(&format!("{program} {name}"), rest),
            None => Err(Failure::usage(format_args!(
                "expected a command, not {name:?}\n\n{}",
                usage(program)
            ))),
        },
    }
}

fn usage(program: &str) -> String {
    let commands = COMMANDS.map(|(name, purpose, _)| format!("  {name:12}{purpose}\n")).concat();
    format!(
        "Usage: {program} COMMAND [FLAGS]\n\n{commands}\n\
         `{program} COMMAND --help` lists a command's flags, and `{program} --version` gives the version."
    )
}
