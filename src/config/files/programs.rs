//! Finds what in a script is meant for llama.cpp, and refuses where that is not plain.

use alloc::format;
use alloc::vec::Vec;

use super::constraint::Form;
use super::names::{self, Meaning};
use super::script::Word;
use super::unknown::is_among;
use super::{ConfigError, Dialect};
use crate::config::arguments::Argument;
use crate::config::kind::Kind;

pub(super) const PASTE: &str =
    "paste the one llama.cpp command that runs, with its values written out, as in --temp 0.7";

const PROGRAMS: &[&str] = &["llama-cli", "llama-server", "llama-completion", "llamafile"];
/// llama.cpp's tools that take a model but choose no token, and the flags that make a server one.
const TOOLS: &str = "llama-bench llama-batched-bench llama-embedding llama-imatrix \
                     llama-perplexity llama-tokenize";
const EMBEDDING_FLAGS: &[&str] = &["--embedding", "--embeddings", "--rerank", "--reranking"];
const MODEL_FLAGS: &[&str] = &["-m", "--model", "-hf", "--hf-repo"];

/// Other flags whose value is free text, and so may look like a flag.
const TEXT_FLAGS: &[&str] = &[
    "-p",
    "--prompt",
    "-sys",
    "--system-prompt",
    "--in-prefix",
    "--in-suffix",
    "--chat-template",
    "-a",
    "--alias",
    "--api-key",
    "-f",
    "--file",
];

/// A word of a command, with the value that it takes if it is a flag that we know.
pub(super) struct Item<'a> {
    pub word: &'a Word,
    pub argument: Argument<'a>,
    pub meaning: Option<Meaning>,
    /// The word itself, if the value follows its `=`.
    pub value: Option<&'a Word>,
}

impl<'a> Item<'a> {
    pub fn text(&self) -> Option<&'a str> {
        self.argument.attached.or(self.value.map(|word| word.text.as_str()))
    }

    fn is_long_setting(&self) -> bool {
        self.meaning.is_some() && self.word.text.starts_with("--")
    }
}

pub(super) fn items(mut words: &[Word]) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    while let Some(word) = words.split_off_first() {
        let (argument, meaning) = (Argument::new(&word.text), flag_meaning(&word.text));
        let takes_value = match meaning {
            Some(meaning) => meaning.kind() != Some(Kind::IgnoreEos),
            None => is_flag(&word.text) && (argument.is(TEXT_FLAGS) || argument.is(MODEL_FLAGS)),
        };
        let value = match argument.attached {
            None if takes_value => words.split_off_first(),
            attached => attached.map(|_| word),
        };
        items.push(Item { word, argument, meaning, value });
    }
    items
}

/// The words of the command that runs llama.cpp. A script's other commands and a wrapper such as
/// `docker run` have short flags of their own, such as `-l` and `-s`, which are not its.
pub(super) fn program_words(
    commands: &[&[Word]],
    has_request: bool,
) -> Result<Vec<Word>, ConfigError> {
    let mut runs = joined(commands);
    for words in &mut runs {
        let mut before = words.iter().take_while(|word| !is_long_setting(&word.text));
        let start = before.position(|word| is_program(&word.text));
        words.drain(..start.filter(|_| !starts_with_flag(words)).unwrap_or(0));
    }
    let best = runs.iter().map(|words| likelihood(words)).max();
    // What surrounds a lone request, such as `jq -r`, is no server.
    if has_request && best < Some(NAMED) {
        return Ok(Vec::new());
    }
    runs.retain(|words| Some(likelihood(words)) == best);
    if runs.iter().any(|words| !only_embeds(words)) {
        runs.retain(|words| !only_embeds(words));
    }
    let is_image = |words: &&&[Word]| matches!(words, [key, it] if key.text == "image:" && is_program(&it.text));
    let images = commands.iter().filter(is_image).count();
    let servers = images.max(if best == Some(SURE) { runs.len() } else { 1 });
    let last = runs.pop().unwrap_or_default();
    let given = settings(&last);
    if runs.iter().any(|other| !is_same(&settings(other), &given))
        || !shares_variables(commands, servers)
    {
        return Err(ConfigError::new(format!(
            "it has several commands or lists of flags, and their settings differ; {PASTE}"
        )));
    }
    Ok(last)
}

/// Whether two commands give each setting the same values, in whatever order the settings come.
fn is_same(one: &[Given<'_>], other: &[Given<'_>]) -> bool {
    let agree = |&(meaning, _): &Given<'_>| {
        let is_it = |it: &&Given<'_>| it.0 == meaning;
        one.iter().filter(is_it).eq(other.iter().filter(is_it))
    };
    one == other || one.len() == other.len() && one.iter().all(agree)
}

fn only_embeds(words: &[Word]) -> bool {
    items(words).iter().any(|item| item.argument.is(EMBEDDING_FLAGS)) && settings(words).is_empty()
}

/// Whether each of llama.cpp's variables is exported, or else given to all the servers.
fn shares_variables(commands: &[&[Word]], servers: usize) -> bool {
    let is_export =
        |words: &[Word]| words.first().is_some_and(|it| is_among("export set", &it.text));
    let words = commands.iter().copied().filter(|words| !is_export(words)).flatten();
    let mut counts = Vec::<(Meaning, usize)>::new();
    for (_, meaning, _) in words.filter_map(|word| variable(&word.text)) {
        match counts.iter_mut().find(|it| it.0 == meaning) {
            Some((_, count)) => *count += 1,
            None => counts.push((meaning, 1)),
        }
    }
    counts.iter().all(|&(_, count)| count >= servers)
}

/// Flags may be listed one to a line, and so may their values. Such lines join the command above,
/// unless they give one of its settings again, as a second recipe would.
fn joined(commands: &[&[Word]]) -> Vec<Vec<Word>> {
    let (mut runs, mut given) = (Vec::<Vec<Word>>::new(), Vec::new());
    for &words in commands {
        let mut settings = Vec::from_iter(items(words).iter().filter_map(|item| item.meaning));
        settings.retain(|it| {
            *it != Meaning::Stops && !matches!(it.kind(), Some(Kind::Bias | Kind::Breaker))
        });
        let latest = runs.last().and_then(|run| run.last());
        let is_value = words.len() == 1 && latest.is_some_and(|word| is_flag(&word.text));
        let is_listed = is_value || starts_with_flag(words);
        match runs.last_mut().filter(|_| is_listed && !settings.iter().any(|it| given.contains(it)))
        {
            Some(run) => run.extend_from_slice(words),
            None => {
                runs.push(words.into());
                given.clear();
            }
        }
        given.append(&mut settings);
    }
    runs
}

const NAMED: u8 = 2;
const SURE: u8 = 3;

/// How sure it is that a command runs llama.cpp.
fn likelihood(words: &[Word]) -> u8 {
    let is_named = starts_with_flag(words) || words.first().is_some_and(|it| is_program(&it.text));
    let is_python = words.iter().take(2).any(|word| word.text.ends_with(".py"));
    let is_sure = |item: &Item<'_>| match item.meaning {
        // `cmake --target llama-server -j 8`
        Some(Meaning::Constraint(Form::Schema)) => item.is_long_setting(),
        Some(_) => is_named || item.is_long_setting(),
        None => {
            let is_gguf = item.text().is_some_and(|model| model.ends_with(".gguf"));
            item.argument.is(MODEL_FLAGS) && (is_named || is_gguf && !is_python)
        }
    };
    match items(words).iter().any(is_sure) {
        true => SURE,
        false if is_named => NAMED,
        false => words.iter().any(|word| is_flag(&word.text)).into(),
    }
}

type Given<'a> = (Meaning, Option<&'a str>);

fn settings(words: &[Word]) -> Vec<Given<'_>> {
    items(words).iter().filter_map(|item| Some((item.meaning?, item.text()))).collect()
}

/// Refuses a setting that is written in some way that is not read: within quotes, an array or a
/// list, or as a key of YAML or INI.
pub(super) fn refuse_hidden(words: &[Word]) -> Result<(), ConfigError> {
    let refuse = |name| {
        let fault = "is inside quotes, a variable, an array, YAML or INI, which are not read";
        Err(ConfigError::of(name, format_args!("{fault}; {PASTE}")))
    };
    if let [key, next, ..] = words
        && let Some(name) = key.text.strip_suffix(':').or((next.text == "=").then_some(&key.text))
        && name != "format"
        && (flag_meaning(&format!("--{name}")).is_some() || names::any_meaning(name).is_some())
    {
        return refuse(name);
    }
    // As in a container's health check.
    let lists_curl = words.iter().any(|word| word.text == "curl,");
    for item in items(words).iter().filter(|item| item.meaning.is_none()) {
        let text = &item.word.text;
        if item.value.is_some() && item.argument.is(TEXT_FLAGS) || variable(text).is_some() {
            continue;
        }
        if let Some(flag) = short_setting_in(text) {
            return refuse(flag);
        }
        for part in text.split(|it: char| !it.is_ascii_alphanumeric() && it != '-' && it != '_') {
            let is_short_in_list =
                !lists_curl && text.ends_with(',') && flag_meaning(part).is_some();
            if is_long_setting(part) || is_short_in_list || variable_meaning(part).is_some() {
                return refuse(part);
            }
        }
    }
    Ok(())
}

/// A short flag of ours that opens an array, or has a number in a quoted list of flags.
fn short_setting_in(text: &str) -> Option<&str> {
    // `-j` is more often make's, and `-s` without a number curl's.
    let is_ours = |flag: &&str| *flag != "-j" && flag_meaning(flag).is_some();
    let list = text.split_once('=').filter(|_| !is_flag(text)).map_or(text, |(_, value)| value);
    let words = list.split_ascii_whitespace();
    let mut pairs = words.clone().zip(words.skip(1)).filter(|_| is_flag(list));
    let quoted = pairs
        .find(|(flag, next)| is_ours(flag) && next.starts_with(|it: char| it.is_ascii_digit()));
    let in_array = list.strip_prefix('(').filter(|_| !text.to_ascii_lowercase().contains("curl"));
    in_array.filter(is_ours).or(quoted.map(|(flag, _)| flag))
}

/// The name, meaning and value of a word such as `LLAMA_ARG_TOP_K=20`.
pub(super) fn variable(word: &str) -> Option<(&str, Meaning, &str)> {
    let (name, value) = word.split_once('=')?;
    Some((name, variable_meaning(name)?, value))
}

fn variable_meaning(name: &str) -> Option<Meaning> {
    let name = name.strip_prefix("LLAMA_ARG_")?.to_ascii_lowercase();
    // The reasoning budget's variables kept their older names.
    let (start, rest) =
        name.strip_prefix("think_").map_or(("", &*name), |rest| ("reasoning_", rest));
    flag_meaning(&format!("--{start}{rest}"))
}

fn flag_meaning(word: &str) -> Option<Meaning> {
    is_flag(word).then(|| names::meaning(Dialect::Flags, word))?
}

fn is_long_setting(word: &str) -> bool {
    word.starts_with("--") && flag_meaning(word).is_some()
}

/// Also true of the dashes that a word processor makes of `--`, so that they are refused.
pub(super) fn is_flag(word: &str) -> bool {
    let name = word.trim_start_matches(['-', '\u{2010}', '\u{2011}', '–', '—', '−']);
    name.len() < word.len() && name.starts_with(|first: char| first.is_ascii_alphabetic())
}

fn starts_with_flag(words: &[Word]) -> bool {
    words.first().is_some_and(|word| is_flag(&word.text))
}

pub(super) fn file_name(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// Whether it is one of llama.cpp's programs or container images. A path from Windows has lost its
/// backslashes by now.
pub(super) fn is_program(word: &str) -> bool {
    let name = file_name(word);
    name.starts_with("llama.cpp:") || PROGRAMS.iter().any(|program| name.ends_with(program))
}

/// Whether a command only shows text, such as a usage line, or runs a model without sampling.
pub(super) fn is_aside(words: &[Word]) -> bool {
    words.first().is_some_and(|word| {
        is_among("echo printf write-host", &word.text) || is_among(TOOLS, file_name(&word.text))
    })
}
