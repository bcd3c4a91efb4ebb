//! `--config` and `--dialect`: settings files, with the command's sampling flags on top.

use std::cell::Cell;

use picosampler::config::{Arguments, Config, Dialect, FlagError};

use crate::command::{Failure, remark};

pub const HELP: &str = "  \
  --config FILE                   settings from a file; later files, then flags, override it
  --dialect NAME                  of the file before it: flags, request, transformers or ollama
";

/// What a command's words say.
pub struct Sorted<'a> {
    pub config: Config,
    files: Vec<&'a str>,
    /// The words that are neither settings nor about their files.
    pub others: Vec<&'a str>,
    length: Option<&'a str>,
    /// With how many files came before each.
    dialects: Vec<(usize, Dialect)>,
}

/// Reads the files and the sampling flags, and reports their warnings for a sampler that holds
/// `history` tokens. The flags in `takes_text` are the command's own whose value may look like a flag.
pub fn read<'a>(
    words: &[&'a str],
    takes_text: &[&str],
    history: usize,
) -> Result<Sorted<'a>, Failure> {
    // The flags override the files wherever they stand, so the first reading only finds the files.
    let Sorted { files, dialects, .. } =
        sort(words, takes_text, Config::new()).map_err(Failure::usage)?;
    if files.is_empty() && !dialects.is_empty() {
        return Err(Failure::usage("--dialect needs a --config FILE"));
    }
    let mut config = Config::new();
    for (count, file) in (1..).zip(&files) {
        // One that stands before all the files is the first one's.
        let dialect = dialects.iter().rfind(|&&(after, _)| after.max(1) == count);
        load(&mut config, file, dialect.map(|&(_, dialect)| dialect))
            .map_err(|cause| Failure::Refused(format!("{file:?}: {cause}")))?;
    }
    let sorted = sort(words, takes_text, config).map_err(Failure::usage)?;
    // A later file or a flag may have overridden a key at fault, so only now is it refused.
    if let Err(error) = sorted.config.check(usize::MAX, usize::MAX)
        && let Some(file) = error.layer().and_then(|layer| files.get(layer))
    {
        return Err(Failure::Refused(format!("{file:?}: {error}")));
    }
    sorted.config.warnings().into_iter().for_each(warn);
    sorted.warn_of_windows(history);
    Ok(sorted)
}

/// For a command that has no files, and reads its flags itself.
pub fn warn_of_windows(words: &[&str], takes_text: &[&str], history: usize) {
    if let Ok(sorted) = sort(words, takes_text, Config::new()) {
        sorted.warn_of_windows(history);
    }
}

impl Sorted<'_> {
    /// The command's own `-n` overrides the files' length.
    fn warn_of_windows(&self, history: usize) {
        let mut config = self.config.clone();
        if let Some(length) = self.length {
            // The command itself refuses a wrong one.
            let _ = config.load(&format!("-n {length}"), Some(Dialect::Flags));
        }
        config.warnings_for(history).into_iter().skip(config.warnings().len()).for_each(warn);
    }
}

fn warn(warning: String) {
    remark(format_args!("warning: {warning}\n"));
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
            remark(format_args!("warning: {} is left out: no flag gives its list\n", stage.name()));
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
    let (latest, mut length) = (Cell::new(""), None);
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
            others.push(word);
            if argument.is(takes_text) || argument.is(&["-n"]) {
                let value = arguments.value(argument)?;
                others.extend((!word.contains('=')).then_some(value));
                length = argument.is(&["-n"]).then_some(value).or(length);
            }
        }
    }
    Ok(Sorted { config, files, others, length, dialects })
}

fn load(config: &mut Config, file: &str, dialect: Option<Dialect>) -> Result<(), String> {
    // A prompt or a comment in some other encoding does no harm.
    let (text, is_damaged) = files::text::read_lossy(file, Config::MAX_TEXT_BYTES)?;
    config.load_base(&text, dialect).map_err(|error| match error.needs_dialect() {
        true => format!("{error}; add --dialect request, transformers, flags or ollama"),
        false => error.to_string(),
    })?;
    let by_text = config.text_bias().iter().map(|(text, _)| text);
    let mut texts = config.stops().iter().chain(config.breakers()).chain(by_text);
    match texts.find(|text| is_damaged && text.contains(char::REPLACEMENT_CHARACTER)) {
        Some(text) => Err(format!("{text:?} is not UTF-8 or UTF-16; save the file as UTF-8")),
        None => Ok(()),
    }
}
