/* file_calls fprintf|write COUNT: prints the CPU nanoseconds of one call to the C library's own
 * function, and of one as the program makes it. The two take turns, so a change in the machine's
 * speed hits both. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    TURNS = 100
};

struct side {
    __typeof__(&fprintf) print;
    __typeof__(&write) write;
    FILE *file;
    double ns;
};

static double cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

static void take_turn(struct side *side, int prints, long first, long count)
{
    int fd = fileno(side->file);
    double started = cpu_ns();
    for (long i = first; i < first + count; i++)
        if (prints ? side->print(side->file, "step %ld of %d\n", i, TURNS) < 0
                   : side->write(fd, &i, sizeof i) < 0)
            exit(EXIT_FAILURE);
    side->ns += cpu_ns() - started;
}

int main(int argc, char **argv)
{
    void *c_library = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
    if (argc != 3 || !c_library)
        return EXIT_FAILURE;
    struct side sides[] = {
        {dlsym(c_library, "fprintf"), dlsym(c_library, "write"), fopen("plain", "w"), 0},
        {fprintf, write, fopen("traced", "w"), 0}};
    long each = strtol(argv[2], NULL, 10) / TURNS;
    for (long turn = 0; turn < TURNS && sides[0].file && sides[1].file; turn++)
        for (long i = 0; i < 2; i++)
            take_turn(&sides[(turn + i) % 2], strcmp(argv[1], "fprintf") == 0, turn * each, each);
    printf("%.2f %.2f\n", sides[0].ns / (double)(each * TURNS),
           sides[1].ns / (double)(each * TURNS));
    return EXIT_SUCCESS;
}
