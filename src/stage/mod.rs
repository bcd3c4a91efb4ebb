//! The stages and selectors: a file for each one or small family, and the table that declares them.
//!
//! All else that knows of a stage is made from its row: [`Stage`], the builders, the checks, serde,
//! saved state, flags and settings keys, the TypeScript, the playground and the manual's tables.
//! "Adding a stage" in `docs/development.md` has the steps.

mod adaptive_p;
pub(crate) mod bans;
pub(crate) mod bias;
pub(crate) mod custom;
pub(crate) mod dry;
mod encoder;
mod forced;
mod guidance;
mod gumbel;
mod length;
pub(crate) mod mask;
mod mirostat;
mod no_repeat_ngram;
mod penalties;
mod phrases;
pub(crate) mod reasoning;
mod select;
mod sequences;
mod smoothing;
mod softcap;
mod tail_free;
mod temperature;
mod threshold;
pub(crate) mod top;
mod top_h;
mod top_n_sigma;
mod typical;
mod xtc;

mod check;
mod declaration;
mod definition;
#[cfg(any(feature = "config", feature = "serde"))]
pub(crate) mod extract;
mod listed;
mod lists;
mod pass;
mod words;

pub use declaration::{Declaration, Field, Kind, Parameter, Role, Spelling};
pub(crate) use declaration::{Reading, flag};
pub use lists::List;
use pass::edit_finite;
pub(crate) use pass::{Feedback, Learnt, Outcome, Pass, Run};
pub use words::MOST_PARAMETERS;
use words::{Word, Words};

use crate::kernel::rank;
use crate::name::Name;

/// The lowest code that the first release lacks.
pub const FIRST_LATER_STAGE: u32 = 26;

/// False only in the npm package's smaller build, which knows none of the later stages.
pub const HAS_LATER_STAGES: bool = !cfg!(picosampler_first_stages);

pub(crate) const fn is_built(code: u32) -> bool {
    HAS_LATER_STAGES || code < FIRST_LATER_STAGE
}

// A row reads:
//
//     /// The definition, and when the stage is off.
//     CODE => Role Variant builder(
//         /// What the parameter means, in one line.
//         parameter: type in Kind { any fields of `Parameter` },
//     ).setter(PARAMETER) {                  // only if `min_keep` or `last_n` may follow the builder
//         run: the function that runs it,
//         acts: whether its values turn it on, with reals compared by `rank` to link no soft float,
//         reads: its `Reading`, which tells a pushed step whether it can run the stage,
//         any fields of `Declaration`,
//     }
//
// Flags and JavaScript's options run the stages in the order of the rows: llama.cpp's, with each
// stage that it lacks beside its nearest kin, or else where transformers has it. Codes are part of binary formats, so a new row takes
// the next free one, wherever it stands.
definition::stages! {
    /// Applies the call's [bit mask](crate::Request::allow) and [lazy mask](crate::Request::mask),
    /// such as a grammar's. A chain without this stage applies them first.
    0 => Ban Mask mask() {
        run: mask::run,
        acts: true,
        reads: Nothing,
        title: "Grammar",
        plainly: "Applies the grammar here. Without this stage, it comes before all others.",
    }

    /// With c and u the log-softmax of the candidates and of the call's
    /// [second row](crate::Request::second_row), replaces x with u + `scale`·(c − u). A token that
    /// is NaN or −∞ in that row is removed. Off at 1.
    28 => Edit Guidance guidance(
        /// How far to move away from the second row; 1 is off.
        scale: f32 in Finite {
            example: 1.5, slider: Some((0.0, 5.0, 0.05)),
            spelling: flag(&["--guidance-scale"], "1").everywhere("guidance_scale"),
        },
    ) {
        run: guidance::run,
        acts: rank(scale) != rank(1.0),
        reads: Passes,
        title: "Guidance",
        plainly: "Favours what the model finds likelier with the prompt than without it.",
    }

    /// Squeezes each logit x to `cap`·tanh(x / `cap`). Off at 0 and below.
    2 => Edit Softcap softcap(
        /// The bound that logits are squeezed within; 0 is off.
        cap: f32 in Finite {
            example: 30.0, slider: Some((0.0, 100.0, 0.5)),
            spelling: flag(&["--softcap"], "0"),
        },
    ) {
        run: softcap::run,
        acts: rank(cap) > rank(0.0),
        reads: Nothing,
        title: "Soft cap",
        plainly: "Squeezes every logit to between −cap and cap, which flattens the extremes.",
    }

    /// Adds the [sampler's bias list](crate::Sampler::set_bias) and the
    /// [call's](crate::Request::bias). A token's entries add up. A chain without this stage adds
    /// them first. Further stages of this kind have [lists of their own](crate::Sampler::set_nth_bias).
    1 => Edit LogitBias logit_bias() {
        run: bias::run,
        acts: true,
        reads: Nothing,
        lists: &[List::Bias.parameter()],
        title: "Bias",
        plainly: "Adds to the logits of some tokens.",
    }

    /// Adds an entry's value to its last token when the history ends with its other tokens. Entries
    /// add up, but of two with the same tokens only the later counts.
    29 => Edit SequenceBias sequence_bias() {
        run: sequences::run_bias,
        acts: true,
        reads: Nothing,
        lists: &[List::SequenceBias.parameter()],
        title: "Sequence bias",
        plainly: "Adds to the logit of a token that would complete a sequence.",
    }

    /// Rewards each token of the input, once: multiplies a positive logit by `r` and divides any
    /// other. Off at 1.
    30 => Edit EncoderRepetitionPenalty encoder_repetition_penalty(
        /// Multiplies the logits of the input's tokens; 1 is off.
        r: f32 in Positive {
            example: 1.2, slider: Some((0.5, 2.0, 0.01)),
            spelling: flag(&["--encoder-repeat-penalty"], "1").transformers("encoder_repetition_penalty"),
        },
    ) {
        run: encoder::run_penalty,
        acts: rank(r) != rank(1.0),
        reads: Nothing,
        lists: &[List::EncoderInput.parameter()],
        title: "Input reward",
        plainly: "Favours the tokens of the input.",
    }

    /// Penalises the tokens among the newest `last_n`: divides a positive logit by `repeat` and
    /// multiplies any other, then subtracts `frequency` per occurrence and `presence` once. Off at
    /// `last_n` 0, or at (1, 0, 0).
    3 => Edit Penalties penalties(
        /// How many of the newest tokens the penalties see.
        last_n: u32 in Window {
            default: Some(64.0), example: 64.0, slider: WINDOW, label: "window",
            spelling: flag(&["--repeat-last-n"], "64").request("repeat_last_n"),
        },
        /// Divides the logits of recent tokens; 1 is off.
        repeat: f32 in Positive {
            default: Some(1.0), example: 1.1, slider: Some((0.5, 2.0, 0.01)),
            spelling: flag(&["--repeat-penalty"], "1")
                .request("repeat_penalty").transformers("repetition_penalty"),
        },
        /// Subtracted for each recent occurrence.
        frequency: f32 in Finite {
            default: Some(0.0), example: 0.0, slider: Some((-2.0, 2.0, 0.05)),
            spelling: flag(&["--frequency-penalty"], "0").request("frequency_penalty"),
        },
        /// Subtracted once from recent tokens.
        presence: f32 in Finite {
            default: Some(0.0), example: 0.0, slider: Some((-2.0, 2.0, 0.05)),
            spelling: flag(&["--presence-penalty"], "0").request("presence_penalty"),
        },
    ) {
        run: penalties::run,
        acts: last_n > 0
            && (rank(repeat) != rank(1.0) || rank(frequency) != rank(0.0) || rank(presence) != rank(0.0)),
        reads: Nothing,
        samplers: &["penalties"], letter: Some('e'),
        title: "Penalties",
        plainly: "Lowers the tokens used lately: by a factor, by an amount for each use, and by one for any use.",
    }

    /// Subtracts `multiplier`·`base`^(L − `allowed_length`) from a token that would extend a repeat
    /// of L ≥ `allowed_length` tokens among the newest `last_n`. No repeat reaches back over a
    /// [breaker](crate::Sampler::set_breakers), and a one-token breaker is never penalised. Off at
    /// `multiplier` 0, `base` below 1 or `last_n` 0.
    4 => Edit Dry dry(
        /// The penalty for extending a repeat; 0 is off.
        multiplier: f32 in Finite {
            example: 0.8, slider: Some((0.0, 5.0, 0.05)),
            spelling: flag(&["--dry-multiplier"], "0").request("dry_multiplier"),
        },
        /// That penalty's growth with each further token.
        base: f32 in Finite {
            default: Some(1.75), example: 1.75, slider: Some((1.0, 4.0, 0.05)),
            spelling: flag(&["--dry-base"], "1.75").request("dry_base"),
        },
        /// The longest repeat that is free.
        allowed_length: u32 in Count {
            default: Some(2.0), example: 2.0, slider: Some((0.0, 10.0, 1.0)), label: "allowed",
            spelling: flag(&["--dry-allowed-length"], "2").request("dry_allowed_length"),
        },
        /// How many of the newest tokens DRY sees.
        last_n: u32 in Window {
            default: Some(64.0), example: 64.0, slider: WINDOW, label: "window",
            spelling: flag(&["--dry-penalty-last-n"], "64").request("dry_penalty_last_n"),
        },
    ) {
        run: dry::run,
        acts: last_n > 0 && rank(multiplier) != rank(0.0) && rank(base) >= rank(1.0),
        reads: Nothing,
        lists: &[List::Breakers.parameter()],
        samplers: &["dry"], letter: Some('d'),
        title: "DRY",
        plainly: "Don’t repeat yourself: lowers a token that would extend a repeat, the more the longer that is.",
    }

    /// Bans the tokens that would repeat `n` tokens in a row of the history, or of the window that
    /// `last_n` sets. Off at 0.
    5 => Ban NoRepeatNgram no_repeat_ngram(
        /// Never repeat this many tokens in a row; 0 is off.
        n: u32 in Length {
            example: 3.0, slider: Some((0.0, 10.0, 1.0)),
            spelling: flag(&["--no-repeat-ngram"], "0").transformers("no_repeat_ngram_size"),
        },
    ).last_n(LAST_N) {
        run: no_repeat_ngram::run,
        acts: n > 0 && last_n > 0,
        reads: Nothing,
        samplers: &["no_repeat_ngram"],
        title: "N-gram ban",
        plainly: "Removes any token that would repeat n tokens in a row.",
    }

    /// Bans the tokens that would complete `n` tokens in a row of the input. Off at 0.
    31 => Ban EncoderNoRepeatNgram encoder_no_repeat_ngram(
        /// Never copy this many tokens in a row; 0 is off.
        n: u32 in Length {
            example: 3.0, slider: Some((0.0, 10.0, 1.0)),
            spelling: flag(&["--encoder-no-repeat-ngram"], "0").transformers("encoder_no_repeat_ngram_size"),
        },
    ) {
        run: encoder::run_no_repeat_ngram,
        acts: n > 0,
        reads: Nothing,
        lists: &[List::EncoderInput.parameter()],
        title: "Input n-gram ban",
        plainly: "Removes any token that would copy n tokens in a row from the input.",
    }

    /// Bans a sequence's last token when the history ends with its other tokens. Another spelling
    /// of the same text passes.
    32 => Ban BannedSequences banned_sequences() {
        run: sequences::run_bans,
        acts: true,
        reads: Nothing,
        lists: &[List::BannedSequences.parameter()],
        title: "Banned sequences",
        plainly: "Removes any token that would complete a banned sequence.",
    }

    /// Bans each token whose [text](crate::Request::texts) would complete a phrase, however that
    /// is split into tokens. Bytes are compared, so case matters.
    33 => Ban BannedPhrases banned_phrases() {
        run: phrases::run,
        acts: true,
        reads: Nothing,
        lists: &[List::BannedPhrases.parameter()],
        title: "Banned phrases",
        plainly: "Removes any token that would complete a banned phrase, however it is spelt.",
    }

    /// Bans the end tokens while the text, prompt included, has fewer than `n` tokens, unless the
    /// masks allow nothing else. Off at 0.
    34 => Ban MinLength min_length(
        /// The fewest tokens, prompt included; 0 is off.
        n: u32 in Count {
            example: 20.0, slider: TOKENS,
            spelling: flag(&["--min-length"], "0").transformers("min_length"),
        },
    ) {
        run: length::run_minimum,
        acts: n > 0,
        reads: Nothing,
        lists: &[List::EndTokens.parameter()],
        title: "Minimum length",
        plainly: "Keeps the text from ending before it has n tokens, prompt included.",
    }

    /// The same while there are fewer than `n` [new tokens](crate::Sampler::end_prompt). Off at 0.
    35 => Ban MinNewTokens min_new_tokens(
        /// The fewest tokens after the prompt; 0 is off.
        n: u32 in Count {
            example: 8.0, slider: TOKENS,
            spelling: flag(&["--min-new-tokens"], "0").request("min_tokens").transformers("min_new_tokens"),
        },
    ) {
        run: length::run_minimum,
        acts: n > 0,
        reads: Nothing,
        lists: &[List::EndTokens.parameter()],
        title: "Minimum new tokens",
        plainly: "Keeps the text from ending before it has n new tokens.",
    }

    /// With n new tokens beyond `start`, adds |x|·(`factor`ⁿ − 1) to each end token's logit x. Off
    /// at `factor` 1.
    36 => Edit LengthRamp length_ramp(
        /// How many new tokens come before the ramp.
        start: u32 in Count {
            default: Some(0.0), example: 4.0, slider: TOKENS,
            spelling: flag(&["--length-ramp-start"], "0").request("length_ramp_start"),
        },
        /// The end's growth with each further token; 1 is off.
        factor: f32 in Positive {
            example: 1.05, slider: Some((0.5, 2.0, 0.01)),
            spelling: flag(&["--length-ramp"], "1").request("length_ramp_factor"),
        },
    ) {
        run: length::run_ramp,
        acts: rank(factor) != rank(1.0),
        reads: Nothing,
        lists: &[List::EndTokens.parameter()],
        samplers: &["length_ramp"],
        title: "Length ramp",
        plainly: "Makes the end of the text ever more likely, from some length on.",
    }

    /// Bans its tokens as the first new token, or as the first after those that are listed for
    /// `forced_first` and `forced_prefix`.
    37 => Ban BeginSuppress begin_suppress() {
        run: length::run_begin_suppress,
        acts: true,
        reads: Nothing,
        lists: &[List::BeginSuppress.parameter()],
        title: "Ban at the start",
        plainly: "Keeps the reply from beginning with some tokens.",
    }

    /// Forces its token when the text has exactly one, which is a decoder's start token.
    38 => Force ForcedFirst forced_first() {
        run: forced::run_first,
        acts: true,
        reads: Nothing,
        lists: &[List::ForcedFirst.parameter()],
        title: "Forced first token",
        plainly: "Forces the token that follows a decoder’s start token.",
    }

    /// Forces each entry's token at its position, counted from 0 with the prompt. Whisper's
    /// language and task are given so.
    39 => Force ForcedPrefix forced_prefix() {
        run: forced::run_prefix,
        acts: true,
        reads: Nothing,
        lists: &[List::ForcedPrefix.parameter()],
        title: "Forced prefix",
        plainly: "Forces given tokens at given positions.",
    }

    /// Allows `n` tokens after a start tag. If no end tag has come by then, it forces the message
    /// and the first end tag. Each start tag brings a new budget. Off at `u32::MAX`, which front
    /// ends write as −1.
    40 => Force ReasoningBudget reasoning_budget(
        /// The most tokens of reasoning; -1 is no limit.
        n: u32 in Budget {
            example: 4.0, slider: TOKENS,
            spelling: flag(&["--reasoning-budget"], "-1")
                .request("reasoning_budget_tokens").javascript("reasoning_budget"),
        },
    ) {
        run: reasoning::run,
        acts: n != u32::MAX,
        reads: Nothing,
        lists: &[
            List::ReasoningStart.parameter(),
            List::ReasoningEnds.parameter(),
            List::ReasoningMessage.parameter(),
        ],
        title: "Reasoning budget",
        plainly: "Ends the model’s reasoning after n tokens.",
    }

    /// Forces its token as the `n`th of the text, prompt included. With no token it only sets
    /// [`tokens_left`](crate::Sampler::tokens_left). Off at 0.
    41 => Force MaxLength max_length(
        /// The most tokens, prompt included; 0 is off.
        n: u32 in Count {
            example: 24.0, slider: TOKENS,
            spelling: flag(&["--max-length"], "0").javascript("max_length"),
        },
    ) {
        run: forced::run_last,
        acts: n > 0,
        reads: Nothing,
        lists: &[List::ForcedLast.parameter()],
        title: "Maximum length",
        plainly: "Ends the text with its nth token, prompt included.",
    }

    /// The same as the `n`th [new token](crate::Sampler::end_prompt). Off at 0.
    42 => Force MaxNewTokens max_new_tokens(
        /// The most tokens after the prompt; 0 is off.
        n: u32 in Count {
            example: 16.0, slider: TOKENS,
            spelling: flag(&["--max-new-tokens"], "0").javascript("max_new_tokens"),
        },
    ) {
        run: forced::run_last,
        acts: n > 0,
        reads: Nothing,
        lists: &[List::ForcedLast.parameter()],
        title: "Maximum new tokens",
        plainly: "Ends the text with its nth new token.",
    }

    /// Keeps x ≥ max x − `n`·σ, where σ is the standard deviation of the candidates' logits. Off at 0
    /// and below.
    6 => Cut TopNSigma top_n_sigma(
        /// Keep this many deviations below the best logit.
        n: f32 in Finite {
            example: 1.0, slider: Some((0.0, 5.0, 0.05)),
            spelling: flag(&["--top-nsigma", "--top-n-sigma"], "-1").request("top_n_sigma"),
        },
    ) {
        run: top_n_sigma::run,
        acts: rank(n) > rank(0.0),
        reads: Passes,
        samplers: &["top_n_sigma"], letter: Some('s'),
        title: "Top-nσ",
        plainly: "Keeps the logits within n standard deviations of the best.",
    }

    /// Takes the best 100 and their own softmax q. Going from the best, it keeps each while the
    /// running sum of −q·ln q is at most `h` of its total. Off at 0; at 1 it still cuts to 100.
    26 => Cut TopH top_h(
        /// Keep the best up to this share of the entropy; 0 is off.
        h: f32 in Probability {
            example: 0.4, slider: SHARE,
            spelling: flag(&["--top-h"], "0").transformers("top_h"),
        },
    ) {
        run: top_h::run,
        acts: rank(h) > rank(0.0),
        reads: Freely,
        samplers: &["top_h"],
        title: "Top-h",
        plainly: "Keeps the most likely tokens until they hold a share h of the model’s uncertainty.",
    }

    /// Keeps exactly the best `k`; among equals, the lowest ids. Off at 0.
    7 => Cut TopK top_k(
        /// Keep this many of the best; 0 is off.
        k: u32 in Limit {
            example: 40.0, slider: Some((0.0, 100.0, 1.0)),
            spelling: flag(&["--top-k"], "40").everywhere("top_k"),
        },
    ) {
        run: top::run_top_k,
        acts: k > 0,
        reads: Best(k),
        samplers: &["top_k"], letter: Some('k'),
        title: "Top-k",
        plainly: "Keeps the k most likely tokens, however sure the model is.",
    }

    /// Keeps the best i, where position i is the first at which the absolute second differences of
    /// the sorted probabilities sum to more than `z` of their total. Off at 1. It reads the
    /// candidates a page at a time, so put a cut before it.
    8 => Cut TailFree tail_free(
        /// The share of the curvature to keep; 1 is off.
        z: f32 in Probability {
            example: 0.95, slider: SHARE,
            spelling: flag(&["--tfs"], "1").request("tfs_z"),
        },
    ).min_keep(MIN_KEEP) {
        run: tail_free::run,
        acts: rank(z) < rank(1.0),
        reads: Freely,
        samplers: &["tfs_z", "tfs", "tail_free"], letter: Some('f'),
        title: "Tail-free",
        plainly: "Cuts where the sorted probabilities flatten into a tail. It is slow without a cut before it.",
    }

    /// Keeps those whose surprise, −ln pᵢ, is nearest H, until their mass exceeds `p`. It can remove
    /// the best token. Off at 1.
    9 => Cut Typical typical(
        /// Keep the most typical up to this mass; 1 is off.
        p: f32 in Probability {
            example: 0.9, slider: SHARE,
            spelling: flag(&["--typical", "--typical-p"], "1").everywhere("typical_p"),
        },
    ).min_keep(MIN_KEEP) {
        run: typical::run,
        acts: rank(p) < rank(1.0),
        reads: Passes,
        samplers: &["typ_p", "typ", "typical", "typical_p"], letter: Some('y'),
        in_transformers_after: Some(Name::TopA),
        title: "Typical",
        plainly: "Keeps the tokens that are about as surprising as expected, up to a share p. The best may go.",
    }

    /// Keeps the best, until their mass reaches `p`. The token that crosses `p` stays. Off at 1.
    10 => Cut TopP top_p(
        /// Keep the best up to this mass; 1 is off.
        p: f32 in Probability {
            example: 0.95, slider: SHARE,
            spelling: flag(&["--top-p"], "0.95").everywhere("top_p"),
        },
    ).min_keep(MIN_KEEP) {
        run: top::run_top_p,
        acts: rank(p) < rank(1.0),
        reads: Passes,
        samplers: &["top_p", "nucleus"], letter: Some('p'),
        title: "Top-p",
        plainly: "Keeps the most likely tokens until their probabilities add up to p.",
    }

    /// Keeps those at least `p` times as probable as the best. Off at 0.
    11 => Cut MinP min_p(
        /// The least share of the best probability; 0 is off.
        p: f32 in Probability {
            example: 0.05, slider: SHARE,
            spelling: flag(&["--min-p"], "0.05").everywhere("min_p"),
        },
    ).min_keep(MIN_KEEP) {
        run: threshold::run_min_p,
        acts: rank(p) > rank(0.0),
        reads: Passes,
        samplers: &["min_p"], letter: Some('m'),
        title: "Min-p",
        plainly: "Keeps the tokens that are at least p times as likely as the best.",
    }

    /// Keeps the probabilities of at least `a` times the square of the best. Off at 0 and below.
    12 => Cut TopA top_a(
        /// The least share of the best probability squared.
        a: f32 in Finite {
            example: 0.2, slider: SHARE,
            spelling: flag(&["--top-a"], "0").request("top_a"),
        },
    ).min_keep(MIN_KEEP) {
        run: threshold::run_top_a,
        acts: rank(a) > rank(0.0),
        reads: Passes,
        samplers: &["top_a"],
        title: "Top-a",
        plainly: "Keeps probabilities of at least a times the best one squared: strict only when the model is sure.",
    }

    /// Keeps the probabilities of at least `epsilon`. Off at 0 and at 1.
    13 => Cut Epsilon epsilon(
        /// The least probability; 0 is off.
        epsilon: f32 in Probability {
            example: 0.003, slider: Some((0.0, 0.05, 0.0005)), label: "ε",
            spelling: flag(&["--epsilon"], "0").transformers("epsilon_cutoff"),
        },
    ).min_keep(MIN_KEEP) {
        run: threshold::run_epsilon,
        acts: rank(epsilon) > rank(0.0) && rank(epsilon) < rank(1.0),
        reads: Passes,
        samplers: &["epsilon"],
        title: "Epsilon",
        plainly: "Keeps every token whose probability is at least ε.",
    }

    /// Keeps the probabilities of at least min(`epsilon`, √`epsilon`·exp(−H)). Off at 0 and at 1.
    14 => Cut Eta eta(
        /// The least probability, lowered by the entropy.
        epsilon: f32 in Probability {
            example: 0.003, slider: Some((0.0, 0.05, 0.0005)), label: "ε",
            spelling: flag(&["--eta"], "0").transformers("eta_cutoff"),
        },
    ).min_keep(MIN_KEEP) {
        run: threshold::run_eta,
        acts: rank(epsilon) > rank(0.0) && rank(epsilon) < rank(1.0),
        reads: Passes,
        samplers: &["eta"],
        title: "Eta",
        plainly: "Like epsilon, but lowers the bar where the model is unsure.",
    }

    /// With two or more candidates it draws u. If u ≤ `probability`, it removes all those with
    /// pᵢ ≥ `threshold` but the least probable, unless fewer than `min_keep` would be left. Off at
    /// `probability` 0 or `threshold` above 0.5.
    15 => Cut Xtc xtc(
        /// The chance of removing the top choices; 0 is off.
        probability: f32 in Probability {
            example: 0.5, slider: SHARE, label: "chance",
            spelling: flag(&["--xtc-probability"], "0").request("xtc_probability"),
        },
        /// The least probability of a top choice.
        threshold: f32 in Probability {
            default: Some(0.1), example: 0.1, slider: Some((0.0, 0.5, 0.01)),
            spelling: flag(&["--xtc-threshold"], "0.1").request("xtc_threshold"),
        },
    ).min_keep(MIN_KEEP) {
        run: xtc::run,
        acts: rank(probability) > rank(0.0) && rank(threshold) <= rank(0.5),
        reads: Passes,
        samplers: &["xtc"], letter: Some('x'),
        title: "XTC",
        plainly: "Exclude top choices: now and then, removes all tokens above the threshold but the least likely.",
    }

    /// Divides the logits by `t`. Off at 1. At 0 only the best token is left, and nothing is drawn.
    16 => Temperature Temperature temperature(
        /// Divides the logits; 0 takes the best token, 1 is off.
        t: f32 in NotNegative { example: 0.8, slider: Some((0.0, 3.0, 0.05)), spelling: TEMPERATURE },
    ) {
        run: temperature::run,
        acts: rank(t) != rank(1.0),
        reads: temperature::reading(t),
        samplers: &["temperature", "temp"], letter: Some('t'),
        in_transformers_after: Some(Name::LengthRamp),
        title: "Temperature",
        plainly: "Below 1 the likely tokens gain, and above 1 the unlikely ones. Only 0 removes any.",
    }

    /// The temperature lo + (hi − lo)·(H / ln N)^`exponent`, with lo = max(0, `t` − `delta`) and
    /// hi = `t` + `delta`. With `delta` 0 or below it is the plain temperature `t`.
    17 => Temperature DynamicTemperature dynamic_temperature(
        /// The middle of the range of temperatures.
        t: f32 in NotNegative { example: 0.8, slider: Some((0.0, 3.0, 0.05)), spelling: TEMPERATURE },
        /// How far the entropy moves the temperature.
        delta: f32 in Finite {
            example: 0.5, slider: Some((0.0, 2.0, 0.05)), label: "range",
            spelling: flag(&["--dynatemp-range"], "0").request("dynatemp_range"),
        },
        /// The power of that entropy, once normalised.
        exponent: f32 in Finite {
            default: Some(1.0), example: 1.0, slider: Some((0.0, 3.0, 0.1)),
            spelling: flag(&["--dynatemp-exp"], "1").request("dynatemp_exponent"),
        },
    ) {
        run: temperature::run_dynamic,
        acts: rank(t) != rank(1.0) || rank(delta) > rank(0.0),
        reads: if rank(delta) > rank(0.0) { Passes } else { temperature::reading(t) },
        title: "Dynamic temperature",
        plainly: "Runs hotter than t where the model is unsure, and cooler where it is sure.",
    }

    /// With m the best logit and d = m − x, replaces x with
    /// m − `factor`·d²·(3 − `curve` + (`curve` − 1)·d) / 2. Off at `factor` 0.
    27 => Edit Smoothing smoothing(
        /// How fast logits fall away from the best; 0 is off.
        factor: f32 in NotNegative {
            example: 0.3, slider: Some((0.0, 3.0, 0.01)),
            spelling: flag(&["--smoothing-factor"], "0").request("smoothing_factor"),
        },
        /// From 1, a parabola, to 3, a cubic.
        curve: f32 in Degree {
            default: Some(1.0), example: 1.0, slider: Some((1.0, 3.0, 0.05)),
            spelling: flag(&["--smoothing-curve"], "1").request("smoothing_curve"),
        },
    ) {
        run: smoothing::run,
        acts: rank(factor) > rank(0.0),
        reads: Passes,
        samplers: &["smoothing"],
        in_transformers_after: Some(Name::Temperature),
        title: "Smoothing",
        plainly: "Brings the near rivals closer to the best token, and pushes the rest further away.",
    }

    /// Runs the [`CustomStage`](crate::CustomStage) at this place in
    /// [`Request::stages`](crate::Request::stages).
    18 => Edit Custom custom(
        /// Its place among the lent stages.
        slot: u8 in Slot { example: 0.0 },
    ) {
        run: custom::run,
        acts: true,
        reads: Freely,
    }

    /// Draws u, and takes the first token, in ascending id order, whose running mass exceeds u·total.
    20 => Selector Dist dist() {
        run: select::run_dist,
        acts: true,
        reads: Passes,
        title: "Draw",
        plainly: "Draws one of the tokens that are left, each by its probability.",
    }

    /// Takes the best candidate, with no draw; among equals, the lowest id.
    19 => Selector Greedy greedy() {
        run: select::run_greedy,
        acts: true,
        reads: Best(1),
        title: "Greedy",
        plainly: "Always takes the most likely token, so the seed does not matter.",
    }

    /// Takes the best of x plus Gumbel noise, which is hashed from one draw and the id. It has the
    /// distribution of `dist` and takes a single pass, but a seed gives other tokens.
    21 => Selector Gumbel gumbel() {
        run: gumbel::run,
        acts: true,
        reads: Best(1),
        title: "Gumbel",
        plainly: "Draws with the same chances, by adding noise and taking the best.",
    }

    /// Mirostat 1 estimates Zipf's exponent s from the best `m`, keeps the best
    /// k = ((s − 1)·2^μ / (1 − V^(1−s)))^(1/s) for a vocabulary of V, and draws. With no finite k it
    /// keeps all. It moves μ as `mirostat_v2` does.
    22 => Selector Mirostat mirostat(
        /// Mirostat's target surprise, in bits.
        tau: f32 in Finite {
            default: Some(5.0), example: 5.0, slider: Some((0.0, 10.0, 0.1)), label: "τ, bits",
            spelling: MIROSTAT_TAU,
        },
        /// Mirostat's learning rate.
        eta: f32 in Finite {
            default: Some(0.1), example: 0.1, slider: SHARE, label: "rate", spelling: MIROSTAT_ETA,
        },
        /// How many of the best tokens estimate the slope.
        m: u32 in Count { default: Some(100.0), example: 100.0, slider: Some((2.0, 200.0, 1.0)) },
    ) {
        run: mirostat::run,
        acts: true,
        reads: Freely,
        title: "Mirostat 1",
        plainly: "Picks a top-k for each token so that the text’s surprise averages τ, then draws.",
    }

    /// Mirostat 2 keeps the tokens whose surprise, −log₂ pᵢ, is at most μ, and draws. μ starts at
    /// 2·`tau`, and moves by −`eta`·(surprise − `tau`) when the proposed token is accepted.
    23 => Selector MirostatV2 mirostat_v2(
        /// Mirostat's target surprise, in bits.
        tau: f32 in Finite {
            default: Some(5.0), example: 5.0, slider: Some((0.0, 10.0, 0.1)), label: "τ, bits",
            spelling: MIROSTAT_TAU,
        },
        /// Mirostat's learning rate.
        eta: f32 in Finite {
            default: Some(0.1), example: 0.1, slider: SHARE, label: "rate", spelling: MIROSTAT_ETA,
        },
    ) {
        run: mirostat::run_v2,
        acts: true,
        reads: Passes,
        title: "Mirostat 2",
        plainly: "Cuts what is too surprising, moves that limit so that surprise averages τ, and draws.",
    }

    /// Replaces each logit with 5 − 10·d² / (1 + d), where d = |pᵢ − aim| / 0.3, and draws. The aim
    /// is 2·`target` less the accepted tokens' average probability, which forgets by `decay`, clamped
    /// to between 0 and 0.99. A negative `target` is a plain draw. Put a cut before it, or the long
    /// tail swamps the draw.
    24 => Selector AdaptiveP adaptive_p(
        /// The probability that adaptive-p aims for.
        target: f32 in Finite {
            example: 0.3, slider: SHARE,
            spelling: flag(&["--adaptive-target"], "-1").request("adaptive_target"),
        },
        /// How slowly adaptive-p forgets.
        decay: f32 in Finite {
            default: Some(0.9), example: 0.9, slider: Some((0.0, 0.99, 0.01)),
            spelling: flag(&["--adaptive-decay"], "0.9").request("adaptive_decay"),
        },
    ) {
        run: adaptive_p::run,
        acts: true,
        reads: Passes,
        samplers: &["adaptive_p"], letter: Some('a'),
        title: "Adaptive-p",
        plainly: "Favours tokens whose probability is near the target. Put a cut before it.",
    }

    /// Runs the [`CustomSelector`](crate::CustomSelector) of
    /// [`Request::selector`](crate::Request::selector).
    25 => Selector CustomSelector custom_selector() {
        run: custom::run_selector,
        acts: true,
        reads: Freely,
    }
}

// What several rows share.

pub(crate) const MIN_KEEP: Parameter = Parameter {
    spelling: flag(&["--min-keep"], "0").request("min_keep"),
    ..Parameter::new("min_keep", Kind::MinKeep, "The fewest candidates that a cut may leave.")
};
pub(crate) const LAST_N: Parameter = Parameter {
    example: 64.0,
    slider: WINDOW,
    label: "window",
    ..Parameter::new("last_n", Kind::Window, "How many of the newest tokens count.")
};

const TEMPERATURE: Spelling = flag(&["--temp", "--temperature"], "0.8").everywhere("temperature");
const MIROSTAT_TAU: Spelling = flag(&["--mirostat-ent"], "5").request("mirostat_tau");
const MIROSTAT_ETA: Spelling = flag(&["--mirostat-lr"], "0.1").request("mirostat_eta");

const SHARE: Option<(f64, f64, f64)> = Some((0.0, 1.0, 0.01));
const TOKENS: Option<(f64, f64, f64)> = Some((0.0, 200.0, 1.0));
const WINDOW: Option<(f64, f64, f64)> = Some((0.0, 64.0, 1.0));
