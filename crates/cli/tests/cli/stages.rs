//! The stages that need a list, texts or a second row, through `generate` and `sample`.

use npyz::WriterBuilder;
use picosampler::vocabulary::Vocabulary;
use tiny_model::{Model, VOCABULARY, encode, token_bytes};

use crate::command::{assert_refused, command, stdout, succeeded};
use crate::config::saved;
use crate::sample::tokens;

const PROMPT: &str = "It is a truth that Mr. Knightley was";

/// Greedy decoding of `count` tokens. `edit` is shown those so far, and changes their successor's logits.
fn greedy(count: usize, edit: impl Fn(&[u32], &mut [f64])) -> String {
    let mut written = Vec::new();
    for _ in 0..count {
        let mut row = logits(PROMPT, &written);
        edit(&written, &mut row);
        let best = (0..VOCABULARY).rev().max_by(|&a, &b| row[a].total_cmp(&row[b]));
        written.push(best.unwrap() as u32);
    }
    String::from_utf8(written.into_iter().flat_map(token_bytes).copied().collect()).unwrap()
}

fn logits(prompt: &str, written: &[u32]) -> Vec<f64> {
    let (mut model, mut row) = (Model::new(), [0; VOCABULARY]);
    encode(prompt.as_bytes()).chain(written.iter().copied()).for_each(|token| model.push(token));
    model.logits(0, &mut row);
    row.map(f64::from).into()
}

/// What the command writes greedily, with no warning.
#[track_caller]
fn generate(words: &str) -> String {
    let output = command(&format!("generate --temp 0 -p '{PROMPT}' {words}")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    succeeded(output)
}

#[test]
fn guidance_moves_away_from_a_negative_prompt() {
    let guided = |negative: &str| {
        greedy(12, |written, row| {
            let others = logits(negative, written);
            row.iter_mut().zip(others).for_each(|(c, u)| *c = u + 3.0 * (*c - u));
        })
    };
    let flags = "--guidance-scale 3 --negative-prompt '--Oh! my dear'";
    assert_eq!(generate(&format!("-n 12 {flags}")), guided("--Oh! my dear"));
    assert_eq!(generate("-n 12 --guidance-scale 3"), guided(" was"));
    assert!(guided("--Oh! my dear") != guided(" was") && guided(" was") != generate("-n 12"));

    let first = generate(&format!("-n 5 {flags} --save-state"));
    let (first, state) = first.trim_end().rsplit_once('\n').unwrap();
    let rest =
        stdout(&format!("generate -n 7 --negative-prompt='--Oh! my dear' --restore-state {state}"));
    assert_eq!(format!("{first}{rest}"), guided("--Oh! my dear"));
}

#[test]
fn the_prompt_is_the_encoders_input() {
    let each = |edit: fn(&mut f64)| {
        greedy(12, |_, row| {
            let mut input = Vec::from_iter(encode(PROMPT.as_bytes()));
            input.sort_unstable();
            input.dedup();
            input.into_iter().for_each(|token| edit(&mut row[token as usize]));
        })
    };
    let rewarded = each(|x| *x = if *x < 0.0 { *x / 2.0 } else { *x * 2.0 });
    assert_eq!(generate("-n 12 --encoder-repeat-penalty 2"), rewarded);
    assert_eq!(generate("-n 12 --encoder-no-repeat-ngram 1"), each(|x| *x = f64::MIN));
    assert_ne!(rewarded, generate("-n 12"));
    assert_refused("generate -p '' --encoder-repeat-penalty 2", 1, "is empty; give --prompt");
}

#[test]
fn a_banned_phrase_is_never_written() {
    let file = saved("phrases", r#"{"bad_words": ["the", "e a"]}"#);
    for seed in 0..4 {
        let line = format!("generate -n 200 --ignore-eos -s {seed}");
        let (free, text) = (stdout(&line), stdout(&format!("{line} --config {file}")));
        assert!(free.contains("the") && !text.contains("the") && !text.contains("e a"), "{text}");
        assert_eq!(stdout(&format!("{line} --ban-phrase the --ban-phrase='e a'")), text);
    }
    assert_refused("generate --ban-phrase ''", 2, "not empty");
    assert_refused(&format!("generate --ban-phrase {}", "a".repeat(66)), 1, "shorten it");
}

#[test]
fn a_files_lists_of_tokens_act() {
    let with = |lists: String| {
        generate(&format!(
            "-n 6 --config {}",
            saved("token-lists", format!(r#"{{"do_sample": true, {lists}}}"#))
        ))
    };
    let free = Vec::from_iter(encode(generate("-n 6").as_bytes()));
    let (first, second) = (free[0], free[1]);
    let ban = |token: u32, after: &[u32]| {
        greedy(6, |written, row| {
            if written == after {
                row[token as usize] = f64::MIN;
            }
        })
    };
    assert_eq!(with(format!(r#""begin_suppress_tokens": [{first}]"#)), ban(first, &[]));
    assert_eq!(with(format!(r#""bad_words_ids": [[{first}, {second}]]"#)), ban(second, &[first]));
    let text = |tokens: &[u32]| {
        String::from_utf8(tokens.iter().flat_map(|&it| token_bytes(it)).copied().collect()).unwrap()
    };
    let mark = encode(b"@").next().unwrap();
    let biased = with(format!(r#""sequence_bias": [[[{first}, {mark}], 99.0]]"#));
    assert!(biased.starts_with(&text(&[first, mark])), "{biased}");
    assert_eq!(with(format!(r#""forced_eos_token_id": {mark}"#)), text(&free[..5]) + "@");
    let position = encode(PROMPT.as_bytes()).count();
    assert!(with(format!(r#""forced_decoder_ids": [[{position}, {mark}]]"#)).starts_with('@'));
    let all_but_one = Vec::from_iter((0..VOCABULARY as u32).filter(|&token| token != mark));
    assert_eq!(with(format!(r#""suppress_tokens": {all_but_one:?}"#)), "@@@@@@");
    assert_eq!(with(r#""seed": 1, "logit_bias": {"@": 99}"#.into()), "@@@@@@");
}

#[test]
fn a_forced_end_does_not_cut_a_schema_short() {
    let file = saved("forced-end", r#"{"forced_eos_token_id": 0, "max_new_tokens": 12}"#);
    let text = stdout(&format!(r#"generate --config {file} --regex '[a-z ]{{9,}}!'"#));
    assert!(text.ends_with('!'), "{text}");
}

#[test]
fn a_reasoning_budget_forces_its_message_and_end_tag() {
    let tags = "--reasoning-start ' was' --reasoning-end '</think>' --reasoning-budget-message ' [enough]'";
    let text = generate(&format!("-n 30 --reasoning-budget 4 {tags}"));
    assert!(text.starts_with(&(generate("-n 4") + " [enough]</think>")), "{text}");
    assert_refused(
        "generate --reasoning-budget 4",
        2,
        "give --reasoning-start and --reasoning-end",
    );
    assert_eq!(generate("-n 4 --reasoning-budget -1"), generate("-n 4"));
}

#[test]
fn an_input_that_no_stage_reads_gets_a_warning() {
    for line in [
        "generate --negative-prompt a",
        "generate --reasoning-end a",
        "sample --negative tests/data/logits/gpt2.npy",
    ] {
        let warnings = String::from_utf8(command(line).output().unwrap().stderr).unwrap();
        assert!(warnings.contains("left out"), "{line}");
    }
}

/// A file of one row, quoted for a command.
fn row(name: &str, logits: &[f32]) -> String {
    let mut bytes = Vec::new();
    let options = npyz::WriteOptions::new().default_dtype().shape(&[logits.len() as u64]);
    let mut writer = options.writer(&mut bytes).begin_nd().unwrap();
    writer.extend(logits.iter().copied()).unwrap();
    writer.finish().unwrap();
    saved(name, bytes)
}

#[test]
fn sample_guides_by_a_second_file() {
    let line = format!("sample {} --temp 0 --guidance-scale 3", row("main", &[2.0, 1.5]));
    assert_eq!(tokens(&stdout(&format!("{line} --negative {}", row("second", &[2.0, 0.0])))), [1]);
    assert_refused(&line, 2, "give --negative FILE.npy");
    assert_refused(
        &format!("{line} --negative {}", row("longer", &[0.0; 3])),
        1,
        "its shape is [3]",
    );
}

#[test]
fn sample_reads_texts_from_a_vocabulary_and_counts_from_the_prompts_end() {
    let (texts, mut storage) = ([&b""[..], b"ab", b"c", b"<", b">"], [0; 4096]);
    let table = Vocabulary::build(5, |id| texts[id as usize], &[0], &mut storage).unwrap();
    let bare = format!("sample {} --temp 0", row("five", &[4.0, 3.0, 2.0, 1.0, 0.0]));
    let line = format!("{bare} --vocabulary {}", saved("five-texts", table.as_bytes()));
    let budget = "--reasoning-budget 2 --reasoning-start '<' --reasoning-end '>'";
    for (words, token) in [
        ("--ignore-eos", 1),
        ("--ignore-eos --ban-phrase b", 2),
        ("--ignore-eos --ban-phrase ca --history 2", 2),
        ("--min-new-tokens 2 --history 1,1,1 --prompt-length 2", 1),
        ("--min-new-tokens 2 --history 1,1,1 --prompt-length 1", 0),
        (&format!("{budget} --history 3,1 --prompt-length 1"), 0),
        (&format!("{budget} --history 3,1,1 --prompt-length 1"), 4),
        ("--encoder-no-repeat-ngram 1 --history 0,1 --prompt-length 1", 1),
    ] {
        assert_eq!(tokens(&stdout(&format!("{line} {words}"))), [token], "{words}");
    }
    assert!(stdout(&format!("{line} --ignore-eos")).ends_with("token 1 \"ab\"\n"));
    for words in ["--ban-phrase b", budget, "--min-length 2"] {
        assert_refused(&format!("{bare} {words}"), 2, "give --vocabulary TABLE");
    }
    assert_refused(&format!("{line} --prompt-length 1"), 2, "the history has 0 tokens");
    assert_refused(&format!("{line} --encoder-repeat-penalty 2"), 1, "give --history");
    let own_input =
        saved("own-input", r#"{"encoder_input_ids": [0], "encoder_no_repeat_ngram_size": 1}"#);
    assert_eq!(tokens(&stdout(&format!("{line} --config {own_input} --history 1"))), [1]);
}

#[test]
fn sample_bans_phrases_among_the_embedded_rows_known_tokens() {
    let line = "sample --row 0 --temp 0 --ban-phrase 'had al'";
    assert!(stdout(line).ends_with("token 587 \" been\"\n"));
    let warnings = String::from_utf8(command(line).output().unwrap().stderr).unwrap();
    assert!(warnings.contains("only among the best 200"));
}
