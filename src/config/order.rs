//! The stages that `--samplers` and `--sampling-seq` can put in order.

use super::error::Problem;
use super::table::Kind;
use crate::Chain;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Penalties,
    Dry,
    NoRepeatNgram,
    TopNSigma,
    TopK,
    TailFree,
    Typical,
    TopP,
    MinP,
    TopA,
    Epsilon,
    Eta,
    Xtc,
    Temperature,
    AdaptiveP,
}

impl Step {
    pub fn name(self) -> &'static str {
        STEPS.get(self as usize).and_then(|spelling| spelling.names.first()).unwrap_or(&"")
    }
}

pub(super) struct Spelling {
    step: Step,
    pub names: &'static [&'static str],
    /// Only llama.cpp's own stages have one.
    pub letter: Option<char>,
}

const fn spell(step: Step, names: &'static [&'static str], letter: Option<char>) -> Spelling {
    Spelling { step, names, letter }
}

/// In the default order: llama.cpp's, with each stage that it lacks beside its nearest kin.
pub(super) const STEPS: &[Spelling] = &[
    spell(Step::Penalties, &["penalties"], Some('e')),
    spell(Step::Dry, &["dry"], Some('d')),
    spell(Step::NoRepeatNgram, &["no_repeat_ngram"], None),
    spell(Step::TopNSigma, &["top_n_sigma"], Some('s')),
    spell(Step::TopK, &["top_k"], Some('k')),
    spell(Step::TailFree, &["tfs_z", "tfs", "tail_free"], Some('f')),
    spell(Step::Typical, &["typ_p", "typ", "typical", "typical_p"], Some('y')),
    spell(Step::TopP, &["top_p", "nucleus"], Some('p')),
    spell(Step::MinP, &["min_p"], Some('m')),
    spell(Step::TopA, &["top_a"], None),
    spell(Step::Epsilon, &["epsilon"], None),
    spell(Step::Eta, &["eta"], None),
    spell(Step::Xtc, &["xtc"], Some('x')),
    spell(Step::Temperature, &["temperature", "temp"], Some('t')),
    spell(Step::AdaptiveP, &["adaptive_p"], Some('a')),
];

pub(super) type Order = heapless::Vec<Step, { Chain::MAX_STAGES }, u8>;

pub(super) fn default() -> Order {
    let mut order = Order::new();
    for spelling in STEPS.iter().filter(|spelling| spelling.step != Step::AdaptiveP) {
        // There are fewer kinds of step than places.
        let _ = order.push(spelling.step);
    }
    order
}

pub(super) fn from_names(names: &str) -> Result<Order, Problem<'_>> {
    // As bytes, because splitting a `str` does not pass the proof that nothing panics.
    let names = names.as_bytes().split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
    let names = names.filter_map(|name| str::from_utf8(name).ok()).filter(|name| !name.is_empty());
    collect(names, Kind::StageNames, |spelling, typed| {
        spelling.names.iter().any(|name| bare_letters(name).eq(bare_letters(typed)))
    })
}

pub(super) fn from_letters(letters: &str) -> Result<Order, Problem<'_>> {
    collect(letters.matches(|_| true), Kind::StageLetters, |spelling, typed| {
        spelling.letter == typed.chars().next()
    })
}

fn bare_letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !matches!(byte, b'_' | b'-')).map(|byte| byte.to_ascii_lowercase())
}

fn collect<'a>(
    words: impl Iterator<Item = &'a str>,
    kind: Kind,
    spells: fn(&Spelling, &str) -> bool,
) -> Result<Order, Problem<'a>> {
    let mut order = Order::new();
    for word in words {
        let spelling = STEPS.iter().find(|spelling| spells(spelling, word));
        let step = spelling.ok_or(Problem::Invalid { value: word, kind })?.step;
        order.push(step).map_err(|_| Problem::Full { most: Chain::MAX_STAGES, of: "stages" })?;
    }
    Ok(order)
}
