//! `banned_phrases`: bans by the bytes of tokens, so that no way of splitting a phrase passes.

use super::{List, Outcome, Pass, Stage};
use crate::candidates::{Context, Operation, TokenTexts, arguments};
use crate::error::Problem;
use crate::history::History;
use crate::kernel::{Entries, is_live};
use crate::lists::Sequences;

arguments! {
    struct Phrases {
        /// Whether the text so far ends with the start of some phrase.
        is_begun: bool,
    }
}

pub fn run(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let phrases = Sequences(pass.list(List::BannedPhrases)?);
    let Some(longest) = phrases.clone().map(<[u32]>::len).max() else { return Ok(()) };
    let Context { lent, history, .. } = pass.candidates.context();
    let texts = lent.texts.ok_or(Problem::Needs { what: "the tokens' texts; lend them" })?;
    pass.look_back(longest - 1)?;
    let is_begun = phrases.into_iter().any(|phrase| rests(phrase, history, texts).next().is_some());
    pass.candidates.record(Phrases { is_begun }.op());
    Ok(())
}

impl Operation for Phrases {
    fn apply(&self, Context { lent, history, lists, .. }: &Context<'_>, entries: &mut Entries<'_>) {
        let Some(texts) = lent.texts else { return };
        let phrases = Sequences(lists.body(List::BannedPhrases.code()));
        entries.remove_if(|token, score| {
            let text = if is_live(score) { texts.text(token) } else { &[] };
            phrases.clone().any(|phrase| contains(text, phrase))
        });
        for phrase in phrases.filter(|_| self.is_begun) {
            for rest in rests(phrase, history, texts) {
                entries.remove_if(|token, _| starts_with(texts.text(token), rest));
            }
        }
    }
}

fn starts_with(text: &[u8], start: &[u32]) -> bool {
    text.len() >= start.len() && start.iter().zip(text).all(|(&a, &b)| a == u32::from(b))
}

fn contains(mut text: &[u8], phrase: &[u32]) -> bool {
    while text.len() >= phrase.len().max(1) {
        if starts_with(text, phrase) {
            return true;
        }
        text.split_off_first();
    }
    false
}

/// What is left of `phrase`, for each start of it that the text so far ends with. Tokens without
/// bytes can push a start out of the history, and then any byte may have been there.
fn rests<'a>(
    phrase: &'a [u32],
    history: &'a History<'_>,
    texts: &'a dyn TokenTexts,
) -> impl Iterator<Item = &'a [u32]> {
    let newest = history.bytes_backwards(texts).next();
    let matches = move |byte: Option<u8>, &wanted: &u32| match byte {
        Some(byte) => u32::from(byte) == wanted,
        None => history.has_forgotten(),
    };
    (1..phrase.len()).filter_map(move |len| {
        let (start, rest) = phrase.split_at_checked(len)?;
        let mut bytes = history.bytes_backwards(texts);
        let is_begun = matches(newest, start.last()?)
            && start.iter().rev().all(|wanted| matches(bytes.next(), wanted));
        is_begun.then_some(rest)
    })
}
