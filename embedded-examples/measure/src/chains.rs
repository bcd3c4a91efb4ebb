//! The chains that are measured.

use picosampler::Chain;
use picosampler::declared::{Role, STAGES};

/// What acts in llama.cpp's chain by default.
pub const DEFAULT: Chain = then_default(Chain::new());
pub const DEFAULT_WITH_PENALTIES: Chain = then_default(Chain::new().penalties(64, 1.1, 0.0, 0.0));
pub const TEMPERATURE: Chain = Chain::new().temperature(0.8).dist();
pub const LLAMA2: Chain = Chain::new().temperature(1.0).top_p(0.9).dist();

const fn then_default(chain: Chain) -> Chain {
    chain.top_k(40).top_p(0.95).min_p(0.05).temperature(0.8).dist()
}

const EDITS: Chain =
    Chain::new().logit_bias().penalties(64, 1.1, 0.1, 0.1).dry(0.8, 1.75, 2, 64).no_repeat_ngram(4);

/// The hard cases, then the example of each row of the table that they leave out.
pub fn every_stage() -> impl Iterator<Item = &'static (&'static str, Chain)> {
    let is_hard =
        |name| HARD.iter().flat_map(|(_, chain)| chain.stages()).any(|it| it.name() == name);
    HARD.iter().chain(EXAMPLES.iter().filter(move |(name, _)| !is_hard(*name)))
}

static EXAMPLES: [(&str, Chain); STAGES.len()] = {
    let (mut examples, mut nth) = ([("", EDITS); _], 0);
    while nth < STAGES.len() {
        let (row, chain) = (&STAGES[nth], EDITS.example(&STAGES[nth]));
        let is_whole = matches!(row.role, Role::Selector);
        examples[nth] = (row.name(), if is_whole { chain } else { chain.greedy() });
        nth += 1;
    }
    examples
};

/// Values at which a stage goes deepest, mostly where the candidates do not fit the sampler's buffer.
static HARD: [(&str, Chain); 20] = [
    ("default", DEFAULT_WITH_PENALTIES),
    ("greedy", EDITS.mask().softcap(300.0).greedy()),
    ("dist", EDITS.temperature(0.8).dist()),
    ("gumbel", EDITS.temperature(0.8).gumbel()),
    ("top_k", EDITS.top_k(1000).dist()),
    ("top_p", EDITS.top_p(0.95).min_keep(100).dist()),
    ("min_p", EDITS.min_p(0.05).min_keep(100).dist()),
    ("typical", EDITS.typical(0.9).min_keep(100).greedy()),
    ("tail_free", EDITS.top_k(300).tail_free(0.99).min_keep(100).greedy()),
    ("top_n_sigma", EDITS.top_n_sigma(2.0).greedy()),
    ("top_a", EDITS.top_a(0.2).min_keep(100).greedy()),
    ("epsilon", EDITS.epsilon(3e-4).min_keep(100).greedy()),
    ("eta", EDITS.eta(3e-4).min_keep(100).greedy()),
    ("xtc", EDITS.xtc(1.0, 0.005).min_keep(100).greedy()),
    ("dynamic_temperature", EDITS.dynamic_temperature(0.8, 0.3, 1.5).greedy()),
    ("mirostat", EDITS.mirostat(5.0, 0.1, 100)),
    ("mirostat_v2", EDITS.mirostat_v2(5.0, 0.1)),
    ("adaptive_p", EDITS.top_k(300).adaptive_p(0.3, 0.9)),
    ("custom", EDITS.top_k(300).custom(0).custom_selector()),
    ("longest", LONGEST),
];

const LONGEST: Chain = EDITS
    .mask()
    .top_k(2000)
    .softcap(300.0)
    .custom(0)
    .top_n_sigma(8.0)
    .typical(0.99)
    .top_p(0.99)
    .min_p(0.001)
    .xtc(1.0, 0.1)
    .dynamic_temperature(0.8, 0.3, 1.5)
    .tail_free(0.99)
    .mirostat(5.0, 0.1, 100);
