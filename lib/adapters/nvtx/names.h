/* NVTX's texts, and the regions that they name. The handle of a domain or of a registered string is
 * its one lasting copy, so equal texts have equal handles. The default domain is NULL. */
#ifndef PAPITRACE_ADAPTERS_NVTX_NAMES_H
#define PAPITRACE_ADAPTERS_NVTX_NAMES_H

#include <stddef.h>
#include <stdint.h>

/* `kind` is one of NVTX_TEXT_. Any other, or a NULL address, stands for no text. */
struct nvtx_text {
    int kind;
    const void *address;
};

/* The lasting copy, in UTF-8. NULL when memory has run out. */
const char *names_keep(struct nvtx_text text);

/* The region "text", or "domain:text". 0 if there is none, after a notice. */
uint32_t names_region(const char *domain, struct nvtx_text text);

#endif
