//! The request that a `curl` or `wget` command sends.

use alloc::string::String;
use alloc::vec::Vec;

use super::json::Value;
use super::programs::file_name;
use super::script::Word;
use super::{Config, ConfigError, Dialect};

const DATA_FLAGS: &[&str] =
    &["-d", "--data", "--data-raw", "--data-binary", "--json", "--post-data", "--post-file"];

/// Addresses that take JSON but write no text.
const OTHER_PATHS: &[&str] = &["tokenize", "embed", "embedding", "embeddings", "rerank", "pull"];

#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    body: &'a str,
    has_variable: bool,
    pub is_ollamas: bool,
}

impl Request<'_> {
    /// Whether both go to one engine, and differ at most in their prompts.
    fn is_like(self, other: Self) -> bool {
        let settings = |request: Self| {
            let entries = Value::new(request.body).ok()?.object()?.into_iter();
            let entries = entries.filter(|it| !matches!(&*it.key, "prompt" | "messages"));
            Some(Vec::from_iter(entries.map(|it| (it.key, it.value.0))))
        };
        self.is_ollamas == other.is_ollamas
            && (self.body == other.body
                || settings(self).is_some_and(|it| Some(it) == settings(other)))
    }
}

impl Config {
    pub(super) fn read_request(
        &mut self,
        request: Request<'_>,
        told: Option<Dialect>,
    ) -> Result<(), ConfigError> {
        let had_anything = self.top.has_anything;
        self.close_layer();
        self.top.has_anything = had_anything;
        let is_ollamas = request.is_ollamas || told == Some(Dialect::Ollama);
        self.read_json(
            request.body,
            Some(if is_ollamas { Dialect::Ollama } else { Dialect::Request }),
        )?;
        let is_unexpanded = |stop: &String| request.has_variable && stop.contains('$');
        if self.top.has_stops && self.stops.iter().any(is_unexpanded) {
            return Err(ConfigError::of(
                "stop",
                "has a variable, which is not expanded; paste the text",
            ));
        }
        Ok(())
    }
}

pub(super) fn is_in(text: &str) -> bool {
    text.split_ascii_whitespace().any(is_client)
}

fn is_client(word: &str) -> bool {
    matches!(file_name(word), "curl" | "wget")
}

/// Short flags may be written together, as in `-sd`.
fn is_data_flag(flag: &str) -> bool {
    let switches = flag.strip_prefix('-').and_then(|it| it.strip_suffix('d'));
    DATA_FLAGS.contains(&flag)
        || switches.is_some_and(|it| it.bytes().all(|it| b"sSfLNkiv".contains(&it)))
}

/// Whether a command runs `curl`, and does not just name it in some flag's value.
pub(super) fn is_one(words: &[Word]) -> bool {
    let mut before_flags = words.iter().take_while(|word| !word.text.starts_with('-'));
    before_flags.any(|word| word.text.rsplit('(').next().is_some_and(is_client))
        || words.iter().skip_while(|word| word.text != "curl").any(|word| body(word).is_some())
}

/// The one request that a script sends, if it sends any.
pub(super) fn request(commands: &[Vec<Word>]) -> Result<Option<Request<'_>>, ConfigError> {
    let mut found = None;
    for words in commands.iter().filter(|words| is_one(words)) {
        let has = |part: &str| {
            words.iter().any(|word| {
                body(word).is_none() && word.text.split('/').any(|it| it.ends_with(part))
            })
        };
        let is_other = words.iter().any(|word| {
            let path = word.text.rsplit_once('/').filter(|_| body(word).is_none());
            path.is_some_and(|(_, last)| OTHER_PATHS.contains(&last))
        });
        let refusal = match words.iter().find_map(body) {
            _ if is_other => continue,
            None if !may_send_json(words) => continue,
            None => "curl sends a file or a variable, which is not read; paste the JSON itself",
            Some(_) if has(":11434") && has("v1") => {
                "Ollama's /v1 has defaults of its own; paste the settings as options of /api/chat"
            }
            Some(body) => {
                let is_ollamas = has("api")
                    && (has("generate") || has("chat"))
                    && !has("v1")
                    && !has("completions");
                let has_variable =
                    words.iter().any(|it| it.has_variable && it.text.ends_with(body));
                let request = Request { body, has_variable, is_ollamas };
                if request.is_like(*found.get_or_insert(request)) {
                    continue;
                }
                "it sends several requests with different settings; paste only one"
            }
        };
        return Err(ConfigError::new(refusal));
    }
    Ok(found)
}

/// Whether it sends data other than plain text, such as a notice to a webhook.
fn may_send_json(words: &[Word]) -> bool {
    words.iter().enumerate().any(|(nth, word)| {
        let is_plain = |next: &Word| {
            DATA_FLAGS.contains(&word.text.as_str())
                && word.text != "--post-file"
                && next.text.starts_with(char::is_alphanumeric)
        };
        word.text.split(['=', '@']).next().is_some_and(is_data_flag)
            && !words.get(nth + 1).is_some_and(is_plain)
    })
}

/// The JSON in a word, which may be attached to its flag.
fn body(word: &Word) -> Option<&str> {
    let (before, body) = word.text.split_at_checked(word.text.find('{')?)?;
    let flag = before.strip_suffix('=').unwrap_or(before).trim_ascii();
    (flag.is_empty() || is_data_flag(flag)).then_some(body)
}
