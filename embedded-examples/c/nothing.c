/* The firmware without a sampler, for weighing. */
#include "sampling.h"

bool start_text(const struct setup *setup) { return setup; }

bool next_piece(const float *logits, size_t count, struct piece *piece) {
    return logits && count && piece;
}
