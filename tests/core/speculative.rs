//! Drafts: the token has the distribution of plain sampling, and is the draft as often as can be.

use picosampler::{Candidate, Chain, Draft, ErrorKind, F32, Request, Sampler, Stream};

use crate::rows::{RowPlan, Shape, hash, unit};
use crate::statistics::assert_fits;
use crate::support::{QUARTET, each_stage, logits_of, sampler, wide_row};

fn verify(sampler: &mut Sampler, logits: &[f32], draft: Draft<'_>) -> u32 {
    sampler.sample_with(Request::new(logits).draft(&draft)).unwrap()
}

fn distribution(sampler: &mut Sampler, logits: &[f32]) -> Vec<f32> {
    let mut all = vec![0.0; logits.len()];
    let note = |candidate: Candidate| all[candidate.token as usize] = candidate.probability();
    sampler.sample_and(Request::new(logits), |_, candidates| candidates.for_each(note)).unwrap();
    all
}

/// An array that `top` has filled only in part.
fn roomy() -> [Candidate; 3] {
    let mut top = [Candidate::default(); 3];
    let request = Request::new(&[0.0]);
    sampler(Chain::new().dist()).sample_and(request, |_, left| left.top(&mut top).len()).unwrap();
    top
}

fn widen(probabilities: &[f32]) -> Vec<f64> {
    probabilities.iter().copied().map(f64::from).collect()
}

#[test]
fn every_chain_keeps_its_distribution_and_the_most_drafts() {
    const STEPS: usize = 4000;
    let row = RowPlan::plain(Shape::Uniform, 24).logits();
    let rough: Vec<f32> = (0..24).map(|at| row[at] + 3.0 * unit(hash(9, at)) as f32).collect();
    let mut drafter: Sampler = Sampler::new(Chain::new().top_k(16).dist(), 1).unwrap();
    let q = distribution(&mut drafter, &rough);
    for chain in each_stage().filter(|&chain| chain != Chain::new().greedy()) {
        let mut target = sampler(chain);
        target.accept_all(&[1, 2, 3, 1, 2]).unwrap();
        let p = widen(&distribution(&mut target, &row));
        let step = |_| {
            let draft = drafter.sample(&rough).unwrap();
            (draft, verify(&mut target, &row, Draft::with_probabilities(draft, &q)))
        };
        let steps: Vec<_> = (0..STEPS).map(step).collect();
        assert_fits(steps.iter().map(|&(_, token)| token as usize), &p);
        let overlap: f64 = p.iter().zip(&q).map(|(p, &q)| p.min(q.into())).sum();
        let kept = steps.iter().map(|(draft, token)| usize::from(draft == token));
        assert_fits(kept, &[1.0 - overlap, overlap]);
    }
}

#[test]
fn an_even_sweep_of_draws_gives_the_distribution_exactly() {
    const DRAWS: u32 = 4000;
    let (mut target, logits) = (sampler(Chain::new().dist()), logits_of(QUARTET));
    for q in [[0.1, 0.2, 0.3, 0.4], [0.0, 1.0, 0.0, 0.0], [0.4, 0.3, 0.2, 0.1], [0.248; 4]] {
        let mut mass = [0.0; 4];
        for (token, &chance) in (0..).zip(&q).filter(|&(_, &chance)| chance > 0.0) {
            let draft = Draft::with_probabilities(token, &q);
            for u in (0..DRAWS).map(|nth| (f64::from(nth) + 0.5) / f64::from(DRAWS)) {
                let token = target.sample_with(Request::new(&logits).draft(&draft).draw(u));
                mass[token.unwrap() as usize] +=
                    f64::from(chance / q.iter().sum::<f32>()) / f64::from(DRAWS);
            }
        }
        assert!(mass.iter().zip(QUARTET).all(|(got, due)| (got - due).abs() < 3e-4), "{mass:?}");
    }
}

#[test]
fn a_coin_before_the_selector_is_part_of_the_distribution() {
    let (mut target, logits) = (sampler(Chain::new().xtc(0.5, 0.25).dist()), logits_of(QUARTET));
    let tokens = (0..20_000).map(|_| verify(&mut target, &logits, Draft::certain(1)) as usize);
    assert_fits(tokens, &[0.4, 0.3 + 0.3 / 0.6, 0.2 + 0.2 / 0.6, 0.1 + 0.1 / 0.6]);
}

#[test]
fn the_token_is_the_same_for_any_form_of_draft_capacity_or_source() {
    let row = wide_row();
    let mut drafter = sampler(Chain::new().temperature(0.1).top_k(9).dist());
    let mut top = [Candidate::default(); 9];
    drafter.sample_and(Request::new(&row), |_, candidates| candidates.top(&mut top).len()).unwrap();
    let q = distribution(&mut drafter, &row);
    let ask = |token: u32| q[token as usize];
    for chain in each_stage() {
        let mut tiny: Sampler<1> = Sampler::new(chain, 7).unwrap();
        let (mut listed, mut asked) = (sampler(chain), sampler(chain));
        for Candidate { token, .. } in top {
            let expected = verify(&mut listed, &row, Draft::with_candidates(token, &top));
            assert_eq!(verify(&mut asked, &row, Draft::with_function(token, &ask)), expected);
            let mut tile = [0.0; 7];
            let stream = Stream::new(row.len(), F32, &mut tile, |first, tile: &mut [f32]| {
                tile.copy_from_slice(&row[first..][..tile.len()]);
            });
            let draft = Draft::with_probabilities(token, &q);
            assert_eq!(tiny.sample_with(Request::new(stream).draft(&draft)), Ok(expected));
        }
    }
}

#[test]
fn a_draft_that_the_chain_removed_never_stands() {
    for chain in [Chain::new().greedy(), Chain::new().temperature(0.0).dist()] {
        for draft in 0..3 {
            assert_eq!(verify(&mut sampler(chain), &[1.0, 2.0, 0.0], Draft::certain(draft)), 1);
        }
    }
    // Even if nothing is left once q is taken from p.
    let draft = Draft::with_function(1, &|_| 1.0);
    assert_eq!(verify(&mut sampler(Chain::new().dist()), &[0.0, f32::NAN, -40.0], draft), 0);
    let request = Request::new(&[0.0, -40.0]).draft(&draft).draw(0.0);
    assert_eq!(sampler(Chain::new().dist()).sample_with(request), Ok(0));
}

#[test]
fn a_draft_that_weighs_nothing_never_stands() {
    let draft = Draft::with_probabilities(1, &[1.0, 1e-30]);
    assert_eq!((draft.token(), &*format!("{draft:?}")), (1, "Draft { token: 1, .. }"));
    assert_eq!(verify(&mut sampler(Chain::new().dist()), &[0.0, -80.0], draft), 0);
}

#[test]
fn selectors_learn_from_a_verified_token_as_from_a_drawn_one() {
    let state = |mut sampler: Sampler, token| {
        sampler.accept(token).unwrap();
        let mut bytes = [0; <Sampler>::MAX_SAVED_SIZE];
        sampler.save(&mut bytes).unwrap();
        bytes
    };
    let row = wide_row();
    for chain in each_stage() {
        let (mut plain, mut drafted) = (sampler(chain), sampler(chain));
        let token = plain.sample(&row).unwrap();
        let tiny_chance = |other| if other == token { 1e-12 } else { 0.0 };
        assert_eq!(verify(&mut drafted, &row, Draft::with_function(token, &tiny_chance)), token);
        assert_eq!(state(drafted, token), state(plain, token), "{chain:?}");
    }
}

#[test]
fn a_wrong_draft_is_refused_and_changes_nothing() {
    let nan_elsewhere = |token| if token == 3 { 1.0 } else { f32::NAN };
    let wrong = [
        (Draft::certain(4), "outside the vocabulary"),
        (Draft::with_probabilities(0, &[0.0, 1.0]), "has probability 0"),
        (Draft::with_probabilities(2, &[0.0, 1.0]), "has probability 0"),
        (Draft::with_probabilities(0, &[0.5, 0.48]), "add up to 1"),
        (Draft::with_probabilities(0, &[0.5, 0.52]), "add up to 1"),
        (Draft::with_probabilities(0, &[0.9, 0.6, -0.5]), "from 0 to 1"),
        (Draft::with_probabilities(0, &[1.0, f32::NAN]), "from 0 to 1"),
        (Draft::with_candidates(0, &[]), "add up to 1"),
        (Draft::with_function(0, &|_| 1.02), "from 0 to 1"),
        (Draft::with_function(3, &nan_elsewhere), "from 0 to 1"),
    ];
    let (mut target, logits) = (sampler(Chain::new().top_k(3).dist()), logits_of(QUARTET));
    for (draft, advice) in wrong {
        let error = target.sample_with(Request::new(&logits).draft(&draft)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidRequest);
        assert!(error.to_string().contains(advice), "{draft:?}: {error}");
    }
    let mut fresh = sampler(*target.chain());
    assert!((0..20).all(|_| target.sample(&logits) == fresh.sample(&logits)));
    assert_eq!(verify(&mut target, &[0.0, f32::NAN], Draft::with_candidates(0, &roomy())), 0);
    let rounded = Draft::with_probabilities(0, &[0.25, 0.755]);
    assert_eq!(verify(&mut target, &logits, rounded), rounded.token());
}
