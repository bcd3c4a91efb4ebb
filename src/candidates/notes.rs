//! What a pushed step remembers of the stage in hand: its answers so far, and its open question.
//!
//! A stage is a plain function, which cannot pause. So once a pass has come it runs again from its
//! start, gets the noted answers, and goes on from the open question. A stage must therefore choose
//! its questions from earlier answers alone.

use heapless::Vec;

use super::draw::{Draw, Drawing, Highest};
use super::head::{Extent, Head};
use super::leader::{Leader, Race};
use super::question::{Once, Question};
use super::search::{Boundary, Search};
use super::spread::{Between, Estimate, Estimating, Spread};
use super::sums::{Census, Count, Mass, Moments};
use super::survey::{Outlook, Survey};
use super::{Candidates, Scan, Standing, Visit};

/// The most questions of one stage, before the candidates are gathered.
const MOST_QUESTIONS: usize = 8;

/// Lists the questions, each with the type of its field `answer`.
macro_rules! questions {
    ($($name:ident($question:ty) -> $answer:ty,)*) => {
        #[allow(clippy::large_enum_variant, reason = "there is no allocator")]
        pub(super) enum Open { $($name($question),)* }

        pub(super) enum Asked<'q> { $($name(&'q mut $question),)* }

        enum Answer { $($name($answer),)* }

        $(impl Noted for $question {
            fn asked(&mut self) -> (Asked<'_>, AsVisitor) {
                (Asked::$name(self), |open| if let Open::$name(own) = open { Some(own) } else { None })
            }
        })*

        impl Asked<'_> {
            /// In place, since a returned question would be on the stack once more.
            fn leave_in(self, open: &mut Option<Open>) {
                match self { $(Self::$name(question) => *open = Some(Open::$name(*question)),)* }
            }

            fn answer(self) -> Answer {
                match self { $(Self::$name(question) => Answer::$name(question.answer),)* }
            }

            fn resume(self, open: &Open) {
                match (self, open) {
                    $((Self::$name(question), Open::$name(open)) => *question = *open,)*
                    _ => debug_assert!(false, "a replayed stage asks the same questions"),
                }
            }

            fn recall(self, answer: &Answer) {
                match (self, answer) {
                    $((Self::$name(question), Answer::$name(answer)) => question.answer = *answer,)*
                    _ => debug_assert!(false, "a replayed stage asks the same questions"),
                }
            }
        }
    };
}

questions! {
    Head(Head) -> Extent,
    Survey(Survey) -> Outlook,
    Search(Search) -> Option<Boundary>,
    Draw(Draw) -> Drawing,
    Race(Race) -> Option<Leader>,
    Estimating(Estimating) -> Estimate,
    Between(Between) -> bool,
    Spread(Spread) -> f32,
    Mass(Once<Mass>) -> Mass,
    Moments(Once<Moments>) -> Moments,
    Count(Once<Count>) -> Count,
    Census(Once<Census>) -> Census,
    Highest(Once<Highest>) -> Highest,
}

/// Finds the code of an open question. Only that question names it.
type AsVisitor = fn(&mut Open) -> Option<&mut dyn Visit>;

/// A question that is listed above.
pub(super) trait Noted {
    fn asked(&mut self) -> (Asked<'_>, AsVisitor);
}

pub(super) struct Notes {
    pub code: &'static Code,
    /// As the stage found it.
    standing: Standing,
    answers: Vec<Answer, MOST_QUESTIONS>,
    /// How many of them this run of the stage has been given.
    given: usize,
    /// The stage's draw, so that a replay takes no second one.
    pub draw: u64,
    open: Option<Open>,
    as_visitor: AsVisitor,
    /// What is left of the open question's scan.
    pub scan: Scan,
    /// Whether this run of the stage has come to a question that needs a pass.
    is_waiting: bool,
}

/// Only a pushed step names this, so other firmware links none of it.
pub(super) struct Code {
    pub begin_stage: fn(&mut Notes, &mut Standing),
    pub ask: fn(&mut Candidates<'_>, &mut dyn Question),
}

static CODE: Code = Code { begin_stage, ask };

impl Notes {
    #[inline]
    pub fn new() -> Self {
        Self {
            code: &CODE,
            standing: Standing::INITIAL,
            answers: Vec::new(),
            given: 0,
            draw: 0,
            open: None,
            as_visitor: |_| None,
            scan: Scan::OF_BUFFER,
            is_waiting: false,
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    /// Whether the stage has not yet got past its open question.
    pub fn is_replaying(&self) -> bool {
        self.open.is_some()
    }

    /// Lets the stage run again, now that the open question has seen its scan.
    pub fn end_pass(&mut self) {
        self.is_waiting = false;
    }

    pub fn open_question(&mut self) -> Option<&mut dyn Visit> {
        self.open.as_mut().and_then(self.as_visitor)
    }
}

fn begin_stage(notes: &mut Notes, standing: &mut Standing) {
    if notes.is_replaying() {
        *standing = notes.standing;
    } else {
        notes.standing = *standing;
        notes.answers.clear();
    }
    notes.given = 0;
}

fn ask(view: &mut Candidates<'_>, question: &mut dyn Question) {
    let Some(notes) = view.notes.take() else { return };
    if !notes.is_waiting {
        pursue(view, question, notes);
    }
    view.notes = Some(notes);
}

fn pursue(view: &mut Candidates<'_>, question: &mut dyn Question, notes: &mut Notes) {
    notes.given += 1;
    if let Some(answer) = notes.answers.get(notes.given - 1) {
        return question.asked().0.recall(answer);
    }
    if let Some(open) = &notes.open {
        question.asked().0.resume(open);
        notes.open = None;
    }
    while let Some(scan) = question.next_scan(view) {
        if !scan.is_of_buffer {
            let (asked, as_visitor) = question.asked();
            asked.leave_in(&mut notes.open);
            (notes.as_visitor, notes.scan, notes.is_waiting) = (as_visitor, scan, true);
            return;
        }
        view.show(scan, question);
    }
    let has_room = notes.answers.push(question.asked().0.answer()).is_ok();
    debug_assert!(has_room, "a stage asks at most `MOST_QUESTIONS`");
}
