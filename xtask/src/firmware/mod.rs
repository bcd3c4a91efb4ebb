//! `cargo xtask firmware`: the console on an emulated board.

pub mod boards;
pub mod chip;
mod keyboard;
mod line;
pub mod measure;
pub mod session;

use std::{io, process};

use anyhow::{Result, bail};

use self::{chip::CHIPS, session::Image};

const USAGE: &str = "\
usage: cargo xtask firmware m0|m4f|rv32 [-- FLAGS]

After `--`, it takes the flags of the `generate` example and prints what that prints.
With nothing after the board, it opens the board's console.";

/// `cargo xtask firmware m0|m4f|rv32 [-- FLAGS]`
pub fn run(args: &[String]) -> Result<()> {
    let name = args.first().map_or("", String::as_str);
    if matches!(name, "--help" | "-h") {
        println!("{USAGE}");
        return Ok(());
    }
    let Some(chip) = CHIPS.into_iter().find(|chip| chip.name == name) else {
        bail!("name a board\n\n{USAGE}");
    };
    let image = Image::build(chip)?;
    let (mut text, logs) = (io::stdout(), io::stderr());
    let outcome = match &args[1..] {
        [] => {
            let _keys = keyboard::Unbuffered::if_terminal()?;
            image.converse(io::stdin(), &mut text, logs)
        }
        [dashes, words @ ..] if dashes == "--" => image.generate(words, &mut text, logs),
        words => image.generate(words, &mut text, logs),
    };
    match outcome {
        Ok(0) => Ok(()),
        // The board has said why.
        Ok(refusal) => process::exit(refusal),
        Err(error) if error.downcast_ref().is_some_and(is_reader_gone) => Ok(()),
        Err(error) => Err(error),
    }
}

fn is_reader_gone(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
