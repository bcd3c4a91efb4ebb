//! Carrying out a line.

use core::fmt;

use picosampler::config;
use story::{Ending, Story};

use crate::{
    Port,
    line::{Line, Unreadable},
    terminal::Terminal,
    trace::Trace,
};

/// Why a line was not carried out, or not to its end. It displays as one line.
#[derive(Debug)]
pub enum Refusal<'a> {
    /// The line did not arrive whole.
    Line(Unreadable),
    /// Its words are wrong.
    Words(story::Error<'a>),
    /// The story could not go on.
    Story(story::Error<'a, ()>),
}

impl fmt::Display for Refusal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(reason) => reason.fmt(f),
            Self::Words(error) => error.fmt(f),
            Self::Story(error) => error.fmt(f),
        }
    }
}

/// Why the terminal took no more of a story.
enum Halt<E> {
    Interrupted,
    Port(E),
}

pub fn obey<'a, P: Port>(
    line: Result<Line<'a>, Unreadable>,
    seed: u64,
    terminal: &mut Terminal<P>,
) -> Result<Result<(), Refusal<'a>>, P::Error> {
    let line = match line {
        Ok(line) => line,
        Err(reason) => return Ok(Err(Refusal::Line(reason))),
    };
    match parse(line.text) {
        Ok(ref mut story) => {
            story.seed_or(seed);
            tell(story, line.spare, terminal)
        }
        Err(help @ story::Error::Help) => terminal.print(format_args!("{help}")).map(Ok),
        Err(error) => Ok(Err(Refusal::Words(error))),
    }
}

#[inline(never)]
fn tell<P: Port>(
    story: &Story,
    memory: &mut [u8],
    terminal: &mut Terminal<P>,
) -> Result<Result<(), Refusal<'static>>, P::Error> {
    defmt::info!("seed {=u64}, a prompt of {=usize} bytes", story.seed(), story.prompt().len());
    let mut halt = None;
    let outcome = story.tell_traced(memory, Some(&mut Trace), |bytes| {
        halt = terminal.write(bytes).err().map(Halt::Port);
        if halt.is_none() && terminal.is_interrupted() {
            halt = Some(Halt::Interrupted);
        }
        if halt.is_some() { Err(()) } else { Ok(()) }
    });
    match (halt, outcome) {
        (Some(Halt::Port(error)), _) => return Err(error),
        (None, Err(error)) => return Ok(Err(Refusal::Story(error))),
        (None, Ok(Ending::MidGrammar)) => {
            defmt::warn!("the grammar is not complete; raise -n, or remove any stop")
        }
        (None, Ok(Ending::Clean)) | (Some(Halt::Interrupted), _) => {}
    }
    Ok(Ok(()))
}

// Not inlined, so that its working memory has left the stack before sampling starts.
#[inline(never)]
fn parse(line: &mut [u8]) -> Result<Story<'_>, story::Error<'_>> {
    Story::parse(config::split(line)?)
}
