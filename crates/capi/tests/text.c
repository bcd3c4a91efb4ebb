/* Vocabularies, grammars and stop strings. */
#include "check.h"

static const float logits[TOKENS] = {[SPACE] = 9, [MAY] = 5, [YES] = 4, [END] = 1};
static uint16_t storage[2048];

static picosampler_sampler *under(const picosampler_grammar *grammar) {
    picosampler_sampler *sampler = new_sampler(greedy_chain(), 4, 8, 0);
    OK(picosampler_set_grammar(sampler, grammar, small_vocabulary(), ALL(storage)));
    return sampler;
}

static bool spells(const picosampler_vocabulary *vocabulary, uint32_t token, const char *text) {
    const char *bytes;
    size_t length;
    OK(picosampler_vocabulary_bytes(vocabulary, token, &bytes, &length));
    return length == strlen(text) && !memcmp(bytes, text, length);
}

static size_t read_file(const char *path, unsigned char *bytes, size_t room) {
    FILE *file = fopen(path, "rb");
    CHECK(file);
    size_t size = fread(bytes, 1, room, file);
    fclose(file);
    return size;
}

static void vocabularies_and_tables(void) {
    picosampler_vocabulary vocabulary[PICOSAMPLER_VOCABULARY_CELLS];
    picosampler_grammar grammar[PICOSAMPLER_GRAMMAR_CELLS];
    const picosampler_token_text tokens[] = {
        {"ab", 2, 0}, {"<e>", 3, PICOSAMPLER_TOKEN_SPECIAL}, {NULL, 0, 0}};
    const uint32_t ends[] = {1};
    unsigned char table[1024];
    size_t count, size;
    bool is_end;
    OK(picosampler_vocabulary_count(small_vocabulary(), &count));
    CHECK(count == TOKENS && spells(small_vocabulary(), SPACE, " "));
    OK(picosampler_vocabulary_is_end(small_vocabulary(), START, &is_end));
    CHECK(is_end);

    OK(picosampler_vocabulary_from_tokens(WHOLE(vocabulary), ALL(tokens), ALL(ends), table,
                                          5 + 24 + 256));
    CHECK(spells(vocabulary, 0, "ab") && spells(vocabulary, 1, ""));
    OK(picosampler_vocabulary_is_end(vocabulary, 0, &is_end));
    CHECK(!is_end);

    size = read_file("tests/data/grammar/vocabulary.v2.bin", WHOLE(table));
    OK(picosampler_vocabulary_load(WHOLE(vocabulary), table, size));
    table[size - 1] ^= 1;
    FAILS(picosampler_vocabulary_load(WHOLE(vocabulary), table, size), INVALID_DATA, vocabulary,
          "damaged");
    OK(picosampler_vocabulary_load_trusted(WHOLE(vocabulary), table, size));
    FAILS(picosampler_grammar_load(WHOLE(grammar), table, size), INVALID_DATA, grammar, "kind");
    size = read_file("tests/data/grammar/grammar.v1.bin", WHOLE(table));
    OK(picosampler_grammar_load(WHOLE(grammar), table, size));
}

static void a_grammar_moves_with_the_sampler(void) {
    picosampler_sampler *sampler = under(compiled("root ::= \"maybe no\" | \"yes\""));
    const uint32_t prompt[] = {TAG, TAG};
    uint32_t forced[8], allowed;
    unsigned char saved[512];
    char text[16];
    size_t count, size;
    bool is_complete;
    OK(picosampler_accept_prompt(sampler, ALL(prompt)));
    OK(picosampler_allowed(sampler, &allowed, 1));
    CHECK(allowed == (1 << MAY | 1 << YES) && next(sampler, ALL(logits)) == MAY);
    OK(picosampler_save(sampler, WHOLE(saved), &size));
    OK(picosampler_forced_bytes(sampler, ALL(text), &count));
    CHECK(count == 5 && !memcmp(text, "be no", 5));
    OK(picosampler_forced_tokens(sampler, ALL(forced), &count));
    CHECK(count == 3 && forced[0] == BE && forced[1] == SPACE && forced[2] == NO);
    OK(picosampler_is_complete(sampler, &is_complete));
    CHECK(!is_complete);
    for (size_t at = 0; at < count; at++) OK(picosampler_accept(sampler, forced[at]));
    OK(picosampler_is_complete(sampler, &is_complete));
    CHECK(is_complete && next(sampler, ALL(logits)) == END);

    OK(picosampler_restore(sampler, saved, size));
    CHECK(next(sampler, ALL(logits)) == BE);
    OK(picosampler_reset(sampler));
    OK(picosampler_set_limit(sampler, 2));
    CHECK(next(sampler, ALL(logits)) == YES);
    OK(picosampler_set_limit(sampler, 0));
    OK(picosampler_reset(sampler));
    CHECK(next(sampler, ALL(logits)) == MAY);
    OK(picosampler_clear_grammar(sampler));
    CHECK(next(sampler, ALL(logits)) == SPACE);
    free(sampler);
}

static void a_pushed_step_follows_the_grammar(void) {
    picosampler_sampler *sampler = under(compiled("root ::= \"no\" | \"yes\""));
    picosampler_step step[PICOSAMPLER_STEP_CELLS];
    picosampler_row row = {sizeof row, &picosampler_f32, ALL(logits), 0, 0};
    uint32_t token;
    FAILS(picosampler_begin(sampler, WHOLE(step), TOKENS), WRONG_ORDER, sampler,
          "begin_constrained");
    OK(picosampler_begin_constrained(sampler, WHOLE(step), TOKENS));
    OK(picosampler_push(sampler, 0, &row));
    OK(picosampler_finish(sampler, &token));
    CHECK(token == YES);
    free(sampler);
}

static void bans_biases_and_reports_hold_under_a_grammar(void) {
    picosampler_sampler *sampler = new_sampler(greedy_chain(), 4, 8, 3);
    picosampler_report report = {.size = sizeof report};
    const picosampler_bias bias[] = {{NO, 9}};
    const uint32_t bans[] = {MAY};
    uint32_t token;
    OK(picosampler_set_grammar(sampler, compiled("root ::= \"may\" | \"yes\" | \"no\""),
                               small_vocabulary(), ALL(storage)));
    OK(picosampler_set_report(sampler, &report));
    OK(picosampler_sample(sampler, ALL(logits), &token));
    CHECK(token == MAY && report.count == 3);
    OK(picosampler_set_bans(sampler, ALL(bans)));
    OK(picosampler_sample(sampler, ALL(logits), &token));
    CHECK(token == YES && report.count == 2);
    OK(picosampler_set_bans(sampler, NULL, 0));
    OK(picosampler_set_bias(sampler, 0, ALL(bias)));
    CHECK(next(sampler, ALL(logits)) == NO);
    free(sampler);
}

static void a_trigger_starts_the_grammar(void) {
    picosampler_grammar grammar[PICOSAMPLER_GRAMMAR_CELLS];
    const char *triggers[] = {"!"};
    unsigned char table[2048];
    OK(picosampler_grammar_triggered(WHOLE(grammar), compiled("root ::= \"no\""), ALL(triggers),
                                     WHOLE(table)));
    picosampler_sampler *sampler = under(grammar);
    CHECK(next(sampler, ALL(logits)) == SPACE);
    OK(picosampler_accept(sampler, TAG));
    CHECK(next(sampler, ALL(logits)) == NO && next(sampler, ALL(logits)) == SPACE);
    free(sampler);
}

static void stops_match_across_tokens(void) {
    picosampler_stops stops[PICOSAMPLER_STOPS_CELLS];
    const char *strings[] = {"</s>", "yb"};
    int32_t matched;
    size_t hold;
    OK(picosampler_stops_init(WHOLE(stops), ALL(strings)));
    OK(picosampler_stops_push(stops, "may", 3, &matched, &hold));
    CHECK(matched == -1 && hold == 1);
    OK(picosampler_stops_push_token(stops, small_vocabulary(), BE, &matched, &hold));
    CHECK(matched == 1 && hold == 3);
    OK(picosampler_stops_init(WHOLE(stops), ALL(strings)));
    OK(picosampler_stops_push_token(stops, small_vocabulary(), END, &matched, &hold));
    CHECK(matched == 0 && hold == 0);
}

int main(void) {
    vocabularies_and_tables();
    a_grammar_moves_with_the_sampler();
    a_pushed_step_follows_the_grammar();
    bans_biases_and_reports_hold_under_a_grammar();
    a_trigger_starts_the_grammar();
    stops_match_across_tokens();
}
