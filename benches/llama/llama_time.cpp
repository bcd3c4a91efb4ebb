// Prints llama.cpp's microseconds per token for one chain on one logits file, through libllama's
// public chain API. `cargo xtask bench` builds it.
//
// The figure is the mean over the file's rows of each row's fastest repeat, in thread CPU time,
// less the cost of reading the clock. It covers what a caller pays per token: filling the candidate
// array (allocated once), applying the chain and accepting the token. Before each repeat, untimed,
// the chain is reset and fed the row's `history` from the sibling .json, so mirostat always starts
// from mu = 2 * tau. REPEATS (default 7) is the least number of repeats per row.
//
// The chain `floor_max` is not a sampler: it is one bare vector pass for the row's maximum.

#include <llama.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif
#include <time.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

// Exported by libllama but absent from llama.h. The public DRY constructor needs a loaded
// vocabulary; this one takes its sequence breakers as token ids.
llama_sampler *llama_sampler_init_dry_testing(int32_t context, float multiplier, float base,
                                              int32_t allowed_length, int32_t last_n,
                                              const std::vector<std::vector<llama_token>> &breakers);

namespace {

struct Logits {
    size_t rows = 0;
    size_t vocab = 0;
    std::vector<float> values;
    std::vector<std::vector<llama_token>> histories;

    const float *row(size_t r) const { return values.data() + r * vocab; }
};

[[noreturn]] void fail(const std::string &path, const char *why) {
    std::fprintf(stderr, "%s: %s\n", path.c_str(), why);
    std::exit(1);
}

std::string read_all(const std::string &path) {
    std::ifstream in(path, std::ios::binary);
    if (!in) fail(path, "cannot open");
    return {std::istreambuf_iterator<char>(in), std::istreambuf_iterator<char>()};
}

std::vector<std::vector<llama_token>> read_histories(const std::string &path) {
    const std::string json = read_all(path);
    const std::string key = "\"history\":";
    std::vector<std::vector<llama_token>> histories;
    for (size_t at = json.find(key); at != std::string::npos; at = json.find(key, at + 1)) {
        histories.emplace_back();
        const char *cursor = json.c_str() + json.find('[', at) + 1;
        for (char *end;; cursor = end + (*end == ',')) {
            const long id = std::strtol(cursor, &end, 10);
            if (end == cursor) break;
            histories.back().push_back(llama_token(id));
        }
    }
    return histories;
}

Logits load(const std::string &path) {
    constexpr size_t kHeader = 128;
    const std::string bytes = read_all(path);
    const std::string header = bytes.substr(0, kHeader);
    const size_t shape = header.find("'shape': (");
    Logits file;
    if (header.find("'<f4'") == std::string::npos || shape == std::string::npos ||
        std::sscanf(header.c_str() + shape, "'shape': (%zu, %zu", &file.rows, &file.vocab) != 2 ||
        file.rows == 0 || file.vocab == 0 ||
        bytes.size() != kHeader + file.rows * file.vocab * sizeof(float)) {
        fail(path, "expected a 2-D float32 .npy file with a 128-byte header");
    }
    file.values.resize(file.rows * file.vocab);
    std::memcpy(file.values.data(), bytes.data() + kHeader, bytes.size() - kHeader);

    const std::string stem = path.substr(0, path.rfind('.'));
    file.histories = read_histories(stem + ".json");
    if (file.histories.size() != file.rows) fail(stem + ".json", "expected one history per row");
    return file;
}

double cpu_us() {
    timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec * 1e6 + t.tv_nsec * 1e-3;
}

double clock_cost_us() {
    double best = INFINITY;
    for (int i = 0; i < 1000; i++) {
        const double start = cpu_us();
        best = std::min(best, cpu_us() - start);
    }
    return best;
}

// Runs prepare(row), untimed, then work(row), timed. Cheap work gets extra repeats.
template <class Prepare, class Work>
double micros_per_token(const Logits &file, Prepare prepare, Work work) {
    static const double clock_cost = clock_cost_us();
    static const int repeats =
        std::getenv("REPEATS") ? std::max(1, std::atoi(std::getenv("REPEATS"))) : 7;
    constexpr double kLeastUsPerRow = 3000;
    double total = 0;
    for (size_t r = 0; r < file.rows; r++) {
        double best = INFINITY;
        double spent = 0;
        for (int i = 0; i < repeats || spent < kLeastUsPerRow; i++) {
            prepare(r);
            const double start = cpu_us();
            work(r);
            const double took = cpu_us() - start;
            best = std::min(best, took);
            spent += took;
        }
        total += best - clock_cost;
    }
    return total / file.rows;
}

#ifdef __x86_64__
__attribute__((target("avx2"), noinline)) float row_max_avx2(const float *row, size_t n) {
    __m256 lanes[4];
    for (__m256 &lane : lanes) lane = _mm256_set1_ps(-INFINITY);
    size_t i = 0;
    for (; i + 32 <= n; i += 32) {
        for (int j = 0; j < 4; j++) {
            lanes[j] = _mm256_max_ps(lanes[j], _mm256_loadu_ps(row + i + 8 * j));
        }
    }
    float last[8];
    _mm256_storeu_ps(last, _mm256_max_ps(_mm256_max_ps(lanes[0], lanes[1]),
                                         _mm256_max_ps(lanes[2], lanes[3])));
    float best = *std::max_element(last, last + 8);
    for (; i < n; i++) best = std::max(best, row[i]);
    return best;
}
#endif

// For processors without AVX2. Independent lanes let the compiler vectorise it.
__attribute__((noinline)) float row_max_portable(const float *row, size_t n) {
    float lanes[32];
    std::fill_n(lanes, 32, -INFINITY);
    size_t i = 0;
    for (; i + 32 <= n; i += 32) {
        for (int j = 0; j < 32; j++) lanes[j] = std::max(lanes[j], row[i + j]);
    }
    for (; i < n; i++) lanes[0] = std::max(lanes[0], row[i]);
    return *std::max_element(lanes, lanes + 32);
}

__attribute__((noinline)) void fill(std::vector<llama_token_data> &candidates, const float *row) {
    for (size_t i = 0; i < candidates.size(); i++) candidates[i] = {llama_token(i), row[i], 0.0f};
}

std::vector<llama_sampler *> stages_of(const std::string &name) {
    constexpr int32_t kWholeHistory = 4096;
    constexpr uint32_t kSeed = 1;
    const auto top_k = [] { return llama_sampler_init_top_k(40); };
    const auto top_p = [] { return llama_sampler_init_top_p(0.95f, 0); };
    const auto min_p = [] { return llama_sampler_init_min_p(0.05f, 0); };
    const auto temp = [] { return llama_sampler_init_temp(0.8f); };
    const auto dist = [] { return llama_sampler_init_dist(kSeed); };
    const auto penalties = [](int32_t n) { return llama_sampler_init_penalties(n, 1.1f, 0, 0); };
    // Token 0 stands in for the breaker list, which makes libllama log an error when empty.
    const auto dry = [] {
        return llama_sampler_init_dry_testing(kWholeHistory, 0.8f, 1.75f, 2, kWholeHistory, {{0}});
    };
    const auto then_default = [&](std::vector<llama_sampler *> stages) {
        stages.insert(stages.end(), {top_k(), top_p(), min_p(), temp(), dist()});
        return stages;
    };
    if (name == "greedy") return {llama_sampler_init_greedy()};
    if (name == "default") return then_default({});
    if (name == "default_pen") return then_default({penalties(64)});
    if (name == "default_pen_dry") return then_default({penalties(64), dry()});
    if (name == "top_p") return {top_p(), temp(), dist()};
    if (name == "min_p") return {min_p(), temp(), dist()};
    if (name == "temp") return {temp(), dist()};
    if (name == "typical") return {llama_sampler_init_typical(0.9f, 0), dist()};
    if (name == "mirostat2") return {llama_sampler_init_mirostat_v2(kSeed, 5.0f, 0.1f)};
    if (name == "long_pen") return then_default({penalties(kWholeHistory)});
    if (name == "long_dry") return then_default({dry()});
    if (name == "long_pen_dry") return then_default({penalties(kWholeHistory), dry()});
    fail(name, "no such chain");
}

volatile float sink;

double time_floor(const Logits &file) {
    auto row_max = row_max_portable;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) row_max = row_max_avx2;
#endif
    return micros_per_token(
        file, [](size_t) {}, [&](size_t r) { sink = row_max(file.row(r), file.vocab); });
}

double time_chain(const std::string &name, const Logits &file) {
    std::vector<llama_token_data> candidates(file.vocab);
    llama_sampler *chain = llama_sampler_chain_init(llama_sampler_chain_default_params());
    for (llama_sampler *stage : stages_of(name)) llama_sampler_chain_add(chain, stage);
    const auto replay_history = [&](size_t r) {
        llama_sampler_reset(chain);
        for (llama_token id : file.histories[r]) llama_sampler_accept(chain, id);
    };
    const double micros = micros_per_token(file, replay_history, [&](size_t r) {
        fill(candidates, file.row(r));
        llama_token_data_array array{candidates.data(), candidates.size(), -1, false};
        llama_sampler_apply(chain, &array);
        if (array.selected < 0) fail(name, "the chain chose no token");
        llama_sampler_accept(chain, array.data[array.selected].id);
    });
    llama_sampler_free(chain);
    return micros;
}

}  // namespace

int main(int argc, char **argv) {
    if (argc != 3) fail(argv[0], "usage: llama_time CHAIN FILE.npy");
    const std::string chain = argv[1];
    const Logits file = load(argv[2]);
    std::printf("%.3f\n", chain == "floor_max" ? time_floor(file) : time_chain(chain, file));
}
