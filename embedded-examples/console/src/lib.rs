//! The application that every board runs: a line of flags comes in over a serial port, and text
//! from the tiny model streams back.
#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod command;
mod line;
mod terminal;
mod trace;

use embedded_io::{Read, ReadReady, Write};
pub use story::DEFAULT_SEED;

use crate::terminal::Terminal;
pub use crate::{command::Refusal, line::Unreadable};

/// Says that the port is ready for a line.
pub const PROMPT: &str = "> ";

const GREETING: &str = "\
picosampler: type flags such as --prompt \"She was\" -n 50 --temp 0.7, or --help.
Ctrl-C stops a story, and Ctrl-D ends the session.
";

/// A serial port.
pub trait Port: Read + ReadReady + Write {}

impl<T: Read + ReadReady + Write> Port for T {}

/// The `MEMORY` bytes that a line shares with its grammar's table and matcher. Keep it in a static.
pub struct Console<const MEMORY: usize> {
    memory: [u8; MEMORY],
}

impl<const MEMORY: usize> Console<MEMORY> {
    /// A console that has read nothing.
    #[expect(clippy::new_without_default, reason = "it is too large for the stack")]
    pub const fn new() -> Self {
        Self { memory: [0; MEMORY] }
    }

    /// Serves a person until Ctrl-D. A story without `--seed` takes its seed from `fresh_seed`.
    ///
    /// # Errors
    ///
    /// If the port cannot be written.
    pub fn serve<P: Port>(
        &mut self,
        port: &mut P,
        mut fresh_seed: impl FnMut() -> u64,
    ) -> Result<(), P::Error> {
        let mut terminal = Terminal::for_person(port);
        terminal.write(GREETING.as_bytes())?;
        loop {
            terminal.write(PROMPT.as_bytes())?;
            let Some(line) = line::read(&mut self.memory, &mut terminal)? else {
                return terminal.flush();
            };
            if line.as_ref().is_ok_and(|line| line.text.trim_ascii().is_empty()) {
                continue;
            }
            if let Err(refusal) = command::obey(line, fresh_seed(), &mut terminal)? {
                terminal.end_line()?;
                terminal.print(format_args!("error: {refusal}"))?;
            }
            terminal.end_line()?;
        }
    }

    /// Serves a program: writes [`PROMPT`], reads one line without echo, and writes exactly what
    /// the `generate` example would. A refusal is returned, not written.
    ///
    /// # Errors
    ///
    /// If the port cannot be written.
    pub fn serve_once<P: Port>(
        &mut self,
        port: &mut P,
    ) -> Result<Result<(), Refusal<'_>>, P::Error> {
        let mut terminal = Terminal::for_program(port);
        terminal.write(PROMPT.as_bytes())?;
        let Some(line) = line::read(&mut self.memory, &mut terminal)? else { return Ok(Ok(())) };
        let outcome = command::obey(line, DEFAULT_SEED, &mut terminal)?;
        terminal.flush()?;
        Ok(outcome)
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/firmware.md")]
struct FirmwareGuide;
