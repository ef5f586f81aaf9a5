/* Makes any bytes into valid UTF-8, which readers of OTF2 and JSON insist on. Valid text stays
 * as it is. */
#ifndef PAPITRACE_BASE_UTF8_H
#define PAPITRACE_BASE_UTF8_H

#include "base/buffer.h"

/* Appends `text` and its terminator. Each byte that is not valid UTF-8 becomes \xNN, so that
 * names which differ only in such bytes stay apart. */
void utf8_append_valid(struct buffer *out, const char *text);

#endif
