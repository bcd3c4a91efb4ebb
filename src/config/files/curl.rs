//! The request that a `curl` command sends.

use alloc::vec::Vec;

use super::programs::file_name;
use super::script::Word;
use super::{Config, ConfigError, Dialect};

const DATA_FLAGS: &[&str] = &["-d", "--data", "--data-raw", "--data-binary", "--json"];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Request<'a> {
    body: &'a str,
    is_ollamas: bool,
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
        )
    }
}

pub(super) fn is_in(text: &str) -> bool {
    text.split_ascii_whitespace().any(|word| file_name(word) == "curl")
}

/// Whether a command runs `curl`, and does not just name it in some flag's value.
pub(super) fn is_one(words: &[Word]) -> bool {
    let mut before_flags = words.iter().take_while(|word| !word.text.starts_with('-'));
    before_flags.any(|word| word.text.rsplit('(').next().map(file_name) == Some("curl"))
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
        let is_data = |word: &Word| {
            word.text.split(['=', '@']).next().is_some_and(|it| DATA_FLAGS.contains(&it))
        };
        let refusal = match words.iter().find_map(body) {
            None if !words.iter().any(is_data) => continue,
            None => "curl sends a file or a variable, which is not read; paste the JSON itself",
            Some(_) if has(":11434") && has("v1") => {
                "Ollama's /v1 has defaults of its own; paste the settings as options of /api/chat"
            }
            Some(body) => {
                let is_ollamas = has("api")
                    && (has("generate") || has("chat"))
                    && !has("v1")
                    && !has("completions");
                let request = Request { body, is_ollamas };
                if *found.get_or_insert(request) == request {
                    continue;
                }
                "it sends several requests; paste only one"
            }
        };
        return Err(ConfigError::new(refusal));
    }
    Ok(found)
}

/// The JSON in a word, which may be attached to its flag.
fn body(word: &Word) -> Option<&str> {
    let (before, body) = word.text.split_at_checked(word.text.find('{')?)?;
    let flag = before.strip_suffix('=').unwrap_or(before).trim_ascii();
    (flag.is_empty() || DATA_FLAGS.contains(&flag)).then_some(body)
}
