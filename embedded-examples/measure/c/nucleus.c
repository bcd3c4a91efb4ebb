// llama2.c's method of sampling, written plainly, for the budgets to compare with.

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
    float probability;
    uint32_t token;
} Candidate;

// Turns logits into probabilities, in place.
static void softmax(float *row, size_t count, float temperature) {
    // A compiler that saw the temperature would drop this loop too.
    if (temperature != 1.0f) {
        for (size_t i = 0; i < count; i++) row[i] /= temperature;
    }
    float best = row[0];
    for (size_t i = 1; i < count; i++) {
        if (row[i] > best) best = row[i];
    }
    float total = 0.0f;
    for (size_t i = 0; i < count; i++) {
        row[i] = expf(row[i] - best);
        total += row[i];
    }
    for (size_t i = 0; i < count; i++) row[i] /= total;
}

static int likeliest_first(const void *left, const void *right) {
    float a = ((const Candidate *)left)->probability;
    float b = ((const Candidate *)right)->probability;
    return a > b ? -1 : a < b;
}

// Counts candidates until their probabilities exceed `mass`, and leaves their sum in `reached`.
static size_t count_to(const Candidate *sorted, size_t count, float mass, float *reached) {
    size_t taken = 0;
    float sum = 0.0f;
    while (taken < count && sum <= mass) sum += sorted[taken++].probability;
    *reached = sum;
    return taken;
}

// Picks the token for a `draw` in [0, 1). It overwrites `row`. Both arrays hold `count` entries,
// and `top_p` is at least 1 / `count`.
uint32_t nucleus_sample(float *row, Candidate *candidates, size_t count, float temperature,
                        float top_p, float draw) {
    softmax(row, count, temperature);

    // All the tokens below this cannot add up to 1 - top_p, so they need no sorting.
    float least = (1.0f - top_p) / (float)(count - 1);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (row[i] >= least) candidates[kept++] = (Candidate){row[i], (uint32_t)i};
    }
    qsort(candidates, kept, sizeof *candidates, likeliest_first);

    float mass;
    size_t nucleus = count_to(candidates, kept, top_p, &mass);
    return candidates[count_to(candidates, nucleus, draw * mass, &mass) - 1].token;
}
