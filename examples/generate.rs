//! Writes text from the tiny model to standard output. See `docs/cli.md`.

#[path = "common/command.rs"]
mod command;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use command::{Failure, remark};
use picosampler::{Chain, Sampler, const_sampler};
use story::{DEFAULT_SEED, Error, HISTORY, Help, Story};
use tiny_model::Model;

fn main() -> ExitCode {
    command::run(generate)
}

fn generate(words: &[&str]) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    let story = match Story::parse(words.iter().copied()) {
        Ok(story) => story,
        Err(Error::Help) => return Ok(help(&mut out)?),
        Err(error) => return Err(Failure::usage(error)),
    };
    // A person sees the prompt and a last newline; a pipe or a file gets the text alone.
    let is_watched = out.is_terminal() && io::stderr().is_terminal();
    if is_watched {
        remark(story.prompt().replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}"));
    }
    let mut sampler: Sampler<128, HISTORY, 0> = const_sampler!(Chain::new().greedy(), 0);
    let outcome = story.tell(&mut sampler, &mut Model::new(), |bytes| {
        out.write_all(bytes)?;
        out.flush()
    });
    if is_watched {
        remark('\n');
    }
    outcome.map_err(|error| match error {
        Error::Sink(error) => Failure::Output(error),
        error => Failure::Refused(error.to_string()),
    })
}

fn help(out: &mut impl Write) -> io::Result<()> {
    write!(
        out,
        "Continues a prompt with a tiny model of Jane Austen's novels.\n\n\
         Usage: generate [FLAGS] [--prompt TEXT] [-n N]\n\n{Help}\n\
         The seed is {DEFAULT_SEED} unless you give another. The history holds {HISTORY} tokens.\n"
    )
}
