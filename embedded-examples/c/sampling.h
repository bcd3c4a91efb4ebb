/* What main.c asks of each program. twin/ has the same in Rust. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct setup {
    uint64_t seed;
    float temperature, top_p;
    const unsigned char *vocabulary, *grammar;
    size_t vocabulary_size, grammar_size;
};

struct piece {
    uint32_t token;
    bool is_end;
    const char *bytes;
    size_t length;
};

/* Each says whether it succeeded. */
bool start_text(const struct setup *setup);
bool next_piece(const float *logits, size_t count, struct piece *piece);
