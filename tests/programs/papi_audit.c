/* For LD_AUDIT: prints each name that any instance of PAPI is asked to look up. */
#include <link.h>
#include <stdio.h>
#include <string.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)

static int (*real)(const char *name, int *code);

/* It serves the instance that was loaded last, which is enough for one component at a time. */
static int look_up(const char *name, int *code)
{
    dprintf(1, "asked for %s\n", name);
    return real(name, code);
}

unsigned la_version(unsigned version)
{
    return version;
}

unsigned la_objopen(struct link_map *module, Lmid_t space, uintptr_t *cookie)
{
    (void)module, (void)space, (void)cookie;
    return LA_FLG_BINDTO | LA_FLG_BINDFROM;
}

uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to,
                       unsigned *flags, const char *name)
{
    (void)index, (void)from, (void)to;
    if (!(*flags & LA_SYMB_DLSYM) || strcmp(name, "PAPI_event_name_to_code") != 0)
        return symbol->st_value;
    real = (int (*)(const char *, int *))symbol->st_value;
    return (uintptr_t)look_up;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
