//! The definitions of the stages, slowly and in `f64`, as a judge of what an observer saw.
//!
//! A cut may fall anywhere that a threshold within `TOLERANCE` would put it, and an edit is
//! rounded to `f32`. So the oracle judges one stage, adopts what it has just approved, and judges
//! the next on that: errors do not pile up, and no tolerance has to allow for them.

mod cuts;
mod edits;
mod forcing;
mod list;
mod listed;
mod selectors;

use list::{Entry, List};
use picosampler::{Candidate, Error, ErrorKind};

use crate::case::{Case, HISTORY, Op};

/// What "exact" allows. It is absolute for masses, and relative for single probabilities.
const TOLERANCE: f64 = 1e-4;

pub type Verdict = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($why:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($why)+));
        }
    };
}
use ensure;

/// One step of the sampler.
pub struct Seen {
    /// The candidates before the first stage, and after each.
    pub views: Vec<Vec<Candidate>>,
    pub draws: Vec<u64>,
    pub result: Result<u32, Error>,
}

/// How sharp the judgements were.
#[derive(Debug, Default)]
pub struct Tally {
    pub stages: usize,
    /// Stages after an edit whose rounding a temperature magnified beyond any use, and
    /// those after the oracle got lost.
    pub inconclusive: usize,
    /// Cuts that removed something.
    pub cuts: usize,
    /// Those of them for which the tolerance allowed more than one count.
    pub loose_cuts: usize,
    pub tokens: usize,
    pub errors: usize,
    /// Steps whose token was forced.
    pub forced: usize,
}

pub struct Oracle<'a> {
    case: &'a Case,
    tally: &'a mut Tally,
    history: Vec<u32>,
    list: List,
    draws: Vec<f64>,
    mu: Option<f64>,
    averages: Option<(f64, f64)>,
    /// How far off μ or the average may be by now.
    drift: f64,
    /// Whether the oracle can follow the case no further, because no logit shows a temperature.
    pub is_lost: bool,
}

impl<'a> Oracle<'a> {
    pub fn new(case: &'a Case, tally: &'a mut Tally) -> Self {
        let (history, list, draws) = (case.prompt.clone(), List::new(&[]), Vec::new());
        Self {
            case,
            tally,
            history,
            list,
            draws,
            mu: None,
            averages: None,
            drift: 0.0,
            is_lost: false,
        }
    }

    /// Judges a step, and accepts its token.
    pub fn step(&mut self, seen: &Seen) -> Verdict {
        let ops = &self.case.ops;
        self.list = List::new(&self.case.logits);
        self.draws = seen.draws.iter().rev().map(|&draw| crate::rows::unit(draw)).collect();
        if let Some(verdict) = self.forcing(seen) {
            return verdict;
        }
        if self.list.is_empty() {
            return self.nothing_left(seen, None, None);
        }
        for name in ["ban", "mask", "logit_bias"] {
            match name {
                "ban" => self.ban(),
                "mask" if !ops.contains(&Op::Mask) => self.mask(),
                "logit_bias" if !ops.contains(&Op::Bias) => self.bias(0),
                _ => {}
            }
            if self.list.is_empty() {
                return self.nothing_left(seen, Some(name), None);
            }
        }
        self.list.adopt(&seen.views[0]).map_err(|why| format!("prepared: {why}"))?;
        for (position, op) in ops.iter().enumerate() {
            self.tally.stages += 1;
            let is_kind =
                |other: &&Op| std::mem::discriminant(*other) == std::mem::discriminant(op);
            let name = self.edit(*op, ops[..position].iter().filter(is_kind).count());
            if self.list.is_empty() {
                return self.nothing_left(seen, name, Some(position));
            }
            let Some(view) = seen.views.get(position + 1) else {
                return Err(format!("{op:?} has candidates, but got {:?}", seen.result));
            };
            let verdict = match seen.result {
                Ok(token) if position + 1 == ops.len() => self.select(*op, view, token),
                _ => self.temperature(*op, view).and_then(|()| self.cut(*op, view)),
            };
            if self.is_lost {
                self.tally.inconclusive += ops.len() - position;
                return verdict;
            }
            (verdict.and_then(|()| self.list.adopt(view)))
                .map_err(|why| format!("stage {position}, {op:?}: {why}"))?;
        }
        self.history.push(seen.result.map_err(|error| error.to_string())?);
        self.tally.tokens += 1;
        Ok(())
    }

    fn nothing_left(&mut self, seen: &Seen, name: Option<&str>, at: Option<usize>) -> Verdict {
        let got = seen.result.map_err(|error| (error.kind(), error.stage(), error.position()));
        ensure!(got == Err((ErrorKind::NoCandidates, name, at)), "{name:?} left none: {got:?}");
        self.tally.errors += 1;
        Ok(())
    }

    fn draw(&mut self) -> Result<f64, String> {
        self.draws.pop().ok_or("a draw is missing".into())
    }

    /// The newest `last_n` tokens, newest first.
    fn window(&self, last_n: u32) -> Vec<u32> {
        self.history.iter().rev().take(HISTORY.min(last_n as usize)).copied().collect()
    }

    /// The tolerance for the list as it stands, unless it is too wide to mean anything.
    fn tolerance(&mut self) -> Option<f64> {
        let blur = self.list.blur();
        self.tally.inconclusive += usize::from(blur > 1e-3);
        (blur <= 1e-3).then_some(TOLERANCE + 2.0 * blur)
    }
}
