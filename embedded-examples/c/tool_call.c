/* A call that fits tool-call.schema.json, and ends within 48 tokens. */
#include <picosampler.h>

#include "sampling.h"

static picosampler_sampler sampler[PICOSAMPLER_SAMPLER_CELLS(64, 64, 0)];
static picosampler_vocabulary vocabulary[PICOSAMPLER_VOCABULARY_CELLS];
static uint16_t storage[2048];

bool start_text(const struct setup *setup) {
    picosampler_chain chain[PICOSAMPLER_CHAIN_CELLS];
    picosampler_grammar grammar[PICOSAMPLER_GRAMMAR_CELLS];
    return !picosampler_chain_init(chain, sizeof chain) && !picosampler_chain_top_k(chain, 40) &&
           !picosampler_chain_temperature(chain, setup->temperature) &&
           !picosampler_chain_dist(chain) &&
           !picosampler_init(sampler, sizeof sampler, 64, 64, 0, chain, setup->seed) &&
           !picosampler_vocabulary_load_trusted(vocabulary, sizeof vocabulary, setup->vocabulary,
                                                setup->vocabulary_size) &&
           !picosampler_grammar_load(grammar, sizeof grammar, setup->grammar,
                                     setup->grammar_size) &&
           !picosampler_set_grammar(sampler, grammar, vocabulary, storage, 2048) &&
           !picosampler_set_limit(sampler, 48);
}

bool next_piece(const float *logits, size_t count, struct piece *piece) {
    return !picosampler_sample(sampler, logits, count, &piece->token) &&
           !picosampler_accept(sampler, piece->token) &&
           !picosampler_vocabulary_is_end(vocabulary, piece->token, &piece->is_end) &&
           !picosampler_vocabulary_bytes(vocabulary, piece->token, &piece->bytes, &piece->length);
}
