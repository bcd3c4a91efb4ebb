//! The stages that `--samplers` and `--sampling-seq` can put in order.

use super::error::Problem;
use super::kind::Kind;
use crate::Chain;
use crate::name::Name;
use crate::stage::Role;
use crate::stage::extract::from_rows;

#[derive(Clone, Copy)]
pub(super) struct Step {
    stage: Name,
    pub names: &'static [&'static str],
    pub letter: Option<char>,
    #[cfg_attr(not(feature = "config-files"), expect(dead_code))]
    in_transformers_after: Option<Name>,
}

pub(super) const STEPS: &[Step] = from_rows!(Step, |row| match row.samplers {
    [] => None,
    names => Some(Step {
        stage: row.id,
        names,
        letter: row.letter,
        in_transformers_after: row.in_transformers_after,
    }),
});

/// A selector runs only if it is named.
const DEFAULT: &[Name] = from_rows!(Name, |row| {
    if row.samplers.is_empty() || matches!(row.role, Role::Selector) { None } else { Some(row.id) }
});

/// An order also names the stages that are off, so it may be longer than a chain.
const MOST_STEPS: usize =
    if STEPS.len() > Chain::MAX_STAGES { STEPS.len() } else { Chain::MAX_STAGES };

pub(super) type Order = heapless::Vec<Name, MOST_STEPS, u8>;

/// A stage's usual name in `--samplers`, if it has a place there.
pub(super) fn name(stage: Name) -> Option<&'static str> {
    STEPS.iter().find(|step| step.stage == stage)?.names.first().copied()
}

pub(super) fn default() -> Order {
    // As an array, so that an order with too little room does not compile.
    Order::from_array::<{ DEFAULT.len() }>(const { *DEFAULT.first_chunk().unwrap() })
}

/// The default order, and the selectors that run only if they are named.
#[cfg(feature = "config-files")]
pub(super) fn all() -> Order {
    let mut order = Order::new();
    // An order has room for every step.
    STEPS.iter().for_each(|step| _ = order.push(step.stage));
    order
}

/// The stages that transformers lacks are there too, for a later layer to turn on.
#[cfg(feature = "config-files")]
pub(super) fn of_transformers() -> Order {
    let mut order = default();
    for step in STEPS {
        let place = |stage| order.iter().position(|&it| Some(it) == stage);
        match (place(Some(step.stage)), place(step.in_transformers_after)) {
            (Some(from), Some(after)) if from < after => {
                order.get_mut(from..=after).unwrap_or_default().rotate_left(1);
            }
            (Some(from), Some(after)) => {
                order.get_mut(after + 1..=from).unwrap_or_default().rotate_right(1);
            }
            _ => {}
        }
    }
    order
}

pub(super) fn from_names(names: &str) -> Result<Order, Problem<'_>> {
    // As bytes, because splitting a `str` does not pass the proof that nothing panics.
    let names = names.as_bytes().split(|&byte| byte == b';').map(<[u8]>::trim_ascii);
    let names = names.filter_map(|name| str::from_utf8(name).ok()).filter(|name| !name.is_empty());
    collect(names, Kind::StageNames, |step, typed| {
        step.names.iter().any(|name| bare_letters(name).eq(bare_letters(typed)))
    })
}

pub(super) fn from_letters(letters: &str) -> Result<Order, Problem<'_>> {
    collect(letters.matches(|_| true), Kind::StageLetters, |step, typed| {
        step.letter == typed.chars().next()
    })
}

fn bare_letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !matches!(byte, b'_' | b'-')).map(|byte| byte.to_ascii_lowercase())
}

fn collect<'a>(
    words: impl Iterator<Item = &'a str>,
    kind: Kind,
    spells: fn(&Step, &str) -> bool,
) -> Result<Order, Problem<'a>> {
    let mut order = Order::new();
    for word in words {
        let step = STEPS.iter().find(|step| spells(step, word));
        let stage = step.ok_or(Problem::Invalid { value: word, kind })?.stage;
        order.push(stage).map_err(|_| Problem::Full { most: MOST_STEPS, of: "stages" })?;
    }
    Ok(order)
}
