#include "symbols/demangle.h"

#include "base/text.h"
#include "host/private_libraries.h"
#include "job/notice.h"

#include <dlfcn.h>
#include <string.h>

static char *(*convert)(const char *, char *, size_t *, int *);
static void (*release)(void *);
static char load_error[256];

/* The host's own demangler would call the host's malloc, which a signal may have interrupted. */
void demangle_load(void)
{
    static bool tried;
    if (tried)
        return;
    tried = true;
    void *library = private_library_load(NULL, "libstdc++.so.6");
    convert = library ? (__typeof__(convert))dlsym(library, "__cxa_demangle") : NULL;
    release = convert ? (__typeof__(release))dlsym(library, "free") : NULL;
    if (!release)
        text_format(load_error, sizeof load_error, "%s", dlerror());
}

static bool demangle_cxx(char *name, size_t size)
{
    demangle_load();
    if (!release)
        remark("C++ names stay mangled: %s. Install libstdc++6", load_error);
    private_libraries_prepare_thread();
    char *readable = release ? convert(name, NULL, NULL, &(int){0}) : NULL;
    if (readable) {
        text_format(name, size, "%s", readable);
        release(readable);
    }
    return readable != NULL;
}

/* Fortran names are in lower case, so no name can be mistaken for the upper-case separators. */
static bool demangle_fortran(char *name)
{
    static const struct {
        const char *prefix, *separator, *suffix;
    } schemes[] = {
        {"__", "_MOD_", ""} /* GNU */, {"", "_mp_", "_"} /* Intel */, {"_QM", "P", ""} /* LLVM */};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        size_t skipped = strlen(schemes[i].prefix);
        char *middle = strncmp(name, schemes[i].prefix, skipped) == 0
                           ? strstr(name + skipped, schemes[i].separator)
                           : NULL;
        if (!middle || middle == name + skipped)
            continue;
        const char *procedure = middle + strlen(schemes[i].separator);
        size_t length = strlen(procedure);
        size_t dropped = strlen(schemes[i].suffix);
        if (length <= dropped || strcmp(procedure + length - dropped, schemes[i].suffix) != 0)
            continue;
        size_t module_length = (size_t)(middle - name) - skipped;
        memmove(name, name + skipped, module_length);
        memmove(name + module_length + 2, procedure, length - dropped);
        name[module_length] = name[module_length + 1] = ':';
        name[module_length + 2 + length - dropped] = '\0';
        return true;
    }
    return false;
}

/* A dot starts the suffix of a clone, except in gfortran's submodules and procedures with ENTRY. */
static size_t length_with_own_dots(const char *symbol)
{
    const char *procedure = text_starts_with_nocase(symbol, "__") ? strstr(symbol, "_MOD_") : NULL;
    if (procedure)
        return (size_t)(procedure - symbol);
    size_t prefix = strlen("master.");
    size_t digits =
        strncmp(symbol, "master.", prefix) == 0 ? strspn(symbol + prefix, "0123456789") : 0;
    return digits && symbol[prefix + digits] == '.' ? prefix + digits + 1 : symbol[0] != '\0';
}

bool demangle(char *name, size_t size, const char *symbol)
{
    size_t kept = length_with_own_dots(symbol);
    size_t length = kept + strcspn(symbol + kept, ".@");
    text_format(name, size, "%.*s", (int)MIN_OF(length, size), symbol);
    return strncmp(name, "_Z", 2) == 0 ? demangle_cxx(name, size) : demangle_fortran(name);
}

bool symbol_is_outlined(const char *symbol)
{
    return strstr(symbol, ".omp") || strstr(symbol, "._omp_") ||
           text_starts_with_nocase(symbol, "__omp_") || text_starts_with_nocase(symbol, ".red_");
}
