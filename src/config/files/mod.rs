//! Settings files of four dialects, in layers.

mod command;
mod dialect;
mod entries;
mod error;
mod json;
mod lacking;
mod lists;
mod modelfile;
mod names;
mod output;
mod script;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem;

pub use dialect::Dialect;
pub use error::ConfigError;

use super::arguments::{Argument, Arguments};
use super::error::FlagError;
use super::settings::{Selector, Settings};
use super::table::{Key, TABLE};
use crate::Chain;

/// Settings from files and flags. Each layer overrides those before it, and the first one's engine
/// gives the defaults and the order. `docs/settings.md` has the rules.
///
/// ```
/// use picosampler::config::Config;
/// use picosampler::{Chain, Sampler};
///
/// let mut config = Config::new();
/// config.load("FROM llama3\nPARAMETER temperature 0.3\nPARAMETER stop <|end|>", None)?;
/// config.load(r#"{"prompt": "Once", "top_k": 20, "seed": 7}"#, None)?;
/// assert_eq!(config.chain(), Chain::new().top_k(20).top_p(0.9).temperature(0.3).dist());
/// assert_eq!(config.stops(), ["<|end|>"]);
///
/// let mut sampler: Sampler = Sampler::new(config.chain(), config.seed().unwrap_or(42))?;
/// sampler.set_bias(&config.bias())?;
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    /// All but the lists, which have no fixed room here.
    settings: Settings<0>,
    has_engine: bool,
    /// The settings that were given, each as it was last spelt.
    spellings: BTreeMap<Key, String>,
    lower_bias: Vec<(u32, f32)>,
    text_bias: Vec<(String, f32)>,
    breakers: Vec<String>,
    stops: Vec<String>,
    end_tokens: Vec<u32>,
    max_tokens: Option<u32>,
    warnings: Vec<String>,
    top: TopLayer,
}

/// What the newest layer has given. Within a layer, lists add up.
#[derive(Clone, Debug, Default)]
struct TopLayer {
    bias: Vec<(u32, f32)>,
    has_breakers: bool,
    has_anything: bool,
}

impl Config {
    /// The longest text that [`Self::load`] reads: 4 MiB.
    pub const MAX_TEXT_BYTES: usize = 4 << 20;

    /// No layers yet, and so llama.cpp's defaults.
    pub fn new() -> Self {
        let settings = Settings::llama_cpp();
        Self {
            breakers: settings.breakers().map(String::from).collect(),
            settings,
            has_engine: false,
            spellings: BTreeMap::new(),
            lower_bias: Vec::new(),
            text_bias: Vec::new(),
            stops: Vec::new(),
            end_tokens: Vec::new(),
            max_tokens: None,
            warnings: Vec::new(),
            top: TopLayer::default(),
        }
    }

    /// Adds a file's text as a layer. Without a `dialect`, it is told from the text.
    ///
    /// # Errors
    ///
    /// If the text is too long or malformed, [could be of two dialects](ConfigError::needs_dialect),
    /// or has a wrong value, a misspelt key or a method that has no stage. Nothing changes then.
    pub fn load(&mut self, text: &str, dialect: Option<Dialect>) -> Result<(), ConfigError> {
        if text.len() > Self::MAX_TEXT_BYTES {
            let limit = Self::MAX_TEXT_BYTES;
            return Err(ConfigError::new(format!("it is larger than the limit of {limit} bytes")));
        }
        let mut next = self.clone();
        next.close_layer();
        next.read_file(text.trim_start_matches('\u{feff}'), dialect)?;
        if !next.top.has_anything {
            next.warn("a file has no sampling settings".into());
        }
        next.close_layer();
        next.check(usize::MAX, crate::MAX_VOCABULARY)?;
        *self = next;
        Ok(())
    }

    /// As [`Settings::read`]. The flags between two calls of [`Self::load`] are one layer. Load
    /// the files first: flags that come before them choose llama.cpp as the engine, and give way.
    ///
    /// # Errors
    ///
    /// If a value is missing or wrong. That flag then changes nothing.
    pub fn read<'a>(
        &mut self,
        arguments: &mut Arguments<impl Iterator<Item = &'a str>>,
    ) -> Result<Option<Argument<'a>>, FlagError<'a>> {
        arguments.read_settings(|setting, name, value| self.set_flag(setting, name, value))
    }

    /// Checks the settings against a sampler's `HISTORY` and a model's vocabulary size.
    ///
    /// # Errors
    ///
    /// As [`Settings::check`], but naming the key as its file spells it.
    pub fn check(&self, history: usize, vocabulary: usize) -> Result<(), ConfigError> {
        self.settings.check_for(&self.bias(), history, vocabulary).map_err(|error| {
            let setting = TABLE.iter().find(|setting| setting.key.flag() == error.flag);
            let spelling = setting.and_then(|setting| self.spellings.get(&setting.key));
            error.problem.of(spelling.map_or(error.flag, String::as_str)).into()
        })
    }

    /// The stages that act, in the order that the first layer's engine would run them.
    pub fn chain(&self) -> Chain {
        self.settings.chain_for(&self.bias())
    }

    /// As [`Settings::seed`].
    pub fn seed(&self) -> Option<u64> {
        self.settings.seed()
    }

    /// The list for [`Sampler::set_bias`](crate::Sampler::set_bias), in the order given. A layer's
    /// entries replace earlier layers' for the same token.
    pub fn bias(&self) -> Vec<(u32, f32)> {
        let replaced: BTreeSet<u32> = self.top.bias.iter().map(|&(token, _)| token).collect();
        let kept = self.lower_bias.iter().filter(|(token, _)| !replaced.contains(token));
        kept.chain(&self.top.bias).copied().collect()
    }

    /// Biases that a request gave by text. Each is meant for every token of its text, so it takes a
    /// vocabulary to add them to [`Self::bias`], as `Sampler::set_text_bias` does.
    pub fn text_bias(&self) -> &[(String, f32)] {
        &self.text_bias
    }

    /// DRY's breakers, none of them empty. It takes a vocabulary to turn them into tokens.
    pub fn breakers(&self) -> &[String] {
        &self.breakers
    }

    /// As [`Settings::ignore_eos`].
    pub fn ignore_eos(&self) -> bool {
        self.settings.ignore_eos()
    }

    /// The strings for a [`StopMatcher`](crate::stop::StopMatcher::from_strings), none of them empty.
    pub fn stops(&self) -> &[String] {
        &self.stops
    }

    /// The tokens that end a text, if a file named any. Unless a layer has `eos_token_id`, they are
    /// meant beside the tokenizer's own.
    pub fn end_tokens(&self) -> &[u32] {
        &self.end_tokens
    }

    /// The most new tokens, if a file set a limit.
    pub fn max_tokens(&self) -> Option<u32> {
        self.max_tokens
    }

    /// A line for the user about each setting that was given but has no effect.
    pub fn warnings(&self) -> Vec<String> {
        let mut seen = alloc::collections::BTreeSet::new();
        let mut warnings =
            Vec::from_iter(self.warnings.iter().filter(|it| seen.insert(*it)).cloned());
        let mut sampled = self.settings.clone();
        if mem::replace(&mut sampled.selector, Selector::Dist) == Selector::Unsampled {
            let usual = Dialect::Transformers.defaults();
            let is_idle = |key| {
                let mut changed = sampled.clone();
                changed.set_bits(key, usual.whole(key).cast_unsigned());
                let is_lost = changed.chain() != sampled.chain();
                changed.selector = Selector::Unsampled;
                is_lost && changed.chain() == self.settings.chain()
            };
            let idle = self.spellings.iter().filter(|&(&key, _)| is_idle(key));
            warnings.extend(idle.map(|(_, name)| {
                format!("{name} is left out: transformers is greedy unless do_sample is true")
            }));
        }
        warnings
    }

    /// Takes the defaults of `dialect`'s engine, if this is the first layer.
    fn start(&mut self, dialect: Dialect) {
        if !mem::replace(&mut self.has_engine, true) {
            self.settings = dialect.defaults();
        }
    }

    fn close_layer(&mut self) {
        self.lower_bias = self.bias();
        self.top = TopLayer::default();
    }

    fn note_given(&mut self, key: Key, spelling: &str) {
        self.spellings.insert(key, spelling.to_string());
        (self.has_engine, self.top.has_anything) = (true, true);
    }

    fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::new()
    }
}
