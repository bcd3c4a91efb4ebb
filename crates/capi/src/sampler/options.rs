//! What a sampler keeps in the caller's memory, and lends to each step.

use core::{hint, ptr};

use picosampler::lent::{AnyLogits, LentSampler};
use picosampler::vocabulary::Vocabulary;
use picosampler::{Candidate, Candidates, Request, Tiles, TokenTexts};

use super::{SamplerCell, with};
use crate::fault::{Fault, Note, Noted, Outcome, Status};
use crate::vocabulary::VocabularyCell;
use crate::{object, pointer};

/// A token, and its place in the distribution.
#[repr(C)]
pub struct CandidateEntry {
    token: u32,
    /// After the chain, temperature included.
    logit: f32,
    /// The natural logarithm.
    log_probability: f32,
}

const _: () = assert!(size_of::<CandidateEntry>() == size_of::<Candidate>());

/// The distribution that a token came from. Under greedy, it is the one that reached the selector.
#[repr(C)]
pub struct Report {
    size: usize,
    /// Room for the `top_room` most probable candidates, best first. It may be 0.
    top: *mut CandidateEntry,
    top_room: usize,
    /// Written: how much of `top` is filled.
    top_count: usize,
    /// Written: how many candidates the chain left.
    count: usize,
    /// Written: the proposed token's probability.
    probability: f32,
    /// Written: the candidates' entropy, in nats.
    entropy: f32,
}

pub(super) struct Options {
    /// [`plainly`], until one of the others is set. After it, the request is of no further use.
    pub sample: Sample,
    lent: Option<Lent>,
    report: Option<(*mut Report, Sample)>,
}

/// The rest of a step's arguments.
pub(super) struct Call<'c> {
    pub options: &'c Options,
    pub token: *mut u32,
    pub note: &'c mut Note,
}

/// What each request is lent.
struct Lent {
    bans: &'static [u32],
    mask: &'static [u32],
    draw: Option<f64>,
    /// The function spares firmware without a vocabulary the code that reads one.
    texts: Option<(Vocabulary<'static>, AsTexts)>,
    /// [`Self::add_to`], for each kind of request.
    whole: unsafe fn(&'static Self, &mut Whole<'_, '_>),
    pushed: fn(&'static Self, Request<'static, Tiles>) -> Request<'static, Tiles>,
}

/// cbindgen:ignore
pub(super) type Whole<'a, 'l> = Request<'a, AnyLogits<'l>>;
/// cbindgen:ignore
type Reporter<'r> = &'r mut dyn FnMut(u32, &mut Candidates<'_>);
/// cbindgen:ignore
type AsTexts = for<'a> fn(&'a Vocabulary<'static>) -> &'a dyn TokenTexts;
/// cbindgen:ignore
type Sample = unsafe fn(&mut LentSampler<'_>, &mut Whole<'_, '_>, &mut Call<'_>) -> Outcome;

impl Options {
    pub fn none() -> Self {
        Self { sample: plainly, lent: None, report: None }
    }

    pub fn pushed(&'static self, count: usize) -> Outcome<Request<'static, Tiles>> {
        match (self.report, &self.lent) {
            (Some(_), _) => Err(Fault::ReportInStep),
            (None, Some(lent)) => Ok((lent.pushed)(lent, Request::pushed(count))),
            (None, None) => Ok(Request::pushed(count)),
        }
    }

    fn lent(&mut self) -> &mut Lent {
        self.sample = with_options;
        self.lent.get_or_insert(Lent {
            bans: &[],
            mask: &[],
            draw: None,
            texts: None,
            // SAFETY: nothing between the read and the write can unwind.
            whole: |lent, request| unsafe { ptr::write(request, lent.add_to(ptr::read(request))) },
            pushed: Lent::add_to,
        })
    }
}

impl Lent {
    fn add_to<'a, L>(&'a self, mut request: Request<'a, L>) -> Request<'a, L> {
        if !self.bans.is_empty() {
            request = request.ban(self.bans);
        }
        if !self.mask.is_empty() {
            request = request.allow(self.mask);
        }
        if let Some((vocabulary, as_texts)) = &self.texts {
            request = request.texts(as_texts(vocabulary));
        }
        match self.draw {
            Some(u) => request.draw(u),
            None => request,
        }
    }
}

/// Checks a report, which its owner may change between steps, and gives its room for candidates.
unsafe fn top_of(report: *mut Report) -> Outcome<*mut [Candidate]> {
    let report = pointer::sized(report)?;
    pointer::raw_slice((*report).top.cast(), (*report).top_room)
}

unsafe fn plainly(
    sampler: &mut LentSampler<'_>,
    request: &mut Whole<'_, '_>,
    call: &mut Call<'_>,
) -> Outcome {
    step(sampler, request, call, None)
}

unsafe fn with_options(
    sampler: &mut LentSampler<'_>,
    request: &mut Whole<'_, '_>,
    call: &mut Call<'_>,
) -> Outcome {
    if let Some(lent) = &call.options.lent {
        (lent.whole)(&*ptr::from_ref(lent), request);
    }
    let sample = call.options.report.map_or(plainly as Sample, |(_, sample)| sample);
    sample(sampler, request, call)
}

unsafe fn with_report(
    sampler: &mut LentSampler<'_>,
    request: &mut Whole<'_, '_>,
    call: &mut Call<'_>,
) -> Outcome {
    let report = call.options.report.map_or(ptr::null_mut(), |(report, _)| report);
    let top = top_of(report)?;
    // A question may run the stream's callback, so no reference to the report is held.
    let mut write = |token, candidates: &mut Candidates<'_>| {
        (*report).top_count = candidates.top(&mut *top).len();
        (*report).count = candidates.count();
        (*report).probability = candidates.probability(token);
        (*report).entropy = candidates.entropy();
    };
    // Or else the compiler sees that there is no other reporter, and links this one to every step.
    step(sampler, request, call, Some(hint::black_box(&mut write as Reporter<'_>)))
}

/// The one place that runs the engine.
#[inline(never)]
unsafe fn step(
    sampler: &mut LentSampler<'_>,
    request: &mut Whole<'_, '_>,
    call: &mut Call<'_>,
    reporter: Option<Reporter<'_>>,
) -> Outcome {
    call.token.write(sampler.sample_in_place(request, reporter).noted(call.note)?);
    Ok(())
}

/// Removes these tokens before any stage runs, until it is called with a count of 0. It keeps the
/// array, which must be sorted if it has more than 256 tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_bans(
    sampler: *mut SamplerCell,
    tokens: *const u32,
    count: usize,
) -> Status {
    with(sampler, |state, _| pointer::slice(tokens, count).map(|it| state.options.lent().bans = it))
}

/// Allows only the tokens whose bit is set, until it is called with a count of 0: bit token % 32
/// of word token / 32. It keeps the words; after changing them, call it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_mask(
    sampler: *mut SamplerCell,
    words: *const u32,
    count: usize,
) -> Status {
    with(sampler, |state, _| pointer::slice(words, count).map(|it| state.options.lent().mask = it))
}

/// Tells the stages that go by text each token's bytes, as a grammar also does; NULL takes that
/// back. It keeps the object's table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_vocabulary(
    sampler: *mut SamplerCell,
    vocabulary: *const VocabularyCell,
) -> Status {
    with(sampler, |state, _| {
        let as_texts: AsTexts = |vocabulary| vocabulary;
        state.options.lent().texts = object::read_optional(vocabulary)?.map(|&it| (it, as_texts));
        Ok(())
    })
}

/// Makes a copy of `*u`, from 0 to below 1, the draw of each step; NULL brings the generator back.
/// The one value serves every draw, so xtc's coin is then not independent of the token's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_draw(sampler: *mut SamplerCell, u: *const f64) -> Status {
    with(sampler, |state, _| pointer::optional(u).map(|u| state.options.lent().draw = u.copied()))
}

/// Has each step write to `report`, until it is called with NULL. It keeps the report, whose
/// `top` may change between steps. That can take further passes, and a pushed step refuses it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_report(
    sampler: *mut SamplerCell,
    report: *mut Report,
) -> Status {
    with(sampler, |state, _| {
        state.options.report = if report.is_null() {
            None
        } else {
            top_of(report).map(|_| Some((report, with_report as _)))?
        };
        state.options.sample = with_options;
        Ok(())
    })
}
