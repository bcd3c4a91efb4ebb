//! Answers JSON Schema cases: `replay_schema [--time] CASES.jsonl`.
//!
//! Each line has `name`, `schema`, `vocab` (as for `replay_grammar`), `texts` and `walks`. The answer
//! says of each text whether every token was in its mask, and gives the tokens of each walk, or
//! `null` if its limit is too small. `--time` adds the microseconds of compiling and of each mask.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use picosampler::grammar::{Constrained, Grammar, MatchError, Matcher};
use picosampler::vocabulary::Vocabulary;
use picosampler::{Chain, Sampler};
use picosampler_schema::Compiler;
use serde_json::value::RawValue;
use serde_json::{Value, from_str, json};
use testkit::grammar::cases::{self, Result};

const STORAGE_WORDS: usize = 65_535;

/// The schema stays text, so that its keys keep their order.
type Case<'t> = HashMap<String, &'t RawValue>;
/// Files of logits, by their paths.
type Logits = HashMap<String, Vec<Vec<f32>>>;

fn main() -> ExitCode {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|it| it == "--time");
    let [path] = paths.as_slice() else {
        eprintln!("usage: replay_schema [--time] CASES.jsonl");
        return ExitCode::from(2);
    };
    let outcome = replay(Path::new(path), !flags.is_empty());
    outcome
        .inspect_err(|error| eprintln!("error: {path}: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn field<'t>(case: &Case<'t>, key: &str) -> Result<&'t str> {
    Ok(case.get(key).ok_or(format!("a case has no \"{key}\""))?.get())
}

fn replay(path: &Path, timed: bool) -> Result<()> {
    let (mut tables, mut logits) = (HashMap::new(), Logits::new());
    let text = files::text::read(path, 1 << 30)?;
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let case: Case<'_> = from_str(line)?;
        let vocabulary = path.with_file_name("").join(from_str::<String>(field(&case, "vocab")?)?);
        if !tables.contains_key(&vocabulary) {
            tables.insert(vocabulary.clone(), cases::vocabulary_table(&vocabulary)?);
        }
        let vocabulary = Vocabulary::from_trusted_bytes(&tables[&vocabulary])?;
        let answer = answer(&case, vocabulary, &mut logits, timed);
        let mut answer = answer.unwrap_or_else(|error| json!({"error": error.to_string()}));
        answer["name"] = from_str(field(&case, "name")?)?;
        writeln!(std::io::stdout(), "{answer}")?;
    }
    Ok(())
}

fn answer(
    case: &Case<'_>,
    vocabulary: Vocabulary<'_>,
    logits: &mut Logits,
    timed: bool,
) -> Result<Value> {
    let start = Instant::now();
    let compiled = Compiler::new().schema(field(case, "schema")?)?;
    let grammar = compiled.grammar();
    let compile_micros = micros_since(start);

    let list = |key| field(case, key).unwrap_or("[]");
    let texts: Vec<Vec<u32>> = from_str(list("texts"))?;
    let follow = |text: &Vec<u32>| follow(grammar, vocabulary, text);
    let (accepted, micros): (Vec<_>, Vec<_>) = texts.iter().map(follow).collect::<Result<_>>()?;
    let walks: Vec<Value> = from_str(list("walks"))?;
    let walks = walks.iter().map(|it| walk(grammar, vocabulary, it, logits));
    let mut answer = json!({
        "accepted": accepted,
        "walks": walks.collect::<Result<Vec<_>>>()?,
        "table_bytes": compiled.as_bytes().len(),
        "warnings": compiled.warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
    });
    if timed {
        (answer["compile_micros"], answer["micros"]) = (json!(compile_micros), json!(micros));
    }
    Ok(answer)
}

fn micros_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e6
}

/// Whether each token was in its mask, and the time of each mask.
fn follow(
    grammar: Grammar<'_>,
    vocabulary: Vocabulary<'_>,
    tokens: &[u32],
) -> Result<(bool, Vec<f64>)> {
    let mut matcher = Matcher::new(grammar, vocabulary, vec![0; STORAGE_WORDS])?;
    let (mut mask, mut micros) = (vec![0; vocabulary.mask_words()], Vec::new());
    for &token in tokens {
        let start = Instant::now();
        matcher.fill_mask(&mut mask)?;
        micros.push(micros_since(start));
        if mask.get(token as usize / 32).is_none_or(|word| word >> (token % 32) & 1 == 0) {
            return Ok((false, micros));
        }
        matcher.accept(token)?;
    }
    Ok((true, micros))
}

fn walk(
    grammar: Grammar<'_>,
    vocabulary: Vocabulary<'_>,
    walk: &Value,
    logits: &mut Logits,
) -> Result<Option<Vec<u32>>> {
    let number = |value: &Value| value.as_u64().ok_or("a walk needs a row, a seed and max_tokens");
    let file = walk["logits"]["file"].as_str().ok_or("a walk needs a file of logits")?;
    if !logits.contains_key(file) {
        logits.insert(file.into(), files::npy::read_rows(Path::new(file))?);
    }
    let row = logits[file].get(number(&walk["logits"]["row"])? as usize).ok_or("no such row")?;
    let limit = u32::try_from(number(&walk["max_tokens"])?)?;

    let mut matcher =
        Matcher::new(grammar, vocabulary, vec![0; STORAGE_WORDS + grammar.limit_words()])?;
    match matcher.set_limit(Some(limit)) {
        Err(MatchError::LimitTooSmall { .. }) => return Ok(None),
        outcome => outcome?,
    }
    let sampler: Sampler = Sampler::new(Chain::new().dist(), number(&walk["seed"])?)?;
    let mut sampler =
        Constrained::new(sampler, matcher).with_mask_buffer(vec![0; vocabulary.mask_words()]);
    let mut tokens = Vec::new();
    while tokens.len() < limit as usize && !tokens.last().is_some_and(|&it| vocabulary.is_end(it)) {
        let token = sampler.sample(row.as_slice())?;
        sampler.accept(token, true)?;
        tokens.push(token);
    }
    Ok(Some(tokens))
}
