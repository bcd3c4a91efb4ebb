//! Times full masks beside llama.cpp and llguidance, and prints a Markdown table.
//!
//! Usage: `picosampler-grammar-bench TOKENIZER.json FOLDER`, after `prepare.py` with the same two.

#[path = "../../../tests/grammar/cases.rs"]
mod cases;
mod engines;
#[path = "../../../examples/vocabulary/tokenizer.rs"]
mod tokenizer;

use std::path::Path;

use cases::{Case, Result};
use engines::{Engine, Llama};
use picosampler::grammar::Matcher;
use picosampler::vocabulary::Vocabulary;

const TOKENS: usize = 50_257;
const END: u32 = 50_256;
/// Each step's time is the median over this many matchers, every one starting with an empty cache.
const RUNS: usize = 7;
const STORAGE_WORDS: [(&str, usize); 2] = [("2.5 KB", 1280), ("32 KB", 16_384)];

struct Timing {
    mean: f64,
    worst: f64,
    /// How many masks are not the expected ones.
    differing: usize,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [tokenizer, folder] = arguments.as_slice() else {
        return Err("usage: picosampler-grammar-bench TOKENIZER.json FOLDER".into());
    };
    let folder = Path::new(folder);
    let cases = cases::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("cases.jsonl"))?;
    // llama.cpp goes first: it allocates for every token, so a fragmented heap would slow it.
    let llama = Llama::load(&folder.join("vocabulary.gguf"))?;
    let baselines = cases.iter().map(|case| measure(case, || llama.matcher(case)));
    let baselines = baselines.collect::<Result<Vec<_>>>()?;

    let tokens = tokenizer::read(&std::fs::read_to_string(tokenizer)?)?;
    if tokens.len() != TOKENS
        || !tokens[END as usize].is_special
        || tokens[END as usize].name != "<|endoftext|>"
    {
        return Err("give GPT-2's tokenizer.json".into());
    }
    let tokens: Vec<_> = tokens.into_iter().map(|token| token.bytes).collect();
    let table = cases::build_table(&tokens, &[END])?;
    let vocabulary = Vocabulary::from_bytes(&table)?;
    let factory = engines::llguidance_factory(&tokens, END)?;

    println!(
        "| Case | Engine | Mean µs | Worst µs | Times llama.cpp's speed | Masks that differ |"
    );
    println!("|---|---|---|---|---|---|");
    for (case, baseline) in cases.iter().zip(&baselines) {
        let lark = std::fs::read_to_string(folder.join(format!("{}.lark", case.name)))?;
        let llguidance = measure(case, || Ok(engines::llguidance(&factory, &lark)))?;
        compare(case, vocabulary, baseline, &llguidance)?;
    }
    Ok(())
}

fn compare(
    case: &Case,
    vocabulary: Vocabulary<'_>,
    baseline: &Timing,
    llguidance: &Timing,
) -> Result<()> {
    let print = |engine: &str, Timing { mean, worst, differing }: &Timing| {
        let (name, ratio) = (&case.name, baseline.mean / mean);
        println!("| `{name}` | {engine} | {mean:.1} | {worst:.1} | {ratio:.0} | {differing} |");
    };
    print("llama.cpp", baseline);
    print("llguidance", llguidance);

    let mut storage = Vec::new();
    let grammar = case.compile(vocabulary, &mut storage)?;
    for (label, size) in STORAGE_WORDS {
        let timing = measure(case, || Ok(Matcher::new(grammar, vocabulary, vec![0; size])?))?;
        if timing.differing > 0 {
            return Err(format!("picosampler gives wrong masks for {}", case.name).into());
        }
        print(&format!("picosampler, {label}"), &timing);
    }
    Ok(())
}

fn measure<E: Engine>(case: &Case, fresh: impl Fn() -> Result<E>) -> Result<Timing> {
    let expected = case.expect.as_ref().ok_or("the case has no expected masks")?;
    let mut times = vec![Vec::new(); expected.len()];
    let (mut mask, mut differing) = (vec![0; TOKENS.div_ceil(32)], 0);
    for _ in 0..RUNS {
        let mut engine = fresh()?;
        differing = 0;
        for (step, times) in times.iter_mut().enumerate() {
            times.push(engine.mask(&mut mask)?);
            differing += usize::from(cases::summarise(&mask) != expected[step]);
            if let Some(&token) = case.tokens.get(step) {
                engine.accept(token)?;
            }
        }
    }
    let medians: Vec<_> = times.into_iter().map(|it| cases::median(it.into_iter())).collect();
    let mean = medians.iter().sum::<f64>() / medians.len() as f64;
    Ok(Timing { mean, worst: medians.into_iter().fold(0.0, f64::max), differing })
}
