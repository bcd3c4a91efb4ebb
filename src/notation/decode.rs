//! `Deserialize` for stages and chains. It is written out because serde's derived form of a tagged
//! enum needs an allocator.

use core::fmt;

use serde_core::de::{self, Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{MOST_PARAMETERS, with_stages};
use crate::chain::Chain;
use crate::stage::Stage;

/// The longest history that a chain is checked for. A sampler checks it again for its own.
const ANY_HISTORY: usize = Chain::WHOLE_HISTORY as usize - 1;

/// Refuses a chain that no sampler would take.
impl<'de> Deserialize<'de> for Chain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let chain = deserializer.deserialize_seq(Stages)?;
        { chain }.settle(ANY_HISTORY).map_err(D::Error::custom)?;
        Ok(chain)
    }
}

/// Refuses a stage that no sampler would take.
impl<'de> Deserialize<'de> for Stage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let chain = After(&Chain::new()).read(deserializer)?;
        let stage = *chain.stages().next().ok_or(D::Error::missing_field("stage"))?;
        let mut whole = if stage.is_selector() { chain } else { chain.greedy() };
        whole.settle(ANY_HISTORY).map_err(D::Error::custom)?;
        Ok(stage)
    }
}

struct Stages;

impl<'de> Visitor<'de> for Stages {
    type Value = Chain;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of stages")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut stages: A) -> Result<Chain, A::Error> {
        let mut chain = Chain::new();
        while let Some(longer) = stages.next_element_seed(After(&chain))? {
            longer.check_building().map_err(A::Error::custom)?;
            chain = longer;
        }
        Ok(chain)
    }
}

/// Reads a stage, and gives this chain with it added.
struct After<'a>(&'a Chain);

impl After<'_> {
    fn read<'de, D: Deserializer<'de>>(self, deserializer: D) -> Result<Chain, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_map(self)
        } else {
            deserializer.deserialize_seq(self)
        }
    }
}

impl<'de> de::DeserializeSeed<'de> for After<'_> {
    type Value = Chain;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Chain, D::Error> {
        self.read(deserializer)
    }
}

impl<'de> Visitor<'de> for After<'_> {
    type Value = Chain;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a stage, such as {"stage": "top_k", "k": 40}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Chain, A::Error> {
        let (mut form, mut given) = (None, Given::new());
        while let Some(key) = map.next_key_seed(Word(key))? {
            match key {
                "stage" if form.is_none() => form = Some(map.next_value_seed(Word(named))?),
                "bias" | "breakers" => map.next_value::<[u8; 0]>().map(drop).map_err(|_| {
                    A::Error::custom(format_args!("a chain holds no {key}; give it to the sampler"))
                })?,
                _ if key == "stage" || given.iter().any(|&(name, _)| name == key) => {
                    return Err(A::Error::duplicate_field(key));
                }
                _ => given.push((key, map.next_value()?)).map_err(too_many)?,
            }
        }
        form.ok_or(A::Error::missing_field("stage"))?.add_to(self.0, &given)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut words: A) -> Result<Chain, A::Error> {
        let code = words.next_element()?;
        let form = FORMS.iter().find(|form| Some(form.code) == code);
        let form = form.ok_or_else(|| A::Error::custom("a stage has an unknown code"))?;
        let (mut names, mut given) = (form.parameters.iter(), Given::new());
        while let Some(word) = words.next_element()? {
            let name = names.next().ok_or_else(|| too_many(()))?;
            given.push((name, Number::Bits(word))).map_err(too_many)?;
        }
        form.add_to(self.0, &given)
    }
}

fn too_many<T, E: Error>(_: T) -> E {
    E::custom("a stage has more values than it takes")
}

type Given = heapless::Vec<(&'static str, Number), MOST_PARAMETERS>;

struct Form {
    code: u32,
    name: &'static str,
    parameters: &'static [&'static str],
    /// Fails with the name of a parameter that is missing or of the wrong type.
    add: fn(&Chain, &Given) -> Result<Chain, &'static str>,
}

impl Form {
    fn add_to<E: Error>(&self, chain: &Chain, given: &Given) -> Result<Chain, E> {
        if let Some((name, _)) = given.iter().find(|(name, _)| !self.parameters.contains(name)) {
            return Err(E::unknown_field(name, self.parameters));
        }
        (self.add)(chain, given).map_err(|name| match find(given, name) {
            None => E::custom(format_args!("{} needs {name}", self.name)),
            Some(_) => E::custom(format_args!("{} cannot take this {name}", self.name)),
        })
    }
}

macro_rules! forms {
    ($($code:literal $variant:ident $builder:ident($($field:ident),*) $($setter:ident)?;)*) => {
        const FORMS: &[Form] = &[$(Form {
            code: $code,
            name: stringify!($builder),
            parameters: &[$(stringify!($field),)* $(stringify!($setter))?],
            add: |chain, _given| {
                let chain = chain.$builder($(get(_given, stringify!($field))?),*);
                $(if find(_given, stringify!($setter)).is_some() {
                    return Ok(chain.$setter(get(_given, stringify!($setter))?));
                })?
                Ok(chain)
            },
        }),*];
    };
}

with_stages!(forms);

fn find(given: &Given, wanted: &str) -> Option<Number> {
    given.iter().find(|(name, _)| *name == wanted).map(|&(_, number)| number)
}

fn get<T: Parameter>(given: &Given, name: &'static str) -> Result<T, &'static str> {
    find(given, name).and_then(|number| T::convert(number, name)).ok_or(name)
}

fn named(name: &str) -> Option<&'static Form> {
    FORMS.iter().find(|form| form.name == name)
}

fn key(key: &str) -> Option<&'static str> {
    let parameters = FORMS.iter().flat_map(|form| form.parameters);
    ["stage", "bias", "breakers"].iter().chain(parameters).copied().find(|&name| name == key)
}

/// Looks a string up, so that it need be neither borrowed nor kept.
struct Word<T>(fn(&str) -> Option<T>);

impl<'de, T> de::DeserializeSeed<'de> for Word<T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<T> Visitor<'_> for Word<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a stage or of its parameter")
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<T, E> {
        self.0(word).ok_or_else(|| E::invalid_value(de::Unexpected::Str(word), &self))
    }
}

#[derive(Clone, Copy)]
enum Number {
    Written(f64),
    All,
    Bits(u32),
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyNumber)
    }
}

struct AnyNumber;

impl Visitor<'_> for AnyNumber {
    type Value = Number;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a number or "all""#)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Number, E> {
        Ok(Number::Written(number))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Number, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Number, E> {
        self.visit_f64(number as f64)
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<Number, E> {
        match word {
            "all" => Ok(Number::All),
            "inf" => self.visit_f64(f64::INFINITY),
            "-inf" => self.visit_f64(f64::NEG_INFINITY),
            "nan" => self.visit_f64(f64::NAN),
            _ => Err(E::invalid_value(de::Unexpected::Str(word), &self)),
        }
    }
}

trait Parameter: Sized {
    fn convert(number: Number, name: &str) -> Option<Self>;
}

impl Parameter for f32 {
    fn convert(number: Number, _: &str) -> Option<Self> {
        match number {
            Number::Written(real) => Some(real as Self),
            Number::Bits(bits) => Some(Self::from_bits(bits)),
            Number::All => None,
        }
    }
}

impl Parameter for u32 {
    fn convert(number: Number, name: &str) -> Option<Self> {
        match (number, name) {
            (Number::All | Number::Written(-1.0), "last_n") => Some(Chain::WHOLE_HISTORY),
            // Below zero is off, like zero.
            (Number::Written(..0.0), "k" | "n") => Some(0),
            (Number::Written(count), _) => Some(count as Self).filter(|&it| f64::from(it) == count),
            (Number::Bits(count), _) => Some(count),
            (Number::All, _) => None,
        }
    }
}

impl Parameter for u8 {
    fn convert(number: Number, name: &str) -> Option<Self> {
        u32::convert(number, name)?.try_into().ok()
    }
}
