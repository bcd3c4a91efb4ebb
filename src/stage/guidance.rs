//! `guidance`: classifier-free guidance, from a second row that is read again on every pass.

use super::{Outcome, Pass, Stage, edit_finite};
use crate::candidates::{Context, Operation, arguments};
use crate::error::Problem;
use crate::kernel::{Batch, Entries, Kernel, Softmax, Sums, rank, saturate};
use crate::source::SecondSource;

arguments! {
    /// Each row has its best score, and the logarithm of its mass in units of that one's.
    struct Guidance {
        strength: f32,
        max: f32,
        log_mass: f32,
        /// That of the scores.
        scale: f32,
        second_max: f32,
        second_log_mass: f32,
    }
}

pub fn run(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::Guidance { scale: strength } = *stage else { return Ok(()) };
    let candidates = &mut pass.candidates;
    let Context { kernel, lent, .. } = *candidates.context();
    let row = lent.second_row.ok_or(Problem::Needs { what: "a second row of logits; lend one" })?;
    let (vocabulary, len) = (candidates.vocabulary(), row.checked_len()?);
    if vocabulary > len {
        return Err(Problem::VocabularyBeyondRow { vocabulary, len });
    }
    let softmax = candidates.softmax()?;
    let log_mass = Sums::log_mass(candidates.mass(&softmax));
    // A pushed step that waits for a pass stops here, and spares the second row two of its own.
    candidates.row_len()?;
    let (second_max, second_log_mass) = weigh(row, kernel, vocabulary);
    let (max, scale) = (softmax.max(), softmax.scale());
    let guidance = Guidance { strength, max, log_mass, scale, second_max, second_log_mass };
    candidates.record_rescaled(guidance.op());
    Ok(())
}

/// The row's best logit and its log-mass, in a pass for each.
fn weigh(row: &dyn SecondSource, kernel: Kernel, len: usize) -> (f32, f32) {
    let mut batch = Batch::EMPTY;
    let mut read = |visit: &mut dyn FnMut(&[f32])| {
        let mut next = 0;
        while next < len {
            next = row.read(kernel, next..len, &mut batch);
            visit(batch.entries().scores);
        }
    };
    let (mut max, mut mass) = (f32::MIN, 0);
    read(&mut |scores| {
        let highest = kernel.highest(scores);
        max = if rank(highest) > rank(max) { highest } else { max };
    });
    let softmax = Softmax::new(max, 1.0);
    read(&mut |scores| mass += kernel.mass(&softmax, scores));
    (max, Sums::log_mass(mass))
}

impl Operation for Guidance {
    const REWRITES_ALL: bool = true;

    fn apply(&self, context: &Context<'_>, Entries { ids, scores }: &mut Entries<'_>) {
        let Some(row) = context.lent.second_row else { return };
        let (main, second) =
            (Softmax::new(self.max, self.scale), Softmax::new(self.second_max, 1.0));
        let (mut batch, mut read_to, mut at) = (Batch::EMPTY, 0, 0);
        for (nth, (&token, score)) in ids.iter().zip(scores.iter_mut()).enumerate() {
            if token as usize >= read_to {
                // Only neighbours are read together, so a stream computes no tile between them.
                let run = ids.iter().skip(nth).zip(token..).take_while(|(id, next)| *id == next);
                let tokens = token as usize..token as usize + run.count();
                (read_to, at) = (row.read(context.kernel, tokens, &mut batch), 0);
            }
            match batch.entries().get(at).filter(|&(id, _)| id == token) {
                Some((_, other)) => {
                    at += 1;
                    edit_finite(score, |score| {
                        let c = saturate(main.gap(score)) - self.log_mass;
                        let u = saturate(second.gap(other)) - self.second_log_mass;
                        u + saturate(self.strength * (c - u))
                    });
                }
                None => *score = f32::NEG_INFINITY,
            }
        }
    }
}
