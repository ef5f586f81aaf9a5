/* Names the places in the code that a job's samples and call sites have. Only the first member does
 * this, so each binary and its debug file are read once. */
#ifndef PAPITRACE_OTF2_CODE_NAMES_H
#define PAPITRACE_OTF2_CODE_NAMES_H

#include "otf2/definitions.h"

/* Gives call sites their texts, and calling contexts their regions. Appends the fields of a
 * PROFILE_CODE to `names`. A binary that is gone or has changed draws a notice. */
void code_names_find(struct definitions *definitions, struct buffer *names);

#endif
