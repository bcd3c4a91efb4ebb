/* Each way to give logits, and what a sampler does between steps. */
#include "check.h"

enum { ROW = 300, STEPS = 40, TILE = 32 };

/* Halves from 1 to 7.5, which every format holds exactly. */
static float floats[ROW];
static uint16_t halves[ROW], brains[ROW];
static int8_t bytes[ROW];
static int16_t shorts[ROW];
static int32_t words[ROW];
static uint32_t expected[STEPS];

static const struct {
    picosampler_row row;
    size_t width;
} formats[] = {
    {{sizeof(picosampler_row), &picosampler_f32, floats, ROW, 0, 0}, 4},
    {{sizeof(picosampler_row), &picosampler_f16, halves, ROW, 0, 0}, 2},
    {{sizeof(picosampler_row), &picosampler_bf16, brains, ROW, 0, 0}, 2},
    {{sizeof(picosampler_row), &picosampler_i8, bytes, ROW, 0.5f, -100}, 1},
    {{sizeof(picosampler_row), &picosampler_i16, shorts, ROW, 0.0009765625f, 0}, 2},
    {{sizeof(picosampler_row), &picosampler_i32, words, ROW, 0.5f, 1000000}, 4},
};

static void make_rows(void) {
    for (int token = 0; token < ROW; token++) {
        int steps = 2 + token * token % 97 % 14;
        uint32_t bits;
        floats[token] = steps / 2.0f;
        memcpy(&bits, &floats[token], 4);
        halves[token] = (bits >> 13) - (112 << 10);
        brains[token] = bits >> 16;
        bytes[token] = steps - 100;
        shorts[token] = steps * 512;
        words[token] = steps + 1000000;
    }
}

static picosampler_sampler *usual(size_t candidates, size_t history, size_t lists) {
    picosampler_chain *chain = empty_chain();
    OK(picosampler_chain_penalties(chain, 5, 1.5f, 0, 0));
    OK(picosampler_chain_top_p(chain, 0.9f));
    OK(picosampler_chain_dist(chain));
    return new_sampler(chain, candidates, history, lists);
}

static const void *logits_from(size_t format, size_t first) {
    return (const char *)formats[format].row.values + first * formats[format].width;
}

static int fill(void *format, size_t first, void *tile, size_t count) {
    memcpy(tile, logits_from(*(size_t *)format, first), count * formats[*(size_t *)format].width);
    return 0;
}

static uint32_t streamed(picosampler_sampler *sampler, size_t format) {
    picosampler_row row = formats[format].row;
    int32_t tile[TILE];
    picosampler_stream stream = {
        sizeof stream, row.format, ROW, tile, TILE, fill, &format, row.scale, row.zero_point,
    };
    uint32_t token;
    OK(picosampler_sample_stream(sampler, &stream, &token));
    return token;
}

static uint32_t pushed(picosampler_sampler *sampler, size_t format) {
    picosampler_step step[PICOSAMPLER_STEP_CELLS];
    picosampler_row tile = formats[format].row;
    picosampler_status status;
    uint32_t token;
    OK(picosampler_begin(sampler, WHOLE(step), ROW));
    do {
        size_t first;
        while (OK(picosampler_next_needed(sampler, &first)), first != SIZE_MAX) {
            tile.values = logits_from(format, first);
            tile.count = ROW - first < TILE ? ROW - first : TILE;
            OK(picosampler_push(sampler, first, &tile));
        }
    } while ((status = picosampler_finish(sampler, &token)) == PICOSAMPLER_AGAIN);
    OK(status);
    return token;
}

static uint32_t whole(picosampler_sampler *sampler, size_t format) {
    uint32_t token;
    OK(picosampler_sample_row(sampler, &formats[format].row, &token));
    return token;
}

static uint32_t (*const ways[])(picosampler_sampler *, size_t) = {whole, streamed, pushed};

static void no_format_way_or_capacity_changes_a_token(void) {
    for (size_t format = 0; format < COUNT(formats); format++) {
        for (size_t way = 0; way < COUNT(ways); way++) {
            picosampler_sampler *sampler = usual(1 + format * format * 13, 5 + way, format);
            for (int step = 0; step < STEPS; step++) {
                CHECK(ways[way](sampler, format) == expected[step]);
                OK(picosampler_accept(sampler, expected[step]));
            }
            free(sampler);
        }
    }
}

static void reset_reseed_save_and_restore(void) {
    picosampler_sampler *sampler = usual(8, 5, 0), *other = new_sampler(greedy_chain(), 100, 9, 3);
    unsigned char saved[1024];
    size_t size;
    int differences = 0;
    next(sampler, ALL(floats));
    OK(picosampler_reset(sampler));
    for (int step = 0; step < STEPS / 2; step++)
        CHECK(next(sampler, ALL(floats)) == expected[step]);
    OK(picosampler_save(sampler, WHOLE(saved), &size));
    OK(picosampler_restore(other, saved, size));
    OK(picosampler_reseed(sampler, 8));
    for (int step = STEPS / 2; step < STEPS; step++) {
        CHECK(next(other, ALL(floats)) == expected[step]);
        differences += next(sampler, ALL(floats)) != expected[step];
    }
    CHECK(differences > STEPS / 4);
    free(sampler), free(other);
}

static void bans_masks_and_biases_hold_in_every_way(void) {
    picosampler_sampler *sampler = new_sampler(greedy_chain(), 4, 0, 5);
    const picosampler_bias bias[] = {{200, 50}, {100, 60}};
    const uint32_t bans[] = {100}, mask[(ROW + 31) / 32] = {1 << 9};
    OK(picosampler_set_bias(sampler, 0, ALL(bias)));
    for (size_t way = 0; way < COUNT(ways); way++) {
        CHECK(ways[way](sampler, 0) == 100);
        OK(picosampler_set_bans(sampler, ALL(bans)));
        CHECK(ways[way](sampler, 0) == 200);
        OK(picosampler_set_mask(sampler, ALL(mask)));
        CHECK(ways[way](sampler, 0) == 9);
        OK(picosampler_set_bans(sampler, NULL, 0));
        OK(picosampler_set_mask(sampler, NULL, 0));
    }
    free(sampler);
}

static void a_report_has_the_distribution(void) {
    picosampler_sampler sampler[PICOSAMPLER_SAMPLER_CELLS(8, 0, 0)];
    const float logits[] = {logf(0.05f), logf(0.3f), logf(0.6f), logf(0.05f)};
    picosampler_candidate top[3];
    picosampler_report report = {.size = sizeof report, .top = top, .top_room = COUNT(top)};
    double u = 0.1;
    OK(picosampler_init_llama2c(WHOLE(sampler), 8, 0, 0, 1, 0.8f, 1));
    OK(picosampler_set_report(sampler, &report));
    OK(picosampler_set_draw(sampler, &u));
    u = 0.9; /* The sampler has a copy. */
    CHECK(next(sampler, ALL(logits)) == 1);
    CHECK(report.count == 2 && report.top_count == 2 && top[0].token == 2);
    CHECK(fabsf(report.probability - 1 / 3.0f) < 1e-5f &&
          fabsf(report.entropy - 0.636514f) < 1e-4f);
    CHECK(fabsf(expf(top[0].log_probability) - 2 / 3.0f) < 1e-5f);
    report.top_room = 1;
    next(sampler, ALL(logits));
    CHECK(report.top_count == 1);

    const float off[] = {0, -0.0f, -1, 1, 2, INFINITY, -INFINITY};
    for (size_t at = 0; at < COUNT(off); at++) {
        OK(picosampler_init_llama2c(WHOLE(sampler), 8, 0, 0, 1, off[at], 1));
        OK(picosampler_set_report(sampler, &report));
        next(sampler, ALL(logits));
        CHECK(report.count == 4);
    }
    OK(picosampler_init_llama2c(WHOLE(sampler), 8, 0, 0, 0, 0.9f, 1));
    for (int step = 0; step < STEPS; step++) CHECK(next(sampler, ALL(logits)) == 2);
}

static void flags_give_the_chain_that_calls_do(void) {
    picosampler_sampler sampler[PICOSAMPLER_SAMPLER_CELLS(8, 64, 32)];
    const char *line = "--repeat-last-n 5 --repeat_penalty=1.5\t--top-k 0 --top-p '0.9'\r\n"
                       " --min-p 0 --temp 1 --seed 7 ";
    const float logits[TOKENS] = {[START] = 9, [END] = 9, [YES] = 2, [NO] = 1};
    bool is_one_pass;
    OK(picosampler_init_flags(WHOLE(sampler), 8, 64, 32, line, NULL, 1234));
    for (int step = 0; step < STEPS; step++) CHECK(next(sampler, ALL(floats)) == expected[step]);
    OK(picosampler_is_one_pass(sampler, &is_one_pass));
    CHECK(!is_one_pass);

    line = "--top-k 1 --ignore-eos -l 4+5 --dry-multiplier 1 --dry-sequence-breaker !";
    OK(picosampler_init_flags(WHOLE(sampler), 8, 64, 32, line, small_vocabulary(), 0));
    CHECK(next(sampler, ALL(logits)) == NO);
    OK(picosampler_is_one_pass(sampler, &is_one_pass));
    CHECK(is_one_pass);
}

static void flags_of_lengths_get_the_end_tokens(void) {
    picosampler_sampler sampler[PICOSAMPLER_SAMPLER_CELLS(8, 64, 8)];
    const float eager[TOKENS] = {[END] = 9, [YES] = 2}, endless[TOKENS] = {[YES] = 2};
    const char *line = "--temp 0 --min-new-tokens 1 --max-new-tokens 3";
    OK(picosampler_init_flags(WHOLE(sampler), 8, 64, 8, line, small_vocabulary(), 0));
    OK(picosampler_accept_prompt(sampler, NULL, 0));
    CHECK(next(sampler, ALL(eager)) == YES && next(sampler, ALL(endless)) == YES);
    CHECK(next(sampler, ALL(endless)) == START);
}

static void a_vocabulary_is_copied(void) {
    picosampler_vocabulary *vocabulary = malloc(PICOSAMPLER_VOCABULARY_CELLS * sizeof *vocabulary);
    size_t size = PICOSAMPLER_VOCABULARY_CELLS * sizeof *vocabulary;
    const picosampler_token_text tokens[] = {{"yes", 3, 0}, {"no", 2, 0}};
    const float logits[] = {2, 1};
    const char *phrases[] = {"ye"};
    unsigned char table[512];
    picosampler_chain *chain = empty_chain();
    OK(picosampler_chain_banned_phrases(chain));
    OK(picosampler_chain_greedy(chain));
    picosampler_sampler *sampler = new_sampler(chain, 4, 8, 5);
    OK(picosampler_set_banned_phrases(sampler, ALL(phrases)));
    OK(picosampler_vocabulary_from_tokens(vocabulary, size, ALL(tokens), NULL, 0, WHOLE(table)));
    OK(picosampler_set_vocabulary(sampler, vocabulary));
    memset(vocabulary, 0, size);
    CHECK(next(sampler, ALL(logits)) == 1);
    free(sampler), free(vocabulary);
}

static void a_new_chain_sees_the_prompt(void) {
    picosampler_sampler *sampler = new_sampler(greedy_chain(), 2, 4, 0);
    picosampler_chain *chain = empty_chain();
    const uint32_t prompt[] = {0, 1, 0};
    const float logits[] = {1, 3, 2};
    OK(picosampler_accept_prompt(sampler, ALL(prompt)));
    OK(picosampler_chain_no_repeat_ngram(chain, 2));
    OK(picosampler_chain_last_n(chain, PICOSAMPLER_WHOLE_HISTORY));
    OK(picosampler_chain_greedy(chain));
    OK(picosampler_set_chain(sampler, chain));
    CHECK(next(sampler, ALL(logits)) == 2);
    free(sampler);
}

/* Each is greedy behind one stage, whose list takes the best token away. */
static void each_kind_of_list_reaches_its_stage(void) {
    const float logits[TOKENS] = {[YES] = 3, [NO] = 2};
    const uint32_t yes[] = {YES}, may_yes[] = {MAY, YES};
    const picosampler_sequence sequences[] = {{ALL(may_yes)}};
    const float values[] = {-2};
    const char *phrases[] = {"ye"};
    for (int kind = 0; kind < 4; kind++) {
        picosampler_chain *chain = empty_chain();
        OK(kind == 0   ? picosampler_chain_min_new_tokens(chain, 1)
           : kind == 1 ? picosampler_chain_banned_sequences(chain)
           : kind == 2 ? picosampler_chain_sequence_bias(chain)
                       : picosampler_chain_banned_phrases(chain));
        OK(picosampler_chain_greedy(chain));
        picosampler_sampler *s = new_sampler(chain, 4, 8, 5);
        OK(kind == 0 ? picosampler_set_tokens(s, PICOSAMPLER_LIST_END_TOKENS, ALL(yes))
           : kind == 1
               ? picosampler_set_sequences(s, PICOSAMPLER_LIST_BANNED_SEQUENCES, ALL(sequences))
           : kind == 2 ? picosampler_set_sequence_bias(s, sequences, ALL(values))
                       : picosampler_set_banned_phrases(s, ALL(phrases)));
        OK(picosampler_set_vocabulary(s, small_vocabulary()));
        OK(picosampler_accept_prompt(s, may_yes, 1));
        CHECK(next(s, ALL(logits)) == NO);
        CHECK(next(s, ALL(logits)) == (kind == 3 ? NO : YES));
        free(s);
    }
}

static void guidance_takes_a_second_row(void) {
    const float logits[] = {2, 1.5f};
    const int8_t unprompted[] = {2, 0};
    const picosampler_row row = {sizeof row, &picosampler_f32, ALL(logits), 0, 0};
    const picosampler_row second = {sizeof second, &picosampler_i8, ALL(unprompted), 1, 0};
    picosampler_chain *chain = empty_chain();
    uint32_t token;
    OK(picosampler_chain_guidance(chain, 3));
    OK(picosampler_chain_greedy(chain));
    picosampler_sampler *sampler = new_sampler(chain, 2, 0, 0);
    OK(picosampler_sample_guided(sampler, &row, &second, &token));
    CHECK(token == 1);
    free(sampler);
}

int main(void) {
    picosampler_sampler *sampler = usual(64, 64, 0);
    uint32_t version;
    OK(picosampler_version(&version));
    CHECK(version == PICOSAMPLER_VERSION);
    make_rows();
    for (int step = 0; step < STEPS; step++) expected[step] = next(sampler, ALL(floats));
    free(sampler);

    no_format_way_or_capacity_changes_a_token();
    reset_reseed_save_and_restore();
    bans_masks_and_biases_hold_in_every_way();
    a_report_has_the_distribution();
    flags_give_the_chain_that_calls_do();
    flags_of_lengths_get_the_end_tokens();
    a_vocabulary_is_copied();
    a_new_chain_sees_the_prompt();
    each_kind_of_list_reaches_its_stage();
    guidance_takes_a_second_row();
}
