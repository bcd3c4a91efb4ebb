//! The manual's tables of stages. Each lies between `<!-- stages: NAME -->` and `<!-- /stages -->`.

use std::collections::HashSet;
use std::fs;

use picosampler::List;
use picosampler::declared::{Declaration, Kind, Parameter, Role, STAGES};

use crate::prose::without_links;
use crate::{Result, in_checkout};

type Table = (&'static str, fn() -> String);

pub struct Page {
    pub path: &'static str,
    tables: &'static [Table],
}

pub const PAGES: [Page; 3] = [
    Page {
        path: "docs/stages.md",
        tables: &[
            ("edits", || builders(&[Role::Edit, Role::Ban, Role::Temperature])),
            ("forcing", || builders(&[Role::Force])),
            ("lists", lists),
            ("cuts", || builders(&[Role::Cut])),
            ("selectors", || builders(&[Role::Selector])),
        ],
    },
    Page { path: "docs/cli.md", tables: &[("flags", flags)] },
    Page { path: "docs/settings.md", tables: &[("keys", keys)] },
];

impl Page {
    fn read(&self) -> Result<String> {
        fs::read_to_string(in_checkout(self.path))
            .map_err(|error| format!("{}: {error}", self.path).into())
    }

    /// The page, with its tables as they should be.
    pub fn current(&self) -> Result<String> {
        let mut text = self.read()?;
        for (name, table) in self.tables {
            let opening = format!("<!-- stages: {name} -->");
            let missing = || format!("{} lacks {opening} and its <!-- /stages -->", self.path);
            let (before, rest) = text.split_once(&opening).ok_or_else(missing)?;
            let end = rest.find("<!-- ").filter(|&end| rest[end..].starts_with("<!-- /stages -->"));
            text =
                format!("{before}{opening}\n\n{}\n{}", table(), &rest[end.ok_or_else(missing)?..]);
        }
        Ok(text)
    }
}

fn markdown<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| {
        format!("| {} |\n", cells.map(|it| it.replace('|', "\\|")).join(" | "))
    };
    line(head.map(String::from)) + &"|---".repeat(N) + "|\n" + &rows.map(line).collect::<String>()
}

fn code(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("`{text}`") }
}

fn builders(roles: &[Role]) -> String {
    let rows = STAGES.iter().filter(|row| roles.contains(&row.role)).map(|row| {
        let fields = |is_set_apart| {
            let fields =
                row.parameters.iter().filter(move |it| it.field.is_set_apart == is_set_apart);
            fields.map(|parameter| parameter.field.name)
        };
        let arguments = fields(false).collect::<Vec<_>>().join(", ");
        let setters: String = fields(true).map(|name| format!(" `.{name}`")).collect();
        [
            format!("`{}({arguments})`{setters}", row.name()),
            without_links(row.about),
            row.code.to_string(),
        ]
    });
    markdown(["Builder", "Does", "Code"], rows)
}

fn lists() -> String {
    let rows = List::ALL.iter().map(|&list| {
        let has_it = |row: &&Declaration| row.lists.iter().any(|it| it.list == Some(list));
        let stages: Vec<_> = STAGES.iter().filter(has_it).map(|row| code(row.name())).collect();
        let Parameter { about, spelling, .. } = list.parameter();
        let (name, option) = (format!("`{list:?}`"), code(spelling.option()));
        [name, about.into(), stages.join(", "), option, list.code().to_string()]
    });
    markdown(["`List`", "Holds", "For", "In JavaScript", "Code"], rows)
}

/// The parameters that have a flag, and that no earlier row shares.
fn settings<'a>(row: &'a Declaration, seen: &mut HashSet<&'a str>) -> Vec<&'a Parameter> {
    let is_new =
        |it: &&'a Parameter| it.spelling.flags.first().is_some_and(|&flag| seen.insert(flag));
    row.parameters.iter().chain(row.lists).filter(is_new).collect()
}

fn flags() -> String {
    // The page explains this one, which many stages share.
    let mut seen = HashSet::from(["--min-keep"]);
    let rows = STAGES.iter().filter_map(|row| {
        let flags = settings(row, &mut seen).into_iter().map(|Parameter { spelling, .. }| {
            let flags: Vec<_> = spelling.flags.iter().copied().map(code).collect();
            format!("{} {}", flags.join(" or "), spelling.unset).trim_end().to_owned()
        });
        let flags = flags.collect::<Vec<_>>().join(", ");
        let name = code(row.samplers.first().unwrap_or(&""));
        let letter = row.letter.map(String::from).unwrap_or_default();
        (!flags.is_empty()).then(|| [row.title.into(), flags, name, letter])
    });
    markdown(["Stage", "Flags and defaults", "In `--samplers`", "Letter"], rows)
}

fn keys() -> String {
    let mut seen = HashSet::new();
    let rows = STAGES.iter().flat_map(|row| settings(row, &mut seen)).map(|parameter| {
        let spelling = parameter.spelling;
        let [flag, request, transformers] =
            [spelling.flags[0], spelling.request, spelling.transformers].map(code);
        [flag, request, transformers, values(parameter.field.kind).into()]
    });
    markdown(["Flag", "Request or Modelfile", "transformers", "Values"], rows)
}

fn values(kind: Kind) -> &'static str {
    match kind {
        Kind::Finite => "Any number",
        Kind::Probability => "0 to 1",
        Kind::NotNegative => "0 or more",
        Kind::Positive => "Above 0",
        Kind::Degree => "1 to 3",
        Kind::Count | Kind::Length | Kind::MinKeep | Kind::Slot => "A count",
        Kind::Limit | Kind::Budget => "A count; −1 is off",
        Kind::Window => "A count; −1 is all",
        Kind::Bias
        | Kind::Breakers
        | Kind::Tokens
        | Kind::Sequences
        | Kind::SequenceBias
        | Kind::Positions
        | Kind::Texts => "A list",
    }
}

#[test]
fn the_manuals_tables_are_current() -> Result {
    for page in PAGES {
        let is_current = page.read()? == page.current()?;
        assert!(is_current, "{} is stale; run `cargo run -p tables -- manual`", page.path);
    }
    Ok(())
}
