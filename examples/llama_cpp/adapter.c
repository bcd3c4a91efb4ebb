#include "adapter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct adapter {
    picosampler_sampler *sampler;
    size_t tokens;
    float row[];
};

/* llama.cpp's hooks cannot return an error. */
void must(picosampler_status status, const void *object) {
    char message[256];
    if (status != PICOSAMPLER_OK) {
        picosampler_message(status, object, message, sizeof message);
        fprintf(stderr, "picosampler: %s\n", message);
        exit(1);
    }
}

static const char *name(const struct llama_sampler *self) {
    (void)self;
    return "picosampler";
}

static void accept(struct llama_sampler *self, llama_token token) {
    struct adapter *adapter = self->ctx;
    must(picosampler_accept(adapter->sampler, token), adapter->sampler);
}

/* An earlier sampler may have sorted or cut the candidates, so they are put back in id order. */
static void apply(struct llama_sampler *self, llama_token_data_array *candidates) {
    struct adapter *adapter = self->ctx;
    uint32_t token;
    for (size_t id = 0; id < adapter->tokens; id++) {
        adapter->row[id] = -INFINITY;
    }
    for (size_t at = 0; at < candidates->size; at++) {
        adapter->row[candidates->data[at].id] = candidates->data[at].logit;
    }
    must(picosampler_sample(adapter->sampler, adapter->row, adapter->tokens, &token),
         adapter->sampler);
    for (size_t at = 0; at < candidates->size; at++) {
        if ((uint32_t)candidates->data[at].id == token) {
            candidates->selected = at;
        }
    }
}

static void reset(struct llama_sampler *self) {
    struct adapter *adapter = self->ctx;
    must(picosampler_reset(adapter->sampler), adapter->sampler);
}

static void release(struct llama_sampler *self) { free(self->ctx); }

struct llama_sampler *llama_sampler_init_picosampler(picosampler_sampler *sampler, size_t tokens) {
    static struct llama_sampler_i hooks = {
        .name = name,
        .accept = accept,
        .apply = apply,
        .reset = reset,
        .free = release,
    };
    struct adapter *adapter = malloc(sizeof *adapter + tokens * sizeof(float));
    if (!adapter) {
        return NULL;
    }
    adapter->sampler = sampler;
    adapter->tokens = tokens;
    return llama_sampler_init(&hooks, adapter);
}
