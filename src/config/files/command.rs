//! llama.cpp's command lines, with all that surrounds the sampling flags.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem;

use super::entries::check_count;
use super::json::{self, Value};
use super::{Config, ConfigError, Dialect, names, script};
use crate::config::arguments::{Argument, Arguments};
use crate::config::error::Problem;
use crate::config::kind::Kind;
use crate::config::settings::parse_bias;
use crate::config::split::unescaped;
use crate::config::table::{Setting, TABLE};

/// Flags whose value is free text, and so may look like a flag.
const TEXT_FLAGS: &[&str] = &[
    "-p",
    "--prompt",
    "-sys",
    "--system-prompt",
    "--in-prefix",
    "--in-suffix",
    "--chat-template",
    "--reasoning-budget-message",
    "-a",
    "--alias",
    "--api-key",
    "-m",
    "--model",
    "-f",
    "--file",
];

const PROGRAMS: &[&str] = &["llama-cli", "llama-server", "llama-completion", "llamafile"];

impl Config {
    pub(super) fn read_command(&mut self, text: &str, is_told: bool) -> Result<(), ConfigError> {
        let commands = script::commands(text)?;
        if let Some(body) = commands.iter().find_map(|words| curl_body(words)).filter(|_| !is_told)
        {
            return self.read_json(body, Some(Dialect::Request));
        }
        let had_engine = self.has_engine;
        self.start(Dialect::Flags);
        // As in llama.cpp, a flag overrides the environment.
        commands.iter().flatten().try_for_each(|word| self.read_variable(word))?;
        let words = program_words(&commands);
        check_count(words.iter().filter(|word| is_flag(word)).count())?;
        let is_sign = |word: &&str| is_flag(word) || is_program(word);
        if !(is_told || self.top.has_anything || words.iter().any(is_sign)) {
            return match (words.is_empty(), had_engine) {
                (true, true) => Ok(()),
                (true, false) => {
                    Err(ConfigError::unclear("it is empty, and each engine has its own defaults"))
                }
                (false, _) => {
                    Err(ConfigError::new("it is not JSON, a Modelfile or a llama.cpp command line"))
                }
            };
        }

        let (mut arguments, mut stops) = (Arguments::new(words.iter().copied()), Vec::new());
        while let Some(other) = self.read(&mut arguments)? {
            if other.is(&["-r", "--reverse-prompt", "--stop"]) {
                stops.extend(escaped_text(arguments.value(other)?));
            } else if other.is(&["-n", "--predict", "--n-predict"]) {
                self.set_max_tokens(arguments.value(other)?);
            } else if other.is(TEXT_FLAGS) {
                let _ = arguments.value(other);
            } else if is_flag(other.name) {
                self.read_other_flag(other, &arguments)?;
            } else if let Some(flag) = hidden_flag(other.name) {
                self.warn(format!("{flag} is left out: it is inside quotes or a variable"));
            }
        }
        if !stops.is_empty() {
            self.set_stops(stops);
        }
        Ok(())
    }

    pub(super) fn set_flag<'a>(
        &mut self,
        setting: &Setting,
        name: &str,
        value: &'a str,
    ) -> Result<(), Problem<'a>> {
        match setting.kind {
            kind @ Kind::Bias => {
                self.top.bias.push(parse_bias(value).ok_or(Problem::Invalid { value, kind })?);
            }
            Kind::Breaker => {
                if !mem::replace(&mut self.top.has_breakers, true) || value == "none" {
                    self.breakers.clear();
                }
                self.breakers.extend(escaped_text(value).filter(|_| value != "none"));
            }
            _ => self.settings.set(setting, value)?,
        }
        self.note_given(setting.key, name);
        Ok(())
    }

    /// Reads a word such as `LLAMA_ARG_TOP_K=20`.
    fn read_variable(&mut self, word: &str) -> Result<(), ConfigError> {
        let Some((name, value)) = word.split_once('=') else { return Ok(()) };
        let Some(flag) = name.strip_prefix("LLAMA_ARG_") else { return Ok(()) };
        let flag = ["--", &flag.to_ascii_lowercase()].concat();
        let flag = Argument { name: &flag, attached: None };
        let Some(setting) = TABLE.iter().find(|setting| flag.is(setting.flags)) else {
            return Ok(());
        };
        self.set_flag(setting, name, value).map_err(|problem| problem.of(name).into())
    }

    fn read_other_flag<'a>(
        &mut self,
        flag: Argument<'a>,
        later: &Arguments<impl Iterator<Item = &'a str> + Clone>,
    ) -> Result<(), ConfigError> {
        let name = match flag.name {
            "-j" | "-jf" => "json_schema".into(),
            name => name.trim_start_matches('-').replace('-', "_"),
        };
        let value = later.clone().value(flag).unwrap_or("true");
        let value = json::quoted(value);
        if self.read_lacking(&name, flag.name, Value(&value))? {
            return Ok(());
        }
        names::refuse_near_miss(Dialect::Flags, flag.name)
    }
}

fn escaped_text(value: &str) -> Option<String> {
    String::from_utf8(unescaped(value).collect()).ok().filter(|text| !text.is_empty())
}

/// Also true of the dashes that a word processor makes of `--`, so that they are refused.
fn is_flag(word: &str) -> bool {
    let name = word.trim_start_matches(['-', '\u{2010}', '\u{2011}', '–', '—', '−']);
    name.len() < word.len() && name.starts_with(|first: char| first.is_ascii_alphabetic())
}

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or(word).trim_end_matches(".exe")
}

/// Whether it is one of llama.cpp's programs or container images. A path from Windows has lost its
/// backslashes by now.
fn is_program(word: &str) -> bool {
    let name = file_name(word);
    name.starts_with("llama.cpp:") || PROGRAMS.iter().any(|program| name.ends_with(program))
}

fn is_long_sampling_flag(word: &str) -> bool {
    let flag = Argument { name: word.split('=').next().unwrap_or(word), attached: None };
    word.starts_with("--") && TABLE.iter().any(|setting| flag.is(setting.flags))
}

/// The first sampling flag within a word such as `ARGS="--temp 0.6"`.
fn hidden_flag(word: &str) -> Option<&str> {
    word.split([' ', '\n', '=', '(']).find(|part| is_long_sampling_flag(part))
}

/// The words meant for llama.cpp. A script's other commands and a wrapper such as `docker run` have
/// short flags of their own, such as `-l` and `-s`, which must not be taken for its.
fn program_words(commands: &[Vec<String>]) -> Vec<&str> {
    // Flags may be listed one to a line, and so may their values.
    let is_listed = |words: &[String]| match words {
        [first, _, ..] => is_flag(first),
        _ => true,
    };
    let start = |words: &[String]| {
        let flag = words.iter().position(|word| is_long_sampling_flag(word));
        let mut before = words.iter().take(flag.unwrap_or(words.len()));
        before.position(|word| !is_listed(words) && is_program(word)).or(flag.map(|_| 0))
    };
    let is_found = commands.iter().any(|words| start(words).is_some());
    let mut kept = Vec::new();
    for words in commands {
        let start = start(words);
        if !is_found || is_listed(words) || start.is_some() {
            kept.extend(words.iter().skip(start.unwrap_or(0)).map(String::as_str));
        }
    }
    kept
}

/// The JSON that a `curl` command sends.
fn curl_body(words: &[String]) -> Option<&str> {
    let mut later = words.iter().skip_while(|word| file_name(word) != "curl");
    later.find(|word| word.trim_start().starts_with('{')).map(String::as_str)
}
