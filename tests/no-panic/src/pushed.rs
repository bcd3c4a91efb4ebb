//! Pushed steps, and streams that can fail.

use core::hint::black_box;

use picosampler::{Format, Request, Row, Sampler, TryStream};

use crate::{any, keep};

/// Pushes anything, in any order, to a step that may have begun.
macro_rules! drive {
    ($begun:expr, $format:expr) => {
        if let Ok(step) = black_box(&mut $begun) {
            keep((step.next_needed(), step.is_one_pass()));
            keep(step.push(any(), any::<&[f32]>()));
            keep(step.push(any(), Row::new(any(), $format)));
            keep(step.finish());
        }
    };
}

pub fn exercise<F: Format>(sampler: &mut Sampler, format: F) {
    keep(sampler.is_one_pass());
    drive!(sampler.begin(any()), format);
    drive!(sampler.begin_with(black_box(Request::pushed(any()))), format);

    let fill = |first, tile: &mut [F::Raw]| {
        keep((first, tile));
        black_box(Ok::<(), u32>(()))
    };
    keep(TryStream::new(any(), format, any(), fill).run(|logits| sampler.sample(logits)));
}
