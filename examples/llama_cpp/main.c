/* usage: chat MODEL.gguf PROMPT [FLAGS [GRAMMAR.bin]]
 *
 * Without FLAGS, llama.cpp's own greedy sampler writes the reply. GRAMMAR.bin is a table from
 * `picosampler compile`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"

enum { MOST_PROMPT = 448, MOST_REPLY = 64, MOST_PIECE = 256 };

static picosampler_sampler sampler[PICOSAMPLER_SAMPLER_CELLS(128, 512, 16384)];
static picosampler_vocabulary vocabulary[PICOSAMPLER_VOCABULARY_CELLS];

static void require(bool condition, const char *failure) {
    if (!condition) {
        fprintf(stderr, "%s\n", failure);
        exit(1);
    }
}

static void copy_vocabulary(const struct llama_vocab *from) {
    size_t count = llama_vocab_n_tokens(from), end_count = 0, size = 8 * count + 256;
    char (*pieces)[MOST_PIECE] = malloc(count * sizeof *pieces);
    picosampler_token_text *tokens = malloc(count * sizeof *tokens);
    uint32_t *ends = malloc(count * sizeof *ends);
    require(pieces && tokens && ends, "out of memory");
    for (size_t id = 0; id < count; id++) {
        int length = llama_token_to_piece(from, id, pieces[id], MOST_PIECE, 0, true);
        require(length >= 0, "a token is too long");
        uint32_t flags = llama_vocab_is_control(from, id) ? PICOSAMPLER_TOKEN_SPECIAL : 0;
        tokens[id] = (picosampler_token_text){pieces[id], length, flags};
        size += length;
        if (llama_vocab_is_eog(from, id)) {
            ends[end_count++] = id;
        }
    }
    must(picosampler_vocabulary_from_tokens(vocabulary, sizeof vocabulary, tokens, count, ends,
                                            end_count, malloc(size), size),
         vocabulary);
    free(pieces), free(tokens), free(ends);
}

static void constrain(const char *path) {
    static unsigned char table[1 << 20];
    static uint16_t storage[1 << 18];
    picosampler_grammar grammar[PICOSAMPLER_GRAMMAR_CELLS];
    FILE *file = fopen(path, "rb");
    require(file, "cannot open the grammar");
    size_t size = fread(table, 1, sizeof table, file);
    fclose(file);
    must(picosampler_grammar_load(grammar, sizeof grammar, table, size), grammar);
    must(picosampler_set_grammar(sampler, grammar, vocabulary, storage, 1 << 18), sampler);
    must(picosampler_set_limit(sampler, MOST_REPLY), sampler);
}

int main(int argc, char **argv) {
    require(argc >= 3 && argc <= 5, "usage: chat MODEL.gguf PROMPT [FLAGS [GRAMMAR.bin]]");
    ggml_backend_load_all();
    struct llama_model *model = llama_model_load_from_file(argv[1], llama_model_default_params());
    require(model, "cannot load the model");
    struct llama_context_params parameters = llama_context_default_params();
    parameters.n_ctx = MOST_PROMPT + MOST_REPLY;
    parameters.n_threads = parameters.n_threads_batch = 1;
    struct llama_context *context = llama_init_from_model(model, parameters);
    require(context, "cannot make a context");

    const struct llama_vocab *vocab = llama_model_get_vocab(model);
    llama_token prompt[MOST_PROMPT], token;
    int length = llama_tokenize(vocab, argv[2], strlen(argv[2]), prompt, MOST_PROMPT, true, true);
    require(length > 0, "the prompt is empty or too long");

    struct llama_sampler *chooser;
    if (argc == 3) {
        chooser = llama_sampler_init_greedy();
    } else {
        copy_vocabulary(vocab);
        must(picosampler_init_flags(sampler, sizeof sampler, 128, 512, 16384, argv[3], vocabulary,
                                    42),
             sampler);
        must(picosampler_accept_prompt(sampler, (const uint32_t *)prompt, length), sampler);
        if (argc == 5) {
            constrain(argv[4]);
        }
        chooser = llama_sampler_init_picosampler(sampler, llama_vocab_n_tokens(vocab));
        require(chooser, "out of memory");
    }

    struct llama_batch batch = llama_batch_get_one(prompt, length);
    for (int written = 0; written < MOST_REPLY; written++) {
        char piece[MOST_PIECE];
        require(llama_decode(context, batch) == 0, "cannot run the model");
        token = llama_sampler_sample(chooser, context, -1);
        if (llama_vocab_is_eog(vocab, token)) {
            break;
        }
        length = llama_token_to_piece(vocab, token, piece, sizeof piece, 0, false);
        require(length >= 0, "a token is too long");
        fwrite(piece, 1, length, stdout);
        batch = llama_batch_get_one(&token, 1);
    }
    putchar('\n');
    llama_sampler_free(chooser);
    llama_free(context);
    llama_model_free(model);
}
