//! Where a sampler's arrays are: in the sampler itself, or lent at run time.

use core::mem::ManuallyDrop;

use heapless::{Vec, VecView};

use super::Sampler;
use super::engine::{Core, Report};
use crate::chain::Chain;
use crate::error::Error;
use crate::history::{MAX_HISTORY, Progress};
use crate::lists::MAX_LIST_WORDS;
use crate::machine::State;
use crate::request::Request;
use crate::source::AnyLogits;

/// A sampler's arrays. Capacities are asked of it, since a [`LentSampler`]'s type has none.
pub trait Memory {
    /// All the arrays.
    fn slices(&mut self) -> Slices<'_>;
    /// How many candidates the buffer holds.
    fn candidates(&self) -> usize;
    /// The history, oldest first.
    fn recent(&self) -> &VecView<u32>;
    /// The words of the lists.
    fn lists(&self) -> &VecView<u32>;
}

/// The arrays that a [`Sampler`] owns.
#[derive(Clone, Debug)]
pub struct Arrays<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize> {
    ids: [u32; CANDIDATES],
    scores: [f32; CANDIDATES],
    // Integers need no dropping, and a `Result` without a destructor can be unwrapped in a `const`.
    recent: ManuallyDrop<Vec<u32, HISTORY>>,
    stamps: [u16; HISTORY],
    repeats: [u16; HISTORY],
    lists: ManuallyDrop<Vec<u32, LISTS>>,
}

impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize>
    Arrays<CANDIDATES, HISTORY, LISTS>
{
    pub(super) const fn new() -> Self {
        const {
            assert!(CANDIDATES > 0, "CANDIDATES must be at least 1");
            assert!(HISTORY <= MAX_HISTORY, "HISTORY must be at most 65,535");
            assert!(LISTS <= MAX_LIST_WORDS, "LISTS must be below 2^24");
        }
        Self {
            ids: [0; CANDIDATES],
            scores: [0.0; CANDIDATES],
            recent: ManuallyDrop::new(Vec::new()),
            stamps: [0; HISTORY],
            repeats: [0; HISTORY],
            lists: ManuallyDrop::new(Vec::new()),
        }
    }
}

impl<const CANDIDATES: usize, const HISTORY: usize, const LISTS: usize> Memory
    for Arrays<CANDIDATES, HISTORY, LISTS>
{
    #[inline]
    fn slices(&mut self) -> Slices<'_> {
        let Self { ids, scores, recent, stamps, repeats, lists } = self;
        let (recent, lists) = (recent.as_mut_view(), lists.as_mut_view());
        Slices { ids, scores, recent, stamps, repeats, lists }
    }

    #[inline]
    fn candidates(&self) -> usize {
        CANDIDATES
    }

    #[inline]
    fn recent(&self) -> &VecView<u32> {
        self.recent.as_view()
    }

    #[inline]
    fn lists(&self) -> &VecView<u32> {
        self.lists.as_view()
    }
}

/// Arrays whose lengths are known only at run time.
#[derive(Debug)]
pub struct Slices<'a> {
    pub(super) ids: &'a mut [u32],
    pub(super) scores: &'a mut [f32],
    pub(super) recent: &'a mut VecView<u32>,
    pub(super) stamps: &'a mut [u16],
    pub(super) repeats: &'a mut [u16],
    pub(super) lists: &'a mut VecView<u32>,
}

impl<'a> Slices<'a> {
    /// `None` unless the candidates' two arrays are equally long, the history's three are too,
    /// the vectors are empty, and each capacity is one that a [`Sampler`] may have.
    #[inline]
    pub fn new(
        (ids, scores): (&'a mut [u32], &'a mut [f32]),
        (recent, stamps, repeats): (&'a mut VecView<u32>, &'a mut [u16], &'a mut [u16]),
        lists: &'a mut VecView<u32>,
    ) -> Option<Self> {
        let history = recent.capacity();
        let is_sound = !ids.is_empty()
            && ids.len() == scores.len()
            && history <= MAX_HISTORY
            && (stamps.len(), repeats.len()) == (history, history)
            && lists.capacity() <= MAX_LIST_WORDS
            && recent.is_empty()
            && lists.is_empty();
        is_sound.then_some(Self { ids, scores, recent, stamps, repeats, lists })
    }
}

impl Memory for Slices<'_> {
    #[inline]
    fn slices(&mut self) -> Slices<'_> {
        let Self { ids, scores, recent, stamps, repeats, lists } = self;
        Slices { ids, scores, recent, stamps, repeats, lists }
    }

    #[inline]
    fn candidates(&self) -> usize {
        self.ids.len()
    }

    #[inline]
    fn recent(&self) -> &VecView<u32> {
        self.recent
    }

    #[inline]
    fn lists(&self) -> &VecView<u32> {
        self.lists
    }
}

/// A sampler whose capacities are chosen at run time.
pub type LentSampler<'a> = Sampler<0, 0, 0, Slices<'a>>;

impl<'a> Slices<'a> {
    /// A sampler in these arrays, to be [settled](LentSampler::settle) once it lies in its place.
    #[inline]
    pub fn into_sampler(self, chain: &Chain, seed: u64) -> LentSampler<'a> {
        let core = Core::new(*chain, seed);
        Sampler { state: State::Ready, core, progress: Progress::start(), memory: self }
    }
}

/// These move no sampler and no request, which on a chip takes much code.
#[doc(hidden)]
impl LentSampler<'_> {
    /// Checks the chain as [`Sampler::new`] does. The sampler is of no use unless this passes.
    #[inline]
    pub fn settle(&mut self) -> Result<(), Error> {
        self.core.chain.settle(self.memory.recent.capacity())
    }

    /// [`Sampler::sample_with`], or with a `report`, [`Sampler::sample_and`].
    #[inline]
    pub fn sample_in_place(
        &mut self,
        request: &mut Request<'_, AnyLogits<'_>>,
        report: Option<Report<'_>>,
    ) -> Result<u32, Error> {
        self.engine().sample(request.logits.source, &mut request.options, report)
    }
}
