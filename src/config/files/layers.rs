//! Loading a layer over those before it.

use alloc::format;
use alloc::vec::Vec;
use core::mem;

use super::biases::Bias;
use super::names;
use super::{Config, ConfigError, Dialect};
use crate::config::arguments::{Argument, Arguments};
use crate::config::error::FlagError;
use crate::config::table::Key;

/// What the newest layer has given. Within a layer, lists add up.
#[derive(Clone, Debug, Default)]
pub(super) struct TopLayer {
    pub bias: Vec<Bias>,
    pub has_breakers: bool,
    pub has_stops: bool,
    pub has_phrases: bool,
    pub has_constraint: bool,
    pub has_anything: bool,
}

/// A key at fault, which a later layer may yet override.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    error: ConfigError,
    /// The setting, if the key is one: it has other names too.
    setting: Option<Key>,
    /// Some values are wrong only while their stage acts, which a later layer may change.
    counts: fn(&Config) -> bool,
}

impl Config {
    /// Adds a file's text as a layer. Without a `dialect`, it is told from the text.
    ///
    /// # Errors
    ///
    /// If the text is too long or malformed, [could be of two dialects](ConfigError::needs_dialect),
    /// or has a wrong value, a misspelt key or a method that has no stage. Nothing changes then.
    pub fn load(&mut self, text: &str, dialect: Option<Dialect>) -> Result<(), ConfigError> {
        let next = self.with_layer(text, dialect)?;
        next.check(usize::MAX, crate::MAX_VOCABULARY)?;
        *self = next;
        Ok(())
    }

    /// As [`Self::load`], for a layer that others will follow. A key at fault is refused only by the
    /// next `load` or [`Self::check`], and only if no later layer has given that key again.
    ///
    /// ```
    /// let mut config = picosampler::config::Config::new();
    /// config.load_base(r#"{"eos_token_id": 2, "num_beams": 4}"#, None)?;
    /// assert!(config.load(r#"{"seed": 1}"#, None).is_err());
    /// config.load(r#"{"num_beams": 1}"#, None)?;
    /// # Ok::<(), picosampler::config::ConfigError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text as a whole cannot be read. Nothing changes then.
    pub fn load_base(&mut self, text: &str, dialect: Option<Dialect>) -> Result<(), ConfigError> {
        *self = self.with_layer(text, dialect)?;
        Ok(())
    }

    /// As [`Settings::read`](crate::config::Settings::read). The flags between two calls of
    /// [`Self::load`] are one layer. Load the files first: flags that come before them choose
    /// llama.cpp as the engine, and give way.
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

    fn with_layer(&self, text: &str, dialect: Option<Dialect>) -> Result<Self, ConfigError> {
        let mut next = self.clone();
        next.close_layer();
        let limit = Self::MAX_TEXT_BYTES;
        let outcome = if text.len() > limit {
            Err(ConfigError::new(format!("it is larger than the limit of {limit} bytes")))
        } else {
            next.read_file(text.trim_start_matches('\u{feff}'), dialect)
        };
        outcome.map_err(|error| error.in_layer(self.texts))?;
        if !next.top.has_anything {
            next.warn("a file has no sampling settings".into());
        }
        next.close_layer();
        next.texts += 1;
        Ok(next)
    }

    /// Takes the defaults of `dialect`'s engine, if this is the first layer.
    pub(super) fn start(&mut self, dialect: Dialect) {
        if !mem::replace(&mut self.has_engine, true) {
            self.settings = dialect.defaults();
        }
    }

    pub(super) fn close_layer(&mut self) {
        self.lower_bias = self.biases();
        self.top = TopLayer::default();
    }

    pub(super) fn note_given(&mut self, key: Key, spelling: &str) {
        self.spellings.retain(|(given, _)| *given != key);
        self.spellings.push((key, spelling.into()));
        self.drop_earlier_faults(&|fault| fault.setting == Some(key));
        (self.has_engine, self.top.has_anything) = (true, true);
    }

    /// Notes that the layer gives `key` again, even if only as null.
    pub(super) fn forgive(&mut self, key: &str) {
        self.drop_earlier_faults(&|fault| fault.error.key() == Some(key));
    }

    fn drop_earlier_faults(&mut self, is_overridden: &dyn Fn(&Fault) -> bool) {
        let (count, layer) = (self.faults.len(), Some(self.texts));
        self.faults.retain(|fault| fault.error.layer() == layer || !is_overridden(fault));
        self.top.has_anything |= self.faults.len() < count;
    }

    pub(super) fn defer(&mut self, outcome: Result<(), ConfigError>) {
        self.defer_while(|_| true, outcome);
    }

    pub(super) fn defer_while(
        &mut self,
        counts: fn(&Self) -> bool,
        outcome: Result<(), ConfigError>,
    ) {
        let Err(error) = outcome else { return };
        let setting = error.key().and_then(|key| Some(names::any_meaning(key)?.setting()?.key));
        self.faults.push(Fault { error: error.in_layer(self.texts), setting, counts });
        self.top.has_anything = true;
    }

    /// Refuses the first few keys that are still at fault in the lowest layer that has any.
    pub(super) fn check_keys(&self) -> Result<(), ConfigError> {
        const MOST_FAULTS: usize = 8;
        let counts = |fault: &&Fault| (fault.counts)(self);
        let mut errors =
            self.faults.iter().filter(counts).map(|fault| &fault.error).take(MOST_FAULTS);
        let Some(first) = errors.next() else { return Ok(()) };
        Err(errors.filter(|it| it.layer() == first.layer()).fold(first.clone(), ConfigError::and))
    }
}
