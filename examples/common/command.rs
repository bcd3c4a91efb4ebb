//! How a command gets its words and reports its end.

use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, fmt};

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

/// Runs `command` on the program's arguments.
pub fn run(command: fn(&[&str]) -> Result<(), Failure>) -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let words = arguments.iter().map(|word| {
        word.to_str().ok_or_else(|| Failure::usage(format_args!("{word:?} is not UTF-8")))
    });
    let (message, status) = match words.collect::<Result<Vec<_>, _>>().and_then(|w| command(&w)) {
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
