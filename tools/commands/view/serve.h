/* Answers the page's requests for detail, on loopback and only under a random token. */
#ifndef PAPITRACE_TOOLS_COMMANDS_VIEW_SERVE_H
#define PAPITRACE_TOOLS_COMMANDS_VIEW_SERVE_H

#include "commands/view/collect.h"

/* Returns a socket, so that a mistake shows before the trace is read. With 0 any port will do. A
 * failure ends the program with a message. */
int serve_prepare(uint16_t port);

/* Returns the exit status, once the user has interrupted it. */
int serve(int listener, const struct viewed *viewed);

#endif
