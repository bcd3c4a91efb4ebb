//! The README's times, copied from the tables of the performance page.

use anyhow::{Context, Result};

use crate::manual;

/// A row of the README: its heading, the region and the first cells of its row in the page, a part
/// of the heading of our column, and a peer's name with a part of the heading of its column.
type Headline =
    (&'static str, &'static str, &'static [&'static str], &'static str, [&'static str; 2]);

const LLAMA: [&str; 2] = ["llama.cpp", "llama.cpp b"];

/// The README's sampler has 64 candidates, and the first example of a grammar lends no mask buffer.
const HEADLINES: [Headline; 5] = [
    ("The chain above, on x86-64", "rows", &["default", "gpt2"], "ours, 64", LLAMA),
    ("The same with penalties and DRY", "rows", &["default_pen_dry", "gpt2"], "ours, 64", LLAMA),
    ("`top_p` with no `top_k`", "rows", &["top_p", "gpt2"], "ours, 64", LLAMA),
    (
        "The chain above, from JavaScript",
        "javascript",
        &["default", "gpt2"],
        "ours",
        ["transformers.js"; 2],
    ),
    (
        "The chain above under a JSON grammar, in 2.5 KB with no mask buffer",
        "grammar",
        &["`json`"],
        "no mask buffer",
        ["llguidance and llama.cpp", "llguidance + llama.cpp"],
    ),
];

pub fn table(page: &str) -> Result<String> {
    let mut table = String::from(
        "| A step on GPT-2's 50,257 logits | picosampler | Beside it |\n|---|--:|--:|\n",
    );
    for (heading, region, row, ours, [peer, theirs]) in HEADLINES {
        let tables = manual::read(page, region)?;
        let [ours, theirs] = [ours, theirs].map(|column| {
            look_up(&tables, row, column)
                .with_context(|| format!("{page} has no `{column}` for {row:?} in `{region}`"))
        });
        table += &format!("| {heading} | {} µs | {peer}: {} µs |\n", ours?, theirs?);
    }
    Ok(table)
}

/// The first word of the cell under the first heading that contains `column`.
fn look_up<'a>(tables: &'a str, row: &[&str], column: &str) -> Option<&'a str> {
    tables.split("\n\n").find_map(|table| {
        let mut lines = table.lines().map(|line| line.split('|').skip(1).map(str::trim));
        let index = lines.next()?.position(|heading| heading.contains(column))?;
        let mut cells =
            lines.find(|cells| cells.clone().take(row.len()).eq(row.iter().copied()))?;
        cells.nth(index)?.split(' ').next()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_readme_repeats_the_performance_page() -> Result<()> {
        assert_eq!(table(crate::bench::PAGE)?.trim(), manual::read("README.md", "speed")?);
        Ok(())
    }

    #[test]
    fn a_cell_is_found_in_whichever_table_has_its_column() {
        let tables =
            "| Case | mask |\n| a | 1 |\n\nSteps.\n\n| Case | step |\n| ab | 2 |\n| a | 3 / 9 |";
        assert_eq!(look_up(tables, &["a"], "step"), Some("3"));
        assert_eq!(look_up(tables, &["b"], "step"), None);
    }
}
