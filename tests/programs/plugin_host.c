/* Loads the library with dlopen, and unloads it while a thread that used it is still running. */
#include <dlfcn.h>
#include <pthread.h>

static pthread_barrier_t step;
static int (*begin)(const char *);

static void *work(void *unused)
{
    begin("in thread");
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_barrier_init(&step, NULL, 2);
    for (int round = 0; argc == 2 && round < 2; round++) {
        void *library = dlopen(argv[1], RTLD_NOW);
        if (!library)
            return 1;
        begin = (int (*)(const char *))dlsym(library, "papitrace_region_begin");
        begin("loaded");
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        pthread_barrier_wait(&step);
        dlclose(library);
        pthread_barrier_wait(&step);
        pthread_join(thread, NULL);
    }
    return 0;
}
