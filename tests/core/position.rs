//! The prompt's end, and the stages that go by length and position.

use picosampler::{Chain, Draft, ErrorKind, F32, Finish, List, Request, Sampler, Stream};

use crate::support::{sampler, survivors, tokens_of};

const C: Chain = Chain::new();
const END: u32 = 0;
const WANTS_TO_END: [f32; 4] = [9.0, 1.0, 0.0, 0.0];

fn prompted<const H: usize>(chain: Chain, prompt: &[u32]) -> Sampler<1, H> {
    let mut sampler = Sampler::new(chain, 7).unwrap();
    sampler.set_tokens(List::EndTokens, &[END]).unwrap();
    sampler.accept_all(prompt).unwrap();
    sampler.end_prompt();
    sampler
}

fn write<const H: usize>(sampler: &mut Sampler<1, H>, row: &[f32], len: usize) -> Vec<u32> {
    let step = |_| sampler.sample(row).inspect(|&token| sampler.accept(token).unwrap()).unwrap();
    (0..len).map(step).collect()
}

#[test]
fn counts_need_no_history() {
    let mut by_new = prompted::<0>(C.min_new_tokens(3).greedy(), &[2; 50]);
    assert_eq!(write(&mut by_new, &WANTS_TO_END, 4), [1, 1, 1, END]);
    assert_eq!(by_new.new_tokens(), Some(4));
    let mut by_length = prompted::<0>(C.min_length(52).greedy(), &[2; 50]);
    assert_eq!(write(&mut by_length, &WANTS_TO_END, 3), [1, 1, END]);
}

#[test]
fn a_stage_that_counts_new_tokens_waits_for_the_mark() {
    for chain in [
        C.min_new_tokens(1),
        C.max_new_tokens(1),
        C.length_ramp(0, 2.0),
        C.begin_suppress(),
        C.reasoning_budget(1),
    ] {
        let mut sampler = prompted::<8>(chain.greedy(), &[1]);
        sampler.reset();
        let error = sampler.sample(&WANTS_TO_END).unwrap_err();
        assert_eq!((error.kind(), error.position()), (ErrorKind::InvalidRequest, Some(0)));
        assert!(error.to_string().contains("the prompt's end"), "{error}");
    }
}

#[test]
fn the_mark_stays_through_a_retry_and_moves_with_a_turn() {
    let mut sampler = prompted::<8>(C.max_new_tokens(5).max_length(9).greedy(), &[1, 2, 3]);
    let mut after = |text: &[u32]| {
        sampler.catch_up(text).unwrap();
        (sampler.new_tokens(), sampler.tokens_left())
    };
    assert_eq!(after(&[1, 2, 3, 1, 1]), (Some(2), Some(3)));
    assert_eq!(after(&[1, 2, 3, 2]), (Some(1), Some(4)));
    assert_eq!(after(&[1, 2, 3]), (Some(0), Some(5)));
    assert_eq!(after(&[1, 2]), (None, Some(5)));
    assert_eq!(after(&[1; 7]), (None, Some(2)));
    sampler.end_prompt();
    sampler.configure(C.greedy()).unwrap();
    assert_eq!((sampler.new_tokens(), sampler.tokens_left()), (Some(0), None));
}

#[test]
fn a_ramp_stays_finite_however_long_the_text() {
    let mut sampler = prompted::<0>(C.length_ramp(0, 10.0).greedy(), &[]);
    sampler.accept_all(&[1; 5000]).unwrap();
    for (logit, due) in [(-2.0, f32::MAX), (0.0, 0.0), (2.0, f32::MAX)] {
        let got = sampler.sample_and(Request::new(&[logit, 1.0]), |_, left| left.get(END));
        assert_eq!(got.unwrap().unwrap().logit, due);
    }
}

#[test]
fn whispers_prefix_is_forced_and_the_ban_at_the_start_follows_it() {
    let mut sampler = prompted::<0>(C.begin_suppress().forced_prefix().greedy(), &[3]);
    sampler.set_sequences(List::ForcedPrefix, &[&[3, 3], &[2, 2]]).unwrap();
    sampler.set_tokens(List::BeginSuppress, &[END]).unwrap();
    assert_eq!(write(&mut sampler, &WANTS_TO_END, 5), [END, 2, 3, 1, END]);
}

fn forcing(chain: Chain, tokens: &[u32]) -> Sampler {
    let mut sampler = sampler(chain);
    sampler.set_tokens(List::ForcedLast, tokens).unwrap();
    sampler
}

#[test]
fn a_forced_token_needs_no_logit_and_no_stage_undoes_it() {
    let chain = C.top_k(1).xtc(1.0, 0.1).max_length(1).logit_bias().mirostat_v2(5.0, 0.1);
    let mut sampler = forcing(chain, &[2]);
    sampler.set_bias(&[(2, f32::NEG_INFINITY)]).unwrap();
    let (mut tile, draft) = ([0.0; 2], Draft::certain(1));
    let stream = Stream::new(4, F32, &mut tile, |_, _: &mut [f32]| panic!("a tile was computed"));
    let mut draw = || panic!("the step drew");
    let request = Request::new(stream).ban(&[0, 1, 2, 3]).draft(&draft).generator(&mut draw);
    assert_eq!(sampler.sample_with(request), Ok(2));

    let report = sampler.sample_and(Request::new(&[1.0, 2.0, f32::NAN]), |_, left| {
        (left.raw(tokens_of), tokens_of(left), left.probability(2))
    });
    assert_eq!(report, Ok((vec![0, 1], vec![2], 1.0)));
}

#[test]
fn a_call_can_move_the_forced_step() {
    let mut sampler = forcing(C.max_length(9).greedy(), &[2]);
    let now = C.max_length(1);
    assert_eq!(survivors(&mut sampler, Request::new(&WANTS_TO_END).with(&now)), [2]);
    assert_eq!(sampler.sample(&WANTS_TO_END), Ok(END));
}

#[test]
fn a_pushed_step_that_is_forced_needs_no_tile_and_commits_only_when_finished() {
    let mut pulled = forcing(C.max_length(1).dist(), &[3, 1, 2, 1]);
    let mut pushed = pulled.clone();
    let mut seen = [0; 4];
    for _ in 0..300 {
        assert_eq!(pushed.begin(4).unwrap().next_needed(), None);
        let mut step = pushed.begin(4).unwrap();
        step.push(0, &WANTS_TO_END).unwrap();
        let token = pulled.sample(&WANTS_TO_END).unwrap();
        assert_eq!(step.finish(), Ok(Finish::Token(token)));
        assert!(step.finish().is_err());
        seen[token as usize] += 1;
    }
    assert!(seen[0] == 0 && seen[1..].iter().all(|count| (70..130).contains(count)), "{seen:?}");
}

#[test]
fn a_list_that_is_wrong_is_refused_and_the_old_one_stays() {
    let mut sampler = forcing(C.max_length(1).banned_sequences().greedy(), &[2]);
    for (result, message) in [
        (sampler.set_tokens(List::ForcedLast, &[1 << 24]), "outside the vocabulary"),
        (sampler.set_tokens(List::ForcedLast, &[1; 33]), "34 words but the sampler holds 33"),
        (sampler.set_tokens(List::BannedSequences, &[1, 1]), "not of the kind"),
        (sampler.set_sequences(List::ForcedLast, &[&[1]]), "not of the kind"),
        (sampler.set_sequences(List::ForcedPrefix, &[&[1, 2, 3]]), "not of the kind"),
        (sampler.set_sequences(List::BannedSequences, &[&[]]), "is empty"),
        (sampler.set_sequence_bias(&[(&[], 1.0)]), "is empty"),
        (sampler.set_sequence_bias(&[(&[1, 3], f32::NAN)]), "token 3 is NaN"),
        (sampler.set_banned_phrases(&["a", ""]), "is empty"),
    ] {
        assert!(result.unwrap_err().to_string().contains(message), "{message}");
    }
    assert_eq!(sampler.sample(&WANTS_TO_END), Ok(2));
    let error = sampler.sample(&[0.0; 2]).unwrap_err().to_string();
    assert!(error.starts_with("max_length (stage 0): token 2 is outside"), "{error}");

    let mut short = prompted::<1>(C.banned_sequences().greedy(), &[]);
    short.set_sequences(List::BannedSequences, &[&[1, 2, 3]]).unwrap();
    let error = short.sample(&WANTS_TO_END).unwrap_err().to_string();
    assert!(error.contains("looks back 2 tokens but the history holds 1"), "{error}");
}
