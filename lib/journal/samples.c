#include "journal/samples.h"

#include "base/files.h"
#include "base/text.h"
#include "host/guard.h"
#include "job/notice.h"
#include "journal/entry.h"
#include "journal/file.h"
#include "journal/format.h"
#include "journal/room.h"

#include <errno.h>
#include <string.h>

static struct {
    struct journal_file file;
    size_t size;
} slots[SAMPLE_FILES];
static uint64_t sequence;

void journal_samples_open(const char *directory)
{
    sequence = 0;
    for (unsigned i = 0; i < SAMPLE_FILES; i++) {
        slots[i].file = (struct journal_file){.directory = directory};
        text_format(slots[i].file.name, sizeof slots[i].file.name, SAMPLES_PREFIX "%u", i);
        slots[i].size = 0;
    }
}

void journal_samples_create(void)
{
    for (unsigned i = 0; i < SAMPLE_FILES; i++)
        journal_file_create(&slots[i].file);
}

void journal_samples_close(void)
{
    for (unsigned i = 0; i < SAMPLE_FILES; i++) {
        journal_file_close(&slots[i].file);
        slots[i].file.directory = NULL;
    }
}

void journal_samples_begin(struct buffer *sums)
{
    buffer_clear(sums);
    buffer_extend(sums, sizeof(struct entry_header));
    buffer_put_number(sums, sequence + 1);
}

void journal_samples_write(struct buffer *sums)
{
    __typeof__(&slots[0]) slot = &slots[sequence % SAMPLE_FILES];
    if (!slot->file.directory)
        return;
    errno = ENOMEM;
    if (!sums->failed)
        entry_seal(sums->data, sums->size);
    if (sums->failed || !journal_file_write(&slot->file, sums->data, sums->size, 0)) {
        notice_once("the newest samples may be missing, as they could not be saved in %.600s (%s)",
                    slot->file.directory, text_of_error(errno));
        return;
    }
    sequence++;
    GUARD(LOCK_JOURNAL);
    room_charge(sums->size - MIN_OF(slot->size, sums->size));
    slot->size = MAX_OF(slot->size, sums->size);
}

static struct cursor whole_part(struct cursor file)
{
    struct entry_header header = {0};
    memcpy(&header, file.next, MIN_OF(sizeof header, cursor_left(&file)));
    bool is_whole = cursor_left(&file) >= sizeof header + (size_t)header.length &&
                    entry_checksum(file.next, header.length) == header.checksum;
    return is_whole ? cursor_over(file.next + sizeof header, header.length) : cursor_over(NULL, 0);
}

int journal_samples_read(const char *directory, struct buffer *content, struct cursor *sums,
                         bool *damaged)
{
    size_t ends[SAMPLE_FILES + 1] = {0};
    int error = 0;
    for (unsigned i = 0; i < SAMPLE_FILES; i++) {
        char path[PATH_MAX];
        if (path_format(path, "%s/" SAMPLES_PREFIX "%u", directory, i) &&
            !file_read_all(path, content) && errno != ENOENT)
            error = errno;
        ends[i + 1] = content->size;
    }
    uint64_t newest = 0;
    *sums = cursor_over(NULL, 0);
    for (unsigned i = 0; i < SAMPLE_FILES && content->size > 0; i++) {
        struct cursor found =
            whole_part(cursor_over(content->data + ends[i], ends[i + 1] - ends[i]));
        uint64_t number = cursor_number(&found);
        *sums = number > newest ? found : *sums;
        newest = MAX_OF(newest, number);
    }
    *damaged = newest == 0 && content->size > 0;
    return error;
}
