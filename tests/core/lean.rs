//! The smaller code that `const_sampler!` gives a chip. Hosts run it without the `simd` feature.

use std::cell::Cell;

use picosampler::{F32, Finish, Request, Sampler, Stream};
use proptest::prelude::*;

use crate::case::{Case, HISTORY, Op, STEPS, for_plans, slices};
use crate::rows::hash;

type Tested = Sampler<64, HISTORY, { crate::case::LISTS }>;

/// The token from a stream, and the number of tiles that it computed.
fn streamed(sampler: &mut Tested, case: &Case) -> (Option<u32>, usize) {
    let (mut tile, tiles, breakers) = ([0.0; 32], Cell::new(0), slices(&case.lent_breakers));
    let fill = |first: usize, tile: &mut [f32]| {
        tile.copy_from_slice(&case.logits[first..first + tile.len()]);
        tiles.set(tiles.get() + 1);
    };
    let stream = Stream::new(case.logits.len(), F32, &mut tile, fill);
    (sampler.sample_with(case.request(stream, &breakers)).ok(), tiles.get())
}

fn pushed(sampler: &mut Tested, case: &Case) -> Option<u32> {
    let breakers = slices(&case.lent_breakers);
    let request = case.lend_to(Request::pushed(case.logits.len()), &breakers);
    let mut step = sampler.begin_with(request).ok()?;
    loop {
        while let Some(first) = step.next_needed() {
            step.push(first, &case.logits[first..]).ok()?;
        }
        if let Finish::Token(token) = step.finish().ok()? {
            return Some(token);
        }
    }
}

#[test]
fn a_lean_sampler_gives_the_same_tokens_in_no_more_passes() {
    for_plans(31, 600, |plan| {
        let mut case = plan.case();
        let bits = hash(case.seed, 0) as usize;
        let top_k = Op::TopK([2, 9, 40, 64][bits % 4]);
        case.ops.insert((bits / 4 % 2).min(case.ops.len() - 1), top_k);
        let (mut plain, mut lean): (Tested, Tested) = (case.sampler(), case.sampler().made_lean());
        let breakers = slices(&case.lent_breakers);
        for _ in 0..STEPS {
            let expected = plain.sample_with(case.request(&case.logits, &breakers));
            prop_assert_eq!(lean.sample_with(case.request(&case.logits, &breakers)), expected);
            prop_assert_eq!(streamed(&mut lean, &case), streamed(&mut plain, &case));
            prop_assert_eq!(pushed(&mut lean, &case), pushed(&mut plain, &case));
            plain
                .accept_all(expected.ok().as_slice())
                .and(lean.accept_all(expected.ok().as_slice()))?;
        }
        Ok(())
    });
}
