/* llama2.c's sampler. */
#include <picosampler.h>

#include "sampling.h"

static picosampler_sampler sampler[PICOSAMPLER_SAMPLER_CELLS(64, 64, 0)];

bool start_text(const struct setup *setup) {
    return !picosampler_init_llama2c(sampler, sizeof sampler, 64, 64, 0, setup->temperature,
                                     setup->top_p, setup->seed);
}

bool next_piece(const float *logits, size_t count, struct piece *piece) {
    return !picosampler_sample(sampler, logits, count, &piece->token) &&
           !picosampler_accept(sampler, piece->token);
}
