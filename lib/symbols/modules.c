#include "symbols/modules.h"

#include "base/files.h"
#include "base/pages.h"
#include "base/text.h"
#include "host/guard.h"
#include "host/loader.h"
#include "host/mappings.h"
#include "host/stacks.h"
#include "job/notice.h"
#include "symbols/demangle.h"
#include "symbols/libdw.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static _Atomic(struct module *) modules;
static struct module nowhere = {.path = "unknown", .identity = "", .binary.name = "unknown"};
static struct address_map *caches[4];

static void watch(struct address_map *cache)
{
    size_t i = 0;
    while (i + 1 < COUNT_OF(caches) && caches[i] && caches[i] != cache)
        i++;
    caches[i] = cache;
}

/* A library may be loaded again and again, so each text is kept once. */
static const char *keep(const char *text)
{
    static struct map kept;
    const char *copy = (const char *)(uintptr_t)map_get(&kept, hash_text(text));
    if (!copy && (copy = permanent_copy(text)))
        map_put(&kept, hash_text(text), (uintptr_t)copy);
    return copy ? copy : "";
}

static void open_binary(struct module *module, const struct mapping *mapping)
{
    static char path[PATH_MAX];
    const char *readable = mapping_file(mapping, path);
    if (!path[0])
        path_format(path, "%s", nowhere.binary.name);
    if (!binary_open(&module->binary, path, readable) && path[0] == '/')
        notice_once("code in %.600s is named by its offset, as the file cannot be read (%s)", path,
                    text_of_error(errno));
    char identity[ELF_IDENTITY_MAX];
    elf_identity(&module->binary.file, identity);
    module->path = keep(path);
    module->identity = keep(identity);
}

static struct module *add(uintptr_t address)
{
    struct buffer list;
    struct mapping mapping;
    struct module *module = mappings_read(&list) && mappings_find(&list, address, &mapping)
                                ? pages_allocate(sizeof *module)
                                : NULL;
    if (module) {
        *module = (struct module){modules, mapping.start, mapping.end, .inode = mapping.inode};
        open_binary(module, &mapping);
        uint64_t offset = address - mapping.start + mapping.file_offset;
        module->bias = address - elf_address_of(&module->binary.file, offset);
        modules = module;
    } else {
        notice_once("some code is named by its address, as /proc/self/maps cannot be read");
    }
    buffer_release(&list);
    return module ? module : &nowhere;
}

static struct module *find(uintptr_t address, struct address_map *cache)
{
    watch(cache);
    for (struct module *module = modules; module; module = module->next)
        if (module->start <= address && address < module->end)
            return module;
    return add(address);
}

struct module *module_at(uintptr_t address, struct address_map *cache)
{
    struct module *module = find(address, cache);
    binary_read_names(&module->binary, module->path);
    return module;
}

struct code_address module_locate(uintptr_t address, struct address_map *cache)
{
    const struct module *module = find(address, cache);
    return (struct code_address){module->path, module->identity, address - module->bias};
}

void modules_call_locked_plainly(void (*work)(void *context), void *context)
{
    stack_call_guarded(LOCK_SYMBOLS, work, context);
}

static atomic_bool has_readers;

static void load_readers(void *unused)
{
    (void)unused;
    GUARD(LOCK_SYMBOLS);
    libdw_load();
    demangle_load();
    has_readers = true;
}

void modules_call_locked(void (*work)(void *context), void *context)
{
    GUARD(NO_LOCK);
    if (!has_readers)
        loader_call(load_readers, NULL);
    modules_call_locked_plainly(work, context);
}

static void forget(struct module *module)
{
    for (size_t i = 0; i < COUNT_OF(caches) && caches[i]; i++)
        address_map_forget(caches[i], module->start, module->end);
    binary_close(&module->binary);
    pages_release(module, sizeof *module);
}

/* Open MPI alone closes some fifty libraries, and hardly ever one that we know. */
static bool are_all_in_place(void)
{
    const struct module *module = modules;
    while (module && mapping_still_has(module->start, module->end, module->path))
        module = module->next;
    return !module;
}

static void forget_unloaded(void *unused)
{
    (void)unused;
    struct buffer list = {0};
    if (!are_all_in_place() && mappings_read(&list)) {
        struct module *kept = NULL;
        for (struct module *module = modules, *next; module; module = next) {
            struct mapping mapping;
            next = module->next;
            if (mappings_find(&list, module->start, &mapping) && mapping.inode == module->inode) {
                module->next = kept;
                kept = module;
            } else {
                forget(module);
            }
        }
        modules = kept;
    }
    buffer_release(&list);
}

void (*_Atomic modules_on_dlclose)(bool is_done);

/* The next library to be loaded usually gets the same addresses, and must not get these names. */
EXPORTED int dlclose(void *handle)
{
    int (*real_dlclose)(void *) = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    void (*tell)(bool) = guard_active() ? NULL : modules_on_dlclose;
    if (tell)
        tell(false);
    int result = real_dlclose ? real_dlclose(handle) : 0;
    if (tell)
        tell(true);
    if (modules && !guard_active())
        modules_call_locked_plainly(forget_unloaded, NULL);
    return result;
}
