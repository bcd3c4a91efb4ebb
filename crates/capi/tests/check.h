/* What the C tests share. */
#pragma once

#include <math.h>
#include <picosampler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
/* An array and its count, and an object and its size. */
#define ALL(array) (array), COUNT(array)
#define WHOLE(object) (object), sizeof(object)

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == PICOSAMPLER_OK)
/* The call fails in this way, and the object's message has these words. */
#define FAILS(call, status, object, words)                                                         \
    do {                                                                                           \
        CHECK((call) == PICOSAMPLER_##status);                                                     \
        CHECK(says(PICOSAMPLER_##status, (object), (words)));                                      \
    } while (0)

static inline void check(bool holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: not so: %s\n", file, line, what);
        exit(1);
    }
}

static inline bool says(picosampler_status status, const void *object, const char *words) {
    char message[256];
    OK(picosampler_message(status, object, WHOLE(message)));
    return strstr(message, words) || !fprintf(stderr, "the message is: %s\n", message);
}

/* On the heap and no larger than the macro says, so that a sanitizer sees any access past it. */
static inline picosampler_sampler *new_sampler(const picosampler_chain *chain, size_t candidates,
                                               size_t history, size_t lists) {
    size_t size =
        PICOSAMPLER_SAMPLER_CELLS(candidates, history, lists) * sizeof(picosampler_sampler);
    picosampler_sampler *sampler = malloc(size);
    OK(picosampler_init(sampler, size, candidates, history, lists, chain, 7));
    return sampler;
}

/* These two return a chain that lasts until the next call of either. */
static inline picosampler_chain *empty_chain(void) {
    static picosampler_chain chain[PICOSAMPLER_CHAIN_CELLS];
    OK(picosampler_chain_init(WHOLE(chain)));
    return chain;
}

static inline picosampler_chain *greedy_chain(void) {
    picosampler_chain *chain = empty_chain();
    OK(picosampler_chain_greedy(chain));
    return chain;
}

enum { UNKNOWN, START, END, YES, NO, MAY, BE, TAG, SPACE, TOKENS };

/* llama2.c's file for those tokens. Returns its size. */
static inline size_t write_tokenizer(unsigned char file[256]) {
    const char *texts[] = {"<unk>", "\n<s>\n", "\n</s>\n", "yes", "no", "may", "be", "!", "<0x20>"};
    size_t size = 4;
    memset(file, 0, 256);
    file[0] = 6;
    for (size_t token = 0; token < TOKENS; token++) {
        file[size + 4] = strlen(texts[token]);
        memcpy(file + size + 8, texts[token], strlen(texts[token]));
        size += 8 + strlen(texts[token]);
    }
    return size;
}

static inline const picosampler_vocabulary *small_vocabulary(void) {
    static picosampler_vocabulary vocabulary[PICOSAMPLER_VOCABULARY_CELLS];
    static unsigned char table[512];
    unsigned char file[256];
    size_t size = write_tokenizer(file);
    OK(picosampler_vocabulary_from_llama2c(WHOLE(vocabulary), file, size, table, size + 256));
    return vocabulary;
}

/* It lasts until the next call. */
static inline const picosampler_grammar *compiled(const char *text) {
    static picosampler_grammar grammar[PICOSAMPLER_GRAMMAR_CELLS];
    static unsigned char table[2048];
    OK(picosampler_grammar_compile(WHOLE(grammar), text, strlen(text), NULL, NULL, WHOLE(table)));
    return grammar;
}

static inline uint32_t next(picosampler_sampler *sampler, const float *logits, size_t count) {
    uint32_t token;
    OK(picosampler_sample(sampler, logits, count, &token));
    OK(picosampler_accept(sampler, token));
    return token;
}
