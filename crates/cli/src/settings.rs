//! A command's settings: its files, then its lists of texts and its sampling flags.

use std::cell::Cell;

use picosampler::config::{Argument, Arguments, Config, Constraint, Dialect, FlagError};
use picosampler::{List, Stage};
use serde_json::{Map, json};

use crate::command::{Failure, remark};

pub const HELP: &str = "  \
  --config FILE                   settings from a file; later files, then flags, override it
  --dialect NAME                  of the file before it: flags, request, transformers or ollama
  --ban-phrase TEXT               never write this text; may be repeated
  --reasoning-start TAG           what starts the tokens that --reasoning-budget counts
  --reasoning-end TAG             what ends them; may be repeated, and the first is forced
  --reasoning-budget-message TEXT what is forced before that tag
";

/// The flags that give texts, which a board has no room for, and each one's key in a request.
pub const TEXT_FLAGS: &[&str] =
    &["--ban-phrase", "--reasoning-start", "--reasoning-end", "--reasoning-budget-message"];
const TEXT_KEYS: [&str; TEXT_FLAGS.len()] = [
    "bad_words",
    "reasoning_budget_start_tag",
    "reasoning_budget_end_tags",
    "reasoning_budget_message",
];

const LENGTH_FLAGS: &[&str] = &["-n", "--predict", "--n-predict"];

/// What a command's words say.
pub struct Sorted<'a> {
    pub config: Config,
    files: Vec<&'a str>,
    /// With how many files came before each.
    dialects: Vec<(usize, Dialect)>,
    /// The arguments that are neither settings nor about their files.
    others: Vec<Other<'a>>,
    /// Whether a flag, and not just a file, sets a reasoning budget.
    has_budget_flag: bool,
}

struct Other<'a> {
    argument: Argument<'a>,
    word: &'a str,
    /// That of a flag which is known to take one.
    value: Option<&'a str>,
}

/// Reads the files and the sampling flags. The flags in `takes_text` are the command's own whose
/// value may look like a flag. `usual_length` is its length if neither a file nor `-n` gives one.
pub fn read<'a>(
    words: &[&'a str],
    takes_text: &[&str],
    usual_length: Option<u32>,
) -> Result<Sorted<'a>, Failure> {
    // The flags override the files wherever they stand, so the first reading only finds the layers.
    let mut first = sort(words, takes_text, Config::new()).map_err(Failure::usage)?;
    let mut config = first.load_files()?;
    let has_length = config.max_tokens().or(config.max_length()).is_some();
    let usual_length = usual_length.filter(|_| !has_length).map(i64::from);
    // The command itself refuses a wrong one.
    let length = first.values(LENGTH_FLAGS).last().and_then(|length| length.parse().ok());
    let mut request =
        Map::from_iter(length.or(usual_length).map(|it| ("n_predict".into(), json!(it))));
    for (flag, key) in TEXT_FLAGS.iter().zip(TEXT_KEYS) {
        let mut texts = first.values(&[flag]);
        if texts.contains(&"") && !flag.ends_with("message") {
            return Err(Failure::usage(format_args!("{flag} needs a text that is not empty")));
        }
        // Only phrases and end tags add up.
        if !key.ends_with('s') {
            texts.drain(..texts.len().saturating_sub(1));
        }
        request.extend((!texts.is_empty()).then(|| (key.into(), json!(texts))));
    }
    if !request.is_empty() {
        let request = json!(request).to_string();
        config.load_base(&request, Some(Dialect::Request)).map_err(Failure::usage)?;
    }
    let mut sorted = sort(words, takes_text, config).map_err(Failure::usage)?;
    sorted.others.retain(|other| !other.argument.is(TEXT_FLAGS));
    let tags = r#"{"reasoning_budget_start_tag": "<", "reasoning_budget_end_tags": ">"}"#;
    sorted.has_budget_flag = first.config.load(tags, None).is_ok() && has_budget(&first.config);
    // A later file or a flag may have overridden a key at fault, so only now is it refused.
    if let Err(error) = sorted.config.check(usize::MAX, usize::MAX)
        && let Some(file) = error.layer().and_then(|layer| sorted.files.get(layer))
    {
        return Err(Failure::Refused(format!("{file:?}: {error}")));
    }
    Ok(sorted)
}

impl<'a> Sorted<'a> {
    /// The words that are left for the command.
    pub fn words(&self) -> Vec<&'a str> {
        let words = |it: &Other<'a>| [Some(it.word), it.value.filter(|_| !it.word.contains('='))];
        self.others.iter().flat_map(words).flatten().collect()
    }

    pub fn has(&self, flag: &str) -> bool {
        !self.values(&[flag]).is_empty()
    }

    /// Removes one of the flags in `takes_text`, and returns its last value.
    pub fn take(&mut self, flag: &str) -> Option<&'a str> {
        let value = self.values(&[flag]).pop();
        self.others.retain(|other| !other.argument.is(&[flag]));
        value
    }

    pub fn files_give_length(&self) -> bool {
        !self.files.is_empty() && self.values(LENGTH_FLAGS).is_empty()
    }

    /// Gives the stages that go by length the model's end tokens, unless a file has named some.
    pub fn add_end_tokens(&mut self, tokens: &[u32]) -> Result<(), Failure> {
        if !self.config.end_tokens().is_empty() {
            return Ok(());
        }
        let layer = json!({"stop_token_ids": tokens}).to_string();
        self.config.load_base(&layer, Some(Dialect::Request)).map_err(Failure::usage)
    }

    /// A file's budget without tags gets a warning, as its engine finds them in a chat template.
    pub fn check_budget(&self) -> Result<(), Failure> {
        if self.has_budget_flag && !has_budget(&self.config) {
            return Err(Failure::usage(
                "--reasoning-budget counts the tokens between two tags; give --reasoning-start and \
                 --reasoning-end",
            ));
        }
        Ok(())
    }

    /// Reports the warnings for a sampler that holds `history` tokens.
    pub fn warn(&self, history: usize) {
        for warning in self.config.warnings_for(history) {
            remark(format_args!("warning: {warning}\n"));
        }
        let lists = [List::ReasoningStart, List::ReasoningEnds, List::ReasoningMessage];
        let has_tags = lists.into_iter().any(|list| !self.config.texts(list).is_empty());
        if has_tags && self.files.is_empty() && !self.has_budget_flag {
            remark("warning: the reasoning tags are left out: they need --reasoning-budget\n");
        }
    }

    fn values(&self, flags: &[&str]) -> Vec<&'a str> {
        self.others.iter().filter(|it| it.argument.is(flags)).filter_map(|it| it.value).collect()
    }

    fn load_files(&self) -> Result<Config, Failure> {
        if self.files.is_empty() && !self.dialects.is_empty() {
            return Err(Failure::usage("--dialect needs a --config FILE"));
        }
        let mut config = Config::new();
        for (count, file) in (1..).zip(&self.files) {
            // One that stands before all the files is the first one's.
            let dialect = self.dialects.iter().rfind(|&&(after, _)| after.max(1) == count);
            load(&mut config, file, dialect.map(|&(_, dialect)| dialect))
                .map_err(|cause| Failure::Refused(format!("{file:?}: {cause}")))?;
        }
        Ok(config)
    }
}

fn has_budget(config: &Config) -> bool {
    config.chain().stages().any(|stage| matches!(stage, Stage::ReasoningBudget { .. }))
}

/// Whether it is one of the encoder's stages.
pub fn reads_input(stage: &Stage) -> bool {
    matches!(stage, Stage::EncoderRepetitionPenalty { .. } | Stage::EncoderNoRepeatNgram { .. })
}

/// A sampler's refusal in the command's terms. `prompt_flag` gives the encoder's input.
pub fn explain(error: &picosampler::Error, prompt_flag: &str) -> String {
    let message = error.to_string();
    match error.stage() {
        Some(stage) if message.contains("the input's tokens") => {
            format!("{stage} goes by the tokens of the prompt, which is empty; give {prompt_flag}")
        }
        _ => message.replace("raise the history capacity", "shorten it"),
    }
}

pub fn warn_of_constraint(config: &Config) {
    if config.constraint().is_some() {
        remark("warning: a schema or grammar is no part of a chain, and is left out\n");
    }
}

/// For a command that turns the settings into flags.
pub fn warn_of_lists(config: &Config) {
    let flagged = config.to_flags().ok().and_then(|flags| {
        let mut flagged = Config::new();
        flagged.load(&flags, Some(Dialect::Flags)).ok().map(|()| flagged.chain())
    });
    for stage in config.chain().stages() {
        if flagged.is_some_and(|chain| chain.stages().all(|kept| kept != stage)) {
            remark(format_args!(
                "warning: {} is left out: the sampling flags hold no such list\n",
                stage.name()
            ));
        }
    }
    warn_of_text_bias(config);
}

pub fn warn_of_text_bias(config: &Config) {
    if !config.text_bias().is_empty() {
        remark("warning: with no tokenizer at hand, the texts in logit_bias are left out\n");
    }
}

fn sort<'a>(
    words: &[&'a str],
    takes_text: &[&str],
    mut config: Config,
) -> Result<Sorted<'a>, FlagError<'a>> {
    let (mut files, mut dialects, mut others) = (Vec::new(), Vec::new(), Vec::new());
    let latest = Cell::new("");
    let mut arguments = Arguments::new(words.iter().copied().inspect(|word| latest.set(word)));
    while let Some(argument) = config.read(&mut arguments)? {
        if argument.is(&["--config"]) {
            files.push(arguments.value(argument)?);
        } else if argument.is(&["--dialect"]) {
            let expected = "flags, request, transformers or ollama";
            let dialect = arguments.parse(argument, expected, |name| name.parse().ok())?;
            dialects.push((files.len(), dialect));
        } else {
            let word = latest.get();
            let takes_value =
                [takes_text, TEXT_FLAGS, LENGTH_FLAGS].iter().any(|it| argument.is(it));
            let value = takes_value.then(|| arguments.value(argument)).transpose()?;
            others.push(Other { argument, word, value });
        }
    }
    Ok(Sorted { config, files, dialects, others, has_budget_flag: false })
}

fn load(config: &mut Config, file: &str, dialect: Option<Dialect>) -> Result<(), String> {
    // A prompt or a comment in some other encoding does no harm.
    let (text, is_damaged) = files::text::read_lossy(file, Config::MAX_TEXT_BYTES)?;
    config.load_base(&text, dialect).map_err(|error| match error.needs_dialect() {
        true => format!("{error}; add --dialect request, transformers, flags or ollama"),
        false => error.to_string(),
    })?;
    let by_text = config.text_bias().iter().map(|(text, _)| text);
    let listed = List::ALL.iter().flat_map(|&list| config.texts(list));
    let grammar = match config.constraint() {
        Some(Constraint::Grammar(text) | Constraint::Schema(text)) => Some(text),
        _ => None,
    };
    let texts = config.stops().iter().chain(config.breakers()).chain(by_text);
    match texts
        .chain(listed)
        .chain(grammar)
        .find(|text| is_damaged && text.contains(char::REPLACEMENT_CHARACTER))
    {
        Some(text) => Err(format!("{text:?} is not UTF-8 or UTF-16; save the file as UTF-8")),
        None => Ok(()),
    }
}
