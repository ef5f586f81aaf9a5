/* A consumer that spells a replay out, as in "+1 +2 -2 -1? ". An Enter is +REGION and a Leave
 * -REGION, with ~ after a resumed one and ? after an unfinished one. Any other record is #KIND. */
#ifndef TRANSCRIPT_H
#define TRANSCRIPT_H

#include "replay/replay.h"

struct transcript {
    struct consumer consumer;
    bool shows_only_regions;
    struct buffer text;
    uint64_t last_tick;
    size_t spills;
    struct replay_findings findings;
};

/* Returns the text, which lasts as long as the transcript. */
const char *transcribe(struct transcript *transcript, const char *journal, size_t thread);

#endif
