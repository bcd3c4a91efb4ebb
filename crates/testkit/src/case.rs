//! Random chains, with everything that a sampler and a request can be given.

use picosampler::{Chain, Logits, Request, Sampler};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

use crate::listed::Listed;
pub use crate::op::Op;
use crate::op::{among, append, selectors, stages};
use crate::rows::{RowPlan, hash, rows, unit};

pub const HISTORY: usize = 24;
pub const LISTS: usize = 256;
pub const STEPS: usize = 3;

pub type Bias = Vec<(u32, f32)>;

/// Its lists name tokens by their place among the `favourites` of the row.
#[derive(Clone, Debug)]
pub struct Plan {
    pub row: RowPlan,
    ops: Vec<Op>,
    prompt: Vec<u32>,
    /// The call's list, then the sampler's.
    biases: Vec<Bias>,
    breakers: Vec<Vec<Vec<u32>>>,
    bans: Vec<u32>,
    has_long_lists: bool,
    /// The shares of tokens that the bit mask and the lazy mask allow.
    masks: (Option<f64>, Option<f64>),
}

pub fn plans() -> impl Strategy<Value = Plan> {
    const VALUES: &[f32] =
        &[1.0, -1.0, 0.3, 2.5, -4.0, 12.0, -100.0, -1e9, f32::NEG_INFINITY, 0.0, 5.0, -0.5];
    let value = prop_oneof![40 => among(VALUES), 1 => Just(f32::INFINITY)];
    let share = || prop::option::weighted(0.2, among(&[0.02, 0.5, 0.95]));
    let chain = (vec(stages(), 0..7), selectors());
    let lists = (
        vec(prop_oneof![5 => 0..2u32, 1 => 0..12u32], 0..40),
        vec(vec((0..12u32, value), 0..4), 0..4),
        vec(vec(vec(0..6u32, 1..4), 0..3), 0..4),
        vec(0..12u32, 0..3),
    );
    (rows(), chain, lists, prop::bool::weighted(0.1), (share(), share())).prop_map(
        |(
            mut row,
            (mut ops, selector),
            (prompt, biases, breakers, bans),
            has_long_lists,
            masks,
        )| {
            // It may take a pass for each bufferful.
            if ops.iter().any(|op| matches!(op, Op::TailFree(..))) {
                row.len = row.len.min(1100);
            }
            ops.push(selector);
            Plan { row, ops, prompt, biases, breakers, bans, has_long_lists, masks }
        },
    )
}

/// Tokens whose edits show: the best, and some anywhere.
fn favourites(logits: &[f32], seed: u64) -> Vec<u32> {
    let mut tokens: Vec<usize> = (0..logits.len()).collect();
    let order = |token: usize| logits[token].max(f32::NEG_INFINITY);
    tokens.sort_by(|&a, &b| order(b).total_cmp(&order(a)));
    tokens.truncate(6);
    tokens.extend([0, logits.len() - 1]);
    tokens.extend((0..9).map(|at| hash(seed, at) as usize % logits.len()));
    tokens.into_iter().map(|token| token as u32).collect()
}

#[derive(Default)]
pub struct Case {
    pub logits: Vec<f32>,
    pub ops: Vec<Op>,
    pub seed: u64,
    pub prompt: Vec<u32>,
    pub own_biases: Vec<Bias>,
    pub own_breakers: Vec<Vec<Vec<u32>>>,
    pub lent_bias: Bias,
    pub lent_breakers: Vec<Vec<u32>>,
    pub bans: Vec<u32>,
    pub allowed: Option<Vec<u32>>,
    pub lazy: Option<Box<dyn Fn(u32) -> bool>>,
    pub listed: Listed,
}

impl Plan {
    pub fn case(&self) -> Case {
        let (logits, seed) = (self.row.logits(), self.row.seed);
        let favourites = favourites(&logits, seed);
        let token = |place: u32| favourites[place as usize % favourites.len()];
        let tokens = |places: &Vec<u32>| places.iter().map(|&at| token(at)).collect::<Vec<_>>();
        let count = |is_kind: fn(&&Op) -> bool| self.ops.iter().filter(is_kind).count().max(1);
        let mut biases = (self.biases.iter())
            .map(|list| list.iter().map(|&(at, value)| (token(at), value)).collect::<Bias>());
        let mut breakers = self.breakers.iter().map(|list| list.iter().map(tokens).collect());
        let (mut lent_bias, mut bans) = (biases.next().unwrap_or_default(), tokens(&self.bans));
        if self.has_long_lists {
            let every = |step| (1..logits.len() as u32).step_by(step);
            lent_bias.extend(every(2).map(|token| (token, (token % 7) as f32 - 3.0)));
            lent_bias.sort_by_key(|&(token, _)| token);
            bans.extend(every(3));
            bans.sort_unstable();
        }
        let allows = move |salt, share, token| unit(hash(!seed ^ salt, token as usize)) < share;
        let word = |share, at: usize| {
            (0..32).map(|bit| u32::from(allows(1, share, at as u32 * 32 + bit)) << bit).sum()
        };
        let words = 0..logits.len().div_ceil(32);
        let mut listed = Listed::new(seed, &favourites, self.prompt.len());
        if self.ops.contains(&Op::Phrases) || seed.is_multiple_of(2) {
            listed.give_texts(seed);
        }
        if self.ops.iter().any(|op| matches!(op, Op::Guidance(_))) {
            listed.give_second_row(seed, logits.len());
        }
        Case {
            listed,
            ops: self.ops.clone(),
            seed,
            prompt: tokens(&self.prompt),
            lent_bias,
            lent_breakers: breakers.next().unwrap_or_default(),
            own_biases: biases.take(count(|op| matches!(op, Op::Bias))).collect(),
            own_breakers: breakers.take(count(|op| matches!(op, Op::Dry(..)))).collect(),
            bans,
            allowed: self.masks.0.map(|share| words.map(|at| word(share, at)).collect()),
            lazy: self.masks.1.map(|share| Box::new(move |token| allows(2, share, token)) as _),
            logits,
        }
    }
}

pub fn slices(lists: &[Vec<u32>]) -> Vec<&[u32]> {
    lists.iter().map(Vec::as_slice).collect()
}

impl Case {
    pub fn masks_allow(&self, token: u32) -> bool {
        let has_bit = |words: &Vec<u32>| words[token as usize / 32] & (1 << (token % 32)) != 0;
        self.allowed.as_ref().is_none_or(has_bit)
            && self.lazy.as_ref().is_none_or(|allows| allows(token))
    }

    /// The case's stages, after those of `start`.
    pub fn after(&self, start: Chain) -> Chain {
        self.ops.iter().fold(start, append)
    }

    pub fn sampler<const CAPACITY: usize>(&self) -> Sampler<CAPACITY, HISTORY, LISTS> {
        let mut sampler = Sampler::new(self.after(Chain::new()), self.seed).unwrap();
        self.listed.prepare(&mut sampler, &self.prompt);
        for (nth, bias) in self.own_biases.iter().enumerate() {
            sampler.set_nth_bias(nth, bias).unwrap();
        }
        for (nth, breakers) in self.own_breakers.iter().enumerate() {
            sampler.set_nth_breakers(nth, &slices(breakers)).unwrap();
        }
        sampler
    }

    /// `breakers` are the [`slices`] of `lent_breakers`.
    pub fn request<'a, L: Logits>(&'a self, row: L, breakers: &'a [&'a [u32]]) -> Request<'a, L> {
        self.lend_to(Request::new(row), breakers)
    }

    pub fn lend_to<'a, L>(
        &'a self,
        request: Request<'a, L>,
        breakers: &'a [&'a [u32]],
    ) -> Request<'a, L> {
        let mut request = request.ban(&self.bans).bias(&self.lent_bias).breakers(breakers);
        if let Some(words) = &self.allowed {
            request = request.allow(words);
        }
        if let Some(lazy) = &self.lazy {
            request = request.mask(lazy);
        }
        self.listed.lend_to(request)
    }
}

/// Runs `test` on seeded plans. `SOAK=n` runs n times as many, from another seed.
pub fn for_plans(seed: u64, cases: u32, test: impl Fn(Plan) -> TestCaseResult) {
    let soak: u32 = std::env::var("SOAK").map_or(1, |n| n.parse().expect("SOAK is a number"));
    let config = Config {
        cases: cases * soak,
        rng_seed: RngSeed::Fixed(hash(seed, soak as usize)),
        failure_persistence: None,
        max_shrink_iters: 600,
        ..Config::default()
    };
    if let Err(failure) =
        TestRunner::new(config).run(&plans().prop_map(OneLine), |plan| test(plan.0))
    {
        panic!("{failure}");
    }
}

struct OneLine(Plan);

impl std::fmt::Debug for OneLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", self.0)
    }
}
