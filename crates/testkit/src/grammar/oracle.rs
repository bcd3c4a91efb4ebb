//! A slow, obvious matcher over syntax trees, which shares no code or idea with the real one.

use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Literal(String),
    Class { negated: bool, ranges: Vec<(u32, u32)> },
    Token { negated: bool, id: u32 },
    TokenSet { negated: bool, ranges: Vec<(u32, u32)> },
    Rule(usize),
    Group(Vec<Vec<Item>>),
    Repeat(Box<Item>, u32, Option<u32>),
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(text) => write!(f, "{text:?}"),
            Self::Class { negated, ranges } => {
                f.write_str(if *negated { "[^" } else { "[" })?;
                ranges
                    .iter()
                    .try_for_each(|(low, high)| write!(f, "\\U{low:08X}-\\U{high:08X}"))?;
                f.write_str("]")
            }
            Self::Token { negated, id } => write!(f, "{}<[{id}]>", if *negated { "!" } else { "" }),
            Self::TokenSet { negated, ranges } => {
                let spell = |&(low, high): &(u32, u32)| match low == high {
                    true => low.to_string(),
                    false => format!("{low}-{high}"),
                };
                let ids = ranges.iter().map(spell).collect::<Vec<_>>().join(",");
                write!(f, "{}<[{ids}]>", if *negated { "!" } else { "" })
            }
            Self::Rule(0) => f.write_str("root"),
            Self::Rule(number) => write!(f, "r{number}"),
            Self::Group(alternatives) => {
                let spell = |items: &Vec<Item>| items.iter().map(|it| format!("{it} ")).collect();
                write!(f, "({})", alternatives.iter().map(spell).collect::<Vec<String>>().join("|"))
            }
            Self::Repeat(item, min, None) => write!(f, "{item}{{{min},}}"),
            Self::Repeat(item, min, Some(max)) => write!(f, "{item}{{{min},{max}}}"),
        }
    }
}

/// What remains to be matched, last item first, and the bytes of an unfinished character.
type Parse = (Vec<Item>, Vec<u8>);
pub type Parses = BTreeSet<Parse>;

/// The bodies of the rules, the root first.
pub struct Oracle(pub Vec<Item>);

impl Oracle {
    pub fn text(&self) -> String {
        let rules = self.0.iter().enumerate();
        rules.map(|(number, body)| format!("{} ::= {body}\n", Item::Rule(number))).collect()
    }

    /// `depth` bounds the nesting of rules; a shortest empty derivation repeats none.
    fn is_nullable(&self, item: &Item, depth: usize) -> bool {
        let nullable = |item| self.is_nullable(item, depth);
        match item {
            Item::Rule(number) => depth > 0 && self.is_nullable(&self.0[*number], depth - 1),
            Item::Group(alternatives) => alternatives.iter().any(|it| it.iter().all(nullable)),
            Item::Repeat(item, min, _) => *min == 0 || nullable(item),
            _ => false,
        }
    }

    /// Whether `item` can open more than `depth` rules before matching anything.
    fn opens_over(&self, item: &Item, depth: usize) -> bool {
        match item {
            Item::Rule(number) => depth == 0 || self.opens_over(&self.0[*number], depth - 1),
            Item::Group(alternatives) => alternatives.iter().any(|items| {
                let empty = items.iter().take_while(|it| self.is_nullable(it, self.0.len()));
                items.iter().take(empty.count() + 1).any(|item| self.opens_over(item, depth))
            }),
            Item::Repeat(item, ..) => self.opens_over(item, depth),
            _ => false,
        }
    }

    pub fn is_left_recursive(&self) -> bool {
        self.0.iter().any(|body| self.opens_over(body, self.0.len()))
    }

    pub fn start(&self) -> Parses {
        self.expand(vec![(vec![Item::Rule(0)], vec![])])
    }

    pub fn is_complete(parses: &Parses) -> bool {
        parses.contains(&(vec![], vec![]))
    }

    /// The parses after a token that is not an end token.
    pub fn accept(&self, parses: &Parses, token: u32, bytes: &[u8]) -> Parses {
        if bytes.contains(&0) {
            return Parses::new();
        }
        let as_item = parses.iter().filter_map(|(stack, _)| match stack.split_last()? {
            (Item::Token { negated, id }, rest) if (*id == token) != *negated => {
                Some((rest.to_vec(), vec![]))
            }
            (Item::TokenSet { negated, ranges }, rest) => {
                let holds = ranges.iter().any(|range| (range.0..=range.1).contains(&token));
                (holds != *negated).then(|| (rest.to_vec(), vec![]))
            }
            _ => None,
        });
        let mut after = self.expand(as_item.collect());
        if let [first, rest @ ..] = bytes {
            after.extend(
                rest.iter().fold(self.step(parses, *first), |it, &byte| self.step(&it, byte)),
            );
        }
        after
    }

    fn step(&self, parses: &Parses, byte: u8) -> Parses {
        let advanced = parses.iter().filter_map(|(stack, pending)| {
            let (Item::Class { negated, ranges }, rest) = stack.split_last()? else {
                return None;
            };
            let holds =
                |it: char| ranges.iter().any(|r| (r.0..=r.1).contains(&it.into())) != *negated;
            let pending = [pending, &[byte][..]].concat();
            match str::from_utf8(&pending) {
                Ok(whole) => whole.chars().all(holds).then(|| (rest.to_vec(), vec![])),
                Err(error) if error.error_len().is_some() => None,
                Err(_) => {
                    let possible = witnesses(&pending, ranges).into_iter().any(holds);
                    possible.then(|| (stack.clone(), pending))
                }
            }
        });
        self.expand(advanced.collect())
    }

    /// Rewrites parses until each is empty or has a class or a token on top.
    fn expand(&self, mut work: Vec<Parse>) -> Parses {
        let (mut seen, mut done) = (Parses::new(), Parses::new());
        while let Some(parse) = work.pop() {
            if !seen.insert(parse.clone()) {
                continue;
            }
            let exactly =
                |it: char| Item::Class { negated: false, ranges: vec![(it.into(), it.into())] };
            let replacements = match parse.0.last() {
                Some(Item::Literal(text)) => vec![text.chars().map(exactly).collect()],
                Some(Item::Rule(number)) => vec![vec![self.0[*number].clone()]],
                Some(Item::Group(alternatives)) => alternatives.clone(),
                Some(Item::Repeat(_, _, Some(0))) => vec![vec![]],
                Some(Item::Repeat(item, min, max)) => {
                    let again =
                        Item::Repeat(item.clone(), min.saturating_sub(1), max.map(|it| it - 1));
                    let stop = (*min == 0).then(Vec::new);
                    stop.into_iter().chain([vec![(**item).clone(), again]]).collect()
                }
                _ => {
                    done.insert(parse);
                    continue;
                }
            };
            for items in replacements {
                let below = parse.0[..parse.0.len() - 1].iter().cloned();
                work.push((below.chain(items.into_iter().rev()).collect(), vec![]));
            }
        }
        done
    }
}

/// Characters that start with `prefix`, among which is the lowest one in the class, if it has any.
fn witnesses(prefix: &[u8], ranges: &[(u32, u32)]) -> Vec<char> {
    let lowest = [0x80, 0x90, 0xA0].into_iter().filter_map(|next| {
        [prefix, &[next, 0x80, 0x80]].concat().utf8_chunks().next()?.valid().chars().next()
    });
    let edges = ranges.iter().flat_map(|&(low, high)| [low, high + 1]).filter_map(char::from_u32);
    lowest.chain(edges).filter(|it| it.to_string().as_bytes().starts_with(prefix)).collect()
}
