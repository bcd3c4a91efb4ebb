/* A chip's heap and stack outlast a reset, even one that comes in the middle of a callback. */
#define _DEFAULT_SOURCE
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static int watchdog(void *context, size_t first, void *tile, size_t count) {
    (void)context, (void)first, (void)tile, (void)count;
    _exit(7);
}

int main(void) {
    size_t size = PICOSAMPLER_SAMPLER_CELLS(4, 0, 0) * sizeof(picosampler_sampler);
    picosampler_sampler *sampler =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    float logits[] = {0, 1};
    picosampler_stream stream = {
        sizeof stream, &picosampler_f32, COUNT(logits), ALL(logits), watchdog, NULL, 0, 0};
    uint32_t token;
    int ending;
    CHECK(sampler != MAP_FAILED);
    if (!fork()) {
        OK(picosampler_init_llama2c(sampler, size, 4, 0, 0, 0, 1, 7));
        return picosampler_sample_stream(sampler, &stream, &token);
    }
    CHECK(wait(&ending) > 0 && WEXITSTATUS(ending) == 7);
    CHECK(picosampler_reset(sampler) == PICOSAMPLER_WRONG_ORDER);
    OK(picosampler_init_llama2c(sampler, size, 4, 0, 0, 0, 1, 7));
    CHECK(next(sampler, ALL(logits)) == 1);
}
