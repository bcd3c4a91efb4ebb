//! Words as flags and their values.

use super::error::{FlagError, Problem};
use super::kind::Kind;
use super::table::{Setting, TABLE};

/// The words of a command that are still to be read.
#[derive(Clone, Debug)]
pub struct Arguments<I> {
    words: I,
}

impl<'a, I: Iterator<Item = &'a str>> Arguments<I> {
    /// The program's name must not be among the `words`.
    pub fn new(words: impl IntoIterator<IntoIter = I>) -> Self {
        Self { words: words.into_iter() }
    }

    /// The value of the flag just read: what follows its `=`, or else the next word.
    ///
    /// # Errors
    ///
    /// If there is neither.
    pub fn value(&mut self, flag: Argument<'a>) -> Result<&'a str, FlagError<'a>> {
        flag.attached.or_else(|| self.words.next()).ok_or(Problem::NoValue(None).of(flag.name))
    }

    /// [`Self::value`], converted by `parse`.
    ///
    /// # Errors
    ///
    /// Also if `parse` gives `None`. The message then ends in "expected" and `expected`.
    pub fn parse<T>(
        &mut self,
        flag: Argument<'a>,
        expected: &'static str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, FlagError<'a>> {
        let value = self.value(flag)?;
        parse(value).ok_or(Problem::Unexpected { value, expected }.of(flag.name))
    }

    /// Gives each sampling flag, as typed, and its value to `set`, up to the first other argument.
    pub(super) fn read_settings(
        &mut self,
        mut set: impl FnMut(&'static Setting, &'a str, &'a str) -> Result<(), Problem<'a>>,
    ) -> Result<Option<Argument<'a>>, FlagError<'a>> {
        while let Some(flag) = self.words.next().map(Argument::new) {
            let Some(setting) = TABLE.iter().find(|setting| flag.is(setting.flags)) else {
                return Ok(Some(flag));
            };
            let value = match setting.kind {
                Kind::IgnoreEos => Ok(flag.attached.unwrap_or_default()),
                kind => self.value(flag).map_err(|_| Problem::NoValue(Some(kind))),
            };
            let outcome = value.and_then(|value| set(setting, flag.name, value));
            outcome.map_err(|problem| problem.of(flag.name))?;
        }
        Ok(None)
    }
}

/// A flag, or a word that stands alone, such as a file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    pub(super) name: &'a str,
    pub(super) attached: Option<&'a str>,
}

impl<'a> Argument<'a> {
    pub(super) fn new(word: &'a str) -> Self {
        let equals = word.bytes().position(|byte| byte == b'=');
        match equals.and_then(|at| word.split_at_checked(at)) {
            Some((name, value)) if word.starts_with('-') => Self { name, attached: value.get(1..) },
            _ => Self { name: word, attached: None },
        }
    }

    /// Whether it is one of these flags. As in llama.cpp, `_` may be typed for `-` after `--`.
    pub fn is(&self, flags: &[&str]) -> bool {
        let is_long = self.name.starts_with("--");
        let dashed = self.name.bytes().map(|b| if is_long && b == b'_' { b'-' } else { b });
        flags.iter().any(|flag| flag.bytes().eq(dashed.clone()))
    }

    /// The word, unless it is a flag.
    pub fn operand(&self) -> Option<&'a str> {
        (!self.name.starts_with('-')).then_some(self.name)
    }

    /// The error for an argument that the front end does not know either.
    pub fn unknown(&self) -> FlagError<'a> {
        if self.operand().is_some() { Problem::Stray } else { Problem::UnknownFlag }.of(self.name)
    }
}
