#include "adapters/nvtx/names.h"

#include "adapters/nvtx/interface.h"
#include "base/hash.h"
#include "base/pages.h"
#include "papitrace.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum {
    BUCKET_COUNT = 1024,
    JOINED_MAX = 512
};

/* A name that had to be converted or put together. What does not fit is cut off. */
struct joined {
    size_t length;
    char text[JOINED_MAX];
};

static void append(struct joined *joined, const char *text)
{
    size_t length = strnlen(text, sizeof joined->text - 1 - joined->length);
    memcpy(joined->text + joined->length, text, length);
    joined->length += length;
    joined->text[joined->length] = '\0';
}

/* wcstombs would follow the program's locale, which is often "C". */
static void append_wide(struct joined *joined, const wchar_t *text)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    for (; *text; text++) {
        uint32_t code = (uint32_t)*text <= 0x10ffff ? (uint32_t)*text : 0xfffd;
        size_t last = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        char bytes[5] = "";
        for (size_t i = last; i > 0; i--, code >>= 6)
            bytes[i] = (char)(0x80 | (code & 0x3f));
        bytes[0] = (char)(leads[last] | code);
        if (joined->length + last + 1 >= sizeof joined->text)
            return;
        append(joined, bytes);
    }
}

/* The result may lie in `joined`. */
static const char *name_of(const char *domain, struct nvtx_text text, struct joined *joined)
{
    bool is_wide = text.kind == NVTX_TEXT_WIDE && text.address && *(const wchar_t *)text.address;
    bool is_narrow = (text.kind == NVTX_TEXT_NARROW || text.kind == NVTX_TEXT_REGISTERED) &&
                     text.address && *(const char *)text.address;
    const char *narrow = is_narrow ? text.address : "(unnamed)";
    if (!domain && !is_wide)
        return narrow;
    joined->length = 0;
    append(joined, domain ? domain : "");
    append(joined, domain ? ":" : "");
    if (is_wide)
        append_wide(joined, text.address);
    else
        append(joined, narrow);
    return joined->text;
}

uint32_t names_region(const char *domain, struct nvtx_text text)
{
    struct joined joined;
    return papitrace_region_define(name_of(domain, text, &joined), NULL, 0);
}

struct kept {
    const struct kept *next;
    char text[];
};

static const char *find(const struct kept *kept, const char *text)
{
    while (kept && strcmp(kept->text, text) != 0)
        kept = kept->next;
    return kept ? kept->text : NULL;
}

const char *names_keep(struct nvtx_text text)
{
    static _Atomic(const struct kept *) buckets[BUCKET_COUNT];
    struct joined joined;
    const char *name = name_of(NULL, text, &joined);
    _Atomic(const struct kept *) *bucket = &buckets[hash_text(name) % BUCKET_COUNT];
    const struct kept *first = *bucket;
    const char *found = find(first, name);
    if (found)
        return found;

    int saved_errno = errno;
    size_t size = strlen(name) + 1;
    struct kept *kept = permanent_allocate(sizeof *kept + size);
    errno = saved_errno;
    if (!kept)
        return NULL;
    memcpy(kept->text, name, size);
    while (!found) {
        kept->next = first;
        found =
            atomic_compare_exchange_strong(bucket, &first, kept) ? kept->text : find(first, name);
    }
    return found;
}
