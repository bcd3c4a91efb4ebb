//! `dry` ("don't repeat yourself"), as in llama.cpp: a penalty on the token that would extend a
//! repeat, exponential in the repeat's length.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Context, Operation, arguments};
use crate::history::{Ages, Cursor};
use crate::kernel::{Entries, rank, saturate};
use crate::lists;

/// ln f32::MAX
const LARGEST_LOG: f32 = 88.722_84;

arguments! {
    struct Dry {
        /// The multiplier, in the units of the scores.
        amount: f32,
        base: f32,
        allowed_length: u32,
        /// How many of the newest tokens count.
        window: u32,
        /// How many of them follow the last breaker.
        reach: u32,
        /// Which of the chain's `dry` stages it is, for its breakers.
        nth: u32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Dry { multiplier, base, allowed_length, last_n } = *stage else { return Ok(()) };
    let (nth, amount) = (pass.nth, pass.unscaled(multiplier));
    let context = pass.candidates.context();
    let window = last_n.min(context.history.recent.len() as u32);
    let reach = tokens_since_breaker(context, nth, window as usize) as u32;
    if window > allowed_length && reach >= allowed_length {
        pass.candidates.find_repeats(window as usize);
        let dry = Dry { amount, base, allowed_length, window, reach, nth: nth.into() };
        pass.candidates.record(dry.op());
    }
    Ok(())
}

/// The stage's own breakers, then the call's.
struct Breakers<'a> {
    own: lists::Sequences<'a>,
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

impl Operation for Dry {
    fn apply(&self, context: &Context<'_>, entries: &mut Entries<'_>) {
        // Nothing stands before the oldest token of the window, so it follows no repeat.
        let (window, mut cursor) = (self.window.saturating_sub(1) as usize, Cursor::default());
        while let Some((score, ages)) = context.history.next_seen(entries, &mut cursor, window) {
            if let Some(excess) = self.excess_length(context, ages) {
                let penalty = saturate(self.amount * capped_power(self.base, excess));
                edit_finite(score, |score| score - penalty);
            }
        }
    }

    fn next_raised(&self, context: &Context<'_>, from: u32) -> Option<u32> {
        if rank(self.amount) < rank(0.0) { context.history.next_token(from) } else { None }
    }
}

impl Dry {
    /// By how much the longest repeat that the token would extend exceeds the allowed length.
    fn excess_length(&self, context: &Context<'_>, ages: Ages<'_>) -> Option<usize> {
        let (token, window) = (ages.token, self.window as usize);
        let longest = ages.map(|age| context.history.repeat_before(age, window)).max()?;
        let excess = longest.min(self.reach as usize).checked_sub(self.allowed_length as usize)?;
        let is_breaker = Breakers::of(context, self.nth as u8)
            .any(|breaker| matches!(*breaker, [only] if only == token));
        (!is_breaker).then_some(excess)
    }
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
