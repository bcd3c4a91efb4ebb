//! The lists that the sampler holds for the stages, and the stages that they turn on.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Config, ConfigError};
use crate::config::error::Problem;
use crate::config::settings::Settings;
use crate::config::table::Key;
use crate::name::Name;
use crate::sampler::Memory;
use crate::stage::Kind;
use crate::stage::extract::from_rows;
use crate::{Error, List, Sampler, Stage};

/// A list as its key gave it.
#[derive(Clone, Debug)]
pub(super) struct Given {
    list: List,
    key: String,
    /// As the list's [`Kind`] describes them, less their lengths. A list of tokens is one sequence.
    sequences: Vec<Vec<u32>>,
    /// In place of those, if the key gives texts.
    texts: Vec<String>,
}

impl Config {
    /// Gives a sampler the lists that the [chain](Self::chain)'s stages need: the bias, end tokens,
    /// forced and banned tokens, and banned phrases. The encoder's input is the caller's to set.
    ///
    /// # Errors
    ///
    /// If they do not fit in `LISTS` words; the message says how many they need.
    pub fn set_lists<
        const CANDIDATES: usize,
        const HISTORY: usize,
        const LISTS: usize,
        M: Memory,
    >(
        &self,
        sampler: &mut Sampler<CANDIDATES, HISTORY, LISTS, M>,
    ) -> Result<(), Error> {
        sampler.set_bias(&self.bias())?;
        self.set_lists_but_bias(sampler)
    }

    /// For this project's own front ends, which lend the bias so that it may be of any length.
    #[doc(hidden)]
    pub fn set_lists_but_bias<
        const CANDIDATES: usize,
        const HISTORY: usize,
        const LISTS: usize,
        M: Memory,
    >(
        &self,
        sampler: &mut Sampler<CANDIDATES, HISTORY, LISTS, M>,
    ) -> Result<(), Error> {
        for &list in List::ALL.iter().filter(|list| !list.is_numbered() && self.uses(**list)) {
            if list == List::BannedPhrases {
                let phrases = self.texts(list).iter().map(String::as_str);
                sampler.set_banned_phrases(&Vec::from_iter(phrases))?;
            } else if let sequences @ [_, ..] = self.sequences(list) {
                let mut words = Vec::new();
                for sequence in sequences {
                    words.extend((list.kind() != Kind::Tokens).then_some(sequence.len() as u32));
                    words.extend_from_slice(sequence);
                }
                sampler.set_list_words(list, 0, &words)?;
            }
        }
        Ok(())
    }

    /// The texts given for a list: banned phrases, or the reasoning budget's tags and message.
    pub fn texts(&self, list: List) -> &[String] {
        self.given(list).map_or(&[], |given| &given.texts)
    }

    pub(super) fn sequences(&self, list: List) -> &[Vec<u32>] {
        match list {
            List::EndTokens if !self.end_tokens.is_empty() => {
                core::slice::from_ref(&self.end_tokens)
            }
            _ => self.given(list).map_or(&[], |given| &given.sequences),
        }
    }

    pub(super) fn given_key(&self, list: List) -> Option<&str> {
        self.given(list).map(|given| given.key.as_str())
    }

    fn given(&self, list: List) -> Option<&Given> {
        self.lists.iter().find(|given| given.list == list)
    }

    pub(super) fn set_list(
        &mut self,
        list: List,
        key: &str,
        mut sequences: Vec<Vec<u32>>,
        texts: Vec<String>,
    ) {
        sequences.retain(|sequence| !sequence.is_empty());
        self.lists.retain(|given| given.list != list);
        if !sequences.is_empty() || !texts.is_empty() {
            self.lists.push(Given { list, key: key.into(), sequences, texts });
        }
    }

    /// Whether a stage that acts reads the list.
    pub(super) fn uses(&self, list: List) -> bool {
        self.stages().iter().any(|stage| lists_of(stage).any(|(it, _)| it == list))
    }

    /// The stages of [`Self::chain`], without linking their code.
    pub(super) fn stages(&self) -> Vec<Stage> {
        let mut stages = Vec::new();
        self.in_force().each_stage(&|list| self.has_list(list), &mut |stage| stages.push(stage));
        stages
    }

    pub(super) fn has_list(&self, list: List) -> bool {
        match list {
            List::Bias => !self.lower_bias.is_empty() || !self.top.bias.is_empty(),
            _ => self.given(list).is_some(),
        }
    }

    /// The settings, with those that depend on a list turned on or off.
    pub(super) fn in_force(&self) -> Settings<0> {
        let mut settings = self.settings.clone();
        // Without a token to force, a length is only a reason for the caller to stop.
        if self.has_list(List::ForcedLast) {
            settings.set_bits(Key::MAX_NEW_TOKENS, self.max_tokens.unwrap_or_default());
            settings.set_bits(Key::MAX_LENGTH, self.max_length.unwrap_or_default());
        }
        // llama.cpp finds the tags in the model's chat template, which settings do not hold.
        if !self.has_list(List::ReasoningStart) || !self.has_list(List::ReasoningEnds) {
            settings.set_bits(Key::REASONING_BUDGET, u32::MAX);
        }
        settings
    }

    pub(super) fn check_lists(&self, vocabulary: usize) -> Result<(), ConfigError> {
        for Given { list, key, sequences, .. } in &self.lists {
            for sequence in sequences {
                let tokens = match (list.kind(), sequence.as_slice()) {
                    (Kind::SequenceBias, [tokens @ .., _])
                    | (Kind::Positions, [_, tokens @ ..]) => tokens,
                    (_, tokens) => tokens,
                };
                if let Some(&token) = tokens.iter().find(|&&token| token as usize >= vocabulary) {
                    return Err(Problem::BeyondVocabulary { token, vocabulary }.of(key).into());
                }
            }
        }
        Ok(())
    }
}

/// The lists that a stage reads, each with its key in the stage's JSON.
pub(super) fn lists_of(stage: &Stage) -> impl Iterator<Item = (List, &'static str)> {
    type Named = Option<(List, &'static str)>;
    #[allow(clippy::indexing_slicing, reason = "at compile time")]
    const ROWS: &[(Name, [Named; 3])] = from_rows!((Name, [Named; 3]), |row| {
        let (mut lists, mut place) = ([None; 3], 0);
        while place < row.lists.len() {
            if let Some(list) = row.lists[place].list {
                lists[place] = Some((list, row.lists[place].field.name));
            }
            place += 1;
        }
        if place > 0 { Some((row.id, lists)) } else { None }
    });
    ROWS.iter().find(|(name, _)| *name == stage.id()).into_iter().flat_map(|row| row.1).flatten()
}
