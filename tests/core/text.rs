//! The stages that go by text: banned phrases and the reasoning budget.

use picosampler::{Chain, List, Request, Sampler};

use crate::rows::hash;
use crate::support::{sampler, survivors};

#[test]
fn a_banned_phrase_never_appears_however_it_is_split() {
    let (phrases, mut texts) = (["sorry", "é!", "o o"], vec![vec![], b"xsorryx".to_vec()]);
    for phrase in phrases.map(str::as_bytes) {
        let pieces = (1..=phrase.len()).flat_map(|len| phrase.windows(len));
        texts.extend(pieces.map(<[u8]>::to_vec));
    }
    let (texts, row) = (&texts[..], vec![0.0; texts.len()]);
    let written = |banned: &[&str]| {
        // Tokens without bytes often push a phrase's start out of so short a history.
        let chain = Chain::new().banned_phrases().dist();
        let mut sampler: Sampler<4, 4> = Sampler::new(chain, 3).unwrap();
        sampler.set_banned_phrases(banned).unwrap();
        let step = |_| {
            let request = Request::new(&row).texts(&texts).bias(&[(0, 3.0)]);
            let token = sampler.sample_with(request).unwrap();
            sampler.accept(token).unwrap();
            texts[token as usize].clone()
        };
        String::from_utf8_lossy(&(0..20_000).flat_map(step).collect::<Vec<_>>()).into_owned()
    };
    let (free, bound) = (written(&[]), written(&phrases));
    for phrase in phrases {
        assert!(free.contains(phrase) && !bound.contains(phrase), "{phrase}");
    }
    assert!(bound.contains("sorr") && bound.contains("orry"));
}

#[test]
fn only_the_tokens_that_complete_a_phrase_go() {
    let texts = ["I ", "so", "r", "ry", "rr", "rry.", "", "sorry"];
    let mut sampler = sampler(Chain::new().banned_phrases().dist());
    sampler.set_banned_phrases(&["sorry"]).unwrap();
    let error = sampler.sample(&[0.0; 8]).unwrap_err();
    assert!(error.to_string().contains("needs the tokens' texts"), "{error}");
    sampler.accept_all(&[0, 1, 6]).unwrap();
    let left = survivors(&mut sampler, Request::new(&[0.0; 8]).texts(&texts));
    assert_eq!(left, [0, 1, 2, 3, 4, 6]);
}

const START: [u32; 2] = [1, 2];
const ENDS: [&[u32]; 2] = [&[1, 3], &[4]];
const MESSAGE: [u32; 3] = [5, 5, 0];
/// Token 6 starts a character, and 7 ends it.
const TEXTS: [&[u8]; 8] = [b"a", b"<", b"t>", b"/t>", b"", b".", b"\xC3", b"\xA9"];

type Thinker = Sampler<8, 4>;

fn thinker(budget: u32, prompt: &[u32]) -> Thinker {
    let mut sampler = Thinker::new(Chain::new().reasoning_budget(budget).greedy(), 0).unwrap();
    sampler.set_tokens(List::ReasoningStart, &START).unwrap();
    sampler.set_sequences(List::ReasoningEnds, &ENDS).unwrap();
    sampler.set_tokens(List::ReasoningMessage, &MESSAGE).unwrap();
    sampler.accept_all(prompt).unwrap();
    sampler.end_prompt();
    sampler
}

/// The tokens that come of a model that wants these.
fn think(sampler: &mut Thinker, wanted: &[u32]) -> Vec<u32> {
    let step = |&wanted: &u32| {
        let row: [f32; 8] = std::array::from_fn(|token| f32::from(token as u32 == wanted));
        let token = sampler.sample_with(Request::new(&row).texts(&TEXTS)).unwrap();
        sampler.accept(token).unwrap();
        token
    };
    wanted.iter().map(step).collect()
}

/// llama.cpp's states, a token at a time.
fn by_the_definition(budget: u32, wanted: &[u32]) -> Vec<u32> {
    let (mut text, mut left, mut forced) = (Vec::new(), None, Vec::new());
    for &wanted in wanted {
        if left == Some(0) && forced.is_empty() && text.last() != Some(&6) {
            forced = [&MESSAGE[..], ENDS[0]].concat();
        }
        text.push(if forced.is_empty() { wanted } else { forced.remove(0) });
        left = match left {
            None => text.ends_with(&START).then_some(budget),
            Some(_) if ENDS.iter().any(|end| text.ends_with(end)) => None,
            Some(left) => Some(left.saturating_sub(1)),
        };
    }
    text
}

#[test]
fn a_budget_follows_its_definition_far_beyond_the_history() {
    const PIECES: [&[u32]; 7] = [&[0], &[0, 0, 0], &[6, 7], &[6, 7], &START, &[0, 1], &[0, 5]];
    let mut changed = 0;
    for (seed, budget) in (0..200).zip([0, 1, 2, 7, 30].into_iter().cycle()) {
        let piece = |nth| match hash(seed, nth) as usize % 50 {
            roll @ 0..2 => ENDS[roll],
            roll => PIECES[roll % PIECES.len()],
        };
        let wanted: Vec<u32> = (0..60).flat_map(piece).copied().collect();
        let text = think(&mut thinker(budget, &[0]), &wanted);
        assert_eq!(text, by_the_definition(budget, &wanted), "seed {seed}");
        changed += usize::from(text != wanted);
    }
    assert!(changed > 150, "{changed}");
}

#[test]
fn a_start_tag_counts_in_the_opening_of_the_reply_and_not_before() {
    assert_eq!(think(&mut thinker(2, &[0, 1, 2, 0]), &[0; 7]), [0, 5, 5, 0, 1, 3, 0]);
    assert_eq!(think(&mut thinker(2, &[1, 2, 0, 0, 0]), &[0; 7]), [0; 7]);
    assert_eq!(think(&mut thinker(0, &[1, 2, 4]), &[0; 7]), [0; 7]);
}

#[test]
fn the_count_survives_saving_and_is_taken_back_with_the_text() {
    let mut original = thinker(20, &START);
    let text = [&START[..], &think(&mut original, &[0; 22])].concat();
    let mut bytes = [0; Thinker::MAX_SAVED_SIZE];
    original.save(&mut bytes).unwrap();
    let mut restored = Thinker::new(Chain::new().greedy(), 0).unwrap();
    restored.restore(&bytes).unwrap();
    assert_eq!(think(&mut restored, &[7; 4]), [0, 1, 3, 7]);
    restored.catch_up(&text[..20]).unwrap();
    assert_eq!(think(&mut restored, &[0; 4]), [0, 0, 5, 5]);
}

#[test]
fn the_caller_can_end_the_reasoning() {
    let mut sampler = thinker(1000, &[0]);
    assert!(!sampler.end_reasoning());
    think(&mut sampler, &[1, 2, 5, 5]);
    assert!(sampler.end_reasoning());
    assert_eq!(think(&mut sampler, &[7; 6]), [5, 5, 0, 1, 3, 7]);
}

#[test]
fn a_budget_without_tags_is_refused() {
    let mut sampler = thinker(5, &[0]);
    sampler.set_sequences(List::ReasoningEnds, &[]).unwrap();
    let error = sampler.sample(&[0.0; 8]).unwrap_err();
    assert!(error.to_string().contains("needs a start tag and an end tag"), "{error}");
}
