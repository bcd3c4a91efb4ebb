//! Writes text from the tiny model to standard output. See `docs/cli.md`.

use std::io::{self, IsTerminal, Write};

use picosampler::config::{Constraint, split};
use picosampler::grammar::{ConstrainedError, Grammar};
use picosampler::{Candidates, Observer, Stage};
use story::{DEFAULT_SEED, Ending, Error, HISTORY, Help, Story};

use crate::command::{Failure, remark};
use crate::schema::{self, Json, Options, Source};
use crate::settings;

/// The flags whose value may look like a flag.
const TAKES_TEXT: &[&str] = &["--prompt", "-p", "--stop", "--grammar-text"];

/// The stages that need a second row, an encoder's input or reasoning tags.
const UNFED: &[Option<&str>] = &[
    Some("guidance"),
    Some("encoder_repetition_penalty"),
    Some("encoder_no_repeat_ngram"),
    Some("reasoning_budget"),
];

pub fn run(name: &str, words: &[&str]) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    let (mut options, words) = Options::take(words, TAKES_TEXT)?;
    let (words, schema_of_files) = with_files_as_flags(&words, options.source.is_some())?;
    let grammar;
    let mut story = match Story::parse(words.iter().map(String::as_str)) {
        Ok(story) => story,
        Err(Error::Help) => return Ok(help(name, &mut out)?),
        Err(error) => return Err(Failure::usage(error)),
    };
    if story.has_grammar() && options.source.is_some() {
        return Err(Failure::usage("give either a grammar or a schema, pattern, choice or tools"));
    } else if !story.has_grammar() {
        options.source = options.source.take().or(schema_of_files.map(Source::Schema));
    }
    let table = options.compile()?;
    let table = table.as_deref().map(Grammar::from_bytes).transpose().map_err(Failure::usage)?;
    if let Some(path) = story.grammar_file() {
        grammar = files::text::read(path, Grammar::MAX_TEXT_BYTES)
            .map_err(|cause| Failure::Refused(format!("the grammar {path:?}: {cause}")))?;
        story.set_grammar(&grammar);
    }
    // A person sees the prompt and a last newline; a pipe or a file gets the text alone.
    let is_watched = out.is_terminal() && io::stderr().is_terminal();
    if is_watched {
        remark(story.prompt().replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}"));
    }
    let sink = |bytes: &[u8]| out.write_all(bytes).and_then(|()| out.flush());
    let outcome = match table {
        Some(table) => {
            let words = &mut vec![0; usize::from(u16::MAX) + table.limit_words()];
            story.tell_to_the_end(table, words, Some(&mut Trace), sink)
        }
        None => story.tell_traced(&mut vec![0; story.ample_memory()], Some(&mut Trace), sink),
    };
    if is_watched {
        remark('\n');
    }
    match outcome {
        Ok(Ending::Clean) => {}
        Ok(Ending::MidGrammar) => remark("warning: the grammar is not complete; raise -n\n"),
        Err(Error::Sink(error)) => return Err(Failure::Output(error)),
        Err(Error::Sampler(ConstrainedError::Sampler(error))) if UNFED.contains(&error.stage()) => {
            let stage = error.stage().unwrap_or_default();
            return Err(Failure::usage(format_args!(
                "{stage} needs an input that the tiny model does not give; remove its setting"
            )));
        }
        Err(error) => return Err(Failure::Refused(error.to_string())),
    }
    Ok(())
}

struct Trace;

impl Observer for Trace {
    fn stage(&mut self, _position: usize, stage: &Stage, survivors: &mut Candidates<'_>) {
        remark(format_args!("{} left {}\n", stage.name(), survivors.count()));
    }
}

/// A story reads flags alone, as a board does, so the settings of any files are spelt out as those.
/// Their schema has no such flag, and is returned. If a flag `has_source`, it overrides their grammar.
fn with_files_as_flags(
    words: &[&str],
    has_source: bool,
) -> Result<(Vec<String>, Option<Json>), Failure> {
    if !words.iter().any(|word| word.starts_with("--config") || word.starts_with("--dialect")) {
        settings::warn_of_windows(words, TAKES_TEXT, HISTORY);
        return Ok((words.iter().map(|&word| word.into()).collect(), None));
    }
    let settings::Sorted { config, others, .. } = settings::read(words, TAKES_TEXT, HISTORY)?;
    config.check(HISTORY, tiny_model::VOCABULARY).map_err(Failure::usage)?;
    if !config.end_tokens().is_empty() {
        remark("warning: the file's end tokens are another model's, and are left out\n");
    }
    settings::warn_of_lists(&config);

    let mut line = config.to_flags().map_err(Failure::usage)?.into_bytes();
    let mut flags: Vec<_> = split(&mut line).map_err(Failure::usage)?.map(String::from).collect();
    flags.extend(config.max_tokens().map(|count| format!("-n={count}")));
    flags.extend(
        config
            .max_length()
            .into_iter()
            .flat_map(|it| ["-n=-1".into(), format!("--max-length={it}")]),
    );
    if !others.iter().any(|word| word.split('=').next() == Some("--stop")) {
        flags.extend(config.stops().iter().map(|stop| format!("--stop={stop}")));
    }
    let mut schema = None;
    match config.constraint().filter(|_| !has_source) {
        Some(Constraint::Grammar(text)) => flags.push(format!("--grammar-text={text}")),
        Some(Constraint::GrammarFile(path)) => flags.push(format!("--grammar-file={path}")),
        Some(Constraint::Schema(text)) => schema = Some(Json::Text(text.clone())),
        Some(Constraint::SchemaFile(path)) => schema = Some(Json::File(path.clone())),
        Some(_) => settings::warn_of_constraint(&config),
        None => {}
    }
    flags.extend(others.into_iter().map(String::from));
    Ok((flags, schema))
}

fn help(name: &str, out: &mut impl Write) -> io::Result<()> {
    write!(
        out,
        "Continues a prompt with a tiny model of Jane Austen's novels.\n\n\
         Usage: {name} [FLAGS] [--prompt TEXT] [-n N]\n\n{}{}{Help}\n\
         The seed is {DEFAULT_SEED} unless you give another. The history holds {HISTORY} tokens.\n",
        settings::HELP,
        schema::HELP
    )
}
