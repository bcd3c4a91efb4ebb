/* A user's program against the first C header, as C99 and as C++17. Never edit it; add another. */
#include <picosampler.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOKENS = 7, TILE = 4 };

static picosampler_sampler sampler[PICOSAMPLER_SAMPLER_CELLS(16, 32, 16)];
static picosampler_vocabulary vocabulary[PICOSAMPLER_VOCABULARY_CELLS];
static const float logits[TOKENS] = {-1.0f, 1.0f, 0.5f, 1.5f, 0.0f, 1.25f, 0.75f};
static const int8_t quantised[TOKENS] = {-4, 4, 2, 6, 0, 5, 3};
static char text[512];

static void must(picosampler_status status) {
    char message[256];
    if (status != PICOSAMPLER_OK) {
        picosampler_message(status, sampler, message, sizeof message);
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

static void say(uint32_t token) {
    const char *bytes;
    size_t length;
    must(picosampler_accept(sampler, token));
    must(picosampler_vocabulary_bytes(vocabulary, token, &bytes, &length));
    strncat(text, length ? bytes : "$", length ? length : 1);
}

static void write_some(int count) {
    for (uint32_t token; count-- > 0; say(token)) {
        must(picosampler_sample(sampler, logits, TOKENS, &token));
    }
    strcat(text, "|");
}

static int output_layer(void *context, size_t first, void *tile, size_t count) {
    (void)context;
    memcpy(tile, quantised + first, count);
    return 0;
}

static void with_a_chain(void) {
    picosampler_chain chain[PICOSAMPLER_CHAIN_CELLS];
    const picosampler_bias bias[] = {{4, 1.0f}};
    const uint32_t prompt[] = {3, 3}, bans[] = {0};
    unsigned char saved[1024];
    size_t size;
    must(picosampler_chain_init(chain, sizeof chain));
    must(picosampler_chain_penalties(chain, PICOSAMPLER_WHOLE_HISTORY, 1.1f, 0, 0));
    must(picosampler_chain_top_k(chain, 5));
    must(picosampler_chain_min_p(chain, 0.05f));
    must(picosampler_chain_min_keep(chain, 2));
    must(picosampler_chain_temperature(chain, 0.8f));
    must(picosampler_chain_dist(chain));
    must(picosampler_init(sampler, sizeof sampler, 16, 32, 16, chain, 42));
    must(picosampler_set_bias(sampler, 0, bias, 1));
    must(picosampler_set_bans(sampler, bans, 1));
    must(picosampler_accept_prompt(sampler, prompt, 2));
    must(picosampler_save(sampler, saved, sizeof saved, &size));
    write_some(8);
    must(picosampler_restore(sampler, saved, size));
    write_some(8);
}

static void from_tiles(void) {
    static picosampler_step step[PICOSAMPLER_STEP_CELLS];
    static picosampler_stream stream;
    static picosampler_row row;
    int8_t tile[TILE];
    uint32_t token;
    picosampler_status status;
    must(picosampler_init_flags(sampler, sizeof sampler, 16, 32, 16, "--temp 2 --seed 7", NULL, 0));
    stream.size = sizeof stream, stream.format = &picosampler_i8, stream.scale = 0.25f;
    stream.count = TOKENS, stream.tile = tile, stream.tile_count = TILE, stream.fill = output_layer;
    row.size = sizeof row, row.format = &picosampler_i8, row.scale = 0.25f;
    row.values = quantised, row.count = TOKENS;
    for (int round = 0; round < 4; round++) {
        must(picosampler_sample_stream(sampler, &stream, &token));
        say(token);
        must(picosampler_begin(sampler, step, sizeof step, TOKENS));
        do {
            must(picosampler_push(sampler, 0, &row));
        } while ((status = picosampler_finish(sampler, &token)) == PICOSAMPLER_AGAIN);
        must(status);
        say(token);
    }
    strcat(text, "|");
}

static void under_a_grammar(void) {
    static unsigned char table[1024];
    static uint16_t storage[512];
    picosampler_grammar grammar[PICOSAMPLER_GRAMMAR_CELLS];
    const char *gbnf = "root ::= \"[\" [a-d]+ \"]\"";
    must(picosampler_grammar_compile(grammar, sizeof grammar, gbnf, strlen(gbnf), NULL, NULL, table,
                                     sizeof table));
    must(picosampler_set_grammar(sampler, grammar, vocabulary, storage, 512));
    must(picosampler_set_limit(sampler, 5));
    must(picosampler_reseed(sampler, 3));
    write_some(5);
}

int main(void) {
    static unsigned char table[512];
    static picosampler_stops stops[PICOSAMPLER_STOPS_CELLS];
    const picosampler_token_text tokens[TOKENS] = {
        {"</s>", 4, PICOSAMPLER_TOKEN_SPECIAL},
        {"a", 1, 0}, {"b", 1, 0}, {"c", 1, 0}, {"d", 1, 0}, {"[", 1, 0}, {"]", 1, 0},
    };
    const char *strings[] = {"]$"};
    const uint32_t end = 0;
    int32_t matched;
    size_t hold;
    must(picosampler_vocabulary_from_tokens(vocabulary, sizeof vocabulary, tokens, TOKENS, &end, 1,
                                            table, sizeof table));
    must(picosampler_init_llama2c(sampler, sizeof sampler, 16, 32, 16, 1.0f, 0.9f, 42));
    write_some(8);
    with_a_chain();
    from_tiles();
    under_a_grammar();
    must(picosampler_stops_init(stops, sizeof stops, strings, 1));
    must(picosampler_stops_push(stops, text, strlen(text), &matched, &hold));
    if (matched != 0 || strcmp(text, "cc][]acc|cc][[add|cc][[add|ac[[a[[]|[aa]$|") != 0) {
        fprintf(stderr, "the text is now %s\n", text);
        return 1;
    }
    return 0;
}
