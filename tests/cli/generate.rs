//! The `generate` command, and the `story` crate beneath it.

use std::convert::Infallible;

use picosampler::{Chain, Sampler};
use story::{DEFAULT_SEED, HISTORY, Story};
use tiny_model::{END, LOGIT_SCALE, Model, VOCABULARY, encode, token_bytes};

use crate::command::{assert_refused, command, stdout};

/// What a plain loop over whole rows of logits writes.
fn by_hand(mut sampler: Sampler, prompt: &str, length: usize) -> String {
    let (mut model, mut text, mut row) = (Model::new(), Vec::new(), [0; VOCABULARY]);
    let mut prompt = encode(prompt.as_bytes());
    while text.len() < length {
        let token = prompt.next().unwrap_or_else(|| {
            model.logits(0, &mut row);
            let token = sampler.sample(&row.map(|logit| logit as f32 * LOGIT_SCALE)).unwrap();
            text.push(token_bytes(token));
            token
        });
        model.push(token);
        sampler.accept(token).unwrap();
    }
    String::from_utf8(text.concat()).unwrap()
}

#[test]
fn it_needs_no_arguments_and_writes_only_text() {
    let output = command("generate").output().unwrap();
    let sampler = Sampler::new(Chain::llama_cpp(), DEFAULT_SEED).unwrap();
    let expected = by_hand(sampler, story::DEFAULT_PROMPT, story::DEFAULT_LENGTH as usize);
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_prompt_the_seed_the_bias_and_the_breakers_count() {
    let chain = Chain::new().logit_bias().dry(9.0, 1.75, 1, 64).temperature(0.8).dist();
    let mut sampler: Sampler = Sampler::new(chain, 7).unwrap();
    let comma = encode(b",").next().unwrap();
    sampler.set_bias(&[(comma, 2.0)]).unwrap();
    let tokens = (0..VOCABULARY as u32).filter(|&token| token_bytes(token).contains(&b','));
    let breakers: Vec<_> = tokens.collect();
    sampler.set_breakers(&breakers.chunks(1).collect::<Vec<_>>()).unwrap();

    let line = format!(
        "generate -p 'and so, and so, and' -n 60 -s 7 -l {comma}+2 --sampling-seq dt \
         --dry-multiplier 9 --dry-allowed-length 1 --dry-sequence-breaker"
    );
    assert_eq!(stdout(&format!("{line} ,")), by_hand(sampler, "and so, and so, and", 60));
    assert_ne!(stdout(&format!("{line} ,")), stdout(&format!("{line} none")));
}

#[test]
fn the_text_stops_at_its_end_unless_that_is_ignored() {
    assert_eq!(stdout("generate -n 0"), "");
    assert_eq!(stdout(&format!("generate -n -1 -l {END}+inf")), "");
    let ignored = stdout(&format!("generate -n 9 -l {END}+inf --ignore-eos"));
    assert_eq!(ignored, stdout("generate -n 9"));
}

#[test]
fn a_small_used_sampler_tells_the_same_story() {
    let mut sampler = Sampler::<2, HISTORY, 8>::new(Chain::new().greedy(), 0).unwrap();
    sampler.set_bias(&[(5, f32::INFINITY)]).unwrap();
    let mut model = Model::new();
    for line in ["--mirostat 2", "--repeat-penalty 1.3 --repeat-last-n -1", "--selector gumbel"] {
        let (mut story, mut text) = (Story::parse(line.split(' ')).unwrap(), Vec::new());
        story.seed_or(9);
        let sink = |bytes: &[u8]| {
            text.extend_from_slice(bytes);
            Ok::<_, Infallible>(())
        };
        story.tell(&mut sampler, &mut model, sink).unwrap();
        assert_eq!(text, stdout(&format!("generate {line} --seed 9")).as_bytes(), "{line}");
    }
}

#[test]
fn wrong_words_are_refused() {
    assert_refused("generate -n many", 2, "-n cannot take 'many'");
    assert_refused("generate --prompt", 2, "--prompt needs a value");
    assert_refused("generate -p It was", 2, "'was' belongs to no flag");
    assert_refused("generate -l 1024+1", 2, "below 1024");
    assert_refused("generate --repeat-penalty 2 --repeat-last-n 65", 2, "holds 64 tokens");
    assert_refused("generate --dry-multiplier 1 --dry-sequence-breaker e", 1, "more than 32");
}
