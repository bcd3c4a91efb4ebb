//! Values that lie exactly where a stage changes its mind. The oracle's tolerance allows both
//! sides there, so these have exact expected values.

use std::f32::consts::LN_2;

use picosampler::{Chain, Request, Sampler};

use crate::support::{sampler, survivors};

const C: Chain = Chain::new();

fn kept(chain: Chain, logits: &[f32], u: f64) -> usize {
    survivors(&mut sampler(chain), Request::new(logits).draw(u)).len()
}

#[test]
fn each_stage_is_off_exactly_where_the_manual_says() {
    let (tiny, almost_one) = (f32::from_bits(1), 1_f32.next_down());
    let acts = |chain: Chain| chain.stages().all(|stage| stage.acts());
    for (off, on) in [
        (C.softcap(0.0), C.softcap(tiny)),
        (C.penalties(0, 1.1, 0.1, 0.1), C.penalties(1, 1.1, 0.0, 0.0)),
        (C.penalties(1, 1.0, -0.0, 0.0), C.penalties(1, 1.0, tiny, 0.0)),
        (C.penalties(1, 1.0, 0.0, -0.0), C.penalties(1, 1.0, 0.0, -tiny)),
        (C.dry(1.0, 2.0, 2, 0), C.dry(1.0, 2.0, 2, 1)),
        (C.dry(1.0, almost_one, 2, 1), C.dry(1.0, 1.0, 2, 1)),
        (C.dry(0.0, 2.0, 2, 1), C.dry(-tiny, 2.0, 2, 1)),
        (C.no_repeat_ngram(0), C.no_repeat_ngram(1)),
        (C.no_repeat_ngram(1).last_n(0), C.no_repeat_ngram(1).last_n(1)),
        (C.temperature(1.0), C.temperature(almost_one)),
        (C.dynamic_temperature(1.0, 0.0, 1.0), C.dynamic_temperature(1.0, tiny, 1.0)),
        (C.dynamic_temperature(1.0, -1.0, 1.0), C.dynamic_temperature(almost_one, 0.0, 1.0)),
        (C.top_n_sigma(0.0), C.top_n_sigma(tiny)),
        (C.top_k(0), C.top_k(1)),
        (C.tail_free(1.0), C.tail_free(almost_one)),
        (C.typical(1.0), C.typical(almost_one)),
        (C.top_p(1.0), C.top_p(almost_one)),
        (C.min_p(0.0), C.min_p(tiny)),
        (C.top_a(0.0), C.top_a(tiny)),
        (C.epsilon(0.0), C.epsilon(tiny)),
        (C.eta(1.0), C.eta(almost_one)),
        (C.xtc(0.0, 0.5), C.xtc(tiny, 0.5)),
        (C.xtc(1.0, 0.5_f32.next_up()), C.xtc(1.0, 0.0)),
    ] {
        assert!(!acts(off) && acts(on), "{off:?} beside {on:?}");
    }
}

#[test]
fn top_p_stops_on_reaching_its_mass_and_typical_on_passing_it() {
    assert_eq!(kept(C.top_p(0.5).dist(), &[0.0; 4], 0.0), 2);
    assert_eq!(kept(C.top_p(0.5_f32.next_up()).dist(), &[0.0; 4], 0.0), 3);
    assert_eq!(kept(C.typical(0.5).dist(), &[0.0; 4], 0.0), 3);
}

#[test]
fn xtc_acts_up_to_its_probability_and_from_its_threshold() {
    let chain = C.xtc(0.5, 0.25).dist();
    assert_eq!([0.0, 0.5, 0.500_001].map(|u| kept(chain, &[0.0; 4], u)), [1, 1, 4]);
    assert_eq!(kept(C.xtc(1.0, 0.26).dist(), &[0.0; 4], 0.0), 4);
    let left = |least| kept(C.xtc(1.0, 0.2).min_keep(least).dist(), &[0.0, 0.0, 0.0, -9.0], 0.0);
    assert_eq!([2, 3].map(left), [2, 4]);
}

#[test]
fn of_two_breakers_that_begin_together_the_longer_counts() {
    let mut sampler = sampler(C.dry(1.0, 2.0, 1, 8).greedy());
    sampler.set_breakers(&[&[0], &[0, 1]]).unwrap();
    sampler.accept_all(&[0, 1, 2, 3, 0, 1, 2]).unwrap();
    let repeat = sampler.sample_and(Request::new(&[0.0; 4]), |_, left| left.get(3));
    assert_eq!(repeat.unwrap().unwrap().logit, -1.0);
}

#[test]
fn the_largest_draw_reaches_the_last_token_of_any_row() {
    for len in [63, 64, 65, 4096, 4097, 10_001] {
        let row = vec![0.0; len];
        let token = sampler(C.dist()).sample_with(Request::new(&row).draw(1_f64.next_down()));
        assert_eq!(token, Ok(len as u32 - 1));
    }
}

#[test]
fn mirostat_has_a_count_at_a_slope_of_one_and_none_on_a_flat_row() {
    let mut row = [-5.0; 100];
    row[..2].copy_from_slice(&[0.0, -LN_2]);
    // 2⁶ / ln 100 is 13.9.
    assert_eq!(kept(C.mirostat(3.0, 0.1, 2), &row, 0.0), 13);
    assert_eq!(kept(C.mirostat(0.0, 0.1, 100), &[0.0; 100], 0.0), 100);
}

#[test]
fn a_dynamic_temperature_with_no_exponent_is_the_highest_even_with_no_entropy() {
    let mut sampler = sampler(C.dynamic_temperature(1.0, 1.0, 0.0).dist());
    let best = sampler.sample_and(Request::new(&[100.0, 0.0]), |_, left| left.best());
    assert_eq!(best.unwrap().unwrap().logit, 50.0);
}

#[test]
fn adaptive_p_with_a_target_of_zero_prefers_the_improbable() {
    let mut sampler = sampler(C.adaptive_p(0.0, 0.9));
    assert_eq!(sampler.sample_with(Request::new(&[9.0, 0.0]).draw(0.5)), Ok(1));
}

#[test]
fn windows_and_lists_may_fill_their_room_exactly() {
    let whole = |repeat| C.penalties(Chain::WHOLE_HISTORY, repeat, 0.0, 0.0).dist();
    assert!(Sampler::<1, 0>::new(whole(1.1), 0).is_err());
    let off = Sampler::<1, 0>::new(whole(1.0), 0).unwrap();
    assert_eq!(*off.chain(), C.penalties(0, 1.0, 0.0, 0.0).dist());

    let mut full = Sampler::<1, 4, 5>::new(C.no_repeat_ngram(4).greedy(), 0).unwrap();
    assert_eq!(full.set_bias(&[(0, 1.0), (1, 1.0)]), Ok(()));
    assert_eq!(full.set_breakers(&[]), Ok(()), "an empty list takes no room");
    for (len, is_taken) in [(256, true), (257, false), (299, false)] {
        let unsorted: Vec<u32> = (0..len).rev().collect();
        assert_eq!(full.sample_with(Request::new(&[0.0; 300]).ban(&unsorted)).is_ok(), is_taken);
    }
}

#[test]
fn a_tokens_biases_are_added_in_the_order_given() {
    let mut sampler = sampler(C.greedy());
    // Added any earlier, the 1 is lost in rounding.
    sampler.set_bias(&[(1, 1e9), (1, -1e9), (0, 0.5), (1, 1.0)]).unwrap();
    assert_eq!(sampler.sample(&[0.0, 0.0]), Ok(1));
}

#[test]
fn the_longest_chain_loses_no_edit_beside_everything_that_can_be_lent() {
    let chain = (2..Chain::MAX_STAGES).fold(C, |chain, _| chain.penalties(1, 1.0, 0.0, 1.0));
    let mut sampler = Sampler::<1>::new(chain.softcap(1e6).greedy(), 0).unwrap();
    sampler.set_bias(&[(0, 32.0)]).and_then(|()| sampler.accept(0)).unwrap();
    let request = Request::new(&[0.0; 9]).ban(&[1]).allow(&[0xff]).bias(&[(0, 64.0)]);
    let (logit, count) =
        sampler.sample_and(request, |_, left| (left.best().unwrap().logit, left.count())).unwrap();
    assert_eq!((logit.round(), count), (32.0 + 64.0 - 14.0, 7));
}
