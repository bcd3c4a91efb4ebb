//! A row's prose, for readers outside rustdoc.

/// A doc comment without its links to Rust items: `[text](crate::Item)` becomes `text`.
pub fn without_links(doc: &str) -> String {
    let (mut plain, mut rest) = (String::new(), doc);
    while let Some((before, after)) = rest.split_once("](crate::") {
        let (start, text) = before.rsplit_once('[').unwrap_or(("", before));
        plain.extend([start, text]);
        rest = after.split_once(')').map_or("", |(_, rest)| rest);
    }
    plain + rest
}

#[test]
fn only_links_lose_their_brackets() {
    let doc = "In [0, 1] (or 2), a [bit mask](crate::Request::allow) and [`B`](crate::B).";
    assert_eq!(without_links(doc), "In [0, 1] (or 2), a bit mask and `B`.");
}
