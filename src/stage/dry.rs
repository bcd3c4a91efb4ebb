//! `dry` ("don't repeat yourself"), as in llama.cpp: a penalty on the token that would extend a
//! repeat, exponential in the repeat's length.

use core::cmp::Reverse;

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Context, Op, Rule};
use crate::kernel::{Entries, saturate};

/// ln f32::MAX
const LARGEST_LOG: f32 = 88.722_84;

static LOWERING: Rule = Rule::lowering(apply);
static RAISING: Rule = Rule {
    next_raised: Some(|_, context, from| context.history.next_token(from)),
    ..Rule::lowering(apply)
};

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Dry { multiplier, base, allowed_length, last_n } = *stage else { return Ok(()) };
    let (nth, amount) = (pass.nth, pass.unscaled(multiplier));
    let context = &mut pass.candidates.scanner.context;
    let window = context.history.recent.len().min(last_n as usize);
    let reach = tokens_since_breaker(context, nth, window).unwrap_or(window);
    if window <= allowed_length as usize || reach < allowed_length as usize {
        return Ok(());
    }
    context.history.find_repeats(window);
    let rule = if multiplier < 0.0 { &RAISING } else { &LOWERING };
    // The lengths are below 2¹⁶, so floats hold them exactly.
    let values = [amount, base, allowed_length as f32, reach as f32];
    pass.candidates.record(rule.op(values, u32::from(nth) << 16 | window as u32));
    Ok(())
}

fn breakers<'a>(context: &Context<'a>, nth: u8) -> impl Iterator<Item = &'a [u32]> + use<'a> {
    context.lists.breakers(nth).chain(context.lent.breakers.iter().copied())
}

/// How many tokens follow the breaker that began last, and of those that did, the longest.
fn tokens_since_breaker(context: &Context<'_>, nth: u8, window: usize) -> Option<usize> {
    let history = &context.history;
    let occurrences = breakers(context, nth).filter_map(|breaker| {
        let is_complete = |&age: &usize| {
            let from_there = history
                .recent
                .get(history.recent.len().wrapping_sub(age + 1)..)
                .unwrap_or_default();
            from_there.len() >= breaker.len() && from_there.iter().zip(breaker).all(|(a, b)| a == b)
        };
        let age = history.ages(*breaker.first()?, window).filter(is_complete).last()?;
        Some((age, Reverse(breaker.len())))
    });
    occurrences.min().map(|(age, Reverse(len))| (age + 1).saturating_sub(len))
}

fn apply(op: &Op, context: &Context<'_>, entries: &mut Entries<'_>) {
    let [amount, base, allowed_length, reach] = op.values;
    let (allowed_length, reach) = (allowed_length as usize, reach as usize);
    let (nth, window) = ((op.index >> 16) as u8, op.index as usize & 0xffff);
    // Nothing stands before the oldest token of the window, so it follows no repeat.
    context.history.for_each_seen(entries, window.saturating_sub(1), |token, score, ages| {
        let longest = ages.map(|age| context.history.repeat_before(age, window).min(reach)).max();
        let Some(excess) = longest.and_then(|length| length.checked_sub(allowed_length)) else {
            return;
        };
        if breakers(context, nth).any(|breaker| matches!(*breaker, [only] if only == token)) {
            return;
        }
        let most =
            if base > 1.000_001 { (LARGEST_LOG / libm::logf(base)) as usize } else { excess };
        let penalty = saturate(amount * saturate(libm::powf(base, excess.min(most) as f32)));
        edit_finite(score, |score| score - penalty);
    });
}
