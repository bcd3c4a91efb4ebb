//! `Deserialize` for stages and chains. It is written out because serde's derived form of a tagged
//! enum needs an allocator.

use core::fmt;

use serde_core::de::{self, Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::chain::Chain;
use crate::name::Name;
use crate::stage::extract::from_rows;
use crate::stage::{Field, Kind, MOST_PARAMETERS, Stage};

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
        let (mut stage, mut given) = (None, Given::new());
        while let Some(key) = map.next_key_seed(Word(key))? {
            match key {
                "stage" if stage.is_none() => stage = Some(map.next_value_seed(Word(named))?),
                _ if LISTS.contains(&key) => {
                    map.next_value::<[u8; 0]>().map(drop).map_err(|_| {
                        A::Error::custom(format_args!(
                            "a chain holds no {key}; give it to the sampler"
                        ))
                    })?
                }
                _ if key == "stage" || given.iter().any(|&(name, _)| name == key) => {
                    return Err(A::Error::duplicate_field(key));
                }
                _ => given.push((key, map.next_value()?)).map_err(too_many)?,
            }
        }
        add(*self.0, stage.ok_or(A::Error::missing_field("stage"))?, &given)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut words: A) -> Result<Chain, A::Error> {
        let stage = words.next_element()?.and_then(Name::of_code);
        let stage = stage.ok_or_else(|| A::Error::custom("a stage has an unknown code"))?;
        let (mut fields, mut given) = (stage.fields().iter(), Given::new());
        while let Some(word) = words.next_element()? {
            let field = fields.next().ok_or_else(|| too_many(()))?;
            given.push((field.name, Number::Bits(word))).map_err(too_many)?;
        }
        add(*self.0, stage, &given)
    }
}

fn too_many<T, E: Error>(_: T) -> E {
    E::custom("a stage has more values than it takes")
}

type Given = heapless::Vec<(&'static str, Number), MOST_PARAMETERS>;

fn add<E: Error>(mut chain: Chain, stage: Name, given: &Given) -> Result<Chain, E> {
    let (name, fields) = (stage.as_str(), stage.fields());
    if let Some((key, _)) = given.iter().find(|(key, _)| fields.iter().all(|it| it.name != *key)) {
        return Err(E::custom(format_args!("unknown field `{key}`; {name} takes{}", List(fields))));
    }
    let mut words = [0; MOST_PARAMETERS];
    for (&Field { name: key, kind, is_set_apart }, word) in fields.iter().zip(&mut words) {
        *word = match given.iter().find(|(it, _)| *it == key) {
            Some((_, number)) => number
                .word(kind)
                .ok_or_else(|| E::custom(format_args!("{name} cannot take this {key}")))?,
            None if is_set_apart => kind.unset(),
            None => return Err(E::custom(format_args!("{name} needs {key}"))),
        };
    }
    let too_large = || E::custom(format_args!("{name} cannot take this{}", List(fields)));
    chain.push(Stage::from_words(stage, words).ok_or_else(too_large)?, stage.run());
    Ok(chain)
}

struct List(&'static [Field]);

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, later)) = self.0.split_first() else { return f.write_str(" no value") };
        write!(f, " {}", first.name)?;
        later.iter().try_for_each(|field| write!(f, ", {}", field.name))
    }
}

const NAMES: &[Name] = from_rows!(Name, |row| Some(row.id));

/// The keys of the lists, which a chain may have only as empty ones.
#[allow(clippy::indexing_slicing, reason = "at compile time")]
const LISTS: [&str; crate::List::ALL.len()] = {
    let (mut keys, mut nth) = ([""; _], 0);
    while nth < keys.len() {
        keys[nth] = crate::List::ALL[nth].parameter().field.name;
        nth += 1;
    }
    keys
};

fn named(name: &str) -> Option<Name> {
    NAMES.iter().copied().find(|stage| stage.as_str() == name)
}

fn key(key: &str) -> Option<&'static str> {
    let parameters = NAMES.iter().copied().flat_map(Name::fields).map(|field| field.name);
    ["stage"].into_iter().chain(LISTS).chain(parameters).find(|&name| name == key)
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

impl Number {
    /// `None` if a parameter of this kind cannot be written so.
    fn word(self, kind: Kind) -> Option<u32> {
        match (self, kind) {
            (Self::Bits(word), _) => Some(word),
            (Self::All | Self::Written(-1.0), Kind::Window) => Some(Chain::WHOLE_HISTORY),
            (Self::Written(-1.0), Kind::Budget) => Some(u32::MAX),
            (Self::All, _) => None,
            // Below zero is off, like zero.
            (Self::Written(..0.0), Kind::Limit | Kind::Length) => Some(0),
            (Self::Written(value), _) => {
                Some(kind.word(value)).filter(|&word| kind.is_real() || f64::from(word) == value)
            }
        }
    }
}
