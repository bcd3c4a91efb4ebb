//! Chains as flags.

use picosampler::Chain;
use picosampler::config::Flags;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::invariants::{of_line, read_line};

fn print(chain: Chain) -> Option<String> {
    Flags::new(&chain, &[]).ok().map(|flags| flags.to_string())
}

#[test]
fn only_what_differs_from_the_defaults_is_printed() {
    assert_eq!(print(Chain::llama_cpp()).unwrap(), "");
    assert_eq!(
        print(Chain::transformers(true)).unwrap(),
        "--temp 1 --top-k 50 --top-p 1 --min-p 0"
    );
    assert_eq!(print(Chain::new().mirostat_v2(5.0, 0.1)).unwrap(), "--temp 1 --mirostat 2");
    assert!(print(Chain::cactus()).unwrap().contains("'penalties;temperature;top_k;min_p;top_p'"));
}

#[test]
fn what_flags_cannot_express_is_refused() {
    let new = Chain::new();
    for chain in [
        new.top_k(3),
        new.mask().dist(),
        new.custom(0).dist(),
        new.top_k(3).top_k(2).dist(),
        new.top_p(0.5).min_keep(2).min_p(0.1).dist(),
        new.top_k(3).softcap(9.0).dist(),
        new.top_k(3).mirostat_v2(5.0, 0.1),
        new.mirostat(5.0, 0.1, 99),
        new.no_repeat_ngram(2).last_n(9).dist(),
        new.top_k(u32::MAX).dist(),
        new.temperature(-1.0).dist(),
        new.min_keep(1).dist(),
    ] {
        assert_eq!(print(chain), None, "{chain:?}");
    }
    assert!(Flags::new(&new.softcap(9.0).dist(), &[(1, 1.0)]).is_err());
    assert!(Flags::new(&new.dist(), &[(1, f32::NAN)]).is_err());
}

type Add = fn(Chain, f32, u32) -> Chain;

/// Each acts, given a probability that is neither 0 nor 1 and a count above 0.
const STAGES: &[Add] = &[
    |chain, x, n| chain.penalties(n, 1.0 + x, x, -x),
    |chain, x, n| chain.dry(x, 1.0 + x, n, Chain::WHOLE_HISTORY),
    |chain, _, n| chain.no_repeat_ngram(n),
    |chain, x, _| chain.top_n_sigma(x),
    |chain, _, n| chain.top_k(n),
    |chain, x, n| chain.tail_free(x).min_keep(n),
    |chain, x, n| chain.typical(x).min_keep(n),
    |chain, x, n| chain.top_p(x).min_keep(n),
    |chain, x, n| chain.min_p(x).min_keep(n),
    |chain, x, n| chain.top_a(x).min_keep(n),
    |chain, x, n| chain.epsilon(x).min_keep(n),
    |chain, x, n| chain.eta(x).min_keep(n),
    |chain, x, n| chain.xtc(x, x / 2.0).min_keep(n),
    |chain, x, n| {
        if n % 2 == 0 { chain.temperature(x) } else { chain.dynamic_temperature(1.0, x, -x) }
    },
];

const SELECTORS: &[Add] = &[
    |chain, _, _| chain.dist(),
    |chain, _, _| chain.greedy(),
    |chain, _, _| chain.gumbel(),
    |chain, x, _| chain.adaptive_p(x, x / 3.0),
    |_, x, _| Chain::new().logit_bias().temperature(x).mirostat(x, x / 3.0, 100),
    |_, x, _| Chain::new().softcap(x).logit_bias().mirostat_v2(x, x / 3.0),
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_chain_reads_back_from_its_flags(
        order in prop::collection::vec(0..STAGES.len(), 0..14),
        reals in prop::collection::vec(1..1_f32.to_bits(), STAGES.len() + 1),
        count in 1..1_u32 << 31,
        selector in prop::sample::select(SELECTORS),
        bias in prop::collection::vec((0..1_u32 << 24, any::<f32>()), 1..4),
    ) {
        let real = |index: usize| f32::from_bits(reals[index]);
        let add = |chain, &index: &usize| STAGES[index](chain, real(index), count);
        let chain = order.iter().fold(Chain::new().logit_bias(), add);
        let chain = selector(chain, real(STAGES.len()), count);
        let flags = Flags::new(&chain, &bias).unwrap().to_string();
        let settings = read_line(flags.as_bytes()).unwrap();
        prop_assert_eq!((settings.chain(), settings.bias()), (chain, &bias[..]), "{}", flags);
        of_line(flags.as_bytes());
    }
}
