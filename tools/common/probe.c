#include "common/probe.h"

#include "base/text.h"
#include "common/command.h"
#include "common/support.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum sign {
    SIGN_NONE,
    SIGN_PROGRESS,
    SIGN_DONE,
    SIGN_SILENCE
};

static double timeout_seconds = 30;
static int to_parent = -1;

void probe_set_timeout(const char *text)
{
    char *end = NULL;
    timeout_seconds = strtod(text, &end);
    end += strspn(end, " ");
    if (!(timeout_seconds > 0 && timeout_seconds <= 1e6) || (*end && strcmp(end, "s") != 0))
        usage_error("--timeout takes a positive number of seconds, such as 60; not \"%s\"", text);
}

void *probe_share(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return must_have(memory == MAP_FAILED ? NULL : memory);
}

/* What was printed so far must survive a crash in the next step. */
static void give_sign(char sign)
{
    fflush(stdout);
    if (write(to_parent, &sign, 1) != 1)
        _exit(EXIT_FAILURE);
}

void probe_note_progress(void)
{
    give_sign(SIGN_PROGRESS);
}

static enum sign last_sign(int from_child)
{
    char sign = SIGN_NONE;
    while (sign != SIGN_DONE) {
        struct pollfd wanted = {.fd = from_child, .events = POLLIN};
        int ready = poll(&wanted, 1, (int)(timeout_seconds * 1000));
        if (ready == 0)
            return SIGN_SILENCE;
        if (ready > 0 && read(from_child, &sign, 1) != 1)
            break;
    }
    return (enum sign)sign;
}

const char *probe_run(void (*work)(const void *context), const void *context)
{
    static char trouble[96];
    int ends[2];
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, no status could be had */
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        exit(fail("cannot start a process to probe in (%s)", text_of_error(errno)));
    if (child == 0) {
        to_parent = ends[1];
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        work(context);
        if (fflush(stdout) != 0 || ferror(stdout))
            _exit(fail("cannot write the output (%s)", text_of_error(errno)));
        give_sign(SIGN_DONE);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    enum sign sign = last_sign(ends[0]);
    close(ends[0]);

    /* One that hangs inside a driver may not even die, so it is not waited for. */
    int status = 0;
    if (sign == SIGN_SILENCE)
        kill(child, SIGKILL);
    else
        waitpid(child, &status, 0);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
        raise(SIGPIPE); /* our reader has gone, as head does */
    if (sign == SIGN_SILENCE)
        text_format(trouble, sizeof trouble, "hangs (no answer in %g s; --timeout waits longer)",
                    timeout_seconds);
    else if (WIFSIGNALED(status))
        text_format(trouble, sizeof trouble, "crashes (%s)", strsignal(WTERMSIG(status)));
    else
        text_format(trouble, sizeof trouble, "ends its process (status %d)", WEXITSTATUS(status));
    return sign == SIGN_DONE ? NULL : trouble;
}
