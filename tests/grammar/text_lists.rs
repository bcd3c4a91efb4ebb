//! Bias keys and DRY breakers given as text.

use std::cell::Cell;

use picosampler::vocabulary::{EncodeError, TextBiasError, Vocabulary};
use picosampler::{Chain, ErrorKind, Request, Sampler};

use crate::support;

type Small = Sampler<8, 8, 8>;

fn vocabulary() -> Vocabulary<'static> {
    support::vocabulary(&["", "a", "b", ":", "b:", "ab"], &[0])
}

/// Each token's logit after the chain, from a flat row.
fn logits(sampler: &mut Small) -> [f32; 6] {
    let read = |_, it: &mut picosampler::Candidates<'_>| {
        std::array::from_fn(|token| it.get(token as u32).unwrap().logit)
    };
    sampler.sample_and(Request::new(&[0.0; 6]), read).unwrap()
}

#[test]
fn a_bias_goes_to_each_token_of_its_text_or_to_none() {
    let mut sampler = Small::new(Chain::new().dist(), 1).unwrap();
    sampler.set_text_bias(vocabulary(), &[], &[("ab", 2.0), (":a", -1.0)]).unwrap();
    let expected = [0.0, -1.0, 0.0, -1.0, 0.0, 2.0];
    assert_eq!(logits(&mut sampler), expected);

    let unspellable = sampler.set_text_bias(vocabulary(), &[], &[("a", 1.0), ("a?", 1.0)]);
    assert_eq!(unspellable, Err(TextBiasError::Key(1, EncodeError::NoToken(1))));
    for refused in [("a", f32::NAN), ("aaaa", 1.0)] {
        let error = sampler.set_text_bias(vocabulary(), &[], &[refused]);
        assert!(matches!(error, Err(TextBiasError::Sampler(_))));
    }
    assert_eq!(logits(&mut sampler), expected);
}

#[test]
#[cfg(feature = "config-files")]
fn a_requests_lists_fit_the_functions_that_take_them() {
    let request =
        r#"{"logit_bias": [[2, 3], ["ab", 0.5]], "dry_sequence_breakers": [":"], "stop": "ab"}"#;
    let mut config = picosampler::config::Config::new();
    config.load(request, None).unwrap();
    let mut sampler = Small::new(Chain::new().dry(1.0, 2.0, 2, 8).dist(), 1).unwrap();
    sampler.set_text_bias(vocabulary(), &config.bias(), config.text_bias()).unwrap();
    assert_eq!(logits(&mut sampler), [0.0, 0.0, 3.0, 0.0, 0.0, 0.5]);

    sampler.set_bias(&[]).and_then(|()| sampler.accept_all(&[1, 4, 2, 1, 4])).unwrap();
    sampler.set_text_breakers(vocabulary(), config.breakers()).unwrap();
    assert_eq!(logits(&mut sampler), [0.0; 6]);

    let mut stops = picosampler::stop::StopMatcher::from_strings(config.stops(), &[]).unwrap();
    assert!(stops.push(5, b"ab").stop.is_some());
}

#[test]
fn a_token_that_holds_a_breakers_text_ends_a_repeat() {
    let mut sampler = Small::new(Chain::new().dry(1.0, 2.0, 2, 8).dist(), 1).unwrap();
    sampler.accept_all(&[1, 4, 2, 1, 4]).unwrap();
    assert_eq!(logits(&mut sampler)[2], -1.0);
    sampler.set_text_breakers(vocabulary(), [":"]).unwrap();
    assert_eq!(logits(&mut sampler), [0.0; 6]);

    let error = sampler.set_text_breakers(vocabulary(), ["a", "b"]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidConfig);
    assert_eq!(logits(&mut sampler), [0.0; 6]);
}

#[test]
fn a_listing_that_changes_its_mind_harms_no_other_list() {
    for lengths in [[1, 9], [2, 1]] {
        let mut sampler = Small::new(Chain::new().dry(1.0, 2.0, 2, 8).dist(), 1).unwrap();
        let calls = Cell::new(0);
        let list = |add: &mut dyn FnMut(&[u32])| add(&[1; 9][..lengths[calls.replace(1)]]);
        sampler.set_nth_breakers_from(0, list).unwrap();
        let expected = if sampler.set_bias(&[(2, 3.0)]).is_ok() { 3.0 } else { 0.0 };
        assert_eq!(logits(&mut sampler), [0.0, 0.0, expected, 0.0, 0.0, 0.0]);
    }
}
