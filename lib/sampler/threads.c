#include "sampler/threads.h"

#include "base/files.h"
#include "base/map.h"
#include "base/pages.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TASKS "/proc/self/task"

enum {
    SMALL_RING = 64 << 10,
    USUAL_RING = 128 << 10,
    LARGE_RING = 512 << 10,
    LONGEST_ROUND_NS = 40 * 1000 * 1000,
    USUAL_MLOCK_KB = 516
};

static struct {
    struct buffer accounts; /* of pointers */
    struct map by_id;
    uint32_t numbered;
    size_t ring_size, ring_bytes, ring_budget;
} threads;

/* A round lasts as long as the ring takes to fill up to a little more than half. */
uint64_t threads_begin(uint64_t period_ns)
{
    char text[32];
    file_read_text("/proc/sys/kernel/perf_event_mlock_kb", text, sizeof text);
    size_t per_cpu = (text[0] ? strtoul(text, NULL, 10) : USUAL_MLOCK_KB) << 10;
    threads.accounts.paged = true;
    threads.ring_budget = per_cpu * (size_t)MAX_OF(sysconf(_SC_NPROCESSORS_ONLN), 1L);
    threads.ring_size = USUAL_RING;
    while (threads.ring_size < LARGE_RING &&
           threads.ring_size / SAMPLE_SIZE_MAX * period_ns < LONGEST_ROUND_NS)
        threads.ring_size *= 2;
    return MIN_OF((uint64_t)LONGEST_ROUND_NS,
                  threads.ring_size / SAMPLE_SIZE_MAX * period_ns * 4 / 7);
}

struct account *threads_at(size_t place)
{
    return place < BUFFER_COUNT(&threads.accounts, struct account *)
               ? BUFFER_ITEMS(&threads.accounts, struct account *)[place]
               : NULL;
}

static void take_ring(struct account *account)
{
    threads.ring_bytes -= account->ring.size;
    ring_close(&account->ring);
    account->placed_count = 0;
}

void threads_remove(size_t place)
{
    struct account **accounts = BUFFER_ITEMS(&threads.accounts, struct account *);
    take_ring(accounts[place]);
    map_remove(&threads.by_id, (uint64_t)accounts[place]->id);
    pages_release(accounts[place], sizeof(struct account));
    threads.accounts.size -= sizeof(struct account *);
    accounts[place] = accounts[BUFFER_COUNT(&threads.accounts, struct account *)];
}

void threads_end(bool has_rings)
{
    while (threads_at(0)) {
        if (!has_rings)
            threads_at(0)->ring.control = NULL;
        threads_remove(0);
    }
    threads.numbered = 0;
}

struct account *threads_account_of(pid_t id)
{
    struct account *account = (struct account *)(uintptr_t)map_get(&threads.by_id, (uint64_t)id);
    if (account || !(account = pages_allocate(sizeof *account)))
        return account;
    account->id = id;
    account->is_at_work = id == getpid();
    account->number = id == getpid() ? 0 : FIRST_THREAD_WITHOUT_STREAM + threads.numbered++;
    struct account **slot = BUFFER_PUSH(&threads.accounts, struct account *);
    if (!slot) {
        pages_release(account, sizeof *account);
        return NULL;
    }
    *slot = account;
    if (account_restart(account) && map_put(&threads.by_id, (uint64_t)id, (uintptr_t)account)) {
        account->was_busy = account->cpu_ns > NS_PER_SECOND / 1000;
        return account;
    }
    threads_remove(BUFFER_COUNT(&threads.accounts, struct account *) - 1);
    return NULL;
}

static bool note_task(const char *directory, const char *name, void *own_id)
{
    (void)directory;
    uint32_t id;
    if (name_number(name, "", &id) && (pid_t)id != *(const pid_t *)own_id)
        threads_account_of((pid_t)id);
    return true;
}

/* The folder's links count the threads, so it is opened only when they differ: for that moment its
 * descriptor takes a number that the host might expect. A main thread that has exited stays listed,
 * but then has no program. */
bool threads_discover(void)
{
    struct stat folder;
    size_t known = BUFFER_COUNT(&threads.accounts, struct account *);
    if (stat(TASKS, &folder) != 0)
        return errno != ENOENT;
    if (folder.st_nlink != 2 + known + 1)
        directory_visit(TASKS, note_task, &(pid_t){(pid_t)syscall(SYS_gettid)});
    return folder.st_nlink > 2 + 2 || readlink("/proc/self/exe", &(char){0}, 1) >= 0 ||
           errno != ENOENT;
}

static bool take_idle_ring(struct books *books)
{
    struct account *account;
    for (size_t place = 0; (account = threads_at(place)); place++) {
        if (account->ring.control && !account->was_busy && !account->is_spilling) {
            account_take_samples(account, books);
            books->cpu_ns += account->sampled_ns;
            take_ring(account);
            return true;
        }
    }
    return false;
}

/* Threads that outnumber the CPUs each get less of them, so small rings serve. */
int threads_give_ring(struct account *account, uint64_t period_ns)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = threads.ring_size;
    while (size > SMALL_RING && threads.ring_bytes + size > threads.ring_budget / 2)
        size /= 2;
    if (threads.ring_bytes + size + page > threads.ring_budget)
        return ENOMEM;
    int error = ring_open(&account->ring, account->id, period_ns, size);
    while (error == ENOMEM && (size /= 2) >= SMALL_RING)
        error = ring_open(&account->ring, account->id, period_ns, size);
    threads.ring_bytes += account->ring.size;
    account->was_busy = true;
    return error;
}

void threads_serve(struct account *account, struct books *books)
{
    if (account->was_busy && !account->ring.control &&
        threads_give_ring(account, books->period_ns) == ENOMEM && take_idle_ring(books))
        threads_give_ring(account, books->period_ns);
}
