//! `gumbel` skips most tokens and most logarithms. This skips none.

use picosampler::{Chain, F32, Request, Stream};

use crate::rows::{RowPlan, Shape, hash};
use crate::support::sampler;

fn murmur(word: u32) -> u32 {
    let round =
        |word: u32, (shift, factor): (u32, u32)| (word ^ word >> shift).wrapping_mul(factor);
    [(16, 0x85eb_ca6b), (13, 0xc2b2_ae35), (16, 1)].into_iter().fold(word, round)
}

fn loudest(logits: &[f32], temperature: f32, draw: u64) -> u32 {
    let perturbed = |token: u32| {
        let bits = murmur(murmur(token ^ draw as u32).wrapping_add(murmur((draw >> 32) as u32)));
        let uniform = 1.0 - (f64::from(bits) + 0.5) / 2_f64.powi(32);
        f64::from(logits[token as usize]) / f64::from(temperature) - (-uniform.ln()).ln()
    };
    let all = (0..logits.len() as u32).map(|token| (token, perturbed(token)));
    all.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
}

#[test]
fn its_token_has_the_highest_logit_plus_noise() {
    for shape in [Shape::Uniform, Shape::Rising, Shape::Falling, Shape::Realistic] {
        for (offset, temperature) in [(0.0, 1.0), (-70.0, 0.3), (40.0, 5.0)] {
            let row = RowPlan { offset, ..RowPlan::plain(shape, 900) }.logits();
            let mut sampler = sampler(Chain::new().temperature(temperature).gumbel());
            for draw in (0..25).map(|nth| hash(3, nth)) {
                let (mut tile, mut generator) = ([0.0; 64], || draw);
                let fill =
                    |at: usize, tile: &mut [f32]| tile.copy_from_slice(&row[at..][..tile.len()]);
                let request = Request::new(Stream::new(row.len(), F32, &mut tile, fill));
                let token = sampler.sample_with(request.generator(&mut generator));
                assert_eq!(token, Ok(loudest(&row, temperature, draw)), "{shape:?} at {offset}");
            }
        }
    }
}
