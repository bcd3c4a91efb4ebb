//! `reasoning_budget`, as in llama.cpp: ends a block of reasoning that has used up its tokens.
//!
//! A block may be longer than the history, so its tokens are counted as they are accepted.

use super::{List, Outcome, Pass, Stage};
use crate::candidates::Context;
use crate::error::Problem;
use crate::history::Progress;
use crate::lists::{Lists, Sequences};

/// How many of the prompt's last tokens are examined for tags. A chat template may open the reply
/// with a start tag and a line break or two, while a tag further back is only being talked about.
pub const OPENING: usize = 3;

/// Is shown the tokens that are accepted, and those before them.
pub type Follow = fn(&mut Progress, Lists<'_>, &[u32], &[u32]);

pub fn follow(progress: &mut Progress, lists: Lists<'_>, earlier: &[u32], tokens: &[u32]) {
    let (start, ends) = (List::ReasoningStart.code(), List::ReasoningEnds.code());
    let (start, ends) = (lists.body(start), Sequences(lists.body(ends)));
    // Until the prompt has ended, it is not known which of its tokens are examined.
    for len in progress.prompt().map_or(0..0, |_| 1..tokens.len() + 1) {
        let has_come = |tag: &[u32]| {
            let newest = tokens.get(..len).unwrap_or_default();
            let mut text = earlier.iter().chain(newest).rev();
            !tag.is_empty() && tag.iter().rev().all(|token| text.next() == Some(token))
        };
        progress.set_thought(match progress.thought() {
            None => has_come(start).then_some(0),
            Some(_) if ends.clone().any(has_come) => None,
            Some(thought) => Some(thought + 1),
        });
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::ReasoningBudget { n } = *stage else { return Ok(()) };
    pass.new_tokens()?;
    let (start, message) = (pass.list(List::ReasoningStart)?, pass.list(List::ReasoningMessage)?);
    let ends = Sequences(pass.list(List::ReasoningEnds)?);
    let end = ends.clone().next().filter(|_| !start.is_empty());
    let end = end.ok_or(Problem::Needs { what: "a start tag and an end tag; set both" })?;
    let len = message.len() + end.len();
    pass.look_back(ends.fold(len.max(start.len()), |most, end| most.max(end.len())) - 1)?;

    let context = pass.candidates.context();
    let thought = context.history.progress.thought();
    let Some(beyond) = thought.and_then(|thought| thought.checked_sub(n)) else { return Ok(()) };
    // The tokens beyond the budget show how far the forcing has come.
    let script = || message.iter().chain(end);
    let has_come = |&count: &usize| {
        let recent = &context.history.recent;
        let newest = recent.get(recent.len().wrapping_sub(count)..);
        newest.is_some_and(|newest| newest.iter().zip(script()).all(|(a, b)| a == b))
    };
    let forced = (0..=(len - 1).min(beyond as usize)).rfind(has_come).unwrap_or(0);
    match script().nth(forced) {
        Some(&token) if forced > 0 || !is_inside_character(context) => pass.force(&[token]),
        _ => Ok(()),
    }
}

/// Whether the text is known to end with part of a UTF-8 character.
fn is_inside_character(Context { lent, history, .. }: &Context<'_>) -> bool {
    lent.texts.is_some_and(|texts| {
        let mut newest = (1..4).zip(history.bytes_backwards(texts).map(u8::leading_ones));
        newest.find(|&(_, ones)| ones != 1).is_some_and(|(have, needed)| have < needed)
    })
}
