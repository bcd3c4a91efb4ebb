//! One step.

use core::array;

use picosampler::{Chain, CustomStage, Error, Request};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::callbacks::{self, Host, HostStage};
use crate::memory::List;
use crate::{Sampler, chain, failure};

/// A call, as `js/request.ts` writes it. A number that is not given is NaN.
#[repr(C)]
pub struct Call {
    logits: List,
    vocabulary: f64,
    temperature: f64,
    top_k: f64,
    top_p: f64,
    min_p: f64,
    u: f64,
    mask: f64,
    random: f64,
    observe: f64,
    changes: List,
    ban: List,
    bias: List,
    allow: List,
    breakers: List,
}

/// Returns the token, or reports an error.
#[wasm_bindgen]
pub unsafe fn sample(sampler: *mut Sampler, call: *const Call) -> u32 {
    let (sampler, call) = unsafe { (&mut *sampler, &*call) };
    let result = unsafe { run(sampler, call) };
    failure::report(result.map(drop));
    result.unwrap_or(0)
}

unsafe fn run(sampler: &mut Sampler, call: &Call) -> Result<u32, Error> {
    let given = |value: f64| !value.is_nan();
    let stages: [_; Chain::MAX_STAGES] = array::from_fn(HostStage);
    let stages = stages.each_ref().map(|stage| stage as &dyn CustomStage);
    let (changes, mut random, mut observer) =
        (chain::build(unsafe { call.changes.items() }), callbacks::random, Host);

    let mut request = Request::new(unsafe { call.logits.items::<f32>() }).stages(&stages).selector(&Host);
    request = unsafe {
        request.ban(call.ban.items()).bias(call.bias.items()).breakers(call.breakers.sequences())
    };
    if call.allow.is_given() {
        request = request.allow(unsafe { call.allow.items() });
    }
    if call.changes.is_given() {
        request = request.with(&changes);
    }
    if given(call.vocabulary) {
        request = request.vocabulary(call.vocabulary as usize);
    }
    if given(call.temperature) {
        request = request.temperature(call.temperature as f32);
    }
    if given(call.top_k) {
        request = request.top_k(call.top_k as u32);
    }
    if given(call.top_p) {
        request = request.top_p(call.top_p as f32);
    }
    if given(call.min_p) {
        request = request.min_p(call.min_p as f32);
    }
    if given(call.u) {
        request = request.draw(call.u);
    }
    if given(call.mask) {
        request = request.mask(&Host);
    }
    if given(call.random) {
        request = request.generator(&mut random);
    }
    if given(call.observe) {
        request = request.observer(&mut observer);
    }
    sampler.sample_and(request, |token, candidates| {
        callbacks::report(token, candidates);
        token
    })
}
