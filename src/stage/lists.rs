//! The table of the lists that a sampler holds for its stages.

use super::declaration::{flag, option};
use super::{HAS_LATER_STAGES, Kind, Parameter, Role, STAGES};
use crate::MAX_STAGES;

macro_rules! lists {
    ($(
        $(#[doc = $about:literal])+
        $code:literal => $variant:ident $key:ident in $kind:ident {
            $($detail:ident: $value:expr),* $(,)?
        }
    )*) => {
        /// A list that a [`Sampler`](crate::Sampler) holds for the stages of its chain.
        ///
        /// Those of tokens are given with [`set_tokens`](crate::Sampler::set_tokens), those of
        /// sequences with [`set_sequences`](crate::Sampler::set_sequences), and the others with a
        /// setter of their name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum List {
            $($(#[doc = $about])+ $variant = $code,)*
        }

        /// For this project's own front ends.
        #[doc(hidden)]
        impl List {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn of_code(code: u8) -> Option<Self> {
                match code {
                    $($code if HAS_LATER_STAGES || Self::$variant.is_numbered() => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub const fn kind(self) -> Kind {
                match self {
                    $(Self::$variant => Kind::$kind,)*
                }
            }

            pub const fn parameter(self) -> Parameter {
                match self {
                    $(Self::$variant => Parameter {
                        list: Some(self),
                        $($detail: const { $value },)*
                        ..Parameter::new(stringify!($key), Kind::$kind, concat!($($about),+))
                    },)*
                }
            }
        }
    };
}

// A row reads `CODE => Variant key in Kind { any fields of Parameter }`. The key is the list's name
// in a stage of JSON or JavaScript. A new row takes the next free code, up to 47.
lists! {
    /// What to add to some tokens' logits.
    0 => Bias bias in Bias { spelling: flag(&["--logit-bias", "-l"], "").request("logit_bias") }

    /// What ends a repeat.
    128 => Breakers breakers in Breakers {
        spelling: flag(&["--dry-sequence-breaker"], "").request("dry_sequence_breakers"),
    }

    /// The tokens that end a text.
    16 => EndTokens end_tokens in Tokens { spelling: option("eos_token_id"), example_words: &[2] }

    /// The encoder's tokens, or the prompt of a model that has no encoder.
    17 => EncoderInput encoder_input in Tokens {
        spelling: option("encoder_input_ids"), example_words: &[0, 1, 2, 1],
    }

    /// Sequences, each with what to add to its last token.
    18 => SequenceBias entries in SequenceBias {
        spelling: option("sequence_bias"), example_words: &[3, 1, 2, 1.5_f32.to_bits()],
    }

    /// Sequences that must not be completed.
    19 => BannedSequences sequences in Sequences {
        spelling: option("bad_words_ids"), example_words: &[2, 1, 2],
    }

    /// Texts that must not appear.
    20 => BannedPhrases phrases in Texts {
        spelling: option("banned_strings"), example_words: &[2, b'1' as u32, b'2' as u32],
    }

    /// The tokens that the reply must not begin with.
    21 => BeginSuppress tokens in Tokens {
        spelling: option("begin_suppress_tokens"), example_words: &[2],
    }

    /// The token that follows a decoder's start token.
    22 => ForcedFirst tokens in Tokens { spelling: option("forced_bos_token_id"), example_words: &[1] }

    /// Sequences of two: a position, and the token that is forced there.
    23 => ForcedPrefix positions in Positions {
        spelling: option("forced_decoder_ids"), example_words: &[2, 1, 3, 2, 14, 1],
    }

    /// The token that ends a text of the maximum length. Several are equally likely.
    24 => ForcedLast tokens in Tokens { spelling: option("forced_eos_token_id"), example_words: &[2] }

    /// The tokens of the tag that starts reasoning.
    25 => ReasoningStart start_tag in Tokens { spelling: option("reasoning_start"), example_words: &[1] }

    /// Sequences that end reasoning. The first is the one that is forced.
    26 => ReasoningEnds end_tags in Sequences {
        spelling: option("reasoning_ends"), example_words: &[1, 3],
    }

    /// The tokens that are forced before the end tag.
    27 => ReasoningMessage message in Tokens {
        spelling: option("reasoning_message"), example_words: &[0],
    }
}

impl List {
    /// Its number in saved state.
    #[doc(hidden)]
    pub const fn code(self) -> u8 {
        self as u8
    }

    /// Whether each stage of a kind has its own, whose code is this one's plus its number.
    #[doc(hidden)]
    pub const fn is_numbered(self) -> bool {
        matches!(self, Self::Bias | Self::Breakers)
    }

    /// The list that has this name in saved state, and its number.
    #[doc(hidden)]
    pub fn named(name: u8) -> Option<(Self, u8)> {
        let nth = name % MAX_STAGES as u8;
        let numbered = Self::of_code(name - nth).filter(|list| list.is_numbered());
        numbered.map(|list| (list, nth)).or(Self::of_code(name).map(|list| (list, 0)))
    }

    /// Whether it is a list of a stage that forces.
    #[inline]
    pub(crate) const fn is_for_forcing(self) -> bool {
        const CODES: u64 = {
            let (mut codes, mut rows) = (0, STAGES);
            while let [row, later @ ..] = rows {
                let mut lists = row.lists;
                while let (Role::Force, [Parameter { list: Some(list), .. }, rest @ ..]) =
                    (row.role, lists)
                {
                    (codes, lists) = (codes | 1 << list.code(), rest);
                }
                rows = later;
            }
            codes
        };
        !self.is_numbered() && CODES >> (self.code() % 64) & 1 == 1
    }
}
