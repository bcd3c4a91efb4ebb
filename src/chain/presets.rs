//! Other engines' orders and defaults.

use super::Chain;

/// Presets. Each has all its engine's stages, those that are off by default too, so that
/// [`Self::with`] and per-call overrides can turn them on. Firmware saves flash by naming only the
/// stages that it needs.
impl Chain {
    /// llama.cpp's chain. What acts is `top_k` 40, `top_p` 0.95, `min_p` 0.05 and temperature 0.8.
    pub const fn llama_cpp() -> Self {
        Self::new()
            .logit_bias()
            .penalties(64, 1.0, 0.0, 0.0)
            .dry(0.0, 1.75, 2, 64)
            .top_n_sigma(-1.0)
            .top_k(40)
            .typical(1.0)
            .top_p(0.95)
            .min_p(0.05)
            .xtc(0.0, 0.1)
            .dynamic_temperature(0.8, 0.0, 1.0)
            .dist()
    }

    /// The chain of Hugging Face transformers. Without `do_sample`, its default, it is greedy.
    /// With it, what acts is `top_k` 50.
    pub const fn transformers(do_sample: bool) -> Self {
        let edits = Self::new()
            .logit_bias()
            .penalties(Self::WHOLE_HISTORY, 1.0, 0.0, 0.0)
            .no_repeat_ngram(0);
        if do_sample {
            edits
                .temperature(1.0)
                .top_k(50)
                .top_p(1.0)
                .min_p(0.0)
                .typical(1.0)
                .epsilon(0.0)
                .eta(0.0)
                .dist()
        } else {
            edits.greedy()
        }
    }

    /// cactus's chain for a generic model: its repetition penalty of 1.1, which subtracts ln 1.1
    /// for each occurrence, then temperature 0.6, `top_k` 20, `min_p` 0.15 and `top_p` 0.95. It
    /// needs a history of 128 tokens.
    pub const fn cactus() -> Self {
        const LN_1_1: f32 = 0.095_310_18;
        Self::new()
            .softcap(0.0)
            .logit_bias()
            .penalties(128, 1.0, LN_1_1, 0.0)
            .temperature(0.6)
            .top_k(20)
            .min_p(0.15)
            .top_p(0.95)
            .dist()
    }
}
