//! The stages that truncate. Each is a count of the best, as a function of its threshold.

use std::ops::RangeInclusive;

use picosampler::Candidate;

use super::{Entry, List, Oracle, Verdict, ensure};
use crate::case::Op;

fn is_in(view: &[Candidate], entry: &Entry) -> bool {
    view.binary_search_by_key(&entry.token, |seen| seen.token).is_ok()
}

/// The first place at which the running sum exceeds `limit`.
fn crossing(terms: &[f64], limit: f64) -> Option<usize> {
    let mut sum = 0.0;
    terms.iter().position(|term| {
        sum += term;
        sum > limit
    })
}

/// The counts of probabilities that reach `threshold`, give or take the share `slack`.
pub fn reaching(list: &List, threshold: f64, slack: f64) -> RangeInclusive<usize> {
    let gaps = list.gaps();
    let least = threshold.ln() + gaps.iter().map(|gap| gap.exp()).sum::<f64>().ln();
    let count = |off: f64| gaps.iter().filter(|&&gap| gap >= least + off).count();
    count(slack)..=count(-slack)
}

/// Checks that every entry of `upper` is ahead of every one of `lower`, as far as is known.
fn check_order(upper: &[Entry], lower: &[Entry]) -> Verdict {
    let place = |entry: &Entry, side: f64| (entry.score + side * entry.doubt, !entry.token);
    let order = |a: &(f64, u32), b: &(f64, u32)| a.partial_cmp(b).unwrap();
    let last = upper.iter().map(|entry| place(entry, 1.0)).min_by(order);
    let first = lower.iter().map(|entry| place(entry, -1.0)).max_by(order);
    if let (Some(last), Some(first)) = (last, first) {
        ensure!(last > first, "token {} went before token {}", !last.1, !first.1);
    }
    Ok(())
}

impl Oracle<'_> {
    pub fn cut(&mut self, op: Op, view: &[Candidate]) -> Verdict {
        match op {
            Op::TopK(k @ 1..) => self.keep_best(k as usize..=k as usize, view),
            Op::Typical(p, keep) if p < 1.0 => self.typical(p.into(), keep.max(1) as usize, view),
            Op::Xtc(chance, threshold, keep) if chance > 0.0 && threshold <= 0.5 => {
                self.xtc(chance.into(), threshold.into(), keep as usize, view)
            }
            Op::TopP(p, keep) if p < 1.0 => self.filter(keep, view, |sorted, slack| {
                let probabilities = sorted.probabilities();
                let count = |p| crossing(&probabilities, p).map_or(usize::MAX, |at| at + 1);
                count(f64::from(p) - slack)..=count(f64::from(p) + slack)
            }),
            Op::TailFree(z, keep) if z < 1.0 => {
                self.filter(keep, view, |sorted, slack| tail_free(sorted, z.into(), keep, slack))
            }
            Op::TopH(h) if h > 0.0 => {
                self.filter(1, view, |sorted, slack| top_h(sorted, h.into(), slack))
            }
            Op::Sigma(n) if n > 0.0 => {
                self.threshold(1, view, |sorted, slack| top_n_sigma(sorted, n.into(), slack))
            }
            Op::MinP(p, keep) if p > 0.0 => self.threshold(keep, view, |sorted, slack| {
                reaching(sorted, f64::from(p) * sorted.probabilities()[0], slack)
            }),
            Op::TopA(a, keep) if a > 0.0 => self.threshold(keep, view, |sorted, slack| {
                reaching(sorted, f64::from(a) * sorted.probabilities()[0].powi(2), slack)
            }),
            Op::Epsilon(epsilon, keep) if epsilon > 0.0 && epsilon < 1.0 => {
                self.threshold(keep, view, |sorted, slack| reaching(sorted, epsilon.into(), slack))
            }
            Op::Eta(epsilon, keep) if epsilon > 0.0 && epsilon < 1.0 => {
                let epsilon = f64::from(epsilon);
                self.threshold(keep, view, |sorted, slack| {
                    reaching(sorted, epsilon.min(epsilon.sqrt() * (-sorted.entropy()).exp()), slack)
                })
            }
            _ => Ok(()),
        }
    }

    /// A filter that splits no tie, except to keep `min_keep`.
    pub fn threshold(
        &mut self,
        min_keep: u32,
        view: &[Candidate],
        counts: impl Fn(&List, f64) -> RangeInclusive<usize>,
    ) -> Verdict {
        if view.len() > min_keep.max(1) as usize
            && let Some([last, next]) = self.list.sorted().entries.get(view.len() - 1..=view.len())
        {
            ensure!(last.score > next.score || last.doubt + next.doubt > 0.0, "a tie was split");
        }
        self.filter(min_keep, view, counts)
    }

    pub fn filter(
        &mut self,
        min_keep: u32,
        view: &[Candidate],
        counts: impl Fn(&List, f64) -> RangeInclusive<usize>,
    ) -> Verdict {
        let counts = self.tolerance().map(|slack| counts(&self.list.sorted(), slack));
        let (least, most) = counts.map_or((1, usize::MAX), RangeInclusive::into_inner);
        let min_keep = min_keep.max(1) as usize;
        self.keep_best(least.max(min_keep)..=most.max(min_keep), view)
    }

    pub fn keep_best(&mut self, counts: RangeInclusive<usize>, view: &[Candidate]) -> Verdict {
        let all = self.list.entries.len();
        let counts = all.min(*counts.start())..=all.min(*counts.end());
        ensure!(counts.contains(&view.len()), "kept {} of {all}, not {counts:?}", view.len());
        let (kept, removed) = self.split(view, counts.start() < counts.end());
        check_order(&kept, &removed)
    }

    /// Cuts the list down to the view, and returns the entries kept and removed.
    fn split(&mut self, view: &[Candidate], is_loose: bool) -> (Vec<Entry>, Vec<Entry>) {
        let (kept, removed): (Vec<_>, Vec<_>) =
            self.list.entries.iter().partition(|entry| is_in(view, entry));
        self.tally.cuts += usize::from(!removed.is_empty());
        self.tally.loose_cuts += usize::from(!removed.is_empty() && is_loose);
        self.list.entries.clone_from(&kept);
        (kept, removed)
    }

    fn xtc(&mut self, chance: f64, threshold: f64, min_keep: usize, view: &[Candidate]) -> Verdict {
        let all = self.list.entries.len();
        if all < 2 || self.draw()? > chance {
            return Ok(());
        }
        let tops = self.tolerance().map_or(0..=all, |slack| reaching(&self.list, threshold, slack));
        let left =
            |tops| if tops >= 2 && all + 1 - tops >= min_keep { all + 1 - tops } else { all };
        let is_possible = tops.clone().any(|tops| left(tops) == view.len());
        ensure!(is_possible, "kept {} of {all}, with {tops:?} top choices", view.len());
        let (kept, removed) = self.split(view, tops.start() < tops.end());
        check_order(&removed, &kept)
    }

    /// The order depends on the entropy, which has a tolerance too. So this checks the properties
    /// of the shortest prefix, instead of building it.
    fn typical(&mut self, p: f64, min_keep: usize, view: &[Candidate]) -> Verdict {
        let (list, slack) = (self.list.clone(), self.tolerance());
        let (_, removed) = self.split(view, false);
        ensure!(view.len() >= min_keep.min(list.entries.len()), "kept only {}", view.len());
        let Some(slack) = slack else { return Ok(()) };
        let (gaps, probabilities) = (list.gaps(), list.probabilities());
        let mean: f64 =
            gaps.iter().zip(&probabilities).filter(|(_, p)| **p > 0.0).map(|(g, p)| g * p).sum();
        // The least and the most that an entry's distance from the entropy can be.
        let distance = |at: usize, side: f64| {
            let doubt = slack + list.entries[at].doubt * list.scale();
            (gaps[at] - mean).abs() * (1.0 + side * 1e-6) + side * doubt
        };
        let (kept, cut): (Vec<usize>, Vec<usize>) =
            (0..gaps.len()).partition(|&at| is_in(view, &list.entries[at]));
        let edge = kept.iter().map(|&at| distance(at, -1.0)).fold(0.0, f64::max);
        let nearer = cut.iter().find(|&&at| distance(at, 1.0) < edge).map(|&at| list.entries[at]);
        ensure!(nearer.is_none(), "removed {nearer:?}, which is nearer than {edge}");

        let mass: f64 = kept.iter().map(|&at| probabilities[at]).sum();
        ensure!(mass > p - slack, "kept a mass of only {mass}");
        let outermost = kept.iter().filter(|&&at| distance(at, 1.0) >= edge);
        let last = outermost.map(|&at| probabilities[at]).fold(0.0, f64::max);
        ensure!(view.len() <= min_keep || mass - last <= p + slack, "kept {mass}, {last} too much");

        for pair in list.sorted().entries.windows(2).filter(|_| !removed.is_empty()) {
            let is_tie = pair[0].score == pair[1].score && pair[0].doubt + pair[1].doubt == 0.0;
            ensure!(!is_tie || is_in(view, &pair[0]) || !is_in(view, &pair[1]), "tie: {pair:?}");
        }
        Ok(())
    }
}

fn top_n_sigma(sorted: &List, n: f64, slack: f64) -> RangeInclusive<usize> {
    let (entries, max) = (&sorted.entries, sorted.entries[0].score);
    if max == f64::INFINITY {
        // There is no deviation to speak of, and the others have no probability.
        return entries.iter().filter(|entry| entry.score == max).count()..=entries.len();
    }
    let depths = || entries.iter().map(|entry| max - entry.score);
    let mean = depths().sum::<f64>() / entries.len() as f64;
    let variance = depths().map(|depth| (depth - mean).powi(2)).sum::<f64>() / entries.len() as f64;
    let doubt = entries.iter().map(|entry| entry.doubt).fold(0.0, f64::max) * (n + 2.0);
    let count = |side: f64| {
        let limit = (n + side * slack) * variance.sqrt() + side * doubt;
        depths().filter(|&depth| depth <= limit).count()
    };
    count(-1.0)..=count(1.0)
}

fn top_h(sorted: &List, h: f64, slack: f64) -> RangeInclusive<usize> {
    let gaps: Vec<f64> = sorted.gaps().into_iter().take(100).filter(|&gap| gap > -700.0).collect();
    let log_z = gaps[1..].iter().map(|gap| gap.exp()).sum::<f64>().ln_1p();
    let terms: Vec<f64> = gaps.iter().map(|gap| (gap - log_z).exp() * (log_z - gap)).collect();
    let count = |h: f64| crossing(&terms, h * terms.iter().sum::<f64>()).unwrap_or(terms.len());
    // The terms of a sure model are tiny, so the doubt of even a weightless logit can move them.
    let doubts = sorted.entries.iter().take(gaps.len()).map(|entry| entry.doubt * sorted.scale());
    let slack = slack + 2.0 * doubts.fold(0.0, f64::max);
    count(h - slack)..=count(h + slack)
}

fn tail_free(sorted: &List, z: f64, min_keep: u32, slack: f64) -> RangeInclusive<usize> {
    let p = sorted.probabilities();
    let bends: Vec<f64> = p.windows(3).map(|p| ((p[0] - p[1]) - (p[1] - p[2])).abs()).collect();
    let sum: f64 = bends.iter().sum();
    // An unknown rounding of one logit moves three differences.
    let noise: f64 = sorted
        .entries
        .iter()
        .zip(&p)
        .map(|(entry, p)| 4.0 * p * entry.doubt * sorted.scale())
        .sum();
    let count = |side: f64, is_flat: bool| {
        let even = vec![1.0; bends.len()];
        let (terms, total) = if is_flat { (&even, even.len() as f64) } else { (&bends, sum) };
        let limit = (z + side * slack) * total + if is_flat { 0.0 } else { side * 2.0 * noise };
        let first = crossing(terms, limit).map(|at| at.max(min_keep.max(1) as usize));
        first.filter(|&at| at < bends.len()).unwrap_or(p.len())
    };
    let flatness = [-1.0, 1.0].map(|side| sum * (1.0 + side * slack) + side * noise <= 1e-6);
    let [least, most] = [-1.0, 1.0].map(|side| flatness.map(|is_flat| count(side, is_flat)));
    least[0].min(least[1])..=most[0].max(most[1])
}
