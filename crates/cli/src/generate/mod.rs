//! Writes text from the tiny model to standard output. See `docs/cli.md`.

mod inputs;

use std::io::{self, IsTerminal, Write};

use inputs::Inputs;
use picosampler::config::{Config, Constraint};
use picosampler::grammar::{ConstrainedError, Grammar};
use picosampler::{Candidates, Observer, Stage};
use story::{DEFAULT_LENGTH, DEFAULT_SEED, Ending, Error, HISTORY, Help, Rules, Story};

use crate::command::{Failure, remark};
use crate::schema::{self, Json, Options, Source};
use crate::settings::{self, Sorted};

/// The flags whose value may look like a flag.
const TAKES_TEXT: &[&str] = &["--prompt", "-p", "--stop", "--grammar-text", NEGATIVE_PROMPT];
const NEGATIVE_PROMPT: &str = "--negative-prompt";

pub fn run(name: &str, words: &[&str]) -> Result<(), Failure> {
    let mut out = io::stdout().lock();
    let (mut options, words) = Options::take(words, &[TAKES_TEXT, settings::TEXT_FLAGS].concat())?;
    let mut sorted = settings::read(&words, TAKES_TEXT, Some(DEFAULT_LENGTH))?;
    let negative_prompt = sorted.take(NEGATIVE_PROMPT);
    let (words, schema_of_files) = story_words(&sorted, options.source.is_some());
    let grammar;
    let mut story = match Story::parse(words.iter().map(String::as_str)) {
        Ok(story) => story,
        Err(Error::Help) => return Ok(help(name, &mut out)?),
        Err(error) => return Err(Failure::usage(error)),
    };
    settle(&mut sorted, &mut story)?;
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
    tell(&story, &sorted.config, Inputs::new(negative_prompt), table, out)
}

fn tell(
    story: &Story,
    config: &Config,
    inputs: Inputs<'_>,
    table: Option<Grammar<'_>>,
    mut out: impl Write + IsTerminal,
) -> Result<(), Failure> {
    let sampler = inputs.sampler(config, story)?;
    let rules = match table {
        Some(table) => {
            Rules::Compiled(table, &mut vec![0; usize::from(u16::MAX) + table.limit_words()])
        }
        None => Rules::Own(&mut vec![0; story.ample_memory()]),
    };
    // A person sees the prompt and a last newline; a pipe or a file gets the text alone.
    let is_watched = out.is_terminal() && io::stderr().is_terminal();
    if is_watched {
        remark(story.prompt().replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}"));
    }
    let sink = |bytes: &[u8]| out.write_all(bytes).and_then(|()| out.flush());
    let outcome = story.tell_with(sampler, inputs, rules, &mut Trace, sink);
    if is_watched {
        remark('\n');
    }
    match outcome {
        Ok(Ending::Clean) => Ok(()),
        Ok(Ending::MidGrammar) => {
            remark("warning: the grammar is not complete; raise -n, or remove any stop\n");
            Ok(())
        }
        Err(Error::Sink(error)) => Err(Failure::Output(error)),
        Err(Error::Sampler(ConstrainedError::Sampler(error))) => {
            Err(Failure::Refused(settings::explain(&error, "--prompt")))
        }
        Err(error @ Error::StateTooLarge) if !story.is_restored() => {
            Err(Failure::Refused(format!("{error}, or shorter lists")))
        }
        Err(error) => Err(Failure::Refused(error.to_string())),
    }
}

struct Trace;

impl Observer for Trace {
    fn stage(&mut self, _position: usize, stage: &Stage, survivors: &mut Candidates<'_>) {
        remark(format_args!("{} left {}\n", stage.name(), survivors.count()));
    }
}

/// The words that say when a story ends, the files' among them. The files' schema has no such word,
/// and is returned. If a flag `has_source`, it overrides their grammar.
fn story_words(sorted: &Sorted<'_>, has_source: bool) -> (Vec<String>, Option<Json>) {
    let (config, mut words, mut schema) = (&sorted.config, Vec::new(), None);
    words.extend(config.ignore_eos().then(|| "--ignore-eos".into()));
    if !sorted.has("--stop") {
        words.extend(config.stops().iter().map(|stop| format!("--stop={stop}")));
    }
    match config.constraint().filter(|_| !has_source) {
        Some(Constraint::Grammar(text)) => words.push(format!("--grammar-text={text}")),
        Some(Constraint::GrammarFile(path)) => words.push(format!("--grammar-file={path}")),
        Some(Constraint::Schema(text)) => schema = Some(Json::Text(text.clone())),
        Some(Constraint::SchemaFile(path)) => schema = Some(Json::File(path.clone())),
        Some(_) => settings::warn_of_constraint(config),
        None => {}
    }
    words.extend(sorted.words().into_iter().map(String::from));
    (words, schema)
}

/// Fits the settings to the tiny model, and reports what is left out.
fn settle(sorted: &mut Sorted<'_>, story: &mut Story) -> Result<(), Failure> {
    let config = &sorted.config;
    config.check(HISTORY, tiny_model::VOCABULARY).map_err(Failure::usage)?;
    if story.is_restored() && (config.seed().is_some() || config.chain() != Config::new().chain()) {
        return Err(Failure::usage(<Error>::StateAndFlags));
    }
    if sorted.files_give_length() {
        let prompt = tiny_model::encode(story.prompt().as_bytes()).count() as u32;
        let rest = config.max_length().map(|length| length.saturating_sub(prompt));
        story.set_length(config.max_tokens().or(rest).unwrap_or(DEFAULT_LENGTH));
    }
    if !config.end_tokens().is_empty() {
        remark("warning: the file's end tokens are another model's, and are left out\n");
    }
    sorted.add_end_tokens(&[tiny_model::END])?;
    sorted.check_budget()?;
    sorted.warn(HISTORY);
    Ok(())
}

fn help(name: &str, out: &mut impl Write) -> io::Result<()> {
    write!(
        out,
        "Continues a prompt with a tiny model of Jane Austen's novels.\n\n\
         Usage: {name} [FLAGS] [--prompt TEXT] [-n N]\n\n{}  \
         --negative-prompt TEXT          what guidance moves away from [the prompt's last token]\n\
         {}{Help}\n\
         The seed is {DEFAULT_SEED} unless you give another. The history holds {HISTORY} tokens.\n",
        settings::HELP,
        schema::HELP
    )
}
