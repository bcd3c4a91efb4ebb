// A flat C face on llama.cpp's grammar sampler and default chain, for one vocabulary at a time.
#include <llama.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <vector>

static const llama_vocab *vocab;
static std::vector<llama_token_data> candidates;

extern "C" {

// Thread CPU time, because on a busy machine wall time counts against the slowest engine most.
uint64_t shim_thread_nanos() {
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return uint64_t(now.tv_sec) * 1000000000 + now.tv_nsec;
}

bool shim_load(const char *gguf) {
    llama_log_set([](ggml_log_level, const char *, void *) {}, nullptr);
    llama_model_params params = llama_model_default_params();
    params.vocab_only = true;
    llama_model *model = llama_model_load_from_file(gguf, params);
    if (!model) return false;
    vocab = llama_model_get_vocab(model);
    candidates.resize(llama_vocab_n_tokens(vocab));
    return true;
}

llama_sampler *shim_new(const char *grammar, const char *root) {
    return llama_sampler_init_grammar(vocab, grammar, root);
}

// Filling and reading the candidates are apart from applying the grammar, which alone is timed.
void shim_fill() {
    for (size_t i = 0; i < candidates.size(); i++) candidates[i] = {llama_token(i), 0.0f, 0.0f};
}

void shim_apply(llama_sampler *sampler) {
    llama_token_data_array array = {candidates.data(), candidates.size(), -1, false};
    llama_sampler_apply(sampler, &array);
}

// The stages of llama.cpp's default chain that act.
llama_sampler *shim_default_chain() {
    llama_sampler_chain_params params = llama_sampler_chain_default_params();
    params.no_perf = true;
    llama_sampler *chain = llama_sampler_chain_init(params);
    llama_sampler_chain_add(chain, llama_sampler_init_top_k(40));
    llama_sampler_chain_add(chain, llama_sampler_init_top_p(0.95f, 0));
    llama_sampler_chain_add(chain, llama_sampler_init_min_p(0.05f, 0));
    llama_sampler_chain_add(chain, llama_sampler_init_temp(0.8f));
    llama_sampler_chain_add(chain, llama_sampler_init_dist(42));
    return chain;
}

uint32_t shim_sample(llama_sampler *chain, const float *logits, size_t count) {
    count = std::min(count, candidates.size());
    for (size_t i = 0; i < count; i++) candidates[i] = {llama_token(i), logits[i], 0.0f};
    llama_token_data_array array = {candidates.data(), count, -1, false};
    llama_sampler_apply(chain, &array);
    return array.data[array.selected].id;
}

bool shim_allows(uint32_t token) {
    return token < candidates.size() && std::isfinite(candidates[token].logit);
}
}
