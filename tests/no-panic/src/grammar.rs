//! Calls all of the grammar, vocabulary and stop API on inputs that the optimiser cannot see.

use core::hint::black_box;

use picosampler::grammar::{Compiler, Grammar, Matcher};
use picosampler::stop::StopMatcher;
use picosampler::vocabulary::Vocabulary;

/// A slice of unknown length and contents.
fn unknown<'a, T>() -> &'a mut [T] {
    black_box(&mut [])
}

pub fn exercise() {
    stops();
    let built = Vocabulary::build(black_box(0), |_| unknown(), unknown(), unknown());
    black_box((&built, Vocabulary::table_size(black_box(0), black_box(0))));
    let Ok(vocabulary) = black_box(Vocabulary::from_bytes(unknown())) else {
        return;
    };
    look_up(vocabulary);

    let compiler = Compiler::new().root(black_box("")).vocabulary(vocabulary);
    black_box(&compiler.compile(unknown::<u8>(), unknown()));
    black_box(&Grammar::compile(unknown::<u8>(), unknown()));
    black_box(Grammar::storage_bound(black_box(0)));
    let Ok(grammar) = black_box(Grammar::from_bytes(unknown())) else {
        return;
    };
    black_box(grammar.as_bytes());

    if let Ok(matcher) = black_box(Matcher::new(grammar, vocabulary, unknown::<u16>())) {
        follow(matcher);
    }
    if let Ok(matcher) = black_box(Matcher::new(grammar, vocabulary, [0; 64])) {
        follow(matcher.clone());
    }
}

fn look_up(vocabulary: Vocabulary<'_>) {
    black_box((vocabulary.as_bytes(), vocabulary.token_count(), vocabulary.mask_words()));
    black_box((vocabulary.bytes(black_box(0)), vocabulary.is_end(black_box(0))));
    black_box((vocabulary.end_tokens().last(), vocabulary.find(unknown())));
    black_box(&vocabulary.encode(unknown(), unknown()));
    vocabulary.dry_breakers(black_box(""), |breaker| _ = black_box(breaker));
}

fn follow<S: AsRef<[u16]> + AsMut<[u16]>>(mut matcher: Matcher<'_, S>) {
    black_box(&matcher.allows(black_box(0)));
    black_box(&matcher.fill_mask(unknown()));
    black_box(&matcher.accept(black_box(0)));
    black_box((matcher.is_complete(), matcher.saved_size()));
    black_box(&matcher.save(unknown()));
    black_box(&matcher.restore(unknown()));
    let lazy = matcher.lazy_mask();
    black_box(black_box(&lazy).allows(black_box(0)));
    black_box(&lazy.finish());
    black_box(&mut matcher).reset();
}

fn stops() {
    if let Ok(mut stops) = black_box(StopMatcher::new(unknown(), unknown())) {
        black_box(stops.push(black_box(0), unknown()));
        black_box(&mut stops).reset();
    }
}
