//! The first step: from schemas to [shapes](shape).
//!
//! A schema has one shape for the values that surely pass it, and one for those that surely fail.
//! Each may leave values out, so `not` and `oneOf` can never turn "allows less" into "allows more".

mod algebra;
mod arrays;
mod logic;
mod objects;
mod scalars;
mod scope;
pub mod shape;
mod simplify;
mod values;
mod vocabulary;

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

use self::scope::Scopes;
use self::shape::{Shape, Term};
use self::vocabulary::{Draft, Family};
use crate::budget::Budget;
use crate::collections::{Map, Set, extend_new};
use crate::error::{Departure, ErrorKind, Fault, Outcome};
use crate::json::{Document, NodeId, Value};
use crate::text::pattern::Side;
use crate::text::{Language, Languages};

/// How deep schemas may lead to others for one value, through `$ref`, `allOf` and the like.
const MAX_DEPTH: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Literal {
    node: NodeId,
    /// The node is a value to equal, and not a schema.
    is_value: bool,
    holds: bool,
}

/// One keyword of a schema, and whether its values are to pass or to fail.
#[derive(Clone, Copy)]
struct Keyword<'a> {
    name: &'a str,
    value: NodeId,
    schema: NodeId,
    holds: bool,
}

pub struct Reducer<'a> {
    document: &'a Document<'a>,
    budget: &'a Budget,
    scopes: Scopes<'a>,
    pub languages: Languages<'a>,
    patterns: Map<(&'a str, Side), (Language, Option<Departure>)>,
    formats: Map<&'a str, Language>,
    terms: Set<Vec<Literal>>,
    literals: Map<Literal, Rc<Shape<'a>>>,
    shapes: Map<Term, Rc<Shape<'a>>>,
    /// What is being reduced, from the outside in.
    open_literals: Vec<Literal>,
    open_terms: Vec<Term>,
}

impl<'a> Reducer<'a> {
    pub fn new(document: &'a Document<'a>, roots: &[NodeId], budget: &'a Budget) -> Outcome<Self> {
        let impossible = Literal { node: NodeId::MAX, is_value: false, holds: false };
        let constant = |term| (term, Rc::new(Shape::constant(term == Term::ANY)));
        Ok(Self {
            document,
            budget,
            scopes: Scopes::new(document, roots, budget)?,
            languages: Languages::new(budget),
            patterns: Map::default(),
            formats: Map::default(),
            terms: [vec![], vec![impossible]].into_iter().collect(),
            literals: Map::default(),
            shapes: [Term::ANY, Term::NONE].map(constant).into_iter().collect(),
            open_literals: Vec::new(),
            open_terms: Vec::new(),
        })
    }

    /// The values that pass the schema, or those that fail it.
    pub fn term(&mut self, mut node: NodeId, holds: bool) -> Term {
        let constant = |passes| if passes == holds { Term::ANY } else { Term::NONE };
        // Bare references are followed here, so that all who use a definition share its term.
        for _ in 0..MAX_DEPTH {
            let members = match self.document.value(node) {
                Value::Bool(passes) => return constant(*passes),
                // Past the budget, the next step fails.
                Value::Object(members) if self.budget.spend(members.len() / 4).is_ok() => members,
                _ => break,
            };
            let mut keywords = members.iter().filter(|(name, _)| Family::of(name).is_some());
            node = match (keywords.next(), keywords.next()) {
                (None, _) => return constant(true),
                (Some((name, &value)), None) if name == "$ref" => {
                    let Ok(target) = self.scopes.resolve(name, value) else { break };
                    target
                }
                _ => break,
            };
        }
        self.intern(vec![Literal { node, is_value: false, holds }])
    }

    fn intern(&mut self, literals: Vec<Literal>) -> Term {
        Term(self.terms.insert_full(literals).0)
    }

    pub fn both(&mut self, a: Term, b: Term) -> Outcome<Term> {
        if a == b || a == Term::NONE || b == Term::ANY {
            return Ok(a);
        } else if b == Term::NONE || a == Term::ANY {
            return Ok(b);
        }
        let (mut literals, more) = (self.terms[a.0].clone(), &self.terms[b.0]);
        self.budget.spend(4 + literals.len() * more.len())?;
        if more.iter().any(|it| literals.contains(&Literal { holds: !it.holds, ..*it })) {
            return Ok(Term::NONE);
        }
        extend_new(&mut literals, more);
        Ok(self.intern(literals))
    }

    /// The schema to name in a remark about the term, or its keyword if it has that one.
    pub fn origin(&self, term: Term, keyword: &str) -> Option<NodeId> {
        let mut nodes = self.terms[term.0].iter().map(|it| it.node).filter(|_| term != Term::NONE);
        nodes.clone().find_map(|node| self.document.get(node, keyword)).or_else(|| nodes.next())
    }

    pub fn shape(&mut self, term: Term) -> Outcome<Rc<Shape<'a>>> {
        if let Some(known) = self.shapes.get(&term) {
            return Ok(known.clone());
        }
        self.open_terms.push(term);
        let shape = self.terms[term.0].clone().into_iter().try_fold(None, |shape, literal| {
            let more = self.literal(literal)?;
            shape
                .map_or_else(|| Ok(Shape::clone(&more)), |shape| self.intersect(shape, &more))
                .map(Some)
        });
        let shape = shape.and_then(|shape| self.simplify(shape.unwrap_or_default()));
        self.open_terms.pop();
        let shape = Rc::new(shape?);
        self.shapes.insert(term, shape.clone());
        Ok(shape)
    }

    /// The shape of a schema that applies to the same value as the one in hand.
    fn schema(&mut self, node: NodeId, holds: bool) -> Outcome<Rc<Shape<'a>>> {
        self.literal(Literal { node, is_value: false, holds })
    }

    fn literal(&mut self, literal: Literal) -> Outcome<Rc<Shape<'a>>> {
        if let Some(known) = self.literals.get(&literal) {
            return Ok(known.clone());
        }
        let Literal { node, is_value, holds } = literal;
        if self.open_literals.contains(&literal) || self.open_literals.len() == MAX_DEPTH {
            let message = "references go round in a circle, or over 96 deep, for one value";
            return Err(Fault::new(ErrorKind::Reference, message).at(node));
        }
        self.budget.spend(16)?;
        self.open_literals.push(literal);
        let shape = if is_value { self.among(&[node], holds) } else { self.keywords(node, holds) };
        self.open_literals.pop();
        let shape = Rc::new(shape.map_err(|fault| fault.at(node))?);
        self.literals.insert(literal, shape.clone());
        Ok(shape)
    }

    /// A value passes if it passes every keyword, and fails if it fails any.
    fn keywords(&mut self, schema: NodeId, holds: bool) -> Outcome<Shape<'a>> {
        let members = match self.document.value(schema) {
            Value::Bool(passes) => return Ok(Shape::constant(*passes == holds)),
            Value::Object(members) => members,
            _ => return Err(Fault::invalid("expected a schema: an object, true or false")),
        };
        let draft = self.scopes.draft(schema);
        let is_only_reference = draft <= Draft::Seven && members.contains_key("$ref");
        let (mut shape, mut last) = (Shape::constant(holds), Vec::new());
        for (name, &value) in members {
            let Some(family) = Family::of(name) else { continue };
            let keyword = Keyword { name, value, schema, holds };
            let part = match family {
                _ if is_only_reference && name != "$ref" => {
                    Ok(Shape::constant(holds).noted(value, Departure::BesideReference, None))
                }
                _ if !draft.has(name) => {
                    Ok(Shape::constant(holds).noted(value, Departure::ForeignKeyword, None))
                }
                Family::Any => self.general_keyword(keyword),
                Family::Reference => self.reference(keyword),
                Family::Number => self.number_keyword(keyword),
                Family::String => self.string_keyword(keyword),
                Family::Array => self.array_keyword(keyword),
                Family::Object => self.object_keyword(keyword),
                Family::Unevaluated => {
                    last.push(keyword);
                    continue;
                }
            };
            shape =
                part.and_then(|part| self.join(shape, &part, holds)).map_err(|it| it.at(value))?;
        }
        for keyword in last {
            shape = self.unevaluated(shape, keyword).map_err(|it| it.at(keyword.value))?;
        }
        if !holds {
            // A schema that fails has evaluated nothing.
            shape.arrays.iter_mut().for_each(|it| it.evaluated = 0);
            shape.objects.iter_mut().for_each(|it| it.evaluated = Language::NONE);
        }
        Ok(shape)
    }

    fn reference(&mut self, keyword: Keyword<'a>) -> Outcome<Shape<'a>> {
        let target = self.scopes.resolve(keyword.name, keyword.value)?;
        Ok(Shape::clone(&*self.schema(target, keyword.holds)?))
    }

    /// The value of another keyword of the same schema.
    fn beside(&self, keyword: Keyword<'_>, name: &str) -> Option<NodeId> {
        self.document
            .get(keyword.schema, name)
            .filter(|_| self.scopes.draft(keyword.schema).has(name))
    }
}
