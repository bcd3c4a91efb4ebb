//! What is measured, and the limits: a row for each quantity.

use crate::firmware::{
    chip::{CHIPS, Chip, M0, M4F},
    measure::{Level, SIZE, SPEED},
};

const KB: f64 = 1024.0;

/// The table's rows, in order.
pub fn all() -> Vec<Quantity> {
    [memory(), per_logit(), llama2(), vocabulary(), tool_call()].concat()
}

fn memory() -> Vec<Quantity> {
    vec![
        run("budgets", "ram", "RAM: any chain, with peak stack and a stream's tile, bytes")
            .limit(5.0 * KB),
        run(
            "budgets",
            "ram-pushed",
            "RAM: the same for a pushed step, with the step itself, bytes",
        )
        .limit(6.5 * KB),
        run("budgets", "ram-default", "RAM: default chain, with peak stack, bytes"),
        run("budgets", "ram-llama2", "RAM: llama2.c's chain, with peak stack, bytes"),
        run("json", "json", "RAM that the JSON grammar adds: matcher and stack, bytes")
            .limit(4.0 * KB),
        run("json", "compiling", "Stack to compile the JSON grammar, bytes"),
        flash("flash-default", "Flash: default chain, bytes").limit_on(M4F, SIZE, 14.0 * KB),
        flash("flash-llama2", "Flash: llama2.c's chain, bytes"),
        flash("flash-c", "Flash: llama2.c's method in plain C, bytes").in_c(),
        flash("flash-released", "Flash: the first release's 26 stages, bytes").limit_on(
            M4F,
            SIZE,
            40.0 * KB,
        ),
        flash("flash-all", "Flash: all stages, bytes"),
        flash("flash-grammar", "Flash: default chain and a grammar's matcher, bytes"),
        flash("flash-compiler", "Flash: the same, compiling the grammar on the chip, bytes"),
    ]
}

fn per_logit() -> Vec<Quantity> {
    let row = |name: &str, chain: &str, format: &str| {
        let heading = format!("Instructions per {format} logit: {chain}");
        run("budgets", format!("{name}-{format}"), heading)
    };
    let formats = ["f32", "f16", "i8"];
    let default = formats.map(|format| {
        let row = row("default", "default chain with penalties", format);
        CHIPS
            .into_iter()
            .fold(row, |row, chip| row.limit_on(chip, SPEED, if chip == M4F { 9.0 } else { 12.0 }))
    });
    let temperature = formats
        .map(|format| row("temperature", "temperature alone", format).limit_on(M0, SPEED, 550.0));
    let baseline = [
        run("baseline", "baseline-ram", "Softmax and sort: RAM, bytes"),
        run("baseline", "baseline-f32", "Softmax and sort: instructions per f32 logit"),
    ];
    [&default[..], &temperature, &baseline.map(|row| row.only_at(SPEED).peer())].concat()
}

/// llama2.c's chain on small vocabularies. The limits hold for every capacity.
fn llama2() -> Vec<Quantity> {
    let mut rows = Vec::new();
    for (data, needs_shared) in [("stories", true), ("synthetic", false)] {
        for (tokens, m4f, m0) in [(512, 54_000.0, 150_000.0), (4096, 200_000.0, 600_000.0)] {
            let series = format!("llama2-{data}-{tokens}");
            let heading = format!("Instructions a step: {data}, {tokens} tokens");
            for capacity in [8, 16, 64, 256] {
                let heading = format!("{heading}, llama2.c's chain, {capacity} candidates");
                let row = run("llama2", format!("{series}-c{capacity}"), heading).only_at(SIZE);
                let row = row.limit_on(M4F, SIZE, m4f).limit_on(M0, SIZE, m0);
                rows.push(Quantity { needs_shared, series: Some(series.clone()), ..row });
            }
            let pushed =
                format!("{heading}, llama2.c's chain, 64 candidates, pushed in tiles of 32");
            let row = run("llama2", format!("{series}-pushed"), pushed).only_at(SIZE);
            rows.push(Quantity { needs_shared, ..row });
            let heading = format!("{heading}, llama2.c's method in plain C");
            let row = run("baseline-c", format!("{series}-plain-c"), heading).in_c();
            rows.push(Quantity { needs_shared, ..row });
        }
    }
    rows
}

/// Tables of GPT-2's and Llama 2's tokens, and one of 512 that the chip builds itself.
fn vocabulary() -> Vec<Quantity> {
    let row = |name: &str, heading: &str| {
        let row = run("vocabulary", format!("vocabulary-{name}"), heading).only_at(SIZE);
        Quantity { needs_shared: name.starts_with("tok"), ..row }
    };
    vec![
        row("gpt2-size", "Vocabulary table: GPT-2's 50,257 tokens, bytes"),
        row("tok32000-size", "Vocabulary table: Llama 2's 32,000 tokens, bytes").limit(340_000.0),
        row("gpt2-trusted", "Instructions to load it as trusted: GPT-2").limit(100_000.0),
        row("tok32000-trusted", "Instructions to load it as trusted: Llama 2").limit(100_000.0),
        row("tok32000-checked", "Instructions to load and check it: Llama 2"),
        row("synthetic-build", "Instructions to build a table: synthetic, 512 tokens"),
        row("tok512-build", "Instructions to build a table: llama2.c's 512 tokens"),
    ]
}

/// A whole step with `top_k` 40, 2.5 KB for the matcher and no mask buffer.
fn tool_call() -> Vec<Quantity> {
    let row = |name: &str, tokens: &str| {
        let heading = format!("Instructions a step: a tool call's grammar, {tokens} tokens");
        let row = run("tool-call", format!("tool-call-{name}"), heading).only_at(SIZE);
        Quantity { needs_shared: name.starts_with("tok"), ..row.limit_on(M0, SIZE, 500_000.0) }
    };
    vec![row("tok32000", "Llama 2's 32,000"), row("gpt2", "GPT-2's 50,257")]
}

/// A row of the table.
#[derive(Clone, PartialEq)]
pub struct Quantity {
    /// Its part of the key, and the word that asks the program for it.
    pub name: String,
    pub heading: String,
    /// The program of `embedded-examples/measure` that yields it.
    pub program: &'static str,
    /// It is the program's size, rather than something that the program prints.
    pub is_flash: bool,
    /// It is only there to compare with, and so can never be at fault.
    pub is_peer: bool,
    /// It is measured on data from the folder that `--shared` names.
    pub needs_shared: bool,
    /// The rows of a series differ only in their capacity, which grows.
    pub series: Option<String>,
    pub builds: Vec<Build>,
}

/// A chip and opt-level at which a quantity is measured.
#[derive(Clone, Copy, PartialEq)]
pub struct Build {
    pub chip: Chip,
    pub level: Level,
    pub limit: Option<f64>,
}

/// What `program` prints under `name`, on every chip and at both opt-levels.
fn run(program: &'static str, name: impl Into<String>, heading: impl Into<String>) -> Quantity {
    let builds = [SPEED, SIZE].map(|level| CHIPS.map(|chip| Build { chip, level, limit: None }));
    Quantity {
        name: name.into(),
        heading: heading.into(),
        program,
        is_flash: false,
        is_peer: false,
        needs_shared: false,
        series: None,
        builds: builds.concat(),
    }
}

/// How much larger `program` is than `flash-none`, at opt-level s.
fn flash(program: &'static str, heading: &str) -> Quantity {
    Quantity { is_flash: true, ..run(program, program, heading).only_at(SIZE) }
}

impl Quantity {
    fn only_at(mut self, level: Level) -> Self {
        self.builds.retain(|build| build.level == level);
        self
    }

    fn peer(self) -> Self {
        Self { is_peer: true, ..self }
    }

    /// A peer that gcc builds for the Arm cores, inside a program of ours at opt-level s.
    fn in_c(mut self) -> Self {
        self.builds.retain(|build| [M0, M4F].contains(&build.chip));
        self.only_at(SIZE).peer()
    }

    fn limit(mut self, limit: f64) -> Self {
        self.builds.iter_mut().for_each(|build| build.limit = Some(limit));
        self
    }

    fn limit_on(mut self, chip: Chip, level: Level, limit: f64) -> Self {
        let build = self.builds.iter_mut().find(|build| (build.chip, build.level) == (chip, level));
        build.expect("a limit on what is not measured").limit = Some(limit);
        self
    }
}
