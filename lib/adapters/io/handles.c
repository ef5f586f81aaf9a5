#include "adapters/io/handles.h"

#include "base/hash.h"
#include "job/notice.h"

enum {
    SLOTS = 2 * HANDLES_MAX
};

static struct slot {
    _Atomic uint64_t key;
    _Atomic uint32_t id; /* plus one, once it is logged */
} slots[SLOTS];

static _Atomic uint32_t used;

static uint64_t key_of(struct handle_description handle)
{
    uint64_t manner = (uint64_t)handle.fd << 32 | handle.unseen_flags << 8 | handle.interface;
    return hash_mix(hash_text(handle.path), manner) | 1;
}

/* The slot with that key, or else a free one, which it takes only if `may_add`. */
static struct slot *find(uint64_t key, bool may_add)
{
    for (size_t index = key >> 1;; index++) {
        struct slot *slot = &slots[index % SLOTS];
        uint64_t found = slot->key;
        if (!found && !may_add)
            return NULL;
        if (!found && atomic_compare_exchange_strong(&slot->key, &found, key)) {
            used++;
            return slot;
        }
        if (found == key)
            return slot;
    }
}

/* Two threads may both find a slot without its id. A second id for the same handle does no harm. */
uint32_t handle_define(struct handle_description handle)
{
    struct slot *slot = find(key_of(handle), used < HANDLES_MAX);
    if (!slot) {
        notice("a process has used more than %d files, so the later ones appear together as "
               "\"" OTHER_FILES "\"",
               HANDLES_MAX);
        handle = (struct handle_description){OTHER_FILES, 0, handle.interface, handle.unseen_flags};
        slot = find(key_of(handle), true);
    }
    uint32_t known = slot->id;
    if (known)
        return known - 1;
    uint32_t id = adapter_new_file_handle();
    JOURNAL_LOG(ENTRY_DESCRIPTOR, log_number(id), log_text(handle.path),
                log_number(handle.interface), log_number(handle.unseen_flags));
    slot->id = id + 1;
    return id;
}

void handles_forget(void)
{
    for (size_t i = 0; used > 0 && i < SLOTS; i++) {
        if (slots[i].key) {
            slots[i].id = 0;
            slots[i].key = 0;
        }
    }
    used = 0;
}
