//! Random chains, with everything that a sampler and a request can be given.

use picosampler::{Chain, Logits, Request, Sampler};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

use crate::rows::{RowPlan, hash, rows, unit};

pub const HISTORY: usize = 24;
pub const STEPS: usize = 3;

/// A stage with its builder's arguments, then its `min_keep` or `last_n`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Mask,
    Bias,
    Softcap(f32),
    Penalties(u32, f32, f32, f32),
    Dry(f32, f32, u32, u32),
    Ngram(u32, u32),
    Temperature(f32),
    Dynamic(f32, f32, f32),
    Sigma(f32),
    TopH(f32),
    TopK(u32),
    TailFree(f32, u32),
    Typical(f32, u32),
    TopP(f32, u32),
    MinP(f32, u32),
    TopA(f32, u32),
    Epsilon(f32, u32),
    Eta(f32, u32),
    Xtc(f32, f32, u32),
    Greedy,
    Dist,
    Gumbel,
    Mirostat(f32, f32, u32),
    Mirostat2(f32, f32),
    Adaptive(f32, f32),
}

fn append(chain: Chain, op: &Op) -> Chain {
    match *op {
        Op::Mask => chain.mask(),
        Op::Bias => chain.logit_bias(),
        Op::Softcap(cap) => chain.softcap(cap),
        Op::Penalties(n, repeat, each, once) => chain.penalties(n, repeat, each, once),
        Op::Dry(multiplier, base, allowed, n) => chain.dry(multiplier, base, allowed, n),
        Op::Ngram(n, window) => chain.no_repeat_ngram(n).last_n(window),
        Op::Temperature(t) => chain.temperature(t),
        Op::Dynamic(t, delta, exponent) => chain.dynamic_temperature(t, delta, exponent),
        Op::Sigma(n) => chain.top_n_sigma(n),
        Op::TopH(h) => chain.top_h(h),
        Op::TopK(k) => chain.top_k(k),
        Op::TailFree(z, keep) => chain.tail_free(z).min_keep(keep),
        Op::Typical(p, keep) => chain.typical(p).min_keep(keep),
        Op::TopP(p, keep) => chain.top_p(p).min_keep(keep),
        Op::MinP(p, keep) => chain.min_p(p).min_keep(keep),
        Op::TopA(a, keep) => chain.top_a(a).min_keep(keep),
        Op::Epsilon(epsilon, keep) => chain.epsilon(epsilon).min_keep(keep),
        Op::Eta(epsilon, keep) => chain.eta(epsilon).min_keep(keep),
        Op::Xtc(chance, threshold, keep) => chain.xtc(chance, threshold).min_keep(keep),
        Op::Greedy => chain.greedy(),
        Op::Dist => chain.dist(),
        Op::Gumbel => chain.gumbel(),
        Op::Mirostat(tau, eta, m) => chain.mirostat(tau, eta, m),
        Op::Mirostat2(tau, eta) => chain.mirostat_v2(tau, eta),
        Op::Adaptive(target, decay) => chain.adaptive_p(target, decay),
    }
}

fn among<T: Copy + std::fmt::Debug>(values: &'static [T]) -> BoxedStrategy<T> {
    select(values).boxed()
}

fn stages() -> impl Strategy<Value = Op> {
    let keep = || among(&[0, 0, 0, 0, 1, 2, 5, 9, 70, 1500]);
    let window = || among(&[0, 1, 5, 16, HISTORY as u32, Chain::WHOLE_HISTORY]);
    let mass = || prop_oneof![among(&[0.0, 0.5, 0.9, 0.95, 0.999, 1.0]), 0.0..1.0f32];
    let small = || among(&[0.0, 1e-30, 1e-6, 3e-4, 0.002, 0.02, 0.05, 0.2, 0.6, 1.0]);
    let amount = || among(&[0.0, 0.0, 0.1, 1.0, -0.7, 30.0]);
    let ordinary = || among(&[0.1, 0.5, 0.7, 0.8, 1.0, 1.3, 2.0, 10.0]);
    let extreme = among(&[0.0, 1e-44, 1e-30, 1e-6, 1e6, 1e30, f32::MAX]);
    let filters: &[fn(f32, u32) -> Op] = &[Op::MinP, Op::TopA, Op::Epsilon, Op::Eta];
    let prefixes: &[fn(f32, u32) -> Op] = &[Op::TailFree, Op::Typical, Op::TopP];
    prop_oneof![
        3 => among(&[Op::Mask, Op::Bias, Op::Bias]),
        1 => among(&[0.0, 0.5, 5.0, 30.0, 1e30]).prop_map(Op::Softcap),
        2 => (window(), among(&[1.0, 1.1, 2.0, 0.5, 1e20]), amount(), amount())
            .prop_map(|(n, repeat, each, once)| Op::Penalties(n, repeat, each, once)),
        2 => (among(&[0.8, 3.0, -1.0, 0.0]), among(&[1.75, 1.0, 1.1, 1e9, 0.5]), 0..4u32, window())
            .prop_map(|(multiplier, base, allowed, n)| Op::Dry(multiplier, base, allowed, n)),
        1 => (0..5u32, among(&[4, 11, Chain::WHOLE_HISTORY])).prop_map(|(n, w)| Op::Ngram(n, w)),
        3 => prop_oneof![3 => ordinary(), 1 => extreme].prop_map(Op::Temperature),
        1 => (ordinary(), among(&[0.0, 0.3, 1.0]), among(&[1.0, 0.5, 2.0, 0.0]))
            .prop_map(|(t, delta, exponent)| Op::Dynamic(t, delta, exponent)),
        1 => among(&[-1.0, 0.01, 0.5, 1.0, 2.0, 4.0]).prop_map(Op::Sigma),
        2 => mass().prop_map(Op::TopH),
        2 => among(&[0, 1, 2, 7, 8, 9, 40, 63, 64, 65, 300, 1024, 1025, 5000, u32::MAX])
            .prop_map(Op::TopK),
        4 => (select(prefixes.to_vec()), mass(), keep()).prop_map(|(op, p, keep)| op(p, keep)),
        4 => (select(filters.to_vec()), small(), keep()).prop_map(|(op, p, keep)| op(p, keep)),
        2 => (among(&[0.0, 0.5, 1.0, 1.0]), small(), keep())
            .prop_map(|(chance, threshold, keep)| Op::Xtc(chance, threshold, keep)),
    ]
}

fn selectors() -> impl Strategy<Value = Op> {
    let target = || (among(&[0.0, 1.5, 3.0, 5.0, 9.0]), among(&[0.1, 1.0]));
    prop_oneof![
        5 => among(&[Op::Greedy, Op::Dist, Op::Dist, Op::Dist, Op::Gumbel]),
        1 => (target(), among(&[0, 1, 2, 10, 100])).prop_map(|((t, e), m)| Op::Mirostat(t, e, m)),
        1 => target().prop_map(|(tau, eta)| Op::Mirostat2(tau, eta)),
        1 => (among(&[-1.0, 0.0, 0.1, 0.5, 1.5]), among(&[0.0, 0.5, 0.9, 2.0]))
            .prop_map(|(target, decay)| Op::Adaptive(target, decay)),
    ]
}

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
        Case {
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
    /// The case's stages, after those of `start`.
    pub fn after(&self, start: Chain) -> Chain {
        self.ops.iter().fold(start, append)
    }

    pub fn sampler<const CAPACITY: usize>(&self) -> Sampler<CAPACITY, HISTORY, 128> {
        let mut sampler = Sampler::new(self.after(Chain::new()), self.seed).unwrap();
        sampler.accept_all(&self.prompt).unwrap();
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
        request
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
