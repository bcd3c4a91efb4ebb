//! Gathers the settings, while compiling, from the stages' table and from those of no one stage.
#![allow(
    clippy::indexing_slicing,
    clippy::expect_used,
    clippy::unwrap_used,
    reason = "at compile time"
)]

use super::kind::Kind;
#[cfg(feature = "config-files")]
use super::table::Names;
use super::table::{Key, Setting};
use crate::stage::{Parameter, STAGES, Spelling, flag};

/// The settings that are no stage's parameter.
const GENERAL: [Entry; 6] = [
    Entry(
        flag(&["--ignore-eos"], "").request("ignore_eos"),
        Kind::IgnoreEos,
        "Ban the token that ends the text.",
    ),
    Entry(
        flag(&["--mirostat"], "0").request("mirostat"),
        Kind::MIROSTAT_VERSION,
        "1 or 2 replaces the cuts and penalties.",
    ),
    Entry(
        flag(&["--samplers"], "").request("samplers"),
        Kind::StageNames,
        "The stages in order, as in \"top_k;temp\".",
    ),
    Entry(
        flag(&["--sampling-seq", "--sampler-seq"], ""),
        Kind::StageLetters,
        "The same in letters, as in kt.",
    ),
    Entry(
        flag(&["--selector"], "dist").transformers("do_sample"),
        Kind::Selector,
        "One of dist, gumbel and greedy.",
    ),
    Entry(
        flag(&["--seed", "-s"], "").request("seed"),
        Kind::Seed,
        "The same seed gives the same tokens.",
    ),
];

/// The first release printed its flags in this order, and still does. Any other flag follows
/// these, so the list need not grow.
#[rustfmt::skip]
const PRINTED_FIRST: &[&str] = &[
    "--temp", "--dynatemp-range", "--dynatemp-exp", "--top-k", "--top-p", "--min-p", "--typical",
    "--top-nsigma", "--tfs", "--top-a", "--epsilon", "--eta", "--xtc-probability", "--xtc-threshold",
    "--min-keep", "--repeat-penalty", "--frequency-penalty", "--presence-penalty", "--repeat-last-n",
    "--dry-multiplier", "--dry-base", "--dry-allowed-length", "--dry-penalty-last-n",
    "--dry-sequence-breaker", "--no-repeat-ngram", "--softcap", "--logit-bias", "--ignore-eos",
    "--mirostat", "--mirostat-ent", "--mirostat-lr", "--adaptive-target", "--adaptive-decay",
];

/// A setting's spelling, its kind and its help.
#[derive(Clone, Copy)]
struct Entry(Spelling, Kind, &'static str);

/// Each setting once, in the order in which they are printed.
struct Gathered {
    /// As many as a [`Key`] can tell apart.
    entries: [Entry; u8::MAX as usize],
    len: usize,
}

const GATHERED: Gathered = {
    let mut found = Gathered::EMPTY;
    let mut rows = STAGES;
    while let [row, later @ ..] = rows {
        found.add_parameters(row.parameters);
        found.add_parameters(row.lists);
        rows = later;
    }
    found.add_all(&GENERAL);

    let (mut ordered, mut flags) = (Gathered::EMPTY, PRINTED_FIRST);
    while let [flag, later @ ..] = flags {
        ordered.add(found.entries[found.position(flag).unwrap()]);
        flags = later;
    }
    ordered.add_all(found.entries.split_at(found.len).0);
    ordered
};

pub(super) const COUNT: usize = GATHERED.len;

impl Gathered {
    const EMPTY: Self = Self { entries: [GENERAL[0]; _], len: 0 };

    const fn add_parameters(&mut self, mut parameters: &[Parameter]) {
        while let [parameter, later @ ..] = parameters {
            if !parameter.spelling.flags.is_empty() {
                self.add(Entry(
                    parameter.spelling,
                    Kind::of(parameter.field.kind),
                    parameter.about,
                ));
            }
            parameters = later;
        }
    }

    const fn add_all(&mut self, mut entries: &[Entry]) {
        while let [entry, later @ ..] = entries {
            self.add(*entry);
            entries = later;
        }
    }

    const fn add(&mut self, entry: Entry) {
        if self.position(entry.0.flags[0]).is_none() {
            self.entries[self.len] = entry;
            self.len += 1;
        }
    }

    const fn position(&self, flag: &str) -> Option<usize> {
        let mut nth = 0;
        while nth < self.len {
            if self.entries[nth].0.flags[0].as_bytes().eq_ignore_ascii_case(flag.as_bytes()) {
                return Some(nth);
            }
            nth += 1;
        }
        None
    }
}

/// The setting whose usual flag this is.
pub(super) const fn key(flag: &str) -> Key {
    Key(GATHERED.position(flag).expect("no setting has this flag") as u8)
}

pub(super) const fn settings() -> [Setting; COUNT] {
    const fn setting(nth: usize) -> Setting {
        let Entry(Spelling { flags, unset, .. }, kind, help) = GATHERED.entries[nth];
        Setting { key: Key(nth as u8), flags, kind, default: unset, help }
    }
    let (mut settings, mut nth) = ([setting(0); COUNT], 0);
    while nth < COUNT {
        settings[nth] = setting(nth);
        nth += 1;
    }
    settings
}

#[cfg(feature = "config-files")]
pub(super) const fn names() -> [Names; COUNT] {
    let (mut names, mut nth) = ([Names { request: "", transformers: "" }; COUNT], 0);
    while nth < COUNT {
        let Spelling { request, transformers, .. } = GATHERED.entries[nth].0;
        names[nth] = Names { request, transformers };
        nth += 1;
    }
    names
}
