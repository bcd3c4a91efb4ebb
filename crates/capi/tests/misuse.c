/* Wrong use gives a status and a message, and changes nothing. */
#include "check.h"

#define MISALIGNED(pointer) ((void *)((uintptr_t)(pointer) + 1))

static const float logits[TOKENS] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
static const picosampler_row row = {sizeof row, &picosampler_f32, logits, TOKENS, 0, 0};
static picosampler_sampler s[PICOSAMPLER_SAMPLER_CELLS(8, 8, 3)];
static picosampler_step step[PICOSAMPLER_STEP_CELLS];
static uint32_t token;
static size_t size;

static void objects(void) {
    picosampler_sampler other[COUNT(s)] = {{0}}, *tiny = malloc(sizeof *tiny);
    picosampler_chain *chain = greedy_chain();
    FAILS(picosampler_reset(other), NOT_SET_UP, other, "not set up");
    memset(other, 0xa5, sizeof other);
    FAILS(picosampler_reset(other), NOT_SET_UP, other, "not set up");
    memcpy(other, s, sizeof s);
    FAILS(picosampler_reset(other), NOT_SET_UP, other, "move");
    FAILS(picosampler_reset((void *)chain), NOT_SET_UP, chain, "not set up");
    FAILS(picosampler_reset(NULL), BAD_POINTER, NULL, "NULL");
    FAILS(picosampler_reset(MISALIGNED(s)), BAD_POINTER, MISALIGNED(s), "misaligned");
    FAILS(picosampler_set_chain(s, (void *)other), NOT_SET_UP, s, "arguments");
    FAILS(picosampler_set_chain(s, NULL), BAD_POINTER, s, "NULL");

    FAILS(picosampler_init(NULL, sizeof s, 8, 8, 3, chain, 0), BAD_POINTER, NULL, "NULL");
    FAILS(picosampler_init(tiny, sizeof *tiny, 8, 8, 3, chain, 0), TOO_SMALL, tiny, "CELLS");
    FAILS(picosampler_reset(tiny), NOT_SET_UP, tiny, "not set up");
    FAILS(picosampler_init(other, sizeof other - 1, 8, 8, 3, chain, 0), TOO_SMALL, other, "bytes");
    FAILS(picosampler_init(WHOLE(other), SIZE_MAX, 8, 3, chain, 0), TOO_SMALL, other, "bytes");
    FAILS(picosampler_init(WHOLE(other), 8, 8, SIZE_MAX, chain, 0), TOO_SMALL, other, "bytes");
    FAILS(picosampler_init(WHOLE(other), 0, 8, 3, chain, 0), INVALID_CONFIG, other, "1 candidate");
    FAILS(picosampler_init_llama2c(WHOLE(other), 8, 8, 3, 1, NAN, 0), INVALID_CONFIG, other,
          "top_p");
    FAILS(picosampler_init_llama2c(WHOLE(other), 8, 8, 3, -1, 1, 0), INVALID_CONFIG, other,
          "temperature");
    FAILS(picosampler_sample(other, ALL(logits), &token), NOT_SET_UP, other,
          "not set up, because temperature");
    FAILS(picosampler_init(other, -1, SIZE_MAX, 8, 3, chain, 0), BAD_POINTER, NULL, "pointer");

    chain = empty_chain();
    OK(picosampler_chain_penalties(chain, 4, 1, 0, INFINITY));
    FAILS(picosampler_set_chain(s, chain), INVALID_CONFIG, s, "presence must be a finite number");
    chain = empty_chain();
    FAILS(picosampler_set_chain(s, chain), INVALID_CONFIG, s, "selector");
    for (int stage = 0; stage < 17; stage++) OK(picosampler_chain_top_k(chain, 1));
    FAILS(picosampler_set_chain(s, chain), INVALID_CONFIG, s, "16 stages");
    free(tiny);
}

static void flags(void) {
    picosampler_sampler other[COUNT(s)];
    char long_line[PICOSAMPLER_MAX_LINE + 2] = {0};
    const char *lines[][2] = {
        {"--temp hot", "--temp cannot take 'hot'"},
        {"--tmep 1", "unknown flag --tmep"},
        {"--frobnicate", "give only sampling flags"},
        {"--samplers top_q", "top_q"},
        {"--min-new-tokens 3", "need a vocabulary"},
        {"--max-length 3", "need a vocabulary"},
        {"--temp '1", "quotes"},
        {"--temp \xff", "UTF-8"},
        {"--repeat-penalty 2", "history holds 8"},
        {"--ignore-eos", "need a vocabulary"},
        {"--dry-multiplier 1 --dry-penalty-last-n 8", "need a vocabulary"},
        {"-l 1+1 -l 2+1", "holds 3; raise the lists capacity"},
        {memset(long_line, ' ', sizeof long_line - 1), "512 bytes"},
    };
    for (size_t at = 0; at < COUNT(lines); at++) {
        FAILS(picosampler_init_flags(WHOLE(other), 8, 8, 3, lines[at][0], NULL, 0), INVALID_CONFIG,
              other, lines[at][1]);
        CHECK(picosampler_reset(other) == PICOSAMPLER_NOT_SET_UP);
    }
    FAILS(picosampler_init_flags(WHOLE(other), 8, 8, 3, NULL, NULL, 0), BAD_POINTER, other, "NULL");
}

static void pointers_and_structs(void) {
    const float nothing[] = {NAN, -INFINITY};
    const picosampler_sequence broken[] = {{NULL, 2}};
    const picosampler_bias bias[] = {{1, 9}, {2, 9}};
    picosampler_report report = {.size = sizeof report, .top_room = 1};
    struct {
        picosampler_row row;
        size_t later_member;
    } newer = {row, 1};
    unsigned char saved[512];
    FAILS(picosampler_sample(s, NULL, 4, &token), BAD_POINTER, s, "NULL");
    FAILS(picosampler_sample(s, MISALIGNED(logits), 4, &token), BAD_POINTER, s, "misaligned");
    FAILS(picosampler_sample(s, logits, -1, &token), BAD_POINTER, s, "negative");
    FAILS(picosampler_sample(s, ALL(logits), NULL), BAD_POINTER, s, "NULL");
    FAILS(picosampler_sample(s, NULL, 0, &token), INVALID_REQUEST, s, "at least one");
    FAILS(picosampler_sample(s, ALL(nothing), &token), NO_CANDIDATES, s, "NaN");
    FAILS(picosampler_accept(s, -1), INVALID_REQUEST, s, "outside");
    FAILS(picosampler_accept_prompt(s, NULL, 1), BAD_POINTER, s, "NULL");
    FAILS(picosampler_set_bias(s, 0, ALL(bias)), INVALID_CONFIG, s, "5 words");
    FAILS(picosampler_set_breakers(s, 0, ALL(broken)), BAD_POINTER, s, "NULL");
    FAILS(picosampler_set_tokens(s, 999, &token, 1), INVALID_CONFIG, s, "list");
    FAILS(picosampler_set_sequences(s, PICOSAMPLER_LIST_END_TOKENS, NULL, 0), INVALID_CONFIG, s,
          "list");
    FAILS(picosampler_set_bans(s, NULL, 1), BAD_POINTER, s, "NULL");
    FAILS(picosampler_set_draw(s, MISALIGNED(s)), BAD_POINTER, s, "misaligned");
    FAILS(picosampler_set_report(s, &report), BAD_POINTER, s, "NULL");

    FAILS(picosampler_sample_row(s, NULL, &token), BAD_POINTER, s, "NULL");
    const size_t wrong_sizes[] = {0, sizeof row - 1, sizeof newer, SIZE_MAX};
    for (size_t at = 0; at < COUNT(wrong_sizes); at++) {
        newer.row.size = wrong_sizes[at];
        FAILS(picosampler_sample_row(s, &newer.row, &token), INVALID_REQUEST, s, "sizeof");
    }
    newer.row.size = sizeof newer, newer.later_member = 0, newer.row.format = NULL;
    FAILS(picosampler_sample_row(s, &newer.row, &token), BAD_POINTER, s, "NULL");
    newer.row.format = &picosampler_i8;
    FAILS(picosampler_sample_row(s, &newer.row, &token), INVALID_REQUEST, s, "scale");

    newer.row.format = &picosampler_f32, newer.row.scale = 0.5f;
    FAILS(picosampler_sample_row(s, &newer.row, &token), INVALID_REQUEST, s, "only integers");
    newer.row.scale = 1, newer.row.zero_point = 3;
    FAILS(picosampler_sample_row(s, &newer.row, &token), INVALID_REQUEST, s, "only integers");

    report.top_room = 0;
    OK(picosampler_set_report(s, &report));
    report.top_room = 1;
    FAILS(picosampler_sample(s, ALL(logits), &token), BAD_POINTER, s, "NULL");
    OK(picosampler_set_report(s, NULL));

    FAILS(picosampler_save(s, NULL, 0, &size), TOO_SMALL, s, "bytes");
    OK(picosampler_save(s, saved, size, &size));
    FAILS(picosampler_restore(s, saved, size / 2), INVALID_DATA, s, "cut short");
}

static int meddle(void *context, size_t first, void *tile, size_t count) {
    (void)context, (void)tile, (void)count;
    FAILS(picosampler_reset(s), WRONG_ORDER, s, "callback");
    FAILS(picosampler_init(WHOLE(s), 8, 8, 3, greedy_chain(), 0), WRONG_ORDER, s, "callback");
    return first ? -5 : 0;
}

static void order(void) {
    float tile[4] = {0};
    picosampler_stream stream = {
        sizeof stream, &picosampler_f32, TOKENS, ALL(tile), meddle, NULL, 0, 0};
    picosampler_report report = {.size = sizeof report};
    FAILS(picosampler_sample_stream(s, &stream, &token), CALLBACK_FAILED, s, "-5");
    stream.fill = NULL;
    FAILS(picosampler_sample_stream(s, &stream, &token), BAD_POINTER, s, "NULL");

    FAILS(picosampler_push(s, 0, &row), WRONG_ORDER, s, "picosampler_begin");
    FAILS(picosampler_finish(s, &token), WRONG_ORDER, s, "picosampler_begin");
    FAILS(picosampler_begin(s, NULL, sizeof step, TOKENS), BAD_POINTER, s, "NULL");
    FAILS(picosampler_begin(s, step, sizeof step - 1, TOKENS), TOO_SMALL, s, "bytes");
    OK(picosampler_set_report(s, &report));
    FAILS(picosampler_begin(s, WHOLE(step), TOKENS), WRONG_ORDER, s, "report");
    OK(picosampler_set_report(s, NULL));
    OK(picosampler_begin(s, WHOLE(step), TOKENS));
    FAILS(picosampler_begin(s, WHOLE(step), TOKENS), WRONG_ORDER, s, "cancel");
    FAILS(picosampler_accept(s, 0), WRONG_ORDER, s, "cancel");
    FAILS(picosampler_push(s, 1, &row), INVALID_REQUEST, s, "token 0");
    FAILS(picosampler_finish(s, &token), INVALID_REQUEST, s, "token 0");
    OK(picosampler_push(s, 0, &row));
    FAILS(picosampler_finish(s, NULL), BAD_POINTER, s, "NULL");
    OK(picosampler_cancel(s));
}

static void steps_in_one_memory(void) {
    picosampler_sampler *other = new_sampler(greedy_chain(), 2, 0, 0);
    const float nothing[] = {NAN};
    const picosampler_row empty = {sizeof empty, &picosampler_f32, ALL(nothing), 0, 0};
    OK(picosampler_begin(s, WHOLE(step), TOKENS));
    OK(picosampler_begin_constrained(other, WHOLE(step), TOKENS));
    FAILS(picosampler_push(s, 0, &row), WRONG_ORDER, s, "used again");
    OK(picosampler_cancel(s));
    OK(picosampler_push(other, 0, &row));
    memset(step, 0xa5, sizeof step);
    FAILS(picosampler_finish(other, &token), WRONG_ORDER, other, "used again");
    OK(picosampler_cancel(other));

    OK(picosampler_begin(other, WHOLE(step), 1));
    OK(picosampler_push(other, 0, &empty));
    FAILS(picosampler_finish(other, &token), NO_CANDIDATES, other, "NaN");
    FAILS(picosampler_finish(other, &token), INVALID_REQUEST, other, "picosampler_cancel");
    free(other);
}

/* Each stage lacks something, and its message names the call that gives it. */
static void advice_is_for_c(void) {
    const char *advice[] = {"picosampler_sample_guided", "picosampler_accept_prompt",
                            "picosampler_set_vocabulary", "PICOSAMPLER_LIST_ENCODER_INPUT"};
    const char *phrases[] = {"a"};
    for (size_t at = 0; at < COUNT(advice); at++) {
        picosampler_chain *chain = empty_chain();
        OK(at == 0   ? picosampler_chain_guidance(chain, 2)
           : at == 1 ? picosampler_chain_min_new_tokens(chain, 2)
           : at == 2 ? picosampler_chain_banned_phrases(chain)
                     : picosampler_chain_encoder_repetition_penalty(chain, 2));
        OK(picosampler_chain_greedy(chain));
        picosampler_sampler *other = new_sampler(chain, 2, 4, 8);
        OK(picosampler_set_banned_phrases(other, ALL(phrases)));
        OK(picosampler_set_tokens(other, PICOSAMPLER_LIST_END_TOKENS, &(uint32_t){END}, 1));
        FAILS(picosampler_sample(other, ALL(logits), &token), INVALID_REQUEST, other, advice[at]);
        free(other);
    }
}

static void grammars(void) {
    picosampler_grammar g[PICOSAMPLER_GRAMMAR_CELLS];
    picosampler_vocabulary v[PICOSAMPLER_VOCABULARY_CELLS];
    picosampler_stops stops[PICOSAMPLER_STOPS_CELLS];
    const picosampler_vocabulary *vocabulary = small_vocabulary();
    const picosampler_grammar *grammar = compiled("root ::= \"maybe\"");
    const char *bytes, *texts[] = {"\xff", NULL};
    unsigned char file[256], table[1024];
    uint16_t storage[512];
    size_t file_size = write_tokenizer(file);
    FAILS(picosampler_vocabulary_from_llama2c(WHOLE(v), file, file_size - 1, WHOLE(table)),
          INVALID_DATA, v, "tokenizer.bin");
    FAILS(picosampler_vocabulary_from_llama2c(WHOLE(v), file, file_size, table, 9), TOO_SMALL, v,
          "bytes");
    FAILS(picosampler_vocabulary_from_llama2c(WHOLE(v), file, file_size, WHOLE(file)), BAD_POINTER,
          v, "overlaps");
    FAILS(picosampler_vocabulary_count(v, &size), NOT_SET_UP, v, "not set up");
    FAILS(picosampler_vocabulary_bytes(vocabulary, TOKENS, &bytes, &size), INVALID_REQUEST,
          vocabulary, "outside");
    FAILS(picosampler_grammar_compile(WHOLE(g), "root ::= a", 10, NULL, NULL, WHOLE(table)),
          INVALID_GRAMMAR, g, "column 10");
    FAILS(picosampler_grammar_compile(WHOLE(g), "root ::= .", 10, NULL, NULL, table, 9), TOO_SMALL,
          g, "37 times");
    FAILS(picosampler_grammar_triggered(WHOLE(g), grammar, texts, 1, WHOLE(table)), INVALID_GRAMMAR,
          g, "UTF-8");
    FAILS(picosampler_stops_init(WHOLE(stops), ALL(texts)), BAD_POINTER, stops, "NULL");
    OK(picosampler_stops_init(WHOLE(stops), texts, 1));
    FAILS(picosampler_stops_push_token(stops, vocabulary, TOKENS, &(int32_t){0}, &size),
          INVALID_REQUEST, stops, "outside");
    FAILS(picosampler_vocabulary_from_tokens(WHOLE(v), &(picosampler_token_text){"a", 1, 2}, 1,
                                             NULL, 0, WHOLE(table)),
          INVALID_REQUEST, v, "flag");

    FAILS(picosampler_set_limit(s, 5), WRONG_ORDER, s, "picosampler_set_grammar");
    FAILS(picosampler_set_grammar(s, g, vocabulary, ALL(storage)), NOT_SET_UP, s, "arguments");
    FAILS(picosampler_set_grammar(s, grammar, vocabulary, storage, 1), TOO_SMALL, s,
          "the grammar's storage");
    OK(picosampler_set_grammar(s, grammar, vocabulary, ALL(storage)));
    FAILS(picosampler_set_grammar(s, grammar, vocabulary, storage + 9, 99), WRONG_ORDER, s,
          "clear_grammar");
    FAILS(picosampler_accept(s, NO), FORBIDDEN_TOKEN, s, "token 4");
    FAILS(picosampler_set_limit(s, 1), INVALID_CONFIG, s, "limit");
    FAILS(picosampler_allowed(s, NULL, 0), TOO_SMALL, s, "1 words");
    OK(picosampler_clear_grammar(s));

    /* The least storage that holds the grammar has no room for a limit. */
    for (size = 1; picosampler_set_grammar(s, grammar, vocabulary, storage, size); size++) {}
    FAILS(picosampler_set_limit(s, 9), TOO_SMALL, s, "every 4 bytes");
    OK(picosampler_clear_grammar(s));
}

static void messages(void) {
    char message[8];
    CHECK(picosampler_message(PICOSAMPLER_NOT_SET_UP, NULL, WHOLE(message)) ==
          PICOSAMPLER_TOO_SMALL);
    CHECK(!strcmp(message, "the obj"));
    CHECK(picosampler_message(PICOSAMPLER_OK, s, message, 0) == PICOSAMPLER_TOO_SMALL);
    CHECK(picosampler_message(PICOSAMPLER_OK, s, NULL, 8) == PICOSAMPLER_BAD_POINTER);
    CHECK(says(-77, s, "no status"));
}

int main(void) {
    picosampler_sampler untouched[COUNT(s)];
    OK(picosampler_init_llama2c(WHOLE(untouched), 8, 8, 3, 1, 1, 7));
    OK(picosampler_init_llama2c(WHOLE(s), 8, 8, 3, 1, 1, 7));
    objects();
    flags();
    pointers_and_structs();
    order();
    steps_in_one_memory();
    advice_is_for_c();
    grammars();
    messages();
    for (int at = 0; at < 50; at++) CHECK(next(s, ALL(logits)) == next(untouched, ALL(logits)));
}
