//! The command's own flags, around the sampling flags.

use picosampler::config::{Arguments, Config, FlagError};

pub const PURPOSE: &str = "Samples a token from rows of logits, and shows what each stage kept.";

pub const USAGE: &str = "\
[FLAGS] [FILE.npy]

Without a file, it samples four rows from GPT-2. A file's last axis is the vocabulary.

  --row N                         one row; -1 is the last; or all
  --top N                         how many candidates to show [5]
  --history ID,ID,...             the tokens so far, oldest first
  --prompt-length N               how many of those are the prompt [all]
  --vocabulary TABLE              the tokens' texts, for settings that are given as text
  --negative FILE.npy             the rows that guidance moves away from
  --scale X                       the logit of one step, for a file of integers
  --print-chain                   print the acting stages as JSON, and sample nothing
  --print-flags                   print the settings as flags, and sample nothing
";

pub const TAKES_VALUE: &[&str] =
    &["--row", "--top", "--history", "--prompt-length", "--vocabulary", "--negative", "--scale"];

#[derive(Clone, Copy)]
pub enum Rows {
    /// The first few; of `[batch, positions, vocabulary]`, each sequence's last position.
    Usual,
    All,
    /// Counted from the end if negative.
    One(i64),
}

pub struct Options<'a> {
    pub file: Option<&'a str>,
    pub rows: Rows,
    pub top: usize,
    pub history: Option<Vec<u32>>,
    pub prompt_length: Option<usize>,
    pub vocabulary: Option<&'a str>,
    pub negative: Option<&'a str>,
    pub scale: Option<f32>,
    pub print_chain: bool,
    pub print_flags: bool,
    pub help: bool,
}

impl<'a> Options<'a> {
    pub fn parse(words: &[&'a str]) -> Result<Self, FlagError<'a>> {
        let mut options = Self {
            file: None,
            rows: Rows::Usual,
            top: 5,
            history: None,
            prompt_length: None,
            vocabulary: None,
            negative: None,
            scale: None,
            print_chain: false,
            print_flags: false,
            help: false,
        };
        let mut arguments = Arguments::new(words.iter().copied());
        // The sampling flags are gone by now, so this only hands back the others.
        while let Some(flag) = Config::new().read(&mut arguments)? {
            if flag.is(&["--row"]) {
                options.rows = arguments.parse(flag, "a row's number, or all", |text| {
                    if text == "all" { Some(Rows::All) } else { text.parse().ok().map(Rows::One) }
                })?;
            } else if flag.is(&["--top"]) {
                options.top = arguments.parse(flag, "a whole number from 0 to 1000", |text| {
                    text.parse().ok().filter(|&top| top <= 1000)
                })?;
            } else if flag.is(&["--history"]) {
                options.history = Some(arguments.parse(flag, "token ids, such as 464,262", ids)?);
            } else if flag.is(&["--prompt-length"]) {
                options.prompt_length =
                    Some(arguments.parse(flag, "a number of tokens", |text| text.parse().ok())?);
            } else if flag.is(&["--vocabulary"]) {
                options.vocabulary = Some(arguments.value(flag)?);
            } else if flag.is(&["--negative"]) {
                options.negative = Some(arguments.value(flag)?);
            } else if flag.is(&["--scale"]) {
                options.scale =
                    Some(arguments.parse(flag, "a number from 1e-30 to 1e28", |text| {
                        text.parse().ok().filter(|scale| (1e-30..=1e28).contains(scale))
                    })?);
            } else if flag.is(&["--print-chain"]) {
                options.print_chain = true;
            } else if flag.is(&["--print-flags"]) {
                options.print_flags = true;
            } else if flag.is(&["--help", "-h"]) {
                options.help = true;
                break;
            } else if options.file.is_none() && flag.operand().is_some() {
                options.file = flag.operand();
            } else {
                return Err(flag.unknown());
            }
        }
        Ok(options)
    }
}

/// Also reads a list as Python or JSON prints it.
fn ids(text: &str) -> Option<Vec<u32>> {
    let ids = text.split(|c: char| c.is_whitespace() || matches!(c, ',' | '[' | ']'));
    ids.filter(|id| !id.is_empty()).map(|id| id.parse().ok()).collect()
}
