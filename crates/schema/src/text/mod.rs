//! Regular sets of texts: for patterns, formats, keys and the digits of numbers.

pub mod chars;
pub mod dfa;
pub mod formats;
pub mod pattern;

use alloc::rc::Rc;

use self::dfa::Dfa;
use crate::budget::Budget;
use crate::collections::{Map, Set};
use crate::error::Outcome;

/// A set of texts, by its number in [`Languages`]. Equal sets have equal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Language(u32);

impl Language {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(1);
}

pub struct Languages<'a> {
    automata: Set<Rc<Dfa>>,
    intersections: Map<[Language; 2], Language>,
    budget: &'a Budget,
}

impl<'a> Languages<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let automata = [false, true].map(|it| Rc::new(Dfa::constant(it))).into_iter().collect();
        Self { automata, intersections: Map::default(), budget }
    }

    pub fn add(&mut self, dfa: Dfa) -> Language {
        Language(self.automata.insert_full(Rc::new(dfa)).0 as u32)
    }

    pub fn dfa(&self, language: Language) -> &Rc<Dfa> {
        &self.automata[language.0 as usize]
    }

    pub fn contains(&self, language: Language, text: &str) -> bool {
        language == Language::ALL || self.dfa(language).matches(text)
    }

    pub fn words(&mut self, words: &mut [&str]) -> Outcome<Language> {
        Ok(self.add(Dfa::of_words(words, self.budget)?))
    }

    pub fn all_but(&mut self, words: &mut [&str]) -> Outcome<Language> {
        Ok(self.add(Dfa::of_words(words, self.budget)?.complement()))
    }

    pub fn not(&mut self, language: Language) -> Outcome<Language> {
        self.budget.spend(4 * self.dfa(language).states.len())?;
        Ok(self.add(Dfa::clone(self.dfa(language)).complement()))
    }

    pub fn and(&mut self, a: Language, b: Language) -> Outcome<Language> {
        if a == b || a == Language::NONE || b == Language::ALL {
            return Ok(a);
        } else if b == Language::NONE || a == Language::ALL {
            return Ok(b);
        } else if let Some(&known) = self.intersections.get(&[a, b]) {
            return Ok(known);
        }
        let both = self.dfa(a).and(self.dfa(b), self.budget)?;
        let both = self.add(both);
        self.intersections.insert([a, b], both);
        Ok(both)
    }

    pub fn minus(&mut self, a: Language, b: Language) -> Outcome<Language> {
        let outside = self.not(b)?;
        self.and(a, outside)
    }

    pub fn or(&mut self, a: Language, b: Language) -> Outcome<Language> {
        if a == b || b == Language::NONE {
            return Ok(a);
        }
        let outside = self.not(a)?;
        let neither = self.minus(outside, b)?;
        self.not(neither)
    }
}
