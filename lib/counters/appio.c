#include "counters/appio.h"

#include "base/compiler.h"
#include "base/text.h"
#include "host/imports.h"
#include "host/library_copy.h"

#include <dlfcn.h>
#include <string.h>

/* appio reaches the C library's function under its inner name. */
static const struct {
    const char *name, *inner_name;
} calls[] = {{"open", "__open"},     {"close", "__close"},    {"read", "__read"},
             {"write", "__write"},   {"lseek", "__lseek"},    {"select", "__select"},
             {"fread", "_IO_fread"}, {"fwrite", "_IO_fwrite"}};

static void *instance;

static const struct link_map *module_with(const void *address)
{
    Dl_info info;
    struct link_map *module = NULL;
    return dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

static void *choose_appio(struct import import)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(import.name, calls[i].name) == 0)
            return dlsym(instance, import.name);
    return NULL;
}

/* Calls go on to where they went before, which may be another tool or the program's own PAPI. In
 * the executable, though, such an address may only be the stub that now leads back here. */
static void *choose_successor(struct import import)
{
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (strcmp(import.name, calls[i].inner_name) != 0)
            continue;
        void *successor = dlsym(RTLD_DEFAULT, calls[i].name);
        return module_with(successor) != _r_debug.r_map ? successor : NULL;
    }
    return NULL;
}

/* The tracer's own I/O is not the program's, nor is that of PAPI's other instances. */
bool appio_connect(void *library)
{
    struct link_map *own = NULL;
    instance = library;
    if (dlinfo(library, RTLD_DI_LINKMAP, &own) != 0 || module_with(dlsym(library, "read")) != own)
        return false;
    imports_redirect(own, choose_successor);
    const struct link_map *tracer = module_with(calls);
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        if ((module != tracer || module == _r_debug.r_map) &&
            !text_starts_with_nocase(module->l_name, LIBRARY_COPY_PREFIX))
            imports_redirect(module, choose_appio);
    return true;
}
