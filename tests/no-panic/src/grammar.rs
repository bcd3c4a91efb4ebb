//! Calls all of the grammar, vocabulary and stop API on inputs that the optimiser cannot see.

use core::hint::black_box;

use picosampler::grammar::{
    Builder, BuilderError, Compiler, Constrained, Grammar, Matcher, Trigger,
};
use picosampler::stop::StopMatcher;
use picosampler::vocabulary::{Token, Vocabulary};
use picosampler::{Chain, Mask, Request, Sampler};

use crate::{any, keep};

/// A slice of unknown length and contents.
fn unknown<'a, T>() -> &'a mut [T] {
    black_box(&mut [])
}

pub fn exercise() {
    let built = Vocabulary::build(any(), |_| unknown(), unknown(), unknown());
    keep(Vocabulary::build_named(any(), |_| black_box(Token::Special(&[])), unknown(), unknown()));
    keep(Vocabulary::build_from_llama2c(unknown(), unknown(), unknown()));
    keep(Vocabulary::from_trusted_bytes(unknown()));
    keep((&built, Vocabulary::table_size(any(), any())));
    let Ok(vocabulary) = black_box(Vocabulary::from_bytes(unknown())) else {
        return;
    };
    look_up(vocabulary);
    stops(vocabulary);

    let compiler = Compiler::new().root(any()).vocabulary(vocabulary);
    keep(compiler.compile(unknown::<u8>(), unknown()));
    keep(Grammar::compile(unknown::<u8>(), unknown()));
    keep(Grammar::storage_bound(any()));
    let Ok(grammar) = black_box(Grammar::from_bytes(unknown())) else {
        return;
    };
    keep((grammar.as_bytes(), grammar.limit_words()));
    keep((Trigger::text(any()), Trigger::token(any(), vocabulary)));
    keep((grammar.triggered(unknown(), unknown()), grammar.triggered_storage_bound(unknown())));
    keep(build(grammar));

    if let Ok(matcher) = black_box(Matcher::new(grammar, vocabulary, unknown::<u16>())) {
        follow(matcher);
    }
    if let Ok(matcher) = black_box(Matcher::new(grammar, vocabulary, [0; 64])) {
        follow(matcher.clone());
        if let Ok(mut sampler) = Sampler::new(black_box(Chain::new()), any()) {
            set_lists(&mut sampler, vocabulary);
            constrain(Constrained::without_grammar(sampler.clone()), matcher.clone());
            let lazy = Constrained::new(sampler, matcher.clone());
            constrain(lazy.clone().with_mask_buffer(unknown()), matcher.clone());
            constrain(lazy, matcher);
        }
    }
}

fn build(grammar: Grammar<'_>) -> Result<Grammar<'static>, BuilderError> {
    let mut builder = black_box(Builder::new(unknown())?);
    let rule = black_box(builder.rule()?);
    let class = builder.class(unknown().iter().cloned())?;
    let tokens = builder.tokens(unknown().iter().cloned())?;
    let pieces = black_box([builder.text(any())?, builder.call(rule)?, class]);
    let pieces = black_box([builder.choice(pieces)?, builder.repeat(tokens, any(), any())?]);
    let body = builder.sequence(pieces)?;
    builder.define(rule, black_box(body))?;
    builder.define_state(rule, unknown(), any())?;
    keep((builder.grammar(grammar), builder.tag(any()), builder.free_text(unknown(), any())));
    keep(builder.other_key(unknown(), rule));
    let root = builder.call(rule)?;
    black_box(builder).finish(black_box(root))
}

fn set_lists(sampler: &mut Sampler, vocabulary: Vocabulary<'_>) {
    keep(sampler.set_text_breakers(vocabulary, any::<&[&str]>()));
    keep(sampler.set_text_bias(vocabulary, any(), any::<&[(&str, f32)]>()));
    keep(sampler.set_nth_bias_from(any(), |add| add(any())));
    keep(sampler.set_nth_breakers_from(any(), |add| add(any())));
}

fn constrain<'a, B: AsMut<[u32]>>(
    sampler: Constrained<'a, [u16; 64], B>,
    other: Matcher<'a, [u16; 64]>,
) {
    let mut sampler = black_box(sampler);
    let request = || black_box(Request::new(any::<&[f32]>()));
    keep(sampler.sample(any::<&[f32]>()));
    keep(sampler.sample_with(request()));
    keep(sampler.sample_and(request(), |_, candidates| candidates.count()));
    if let Ok(mut step) = black_box(sampler.begin(any())) {
        keep((step.push(any(), any::<&[f32]>()), step.finish()));
    }
    if let Ok(mut step) = black_box(sampler.begin_with(black_box(Request::pushed(any())))) {
        keep((step.push(any(), any::<&[f32]>()), step.finish()));
    }
    keep(sampler.accept(any(), any()));
    keep(sampler.accept_with(any(), any(), &[]));
    keep((sampler.is_complete(), sampler.sampler(), sampler.matcher()));
    keep(sampler.matcher_mut());
    keep(sampler.sampler_mut());
    keep(sampler.saved_size());
    keep(sampler.save(unknown()));
    keep(sampler.restore(unknown()));
    sampler.reset();
    keep(sampler.set_matcher(black_box(Some(other))).map(Matcher::into_storage));
    keep(sampler.into_parts());
}

fn look_up(vocabulary: Vocabulary<'_>) {
    keep((vocabulary.as_bytes(), vocabulary.token_count(), vocabulary.mask_words()));
    keep((vocabulary.bytes(any()), vocabulary.name(any()), vocabulary.is_end(any())));
    keep((vocabulary.end_tokens().last(), vocabulary.find(unknown::<u8>())));
    keep(vocabulary.encode(unknown::<u8>(), unknown()));
    vocabulary.dry_breakers(any(), |breaker| keep(breaker));
}

fn follow<S: AsRef<[u16]> + AsMut<[u16]>>(mut matcher: Matcher<'_, S>) {
    keep(matcher.allows(any()));
    keep(matcher.fill_mask(unknown()));
    keep(matcher.accept(any()));
    keep((matcher.set_limit(any()), matcher.tokens_left()));
    keep((matcher.forced_bytes(unknown()), matcher.forced_tokens(unknown())));
    keep((matcher.is_complete(), matcher.saved_size()));
    keep(matcher.save(unknown()));
    keep(matcher.restore(unknown()));
    let lazy = matcher.lazy_mask();
    keep((black_box(&lazy).allows(any()), lazy.next_run(any()), lazy.check()));
    keep(lazy.finish());
    black_box(&mut matcher).reset();
}

fn stops(vocabulary: Vocabulary<'_>) {
    if let Ok(mut stops) = black_box(StopMatcher::new(unknown(), unknown())) {
        keep(stops.push(any(), unknown()));
        keep(stops.push_special(any(), unknown()));
        keep(stops.push_token(vocabulary, any()));
        black_box(&mut stops).reset();
    }
}
