//! A figure is a quantity on one chip, at one opt-level.

use std::sync::LazyLock;

use super::quantities::{self, Build, Quantity};
use crate::firmware::{chip::Chip, measure::Level};

static QUANTITIES: LazyLock<Vec<Quantity>> = LazyLock::new(quantities::all);

/// How much slower than with any smaller capacity a step may be.
const CAPACITY_TOLERANCE: f64 = 0.15;

#[derive(Clone, Copy, PartialEq)]
pub struct Figure {
    pub quantity: &'static Quantity,
    pub chip: Chip,
    pub level: Level,
    pub limit: Option<f64>,
}

impl Figure {
    /// In the order of the table.
    pub fn all() -> impl Iterator<Item = Self> {
        QUANTITIES.iter().flat_map(|quantity| {
            let builds = quantity.builds.iter();
            builds.map(move |&Build { chip, level, limit }| Self { quantity, chip, level, limit })
        })
    }

    pub fn key(self) -> String {
        format!("{}-{}-O{}", self.chip.name, self.quantity.name, self.level.name)
    }

    /// Whether each filter is a run of whole words of the key.
    pub fn matches(self, filters: &[&str]) -> bool {
        let key = format!("-{}-", self.key());
        filters.iter().all(|filter| key.contains(&format!("-{filter}-")))
    }

    /// Equal for the figures that one run of one program yields.
    pub fn run(self) -> (&'static str, &'static str, &'static str) {
        (self.chip.name, self.level.name, self.quantity.program)
    }
}

/// Names the figures that more capacity made much slower. `measured` is in the table's order.
pub fn capacity_faults(measured: &[(Figure, f64)]) -> impl Iterator<Item = String> {
    measured.iter().enumerate().filter_map(|(index, &(figure, value))| {
        let series = figure.quantity.series.as_ref()?;
        let smaller = measured[..index].iter().filter(|(other, _)| {
            other.run() == figure.run() && other.quantity.series.as_ref() == Some(series)
        });
        let (best, least) = smaller.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let excess = value / least - 1.0;
        (excess > CAPACITY_TOLERANCE).then(|| {
            format!("{}: {value} is {:.0}% more than {}", figure.key(), excess * 100.0, best.key())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn faults(values: [f64; 4]) -> Vec<String> {
        let series = |filters| Figure::all().filter(move |figure| figure.matches(filters));
        let other_chip = series(&["m0", "llama2-stories-512"]).zip([1.0; 4]);
        let measured = other_chip.chain(series(&["m4f", "llama2-stories-512"]).zip(values));
        capacity_faults(&measured.collect::<Vec<_>>()).collect()
    }

    #[test]
    fn more_capacity_is_held_to_the_best_smaller_one() {
        assert_eq!(faults([300.0, 200.0, 100.0, 114.0]), [""; 0]);
        assert_eq!(
            faults([200.0, 100.0, 110.0, 120.0]),
            ["m4f-llama2-stories-512-c256-Os: 120 is 20% more than m4f-llama2-stories-512-c16-Os"]
        );
    }
}
