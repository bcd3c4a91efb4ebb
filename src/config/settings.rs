//! The values that the flags have given.

use super::arguments::{Argument, Arguments};
use super::breakers::Breakers;
use super::error::{Error, Problem};
use super::order::{self, Order};
use super::table::{Key, Kind, Setting, TABLE};
use crate::MAX_VOCABULARY;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Selector {
    Dist,
    Gumbel,
    Greedy,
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
    ignore_eos: bool,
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
    ) -> Result<Option<Argument<'a>>, Error<'a>> {
        while let Some(flag) = arguments.next() {
            let Some(setting) = TABLE.iter().find(|setting| flag.is(setting.flags)) else {
                return Ok(Some(flag));
            };
            let value = match setting.kind {
                Kind::IgnoreEos => Ok(flag.attached.unwrap_or_default()),
                kind => arguments.value(flag).map_err(|_| Problem::NoValue(Some(kind))),
            };
            value.and_then(|value| self.set(setting, value)).map_err(|why| why.of(flag.name))?;
        }
        Ok(None)
    }

    /// The seed, unless none was given or it was −1. The front end then chooses one.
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

    fn bits(&self, key: Key) -> u32 {
        self.numbers.get(key as usize).copied().unwrap_or_default()
    }

    fn set_bits(&mut self, key: Key, bits: u32) {
        if let Some(number) = self.numbers.get_mut(key as usize) {
            *number = bits;
        }
    }

    fn set<'a>(&mut self, setting: &Setting, value: &'a str) -> Result<(), Problem<'a>> {
        let Setting { key, kind, .. } = *setting;
        let (invalid, text) = (Problem::Invalid { value, kind }, value.trim_ascii());
        match kind {
            Kind::Real(range) => {
                let real = text.parse().ok().filter(|&real| range.contain(real)).ok_or(invalid)?;
                // llama.cpp keeps the base that it had, where the stage itself would turn off.
                if key != Key::DryBase || real >= 1.0 {
                    self.set_bits(key, real.to_bits());
                }
            }
            Kind::Whole(range) => {
                let whole = text.parse().ok().filter(|&whole| range.contain(whole));
                self.set_bits(key, whole.ok_or(invalid)?.cast_unsigned());
            }
            Kind::Seed if text == "-1" => self.seed = None,
            Kind::Seed => self.seed = Some(text.parse().map_err(|_| invalid)?),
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

/// Reads `ID+BIAS` or `ID-BIAS`.
fn parse_bias(text: &str) -> Option<(u32, f32)> {
    let (token, value) = text.split_at_checked(text.find(['+', '-'])?)?;
    let (token, value): (u32, f32) = (token.parse().ok()?, value.parse().ok()?);
    ((token as usize) < MAX_VOCABULARY && !value.is_nan()).then_some((token, value))
}
