//! Seeds and their tokens, on every target and in every release. A change here changes users' texts.

use picosampler::{Chain, Request, Row, Sampler, Scaled, SecondRow};

use crate::support::{each_row, first_name, needs_more};

/// In 256ths: from a few leaders to hundreds, by the step, and a long tail.
fn row(step: u32) -> Vec<i16> {
    let width = [20, 60, 400][step as usize % 3];
    let logit = |token: u32| {
        let place = (token * 1237 + 5) % 3001;
        let jitter = ((token + 1) * (step + 3)).wrapping_mul(2_654_435_761) >> 25;
        (3000 * width / (place + width) + jitter) as i16
    };
    (0..3001).map(logit).collect()
}

fn text<const CAPACITY: usize>(chain: Chain) -> String {
    let mut sampler: Sampler<CAPACITY> = Sampler::new(chain, 42).unwrap();
    let best = |place: u32| (0..3001).find(|token| (token * 1237 + 5) % 3001 == place).unwrap();
    let needs_more = needs_more(&chain);
    if needs_more {
        sampler.set_example_lists().unwrap();
        sampler.accept(1).unwrap();
        sampler.end_prompt();
    } else {
        sampler.accept_all(&[0, 1, 0, 0, 1, 1, 2, 0, 2, 1, 0, 1].map(best)).unwrap();
    }
    if first_name(&chain) == "logit_bias" {
        sampler.set_bias(&[(7, 11.0), (best(0), -1.0)]).unwrap();
    }
    let mut survivors = 0;
    let step = |step| {
        let (mut row, second) = (row(step), row(step + 1));
        if needs_more {
            // The examples of the lists name these tokens.
            row[..3].fill(4200);
        }
        let second = SecondRow::new(Row::new(&second, Scaled::new(1.0 / 256.0)));
        let request = Request::new(Row::new(&row, Scaled::new(1.0 / 256.0)));
        let request = request.second_row(&second).texts(&["0", "1", "2"]);
        let allowed = if first_name(&chain) == "mask" { [0x3333_3333; 94] } else { [!0; 94] };
        let step = sampler.sample_and(request.allow(&allowed), |token, left| (token, left.count()));
        let (token, count) = step.unwrap();
        survivors += count;
        sampler.accept(token).unwrap();
        format!(" {token}")
    };
    let tokens: String = (0..18).map(step).collect();
    format!("{}, {survivors} survivors:{tokens}\n", first_name(&chain))
}

#[test]
fn every_stage_and_selector_gives_its_frozen_tokens() {
    for text in [text::<8>, text::<1024>] {
        let texts = each_row().map(text).collect::<String>();
        let frozen = concat!(include_str!("frozen.txt"), include_str!("later_stages.txt"));
        assert!(texts == frozen, "the tokens are now:\n{texts}");
    }
}
