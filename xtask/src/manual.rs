//! The manual's generated figures. Each lies between `<!-- figures: NAME -->` and `<!-- /figures -->`.

use std::{fs, ops::Range};

use anyhow::{Context, Result};

use crate::paths;

/// The region `name` of `page`, a path in the checkout.
pub fn read(page: &str, name: &str) -> Result<String> {
    let (text, region) = open(page, name)?;
    Ok(text[region].trim().to_owned())
}

/// Replaces the region `name` of `page`.
pub fn write(page: &str, name: &str, figures: &str) -> Result<()> {
    let (mut text, region) = open(page, name)?;
    // Without the blank lines, Markdown would take a table for part of the comment.
    text.replace_range(region, &format!("\n\n{}\n\n", figures.trim()));
    fs::write(paths::root().join(page), text).with_context(|| format!("cannot write {page}"))
}

fn open(page: &str, name: &str) -> Result<(String, Range<usize>)> {
    let text = fs::read_to_string(paths::root().join(page)).with_context(|| page.to_owned())?;
    let region = find(&text, name).with_context(|| format!("{page} has no figures `{name}`"))?;
    Ok((text, region))
}

fn find(text: &str, name: &str) -> Option<Range<usize>> {
    let opening = format!("<!-- figures: {name} -->");
    let start = text.find(&opening)? + opening.len();
    let end = start + text[start..].find("<!-- ")?;
    text[end..].starts_with("<!-- /figures -->").then_some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unclosed_region_does_not_swallow_the_next() {
        let text = "<!-- figures: a -->1 prose <!-- figures: b -->2<!-- /figures -->";
        assert_eq!(find(text, "b").map(|region| &text[region]), Some("2"));
        assert_eq!(find(text, "a"), None);
    }
}
