/* Writes JSON that is valid whatever the names hold, and safe inside an HTML script element. */
#ifndef PAPITRACE_TOOLS_COMMON_JSON_H
#define PAPITRACE_TOOLS_COMMON_JSON_H

#include <stdbool.h>
#include <stdio.h>

struct json {
    FILE *out;
    bool needs_comma;
};

/* `key` is NULL inside an array. `bracket` is one of { } [ ]. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);
void json_text(struct json *json, const char *key, const char *text);
void json_flag(struct json *json, const char *key, bool flag);
void json_digits(struct json *json, const char *key,
                 const char *digits); /* too many for a double */
void json_number(struct json *json, const char *key, double number);

#endif
