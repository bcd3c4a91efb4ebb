//! From a chain back to flags.

use core::fmt;

use super::error::{FlagError, Problem};
use super::kind::Kind;
use super::order::{self, Order};
use super::recipe::{Recipe, Source};
use super::settings::{Selector, Settings};
use super::table::{Key, TABLE};
use crate::name::Name;
use crate::{Chain, Stage};

/// Displays the flags that give a chain's acting stages, quoted for a shell. Values that are
/// llama.cpp's defaults are left out.
///
/// ```
/// use picosampler::{Chain, config::Flags};
///
/// let chain = Chain::new().temperature(1.5).min_p(0.1).dist();
/// let flags = Flags::new(&chain, &[(13, f32::NEG_INFINITY)])?.to_string();
/// assert_eq!(flags, "--temp 1.5 --min-p 0.1 --samplers 'temperature;min_p' --logit-bias 13-inf");
/// # Ok::<(), picosampler::config::FlagError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Flags<'a> {
    settings: Settings<0>,
    bias: &'a [(u32, f32)],
}

impl<'a> Flags<'a> {
    /// The flags for `chain` and its [bias list](crate::Sampler::set_bias).
    ///
    /// # Errors
    ///
    /// If no flags give this chain: it has a mask or a custom stage, a stage repeats with other
    /// values, its cuts differ in `min_keep`, a stage has a place that flags cannot give it, or a
    /// value is out of range.
    pub fn new(chain: &Chain, bias: &'a [(u32, f32)]) -> Result<Self, FlagError<'static>> {
        let mut settings = Settings::llama_cpp();
        settings.order.clear();
        acting(chain).for_each(|stage| settings.take(stage));
        if settings.whole(Key::MIROSTAT) != 0 {
            // Mirostat ignores the order, so its temperature is on unless turned off.
            if !settings.order.contains(&Name::Temperature) {
                settings.turn_off(Name::Temperature);
            }
            settings.order = order::default();
        }

        let has_bias = !bias.is_empty();
        let is_bias = |stage: &Stage| matches!(stage, Stage::LogitBias { .. });
        // A sampler adds its bias first if no stage says where.
        let implied = (has_bias && !chain.stages().any(is_bias)).then_some(Stage::LogitBias {});
        let wanted = implied.into_iter().chain(acting(chain).filter(|it| has_bias || !is_bias(it)));
        let gives_chain =
            |settings: &Settings<0>| settings.chain_for(bias).stages().copied().eq(wanted.clone());
        let is_valid = chain.check_building().is_ok()
            && settings.is_in_range()
            && bias.iter().all(|&(token, value)| super::settings::is_bias(token, value));
        if !is_valid || !gives_chain(&settings) {
            return Err(Problem::Inexpressible.of(""));
        }

        let mut in_usual_order = settings.clone();
        in_usual_order.order = order::default();
        for step in order::default().into_iter().filter(|step| !settings.order.contains(step)) {
            in_usual_order.turn_off(step);
        }
        let settings = if gives_chain(&in_usual_order) { in_usual_order } else { settings };
        Ok(Self { settings, bias })
    }
}

/// The stages that act. A dynamic temperature with no range is a plain one.
fn acting(chain: &Chain) -> impl Iterator<Item = Stage> + Clone {
    chain.stages().filter(|stage| stage.acts()).map(|&stage| match stage {
        Stage::DynamicTemperature { t, delta, .. } if delta <= 0.0 => Stage::Temperature { t },
        _ => stage,
    })
}

impl Settings<0> {
    /// Sets the values of a stage and gives it the next place. A window of the whole history has
    /// the bits of −1.
    fn take(&mut self, stage: Stage) {
        let sources = Recipe::of(stage.id()).into_iter().flat_map(|recipe| &recipe.sources);
        for (source, (_, word)) in sources.zip(stage.values()) {
            if let Source::Setting(key) = *source {
                self.set_bits(key, word);
            }
        }
        let step = match stage.id() {
            Name::DynamicTemperature => Name::Temperature,
            step => step,
        };
        if order::name(step).is_some() {
            // An order has at least as many places as a chain.
            let _ = self.order.push(step);
        }
        match stage {
            Stage::Mirostat { .. } => self.set_bits(Key::MIROSTAT, 1),
            Stage::MirostatV2 { .. } => self.set_bits(Key::MIROSTAT, 2),
            Stage::Gumbel { .. } => self.selector = Selector::Gumbel,
            Stage::Greedy { .. } => self.selector = Selector::Greedy,
            _ => {}
        }
    }

    /// The other steps are off by default.
    fn turn_off(&mut self, step: Name) {
        match step {
            Name::TopK => self.set_bits(Key::TOP_K, 0),
            Name::TopP => self.set_bits(Key::TOP_P, 1_f32.to_bits()),
            Name::MinP => self.set_bits(Key::MIN_P, 0),
            Name::Temperature => self.set_bits(Key::TEMPERATURE, 1_f32.to_bits()),
            _ => {}
        }
    }

    fn is_in_range(&self) -> bool {
        TABLE.iter().all(|setting| match setting.kind {
            Kind::Real(range) => range.contain(self.real(setting.key)),
            Kind::Whole(range) => range.contain(self.whole(setting.key)),
            _ => true,
        })
    }
}

impl fmt::Display for Flags<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (settings, usual) = (&self.settings, Settings::<0>::llama_cpp());
        let mut gap = "";
        let mut flag = |key: Key, value: &dyn fmt::Display| {
            write!(f, "{}{} {value}", core::mem::replace(&mut gap, " "), key.flag())
        };
        for (key, kind) in TABLE.iter().map(|setting| (setting.key, setting.kind)) {
            match kind {
                Kind::StageNames if settings.order != usual.order => {
                    flag(key, &Names(&settings.order))?;
                }
                Kind::Selector if settings.selector == Selector::Gumbel => flag(key, &"gumbel")?,
                Kind::Selector if settings.selector == Selector::Greedy => flag(key, &"greedy")?,
                _ if settings.whole(key) == usual.whole(key) => {}
                Kind::Real(_) => flag(key, &settings.real(key))?,
                _ => flag(key, &settings.whole(key))?,
            }
        }
        let mut entries = self.bias.iter();
        entries
            .try_for_each(|(token, bias)| flag(Key::LOGIT_BIAS, &format_args!("{token}{bias:+}")))
    }
}

struct Names<'a>(&'a Order);

impl fmt::Display for Names<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("'")?;
        for (nth, step) in self.0.iter().enumerate() {
            write!(
                f,
                "{}{}",
                if nth == 0 { "" } else { ";" },
                order::name(*step).unwrap_or_default()
            )?;
        }
        f.write_str("'")
    }
}
