//! The oracle's candidates, and their comparison with the sampler's.

use picosampler::Candidate;

use super::{TOLERANCE, Verdict, ensure};

/// Four roundings to `f32`, relative and at the bottom of its range.
pub const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;
const UNDERFLOW: f64 = 6e-45;

/// Finite stays finite.
pub fn saturate(value: f64) -> f64 {
    value.clamp(f32::MIN.into(), f32::MAX.into())
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub token: u32,
    /// The logit is this times the list's scale.
    pub score: f64,
    /// How far the sampler's score may be from it. An observer sees only logits, so the rounding of
    /// an edit under a temperature stays unknown. Otherwise this is 0 between stages.
    pub doubt: f64,
}

impl Entry {
    /// Sets a finite score, computed in `f32` from terms up to `magnitude`.
    pub fn rewrite(&mut self, score: f64, magnitude: f64) {
        if self.score.is_finite() {
            self.score = saturate(score);
            self.doubt += ROUNDING * magnitude.max(self.score.abs()) + UNDERFLOW;
        }
    }
}

/// Candidates in id order.
#[derive(Clone)]
pub struct List {
    pub entries: Vec<Entry>,
    /// The inverse of the temperature, if there has been one.
    pub scale: Option<f64>,
}

impl List {
    pub fn new(logits: &[f32]) -> Self {
        let live = (0..).zip(logits).filter(|&(_, &logit)| logit > f32::NEG_INFINITY);
        let entries = live.map(|(token, &x)| Entry { token, score: x.into(), doubt: 0.0 });
        Self { entries: entries.collect(), scale: None }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn scale(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }

    /// Best first; among equals, the lowest id.
    pub fn sorted(&self) -> Self {
        let mut sorted = self.clone();
        sorted.entries.sort_by(|a, b| b.score.partial_cmp(&a.score).unwrap());
        sorted
    }

    /// ln(p / p_max) of each entry.
    pub fn gaps(&self) -> Vec<f64> {
        let max = self.entries.iter().map(|entry| entry.score).fold(f64::MIN, f64::max);
        let gap = |score| if score == max { 0.0 } else { (score - max) * self.scale() };
        self.entries.iter().map(|entry| gap(entry.score)).collect()
    }

    pub fn probabilities(&self) -> Vec<f64> {
        let weights: Vec<f64> = self.gaps().into_iter().map(f64::exp).collect();
        let total: f64 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect()
    }

    pub fn entropy(&self) -> f64 {
        self.probabilities().into_iter().filter(|&p| p > 0.0).map(|p| -p * p.ln()).sum()
    }

    /// The largest doubt about a logit that could carry weight.
    pub fn blur(&self) -> f64 {
        let doubts = || self.entries.iter().map(|entry| entry.doubt * self.scale());
        if doubts().all(|doubt| doubt == 0.0) {
            return 0.0;
        }
        let reaches = || self.gaps().into_iter().zip(doubts());
        let least_max = reaches().map(|(gap, doubt)| gap - doubt).fold(f64::MIN, f64::max);
        let weighty: Vec<_> =
            reaches().filter(|(gap, doubt)| gap + doubt > least_max - 80.0).collect();
        weighty.iter().map(|&(_, doubt)| doubt).fold(0.0, f64::max)
    }

    /// Checks that the view has these tokens, logits and probabilities, and takes its roundings.
    pub fn adopt(&mut self, view: &[Candidate]) -> Verdict {
        let (expected, got) = (self.entries.len(), view.len());
        ensure!(expected == got, "{got} candidates, not {expected}");
        let scale = self.scale;
        for (entry, seen) in self.entries.iter_mut().zip(view) {
            let (mut logit, got) = (entry.score * scale.unwrap_or(1.0), f64::from(seen.logit));
            if logit.is_finite() {
                logit = saturate(logit);
            }
            let slack = scale.map_or(entry.doubt, |scale| {
                entry.doubt * scale + 2.0 * ROUNDING * logit.abs() + UNDERFLOW
            });
            let is_close = got == logit || (got - logit).abs() <= slack && logit.is_finite();
            ensure!(entry.token == seen.token && is_close, "{seen:?} for {entry:?} × {scale:?}");
            if scale.is_none() {
                (entry.score, entry.doubt) = (got, 0.0);
            }
        }
        self.check_distribution(view, TOLERANCE + 2.0 * self.blur())
    }

    pub fn check_distribution(&self, view: &[Candidate], tolerance: f64) -> Verdict {
        let differences = (self.probabilities().into_iter().zip(view))
            .map(|(p, seen)| (p - f64::from(seen.probability())).abs());
        let variation = differences.sum::<f64>() / 2.0;
        ensure!(variation <= tolerance, "a total variation of {variation}");
        Ok(())
    }
}
