//! The values that the flags have given.

use super::arguments::{Argument, Arguments};
use super::breakers::Breakers;
use super::decimal;
use super::error::{FlagError, Problem};
use super::kind::Kind;
use super::order::{self, Order};
use super::table::{Key, Setting, TABLE};
use crate::MAX_VOCABULARY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Selector {
    Dist,
    Gumbel,
    Greedy,
    /// transformers without `do_sample`: greedy, and only the stages that edit logits run.
    Unsampled,
}

/// A value for each sampling flag, with room for `BIASES` entries of `--logit-bias`.
///
/// A flag that is given twice keeps its later value; biases and DRY's breakers add up.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings<const BIASES: usize = 16> {
    /// By [`Key`], the bits of an `f32` or an `i32`.
    numbers: [u32; TABLE.len()],
    pub(super) order: Order,
    pub(super) selector: Selector,
    seed: Option<u64>,
    pub(super) ignore_eos: bool,
    bias: heapless::Vec<(u32, f32), BIASES>,
    breakers: Breakers,
}

impl<const BIASES: usize> Settings<BIASES> {
    /// llama.cpp's defaults. The stages that it lacks are off.
    pub fn llama_cpp() -> Self {
        let mut settings = Self {
            numbers: [0; TABLE.len()],
            order: order::default(),
            selector: Selector::Dist,
            seed: None,
            ignore_eos: false,
            bias: heapless::Vec::new(),
            breakers: Breakers::default(),
        };
        for setting in TABLE.iter().filter(|setting| !setting.default.is_empty()) {
            // The tests compare these defaults with `Chain::llama_cpp`.
            let _ = settings.set(setting, setting.default);
        }
        settings
    }

    /// Takes sampling flags from `arguments` up to the first other argument, which it returns.
    /// Call it until it returns `None`.
    ///
    /// # Errors
    ///
    /// If a value is missing or wrong, or a list is full. That flag then changes nothing.
    pub fn read<'a>(
        &mut self,
        arguments: &mut Arguments<impl Iterator<Item = &'a str>>,
    ) -> Result<Option<Argument<'a>>, FlagError<'a>> {
        arguments.read_settings(|setting, _, value| self.set(setting, value))
    }

    /// The seed, unless none was given or it was −1 or 2³² − 1. The front end then chooses one.
    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// The list for [`Sampler::set_bias`](crate::Sampler::set_bias), in the order given.
    pub fn bias(&self) -> &[(u32, f32)] {
        &self.bias
    }

    /// Whether the front end should [ban](crate::Request::ban) the tokens that end a text.
    pub fn ignore_eos(&self) -> bool {
        self.ignore_eos
    }

    /// DRY's breakers, none of them empty. It takes a vocabulary to turn them into tokens.
    pub fn breakers(&self) -> impl Iterator<Item = &str> + Clone {
        self.breakers.iter()
    }

    pub(super) fn real(&self, key: Key) -> f32 {
        f32::from_bits(self.bits(key))
    }

    pub(super) fn whole(&self, key: Key) -> i32 {
        self.bits(key).cast_signed()
    }

    pub(super) fn bits(&self, key: Key) -> u32 {
        self.numbers.get(usize::from(key.0)).copied().unwrap_or_default()
    }

    pub(super) fn set_bits(&mut self, key: Key, bits: u32) {
        if let Some(number) = self.numbers.get_mut(usize::from(key.0)) {
            *number = bits;
        }
    }

    pub(super) fn set<'a>(&mut self, setting: &Setting, value: &'a str) -> Result<(), Problem<'a>> {
        let Setting { key, kind, .. } = *setting;
        let (invalid, text) = (Problem::Invalid { value, kind }, value.trim_ascii());
        match kind {
            Kind::Real(range) => {
                let real = decimal::parse(text).filter(|&it| range.contain(it)).ok_or(invalid)?;
                // llama.cpp keeps the base that it had, where the stage itself would turn off.
                if key != Key::DRY_BASE || real >= 1.0 {
                    self.set_bits(key, real.to_bits());
                }
            }
            Kind::Whole(range) => {
                let whole = parse_whole(text).and_then(|whole| whole.try_into().ok());
                let whole = whole.filter(|&whole| range.contain(whole));
                self.set_bits(key, whole.ok_or(invalid)?.cast_unsigned());
            }
            Kind::Seed => {
                self.seed = match parse_whole(text).ok_or(invalid)? {
                    // llama.cpp's seeds have 32 bits, so it also writes −1 unsigned.
                    -1 | 0xffff_ffff => None,
                    seed => Some(seed.try_into().map_err(|_| invalid)?),
                }
            }
            Kind::Bias => {
                let entry = parse_bias(text).ok_or(invalid)?;
                self.bias.push(entry).map_err(|_| Problem::Full { most: BIASES, of: "entries" })?;
            }
            Kind::Breaker => self.breakers.add(value)?,
            Kind::StageNames => self.order = order::from_names(text)?,
            Kind::StageLetters => self.order = order::from_letters(text)?,
            Kind::Selector => {
                self.selector = match text {
                    "dist" => Selector::Dist,
                    "gumbel" => Selector::Gumbel,
                    "greedy" => Selector::Greedy,
                    _ => return Err(invalid),
                }
            }
            Kind::IgnoreEos if text.is_empty() => self.ignore_eos = true,
            Kind::IgnoreEos => return Err(invalid),
        }
        Ok(())
    }
}

/// Reads a whole number, which may end in `.0`.
pub(super) fn parse_whole(text: &str) -> Option<i128> {
    let (is_negative, text) = decimal::without_sign(text.as_bytes());
    let (digits @ [_, ..], rest) = decimal::leading_digits(text) else { return None };
    let append = |sum: u64, digit: &u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
    let size = i128::from(digits.iter().try_fold(0, append)?);
    let is_whole = match rest {
        [b'.', places @ ..] => places.iter().all(|&digit| digit == b'0'),
        _ => rest.is_empty(),
    };
    is_whole.then_some(if is_negative { -size } else { size })
}

/// Reads `ID+BIAS` or `ID-BIAS`.
pub(super) fn parse_bias(text: &str) -> Option<(u32, f32)> {
    let text = text.trim_ascii();
    let (token, value) = text.split_at_checked(text.bytes().position(|b| b"+-".contains(&b))?)?;
    let (token, value) = (parse_whole(token)?.try_into().ok()?, decimal::parse(value)?);
    is_bias(token, value).then_some((token, value))
}

pub(super) fn is_bias(token: u32, value: f32) -> bool {
    (token as usize) < MAX_VOCABULARY && !value.is_nan()
}
