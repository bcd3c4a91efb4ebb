//! Each node's draft and base URI, and where references lead. Nothing is ever fetched.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::vocabulary::{self, Draft};
use crate::budget::Budget;
use crate::collections::Map;
use crate::error::{ErrorKind, Fault, Outcome};
use crate::json::{Document, NodeId, Value};

#[derive(Clone, Copy)]
struct Scope {
    draft: Draft,
    /// The place in `targets` of the resource that the node is part of.
    resource: usize,
}

pub struct Scopes<'a> {
    document: &'a Document<'a>,
    budget: &'a Budget,
    scopes: Vec<Scope>,
    /// Resources and anchors, by their root schema and their URI.
    targets: Map<(NodeId, String), NodeId>,
    /// How many resources there are that a dynamic reference could choose among.
    dynamic_resources: usize,
    pub has_unevaluated: bool,
}

impl<'a> Scopes<'a> {
    /// Each of the `roots` is a schema of its own, which cannot refer to the others.
    pub fn new(document: &'a Document<'a>, roots: &[NodeId], budget: &'a Budget) -> Outcome<Self> {
        let draft = Draft::Undeclared;
        let (scopes, targets) =
            (vec![Scope { draft, resource: 0 }; document.len()], Map::default());
        let mut this = Self {
            document,
            budget,
            scopes,
            targets,
            dynamic_resources: 0,
            has_unevaluated: false,
        };
        for &root in roots {
            let resource = this.targets.insert_full((root, String::new()), root).0;
            this.visit(root, Scope { draft, resource }, true)?;
        }
        Ok(this)
    }

    pub fn draft(&self, node: NodeId) -> Draft {
        self.scopes[node as usize].draft
    }

    fn visit(&mut self, node: NodeId, mut scope: Scope, is_schema: bool) -> Outcome<()> {
        match self.document.value(node) {
            Value::Array(items) => {
                items.iter().try_for_each(|&it| self.visit(it, scope, is_schema))?
            }
            Value::Object(members) => {
                if is_schema {
                    scope = self.enter(node, scope)?;
                }
                for (key, &child) in members {
                    self.has_unevaluated |= key.starts_with("unevaluated");
                    match self.document.members(child) {
                        Ok(named) if is_schema && vocabulary::names_schemas(key) => {
                            self.scopes[child as usize] = scope;
                            named.values().try_for_each(|&it| self.visit(it, scope, true))?;
                        }
                        _ => {
                            self.visit(child, scope, is_schema && vocabulary::holds_schemas(key))?
                        }
                    }
                }
            }
            _ => {}
        }
        self.scopes[node as usize] = scope;
        Ok(())
    }

    fn enter(&mut self, schema: NodeId, mut scope: Scope) -> Outcome<Scope> {
        let document = self.document;
        let text = |key| document.text(document.get(schema, key)?).ok();
        scope.draft = text("$schema").and_then(Draft::named).unwrap_or(scope.draft);
        if scope.draft == Draft::Three {
            let place = document.get(schema, "$schema").unwrap_or(schema);
            return Err(
                Fault::unsupported("draft 3 is not supported; use draft 4 or later").at(place)
            );
        }
        let is_hidden = scope.draft <= Draft::Seven && text("$ref").is_some();
        if let Some(id) =
            text(if scope.draft == Draft::Four { "id" } else { "$id" }).filter(|_| !is_hidden)
        {
            let (root, uri, anchor) = self.absolute(scope, id)?;
            let entry = self.targets.entry((root, uri));
            scope.resource = entry.index();
            entry.or_insert(schema);
            self.add_anchor(scope, anchor, schema)?;
        }
        for anchor in ["$anchor", "$dynamicAnchor"].into_iter().filter_map(text) {
            self.add_anchor(scope, anchor, schema)?;
        }
        let is_dynamic = ["$dynamicAnchor", "$recursiveAnchor"].map(|it| document.get(schema, it));
        self.dynamic_resources += usize::from(is_dynamic != [None; 2]);
        Ok(scope)
    }

    fn add_anchor(&mut self, scope: Scope, anchor: &str, schema: NodeId) -> Outcome<()> {
        let (root, uri, _) = self.absolute(scope, "")?;
        self.targets.entry((root, format!("{uri}#{anchor}"))).or_insert(schema);
        Ok(())
    }

    /// The root schema, the URI and the fragment that a reference names.
    fn absolute<'r>(&self, scope: Scope, reference: &'r str) -> Outcome<(NodeId, String, &'r str)> {
        let (path, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let Some(((root, base), _)) = self.targets.get_index(scope.resource) else {
            return Err(Fault::new(ErrorKind::Reference, "this is not part of a schema"));
        };
        self.budget.spend((base.len() + reference.len()) / 8)?;
        Ok((*root, join(base, path), fragment))
    }

    /// Where the value of a keyword such as `$ref` leads.
    pub fn resolve(&self, keyword: &str, node: NodeId) -> Outcome<NodeId> {
        if keyword != "$ref" && self.dynamic_resources > 1 {
            return Err(Fault::unsupported(
                "a choice among dynamic anchors is not supported; use $ref",
            ));
        }
        let lost = |message| Fault::new(ErrorKind::Reference, message);
        let (root, uri, fragment) =
            self.absolute(self.scopes[node as usize], self.document.text(node)?)?;
        let anchor = (root, format!("{uri}#{fragment}"));
        let resource = self.targets.get(&(root, uri));
        let resource =
            resource.ok_or(lost("other documents are never fetched; copy this one into $defs"))?;
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            let pointer = percent_encoding::percent_decode_str(fragment).decode_utf8().ok();
            pointer.and_then(|pointer| self.document.follow(*resource, &pointer))
        } else {
            self.targets.get(&anchor).copied()
        };
        target.ok_or(lost("this reference leads to nothing"))
    }
}

/// Resolves a URI without a fragment against a base, as section 5.2 of RFC 3986 does.
fn join(base: &str, reference: &str) -> String {
    if reference.is_empty() {
        return base.into();
    }
    let scheme_end = |uri: &str| uri.find([':', '/', '?']).filter(|&at| uri[at..].starts_with(':'));
    let base = base.split('?').next().unwrap_or(base);
    let after_scheme = scheme_end(base).map_or(0, |at| at + 1);
    let after_host = match base[after_scheme..].strip_prefix("//") {
        Some(rest) => after_scheme + 2 + rest.find('/').unwrap_or(rest.len()),
        None => after_scheme,
    };
    if scheme_end(reference).is_some() {
        return reference.into();
    } else if reference.starts_with("//") {
        return format!("{}{reference}", &base[..after_scheme]);
    }
    let (origin, path) = base.split_at(after_host);
    let mut segments: Vec<_> = path.split('/').collect();
    if reference.starts_with('/') {
        segments.clear();
    } else if !path.is_empty() || !origin.contains("//") {
        segments.pop();
    }
    for segment in reference.split('/') {
        match segment {
            "." => {}
            ".." => drop(segments.pop_if(|last| !last.is_empty())),
            _ => segments.push(segment),
        }
    }
    format!("{origin}{}", segments.join("/"))
}
