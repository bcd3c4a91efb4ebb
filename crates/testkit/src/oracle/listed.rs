//! The stages that edit by position, by sequence and by text.

use std::collections::{BTreeMap, BTreeSet};

use picosampler::{List, TokenTexts};

use super::Oracle;
use super::list::saturate;
use crate::case::{HISTORY, Op};

impl Oracle<'_> {
    /// Applies `op` if it is one of these, and names it.
    pub fn edit_by_list(&mut self, op: Op) -> Option<&'static str> {
        let (listed, text) = (&self.case.listed, self.history.clone());
        let (ends, input) = (listed.tokens(List::EndTokens), listed.tokens(List::EncoderInput));
        let completing = |sequence: &[u32]| {
            sequence.split_last().filter(|(_, rest)| text.ends_with(rest)).map(|(&last, _)| last)
        };
        let (name, banned): (_, Vec<u32>) = match op {
            Op::SequenceBias => {
                let entries: BTreeMap<_, _> = listed.sequence_bias.iter().cloned().collect();
                let mut values = BTreeMap::<u32, Vec<f64>>::new();
                for (sequence, value) in entries {
                    completing(&sequence).into_iter().for_each(|token| {
                        values.entry(token).or_default().push(value.into());
                    });
                }
                self.add(&values);
                ("sequence_bias", vec![])
            }
            Op::InputReward(r) if r != 1.0 => {
                let r = f64::from(r);
                self.stretch(input, r.max(1.0 / r), 0.0, |x| if x > 0.0 { x * r } else { x / r });
                return None;
            }
            Op::Ramp(start, factor) if self.new_tokens() > start as usize && factor != 1.0 => {
                let power = f64::from(factor).powi(self.new_tokens() as i32 - start as i32);
                let (growth, slack) = (saturate(power - 1.0), 1.0 + power.ln().abs());
                self.stretch(ends, 1.0 + growth.abs(), slack, |x| x + x.abs() * growth);
                return None;
            }
            Op::BannedSequences => {
                let sequences = listed.sequences(List::BannedSequences).iter();
                ("banned_sequences", sequences.filter_map(|it| completing(it)).collect())
            }
            Op::InputNgram(n @ 1..) => (
                "encoder_no_repeat_ngram",
                input.windows(n as usize).filter_map(completing).collect(),
            ),
            Op::MinLength(n) if text.len() < n as usize => ("min_length", self.bannable_ends()),
            Op::MinNew(n) if self.new_tokens() < n as usize => {
                ("min_new_tokens", self.bannable_ends())
            }
            Op::BeginSuppress if text.len() == self.first_free_position() => {
                ("begin_suppress", listed.tokens(List::BeginSuppress).into())
            }
            Op::Phrases => ("banned_phrases", self.completing_a_phrase()),
            _ => return None,
        };
        let banned = BTreeSet::from_iter(banned);
        self.list.entries.retain(|entry| !banned.contains(&entry.token));
        Some(name)
    }

    pub fn prompt_len(&self) -> usize {
        self.case.prompt.len() - self.case.listed.new_tokens
    }

    pub fn new_tokens(&self) -> usize {
        self.history.len() - self.prompt_len()
    }

    /// The bytes of the tokens that the sampler remembers.
    pub fn remembered_text(&self, texts: &dyn TokenTexts) -> Vec<u8> {
        self.window(u32::MAX).iter().rev().flat_map(|&token| texts.text(token)).copied().collect()
    }

    /// `most` bounds the factor that `edit` applies, and `slack` its error, in roundings.
    fn stretch(&mut self, tokens: &[u32], most: f64, slack: f64, edit: impl Fn(f64) -> f64) {
        for entry in self.list.entries.iter_mut().filter(|entry| tokens.contains(&entry.token)) {
            entry.doubt *= most;
            entry.rewrite(edit(entry.score), saturate(entry.score.abs() * most) * slack);
        }
    }

    fn bannable_ends(&self) -> Vec<u32> {
        let ends = self.case.listed.tokens(List::EndTokens);
        let goes_on = |token| !ends.contains(&token) && self.case.masks_allow(token);
        if (0..self.case.logits.len() as u32).any(goes_on) { ends.into() } else { vec![] }
    }

    fn first_free_position(&self) -> usize {
        let (listed, prompt) = (&self.case.listed, self.prompt_len());
        let has_first = prompt <= 1 && !listed.tokens(List::ForcedFirst).is_empty();
        let after_prefix = listed.sequences(List::ForcedPrefix).iter().map(|it| it[0] as usize + 1);
        after_prefix.fold(prompt + usize::from(has_first), usize::max)
    }

    fn completing_a_phrase(&self) -> Vec<u32> {
        let texts = self.case.listed.texts.as_ref().unwrap();
        let (before, has_forgotten) = (self.remembered_text(texts), self.history.len() > HISTORY);
        let completes = |token: &u32| {
            let text = [&before[..], texts.text(*token)].concat();
            self.case.listed.phrases.iter().map(|it| it.as_bytes()).any(|phrase| {
                (before.len() + 1..=text.len()).any(|end| {
                    text[..end].ends_with(phrase) || has_forgotten && phrase.ends_with(&text[..end])
                })
            })
        };
        self.list.entries.iter().map(|entry| entry.token).filter(completes).collect()
    }
}
