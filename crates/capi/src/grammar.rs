//! A compiled grammar. `sampler::constraint` follows one.

use core::ffi::{c_char, c_void};

use picosampler::grammar::{Compiler, Grammar, Trigger};

use crate::fault::{Fault, Noted, Status};
use crate::object::{self, Cell, Kind};
use crate::pointer;
use crate::vocabulary::{PICOSAMPLER_TABLE_WORDS_, VocabularyCell};

/// The most triggers of one grammar.
pub const PICOSAMPLER_MAX_TRIGGERS: usize = 16;

/// The texts that a sampler may write. It keeps its table, and any number of samplers and threads
/// may share it.
#[repr(C)]
pub struct GrammarCell {
    opaque: u64,
}

impl Cell for GrammarCell {
    type Body = Grammar<'static>;
    const KIND: Kind = Kind::Grammar;
    const WORDS: usize = PICOSAMPLER_TABLE_WORDS_;
}

/// Sets up a grammar from the table that `picosampler compile` made of GBNF or a JSON Schema.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_grammar_load(
    grammar: *mut GrammarCell,
    size: usize,
    table: *const c_void,
    table_size: usize,
) -> Status {
    object::set_up(grammar, size, |note| {
        Grammar::from_bytes(pointer::slice(table.cast(), table_size)?).noted(note)
    })
}

/// Sets up a grammar from `length` bytes of GBNF. `root` names its first rule; NULL is "root".
/// `vocabulary` is for tokens written as `<text>`, and may be NULL. It keeps only `storage`: 2.5 KB
/// do for JSON, and 37 times the length and 512 bytes for any text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_grammar_compile(
    grammar: *mut GrammarCell,
    size: usize,
    text: *const c_char,
    length: usize,
    root: *const c_char,
    vocabulary: *const VocabularyCell,
    storage: *mut c_void,
    storage_size: usize,
) -> Status {
    object::set_up(grammar, size, |note| {
        let mut compiler = Compiler::new();
        if !root.is_null() {
            // No rule has the empty name.
            compiler = compiler.root(str::from_utf8(pointer::text(root)?).unwrap_or_default());
        }
        if let Some(vocabulary) = object::read_optional(vocabulary)? {
            pointer::storage(storage.cast(), storage_size, vocabulary.as_bytes())?;
            compiler = compiler.vocabulary(*vocabulary);
        }
        let text = pointer::slice(text.cast(), length)?;
        compiler.compile(text, pointer::storage(storage.cast(), storage_size, text)?).noted(note)
    })
}

/// Sets up a grammar of free text, in which each of the `triggers` is followed by a text of `inner`.
/// A trigger fires however tokens spell it, and on a special token of that name. It keeps only
/// `storage`, which must be a few KB larger than the table of `inner`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn picosampler_grammar_triggered(
    grammar: *mut GrammarCell,
    size: usize,
    inner: *const GrammarCell,
    triggers: *const *const c_char,
    count: usize,
    storage: *mut c_void,
    storage_size: usize,
) -> Status {
    object::set_up(grammar, size, |note| {
        let (inner, mut list) =
            (object::read(inner)?, heapless::Vec::<_, PICOSAMPLER_MAX_TRIGGERS>::new());
        for text in pointer::texts(triggers, count)? {
            let added =
                str::from_utf8(text.as_ref()).is_ok_and(|it| list.push(Trigger::text(it)).is_ok());
            added.then_some(()).ok_or(Fault::Triggers)?;
        }
        let storage = pointer::storage(storage.cast(), storage_size, inner.as_bytes())?;
        inner.triggered(&list, storage).noted(note)
    })
}
