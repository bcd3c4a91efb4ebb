//! The stages that force a token.

use std::collections::BTreeSet;

use picosampler::{ErrorKind, List, TokenTexts};

use super::{Oracle, Seen, Verdict, ensure};
use crate::case::Op;

impl Oracle<'_> {
    /// Judges the whole step, if its token is forced.
    pub fn forcing(&mut self, seen: &Seen) -> Option<Verdict> {
        let forced = self.case.ops.iter().map(|&op| self.forced_by(op));
        let (position, tokens) = forced.enumerate().rfind(|(_, tokens)| !tokens.is_empty())?;
        Some(self.judge_forced(seen, position, tokens))
    }

    fn judge_forced(&mut self, seen: &Seen, position: usize, tokens: Vec<u32>) -> Verdict {
        let passes = |&token: &u32| {
            let texts = self.case.listed.texts.as_ref();
            self.case.masks_allow(token) || texts.is_some_and(|it| it.text(token).is_empty())
        };
        let tokens = Vec::from_iter(BTreeSet::from_iter(tokens).into_iter().filter(passes));
        if tokens.is_empty() {
            let got = seen.result.map_err(|error| (error.kind(), error.position()));
            ensure!(got == Err((ErrorKind::NoCandidates, Some(position))), "masked, but {got:?}");
            self.tally.errors += 1;
            return Ok(());
        }
        let is_greedy = self.case.ops.iter().any(|op| {
            matches!(op, Op::Greedy | Op::TopK(1) | Op::Temperature(0.0) | Op::Dynamic(0.0, 0.0, _))
        });
        let u = if is_greedy || tokens.len() == 1 { 0.0 } else { self.draw()? };
        let token = tokens[(u * tokens.len() as f64) as usize];
        ensure!(seen.result == Ok(token), "{token} is forced, but got {:?}", seen.result);
        ensure!(self.draws.is_empty(), "a forced step drew");
        for view in &seen.views {
            let view: Vec<_> = view.iter().map(|it| (it.token, it.logit)).collect();
            ensure!(view == [(token, 0.0)], "{token} is forced, but {view:?} are left");
        }
        self.history.push(token);
        self.tally.forced += 1;
        Ok(())
    }

    fn forced_by(&self, op: Op) -> Vec<u32> {
        let (listed, len) = (&self.case.listed, self.history.len() as u32);
        match op {
            Op::ForcedFirst if len == 1 => listed.tokens(List::ForcedFirst).into(),
            Op::ForcedPrefix => {
                let entry = listed.sequences(List::ForcedPrefix).iter().rfind(|it| it[0] == len);
                entry.map_or(vec![], |it| vec![it[1]])
            }
            Op::MaxLength(n) if len + 1 == n => listed.tokens(List::ForcedLast).into(),
            Op::MaxNew(n) if self.new_tokens() + 1 == n as usize => {
                listed.tokens(List::ForcedLast).into()
            }
            Op::Reasoning(n) => self.ending_thought(n as usize).into_iter().collect(),
            _ => vec![],
        }
    }

    fn ending_thought(&self, budget: usize) -> Option<u32> {
        let (listed, text) = (&self.case.listed, &self.history);
        let ends = listed.sequences(List::ReasoningEnds);
        let mut opened = None;
        for len in self.prompt_len().saturating_sub(3) + 1..=text.len() {
            if opened.is_none() {
                opened = text[..len].ends_with(listed.tokens(List::ReasoningStart)).then_some(len);
            } else if ends.iter().any(|end| text[..len].ends_with(end)) {
                opened = None;
            }
        }
        let beyond = text.get(opened? + budget..)?;
        let script = [listed.tokens(List::ReasoningMessage), &ends[0]].concat();
        let forced = (0..script.len()).rfind(|&len| beyond.ends_with(&script[..len]))?;
        let is_cut = |texts| self.remembered_text(texts).ends_with(b"\xC3");
        let waits = forced == 0 && listed.texts.as_ref().is_some_and(|texts| is_cut(texts));
        (!waits).then_some(script[forced])
    }
}
