/* Stands in for a GPU vendor's library, which one of PAPI's components loads when it starts. It
 * leaves word of that, and then behaves as VENDOR_LIBRARY says. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((constructor)) static void start(void)
{
    const char *given = getenv("VENDOR_LIBRARY");
    const char *behaviour = given ? given : "";
    Dl_info own;
    Lmid_t space = -1;
    dladdr((void *)start, &own);
    dlinfo(dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD), RTLD_DI_LMID, &space);
    FILE *word = fopen("loaded", "w");
    fputs(space == LM_ID_BASE ? "beside the program" : "apart", word);
    fclose(word);
    if (strcmp(behaviour, "crashes") == 0)
        abort();
    while (strcmp(behaviour, "hangs") == 0)
        pause();
}
