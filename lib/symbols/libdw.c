#include "symbols/libdw.h"

#ifdef LIBDW_SONAME

#include "base/text.h"
#include "host/private_libraries.h"

#include <dlfcn.h>

struct libdw dw;

void libdw_prepare_thread(void)
{
    if (dw.dwfl_errno && dw.elf_errno) {
        dw.dwfl_errno();
        dw.elf_errno();
    }
}

const char *libdw_load(void)
{
    static bool tried;
    static char trouble[300];
    if (!tried) {
        tried = true;
        void *library = private_library_load(LIBDW_DIRECTORY, LIBDW_SONAME);
        bool complete = library != NULL;
#define RESOLVE(name) complete = complete && (dw.name = (__typeof__(dw.name))dlsym(library, #name));
        LIBDW_FUNCTIONS(RESOLVE)
        if (!complete || dw.elf_version(EV_CURRENT) == EV_NONE)
            text_format(trouble, sizeof trouble, "%.256s. Install libdw1",
                        complete ? "libelf has another version" : dlerror());
        libdw_prepare_thread();
    }
    return trouble[0] ? trouble : NULL;
}

#else

void libdw_prepare_thread(void)
{
}

const char *libdw_load(void)
{
    return "papitrace was built without libdw. Install libdw-dev, and build it again";
}

#endif
