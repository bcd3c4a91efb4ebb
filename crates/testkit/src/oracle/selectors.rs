//! The selectors, and what they learn.

use std::f64::consts::LN_2;
use std::ops::RangeInclusive;

use picosampler::Candidate;

use super::cuts::reaching;
use super::{List, Oracle, TOLERANCE, Verdict, ensure};
use crate::case::Op;

impl Oracle<'_> {
    pub fn select(&mut self, op: Op, view: &[Candidate], token: u32) -> Verdict {
        match op {
            Op::Greedy => {
                let before = self.list.clone();
                let chosen = view.iter().filter(|seen| seen.token == token).copied();
                self.keep_best(1..=1, &chosen.collect::<Vec<_>>())?;
                self.list = before;
            }
            Op::Gumbel => {
                // Which token a draw gives is for `gumbel.rs` to judge.
                let p = self.probability(token)?;
                ensure!(p > 1e-12 || self.tolerance().is_none(), "token {token} has p = {p}");
                self.draws.pop();
            }
            Op::Mirostat(tau, eta, _) | Op::Mirostat2(tau, eta) => {
                let (tau, eta) = (f64::from(tau), f64::from(eta));
                let (mu, drift) = (self.mu.unwrap_or(2.0 * tau), self.drift);
                let vocabulary = self.case.logits.len() as f64;
                self.filter(1, view, |sorted, slack| match op {
                    Op::Mirostat(.., m) => {
                        mirostat(sorted, m as usize, vocabulary, mu, slack + drift)
                    }
                    _ => reaching(sorted, (-mu * LN_2).exp(), slack + drift),
                })?;
                self.dist(token)?;
                self.mu = Some(mu - eta * (-self.probability(token)?.log2() - tau));
                self.drift += eta * (TOLERANCE / 4.0 + 3.0 * self.list.blur());
            }
            Op::Adaptive(target, decay) if target >= 0.0 => {
                self.adaptive_p(target.into(), f64::from(decay).clamp(0.0, 0.99), view, token)?;
            }
            _ => self.dist(token)?,
        }
        ensure!(self.draws.is_empty(), "{} draws too many", self.draws.len());
        Ok(())
    }

    fn place(&self, token: u32) -> Result<usize, String> {
        let place = self.list.entries.iter().position(|entry| entry.token == token);
        place.ok_or(format!("token {token} is not a candidate"))
    }

    fn probability(&self, token: u32) -> Result<f64, String> {
        Ok(self.list.probabilities()[self.place(token)?])
    }

    fn dist(&mut self, token: u32) -> Verdict {
        let (p, at) = (self.list.probabilities(), self.place(token)?);
        // After a temperature of 0 nothing is drawn.
        let u = if p.len() == 1 { self.draws.pop().unwrap_or(0.0) } else { self.draw()? };
        if let Some(slack) = self.tolerance() {
            let before: f64 = p[..at].iter().sum();
            let share = before - slack..before + p[at] + slack;
            ensure!(p[at] > 1e-12 && share.contains(&u), "u = {u}, but {token} has {share:?}");
        }
        Ok(())
    }

    fn adaptive_p(&mut self, target: f64, decay: f64, view: &[Candidate], token: u32) -> Verdict {
        /// The steepest that the new logit changes with the probability or the aim.
        const SLOPE: f64 = 10.0 / 0.3;
        let (sum, weight) = self.averages.unwrap_or((target / (1.0 - decay), 1.0 / (1.0 - decay)));
        let aim = (2.0 * target.clamp(0.0, 1.0) - sum / weight).clamp(0.0, 1.0);
        self.averages = Some((self.probability(token)? + decay * sum, 1.0 + decay * weight));
        self.drift = self.drift.max(2.0 * self.list.blur());
        // +∞ logits share all the probability, here too.
        if self.list.entries.iter().any(|entry| entry.score == f64::INFINITY) {
            self.list.entries.retain(|entry| entry.score == f64::INFINITY);
        }
        let (probabilities, unknown) = (self.list.probabilities(), 2.0 * SLOPE * self.drift);
        self.list.scale = None;
        for (entry, p) in self.list.entries.iter_mut().zip(probabilities) {
            let d = (p - aim).abs() / 0.3;
            (entry.score, entry.doubt) = (5.0 - 10.0 * d * d / (1.0 + d), unknown);
        }
        self.list.check_distribution(view, TOLERANCE + unknown)?;
        self.dist(token)?;
        self.list.entries.iter_mut().for_each(|entry| entry.doubt += SLOPE * TOLERANCE);
        Ok(())
    }
}

fn mirostat(sorted: &List, m: usize, v: f64, mu: f64, slack: f64) -> RangeInclusive<usize> {
    let best = &sorted.entries[..m.min(sorted.entries.len())];
    let (mut products, mut squares, mut doubt) = (0.0, 0.0, 0.0);
    for (i, pair) in best.windows(2).enumerate() {
        let t = ((i + 2) as f64 / (i + 1) as f64).ln();
        let step = if pair[0].score == pair[1].score { 0.0 } else { pair[0].score - pair[1].score };
        products += t * step * sorted.scale();
        doubt += t * (pair[0].doubt + pair[1].doubt) * sorted.scale();
        squares += t * t;
    }
    if products > 1e37 || doubt > 0.0 && doubt >= products {
        // The slope overflows, or may be zero. Either way, k is 1 or not defined.
        return 1..=usize::MAX;
    }
    let k = |s: f64, mu: f64| {
        let ratio = if s == 1.0 { 1.0 / v.ln() } else { (s - 1.0) / (1.0 - v.powf(1.0 - s)) };
        let k = (ratio * mu.exp2()).powf(1.0 / s);
        if s > 0.0 && k.is_finite() { k as usize } else { usize::MAX }
    };
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
        .map(|(a, b)| k((products * (1.0 + a * 1e-5) + a * doubt) / squares, mu + b * slack));
    corners.into_iter().min().unwrap()..=corners.into_iter().max().unwrap()
}
