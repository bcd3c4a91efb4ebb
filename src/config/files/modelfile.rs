//! Ollama's Modelfiles.

use alloc::vec::Vec;

use super::entries::{Layer, check_count};
use super::json::{self, Entry, Value};
use super::{Config, ConfigError, Dialect, script};

const INSTRUCTIONS: &[&str] = &[
    "from",
    "parameter",
    "template",
    "system",
    "adapter",
    "license",
    "message",
    "renderer",
    "parser",
    "requires",
    "draft",
];

#[derive(Default)]
struct Modelfile<'a> {
    /// What `FROM` names.
    base: Option<&'a str>,
    parameters: Vec<Parameter<'a>>,
}

struct Parameter<'a> {
    line: usize,
    name: &'a str,
    value: &'a str,
}

/// Whether the text starts with an instruction, or has a `PARAMETER` or `FROM` line.
pub(super) fn is_one(text: &str) -> bool {
    let lines = text.split(['\n', '\r']).map(|line| first_word(line).0);
    let mut words = lines.filter(|word| !word.is_empty() && !word.starts_with('#'));
    words.next().is_some_and(is_instruction) || words.any(|it| matches!(it, "PARAMETER" | "FROM"))
}

fn is_instruction(word: &str) -> bool {
    INSTRUCTIONS.iter().any(|instruction| instruction.eq_ignore_ascii_case(word))
}

impl Config {
    pub(super) fn read_modelfile(&mut self, text: &str) -> Result<(), ConfigError> {
        let text = script::with_plain_line_ends(text);
        let Modelfile { base, parameters } = parse(&text)?;
        check_count(parameters.len())?;
        self.start_ollama(base);
        let values = Vec::from_iter(parameters.iter().map(|it| json::quoted(it.value)));
        let entries = parameters.iter().zip(&values);
        let entries = Vec::from_iter(
            entries.map(|(it, value)| Entry { key: it.name.into(), value: Value(value) }),
        );
        let layer = Layer { dialect: Dialect::Ollama, is_mixed: false, entries: &entries };
        for (&Parameter { line, name, .. }, entry) in parameters.iter().zip(&entries) {
            let outcome = self.read_entry(name, entry.value, layer);
            self.defer(outcome.map_err(|error| error.on_line(line)));
        }
        Ok(())
    }
}

fn parse(mut rest: &str) -> Result<Modelfile<'_>, ConfigError> {
    let (mut file, mut line) = (Modelfile::default(), 1);
    while !rest.is_empty() {
        let (word, after) = first_word(rest);
        let is_parameter = word.eq_ignore_ascii_case("parameter");
        let later = if word.is_empty() || word.starts_with('#') {
            end_of_line(after).1
        } else if is_instruction(word) {
            let is_named = is_parameter || word.eq_ignore_ascii_case("message");
            let (name, after) = if is_named { first_word(after) } else { (word, after) };
            let unclosed = || ConfigError::of(name, "opens a quote that no line ends by closing");
            let (value, later) = value(after, is_parameter && name != "stop")
                .ok_or_else(|| unclosed().on_line(line))?;
            if is_parameter {
                file.parameters.push(Parameter { line, name, value });
            } else if word.eq_ignore_ascii_case("from") {
                file.base = Some(without_comment(value));
            }
            later
        } else {
            let fault = "is no instruction; a setting is written PARAMETER NAME VALUE";
            return Err(ConfigError::of(word, fault).on_line(line));
        };
        line += rest.get(..rest.len() - later.len()).unwrap_or_default().matches('\n').count();
        rest = later;
    }
    Ok(file)
}

/// The value that `text` starts with, and the lines after it. As in Ollama, a quoted value runs to
/// the first line that ends in its quote, and has no escapes. Ollama allows no comment after a
/// value; here one may follow a number or a closing quote.
fn value(text: &str, is_number: bool) -> Option<(&str, &str)> {
    let text = trim_blanks(text);
    let Some((quote, inside)) =
        ["\"\"\"", "\""].into_iter().find_map(|quote| Some((quote, text.strip_prefix(quote)?)))
    else {
        let (line, later) = end_of_line(text);
        return Some((if is_number { without_comment(line) } else { line.trim_end() }, later));
    };
    let mut later = inside;
    while !later.is_empty() {
        let (start, line);
        (start, (line, later)) = (inside.len() - later.len(), end_of_line(later));
        // Within a long text, a `#` after a quotation is no comment.
        let closed = line.trim_end().strip_suffix(quote);
        let commented = || without_comment(line).strip_suffix(quote).filter(|_| start == 0);
        if let Some(last) = closed.or_else(commented) {
            return Some((inside.get(..start + last.len())?, later));
        }
    }
    None
}

fn without_comment(line: &str) -> &str {
    let mut before = line.match_indices('#').filter_map(|(at, _)| line.get(..at));
    before.find(|it| it.ends_with(char::is_whitespace)).unwrap_or(line).trim_end()
}

fn trim_blanks(text: &str) -> &str {
    text.trim_start_matches(|character: char| character.is_whitespace() && character != '\n')
}

/// The first word of the first line, and all that follows it.
fn first_word(text: &str) -> (&str, &str) {
    let text = trim_blanks(text);
    text.find(char::is_whitespace).and_then(|end| text.split_at_checked(end)).unwrap_or((text, ""))
}

fn end_of_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}
