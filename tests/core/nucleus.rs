//! `top_p` bounds the mass that it does not add up. Its cut must be that of the exact sums.

use picosampler::{Chain, F32, Logits, Request, Sampler, Stream};

use crate::rows::{RowPlan, Shape, hash, unit};

const LEN: usize = 2000;

fn kept<const CAPACITY: usize>(chain: Chain, request: Request<'_, impl Logits>) -> usize {
    let mut sampler: Sampler<CAPACITY, 0, 0> = Sampler::new(chain, 0).unwrap();
    sampler.sample_and(request, |_, candidates| candidates.count()).unwrap()
}

/// Rows whose best logits come early, late or ever later, at several offsets and temperatures.
fn row_and_temperature(seed: u64) -> (Vec<f32>, f32) {
    let pick = |salt, values: &[f32]| values[hash(seed, salt) as usize % values.len()];
    let (spread, offset) = (pick(0, &[0.3, 1.0, 2.0, 4.0]), pick(1, &[0.0, -110.0, 3e4]));
    let mut row =
        RowPlan { spread, offset, seed, ..RowPlan::plain(Shape::Realistic, LEN) }.logits();
    let slope = pick(2, &[0.0, 0.0, 0.01, -0.01]);
    row.iter_mut().enumerate().for_each(|(at, logit)| *logit += slope * at as f32);
    (row, pick(3, &[1.0, 1.0, 0.6, 1.7]))
}

#[test]
fn the_cut_moves_at_the_very_p_at_which_the_exact_sums_move_it() {
    for seed in 0..40 {
        let (row, temperature) = row_and_temperature(seed);
        let start = Chain::new().temperature(temperature);
        // With every candidate in the buffer, nothing is estimated.
        let exact = |p| kept::<LEN>(start.top_k(LEN as u32).top_p(p).greedy(), Request::new(&row));
        let mut low = 0.5 + 0.49 * unit(hash(seed, 4)) as f32;
        let (mut high, count) = (1.0_f32.next_down(), exact(low));
        while low.next_up() < high {
            let middle = 0.5 * (low + high);
            if exact(middle) == count { low = middle } else { high = middle }
        }
        for p in [low - 1e-3, low - 3e-5, low, high, high + 3e-5, high + 1e-3]
            .map(|p| p.min(high.max(0.9999)))
        {
            let (chain, expected) = (start.top_p(p).greedy(), exact(p));
            let fill =
                |first: usize, tile: &mut [f32]| tile.copy_from_slice(&row[first..][..tile.len()]);
            let counts = [
                kept::<8>(chain, Request::new(&row).without_simd()),
                kept::<64>(chain, Request::new(&row)),
                kept::<8>(chain, Request::new(Stream::new(LEN, F32, &mut [0.0; 7], fill))),
                kept::<256>(chain, Request::new(Stream::new(LEN, F32, &mut [0.0; 64], fill))),
            ];
            assert_eq!(counts, [expected; 4], "seed {seed}, p {p}");
        }
    }
}
