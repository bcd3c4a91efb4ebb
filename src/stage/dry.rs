//! `dry` ("don't repeat yourself"), as in llama.cpp: a penalty on the token that would extend a
//! repeat, exponential in the repeat's length.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Context, Op, Rule};
use crate::history::{Ages, Cursor};
use crate::kernel::{Entries, saturate};
use crate::lists;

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
    let reach = tokens_since_breaker(context, nth, window);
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

/// The stage's own breakers, then the call's.
struct Breakers<'a> {
    own: lists::Breakers<'a>,
    lent: &'a [&'a [u32]],
}

impl<'a> Breakers<'a> {
    fn of(context: &Context<'a>, nth: u8) -> Self {
        Self { own: context.lists.breakers(nth), lent: context.lent.breakers }
    }
}

impl<'a> Iterator for Breakers<'a> {
    type Item = &'a [u32];

    fn next(&mut self) -> Option<&'a [u32]> {
        self.own.next().or_else(|| self.lent.split_off_first().copied())
    }
}

/// How many tokens follow the breaker that began last, and of those that did, the longest.
fn tokens_since_breaker(context: &Context<'_>, nth: u8, window: usize) -> usize {
    let history = &context.history;
    let (mut newest, mut after) = (window, window);
    for breaker in Breakers::of(context, nth) {
        let [head, rest @ ..] = breaker else { continue };
        for age in history.ages(*head, window) {
            let since =
                history.recent.get(history.recent.len().wrapping_sub(age)..).unwrap_or_default();
            let is_complete = age >= rest.len() && since.iter().zip(rest).all(|(a, b)| a == b);
            if is_complete && (age, age - rest.len()) < (newest, after) {
                (newest, after) = (age, age - rest.len());
            }
        }
    }
    after
}

fn apply(op: &Op, context: &Context<'_>, entries: &mut Entries<'_>) {
    let (window, mut cursor) = (op.index as usize & 0xffff, Cursor::default());
    // Nothing stands before the oldest token of the window, so it follows no repeat.
    while let Some((score, mut ages)) =
        context.history.next_seen(entries, &mut cursor, window.saturating_sub(1))
    {
        if let Some(excess) = excess_length(op, context, &mut ages) {
            penalise(op, score, excess);
        }
    }
}

/// By how much the longest repeat that the token would extend exceeds the allowed length.
#[inline(never)]
fn excess_length(op: &Op, context: &Context<'_>, ages: &mut Ages<'_>) -> Option<usize> {
    let [.., allowed_length, reach] = op.values;
    let (nth, window, token) = ((op.index >> 16) as u8, op.index as usize & 0xffff, ages.token);
    let mut longest = None;
    for age in ages {
        longest = longest.max(Some(context.history.repeat_before(age, window)));
    }
    let excess = longest?.min(reach as usize).checked_sub(allowed_length as usize)?;
    let is_breaker =
        Breakers::of(context, nth).any(|breaker| matches!(*breaker, [only] if only == token));
    (!is_breaker).then_some(excess)
}

#[inline(never)]
fn penalise(op: &Op, score: &mut f32, excess: usize) {
    let [amount, base, ..] = op.values;
    edit_finite(score, |score| score - saturate(amount * capped_power(base, excess)));
}

/// `base` to the power `exponent`, or to the highest whole power that is finite.
fn capped_power(base: f32, exponent: usize) -> f32 {
    let most = if base > 1.000_001 { (LARGEST_LOG / libm::logf(base)) as usize } else { exponent };
    let (mut power, mut square, mut bits) = (1.0, base, exponent.min(most));
    while bits > 0 {
        if bits & 1 == 1 {
            power = saturate(power * square);
        }
        (square, bits) = (square * square, bits >> 1);
    }
    power
}
