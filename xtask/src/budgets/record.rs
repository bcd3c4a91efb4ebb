//! The committed figures, against which a regression shows.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};

use super::figures::Figure;
use crate::{paths, process::Run, setup::targets};

/// Counts repeat exactly, but unrelated edits move code and change what is inlined.
const TOLERANCE: f64 = 0.02;
/// Another compiler, or another build of its soft-float routines, moves them further.
const OTHER_TOOLCHAIN_TOLERANCE: f64 = 0.25;

pub struct Record {
    toolchain: String,
    values: BTreeMap<String, f64>,
}

impl Record {
    pub fn read() -> Result<Self> {
        let text = fs::read_to_string(path()).context("cannot read the record")?;
        let mut lines = text.lines();
        let toolchain = lines.next().unwrap_or_default().to_owned();
        let values = lines.map(|line| {
            let entry = line.split_once(' ').and_then(|(k, v)| Some((k.into(), v.parse().ok()?)));
            entry.with_context(|| format!("{}: cannot read `{line}`", path().display()))
        });
        Ok(Self { toolchain, values: values.collect::<Result<_>>()? })
    }

    pub fn toolchain(&self) -> &str {
        &self.toolchain
    }

    pub fn value(&self, figure: Figure) -> Result<f64> {
        let key = figure.key();
        self.values.get(&key).copied().with_context(|| unrecorded(&key))
    }

    /// Replaces these figures, and keeps the others.
    pub fn update(&mut self, measured: &[(Figure, f64)]) -> Result<()> {
        let toolchain = toolchain()?;
        if measured.len() == Figure::all().count() {
            self.values.clear();
            self.toolchain = toolchain.clone();
        }
        ensure!(
            self.toolchain == toolchain,
            "the record is another toolchain's: use --shared, and no filter"
        );
        self.values.extend(measured.iter().map(|(figure, value)| (figure.key(), *value)));
        let lines = self.values.iter().map(|(key, value)| format!("{key} {value}\n"));
        Ok(fs::write(path(), toolchain + "\n" + &lines.collect::<String>())?)
    }

    pub fn tolerance(&self) -> Result<f64> {
        if self.toolchain == toolchain()? {
            return Ok(TOLERANCE);
        }
        eprintln!("the record is from `{}`, so more drift is allowed", self.toolchain);
        Ok(OTHER_TOOLCHAIN_TOLERANCE)
    }

    /// What is wrong with this value, if anything.
    pub fn fault(&self, figure: Figure, value: f64, tolerance: f64) -> Option<String> {
        let key = figure.key();
        match (figure.limit, self.values.get(&key)) {
            _ if figure.quantity.is_peer => None,
            (Some(limit), _) if value > limit => Some(format!("{key}: {value} exceeds {limit}")),
            (_, None) => Some(unrecorded(&key)),
            (_, Some(old)) if value > old * (1.0 + tolerance) => {
                Some(format!("{key}: {value} was {old}; if that is meant, use --record"))
            }
            _ => None,
        }
    }
}

fn unrecorded(key: &str) -> String {
    format!("{key} is not in the record: use --record")
}

fn path() -> PathBuf {
    paths::root().join("embedded-examples/measure/record.txt")
}

/// The compiler in use, as the record states it.
pub fn toolchain() -> Result<String> {
    let libraries =
        if targets::private_toolchain()?.is_some() { "locally built" } else { "rustup's" };
    Ok(format!("{} with {libraries} libraries", Command::new("rustc").arg("--version").read()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_regressions_and_gaps_are_faults() {
        let figure = |key| Figure::all().find(|figure| figure.key() == key).unwrap();
        let (ram, flash) = (figure("m0-ram-O3"), figure("m4f-flash-all-Os"));
        let record = |value| Record { toolchain: "".into(), values: [(ram.key(), value)].into() };
        assert_eq!(record(3000.0).fault(ram, 3059.0, TOLERANCE), None);
        assert!(record(3000.0).fault(ram, 3061.0, TOLERANCE).unwrap().contains("was 3000"));
        assert!(record(5121.0).fault(ram, 5121.0, TOLERANCE).unwrap().contains("exceeds 5120"));
        assert!(record(0.0).fault(flash, 1.0, TOLERANCE).unwrap().contains("not in the record"));
    }
}
