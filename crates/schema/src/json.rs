//! A JSON text as a tree that keeps its keys' order, its numbers' digits and each node's place.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde_core::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::Compiler;
use crate::collections::Map;
use crate::error::{Error, ErrorKind, Fault, Outcome};

/// A parent's is lower than its children's.
pub type NodeId = u32;
pub type Members = Map<String, NodeId>;

pub const ROOT: NodeId = 0;

pub enum Value<'t> {
    Null,
    Bool(bool),
    Number(&'t str),
    String(String),
    Array(Vec<NodeId>),
    Object(Members),
}

struct Node<'t> {
    value: Value<'t>,
    parent: NodeId,
    /// Among its parent's items or members.
    place: usize,
}

pub struct Document<'t> {
    nodes: Vec<Node<'t>>,
}

impl<'t> Document<'t> {
    pub const EMPTY: Self = Self { nodes: Vec::new() };

    pub fn parse(text: &'t str) -> Result<Self, Error> {
        let mut document = Self::EMPTY;
        let outcome = if text.len() > Compiler::MAX_TEXT_BYTES {
            Err(Fault::new(ErrorKind::TooLarge, "the text is over 1 MiB; make it smaller"))
        } else {
            let root = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(not_json);
            root.and_then(|root| document.add(root, ROOT, 0, 0))
        };
        outcome.map_err(|fault| fault.within(&Self::EMPTY))?;
        Ok(document)
    }

    fn add(&mut self, raw: &'t RawValue, parent: NodeId, place: usize, depth: u8) -> Outcome<u32> {
        if usize::from(depth) > Compiler::MAX_DEPTH {
            return Err(Fault::new(ErrorKind::TooLarge, "the text nests over 128 deep; use $ref"));
        }
        let (id, text) = (self.nodes.len() as NodeId, raw.get());
        self.nodes.push(Node { value: Value::Null, parent, place });
        let mut reader = serde_json::Deserializer::from_str(text);
        self.nodes[id as usize].value = match text.as_bytes()[0] {
            b'n' => Value::Null,
            first @ (b't' | b'f') => Value::Bool(first == b't'),
            b'"' => Value::String(serde_json::from_str(text).map_err(half_a_pair)?),
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(text).map_err(not_json)?;
                let add = |(place, item)| self.add(item, id, place, depth + 1);
                Value::Array(items.into_iter().enumerate().map(add).collect::<Outcome<_>>()?)
            }
            b'{' => {
                let mut members = Members::default();
                for (key, value) in reader.deserialize_map(Entries).map_err(half_a_pair)? {
                    // Of two with one key the last counts, as in every common parser.
                    let place = members.insert_full(key, ROOT).0;
                    members[place] = self.add(value, id, place, depth + 1)?;
                }
                Value::Object(members)
            }
            _ => Value::Number(text),
        };
        Ok(id)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn value(&self, node: NodeId) -> &Value<'t> {
        &self.nodes[node as usize].value
    }

    pub fn get(&self, node: NodeId, key: &str) -> Option<NodeId> {
        self.members(node).ok()?.get(key).copied()
    }

    pub fn members(&self, node: NodeId) -> Outcome<&Members> {
        match self.value(node) {
            Value::Object(members) => Ok(members),
            _ => Err(Fault::invalid("expected an object").at(node)),
        }
    }

    pub fn items(&self, node: NodeId) -> Outcome<&[NodeId]> {
        match self.value(node) {
            Value::Array(items) => Ok(items),
            _ => Err(Fault::invalid("expected an array").at(node)),
        }
    }

    pub fn text(&self, node: NodeId) -> Outcome<&str> {
        match self.value(node) {
            Value::String(text) => Ok(text),
            _ => Err(Fault::invalid("expected a string").at(node)),
        }
    }

    pub fn pointer(&self, node: NodeId) -> String {
        if node == ROOT {
            return String::new();
        }
        let Node { parent, place, .. } = self.nodes[node as usize];
        let mut pointer = self.pointer(parent) + "/";
        match self.members(parent).ok().and_then(|members| members.get_index(place)) {
            Some((key, _)) => key.chars().for_each(|c| match c {
                '~' => pointer.push_str("~0"),
                '/' => pointer.push_str("~1"),
                _ => pointer.push(c),
            }),
            None => pointer.push_str(&place.to_string()),
        }
        pointer
    }

    /// The node that a JSON pointer leads to from `start`.
    pub fn follow(&self, start: NodeId, pointer: &str) -> Option<NodeId> {
        pointer.split('/').skip(1).try_fold(start, |node, step| match self.value(node) {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?).copied(),
            _ => self.get(node, &step.replace("~1", "/").replace("~0", "~")),
        })
    }
}

fn not_json(error: serde_json::Error) -> Fault {
    Fault::new(ErrorKind::NotJson, alloc::format!("not JSON: {error}"))
}

/// The one fault that a string can have once the whole text has been scanned.
fn half_a_pair(_: serde_json::Error) -> Fault {
    Fault::new(ErrorKind::NotJson, "a string has half of a surrogate pair; complete or remove it")
}

struct Entries;

impl<'t> Visitor<'t> for Entries {
    type Value = Vec<(String, &'t RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
