//! What the words of a command ask for.

use core::fmt;

use picosampler::config::{self, Arguments, Settings};
use tiny_model::VOCABULARY;

use crate::output::LONGEST_STOP;
use crate::{Error, HISTORY, grammar};

/// The prompt when there is neither `--prompt` nor a saved state.
pub const DEFAULT_PROMPT: &str = "\"My dear Miss Woodhouse,";
/// The most tokens when there is no `-n`.
pub const DEFAULT_LENGTH: u32 = 100;
/// The seed when neither `--seed` nor [`Story::seed_or`] gives one.
pub const DEFAULT_SEED: u64 = 42;

const MOST_STOPS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub enum GrammarSource<'a> {
    File(&'a str),
    Text(&'a str),
}

/// A checked command.
#[derive(Clone, Debug)]
pub struct Story<'a> {
    pub(crate) settings: Settings,
    prompt: Option<&'a str>,
    /// The most tokens to write, if there is a limit.
    pub(crate) length: Option<u32>,
    fallback_seed: u64,
    pub(crate) grammar: Option<GrammarSource<'a>>,
    pub(crate) stops: heapless::Vec<&'a str, MOST_STOPS>,
    /// The state to start from, in hexadecimal.
    pub(crate) saved_state: Option<&'a str>,
    pub(crate) saves_state: bool,
    pub(crate) is_traced: bool,
}

impl<'a> Story<'a> {
    /// Reads the flags that [`Help`] lists.
    ///
    /// # Errors
    ///
    /// [`Error::Flag`] for a wrong word, and [`Error::Help`] for `--help`.
    pub fn parse(words: impl IntoIterator<Item = &'a str>) -> Result<Self, Error<'a>> {
        let mut story = Self {
            settings: Settings::llama_cpp(),
            prompt: None,
            length: Some(DEFAULT_LENGTH),
            fallback_seed: DEFAULT_SEED,
            grammar: None,
            stops: heapless::Vec::new(),
            saved_state: None,
            saves_state: false,
            is_traced: false,
        };
        let mut arguments = Arguments::new(words);
        while let Some(flag) = story.settings.read(&mut arguments)? {
            if flag.is(&["--prompt", "-p"]) {
                story.prompt = Some(arguments.value(flag)?);
            } else if flag.is(&["-n", "--predict", "--n-predict"]) {
                let expected = "a number of tokens, or -1 for no limit";
                story.length = arguments.parse(flag, expected, |text| match text {
                    "-1" => Some(None),
                    _ => text.parse().ok().map(Some),
                })?;
            } else if flag.is(&["--grammar", "--grammar-file"]) {
                story.grammar = Some(GrammarSource::File(arguments.value(flag)?));
            } else if flag.is(&["--grammar-text"]) {
                story.grammar = Some(GrammarSource::Text(arguments.value(flag)?));
            } else if flag.is(&["--stop"]) {
                arguments.parse(flag, "at most 16 stops, of at most 256 bytes each", |text| {
                    (text.len() <= LONGEST_STOP).then(|| story.stops.push(text).ok())?
                })?;
            } else if flag.is(&["--save-state"]) {
                story.saves_state = true;
            } else if flag.is(&["--restore-state"]) {
                story.saved_state = Some(arguments.value(flag)?);
            } else if flag.is(&["--trace"]) {
                story.is_traced = true;
            } else if flag.is(&["--help", "-h"]) {
                return Err(Error::Help);
            } else {
                return Err(flag.unknown().into());
            }
        }
        story.settings.check(HISTORY, VOCABULARY)?;
        if story.saved_state.is_some() && changes_sampler(&story.settings) {
            return Err(Error::StateAndFlags);
        }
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
        self.prompt.unwrap_or(if self.saved_state.is_some() { "" } else { DEFAULT_PROMPT })
    }

    /// Writes at most this many tokens, in place of `-n`.
    pub fn set_length(&mut self, length: u32) {
        self.length = Some(length);
    }

    /// Whether the words gave a saved state to go on from.
    pub fn is_restored(&self) -> bool {
        self.saved_state.is_some()
    }

    /// The file that `--grammar` names. Give its text to [`Self::set_grammar`].
    pub fn grammar_file(&self) -> Option<&'a str> {
        if let Some(GrammarSource::File(path)) = self.grammar { Some(path) } else { None }
    }

    /// Whether the words or [`Self::set_grammar`] gave a grammar.
    pub fn has_grammar(&self) -> bool {
        self.grammar.is_some()
    }

    /// Constrains the story to this GBNF text.
    pub fn set_grammar(&mut self, text: &'a str) {
        self.grammar = Some(GrammarSource::Text(text));
    }

    /// The most memory that [`Self::tell`] has a use for.
    pub fn ample_memory(&self) -> usize {
        match self.grammar {
            Some(GrammarSource::Text(text)) => grammar::ample_memory(text),
            _ => 0,
        }
    }
}

#[inline(never)]
fn changes_sampler(settings: &Settings) -> bool {
    settings.seed().is_some() || settings.chain() != <Settings>::llama_cpp().chain()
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
             -n N                            most tokens to write; -1 is no limit [{DEFAULT_LENGTH}]\n  \
             --stop TEXT                     end before this text; may be repeated\n  \
             --grammar FILE                  follow the GBNF grammar in this file (not on a board)\n  \
             --grammar-text TEXT             follow this GBNF grammar\n  \
             --save-state                    after the text, print the sampler's state\n  \
             --restore-state HEX             go on from such a state\n  \
             --trace                         log how many tokens each stage leaves\n\
             {sampling}"
        )
    }
}
