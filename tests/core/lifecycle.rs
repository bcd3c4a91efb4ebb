//! What a sampler keeps between steps, and what holds for one call only.

use std::sync::atomic::{AtomicU64, Ordering};

use picosampler::{Chain, Request, Sampler, Stage};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use crate::support::{QUARTET, logits_of, sampler, survivors, text, wide_row};

const DIST: Chain = Chain::new().dist();
const EDITS: Chain = Chain::new().penalties(16, 1.3, 0.2, 0.1).dry(0.8, 1.75, 1, 32);
/// Chains that use every kind of state.
const LEARNERS: [Chain; 3] = [
    EDITS.mirostat(3.0, 0.9, 50),
    EDITS.mirostat_v2(4.0, 0.9),
    EDITS.temperature(0.02).top_k(3).adaptive_p(0.4, 0.5),
];

/// The distribution that the next step would draw from.
fn outlook(sampler: &Sampler) -> Vec<(u32, f32)> {
    let mut outlook = Vec::new();
    let visit = |seen: picosampler::Candidate| outlook.push((seen.token, seen.log_probability));
    sampler.clone().sample_and(Request::new(&wide_row()), |_, left| left.for_each(visit)).unwrap();
    outlook
}

fn prompted(chain: Chain, prompt: &[u32]) -> Sampler {
    let mut sampler = sampler(chain);
    sampler.accept_all(prompt).unwrap();
    sampler
}

#[test]
fn the_ring_holds_the_newest_accepted_tokens() {
    let mut sampler: Sampler<8, 3> = Sampler::new(DIST, 0).unwrap();
    sampler.sample(&[0.0]).unwrap();
    assert_eq!((sampler.history(), sampler.previous(0)), (&[][..], None));
    sampler.accept_all(&[5, 6]).unwrap();
    assert_eq!(sampler.history(), [5, 6]);
    sampler.accept(7).and_then(|()| sampler.accept(8)).unwrap();
    assert_eq!([0, 1, 2, 3].map(|age| sampler.previous(age)), [Some(8), Some(7), Some(6), None]);
    sampler.accept_all(&[1, 2, 3, 4, 5]).unwrap();
    assert_eq!(sampler.history(), [3, 4, 5]);

    let mut forgetful: Sampler<1, 0, 0> = Sampler::new(DIST, 0).unwrap();
    forgetful.accept(9).unwrap();
    assert_eq!((forgetful.sample(&[0.0]), forgetful.previous(0)), (Ok(0), None));
}

#[test]
fn a_prompt_is_its_tokens_one_by_one_however_many_came_before() {
    let chain = EDITS.no_repeat_ngram(5).dist();
    let tokens: Vec<u32> = (0..132_000).map(|at| crate::rows::hash(3, at) as u32 % 4).collect();
    let (mut stepwise, mut done) = (sampler(chain), 0);
    // Ages are kept in 16 bits.
    for len in [1, 127, 128, 129, 65_535, 65_536, 65_537, 65_546, 65_700, 131_080] {
        tokens[done..len].iter().for_each(|&token| stepwise.accept(token).unwrap());
        let expected = outlook(&prompted(chain, &tokens[len.saturating_sub(128)..len]));
        assert_eq!(outlook(&stepwise), expected, "{len}");
        assert_eq!(outlook(&prompted(chain, &tokens[..len])), expected, "{len}");
        done = len;
    }
}

#[test]
fn reset_starts_the_same_text_again() {
    for chain in LEARNERS {
        let mut sampler = sampler(chain);
        sampler.set_bias(&[(3, 4.0)]).unwrap();
        let (before, first) = (outlook(&sampler), text(&mut sampler, 20));
        sampler.reset();
        assert_eq!((sampler.history().len(), sampler.counters().accepts), (0, 20));
        assert_eq!((outlook(&sampler), text(&mut sampler, 20)), (before, first));
    }
}

#[test]
fn reseeding_touches_only_the_generator() {
    let mut learner = sampler(LEARNERS[1]);
    text(&mut learner, 9);
    let before = outlook(&learner);
    learner.reseed(43);
    assert_eq!((learner.seed(), outlook(&learner)), (43, before));

    let mut plain = sampler(DIST);
    let first = text(&mut plain, 20);
    plain.reseed(43);
    let second = text(&mut plain, 20);
    assert_eq!(second, text(&mut Sampler::new(DIST, 43).unwrap(), 20));
    assert_ne!(first, second);
}

#[test]
fn a_row_of_a_batch_has_the_seed_plus_its_number() {
    let batch: Sampler = Sampler::new(DIST, u64::MAX).unwrap();
    for (row, seed) in [(0, u64::MAX), (3, 2)] {
        let mut alone = Sampler::new(DIST, seed).unwrap();
        assert_eq!(text(&mut batch.for_row(row), 20), text(&mut alone, 20));
    }
}

#[test]
fn a_clone_goes_on_alike_and_alone() {
    for chain in LEARNERS {
        let mut original = sampler(chain);
        original.set_bias(&[(3, 4.0)]).and_then(|()| original.set_breakers(&[&[3]])).unwrap();
        text(&mut original, 9);
        let pending = original.sample(&wide_row()).unwrap();
        let mut clone = original.clone();
        assert_eq!(clone.counters(), Default::default());
        original.accept(pending).and_then(|()| clone.accept(pending)).unwrap();
        assert_eq!(text(&mut original, 20), text(&mut clone, 20));
    }
}

#[test]
fn selectors_learn_only_when_their_token_is_accepted() {
    for chain in LEARNERS {
        let mut learner = sampler(chain);
        let before = outlook(&learner);
        let token = (0..5).map(|_| learner.sample(&wide_row()).unwrap()).last().unwrap();
        assert_eq!(outlook(&learner), before);

        // Another token ends the proposal too.
        let (mut refused, other) = (learner.clone(), (token + 1) % 300);
        refused.accept(other).and_then(|()| refused.accept(token)).unwrap();
        assert_eq!(outlook(&refused), outlook(&prompted(chain, &[other, token])));

        learner.accept(token).unwrap();
        assert_ne!(outlook(&learner), outlook(&prompted(chain, &[token])), "{chain:?}");
        learner.configure(chain).unwrap();
        assert_eq!(outlook(&learner), outlook(&prompted(chain, &[token])));
    }
}

#[test]
fn catching_up_accepts_each_new_token_once() {
    for chain in LEARNERS {
        let (mut caught, mut transcript) = (sampler(chain), vec![1; 200]);
        for _ in 0..20 {
            caught.catch_up(&transcript).and_then(|()| caught.catch_up(&transcript)).unwrap();
            transcript.push(caught.sample(&wide_row()).unwrap());
        }
        assert_eq!(caught.counters().accepts, 219);
        assert_eq!(transcript[200..], text(&mut prompted(chain, &[1; 200]), 20));
    }
}

#[test]
fn catching_up_with_a_changed_transcript_forgets_what_was_erased() {
    for chain in LEARNERS {
        let mut writer = sampler(chain);
        let whole = text(&mut writer, 150);
        let edited = [&whole[..140], &[299, 298], &whole[142..]].concat();
        for transcript in [&whole[..149], &whole[..10], &[], &edited] {
            let mut caught = writer.clone();
            caught.catch_up(transcript).unwrap();
            let fresh = prompted(chain, transcript);
            assert_eq!((caught.history(), outlook(&caught)), (fresh.history(), outlook(&fresh)));
        }
    }
    let mut retried = sampler(DIST);
    let first = text(&mut retried, 10);
    retried.catch_up(&[]).unwrap();
    assert_eq!([first, text(&mut retried, 10)].concat(), text(&mut sampler(DIST), 20));
}

#[test]
fn a_list_is_replaced_as_a_whole_and_spares_the_others() {
    const BAN: f32 = f32::NEG_INFINITY;
    let mut sampler = sampler(Chain::new().logit_bias().logit_bias().dist());
    let left = |sampler: &mut Sampler| survivors(sampler, Request::new(&[0.0; 5]));
    sampler.set_bias(&[(1, BAN), (0, BAN)]).unwrap();
    sampler.set_breakers(&[&[1, 2], &[]]).unwrap();
    sampler.set_nth_bias(1, &[(4, BAN)]).unwrap();
    assert_eq!(left(&mut sampler), [2, 3]);
    sampler.set_bias(&[(2, BAN)]).unwrap();
    assert_eq!(left(&mut sampler), [0, 1, 3]);
    sampler.set_nth_bias(1, &[]).and_then(|()| sampler.configure(DIST)).unwrap();
    assert_eq!(left(&mut sampler), [0, 1, 3, 4]);
}

#[test]
fn what_a_request_changes_holds_for_that_call_only() {
    let logits = logits_of(QUARTET);
    let chain = Chain::new().temperature(1.0).top_k(0).top_p(1.0).min_p(0.0).dist();
    let (mut sampler, changes) = (sampler(chain), Chain::new().top_p(0.0).min_keep(3));
    let (plain, odd) = (|| Request::new(&logits), |token: u32| token % 2 == 1);
    let requests: [(_, &[u32]); 10] = [
        (plain().top_k(2), &[0, 1]),
        (plain().top_p(0.75), &[0, 1, 2]),
        (plain().min_p(0.6), &[0, 1]),
        (plain().temperature(0.0), &[0]),
        (plain().with(&changes), &[0, 1, 2]),
        (plain().ban(&[0, 2]).top_k(1), &[1]),
        (plain().bias(&[(3, 9.0)]).top_k(1), &[3]),
        (plain().allow(&[0b1100]), &[2, 3]),
        (plain().allow(&[0b1100]).mask(&odd), &[3]),
        (plain().vocabulary(3), &[0, 1, 2]),
    ];
    for (request, expected) in requests {
        assert_eq!(survivors(&mut sampler, request), expected);
        assert_eq!(survivors(&mut sampler, plain()), [0, 1, 2, 3]);
    }
    assert_eq!(*sampler.chain(), chain);
}

#[test]
fn a_plain_temperature_sets_the_middle_of_a_dynamic_one() {
    let dynamic = |t| Chain::new().dynamic_temperature(t, 0.25, 2.0).dist();
    assert_eq!(dynamic(1.0).with(&Chain::new().temperature(0.5)), dynamic(0.5));
    let (mut overridden, row) = (sampler(dynamic(1.0)), wide_row());
    let tokens = (0..20).map(|_| overridden.sample_with(Request::new(&row).temperature(0.5)));
    assert_eq!(tokens.collect::<Result<Vec<_>, _>>(), Ok(text(&mut sampler(dynamic(0.5)), 20)));
}

#[test]
fn a_given_draw_picks_by_running_mass_in_id_order() {
    let pick = |logits: &[f32], u: f64| sampler(DIST).sample_with(Request::new(logits).draw(u));
    let below_one = 1f64.next_down();
    assert_eq!(pick(&[10.0, 0.0], 0.99), Ok(0));
    assert_eq!(pick(&[0.0, 0.0], 0.5f64.next_down()), Ok(0));
    assert_eq!(pick(&[0.0, 0.0], 0.5), Ok(1));
    assert_eq!(pick(&[f32::NEG_INFINITY, -1e9, 0.0], 0.0), Ok(2));
    assert_eq!(pick(&[0.0, -1e9, f32::NAN], below_one), Ok(0));
}

#[test]
fn outside_generators_leave_the_built_in_one_alone() {
    let (mut subject, row) = (sampler(DIST), wide_row());
    let [mut lent, mut wrapped, mut copied] = [5; 3].map(SplitMix64::seed_from_u64);
    for _ in 0..20 {
        let u = crate::rows::unit(copied.next_u64());
        let token = subject.sample_with(Request::new(&row).draw(u));
        assert_eq!(subject.sample_with(Request::new(&row).rand_core_0_10(&mut lent)), token);
        let mut next = || wrapped.next_u64();
        assert_eq!(subject.sample_with(Request::new(&row).generator(&mut next)), token);
    }
    assert_eq!(text(&mut subject, 20), text(&mut sampler(DIST), 20));
}

#[test]
fn a_step_takes_exactly_the_draws_that_it_needs() {
    let (c, cold) = (Chain::new(), Chain::new().temperature(0.0));
    for (chain, expected) in [
        (c.greedy(), 0),
        (cold.dist(), 0),
        (cold.gumbel(), 0),
        (cold.mirostat_v2(5.0, 0.1), 0),
        (cold.adaptive_p(0.5, 0.9), 0),
        (c.xtc(0.5, 0.1).temperature(0.0).dist(), 1),
        (c.top_k(1).dist(), 1),
        (c.top_k(1).xtc(0.5, 0.1).dist(), 1),
        (c.xtc(0.0, 0.1).xtc(0.5, 0.6).gumbel(), 1),
        (c.xtc(0.5, 0.1).xtc(0.5, 0.1).dist(), 3),
    ] {
        let mut subject = sampler(chain);
        subject
            .sample(&wide_row())
            .and_then(|token| subject.check_preselected(token, 300))
            .unwrap();
        subject.configure(DIST).unwrap();
        assert_eq!(text(&mut subject, 9), text(&mut sampler(DIST), 9 + expected)[expected..]);
    }
}

#[test]
fn counters_count_successful_calls_on_the_callers_clock() {
    static NOW: AtomicU64 = AtomicU64::new(u64::MAX - 7);
    let mut sampler = sampler(DIST);
    let read = |sampler: &Sampler| {
        let counters = sampler.counters();
        [counters.samples, counters.accepts, counters.sample_ticks, counters.accept_ticks]
    };
    text(&mut sampler, 2);
    sampler.check_preselected(1, 2).unwrap();
    assert_eq!(read(&sampler), [2, 2, 0, 0]);
    sampler.set_clock(Some(|| NOW.fetch_add(10, Ordering::Relaxed)));
    text(&mut sampler, 1);
    sampler.accept_all(&[1, 2, 3]).unwrap();
    assert!(sampler.sample(&[]).is_err() && sampler.accept(u32::MAX).is_err());
    assert_eq!(read(&sampler), [3, 6, 10, 20]);
    sampler.reset_counters();
    sampler.set_clock(None);
    text(&mut sampler, 1);
    assert_eq!(read(&sampler), [1, 1, 0, 0]);
}

#[test]
fn presets_have_their_engines_orders_and_defaults() {
    let names = |chain: Chain| chain.stages().map(Stage::name).collect::<Vec<_>>().join(" ");
    let acting = |chain: Chain| -> Vec<Stage> {
        chain
            .stages()
            .filter(|stage| stage.acts() && stage.name() != "logit_bias")
            .copied()
            .collect()
    };
    let c = Chain::new();
    let presets = [
        (
            Chain::llama_cpp(),
            "logit_bias penalties dry top_n_sigma top_k typical top_p min_p xtc dynamic_temperature dist",
            c.top_k(40).top_p(0.95).min_p(0.05).dynamic_temperature(0.8, 0.0, 1.0).dist(),
        ),
        (Chain::transformers(false), "logit_bias penalties no_repeat_ngram greedy", c.greedy()),
        (
            Chain::transformers(true),
            "logit_bias penalties no_repeat_ngram temperature top_k top_p min_p typical epsilon eta dist",
            c.top_k(50).dist(),
        ),
        (
            Chain::cactus(),
            "softcap logit_bias penalties temperature top_k min_p top_p dist",
            (c.penalties(128, 1.0, 1.1f64.ln() as f32, 0.0).temperature(0.6))
                .top_k(20)
                .min_p(0.15)
                .top_p(0.95)
                .dist(),
        ),
    ];
    for (preset, order, bare) in presets {
        assert_eq!((names(preset).as_str(), acting(preset)), (order, acting(bare)));
        assert_eq!(text(&mut sampler(preset), 20), text(&mut sampler(bare), 20));
    }
}

#[test]
fn a_list_whose_stage_is_gone_can_be_emptied() {
    let dry = |chain: Chain| chain.logit_bias().dry(1.0, 2.0, 2, 8);
    let mut subject = sampler(dry(dry(Chain::new())).greedy());
    subject.set_nth_bias(1, &[(0, 1.0); 8]).unwrap();
    subject.set_nth_breakers(1, &[&[1, 2, 3]]).unwrap();
    subject.configure(Chain::new().greedy()).unwrap();
    assert!(subject.set_bias(&[(0, 1.0); 16]).is_err());
    subject.set_nth_bias(1, &[]).unwrap();
    subject.set_nth_breakers(1, &[]).unwrap();
    subject.set_bias(&[(0, 1.0); 16]).unwrap();
    assert!(subject.set_nth_bias(Chain::MAX_STAGES, &[]).is_err());
}

#[test]
fn breakers_and_biases_are_kept_apart() {
    let mut subject = sampler(Chain::new().dry(5.0, 2.0, 1, 8).greedy());
    subject.set_bias(&[(3, -1.0)]).unwrap();
    subject.accept_all(&[0, 1, 0]).unwrap();
    assert_eq!(subject.sample(&[0.0, 2.0, 1.0, 0.0]), Ok(2));
    subject.set_breakers(&[&[1]]).unwrap();
    assert_eq!(subject.sample(&[0.0, 2.0, 1.0, 0.0]), Ok(1));
}

#[test]
fn a_negative_penalty_lifts_a_token_from_far_below_the_best() {
    let mut row = wide_row();
    row[250] = -50.0;
    for (repeat, frequency, presence) in [(1.0, -60.0, 0.0), (1.0, 0.0, -60.0), (1.1, 1.0, -70.0)] {
        let mut subject = sampler(Chain::new().penalties(8, repeat, frequency, presence).greedy());
        subject.accept(250).unwrap();
        assert_eq!(subject.sample(&row), Ok(250));
    }
}

#[test]
fn chains_are_equal_and_print_by_their_stages() {
    let chain = Chain::new().top_k(3).dist();
    assert_eq!(chain, Chain::new().top_k(9).greedy().with(&chain));
    assert_ne!(chain, Chain::new().top_k(4).dist());
    assert_ne!(chain, chain.min_keep(1), "a builder's mistake counts");
    assert_eq!(format!("{chain:?}"), "[TopK { k: 3 }, Dist]");
    assert!(format!("{:?}", sampler(chain)).contains("Dist], seed: 7, history: []"));
}
