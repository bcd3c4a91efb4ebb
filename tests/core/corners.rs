//! The oracle again, on families of cases that random chains seldom reach.

use crate::case::{Case, Op};
use crate::oracle::Tally;
use crate::properties::{judge, watch};
use crate::rows::{RowPlan, Shape, hash};

/// Seeded choices.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = hash(self.0, 1);
        self.0 as u32 % bound
    }

    fn among<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.below(values.len() as u32) as usize]
    }

    fn list<T>(&mut self, most: u32, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| item(self)).collect()
    }
}

/// With a tiny buffer, so that even short rows need floors and searches.
#[track_caller]
fn check<const CAPACITY: usize>(cases: u64, make: impl Fn(&mut Dice) -> Case) {
    let mut tally = Tally::default();
    for seed in 0..cases {
        let case = Case { seed, ..make(&mut Dice(seed)) };
        let verdict = judge(&case, &watch::<CAPACITY>(&case), &mut tally);
        assert_eq!(verdict, Ok(()), "case {seed}: {:?} on {:?}", case.ops, case.logits);
    }
    assert!(tally.inconclusive * 4 < tally.stages, "{tally:?}");
}

#[test]
fn histories_of_three_tokens_with_overlapping_repeats_and_breakers() {
    check::<1>(400, |dice| {
        let breakers = |dice: &mut Dice| dice.list(2, |dice| dice.list(3, |dice| dice.below(4)));
        let dry = |dice: &mut Dice| {
            let (multiplier, base) = dice.among(&[(0.8, 1.75), (-0.5, 1.1), (1e-30, 1e9)]);
            Op::Dry(multiplier, base, dice.below(3), dice.among(&[3, 5, 9, 24]))
        };
        let ngram = Op::Ngram(dice.below(5), dice.among(&[4, 7, 24]));
        let phrase = [dice.list(4, |dice| dice.below(3)), vec![0]].concat();
        let mostly = |dice: &mut Dice| if dice.below(5) > 0 { phrase.clone() } else { vec![1] };
        Case {
            logits: vec![0.5, 0.0, -0.5, -1.0],
            ops: vec![dry(dice), dry(dice), ngram, Op::Dist],
            prompt: dice.list(9, mostly).concat(),
            own_breakers: vec![breakers(dice), breakers(dice)],
            lent_breakers: if dice.below(3) == 0 { breakers(dice) } else { Vec::new() },
            ..Case::default()
        }
    });
}

#[test]
fn edits_between_a_temperature_and_a_cut() {
    check::<1>(300, |dice| {
        let offset = dice.among(&[0.0, -9.0, 9.0]);
        let row = RowPlan { offset, seed: dice.0, ..RowPlan::plain(Shape::Uniform, 12) };
        let edits = [
            Op::Softcap(0.3),
            Op::Softcap(20.0),
            Op::Bias,
            Op::Penalties(8, 0.1, 0.0, 0.0),
            Op::Penalties(8, 1.5, 0.5, -3.0),
        ];
        let cuts = [Op::MinP(0.3, 0), Op::TopK(3), Op::TopP(0.8, 0), Op::Typical(0.6, 0)];
        let temperature = Op::Temperature(dice.among(&[0.25, 1.0, 4.0]));
        Case {
            logits: row.logits(),
            ops: vec![temperature, dice.among(&edits), dice.among(&cuts), Op::Dist],
            prompt: dice.list(4, |dice| dice.below(12)),
            lent_bias: dice.list(3, |dice| (dice.below(12), dice.among(&[-2.0, 3.0]))),
            ..Case::default()
        }
    });
}

#[test]
fn rows_whose_range_overflows() {
    check::<1>(200, |dice| {
        let logit = |dice: &mut Dice| dice.among(&[3e38, 2.5e38, 1e38, 0.0, -2e38, -3e38]);
        let sigma = Op::Sigma(dice.among(&[0.3, 0.7, 1.1, 1.6, 2.2]));
        let logits = [dice.list(6, logit), vec![3.2e38, -3.2e38]].concat();
        Case { logits, ops: vec![sigma, Op::Greedy], ..Case::default() }
    });
}

#[test]
fn tails_that_are_short_or_all_but_flat() {
    check::<1>(300, |dice| {
        let shape = dice.among(&[Shape::Uniform, Shape::Realistic, Shape::Tied]);
        let spread = dice.among(&[1e-6, 1e-5, 1e-4, 0.01, 1.0, 6.0]);
        let row =
            RowPlan { spread, seed: dice.0, ..RowPlan::plain(shape, 3 + dice.below(9) as usize) };
        let stage = Op::TailFree(dice.among(&[0.1, 0.5, 0.9, 0.99]), dice.below(4));
        Case { logits: row.logits(), ops: vec![stage, Op::Greedy], ..Case::default() }
    });
}

#[test]
fn ties_that_straddle_the_end_of_the_buffer() {
    check::<4>(300, |dice| {
        let logits = [dice.list(9, |dice| dice.below(3) as f32), vec![1.0; 3]].concat();
        let (p, keep) = (dice.below(100) as f32 / 100.0 + 0.003, dice.below(7));
        let cuts = [Op::TopP(p, 0), Op::TopK(keep), Op::MinP(p, keep), Op::Xtc(1.0, 0.11, 0)];
        let ops = vec![dice.among(&cuts), dice.among(&cuts), Op::Dist];
        Case { logits, ops, ..Case::default() }
    });
}
