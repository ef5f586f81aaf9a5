#include "host/copies.h"

#include "host/program_notes.h"

#include <string.h>

void *copy_in_program(void)
{
    int32_t distance;
    struct cursor note = program_note(COPY_NOTE_NAME, 1);
    if (cursor_left(&note) != sizeof distance || program_holds((uintptr_t)copy_in_program))
        return NULL;
    memcpy(&distance, note.next, sizeof distance);
    return (void *)((uintptr_t)note.next + (uintptr_t)(intptr_t)distance);
}
