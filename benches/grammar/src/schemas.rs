//! Real JSON Schemas beside llguidance: compiling them, and the masks along their valid instances.

use std::path::Path;

use llguidance::ParserFactory;
use llguidance::api::TopLevelGrammar;
use picosampler::grammar::Matcher;
use picosampler::vocabulary::Vocabulary;
use picosampler_schema::Compiler;
use serde_json::Value;
use testkit::grammar::cases::{self, Result};

use crate::engines::{self, Engine, timed};
use crate::measure::{ROOMY, spell, verdict};

const RUNS: usize = 3;
const LEAST_MEAN_SPEED_UP: f64 = 2.0;
const MOST_TABLE_BYTES: f64 = 4096.0;

/// Microseconds, for one engine.
#[derive(Default)]
struct Times {
    compiling: Vec<f64>,
    masks: Vec<f64>,
}

pub fn report(schemas: &Path, vocabulary: &Path) -> Result<String> {
    let table = cases::vocabulary_table(vocabulary)?;
    let vocabulary = Vocabulary::from_bytes(&table)?;
    let factory = engines::llguidance_factory(vocabulary)?;
    let (mut times, mut sizes) = ([Times::default(), Times::default()], Vec::new());
    for line in std::fs::read_to_string(schemas)?.lines() {
        sizes.extend(measure(&serde_json::from_str(line)?, vocabulary, &factory, &mut times)?);
    }
    let [ours, theirs] = &times;
    if ours.masks.is_empty() {
        return Err("no instance is accepted by both engines".into());
    }
    let row = |name: &str, figure: fn(&Times) -> f64, least: Option<f64>| {
        let (ours, theirs) = (figure(ours), figure(theirs));
        let target = least.map(|least| format!("{} (≥ {least})", verdict(theirs / ours >= least)));
        let (ratio, target) = (theirs / ours, target.unwrap_or_default());
        format!("| {name} | {ours:.1} | {theirs:.1} | {ratio:.1} | {target} |\n")
    };
    let rows = [
        row("Mask, mean", |it| mean(&it.masks), Some(LEAST_MEAN_SPEED_UP)),
        row("Mask, median", |it| percentile(&it.masks, 50), None),
        row("Mask, 99th percentile", |it| percentile(&it.masks, 99), Some(1.0)),
        row("Compiling, median", |it| percentile(&it.compiling, 50), Some(1.0)),
    ];
    let (size, name) = (percentile(&sizes, 50), schemas.file_name().unwrap_or_default().display());
    Ok(format!(
        "
## {} schemas of `{name}`, and {} masks: microseconds

| | Ours, 32 KB | llguidance | llguidance / ours | Target |
|---|--:|--:|--:|---|
{}
Our median table, over the {} schemas that we compile, has {size} bytes: {} (< {MOST_TABLE_BYTES}).",
        ours.compiling.len(),
        ours.masks.len(),
        rows.concat(),
        sizes.len(),
        verdict(size < MOST_TABLE_BYTES),
    ))
}

/// Adds the times of what both engines take, and returns the size of our table if there is one.
fn measure(
    case: &Value,
    vocabulary: Vocabulary<'_>,
    factory: &ParserFactory,
    times: &mut [Times; 2],
) -> Result<Option<f64>> {
    let text = case["schema"].to_string();
    let Ok(compiled) = Compiler::new().schema(&text) else { return Ok(None) };
    let size = Some(compiled.as_bytes().len() as f64);
    let start = |grammar| Matcher::new(grammar, vocabulary, vec![0; ROOMY]);
    let ours = || -> Result<bool> {
        let compiled = Compiler::new().schema(&text)?;
        Ok(Matcher::new(compiled.grammar(), vocabulary, vec![0; ROOMY])?.is_complete())
    };
    let theirs = || -> Result<_> {
        let grammar = TopLevelGrammar::from_json_schema(serde_json::from_str(&text)?);
        Ok(llguidance::Matcher::new(Ok(factory.create_parser(grammar)?)))
    };
    let Ok(unused) = theirs() else { return Ok(size) };
    times[0].compiling.push(cases::median((0..RUNS).map(|_| timed(ours).1)));
    times[1].compiling.push(cases::median((0..RUNS).map(|_| timed(theirs).1)));

    let tests = case["tests"].as_array().ok_or("a case has no tests")?;
    for test in tests.iter().filter(|test| test["valid"] == true) {
        let mut tokens = spell(print(&test["data"]).as_bytes(), vocabulary)?;
        tokens.extend(vocabulary.end_tokens().next());
        let words = vocabulary.mask_words();
        let ours = masks(&tokens, words, || start(compiled.grammar()).ok());
        if let Some(both) = ours.zip(masks(&tokens, words, || Some(unused.deep_clone()))) {
            times[0].masks.extend(both.0);
            times[1].masks.extend(both.1);
        }
    }
    Ok(size)
}

/// Each mask's median over fresh matchers; `None` if one lacks its token.
fn masks<E: Engine>(
    tokens: &[u32],
    words: usize,
    fresh: impl Fn() -> Option<E>,
) -> Option<Vec<f64>> {
    let (mut times, mut mask) = (vec![Vec::new(); tokens.len()], vec![0; words]);
    for _ in 0..RUNS {
        let mut engine = fresh()?;
        for (times, &token) in times.iter_mut().zip(tokens) {
            times.push(engine.mask(&mut mask).ok()?);
            let is_allowed = mask[token as usize / 32] >> (token % 32) & 1 == 1;
            is_allowed.then(|| engine.accept(token).ok())??;
        }
    }
    Some(times.into_iter().map(|it| cases::median(it.into_iter())).collect())
}

/// JSON with a space after each comma and colon, as models mostly write it.
fn print(value: &Value) -> String {
    let member = |(key, value): (&String, _)| format!("{}: {}", Value::from(&**key), print(value));
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(print)).join(", ")),
        Value::Object(map) => format!("{{{}}}", Vec::from_iter(map.iter().map(member)).join(", ")),
        _ => value.to_string(),
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn percentile(values: &[f64], percent: usize) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}
