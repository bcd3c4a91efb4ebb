//! A stage as saved: its code, then its builder's arguments.

use super::words::{DAMAGED, Reader, Writer};
use crate::chain::Chain;
use crate::error::Problem;
use crate::stage::Stage;

/// The most words of one stage.
pub(super) const MOST_WORDS: usize = 5;

macro_rules! codes {
    ($($code:literal $variant:ident $builder:ident($($field:ident),*) $($setter:ident)?;)*) => {
        pub(super) fn write(stage: &Stage, out: &mut Writer<'_>) {
            match *stage {
                $(Stage::$variant { $($field,)* $($setter)? } => {
                    out.put::<u32>($code);
                    $(out.put($field);)*
                    $(out.put($setter);)?
                })*
            }
        }

        /// Adds the next stage to `chain`. Each builder is called from a frame of its own, as
        /// their copies of the chain would otherwise add up on a chip's stack.
        pub(super) fn read(chain: &mut Chain, words: &mut Reader<'_>) -> Result<(), Problem> {
            let add: Add = match words.word::<u32>()? {
                $($code => |chain, _words| {
                    $(let $field = _words.word()?;)*
                    *chain = chain.$builder($($field),*)$(.$setter(_words.word()?))?;
                    Ok(())
                },)*
                _ => return Err(DAMAGED),
            };
            add(chain, words)
        }
    };
}

type Add = fn(&mut Chain, &mut Reader<'_>) -> Result<(), Problem>;

// The codes are part of the format: never change or reuse one.
codes! {
    0 Mask mask();
    1 LogitBias logit_bias();
    2 Softcap softcap(cap);
    3 Penalties penalties(last_n, repeat, frequency, presence);
    4 Dry dry(multiplier, base, allowed_length, last_n);
    5 NoRepeatNgram no_repeat_ngram(n) last_n;
    6 TopNSigma top_n_sigma(n);
    7 TopK top_k(k);
    8 TailFree tail_free(z) min_keep;
    9 Typical typical(p) min_keep;
    10 TopP top_p(p) min_keep;
    11 MinP min_p(p) min_keep;
    12 TopA top_a(a) min_keep;
    13 Epsilon epsilon(epsilon) min_keep;
    14 Eta eta(epsilon) min_keep;
    15 Xtc xtc(probability, threshold) min_keep;
    16 Temperature temperature(t);
    17 DynamicTemperature dynamic_temperature(t, delta, exponent);
    18 Custom custom(slot);
    19 Greedy greedy();
    20 Dist dist();
    21 Gumbel gumbel();
    22 Mirostat mirostat(tau, eta, m);
    23 MirostatV2 mirostat_v2(tau, eta);
    24 AdaptiveP adaptive_p(target, decay);
    25 CustomSelector custom_selector();
}
