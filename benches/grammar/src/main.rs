//! Times full masks and whole steps beside llama.cpp and llguidance, and prints Markdown tables.
//!
//! `cargo xtask bench` prepares its arguments: `grammar CASES.jsonl LOGITS.npy FOLDER`, or
//! `schema SCHEMAS.jsonl VOCABULARY.json`.

mod engines;
mod measure;
mod scaling;
mod schemas;

use std::path::Path;

use engines::Llama;
use harness::Recording;
use measure::{ROOMY, SMALL, Subject, Timing, verdict};
use picosampler::vocabulary::Vocabulary;
use testkit::grammar::cases::{self, Result};

const LEAST_SPEED_UP: f64 = 30.0;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let report = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["grammar", cases, logits, folder] => {
            grammars(cases.as_ref(), logits.as_ref(), folder.as_ref())
        }
        ["schema", schemas, vocabulary] => schemas::report(schemas.as_ref(), vocabulary.as_ref()),
        _ => Err("run this through `cargo xtask bench --suite grammar,schema`".into()),
    };
    println!("{}", report?);
    Ok(())
}

fn grammars(cases: &Path, logits: &Path, folder: &Path) -> Result<String> {
    let cases = cases::read(cases)?;
    // llama.cpp goes first: it allocates for every token, so a fragmented heap would slow it.
    let llama = Llama::load(&folder.join("vocabulary.gguf"))?;
    let baselines = cases.iter().map(|case| measure::masks(case, || llama.matcher(case)));
    let baselines = baselines.collect::<Result<Vec<_>>>()?;

    let table = cases::vocabulary_table(&cases.first().ok_or("there are no cases")?.vocabulary)?;
    let vocabulary = Vocabulary::from_bytes(&table)?;
    let factory = engines::llguidance_factory(vocabulary)?;
    let rows = Recording::load(logits)?.rows;
    let (mut masks, mut steps) = (String::new(), String::new());
    for (case, baseline) in cases.iter().zip(&baselines) {
        let lark = std::fs::read_to_string(folder.join(format!("{}.lark", case.name)))?;
        let llguidance = || Ok(engines::llguidance(&factory, &lark));
        let mut storage = Vec::new();
        let grammar = case.compile(vocabulary, &mut storage)?;
        let subject = Subject { case, grammar, vocabulary };
        masks += &mask_line(&subject, baseline, &measure::masks(case, llguidance)?)?;
        let peers = measure::steps(case, &rows, || Ok((llguidance()?, llama.default_chain())))?;
        steps += &step_line(&subject, &rows, &peers)?;
    }

    let scaling = scaling::report(vocabulary, &rows)?;
    Ok(format!(
        "
## Grammar masks over GPT-2's tokens: microseconds, mean / worst

| Case | llama.cpp | llguidance | ours, 2.5 KB | ours, 32 KB | llama.cpp / ours, 2.5 KB \
| Target (≥ {LEAST_SPEED_UP}) | llguidance's time, 32 KB |
|---|---|---|---|---|---|---|---|
{masks}
## Constrained steps with the default chain, on GPT-2's rows: microseconds, mean / worst

| Case | llguidance + llama.cpp | ours, 2.5 KB, no mask buffer | peers / ours | Target (> 1) \
| ours, 32 KB, mask buffer | peers / ours | Target (> 1) |
|---|---|---|---|---|---|---|---|
{steps}
{scaling}
`cargo xtask budgets json` measures the RAM that a grammar adds."
    ))
}

fn mask_line(subject: &Subject<'_>, llama: &Timing, llguidance: &Timing) -> Result<String> {
    let (name, small, roomy) = (&subject.case.name, subject.masks(SMALL)?, subject.masks(ROOMY)?);
    let speed_up = llama.mean / small.mean;
    Ok(format!(
        "| `{name}` | {llama} | {llguidance} | {small} | {roomy} | {speed_up:.0} | {} | {} |\n",
        verdict(speed_up >= LEAST_SPEED_UP),
        verdict(roomy.mean <= llguidance.mean),
    ))
}

fn step_line(subject: &Subject<'_>, rows: &[harness::Row], peers: &Timing) -> Result<String> {
    let judged = |ours: Timing| {
        let speed_up = peers.mean / ours.mean;
        format!("{ours} | {speed_up:.1} | {}", verdict(speed_up > 1.0))
    };
    let bare = judged(subject.steps(rows, SMALL, 0)?);
    let buffered = judged(subject.steps(rows, ROOMY, subject.vocabulary.mask_words())?);
    Ok(format!("| `{}` | {peers} | {bare} | {buffered} |\n", subject.case.name))
}
