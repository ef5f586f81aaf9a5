/* Turns one run into an archive. The first member of a team leads, and the others follow. */
#ifndef PAPITRACE_TOOLS_FINISH_ENCODE_H
#define PAPITRACE_TOOLS_FINISH_ENCODE_H

#include "runs.h"

struct encoding_order {
    const char *folder; /* claimed */
    struct archive_options options;
    bool keeps_journals;
};

bool encode_lead(const struct team *team, const struct run *run,
                 const struct encoding_order *order);
void encode_dismiss_followers(const struct team *team);

/* Takes part in every encoding, until dismissed. */
void encode_follow(const struct team *team);

#endif
