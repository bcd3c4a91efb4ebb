//! What a JavaScript callback may ask of the candidates that it is shown.

use core::{mem::offset_of, slice};

use picosampler::{Candidate, Candidates};

// `js/candidates.ts` and `js/draft.ts` take a candidate to be these three words.
const _: () = assert!(
    size_of::<Candidate>() == 12
        && offset_of!(Candidate, token) == 0
        && offset_of!(Candidate, logit) == 4
);

/// Answers a question, numbered as in `js/candidates.ts`; if `raw`, about the model's own logits.
/// Those for candidates write them to `out` and return how many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ask(
    candidates: &mut Candidates<'_>,
    raw: bool,
    question: u8,
    n: usize,
    out: *mut Candidate,
) -> f64 {
    let answer = |candidates: &mut Candidates<'_>| match question {
        0 => candidates.vocabulary() as f64,
        1 => candidates.count() as f64,
        2 => candidates.entropy().into(),
        3 => candidates.normalized_entropy().into(),
        4 => candidates.top(unsafe { slice::from_raw_parts_mut(out, n) }).len() as f64,
        6 => candidates.new_tokens().map_or(f64::NAN, f64::from),
        _ => candidates.get(n as u32).map_or(0.0, |candidate| {
            unsafe { out.write(candidate) };
            1.0
        }),
    };
    if raw { candidates.raw(answer) } else { answer(candidates) }
}
