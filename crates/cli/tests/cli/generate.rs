//! The `generate` command, and the `story` crate beneath it.

use std::fs;

use picosampler::vocabulary::Vocabulary;
use picosampler::{Chain, Sampler};
use serde_json::Value;
use story::{DEFAULT_SEED, Error, Story};
use tiny_model::{END, LOGIT_SCALE, Model, VOCABULARY, encode, token_bytes};

use crate::command::{assert_refused, command, stdout};

/// What a plain loop over whole rows of logits writes.
fn by_hand<const LISTS: usize>(
    mut sampler: Sampler<128, 128, LISTS>,
    prompt: &str,
    length: usize,
) -> String {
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

/// The story, told in this process with `memory` bytes for its grammar.
fn tell(words: &[&str], memory: usize) -> Result<String, Error<'static>> {
    let mut text = Vec::new();
    Story::parse(words.iter().copied()).unwrap().tell(&mut vec![0; memory], |bytes| {
        text.extend_from_slice(bytes);
        Ok(())
    })?;
    Ok(String::from_utf8(text).unwrap())
}

/// A sampler of other capacities than the story's, in the state that this hexadecimal text holds.
fn restored(state: &str) -> Sampler<8, 256, 128> {
    let digits = state.trim();
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    let mut sampler = Sampler::new(Chain::new().greedy(), 0).unwrap();
    sampler.restore(&(0..digits.len()).step_by(2).map(byte).collect::<Vec<_>>()).unwrap();
    sampler
}

fn file(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let path = format!("{}/generate-{name}", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, bytes).unwrap();
    path
}

#[test]
fn it_needs_no_arguments_and_writes_only_text() {
    let output = command("generate").output().unwrap();
    let sampler: Sampler = Sampler::new(Chain::llama_cpp(), DEFAULT_SEED).unwrap();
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
fn the_committed_table_is_the_models_vocabulary() {
    let mut storage = vec![0; 1 << 16];
    let built = Vocabulary::build(VOCABULARY as u32, token_bytes, &[END], &mut storage).unwrap();
    let fresh = file("vocabulary.bin", built.as_bytes());
    assert!(built.as_bytes() == story::VOCABULARY_TABLE, "copy {fresh} to embedded-examples/story");
}

#[test]
fn a_prompt_is_split_as_the_model_was_trained() {
    let tokens = (0..VOCABULARY as u32).filter_map(|token| str::from_utf8(token_bytes(token)).ok());
    let pieces: Vec<_> = tokens.chain(["é🙂"]).collect();
    for prompt in pieces.chunks(16).map(<[_]>::concat) {
        let output = tell(&["-p", &prompt, "-n", "0", "--save-state"], 0).unwrap();
        assert!(
            restored(&output).history().iter().copied().eq(encode(prompt.as_bytes())),
            "{prompt}"
        );
    }
}

#[test]
fn the_text_ends_before_the_first_stop_wherever_that_lies() {
    let (words, whole) = (["-n", "12"], stdout("generate -n 12"));
    for start in 0..whole.len() {
        for stop in [1, 2, 7, 20].into_iter().filter_map(|len| whole.get(start..start + len)) {
            let told = tell(&[&words[..], &["--stop", "never", "--stop", stop]].concat(), 0);
            assert_eq!(told.unwrap(), whole[..whole.find(stop).unwrap()], "{stop:?}");
        }
    }
    assert_eq!(stdout(&format!("generate --stop never --stop '{}'", &whole[3..])), whole[..3]);
}

#[test]
fn text_held_for_a_stop_that_never_comes_is_shown() {
    let whole = stdout("generate -n 200");
    for held in [&whole[5..20], &whole[5..260], &whole[whole.len() - 255..]] {
        assert_eq!(tell(&["-n", "200", "--stop", &format!("{held}~")], 0).unwrap(), whole);
    }
}

#[test]
fn a_grammar_gives_the_tokens_of_masking_whole_rows() {
    let grammar = file("no-e.gbnf", "root ::= [^e]*");
    let has_e = (0..VOCABULARY as u32).filter(|&token| token_bytes(token).contains(&b'e'));
    let bans: Vec<_> = has_e.map(|token| (token, f32::NEG_INFINITY)).collect();
    let chain = Chain::new().logit_bias().top_k(40).temperature(0.8).dist();
    let mut sampler = Sampler::<128, 128, 2048>::new(chain, 3).unwrap();
    sampler.set_bias(&bans).unwrap();
    let line = format!("generate -p She -n 50 -s 3 --sampling-seq kt --grammar '{grammar}'");
    assert_eq!(stdout(&line), by_hand(sampler, "She", 50));
}

#[test]
fn the_json_grammar_gives_json_or_a_warning() {
    let mut complete = 0;
    for seed in 0..20 {
        let line = format!("generate --grammar grammars/json.gbnf -n 60 -s {seed}");
        let output = command(&line).output().unwrap();
        let is_json = serde_json::from_slice::<Value>(&output.stdout).is_ok();
        let is_warned = output.stderr.starts_with(b"warning: the grammar is not complete");
        assert!(output.status.success() && is_json != is_warned, "{line}: {output:?}");
        complete += usize::from(is_json);
    }
    assert!((1..20).contains(&complete), "{complete} texts were complete");
}

#[test]
fn a_stop_inside_a_grammar_gives_a_warning() {
    for (stop, text, is_warned) in [("b", "a", true), ("c", "ab", false)] {
        let line = format!("generate --choice abc --stop {stop}");
        let output = command(&line).output().unwrap();
        let warns = output.stderr.starts_with(b"warning: the grammar is not complete");
        assert_eq!((&output.stdout[..], warns), (text.as_bytes(), is_warned), "{line}");
    }
}

#[test]
fn a_grammar_file_may_be_saved_in_any_usual_way() {
    let plain = "# Café\nroot ::= \"é🙂\" end\nend ::= \"!\"\n";
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    for bytes in
        [plain.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), Vec::from(&*windows)]
    {
        let path = file("saved.gbnf", bytes);
        assert_eq!(stdout(&format!("generate --ignore-eos --grammar='{path}'")), "é🙂!");
    }
}

#[test]
fn a_wrong_grammar_is_refused() {
    for (bytes, cause) in [
        (&b"root ::= a\r\na ::= b"[..], "line 2, column 7: this rule is not defined"),
        (b"", "root rule is missing"),
        (b"root ::= \"\xe9\"", "save the file as UTF-8"),
        (&vec![b' '; 2 << 20], "limit of 1048576 bytes"),
    ] {
        assert_refused(&format!("generate --grammar '{}'", file("wrong.gbnf", bytes)), 1, cause);
    }
    assert_refused("generate --grammar missing.gbnf", 1, "\"missing.gbnf\": cannot read");
}

#[test]
fn memory_decides_whether_a_grammar_fits_and_never_the_text() {
    let words = ["--grammar-text", r#"root ::= "(" root ")""#, "-n", "20"];
    let mut outcomes: Vec<_> = (0..1500).step_by(25).map(|memory| tell(&words, memory)).collect();
    outcomes.dedup();
    assert_eq!(
        outcomes,
        [Err(Error::GrammarTooLarge), Err(Error::TextTooDeep), Ok("(".repeat(20))]
    );
}

/// The text of a command with `--save-state`, and the state.
fn saving(line: &str) -> (String, String) {
    let output = stdout(&format!("{line} --save-state"));
    let (text, state) = output.trim_end().rsplit_once('\n').unwrap();
    (text.into(), state.into())
}

#[test]
fn a_restored_state_reads_a_prompt_as_an_unbroken_story_would() {
    let (_, state) = saving("generate -p 'It is a' -n 0 -s 3 --repeat-penalty 1.5");
    let whole = stdout("generate -p 'It is a truth' -s 3 --repeat-penalty 1.5");
    assert_eq!(stdout(&format!("generate -p ' truth' --restore-state {state}")), whole);
}

#[test]
fn a_wrong_state_is_refused() {
    let (_, state) = saving("generate -n 3 --grammar grammars/json.gbnf");
    for (words, status, cause) in [
        (format!("{state} --temp 0.1"), 2, "drop the sampling flags"),
        (format!("{state} -s 1"), 2, "drop the sampling flags"),
        (format!("{state} --grammar grammars/character.gbnf"), 1, "grammar"),
        (state[..80].into(), 1, "cut short"),
        (state[..81].into(), 1, "not pairs of hexadecimal digits"),
        ("00".repeat(2049), 1, "over 2048 bytes"),
    ] {
        assert_refused(&format!("generate --restore-state {words}"), status, cause);
    }
}

#[test]
fn the_state_that_the_cortex_m0_saved_goes_on_with_the_recorded_tokens() {
    let sample: Value =
        serde_json::from_str(include_str!("../../../../tests/data/saved/m0.json")).unwrap();
    let mut sampler = restored(include_str!("../../../../tests/data/saved/m0.hex"));
    let file =
        npyz::NpyFile::new(&include_bytes!("../../../../tests/data/logits/gpt2.npy")[..]).unwrap();
    let logits: Vec<f32> = file.into_vec().unwrap();
    let tokens = sample["rows"].as_array().unwrap().iter().map(|row| {
        let row = logits.chunks(50_257).nth(row.as_u64().unwrap() as usize).unwrap();
        let token = sampler.sample(row).unwrap();
        sampler.accept(token).unwrap();
        token
    });
    assert_eq!(tokens.collect::<Value>(), sample["tokens"]);
}

#[test]
fn wrong_words_are_refused() {
    assert_refused("generate -n many", 2, "-n cannot take 'many'");
    assert_refused("generate --prompt", 2, "--prompt needs a value");
    assert_refused("generate -p It was", 2, "'was' belongs to no flag");
    assert_refused("generate -l 1024+1", 2, "below 1024");
    assert_refused("generate --repeat-penalty 2 --repeat-last-n 65", 2, "holds 64 tokens");
    assert_refused(&format!("generate --stop {}", "x".repeat(257)), 2, "at most 256 bytes");
    assert_refused(&format!("generate{}", " --stop x".repeat(17)), 2, "at most 16 stops");
}

#[test]
fn a_board_writes_the_same_text_and_state_or_refuses() {
    for line in [
        "-n 30 -s 1 -l 300+2 -l 44-inf --dry-multiplier 1 --repeat-penalty 1.2 --ignore-eos",
        "-n 30 -l 0+9 --min-new-tokens 9 --length-ramp 1.5 --dry-multiplier 1",
        "--max-new-tokens 200 --top-h 0.6 --smoothing-factor 0.3",
        "-n 50 --max-length 20 --mirostat 2",
    ] {
        let words: Vec<_> = line.split(' ').chain(["--save-state"]).collect();
        assert_eq!(stdout(&format!("generate {line} --save-state")), tell(&words, 0).unwrap());
    }
    for line in [
        "--dry-multiplier 1 --dry-sequence-breaker e",
        "--guidance-scale 2",
        "--encoder-repeat-penalty 2",
        "--encoder-no-repeat-ngram 2",
    ] {
        assert!(tell(&Vec::from_iter(line.split(' ')), 0).is_err(), "{line}");
        assert_ne!(stdout(&format!("generate -n 3 {line}")), "");
    }
    assert!(tell(&["--reasoning-budget", "2"], 0).is_err());
}
