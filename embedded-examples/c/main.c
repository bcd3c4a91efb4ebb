/* Samples the first rows of rows.npy, which on a chip comes by semihosting. It prints each token,
 * each text that ends, and the instructions of all the steps. */
#include <stdio.h>
#include <stdlib.h>

#include "grammar.h"
#include "sampling.h"
#include "vocabulary.h"

#define ROWS 100

#ifdef UNCOUNTED
static void start_counting(void) {}
static unsigned long ticks_so_far(void) { return 0; }
#else
void start_counting(void);
unsigned long ticks_so_far(void);
#endif

static void require(bool condition, const char *failure) {
    if (!condition) {
        fprintf(stderr, "%s\n", failure);
        exit(1);
    }
}

static FILE *open_rows(void) {
    unsigned char start[10];
    FILE *file = fopen("rows.npy", "rb");
    require(file && fread(start, sizeof start, 1, file), "cannot read rows.npy");
    require(!fseek(file, sizeof start + start[8] + 256 * start[9], SEEK_SET), "cannot seek");
    return file;
}

int main(void) {
    static float logits[TOKENS];
    static char text[2048];
    struct setup setup = {
        42,
        1.0f,
        0.9f,
        vocabulary_table,
        grammar_table,
        sizeof vocabulary_table,
        sizeof grammar_table,
    };
    FILE *rows = open_rows();
    size_t length = 0;
    unsigned long ticks = 0;

    require(start_text(&setup), "cannot start");
    for (int row = 0; row < ROWS; row++) {
        struct piece piece = {0};
        require(fread(logits, sizeof logits, 1, rows), "rows.npy is too short");
        start_counting();
        bool is_sampled = next_piece(logits, TOKENS, &piece);
        ticks += ticks_so_far();
        require(is_sampled && length + piece.length <= sizeof text, "cannot sample");
        printf("token %lu\n", (unsigned long)piece.token);
        for (size_t at = 0; at < piece.length; at++) {
            /* Blanks of JSON, so that a text stays on its line. */
            char byte = piece.bytes[at];
            text[length++] = byte == '\n' || byte == '\r' ? ' ' : byte;
        }
        if (piece.is_end) {
            printf("text %.*s\n", (int)length, text);
            length = 0;
            setup.seed++;
            require(start_text(&setup), "cannot start again");
        }
    }
    printf("ticks %lu\n", ticks);
    return 0;
}
