/* Prints the table of records in journal.md, from lib/journal/records.def. */
#include <stdio.h>
#include <string.h>

static char numbers[256], titles[256], fields[512];

static void add(char *list, size_t size, const char *separator, const char *text)
{
    size_t length = strlen(list);
    snprintf(list + length, size - length, "%s%s", length ? separator : "", text);
}

static void add_field(const char *name, const char *type, const char *note)
{
    static const char *const words[][2] = {{"SIGNED", "signed"},
                                           {"TEXT", "text"},
                                           {"COUNT", "64 bits"},
                                           {"OPTIONAL", "left out if 0"},
                                           {"REST", "a list"}};
    char remarks[256] = "";
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        if (strcmp(type, words[i][0]) == 0)
            add(remarks, sizeof remarks, "", words[i][1]);
    add(remarks, sizeof remarks, note[0] ? "; " : "", note);
    add(fields, sizeof fields, ", `", fields[0] ? "" : "`");
    add(fields, sizeof fields, "", name);
    add(fields, sizeof fields, remarks[0] ? "` (" : "`", remarks);
    add(fields, sizeof fields, "", remarks[0] ? ")" : "");
}

static void end_row(void)
{
    printf("| %s | %s | %s |\n", numbers, titles, fields[0] ? fields : "none");
    numbers[0] = titles[0] = fields[0] = '\0';
}

int main(void)
{
    puts("| Kind | Record | Fields |\n|---|---|---|");
#define LAYOUT(name, family, its_kinds, its_fields) its_kinds its_fields end_row();
#define KIND(number, name, title)                                                                  \
    add(numbers, sizeof numbers, ", ", #number), add(titles, sizeof titles, "; ", title);
#define FIELD(type, name, note) add_field(#name, #type, note);
#define REFERENCE(entry, name) add_field(#name, "", "");
#include "journal/records.def"
    return 0;
}
