//! llama.cpp's command lines, with all that surrounds the sampling flags.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem;

use super::entries::{Layer, check_count};
use super::json::{self, Value};
use super::names::Meaning;
use super::programs::{self, Item, PASTE, file_name, is_flag, is_program};
use super::script::{self, Word};
use super::unknown::is_among;
use super::{Config, ConfigError, Dialect, curl};
use crate::config::error::{Problem, Typed};
use crate::config::kind::Kind;
use crate::config::settings::parse_bias;
use crate::config::split::unescaped;
use crate::config::table::{Key, Setting};

/// Where Docker, systemd and llama.cpp's server find more settings.
const OTHER_FILES: &[&str] = &["--env-file", "env_file", "EnvironmentFile", "--models-preset"];

impl Config {
    /// The environment, the command's flags and a request that the script sends are three layers, as
    /// they are to llama.cpp's server.
    pub(super) fn read_script(
        &mut self,
        text: &str,
        told: Option<Dialect>,
    ) -> Result<(), ConfigError> {
        let all = script::commands(text)?;
        let request = curl::request(&all)?;
        let mut commands = Vec::from_iter(all.iter().map(Vec::as_slice));
        commands.retain(|words| !curl::is_one(words) && !programs::is_aside(words));
        check_count(commands.iter().copied().flatten().filter(|it| is_flag(&it.text)).count())?;
        commands.iter().try_for_each(|words| programs::refuse_hidden(words))?;
        let words = programs::program_words(&commands, request.is_some())?;
        let variables = variables(&commands)?;

        let items = programs::items(&words);
        let is_sign = |item: &Item<'_>| match request {
            Some(_) => item.meaning.is_some() && item.word.text.starts_with("--"),
            None => is_flag(&item.word.text),
        };
        let is_run = items.iter().any(|item| is_sign(item) || is_program(&item.word.text));
        let is_no_server =
            words.first().is_some_and(|it| file_name(&it.text).ends_with("llama-cli"));
        if is_run && request.is_some_and(|it| it.is_ollamas || is_no_server) {
            return Err(ConfigError::new(
                "its request does not go to the program that it runs; paste the one or the other",
            ));
        }
        if is_run || !variables.is_empty() || told == Some(Dialect::Flags) && all.is_empty() {
            self.start(Dialect::Flags);
            for Variable { name, meaning, value, is_unexpanded } in variables {
                let read = if is_unexpanded { Self::read_unexpanded } else { Self::read_flag };
                let outcome = read(self, meaning, name, value);
                self.defer(outcome);
            }
            self.read_items(&items);
            for word in commands.iter().copied().flatten() {
                let name = word.text.split(['=', ':']).next().unwrap_or_default();
                if OTHER_FILES.contains(&name) {
                    self.leave_out(name, "its file is not read, and may hold settings");
                }
            }
        } else if request.is_none() && !all.is_empty() {
            return Err(ConfigError::new(format!(
                "it is not JSON, a Modelfile or a llama.cpp command line, and YAML and INI are not \
                 read; {PASTE}"
            )));
        } else if request.is_none() && !self.has_engine {
            return Err(ConfigError::unclear("it is empty, and each engine has its own defaults"));
        }
        request.map_or(Ok(()), |request| self.read_request(request, told))
    }

    fn read_items(&mut self, items: &[Item<'_>]) {
        let (mut may_be_value, mut variable) = (true, None);
        for (nth, item) in items.iter().enumerate() {
            let (name, text) = (item.argument.name, &item.word.text);
            if is_flag(text) {
                self.forgive(name);
            }
            let outcome = match (item.meaning, item.text()) {
                (Some(meaning), Some(value)) if item.value.is_some_and(|it| it.has_variable) => {
                    self.read_unexpanded(meaning, name, value)
                }
                (Some(meaning), Some(value)) => self.read_flag(meaning, name, value),
                (Some(meaning), None) => match meaning.kind() {
                    Some(Kind::IgnoreEos) => self.read_flag(meaning, name, ""),
                    kind => Err(Problem::NoValue(kind).of(name).into()),
                },
                (None, value) if is_flag(text) => {
                    let next = items.get(nth + 1).map(|next| next.word.text.as_str());
                    let value = json::quoted(value.or(next).unwrap_or("true"));
                    let layer = Layer { dialect: Dialect::Flags, is_mixed: false, entries: &[] };
                    self.read_unknown(name, Value(&value), layer)
                }
                (None, _) => {
                    let is_variable = item.word.has_variable && text.starts_with('$')
                        || text.len() > 1 && text.starts_with('%');
                    if is_variable && (!may_be_value || names_flags(text)) {
                        variable.get_or_insert(text);
                    }
                    Ok(())
                }
            };
            self.defer(outcome);
            may_be_value = item.value.is_none() && (is_flag(text) || text.ends_with(['>', '<']));
        }
        if let Some(variable) = variable {
            self.leave_out(variable, "variables are not expanded, and it may hold settings");
        }
    }

    /// A value that a shell would replace is refused if the chain or the stops need it.
    fn read_unexpanded(
        &mut self,
        meaning: Meaning,
        name: &str,
        value: &str,
    ) -> Result<(), ConfigError> {
        let fault = format!("is '{}', but variables are not expanded; {PASTE}", Typed(value));
        let is_needed = matches!(meaning, Meaning::Setting(_) | Meaning::Stops)
            && meaning != Meaning::Setting(Key::REASONING_BUDGET);
        if is_needed {
            return Err(ConfigError::of(name, fault));
        }
        self.leave_out(name, &format!("it {fault}"));
        Ok(())
    }

    fn read_flag(&mut self, meaning: Meaning, name: &str, value: &str) -> Result<(), ConfigError> {
        if let Some(setting) = meaning.setting() {
            return self.set_flag(setting, name, value).map_err(|problem| problem.of(name).into());
        }
        let stop = (meaning == Meaning::Stops).then(|| escaped_text(value)).flatten();
        self.read_value(meaning, name, Value(&json::quoted(stop.as_deref().unwrap_or(value))))
    }

    pub(super) fn set_flag<'a>(
        &mut self,
        setting: &Setting,
        name: &str,
        value: &'a str,
    ) -> Result<(), Problem<'a>> {
        match setting.kind {
            kind @ Kind::Bias => {
                let entry = parse_bias(value).ok_or(Problem::Invalid { value, kind })?;
                self.add_bias(Meaning::Setting(setting.key), &[entry]);
            }
            Kind::Breaker => {
                if !mem::replace(&mut self.top.has_breakers, true) || value == "none" {
                    self.breakers.clear();
                }
                self.breakers.extend(escaped_text(value).filter(|_| value != "none"));
            }
            _ => self.settings.set(setting, value)?,
        }
        let count = Some(self.settings.bits(setting.key)).filter(|&count| count > 0);
        match setting.key {
            Key::MAX_NEW_TOKENS => (self.max_tokens, self.max_length) = (count, None),
            Key::MAX_LENGTH => (self.max_tokens, self.max_length) = (None, count),
            _ => {}
        }
        self.note_given(setting.key, name);
        Ok(())
    }
}

struct Variable<'a> {
    name: &'a str,
    meaning: Meaning,
    value: &'a str,
    is_unexpanded: bool,
}

/// The settings that the script puts in llama.cpp's environment.
fn variables<'a>(commands: &[&'a [Word]]) -> Result<Vec<Variable<'a>>, ConfigError> {
    let mut found: Vec<Variable<'_>> = Vec::new();
    for word in commands.iter().copied().flatten() {
        let Some((name, meaning, value)) = programs::variable(&word.text) else { continue };
        match found.iter().find(|earlier| earlier.meaning == meaning) {
            None => found.push(Variable { name, meaning, value, is_unexpanded: word.has_variable }),
            Some(earlier) if earlier.value == value => {}
            Some(_) => return Err(ConfigError::of(name, format_args!("has two values; {PASTE}"))),
        }
    }
    Ok(found)
}

/// Whether a variable looks like a list of flags, even where a flag's value could stand.
fn names_flags(variable: &str) -> bool {
    let lists = "args flags opts options params sampling samplers settings extra";
    variable.contains(['@', '*']) || variable.split('_').any(|part| is_among(lists, part))
}

fn escaped_text(value: &str) -> Option<String> {
    String::from_utf8(unescaped(value).collect()).ok().filter(|text| !text.is_empty())
}
