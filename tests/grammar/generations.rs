//! Whole texts under the JSON grammar, through the sampler.

use picosampler::grammar::{Constrained, JSON, Matcher};
use picosampler::vocabulary::Vocabulary;
use picosampler::{Chain, Request, Sampler};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
use serde_json::Value;

use crate::{cases, npy, support};

/// Up to here the model is left alone. It cannot see the text, so after that it is urged to close.
const FREE_STEPS: usize = 12;

/// Writes a thousand texts from rows picked at random, and parses each.
fn all_parse(vocabulary_file: &str, rows: impl FnOnce(usize) -> Vec<Vec<f32>>) {
    let table = cases::vocabulary_table(&support::data(vocabulary_file)).unwrap();
    let vocabulary = Vocabulary::from_bytes(&table).unwrap();
    let rows = rows(vocabulary.token_count() as usize);
    let id = |text: &str| vocabulary.find(text).unwrap();
    let openers = ["{", "["].map(|text| (id(text), 12.0));
    let closers = ["\"", "]", "}", ":"].map(id);
    let matcher = Matcher::new(support::compile(JSON).unwrap(), vocabulary, [0; 1280]).unwrap();
    let chains = [Chain::llama_cpp(), Chain::new().top_k(100).temperature(3.0).gumbel()];

    let mut containers = 0;
    for seed in 0..1000 {
        let sampler: Sampler = Sampler::new(chains[seed as usize % 2], seed).unwrap();
        let words = if seed % 25 == 0 { 0 } else { vocabulary.mask_words() };
        let mut sampler =
            Constrained::new(sampler, matcher.clone()).with_mask_buffer(vec![0; words]);
        let mut random = Xoshiro128PlusPlus::seed_from_u64(!seed);
        let mut text = Vec::new();
        for step in 0_usize.. {
            assert!(step < 300, "seed {seed} runs on: {}", text.escape_ascii());
            let closing = closers.map(|token| (token, step.saturating_sub(FREE_STEPS) as f32));
            let bias = if step < 3 && seed % 3 > 0 { &openers[..] } else { &closing };
            let row = &rows[random.next_u32() as usize % rows.len()];
            let token = sampler.sample_with(Request::new(row).bias(bias)).unwrap();
            sampler.accept(token, true).unwrap();
            text.extend(vocabulary.bytes(token).unwrap());
            if sampler.is_complete() {
                break;
            }
        }
        let parsed = serde_json::from_slice::<Value>(&text);
        let value =
            parsed.unwrap_or_else(|it| panic!("seed {seed}: {it}: {}", text.escape_ascii()));
        containers += usize::from(value.is_array() || value.is_object());
    }
    assert!(containers > 200, "only {containers} arrays and objects");
}

#[test]
fn a_thousand_texts_from_random_logits_all_parse() {
    let mut random = Xoshiro128PlusPlus::seed_from_u64(1);
    all_parse("vocabulary.json", |count| {
        let row = |_| (0..count).map(|_| (random.next_u32() % 4096) as f32 / 1024.0).collect();
        (0..500).map(row).collect()
    });
}

#[test]
fn a_thousand_texts_from_gpt2s_logits_all_parse() {
    all_parse("gpt2-vocab.json", |_| gpt2_rows());
}

/// The npm package's tests expect the same file.
#[test]
fn seeds_give_the_frozen_tokens() {
    let table = cases::vocabulary_table(&support::data("gpt2-vocab.json")).unwrap();
    let (vocabulary, rows) = (Vocabulary::from_bytes(&table).unwrap(), gpt2_rows());
    let runs = std::fs::read_to_string(support::data("seeded.jsonl")).unwrap();
    assert_eq!(runs.lines().count(), 8);
    for line in runs.lines() {
        let run: Value = serde_json::from_str(line).unwrap();
        let grammar = support::compile(run["grammar"].as_str().unwrap_or(JSON)).unwrap();
        let hot = Chain::new().temperature(1.5).dist();
        let chain = if run["chain"] == "hot" { hot } else { Chain::llama_cpp() };
        let sampler: Sampler = Sampler::new(chain, run["seed"].as_u64().unwrap()).unwrap();
        let matcher = Matcher::new(grammar, vocabulary, [0; 1280]).unwrap();
        let mut sampler = Constrained::new(sampler, matcher);
        for (expected, row) in run["tokens"].as_array().unwrap().iter().zip(rows.iter().cycle()) {
            let token = sampler.sample(row).unwrap();
            assert_eq!(*expected, token, "{line}");
            sampler.accept(token, true).unwrap();
        }
    }
}

fn gpt2_rows() -> Vec<Vec<f32>> {
    npy::read_rows(&support::data("../logits/gpt2.npy")).unwrap()
}
