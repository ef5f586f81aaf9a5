/* Prints how many bytes of stack each entry point takes, as "BYTES CALL". Each call is made in a
 * child of its own, both as the first call of all and inside a running trace. */
#include <papitrace.h>
#include <papitrace_binding.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int PAPI_hl_region_begin(const char *name);
int PAPI_hl_region_end(const char *name);
int PAPI_hl_read(const char *name);
void papif_hl_region_end_(const char *name, int *result, size_t length);

static char too_long[70000];
static int result;

#define CALLS(X)                                                                                   \
    X(papitrace_region_begin("new"))                                                               \
    X(papitrace_region_begin(NULL))                                                                \
    X(papitrace_region_begin(too_long))                                                            \
    X(papitrace_region_end("inner"))                                                               \
    X(papitrace_region_end("outer"))                                                               \
    X(papitrace_region_end("typo"))                                                                \
    X(papitrace_region_end(NULL))                                                                  \
    X(papitrace_region_define("new", "file", 1))                                                   \
    X(papitrace_region_define(NULL, NULL, 0))                                                      \
    X(papitrace_region_enter(1))                                                                   \
    X(papitrace_region_enter(999))                                                                 \
    X(papitrace_region_leave(1))                                                                   \
    X(papitrace_region_leave(999))                                                                 \
    X(papitrace_region_leave_overlapping(1))                                                       \
    X(papitrace_region_set_role(1, PAPITRACE_ROLE_LOOP))                                           \
    X(papitrace_region_set_role(1, 99))                                                            \
    X(papitrace_region_sample("inner"))                                                            \
    X(papitrace_region_sample("typo"))                                                             \
    X(papitrace_function_define("new", "file", 1))                                                 \
    X(papitrace_metric_int("metric", "s", 1))                                                      \
    X(papitrace_metric_double(too_long, "s", 1))                                                   \
    X(papitrace_parameter_int("parameter", 1))                                                     \
    X(papitrace_parameter_string("parameter", too_long))                                           \
    X(papitrace_rewind_begin("point"))                                                             \
    X((papitrace_rewind_begin("point"), papitrace_metric_int("metric", "s", 1),                    \
       papitrace_rewind_end("point", 0)))                                                          \
    X(papitrace_rewind_end("typo", 0))                                                             \
    X((papitrace_recording_disable(), papitrace_recording_enable()))                               \
    X(papitrace_recording_enabled())                                                               \
    X(papitrace_set("QUIET", "no"))                                                                \
    X(papitrace_set("MAX_SIZE", "much"))                                                           \
    X(papitrace_set("TYPO", "1"))                                                                  \
    X(papitrace_thread_name("worker"))                                                             \
    X(papitrace_join_family("family", 0))                                                          \
    X(papitrace_attach_mpi())                                                                      \
    X(papitrace_init())                                                                            \
    X(papitrace_finalize())                                                                        \
    X((papitrace_finalize(), papitrace_region_begin("late")))                                      \
    X((papitrace_finalize(), papitrace_init()))                                                    \
    X(papitrace_strerror(-1))                                                                      \
    X(PAPI_hl_region_begin("new"))                                                                 \
    X(PAPI_hl_region_end("typo"))                                                                  \
    X(PAPI_hl_read("inner"))                                                                       \
    X(papif_hl_region_end_("typo", &result, 4))

#define NAME(call) #call,
static const char *const names[] = {CALLS(NAME)};
static char stack[1 << 20] __attribute__((aligned(4096)));
static size_t chosen;
static int starts_first;

static void *measure(void *unused)
{
    char *frame = __builtin_frame_address(0);
    if (starts_first) {
        papitrace_region_begin("outer");
        papitrace_region_begin("inner");
    }
    for (volatile char *byte = stack; byte < frame - 256; byte++)
        *byte = 1;

    size_t number = 0;
#define MAKE(call)                                                                                 \
    if (number++ == chosen)                                                                        \
        (void)(call);
    CALLS(MAKE)

    const volatile char *lowest = stack;
    while (*lowest == 1)
        lowest++;
    printf("%td %s\n", frame - lowest, names[chosen]);
    _exit(fflush(stdout));
    return unused;
}

static void measure_in_child(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int status = 1;
    if (fork() == 0) {
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, stack, sizeof stack);
        if (pthread_create(&thread, &attributes, measure, NULL) == 0)
            pthread_join(thread, NULL);
        _exit(1);
    }
    if (wait(&status) < 0 || status != 0)
        exit(1);
}

int main(void)
{
    memset(too_long, 'x', sizeof too_long - 1);
    for (starts_first = 0; starts_first < 2; starts_first++)
        for (chosen = 0; chosen < sizeof names / sizeof *names; chosen++)
            measure_in_child();
    return 0;
}
