//! Chains, from the numbers that `js/stages.ts` makes of them.

use picosampler::Chain;

/// A stage's place in the table of `js/stages.ts`, then its parameters in that table's order.
pub type Record = [f64; 5];

#[inline(never)]
pub fn build(records: &[Record]) -> Chain {
    records.iter().fold(Chain::new(), |chain, &[kind, a, b, c, d]| {
        let (x, y, z) = (a as f32, b as f32, c as f32);
        let chain = match kind as u8 {
            0 => chain.mask(),
            1 => chain.logit_bias(),
            2 => chain.softcap(x),
            3 => chain.penalties(a as u32, y, z, d as f32),
            4 => chain.dry(x, y, c as u32, d as u32),
            5 => chain.no_repeat_ngram(a as u32).last_n(b as u32),
            6 => chain.top_n_sigma(x),
            7 => chain.top_k(a as u32),
            8 => chain.tail_free(x),
            9 => chain.typical(x),
            10 => chain.top_p(x),
            11 => chain.min_p(x),
            12 => chain.top_a(x),
            13 => chain.epsilon(x),
            14 => chain.eta(x),
            15 => chain.xtc(x, y),
            16 => chain.temperature(x),
            17 => chain.dynamic_temperature(x, y, z),
            18 => chain.custom(a as u8),
            19 => chain.greedy(),
            20 => chain.dist(),
            21 => chain.gumbel(),
            22 => chain.mirostat(x, y, c as u32),
            23 => chain.mirostat_v2(x, y),
            24 => chain.adaptive_p(x, y),
            _ => chain.custom_selector(),
        };
        match kind as u8 {
            8..=14 => chain.min_keep(b as u32),
            15 => chain.min_keep(c as u32),
            _ => chain,
        }
    })
}
