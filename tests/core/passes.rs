//! How often a stream is read, and how much a lazy mask is asked.

use std::cell::Cell;

use picosampler::{Chain, F32, Request, Sampler, Stream};

use crate::rows::{RowPlan, Shape};
use crate::support::{each_stage, first_name, sampler, survivors};

const C: Chain = Chain::new();

fn real_rows() -> Vec<Vec<f32>> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/logits/gpt2.npy");
    files::npy::read_rows(path.as_ref()).unwrap()
}

fn chosen_rows() -> Vec<Vec<f32>> {
    std::env::var_os("LOGITS").map_or_else(real_rows, |paths| {
        std::env::split_paths(&paths)
            .flat_map(|path| files::npy::read_rows(&path).unwrap())
            .collect()
    })
}

fn hard_rows(len: usize) -> [Vec<f32>; 5] {
    [Shape::Flat, Shape::Rising, Shape::Falling, Shape::Tied, Shape::Realistic]
        .map(|shape| RowPlan::plain(shape, len).logits())
}

/// Logits read in one step, over the length of the row. `is_edited` adds a history and lists.
fn passes<const CAPACITY: usize>(chain: Chain, row: &[f32], is_edited: bool) -> f64 {
    let mut sampler: Sampler<CAPACITY> = Sampler::new(chain, 5).unwrap();
    let (mut read, mut tile) = (0, [0.0; 50]);
    let fill = |first: usize, tile: &mut [f32]| {
        read += tile.len();
        tile.copy_from_slice(&row[first..first + tile.len()]);
    };
    let mask = |token: u32| token % 5 != 4;
    let mut request = Request::new(Stream::new(row.len(), F32, &mut tile, fill));
    if is_edited {
        sampler.accept_all(&[900, 11, 13, 262, 11, 13, 2500, 11, 13]).unwrap();
        sampler.set_bias(&[(2000, 3.0), (13, -1.0)]).unwrap();
        request = request.ban(&[0, 198]).bias(&[(1500, 2.0), (7, 1.0)]).mask(&mask);
    }
    sampler.sample_with(request).unwrap();
    read as f64 / row.len() as f64
}

const PREFIXES: [Chain; 5] = [
    C,
    C.temperature(0.7),
    C.softcap(200.0),
    C.penalties(64, 1.3, 0.1, 0.1).dry(0.8, 1.75, 2, 64).no_repeat_ngram(3),
    C.softcap(200.0)
        .penalties(64, 0.8, -0.5, 0.0)
        .temperature(0.5)
        .logit_bias()
        .dry(-1.0, 2.0, 1, 64),
];

#[test]
fn greedy_gumbel_and_a_top_k_that_fits_read_each_logit_once() {
    for (nth, row) in real_rows().iter().take(2).chain(&hard_rows(3001)).enumerate() {
        for prefix in PREFIXES {
            for chain in [
                prefix.greedy(),
                prefix.temperature(0.0).dist(),
                prefix.gumbel(),
                prefix.top_k(40).top_p(0.95).min_p(0.05).temperature(0.8).dist(),
                prefix.top_k(64).typical(0.9).tail_free(0.9).xtc(1.0, 0.1).mirostat(5.0, 0.1, 100),
            ] {
                for is_edited in [false, true] {
                    assert_eq!(passes::<64>(chain, row, is_edited), 1.0, "row {nth}, {chain:?}");
                }
            }
        }
        assert_eq!(passes::<1>(C.top_k(1).dist(), row, true), 1.0);
        assert_eq!(passes::<1024>(C.top_k(1024).dist(), row, true), 1.0);
        assert_eq!(passes::<64>(Chain::llama_cpp(), row, true), 1.0);
    }
}

#[test]
fn a_min_p_that_fits_reads_each_logit_once() {
    for survivors in [1, 2, 40, 63, 64] {
        for mut row in hard_rows(4001) {
            // These tokens are spared by the edits.
            (0..survivors).for_each(|nth| row[nth * 60 + 21] = 50.0 + nth as f32 / 100.0);
            for (prefix, is_edited) in PREFIXES.into_iter().flat_map(|c| [(c, false), (c, true)]) {
                let chain = prefix.min_p(0.05).top_p(0.9).dist();
                assert_eq!(passes::<64>(chain, &row, is_edited), 1.0, "{survivors}, {chain:?}");
            }
        }
    }
}

#[test]
fn a_nucleus_that_fits_nearly_always_takes_one_pass() {
    let (mut steps, mut rereads) = (0, 0);
    for seed in 0..300 {
        let plan = RowPlan {
            seed,
            spread: 1.0 + (seed % 3) as f32,
            ..RowPlan::plain(Shape::Realistic, 3000)
        };
        let (row, chain) = (plan.logits(), C.temperature(0.9).top_p(0.9).dist());
        if survivors(&mut sampler(chain), Request::new(&row)).len() <= 64 {
            steps += 1;
            rereads += usize::from(passes::<64>(chain, &row, seed % 2 == 0) > 1.0);
        }
    }
    assert!(steps > 200 && rereads * 50 <= steps, "{rereads} of {steps} steps");
}

/// `LOGITS` names other files, as for [`table_of_passes`].
#[test]
fn top_p_takes_at_most_three_passes_on_average_over_real_rows() {
    let rows = chosen_rows();
    for chain in [C.top_p(0.95).temperature(0.8).dist(), C.top_p(0.9).dist()] {
        let all: Vec<f64> = rows.iter().map(|row| passes::<64>(chain, row, false)).collect();
        let mean = all.iter().sum::<f64>() / all.len() as f64;
        println!("{mean:.2} passes on average: {all:.1?}");
        assert!(mean <= 3.0, "{chain:?}");
    }
}

#[test]
fn reads_per_logit_stay_bounded_as_the_vocabulary_grows() {
    for len in [2000, 20_000, 200_000] {
        for (nth, row) in hard_rows(len)[..2].iter().enumerate() {
            // `tail_free` reads a bufferful a pass, and needs a cut before it.
            let chains = each_stage().filter(|chain| first_name(chain) != "tail_free");
            for chain in chains.chain([C.top_k(1000).dist(), C.top_k(60).tail_free(0.9).dist()]) {
                let passes = passes::<64>(chain, row, false);
                assert!(passes <= 12.0, "{passes} passes over row {nth} of {len}: {chain:?}");
            }
        }
    }
}

#[test]
fn a_lazy_mask_is_asked_about_few_tokens() {
    for row in real_rows() {
        for chain in [C.greedy(), Chain::llama_cpp(), C.min_p(0.3).dist()] {
            let asked = Cell::new(0);
            let mask = |token: u32| {
                asked.replace(asked.get() + 1) < usize::MAX && !token.is_multiple_of(3)
            };
            let mut sampler: Sampler<64> = Sampler::new(chain, 0).unwrap();
            sampler.sample_with(Request::new(&row).mask(&mask)).unwrap();
            assert!(asked.take() * 20 < row.len(), "too many questions: {chain:?}");
            sampler.sample_with(Request::new(&row).mask(&mask).without_simd()).unwrap();
            assert!(asked.take() * 20 < row.len(), "too many without block maxima: {chain:?}");
        }
    }
}

/// Every logit of this row is a new best, so only block maxima can spare the mask.
#[test]
#[cfg(all(feature = "simd", feature = "std", target_arch = "x86_64"))]
fn a_processor_with_avx2_skips_whole_blocks() {
    use picosampler::{Logits, Row};

    fn questions(logits: impl Logits) -> usize {
        let asked = Cell::new(0);
        let mask = |_| asked.replace(asked.get() + 1) < usize::MAX;
        sampler(C.greedy()).sample_with(Request::new(logits).mask(&mask)).unwrap();
        asked.get()
    }
    let row = RowPlan::plain(Shape::Rising, 9000).logits();
    for asked in [questions(&row), questions(Row::new(&row, F32))] {
        assert_eq!(asked < 9, std::is_x86_feature_detected!("avx2"), "{asked} questions");
    }
}

#[test]
fn a_stream_is_not_asked_for_tiles_that_a_bit_mask_rules_out() {
    let row = RowPlan::plain(Shape::Rising, 4096).logits();
    let mut words = [0; 128];
    (words[3], words[4], words[70]) = (1 << 31, 1, 0b101);
    let (mut asked, mut tile) = (Vec::new(), [0.0; 32]);
    let fill = |first: usize, tile: &mut [f32]| {
        asked.push(first / 32);
        tile.copy_from_slice(&row[first..first + 32]);
    };
    let request = Request::new(Stream::new(row.len(), F32, &mut tile, fill)).allow(&words);
    assert_eq!(survivors(&mut sampler(C.dist()), request), [127, 128, 2240, 2242]);
    assert_eq!(asked, [3, 4, 70]);
}

/// `LOGITS=a.npy:b.npy cargo test --test core table_of_passes -- --ignored --nocapture`
#[test]
#[ignore = "a measurement for the docs"]
fn table_of_passes() {
    let rows = chosen_rows();
    let spread = |passes: &dyn Fn(&[f32]) -> f64| {
        let mut all: Vec<f64> = rows.iter().map(|row| passes(row)).collect();
        all.sort_by(f64::total_cmp);
        format!("{:.2} / {:.2} / {:.2}", all[0], all[all.len() / 2], all[all.len() - 1])
    };
    println!("Least / median / most over {} rows, at capacities 64 and 1024", rows.len());
    for chain in each_stage() {
        let small = spread(&|row| passes::<64>(chain, row, false));
        let large = spread(&|row| passes::<1024>(chain, row, false));
        println!("| {} | {small} | {large} |", first_name(&chain));
    }
}
