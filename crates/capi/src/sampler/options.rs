//! What a sampler keeps in the caller's memory, and lends to each step.

use picosampler::lent::AnyLogits;
use picosampler::{Candidate, Candidates, Request, Tiles, TokenTexts};

use super::{SamplerCell, with};
use crate::fault::{Cause, Outcome, Status};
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
    bans: &'static [u32],
    mask: &'static [u32],
    draw: *const f64,
    texts: Option<&'static dyn TokenTexts>,
    /// Set once any of those is.
    lend: Option<&'static Lenders>,
    report: Option<Reporting>,
}

/// [`Options::add_to`], for each kind of request.
struct Lenders {
    whole: for<'a, 'l> unsafe fn(&Options, Whole<'a, 'l>) -> Whole<'a, 'l>,
    pushed: unsafe fn(&Options, Request<'static, Tiles>) -> Request<'static, Tiles>,
}

/// cbindgen:ignore
type Whole<'a, 'l> = Request<'a, AnyLogits<'l>>;

struct Reporting {
    report: *mut Report,
    /// As it was when it was checked.
    top: *mut [Candidate],
    write: unsafe fn(&Reporting, u32, &mut Candidates<'_>),
}

impl Options {
    /// cbindgen:ignore
    pub const NONE: Self = Self {
        bans: &[],
        mask: &[],
        draw: core::ptr::null(),
        texts: None,
        lend: None,
        report: None,
    };

    pub unsafe fn lend<'a, 'l>(&self, request: Whole<'a, 'l>) -> Whole<'a, 'l> {
        match self.lend {
            Some(lend) => (lend.whole)(self, request),
            None => request,
        }
    }

    pub unsafe fn pushed(&self, count: usize) -> Outcome<Request<'static, Tiles>> {
        match (&self.report, self.lend) {
            (Some(_), _) => Err(Status::PicosamplerWrongOrder.because(Cause::ReportInStep)),
            (None, Some(lend)) => Ok((lend.pushed)(self, Request::pushed(count))),
            (None, None) => Ok(Request::pushed(count)),
        }
    }

    pub unsafe fn report(&self, token: u32, candidates: &mut Candidates<'_>) {
        if let Some(reporting) = &self.report {
            (reporting.write)(reporting, token, candidates);
        }
    }

    fn lending(&mut self) -> &mut Self {
        self.lend =
            Some(&Lenders { whole: |it, whole| unsafe { it.add_to(whole) }, pushed: Self::add_to });
        self
    }

    unsafe fn add_to<'a, L>(&self, mut request: Request<'a, L>) -> Request<'a, L> {
        if !self.bans.is_empty() {
            request = request.ban(self.bans);
        }
        if !self.mask.is_empty() {
            request = request.allow(self.mask);
        }
        if let Some(texts) = self.texts {
            request = request.texts(texts);
        }
        match self.draw.as_ref() {
            Some(&u) => request.draw(u),
            None => request,
        }
    }
}

impl Reporting {
    unsafe fn write(&self, token: u32, candidates: &mut Candidates<'_>) {
        // A question may run the stream's callback, so no reference to the report is held.
        (*self.report).top_count = candidates.top(&mut *self.top).len();
        (*self.report).count = candidates.count();
        (*self.report).probability = candidates.probability(token);
        (*self.report).entropy = candidates.entropy();
    }
}

/// Removes these tokens before any stage runs, until it is called with a count of 0. It keeps the
/// array, which must be sorted if it has more than 256 tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_bans(
    sampler: *mut SamplerCell,
    tokens: *const u32,
    count: usize,
) -> Status {
    with(sampler, |state| pointer::slice(tokens, count).map(|it| state.options.lending().bans = it))
}

/// Allows only the tokens whose bit is set, until it is called with a count of 0: bit token % 32
/// of word token / 32. It keeps the words; after changing them, call it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_mask(
    sampler: *mut SamplerCell,
    words: *const u32,
    count: usize,
) -> Status {
    with(sampler, |state| pointer::slice(words, count).map(|it| state.options.lending().mask = it))
}

/// Tells the stages that go by text each token's bytes, as a grammar also does; NULL takes that
/// back. It keeps the object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_vocabulary(
    sampler: *mut SamplerCell,
    vocabulary: *const VocabularyCell,
) -> Status {
    with(sampler, |state| {
        let texts = object::read_optional(vocabulary)?.map(|vocabulary| vocabulary as _);
        state.options.lending().texts = texts;
        Ok(())
    })
}

/// Has each step read its draw, from 0 to below 1, at `u`; NULL brings the generator back. The one
/// value serves every draw of the step, so xtc's coin is then not independent of the token's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_draw(sampler: *mut SamplerCell, u: *const f64) -> Status {
    with(sampler, |state| pointer::optional(u).map(|_| state.options.lending().draw = u))
}

/// Has each step write to `report`, until it is called with NULL. It keeps the report and its
/// `top`. Reporting can take further passes over the logits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_set_report(
    sampler: *mut SamplerCell,
    report: *mut Report,
) -> Status {
    with(sampler, |state| {
        state.options.report = if report.is_null() {
            None
        } else {
            let report = pointer::sized(report)?;
            let (top, room) = ((*report).top.cast::<Candidate>(), (*report).top_room);
            let top = pointer::raw_slice(top, room)?;
            Some(Reporting { report, top, write: Reporting::write })
        };
        Ok(())
    })
}
