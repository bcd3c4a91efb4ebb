//! The flags that name a JSON Schema, a pattern, a choice or tools, for `compile` and `generate`.

use picosampler_schema::{Calls, Compiler};

use crate::command::{Failure, remark};

pub const HELP: &str = "  \
  --json-schema, -j FILE|JSON     JSON that is valid under this schema
  --json-object                   any JSON object
  --regex PATTERN                 text that an ECMAScript pattern matches as a whole
  --regex-flags FLAGS             its flags: i, s, u [u]
  --choice TEXT                   one of these texts; may be repeated
  --tools FILE|JSON               free text with calls to an OpenAI-style list of tools
  --begin TAG, --end TAG          around each call [<tool_call>, </tool_call>]
  --required, --single            only calls; at most one call
  --after TAG                     free text up to this tag, then the schema's JSON
  --whitespace N, --compact       most blanks between JSON's tokens [32]; none
  --no-undeclared-keys            only the keys that an object's schema provides for
  --decimal-multiples             every multiple of a step such as 0.01
";

/// JSON that is given in place, or its file.
pub enum Json {
    Text(String),
    File(String),
}

pub enum Source {
    Schema(Json),
    Tools(Json),
    Pattern(String),
    Choice(Vec<String>),
}

/// What a command's words say.
#[derive(Default)]
pub struct Options<'a> {
    pub source: Option<Source>,
    /// The other flags of [`HELP`], each with its value if it takes one.
    modifiers: Vec<(&'a str, &'a str)>,
}

impl Json {
    fn of(word: &str) -> Self {
        let is_json = word.trim_start().starts_with(['{', '[']) || matches!(word, "true" | "false");
        if is_json { Self::Text(word.into()) } else { Self::File(word.into()) }
    }

    fn read(&self) -> Result<String, String> {
        match self {
            Self::Text(text) => Ok(text.clone()),
            Self::File(path) => files::text::read(path, Compiler::MAX_TEXT_BYTES),
        }
    }
}

impl Source {
    /// What to call it in a message.
    pub fn name(&self) -> &str {
        match self {
            Self::Schema(Json::File(path)) | Self::Tools(Json::File(path)) => path,
            Self::Schema(_) => "the schema",
            Self::Tools(_) => "the list of tools",
            Self::Pattern(_) => "the pattern",
            Self::Choice(_) => "the choice",
        }
    }

    fn takes(&self, modifier: &str) -> bool {
        match modifier {
            "--regex-flags" => matches!(self, Self::Pattern(_)),
            "--begin" | "--end" | "--required" | "--single" => matches!(self, Self::Tools(_)),
            "--after" => matches!(self, Self::Schema(_)),
            _ => matches!(self, Self::Schema(_) | Self::Tools(_)),
        }
    }
}

impl<'a> Options<'a> {
    /// Also returns the other words. The flags in `takes_text` have a value that may look like a flag.
    pub fn take(words: &[&'a str], takes_text: &[&str]) -> Result<(Self, Vec<&'a str>), Failure> {
        let (mut this, mut others) = (Self::default(), Vec::new());
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            let (flag, joined) = word.split_once('=').map_or((word, None), |it| (it.0, Some(it.1)));
            let mut value = || {
                let value = joined.or_else(|| words.next());
                value.ok_or_else(|| Failure::usage(format_args!("{flag} needs a value")))
            };
            match flag {
                "--json-schema" | "-j" => this.set(Source::Schema(Json::of(value()?)))?,
                "--json-schema-file" | "-jf" => {
                    this.set(Source::Schema(Json::File(value()?.into())))?
                }
                "--tools" => this.set(Source::Tools(Json::of(value()?)))?,
                "--regex" => this.set(Source::Pattern(value()?.into()))?,
                "--choice" => this.set(Source::Choice(vec![value()?.into()]))?,
                "--regex-flags" | "--begin" | "--end" | "--after" | "--whitespace" => {
                    this.modifiers.push((flag, value()?));
                }
                _ => match word {
                    "--json-object" => {
                        this.set(Source::Schema(Json::of(r#"{"type":"object"}"#)))?
                    }
                    "--compact" => this.modifiers.push(("--whitespace", "0")),
                    "--required" | "--single" | "--no-undeclared-keys" | "--decimal-multiples" => {
                        this.modifiers.push((word, ""));
                    }
                    _ => {
                        others.push(word);
                        others.extend(takes_text.contains(&word).then(|| words.next()).flatten());
                    }
                },
            }
        }
        Ok((this, others))
    }

    fn set(&mut self, source: Source) -> Result<(), Failure> {
        match (&mut self.source, source) {
            (Some(Source::Choice(texts)), Source::Choice(more)) => texts.extend(more),
            (Some(_), _) => {
                return Err(Failure::usage("give one schema, pattern, choice or list of tools"));
            }
            (none, source) => *none = Some(source),
        }
        Ok(())
    }

    fn modifier(&self, flag: &str) -> Option<&'a str> {
        self.modifiers.iter().rfind(|it| it.0 == flag).map(|it| it.1)
    }

    /// The source's table, if there is a source. Warnings go to standard error.
    pub fn compile(&self) -> Result<Option<Vec<u8>>, Failure> {
        let is_idle = |flag| self.source.as_ref().is_none_or(|source| !source.takes(flag));
        if let Some((flag, _)) = self.modifiers.iter().find(|it| is_idle(it.0)) {
            let flag = if *flag == "--whitespace" { "--whitespace or --compact" } else { flag };
            return Err(Failure::usage(format_args!("{flag} has nothing to act on; see --help")));
        }
        let Some(source) = &self.source else { return Ok(None) };
        let is_set = |flag| self.modifier(flag).is_some();
        let mut compiler = Compiler::new()
            .undeclared_keys(!is_set("--no-undeclared-keys"))
            .decimal_multiples(is_set("--decimal-multiples"));
        if let Some(most) = self.modifier("--whitespace") {
            let most = most.parse().map_err(|_| Failure::usage("--whitespace takes 0 to 255"))?;
            compiler = compiler.whitespace(most);
        }
        let refusal = |cause: String| Failure::Refused(format!("{}: {cause}", source.name()));
        let compiled = match source {
            Source::Schema(json) => {
                let json = json.read().map_err(refusal)?;
                self.modifier("--after")
                    .map_or_else(|| compiler.schema(&json), |tag| compiler.schema_after(tag, &json))
            }
            Source::Tools(json) => {
                let begin = self.modifier("--begin").unwrap_or("<tool_call>");
                let calls = Calls::between(begin, self.modifier("--end").unwrap_or("</tool_call>"));
                let calls = calls.required(is_set("--required")).parallel(!is_set("--single"));
                compiler.tools(&json.read().map_err(refusal)?, calls)
            }
            Source::Pattern(pattern) => {
                compiler.pattern(pattern, self.modifier("--regex-flags").unwrap_or("u"))
            }
            Source::Choice(texts) => {
                compiler.choice(&Vec::from_iter(texts.iter().map(String::as_str)))
            }
        };
        let compiled = compiled.map_err(|error| refusal(error.to_string()))?;
        for warning in compiled.warnings() {
            remark(format_args!("warning: {}: {warning}\n", source.name()));
        }
        Ok(Some(compiled.into_bytes()))
    }
}
