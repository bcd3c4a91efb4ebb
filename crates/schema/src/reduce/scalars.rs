//! The keywords of numbers and strings.

use alloc::vec;

use super::shape::{Bound, Count, Divisor, Numbers, Shape, Strings, Type};
use super::{Keyword, Reducer};
use crate::decimal::{Decimal, SAFE_DIGITS};
use crate::error::{Departure, Fault, Outcome};
use crate::json::{NodeId, Value};
use crate::text::pattern::{Pattern, Side};
use crate::text::{Language, formats};

impl<'a> Reducer<'a> {
    pub(super) fn bound(&self, node: NodeId, is_exclusive: bool) -> Outcome<Bound> {
        let &Value::Number(text) = self.document.value(node) else {
            return Err(Fault::invalid("expected a number").at(node));
        };
        let too_far = Fault::unsupported("this number is far outside what a 64-bit float holds");
        let value = Decimal::parse(text).ok_or(too_far.at(node))?;
        let is_rounded = value.point > SAFE_DIGITS && text.contains(['.', 'e', 'E']);
        Ok(Bound { value, is_exclusive, is_rounded })
    }

    /// Counts that no text could reach are all read as the largest.
    pub(super) fn natural(&self, node: NodeId) -> Outcome<u32> {
        let value = self.bound(node, false)?.value;
        if value.is_negative || !value.is_integer() {
            return Err(Fault::invalid("expected a whole number, 0 or more").at(node));
        }
        Ok(value.units(0).and_then(|it| u32::try_from(it).ok()).unwrap_or(u32::MAX))
    }

    /// What a keyword such as `minLength` or `maxItems` allows.
    pub(super) fn counts(
        &self,
        keyword: Keyword<'_>,
    ) -> Outcome<impl Iterator<Item = Count> + use<>> {
        let limit = if keyword.name.starts_with("min") { Count::at_least } else { Count::at_most };
        Ok(limit(self.natural(keyword.value)?).or_outside(keyword.holds))
    }

    pub(super) fn number_keyword(&mut self, keyword: Keyword<'a>) -> Outcome<Shape<'a>> {
        let Keyword { name, value, holds, .. } = keyword;
        let mut rule = Numbers::default();
        if name == "multipleOf" {
            let step = self.bound(value, false)?.value;
            if step <= Decimal::default() {
                return Err(Fault::invalid("expected a number above 0"));
            } else if step.len() > SAFE_DIGITS {
                return Err(Fault::unsupported(
                    "multipleOf can have at most 15 significant digits",
                ));
            }
            rule.divisors.push(Divisor { step, divides: holds });
        } else {
            let is_min = name.ends_with("inimum");
            // Draft 4 has a flag beside the bound, where later drafts have a bound of its own.
            let flag =
                self.beside(keyword, if is_min { "exclusiveMinimum" } else { "exclusiveMaximum" });
            let is_exclusive = match flag.map(|flag| self.document.value(flag)) {
                Some(Value::Bool(_)) if flag == Some(value) => return Ok(Shape::constant(holds)),
                Some(Value::Bool(is_set)) => *is_set,
                _ => flag == Some(value),
            };
            let side = if is_min == holds { &mut rule.min } else { &mut rule.max };
            *side = Some(self.bound(value, is_exclusive == holds)?);
        }
        Ok(Shape { numbers: vec![rule], ..Shape::constant(holds) })
    }

    pub(super) fn string_keyword(&mut self, keyword: Keyword<'a>) -> Outcome<Shape<'a>> {
        let Keyword { name, value, holds, .. } = keyword;
        let mut shape = Shape::constant(holds);
        shape.strings = match name {
            "format" => return self.format(value, holds),
            "pattern" => {
                let side = if holds { Side::Sure } else { Side::Possible };
                let matches = self.pattern(self.document.text(value)?, value, side, &mut shape)?;
                let language = if holds { matches } else { self.languages.not(matches)? };
                (language != Language::NONE).then_some(Strings::of(language)).into_iter().collect()
            }
            _ => self.counts(keyword)?.map(|length| Strings { length, ..Strings::ANY }).collect(),
        };
        Ok(shape)
    }

    /// The texts in which the pattern at `node` is found. A departure is noted in `shape`.
    pub(super) fn pattern(
        &mut self,
        source: &'a str,
        node: NodeId,
        side: Side,
        shape: &mut Shape<'a>,
    ) -> Outcome<Language> {
        if !self.patterns.contains_key(&(source, side)) {
            let automaton = Pattern::in_schema(source, self.budget)
                .and_then(|it| it.automaton(side, self.budget));
            let (dfa, departure) = automaton.map_err(|fault| fault.at(node))?;
            self.patterns.insert((source, side), (self.languages.add(dfa), departure));
        }
        let (language, departure) = self.patterns[&(source, side)];
        if let Some(departure) = departure {
            *shape = core::mem::take(shape).noted(node, departure, None);
        }
        Ok(language)
    }

    fn format(&mut self, node: NodeId, holds: bool) -> Outcome<Shape<'a>> {
        let (name, mut shape) = (self.document.text(node)?, Shape::constant(holds));
        let kind = if let Some(range) = formats::integer_range(name) {
            let bound = |text| {
                Some(Bound { value: Decimal::parse(text)?, is_exclusive: false, is_rounded: false })
            };
            let [min, max] = range.map(bound);
            shape.numbers.iter_mut().for_each(|it| (it.min, it.max) = (min.clone(), max.clone()));
            Type::Number
        } else if let Some((source, max)) = formats::pattern(name) {
            if let [rule] = &mut shape.strings[..] {
                *rule = Strings {
                    language: self.format_language(name, &source)?,
                    length: Count { min: 0, max },
                };
            }
            Type::String
        } else if formats::is_only_a_hint(name) {
            return Ok(shape);
        } else {
            return Ok(shape.noted(node, Departure::UnknownFormat, None));
        };
        // Many validators check no format, so no value is sure to fail one.
        Ok(if holds { shape } else { shape.noted(node, Departure::Negation, Some(kind)) })
    }

    fn format_language(&mut self, name: &'a str, source: &str) -> Outcome<Language> {
        if !self.formats.contains_key(name) {
            let (dfa, _) =
                Pattern::whole(source, "u", self.budget)?.automaton(Side::Sure, self.budget)?;
            self.formats.insert(name, self.languages.add(dfa));
        }
        Ok(self.formats[name])
    }
}
