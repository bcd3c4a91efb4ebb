//! What the words of a command ask for.

use core::fmt;

use picosampler::config::{self, Arguments, Settings};
use tiny_model::VOCABULARY;

use crate::{Error, HISTORY};

/// The prompt when there is no `--prompt`.
pub const DEFAULT_PROMPT: &str = "\"My dear Miss Woodhouse,";
/// The most tokens when there is no `-n`.
pub const DEFAULT_LENGTH: u32 = 100;
/// The seed when neither `--seed` nor [`Story::seed_or`] gives one.
pub const DEFAULT_SEED: u64 = 42;

/// A checked command.
#[derive(Clone, Debug)]
pub struct Story<'a> {
    pub(crate) settings: Settings,
    prompt: &'a str,
    /// The most tokens to write, if there is a limit.
    pub(crate) length: Option<u32>,
    fallback_seed: u64,
}

impl<'a> Story<'a> {
    /// Reads `--prompt`, `-n` and the sampling flags.
    ///
    /// # Errors
    ///
    /// [`Error::Flag`] for a wrong word, and [`Error::Help`] for `--help`.
    pub fn parse(words: impl IntoIterator<Item = &'a str>) -> Result<Self, Error<'a>> {
        let mut story = Self {
            settings: Settings::llama_cpp(),
            prompt: DEFAULT_PROMPT,
            length: Some(DEFAULT_LENGTH),
            fallback_seed: DEFAULT_SEED,
        };
        let mut arguments = Arguments::new(words);
        while let Some(flag) = story.settings.read(&mut arguments)? {
            if flag.is(&["--prompt", "-p"]) {
                story.prompt = arguments.value(flag)?;
            } else if flag.is(&["-n", "--predict", "--n-predict"]) {
                let expected = "a number of tokens, or -1 for no limit";
                story.length = arguments.parse(flag, expected, |text| match text {
                    "-1" => Some(None),
                    _ => text.parse().ok().map(Some),
                })?;
            } else if flag.is(&["--help", "-h"]) {
                return Err(Error::Help);
            } else {
                return Err(flag.unknown().into());
            }
        }
        story.settings.check(HISTORY, VOCABULARY)?;
        Ok(story)
    }

    /// Uses `seed`, such as one from a chip's random source, unless the words gave one.
    pub fn seed_or(&mut self, seed: u64) {
        self.fallback_seed = seed;
    }

    /// The seed that will be used.
    pub fn seed(&self) -> u64 {
        self.settings.seed().unwrap_or(self.fallback_seed)
    }

    /// The text that the model continues. It is not part of the output.
    pub fn prompt(&self) -> &'a str {
        self.prompt
    }
}

/// Displays a line for each flag that [`Story::parse`] reads.
#[derive(Clone, Copy, Debug)]
pub struct Help;

impl fmt::Display for Help {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sampling = config::Help;
        write!(
            f,
            "  --prompt, -p TEXT               the text to continue\n  \
             -n N                            most tokens to write; -1 is no limit [{DEFAULT_LENGTH}]\n\
             {sampling}"
        )
    }
}
