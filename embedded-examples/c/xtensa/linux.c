/* What picolibc needs of a system, for qemu-xtensa: it runs a program as Linux would. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

enum { OPEN = 8, CLOSE = 9, READ = 12, WRITE = 13, LSEEK = 15, EXIT = 118 };

int main(void);

static int call(int number, int first, int second, int third) {
    register int a2 __asm__("a2") = number, a6 __asm__("a6") = first;
    register int a3 __asm__("a3") = second, a4 __asm__("a4") = third;
    __asm__ volatile("syscall" : "+r"(a2) : "r"(a6), "r"(a3), "r"(a4) : "memory");
    return a2 < 0 ? -1 : a2;
}

/* Only for reading, since the flags have other numbers here. */
int open(const char *path, int flags) { return flags ? -1 : call(OPEN, (int)path, 0, 0); }
int close(int file) { return call(CLOSE, file, 0, 0); }
ssize_t read(int file, void *bytes, size_t size) { return call(READ, file, (int)bytes, size); }
ssize_t write(int file, const void *bytes, size_t size) {
    return call(WRITE, file, (int)bytes, size);
}
off_t lseek(int file, off_t offset, int from) { return call(LSEEK, file, offset, from); }

void _exit(int status) {
    for (;;) call(EXIT, status, 0, 0);
}

void abort(void) { _exit(134); }

void *sbrk(ptrdiff_t more) {
    static char heap[16384] __attribute__((aligned(8)));
    static size_t used;
    return used + more > sizeof heap ? (void *)-1 : heap + (used += more) - more;
}

static int put(char byte, FILE *file) {
    return write(file == stdout ? 1 : 2, &byte, 1) == 1 ? 0 : EOF;
}

static FILE out = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
static FILE err = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin, *const stdout = &out, *const stderr = &err;

void _start(void) { _exit(main()); }
