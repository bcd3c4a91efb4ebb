//! What is measured, and the limits.

use crate::firmware::{
    chip::{CHIPS, Chip, M0, M4F},
    measure::{Level, SIZE, SPEED},
};

const KB: f64 = 1024.0;

/// Each quantity's name, and its row's heading in the table.
pub const QUANTITIES: [(&str, &str); 15] = [
    ("ram", "RAM: sampler and peak stack, bytes"),
    ("json", "RAM that the JSON grammar adds: matcher and stack, bytes"),
    ("compiling", "Stack to compile the JSON grammar, bytes"),
    ("flash-default", "Flash: default chain, bytes"),
    ("flash-all", "Flash: all stages, bytes"),
    ("flash-grammar", "Flash: default chain and a grammar's matcher, bytes"),
    ("flash-compiler", "Flash: the same, compiling the grammar on the chip, bytes"),
    ("default-f32", "Instructions per f32 logit: default chain with penalties"),
    ("default-f16", "Instructions per f16 logit: default chain with penalties"),
    ("default-i8", "Instructions per i8 logit: default chain with penalties"),
    ("temperature-f32", "Instructions per f32 logit: temperature alone"),
    ("temperature-f16", "Instructions per f16 logit: temperature alone"),
    ("temperature-i8", "Instructions per i8 logit: temperature alone"),
    ("baseline-ram", "Softmax and sort: RAM, bytes"),
    ("baseline-f32", "Softmax and sort: instructions per f32 logit"),
];

#[derive(Clone, Copy, PartialEq)]
pub struct Figure {
    pub quantity: &'static str,
    pub chip: Chip,
    pub level: Level,
}

impl Figure {
    /// Flash is weighed only at opt-level s, and the baseline is run only at 3.
    pub fn all() -> impl Iterator<Item = Self> {
        let builds = CHIPS.into_iter().flat_map(|chip| [(chip, SPEED), (chip, SIZE)]);
        builds
            .flat_map(|(chip, level)| {
                QUANTITIES.map(|(quantity, _)| Self { quantity, chip, level })
            })
            .filter(|figure| match figure.family() {
                "flash" => figure.level == SIZE,
                "baseline" => figure.level == SPEED,
                _ => true,
            })
    }

    /// The quantity's first word.
    pub fn family(self) -> &'static str {
        self.quantity.split_once('-').map_or(self.quantity, |(family, _)| family)
    }

    /// The program of `embedded-examples/measure` that yields it.
    pub fn program(self) -> &'static str {
        match self.family() {
            "flash" => self.quantity,
            "json" | "compiling" => "json",
            "baseline" => "baseline",
            _ => "budgets",
        }
    }

    pub fn key(self) -> String {
        format!("{}-{}-O{}", self.chip.name, self.quantity, self.level.name)
    }

    /// Whether each filter is a run of whole words of the key.
    pub fn matches(self, filters: &[&str]) -> bool {
        let key = format!("-{}-", self.key());
        filters.iter().all(|filter| key.contains(&format!("-{filter}-")))
    }

    pub fn limit(self) -> Option<f64> {
        match (self.family(), self.chip, self.level) {
            ("ram" | "json", ..) => Some(4.0 * KB),
            ("flash", M4F, _) if self.quantity == "flash-default" => Some(12.0 * KB),
            ("flash", M4F, _) if self.quantity == "flash-all" => Some(32.0 * KB),
            ("default", M4F, SPEED) => Some(9.0),
            ("default", _, SPEED) => Some(12.0),
            ("temperature", M0, SPEED) => Some(500.0),
            _ => None,
        }
    }
}
