/* Translates a journal's enum open_flag for the archive's events and definitions. */
#ifndef PAPITRACE_OTF2_FILE_MODES_H
#define PAPITRACE_OTF2_FILE_MODES_H

#include "journal/format.h"

#include <otf2/otf2.h>

static inline OTF2_IoAccessMode file_access_mode(uint64_t flags)
{
    if (!(flags & OPEN_WRITE))
        return OTF2_IO_ACCESS_MODE_READ_ONLY;
    return flags & OPEN_READ ? OTF2_IO_ACCESS_MODE_READ_WRITE : OTF2_IO_ACCESS_MODE_WRITE_ONLY;
}

static inline OTF2_IoStatusFlag file_status_flags(uint64_t flags)
{
    return (flags & OPEN_APPEND ? OTF2_IO_STATUS_FLAG_APPEND : 0U) |
           (flags & OPEN_DELETE_ON_CLOSE ? OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE : 0U);
}

#endif
