//! Grammars that a plain set of stacks cannot follow: shared prefixes, and thousands of words.

use std::collections::BTreeSet;
use std::path::PathBuf;

use harness::Row;
use picosampler::grammar::Matcher;
use picosampler::vocabulary::Vocabulary;
use testkit::grammar::cases::{self, Case, Result};

use crate::measure::{ROOMY, SMALL, Subject, spell, verdict};

const DEPTH: usize = 50;
const MOST_SLOWDOWN: f64 = 5.0;
const WORD_COUNTS: [usize; 3] = [300, 5000, 10_000];
const MOST_MICROS: f64 = 1000.0;

macro_rules! grammar {
    ($name:literal) => {
        include_str!(concat!("../../../tests/data/grammar/", $name, ".gbnf"))
    };
}

pub fn report(vocabulary: Vocabulary<'_>, rows: &[Row]) -> Result<String> {
    let sums = "12+3*(".repeat(DEPTH) + "456" + &")/7-8".repeat(DEPTH);
    let lists =
        r#"{"key": [1, "#.repeat(DEPTH / 2) + "null" + &r#"], "a b": true}"#.repeat(DEPTH / 2);
    let sums =
        prefix_line("sums", [grammar!("sums"), grammar!("sums-factored")], &sums, vocabulary)?;
    let lists =
        prefix_line("lists", [grammar!("lists"), grammar!("lists-factored")], &lists, vocabulary)?;
    let words = WORD_COUNTS.iter().map(|&count| word_line(count, vocabulary, rows));
    let words = words.collect::<Result<String>>()?;
    Ok(format!(
        "## Masks under shared prefixes, nested {DEPTH} deep in 32 KB: microseconds, mean / worst

| Grammar | As written | Factored | Ratio | Target (≤ {MOST_SLOWDOWN}) |
|---|---|---|---|---|
{sums}{lists}
## A list of words that are all GPT-2's tokens, in 2.5 KB: microseconds, mean / worst

| Words | Mask | Step, no mask buffer | Target (≤ {MOST_MICROS}) |
|---|---|---|---|
{words}"
    ))
}

fn case(name: &str, grammar: &str, tokens: Vec<u32>, expect: Vec<[u64; 2]>) -> Case {
    let (name, grammar, root) = (name.into(), grammar.into(), "root".into());
    Case { name, grammar, root, vocabulary: PathBuf::new(), tokens, expect: Some(expect) }
}

/// Both forms must give the masks of the second, factored one.
fn prefix_line(
    name: &str,
    forms: [&str; 2],
    text: &str,
    vocabulary: Vocabulary<'_>,
) -> Result<String> {
    let (tokens, mut storage) = (spell(text.as_bytes(), vocabulary)?, Vec::new());
    let factored = case(name, forms[1], vec![], vec![]).compile(vocabulary, &mut storage)?;
    let mut matcher = Matcher::new(factored, vocabulary, vec![0; ROOMY])?;
    let (mut mask, mut expect) = (vec![0; vocabulary.mask_words()], Vec::new());
    for &token in &tokens {
        matcher.fill_mask(&mut mask)?;
        expect.push(cases::summarise(&mask));
        matcher.accept(token)?;
    }
    let [shared, factored] = forms.map(|form| {
        let (case, mut storage) = (&case(name, form, tokens.clone(), expect.clone()), Vec::new());
        Subject { case, grammar: case.compile(vocabulary, &mut storage)?, vocabulary }.masks(ROOMY)
    });
    let (shared, factored) = (shared?, factored?);
    let ratio = shared.mean / factored.mean;
    let verdict = verdict(ratio <= MOST_SLOWDOWN);
    Ok(format!("| `{name}` | {shared} | {factored} | {ratio:.1} | {verdict} |\n"))
}

/// With words that are tokens, every step allows thousands, which is the hardest case.
fn word_line(count: usize, vocabulary: Vocabulary<'_>, rows: &[Row]) -> Result<String> {
    let texts = || (0..).map_while(|id| vocabulary.bytes(id));
    let is_word = |word: &&[u8]| word.len() > 2 && word.iter().all(u8::is_ascii_lowercase);
    let words = texts().filter_map(|text| text.strip_prefix(b" ").filter(is_word));
    let words: Vec<_> = words.take(count).collect();
    let quoted: Vec<_> = words.iter().map(|word| format!("\"{}\"", word.escape_ascii())).collect();
    let grammar = format!("root ::= w (\" \" w)*\nw ::= {}", quoted.join(" | "));

    let list = BTreeSet::from_iter(words.iter().copied());
    let can_go_on = |text: &[u8]| {
        let mut parts = text.rsplit(|&byte| byte == b' ');
        let last = parts.next().unwrap_or_default();
        list.range(last..).next().is_some_and(|word| word.starts_with(last))
            && parts.all(|word| list.contains(word))
    };
    let text = Vec::from_iter(words.iter().copied().step_by(count / 12)).join(&b' ');
    let (tokens, mut written, mut expect) = (spell(&text, vocabulary)?, Vec::new(), Vec::new());
    for &token in &tokens {
        let fits = |&(id, bytes): &(u32, &[u8])| match vocabulary.is_end(id) {
            true => can_go_on(&[&written, &b" "[..]].concat()),
            false => !bytes.is_empty() && can_go_on(&[&written, bytes].concat()),
        };
        let allowed = (0..).zip(texts()).filter(fits);
        expect.push(allowed.fold([0, 0], |[count, sum], (id, _)| [count + 1, sum + u64::from(id)]));
        written.extend(vocabulary.bytes(token).unwrap_or_default());
    }
    let (case, mut storage) = (&case("words", &grammar, tokens, expect), Vec::new());
    let subject = Subject { case, grammar: case.compile(vocabulary, &mut storage)?, vocabulary };
    let (masks, steps) = (subject.masks(SMALL)?, subject.steps(rows, SMALL, 0)?);
    let verdict = verdict(masks.mean.max(steps.mean) <= MOST_MICROS);
    Ok(format!("| {} | {masks} | {steps} | {verdict} |\n", words.len()))
}
