//! `encoder_repetition_penalty` and `encoder_no_repeat_ngram`: rewards and bans by the input.

use super::{List, Outcome, Pass, Stage};
use crate::error::Problem;

pub fn run_penalty(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::EncoderRepetitionPenalty { r } = *stage else { return Ok(()) };
    check_input(pass)?;
    pass.stretch(List::EncoderInput, r, 1.0 / r);
    Ok(())
}

pub fn run_no_repeat_ngram(stage: &Stage, pass: &mut Pass<'_>) -> Outcome {
    let Stage::EncoderNoRepeatNgram { n } = *stage else { return Ok(()) };
    check_input(pass)?;
    pass.look_back(n.saturating_sub(1) as usize)?;
    pass.ban_ngrams(List::EncoderInput, n);
    Ok(())
}

fn check_input(pass: &Pass<'_>) -> Outcome {
    match pass.list(List::EncoderInput)? {
        [] => Err(Problem::Needs { what: "the input's tokens; set them" }),
        _ => Ok(()),
    }
}
