//! `type`, `enum` and `const`.

use alloc::vec;
use alloc::vec::Vec;

use super::shape::{
    Arrays, Bound, Count, Divisor, Fact, Member, Numbers, Objects, Shape, Strings, Term,
};
use super::{Literal, Reducer};
use crate::decimal::Decimal;
use crate::error::{Fault, Outcome};
use crate::json::{Members, NodeId, Value};
use crate::text::Language;

const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

impl<'a> Reducer<'a> {
    pub(super) fn types(&mut self, value: NodeId, holds: bool) -> Outcome<Shape<'a>> {
        let mut is_named = [false; TYPES.len()];
        for &node in self.document.items(value).unwrap_or(&[value]) {
            let name = self.document.text(node)?;
            let unknown = "expected null, boolean, integer, number, string, array or object";
            let place = TYPES.iter().position(|&it| it == name);
            is_named[place.ok_or(Fault::invalid(unknown).at(node))?] = true;
        }
        let [null, boolean, _, number, string, array, object] = is_named.map(|it| it == holds);
        let numbers = match (is_named[2] && !is_named[3], holds) {
            (true, true) => Some(Numbers { is_integer: true, ..Numbers::default() }),
            (true, false) => {
                let divisors = vec![Divisor { step: Decimal::new(1, 0), divides: false }];
                Some(Numbers { divisors, ..Numbers::default() })
            }
            (false, _) => number.then(Numbers::default),
        };
        Ok(Shape {
            constants: [null, boolean, boolean],
            numbers: numbers.into_iter().collect(),
            strings: string.then_some(Strings::ANY).into_iter().collect(),
            arrays: array.then_some(Arrays::ANY).into_iter().collect(),
            objects: object.then(Objects::default).into_iter().collect(),
            ..Shape::default()
        })
    }

    /// The values that equal one of these, or none of them.
    pub(super) fn among(&mut self, values: &[NodeId], holds: bool) -> Outcome<Shape<'a>> {
        let (mut shape, mut words) = (Shape::constant(!holds), Vec::new());
        for &node in values {
            let others = || Shape::constant(!holds);
            let one = match self.document.value(node) {
                Value::Null => {
                    shape.constants[0] = holds;
                    continue;
                }
                Value::Bool(truth) => {
                    shape.constants[1 + usize::from(*truth)] = holds;
                    continue;
                }
                Value::String(word) => {
                    words.push(word.as_str());
                    continue;
                }
                Value::Number(_) if holds => {
                    let bound = Some(self.bound(node, false)?);
                    shape.numbers.push(Numbers {
                        min: bound.clone(),
                        max: bound,
                        ..Numbers::default()
                    });
                    continue;
                }
                Value::Number(_) => Shape { numbers: around(self.bound(node, true)?), ..others() },
                Value::Array(items) => {
                    Shape { arrays: self.equal_arrays(items, holds), ..others() }
                }
                Value::Object(members) => {
                    Shape { objects: vec![self.equal_objects(members, holds)?], ..others() }
                }
            };
            shape = self.join(shape, &one, !holds)?;
        }
        if holds {
            shape.words.extend(words);
        } else if !words.is_empty() {
            shape.strings = vec![Strings::of(self.languages.all_but(&mut words)?)];
        }
        Ok(shape)
    }

    fn value_term(&mut self, node: NodeId, holds: bool) -> Term {
        self.intern(vec![Literal { node, is_value: true, holds }])
    }

    fn equal_arrays(&mut self, items: &[NodeId], holds: bool) -> Vec<Arrays> {
        let prefix: Vec<_> = items.iter().map(|&item| self.value_term(item, holds)).collect();
        let length = Count { min: items.len() as u32, max: Some(items.len() as u32) };
        if holds {
            return vec![Arrays { prefix, length, ..Arrays::ANY }];
        }
        let other_lengths = length.or_outside(false).map(|length| Arrays { length, ..Arrays::ANY });
        other_lengths.chain(super::arrays::failing_one_of(&prefix, self.budget)).collect()
    }

    fn equal_objects(&mut self, members: &'a Members, holds: bool) -> Outcome<Objects<'a>> {
        let mut rule = Objects::default();
        let mut clause = Vec::new();
        for (key, &value) in members {
            let term = self.value_term(value, holds);
            if holds {
                rule.members.insert(key, Member { term, is_declared: false, is_required: true });
            } else {
                clause.extend([Fact::Lacks(key), Fact::Has(key, term)]);
            }
        }
        if holds {
            rule.others.push((Language::ALL, Term::NONE));
        } else {
            let mut keys: Vec<_> = members.keys().map(|key| key.as_str()).collect();
            clause.push(Fact::HasSome(self.languages.all_but(&mut keys)?, Term::ANY));
            rule.clauses.push(clause);
        }
        Ok(rule)
    }
}

/// The numbers on both sides of an exclusive bound.
fn around(bound: Bound) -> Vec<Numbers> {
    let below = Numbers { max: Some(bound.clone()), ..Numbers::default() };
    vec![below, Numbers { min: Some(bound), ..Numbers::default() }]
}
