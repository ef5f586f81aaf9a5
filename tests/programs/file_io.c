/* An unmodified program that uses files. Its first argument names what it does. */
#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

// NOLINTBEGIN(cert-err34-c, *-signal-handler, cert-sig30-c): these calls are what is traced

static char block[1 << 16];
static long count;

/* The compiler cannot know these, so it keeps the calls, and fortifies those that it can. */
static volatile size_t ten = 10;
static volatile int read_only = O_RDONLY;

static int create(const char *name)
{
    int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0640);
    assert(fd >= 0);
    return fd;
}

static void posix(void)
{
    struct iovec parts[] = {{block, 3}, {block, 4}};
    int fd = create("data");
    assert(write(fd, block, 100) == 100);
    assert(pwrite(fd, block, 20, 100) == 20);
    assert(lseek(fd, -5, SEEK_END) == 115);
    assert(writev(fd, parts, 2) == 7);
    assert(pwritev(fd, parts, 1, 0) == 3);
    assert(dprintf(fd, "%zu", ten) == 2);
    assert(fsync(fd) == 0 && fdatasync(fd) == 0 && close(fd) == 0);

    fd = openat(AT_FDCWD, "data", read_only);
    assert(read(fd, block, ten) == 10);
    assert(pread(fd, block, 5 * ten, 100) == 24);
    assert(readv(fd, parts, 2) == 7);
    assert(preadv(fd, parts, 1, 0) == 3);
    assert(close(fd) == 0);
}

static void stdio(void)
{
    char *line = NULL;
    size_t room = 0;
    int number = 0;
    FILE *file = fopen("data", "w");
    assert(fprintf(file, "%zu lines\n", ten) == 9);
    assert(fwrite("abcdefghi\n", 2, ten / 2, file) == 5);
    assert(fputs(&"0123456789last\n"[ten], file) >= 0);
    assert(fputc('x', file) == 'x' && fflush(file) == 0);

    file = freopen("data", "r", file);
    assert(fscanf(file, "%d", &number) == 1 && number == 10);
    assert(fgets(block, (int)ten, file) && strcmp(block, " lines\n") == 0);
    assert(getline(&line, &room, file) == 10);
    assert(fgetc(file) == 'l' && fseek(file, 20, SEEK_SET) == 0);
    assert(fread(block, 1, ten, file) == 5 && fclose(file) == 0);
    free(line);
}

static void loops(void)
{
    FILE *text = fopen("text", "w+");
    int fd = create("data");
    for (long i = 0; i < count; i++)
        assert(fprintf(text, "%ld\n", i) > 0 && lseek(fd, 0, SEEK_END) >= 0 &&
               write(fd, &i, 8) == 8);
    assert(write(fd, block, sizeof block) == sizeof block);
    rewind(text);
    for (long i = 0, number; i < count; i++)
        assert(fscanf(text, "%ld\n", &number) == 1 && number == i);
}

/* Opening and closing is never folded, so this fills a journal. */
static void appends(void)
{
    for (long i = 0; i < count; i++) {
        int fd = open(i % 2 ? "odd" : "even", O_WRONLY | O_CREAT | O_APPEND, 0640);
        for (int j = 0; j < 20; j++)
            assert(write(fd, block, 1 + i % 2) > 0);
        close(fd);
    }
}

static void many_files(void)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "%ld", i);
        int fd = create(name);
        assert(write(fd, block, 1) == 1 && close(fd) == 0 && unlink(name) == 0);
    }
}

static void no_files(void)
{
    int ends[2];
    char *text = NULL;
    size_t size = 0;
    assert(pipe(ends) == 0 && write(ends[1], block, 1) == 1 && read(ends[0], block, 1) == 1);
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && write(ends[1], block, 1) == 1);
    assert(write(open("/dev/null", O_WRONLY), block, 1) == 1);
    assert(read(open("/proc/self/stat", O_RDONLY), block, 1) == 1);
    assert(close(open(".", O_RDONLY)) == 0 && !fopen("absent", "r"));
    FILE *memory = open_memstream(&text, &size);
    assert(fprintf(memory, "%zu", ten) == 2 && fclose(memory) == 0 && fflush(NULL) == 0);
    free(text);
}

static void numbers_change_hands(void)
{
    int ends[2];
    int first = create("first");
    int second = create("second");
    assert(closedir(fdopendir(open(".", O_RDONLY))) == 0);
    assert(write(dup(first), block, 1) == 1);
    assert(dup2(second, first) == first && write(first, block, 2) == 2);
    assert(dup2(second, STDOUT_FILENO) == STDOUT_FILENO && printf("%zu!\n", ten) == 4);
    assert(close(first) == 0 && close(second) == 0 && pipe(ends) == 0 && ends[1] == second);
    assert(write(ends[1], block, 100) == 100);
}

static void errors(void)
{
    struct stat status;
    errno = EDOM;
    int fd = create("data");
    FILE *file = fdopen(dup(fd), "w");
    assert(write(fd, block, 1) == 1 && errno == EDOM);
    for (int i = 0; i < 100; i++) {
        errno = EDOM;
        assert(write(fd, block, 1) == 1 && fputc('x', file) == 'x' && errno == EDOM);
        assert(pread(fd, block, 1, -1) == -1 && errno == EINVAL);
    }
    assert(fstat(fd, &status) == 0 && (status.st_mode & 0700) == 0600);
    assert(open("absent", O_RDONLY) == -1 && errno == ENOENT);
    assert(write(999, block, 1) == -1 && errno == EBADF && close(-1) == -1 && errno == EBADF);
    errno = EDOM;
    assert(close(fd) == 0 && fclose(file) == 0 && errno == EDOM);
}

static void children(void)
{
    int fd = create("parent");
    for (int shares_memory = 0; shares_memory <= 1; shares_memory++) {
        int status = 1;
        // NOLINTBEGIN(*vfork*,*Vfork): real programs do all this in such a child
        pid_t child = shares_memory ? vfork() : fork();
        if (child == 0) {
            close(fd);
            fd = create("child");
            _exit(write(fd, block, 7) != 7 || dup2(STDERR_FILENO, fd) != fd);
        }
        // NOLINTEND(*vfork*,*Vfork)
        assert(waitpid(child, &status, 0) == child && status == 0 && write(fd, block, 1) == 1);
    }
}

static int shared_fd;
static FILE *shared_stream;
static _Atomic long progress;

static void *write_everywhere(void *number)
{
    char name[] = {'t', (char)('0' + (long)number % 10), '\0'};
    int fd = open(name, O_WRONLY | O_CREAT | O_APPEND, 0640);
    for (int i = 0; i < 100; i++)
        assert(write(fd, block, 1) == 1 && write(shared_fd, block, 2) == 2 &&
               fwrite(block, 1, 3, shared_stream) == 3);
    close(fd);
    return NULL;
}

static void threads_with_tiny_stacks(void)
{
    static pthread_t threads[1000];
    pthread_attr_t tiny;
    pthread_attr_init(&tiny);
    assert(pthread_attr_setstacksize(&tiny, (size_t)PTHREAD_STACK_MIN) == 0);
    shared_fd = open("shared", O_WRONLY | O_CREAT | O_APPEND, 0640);
    shared_stream = fopen("stream", "w");
    for (long i = 0; i < count; i++)
        assert(pthread_create(&threads[i], &tiny, write_everywhere, (void *)i) == 0);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void close_shared(void *unused)
{
    (void)unused;
    close(shared_fd);
}

static void *write_until_cancelled(void *unused)
{
    pthread_cleanup_push(close_shared, NULL);
    for (; pwrite(shared_fd, block, 1, 0) == 1; progress++) {
    }
    pthread_cleanup_pop(0);
    return unused;
}

static void cancellation(void)
{
    pthread_t thread;
    void *result = NULL;
    shared_fd = create("data");
    pthread_create(&thread, NULL, write_until_cancelled, NULL);
    while (progress < 100)
        sched_yield();
    assert(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    assert(result == PTHREAD_CANCELED && fcntl(shared_fd, F_GETFD) == -1);
    printf("%ld\n", progress);
}

static void on_alarm(int number)
{
    (void)number;
    int fd = open("handler", O_WRONLY | O_CREAT | O_APPEND, 0640);
    progress += write(fd, block, 1);
    close(fd);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = progress < count ? 50 : 0},
              NULL);
}

static void signals(void)
{
    int fd = create("data");
    size_t size = (size_t)SIGSTKSZ;
    sigaltstack(&(stack_t){.ss_sp = malloc(size), .ss_size = size}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGALRM);
    long calls = 0;
    for (; progress < count; calls++)
        assert(pwrite(fd, block, 1, 0) == 1);
    printf("%ld\n", calls);
}

static void handler_comes_first(void)
{
    signal(SIGALRM, on_alarm);
    raise(SIGALRM);
    close(create("data"));
}

#ifdef WITH_MPI
static void beside_mpi_io(void)
{
    int rank = 0;
    MPI_File file;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int fd = open("posix", O_WRONLY | O_CREAT | O_APPEND, 0640);
    MPI_File_open(MPI_COMM_WORLD, "mpi", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)rank * 1000, block, 1000, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, (MPI_Offset)rank * 1000, block, 300, MPI_CHAR, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    for (int i = 0; i < 100 * (rank + 1); i++)
        assert(write(fd, block, 1) == 1);
    MPI_Finalize();
}
#endif

int main(int argc, char **argv)
{
#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        CASE(posix),
        CASE(stdio),
        CASE(loops),
        CASE(appends),
        CASE(many_files),
        CASE(no_files),
        CASE(numbers_change_hands),
        CASE(errors),
        CASE(children),
        CASE(cancellation),
        CASE(threads_with_tiny_stacks),
        CASE(signals),
        CASE(handler_comes_first),
#ifdef WITH_MPI
        CASE(beside_mpi_io),
#endif
    };
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    if (argc > 3)
        raise(SIGKILL);
    return 0;
}
// NOLINTEND(cert-err34-c, *-signal-handler, cert-sig30-c)
