/* papitrace doctor: checks what tracing depends on, and gives a remedy for each problem. */
#include "commands/doctor/counting.h"
#include "commands/doctor/verdict.h"
#include "commands/doctor/verify.h"
#include "common/command.h"
#include "common/installation.h"
#include "common/probe.h"

#include "adapters/mpi_entry/catalog.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/machine.h"
#include "base/text.h"
#include "counters/papi_library.h"
#include "folder/output.h"
#include "job/notice.h"
#include "job/settings.h"
#include "journal/file_system.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static void describe_machine(void)
{
    struct utsname system;
    char model[160];
    uname(&system);
    machine_cpu_model(model, sizeof model);
    printf(PACKAGE_STRING ", OTF2 " OTF2_VERSION ", PAPI %d.%d, glibc %s\n%s %s %s, %s\n\n",
           PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION),
           gnu_get_libc_version(), system.sysname, system.release, system.machine,
           model[0] ? model : "unknown CPU");
}

static void check_clock(void)
{
    clock_choose(false);
    if (clock_uses_cpu_counter)
        give_verdict(FINE, "clock", "the kernel trusts the CPU's counter (%s)", clock_name());
    else
        give_verdict(
            WARNING, "clock",
            "the kernel does not trust the CPU's counter, so the slower CLOCK_MONOTONIC is used. "
            "dmesg | grep -i clocksource may say why");
}

/* NULL if there is no mpiexec, or it is neither Open MPI's nor Hydra. */
static const char *family_of_mpiexec(void)
{
    char output[512] = "";
    FILE *launcher = popen("mpiexec --version 2>&1", "r"); // NOLINT(cert-env33-c): a fixed command
    if (!launcher)
        return NULL;
    output[fread(output, 1, sizeof output - 1, launcher)] = '\0';
    pclose(launcher);
    if (strstr(output, "Open MPI") || strstr(output, "OpenRTE"))
        return FAMILY_OF_OPEN_MPI;
    return strstr(output, "HYDRA") || strstr(output, "Intel(R) MPI") ? FAMILY_OF_MPICH : NULL;
}

static void check_mpi(void)
{
    char path[PATH_MAX];
    bool found = installation_library(path);
    void *library = found ? dlopen(path, RTLD_NOW) : NULL;
    if (!library) {
        give_verdict(PROBLEM, "library",
                     "%s. Load the modules that papitrace was built with, or install "
                     "it again",
                     found ? dlerror() : LIBRARY_NAME " is missing");
        return;
    }
    const char *family = family_of_mpiexec();
    struct buffer list = catalog_read(path, "");
    bool fits = false;
    for (size_t i = 0; i < BUFFER_COUNT(&list, struct installed_adapter); i++) {
        const struct installed_adapter *adapter = &BUFFER_ITEMS(&list, struct installed_adapter)[i];
        if (adapter->is_stale)
            give_verdict(WARNING, "MPI",
                         "the adapter %s is from another build of papitrace. Build it again, or "
                         "delete %s.facts",
                         adapter->name, adapter->stem);
        else
            give_verdict(FINE, "MPI", "adapter %s, built against %s", adapter->name, adapter->mpi);
        fits |= !adapter->is_stale && (!family || strcmp(adapter->family, family) == 0);
    }
    if (list.size == 0)
        give_verdict(WARNING, "MPI",
                     "built without MPI. To trace MPI calls, configure with MPICC=mpicc");
    else if (!fits)
        give_verdict(WARNING, "MPI",
                     "no adapter fits the mpiexec on PATH. In papitrace's build folder, run: make "
                     "install-mpi-adapters MPI_ADAPTERS=mpicc");
    buffer_release(&list);
}

/* Looks at the nearest folder that exists, and creates nothing. */
static void check_output(void)
{
    struct output output;
    output_choose(&output);
    char existing[PATH_MAX];
    path_format(existing, "%s", output.folder);
    for (char *slash; access(existing, F_OK) != 0 && (slash = strrchr(existing, '/'));)
        slash[slash == existing] = '\0';

    char probe[PATH_MAX];
    char size[SIZE_TEXT_MAX];
    path_format(probe, "%s/.papitrace-XXXXXX", existing);
    if (!existing[0] || !mkdtemp(probe) || rmdir(probe) != 0) {
        give_verdict(PROBLEM, "output",
                     "cannot write in %s (%s). Set PAPITRACE_OUTPUT to another folder", existing,
                     text_of_error(output.error ? output.error : errno));
        return;
    }
    struct file_system file_system = file_system_at(existing);
    uint64_t free_bytes = file_system.free_bytes;
    bool scarce = free_bytes < 1 << 30;
    give_verdict(scarce ? WARNING : FINE, "output", "%s is writable, with %s free%s", existing,
                 free_bytes == UNKNOWN_SPACE ? "an unknown amount" : text_of_size(size, free_bytes),
                 scarce ? ". A long trace will stop early; set PAPITRACE_OUTPUT to a larger disk"
                        : "");
    if (!file_system.suits_windows)
        give_verdict(FINE, "output",
                     "its file system does not suit shared mappings, so the newest events "
                     "go to local storage first (PAPITRACE_JOURNAL_DIR)");
}

static void check_settings(void)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        if (strcmp(setting_text(setting), setting_definitions[setting].preset) != 0)
            give_verdict(FINE, "settings", "%s=%s", setting_definitions[setting].name,
                         setting_text(setting));
    check_notices();
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"verify", no_argument, NULL, 'v'}, PROBE_OPTION, {0}};
    bool verifies = false;
    for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
        if (option == 'v')
            verifies = true;
        else
            probe_set_timeout(optarg);
    }
    if (optind < argc)
        usage_error("doctor takes no arguments; it reads the PAPITRACE_ variables");
    const enum verdict *worst = worst_verdict();
    notices_reset(true);
    settings_load();
    describe_machine();
    check_counting();
    check_clock();
    check_mpi();
    check_output();
    check_settings();
    if (verifies)
        verify_counts();
    return *worst == PROBLEM ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "check this machine and the settings, with remedies",
    .usage = "[--verify] [--timeout SECONDS]",
    .help =
        "Checks kernel permission, CPU support, PAPI's components, the clock, MPI, the output\n"
        "folder and the PAPITRACE_ settings. The output is meant for pasting into a bug report.\n"
        "The exit status is 1 if a problem would spoil the trace; a warning only limits it.\n\n"
        "      --verify            also count work whose counts are known, and "
        "compare\n" PROBE_HELP,
    .run = run};
