//! `--config`, with files as they are saved.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::{env, fs};

use serde_json::Value;

use crate::command::{ROOT, assert_refused, command, stdout};

const CONFIGS: &str = "tests/data/configs";

/// A new file with these bytes, quoted for a command.
pub fn saved(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("config-{name}"));
    fs::write(&path, bytes).unwrap();
    format!("'{}'", path.display())
}

/// With numbers as `f32`, and a `min_keep` of 0 as the 1 that it acts as.
fn plain(value: &Value) -> Value {
    let field = |(key, value): (&String, &Value)| match key == "min_keep" && value == 0 {
        true => (key.clone(), 1.0.into()),
        false => (key.clone(), plain(value)),
    };
    match value {
        Value::Number(number) => (number.as_f64().unwrap() as f32).into(),
        Value::Array(items) => items.iter().map(plain).collect(),
        Value::Object(fields) => Value::Object(fields.iter().map(field).collect()),
        _ => value.clone(),
    }
}

fn encodings(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}\r\n{}\r\n\r\n", text.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    [text.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows.into()]
}

fn is_beyond_reading(name: &str) -> bool {
    name.starts_with("flags-compose-") || name.starts_with("flags-shell-") || name.ends_with(".ini")
}

/// `PICOSAMPLER_CONFIGS` names another folder of files to check.
#[test]
fn each_file_gives_its_expected_chain_however_it_is_saved() {
    let folder = Path::new(ROOT).join(env::var_os("PICOSAMPLER_CONFIGS").unwrap_or(CONFIGS.into()));
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    let expected: serde_json::Map<_, _> = serde_json::from_str(&read("expected.json")).unwrap();
    assert!(expected.len() > 5);
    for (name, expected) in &expected {
        for bytes in encodings(&read(name)) {
            let line = format!("sample --print-chain --config {}", saved("nameless", bytes));
            match expected["error"].as_str() {
                Some(word) => assert_refused(&line, 1, word),
                // Shell, YAML and INI are not read, so these may say what to paste instead.
                None if is_beyond_reading(name)
                    && !command(&line).output().unwrap().status.success() =>
                {
                    assert_refused(&line, 1, "; paste the");
                }
                None => {
                    let chain = serde_json::from_str(&stdout(&line)).unwrap();
                    assert_eq!(plain(&chain), plain(expected), "{name}");
                }
            }
        }
    }
}

#[test]
fn flags_override_the_files_wherever_they_stand() {
    let call = saved("call", r#"{"top_k": 7, "temperature": 2}"#);
    let files = format!("--config {CONFIGS}/ollama-assistant.Modelfile --config={call}");
    let flags = "--temp 0.5 --top-k 7 --top-p 0.9 --min-p 0";
    assert_eq!(stdout(&format!("sample --temp 0.5 {files} --print-flags")).trim(), flags);
    assert_eq!(stdout(&format!("sample {files} --temp .5")), stdout(&format!("sample {flags}")));
}

#[test]
fn a_later_file_or_a_flag_overrides_a_key_at_fault() {
    let model = saved("faulty", r#"{"num_beams": 4, "top_p": 2}"#);
    let files = format!("--config {model} --config {}", saved("cure", r#"{"num_beams": 1}"#));
    assert_refused(&format!("sample {files}"), 1, "faulty\": top_p cannot");
    let chain = stdout(&format!("sample {files} --top-p 1 --print-chain"));
    assert_eq!(chain, "[{\"stage\":\"greedy\"}]\n");
}

#[test]
fn generate_takes_a_files_settings_stops_and_length() {
    let text = "FROM a\nPARAMETER temperature 1.2\nPARAMETER seed 3\nPARAMETER num_predict 30";
    let config = format!("generate --config {}", saved("story", text));
    let story = stdout("generate --temp 1.2 --top-p 0.9 --min-p 0 --seed 3 -n 30");
    assert_eq!(stdout(&config), story);
    assert_ne!(stdout(&format!("{config} --seed 4")), story);
    assert!(stdout(&format!("{config} -n 2")).len() < story.len());

    let stopped = format!("{config} --config {}", saved("stopped", r#"{"stop": "e"}"#));
    assert_eq!(stdout(&stopped), story.split_once('e').unwrap().0);
    assert_eq!(stdout(&format!("{stopped} --stop @")), story);
    assert_eq!(stdout("generate -p --config"), stdout("generate -p=--config"));
    let bias = format!("generate --config {CONFIGS}/request-bias-object.json");
    assert_refused(&bias, 2, "logit_bias names token 2266");
}

#[test]
fn sample_applies_a_files_lists_and_says_what_it_cannot() {
    let text = r#"{"forced_bos_token_id": 7, "bad_words_ids": [[7, 7]]}"#;
    let line = format!("sample --row 0 --history 2 --config {}", saved("lists", text));
    let warnings = |line: &str| String::from_utf8(command(line).output().unwrap().stderr).unwrap();
    assert_eq!(crate::sample::tokens(&stdout(&line)), [7]);
    assert!(warnings(&format!("{line} --print-flags")).contains("banned_sequences is left out"));
}

#[test]
fn generate_keeps_a_whole_length_and_warns_of_one_past_its_history() {
    let file = saved("length", r#"{"max_length": 12, "no_repeat_ngram_size": 3}"#);
    let same = "generate --selector greedy --no-repeat-ngram 3";
    assert_eq!(
        stdout(&format!("generate --config {file}")),
        stdout(&format!("{same} --max-length 12"))
    );
    let warns = |line: String| {
        let warnings = command(&line).output().unwrap().stderr;
        String::from_utf8(warnings).unwrap().contains("holds only the newest 64")
    };
    assert!(warns(format!("generate --config {file} -n 65")) && warns(format!("{same} -n=65")));
    assert!(warns(same.into()));
    let longer = stdout(&format!("generate --config {file} -n 30"));
    assert_eq!(longer, stdout(&format!("{same} -n 30")));
    assert!(!warns(format!("generate --config {file}")) && !warns(format!("{same} -n 64")));
}

#[test]
fn an_unclear_file_asks_for_its_dialect() {
    let file = saved("unclear", r#"{"top_k": 7}"#);
    assert_refused(&format!("sample --config {file}"), 1, "--dialect");
    assert_eq!(
        stdout(&format!("sample --dialect request --config {file} --print-flags")),
        "--top-k 7\n"
    );
    let greedy = stdout(&format!("sample --config {file} --dialect hf --print-chain"));
    assert_eq!(greedy, "[{\"stage\":\"greedy\"}]\n");
    assert_refused(&format!("sample --config {file} --dialect yaml"), 2, "--dialect cannot take");
    assert_refused("sample --dialect hf", 2, "needs a --config");
    assert_refused("sample --config absent.json", 1, "absent.json");
}

#[test]
fn another_encoding_is_refused_only_where_it_matters() {
    let comment = saved("comment", b"# caf\xe9\n--top-k 7");
    assert_eq!(stdout(&format!("sample --print-flags --config {comment}")), "--top-k 7\n");
    let stop = saved("stop", b"PARAMETER stop caf\xe9");
    assert_refused(&format!("sample --config {stop}"), 1, "save the file as UTF-8");
}

#[test]
fn a_long_bias_list_need_not_be_sorted() {
    let bans: String = (0..2000).rev().map(|token| format!("-l {token}-inf\n")).collect();
    let output = stdout(&format!("sample --config {}", saved("bans", bans)));
    assert!(crate::sample::tokens(&output).iter().all(|&token| token >= 2000));
}

#[cfg(unix)]
#[test]
fn an_endless_pipe_is_refused() {
    let mut command = command("sample --config /dev/stdin");
    let child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while child.stdin.as_ref().unwrap().write_all(&[b' '; 4096]).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("limit of 4194304 bytes"));
}
