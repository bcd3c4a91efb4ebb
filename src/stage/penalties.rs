//! `penalties`: the repeat, frequency and presence penalties of llama.cpp.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Context, Op, Rule};
use crate::history::Cursor;
use crate::kernel::{Entries, rank, saturate};

static LOWERING: Rule = Rule::lowering(apply);
static RAISING: Rule = Rule {
    next_raised: Some(|_, context, from| context.history.next_token(from)),
    ..Rule::lowering(apply)
};

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Penalties { last_n, repeat, frequency, presence } = *stage else { return Ok(()) };
    let rewards = rank(repeat) < rank(1.0) || rank(frequency).min(rank(presence)) < rank(0.0);
    let rule = if rewards { &RAISING } else { &LOWERING };
    pass.candidates.record(rule.op([repeat, frequency, presence, pass.candidates.scale], last_n));
    Ok(())
}

fn apply(op: &Op, context: &Context<'_>, entries: &mut Entries<'_>) {
    let [repeat, frequency, presence, scale] = op.values;
    let subtracts = rank(frequency) != rank(0.0) || rank(presence) != rank(0.0);
    let mut cursor = Cursor::default();
    while let Some((score, ages)) =
        context.history.next_seen(entries, &mut cursor, op.index as usize)
    {
        let count = ages.count();
        if count == 0 {
            continue;
        }
        edit_finite(
            score,
            |score| if rank(score) <= rank(0.0) { score * repeat } else { score / repeat },
        );
        if subtracts {
            edit_finite(score, |score| {
                score - saturate((count as f32 * frequency + presence) / scale)
            });
        }
    }
}
