//! The `sample` command on its embedded rows.

use picosampler::{Chain, Sampler};
use serde_json::{Value, json};

use crate::command::{ROOT, assert_refused, command, stdout};

const GPT2: &str = "tests/data/logits/gpt2.npy";

/// The token of each row that was shown.
pub fn tokens(output: &str) -> Vec<u32> {
    let lines = output.lines().filter_map(|line| line.strip_prefix("  token "));
    lines.map(|line| line.split(' ').next().unwrap().parse().unwrap()).collect()
}

fn has_line(output: &str, first: &str, last: &str) -> bool {
    output.lines().any(|line| line.trim().starts_with(first) && line.ends_with(last))
}

#[test]
fn it_needs_no_arguments_and_gives_the_librarys_tokens() {
    let bytes = std::fs::read(format!("{ROOT}/{GPT2}")).unwrap();
    let logits: Vec<f32> = npyz::NpyFile::new(&bytes[..]).unwrap().into_vec().unwrap();
    let expected = |seed| -> Vec<u32> {
        let sampler: Sampler = Sampler::new(Chain::llama_cpp(), seed).unwrap();
        let rows = (0..).zip(logits.chunks(50_257));
        rows.map(|(row, logits)| sampler.for_row(row).sample(logits).unwrap()).collect()
    };
    assert_eq!(tokens(&stdout("sample")), expected(42));
    assert_eq!(tokens(&stdout(&format!("sample {GPT2} --seed 5"))), expected(5));
    assert_eq!(tokens(&stdout("sample --row -1")), expected(42)[3..]);
}

#[test]
fn it_shows_what_each_stage_kept_and_the_best_candidates() {
    let output = stdout("sample --row 0 --top 2 --sampling-seq k --top-k 3 --selector greedy");
    // gpt2.json gives this row 6.361 bits, and its best token 0.26444.
    assert!(has_line(&output, "50257 ", "6.4 bits  logits"), "{output}");
    assert!(has_line(&output, "3 ", "top_k 3"), "{output}");
    assert!(has_line(&output, "▸", "26.4%  1541 \" already\""), "{output}");
    assert_eq!(output.lines().filter(|line| line.contains('%')).count(), 2);
    assert!(stdout("sample --row 1 -l 198+inf").ends_with("token 198 \"\\n\"\n"));
}

#[test]
fn an_embedded_row_has_its_history_breakers_and_end_token() {
    let token = |flags: &str| tokens(&stdout(&format!("sample --row 2 --temp 0 {flags}")))[0];
    let pump = 8901;
    assert_eq!(token(""), pump);
    assert_ne!(token("--dry-multiplier 9"), pump);
    assert_eq!(token("--dry-multiplier 9 --dry-sequence-breaker ."), pump);
    assert_eq!(token("--no-repeat-ngram 1 --history '[1, 2]'"), pump);
    assert_ne!(token("--no-repeat-ngram 1 --history 1,8901"), pump);
    assert_eq!(token("-l 50256+inf --ignore-eos"), pump);
}

#[test]
fn print_chain_gives_one_line_in_the_conformance_notation() {
    let line = "sample --print-chain --samplers 'dry;temperature;min_p;xtc' --temp 1.25 \
                --min-p 0.02 --top-k 64 --dry-multiplier 0.8 --dry-penalty-last-n -1 \
                --xtc-probability 0.5 -l 13-inf --logit-bias 198+1.5 --ignore-eos";
    let output = command(line).output().unwrap();
    let expected = json!([
        {"stage": "logit_bias", "bias": [[13, "-inf"], [198, 1.5]]},
        {"stage": "dry", "multiplier": 0.8, "base": 1.75, "allowed_length": 2, "last_n": "all",
         "breakers": []},
        {"stage": "temperature", "t": 1.25},
        {"stage": "min_p", "p": 0.02, "min_keep": 0},
        {"stage": "xtc", "probability": 0.5, "threshold": 0.1, "min_keep": 0},
        {"stage": "dist"},
    ]);
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), expected);
    assert_eq!(stdout(line).lines().count(), 1);
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(warnings.contains("breakers are left out") && warnings.contains("--ignore-eos"));
}

#[test]
fn wrong_flags_are_refused() {
    assert_refused("sample --topk 3", 2, "unknown flag --topk; try --top-k");
    assert_refused("sample --row 4", 2, "--row is 4, but rows are 0 to 3");
    assert_refused("sample --row -5", 2, "--row is -5");
    assert_refused("sample --top 1001", 2, "--top cannot take");
    assert_refused("sample --history 50257", 2, "--history names token 50257");
    assert_refused("sample --scale 0.1", 2, "--scale is for integers");
    assert_refused("sample a.npy b.npy", 2, "'b.npy' belongs to no flag");
}
