#include "common/json.h"

#include "common/support.h"

#include <math.h>
#include <stdlib.h>

static void put_string(FILE *out, const char *text)
{
    char *valid = valid_utf8(text);
    fputc('"', out);
    for (const unsigned char *next = (unsigned char *)valid; *next; next++) {
        if (next[0] == 0xc2 && next[1] < 0xa0)
            fprintf(out, "\\u%04x", *++next);
        else if (*next == '"' || *next == '\\')
            fprintf(out, "\\%c", *next);
        else if (*next < ' ' || *next == '<' || *next == 0x7f)
            fprintf(out, "\\u%04x", *next);
        else
            fputc(*next, out);
    }
    fputc('"', out);
    free(valid);
}

static void begin_value(struct json *json, const char *key)
{
    if (json->needs_comma)
        fputc(',', json->out);
    json->needs_comma = true;
    if (key) {
        put_string(json->out, key);
        fputc(':', json->out);
    }
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->out);
    json->needs_comma = false;
}

void json_close(struct json *json, char bracket)
{
    fprintf(json->out, "%c\n", bracket);
    json->needs_comma = true;
}

void json_text(struct json *json, const char *key, const char *text)
{
    begin_value(json, key);
    put_string(json->out, text);
}

void json_flag(struct json *json, const char *key, bool flag)
{
    begin_value(json, key);
    fputs(flag ? "true" : "false", json->out);
}

void json_digits(struct json *json, const char *key, const char *digits)
{
    begin_value(json, key);
    fputs(digits, json->out);
}

void json_number(struct json *json, const char *key, double number)
{
    begin_value(json, key);
    if (!isfinite(number))
        fputs("null", json->out);
    else
        print_number(json->out, number);
}
