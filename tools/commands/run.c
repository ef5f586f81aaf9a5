/* papitrace run: becomes the program, with the library preloaded. Since no process stays between,
 * the exit status, signals and streams are the program's own. */
#include "common/command.h"
#include "common/installation.h"

#include "base/files.h"
#include "base/text.h"
#include "common/support.h"
#include "job/followed.h"
#include "job/launch.h"
#include "job/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IO_MODULE "papitrace/libpapitrace-io.so"
#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"

enum {
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127
};

/* A wrapper script may change directory before it starts the program. */
static void anchor_path(enum setting setting)
{
    const char *variable = setting_definitions[setting].name;
    const char *path = getenv(variable);
    char absolute[PATH_MAX];
    char here[PATH_MAX];
    if (path && !strchr("%~\"' \t", path[0]) && getcwd(here, sizeof here) && !strchr(here, '%') &&
        path_resolve(absolute, here, path))
        setenv(variable, absolute, 1);
}

/* The first library to define an MPI function gets the calls. Only a sanitizer must come earlier.
 */
static bool preload(const char *library)
{
    const char *given = getenv("LD_PRELOAD");
    const char *others = given ? given : "";
    int first = (int)strcspn(others, ": ");
    bool is_sanitizer = memmem(others, (size_t)first, "san.so", strlen("san.so")) ||
                        memmem(others, (size_t)first, "libclang_rt.", strlen("libclang_rt."));
    int ahead = is_sanitizer ? first : 0;
    const char *behind = others + ahead + strspn(others + ahead, ": ");
    char *list = NULL;
    bool set = asprintf(&list, "%.*s%s%s%s%s", ahead, others, ahead ? ":" : "", library,
                        behind[0] ? ":" : "", behind) >= 0 &&
               setenv("LD_PRELOAD", list, 1) == 0;
    free(list);
    return set;
}

/* lib/adapters/openmp/runtimes.c takes it from here, inside the program. */
static bool preload_openmp_runtime(void)
{
    const char *variable = setting_definitions[SETTING_OPENMP_RUNTIME].name;
    const char *given = getenv(variable);
    const char *candidates = given && given[0] ? given : "libomp.so.5, libomp.so, libiomp5.so";
    char name[PATH_MAX];
    while (text_next_item(&candidates, name, sizeof name)) {
        struct link_map *module = NULL;
        void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
        if (library && dlsym(library, "__kmpc_fork_call") &&
            dlinfo(library, RTLD_DI_LINKMAP, &module) == 0 && !strpbrk(module->l_name, ": "))
            return setenv(variable, module->l_name, 1) == 0 && preload(module->l_name);
    }
    if (launch_of_process().rank == 0)
        fail("--openmp is declined, as LLVM's OpenMP runtime was not found%s%s. Install "
             "libomp-dev, or set %s to the path of libomp.so",
             given && given[0] ? " at " : "", given ? given : "", variable);
    return true;
}

/* Opens the file that execvp would run. */
static int open_program(const char *program)
{
    int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;
    if (strchr(program, '/'))
        return open(program, flags);
    for (const char *folders = getenv("PATH"); folders;) {
        int length = (int)strcspn(folders, ":");
        char path[PATH_MAX];
        if (path_format(path, "%.*s%s%s", length, folders, length ? "/" : "", program) &&
            access(path, X_OK) == 0)
            return open(path, flags);
        folders = folders[length] ? folders + length + 1 : NULL;
    }
    return -1;
}

static bool is_statically_linked(const char *program)
{
    int fd = open_program(program);
    if (fd < 0)
        return false;
    ElfW(Ehdr) header;
    bool is_static = file_read_at(fd, &header, sizeof header, 0) == sizeof header &&
                     memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    for (size_t i = 0; is_static && i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        is_static = file_read_at(fd, &segment, sizeof segment,
                                 header.e_phoff + i * header.e_phentsize) == sizeof segment &&
                    segment.p_type != PT_INTERP;
    }
    close(fd);
    return is_static;
}

/* Only a program under papitrace run has its file calls stood in for. The library says what is
 * wrong with a bad value. */
static bool preload_io(const char *library)
{
    char path[PATH_MAX];
    return !setting_in_environment(SETTING_IO) ||
           !path_format(path, "%.*s" IO_MODULE, (int)(basename(library) - library), library) ||
           access(path, R_OK) != 0 || preload(path);
}

/* Kokkos takes one tool. Before its version 3.7 it reads only the second variable. */
static bool offer_to_kokkos(const char *library)
{
    static const char *const variables[] = {"KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *given = getenv(variables[i]);
        if (!given || !given[0] || strcmp(given, library) == 0)
            continue;
        if (launch_of_process().rank == 0)
            fail("--kokkos is declined, as %s already names the tool %s. Unset it to have Kokkos "
                 "traced",
                 variables[i], given);
        return true;
    }
    return setenv(variables[0], library, 1) == 0 && setenv(variables[1], library, 1) == 0;
}

/* An empty value asks for no tool, but NVTX would take it for the program and find us there. */
static bool offer_to_nvtx(const char *library)
{
    const char *given = getenv(NVTX_VARIABLE);
    return (given && !given[0] ? unsetenv(NVTX_VARIABLE) : setenv(NVTX_VARIABLE, library, 0)) == 0;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"events", required_argument, NULL, 'e'},
        {"profile", no_argument, NULL, 'P'},      {"openmp", no_argument, NULL, 'O'},
        {"kokkos", no_argument, NULL, 'K'},       {0}};
    bool openmp = false;
    bool kokkos = false;
    char events[8192] = "";
    for (int option; (option = next_option(argc, argv, "+o:e:", options)) != -1;) {
        if (option == 'O')
            openmp = true;
        else if (option == 'K')
            kokkos = true;
        else if (option == 'P')
            setenv("PAPITRACE_MODE", "profile", 1);
        else if (!optarg[0])
            usage_error("-%c needs a value", option);
        else if (option == 'o')
            setenv("PAPITRACE_OUTPUT", optarg, 1);
        else if (!text_append(events, sizeof events, "%s%s", events[0] ? "," : "", optarg))
            usage_error("the list of events is too long");
    }
    if (optind == argc)
        usage_error("name the program to run");
    if (events[0])
        setenv("PAPITRACE_EVENTS", events, 1);
    char pid[16];
    text_format(pid, sizeof pid, "%d", (int)getpid());
    setenv(RUN_VARIABLE, pid, 1);
    anchor_path(SETTING_OUTPUT);
    anchor_path(SETTING_FILTER);
    anchor_path(SETTING_JOURNAL_DIR);

    char library[PATH_MAX];
    if (!installation_library(library))
        return fail("cannot find " LIBRARY_NAME " in " LIBDIR
                    ". Configure papitrace with --enable-shared, and run make install again");
    if (strpbrk(library, ": "))
        return fail("cannot preload %s, as its path has a space or a colon. Install papitrace "
                    "elsewhere, or link the program with -lpapitrace",
                    library);
    if ((openmp && !preload_openmp_runtime()) || !preload_io(library) || !preload(library) ||
        (kokkos && !offer_to_kokkos(library)) || !offer_to_nvtx(library))
        return fail("out of memory");

    const char *program = argv[optind];
    if (is_statically_linked(program) && launch_of_process().rank == 0)
        fail("%s is linked statically, so it is traced only if it holds libpapitrace.a. If it does "
             "not, link it dynamically",
             program);
    execvp(program, argv + optind);
    int error = errno;
    bool is_here = error == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0;
    fail("cannot run %s: %s%s", program, text_of_error(error),
         is_here ? ". Write ./ before a program in this folder" : "");
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

const struct command run_command = {
    .name = "run",
    .summary = "trace a program without relinking it",
    .usage = "[-o FOLDER] [-e EVENTS] [--profile] [--openmp] [--kokkos] [--] PROGRAM [ARGUMENT...]",
    .help =
        "Runs PROGRAM, samples its functions, and records its MPI calls, file I/O, OpenMP\n"
        "constructs, NVTX ranges and instrumented functions. It goes after the launcher:\n"
        "  mpiexec -n 4 papitrace run -o trace -- ./app\n\n"
        "  -o, --output FOLDER   folder of the trace (PAPITRACE_OUTPUT)\n"
        "  -e, --events EVENTS   counters to record, or none (PAPITRACE_EVENTS)\n"
        "      --profile         totals, and only 1 MiB of timeline (PAPITRACE_MODE=profile)\n"
        "      --openmp          run a program built by GCC on LLVM's OpenMP runtime, which "
        "reports\n"
        "                        its constructs\n"
        "      --kokkos          record Kokkos's kernels, regions, fences and deep copies\n\n"
        "PAPITRACE_SAMPLE=off stops the sampling, and PAPITRACE_IO=off the record of file I/O.\n",
    .run = run};
