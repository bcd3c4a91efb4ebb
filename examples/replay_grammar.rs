//! Answers grammar conformance cases: `replay_grammar [--time] CASES.jsonl`.
//!
//! Each line has `name`, `grammar`, `root`, `tokens` and `vocab`, the path of a file like
//! `{"eos": [id], "tokens": [hex]}`. Each answer has the count and the sum of the allowed ids, at
//! the start and after every token. `--time` adds the microseconds that each mask took.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use picosampler::grammar::{Cause, Grammar, MatchError, Matcher};
use picosampler::vocabulary::Vocabulary;
use serde_json::{Value, json};
use testkit::grammar::cases::{self, Case, Result};

const STORAGE_WORDS: usize = 65_535;
/// Each time is the median over this many matchers, every one starting with an empty cache.
const TIMED_RUNS: usize = 7;

fn main() -> ExitCode {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|it| it == "--time");
    let [path] = paths.as_slice() else {
        eprintln!("usage: replay_grammar [--time] CASES.jsonl");
        return ExitCode::from(2);
    };
    match replay(Path::new(path), !flags.is_empty()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn replay(path: &Path, timed: bool) -> Result<()> {
    let mut tables = HashMap::new();
    for case in cases::read(path)? {
        let table = match tables.entry(case.vocabulary.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(cases::vocabulary_table(&case.vocabulary)?),
        };
        let mut answer = answer(&case, Vocabulary::from_bytes(table)?, timed);
        answer["name"] = json!(case.name);
        writeln!(std::io::stdout(), "{answer}")?;
    }
    Ok(())
}

fn answer(case: &Case, vocabulary: Vocabulary<'_>, timed: bool) -> Value {
    let refusal = |kind: &str, message: String| json!({"error": kind, "message": message});
    let mut storage = Vec::new();
    let grammar = match case.compile(vocabulary, &mut storage) {
        Ok(grammar) => grammar,
        Err(error) if error.cause == Cause::StorageFull => {
            return refusal("storage_full", error.to_string());
        }
        Err(error) => return refusal("invalid_grammar", error.to_string()),
    };
    let runs = (0..if timed { TIMED_RUNS } else { 1 }).map(|_| run(case, grammar, vocabulary));
    let runs = match runs.collect::<std::result::Result<Vec<_>, _>>() {
        Ok(runs) => runs,
        Err(error @ MatchError::Forbidden(_)) => {
            return refusal("forbidden_token", error.to_string());
        }
        Err(error) => return refusal("storage_full", error.to_string()),
    };
    let mut answer = json!({"masks": runs[0].iter().map(|step| step.summary).collect::<Vec<_>>()});
    if timed {
        let micros = |step: usize| cases::median(runs.iter().map(|run| run[step].micros));
        answer["micros"] = (0..runs[0].len()).map(micros).collect();
    }
    answer
}

struct Step {
    summary: [u64; 2],
    micros: f64,
}

fn run(
    case: &Case,
    grammar: Grammar<'_>,
    vocabulary: Vocabulary<'_>,
) -> std::result::Result<Vec<Step>, MatchError> {
    let mut matcher = Matcher::new(grammar, vocabulary, vec![0; STORAGE_WORDS])?;
    let mut mask = vec![0; vocabulary.mask_words()];
    let mut steps = Vec::new();
    for token in case.tokens.iter().map(Some).chain([None]) {
        let start = Instant::now();
        matcher.fill_mask(&mut mask)?;
        let micros = start.elapsed().as_secs_f64() * 1e6;
        steps.push(Step { summary: cases::summarise(&mask), micros });
        if let Some(&token) = token {
            matcher.accept(token)?;
        }
    }
    Ok(steps)
}
