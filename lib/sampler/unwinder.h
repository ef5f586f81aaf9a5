/* Turns a sample's registers and its copy of the stack into frames. libdw does that, by the tables
 * that exceptions use, so it needs neither frame pointers nor debug information. */
#ifndef PAPITRACE_SAMPLER_UNWINDER_H
#define PAPITRACE_SAMPLER_UNWINDER_H

#include "sampler/images.h"
#include "sampler/ring.h"

enum {
    FRAMES_MAX = 256
};

struct unwound {
    struct unwound_frame {
        const struct image *image;
        uint64_t address; /* as linked, and inside the instruction; 0 if its file is unknown */
    } frames[FRAMES_MAX]; /* from the inside out */
    size_t count;
    bool is_cut;
};

/* Until this is called, a stack has only its innermost frame. */
void unwinder_note_libdw_loaded(void);

/* The same holds meanwhile, for a caller that may have interrupted malloc. */
void unwinder_avoid_libdw(bool avoids);

/* Must follow the unloading of a library, since the next one usually gets its addresses. */
void unwinder_note_unloading(void);

/* The result lasts until the next call. */
const struct unwound *unwind(const struct sample *sample);

#endif
