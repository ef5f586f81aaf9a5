#include "base/environment.h"

#include "base/compiler.h"
#include "base/files.h"
#include "base/pages.h"

#include <string.h>
#include <unistd.h>

static THREAD_LOCAL char *const *adopted;

char *const *environment_list(void)
{
    static char *const none[] = {NULL};
    char *const *list = adopted ? adopted : environ;
    return list ? list : none;
}

const char *environment_get(const char *name)
{
    size_t length = strlen(name);
    for (char *const *assignment = environment_list(); *assignment; assignment++)
        if (strncmp(*assignment, name, length) == 0 && (*assignment)[length] == '=')
            return *assignment + length + 1;
    return NULL;
}

bool environment_number(const char *name, uint32_t *number)
{
    const char *value = name ? environment_get(name) : NULL;
    return value && name_number(value, "", number);
}

char *const *environment_copy(void)
{
    char *const *list = environment_list();
    size_t count = 0;
    while (list[count])
        count++;
    char **copy = permanent_allocate((count + 1) * sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = permanent_copy(list[i]);
    return copy;
}

void environment_adopt(char *const *copy)
{
    adopted = copy;
}
