//! Times full masks and whole steps beside llama.cpp and llguidance, and prints Markdown tables.
//!
//! `cargo xtask bench --suite grammar` prepares its arguments: `CASES.jsonl LOGITS.npy FOLDER`.

mod engines;
mod measure;

use std::path::Path;

use engines::Llama;
use harness::Recording;
use measure::Timing;
use picosampler::grammar::{Constrained, Grammar, Matcher};
use picosampler::vocabulary::Vocabulary;
use picosampler::{Chain, Sampler};
use testkit::grammar::cases::{self, Case, Result};

/// Words of a matcher's storage: the least that is advised for JSON, and a roomy cache.
const SMALL: usize = 1280;
const ROOMY: usize = 16_384;
const LEAST_SPEED_UP: f64 = 30.0;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [cases, logits, folder] = arguments.as_slice() else {
        return Err("run this through `cargo xtask bench --suite grammar`".into());
    };
    let (cases, folder) = (cases::read(Path::new(cases))?, Path::new(folder));
    // llama.cpp goes first: it allocates for every token, so a fragmented heap would slow it.
    let llama = Llama::load(&folder.join("vocabulary.gguf"))?;
    let baselines = cases.iter().map(|case| measure::masks(case, || llama.matcher(case)));
    let baselines = baselines.collect::<Result<Vec<_>>>()?;

    let table = cases::vocabulary_table(&cases.first().ok_or("there are no cases")?.vocabulary)?;
    let vocabulary = Vocabulary::from_bytes(&table)?;
    let factory = engines::llguidance_factory(vocabulary)?;
    let rows = Recording::load(Path::new(logits))?.rows;
    let (mut masks, mut steps) = (String::new(), String::new());
    for (case, baseline) in cases.iter().zip(&baselines) {
        let lark = std::fs::read_to_string(folder.join(format!("{}.lark", case.name)))?;
        let llguidance = || Ok(engines::llguidance(&factory, &lark));
        let mut storage = Vec::new();
        let grammar = case.compile(vocabulary, &mut storage)?;
        let subject = Subject { case, grammar, vocabulary };
        masks += &subject.mask_line(baseline, &measure::masks(case, llguidance)?)?;
        let peers = measure::steps(case, &rows, || Ok((llguidance()?, llama.default_chain())))?;
        steps += &subject.step_line(&rows, &peers)?;
    }

    println!(
        "
## Grammar masks over GPT-2's tokens: microseconds, mean / worst

| Case | llama.cpp | llguidance | ours, 2.5 KB | ours, 32 KB | llama.cpp / ours, 2.5 KB \
| Target (≥ {LEAST_SPEED_UP}) | llguidance's time, 32 KB |
|---|---|---|---|---|---|---|---|
{masks}
## Constrained steps with the default chain, on GPT-2's rows: microseconds, mean / worst

| Case | llguidance + llama.cpp | ours, 2.5 KB, no mask buffer | ours, 32 KB, mask buffer \
| peers / ours, 32 KB | Target (> 1) |
|---|---|---|---|---|---|
{steps}
`cargo xtask budgets json` measures the RAM that a grammar adds."
    );
    Ok(())
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

struct Subject<'a> {
    case: &'a Case,
    grammar: Grammar<'a>,
    vocabulary: Vocabulary<'a>,
}

impl Subject<'_> {
    fn matcher(&self, words: usize) -> Result<Matcher<'_, Vec<u16>>> {
        Ok(Matcher::new(self.grammar, self.vocabulary, vec![0; words])?)
    }

    fn mask_line(&self, llama: &Timing, llguidance: &Timing) -> Result<String> {
        let name = &self.case.name;
        let time = |words| measure::masks(self.case, || self.matcher(words));
        let (small, roomy) = (time(SMALL)?, time(ROOMY)?);
        if small.differing + roomy.differing > 0 {
            return Err(format!("picosampler gives wrong masks for {name}").into());
        }
        let speed_up = llama.mean / small.mean;
        Ok(format!(
            "| `{name}` | {llama} | {llguidance} | {small} | {roomy} | {speed_up:.0} | {} | {} |\n",
            verdict(speed_up >= LEAST_SPEED_UP),
            verdict(roomy.mean <= llguidance.mean),
        ))
    }

    fn step_line(&self, rows: &[harness::Row], peers: &Timing) -> Result<String> {
        let time = |words, mask_words| {
            measure::steps(self.case, rows, || {
                let sampler =
                    Constrained::new(Sampler::new(Chain::llama_cpp(), 42)?, self.matcher(words)?);
                Ok(sampler.with_mask_buffer(vec![0; mask_words]))
            })
        };
        let (lazy, buffered) = (time(SMALL, 0)?, time(ROOMY, self.vocabulary.mask_words())?);
        let (name, speed_up) = (&self.case.name, peers.mean / buffered.mean);
        let verdict = verdict(speed_up > 1.0);
        Ok(format!("| `{name}` | {peers} | {lazy} | {buffered} | {speed_up:.1} | {verdict} |\n"))
    }
}
