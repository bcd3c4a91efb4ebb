//! The second step: from shapes to the expressions of a grammar.

mod arrays;
mod automata;
mod digits;
mod lists;
mod loops;
mod multiples;
mod numbers;
mod objects;
mod spelling;
mod undeclared;

use alloc::vec::Vec;

pub use self::spelling::Spelling;
use crate::Compiler;
use crate::budget::Budget;
use crate::collections::{Map, Set};
use crate::error::{Departure, Outcome};
use crate::graph::{Expr, Graph};
use crate::json::{NodeId, ROOT};
use crate::reduce::Reducer;
use crate::reduce::shape::{CONSTANTS, Note, Numbers, Shape, Strings, Term, Type};
use crate::text::Language;
use crate::text::chars::Chars;

pub struct Emitter<'a> {
    pub reducer: Reducer<'a>,
    pub graph: Graph,
    pub departures: Set<(NodeId, Departure)>,
    options: Compiler,
    budget: &'a Budget,
    values: Map<(Term, Option<Type>), Expr>,
    /// How many of `values` are defined. The last of them is the one in hand.
    defined: usize,
    numbers: Map<(Numbers, Option<u32>), (Expr, Option<Departure>)>,
    texts: Map<(Strings, Spelling), (Expr, bool)>,
    characters: Map<Chars, Expr>,
    /// The keys of a language but for some.
    keys: Map<(Language, Vec<&'a str>), Expr>,
    /// What may stand between two of JSON's tokens.
    pub blank: Expr,
}

impl<'a> Emitter<'a> {
    pub fn new(reducer: Reducer<'a>, options: Compiler, budget: &'a Budget) -> Self {
        let mut graph = Graph::new();
        let blank = graph.class(&Chars::of(&[('\t', '\n'), ('\r', '\r'), (' ', ' ')]));
        let blank = graph.repeat(blank, 0, Some(options.whitespace.into()));
        let (departures, values, numbers, texts, characters, keys) = Default::default();
        Self {
            reducer,
            graph,
            departures,
            options,
            budget,
            values,
            defined: 0,
            numbers,
            texts,
            characters,
            keys,
            blank,
        }
    }

    /// The values that pass a schema.
    pub fn schema(&mut self, schema: NodeId) -> Expr {
        let term = self.reducer.term(schema, true);
        self.value(term)
    }

    /// The term's values. It is defined by [`finish`](Self::finish), so no schema is too deep.
    fn value(&mut self, term: Term) -> Expr {
        self.values_of_type(term, None)
    }

    /// The same, or only its arrays or only its objects.
    pub fn values_of_type(&mut self, term: Term, kind: Option<Type>) -> Expr {
        if term == Term::NONE {
            return Expr::NEVER;
        }
        *self.values.entry((term, kind)).or_insert_with(|| self.graph.forward())
    }

    pub fn finish(&mut self) -> Outcome<()> {
        while let Some((&(term, kind), &forward)) = self.values.get_index(self.defined) {
            self.defined += 1;
            let body = self.reducer.shape(term).and_then(|shape| {
                let none = Shape { notes: shape.notes.clone(), ..Shape::default() };
                match kind {
                    None => self.shape(&shape),
                    Some(Type::Array) => {
                        self.shape(&Shape { arrays: shape.arrays.clone(), ..none })
                    }
                    Some(_) => self.shape(&Shape { objects: shape.objects.clone(), ..none }),
                }
            });
            self.graph.define(forward, body.map_err(|fault| fault.at(self.place("")))?);
        }
        Ok(())
    }

    pub fn shape(&mut self, shape: &Shape<'a>) -> Outcome<Expr> {
        self.report(&shape.notes);
        self.budget.spend(8 * (1 + shape.words.len() + shape.rules()))?;
        shape.words.iter().try_for_each(|word| self.budget.read(word, 1))?;
        let constants = CONSTANTS.iter().zip(shape.constants).filter(|it| it.1);
        let mut options: Vec<_> = constants.map(|it| self.graph.text(it.0)).collect();
        options.extend(shape.words.iter().map(|word| self.quoted(word)));
        for rule in &shape.numbers {
            options.push(self.numbers(rule, None)?);
        }
        for &rule in &shape.strings {
            options.push(self.string(rule)?);
        }
        for rule in &shape.arrays {
            options.push(self.array(rule)?);
        }
        for rule in &shape.objects {
            options.push(self.object(rule)?);
        }
        Ok(self.graph.choice(&options))
    }

    /// A comma or a colon, with blanks on both sides.
    pub fn separator(&mut self, mark: &str) -> Expr {
        let mark = self.graph.text(mark);
        self.graph.sequence(&[self.blank, mark, self.blank])
    }

    fn is_empty(&mut self, term: Term) -> Outcome<bool> {
        let mut notes = Vec::new();
        let is_empty = self.reducer.is_empty(term, &mut notes)?;
        self.report(&notes);
        Ok(is_empty)
    }

    fn report(&mut self, notes: &[Note]) {
        self.departures.extend(notes.iter().map(|note| (note.node, note.departure)));
    }

    /// Reports a departure from a keyword of the schema in hand.
    fn depart(&mut self, keyword: &str, departure: Departure) {
        self.departures.insert((self.place(keyword), departure));
    }

    fn place(&self, keyword: &str) -> NodeId {
        let in_hand = self.defined.checked_sub(1).and_then(|it| self.values.get_index(it));
        in_hand.and_then(|(&(term, _), _)| self.reducer.origin(term, keyword)).unwrap_or(ROOT)
    }
}
