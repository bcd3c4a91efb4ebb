//! How a command gets its words and reports its end.

use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, fmt};

/// Why a command stopped.
#[derive(Debug)]
pub enum Failure {
    /// The words are wrong.
    Usage(String),
    /// The words are right, but what they ask for cannot be done.
    Refused(String),
    Output(io::Error),
}

impl Failure {
    pub fn usage(cause: impl fmt::Display) -> Self {
        Self::Usage(cause.to_string())
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Takes the name that its help should call it by, and its arguments.
pub type Command = fn(&str, &[&str]) -> Result<(), Failure>;

/// Runs `command` on the program's arguments.
pub fn run(name: &str, command: Command) -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let words = arguments.iter().map(|word| {
        word.to_str().ok_or_else(|| Failure::usage(format_args!("{word:?} is not UTF-8")))
    });
    let words: Result<Vec<_>, _> = words.collect();
    let (message, status) = match words.and_then(|words| command(name, &words)) {
        Ok(()) => return ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Output(error)) => (format!("cannot write the output: {error}"), 1),
        Err(Failure::Refused(message)) => (message, 1),
        Err(Failure::Usage(message)) => (message, 2),
    };
    remark(format_args!("error: {message}\n"));
    ExitCode::from(status)
}

/// Writes to standard error. Unlike `eprint!`, it does not panic if that is closed.
pub fn remark(text: impl fmt::Display) {
    let _ = write!(io::stderr(), "{text}");
}
