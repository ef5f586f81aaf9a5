#include "common/csv.h"

#include "common/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void csv_text(FILE *out, const char *text)
{
    char *safe = safe_for_terminal(text);
    const char *start = safe + strspn(safe, "'");
    start += strspn(start, " ");
    fputs(*start && strchr("=+-@", *start) ? "\"'" : "\"", out);
    for (const char *letter = safe; *letter; letter++) {
        if (*letter == '"')
            fputc('"', out);
        fputc(*letter, out);
    }
    fputc('"', out);
    free(safe);
}

void csv_next_text(FILE *out, const char *text)
{
    fputc(',', out);
    csv_text(out, text);
}

void csv_next_number(FILE *out, double number)
{
    fputc(',', out);
    if (isfinite(number))
        print_number(out, number);
}

void csv_next_heading(FILE *out, const char *prefix, const char *name, const char *suffix)
{
    char *heading = formatted("%s%s%s", prefix, name, suffix);
    csv_next_text(out, heading);
    free(heading);
}
