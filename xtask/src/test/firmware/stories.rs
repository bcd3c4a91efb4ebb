//! Every board, and the NEON build, must write the host's bytes.

use std::env;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{
    programs::{Board, Host},
    state,
};
use crate::paths;

/// Each command's flags, its prompt, and its exit status.
const COMMANDS: &[(&str, &str, i32)] = &[
    ("-n 200", "It is a truth", 0),
    ("-n 60 -s 1", "It is a truth", 0),
    ("-n 60 -s 4000000000 --top-k 0 --top-p 1 --min-p 0 --temp 1.3", "", 0),
    (
        "-n 60 -s 2 --top-k 0 --top-p 0.99 --min-p 0",
        "\"Oh!\" said Mrs. Bennet's\r\n\t\\n $'x' `y`",
        0,
    ),
    (
        "-n 90 -s 3 --repeat-penalty 1.2 --presence-penalty 0.3 --dry-multiplier 0.8",
        "no, no, no,",
        0,
    ),
    (
        "-n 40 -s 4 --top-k 0 --typical 0.9 --top-nsigma 3",
        "Café 🙂 \u{3}\u{4}\u{8}\u{1b}[A\u{7f}",
        0,
    ),
    ("-n 40 -s 5 --xtc-probability 0.5 --dynatemp-range 0.5 --ignore-eos", "--help", 0),
    ("-n 40 -s 6 --mirostat 1", "Emma", 0),
    ("-n 40 -s 7 --mirostat 2", "Emma", 0),
    ("-n 10 --temp 0 -l 1000+inf", "> ", 0),
    ("-n 200 --stop never --stop .", "It is a truth", 0),
    ("-n 60 --stop truth~ --stop e~", "It is a", 0),
    ("-n 20 --grammar-text root::=[^e]*", "--grammar", 0),
    ("-n 30 -s 8 --grammar=grammars/json.gbnf --top-k 0 --typical 0.9 --dry-multiplier 1", "He", 0),
    ("--grammar-text root::=missing", "Emma", 1),
    ("--restore-state 7073535301", "Emma", 1),
    ("-n 0", "Emma", 0),
    ("--top-p 2", "Emma", 2),
    ("--no-such-flag", "Emma", 2),
];

/// These must give JSON, with each of [`JSON_SEEDS`].
const JSON_GRAMMARS: [&str; 2] = ["grammars/json.gbnf", "grammars/character.gbnf"];
const JSON_SEEDS: [&str; 3] = ["1", "2", "3"];

/// Lines that the console must refuse, each with part of the message.
const BAD_LINES: [(&[u8], &str); 5] = [
    (b"--dry-multiplier 1 --dry-sequence-breaker e", "too many tokens"),
    (b"--top-p 2", "top-p"),
    (b"-p 'open", "inside quotes"),
    (b"-p \xff", "not UTF-8"),
    (&[b'x'; 17_000], "longer than"),
];

pub fn run() -> Result<()> {
    // The commands name files in the checkout.
    env::set_current_dir(paths::root())?;
    let host = Host::build()?;
    super::on_each_chip(|chip| {
        let board = Board::build(chip)?;
        for &(flags, prompt, status) in COMMANDS {
            let words: Vec<_> = flags.split(' ').chain(["--prompt", prompt]).collect();
            let has_text = !board.agree(&host, &words)?.is_empty();
            let output = host.generate(&words)?;
            let is_sound = output.status.code() == Some(status);
            ensure!(
                is_sound && has_text == (status == 0 && flags != "-n 0"),
                "{words:?}: {output:?}"
            );
        }
        for (grammar, seed) in JSON_GRAMMARS.iter().flat_map(|&g| JSON_SEEDS.map(|seed| (g, seed)))
        {
            let text = board.agree(&host, &["--grammar", grammar, "-s", seed, "-n", "500"])?;
            serde_json::from_str::<Value>(&text).with_context(|| format!("not JSON: {text}"))?;
        }
        refuse_large_grammars(&board)?;
        compare_traces(&board, &host)?;
        state::check(&board, &host)?;
        converse(&board, &host)?;
        eprintln!(
            "{}: the stories, JSON, traces, saved states and a session match the host",
            chip.title
        );
        Ok(())
    })
}

/// Each of the three things that share a board's memory can outgrow it.
fn refuse_large_grammars(board: &Board) -> Result<()> {
    for (grammar, status, message) in [
        (format!("root ::= . #{:17000}", ""), 2, "is longer than"),
        (format!("root ::= \"{:3000}\"", ""), 1, "does not fit"),
        (r#"root ::= "a" root "b" | "a" root "c""#.to_owned(), 1, "used up the memory"),
    ] {
        let (found, _, logs) = board.generate(&["-n", "2000", "--grammar-text", &grammar])?;
        ensure!(found == status && logs.contains(message), "expected `{message}`:\n{logs}");
    }
    Ok(())
}

/// The board's defmt log must have the host's counts, and the trace must not change the text.
fn compare_traces(board: &Board, host: &Host) -> Result<()> {
    let words = ["--trace", "-n", "5", "--typical", "0.9", "--grammar-text", "root ::= [^e]*"];
    let expected = String::from_utf8(host.generate(&words)?.stderr)?;
    let (_, text, logs) = board.generate(&words)?;
    let counts = logs.lines().filter_map(|line| line.strip_prefix("[INFO ] "));
    let counts = counts.filter(|line| line.contains(" left "));
    ensure!(expected.starts_with("top_k left 40\n") && counts.eq(expected.lines()), "{logs}");
    ensure!(text == host.generate(&words[1..])?.stdout, "the trace changed the text");
    Ok(())
}

/// Types each bad line, and after it a good one, with a slip and with each line ending in turn.
fn converse(board: &Board, host: &Host) -> Result<()> {
    let words = ["-n", "12", "-p", "It is a truth"];
    let story = String::from_utf8(host.generate(&words)?.stdout)?;
    let good = words.iter().map(|word| format!(" '{word}'")).collect::<String>() + "é\x7fx\x08";
    let mut keys = Vec::new();
    for ((bad, _), ending) in BAD_LINES.iter().zip(["\r", "\n", "\r\n"].iter().cycle()) {
        keys.extend([bad, ending.as_bytes(), good.as_bytes(), ending.as_bytes()].concat());
    }
    let screen = board.converse(keys)?;
    let answers = screen.split("\n> ").filter_map(|turn| Some(turn.split_once('\n')?.1));
    let answers: Vec<_> = answers.skip(1).filter(|answer| !answer.is_empty()).collect();
    ensure!(answers.len() == 2 * BAD_LINES.len(), "the session went:\n{screen}");
    for ((_, message), [refusal, text]) in BAD_LINES.iter().zip(answers.as_chunks().0) {
        ensure!(refusal.starts_with("error: ") && refusal.contains(message), "got `{refusal}`");
        ensure!(text.trim_end() == story.trim_end(), "got `{text}`");
    }
    Ok(())
}
