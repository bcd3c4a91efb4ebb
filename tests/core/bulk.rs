//! Long histories and lists, set all at once, against the same set a piece at a time.

use picosampler::{Candidates, Chain, Request, Sampler};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

const TOKENS: u32 = 600;

/// Between them these read each token's count, ages and order in the history.
fn reader<const HISTORY: usize>() -> Sampler<8, HISTORY, 0> {
    let window = HISTORY as u32;
    let chain = Chain::new().penalties(window, 1.0, 1.0, 0.0).penalties(window / 3, 1.0, 0.01, 0.0);
    Sampler::new(chain.dry(0.3, 1.1, 1, window).greedy(), 0).unwrap()
}

fn logits<const H: usize, const L: usize>(sampler: &mut Sampler<8, H, L>) -> Vec<(u32, u32)> {
    let read = |_, candidates: &mut Candidates<'_>| {
        let bits = |token| Some((token, candidates.get(token)?.logit.to_bits()));
        (0..TOKENS).filter_map(bits).collect()
    };
    sampler.sample_and(Request::new(&[0.0; TOKENS as usize]), read).unwrap()
}

/// Texts that grow, are cut back and are edited, given whole each time.
fn follow<const HISTORY: usize>(changes: &[(usize, Vec<u32>)]) {
    let (mut subject, mut text) = (reader::<HISTORY>(), Vec::new());
    for (cut, new) in changes {
        text.truncate(text.len().saturating_sub(*cut));
        text.extend(new);
        if *cut == 0 { subject.accept_all(new) } else { subject.catch_up(&text) }.unwrap();

        let mut oracle = reader::<HISTORY>();
        text.iter().for_each(|&token| oracle.accept(token).unwrap());
        assert_eq!(subject.history(), oracle.history());
        let (mut restored, mut saved) = (reader::<HISTORY>(), vec![0; subject.saved_size()]);
        subject.save(&mut saved).and_then(|_| restored.restore(&saved)).unwrap();
        let expected = logits(&mut oracle);
        assert_eq!(logits(&mut subject), expected);
        assert_eq!(logits(&mut restored), expected);
    }
}

fn token() -> impl Strategy<Value = u32> {
    prop_oneof![0..3_u32, 254..258_u32, 0..TOKENS]
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_history_is_the_same_however_it_came_about(
        changes in vec(
            (select(&[0, 0, 1, 1, 2, 15, 17, 40]), prop_oneof![vec(token(), 0..3), vec(token(), 30..130)]),
            1..7,
        ),
    ) {
        follow::<3>(&changes);
        follow::<100>(&changes);
    }

    #[test]
    fn a_bias_list_is_as_a_stable_sort_leaves_it(
        list in vec((prop_oneof![token(), 0..1_u32 << 24], select(&[1e8, -1e8, 0.3, f32::INFINITY])), 0..200),
    ) {
        let saved = |list: &[(u32, f32)]| {
            let mut sampler = Sampler::<8, 0, 400>::new(Chain::new().greedy(), 0).unwrap();
            let mut bytes = [0; 2048];
            sampler.set_bias(list).and_then(|()| sampler.save(&mut bytes)).unwrap();
            bytes
        };
        let mut sorted = list.clone();
        sorted.sort_by_key(|&(token, _)| token);
        assert_eq!(saved(&list), saved(&sorted));
    }
}

#[test]
fn the_longest_history_is_indexed_past_its_stamps_wrapping_around() {
    // A test's own thread has no room for copies of so large a sampler.
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    thread.spawn(follow_the_longest).unwrap().join().unwrap();
}

fn follow_the_longest() {
    let text = Vec::from_iter((0..70_000).map(|at| crate::rows::hash(1, at) as u32 % TOKENS));
    let chain = Chain::new().penalties(65_535, 1.0, 1.0, 0.0).greedy();
    let mut subject = Sampler::<8, 65_535, 0>::new(chain, 0).unwrap();
    for len in [70_000, 69_999, 65_537, 65_534] {
        subject.catch_up(&text[..len]).unwrap();
        let (kept, mut counts) = (&text[len.saturating_sub(65_535)..len], [0_f32; TOKENS as usize]);
        kept.iter().for_each(|&token| counts[token as usize] -= 1.0);
        assert_eq!(subject.history(), kept);
        assert_eq!(logits(&mut subject), Vec::from_iter((0..).zip(counts.map(f32::to_bits))));
    }
}
