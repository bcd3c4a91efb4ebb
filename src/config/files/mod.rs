//! Settings files of four dialects, in layers.

mod biases;
mod command;
mod constraint;
mod curl;
mod dialect;
mod entries;
mod error;
mod json;
mod lacking;
mod layers;
mod listed;
mod lists;
mod modelfile;
mod names;
mod ollama;
mod output;
mod programs;
mod script;
#[cfg(feature = "grammar")]
mod spelt;
mod token_set;
mod unknown;
mod unused;
mod values;
mod warnings;

use alloc::string::String;
use alloc::vec::Vec;

pub use constraint::Constraint;
pub use dialect::Dialect;
pub use error::ConfigError;
use layers::{Fault, TopLayer};

use super::recipe;
use super::settings::Settings;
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
/// config.set_lists(&mut sampler)?;
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    /// All but the lists, which have no fixed room here.
    settings: Settings<0>,
    has_engine: bool,
    has_ollama_layer: bool,
    /// How many texts have been loaded.
    texts: usize,
    faults: Vec<Fault>,
    /// The settings that were given, each as it was last spelt.
    spellings: Vec<(Key, String)>,
    lower_bias: Vec<biases::Bias>,
    lists: Vec<listed::Given>,
    text_bias: Vec<(String, f32)>,
    breakers: Vec<String>,
    stops: Vec<String>,
    end_tokens: Vec<u32>,
    /// Whether those stand in place of the tokenizer's, and not beside them.
    replaces_end_tokens: bool,
    max_tokens: Option<u32>,
    max_length: Option<u32>,
    constraint: Option<Constraint>,
    warnings: Vec<String>,
    top: TopLayer,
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
            has_ollama_layer: false,
            texts: 0,
            faults: Vec::new(),
            spellings: Vec::new(),
            lower_bias: Vec::new(),
            lists: Vec::new(),
            replaces_end_tokens: false,
            text_bias: Vec::new(),
            stops: Vec::new(),
            end_tokens: Vec::new(),
            max_tokens: None,
            max_length: None,
            constraint: None,
            warnings: Vec::new(),
            top: TopLayer::default(),
        }
    }

    /// Checks the settings against a sampler's `HISTORY` and a model's vocabulary size.
    ///
    /// # Errors
    ///
    /// As [`Settings::check`], but naming the key as its file spells it. Also if a key that
    /// [`Self::load_base`] found at fault is still in force.
    pub fn check(&self, history: usize, vocabulary: usize) -> Result<(), ConfigError> {
        self.check_keys()?;
        self.check_lists(vocabulary)?;
        self.check_biases(vocabulary)?;
        self.in_force()
            .check_for(&self.bias(), &|list| self.has_list(list), history, vocabulary)
            .map_err(|error| {
                let setting = TABLE.iter().find(|setting| setting.key.flag() == error.flag);
                let spelling = setting.and_then(|setting| self.spelling(setting.key));
                error.problem.of(spelling.unwrap_or(error.flag)).into()
            })
    }

    /// The stages that act, in the order that the first layer's engine would run them. Some need
    /// [their lists](Self::set_lists), and the [prompt's end](crate::Sampler::end_prompt).
    pub fn chain(&self) -> Chain {
        let mut chain = Chain::new();
        self.stages().into_iter().for_each(|stage| recipe::push_any(&mut chain, stage));
        chain
    }

    /// As [`Settings::seed`].
    pub fn seed(&self) -> Option<u64> {
        self.settings.seed()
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

    /// The most tokens with the prompt, if a file set that in place of [`Self::max_tokens`], as
    /// transformers' `max_length` does.
    pub fn max_length(&self) -> Option<u32> {
        self.max_length
    }

    /// The schema or grammar that the text must follow, if a layer gave one.
    pub fn constraint(&self) -> Option<&Constraint> {
        self.constraint.as_ref()
    }

    fn spelling(&self, key: Key) -> Option<&str> {
        self.spellings.iter().find(|(given, _)| *given == key).map(|(_, name)| name.as_str())
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::new()
    }
}
