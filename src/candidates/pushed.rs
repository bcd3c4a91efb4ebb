//! The view between the calls of a pushed step, when it borrows nothing.

use core::ops::Range;

use super::buffer::Contents;
use super::notes::Notes;
use super::{Candidates, Op, Scan};

pub(crate) struct Suspended {
    notes: Notes,
    kept: Kept,
}

/// The part of a view that neither its record nor the sampler holds.
#[derive(Clone, Copy)]
pub(crate) struct Kept {
    vocabulary: usize,
    contents: Contents,
    model_cap: Option<Op>,
    repeats_window: usize,
}

impl Suspended {
    #[inline]
    pub fn new() -> Self {
        let kept =
            Kept { vocabulary: 0, contents: Contents::NOTHING, model_cap: None, repeats_window: 0 };
        Self { notes: Notes::new(), kept }
    }

    /// Takes what [`Candidates::suspend`] gave.
    pub fn keep(&mut self, kept: Kept) {
        self.kept = kept;
    }

    /// The first token that the open question still needs.
    pub fn next_needed(&self) -> Option<usize> {
        let Scan { start, end, .. } = self.notes.scan;
        (start < end).then_some(start)
    }

    /// Lets the waiting stage run again.
    pub fn end_pass(&mut self) {
        self.notes.end_pass();
    }
}

impl<'a> Candidates<'a> {
    /// Makes a new view, over the same record and buffer, go on from where the last one stopped.
    pub(crate) fn resume(&mut self, Suspended { notes, kept }: &'a mut Suspended) {
        (self.scanner.vocabulary, self.model_cap) = (kept.vocabulary, kept.model_cap);
        self.scanner.context.history.repeats_window = kept.repeats_window;
        self.buffer.contents = kept.contents;
        self.notes = Some(notes);
    }

    /// Moves the open question's scan past the tokens that it does not need, and gives what the
    /// next view must know.
    pub(crate) fn suspend(&mut self) -> Kept {
        if let Some(Notes { scan, .. }) = &mut self.notes {
            scan.start = self.scanner.next_run(scan.start..scan.end).start;
        }
        Kept {
            vocabulary: self.vocabulary(),
            contents: self.buffer.contents,
            model_cap: self.model_cap,
            repeats_window: self.context().history.repeats_window,
        }
    }

    /// Shows the open question these tokens of the source, as far as it needs them.
    pub(crate) fn feed(&mut self, tokens: Range<usize>) {
        let Some(notes) = &mut self.notes else { return };
        let Scan { start, end, floor, .. } = notes.scan;
        debug_assert!(tokens.start <= start || end <= start, "no needed token is left out");
        let mut part = Scan::of_source(start..end.min(tokens.end), floor);
        if let Some(question) = notes.open_question().filter(|_| part.start < part.end) {
            self.scanner.run(&mut part, &mut self.buffer, question);
            // A question that has seen enough leaves no tokens in the part.
            notes.scan =
                Scan::of_source(if part.end == 0 { end } else { part.end }..end, part.floor);
        }
    }
}
