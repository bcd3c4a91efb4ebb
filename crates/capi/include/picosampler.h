/* picosampler turns a language model's logits into the next token, without a heap.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Objects   An object is an array of its type, as long as its CELLS macro says. The call that sets
 *           it up takes its size in bytes. If that call fails, the object is not set up. An object
 *           needs no freeing, cannot be copied or moved, and serves one thread at a time.
 * Statuses  Every call returns one, and picosampler_message says what to change. Any other call
 *           that fails changes nothing.
 * Pointers  One may be NULL where its count is 0, or where that is stated. It must reach as far as
 *           its count says, and what a call writes must not overlap what it reads.
 * Lending   What a call "keeps" is used in place. It must stay where it is, unchanged, for as long
 *           as the object uses it.
 * Structs   One that starts with `size` may gain members, whose zero will mean what it does now.
 *           Set `size` to its sizeof, and zero what you do not use. The others stay as they are.
 * Callbacks One may use any object but the sampler that calls it. If it never returns, as with
 *           longjmp or a deleted task, zero that sampler before you set it up again.
 *
 * Link with --gc-sections: firmware then holds only the stages and calls that it names.
 */

#ifndef PICOSAMPLER_H
#define PICOSAMPLER_H

/* Made by cbindgen from crates/capi. Edit that, and run `cargo xtask c-header`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The length of a picosampler_sampler array.
 *
 * `candidates` is a cache: it changes the speed and never the token. Make it at least 1, and at
 * least your top_k; 64 suits most chains. `history` is the longest window of any stage, at most
 * 65,535 tokens. `lists` is the words for picosampler_set_bias and its kin, and may be 0.
 */
#define PICOSAMPLER_SAMPLER_CELLS(candidates, history, lists) \
    (PICOSAMPLER_CELLS_(PICOSAMPLER_SAMPLER_WORDS_) + (candidates) + (history) + ((lists) + 1) / 2)
/** The length of a picosampler_chain array. */
#define PICOSAMPLER_CHAIN_CELLS PICOSAMPLER_CELLS_(PICOSAMPLER_CHAIN_WORDS_)
/** The length of a picosampler_vocabulary array. */
#define PICOSAMPLER_VOCABULARY_CELLS PICOSAMPLER_CELLS_(PICOSAMPLER_TABLE_WORDS_)
/** The length of a picosampler_grammar array. */
#define PICOSAMPLER_GRAMMAR_CELLS PICOSAMPLER_CELLS_(PICOSAMPLER_TABLE_WORDS_)
/** The length of a picosampler_stops array. */
#define PICOSAMPLER_STOPS_CELLS PICOSAMPLER_CELLS_(PICOSAMPLER_STOPS_WORDS_)
/** The length of a picosampler_step array. */
#define PICOSAMPLER_STEP_CELLS PICOSAMPLER_CELLS_(PICOSAMPLER_STEP_WORDS_ * sizeof(void *) / 4)

/* Names that end in an underscore are private. The lengths may change between versions. */
#define PICOSAMPLER_CELLS_(words) ((words) * sizeof(void *) / 8)

/**
 * This header's version: 10,000 × major + 100 × minor + patch. A later one only adds to it.
 */
#define PICOSAMPLER_VERSION 101

#define PICOSAMPLER_CHAIN_WORDS_ 128

/**
 * As a window (`last_n`): as many tokens as the sampler's history holds.
 */
#define PICOSAMPLER_WHOLE_HISTORY 4294967295

/**
 * The tokens that end a text. For picosampler_set_tokens.
 */
#define PICOSAMPLER_LIST_END_TOKENS 16

/**
 * The encoder's tokens, or the prompt of a model that has no encoder. For picosampler_set_tokens.
 */
#define PICOSAMPLER_LIST_ENCODER_INPUT 17

/**
 * Sequences that must not be completed. For picosampler_set_sequences.
 */
#define PICOSAMPLER_LIST_BANNED_SEQUENCES 19

/**
 * The tokens that the reply must not begin with. For picosampler_set_tokens.
 */
#define PICOSAMPLER_LIST_BEGIN_SUPPRESS 21

/**
 * The token that follows a decoder's start token. For picosampler_set_tokens.
 */
#define PICOSAMPLER_LIST_FORCED_FIRST 22

/**
 * Sequences of two: a position, and the token that is forced there. For picosampler_set_sequences.
 */
#define PICOSAMPLER_LIST_FORCED_PREFIX 23

/**
 * The token that ends a text of the maximum length. Several are equally likely. For
 * picosampler_set_tokens.
 */
#define PICOSAMPLER_LIST_FORCED_LAST 24

/**
 * The tokens of the tag that starts reasoning. For picosampler_set_tokens.
 */
#define PICOSAMPLER_LIST_REASONING_START 25

/**
 * Sequences that end reasoning. The first is the one that is forced. For
 * picosampler_set_sequences.
 */
#define PICOSAMPLER_LIST_REASONING_ENDS 26

/**
 * The tokens that are forced before the end tag. For picosampler_set_tokens.
 */
#define PICOSAMPLER_LIST_REASONING_MESSAGE 27

#define PICOSAMPLER_SAMPLER_WORDS_ 216

#define PICOSAMPLER_STEP_WORDS_ 640

/**
 * The most bytes in a line of flags.
 */
#define PICOSAMPLER_MAX_LINE 512

#define PICOSAMPLER_TABLE_WORDS_ 24

/**
 * The token's bytes are a name such as `<|im_end|>`, and no part of the text.
 */
#define PICOSAMPLER_TOKEN_SPECIAL 1

/**
 * The most triggers of one grammar.
 */
#define PICOSAMPLER_MAX_TRIGGERS 16

#define PICOSAMPLER_STOPS_WORDS_ 84

/**
 * What a call returns. Later versions may add failures.
 */
enum picosampler_status
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    /**
     * The call succeeded.
     */
    PICOSAMPLER_OK = 0,
    /**
     * No failure: a pushed step needs the same logits again.
     */
    PICOSAMPLER_AGAIN = 1,
    /**
     * A pointer is NULL or misaligned, its count is impossible, or two overlap.
     */
    PICOSAMPLER_BAD_POINTER = 2,
    /**
     * An object, a buffer or some storage is too small.
     */
    PICOSAMPLER_TOO_SMALL = 3,
    /**
     * An object was never set up, failed to be, has been moved, or is of another type.
     */
    PICOSAMPLER_NOT_SET_UP = 4,
    /**
     * The call cannot be made now.
     */
    PICOSAMPLER_WRONG_ORDER = 5,
    /**
     * A chain, a capacity, a flag, a list, a token limit or a stop string is wrong.
     */
    PICOSAMPLER_INVALID_CONFIG = 6,
    /**
     * The logits, a token or a struct is wrong.
     */
    PICOSAMPLER_INVALID_REQUEST = 7,
    /**
     * A table, a tokenizer or saved state is damaged, or of another kind.
     */
    PICOSAMPLER_INVALID_DATA = 8,
    /**
     * A grammar's text or its triggers are wrong.
     */
    PICOSAMPLER_INVALID_GRAMMAR = 9,
    /**
     * No token is left to choose from.
     */
    PICOSAMPLER_NO_CANDIDATES = 10,
    /**
     * The grammar does not allow the token.
     */
    PICOSAMPLER_FORBIDDEN_TOKEN = 11,
    /**
     * A stream's callback failed.
     */
    PICOSAMPLER_CALLBACK_FAILED = 12,
    /**
     * A fault of this library.
     */
    PICOSAMPLER_INTERNAL = 13,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum picosampler_status picosampler_status;
#else
typedef int32_t picosampler_status;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/**
 * How logits are stored. Give the address of picosampler_f32 or one of its kin.
 */
typedef struct picosampler_format picosampler_format;

/**
 * Up to 16 stages in any order, of which the last is a selector such as dist. The sampler that
 * gets the chain checks it and takes a copy, so it can lie on the stack.
 */
typedef struct picosampler_chain {
    uint64_t opaque;
} picosampler_chain;

/**
 * Turns logits into tokens. Sampling proposes a token, and accepting one commits it.
 */
typedef struct picosampler_sampler {
    uint64_t opaque;
} picosampler_sampler;

/**
 * Logits that lie in memory.
 */
typedef struct picosampler_row {
    size_t size;
    const struct picosampler_format *format;
    const void *values;
    size_t count;
    /**
     * An integer stands for (value - zero_point) * scale. For floats, leave both 0.
     */
    float scale;
    int32_t zero_point;
} picosampler_row;

/**
 * Writes `count` logits, from token `first` on, into `tile`. Any result but 0 fails the step.
 * It must return, and within a step give the same values each time that it is asked.
 */
typedef int (*picosampler_fill)(void *context, size_t first, void *tile, size_t count);

/**
 * Logits that a callback computes a tile at a time, so that the row never exists in memory.
 */
typedef struct picosampler_stream {
    size_t size;
    const struct picosampler_format *format;
    /**
     * The logits in the whole row.
     */
    size_t count;
    /**
     * Room for `tile_count` logits. Each `first` is a multiple of that; 32 suits a grammar.
     */
    void *tile;
    size_t tile_count;
    picosampler_fill fill;
    void *context;
    /**
     * As in picosampler_row.
     */
    float scale;
    int32_t zero_point;
} picosampler_stream;

/**
 * What to add to a token's logit. -INFINITY bans the token, and INFINITY forces it.
 */
typedef struct picosampler_bias {
    uint32_t token;
    float value;
} picosampler_bias;

/**
 * Tokens in a row.
 */
typedef struct picosampler_sequence {
    const uint32_t *tokens;
    size_t count;
} picosampler_sequence;

/**
 * Each token's bytes, and which tokens end a text. It keeps its table, and any number of samplers
 * and threads may share it.
 */
typedef struct picosampler_vocabulary {
    uint64_t opaque;
} picosampler_vocabulary;

/**
 * A token, and its place in the distribution.
 */
typedef struct picosampler_candidate {
    uint32_t token;
    /**
     * After the chain, temperature included.
     */
    float logit;
    /**
     * The natural logarithm.
     */
    float log_probability;
} picosampler_candidate;

/**
 * The distribution that a token came from. Under greedy, it is the one that reached the selector.
 */
typedef struct picosampler_report {
    size_t size;
    /**
     * Room for the `top_room` most probable candidates, best first. It may be 0.
     */
    struct picosampler_candidate *top;
    size_t top_room;
    /**
     * Written: how much of `top` is filled.
     */
    size_t top_count;
    /**
     * Written: how many candidates the chain left.
     */
    size_t count;
    /**
     * Written: the proposed token's probability.
     */
    float probability;
    /**
     * Written: the candidates' entropy, in nats.
     */
    float entropy;
} picosampler_report;

/**
 * The texts that a sampler may write. It keeps its table, and any number of samplers and threads
 * may share it.
 */
typedef struct picosampler_grammar {
    uint64_t opaque;
} picosampler_grammar;

/**
 * Memory for a pushed step, which takes logits as they come: from DMA or another core.
 */
typedef struct picosampler_step {
    uint64_t opaque;
} picosampler_step;

/**
 * One token, for picosampler_vocabulary_from_tokens.
 */
typedef struct picosampler_token_text {
    const char *bytes;
    size_t length;
    /**
     * 0 or PICOSAMPLER_TOKEN_SPECIAL.
     */
    uint32_t flags;
} picosampler_token_text;

/**
 * Watches a text for stop strings, across tokens and inside them.
 */
typedef struct picosampler_stops {
    uint64_t opaque;
} picosampler_stops;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * float.
 */
extern const struct picosampler_format picosampler_f32;

/**
 * IEEE half precision, as the bits in a uint16_t.
 */
extern const struct picosampler_format picosampler_f16;

/**
 * bfloat16, as the bits in a uint16_t.
 */
extern const struct picosampler_format picosampler_bf16;

/**
 * int8_t, with a scale.
 */
extern const struct picosampler_format picosampler_i8;

/**
 * int16_t, with a scale.
 */
extern const struct picosampler_format picosampler_i16;

/**
 * int32_t, with a scale.
 */
extern const struct picosampler_format picosampler_i32;

/**
 * Gives the PICOSAMPLER_VERSION that the archive was built with.
 */
picosampler_status picosampler_version(uint32_t *version);

/**
 * Copies out what went wrong and what to change, as a C string of UTF-8.
 *
 * `status` is what the last call on `object`, its first argument, returned. `object` may be NULL
 * or not set up; the message is then a general one. 256 bytes hold a message. If `size` does not,
 * the text is cut and the status is PICOSAMPLER_TOO_SMALL.
 */
picosampler_status picosampler_message(int32_t status,
                                       const void *object,
                                       char *buffer,
                                       size_t size);

/**
 * Sets up a chain with no stages.
 */
picosampler_status picosampler_chain_init(struct picosampler_chain *chain, size_t size);

/**
 * Sets the fewest candidates that the cut just added may keep.
 */
picosampler_status picosampler_chain_min_keep(struct picosampler_chain *chain, uint32_t count);

/**
 * Sets how many of the newest tokens the stage just added looks at.
 */
picosampler_status picosampler_chain_last_n(struct picosampler_chain *chain, uint32_t count);

/**
 * Applies the grammar and picosampler_set_mask. A chain without this stage applies them first.
 */
picosampler_status picosampler_chain_mask(struct picosampler_chain *chain);

/**
 * With c and u the log-softmax of the candidates and of picosampler_sample_guided's second row,
 * replaces x with u + `scale`·(c − u). A token that is NaN or −∞ in that row is removed. Off at 1.
 */
picosampler_status picosampler_chain_guidance(struct picosampler_chain *chain,
                                              float scale);

/**
 * Squeezes each logit x to `cap`·tanh(x / `cap`). Off at 0 and below.
 */
picosampler_status picosampler_chain_softcap(struct picosampler_chain *chain, float cap);

/**
 * Adds the bias list. A token's entries add up. A chain without this stage adds them first.
 * Further stages of this kind have lists of their own. See picosampler_set_bias.
 */
picosampler_status picosampler_chain_logit_bias(struct picosampler_chain *chain);

/**
 * Adds an entry's value to its last token when the history ends with its other tokens. Entries add
 * up, but of two with the same tokens only the later counts. See picosampler_set_sequence_bias.
 */
picosampler_status picosampler_chain_sequence_bias(struct picosampler_chain *chain);

/**
 * Rewards each token of the input, once: multiplies a positive logit by `r` and divides any other.
 * Off at 1. See PICOSAMPLER_LIST_ENCODER_INPUT.
 */
picosampler_status picosampler_chain_encoder_repetition_penalty(struct picosampler_chain *chain,
                                                                float r);

/**
 * Penalises the tokens among the newest `last_n`: divides a positive logit by `repeat` and
 * multiplies any other, then subtracts `frequency` per occurrence and `presence` once. Off at
 * `last_n` 0, or at (1, 0, 0).
 */
picosampler_status picosampler_chain_penalties(struct picosampler_chain *chain,
                                               uint32_t last_n,
                                               float repeat,
                                               float frequency,
                                               float presence);

/**
 * Subtracts `multiplier`·`base`^(L − `allowed_length`) from a token that would extend a repeat of
 * L ≥ `allowed_length` tokens among the newest `last_n`. No repeat reaches back over a breaker,
 * and a one-token breaker is never penalised. Off at `multiplier` 0, `base` below 1 or `last_n` 0.
 * See picosampler_set_breakers.
 */
picosampler_status picosampler_chain_dry(struct picosampler_chain *chain,
                                         float multiplier,
                                         float base,
                                         uint32_t allowed_length,
                                         uint32_t last_n);

/**
 * Bans the tokens that would repeat `n` tokens in a row of the history, or of the window that
 * `last_n` sets. Off at 0. picosampler_chain_last_n may follow it.
 */
picosampler_status picosampler_chain_no_repeat_ngram(struct picosampler_chain *chain, uint32_t n);

/**
 * Bans the tokens that would complete `n` tokens in a row of the input. Off at 0. See
 * PICOSAMPLER_LIST_ENCODER_INPUT.
 */
picosampler_status picosampler_chain_encoder_no_repeat_ngram(struct picosampler_chain *chain,
                                                             uint32_t n);

/**
 * Bans a sequence's last token when the history ends with its other tokens. Another spelling of
 * the same text passes. See PICOSAMPLER_LIST_BANNED_SEQUENCES.
 */
picosampler_status picosampler_chain_banned_sequences(struct picosampler_chain *chain);

/**
 * Bans each token whose text would complete a phrase, however that is split into tokens. Bytes are
 * compared, so case matters. See picosampler_set_banned_phrases.
 */
picosampler_status picosampler_chain_banned_phrases(struct picosampler_chain *chain);

/**
 * Bans the end tokens while the text, prompt included, has fewer than `n` tokens, unless the masks
 * allow nothing else. Off at 0. See PICOSAMPLER_LIST_END_TOKENS.
 */
picosampler_status picosampler_chain_min_length(struct picosampler_chain *chain, uint32_t n);

/**
 * The same while there are fewer than `n` new tokens. Off at 0. See PICOSAMPLER_LIST_END_TOKENS.
 */
picosampler_status picosampler_chain_min_new_tokens(struct picosampler_chain *chain, uint32_t n);

/**
 * With n new tokens beyond `start`, adds |x|·(`factor`ⁿ − 1) to each end token's logit x. Off at
 * `factor` 1. See PICOSAMPLER_LIST_END_TOKENS.
 */
picosampler_status picosampler_chain_length_ramp(struct picosampler_chain *chain,
                                                 uint32_t start,
                                                 float factor);

/**
 * Bans its tokens as the first new token, or as the first after those that are listed for
 * `forced_first` and `forced_prefix`. See PICOSAMPLER_LIST_BEGIN_SUPPRESS.
 */
picosampler_status picosampler_chain_begin_suppress(struct picosampler_chain *chain);

/**
 * Forces its token when the text has exactly one, which is a decoder's start token. See
 * PICOSAMPLER_LIST_FORCED_FIRST.
 */
picosampler_status picosampler_chain_forced_first(struct picosampler_chain *chain);

/**
 * Forces each entry's token at its position, counted from 0 with the prompt. Whisper's language
 * and task are given so. See PICOSAMPLER_LIST_FORCED_PREFIX.
 */
picosampler_status picosampler_chain_forced_prefix(struct picosampler_chain *chain);

/**
 * Allows `n` tokens after a start tag. If no end tag has come by then, it forces the message and
 * the first end tag. Each start tag brings a new budget. Off at UINT32_MAX. See
 * PICOSAMPLER_LIST_REASONING_START. See PICOSAMPLER_LIST_REASONING_ENDS. See
 * PICOSAMPLER_LIST_REASONING_MESSAGE.
 */
picosampler_status picosampler_chain_reasoning_budget(struct picosampler_chain *chain, uint32_t n);

/**
 * Forces its token as the `n`th of the text, prompt included. Off at 0. See
 * PICOSAMPLER_LIST_FORCED_LAST.
 */
picosampler_status picosampler_chain_max_length(struct picosampler_chain *chain, uint32_t n);

/**
 * The same as the `n`th new token. Off at 0. See PICOSAMPLER_LIST_FORCED_LAST.
 */
picosampler_status picosampler_chain_max_new_tokens(struct picosampler_chain *chain, uint32_t n);

/**
 * Keeps x ≥ max x − `n`·σ, where σ is the standard deviation of the candidates' logits. Off at 0
 * and below.
 */
picosampler_status picosampler_chain_top_n_sigma(struct picosampler_chain *chain,
                                                 float n);

/**
 * Takes the best 100 and their own softmax q. Going from the best, it keeps each while the running
 * sum of −q·ln q is at most `h` of its total. Off at 0; at 1 it still cuts to 100.
 */
picosampler_status picosampler_chain_top_h(struct picosampler_chain *chain, float h);

/**
 * Keeps exactly the best `k`; among equals, the lowest ids. Off at 0.
 */
picosampler_status picosampler_chain_top_k(struct picosampler_chain *chain, uint32_t k);

/**
 * Keeps the best i, where position i is the first at which the absolute second differences of the
 * sorted probabilities sum to more than `z` of their total. Off at 1. It reads the candidates a
 * page at a time, so put a cut before it. picosampler_chain_min_keep may follow it.
 */
picosampler_status picosampler_chain_tail_free(struct picosampler_chain *chain, float z);

/**
 * Keeps those whose surprise, −ln pᵢ, is nearest H, until their mass exceeds `p`. It can remove
 * the best token. Off at 1. picosampler_chain_min_keep may follow it.
 */
picosampler_status picosampler_chain_typical(struct picosampler_chain *chain, float p);

/**
 * Keeps the best, until their mass reaches `p`. The token that crosses `p` stays. Off at 1.
 * picosampler_chain_min_keep may follow it.
 */
picosampler_status picosampler_chain_top_p(struct picosampler_chain *chain, float p);

/**
 * Keeps those at least `p` times as probable as the best. Off at 0. picosampler_chain_min_keep may
 * follow it.
 */
picosampler_status picosampler_chain_min_p(struct picosampler_chain *chain, float p);

/**
 * Keeps the probabilities of at least `a` times the square of the best. Off at 0 and below.
 * picosampler_chain_min_keep may follow it.
 */
picosampler_status picosampler_chain_top_a(struct picosampler_chain *chain, float a);

/**
 * Keeps the probabilities of at least `epsilon`. Off at 0 and at 1. picosampler_chain_min_keep may
 * follow it.
 */
picosampler_status picosampler_chain_epsilon(struct picosampler_chain *chain, float epsilon);

/**
 * Keeps the probabilities of at least min(`epsilon`, √`epsilon`·exp(−H)). Off at 0 and at 1.
 * picosampler_chain_min_keep may follow it.
 */
picosampler_status picosampler_chain_eta(struct picosampler_chain *chain, float epsilon);

/**
 * With two or more candidates it draws u. If u ≤ `probability`, it removes all those with pᵢ ≥
 * `threshold` but the least probable, unless fewer than `min_keep` would be left. Off at
 * `probability` 0 or `threshold` above 0.5. picosampler_chain_min_keep may follow it.
 */
picosampler_status picosampler_chain_xtc(struct picosampler_chain *chain,
                                         float probability,
                                         float threshold);

/**
 * Divides the logits by `t`. Off at 1. At 0 only the best token is left, and nothing is drawn.
 */
picosampler_status picosampler_chain_temperature(struct picosampler_chain *chain, float t);

/**
 * The temperature lo + (hi − lo)·(H / ln N)^`exponent`, with lo = max(0, `t` − `delta`) and hi =
 * `t` + `delta`. With `delta` 0 or below it is the plain temperature `t`.
 */
picosampler_status picosampler_chain_dynamic_temperature(struct picosampler_chain *chain,
                                                         float t,
                                                         float delta,
                                                         float exponent);

/**
 * With m the best logit and d = m − x, replaces x with m − `factor`·d²·(3 − `curve` + (`curve` −
 * 1)·d) / 2. Off at `factor` 0.
 */
picosampler_status picosampler_chain_smoothing(struct picosampler_chain *chain,
                                               float factor,
                                               float curve);

/**
 * A selector. Draws u, and takes the first token, in ascending id order, whose running mass
 * exceeds u·total.
 */
picosampler_status picosampler_chain_dist(struct picosampler_chain *chain);

/**
 * A selector. Takes the best candidate, with no draw; among equals, the lowest id.
 */
picosampler_status picosampler_chain_greedy(struct picosampler_chain *chain);

/**
 * A selector. Takes the best of x plus Gumbel noise, which is hashed from one draw and the id. It
 * has the distribution of `dist` and takes a single pass, but a seed gives other tokens.
 */
picosampler_status picosampler_chain_gumbel(struct picosampler_chain *chain);

/**
 * A selector. Mirostat 1 estimates Zipf's exponent s from the best `m`, keeps the best k = ((s −
 * 1)·2^μ / (1 − V^(1−s)))^(1/s) for a vocabulary of V, and draws. With no finite k it keeps all.
 * It moves μ as `mirostat_v2` does.
 */
picosampler_status picosampler_chain_mirostat(struct picosampler_chain *chain,
                                              float tau,
                                              float eta,
                                              uint32_t m);

/**
 * A selector. Mirostat 2 keeps the tokens whose surprise, −log₂ pᵢ, is at most μ, and draws. μ
 * starts at 2·`tau`, and moves by −`eta`·(surprise − `tau`) when the proposed token is accepted.
 */
picosampler_status picosampler_chain_mirostat_v2(struct picosampler_chain *chain,
                                                 float tau,
                                                 float eta);

/**
 * A selector. Replaces each logit with 5 − 10·d² / (1 + d), where d = |pᵢ − aim| / 0.3, and draws.
 * The aim is 2·`target` less the accepted tokens' average probability, which forgets by `decay`,
 * clamped to between 0 and 0.99. A negative `target` is a plain draw. Put a cut before it, or the
 * long tail swamps the draw.
 */
picosampler_status picosampler_chain_adaptive_p(struct picosampler_chain *chain,
                                                float target,
                                                float decay);

/**
 * Sets up a sampler with a copy of `chain`. The capacities are those given to
 * PICOSAMPLER_SAMPLER_CELLS. A seed gives the same tokens on every target, and in Rust.
 */
picosampler_status picosampler_init(struct picosampler_sampler *sampler,
                                    size_t size,
                                    size_t candidates,
                                    size_t history,
                                    size_t lists,
                                    const struct picosampler_chain *chain,
                                    uint64_t seed);

/**
 * Sets up a sampler that draws from llama2.c's distribution. A temperature of 0 takes the best
 * token, and a `top_p` that is not between 0 and 1 is off.
 */
picosampler_status picosampler_init_llama2c(struct picosampler_sampler *sampler,
                                            size_t size,
                                            size_t candidates,
                                            size_t history,
                                            size_t lists,
                                            float temperature,
                                            float top_p,
                                            uint64_t seed);

/**
 * Proposes the next token. The logits are only read; NaN and -INFINITY are never chosen.
 */
picosampler_status picosampler_sample(struct picosampler_sampler *sampler,
                                      const float *logits,
                                      size_t count,
                                      uint32_t *token);

/**
 * Proposes the next token from logits in any format.
 */
picosampler_status picosampler_sample_row(struct picosampler_sampler *sampler,
                                          const struct picosampler_row *row,
                                          uint32_t *token);

/**
 * Proposes the next token from a callback's logits. It asks for no tile that a grammar or a mask
 * rules out, and for the others once in each pass.
 */
picosampler_status picosampler_sample_stream(struct picosampler_sampler *sampler,
                                             const struct picosampler_stream *stream,
                                             uint32_t *token);

/**
 * Proposes the next token for a chain with guidance. `second` has the logits that it moves away
 * from: the model's, after a negative prompt and the same new tokens.
 */
picosampler_status picosampler_sample_guided(struct picosampler_sampler *sampler,
                                             const struct picosampler_row *row,
                                             const struct picosampler_row *second,
                                             uint32_t *token);

/**
 * Commits a token to the history, and moves any grammar past it. It need not be the one proposed.
 */
picosampler_status picosampler_accept(struct picosampler_sampler *sampler, uint32_t token);

/**
 * Commits a prompt, or a further part of one. Penalties see it, and a grammar does not. Stages that
 * count new tokens count from its end, and refuse to run before this call; `count` may be 0.
 */
picosampler_status picosampler_accept_prompt(struct picosampler_sampler *sampler,
                                             const uint32_t *tokens,
                                             size_t count);

/**
 * Starts a new text: empties the history, restarts from the seed, and takes any grammar to its
 * start. The chain and all that was set stay.
 */
picosampler_status picosampler_reset(struct picosampler_sampler *sampler);

/**
 * Restarts the random generator from `seed`, and touches nothing else.
 */
picosampler_status picosampler_reseed(struct picosampler_sampler *sampler, uint64_t seed);

/**
 * Replaces the chain. The history, the generator and all that was set stay.
 */
picosampler_status picosampler_set_chain(struct picosampler_sampler *sampler,
                                         const struct picosampler_chain *chain);

/**
 * Writes the chain, the generator, the history, the copied lists and the position in any grammar,
 * as bytes that are the same on every target. What the sampler keeps is not saved.
 *
 * `length` becomes their number, even if the status is PICOSAMPLER_TOO_SMALL.
 */
picosampler_status picosampler_save(struct picosampler_sampler *sampler,
                                    void *buffer,
                                    size_t size,
                                    size_t *length);

/**
 * Takes on saved state. The capacities may differ, but the grammar must be the same, or absent
 * from both. Since the state may have any chain, this links every stage.
 */
picosampler_status picosampler_restore(struct picosampler_sampler *sampler,
                                       const void *saved,
                                       size_t size);

/**
 * Replaces the bias list, which takes a word of `lists` and two for each entry. `nth` is 0, unless
 * the chain has several logit_bias stages. A chain without one adds the list first.
 */
picosampler_status picosampler_set_bias(struct picosampler_sampler *sampler,
                                        size_t nth,
                                        const struct picosampler_bias *entries,
                                        size_t count);

/**
 * Replaces the sequences over which no repeat reaches, for the `nth` dry stage from 0. They take a
 * word of `lists`, and each its length and one more.
 */
picosampler_status picosampler_set_breakers(struct picosampler_sampler *sampler,
                                            size_t nth,
                                            const struct picosampler_sequence *breakers,
                                            size_t count);

/**
 * Replaces a list of tokens, such as PICOSAMPLER_LIST_END_TOKENS. It takes a word of `lists`, and
 * one for each token. A stage whose list is empty does nothing.
 */
picosampler_status picosampler_set_tokens(struct picosampler_sampler *sampler,
                                          uint32_t list,
                                          const uint32_t *tokens,
                                          size_t count);

/**
 * Replaces a list of sequences, such as PICOSAMPLER_LIST_BANNED_SEQUENCES. They take room as
 * breakers do.
 */
picosampler_status picosampler_set_sequences(struct picosampler_sampler *sampler,
                                             uint32_t list,
                                             const struct picosampler_sequence *items,
                                             size_t count);

/**
 * Replaces the sequences of sequence_bias, and the value that each adds to its last token. They
 * take a word of `lists`, and each its length and two more.
 */
picosampler_status picosampler_set_sequence_bias(struct picosampler_sampler *sampler,
                                                 const struct picosampler_sequence *items,
                                                 const float *values,
                                                 size_t count);

/**
 * Replaces the texts of banned_phrases, which needs a grammar or picosampler_set_vocabulary. They
 * take a word of `lists`, and each one for every byte and one more.
 */
picosampler_status picosampler_set_banned_phrases(struct picosampler_sampler *sampler,
                                                  const char *const *phrases,
                                                  size_t count);

/**
 * Removes these tokens before any stage runs, until it is called with a count of 0. It keeps the
 * array, which must be sorted if it has more than 256 tokens.
 */
picosampler_status picosampler_set_bans(struct picosampler_sampler *sampler,
                                        const uint32_t *tokens,
                                        size_t count);

/**
 * Allows only the tokens whose bit is set, until it is called with a count of 0: bit token % 32
 * of word token / 32. It keeps the words; after changing them, call it again.
 */
picosampler_status picosampler_set_mask(struct picosampler_sampler *sampler,
                                        const uint32_t *words,
                                        size_t count);

/**
 * Tells the stages that go by text each token's bytes, as a grammar also does; NULL takes that
 * back. It keeps the object's table.
 */
picosampler_status picosampler_set_vocabulary(struct picosampler_sampler *sampler,
                                              const struct picosampler_vocabulary *vocabulary);

/**
 * Makes a copy of `*u`, from 0 to below 1, the draw of each step; NULL brings the generator back.
 * The one value serves every draw, so xtc's coin is then not independent of the token's.
 */
picosampler_status picosampler_set_draw(struct picosampler_sampler *sampler, const double *u);

/**
 * Has each step write to `report`, until it is called with NULL. It keeps the report, whose
 * `top` may change between steps. That can take further passes, and a pushed step refuses it.
 */
picosampler_status picosampler_set_report(struct picosampler_sampler *sampler,
                                          struct picosampler_report *report);

/**
 * From here on, proposes only tokens that continue a text of `grammar`, and an end token only once
 * that is complete. It keeps the two objects' tables, and `words` words of `storage`.
 *
 * 1,280 words do for JSON. More are faster, and never change a token. To use the present grammar's
 * storage again, clear that grammar first.
 */
picosampler_status picosampler_set_grammar(struct picosampler_sampler *sampler,
                                           const struct picosampler_grammar *grammar,
                                           const struct picosampler_vocabulary *vocabulary,
                                           uint16_t *storage,
                                           size_t words);

/**
 * Removes the grammar, if there is one.
 */
picosampler_status picosampler_clear_grammar(struct picosampler_sampler *sampler);

/**
 * Says whether the text so far matches the whole grammar. More may still follow: 12 is complete.
 */
picosampler_status picosampler_is_complete(struct picosampler_sampler *sampler, bool *is_complete);

/**
 * Sets bit token % 32 of word token / 32 for each token that the grammar allows next, and clears
 * the others. Sampling does not need this.
 */
picosampler_status picosampler_allowed(struct picosampler_sampler *sampler,
                                       uint32_t *words,
                                       size_t count);

/**
 * From here on, allows only tokens after which the text can be completed and ended within
 * `tokens`, the end token included; 0 lifts the limit. It is saved, and a reset renews it.
 *
 * It takes a quarter as many words of the grammar's storage as the grammar's table has bytes.
 */
picosampler_status picosampler_set_limit(struct picosampler_sampler *sampler, uint32_t tokens);

/**
 * Writes up to `room` tokens that the grammar forces next, and their `count`. They need no logits:
 * accept each, and ask again.
 */
picosampler_status picosampler_forced_tokens(struct picosampler_sampler *sampler,
                                             uint32_t *tokens,
                                             size_t room,
                                             size_t *count);

/**
 * Writes up to `room` bytes that the grammar forces next, and their `length`. No 0 follows them,
 * and they may end inside a character.
 */
picosampler_status picosampler_forced_bytes(struct picosampler_sampler *sampler,
                                            char *bytes,
                                            size_t room,
                                            size_t *length);

/**
 * Opens a step over a row of `count` logits, for a sampler without a grammar. It keeps `step` until
 * picosampler_finish gives a token or picosampler_cancel is called. Meanwhile the sampler takes
 * only the calls of a step.
 *
 * tail_free, top_h and mirostat need a top_k of at most `candidates` before them.
 */
picosampler_status picosampler_begin(struct picosampler_sampler *sampler,
                                     struct picosampler_step *step,
                                     size_t size,
                                     size_t count);

/**
 * The same for any sampler. It links the code of grammars.
 */
picosampler_status picosampler_begin_constrained(struct picosampler_sampler *sampler,
                                                 struct picosampler_step *step,
                                                 size_t size,
                                                 size_t count);

/**
 * Gives the first token whose logit this pass still needs, or SIZE_MAX when it is time to finish.
 * The tiles before that token need not be computed.
 */
picosampler_status picosampler_next_needed(struct picosampler_sampler *sampler, size_t *first);

/**
 * Gives the logits from token `first` on. Tiles come in ascending order, and may differ in length
 * and format. After a tile that is refused, the step can go on with the right one.
 */
picosampler_status picosampler_push(struct picosampler_sampler *sampler,
                                    size_t first,
                                    const struct picosampler_row *tile);

/**
 * Ends a pass, proposes the token and closes the step. With any other status than PICOSAMPLER_OK
 * the step stays open; PICOSAMPLER_AGAIN asks for the same logits once more.
 */
picosampler_status picosampler_finish(struct picosampler_sampler *sampler, uint32_t *token);

/**
 * Closes the step, if one is open. The sampler is as it was before that began.
 */
picosampler_status picosampler_cancel(struct picosampler_sampler *sampler);

/**
 * Says whether the chain is sure to read each logit at most once, so that no step needs its logits
 * again. A first top_k of at most `candidates` makes any chain so.
 */
picosampler_status picosampler_is_one_pass(struct picosampler_sampler *sampler, bool *is_one_pass);

/**
 * Sets up a sampler from llama.cpp's sampling flags, such as "--temp 0.7 --top-k 20", quoted as
 * in a shell. What the line leaves out has llama.cpp's default, and `seed` holds without --seed.
 *
 * `vocabulary` is for DRY's breakers, --ignore-eos and the flags of lengths, which take room in
 * `lists`, and may otherwise be NULL. This links every stage.
 */
picosampler_status picosampler_init_flags(struct picosampler_sampler *sampler,
                                          size_t size,
                                          size_t candidates,
                                          size_t history,
                                          size_t lists,
                                          const char *line,
                                          const struct picosampler_vocabulary *vocabulary,
                                          uint64_t seed);

/**
 * Sets up a vocabulary from the table that `picosampler vocabulary` wrote, and checks all of it.
 */
picosampler_status picosampler_vocabulary_load(struct picosampler_vocabulary *vocabulary,
                                               size_t size,
                                               const void *table,
                                               size_t table_size);

/**
 * The same for a table that is part of the firmware: it reads only the header. Damage further in
 * can give wrong tokens, but no crash.
 */
picosampler_status picosampler_vocabulary_load_trusted(struct picosampler_vocabulary *vocabulary,
                                                       size_t size,
                                                       const void *table,
                                                       size_t table_size);

/**
 * Sets up a vocabulary from the bytes of llama2.c's tokenizer.bin; tokens 1 and 2 end a text.
 * It keeps `storage`, for which the file's size and 256 bytes are enough, and not the file.
 */
picosampler_status picosampler_vocabulary_from_llama2c(struct picosampler_vocabulary *vocabulary,
                                                       size_t size,
                                                       const void *file,
                                                       size_t file_size,
                                                       void *storage,
                                                       size_t storage_size);

/**
 * Sets up a vocabulary from its tokens in order, and the ids of those that end a text. It keeps
 * only `storage`, for which their bytes, 8 more for each and 256 are enough.
 */
picosampler_status picosampler_vocabulary_from_tokens(struct picosampler_vocabulary *vocabulary,
                                                      size_t size,
                                                      const struct picosampler_token_text *tokens,
                                                      size_t count,
                                                      const uint32_t *ends,
                                                      size_t end_count,
                                                      void *storage,
                                                      size_t storage_size);

/**
 * Gives the number of tokens.
 */
picosampler_status picosampler_vocabulary_count(const struct picosampler_vocabulary *vocabulary,
                                                size_t *count);

/**
 * Gives a token's bytes, where they lie in the table and with no 0 after them. A special token
 * has none.
 */
picosampler_status picosampler_vocabulary_bytes(const struct picosampler_vocabulary *vocabulary,
                                                uint32_t token,
                                                const char **bytes,
                                                size_t *length);

/**
 * Says whether a token ends a text.
 */
picosampler_status picosampler_vocabulary_is_end(const struct picosampler_vocabulary *vocabulary,
                                                 uint32_t token,
                                                 bool *is_end);

/**
 * Sets up a grammar from the table that `picosampler compile` made of GBNF or a JSON Schema.
 */
picosampler_status picosampler_grammar_load(struct picosampler_grammar *grammar,
                                            size_t size,
                                            const void *table,
                                            size_t table_size);

/**
 * Sets up a grammar from `length` bytes of GBNF. `root` names its first rule; NULL is "root".
 * `vocabulary` is for tokens written as `<text>`, and may be NULL. It keeps only `storage`: 2.5 KB
 * do for JSON, and 37 times the length and 512 bytes for any text.
 */
picosampler_status picosampler_grammar_compile(struct picosampler_grammar *grammar,
                                               size_t size,
                                               const char *text,
                                               size_t length,
                                               const char *root,
                                               const struct picosampler_vocabulary *vocabulary,
                                               void *storage,
                                               size_t storage_size);

/**
 * Sets up a grammar of free text, in which each of the `triggers` is followed by a text of `inner`.
 * A trigger fires however tokens spell it, and on a special token of that name. It keeps only
 * `storage`, which must be a few KB larger than the table of `inner`.
 */
picosampler_status picosampler_grammar_triggered(struct picosampler_grammar *grammar,
                                                 size_t size,
                                                 const struct picosampler_grammar *inner,
                                                 const char *const *triggers,
                                                 size_t count,
                                                 void *storage,
                                                 size_t storage_size);

/**
 * Sets up stops for a new text. It keeps the array and its strings, each of up to 256 bytes.
 */
picosampler_status picosampler_stops_init(struct picosampler_stops *stops,
                                          size_t size,
                                          const char *const *strings,
                                          size_t count);

/**
 * Adds bytes to the text. `matched` becomes the index of the string that has matched, or -1.
 *
 * `hold` becomes the number of bytes at the end of the whole text that must not be shown. After a
 * match, they are the string and what follows it. Before one, they may yet be released: show them
 * if the text ends for another reason.
 */
picosampler_status picosampler_stops_push(struct picosampler_stops *stops,
                                          const char *bytes,
                                          size_t length,
                                          int32_t *matched,
                                          size_t *hold);

/**
 * The same with a token's bytes. A special token adds none, but matches its name in a string.
 */
picosampler_status picosampler_stops_push_token(struct picosampler_stops *stops,
                                                const struct picosampler_vocabulary *vocabulary,
                                                uint32_t token,
                                                int32_t *matched,
                                                size_t *hold);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PICOSAMPLER_H */
