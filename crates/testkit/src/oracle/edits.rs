//! The stages that change logits.

use std::collections::BTreeMap;

use picosampler::Candidate;

use super::list::{List, saturate};
use super::{Oracle, Verdict, ensure};
use crate::case::Op;

impl Oracle<'_> {
    /// Applies `op` if it is an edit, the `nth` of its kind. Names it if it can remove tokens.
    pub fn edit(&mut self, op: Op, nth: usize) -> Option<&'static str> {
        match op {
            Op::Mask => self.mask(),
            Op::Bias => self.bias(nth),
            Op::Ngram(n @ 1.., last_n) => self.no_repeat_ngram(n as usize, last_n),
            Op::Softcap(cap) if cap > 0.0 => self.softcap(cap.into()),
            Op::Penalties(last_n, repeat, each, once)
                if (repeat, each, once) != (1.0, 0.0, 0.0) =>
            {
                self.penalties(last_n, repeat.into(), each.into(), once.into());
            }
            Op::Dry(multiplier, base, allowed, last_n) if multiplier != 0.0 && base >= 1.0 => {
                self.dry(multiplier.into(), base.into(), allowed as usize, last_n, nth);
            }
            Op::Smoothing(factor, curve) if factor > 0.0 => {
                self.smoothing(factor.into(), curve.into());
            }
            Op::Guidance(scale) if scale != 1.0 => self.guidance(scale.into()),
            _ => {}
        }
        match op {
            Op::Mask => Some("mask"),
            Op::Bias => Some("logit_bias"),
            Op::Ngram(..) => Some("no_repeat_ngram"),
            Op::Guidance(_) => Some("guidance"),
            _ => self.edit_by_list(op),
        }
    }

    pub fn ban(&mut self) {
        let mut bans = self.case.bans.clone();
        bans.sort_unstable();
        self.list.entries.retain(|entry| bans.binary_search(&entry.token).is_err());
    }

    pub fn mask(&mut self) {
        self.list.entries.retain(|entry| self.case.masks_allow(entry.token));
    }

    pub fn bias(&mut self, nth: usize) {
        let lent = (nth == 0).then_some(&self.case.lent_bias);
        let mut values = BTreeMap::<u32, Vec<f64>>::new();
        for &(token, value) in self.case.own_biases.get(nth).into_iter().chain(lent).flatten() {
            values.entry(token).or_default().push(value.into());
        }
        self.add(&values);
    }

    pub fn add(&mut self, values: &BTreeMap<u32, Vec<f64>>) {
        let scale = self.list.scale();
        self.list.entries.retain_mut(|entry| {
            let Some(values) = values.get(&entry.token) else { return true };
            if values.contains(&f64::INFINITY) {
                (entry.score, entry.doubt) = (f64::INFINITY, 0.0);
            }
            let size = entry.score.abs() + values.iter().map(|v| v.abs() / scale).sum::<f64>();
            // A sum that overflows on the way depends on its order.
            let overflows = size > saturate(size) && values.len() > 1;
            let size = if overflows { 1e46 } else { saturate(size) * values.len() as f64 };
            entry.rewrite(entry.score + saturate(values.iter().sum::<f64>() / scale), size);
            !values.contains(&f64::NEG_INFINITY)
        });
    }

    fn softcap(&mut self, cap: f64) {
        let scale = self.list.scale.take().unwrap_or(1.0);
        for entry in &mut self.list.entries {
            let capped = cap * (entry.score * scale / cap).tanh();
            // The quotient may underflow.
            entry.doubt = entry.doubt * scale + cap * 3e-45;
            entry.rewrite(capped, 3.0 * capped.abs());
        }
    }

    fn smoothing(&mut self, factor: f64, curve: f64) {
        let scale = self.list.scale.take().unwrap_or(1.0);
        let max = saturate(self.list.entries.iter().map(|it| it.score).fold(f64::MIN, f64::max));
        let most_doubt = self.list.entries.iter().map(|it| it.doubt).fold(0.0, f64::max);
        let drop = |d: f64| factor * d * d * (3.0 - curve + (curve - 1.0) * d) / 2.0;
        for entry in self.list.entries.iter_mut().filter(|entry| entry.score.is_finite()) {
            let (best, depth) = (saturate(max * scale), (max - entry.score) * scale);
            let off = (entry.doubt + most_doubt + 3e-45) * scale;
            entry.doubt = most_doubt * scale + (drop(depth + off) - drop(depth)).min(1e300);
            let drop = saturate(drop(depth));
            entry.rewrite(best - drop, best.abs() + 4.0 * drop);
        }
    }

    fn guidance(&mut self, strength: f64) {
        let log_softmax = |list: &List| {
            let gaps = list.gaps();
            let log_mass = gaps.iter().map(|gap| gap.exp()).sum::<f64>().ln();
            gaps.into_iter().map(move |gap| saturate(gap) - log_mass)
        };
        let second = List::new(self.case.listed.second_row);
        let second: BTreeMap<_, _> =
            second.entries.iter().map(|it| it.token).zip(log_softmax(&second)).collect();
        let (mut main, scale) = (
            log_softmax(&self.list.clone()).collect::<Vec<_>>().into_iter(),
            self.list.scale.take(),
        );
        let most_doubt = self.list.entries.iter().map(|it| it.doubt).fold(0.0, f64::max);
        self.list.entries.retain_mut(|entry| {
            let c = main.next().unwrap();
            let Some(&u) = second.get(&entry.token) else { return false };
            // Each row's mass is a sum of rounded weights.
            let off = 2.0 * most_doubt * scale.unwrap_or(1.0) + 2e-5;
            entry.doubt = (1.0 + 2.0 * strength.abs()) * off * f64::from(entry.score.is_finite());
            let size = (1.0 + strength.abs()) * (c.abs() + u.abs());
            entry.rewrite(u + saturate(strength * (c - u)), 2.0 * size);
            true
        });
    }

    fn penalties(&mut self, last_n: u32, repeat: f64, frequency: f64, presence: f64) {
        let (window, scale) = (self.window(last_n), self.list.scale());
        for entry in &mut self.list.entries {
            let count = window.iter().filter(|&&token| token == entry.token).count() as f64;
            if count > 0.0 {
                let x =
                    saturate(entry.score * if entry.score <= 0.0 { repeat } else { 1.0 / repeat });
                let size = (count * frequency.abs() + presence.abs()) / scale;
                entry.doubt *= repeat.max(1.0 / repeat);
                let amount = saturate((count * frequency + presence) / scale);
                entry.rewrite(x - amount, x.abs() + 2.0 * saturate(size));
            }
        }
    }

    fn dry(&mut self, multiplier: f64, base: f64, allowed: usize, last_n: u32, nth: usize) {
        let h = self.window(last_n);
        let own = self.case.own_breakers.get(nth).into_iter().flatten();
        let breakers: Vec<_> =
            own.chain(&self.case.lent_breakers).filter(|it| !it.is_empty()).collect();
        let after_breaker = |i: usize| {
            let begins_here = |breaker: &&&Vec<u32>| {
                breaker.len() <= i + 1 && breaker.iter().enumerate().all(|(j, &t)| h[i - j] == t)
            };
            breakers.iter().filter(begins_here).map(|breaker| i + 1 - breaker.len()).min()
        };
        let reach = (0..h.len()).find_map(after_breaker).unwrap_or(h.len());
        if h.len() <= allowed || reach < allowed {
            return;
        }
        let repeat =
            |k: usize| (0..h.len() - k).take_while(|&j| h[j] == h[j + k]).count().min(reach);
        let most = if base > 1.000_001 { (88.722_839_1 / base.ln()).floor() } else { f64::MAX };
        let scale = self.list.scale();
        for entry in self.list.entries.iter_mut().filter(|entry| h.contains(&entry.token)) {
            let longest = (1..h.len()).filter(|&k| h[k - 1] == entry.token).map(repeat).max();
            if let Some(longest) = longest.filter(|&longest| longest >= allowed)
                && !breakers.iter().any(|breaker| **breaker == [entry.token])
            {
                let penalty = multiplier * base.powf(((longest - allowed) as f64).min(most));
                let amount = saturate(saturate(penalty) / scale);
                entry.rewrite(entry.score - amount, entry.score.abs() + 4.0 * amount.abs());
            }
        }
    }

    fn no_repeat_ngram(&mut self, n: usize, last_n: u32) {
        let h = self.window(last_n);
        let banned: Vec<u32> =
            h.windows(n).filter(|gram| gram[1..] == h[..n - 1]).map(|gram| gram[0]).collect();
        self.list.entries.retain(|entry| !banned.contains(&entry.token));
    }

    pub fn temperature(&mut self, op: Op, view: &[Candidate]) -> Verdict {
        match op {
            Op::Dynamic(t, delta, exponent) if delta > 0.0 => {
                self.dynamic_temperature(t.into(), delta.into(), exponent.into(), view)
            }
            Op::Temperature(0.0) | Op::Dynamic(0.0, ..) => self.keep_best(1..=1, view),
            Op::Temperature(t) | Op::Dynamic(t, ..) if t != 1.0 => {
                self.list.scale = Some(self.scale_after(t.into()));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// The scale is an `f32`, positive and normal.
    fn scale_after(&self, t: f64) -> f64 {
        (saturate(self.list.scale() / t) as f32).max(f32::MIN_POSITIVE).into()
    }

    fn dynamic_temperature(
        &mut self,
        t: f64,
        delta: f64,
        power: f64,
        view: &[Candidate],
    ) -> Verdict {
        let count = self.list.entries.len();
        if count == 1 {
            return Ok(());
        }
        let (low, high) = ((t - delta).max(0.0), t + delta);
        let share = self.list.entropy() / (count as f64).ln();
        let at = |off: f64| low + (high - low) * (share + off).clamp(0.0, 1.0).powf(power);
        let slack = self.tolerance().unwrap_or(1.0);
        if view.len() == 1 && at(-slack) == 0.0 {
            return self.keep_best(1..=1, view);
        }
        // Read the sampler's scale off the logit that shows it best.
        let pairs = self.list.entries.iter().zip(view);
        let telling = pairs.filter(|(entry, seen)| {
            entry.doubt == 0.0 && (1e-37..f32::MAX).contains(&seen.logit.abs())
        });
        let scale = telling.map(|(entry, seen)| f64::from(seen.logit) / entry.score).next();
        let (least, most) = (self.scale_after(at(slack)), self.scale_after(at(-slack)));
        if let Some(scale) = scale {
            let range = least * (1.0 - 1e-6)..=most * (1.0 + 1e-6);
            ensure!(range.contains(&scale), "the scale is {scale}, outside {range:?}");
        }
        self.is_lost = scale.is_none();
        self.list.scale = Some(scale.unwrap_or(least));
        Ok(())
    }
}
