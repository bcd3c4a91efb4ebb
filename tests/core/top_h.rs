//! `top_h`: worked values, and what transformers keeps.

use picosampler::{Chain, Request, Sampler};

use crate::support::{QUARTET, logits_of, sampler, survivors};

fn kept(h: f32, logits: &[f32]) -> Vec<u32> {
    survivors(&mut sampler(Chain::new().top_h(h).dist()), Request::new(logits))
}

/// The terms are 0.3665, 0.3612, 0.3219 and 0.2303, so the running shares are 0.2864, 0.5686, 0.8201.
#[test]
fn a_token_stays_while_its_own_term_fits() {
    let counts =
        [0.01, 0.568, 0.569, 0.82, 0.821, 0.999, 1.0].map(|h| kept(h, &logits_of(QUARTET)).len());
    assert_eq!(counts, [1, 1, 2, 2, 3, 3, 4]);
}

#[test]
fn only_the_best_hundred_count_and_ties_go_to_the_lowest_ids() {
    assert_eq!(kept(1.0, &[0.0; 300]), Vec::from_iter(0..100));
    assert_eq!(kept(0.255, &[0.0; 300]), Vec::from_iter(0..25));
    assert_eq!(kept(0.0, &[0.0; 300]).len(), 300);
}

/// In units of e⁻²⁰⁰, the best has a term of 10 and each of the others 200.
#[test]
fn terms_too_small_for_an_f32_still_count() {
    let mut logits = [-200.0; 11];
    logits[0] = 0.0;
    assert_eq!(kept(0.55, &logits), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_token_with_no_probability_is_dropped() {
    assert_eq!(kept(1.0, &[0.0, f32::INFINITY, 5.0, f32::INFINITY]), [1, 3]);
    assert_eq!(kept(1.0, &[-1e30, 0.0, -1e4]), [1]);
    assert_eq!(kept(0.5, &[3.0]), [0]);
}

/// `top_h.py` wrote the counts.
#[test]
fn it_keeps_what_transformers_keeps() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/logits/gpt2.npy");
    let rows = files::npy::read_rows(path.as_ref()).unwrap();
    let lines: Vec<_> = include_str!("top_h.txt").lines().collect();
    assert_eq!(lines.len(), 21);
    for line in lines {
        let numbers: Vec<f32> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        let chain = Chain::new().temperature(numbers[0]).top_h(numbers[1]).dist();
        let mut sampler: Sampler<64> = Sampler::new(chain, 0).unwrap();
        let count = |row| survivors_in(&mut sampler, row) as f32;
        assert_eq!(
            rows.iter().map(Vec::as_slice).map(count).collect::<Vec<_>>(),
            numbers[2..],
            "{line}"
        );
    }
}

fn survivors_in(sampler: &mut Sampler<64>, row: &[f32]) -> usize {
    sampler.sample_and(Request::new(row), |_, left| left.count()).unwrap()
}
