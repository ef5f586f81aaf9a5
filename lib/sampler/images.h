/* The binaries whose code the samples have met. Unlike symbols/modules.h, this reads no names, and
 * needs only the sampler's lock. */
#ifndef PAPITRACE_SAMPLER_IMAGES_H
#define PAPITRACE_SAMPLER_IMAGES_H

#include "symbols/elf_file.h"

enum image_owner {
    OWNED_BY_PROGRAM,
    OWNED_BY_MPI,
    OWNED_BY_TRACER,
    OWNED_BY_KERNEL /* the vDSO */
};

/* A binary as it is loaded now. */
struct image {
    struct image *next;
    uintptr_t start, end;
    uintptr_t bias;    /* a run-time address minus its link-time address */
    uintptr_t witness; /* an address at which its file was seen */
    uint64_t inode;
    struct elf_file file; /* not open for code without a file */
    enum image_owner owner;
    uint32_t binary;  /* its number among all that were ever loaded */
    bool is_reported; /* for the unwinder's own use */
};

/* NULL if no code is mapped there. */
struct image *image_at(uintptr_t address);

/* True if a library has been unloaded. The caller must then call images_forget. */
bool images_are_outdated(void);
void images_forget(void);

/* Appends the count of binaries, and each one's path and identity. */
void images_put_binaries(struct buffer *out);

#endif
