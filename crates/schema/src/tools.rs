//! Tool calls, and thinking before an answer: free text, until a tag starts JSON.

use alloc::vec::Vec;

use crate::budget::Budget;
use crate::collections::Set;
use crate::emit::Emitter;
use crate::error::{Error, Fault, Outcome};
use crate::graph::{Expr, Graph};
use crate::json::{Document, NodeId, ROOT, Value};
use crate::reduce::shape::Type;
use crate::{Compiled, Compiler};

/// Where a tool may have its arguments' schema: OpenAI's, Anthropic's and MCP's names.
const SCHEMA_KEYS: [&str; 3] = ["parameters", "input_schema", "inputSchema"];

/// How a model writes tool calls, and how many it may.
///
/// A tag matches its text, however tokens spell it, and a special token of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calls<'t> {
    begin: &'t str,
    end: &'t str,
    is_required: bool,
    is_parallel: bool,
}

impl<'t> Calls<'t> {
    /// Free text with any number of calls in it, each between these tags. `end` may be empty.
    #[must_use]
    pub const fn between(begin: &'t str, end: &'t str) -> Self {
        Self { begin, end, is_required: false, is_parallel: true }
    }

    /// Whether the text must be calls and nothing else. Then `begin` may be empty too.
    #[must_use]
    pub const fn required(self, is_required: bool) -> Self {
        Self { is_required, ..self }
    }

    /// Whether there may be more than one call. If not, the text ends with the first.
    #[must_use]
    pub const fn parallel(self, is_parallel: bool) -> Self {
        Self { is_parallel, ..self }
    }

    /// The whole text, given the JSON of one call.
    fn around(self, call: Expr, blank: Expr, graph: &mut Graph) -> Expr {
        let [after_begin, before_end] =
            [self.begin, self.end].map(|tag| if tag.is_empty() { Expr::EMPTY } else { blank });
        let (whole, end) = (graph.forward(), graph.tag(self.end));
        let more = match (self.is_parallel, self.is_required) {
            (false, _) => Expr::EMPTY,
            (true, false) => whole,
            (true, true) => {
                let another = graph.sequence(&[blank, whole]);
                graph.optional(another)
            }
        };
        let rest = graph.sequence(&[after_begin, call, before_end, end, more]);
        let body = if self.is_required {
            let begin = graph.tag(self.begin);
            graph.sequence(&[begin, rest])
        } else {
            graph.free_text(self.begin, rest, true)
        };
        graph.define(whole, body);
        whole
    }
}

struct Tool<'d> {
    name: &'d str,
    schema: Option<NodeId>,
}

impl Compiler {
    /// Text with calls such as `{"name": "forecast", "arguments": {"city": "Oslo"}}`, in which the
    /// name picks the arguments' schema.
    ///
    /// `json` is an OpenAI-style list of tools, or a request that has one under `tools`. A tool is
    /// `{"name", "parameters"}`, bare or under `function`.
    ///
    /// # Errors
    /// As [`Self::schema`], and if the list is empty, a name repeats or a tag cannot be a trigger.
    pub fn tools(self, json: &str, calls: Calls<'_>) -> Result<Compiled, Error> {
        let document = Document::parse(json)?;
        let tools = read(&document).map_err(|fault| fault.within(&document))?;
        let roots: Vec<_> = tools.iter().filter_map(|tool| tool.schema).collect();
        self.compile(&document, &roots, &mut |emitter, budget| {
            let call = call(emitter, &tools, budget)?;
            Ok(calls.around(call, emitter.blank, &mut emitter.graph))
        })
    }

    /// Free text up to a tag such as `</think>`, and then JSON that is valid under the schema.
    ///
    /// # Errors
    /// As [`Self::schema`], and if the tag is empty or over 512 bytes.
    pub fn schema_after(self, tag: &str, json: &str) -> Result<Compiled, Error> {
        self.compile(&Document::parse(json)?, &[ROOT], &mut |emitter, _| {
            let parts = [emitter.blank, emitter.schema(ROOT)];
            let answer = emitter.graph.sequence(&parts);
            Ok(emitter.graph.free_text(tag, answer, false))
        })
    }
}

fn read<'d>(document: &'d Document<'_>) -> Outcome<Vec<Tool<'d>>> {
    let list = document.get(ROOT, "tools").unwrap_or(ROOT);
    let (mut tools, mut names) = (Vec::new(), Set::default());
    for &entry in document.items(list)? {
        let tool = document.get(entry, "function").unwrap_or(entry);
        let place =
            document.get(tool, "name").ok_or(Fault::invalid("a tool needs a name").at(tool))?;
        let name = document.text(place)?;
        if !names.insert(name) {
            return Err(Fault::invalid("an earlier tool has this name; rename one").at(place));
        }
        let schema = SCHEMA_KEYS.iter().find_map(|key| document.get(tool, key));
        tools.push(Tool {
            name,
            schema: schema.filter(|&it| !matches!(document.value(it), Value::Null)),
        });
    }
    if tools.is_empty() {
        Err(Fault::invalid("give at least one tool").at(list))
    } else {
        Ok(tools)
    }
}

fn call(emitter: &mut Emitter<'_>, tools: &[Tool<'_>], budget: &Budget) -> Outcome<Expr> {
    let (blank, colon, comma) = (emitter.blank, emitter.separator(":"), emitter.separator(","));
    let [open, close] = ["{", "}"].map(|brace| emitter.graph.text(brace));
    let key = emitter.quoted("arguments");
    let between = emitter.graph.sequence(&[comma, key, colon]);
    let mut options = Vec::new();
    for tool in tools {
        let arguments = match tool.schema {
            Some(schema) => {
                let term = emitter.reducer.term(schema, true);

                emitter.values_of_type(term, Some(Type::Object))
            }
            None => emitter.graph.sequence(&[open, blank, close]),
        };
        let name = emitter.quoted(tool.name);
        options.push(emitter.graph.sequence(&[name, between, arguments]));
    }
    emitter.finish()?;
    if let Some(index) = emitter.graph.first_dead(&options, budget)? {
        let message = "a tool's arguments are an object, and none can be written for this";
        return Err(Fault::unsupported(message).at(tools[index].schema.unwrap_or(ROOT)));
    }
    let parts =
        [open, blank, emitter.quoted("name"), colon, emitter.graph.choice(&options), blank, close];
    Ok(emitter.graph.sequence(&parts))
}
