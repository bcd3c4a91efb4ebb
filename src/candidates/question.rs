//! Questions: values that ask for scans until they hold their answer.
//!
//! They borrow nothing, so a pushed step can keep one while it waits for the logits.

use super::notes::Noted;
use super::{Candidates, Next, Run, Scan, Visit};
use crate::kernel::Key;

pub(super) trait Question: Visit + Noted {
    /// Takes in the scan just made, if there was one, and names the next, if it needs one.
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan>;
}

/// The question that one scan of the candidates from `floor` up answers. It may see lower ones.
#[derive(Clone, Copy)]
pub(super) struct Once<T> {
    floor: Option<f32>,
    pub answer: T,
}

impl<T: Visit> Visit for Once<T> {
    fn visit(&mut self, run: &mut Run<'_, '_>) -> Next {
        self.answer.visit(run)
    }
}

impl<T: Visit> Question for Once<T>
where
    Self: Noted,
{
    fn next_scan(&mut self, view: &mut Candidates<'_>) -> Option<Scan> {
        self.floor.take().map(|floor| view.scan_from(floor))
    }
}

impl Candidates<'_> {
    /// Leaves the answer in `question`, unless a pushed step must wait for it. The stage then runs
    /// to its end on empty answers and with no effect, and again once the logits have come.
    pub(super) fn ask(&mut self, question: &mut dyn Question) {
        match &self.notes {
            Some(notes) if !self.is_gathered() => (notes.code.ask)(self, question),
            _ => {
                while let Some(scan) = question.next_scan(self) {
                    self.show(scan, question);
                }
            }
        }
    }

    /// Shows `tally` the candidates, and returns it. Some or all below `floor` may be left out.
    pub(super) fn tally<T>(&mut self, floor: f32, tally: T) -> T
    where
        Once<T>: Question,
    {
        let mut question = Once { floor: Some(floor), answer: tally };
        self.ask(&mut question);
        question.answer
    }

    /// As [`Self::tally`] for a closure. A pushed step cannot keep that, and so fails unless the
    /// candidates are all in the buffer.
    pub(super) fn scan(&mut self, floor: f32, mut visit: impl FnMut(&[u32], &[f32]) -> Next) {
        self.show(self.scan_from(floor), &mut |run: &mut Run<'_, '_>| visit(run.ids, run.scores));
    }

    /// Like [`Self::scan`], one candidate at a time and to the end.
    pub(super) fn each(&mut self, floor: f32, mut visit: impl FnMut(u32, f32)) {
        self.scan(floor, |ids, scores| {
            ids.iter().zip(scores).for_each(|(&id, &score)| visit(id, score));
            Next::Continue
        });
    }

    /// The cheapest scan that shows all the candidates from `floor` up.
    pub(super) fn scan_from(&self, floor: f32) -> Scan {
        let is_of_buffer = self.buffer.holds_all_from(Key::below_all(floor));
        Scan { is_of_buffer, ..Scan::of_source(0..self.vocabulary(), floor) }
    }

    pub(super) fn show(&mut self, mut scan: Scan, visitor: &mut dyn Visit) {
        if scan.is_of_buffer {
            let (context, entries) = (&self.scanner.context, self.buffer.entries());
            visitor.visit(&mut Run {
                context,
                ids: entries.ids,
                scores: entries.scores,
                buffer: None,
            });
        } else {
            self.scanner.run(&mut scan, &mut self.buffer, visitor);
        }
    }
}
