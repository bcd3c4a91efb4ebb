//! Saved state.

use picosampler::{Chain, ErrorKind, List, Request, Sampler};

use crate::forgery::restore_anything;
use crate::reseal::reseal;
use crate::rows::hash;
use crate::support::{each_row, each_stage, needs_more, sampler, text, wide_row};

fn saved<const C: usize, const H: usize, const L: usize>(sampler: &Sampler<C, H, L>) -> Vec<u8> {
    let mut bytes = vec![0xA5; Sampler::<C, H, L>::MAX_SAVED_SIZE];
    let size = sampler.save(&mut bytes).unwrap();
    assert_eq!(size, sampler.saved_size());
    bytes.truncate(size);
    bytes
}

/// With lists, a history that has overflowed, and a token that is proposed but not yet accepted.
fn used(chain: Chain) -> (Sampler, u32) {
    let mut sampler = sampler(chain);
    sampler.set_breakers(&[&[5], &[6, 7, 8]]).unwrap();
    sampler.set_bias(&[(9, 2.5), (3, f32::NEG_INFINITY), (9, 1.0)]).unwrap();
    text(&mut sampler, 140);
    let proposed = sampler.sample(&wide_row()).unwrap();
    (sampler, proposed)
}

#[test]
fn a_restored_sampler_goes_on_as_the_saved_one_does() {
    for chain in each_stage() {
        let (mut original, proposed) = used(chain);
        let bytes = saved(&original);
        let mut restored = used(Chain::new().penalties(3, 2.0, 0.0, 0.0).mirostat_v2(1.0, 1.0)).0;
        restored.reseed(99);
        assert_eq!(restored.restore(&bytes), Ok(bytes.len()));
        assert_eq!((restored.chain(), restored.history()), (original.chain(), original.history()));
        assert_eq!(saved(&restored), bytes);
        for sampler in [&mut original, &mut restored] {
            sampler.accept(proposed).unwrap();
        }
        assert_eq!(text(&mut restored, 20), text(&mut original, 20), "{chain:?}");
        original.reset();
        restored.reset();
        assert_eq!(text(&mut restored, 5), text(&mut original, 5), "the seed is saved too");
    }
}

#[test]
fn other_capacities_give_the_same_tokens_and_catch_up() {
    let chain = Chain::new().penalties(Chain::WHOLE_HISTORY, 1.3, 0.2, 0.0).no_repeat_ngram(2);
    let mut original = sampler(chain.mirostat_v2(4.0, 0.2));
    let mut transcript = text(&mut original, 200);
    let mut larger: Sampler<3, 500, 0> = Sampler::new(Chain::new().greedy(), 0).unwrap();
    larger.restore(&saved(&original)).unwrap();
    for token in text(&mut original, 200) {
        larger.catch_up(&transcript).unwrap();
        assert_eq!(larger.sample(&wide_row()), Ok(token));
        transcript.push(token);
    }
}

#[test]
fn capacities_that_cannot_hold_it_are_named() {
    fn refusal<const H: usize, const L: usize>(bytes: &[u8]) -> String {
        let mut small: Sampler<8, H, L> = Sampler::new(Chain::new().greedy(), 0).unwrap();
        let before = saved(&small);
        let error = small.restore(bytes).unwrap_err();
        assert_eq!((error.kind(), saved(&small)), (ErrorKind::InvalidConfig, before));
        error.to_string()
    }
    let bytes = saved(&used(Chain::new().penalties(64, 1.1, 0.0, 0.0).dist()).0);
    assert!(refusal::<63, 64>(&bytes).contains("last_n is 64 but the history holds 63"));
    assert!(refusal::<127, 64>(&bytes).contains("128 tokens but the sampler holds 127"));
    assert!(refusal::<128, 13>(&bytes).contains("14 words but the sampler holds 13"));
    let mut exact: Sampler<8, 128, 14> = Sampler::new(Chain::new().greedy(), 0).unwrap();
    assert_eq!(exact.restore(&bytes), Ok(bytes.len()));
}

#[test]
fn the_largest_state_nearly_fills_the_largest_buffer() {
    let chain = (1..Chain::MAX_STAGES).fold(Chain::new(), |it, _| it.dry(1.0, 2.0, 2, 4));
    let mut full: Sampler<1, 4, 3> = Sampler::new(chain.mirostat(5.0, 0.1, 9), 0).unwrap();
    full.accept_all(&[1; 4]).unwrap();
    full.set_bias(&[(0, 1.0)]).unwrap();
    full.end_prompt();
    // No selector has as many values as `dry`.
    assert_eq!(saved(&full).len() + 4, Sampler::<1, 4, 3>::MAX_SAVED_SIZE);
}

#[test]
fn a_short_buffer_is_refused_and_left_alone() {
    let sampler = used(Chain::llama_cpp()).0;
    let needed = sampler.saved_size();
    let mut buffer = vec![7; needed - 1];
    let error = sampler.save(&mut buffer).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidRequest);
    assert!(error.to_string().contains(&format!("{needed} bytes")));
    assert!(buffer.iter().all(|&byte| byte == 7));
}

#[test]
fn truncated_damaged_and_newer_bytes_change_nothing() {
    let bytes = saved(&used(Chain::llama_cpp()).0);
    let mut target = used(Chain::new().adaptive_p(0.3, 0.9)).0;
    let before = saved(&target);
    let mut refusal = |bytes: &[u8]| {
        let error = target.restore(bytes).unwrap_err();
        assert_eq!((error.kind().code(), &saved(&target)), ("invalid_state", &before));
        error.to_string()
    };
    for at in 0..bytes.len() {
        assert!(refusal(&bytes[..at]).contains("cut short"));
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        let expected = ["not a saved sampler", "newer release", ""].get(at / 4);
        assert!(refusal(&flipped).contains(expected.unwrap_or(&"damaged")));
    }
}

#[test]
fn bytes_after_the_state_are_left_for_the_caller() {
    let bytes = saved(&used(Chain::llama_cpp()).0);
    let page = [&bytes[..], &[0xFF; 100]].concat();
    assert_eq!(sampler(Chain::llama_cpp()).restore(&page), Ok(bytes.len()));
}

#[test]
fn contents_that_contradict_themselves_are_refused_despite_their_checksum() {
    const NAN: u32 = 0x7FC0_0000;
    const BREAKERS: u32 = 0x80 << 24;
    let state = |front: [u32; 15], stages: &[u32], history: &[u32], lists: &[u32]| {
        let (tokens, words) = ([history.len() as u32], [lists.len() as u32]);
        let body = [&front[..], stages, &tokens, history, &words, lists].concat();
        let body = body.iter().flat_map(|word| word.to_le_bytes());
        reseal(b"psSS\x01\0\0\0........".iter().copied().chain(body).collect())
    };
    let front = [0, 0, 1, 0, 0, 0, !0, !0, !0, !0, !0, !0, !0, 1, 0];
    let changed = |at: usize, word| std::array::from_fn(|i| if i == at { word } else { front[i] });
    let with_lists = |lists: &[u32]| state(front, &[1, 20], &[], lists);
    let restore = |bytes: &[u8]| sampler(Chain::llama_cpp()).restore(bytes).map_err(|e| e.kind());

    let lists =
        [4, 7, 0, 7, 0, 1 << 24 | 2, 1, 0, 15 << 24 | 2, 1, 0, BREAKERS | 6, 1, 9, 3, 9, 9, 9];
    let sound = state(front, &[2, 18, 255, 20], &[(1 << 24) - 1], &lists);
    assert_eq!(restore(&sound), Ok(sound.len()));
    // The count of tokens wraps around, so any count is sound.
    let mut last_count = front;
    last_count[13..].fill(!0);
    assert!(restore_anything(&state(last_count, &[1, 20], &[1, 2], &[])));
    let damaged = [
        state(changed(2, 0), &[1, 20], &[], &[]),
        state(changed(6, NAN), &[1, 20], &[], &[]),
        state(changed(6, f32::INFINITY.to_bits()), &[1, 20], &[], &[]),
        state(changed(8, f32::NEG_INFINITY.to_bits()), &[1, 20], &[], &[]),
        state(changed(10, f32::INFINITY.to_bits()), &[1, 20], &[], &[]),
        state(front, &[1, 26], &[], &[]),
        state(front, &[2, 18, 256, 20], &[], &[]),
        state(front, &[1, 20], &[1 << 24], &[]),
        reseal([&sound[..], &[0]].concat()),
        reseal([&sound[..], &[0; 4]].concat()),
        with_lists(&[4, 8, 0, 7, 0]),
        with_lists(&[2, 7, NAN]),
        with_lists(&[2, 1 << 24, 0]),
        with_lists(&[1, 7, 0]),
        with_lists(&[4, 7, 0]),
        with_lists(&[2, 7, 0, 2, 8, 0]),
        with_lists(&[47 << 24 | 2, 7, 0]),
        with_lists(&[144 << 24 | 2, 1, 0]),
        with_lists(&[16 << 24 | 1, 1 << 24]),
        with_lists(&[16 << 24 | 1, 7, 16 << 24 | 1, 7]),
        with_lists(&[18 << 24 | 2, 1, 0]),
        with_lists(&[18 << 24 | 3, 2, 7, NAN]),
        with_lists(&[20 << 24 | 2, 1, 256]),
        with_lists(&[23 << 24 | 2, 1, 7]),
        with_lists(&[1 << 24 | 2, 7, 0, 1 << 24 | 2, 8, 0]),
        with_lists(&[BREAKERS | 2, 0, 0]),
        with_lists(&[BREAKERS | 1, 0, 0]),
        with_lists(&[BREAKERS | 2, 2, 9, 9]),
        with_lists(&[BREAKERS | 4, 3, 9, 9]),
    ];
    for (case, bytes) in damaged.iter().enumerate() {
        assert_eq!(restore(bytes), Err(ErrorKind::InvalidState), "case {case}");
    }
    assert_eq!(restore(&state(front, &[1, 7, 40], &[], &[])), Err(ErrorKind::InvalidConfig));
}

#[test]
fn forged_states_are_refused_or_work() {
    let mut restored = 0;
    for (nth, chain) in frozen_chains().into_iter().enumerate() {
        let sound = saved(&frozen_sampler(chain));
        for forgery in 0..300 {
            let (mut bytes, noise) = (sound.clone(), hash(nth as u64, forgery));
            bytes[16 + noise as usize % (sound.len() - 16)] = (noise >> 56) as u8;
            restored += usize::from(restore_anything(&reseal(bytes)));
        }
    }
    assert!((300..1900).contains(&restored), "{restored}");
}

/// Each of what a selector has learnt and each of its parameters, with every pair of extremes.
#[test]
fn whatever_restores_can_be_saved_and_restored_again() {
    let extremes = [0.0, 1e-45, 1.0, f32::MAX, f32::MIN, f32::INFINITY, f32::NEG_INFINITY];
    let new = Chain::new();
    for chain in [new.mirostat(5.0, 0.1, 9), new.mirostat_v2(5.0, 0.1), new.adaptive_p(0.5, 0.9)] {
        let (sound, mut restored) = (saved(&sampler(chain)), 0);
        // The three learnt values, and the selector's first two parameters.
        for (first, second) in [(6, 17), (6, 18), (7, 8), (7, 17), (7, 18), (8, 18), (17, 18)] {
            for values in extremes.iter().flat_map(|a| extremes.map(|b| [*a, b])) {
                let mut bytes = sound.clone();
                for (word, value) in [first, second].into_iter().zip(values) {
                    bytes[16 + 4 * word..][..4].copy_from_slice(&value.to_le_bytes());
                }
                restored += usize::from(restore_anything(&reseal(bytes)));
            }
        }
        assert!(restored > 50, "{restored}");
    }
}

/// Every stage and selector, each value different from its neighbours.
fn frozen_chains() -> [Chain; 7] {
    let chain = Chain::new();
    let cuts = chain.top_n_sigma(3.0).top_k(40).tail_free(0.99).min_keep(20).typical(0.98);
    let floors = chain.top_a(0.02).min_keep(3).epsilon(0.001).min_keep(4).eta(0.002).min_keep(5);
    [
        chain.mask().logit_bias().softcap(9.0).penalties(16, 1.2, 0.3, 0.4).greedy(),
        chain.dry(0.8, 1.75, 1, 12).no_repeat_ngram(2).last_n(10).temperature(0.9).dist(),
        cuts.min_keep(9).top_p(0.97).min_keep(8).min_p(0.01).min_keep(7).gumbel(),
        floors.xtc(0.5, 0.03).min_keep(2).mirostat(4.0, 0.2, 30),
        chain.dynamic_temperature(1.1, 0.5, 1.5).mirostat_v2(4.5, 0.3),
        chain.adaptive_p(0.04, 0.8),
        chain.custom(3).custom_selector(),
    ]
}

/// As `tests/data/README.md` describes it.
fn go_on<const L: usize>(sampler: &mut Sampler<128, 128, L>) -> Vec<u32> {
    let row: Vec<f32> = (0..50).map(|token| (token * 37 % 23) as f32 / 8.0).collect();
    let step = |_| sampler.sample(&row).ok().inspect(|&token| sampler.accept(token).unwrap());
    (0..16).map_while(step).collect()
}

fn frozen_sampler(chain: Chain) -> Sampler {
    let mut sampler = Sampler::new(chain, 0x0123_4567_89AB_CDEF).unwrap();
    sampler.set_bias(&[(4, 1.5), (2, f32::NEG_INFINITY)]).unwrap();
    sampler.set_breakers(&[&[13], &[18, 41]]).unwrap();
    go_on(&mut sampler);
    sampler
}

/// Every stage and list that came with version 2. The first is saved in a block of reasoning.
fn frozen_samplers_of_version_2() -> [Sampler<128, 128, 64>; 3] {
    let chain = Chain::new();
    let edits = chain.sequence_bias().encoder_repetition_penalty(1.3).encoder_no_repeat_ngram(2);
    let lengths = chain.min_length(20).min_new_tokens(21).length_ramp(19, 1.1).begin_suppress();
    [
        edits.banned_sequences().reasoning_budget(20).top_h(0.9).smoothing(0.3, 1.5).dist(),
        lengths.forced_first().forced_prefix().max_length(25).max_new_tokens(30).dist(),
        chain.guidance(1.5).banned_phrases().greedy(),
    ]
    .map(|chain| {
        let mut sampler = Sampler::new(chain, 0x0123_4567_89AB_CDEF).unwrap();
        for (list, tokens) in [
            (List::EndTokens, &[18, 41][..]),
            (List::EncoderInput, &[13, 36, 8, 13]),
            (List::BeginSuppress, &[31]),
            (List::ForcedFirst, &[5]),
            (List::ForcedLast, &[41, 6]),
            (List::ReasoningStart, &[49]),
            (List::ReasoningMessage, &[1, 2]),
        ] {
            sampler.set_tokens(list, tokens).unwrap();
        }
        sampler.set_sequences(List::BannedSequences, &[&[36, 13], &[26]]).unwrap();
        sampler.set_sequences(List::ForcedPrefix, &[&[2, 7], &[19, 9]]).unwrap();
        sampler.set_sequences(List::ReasoningEnds, &[&[10, 11], &[0, 0]]).unwrap();
        sampler.set_sequence_bias(&[(&[13, 3], 2.5), (&[44], f32::NEG_INFINITY)]).unwrap();
        sampler.set_banned_phrases(&["é", "no"]).unwrap();
        sampler.accept(49).unwrap();
        sampler.end_prompt();
        go_on(&mut sampler);
        sampler
    })
}

#[test]
fn frozen_states_of_version_1_open_whole() {
    assert_open_whole(
        include_str!("../data/saved/sampler.v1.txt"),
        &frozen_chains().map(frozen_sampler),
    );
}

#[test]
fn frozen_states_of_version_2_open_whole() {
    assert_open_whole(
        include_str!("../data/saved/sampler.v2.txt"),
        &frozen_samplers_of_version_2(),
    );
}

#[test]
fn forged_states_of_version_2_are_refused_or_work() {
    let mut restored = 0;
    for row in each_row().filter(needs_more) {
        let mut sampler: Sampler<4, 32, 32> = Sampler::new(row, 0).unwrap();
        sampler.set_example_lists().unwrap();
        sampler.end_prompt();
        sampler.accept_all(&[1, 0]).unwrap();
        let sound = saved(&sampler);
        for (at, byte) in (76..sound.len()).flat_map(|at| [0, 2, 25, 255].map(|byte| (at, byte))) {
            let mut bytes = sound.clone();
            bytes[at] = byte;
            restored += usize::from(restore_anything(&reseal(bytes)));
        }
    }
    assert!(restored > 500, "{restored}");
}

fn assert_open_whole<const L: usize>(lines: &str, samplers: &[Sampler<128, 128, L>]) {
    assert_eq!(lines.lines().count(), samplers.len());
    for (line, original) in lines.lines().zip(samplers) {
        let mut words = line.split(' ');
        let byte = |pair| u8::from_str_radix(str::from_utf8(pair).unwrap(), 16).unwrap();
        let bytes: Vec<u8> = words.next().unwrap().as_bytes().chunks(2).map(byte).collect();
        let tokens: Vec<u32> = words.map(|token| token.parse().unwrap()).collect();

        let mut restored = Sampler::<128, 128, L>::new(Chain::llama_cpp(), 7).unwrap();
        restored.restore(&bytes).unwrap();
        assert_eq!(restored.chain(), original.chain());
        assert_eq!([saved(&restored), saved(original)], [&*bytes; 2]);
        assert_eq!(go_on(&mut restored), tokens);
    }
}

#[test]
fn extreme_values_leave_a_state_that_restores() {
    let (mut subject, changes) =
        (sampler(Chain::new().adaptive_p(1e38, 0.99)), Chain::new().adaptive_p(0.5, 0.0));
    text(&mut subject, 1);
    let token = subject.sample_with(Request::new(&wide_row()).with(&changes)).unwrap();
    subject.accept(token).unwrap();
    assert!(subject.restore(&saved(&subject)).is_ok());
}
