/* Turns one run into an archive. The first member of a crew leads, and the others follow. */
#ifndef PAPITRACE_TOOLS_COMMANDS_FINISH_ENCODE_H
#define PAPITRACE_TOOLS_COMMANDS_FINISH_ENCODE_H

#include "commands/finish/runs.h"

struct encoding_order {
    const char *folder; /* claimed */
    struct archive_options options;
    bool keeps_journals;
    bool is_alive;
};

bool encode_lead(const struct crew *crew, const struct run *run,
                 const struct encoding_order *order);
void encode_dismiss_followers(const struct crew *crew);

/* Takes part in every encoding, until dismissed. */
void encode_follow(const struct crew *crew);

#endif
