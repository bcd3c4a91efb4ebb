//! The call's bit mask and lazy mask.

use super::{Outcome, Pass, Stage};
use crate::candidates::Rule;
use crate::kernel::is_live;

static MASK: Rule = Rule::lowering(|_, context, entries| {
    if let Some(words) = context.lent.allowed {
        entries.remove_if(|key| {
            words.get(key.id() as usize / 32).is_none_or(|word| word >> (key.id() % 32) & 1 == 0)
        });
    }
    if let Some(mask) = context.lent.mask {
        for (id, score) in entries.iter_mut() {
            if is_live(*score) && !mask.allows(id) {
                *score = f32::NEG_INFINITY;
            }
        }
    }
});

pub fn run(_: &Stage, pass: &mut Pass<'_>) -> Outcome {
    apply(pass);
    Ok(())
}

pub fn apply(pass: &mut Pass<'_>) {
    let lent = pass.candidates.scanner.context.lent;
    if lent.allowed.is_some() || lent.mask.is_some() {
        pass.candidates.scanner.log.allowed = lent.allowed.unwrap_or_default();
        pass.candidates.record(MASK.op([0.0; 4], 0));
    }
}
