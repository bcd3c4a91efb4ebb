#pragma once

#include <llama.h>
#include <picosampler.h>

/* A llama.cpp sampler that chooses with `sampler`, and so ends a chain. It borrows `sampler`, and
 * cannot be cloned. NULL if memory runs out. */
struct llama_sampler *llama_sampler_init_picosampler(picosampler_sampler *sampler, size_t tokens);

/* Unless the status is PICOSAMPLER_OK, prints its message and exits. */
void must(picosampler_status status, const void *object);
