//! Every refusal: its kind, whom it blames, what it says, and that it changes nothing.

use picosampler::ErrorKind::{self, *};
use picosampler::{Chain, Error, F32, MAX_VOCABULARY, Request, Row, Sampler, Scaled, Stream};

use crate::support::{sampler, text, wide_row};

const C: Chain = Chain::new();
const BAN: f32 = f32::NEG_INFINITY;
const TOO_LARGE: u32 = MAX_VOCABULARY as u32;

/// Runs `call` on a sampler in the middle of a text, with a token proposed.
#[track_caller]
fn refusal<T: std::fmt::Debug>(
    kind: ErrorKind,
    says: &str,
    call: impl FnOnce(&mut Sampler) -> Result<T, Error>,
) -> Error {
    let chain = C.xtc(0.5, 0.1).penalties(8, 1.2, 0.0, 0.0).top_p(0.99).mirostat_v2(4.0, 0.5);
    let mut subject = sampler(chain);
    subject.set_bias(&[(5, 6.0)]).and_then(|()| subject.accept(250)).unwrap();
    text(&mut subject, 3);
    let pending = subject.sample(&wide_row()).unwrap();
    let (mut twin, counters) = (subject.clone(), subject.counters());

    let error = call(&mut subject).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(says), "{error:?}: {error}");
    assert_eq!((subject.chain(), subject.counters()), (&chain, counters));
    subject.accept(pending).and_then(|()| twin.accept(pending)).unwrap();
    assert_eq!((text(&mut subject, 12), subject.history()), (text(&mut twin, 12), twin.history()));
    error
}

#[test]
fn each_parameter_is_held_to_its_bounds() {
    type Build = fn(Chain, f32) -> Chain;
    let (finite, probability, not_negative): (&[f32], &[f32], &[f32]) =
        (&[], &[-1e-9, 1.000_001], &[-1e-9]);
    let parameters: [(Build, _, _); 26] = [
        (Chain::softcap, "cap", finite),
        (|c, x| c.penalties(8, x, 0.0, 0.0), "repeat", &[0.0, -1.0, 1e-40]),
        (|c, x| c.penalties(8, 1.0, x, 0.0), "frequency", finite),
        (|c, x| c.penalties(0, 1.0, 0.0, x), "presence", finite),
        (|c, x| c.dry(x, 1.75, 2, 8), "multiplier", finite),
        (|c, x| c.dry(0.0, x, 2, 8), "base", finite),
        (Chain::temperature, "t", not_negative),
        (|c, x| c.dynamic_temperature(x, 0.5, 1.0), "t", not_negative),
        (|c, x| c.dynamic_temperature(1.0, x, 1.0), "delta", finite),
        (|c, x| c.dynamic_temperature(1.0, 0.5, x), "exponent", finite),
        (Chain::top_n_sigma, "n", finite),
        (Chain::tail_free, "z", probability),
        (Chain::typical, "p", probability),
        (Chain::top_p, "p", probability),
        (Chain::min_p, "p", probability),
        (Chain::top_a, "a", finite),
        (Chain::epsilon, "epsilon", probability),
        (Chain::eta, "epsilon", probability),
        (|c, x| c.xtc(x, 0.1), "probability", probability),
        (|c, x| c.xtc(0.5, x), "threshold", probability),
        (|c, x| c.mirostat(x, 0.1, 100), "tau", finite),
        (|c, x| c.mirostat(5.0, x, 100), "eta", finite),
        (|c, x| c.mirostat_v2(x, 0.1), "tau", finite),
        (|c, x| c.mirostat_v2(5.0, x), "eta", finite),
        (|c, x| c.adaptive_p(x, 0.9), "target", finite),
        (|c, x| c.adaptive_p(0.5, x), "decay", finite),
    ];
    for (build, parameter, outside) in parameters {
        let chain = |value| {
            let chain = build(C.top_k(5), value);
            if chain.stages().any(|stage| stage.is_selector()) { chain } else { chain.dist() }
        };
        let name = sampler(chain(1.0)).chain().stages().nth(1).unwrap().name();
        for &value in [f32::NAN, -f32::NAN, f32::INFINITY, BAN].iter().chain(outside) {
            let says = format!("{name} (stage 1): {parameter} must be");
            let error = refusal(InvalidConfig, &says, |sampler| sampler.configure(chain(value)));
            let blamed = (error.stage(), error.position(), error.parameter());
            assert_eq!(blamed, (Some(name), Some(1), Some(parameter)));
            assert_eq!(<Sampler>::new(chain(value), 0).unwrap_err(), error);
        }
    }
}

#[test]
fn a_chain_of_the_wrong_shape_is_refused() {
    let longest = (1..Chain::MAX_STAGES).fold(C, |chain, _| chain.temperature(0.99));
    assert!(sampler(longest.dist()).sample(&[0.0]).is_ok());
    for (chain, parameter, says) in [
        (C, None, "no selector; end it with one"),
        (C.top_k(1), None, "no selector"),
        (C.greedy().top_k(1).dist(), None, "greedy (stage 0): a selector must be the last"),
        (longest.top_k(1).dist(), None, "at most 16 stages"),
        (C.top_k(1).min_keep(2).dist(), Some("min_keep"), "must directly follow a filter"),
        (C.last_n(2).dist(), Some("last_n"), "must directly follow penalties"),
        (C.dist().with(&C.top_k(1)), None, "top_k: the chain has no such stage"),
        (C.dry(0.8, 1.75, 2, 129).dist(), Some("last_n"), "is 129 but the history holds 128"),
        (C.penalties(129, 1.1, 0.0, 0.0).dist(), Some("last_n"), "raise the history capacity"),
        (C.no_repeat_ngram(129).dist(), Some("n"), "n is 129 but the window holds 128"),
    ] {
        let error = refusal(InvalidConfig, says, |sampler| sampler.configure(chain));
        assert_eq!(error.parameter(), parameter);
    }
}

#[test]
fn wrong_lists_and_tokens_are_refused_whole() {
    let nan = refusal(InvalidConfig, "token 2 is NaN", |s| s.set_bias(&[(1, BAN), (2, f32::NAN)]));
    assert_eq!((nan.stage(), nan.parameter()), (Some("logit_bias"), Some("bias")));
    refusal(InvalidConfig, "need 65 words but the sampler holds 33", |s| {
        s.set_bias(&[(1, 1.0); 32])
    });
    refusal(InvalidConfig, "dry: the lists need 65", |s| s.set_breakers(&[&[1; 60]]));
    refusal(InvalidConfig, "logit_bias: the chain has no such", |s| s.set_nth_bias(256, &[]));
    refusal(InvalidConfig, "dry: the chain has no such", |s| s.set_nth_breakers(1, &[&[0]]));
    let outside = "token 16777216 is outside the vocabulary";
    refusal(InvalidRequest, outside, |s| s.set_bias(&[(TOO_LARGE, 1.0)]));
    refusal(InvalidRequest, outside, |s| s.accept(TOO_LARGE));
    refusal(InvalidRequest, outside, |s| s.accept_all(&[1, TOO_LARGE]));
    refusal(InvalidRequest, outside, |s| s.catch_up(&[1, TOO_LARGE]));
    refusal(InvalidRequest, outside, |s| s.catch_up(&[s.history(), &[1, TOO_LARGE]].concat()));
    refusal(InvalidRequest, "ids must be below 300", |s| s.check_preselected(300, 300));
    refusal(InvalidRequest, "more than the limit", |s| s.check_preselected(0, MAX_VOCABULARY + 1));
}

#[test]
fn a_wrong_request_is_refused() {
    let (row, unsorted) = (wide_row(), (0..257).rev().collect::<Vec<u32>>());
    let (plain, long_window) = (|| Request::new(&row), C.penalties(129, 1.1, 0.0, 0.0));
    for (request, kind, says) in [
        (plain().vocabulary(0), InvalidRequest, "the vocabulary is empty"),
        (plain().vocabulary(301), InvalidRequest, "301 tokens but the row only 300"),
        (plain().vocabulary(250), InvalidRequest, "the history holds token"),
        (plain().ban(&[300]), InvalidRequest, "ban: token 300 is outside"),
        (plain().ban(&unsorted), InvalidRequest, "ban: the list has 257 entries"),
        (plain().bias(&[(300, 1.0)]), InvalidRequest, "logit_bias: token 300 is outside"),
        (plain().bias(&[(3, f32::NAN)]), InvalidConfig, "token 3 is NaN"),
        (plain().allow(&[!0; 9]), InvalidRequest, "9 words but the vocabulary needs 10"),
        (plain().draw(1.0), InvalidRequest, "at least 0 and below 1"),
        (plain().draw(-1e-300), InvalidRequest, "at least 0 and below 1"),
        (plain().draw(f64::NAN), InvalidRequest, "at least 0 and below 1"),
        (plain().top_k(3), InvalidRequest, "top_k: the chain has no such stage to override"),
        (plain().top_p(1.5), InvalidConfig, "top_p (stage 2): p must be from 0 to 1"),
        (plain().with(&long_window), InvalidConfig, "penalties (stage 1): last_n is 129"),
        (plain().allow(&[0; 10]), NoCandidates, "mask: it removed the last candidate"),
    ] {
        refusal(kind, says, |sampler| sampler.sample_with(request));
    }
    refusal(NoCandidates, "every logit is NaN or -inf", |s| s.sample(&[f32::NAN, BAN].repeat(150)));
    refusal(InvalidRequest, "tile is empty", |s| {
        s.sample(Stream::new(300, F32, &mut [], |_, _| ()))
    });
    for scale in [0.0, -1.0, 1e-31, 1e29, f32::NAN] {
        refusal(InvalidRequest, "the scale", |s| {
            s.sample(Row::new(&[0i8; 300], Scaled::new(scale)))
        });
    }
    let mut unlent = sampler(C.custom_selector());
    assert!(unlent.sample(&row).unwrap_err().to_string().contains("does not lend this stage"));
    let mut biased = sampler(C.dist());
    biased.set_bias(&[(300, 1.0)]).unwrap();
    assert_eq!(biased.sample(&row).unwrap_err().stage(), Some("logit_bias"));
}

#[test]
fn no_candidates_names_the_stage_that_removed_the_last() {
    let blame = |chain: Chain, request: Request<'_, &[f32; 3]>| {
        let mut sampler = sampler(chain);
        sampler.accept_all(&[0, 1]).unwrap();
        let error = sampler.sample_with(request).unwrap_err();
        assert_eq!(error.kind(), NoCandidates);
        (error.stage().unwrap(), error.position())
    };
    let (plain, ngram) = (|| Request::new(&[3.0, 2.0, 1.0]), "no_repeat_ngram");
    assert_eq!(blame(C.top_p(0.5).dist(), plain().ban(&[0, 1, 2])), ("ban", None));
    assert_eq!(blame(C.dist(), plain().ban(&[0]).allow(&[1])), ("mask", None));
    assert_eq!(blame(C.dist(), plain().allow(&[1]).bias(&[(0, BAN)])), ("logit_bias", None));
    assert_eq!(blame(C.top_k(2).mask().top_k(1).greedy(), plain().allow(&[4])), ("mask", Some(1)));
    assert_eq!(blame(C.no_repeat_ngram(1).mask().gumbel(), plain().ban(&[2])), (ngram, Some(0)));
    assert_eq!(blame(C.min_p(0.3).no_repeat_ngram(1).min_p(0.1).dist(), plain()), (ngram, Some(1)));
}

#[test]
fn the_largest_vocabulary_works_and_one_more_is_refused_unread() {
    let flat = |_, tile: &mut [i8]| tile.fill(0);
    let (mut sampler, mut tile) = (sampler(C.dist()), [0; 4096]);
    let stream = Stream::new(MAX_VOCABULARY, Scaled::new(1.0), &mut tile, flat);
    assert_eq!(sampler.sample_with(Request::new(stream).draw(1.0 - 1e-9)), Ok(TOO_LARGE - 1));
    assert_eq!(sampler.accept(TOO_LARGE - 1), Ok(()));
    refusal(InvalidRequest, "16777217 logits are more than the limit of 16777216", |sampler| {
        sampler.sample(Stream::new(MAX_VOCABULARY + 1, F32, &mut [0.0], |_, _| unreachable!()))
    });
}

#[test]
fn kinds_have_stable_codes() {
    let codes =
        [InvalidConfig, InvalidRequest, NoCandidates, StageFailed, Internal].map(ErrorKind::code);
    assert_eq!(
        codes.join(" "),
        "invalid_config invalid_request no_candidates stage_failed internal_error"
    );
}
