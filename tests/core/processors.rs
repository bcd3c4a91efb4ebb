//! What transformers' own processors made of seeded rows, as `processors.py` wrote it.

use picosampler::{Chain, CustomStage, List, Request, Sampler, SecondRow};
use serde_json::{Value, from_value};

use crate::case::slices;
use whisper_rules::{Layout, Timestamps};

type Step = (Vec<f32>, Vec<f32>, Vec<Option<f32>>, u32);

fn tokens(value: &Value) -> Vec<u32> {
    let one = value.as_u64().map(|token| vec![token as u32]);
    one.or(from_value(value.clone()).ok()).unwrap_or_default()
}

/// Each stage is there, and off unless the settings name it. The buffer is smaller than the row.
fn sampler(case: &Value, has_timestamps: bool) -> Sampler<2, 16, 96> {
    let settings = &case["settings"];
    let real = |value: &Value| value.as_f64().unwrap_or(1.0) as f32;
    let count = |value: &Value| value.as_u64().unwrap_or(0) as u32;
    let ramp = &settings["exponential_decay_length_penalty"];
    let chain = Chain::new()
        .guidance(real(&settings["guidance_scale"]))
        .sequence_bias()
        .encoder_repetition_penalty(real(&settings["encoder_repetition_penalty"]))
        .penalties(Chain::WHOLE_HISTORY, real(&settings["repetition_penalty"]), 0.0, 0.0)
        .encoder_no_repeat_ngram(count(&settings["encoder_no_repeat_ngram_size"]))
        .banned_sequences()
        .min_length(count(&settings["min_length"]))
        .min_new_tokens(count(&settings["min_new_tokens"]))
        .forced_first()
        .max_new_tokens(case["steps"].as_array().unwrap().len() as u32)
        .length_ramp(count(&ramp[0]), real(&ramp[1]))
        .begin_suppress();
    let chain = if has_timestamps { chain.custom(0) } else { chain };
    let mut sampler = Sampler::new(chain.dist(), 0).unwrap();
    for (list, value) in [
        (List::EndTokens, &settings["eos_token_id"]),
        (List::EncoderInput, &case["input"]),
        (List::ForcedFirst, &settings["forced_bos_token_id"]),
        (List::ForcedLast, &settings["forced_eos_token_id"]),
        (List::BeginSuppress, &settings["begin_suppress_tokens"]),
    ] {
        sampler.set_tokens(list, &tokens(value)).unwrap();
    }
    let banned: Vec<_> = from_value(settings["bad_words_ids"].clone()).unwrap_or_default();
    sampler.set_sequences(List::BannedSequences, &slices(&banned)).unwrap();
    let bias: Vec<(Vec<u32>, f32)> =
        from_value(settings["sequence_bias"].clone()).unwrap_or_default();
    let bias: Vec<_> = bias.iter().map(|(tokens, value)| (&tokens[..], *value)).collect();
    sampler.set_sequence_bias(&bias).unwrap();
    sampler
}

#[test]
fn the_stages_leave_the_logits_that_transformers_leaves() {
    let lines: Vec<_> = include_str!("processors.jsonl").lines().collect();
    assert_eq!(lines.len(), 120);
    for line in lines {
        let case: Value = serde_json::from_str(line).unwrap();
        let mut sampler = sampler(&case, case["settings"].get("no_timestamps_token_id").is_some());
        let timestamps = Timestamps::new(Layout { end: 3, no_timestamps: 4, max_initial: 1 });
        let stages: [&dyn CustomStage; 1] = [&timestamps];
        sampler.accept_with(&tokens(&case["prompt"]), &stages).unwrap();
        sampler.end_prompt();
        for (logits, second, due, token) in from_value::<Vec<Step>>(case["steps"].clone()).unwrap()
        {
            let second = SecondRow::new(&second);
            let request = Request::new(&logits).second_row(&second).stages(&stages);
            let mut got = vec![None; logits.len()];
            // Of several forced tokens, a step shows just the one that it has drawn.
            let steps = if sampler.tokens_left() == Some(1) { 20 } else { 0 };
            let mut note = |sampler: &mut Sampler<2, 16, 96>, request| {
                let report = sampler.sample_and(request, |_, left| {
                    left.for_each(|it| got[it.token as usize] = Some(it.logit));
                });
                report.unwrap();
            };
            note(&mut sampler, request);
            for _ in 0..steps {
                note(&mut sampler, Request::new(&logits).second_row(&second).stages(&stages));
            }
            let agree = |(got, due): (&Option<f32>, &Option<f32>)| match (got, due) {
                (Some(got), Some(due)) => (got - due).abs() <= 5e-5 * due.abs().max(1.0),
                _ => got == due,
            };
            assert!(got.iter().zip(&due).all(agree), "{got:?} for {due:?} in {line}");
            sampler.accept_with(&[token], &stages).unwrap();
        }
    }
}
