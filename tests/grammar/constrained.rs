//! A sampler and a grammar together.

use std::collections::BTreeSet;

use picosampler::grammar::{Constrained, ConstrainedError, MatchError, Matcher};
use picosampler::{Candidate, Candidates, Chain, ErrorKind, F32, Finish, Request, Sampler, Stream};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::oracle::Oracle;
use crate::properties::{RULES, VOCABULARY, item};
use crate::support::{self, TestMatcher, byte_matcher};

const FLAT: [f32; 257] = [0.0; 257];

fn constrained(chain: Chain, grammar: &str) -> Constrained<'static, Vec<u16>> {
    Constrained::new(Sampler::new(chain, 7).unwrap(), byte_matcher(grammar, 1280))
}

fn generate(sampler: &mut Constrained<'_, Vec<u16>>, count: usize) -> String {
    let step = |_| {
        let token = sampler.sample(&FLAT).unwrap();
        sampler.accept(token, true).unwrap();
        char::from_u32(token).unwrap()
    };
    (0..count).map(step).collect()
}

fn chain() -> impl Strategy<Value = Chain> {
    let stages: Vec<fn(Chain) -> Chain> = vec![
        |it| it.top_k(3),
        |it| it.top_k(40),
        |it| it.top_p(0.8),
        |it| it.min_p(0.1),
        |it| it.typical(0.7),
        |it| it.tail_free(0.9),
        |it| it.top_n_sigma(1.5),
        |it| it.xtc(0.5, 0.1),
        |it| it.softcap(4.0),
        |it| it.temperature(1.7),
        |it| it.dynamic_temperature(1.0, 0.5, 1.0),
        |it| it.penalties(8, 1.5, 0.1, -0.4),
        |it| it.dry(0.8, 1.75, 1, 8),
    ];
    let selectors: Vec<fn(Chain) -> Chain> = vec![
        Chain::dist,
        Chain::greedy,
        Chain::gumbel,
        |it| it.mirostat(3.0, 0.1, 20),
        |it| it.mirostat_v2(3.0, 0.1),
        |it| it.adaptive_p(0.3, 0.9),
    ];
    (vec(select(stages), 0..4), 0..8_usize, select(selectors)).prop_map(
        |(mut stages, mask_at, selector)| {
            if mask_at <= stages.len() {
                stages.insert(mask_at, Chain::mask);
            }
            selector(stages.into_iter().fold(Chain::new(), |chain, stage| stage(chain)))
        },
    )
}

type Outcome = Result<(u32, usize, [Candidate; 3]), ErrorKind>;

fn report(token: u32, candidates: &mut Candidates<'_>) -> (u32, usize, [Candidate; 3]) {
    let mut top = [Candidate::default(); 3];
    candidates.top(&mut top);
    (token, candidates.count(), top)
}

/// Works out each whole mask first. Where the grammar leads the chain, the sampler is shown only
/// logits with −∞ in them, so that none of its masking code is trusted.
fn mask_first(mut matcher: TestMatcher, chain: Chain, rows: &[Vec<f32>]) -> Option<Vec<Outcome>> {
    let mut sampler = Sampler::<1024, 8>::new(chain, 3).unwrap();
    let leads = chain.stages().skip(1).all(|stage| stage.name() != "mask");
    let mut outcomes = Vec::new();
    for row in rows {
        let mut words = vec![0; row.len().div_ceil(32)];
        matcher.fill_mask(&mut words).ok()?;
        let hide = |(id, &logit): (usize, &f32)| match words[id / 32] >> (id % 32) & 1 {
            0 => f32::NEG_INFINITY,
            _ => logit,
        };
        let masked: Vec<_> = row.iter().enumerate().map(hide).collect();
        let request = if leads { Request::new(&masked) } else { Request::new(row).allow(&words) };
        let outcome = sampler.sample_and(request, report).map_err(|error| error.kind());
        if let Ok((token, ..)) = outcome {
            matcher.accept(token).ok()?;
            sampler.accept(token).unwrap();
        }
        outcomes.push(outcome);
    }
    Some(outcomes)
}

fn follow<const CANDIDATES: usize>(
    matcher: &TestMatcher,
    chain: Chain,
    rows: &[Vec<f32>],
    buffer_words: usize,
    is_streamed: bool,
) -> Vec<Outcome> {
    let sampler = Sampler::<CANDIDATES, 8>::new(chain, 3).unwrap();
    let mut sampler =
        Constrained::new(sampler, matcher.clone()).with_mask_buffer(vec![!0; buffer_words]);
    let step = |row: &Vec<f32>| {
        let fill = |first: usize, tile: &mut [f32]| {
            tile.copy_from_slice(&row[first..first + tile.len()]);
        };
        let outcome = if is_streamed {
            let mut tile = [0.0; 24];
            sampler.sample_and(Request::new(Stream::new(row.len(), F32, &mut tile, fill)), report)
        } else {
            sampler.sample_and(Request::new(row), report)
        };
        match outcome {
            Ok(found) => sampler.accept(found.0, true).map(|()| Ok(found)).unwrap(),
            Err(ConstrainedError::Sampler(error)) => Err(error.kind()),
            Err(error) => panic!("{error}"),
        }
    };
    rows.iter().map(step).collect()
}

/// Rows that may be padded past the vocabulary, with many ties.
fn rows() -> impl Strategy<Value = Vec<Vec<f32>>> {
    let logit = || (-24..24_i8).prop_map(|quarters| f32::from(quarters) / 4.0);
    select(&[0, 0, 70]).prop_flat_map(move |padding| {
        vec(vec(logit(), VOCABULARY.token_count() as usize + padding), 4)
    })
}

proptest! {
    #![proptest_config(support::seeded(200))]

    #[test]
    fn the_token_is_the_one_that_masking_first_gives(
        rules in vec(item(), RULES),
        chain in chain(),
        rows in rows(),
        is_streamed: bool,
    ) {
        let grammar = support::compile(Oracle(rules).text());
        prop_assume!(grammar.is_ok());
        let matcher = Matcher::new(grammar.unwrap(), *VOCABULARY, vec![0; 16_384]).unwrap();
        let expected = mask_first(matcher.clone(), chain, &rows);
        prop_assume!(expected.is_some());
        let expected = expected.unwrap();
        for words in [0, VOCABULARY.mask_words(), rows[0].len().div_ceil(32)] {
            prop_assert_eq!(&follow::<1>(&matcher, chain, &rows, words, is_streamed), &expected);
            prop_assert_eq!(&follow::<8>(&matcher, chain, &rows, words, is_streamed), &expected);
            prop_assert_eq!(&follow::<128>(&matcher, chain, &rows, words, is_streamed), &expected);
        }
    }
}

/// The token of a pushed step, and the numbers of the tiles that it needed.
fn push_tiles(
    sampler: &mut Constrained<'_, Vec<u16>>,
    row: &[f32],
    tile: usize,
) -> Result<(u32, BTreeSet<usize>), ConstrainedError> {
    fn sendable<T: Send>(step: T) -> T {
        step
    }
    let (mut step, mut pushed) = (sendable(sampler.begin(row.len())?), BTreeSet::new());
    loop {
        while let Some(number) = step.next_needed().map(|token| token / tile) {
            step.push(number * tile, row.chunks(tile).nth(number).unwrap())?;
            pushed.insert(number);
        }
        if let Finish::Token(token) = step.finish()? {
            return Ok((token, pushed));
        }
    }
}

proptest! {
    #![proptest_config(support::seeded(60))]

    #[test]
    fn a_pushed_step_gives_a_slices_token(
        rules in vec(item(), RULES),
        chain in select(vec![
            Chain::llama_cpp(),
            Chain::new().top_p(0.8).dist(),
            Chain::new().top_k(90).mask().gumbel(),
        ]),
        rows in rows(),
        tile in 1..70_usize,
    ) {
        let grammar = support::compile(Oracle(rules).text());
        prop_assume!(grammar.is_ok());
        let matcher = Matcher::new(grammar.unwrap(), *VOCABULARY, vec![0; 16_384]).unwrap();
        let mut whole = Constrained::new(Sampler::new(chain, 3).unwrap(), matcher);
        let mut pushed = whole.clone();
        for row in rows {
            let token = whole.sample(&row).ok();
            prop_assert_eq!(push_tiles(&mut pushed, &row, tile).ok().map(|it| it.0), token);
            let Some(token) = token else { break };
            whole.accept(token, true).and(pushed.accept(token, true)).unwrap();
        }
    }
}

#[test]
fn a_pushed_step_keeps_its_request_and_fails_cleanly() {
    let mut sampler = constrained(Chain::new().temperature(1.0).dist(), "root ::= [a-e]");
    let request = Request::pushed(FLAT.len()).ban(&[b'a' as u32]).temperature(0.0);
    let mut step = sampler.begin_with(request).unwrap();
    step.push(0, &FLAT).unwrap();
    assert_eq!(step.finish(), Ok(Finish::Token(b'b'.into())));

    sampler.set_matcher(Some(exhausted()));
    let counters = sampler.sampler().counters();
    let error = push_tiles(&mut sampler, &FLAT, 32).unwrap_err();
    assert!(matches!(error, ConstrainedError::Grammar(MatchError::StorageFull { .. })));
    assert_eq!(sampler.sampler().counters(), counters);
}

#[test]
fn the_grammar_acts_where_the_chain_places_it() {
    let mut logits = FLAT;
    logits[usize::from(b'b')] = 5.0;
    let mut first = constrained(Chain::new().top_k(1).dist(), r#"root ::= "a""#);
    assert_eq!(first.sample(&logits), Ok(b'a'.into()));
    let mut last = constrained(Chain::new().top_k(1).mask().dist(), r#"root ::= "a""#);
    let Err(ConstrainedError::Sampler(error)) = last.sample(&logits) else { panic!() };
    assert_eq!((error.kind(), error.stage()), (ErrorKind::NoCandidates, Some("mask")));
}

#[test]
fn a_requests_own_masks_and_values_hold_too() {
    let not_a = |token| token != u32::from(b'a');
    let mut not_b = [!0; 9];
    not_b[usize::from(b'b') / 32] ^= 1 << (b'b' % 32);
    for words in [0, 9] {
        let mut sampler = constrained(Chain::new().temperature(1.0).dist(), "root ::= [a-e]")
            .with_mask_buffer(vec![0; words]);
        let request = || Request::new(&FLAT).temperature(0.0);
        assert_eq!(sampler.sample_with(request().mask(&not_a)), Ok(b'b'.into()));
        let request = request().mask(&not_a).allow(&not_b).ban(&[b'c' as u32]);
        assert_eq!(sampler.sample_with(request), Ok(b'd'.into()));
    }
}

#[test]
fn only_apply_grammar_moves_the_grammar() {
    let mut sampler = constrained(Chain::new().dist(), r#"root ::= "ab""#);
    sampler.accept(b'?'.into(), false).unwrap();
    assert_eq!(sampler.accept(b'b'.into(), true), Err(MatchError::Forbidden(98).into()));
    assert!(!sampler.is_complete());
    assert_eq!(generate(&mut sampler, 2), "ab");
    assert!(sampler.is_complete());
    assert_eq!(sampler.sampler().history(), b"?ab".map(u32::from));
    assert_eq!(sampler.sample(&FLAT), Ok(256));
}

#[test]
fn the_grammar_is_cloned_reset_replaced_and_removed() {
    let mut sampler = constrained(Chain::new().dist(), "root ::= [0-9]{4} [a-z]*");
    let start = generate(&mut sampler, 3);
    let mut clone = sampler.clone();
    let rest = generate(&mut sampler, 6);
    assert_eq!(generate(&mut clone, 6), rest);
    sampler.reset();
    assert_eq!(generate(&mut sampler, 9), start + &rest);

    let old = sampler.set_matcher(None).unwrap();
    assert!(sampler.is_complete());
    assert_eq!(sampler.sampler().clone().sample(&FLAT).ok(), sampler.sample(&FLAT).ok());
    let grammar = support::compile(r#"root ::= "new""#).unwrap();
    sampler.set_matcher(Matcher::new(grammar, old.vocabulary(), old.into_storage()).ok());
    assert_eq!(generate(&mut sampler, 3), "new");
}

#[test]
fn a_stream_computes_only_the_tiles_that_hold_allowed_tokens() {
    const TILE: usize = 64;
    let table = crate::cases::vocabulary_table(&support::data("gpt2-vocab.json")).unwrap();
    let vocabulary = picosampler::vocabulary::Vocabulary::from_bytes(table.leak()).unwrap();
    for body in [r#""true" | "false" | " null""#, "[0-9]{1,2}", "<[7,40000-40100]>"] {
        let grammar = support::compile(format!("root ::= {body}")).unwrap();
        let mut matcher = Matcher::new(grammar, vocabulary, vec![0; 1280]).unwrap();
        let tile_of = |token: u32| token as usize / TILE;
        let needed: BTreeSet<_> = support::allowed(&mut matcher).into_iter().map(tile_of).collect();

        let sampler: Sampler = Sampler::new(Chain::llama_cpp(), 1).unwrap();
        let (mut tile, mut computed) = ([0.0; TILE], BTreeSet::new());
        let layer = |first: usize, _: &mut [f32]| _ = computed.insert(first / TILE);
        let row = Stream::new(vocabulary.token_count() as usize, F32, &mut tile, layer);
        let mut sampler = Constrained::new(sampler, matcher);
        let streamed = sampler.clone().sample(row).unwrap();
        assert_eq!(computed, needed, "{body}");

        let flat = vec![0.0; vocabulary.token_count() as usize];
        let (token, pushed) = push_tiles(&mut sampler, &flat, TILE).unwrap();
        assert_eq!((token, pushed), (streamed, needed), "{body}");
    }
}

#[test]
fn a_short_mask_buffer_is_refused() {
    let mut sampler = constrained(Chain::new().dist(), "root ::= .").with_mask_buffer([0; 8]);
    assert_eq!(sampler.sample(&FLAT).unwrap_err().to_string(), "raise the mask to 9 words");
}

/// A matcher that allows `x` but has no room to find out about `(`.
fn exhausted() -> TestMatcher {
    let mut matcher = byte_matcher(r#"root ::= "(" root ")" | [x-z]"#, 200);
    while matcher.accept(b'('.into()).is_ok() {}
    assert_eq!(matcher.allows(b'x'.into()), Ok(true));
    matcher
}

#[test]
fn running_out_of_storage_in_mid_step_changes_nothing() {
    let mut logits = FLAT;
    logits[usize::from(b'x')..=usize::from(b'z')].fill(30.0);
    // A greedy step has no need to ask about `(`, but its report has.
    let greedy = Chain::new().xtc(0.5, 0.9).greedy();
    for (chain, words) in [(Chain::new().dist(), 0), (Chain::new().dist(), 9), (greedy, 0)] {
        let mut untouched = Sampler::<8, 8>::new(chain, 5).unwrap();
        let mut sampler =
            Constrained::new(untouched.clone(), exhausted()).with_mask_buffer(vec![0; words]);
        let position = support::saved(sampler.matcher().unwrap());
        let error = sampler.sample_and(Request::new(&logits), |_, it| it.count()).unwrap_err();
        assert_eq!(
            error.to_string(),
            "the text nests too deeply; raise the matcher's storage above 200 words"
        );
        assert_eq!(support::saved(sampler.matcher().unwrap()), position);
        assert_eq!(sampler.sampler().counters(), untouched.counters());

        for sampler in [sampler.sampler_mut(), &mut untouched] {
            sampler.configure(Chain::new().dist()).unwrap();
        }
        for _ in 0..8 {
            assert_eq!(sampler.sampler_mut().sample(&FLAT), untouched.sample(&FLAT));
        }
    }
}

#[test]
fn a_bare_lazy_mask_fails_the_step_too() {
    let mut sampler: Sampler = Sampler::new(Chain::new().dist(), 5).unwrap();
    let mut matcher = exhausted();
    let error = sampler.sample_with(Request::new(&FLAT).mask(&matcher.lazy_mask())).unwrap_err();
    assert_eq!((error.kind(), error.stage()), (ErrorKind::StageFailed, Some("mask")));
}

#[test]
fn saved_state_has_the_position_in_the_grammar() {
    const GRAMMAR: &str = r#"root ::= "(" [a-z]{9} ")" [0-9]{30}"#;
    let saved = |sampler: &Constrained<'_, Vec<u16>>| {
        let mut bytes = vec![0; sampler.saved_size()];
        assert!(sampler.save(&mut bytes[1..]).is_err() && bytes.iter().all(|&byte| byte == 0));
        assert_eq!(sampler.save(&mut bytes), Ok(bytes.len()));
        bytes
    };
    let mut original = constrained(Chain::new().dist(), GRAMMAR);
    generate(&mut original, 5);
    let bytes = saved(&original);

    let mut restored = constrained(Chain::new().greedy(), GRAMMAR);
    let mut other = constrained(Chain::new().greedy(), r#"root ::= "a""#);
    let mut free = Constrained::without_grammar(restored.sampler().clone());
    let refuses = |sampler: &mut Constrained<'_, Vec<u16>>, bytes: &[u8]| {
        let before = saved(sampler);
        sampler.restore(bytes).is_err() && saved(sampler) == before
    };
    assert!((0..bytes.len()).all(|len| refuses(&mut restored, &bytes[..len])));
    assert!(refuses(&mut other, &bytes) && refuses(&mut free, &bytes));

    assert_eq!(restored.restore(&bytes), Ok(bytes.len()));
    assert_eq!(generate(&mut restored, 20), generate(&mut original, 20));
    let plain = saved(&free);
    assert_eq!(free.restore(&plain), Ok(plain.len()));
    assert_eq!(free.restore(&plain[..plain.len() - 4]), Ok(plain.len() - 4));

    // Saved over a state with a grammar, whose position then still lies in the page.
    let mut page = saved(&original);
    let matcher = original.set_matcher(None);
    let size = original.save(&mut page).unwrap();
    assert_eq!(original.restore(&page), Ok(size));
    original.set_matcher(matcher);
    assert!(refuses(&mut original, &page));
}

#[test]
fn its_parts_go_on_where_it_left_off() {
    let mut whole = constrained(Chain::new().dist(), r#"root ::= "ab" [c-z]+"#);
    generate(&mut whole, 2);
    let (sampler, matcher, _) = whole.clone().into_parts();
    let mut rebuilt = Constrained::new(sampler, matcher.unwrap());
    assert_eq!(generate(&mut rebuilt, 9), generate(&mut whole, 9));
}
